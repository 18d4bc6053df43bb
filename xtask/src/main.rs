//! `cargo xtask`: everything that takes more than Cargo.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::{Result, ensure};
use clap::Parser;
use xtask::{Profile, VERSION, cargo, copy_into, maven, root, run, target};

const OLDEST_JDK: u32 = 17;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Task {
    /// Put the plugin in the local Maven repository, and the command in target/install/bin
    Install,
    /// Install, then run `mvn gin:improve` on the example project
    Demo,
    /// Check formatting and lints, and run every Rust and Java test
    Test,
    /// Rewrite the Maven goals and docs/options.md from the engine's jobs and options
    Generate,
    /// Measure an optimised build against its targets; `cargo xtask bench --help` lists the benchmarks
    #[command(disable_help_flag = true)]
    Bench {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
}

fn main() -> ExitCode {
    let task = Task::parse();
    let done = require_tools().and_then(|()| match task {
        Task::Install => install(),
        Task::Demo => demo(),
        Task::Test => test(),
        Task::Generate => generate(),
        Task::Bench { arguments } => bench(&arguments),
    });
    done.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn require_tools() -> Result<()> {
    // Maven prefers JAVA_HOME to the PATH, so that is the JDK to look at.
    let home = env::var_os("JAVA_HOME").filter(|home| !home.is_empty());
    let javac = home.map_or("javac".into(), |home| PathBuf::from(home).join("bin/javac"));
    let banner = Command::new(&javac).arg("-version").output().map(|output| output.stdout).unwrap_or_default();
    let major = String::from_utf8_lossy(&banner).split([' ', '.', '-']).nth(1).and_then(|n| n.trim().parse().ok());
    ensure!(
        major.is_some_and(|major: u32| major >= OLDEST_JDK),
        "building gin needs a JDK, {OLDEST_JDK} or later, and `{}` is missing or older: install one, or set JAVA_HOME",
        javac.display()
    );
    ensure!(
        maven().arg("--version").output().is_ok_and(|output| output.status.success()),
        "building gin needs Maven, and `mvn` does not run: install Maven 3.6.3 or later, and put it on the PATH"
    );
    Ok(())
}

fn install() -> Result<()> {
    let command = copy_into(&target().join("install/bin"), &Profile::Release.build_engine()?)?;
    Profile::Release.install_plugin()?;
    println!("Installed dev.ginrs:gin-maven-plugin:{VERSION} and {}", command.display());
    Ok(())
}

fn demo() -> Result<()> {
    install()?;
    run(maven().current_dir(root().join("examples/blog")).arg("gin:improve"))
}

fn test() -> Result<()> {
    run(cargo().args(["fmt", "--all", "--check"]))?;
    run(cargo().args(["clippy", "--workspace", "--all-targets", "--", "--deny", "warnings"]))?;
    Profile::Test.build_engine()?;
    run(Profile::Test.java_build()?.args(["--quiet", "--non-recursive", "checkstyle:check"]))?;
    run(Profile::Test.java_build()?.arg("test"))?;
    run(cargo().args(["test", "--workspace", "--no-fail-fast"]))
}

/// The benchmarks are a crate of their own because they need the engine.
fn bench(arguments: &[OsString]) -> Result<()> {
    let packages = ["--package", "gin", "--package", "gin-bench"];
    run(cargo().args(["build", "--release"]).args(packages).arg("--target-dir").arg(target()))?;
    run(Command::new(target().join("release/gin-bench")).args(arguments))
}

fn generate() -> Result<()> {
    run(cargo().args(["test", "--package", "gin-tests", "generated::"]).env("GIN_GENERATE", "1"))
}
