//! Builds the Java worker, which the engine embeds.

use std::env;
use std::process::{Command, exit};

fn main() {
    println!("cargo::rerun-if-changed=worker/pom.xml");
    println!("cargo::rerun-if-changed=worker/src/main");
    let out = env::var("OUT_DIR").expect("Cargo sets OUT_DIR");
    let version = env::var("CARGO_PKG_VERSION").expect("Cargo sets CARGO_PKG_VERSION");
    let maven = if cfg!(windows) { "mvn.cmd" } else { "mvn" };
    let built = Command::new(maven)
        .args(["--batch-mode", "--quiet", "--file", "worker/pom.xml", "package"])
        .arg(format!("-Drevision={version}"))
        .arg(format!("-Dworker.output={out}"))
        .output();
    match built {
        Ok(output) if output.status.success() => {}
        Ok(output) => {
            eprintln!("{}{}", String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
            eprintln!("Maven could not build the worker; it needs a JDK, 17 or later.");
            exit(1);
        }
        Err(cause) => println!("cargo::error=building gin needs Maven, and `{maven}` did not start ({cause})"),
    }
}
