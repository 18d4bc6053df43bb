//! `cargo xtask`: everything that takes more than Cargo.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use xtask::needs::{self, Skipped};
use xtask::{PRODUCTS, Profile, VERSION, cargo, copy_into, maven, root, run, target};

const OLDEST_JDK: u32 = 17;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Task {
    /// Put the plugins in the local Maven repository, and the command and Gradle's init script in target/install
    Install,
    /// Build the command and a Maven repository with both plugins for other machines, in target/dist
    Dist {
        /// Also pack the engines in this folder, which merges the `native` folders of other platforms' builds
        #[arg(long, value_name = "PATH")]
        native: Option<PathBuf>,
    },
    /// Install, then run `mvn gin:improve` on the example project
    Demo,
    /// Check formatting and lints, and run every Rust and Java test
    Test,
    /// Rewrite the Maven goals, the Gradle tasks and docs/options.md from the engine's jobs and options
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
        Task::Dist { native } => dist(native.as_deref()),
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
    let javac = jdk_tool("javac");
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

/// Maven prefers JAVA_HOME to the PATH, so that is the JDK to use.
fn jdk_tool(name: &str) -> PathBuf {
    let home = env::var_os("JAVA_HOME").filter(|home| !home.is_empty());
    home.map_or(name.into(), |home| PathBuf::from(home).join("bin").join(name))
}

fn install() -> Result<()> {
    Profile::Release.build_engine()?;
    Profile::Release.install()?;
    println!("Installed the Maven plugin dev.ginrs:gin-maven-plugin and the Gradle plugin dev.ginrs.gin, {VERSION}.");
    println!("The command bin/gin and gin.init.gradle are in {}", Profile::Release.home().display());
    Ok(())
}

fn dist(other_engines: Option<&Path>) -> Result<()> {
    let (profile, home) = (Profile::Portable, Profile::Portable.home());
    for stale in [&home, &profile.java_folder()?].into_iter().filter(|folder| folder.exists()) {
        fs::remove_dir_all(stale).with_context(|| format!("cannot remove {}", stale.display()))?;
    }
    for platform in other_engines.map(entries).transpose()?.unwrap_or_default() {
        let folder = profile.native_folder()?.join(platform.file_name().context("an entry has a name")?);
        entries(&platform)?.iter().try_for_each(|library| copy_into(&folder, library).map(drop))?;
    }
    profile.build_engine()?;
    profile.copy_library_into(&home.join("native"))?;
    profile.install()?;
    println!("Built gin {VERSION} in {}", home.display());
    Ok(())
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    paths.with_context(|| format!("cannot list {}", folder.display()))
}

fn demo() -> Result<()> {
    install()?;
    run(maven().current_dir(root().join("examples/blog")).arg("gin:improve"))
}

fn test() -> Result<()> {
    run(cargo().args(["fmt", "--all", "--check"]))?;
    // Cargo leaves cores idle while it compiles the engine, and downloads need none.
    let (skipped, archive) = thread::scope(|scope| {
        let (needs, worker) = (scope.spawn(needs::provide), scope.spawn(check_java));
        let archive = scope.spawn(archive_javac);
        run(cargo().args(["clippy", "--workspace", "--all-targets", "--", "--deny", "warnings"]))?;
        run(cargo().args(["test", "--workspace", "--no-run"]))?;
        Profile::Test.build_engine()?;
        worker.join().expect("it does not panic")?;
        run(Profile::Test.java_build()?.arg("test"))?;
        anyhow::Ok((needs.join().expect("it does not panic")?, archive.join().expect("it does not panic")?))
    })?;
    // The tests' JVMs live too briefly to repay the optimising compiler.
    let flags = format!("-XX:TieredStopAtLevel=1 -XX:SharedArchiveFile='{}'", archive.display());
    let skips: Vec<String> = skipped.iter().flat_map(|it| it.tests).map(|test| format!("--skip={test}")).collect();
    let tests = |arguments: &[&str]| {
        let mut cargo = cargo();
        cargo.args(["test", "--workspace", "--no-fail-fast"]).args(arguments).args(&skips);
        run(cargo.env("JAVA_TOOL_OPTIONS", &flags))
    };
    // Many tests wait for a time limit, so one more runs than there are cores. The end-to-end ones take turns themselves.
    let threads = format!("--test-threads={}", thread::available_parallelism()?.get() + 1);
    let passed = tests(&["--lib", "--bins", "--", &threads]).and(tests(&["--test", "it", "--", "--test-threads=64"]));
    skipped.iter().try_for_each(name).and(passed)
}

/// Checks the style of all Java code, and runs the worker's own tests. It uses the tests' local repository, so it
/// cannot clash with the Maven that the engine's build script runs meanwhile.
fn check_java() -> Result<()> {
    let output = Profile::Test.java_folder()?;
    let mut style = Profile::Test.maven();
    style.arg(format!("-Doutput.root={}", output.display()));
    run(style.args(["--quiet", "--non-recursive", "checkstyle:check"]))?;
    let mut worker = Profile::Test.maven();
    worker.arg(format!("-Dworker.output={}", output.join("worker").display()));
    run(worker.args(["--quiet", "--file", "engine/worker/pom.xml", "test"]))
}

fn name(Skipped { why, tests }: &Skipped) -> Result<()> {
    println!("\nSkipped, because {why}");
    let list = ["test", "--quiet", "--workspace", "--lib", "--bins", "--test", "it", "--", "--list"];
    let listing = String::from_utf8(cargo().args(list).args(*tests).output()?.stdout)?;
    listing.lines().filter_map(|line| line.strip_suffix(": test")).for_each(|test| println!("  {test}"));
    Ok(())
}

/// The tests start javac hundreds of times, and a class-data archive saves a third of each start.
fn archive_javac() -> Result<PathBuf> {
    let folder = target().join("class-data");
    fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let mut javac = Command::new(jdk_tool("javac"));
    javac.current_dir(&folder).args(["-J-XX:DumpLoadedClassList=classes", "--release", "11", "-g", "-d", "."]);
    run(javac.arg(root().join("engine/src/edit/rewrite/Compare.java")))?;
    let mut java = Command::new(jdk_tool("java"));
    java.current_dir(&folder).stdout(Stdio::null());
    run(java.args(["-Xshare:dump", "-XX:SharedClassListFile=classes", "-XX:SharedArchiveFile=javac.jsa"]))?;
    Ok(folder.join("javac.jsa"))
}

/// The benchmarks are a crate of their own because they need the engine.
fn bench(arguments: &[OsString]) -> Result<()> {
    run(cargo()
        .args(["build", "--release", "--package", "gin-bench"])
        .args(PRODUCTS)
        .arg("--target-dir")
        .arg(target()))?;
    run(Command::new(target().join("release/gin-bench")).args(arguments))
}

fn generate() -> Result<()> {
    run(cargo().args(["test", "--workspace", "--test", "it", "generated::"]).env("GIN_GENERATE", "1"))
}
