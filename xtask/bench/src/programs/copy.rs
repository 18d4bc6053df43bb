//! A library's copies, in which each step is run once and remembered.

use std::fs;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use gin::project::Project;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;

use super::harness::{Harness, Timing};
use super::libraries::Library;
use super::{Arguments, Claim, Measured};
use crate::steps::{clear, read_json, remembered, time};

const DESCRIPTION: &str = "project.json";

#[derive(Deserialize)]
struct Description {
    project: Project,
}

pub struct WorkCopy<'a> {
    pub library: &'static Library,
    pub checkout: &'a Path,
    pub arguments: &'a Arguments,
}

impl WorkCopy<'_> {
    pub fn measure(&self) -> Result<Measured> {
        let folder = path::absolute(self.arguments.output.join(self.library.name))?;
        let original = folder.join("original");
        let classpath = remembered(&original.join("classpath.json"), || self.build(&original, None))?;
        let harness = Harness::compile(self.library, &classpath)?;
        let hottest = remembered(&original.join("hottest.json"), || harness.profile())?;

        let trial = folder.join(if self.arguments.patch.is_some() { "given" } else { "improved" });
        // A given patch may be another each time, so nothing of the last one is kept.
        if self.arguments.again || self.arguments.patch.is_some() {
            clear(&trial)?;
        }
        fs::create_dir_all(&trial)?;
        let (claim, patch) = match &self.arguments.patch {
            Some(patch) => (None, Some(path::absolute(patch)?)),
            None => {
                let output = trial.join("improve");
                let claim = remembered(&trial.join("claim.json"), || self.improve(&original, &output))?;
                (Some(claim), Some(output.join("all.patch")).filter(|patch| patch.is_file()))
            }
        };
        let time = |patch: PathBuf| remembered(&trial.join("timings.json"), || self.time(&harness, &patch, &trial));
        let timings = patch.map(time).transpose()?.unwrap_or_default();
        Ok(Measured { library: self.library, hottest, claim, timings })
    }

    /// Clones and compiles the library in `folder`, and gives its class path.
    fn build(&self, folder: &Path, patch: Option<&Path>) -> Result<Vec<PathBuf>> {
        let (root, description) = (folder.join(self.library.name), folder.join(DESCRIPTION));
        clear(folder)?;
        xtask::run(Command::new("git").args(["clone", "--quiet", "--shared"]).arg(self.checkout).arg(&root))?;
        if let Some(patch) = patch {
            xtask::run(Command::new("git").current_dir(&root).args(["apply", "--whitespace=nowarn"]).arg(patch))?;
        }
        let mut gin = self.arguments.gin.command_in(&root)?;
        gin.args(["describe", "--output"]).arg(&description);
        gin.args(self.library.build_flags.iter().map(|flag| format!("--build-arg={flag}")));
        time(&mut gin, &folder.join("describe.log"), &[0])?;

        let sets = read_json::<Description>(&description)?.project.modules.into_iter().map(|module| module.main);
        Ok(sets.flat_map(|main| main.classes.into_iter().chain(main.classpath)).unique().collect())
    }

    fn improve(&self, original: &Path, output: &Path) -> Result<Claim> {
        clear(output)?;
        let mut gin = self.arguments.gin.command_in(&original.join(self.library.name))?;
        gin.args(["improve", "--project"]).arg(original.join(DESCRIPTION));
        gin.arg("--output").arg(output).args(&self.arguments.flags);
        let seconds = time(&mut gin, &output.with_extension("log"), &[0])?;

        let result: Value = read_json(&output.join("result.json"))?;
        let targets = result["targets"].as_array().context("the result has no targets")?;
        let targets = targets.iter().filter_map(|target| target["method"].as_str()).map(str::to_owned).collect();
        Ok(Claim { headline: result["workload"]["speedUp"]["estimate"].as_f64(), targets, seconds })
    }

    fn time(&self, harness: &Harness, patch: &Path, trial: &Path) -> Result<Vec<Timing>> {
        let patched = self.build(&trial.join("patched"), Some(patch))?;
        self.library.jobs.iter().map(|job| harness.time(job.class, &patched, self.arguments.pairs)).collect()
    }
}
