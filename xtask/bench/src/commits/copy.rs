//! A commit's copy, which is compiled once and judged once.

use std::fs;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use super::{Arguments, Commit, Judgement};
use crate::steps::{clear, read_json, remembered, time};

const DESCRIPTION: &str = "project.json";

pub fn holds(checkout: &Path, commit: &Commit) -> bool {
    let mut git = Command::new("git");
    // A shallow clone may have the commit and lack its parent.
    git.arg("-C").arg(checkout).args(["cat-file", "-e", &format!("{}~1", commit.hash)]);
    git.output().is_ok_and(|output| output.status.success())
}

pub struct WorkCopy<'a> {
    commit: &'a Commit,
    arguments: &'a Arguments,
    /// Holds the copy, its description, the logs and the result.
    folder: PathBuf,
    root: PathBuf,
}

impl<'a> WorkCopy<'a> {
    pub fn of(commit: &'a Commit, arguments: &'a Arguments) -> Result<WorkCopy<'a>> {
        let (_, name) = commit.project.split_once('/').context("a project is named as owner/name")?;
        let folder = path::absolute(arguments.output.join(format!("{name}-{}", commit.hash)))?;
        Ok(WorkCopy { commit, arguments, root: folder.join(name), folder })
    }

    pub fn judge(&self, checkout: &Path) -> Result<Judgement> {
        let memory = self.folder.join("judgement.json");
        if self.arguments.again && memory.exists() {
            fs::remove_file(&memory)?;
        }
        remembered(&memory, || {
            let compile_seconds = remembered(&self.folder.join("compile-seconds.json"), || {
                self.check_out(checkout)?;
                self.describe()
            })?;
            self.analyse(compile_seconds)
        })
    }

    /// Commits the parent and then the commit anew, so that the removed tests are in neither, nor in their diff.
    fn check_out(&self, checkout: &Path) -> Result<()> {
        clear(&self.root)?;
        let mut clone = Command::new("git");
        xtask::run(clone.args(["clone", "--quiet", "--shared", "--no-checkout"]).arg(checkout).arg(&self.root))?;
        for revision in [&format!("{}~1", self.commit.hash), &self.commit.hash] {
            self.git(&["read-tree", revision])?;
            for files in self.commit.removed_tests.split_whitespace() {
                self.git(&["rm", "--quiet", "--cached", "--force", "--ignore-unmatch", "--", files])?;
            }
            self.git(&["commit", "--quiet", "--allow-empty", "--no-gpg-sign", "--message", revision])?;
        }
        // Files are written only now, since a mirror may lack the large ones that were removed.
        self.git(&["reset", "--quiet", "--hard"])
    }

    /// Gives the seconds that the project's own compile takes.
    fn describe(&self) -> Result<f64> {
        let mut gin = self.gin()?;
        gin.args(["describe", "--output"]).arg(self.folder.join(DESCRIPTION));
        gin.args(self.commit.build_flags.split_whitespace().map(|flag| format!("--build-arg={flag}")));
        if let Some(home) = self.arguments.maven39.as_ref().filter(|_| self.commit.maven == "3.9") {
            gin.arg("--maven-home").arg(path::absolute(home)?);
        }
        time(&mut gin, &self.folder.join("describe.log"), &[0])
    }

    fn analyse(&self, compile_seconds: f64) -> Result<Judgement> {
        let output = self.folder.join("analyse");
        clear(&output)?;
        let mut gin = self.gin()?;
        gin.args(["analyse", "--base=HEAD~1", "--project"]).arg(self.folder.join(DESCRIPTION));
        gin.arg("--output").arg(&output).args(&self.arguments.flags);
        let seconds = time(&mut gin, &self.folder.join("analyse.log"), &[0, 1])?;

        let result: Value = read_json(&output.join("result.json"))?;
        let verdict = result["verdict"].as_str().context("the result has no verdict")?.to_owned();
        let says = |aspect: &str, word: &str| {
            let mut methods = result["methods"].as_array().into_iter().flatten();
            verdict == word || methods.any(|method| method[aspect]["verdict"] == word)
        };
        let (differs, faster) = (says("behaviour", "differs"), says("confirmation", "faster"));
        Ok(Judgement { verdict, differs, faster, compile_seconds, seconds })
    }

    fn gin(&self) -> Result<Command> {
        let mut gin = self.arguments.gin.command_in(&self.root)?;
        if self.commit.jdk == 8 {
            gin.env("JAVA_HOME", path::absolute(self.arguments.jdk8.as_ref().context("it needs --jdk8")?)?);
        }
        Ok(gin)
    }

    fn git(&self, words: &[&str]) -> Result<()> {
        let author = ["-c", "user.name=gin", "-c", "user.email=gin@example.org"];
        xtask::run(Command::new("git").current_dir(&self.root).args(author).args(words))
    }
}
