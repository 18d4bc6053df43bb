//! Runs a project's tests through its own build, and then has gin compare its baseline with the build's reports.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use itertools::{Itertools, iproduct};
use serde_json::Value as Json;

use crate::{Targets, build};

const COMPARISON: &str = "The build's test reports: ";
const SHOWN_LINES: usize = 25;

#[derive(clap::Args)]
pub struct Arguments {
    /// Maven or Gradle projects. The benchmark works on copies, with the installed plugins
    #[arg(required = true)]
    projects: Vec<PathBuf>,
    /// A JDK's folder; each is tried with each tool [default: JAVA_HOME]
    #[arg(long = "jdk", value_name = "FOLDER")]
    jdks: Vec<PathBuf>,
    /// An `mvn` or `gradle` executable, to suit the projects [default: the one on PATH]
    #[arg(long = "tool", value_name = "PROGRAM")]
    tools: Vec<PathBuf>,
    /// Go on to improve for this long, and require a patch. Otherwise one variant is sampled
    #[arg(long, value_name = "BUDGET")]
    improve: Option<String>,
    /// More flags for the tool
    #[arg(last = true)]
    flags: Vec<String>,
}

pub fn run(arguments: &Arguments, targets: &mut Targets) -> Result<()> {
    let (jdks, tools) = (or_default(&arguments.jdks), or_default(&arguments.tools));
    for (project, jdk, tool) in iproduct!(&arguments.projects, jdks, tools) {
        println!("\n== {}", [Some(&**project), jdk, tool].into_iter().flatten().map(Path::display).join(", "));
        let folder = build::copy(project)?;
        let trial = Trial { root: folder.path(), is_maven: project.join("pom.xml").exists(), jdk, tool, arguments };
        trial.judge(targets)?;
    }
    Ok(())
}

fn or_default(given: &[PathBuf]) -> Vec<Option<&Path>> {
    given.iter().map(|path| Some(&**path)).pad_using(1, |_| None).collect()
}

struct Trial<'a> {
    root: &'a Path,
    is_maven: bool,
    jdk: Option<&'a Path>,
    tool: Option<&'a Path>,
    arguments: &'a Arguments,
}

impl Trial<'_> {
    fn judge(&self, targets: &mut Targets) -> Result<()> {
        // A test that fails in the build must fail here too, so the build goes on.
        let keep_going = if self.is_maven { "-Dmaven.test.failure.ignore" } else { "--continue" };
        self.build(&["test", keep_going])?;

        let (job, task, option) = match &self.arguments.improve {
            Some(budget) => ("improve", "ginImprove", format!("gin.budget={budget}")),
            None => ("sample", "ginSample", "gin.patchCount=1".to_owned()),
        };
        let (succeeded, log) = if self.is_maven {
            self.build(&[&format!("dev.ginrs:gin-maven-plugin:{}:{job}", xtask::VERSION), &format!("-D{option}")])?
        } else {
            let script = xtask::target().join("install/gin.init.gradle");
            self.build(&["--init-script", &script.to_string_lossy(), task, &format!("-P{option}")])?
        };
        log.lines()
            .filter(|line| line.contains("Baseline: ") || line.contains(" in the build but "))
            .for_each(|line| println!("{line}"));
        let comparison = log.lines().find_map(|line| line.split_once(COMPARISON)).map_or("no comparison", |it| it.1);
        let is_complete = !comparison.contains("no current report") && !comparison.contains("not part of");
        let is_same = succeeded && is_complete && comparison.contains(" agree, 0 differ");
        targets.check(is_same, comparison, "the same tests, with the same results");

        if succeeded && self.arguments.improve.is_some() {
            let result = self.root.join(if self.is_maven { "target" } else { "build" }).join("gin/improve/result.json");
            let result: Json = serde_json::from_slice(&fs::read(result)?)?;
            let findings = result["findings"].as_array().context("the result has no findings")?;
            let accepted = findings.iter().filter(|finding| finding["verdict"] == "accepted").count();
            if accepted == 0 {
                println!("{}", tail(&log));
            }
            targets.check(accepted > 0, format!("{accepted} patches accepted"), "at least one");
        }
        Ok(())
    }

    /// Whether it succeeded, and its log.
    fn build(&self, words: &[&str]) -> Result<(bool, String)> {
        let (program, flag) = if self.is_maven { ("mvn", "--batch-mode") } else { ("gradle", "--no-daemon") };
        let mut command = Command::new(self.tool.unwrap_or(program.as_ref()));
        command.current_dir(self.root).envs(self.jdk.map(|jdk| ("JAVA_HOME", jdk)));
        let output =
            command.arg(flag).args(words).args(&self.arguments.flags).output().context("the tool did not start")?;
        let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        if !output.status.success() {
            println!("`{program} {}` failed:\n{}", words.join(" "), tail(&log));
        }
        Ok((output.status.success(), log))
    }
}

fn tail(log: &str) -> String {
    log.lines().tail(SHOWN_LINES).join("\n")
}
