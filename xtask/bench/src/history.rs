//! A copy of a project at a commit of its history, which is compiled once.

use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::steps::{Gin, clear, remembered, time};

#[derive(clap::Args)]
pub struct Tools {
    #[command(flatten)]
    pub gin: Gin,
    /// The JDK for the commits that need version 8. The others use JAVA_HOME, which should be version 17
    #[arg(long)]
    jdk8: Option<PathBuf>,
    /// The home of Maven 3.9, for the commits that need it [default: the `mvn` on the PATH]
    #[arg(long)]
    maven39: Option<PathBuf>,
}

/// A commit, and how it is built.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    pub project: &'a str,
    pub hash: &'a str,
    pub jdk: u8,
    pub maven: &'a str,
    /// Arguments for Maven, with spaces between them.
    pub build_flags: &'a str,
    /// Git pathspecs, with spaces between them, of the tests that name other hosts or read megabytes of data, of that
    /// data, and of the tests that need the removed ones.
    pub removed_tests: &'a str,
}

impl Origin<'_> {
    pub fn is_in(&self, checkout: &Path) -> bool {
        let mut git = Command::new("git");
        // A shallow clone may have the commit and lack its parent.
        git.arg("-C").arg(checkout).args(["cat-file", "-e", &self.parent()]);
        git.output().is_ok_and(|output| output.status.success())
    }

    pub fn parent(&self) -> String {
        format!("{}~1", self.hash)
    }

    /// Whether no text is given, or its project or hash contains one.
    pub fn is_among(&self, texts: &[String]) -> bool {
        texts.is_empty() || texts.iter().any(|text| self.project.contains(text) || self.hash.contains(text))
    }
}

pub struct WorkCopy<'a> {
    pub origin: Origin<'a>,
    /// Holds the copy, its description, the logs and the result.
    pub folder: PathBuf,
    tools: &'a Tools,
    root: PathBuf,
}

impl<'a> WorkCopy<'a> {
    pub fn of(origin: Origin<'a>, tools: &'a Tools, output: &Path) -> Result<WorkCopy<'a>> {
        let (_, name) = origin.project.split_once('/').context("a project is named as owner/name")?;
        let folder = path::absolute(output.join(format!("{name}-{}", origin.hash)))?;
        Ok(WorkCopy { origin, tools, root: folder.join(name), folder })
    }

    /// Builds the copy, with the history that `make_commits` gives it. Gives the seconds of the project's own compile.
    pub fn prepare(&self, checkout: &Path, make_commits: impl FnOnce() -> Result<()>) -> Result<f64> {
        remembered(&self.folder.join("compile-seconds.json"), || {
            clear(&self.root)?;
            let mut clone = Command::new("git");
            xtask::run(clone.args(["clone", "--quiet", "--shared", "--no-checkout"]).arg(checkout).arg(&self.root))?;
            make_commits()?;
            // Files are written only now, since a mirror may lack the large ones that were removed.
            self.git(&["reset", "--quiet", "--hard"])?;
            self.describe()
        })
    }

    /// Commits a revision anew, so that the removed tests are neither in it nor in a diff.
    pub fn commit_anew(&self, revision: &str) -> Result<()> {
        self.git(&["read-tree", revision])?;
        for files in self.origin.removed_tests.split_whitespace() {
            self.git(&["rm", "--quiet", "--cached", "--force", "--ignore-unmatch", "--", files])?;
        }
        self.commit(revision)
    }

    pub fn commit(&self, message: &str) -> Result<()> {
        self.git(&["commit", "--quiet", "--allow-empty", "--no-gpg-sign", "--message", message]).map(drop)
    }

    pub fn description(&self) -> PathBuf {
        self.folder.join("project.json")
    }

    /// The command for a job, whose results go to a folder of its name.
    pub fn job(&self, name: &str) -> Result<Command> {
        let output = self.folder.join(name);
        clear(&output)?;
        let mut gin = self.gin()?;
        gin.args([name, "--project"]).arg(self.description()).arg("--output").arg(output);
        Ok(gin)
    }

    /// Gives what it prints.
    pub fn git(&self, words: &[&str]) -> Result<String> {
        let author = ["-c", "user.name=gin", "-c", "user.email=gin@example.org"];
        let output = Command::new("git").current_dir(&self.root).args(author).args(words).output()?;
        ensure!(output.status.success(), "git {}: {}", words.join(" "), String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    fn describe(&self) -> Result<f64> {
        let mut gin = self.gin()?;
        gin.args(["describe", "--output"]).arg(self.description());
        gin.args(self.origin.build_flags.split_whitespace().map(|flag| format!("--build-arg={flag}")));
        if let Some(home) = self.tools.maven39.as_ref().filter(|_| self.origin.maven == "3.9") {
            gin.arg("--maven-home").arg(path::absolute(home)?);
        }
        time(&mut gin, &self.folder.join("describe.log"), &[0])
    }

    fn gin(&self) -> Result<Command> {
        let mut gin = self.tools.gin.command_in(&self.root)?;
        if self.origin.jdk == 8 {
            gin.env("JAVA_HOME", path::absolute(self.tools.jdk8.as_ref().context("it needs --jdk8")?)?);
        }
        Ok(gin)
    }
}
