//! The project's own JMH benchmarks, on the original and on a variant.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{env, fmt, fs};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::SLOT;
use crate::edit::Variant;
use crate::evaluate::{Tuning, Workspace, write_classes};
use crate::jvm::{Classes, Ended};
use crate::measure::Interval;
use crate::session::Session;
use crate::{Error, IoContext, Result};

/// Forks for each side. The sides take turns.
const ROUNDS: usize = 5;
/// Of warming up, and again of measuring.
const ITERATIONS: u32 = 3;
/// Of calling an unchanged benchmark slower or faster, shared among the cases.
const RISK: f64 = 0.1;
/// A speed-up above this is too near 1 to count as a slowdown.
const TOLERATED: f64 = 0.98;
const MOST_CASES: usize = 50;
const TRIAL_TIME: Duration = Duration::from_millis(6);
const TRIAL_LIMIT: Duration = Duration::from_secs(300);

pub struct Benchmarks<'a> {
    workspace: &'a Workspace,
    include: &'a str,
    /// For each case in each fork.
    time: Duration,
    allow_external: bool,
    suites: Vec<Suite>,
}

/// The benchmarks of one module.
struct Suite {
    module: usize,
    /// About how long one run of JMH takes.
    duration: Duration,
}

/// What a variant does to one benchmark, with one choice of parameters.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Score {
    pub benchmark: String,
    pub speed_up: Interval,
}

impl Score {
    pub fn is_slowdown(&self) -> bool {
        self.speed_up.high < 1.0 && self.speed_up.estimate < TOLERATED
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Interval { estimate, low, high } = self.speed_up;
        write!(f, "{} is {estimate:.2}x as fast ({low:.2} to {high:.2})", self.benchmark)
    }
}

/// By case. Higher is faster.
type Speeds = BTreeMap<String, f64>;

impl<'a> Benchmarks<'a> {
    /// Those that the options name.
    pub fn of(Session { workspace, options, host, .. }: &'a Session) -> Result<Option<Benchmarks<'a>>> {
        let Some(include) = &options.benchmarks else { return Ok(None) };
        let benchmarks = Benchmarks::find(workspace, include, options.benchmark_time, options.allow_external)?;
        let time: Duration = benchmarks.suites.iter().map(|suite| suite.duration * 2 * ROUNDS as u32).sum();
        let time = humantime::format_duration(Duration::from_secs(time.as_secs()));
        host.info(&format!("The project's benchmarks add about {time} for each confirmed patch."));
        Ok(Some(benchmarks))
    }

    /// Runs the benchmarks briefly on the original, so that whatever is wrong with them shows at once.
    pub fn find(
        workspace: &'a Workspace,
        include: &'a str,
        time: Duration,
        allow_external: bool,
    ) -> Result<Benchmarks<'a>> {
        let mut benchmarks = Benchmarks { workspace, include, time, allow_external, suites: Vec::new() };
        for module in benchmarks.modules()? {
            let started = Instant::now();
            let cases = match benchmarks.run(module, &Classes::new(), TRIAL_TIME, TRIAL_LIMIT)? {
                Ok(speeds) => speeds.len(),
                Err(ended) if ended.output.contains("No matching benchmarks") => continue,
                Err(ended) => return Err(unusable(&format!("on the unpatched project, {}", account(&ended)))),
            };
            if cases > MOST_CASES {
                return Err(unusable(&format!("`{include}` names {cases} cases. Narrow it to {MOST_CASES} at most.")));
            }
            benchmarks.suites.push(Suite { module, duration: started.elapsed() + time * cases as u32 });
        }
        if benchmarks.suites.is_empty() {
            let remedy = "Give a regular expression that is found in `pkg.Class.method`.";
            return Err(unusable(&format!("no benchmark matches `{include}`. {remedy}")));
        }
        Ok(benchmarks)
    }

    /// `classes` are the variant's. The inner error says why it is refused, as a clause.
    pub fn judge(&self, variant: &Variant, classes: &Classes) -> Result<Result<Vec<Score>, String>> {
        let workspace = self.workspace;
        let (original, changed) = (workspace.originals(variant)?, workspace.modules_of(variant));
        let mut ratios: BTreeMap<String, Vec<f64>> = BTreeMap::new();
        for suite in self.suites.iter().filter(|suite| changed.iter().any(|&it| workspace.sees(suite.module, it))) {
            let limit = Duration::from_secs(60 + 3 * suite.duration.as_secs());
            for round in 0..ROUNDS {
                let mut speeds = [Speeds::new(), Speeds::new()];
                for side in [round % 2, 1 - round % 2] {
                    let (name, classes) = [("without", &original), ("with", classes)][side];
                    match self.run(suite.module, classes, self.time, limit)? {
                        Ok(found) => speeds[side] = found,
                        Err(ended) => return Ok(Err(format!("{name} the patch, {}", account(&ended)))),
                    }
                }
                for (case, before) in &speeds[0] {
                    let Some(after) = speeds[1].get(case) else { return Ok(Err(format!("{case} gave no score"))) };
                    ratios.entry(case.clone()).or_default().push(after / before);
                }
            }
        }
        Ok(verdict(ratios))
    }

    fn modules(&self) -> Result<Vec<usize>> {
        let workspace = self.workspace;
        let is_jmh = |jar: &PathBuf| jar.file_name().is_some_and(|it| it.to_string_lossy().contains("jmh-core"));
        let modules = workspace.project.modules.iter().positions(|module| module.test.classpath.iter().any(is_jmh));
        let modules = modules.collect_vec();
        if modules.is_empty() {
            let remedy = "Add org.openjdk.jmh:jmh-core and jmh-generator-annprocess as test dependencies.";
            return Err(unusable(&format!("JMH is not on the tests' class path. {remedy}")));
        }
        let has_list = |&module: &usize| {
            let folders = [workspace.test_classes(module), workspace.main_classes(module)];
            folders.iter().any(|folder| folder.join("META-INF/BenchmarkList").is_file())
        };
        let modules = modules.into_iter().filter(has_list).collect_vec();
        if modules.is_empty() {
            return Err(unusable(
                "the classes have no META-INF/BenchmarkList. Have the build compile the benchmarks with the annotation \
                 processor jmh-generator-annprocess, and give the command its folder with `--test-classes`.",
            ));
        }
        Ok(modules)
    }

    /// One fork of each case, in a fresh copy of the project.
    fn run(&self, module: usize, overlay: &Classes, time: Duration, limit: Duration) -> Result<Result<Speeds, Ended>> {
        let mut launch = self.workspace.launch(module, SLOT, Tuning::Plain)?;
        launch.confined = !self.allow_external;
        launch.arguments.retain(|flag| flag != "-ea");
        let (classes, results) = (launch.folder.join("overlay"), launch.folder.join("jmh.json"));
        write_classes(overlay, &classes)?;
        let classpath = env::join_paths([&classes].into_iter().chain(&launch.classpath));
        let classpath =
            classpath.map_err(|cause| unusable(&format!("a path cannot stand in a class path: {cause}.")))?;
        let iterations = ITERATIONS.to_string();
        let each = format!("{}ms", (time / ITERATIONS / 2).as_millis().max(1));

        let mut command = launch.for_tool();
        command.arg("-cp").arg(classpath).args(["org.openjdk.jmh.Main", "-foe", "true", "-f", "1", "-wf", "0"]);
        command.args(["-wi", &iterations, "-w", &each, "-i", &iterations, "-r", &each, "-rf", "json", "-rff"]);
        command.arg(&results).args(["--", self.include]);
        let ended = launch.run_tool(command, limit)?;
        if ended.failure().is_some() {
            return Ok(Err(ended));
        }
        let cases = serde_json::from_slice::<Vec<Case>>(&fs::read(&results).cannot("read", &results)?);
        Ok(cases.ok().filter(|it| !it.is_empty()).map(|cases| cases.iter().map(Case::speed).collect()).ok_or(ended))
    }
}

/// Takes each case's speed-up in each round.
pub(super) fn verdict(ratios: BTreeMap<String, Vec<f64>>) -> Result<Vec<Score>, String> {
    let risk = RISK / ratios.len() as f64;
    let score =
        |(benchmark, ratios): (String, Vec<f64>)| Score { benchmark, speed_up: Interval::of_ratio(&ratios, risk) };
    let scores = ratios.into_iter().map(score).collect_vec();
    match scores.iter().find(|score| score.is_slowdown()) {
        Some(slower) => Err(format!("it slows down a benchmark of the project: {slower}")),
        None => Ok(scores),
    }
}

fn unusable(why: &str) -> Error {
    Error::Input(format!("`benchmarks` cannot be run: {why}"))
}

fn account(ended: &Ended) -> String {
    let remedy =
        if ended.output.contains("gin stopped code") { "\n`allowExternal` would let it write there." } else { "" };
    format!("JMH {}{remedy}", ended.failure().unwrap_or("gives no scores.".into()))
}

/// An entry of JMH's JSON results.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Case {
    benchmark: String,
    mode: String,
    #[serde(default)]
    params: BTreeMap<String, String>,
    primary_metric: Metric,
}

#[derive(Deserialize)]
struct Metric {
    score: f64,
}

impl Case {
    fn speed(&self) -> (String, f64) {
        let parameters = self.params.iter().map(|(name, value)| format!(", {name}={value}")).join("");
        let score = self.primary_metric.score;
        (
            format!("{} ({}{parameters})", self.benchmark, self.mode),
            if self.mode == "thrpt" { score } else { 1.0 / score },
        )
    }
}
