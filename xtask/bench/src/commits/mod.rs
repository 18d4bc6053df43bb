//! Gives `analyse` real speed-up commits, and compares its verdicts with the truth in `commits.csv`.
//!
//! The labels are model-labelled, and were settled without gin. A commit `differs` if a program that uses only the
//! public API printed something else on its parent, be it an exception's class or message. It is the `same` if neither
//! its diff nor random inputs showed a difference. Callers that count the calls of a method they override, or that
//! change a value after handing it to an immutable object, were not considered.
//!
//! `speed_up` is for the good commits, on one favourable input: the best thread CPU time of 30 alternating rounds.
//! Of two such timings, the lower is given. The good and the bad commits are each sorted by hash, and every third is
//! held out. The label of jsoup's 37f6690f was corrected after that split: gin gave a counterexample, and a plain
//! program confirmed it.

mod copy;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use statrs::statistics::{Data, Median};

use crate::Targets;
use crate::history::{Origin, Tools};
use crate::steps::Part;

const TABLE: &str = include_str!("commits.csv");
pub const PASSING_VERDICTS: [&str; 5] = ["faster", "leaner", "no-gain", "unmeasured", "same-bytecode"];
const CLEAR_GAIN: f64 = 1.2;
const LEAST_PERCENT_PASSED: usize = 75;
const LEAST_PERCENT_SHOWN: usize = 70;
const MOST_SECONDS: f64 = 30.0;

#[derive(clap::Args)]
pub struct Arguments {
    /// Git checkouts or bare mirrors, with their history. Each commit is judged in a copy
    #[arg(required = true)]
    checkouts: Vec<PathBuf>,
    /// Judge only this part [default: both]
    #[arg(long)]
    part: Option<Part>,
    /// Judge only the commits whose project or hash contains this text; may be repeated
    #[arg(long, value_name = "TEXT")]
    only: Vec<String>,
    /// Each commit's copy, logs and result go to a folder in here. Commits that have a verdict are not judged again
    #[arg(long, default_value = "target/bench/commits")]
    output: PathBuf,
    /// Forget the verdicts of the chosen commits, and keep their compiled copies
    #[arg(long)]
    again: bool,
    #[command(flatten)]
    tools: Tools,
    /// More flags for `analyse`, such as `--workers=1`
    #[arg(last = true)]
    flags: Vec<String>,
}

impl Arguments {
    fn chooses(&self, commit: &Commit) -> bool {
        self.part.is_none_or(|part| part == commit.part) && commit.origin().is_among(&self.only)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Truth {
    Same,
    Differs,
}

#[derive(Deserialize)]
struct Commit {
    project: String,
    #[serde(rename = "commit")]
    hash: String,
    part: Part,
    truth: Truth,
    speed_up: Option<f64>,
    jdk: u8,
    maven: String,
    build_flags: String,
    removed_tests: String,
}

impl Commit {
    fn origin(&self) -> Origin<'_> {
        let Commit { project, hash, jdk, maven, build_flags, removed_tests, .. } = self;
        Origin { project, hash, jdk: *jdk, maven, build_flags, removed_tests }
    }
}

#[derive(Serialize, Deserialize)]
struct Judgement {
    verdict: String,
    /// Some method differs, even if a worse verdict hides that.
    differs: bool,
    /// Some method is confirmed to be faster, whatever the verdict.
    faster: bool,
    compile_seconds: f64,
    seconds: f64,
}

impl Judgement {
    fn passes(&self) -> bool {
        PASSING_VERDICTS.contains(&self.verdict.as_str())
    }

    /// A test that fails only with the commit is as good a counterexample as a new input.
    fn has_counterexample(&self) -> bool {
        self.differs || self.verdict == "fails-tests"
    }
}

pub fn run(arguments: &Arguments, targets: &mut Targets) -> Result<()> {
    arguments.tools.gin.path()?;
    let table: Vec<Commit> = csv::Reader::from_reader(TABLE.as_bytes()).into_deserialize().try_collect()?;
    let chosen = table.iter().filter(|commit| arguments.chooses(commit)).collect_vec();
    ensure!(!chosen.is_empty(), "no commit of the table is chosen");
    for (part, name) in [(Part::Development, "development"), (Part::HeldOut, "held-out")] {
        let commits = chosen.iter().copied().filter(|commit| commit.part == part).collect_vec();
        if commits.is_empty() {
            continue;
        }
        println!("\n== The {name} part");
        let mut judged = Vec::new();
        for &commit in &commits {
            let Some(checkout) = arguments.checkouts.iter().find(|it| commit.origin().is_in(it)) else { continue };
            judged.extend(judge(commit, checkout, arguments).map(|judgement| (commit, judgement)));
        }
        let figure = format!("{} of {} commits are in the checkouts and have a verdict", judged.len(), commits.len());
        targets.check(judged.len() == commits.len(), figure, "all");
        if !judged.is_empty() {
            check(&judged, targets);
        }
    }
    Ok(())
}

/// Prints the commit's line. A commit that gets no verdict does not stop the others.
fn judge(commit: &Commit, checkout: &Path, arguments: &Arguments) -> Option<Judgement> {
    let judgement = copy::judge(commit, checkout, arguments);
    let truth = match commit.truth {
        Truth::Same => commit.speed_up.map_or("same".to_owned(), |times| format!("same, {times} times")),
        Truth::Differs => "differs".to_owned(),
    };
    let said = match &judgement {
        Ok(Judgement { verdict, faster, compile_seconds, seconds, .. }) => {
            let gain = if *faster { ", gain confirmed" } else { "" };
            format!("{verdict:16} {seconds:4.0} s after a compile of {compile_seconds:.0} s{gain}")
        }
        Err(error) => format!("no verdict: {error:#}"),
    };
    println!("{:27} {} {truth:18} {said}", commit.project, commit.hash);
    judgement.ok()
}

fn check(judged: &[(&Commit, Judgement)], targets: &mut Targets) {
    let count = |among: fn(&Commit) -> bool, holds: fn(&Judgement) -> bool| {
        let judgements = judged.iter().filter(|(commit, _)| among(commit)).map(|(_, it)| it).collect_vec();
        (judgements.iter().filter(|it| holds(it)).count(), judgements.len())
    };
    let good: fn(&Commit) -> bool = |commit| commit.truth == Truth::Same;
    let bad: fn(&Commit) -> bool = |commit| commit.truth == Truth::Differs;

    let (passed, all) = count(good, Judgement::passes);
    let figure = format!("{passed} of {all} good commits pass");
    targets.check(100 * passed >= LEAST_PERCENT_PASSED * all, figure, &format!("{LEAST_PERCENT_PASSED}%"));
    let (confirmed, all) = count(|commit| commit.speed_up.is_some_and(|times| times >= CLEAR_GAIN), |it| it.faster);
    let figure = format!("{confirmed} of {all} gains of {CLEAR_GAIN} times or more are confirmed");
    targets.check(confirmed == all, figure, "all");
    let (accused, all) = count(good, |it| it.differs);
    targets.check(accused == 0, format!("{accused} of {all} good commits are said to differ"), "none");

    let (passed, all) = count(bad, Judgement::passes);
    targets.check(passed == 0, format!("{passed} of {all} bad commits pass"), "none");
    let (shown, all) = count(bad, Judgement::has_counterexample);
    let figure = format!("{shown} of {all} bad commits get a counterexample");
    targets.check(100 * shown >= LEAST_PERCENT_SHOWN * all, figure, &format!("{LEAST_PERCENT_SHOWN}%"));

    let median = Data::new(judged.iter().map(|(_, it)| it.seconds).collect_vec()).median();
    let figure = format!("a median of {median:.0} s beyond the project's own compile");
    targets.check(median <= MOST_SECONDS, figure, &format!("{MOST_SECONDS} s"));
}
