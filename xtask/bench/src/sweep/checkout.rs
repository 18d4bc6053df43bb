//! A project's copy, in which each step is run once and remembered.

use std::env::consts::EXE_SUFFIX;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::Arguments;
use crate::build;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Outcome {
    Done,
    /// The job named something that it cannot work with, and ended with exit code 2.
    Declined,
    InternalError,
    WrongVerdict,
    BrokenBuild,
    Unbuildable,
}

pub struct Checkout<'a> {
    pub arguments: &'a Arguments,
    /// Holds the copy, and each step's log, outcome and results.
    pub folder: PathBuf,
    pub root: PathBuf,
    pub outcomes: Vec<Outcome>,
}

impl<'a> Checkout<'a> {
    pub fn open(project: &Path, arguments: &'a Arguments) -> Result<Checkout<'a>> {
        let name = dunce::canonicalize(project)?.file_name().context("a project has a name")?.to_owned();
        let folder = std::path::absolute(arguments.output.join(&name))?;
        let checkout = Checkout { arguments, root: folder.join(name), folder, outcomes: Vec::new() };
        if !checkout.root.exists() {
            build::copy_to(project, &checkout.root)?;
            checkout.git(&["init", "--quiet"])?;
            checkout.git(&["add", "--all"])?;
            checkout.git(&["-c", "user.name=gin", "-c", "user.email=gin@example.org", "commit", "-qm", "Original"])?;
        }
        checkout.restore()?;
        Ok(checkout)
    }

    /// Runs a job, whose results go to a folder named after the step. `codes` are the exit codes that can be right.
    pub fn gin(&mut self, step: &str, words: &[&str], codes: &[i32]) -> Result<()> {
        self.step(step, |checkout, log| {
            let mut gin = installed();
            gin.args(words).arg("--output").arg(checkout.folder.join(step)).args(&checkout.arguments.flags);
            let code = checkout.run(&mut gin, log)?;
            let said = String::from_utf8_lossy(&fs::read(log)?).into_owned();
            Ok(match code {
                _ if said.contains("internal error") || said.contains("panicked at") => Outcome::InternalError,
                Some(code) if codes.contains(&code) => Outcome::Done,
                Some(0 | 1) => Outcome::WrongVerdict,
                Some(2) => Outcome::Declined,
                _ => Outcome::InternalError,
            })
        })
    }

    /// Compiles the sources as they are now, and gives the file that describes them.
    pub fn describe(&self) -> Result<PathBuf> {
        let file = self.folder.join("project.json");
        self.run(installed().args(["describe", "--output"]).arg(&file), &self.folder.join("describe.log"))?;
        Ok(file)
    }

    /// Applies a step's `all.patch`, if it wrote one, and runs the full build. The sources are then as they began.
    pub fn build_with_patch_of(&mut self, step: &str) -> Result<()> {
        if self.all_patch(step).is_some() {
            self.step(&format!("{step}-build"), |checkout, log| {
                let builds = checkout.apply(step).is_ok() && checkout.builds(log)?;
                checkout.restore()?;
                Ok(match builds {
                    true => Outcome::Done,
                    false if checkout.builds(&checkout.folder.join("original-build.log"))? => Outcome::BrokenBuild,
                    false => Outcome::Unbuildable,
                })
            })?;
        }
        self.restore()
    }

    pub fn all_patch(&self, step: &str) -> Option<PathBuf> {
        Some(self.folder.join(step).join("all.patch")).filter(|patch| patch.is_file())
    }

    pub fn apply(&self, step: &str) -> Result<()> {
        self.all_patch(step)
            .map_or(Ok(()), |patch| self.git(&["apply", "--whitespace=nowarn", &patch.to_string_lossy()]))
    }

    pub fn restore(&self) -> Result<()> {
        self.git(&["checkout", "--quiet", "."])
    }

    fn step(&mut self, step: &str, work: impl FnOnce(&Self, &Path) -> Result<Outcome>) -> Result<()> {
        let [log, memory] = ["log", "json"].map(|extension| self.folder.join(format!("{step}.{extension}")));
        let started = Instant::now();
        let outcome = match fs::read(&memory).ok().and_then(|json| serde_json::from_slice(&json).ok()) {
            Some(Outcome::Done) => Outcome::Done,
            _ => work(self, &log)?,
        };
        fs::write(memory, serde_json::to_vec(&outcome)?)?;
        let see = if outcome == Outcome::Done { String::new() } else { format!("; see {}", log.display()) };
        println!("{step:16} {:4.0} s  {outcome:?}{see}", started.elapsed().as_secs_f64());
        self.outcomes.push(outcome);
        Ok(())
    }

    fn builds(&self, log: &Path) -> Result<bool> {
        let (mut build, goal) = match self.root.join("pom.xml").exists() {
            true => (xtask::maven(), "verify"),
            false => (Command::new(gin::jvm::GRADLE), "build"),
        };
        Ok(self.run(build.arg(goal), log)? == Some(0))
    }

    fn run(&self, command: &mut Command, log: &Path) -> Result<Option<i32>> {
        let log = File::create(log)?;
        let status = command.current_dir(&self.root).stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log).status();
        let program = command.get_program().display();
        Ok(status.with_context(|| format!("`{program}` did not start; the sweep needs `cargo xtask install`"))?.code())
    }

    fn git(&self, words: &[&str]) -> Result<()> {
        xtask::run(Command::new("git").current_dir(&self.root).args(["-c", "core.safecrlf=false"]).args(words))
    }
}

fn installed() -> Command {
    Command::new(xtask::Profile::Release.home().join(format!("bin/gin{EXE_SUFFIX}")))
}
