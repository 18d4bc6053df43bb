//! Gives `improve` ten real libraries, and times their everyday jobs with and without `all.patch`.

mod copy;
mod harness;
mod libraries;

use std::path::PathBuf;
use std::slice;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use gin::measure::Interval;
use itertools::Itertools;
use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::Targets;
use crate::steps::{Gin, Part};
use copy::WorkCopy;
use harness::{Hot, Timing, speed_up};
use libraries::{LIBRARIES, Library};

const WORTHWHILE: f64 = 1.1;
const LEAST_FASTER: usize = 4;
const SERIALISING: &str = "JsonSerialising";
const LEAST_SERIALISING_GAIN: f64 = 2.0;
const HEADLINE_TOLERANCE: f64 = 0.1;
const AIMED_AT: [&str; 2] = ["JSON-java", "jsoup"];
const HOTTEST: usize = 5;
const FIRST_TARGETS: usize = 8;
const LEAST_TARGETED: usize = 3;

#[derive(clap::Args)]
pub struct Arguments {
    /// Git checkouts of the libraries, which are known by their packages. Each is measured in clones of its HEAD
    #[arg(required = true)]
    checkouts: Vec<PathBuf>,
    /// Measure only this part [default: both]
    #[arg(long)]
    part: Option<Part>,
    /// Measure only the libraries whose name contains this text; may be repeated
    #[arg(long, value_name = "TEXT")]
    only: Vec<String>,
    /// Each library's copies, logs and results go to a folder in here. Steps that went well are not run again
    #[arg(long, default_value = "target/bench/programs")]
    output: PathBuf,
    /// Forget the patches and timings of the chosen libraries, and keep their compiled originals
    #[arg(long)]
    again: bool,
    /// Time this patch to one checkout, and do not run `improve`
    #[arg(long, value_name = "FILE")]
    patch: Option<PathBuf>,
    /// Pairs of JVMs for each job
    #[arg(long, default_value_t = 8, value_parser = clap::value_parser!(u16).range(2..))]
    pairs: u16,
    #[command(flatten)]
    gin: Gin,
    /// More flags for `improve`, such as `--workers=1`
    #[arg(last = true)]
    flags: Vec<String>,
}

impl Arguments {
    fn chooses(&self, library: &Library) -> bool {
        let is_named = self.only.is_empty() || self.only.iter().any(|text| library.name.contains(text));
        is_named && self.part.is_none_or(|part| part == library.part)
    }
}

/// What `improve` said.
#[derive(Serialize, Deserialize)]
struct Claim {
    headline: Option<f64>,
    /// The most important is first.
    targets: Vec<String>,
    seconds: f64,
}

struct Measured {
    library: &'static Library,
    hottest: Vec<Hot>,
    /// Absent for a given patch.
    claim: Option<Claim>,
    /// Empty where there is no patch.
    timings: Vec<Timing>,
}

pub fn run(arguments: &Arguments, targets: &mut Targets) -> Result<()> {
    arguments.gin.path()?;
    if let Some(patch) = &arguments.patch {
        ensure!(arguments.checkouts.len() == 1, "--patch is for one checkout");
        ensure!(patch.is_file(), "there is no {}", patch.display());
    }
    let mut copies = Vec::new();
    for checkout in &arguments.checkouts {
        let library = LIBRARIES.iter().find(|library| library.is_in(checkout));
        let library = library.with_context(|| format!("{} is none of the ten libraries", checkout.display()))?;
        copies.extend(arguments.chooses(library).then_some(WorkCopy { library, checkout, arguments }));
    }
    ensure!(!copies.is_empty(), "no checkout is chosen");
    ensure!(copies.iter().map(|copy| copy.library.name).all_unique(), "two checkouts are of the same library");

    let mut all = Vec::new();
    for copy in &copies {
        println!("\n== {}", copy.library.name);
        // A library that fails does not stop the others.
        match copy.measure() {
            Ok(measured) => {
                measured.report(targets);
                all.push(measured);
            }
            Err(error) => println!("not measured: {error:#}"),
        }
    }
    println!("\n== In all");
    targets.check(
        all.len() == copies.len(),
        format!("{} of {} libraries are measured", all.len(), copies.len()),
        "all",
    );
    // On a busy machine an estimate alone can be that high by chance.
    let faster =
        all.iter().map(|it| speed_up(&it.timings)).filter(|it| it.estimate >= WORTHWHILE && it.low > 1.0).count();
    let figure = format!("{faster} of {} libraries are {WORTHWHILE} times as fast or better", copies.len());
    if copies.len() == LIBRARIES.len() {
        targets.check(faster >= LEAST_FASTER, figure, &LEAST_FASTER.to_string());
    } else {
        println!("{figure}; the target of {LEAST_FASTER} is for all ten");
    }
    let timings = || all.iter().flat_map(|it| &it.timings);
    let slower = timings().filter(|timing| speed_up(slice::from_ref(timing)).high < 1.0).count();
    targets.check(slower == 0, format!("{slower} jobs are slower"), "none");
    let differing = timings().filter(|timing| timing.differs).count();
    targets.check(differing == 0, format!("{differing} jobs give another output"), "none");
    Ok(())
}

impl Measured {
    fn report(&self, targets: &mut Targets) {
        for Hot { method, share } in self.hottest.iter().take(HOTTEST) {
            let mark = if self.is_targeted(method) { ", a target" } else { "" };
            println!("{:5.1}% {method}{mark}", 100.0 * share);
        }
        for timing in &self.timings {
            let Interval { estimate, low, high } = speed_up(slice::from_ref(timing));
            let millis = timing.nanos.iter().map(|[original, _]| original / 1e6).fold(f64::INFINITY, f64::min);
            let output = if timing.differs { "ANOTHER output" } else { "the same output" };
            println!("{}: {estimate:.2} times ({low:.2} to {high:.2}) from {millis:.2} ms, {output}", timing.job);
        }
        if let Some(claim) = &self.claim {
            self.check(claim, targets);
        }
    }

    fn check(&self, claim: &Claim, targets: &mut Targets) {
        let found = if self.timings.is_empty() { "no patch" } else { "a patch" };
        println!("improve took {:.0} s, and gave {found}", claim.seconds);
        if !self.timings.is_empty() {
            let harness = speed_up(&self.timings).estimate;
            let agrees = claim.headline.is_some_and(|headline| (headline / harness - 1.0).abs() <= HEADLINE_TOLERANCE);
            let headline = claim.headline.map_or("nothing".to_owned(), |headline| format!("{headline:.2}"));
            let figure = format!("the headline says {headline}, and the harness {harness:.2}");
            targets.check(agrees, figure, &format!("within {:.0}%", 100.0 * HEADLINE_TOLERANCE));
        }
        if self.library.jobs.iter().any(|job| job.class == SERIALISING) {
            let timing = self.timings.iter().find(|timing| timing.job == SERIALISING);
            let gain = speed_up(timing.map_or(&[], slice::from_ref)).estimate;
            let figure = format!("serialising is {gain:.2} times as fast");
            targets.check(gain >= LEAST_SERIALISING_GAIN, figure, &LEAST_SERIALISING_GAIN.to_string());
        }
        if AIMED_AT.contains(&self.library.name) {
            let targeted = self.hottest.iter().take(HOTTEST).filter(|hot| self.is_targeted(&hot.method)).count();
            let figure = format!("{targeted} of the {HOTTEST} hottest are among the first {FIRST_TARGETS} targets");
            targets.check(targeted >= LEAST_TARGETED, figure, &LEAST_TARGETED.to_string());
        }
    }

    fn is_targeted(&self, method: &str) -> bool {
        self.claim.iter().flat_map(|claim| &claim.targets).take(FIRST_TARGETS).any(|target| erased(target) == method)
    }
}

/// Spells a method as the harness does, whose parameter types have only their simple names.
fn erased(method: &str) -> String {
    static QUALIFIER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\w+[.$]").expect("it is valid"));
    let (name, parameters) = method.split_at(method.find('(').unwrap_or(method.len()));
    let mut depth = 0;
    let is_outside_type_arguments = |&c: &char| {
        depth += i32::from(c == '<') - i32::from(c == '>');
        depth == 0 && c != '>'
    };
    let parameters: String = parameters.replace("...", "[]").chars().filter(is_outside_type_arguments).collect();
    format!("{name}{}", QUALIFIER.replace_all(&parameters, ""))
}

#[test]
fn targets_are_spelled_as_the_harness_spells_them() {
    assert_eq!(erased("p.A$B.<init>(java.util.Map<K,List<V>>,A.C,String...)"), "p.A$B.<init>(Map,C,String[])");
}
