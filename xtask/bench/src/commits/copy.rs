//! Judges a commit once, in a copy.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use super::{Arguments, Commit, Judgement};
use crate::history::WorkCopy;
use crate::steps::{read_json, remembered, time};

pub fn judge(commit: &Commit, checkout: &Path, arguments: &Arguments) -> Result<Judgement> {
    let copy = WorkCopy::of(commit.origin(), &arguments.tools, &arguments.output)?;
    let memory = copy.folder.join("judgement.json");
    if arguments.again && memory.exists() {
        fs::remove_file(&memory)?;
    }
    remembered(&memory, || {
        let revisions = [&copy.origin.parent(), &commit.hash];
        let compile_seconds = copy.prepare(checkout, || revisions.iter().try_for_each(|it| copy.commit_anew(it)))?;
        analyse(&copy, &arguments.flags, compile_seconds)
    })
}

fn analyse(copy: &WorkCopy, flags: &[String], compile_seconds: f64) -> Result<Judgement> {
    let seconds =
        time(copy.job("analyse")?.arg("--base=HEAD~1").args(flags), &copy.folder.join("analyse.log"), &[0, 1])?;
    let result: Value = read_json(&copy.folder.join("analyse/result.json"))?;
    let verdict = result["verdict"].as_str().context("the result has no verdict")?.to_owned();
    let says = |aspect: &str, word: &str| {
        let mut methods = result["methods"].as_array().into_iter().flatten();
        verdict == word || methods.any(|method| method[aspect]["verdict"] == word)
    };
    let (differs, faster) = (says("behaviour", "differs"), says("confirmation", "faster"));
    Ok(Judgement { verdict, differs, faster, compile_seconds, seconds })
}
