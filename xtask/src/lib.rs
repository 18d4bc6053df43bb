//! Builds the command and the plugins, for users and for the end-to-end tests.

pub mod needs;
pub mod tools;

use std::env::{self, consts};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The oldest that Rust supports.
const OLDEST_GLIBC: &str = "2.17";
/// For the JVMs of Maven and Gradle in tests, which live too briefly to repay optimising or verifying their classes.
pub const BRIEF_BUILD: &str =
    "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote";
/// What users get. Every optimised build names both, since Cargo would otherwise give their dependencies other features.
pub const PRODUCTS: [&str; 4] = ["--package", "gin", "--package", "gin-jni-bridge"];

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the workspace")
}

pub fn target() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// Tests have a local Maven repository of their own, so that they never replace the plugin that the user installed.
pub fn test_repository() -> PathBuf {
    target().join("test-repository")
}

pub fn cargo() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(root());
    // Cargo sets these for the program that it runs, and build scripts that watch them would run again each time.
    let is_about_us = |name: &str| ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|prefix| name.starts_with(prefix));
    for (name, _) in env::vars_os().filter(|(name, _)| is_about_us(&name.to_string_lossy())) {
        cargo.env_remove(name);
    }
    cargo
}

pub fn maven() -> Command {
    let mut maven = Command::new(if cfg!(windows) { "mvn.cmd" } else { "mvn" });
    maven.current_dir(root()).args(["--batch-mode", "--no-transfer-progress"]);
    maven
}

pub fn run(command: &mut Command) -> Result<()> {
    let arguments = [command.get_program()].into_iter().chain(command.get_args());
    let line = arguments.map(|argument| argument.to_string_lossy()).collect::<Vec<_>>().join(" ");
    let status = command.status().with_context(|| format!("`{line}` did not start"))?;
    ensure!(status.success(), "`{line}` failed");
    Ok(())
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Profile {
    /// An unoptimised build, whose plugins go to [`test_repository`].
    Test,
    /// An optimised build, whose plugins go to the user's local Maven repository.
    Release,
    /// An optimised build for other machines, whose plugins go to no local repository.
    Portable,
}

impl Profile {
    /// Builds the command and the native library, and returns the command's path.
    pub fn build_engine(self) -> Result<PathBuf> {
        let mut cargo = cargo();
        match self {
            // With the examples, dependencies get the features that `cargo test` gives them, so none compiles twice.
            Profile::Test => cargo.args(["build", "--workspace", "--lib", "--bin", "gin", "--examples"]),
            Profile::Release => cargo.args(["build", "--release"]).args(PRODUCTS),
            Profile::Portable if cfg!(all(target_os = "linux", target_env = "gnu")) => {
                let target = format!("{}.{OLDEST_GLIBC}", host()?);
                cargo
                    .env("PATH", tools::path_with_zigbuild()?)
                    .args(["zigbuild", "--release", "--target", &target])
                    .args(PRODUCTS)
            }
            Profile::Portable => cargo.args(["build", "--release", "--target", &host()?]).args(PRODUCTS),
        };
        run(cargo.arg("--target-dir").arg(target()))?;
        self.command()
    }

    /// The folder that [`Self::install`] fills.
    pub fn home(self) -> PathBuf {
        target().join(match self {
            Profile::Test => "debug/install",
            Profile::Release => "install",
            Profile::Portable => "dist",
        })
    }

    /// Builds the plugins, and lays them out with the command. Needs [`Self::build_engine`] first.
    pub fn install(self) -> Result<()> {
        let home = self.home();
        copy_into(&home.join("bin"), &self.command()?)?;
        copy_into(&home, &root().join("gradle-plugin/gin.init.gradle"))?;
        copy_into(&home, &root().join("xtask/settings.xml"))?;
        let mut maven = self.java_build()?;
        maven.arg(format!("-Dmaven.install.skip={}", self == Profile::Portable));
        maven.arg(format!("-DaltDeploymentRepository=gin::file:{}", home.join("repository").display()));
        run(maven.args(["--quiet", "-Dmaven.test.skip", "deploy"]))
    }

    /// Maven on the bridge and the plugins, with the native library in place. Needs [`Self::build_engine`] first.
    pub fn java_build(self) -> Result<Command> {
        self.copy_library_into(&self.native_folder()?)?;
        let mut maven = self.maven();
        maven.arg(format!("-Doutput.root={}", self.java_folder()?.display()));
        Ok(maven)
    }

    /// Puts the native library in this platform's folder below `folder`.
    pub fn copy_library_into(self, folder: &Path) -> Result<PathBuf> {
        let library = format!("{}gin_jni{}", consts::DLL_PREFIX, consts::DLL_SUFFIX);
        let libc = if cfg!(target_env = "musl") { "-musl" } else { "" };
        copy_into(&folder.join(format!("{}-{}{libc}", consts::OS, consts::ARCH)), &self.folder()?.join(library))
    }

    /// Maven with the local repository that holds this profile's plugins.
    pub fn maven(self) -> Command {
        let mut maven = maven();
        if let Profile::Test = self {
            maven.env("MAVEN_OPTS", BRIEF_BUILD).arg(format!("-Dmaven.repo.local={}", test_repository().display()));
        }
        maven
    }

    pub fn java_folder(self) -> Result<PathBuf> {
        Ok(self.folder()?.join("java"))
    }

    /// What is here, in a folder for each platform, goes into the plugins' jars.
    pub fn native_folder(self) -> Result<PathBuf> {
        Ok(self.java_folder()?.join("resources/native"))
    }

    fn command(self) -> Result<PathBuf> {
        Ok(self.folder()?.join(format!("gin{}", consts::EXE_SUFFIX)))
    }

    fn folder(self) -> Result<PathBuf> {
        Ok(match self {
            Profile::Test => target().join("debug"),
            Profile::Release => target().join("release"),
            Profile::Portable => target().join(host()?).join("release"),
        })
    }
}

/// Rust's name for this platform.
fn host() -> Result<String> {
    let output = Command::new("rustc").args(["--print", "host-tuple"]).output().context("`rustc` did not start")?;
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}

/// Returns the path of the copy.
pub fn copy_into(folder: &Path, file: &Path) -> Result<PathBuf> {
    let copy = folder.join(file.file_name().context("a file has a name")?);
    // A program that is running can be unlinked, but not overwritten.
    let _ = fs::remove_file(&copy);
    fs::create_dir_all(folder)
        .and_then(|()| fs::copy(file, &copy))
        .with_context(|| format!("cannot copy {} to {}", file.display(), folder.display()))?;
    Ok(copy)
}
