//! Programs that only some tasks need. Those that the machine lacks are installed in `target/tools`.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};

use crate::{run, target};

/// A release of each major version that the plugin is tested with.
const GRADLES: [&str; 2] = ["8.11.1", "9.3.1"];
const ZIGBUILD: [&str; 2] = ["cargo-zigbuild==0.24.1", "ziglang==0.17.1"];
const PYTHON_MCP: &str = "mcp==2.4.1";
const TYPESCRIPT_MCP: &str = "@modelcontextprotocol/sdk@1.32.3";

/// The launcher of a Gradle with this major version: the one in `GRADLE<major>_HOME`, on the PATH, or our own.
pub fn gradle(major: &str) -> Result<PathBuf> {
    let name = if cfg!(windows) { "gradle.bat" } else { "gradle" };
    let variable = format!("GRADLE{major}_HOME");
    if let Some(home) = env::var_os(&variable) {
        return Ok(PathBuf::from(home).join("bin").join(name));
    }
    let banner = Command::new(name).arg("--version").output().map(|output| output.stdout).unwrap_or_default();
    if String::from_utf8_lossy(&banner).contains(&format!("Gradle {major}.")) {
        return Ok(name.into());
    }

    let version = GRADLES.iter().find(|version| version.split('.').next() == Some(major));
    let version = version.with_context(|| format!("gin is not tested with Gradle {major}"))?;
    from_conda("gradle", version, name, &variable)
}

/// The `java` of a JDK 8: the one in `JAVA8_HOME`, or our own.
pub fn java_8() -> Result<PathBuf> {
    let name = format!("java{}", env::consts::EXE_SUFFIX);
    match env::var_os("JAVA8_HOME") {
        Some(home) => Ok(PathBuf::from(home).join("bin").join(name)),
        None => from_conda("openjdk", "8", &name, "JAVA8_HOME"),
    }
}

fn from_conda(package: &str, version: &str, program: &str, variable: &str) -> Result<PathBuf> {
    static INSTALLING: Mutex<()> = Mutex::new(());
    let folder = target().join(format!("tools/{package}-{version}"));
    let launcher = folder.join("bin").join(program);
    let _turn = INSTALLING.lock().unwrap_or_else(PoisonError::into_inner);
    if !launcher.exists() {
        let mut install = Command::new("micromamba");
        install.args(["create", "--yes", "--quiet", "--no-deps", "--channel", "conda-forge", "--prefix"]).arg(&folder);
        run(install.arg(format!("{package}={version}"))).with_context(|| {
            format!("the tests need {package} {version}: set {variable}, or install micromamba, which fetches it")
        })?;
    }
    Ok(launcher)
}

/// The PATH, with `cargo-zigbuild` and Zig on it.
pub fn path_with_zigbuild() -> Result<OsString> {
    let path = env::var_os("PATH").unwrap_or_default();
    if Command::new("cargo-zigbuild").arg("--version").output().is_ok() {
        return Ok(path);
    }
    let programs = from_pypi("zigbuild", &ZIGBUILD)
        .context("linking against an old glibc needs cargo-zigbuild: install it and Zig, or Python with venv")?;
    Ok(env::join_paths([programs].into_iter().chain(env::split_paths(&path)))?)
}

/// A Python that has the official SDK of the Model Context Protocol.
pub fn python_with_mcp() -> Result<PathBuf> {
    Ok(from_pypi("mcp-python", &[PYTHON_MCP]).context("the tests need Python with venv: install it")?.join("python"))
}

/// A folder for `NODE_PATH` that has the official SDK for TypeScript.
pub fn node_modules_with_mcp() -> Result<PathBuf> {
    let folder = target().join("tools/mcp-typescript");
    if !folder.join("package.json").exists() {
        run(Command::new("npm").args(["install", "--silent", "--prefix"]).arg(&folder).arg(TYPESCRIPT_MCP))
            .context("the tests need Node.js with npm: install it")?;
    }
    Ok(folder.join("node_modules"))
}

/// Gives the programs of a virtual environment that has some packages.
fn from_pypi(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let folder = target().join("tools").join(name);
    let programs = folder.join("bin");
    if !programs.join("pip").exists() {
        run(Command::new("python3").args(["-m", "venv"]).arg(&folder))?;
    }
    run(Command::new(programs.join("pip")).args(["install", "--quiet", "--disable-pip-version-check"]).args(packages))?;
    Ok(programs)
}
