//! Genetic programming alone on seeded faults: what each way of scoring variants costs, and what it repairs.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use gin::edit::Patch;
use gin::evaluate::{Baseline, Evaluator, Scope, Settings, TestFilter, Workspace};
use gin::jobs::Job;
use gin::options::{Options, TestSampling};
use gin::repair::{
    Case, CaseRunner, DONOR_EDITS, DistanceModel, Evolution, Example, Guide, Limit, OriginalTest, Predicates, RunMode,
    Tester, Tests, correlation, cost_of_shares, line_distance,
};
use itertools::Itertools;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use statrs::statistics::Statistics;
use tempfile::TempDir;

use super::cached::Cached;
use super::seeding::{self, Fault, Size};
use crate::Targets;
use crate::build::{Build, Quiet};

const WEIGHTS: &str = "engine/src/repair/weights.json";
const SAMPLINGS: [TestSampling; 5] =
    [TestSampling::Full, TestSampling::Covering, TestSampling::Random, TestSampling::TimeAware, TestSampling::Impact];
/// Faults for fitting come from other methods than those that are measured.
const STREAMS: [u64; 2] = [1, 2];
const EXAMPLES: usize = 48;

#[derive(clap::Args)]
pub struct Arguments {
    /// Single-module Maven projects
    #[arg(required = true)]
    projects: Vec<PathBuf>,
    /// The tests that make the full suite, in Surefire's syntax
    #[arg(long)]
    tests: Option<String>,
    /// In each project. Every second one needs two edits
    #[arg(long, default_value_t = 4)]
    faults: usize,
    #[arg(long, default_value_t = 3)]
    seeds: u64,
    /// The most that one search may try
    #[arg(long, default_value_t = 320)]
    variants: usize,
    /// First fit the predicates' weights to as many other faults, and write them to the engine's source
    #[arg(long)]
    refit: bool,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    repairs: usize,
    evaluations: usize,
}

/// A fault that is ready to be searched.
struct Trial<'c, 'w> {
    arguments: &'c Arguments,
    workspace: &'w Workspace,
    fault: &'c Fault,
    case: &'c Case,
    tester: Cached<'c, 'w>,
    repairs: Vec<Patch>,
}

pub fn run(arguments: &Arguments, targets: &mut Targets) -> Result<()> {
    let scope = Scope { tests: arguments.tests.as_deref().map(TestFilter::parse).transpose()?, ..Scope::default() };
    let builds: Vec<Build> = arguments.projects.iter().map(|project| Build::copy_of(project)).try_collect()?;
    let (scratch, mut projects) = (TempDir::new()?, Vec::new());
    for (number, build) in builds.iter().enumerate() {
        let workspace = build.open(&scratch.path().join(number.to_string()))?;
        let baseline = Baseline::take(&workspace, &scope, &Settings::default(), &Quiet)?;
        println!("{}: {} tests", arguments.projects[number].display(), baseline.passing().count());
        projects.push((workspace, baseline));
    }

    let mut model = DistanceModel::shipped();
    if arguments.refit {
        let mut examples = Vec::new();
        for_each_fault(arguments, &projects, STREAMS[1], |trial| {
            trial.search(&Guide::Tests(TestSampling::Impact))?;
            examples.push(trial.examples()?.into_iter().map(|(example, _)| example).collect());
            Ok(())
        })?;
        model = DistanceModel::fit(&examples);
        fs::write(xtask::root().join(WEIGHTS), model.to_json())?;
        println!("Fitted {WEIGHTS} to {} variants of {} faults.", examples.concat().len(), examples.len());
    }

    let (mut tallies, mut correlations) = ([Tally::default(); SAMPLINGS.len() + 1], Vec::new());
    let mut of_two_edits = tallies;
    for_each_fault(arguments, &projects, STREAMS[0], |trial| {
        let mut ours: Vec<Tally> = SAMPLINGS.iter().map(|&it| trial.search(&Guide::Tests(it))).try_collect()?;
        let examples = trial.examples()?;
        let by_tests = examples.iter().map(|(example, cost)| (*cost, example.distance)).collect_vec();
        let by_model = examples.iter().map(|(it, _)| (model.distance(&it.features), it.distance)).collect_vec();
        let pair = [correlation(&by_tests), correlation(&by_model)];
        ours.push(trial.search(&Guide::Predicates(model.clone()))?);
        println!(
            "  {}; correlations {pair:.2?}",
            ours.iter().map(|it| format!("{}/{}", it.evaluations, it.repairs)).join(" ")
        );
        add(&mut tallies, &ours);
        if trial.fault.size == Size::TwoEdits {
            add(&mut of_two_edits, &ours);
        }
        correlations.push(pair);
        Ok(())
    })?;
    let [without @ .., with] = of_two_edits.map(|tally| tally.repairs);
    let without = without.into_iter().max().unwrap_or(0);
    let figure = format!("{with} repairs of two-edit faults with predicates, and at best {without} without");
    targets.check(with > without, figure, "more with them");
    report(&tallies, &correlations, arguments.seeds, targets)
}

fn add(tallies: &mut [Tally], more: &[Tally]) {
    for (all, one) in tallies.iter_mut().zip(more) {
        *all = Tally { repairs: all.repairs + one.repairs, evaluations: all.evaluations + one.evaluations };
    }
}

fn report(tallies: &[Tally], correlations: &[[f64; 2]], seeds: u64, targets: &mut Targets) -> Result<()> {
    let cost = |tally: &Tally| tally.evaluations as f64 / tally.repairs as f64;
    let names = SAMPLINGS.iter().map(ToString::to_string).chain(["predicates".to_owned()]);
    for (name, tally) in names.zip(tallies) {
        let (runs, saved) = (correlations.len() as u64 * seeds, 100.0 * (1.0 - cost(tally) / cost(&tallies[0])));
        println!(
            "{name}: {} of {runs} repaired, {:.0} test evaluations for each, {saved:.1}% saved",
            tally.repairs,
            cost(tally)
        );
    }
    let [by_tests, by_model] = [0, 1].map(|side| correlations.iter().map(|pair| pair[side]).mean());
    let figure =
        format!("the mean fitness-distance correlation is {by_model:.2} with predicates, and {by_tests:.2} by tests");
    targets.check(by_model >= 0.6, figure, "0.6");

    let defaults = Options::parse(Job::Repair, &Default::default(), xtask::root())?;
    let lossless = SAMPLINGS.iter().zip(tallies).filter(|(_, tally)| tally.repairs >= tallies[0].repairs);
    let (&cheapest, tally) = lossless.min_by(|one, other| cost(one.1).total_cmp(&cost(other.1))).context("no runs")?;
    let figure = format!("the cheapest that loses no repair is {cheapest}");
    targets.check(cheapest == defaults.test_sampling, figure, "the default");
    let with = tallies[SAMPLINGS.len()].repairs;
    let figure = format!("{with} repairs with predicates and {} without", tally.repairs);
    targets.check(defaults.predicates == (with > tally.repairs), figure, "the default repairs more");
    Ok(())
}

fn for_each_fault(
    arguments: &Arguments,
    projects: &[(Workspace, Baseline)],
    stream: u64,
    mut work: impl FnMut(&mut Trial) -> Result<()>,
) -> Result<()> {
    for (workspace, baseline) in projects {
        let mut hosts = seeding::hosts(workspace, baseline, &mut ChaCha8Rng::seed_from_u64(0))?;
        let others = hosts.split_off(hosts.len() / 2);
        let (rng, mut done) = (&mut ChaCha8Rng::seed_from_u64(stream), 0);
        let mut evaluator =
            Evaluator::new(workspace, Settings { keep_failing: true, fail_fast: false, ..Settings::default() });
        for host in if stream == STREAMS[0] { hosts } else { others } {
            if done == arguments.faults {
                break;
            }
            let size = if done % 2 == 1 { Size::TwoEdits } else { Size::OneEdit };
            let Some(fault) = seeding::seed((workspace, baseline), &mut evaluator, &host, size, rng)? else {
                continue;
            };
            let method = [(fault.target.clone(), fault.tests.clone())];
            let (mut case, mut runner) = CaseRunner::open(workspace, evaluator, &method, &fault.failing, &[])?;
            if !case.failing().is_empty() {
                add_rest_of_suite(&mut case, baseline);
                println!(
                    "{host}: {size:?}, under which {} of its {} tests fail",
                    fault.failing.len(),
                    fault.tests.len()
                );
                let tester = Cached::new(&case, &mut runner);
                work(&mut Trial { arguments, workspace, fault: &fault, case: &case, tester, repairs: Vec::new() })?;
                done += 1;
            }
            evaluator = runner.evaluator;
        }
    }
    Ok(())
}

/// All times are the baseline's, so that they compare.
fn add_rest_of_suite(case: &mut Case, baseline: &Baseline) {
    let mut rest: HashMap<_, _> = baseline.passing().map(|result| (&result.test, OriginalTest::of(result))).collect();
    for known in &mut case.tests {
        known.nanos = rest.remove(&known.test).map_or(known.nanos, |it| it.nanos);
    }
    case.tests.extend(rest.into_values().sorted_by(|one, other| one.test.cmp(&other.test)));
}

impl Trial<'_, '_> {
    /// Once for each seed.
    fn search(&mut self, guide: &Guide) -> Result<Tally> {
        let population = Options::parse(Job::Repair, &Default::default(), xtask::root())?.population.get();
        let (known, before) = (self.repairs.len(), self.tester.evaluations);
        for seed in 1..=self.arguments.seeds {
            let mut evolution = Evolution::new(self.case, self.case.failing(), guide.clone(), population, seed);
            while let Some(suspect) = evolution.next_suspect().filter(|_| evolution.variants < self.arguments.variants)
            {
                let limit = Limit { variants: self.arguments.variants - evolution.variants, deadline: None };
                let drawer = || seeding::drawer(self.workspace, &self.fault.target, DONOR_EDITS);
                if let Some(repair) = evolution.turn(suspect, &mut self.tester, limit, drawer)? {
                    self.repairs.push(repair);
                    break;
                }
            }
        }
        Ok(Tally { repairs: self.repairs.len() - known, evaluations: self.tester.evaluations - before })
    }

    /// An even sample of the variants that searches have tried, each with its cost by the tests alone.
    fn examples(&mut self) -> Result<Vec<(Example, f64)>> {
        let (case, compiled) = (self.case, self.tester.compiled.clone());
        let patches = compiled.iter().step_by(compiled.len().div_ceil(EXAMPLES).max(1)).collect_vec();
        let repairs = self.repairs.iter().map(|repair| self.tester.text(repair));
        let repairs = repairs.chain([self.fault.healthy.text().to_owned()]).unique().collect_vec();
        let predicates = Predicates::observe(case, 0, &case.failing(), &mut self.tester)?;
        let watched = self.tester.run_each(0, RunMode::Predicates, &patches, &predicates.tests())?;
        let example = |(patch, test_outcomes): (&Patch, Option<_>)| {
            let (text, passed) = (self.tester.text(patch), self.tester.passed(patch));
            let distance = repairs.iter().map(|repair| line_distance(&text, repair)).min()? as f64;
            let share = |tests: Tests| (&tests & &passed).len() as f64 / tests.len().max(1) as f64;
            let cost = cost_of_shares(share(case.failing_in(0)), share(case.passing_in(0)));
            Some((Example { features: predicates.features(case, patch, &test_outcomes?), distance }, cost))
        };
        Ok(patches.into_iter().zip(watched).filter_map(example).collect())
    }
}
