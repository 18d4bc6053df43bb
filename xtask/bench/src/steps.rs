//! What the benchmarks share that run the `gin` command in copies of checkouts, and go on where they were stopped.

use std::env::consts::EXE_SUFFIX;
use std::fs::{self, File};
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    Development,
    HeldOut,
}

#[derive(clap::Args)]
pub struct Gin {
    /// The command, in the `bin` folder of an installation [default: that of `cargo xtask install`]
    #[arg(long)]
    gin: Option<PathBuf>,
}

impl Gin {
    pub fn path(&self) -> Result<PathBuf> {
        let installed = || xtask::Profile::Release.home().join(format!("bin/gin{EXE_SUFFIX}"));
        let gin = self.gin.clone().unwrap_or_else(installed);
        ensure!(gin.is_file(), "there is no {}; run `cargo xtask install`, or give --gin", gin.display());
        Ok(path::absolute(gin)?)
    }

    pub fn command_in(&self, root: &Path) -> Result<Command> {
        let mut gin = Command::new(self.path()?);
        gin.current_dir(root).stdin(Stdio::null());
        Ok(gin)
    }
}

/// Gives the seconds that the command took. `codes` are the exit codes that can be right.
pub fn time(command: &mut Command, log: &Path, codes: &[i32]) -> Result<f64> {
    let file = File::create(log)?;
    let started = Instant::now();
    let status = command.stdout(file.try_clone()?).stderr(file).status()?;
    ensure!(status.code().is_some_and(|code| codes.contains(&code)), "{status}; see {}", log.display());
    Ok(started.elapsed().as_secs_f64())
}

/// Only work that succeeds is remembered, so the rest is tried again by the next run.
pub fn remembered<T: Serialize + DeserializeOwned>(file: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    if let Ok(known) = read_json(file) {
        return Ok(known);
    }
    let found = work()?;
    fs::write(file, serde_json::to_vec(&found)?)?;
    Ok(found)
}

pub fn read_json<T: DeserializeOwned>(file: &Path) -> Result<T> {
    let json = fs::read(file).with_context(|| format!("there is no {}", file.display()))?;
    serde_json::from_slice(&json).with_context(|| format!("cannot read {}", file.display()))
}

pub fn clear(folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    Ok(())
}
