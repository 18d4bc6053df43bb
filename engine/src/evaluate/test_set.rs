//! A method with the tests that judge its variants, and what those tests cost on the original.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;
use sha2::{Digest, Sha256};

use super::fast_compile::{MethodCompiler, Program};
use super::journal::Key;
use super::lane::{Lane, Limit, Mode, Pass, Prepare, Rules};
use super::{SetAside, Settings, Target, Test, TestResult, Watch, Watched, Workspace};
use crate::Result;
use crate::jvm::Classes;

/// A test may take this many times the original's steps, and never fewer than the floor.
const STEP_MULTIPLE: i64 = 20;
const STEP_FLOOR: i64 = 100_000;
/// What a failing test took says little of what it takes to pass.
const FAILING_STEP_FLOOR: i64 = 1_000_000;
const TIME_MULTIPLE: u64 = 10;
const TIME_FLOOR: Duration = Duration::from_secs(3);
/// Tests this quick are run a second time, to catch flaky ones.
const QUICK_NANOS: i64 = 1_000_000_000;
pub const PATIENCE: Duration = Duration::from_secs(600);

#[derive(Clone)]
pub struct TestSet {
    pub target: Target,
    pub(super) compiler: Arc<MethodCompiler>,
    pub(super) prepare: Prepare,
    /// The same in every run that judges this method in this way.
    pub(super) identity: Key,
    pub(super) mode: Mode,
    set_aside: Vec<SetAside>,
    original: Arc<Pass>,
    keeps_failing: bool,
}

impl TestSet {
    /// Runs the tests on the original, just as variants will run, until all that remain pass.
    pub(super) fn calibrate(
        target: &Target,
        compiler: MethodCompiler,
        tests: &[Test],
        settings: &Settings,
        lane: &mut Lane,
    ) -> Result<TestSet> {
        let prepare = Prepare {
            target: Some(target.reference.clone()),
            originals: compiler.original.clone(),
            tests: tests.iter().unique().sorted_by_key(|test| test.module).cloned().collect(),
            rules: calibration_rules(settings),
            allow_external: settings.allow_external,
            ..Prepare::default()
        };
        let all = prepare.tests.clone();
        let mut test_set = TestSet {
            target: target.clone(),
            compiler: Arc::new(compiler),
            prepare,
            identity: Key::default(),
            mode: Mode::Warm,
            set_aside: Vec::new(),
            original: Arc::default(),
            keeps_failing: settings.keep_failing,
        };
        test_set.settle(lane)?;
        if test_set.unusable().is_some() && !test_set.set_aside.is_empty() && test_set.never_pass_warm(&all, lane)? {
            (test_set.prepare.tests, test_set.set_aside, test_set.mode) = (all, Vec::new(), Mode::OwnJvm);
            test_set.settle(lane)?;
        }
        test_set.prepare.rules = test_set.rules(settings);
        Ok(test_set.renewed(""))
    }

    /// Gives the same tests and limits, for variants of another method that they reach.
    pub fn for_method(&self, workspace: &Workspace, target: &Target) -> Result<TestSet> {
        let compiler = Arc::new(MethodCompiler::fast(workspace, target)?);
        let (reference, originals) = (Some(target.reference.clone()), compiler.original.clone());
        let prepare = Prepare { target: reference, originals, ..self.prepare.clone() };
        Ok(TestSet { target: target.clone(), compiler, prepare, ..self.clone() }.renewed(""))
    }

    pub fn watching(mut self, watch: Watch) -> TestSet {
        let change = format!("{watch:?}");
        self.prepare.watch = Some(watch);
        if self.needs_lines() {
            self.compiler = Arc::new(self.compiler.without_batches());
        }
        self.renewed(&change)
    }

    /// Stops at a variant's first failing test.
    pub fn failing_fast(mut self) -> TestSet {
        self.prepare.rules.fail_fast = true;
        self.renewed("fail fast")
    }

    /// Lets the tests that fail on the original take this many steps.
    pub fn patient(mut self, steps: i64) -> TestSet {
        for result in self.original.results.iter().filter(|result| !result.passed()) {
            let limit = self.prepare.rules.limits.get_mut(&result.test.id);
            limit.into_iter().for_each(|limit| limit.steps = limit.steps.max(steps));
        }
        self.renewed(&steps.to_string())
    }

    /// Gives the same test set, for which no outcome from before is reused.
    pub fn afresh(self) -> TestSet {
        self.renewed("afresh")
    }

    fn renewed(mut self, change: &str) -> TestSet {
        let tests = self.tests().iter().sorted().collect_vec();
        let about = format!("{:?}", (self.target.module, &self.target.reference, tests, change));
        self.identity = Sha256::new_with_prefix(self.identity).chain_update(about).finalize().into();
        self.prepare.id = rand::random();
        self
    }

    /// Its results name lines, which code from a batch lacks, and in which variants with equal bytecode may differ.
    pub(super) fn needs_lines(&self) -> bool {
        self.prepare.watch.as_ref().is_some_and(|watch| watch.kind != Watched::Blocks)
    }

    /// They are in the order in which they run.
    pub fn tests(&self) -> &[Test] {
        &self.prepare.tests
    }

    /// Tests that passed the baseline, but not here.
    pub fn set_aside(&self) -> &[SetAside] {
        &self.set_aside
    }

    /// The tests' results on the original.
    pub fn original(&self) -> &[TestResult] {
        &self.original.results
    }

    pub fn original_nanos(&self) -> i64 {
        self.original().iter().map(|result| result.wall_nanos).sum()
    }

    /// Unlike wall time, it does not grow on a busy machine.
    pub(super) fn original_cpu_nanos(&self) -> i64 {
        self.original().iter().map(|result| result.cpu_nanos).sum()
    }

    /// The classes of the target's unchanged file.
    pub fn original_classes(&self) -> &Classes {
        &self.compiler.original
    }

    /// Why no variant can be judged, if so.
    pub fn unusable(&self) -> Option<&'static str> {
        (!self.original.reached || self.tests().is_empty()).then_some("no passing test reaches it")
    }

    /// Whether only one variant may run at a time: a test reaches outside its worker, takes a certain port, or has the
    /// build's whole heap.
    pub(super) fn runs_alone(&self) -> bool {
        self.mode == Mode::OwnJvm || self.original().iter().any(|result| result.external.is_some() || result.fixed_port)
    }

    fn settle(&mut self, lane: &mut Lane) -> Result<()> {
        let mut clean_passes = 0;
        while clean_passes < if self.original_nanos() < QUICK_NANOS || self.keeps_failing { 2 } else { 1 } {
            clean_passes = if self.keep_passing(lane)? { clean_passes + 1 } else { 0 };
        }
        Ok(())
    }

    /// Tells tests that need a JVM of their own from flaky ones, which get no second chance.
    fn never_pass_warm(&mut self, tests: &[Test], lane: &mut Lane) -> Result<bool> {
        let kept = std::mem::replace(&mut self.prepare.tests, tests.to_vec());
        let again = self.run_original(lane)?;
        self.prepare.tests = kept;
        Ok(again.results.iter().all(|result| !result.passed() || self.tests().contains(&result.test)))
    }

    fn run_original(&mut self, lane: &mut Lane) -> Result<Pass> {
        self.prepare.id = rand::random();
        lane.run(&self.prepare, &(0..self.tests().len()).collect_vec(), &Program::of(Classes::new()), self.mode)
    }

    /// Whether all passed; or, where failing tests are kept, ended as they did before.
    fn keep_passing(&mut self, lane: &mut Lane) -> Result<bool> {
        let pass = Arc::new(self.run_original(lane)?);
        let before = std::mem::replace(&mut self.original, pass);
        let verdicts: HashMap<&Test, bool> = before.results.iter().map(|it| (&it.test, it.passed())).collect();
        let is_steady = |result: &&TestResult| match self.keeps_failing {
            true => {
                (result.passed() || result.failed())
                    && !result.test.method.is_empty()
                    && verdicts.get(&result.test).is_none_or(|&passed| passed == result.passed())
            }
            false => result.passed(),
        };
        // A set-up that passed has a result only to say that it reached outside.
        let is_note = |result: &TestResult| self.keeps_failing && result.test.method.is_empty() && result.passed();
        let (passed, failed): (Vec<_>, Vec<_>) =
            self.original.results.iter().filter(|it| !is_note(it)).partition(is_steady);
        let broken_classes: HashSet<&str> =
            failed.iter().filter(|result| result.test.method.is_empty()).map(|result| &*result.test.class).collect();
        let kept = passed.iter().filter(|result| !broken_classes.contains(&*result.test.class));
        self.prepare.tests = kept.map(|result| result.test.clone()).collect();
        self.set_aside.extend(failed.iter().map(|it| SetAside { test: it.test.to_string(), reason: objection(it) }));
        Ok(failed.is_empty())
    }

    fn rules(&self, settings: &Settings) -> Rules {
        // Static initialisers run under whichever test comes first, so each test may also spend the whole run's steps.
        let ended = self.original().iter().filter(|result| !result.never_ended());
        let all_steps = self.original.set_up_steps + ended.map(|result| result.steps).sum::<i64>();
        let limit = |steps: i64, nanos: i64| {
            let derived = TIME_FLOOR + Duration::from_nanos(nanos.unsigned_abs() * TIME_MULTIPLE);
            let steps = if settings.reference { i64::MAX } else { STEP_FLOOR.max(steps * STEP_MULTIPLE + all_steps) };
            Limit { steps, millis: settings.timeout.unwrap_or(derived).as_millis() as u64 }
        };
        let limit_of = |result: &TestResult| {
            let usual = if result.never_ended() { limit(0, 0) } else { limit(result.steps, result.wall_nanos) };
            if result.passed() { usual } else { Limit { steps: usual.steps.max(FAILING_STEP_FLOOR), ..usual } }
        };
        let limits = self.original().iter().map(|result| (result.test.id.clone(), limit_of(result)));
        let mut otherwise = limit(self.original.set_up_steps, self.original.elapsed.as_nanos() as i64);
        // Starting the framework in a new JVM is not the variant's doing.
        otherwise.millis += TIME_FLOOR.as_millis() as u64;
        Rules { limits: limits.collect(), otherwise, fail_fast: settings.fail_fast, ..Rules::unguarded(TIME_FLOOR) }
    }
}

fn calibration_rules(settings: &Settings) -> Rules {
    let limit = Limit { steps: FAILING_STEP_FLOOR, millis: TIME_FLOOR.as_millis() as u64 };
    let limits = settings.hanging.iter().map(|test| (test.id.clone(), limit)).collect();
    Rules { limits, ..Rules::unguarded(PATIENCE) }
}

/// Why a test that passed the baseline did not pass as a variant's would run.
fn objection(failure: &TestResult) -> String {
    match &failure.external {
        Some(effect) if failure.message.as_ref() == Some(effect) => format!("{effect}; `allowExternal` would let it"),
        _ if failure.ran_out_of_memory() => {
            "needs more heap than a variant gets; an -Xmx among the tests' JVM arguments sets both".into()
        }
        _ => format!("is flaky, or depends on other tests ({})", failure.cause()),
    }
}
