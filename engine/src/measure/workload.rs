//! What a program is used for: where that spends its time, and what a change does to it.

use std::collections::HashSet;
use std::fmt;
use std::time::Duration;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::paired::{self, Plan, Purpose};
use super::verdict::{NO_WORSE, RISK};
use super::{Hotspot, Interval, Samples, Scripts, Versions};
use crate::evaluate::{Cache, Selection, Test, TestFilter, Tuning, Workspace};
use crate::jvm::{Bytes, Classes, MethodRef, Request};
use crate::{Error, Result};

/// As the value of the option `workload`, this turns it off.
pub const NO_WORKLOAD: &str = "none";
const SLOWEST_TEST: Duration = Duration::from_secs(1);
const PATIENCE: Duration = Duration::from_secs(90);
const WARM_UP_MILLIS: u64 = 5000;
/// Sampling ends sooner once it has enough.
const SAMPLE_MILLIS: u64 = 9000;
/// Without these, samples land where inlining allows, and lose their outer frames. A JVM may not know the last.
const PROFILING_FLAGS: [&str; 4] = [
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:+DebugNonSafepoints",
    "-XX:+IgnoreUnrecognizedVMOptions",
    "-XX:FlightRecorderOptions=stackdepth=256",
];
const PLAN: Plan = Plan { window_millis: 60, measure_millis: 180, rounds: 5, limit_millis: 3000 };
const JVMS: usize = 4;
/// Less would be shown as 1.00.
const LEAST_GAIN: f64 = 1.005;

/// Calls into the project, grouped by the method that they call.
#[derive(Clone, Serialize, Deserialize)]
pub struct Workload {
    module: usize,
    /// The heaviest first.
    pub parts: Vec<Part>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Part {
    pub scripts: Scripts,
    /// The weights of a workload add up to 1.
    pub weight: f64,
    entered: HashSet<MethodRef>,
}

/// What a change does to the time of a workload.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Effect {
    pub speed_up: Interval,
    /// The speed-up of each part that was timed, by its name.
    pub by_part: Vec<(String, Interval)>,
}

impl Workload {
    /// `named` is the option `workload`. Without it, there is none if no call of a test can be repeated. `tests` are
    /// the passing ones that need no JVM of their own, with their times. What the whole suite gives serves every job.
    pub fn find(
        workspace: &Workspace,
        (tests, is_whole): (&[(&Test, Duration)], bool),
        named: Option<&str>,
    ) -> Result<Option<Workload>> {
        let infer = || Workload::infer(workspace, tests, named);
        match named {
            Some(NO_WORKLOAD) => Ok(None),
            _ if is_whole => Cache::open(workspace).remember(&format!("workload {named:?}"), infer),
            _ => infer(),
        }
    }

    fn infer(workspace: &Workspace, tests: &[(&Test, Duration)], named: Option<&str>) -> Result<Option<Workload>> {
        let filter = named.map(TestFilter::parse).transpose()?;
        let slowest = if filter.is_some() { Duration::MAX } else { SLOWEST_TEST };
        let modules = (0..workspace.project.modules.len()).rev().map(|module| {
            let classes = [workspace.test_class_names(module), workspace.main_class_names(module)].concat();
            let narrow = |class: String| Some((filter.as_ref()?.narrow(&class, Default::default())?, class));
            (module, classes.into_iter().filter_map(narrow).collect_vec(), tests_of(tests, module, slowest))
        });
        let modules = modules.filter(|(_, named, _)| filter.is_none() || !named.is_empty());
        let mut workload = Workload { module: 0, parts: Vec::new() };
        if let Some((module, named, tests)) = modules.max_by_key(|(_, named, tests)| (named.len(), tests.len())) {
            let named = named.iter().map(|(methods, class)| Selection::of(class, methods));
            let mut jvm = workspace.start(&workspace.launch(module, paired::SLOT, Tuning::Search)?, module)?;
            let parts = paired::survive(jvm.call(&InferWorkload { tests, named: named.collect() }, PATIENCE)?)?;
            workload = Workload { module, parts: parts.unwrap_or_default() };
        }
        let total: f64 = workload.parts.iter().map(|part| part.weight).sum();
        workload.parts.iter_mut().for_each(|part| part.weight /= total);
        match named {
            Some(named) if workload.parts.is_empty() => Err(Error::Input(format!(
                "`workload={named}` gives no call that can be repeated. Name passing tests, JMH benchmarks or a class \
                 with a `main` method, as in `tests`. Each call must return within a few seconds, and must not write \
                 files or open sockets."
            ))),
            _ => Ok((!workload.parts.is_empty()).then_some(workload)),
        }
    }

    /// Gives the samples in the project and their methods, as [`Samples::hotspots`] does. There are none without
    /// Flight Recorder.
    pub fn profile(&self, workspace: &Workspace) -> Result<(u64, Vec<Hotspot>)> {
        let mut launch = paired::launch(workspace, self.module, Purpose::Tests)?;
        launch.arguments.extend(PROFILING_FLAGS.map(String::from));
        let parts = self.parts.iter().map(|part| Played { scripts: &part.scripts.scripts, share: part.weight as f32 });
        let request =
            ProfileWorkload { parts: parts.collect(), warm_up_millis: WARM_UP_MILLIS, sample_millis: SAMPLE_MILLIS };
        let (cache, key) = (Cache::open(workspace), serde_json::to_string(&request).expect("it is plain data"));
        let sample = || Ok(paired::survive(workspace.start(&launch, self.module)?.call(&request, PATIENCE)?)?.ok());
        cache.remember(&key, sample)?.map_or(Ok(Default::default()), |it: Samples| it.hotspots(workspace))
    }

    /// One rough timing of the heaviest part that enters a method, as a multiple of the original's time.
    pub fn rough_cost(
        &self,
        workspace: &Workspace,
        (original, variant): (&Classes, &Classes),
        method: &MethodRef,
    ) -> Result<Option<f64>> {
        let Some(part) = self.parts.iter().find(|part| part.entered.contains(method)) else { return Ok(None) };
        let versions = Versions { workspace, module: self.module, original, variant };
        let sample = versions.time(&mut versions.start()?, &part.scripts, false, PLAN)?;
        Ok(sample.ok().map(|sample| sample.speed_up().recip()))
    }

    /// Times the heaviest parts that enter a changed method, up to `most`. There is no effect if none does, or none can
    /// be timed.
    pub fn effect(
        &self,
        workspace: &Workspace,
        (original, variant): (&Classes, &Classes),
        changed: &[&MethodRef],
        most: usize,
    ) -> Result<Option<Effect>> {
        let versions = Versions { workspace, module: self.module, original, variant };
        let touched = self.parts.iter().filter(|part| changed.iter().any(|method| part.entered.contains(method)));
        let mut timed = touched.take(most).map(|part| (part, Vec::new())).collect_vec();
        for round in 0..JVMS {
            let mut jvm = None;
            for (part, speed_ups) in timed.iter_mut().filter(|(_, speed_ups)| speed_ups.len() == round) {
                let mut running = jvm.take().map_or_else(|| versions.start(), Ok)?;
                if let Ok(sample) = versions.time(&mut running, &part.scripts, round % 2 == 1, PLAN)? {
                    speed_ups.push(sample.speed_up());
                    jvm = Some(running);
                }
            }
        }
        timed.retain(|(_, speed_ups)| speed_ups.len() == JVMS);
        Ok((!timed.is_empty()).then(|| Effect::of(&timed)))
    }
}

/// The quickest classes come first, since there may not be time for all.
fn tests_of<'t>(tests: &[(&'t Test, Duration)], module: usize, slowest: Duration) -> Vec<&'t Test> {
    let usable = tests.iter().filter(|(test, time)| test.module == module && *time <= slowest);
    let classes = usable.into_group_map_by(|(test, _)| &test.class).into_iter();
    let classes = classes.sorted_by_cached_key(|(class, tests)| {
        (tests.iter().map(|(_, time)| time).sum::<Duration>() / tests.len() as u32, *class)
    });
    classes.flat_map(|(_, tests)| tests).map(|(test, _)| *test).collect()
}

impl Effect {
    fn of(timed: &[(&Part, Vec<f64>)]) -> Effect {
        let saved = |jvm: usize| timed.iter().map(|(part, it)| part.weight * (1.0 - it[jvm].recip())).sum::<f64>();
        let speed_ups = (0..JVMS).map(|jvm| (1.0 - saved(jvm)).recip()).collect_vec();
        let by_part = timed.iter().map(|(part, it)| (part.scripts.name.clone(), Interval::of_ratio(it, RISK)));
        Effect { speed_up: Interval::of_ratio(&speed_ups, RISK), by_part: by_part.collect() }
    }

    pub fn is_gain(&self) -> bool {
        self.speed_up.low >= LEAST_GAIN
    }

    pub fn is_loss(&self) -> bool {
        self.speed_up.high < NO_WORSE
    }
}

/// It reads as a clause.
impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Interval { estimate, low, high } = self.speed_up;
        match self.is_gain() || self.is_loss() {
            true => write!(f, "the workload is {estimate:.2}x as fast ({low:.2} to {high:.2})"),
            false => write!(f, "the workload is not measurably faster ({low:.2} to {high:.2} times)"),
        }
    }
}

#[derive(Serialize)]
struct InferWorkload<'a> {
    tests: Vec<&'a Test>,
    named: Vec<Selection<'a>>,
}

impl Request for InferWorkload<'_> {
    const OPERATION: &'static str = "boundary.InferWorkload";
    type Reply = Vec<Part>;
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ProfileWorkload<'a> {
    parts: Vec<Played<'a>>,
    warm_up_millis: u64,
    sample_millis: u64,
}

#[derive(Serialize)]
struct Played<'a> {
    scripts: &'a Bytes,
    /// It is part of the profile's key, and a weight that was read from the cache may differ in its last digit.
    share: f32,
}

impl Request for ProfileWorkload<'_> {
    const OPERATION: &'static str = "jfr.ProfileWorkload";
    type Reply = Samples;
}
