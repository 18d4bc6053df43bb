//! Builds the Java worker, which the engine embeds, and names the kinds of syntax nodes.

use std::process::{Command, exit};
use std::{env, fs};

use serde_json::Value;

fn main() {
    let out = env::var("OUT_DIR").expect("Cargo sets OUT_DIR");
    fs::write(format!("{out}/kinds.rs"), kinds()).expect("OUT_DIR can be written");
    build_worker(&out);
}

fn kinds() -> String {
    let nodes: Vec<Value> = serde_json::from_str(tree_sitter_java_orchard::NODE_TYPES).expect("the grammar is JSON");
    // A kind with subtypes only groups others, and no node has it.
    let named = nodes.iter().filter(|node| node["named"] == true && node["subtypes"].is_null());
    let kinds = named.filter_map(|node| node["type"].as_str());
    kinds.map(|kind| format!("pub const {}: &str = {kind:?};\n", kind.to_uppercase())).collect()
}

fn build_worker(out: &str) {
    println!("cargo::rerun-if-changed=worker/pom.xml");
    println!("cargo::rerun-if-changed=worker/src/main");
    let version = env::var("CARGO_PKG_VERSION").expect("Cargo sets CARGO_PKG_VERSION");
    let maven = if cfg!(windows) { "mvn.cmd" } else { "mvn" };
    // Maven lives too briefly to repay the optimising compiler. The user's own flags come last, and win.
    let flags = format!("-XX:TieredStopAtLevel=1 {}", env::var("MAVEN_OPTS").unwrap_or_default());
    let built = Command::new(maven)
        .env("MAVEN_OPTS", flags)
        .args(["--batch-mode", "--quiet", "--file", "worker/pom.xml", "package"])
        .args(["-Dmaven.test.skip", "-Djunit.version=4.12"])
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
