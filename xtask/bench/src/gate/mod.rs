//! False alarms, planted regressions and the time of `gin gate`, on copies of real projects.

mod changes;
mod queries;

use std::collections::BTreeMap;
use std::env::{self, consts::EXE_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use gin::source::{Method, MethodPattern, SourceFile};
use itertools::Itertools;
use regex::Regex;
use tempfile::TempDir;

use crate::Targets;
use crate::build::{Build, SOURCES};
use crate::confirmation::Load;
use changes::{CHANGES, Change, Edit, Kind};

#[derive(clap::Args)]
pub struct Arguments {
    /// Folders of Commons Codec 1.15, CLI 1.9.0, Validator 1.9.0 or Text 1.12.0. They are copied
    #[arg(required = true)]
    projects: Vec<PathBuf>,
    #[arg(long, value_delimiter = ',', default_value = "base,baseline")]
    modes: Vec<Mode>,
    /// Only the changes whose kind (`harmless` or `slower`), description or method matches this regular expression
    #[arg(long, default_value = "")]
    only: Regex,
    /// Passed to the profile and the gate
    #[arg(long)]
    tests: Option<String>,
    /// Leave the load to whatever else runs, instead of loading every core for every second harmless change
    #[arg(long)]
    no_load: bool,
    /// The projects are spring-petclinic and spring-framework-petclinic, which get changes to their queries
    #[arg(long)]
    queries: bool,
    /// Judge all of an application's changes of one kind in one run
    #[arg(long, requires = "queries")]
    together: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
enum Mode {
    Base,
    Baseline,
    /// `base` by time alone, which tells how much slower a planted regression is
    Clock,
    /// The installed `mvn gin:gate` against `mvn test`, each on a clean checkout
    Maven,
}

pub fn run(arguments: &Arguments, targets: &mut Targets) -> Result<()> {
    if arguments.queries {
        return queries::run(&arguments.projects, &arguments.only, arguments.together, targets);
    }
    // Whether each run gave the right answer, by mode and by whether the change was harmless.
    let mut answers = BTreeMap::<(Mode, bool), Vec<bool>>::new();
    for project in &arguments.projects {
        let trial = Trial::new(project, arguments)?;
        for change in CHANGES.iter().filter(|change| is_wanted(change, &arguments.only)) {
            let Some((file, method)) = trial.find(change)? else { continue };
            for &mode in &arguments.modes {
                trial.apply(change, &file, &method)?;
                let is_harmless = change.kind == Kind::Harmless;
                let answers = answers.entry((mode, is_harmless)).or_default();
                let load =
                    (is_harmless && answers.len() % 2 == 1 && !arguments.no_load).then(Load::start).transpose()?;
                let started = Instant::now();
                let rows = trial.gate(mode, targets)?;
                let regressed = rows.iter().filter(|row| row["Verdict"] == "regressed").map(|row| &row["Method"]);
                let is_right = regressed.eq((!is_harmless).then_some(&method.to_string()));
                let shown =
                    |row: &Row| ["Verdict", "Work", "Allocation", "Time"].map(|column| &row[column]).iter().join(" ");
                println!(
                    "{} {mode:?}{}, {:.0?}: {} in {}: {}",
                    if is_right { "right" } else { "WRONG" },
                    if load.is_some() { " under load" } else { "" },
                    started.elapsed(),
                    change.what,
                    change.method,
                    rows.iter().map(shown).join("; "),
                );
                answers.push(is_right);
                trial.git(&["reset", "--quiet", "--hard"])?;
                trial.git(&["clean", "--quiet", "-fdx"])?;
            }
        }
    }
    ensure!(!answers.is_empty(), "no change fits these projects");
    for ((mode, is_harmless), answers) in answers {
        let (right, all) = (answers.iter().filter(|&&is_right| is_right).count(), answers.len());
        let caught = format!("{mode:?} names {right} of {all} planted regressions, and nothing else");
        match (mode, is_harmless) {
            (_, true) => {
                targets.check(right == all, format!("{mode:?} raises {} alarms in {all}", all - right), "none")
            }
            (Mode::Baseline, _) => targets.check(20 * right >= 16 * all, caught, "16 in 20"),
            (Mode::Clock, _) => println!("{caught}"),
            _ => targets.check(20 * right >= 19 * all, caught, "19 in 20"),
        }
    }
    Ok(())
}

fn is_wanted(change: &Change, only: &Regex) -> bool {
    let kind = match change.kind {
        Kind::Harmless => "harmless",
        Kind::Slower => "slower",
        Kind::SlowerInJdk => "slower in the JDK",
    };
    only.is_match(&format!("{kind}: {} in {}", change.what, change.method))
}

type Row = BTreeMap<String, String>;

/// A repository whose one commit has the project and its classes.
struct Trial<'a> {
    build: Build,
    results: TempDir,
    arguments: &'a Arguments,
}

impl<'a> Trial<'a> {
    fn new(project: &Path, arguments: &'a Arguments) -> Result<Trial<'a>> {
        let trial = Trial { build: Build::copy_of(project)?, results: TempDir::new()?, arguments };
        trial.git(&["init", "--quiet"])?;
        trial.git(&["add", "--force", "."])?;
        trial.git(&["commit", "--quiet", "--message=base"])?;
        if arguments.modes.contains(&Mode::Baseline) {
            let output = trial.gin("profile")?.output()?;
            ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        }
        Ok(trial)
    }

    fn find(&self, change: &Change) -> Result<Option<(SourceFile, Method)>> {
        let name = format!("org.apache.commons.{}", change.method);
        let (class, _) = name.rsplit_once('.').context("a method has a class")?;
        let path = format!("{SOURCES}/{}.java", class.replace('.', "/"));
        let Ok(bytes) = fs::read(self.build.root().join(&path)) else { return Ok(None) };
        let (file, pattern) = (SourceFile::decode(path, &bytes, None)?, name.parse::<MethodPattern>()?);
        let method = file.methods().iter().find(|method| pattern.matches(method)).cloned();
        Ok(method.map(|method| (file, method)))
    }

    fn apply(&self, change: &Change, file: &SourceFile, method: &Method) -> Result<()> {
        let replace = |from: &str, to: &str, member: &str| -> Result<String> {
            let (mut text, body) = (file.text().to_owned(), &file.text()[method.body.clone()]);
            let edited = Regex::new(from)?.replace_all(body, to);
            ensure!(edited != body, "`{from}` is not in {method}: is this the right release?");
            text.replace_range(method.body.clone(), &format!("{edited} {member}"));
            Ok(text)
        };
        let path = self.build.root().join(file.path());
        let text = match change.edit {
            Edit::Nothing => file.text().to_owned(),
            Edit::Replace(from, to) | Edit::AddTest(_, from, to) => replace(from, to, "")?,
            Edit::Extract(from, to, member) => replace(from, to, member)?,
            Edit::Rename => file.text().replace(&format!("{}(", method.name), "renamed("),
        };
        fs::write(&path, file.encode(&text))?;
        self.build.compile(&path)?;
        if let Edit::AddTest(statement, ..) = change.edit {
            let path = self.build.root().join(file.path().replace("/main/", "/test/").replace(".java", "Test.java"));
            let mut test = fs::read(&path)?;
            test.truncate(test.iter().rposition(|&byte| byte == b'}').context("a class ends")?);
            test.extend(
                format!("@Test public void testAdded() {{ for (int i = 0; i < 1000; i++) {statement} }} }}").bytes(),
            );
            fs::write(&path, test)?;
            self.build.compile(&path)?;
        }
        Ok(())
    }

    fn gate(&self, mode: Mode, targets: &mut Targets) -> Result<Vec<Row>> {
        let folder = self.results.path().join("gate");
        let mut gate = self.gin("gate")?;
        match mode {
            Mode::Base => gate.arg("--base=HEAD"),
            Mode::Baseline => gate.arg("--baseline").arg(self.results.path().join("profile/result.json")),
            Mode::Clock => gate.args(["--base=HEAD", "--work-threshold=off", "--allocation-threshold=off"]),
            Mode::Maven => return self.race_maven(&folder, targets),
        };
        let output = gate.output()?;
        ensure!(matches!(output.status.code(), Some(0 | 1)), "{}", String::from_utf8_lossy(&output.stderr));
        rows(&folder)
    }

    fn race_maven(&self, folder: &Path, targets: &mut Targets) -> Result<Vec<Row>> {
        // The base must be a clean checkout too.
        self.git(&["rm", "--quiet", "-r", "--cached", "target"])?;
        self.git(&["commit", "--quiet", "--message=sources"])?;
        let time = |arguments: &[&str]| -> Result<f64> {
            fs::remove_dir_all(self.build.root().join("target"))?;
            let started = Instant::now();
            xtask::maven().current_dir(self.build.root()).args(arguments).output()?;
            Ok(started.elapsed().as_secs_f64())
        };
        let _ = fs::remove_file(folder.join("gate.csv"));
        let gate = time(&[
            &format!("dev.ginrs:gin-maven-plugin:{}:gate", xtask::VERSION),
            "-Dgin.base=HEAD",
            &format!("-Dgin.output={}", folder.display()),
        ])?;
        let test = time(&["test"])?;
        targets.check(gate < test, format!("the gate takes {gate:.0} s"), &format!("under `mvn test`, {test:.0} s"));
        self.git(&["reset", "--quiet", "--hard", "HEAD~1"])?;
        rows(folder)
    }

    fn gin(&self, job: &str) -> Result<Command> {
        let mut gin = Command::new(env::current_exe()?.with_file_name(format!("gin{EXE_SUFFIX}")));
        gin.arg(job).arg("--output").arg(self.results.path().join(job)).args(["--encoding", self.build.encoding()]);
        gin.args(self.arguments.tests.iter().map(|tests| format!("--tests={tests}")));
        self.build.describe_to(&mut gin)?;
        Ok(gin)
    }

    fn git(&self, arguments: &[&str]) -> Result<()> {
        git(self.build.root(), arguments)
    }
}

fn git(root: &Path, arguments: &[&str]) -> Result<()> {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=bench", "-c", "user.email=bench@example.org"]);
    xtask::run(git.args(arguments).current_dir(root))
}

fn rows(folder: &Path) -> Result<Vec<Row>> {
    Ok(csv::Reader::from_path(folder.join("gate.csv"))?.into_deserialize().try_collect()?)
}
