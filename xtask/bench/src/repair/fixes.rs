//! Takes real fixes out of their projects, leaves the tests that came with them, and has `repair` find them again.
//!
//! Each commit of `fixes.csv` changes at most ten lines of main code, and has a test that fails without those lines and
//! passes with them. They are the smallest such commits of each project that build, and the newest among equals. In that
//! order, every second one of a project is held out.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use gin::Cancel;
use gin::behaviour::{Checker, Rivalry};
use gin::edit::{FileChange, Variant};
use gin::evaluate::{Baseline, Scope, Settings, Workspace};
use gin::project::Project;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::results::{self, TopFix};
use crate::Targets;
use crate::build::Quiet;
use crate::history::{Origin, Tools, WorkCopy};
use crate::steps::{Part, read_json, remembered, time};

const TABLE: &str = include_str!("fixes.csv");
const MAIN_CODE: &str = "*src/main/*.java";
const COMPARING_TIME: Duration = Duration::from_secs(8);

#[derive(clap::Args)]
pub struct Arguments {
    /// Git checkouts or bare mirrors, with their history. Each fault is repaired in a copy
    #[arg(required = true)]
    checkouts: Vec<PathBuf>,
    /// Repair only this part [default: both]
    #[arg(long)]
    part: Option<Part>,
    /// Repair only the faults whose project or hash contains this text; may be repeated
    #[arg(long, value_name = "TEXT")]
    only: Vec<String>,
    /// For each fault
    #[arg(long, default_value = "5m")]
    budget: String,
    /// Each fault's copy, logs and result go to a folder in here. Faults that have an outcome are not repaired again
    #[arg(long, default_value = "target/bench/fixes")]
    output: PathBuf,
    /// Forget the outcomes of the chosen faults, and keep their compiled copies
    #[arg(long)]
    again: bool,
    #[command(flatten)]
    tools: Tools,
    /// More flags for `repair`, such as `--workers=1`
    #[arg(last = true)]
    flags: Vec<String>,
}

#[derive(Deserialize)]
struct Fix {
    project: String,
    commit: String,
    part: Part,
    jdk: u8,
    build_flags: String,
    removed_tests: String,
    repair_flags: String,
}

impl Fix {
    fn origin(&self) -> Origin<'_> {
        let Fix { project, commit, jdk, build_flags, removed_tests, .. } = self;
        Origin { project, hash: commit, jdk: *jdk, maven: "3.8", build_flags, removed_tests }
    }
}

#[derive(Serialize, Deserialize)]
struct Outcome {
    top_fix: Option<TopFix>,
    account: String,
}

pub fn run(arguments: &Arguments, targets: &mut Targets) -> Result<()> {
    arguments.tools.gin.path()?;
    let mut chosen: Vec<Fix> = csv::Reader::from_reader(TABLE.as_bytes()).into_deserialize().try_collect()?;
    chosen.retain(|fix| arguments.part.is_none_or(|part| part == fix.part) && fix.origin().is_among(&arguments.only));
    ensure!(!chosen.is_empty(), "no fix of the table is chosen");
    let mut outcomes = Vec::new();
    for fix in &chosen {
        let Some(checkout) = arguments.checkouts.iter().find(|it| fix.origin().is_in(it)) else { continue };
        let outcome = outcome_of(fix, checkout, arguments);
        let account = outcome.as_ref().map_or_else(|error| format!("no outcome: {error:#}"), |it| it.account.clone());
        println!("{:27} {} {account}", fix.project, fix.commit);
        outcomes.extend(outcome.map(|outcome| (fix.part, outcome.top_fix)));
    }
    let figure = format!("{} of {} faults are in the checkouts and have an outcome", outcomes.len(), chosen.len());
    targets.check(outcomes.len() == chosen.len(), figure, "all");
    let right = outcomes.iter().filter(|(_, fix)| fix.is_some_and(|it| it.is_right)).map(|it| it.0).collect_vec();
    targets.check(right.len() >= 12, format!("{} top fixes behave as the maintainers' did", right.len()), "12 of 40");
    let held_out = right.iter().filter(|&&part| part == Part::HeldOut).count();
    targets.check(held_out >= 6, format!("{held_out} of them are held out"), "6");
    results::check_standing(&outcomes.iter().filter_map(|(_, fix)| *fix).collect_vec(), targets);
    Ok(())
}

fn outcome_of(fix: &Fix, checkout: &Path, arguments: &Arguments) -> Result<Outcome> {
    let copy = WorkCopy::of(fix.origin(), &arguments.tools, &arguments.output)?;
    let memory = copy.folder.join("outcome.json");
    if arguments.again && memory.exists() {
        fs::remove_file(&memory)?;
    }
    remembered(&memory, || {
        copy.prepare(checkout, || {
            copy.commit_anew(&fix.commit)?;
            copy.git(&["reset", "--quiet", &copy.origin.parent(), "--", MAIN_CODE])?;
            copy.commit("Undo the fix")
        })?;
        let log = copy.folder.join("repair.log");
        let mut repair = copy.job("repair")?;
        repair.args(["--budget", &arguments.budget]).args(fix.repair_flags.split_whitespace());
        time(repair.args(&arguments.flags), &log, &[0])?;
        let result: Value = read_json(&copy.folder.join("repair/result.json"))?;
        if !results::mends_all(&result) {
            return Ok(Outcome { top_fix: None, account: format!("no fix after {} variants", result["variants"]) });
        }
        let (rivalry, stands_alone) =
            (compare(&copy, fix.repair_flags.contains("--allow-external"))?, results::stands_alone(&result));
        let verdict = match &rivalry {
            Rivalry::Agrees { .. } => "agrees with the maintainers' fix".to_owned(),
            Rivalry::Differs(question) => format!("differs: {:.300}", question.to_string()),
            Rivalry::Unknown => "is undecided".to_owned(),
        };
        let account = format!("{} {verdict}", if stands_alone { "a fix that stands alone" } else { "a guess" });
        let is_right = matches!(rivalry, Rivalry::Agrees { .. });
        Ok(Outcome { top_fix: Some(TopFix { stands_alone, is_right }), account })
    })
}

/// How `all.patch` relates to the maintainers' fix.
fn compare(copy: &WorkCopy, allow_external: bool) -> Result<Rivalry> {
    let project: Project = serde_json::from_value(read_json::<Value>(&copy.description())?["project"].take())?;
    let workspace = &Workspace::open(&project, &copy.folder.join("scratch"), &Quiet, &Cancel::default())?;
    let theirs = staged(copy, workspace, &["read-tree", "HEAD~1"])?;
    let ours = staged(copy, workspace, &["apply", "--cached", "../repair/all.patch"])?;

    let mut reaching = Vec::new();
    for change in theirs.changes.iter().chain(&ours.changes) {
        let module = workspace.module_of(change.file.path()).context("a changed file is in no module")?;
        let is_edited = |method: &_| change.edited_methods().contains(method);
        reaching.extend(workspace.targets_in(module, &change.file, is_edited)?);
    }
    let settings = Settings { keep_failing: true, allow_external, ..Settings::default() };
    let baseline = Baseline::take(workspace, &Scope::default(), &settings, &Quiet)?;
    let passing = reaching.iter().flat_map(|target| baseline.covering(target));
    let tests = baseline.failing().map(|result| result.test.clone()).chain(passing).unique().collect_vec();
    Ok(Checker::new(workspace, 0).group(&[theirs, ours], &tests, COMPARING_TIME, 1)?.remove(0))
}

/// The version that a command of git puts in the index. The copy's files stay as they are.
fn staged(copy: &WorkCopy, workspace: &Workspace, command: &[&str]) -> Result<Variant> {
    copy.git(&["reset", "--quiet"])?;
    copy.git(command)?;
    let mut changes = Vec::new();
    for path in copy.git(&["diff", "--cached", "--name-only"])?.lines() {
        let Some(module) = workspace.module_of(path) else { continue };
        changes.push(FileChange::to(&workspace.source(module, path)?, &copy.git(&["show", &format!(":{path}")])?));
    }
    copy.git(&["reset", "--quiet"])?;
    Ok(Variant { changes })
}
