//! The tools that are put to the test.

mod checkstyle;
mod command;
mod improve;
mod region;
mod rules;
mod sarif;
mod tool;

use std::ffi::OsString;
use std::iter::zip;
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;
use std::{env, fs};

use itertools::Itertools;
use tempfile::TempDir;

use super::program::{Analysis, Program};
use crate::evaluate::{Workspace, write_classes};
use crate::jvm::{run_tool, set_environment};
use crate::project::Module;
use crate::run::Run;
use crate::{Error, IoContext, Result};
use tool::Tool;

/// Each program's folder has a name that starts so, by which the paths in a report are traced back to it.
const FOLDER: &str = "gin-program-";
const EMPTY_CLASS: &str = "class GinProbe {\n}\n";

pub struct Analyzer<'a> {
    workspace: &'a Workspace,
    kind: Kind,
    has_worked: AtomicBool,
}

enum Kind {
    Tool(Tool),
    Command(String),
    Improve,
}

/// An analysis of each program, or how the whole run failed.
type Attempt = Result<Vec<Analysis>, String>;

impl<'a> Analyzer<'a> {
    pub fn choose(run: &Run, workspace: &'a Workspace, name: &str) -> Result<Analyzer<'a>> {
        let kind = match Tool::named(run, workspace, name)? {
            Some(tool) => Kind::Tool(tool),
            None if name == "improve" => Kind::Improve,
            None => Kind::Command(name.to_owned()),
        };
        Ok(Analyzer { workspace, kind, has_worked: false.into() })
    }

    pub fn name(&self) -> String {
        match &self.kind {
            Kind::Tool(tool) => tool.to_string(),
            Kind::Command(_) => "the command".to_owned(),
            Kind::Improve => "improve".to_owned(),
        }
    }

    /// Whether its warnings are all about what code does, and none about how it is written.
    pub fn ignores_form(&self) -> bool {
        matches!(self.kind, Kind::Improve)
    }

    /// A batch is large enough to repay the analyzer's start, and small enough to end soon after the budget does.
    pub fn batch_size(&self) -> usize {
        if matches!(&self.kind, Kind::Tool(tool) if tool.takes_one_at_a_time()) { 40 } else { 200 }
    }

    /// One analysis for each program, in order.
    pub fn analyse(&self, programs: &[&Program]) -> Result<Vec<Analysis>> {
        let mut analyses = vec![Ok(Vec::new()); programs.len()];
        let mut pending = (0..programs.len()).into_group_map_by(|&at| programs[at].module).into_values().collect_vec();
        // A group that fails is split until the program that makes it fail stands alone.
        while let Some(mut group) = pending.pop() {
            match self.attempt(&group.iter().map(|&at| programs[at]).collect_vec())? {
                Ok(found) => {
                    self.has_worked.store(true, Relaxed);
                    zip(group, found).for_each(|(at, analysis)| analyses[at] = analysis);
                }
                Err(failure) => {
                    self.require_working(programs[group[0]])?;
                    if let [culprit] = group[..] {
                        analyses[culprit] = Err(failure);
                        continue;
                    }
                    let blamed = number_in(&failure).filter(|&number| number < group.len());
                    let part = blamed.map_or(group.len() / 2..group.len(), |number| number..number + 1);
                    pending.extend([group.drain(part).collect(), group]);
                }
            }
        }
        Ok(analyses)
    }

    /// A tool that fails on an empty class is badly set up, and has not crashed on a program.
    fn require_working(&self, example: &Program) -> Result<()> {
        if self.has_worked.load(Relaxed) {
            return Ok(());
        }
        let empty = example.with_text(self.workspace, EMPTY_CLASS)?.map_err(|it| Error::Fault(it.to_string()))?;
        if let Err(failure) = self.attempt(&[&empty])? {
            let remedy = match self.kind {
                Kind::Tool(_) => {
                    "Check its rules, or name them in `analyzerRules`, or give a version, as in `pmd:7.9.0`"
                }
                _ => {
                    "`analyzer` is `pmd`, `spotbugs`, `checkstyle`, `improve`, or a command that reads the folder \
                     $GIN_SOURCES and writes SARIF to the file $GIN_SARIF or to its output"
                }
            };
            return Err(Error::Input(format!(
                "{} cannot analyse even an empty class. {remedy}. It {failure}",
                self.name()
            )));
        }
        self.has_worked.store(true, Relaxed);
        Ok(())
    }

    fn attempt(&self, programs: &[&Program]) -> Result<Attempt> {
        let batch = || Batch::write(self.workspace, programs);
        match &self.kind {
            Kind::Tool(tool) => tool.run(&batch()?),
            Kind::Command(line) => command::run(line, &batch()?),
            Kind::Improve => programs.iter().map(|it| improve::run(self.workspace, it)).collect::<Result<_>>().map(Ok),
        }
    }
}

/// Programs of one module on disk, each at its own path below a folder of its own.
struct Batch<'a> {
    workspace: &'a Workspace,
    programs: &'a [&'a Program],
    folder: TempDir,
}

impl<'a> Batch<'a> {
    fn write(workspace: &'a Workspace, programs: &'a [&'a Program]) -> Result<Batch<'a>> {
        let folder = TempDir::with_prefix_in("batch", workspace.scratch()).cannot("write to", workspace.scratch())?;
        let batch = Batch { workspace, programs, folder };
        for (number, program) in programs.iter().enumerate() {
            let file = batch.path("sources").join(Batch::source(number, program));
            fs::create_dir_all(file.parent().expect("it lies in the batch")).cannot("write", &file)?;
            fs::write(&file, program.bytes(workspace)?).cannot("write", &file)?;
            fs::create_dir_all(batch.classes(number)).cannot("write", &file)?;
            write_classes(&program.classes, &batch.classes(number))?;
        }
        Ok(batch)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// A program's path, from the batch's folder of sources.
    fn source(number: usize, program: &Program) -> String {
        format!("{FOLDER}{number}/{}", program.path)
    }

    fn classes(&self, number: usize) -> PathBuf {
        self.path("classes").join(format!("{FOLDER}{number}"))
    }

    fn module(&self) -> usize {
        self.programs[0].module
    }

    fn classpath(&self) -> OsString {
        env::join_paths(self.workspace.javac(self.module()).classpath.iter().filter(|entry| entry.exists()))
            .unwrap_or_default()
    }

    /// Runs an analyzer, and then `read`s its report. Many fail just because they found something, so the way that it
    /// ended matters only if there is no report.
    fn run(&self, command: Command, read: impl FnOnce() -> Attempt) -> Result<Attempt> {
        let limit = Duration::from_secs(300 + 10 * self.programs.len() as u64);
        let ended = run_tool(command, limit, &self.workspace.cancel)?;
        Ok(read().map_err(|why| ended.failure().unwrap_or(why)))
    }
}

/// The number of the last program whose folder a text names.
fn number_in(text: &str) -> Option<usize> {
    text.rsplit_once(FOLDER)?.1.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

/// Starts the command line of a JVM for a short-lived tool, on the JDK that compiles the module.
pub fn java(module: &Module) -> Command {
    let mut command = Command::new(module.compiler_java.as_ref().unwrap_or(&module.java));
    set_environment(&mut command, &module.test_run.environment);
    command.arg("-XX:TieredStopAtLevel=1");
    command
}
