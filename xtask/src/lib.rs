//! Builds the command and the plugin, for users and for the end-to-end tests.

use std::env::{self, consts};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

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

#[derive(Clone, Copy)]
pub enum Profile {
    /// An unoptimised build, whose plugin goes to [`test_repository`].
    Test,
    /// An optimised build, whose plugin goes to the user's local Maven repository.
    Release,
}

impl Profile {
    /// Builds the command and the native library, and returns the command's path.
    pub fn build_engine(self) -> Result<PathBuf> {
        let profile = match self {
            Profile::Test => "dev",
            Profile::Release => "release",
        };
        let packages = ["--package", "gin", "--package", "gin-jni-bridge"];
        run(cargo().args(["build", "--profile", profile]).args(packages).arg("--target-dir").arg(target()))?;
        Ok(self.folder().join(format!("gin{}", consts::EXE_SUFFIX)))
    }

    /// Needs [`Self::build_engine`] first.
    pub fn install_plugin(self) -> Result<()> {
        run(self.java_build()?.args(["--quiet", "-Dmaven.test.skip", "install"]))
    }

    /// Maven on the bridge and the plugin, with the native library in place. Needs [`Self::build_engine`] first.
    pub fn java_build(self) -> Result<Command> {
        let output = self.folder().join("java");
        let library = format!("{}gin_jni{}", consts::DLL_PREFIX, consts::DLL_SUFFIX);
        let libc = if cfg!(target_env = "musl") { "-musl" } else { "" };
        let native = output.join(format!("resources/native/{}-{}{libc}", consts::OS, consts::ARCH));
        copy_into(&native, &self.folder().join(library))?;
        let mut maven = self.maven();
        maven.arg(format!("-Doutput.root={}", output.display()));
        Ok(maven)
    }

    /// Maven with the local repository that holds this profile's plugin.
    pub fn maven(self) -> Command {
        let mut maven = maven();
        if let Profile::Test = self {
            maven.arg(format!("-Dmaven.repo.local={}", test_repository().display()));
        }
        maven
    }

    fn folder(self) -> PathBuf {
        target().join(match self {
            Profile::Test => "debug",
            Profile::Release => "release",
        })
    }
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
