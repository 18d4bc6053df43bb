//! From variants to outcomes, on all workers at once.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::fast_compile::{Built, MethodCompiler, Program, compile_all};
use super::journal::{Journal, Key};
use super::lane::{Lane, Mode, Prepare, Rules};
use super::{Diagnostic, Isolation, Settings, Status, Target, Test, TestResult, TestSet, Tuning, Workspace, parallel};
use crate::edit::Variant;
use crate::jvm::Classes;
use crate::{Error, Result};

/// Past this many remembered test results and outcomes, all are forgotten.
const MAX_REMEMBERED: usize = 200_000;
/// Tests that use more CPU time than this gain more from the optimising JIT than it costs.
const BRIEF_NANOS: i64 = 300_000_000;

/// What became of a variant.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    /// Why it did not compile.
    pub error: Option<Diagnostic>,
    /// Its bytecode is the original's.
    pub no_op: bool,
    /// The results of each repetition.
    pub runs: Vec<Vec<TestResult>>,
}

impl Outcome {
    pub fn compiled(&self) -> bool {
        self.error.is_none()
    }

    pub fn passed(&self) -> bool {
        !self.runs.is_empty() && self.runs.iter().all(|run| !run.is_empty() && run.iter().all(TestResult::passed))
    }
}

/// Wall time by stage, and how many variants went through each.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Stages {
    pub preparing: Duration,
    pub compiling: Duration,
    pub testing: Duration,
    pub compiled: usize,
    pub compiled_whole: usize,
    pub tested: usize,
}

/// A variant, and the tests to run on it.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub test_set: &'a TestSet,
    pub variant: &'a Variant,
    /// Positions among the test set's tests. By default all.
    pub tests: Option<&'a [usize]>,
}

/// A variant to compile.
struct Text<'a> {
    trial: Trial<'a>,
    key: Key,
}

/// A variant to test.
struct Code<'a> {
    text: &'a Text<'a>,
    program: Program,
    key: Key,
}

pub struct Evaluator<'w> {
    workspace: &'w Workspace,
    settings: Settings,
    lanes: Vec<Lane<'w>>,
    /// By a test set and a variant's text or bytecode.
    known: HashMap<Key, Arc<Outcome>>,
    remembered: usize,
    /// How many trials have been asked for.
    trials: u64,
    journal: Option<&'w Journal>,
    stages: Stages,
}

impl<'w> Evaluator<'w> {
    pub fn new(workspace: &'w Workspace, settings: Settings) -> Evaluator<'w> {
        let lanes = (0..settings.workers).map(|slot| Lane::new(workspace, slot, Tuning::Brief)).collect();
        Evaluator {
            workspace,
            settings,
            lanes,
            known: HashMap::new(),
            remembered: 0,
            trials: 0,
            journal: None,
            stages: Stages::default(),
        }
    }

    /// Notes each outcome as soon as it is known, and repeats none that the journal holds.
    pub fn journalled(self, journal: &'w Journal) -> Evaluator<'w> {
        Evaluator { journal: Some(journal), ..self }
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn stages(&self) -> Stages {
        self.stages
    }

    /// Ends the workers, so that a measurement has the machine to itself. They start again when needed.
    pub fn rest(&mut self) {
        for lane in &mut self.lanes {
            lane.stop();
            lane.tune(Tuning::Brief);
        }
    }

    pub fn test_set(&mut self, target: &Target, tests: &[Test]) -> Result<TestSet> {
        Ok(self.test_sets(&[(target, tests)])?.remove(0))
    }

    /// Prepares several methods side by side.
    pub fn test_sets(&mut self, methods: &[(&Target, &[Test])]) -> Result<Vec<TestSet>> {
        let (started, workspace, settings) = (Instant::now(), self.workspace, &self.settings);
        let compiler = if settings.reference { MethodCompiler::plain } else { MethodCompiler::fast };
        let lanes = usable(&mut self.lanes, settings.allow_external);
        let test_sets = parallel::map(lanes, methods, |lane, &(target, tests)| {
            TestSet::calibrate(target, compiler(workspace, target)?, tests, settings, lane)
        });
        self.stages.preparing += started.elapsed();
        test_sets
    }

    /// One outcome for each variant, in order.
    pub fn evaluate(&mut self, test_set: &TestSet, variants: &[Variant]) -> Result<Vec<Arc<Outcome>>> {
        self.evaluate_each(&variants.iter().map(|variant| (test_set, variant)).collect_vec())
    }

    /// Like [`Self::evaluate`], for variants of several methods: no worker waits between one method and the next.
    pub fn evaluate_each(&mut self, variants: &[(&TestSet, &Variant)]) -> Result<Vec<Arc<Outcome>>> {
        self.run(&variants.iter().map(|&(test_set, variant)| Trial { test_set, variant, tests: None }).collect_vec())
    }

    /// Like [`Self::evaluate_each`], where each variant may have its own tests.
    pub fn run(&mut self, trials: &[Trial]) -> Result<Vec<Arc<Outcome>>> {
        if let Some((test_set, why)) = trials.iter().find_map(|it| Some((it.test_set, it.test_set.unusable()?))) {
            return Err(Error::Input(format!("{} cannot be judged: {why}. Add a test for it.", test_set.target)));
        }
        if self.remembered > MAX_REMEMBERED || !self.reuses() {
            self.known.clear();
            self.remembered = 0;
        }
        let texts = trials.iter().map(|&trial| self.text(trial)).collect_vec();
        texts.iter().try_for_each(|text| self.recall(text.key))?;
        let unknown = texts.iter().filter(|text| !self.known.contains_key(&text.key)).unique_by(|text| text.key);
        // The longest tests come first, so that workers end together.
        let unknown = unknown
            .sorted_by_cached_key(|text| (-text.trial.test_set.original_nanos(), text.trial.test_set.prepare.id));
        let unknown = unknown.collect_vec();

        let started = Instant::now();
        let built = self.compile(&unknown)?;
        self.stages.compiling += started.elapsed();

        let mut codes = Vec::new();
        for (text, built) in unknown.into_iter().zip(built) {
            match built {
                Ok(program) => {
                    let is_shared = self.reuses() && !text.trial.test_set.needs_lines();
                    let key = if is_shared { key(&text.trial, [b"code", &program.identity().0]) } else { text.key };
                    self.recall(key)?;
                    codes.push(Code { text, program, key });
                }
                Err(error) => {
                    let outcome = Outcome { error: Some(error), no_op: false, runs: vec![] };
                    self.journal.map_or(Ok(()), |journal| journal.put(&[text.key], &outcome))?;
                    self.remember(text.key, outcome);
                }
            }
        }
        let untested = codes.iter().filter(|code| !self.known.contains_key(&code.key)).unique_by(|code| code.key);
        let untested = untested.collect_vec();

        let started = Instant::now();
        let outcomes = self.test(&untested, &codes)?;
        self.stages.testing += started.elapsed();

        untested.into_iter().zip(outcomes).for_each(|(code, outcome)| self.remember(code.key, outcome));
        for code in &codes {
            self.known.insert(code.text.key, self.known[&code.key].clone());
            self.remembered += 1;
        }
        Ok(texts.iter().map(|text| self.known[&text.key].clone()).collect())
    }

    /// Runs tests as the build would: on the given classes as they are, in new JVMs with default flags. Each JVM stops
    /// at its first failure, and each test after `patience`.
    pub fn run_plainly(&mut self, classes: &Classes, tests: &[Test], patience: Duration) -> Result<Vec<TestResult>> {
        let prepare = Prepare {
            id: rand::random(),
            tests: tests.to_vec(),
            rules: Rules { fail_fast: true, ..Rules::unguarded(patience) },
            allow_external: self.settings.allow_external,
            ..Prepare::default()
        };
        let lanes = usable(&mut self.lanes, self.settings.allow_external);
        let classes_in_order =
            (0..tests.len()).into_group_map_by(|&position| (tests[position].module, &tests[position].class));
        let mut shares = vec![Vec::new(); lanes.len()];
        for (turn, (_, positions)) in classes_in_order.into_iter().sorted().enumerate() {
            shares[turn % lanes.len()].extend(positions);
        }
        let program = Program::of(classes.clone());
        let passes = parallel::map(lanes, &shares, |lane, share| {
            lane.run(&prepare, share, &program, Mode::Plain(Tuning::Build))
        })?;
        if passes.iter().any(|pass| !pass.reached && pass.results.iter().any(TestResult::passed)) {
            return Err(Error::Fault("the tests loaded the original classes instead of the patched ones".into()));
        }
        Ok(passes.into_iter().flat_map(|pass| pass.results).collect())
    }

    fn reuses(&self) -> bool {
        self.settings.reuse && !self.settings.reference && self.settings.isolation == Isolation::Loader
    }

    /// Without reuse, no two variants get the same key.
    fn text<'a>(&mut self, trial: Trial<'a>) -> Text<'a> {
        self.trials += 1;
        let body = trial.test_set.compiler.body_of(trial.variant);
        let kind = format!("{} {:?}", body.is_some(), (!self.reuses()).then_some(self.trials));
        let files = || trial.variant.changes.iter().map(|it| it.file.path().to_owned() + &it.text()).collect();
        let key = key(&trial, [kind.as_bytes(), body.unwrap_or_else(files).as_bytes()]);
        Text { trial, key }
    }

    fn recall(&mut self, key: Key) -> Result<()> {
        let journal = self.journal.filter(|_| !self.known.contains_key(&key));
        if let Some(outcome) = journal.map(|journal| journal.get(&key)).transpose()?.flatten() {
            self.remember(key, outcome);
        }
        Ok(())
    }

    fn remember(&mut self, key: Key, outcome: Outcome) {
        self.remembered += 1 + outcome.runs.iter().flatten().map(|result| 1 + result.seen.len() / 8).sum::<usize>();
        self.known.insert(key, Arc::new(outcome));
    }

    /// The texts of each test set lie together.
    fn compile(&mut self, texts: &[&Text]) -> Result<Vec<Built>> {
        let sources = texts.iter().map(|it| (&*it.trial.test_set.compiler, it.trial.variant)).collect_vec();
        let (built, whole) = compile_all(self.workspace, self.lanes.len(), &sources)?;
        self.stages.compiled += built.len();
        self.stages.compiled_whole += whole;
        Ok(built)
    }

    /// Each of `codes` stands for those of `all` that have its key.
    fn test(&mut self, codes: &[&Code], all: &[Code]) -> Result<Vec<Outcome>> {
        self.stages.tested += codes.len();
        let test_sets =
            codes.iter().map(|code| code.text.trial.test_set).dedup_by(|one, other| std::ptr::eq(*one, *other));
        // Tuning restarts the workers, so it is not undone when quick and slow methods take turns.
        if test_sets.clone().any(|test_set| test_set.original_cpu_nanos() >= BRIEF_NANOS) {
            self.lanes.iter_mut().for_each(|lane| lane.tune(Tuning::Search));
        }
        let lanes = usable(&mut self.lanes, { test_sets }.any(TestSet::runs_alone));
        let (settings, journal) = (&self.settings, self.journal);
        let texts = all.iter().map(|code| (code.key, code.text.key)).into_group_map();
        parallel::map(lanes, codes, |lane, Code { text, program, key }| {
            let runs = repetitions(lane, &text.trial, program, settings)?;
            let outcome = Outcome { error: None, no_op: text.trial.test_set.compiler.is_original(program), runs };
            journal.map_or(Ok(()), |journal| journal.put(&[&[*key], &texts[key][..]].concat(), &outcome))?;
            Ok(outcome)
        })
    }
}

/// Tests that share something outside their workers must not run side by side.
fn usable<T>(lanes: &mut [T], runs_alone: bool) -> &mut [T] {
    if runs_alone { &mut lanes[..1] } else { lanes }
}

fn key(trial: &Trial, [kind, content]: [&[u8]; 2]) -> Key {
    let digest = Sha256::new_with_prefix(trial.test_set.identity).chain_update(format!("{:?}", trial.tests));
    digest.chain_update(kind).chain_update(content).finalize().into()
}

fn repetitions(
    lane: &mut Lane,
    &Trial { test_set, tests, .. }: &Trial,
    program: &Program,
    settings: &Settings,
) -> Result<Vec<Vec<TestResult>>> {
    let mode = match settings.isolation {
        _ if settings.reference => Mode::Plain(Tuning::Plain),
        _ if test_set.mode == Mode::OwnJvm => Mode::OwnJvm,
        Isolation::Test => Mode::JvmPerTest,
        _ => Mode::Warm,
    };
    let positions = tests.map_or_else(|| (0..test_set.tests().len()).collect(), <[usize]>::to_vec);
    let mut runs = Vec::new();
    for repetition in 0..settings.repetitions {
        if settings.isolation >= Isolation::Repetition || settings.isolation == Isolation::Patch && repetition == 0 {
            lane.stop();
        }
        let mut pass = lane.run(&test_set.prepare, &positions, program, mode)?;
        if !pass.reached && pass.results.iter().all(TestResult::passed) {
            for result in &mut pass.results {
                result.status = Status::Skipped;
                result.message = Some("no test ran the variant".into());
            }
        }
        let failed = !pass.results.iter().all(TestResult::passed);
        runs.push(pass.results);
        if failed && settings.fail_fast {
            break;
        }
    }
    Ok(runs)
}
