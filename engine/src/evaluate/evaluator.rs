//! From variants to outcomes, on all workers at once.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::fast_compile::{Built, MethodCompiler, Program};
use super::lane::{Lane, Mode, Prepare, Rules};
use super::workload::PATIENCE;
use super::{Diagnostic, Isolation, Settings, Status, Target, Test, TestResult, Tuning, Workload, Workspace, parallel};
use crate::edit::Variant;
use crate::jvm::{Bytes, Classes};
use crate::{Error, Result};

/// Bounds javac's memory and a class file's constants; larger batches gain little.
const MAX_BATCH: usize = 128;
const MAX_BATCH_BYTES: usize = 1 << 20;
/// Past this many remembered test results and outcomes, all are forgotten.
const MAX_REMEMBERED: usize = 200_000;
/// Tests that take longer than this gain more from the optimising JIT than it costs.
const BRIEF_NANOS: i64 = 300_000_000;

/// What became of a variant.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// Why it did not compile.
    pub error: Option<Diagnostic>,
    /// Its bytecode is the original's.
    pub no_op: bool,
    /// By repetition.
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

type Key = [u8; 32];

pub struct Evaluator<'w> {
    workspace: &'w Workspace,
    settings: Settings,
    lanes: Vec<Lane<'w>>,
    /// By a workload and a variant's text or bytecode.
    known: HashMap<Key, Arc<Outcome>>,
    remembered: usize,
    stages: Stages,
}

impl<'w> Evaluator<'w> {
    pub fn new(workspace: &'w Workspace, settings: Settings) -> Evaluator<'w> {
        let lanes = (0..settings.workers).map(|slot| Lane::new(workspace, slot, Tuning::Brief)).collect();
        Evaluator { workspace, settings, lanes, known: HashMap::new(), remembered: 0, stages: Stages::default() }
    }

    pub fn stages(&self) -> Stages {
        self.stages
    }

    /// Ends the workers, so that a measurement has the machine to itself. They start again when needed.
    pub fn rest(&mut self) {
        self.lanes.iter_mut().for_each(Lane::stop);
    }

    pub fn workload(&mut self, target: &Target, tests: &[Test]) -> Result<Workload> {
        let started = Instant::now();
        let compiler = if self.settings.reference { MethodCompiler::plain } else { MethodCompiler::fast };
        let compiler = compiler(self.workspace, target)?;
        let workload = Workload::calibrate(target, compiler, tests, &self.settings, &mut self.lanes[0]);
        self.stages.preparing += started.elapsed();
        workload
    }

    /// One outcome for each variant, in order.
    pub fn evaluate(&mut self, workload: &Workload, variants: &[Variant]) -> Result<Vec<Arc<Outcome>>> {
        if let Some(why) = workload.unusable() {
            return Err(Error::Input(format!("{} cannot be judged: {why}. Add a test for it.", workload.target)));
        }
        if self.remembered > MAX_REMEMBERED || !self.reuses() {
            self.known.clear();
            self.remembered = 0;
        }
        let bodies = variants.iter().map(|variant| workload.compiler.body_of(variant)).collect_vec();
        let text_keys = (0..variants.len()).map(|index| match &bodies[index] {
            Some(body) => self.key(workload, index, [b"body", body.as_bytes()]),
            None => {
                let files = variants[index].changes.iter().map(|change| change.file.path().to_owned() + &change.text());
                self.key(workload, index, [b"files", files.collect::<String>().as_bytes()])
            }
        });
        let text_keys = text_keys.collect_vec();
        let unknown = self.unknown(&text_keys);

        let started = Instant::now();
        let built =
            self.compile(workload, unknown.iter().map(|&index| (&variants[index], bodies[index].as_deref())))?;
        self.stages.compiling += started.elapsed();

        let mut programs = Vec::new();
        for (index, built) in unknown.into_iter().zip(built) {
            match built {
                Ok(program) => programs.push((index, program)),
                Err(error) => {
                    self.remember(text_keys[index], Outcome { error: Some(error), no_op: false, runs: vec![] })
                }
            }
        }
        let code_key =
            |(index, program): &(usize, Program)| self.key(workload, *index, [b"code", &program.identity().0]);
        let code_keys = programs.iter().map(code_key).collect_vec();
        let untested = self.unknown(&code_keys);

        let started = Instant::now();
        let outcomes = self.test(workload, &untested.iter().map(|&position| &programs[position].1).collect_vec())?;
        self.stages.testing += started.elapsed();

        untested.into_iter().zip(outcomes).for_each(|(position, outcome)| self.remember(code_keys[position], outcome));
        for ((index, _), code_key) in programs.iter().zip(&code_keys) {
            self.known.insert(text_keys[*index], self.known[code_key].clone());
            self.remembered += 1;
        }
        Ok(text_keys.iter().map(|key| self.known[key].clone()).collect())
    }

    /// Runs tests as the build would: on the given classes as they are, in new JVMs with default flags.
    pub fn run_plainly(&mut self, classes: &Classes, tests: &[Test]) -> Result<Vec<TestResult>> {
        let prepare = Prepare {
            id: rand::random(),
            target: None,
            originals: Classes::new(),
            tests: tests.to_vec(),
            rules: Rules::unguarded(PATIENCE),
            allow_external: self.settings.allow_external,
        };
        let lanes = if self.settings.allow_external { &mut self.lanes[..1] } else { &mut self.lanes[..] };
        let classes_in_order =
            (0..tests.len()).into_group_map_by(|&position| (tests[position].module, &tests[position].class));
        let mut shares = vec![Vec::new(); lanes.len()];
        for (turn, (_, positions)) in classes_in_order.into_iter().sorted().enumerate() {
            shares[turn % lanes.len()].extend(positions);
        }
        let program = Program::Whole { classes: classes.clone(), digest: Bytes([].into()) };
        let passes = parallel::map(lanes, &shares, |lane, share| lane.run(&prepare, share, &program, Mode::Plain))?;
        if passes.iter().any(|pass| !pass.reached && pass.results.iter().any(TestResult::passed)) {
            return Err(Error::Fault("the tests loaded the original classes instead of the patched ones".into()));
        }
        Ok(passes.into_iter().flat_map(|pass| pass.results).collect())
    }

    fn reuses(&self) -> bool {
        self.settings.reuse && !self.settings.reference && self.settings.isolation == Isolation::Loader
    }

    /// Without reuse, no two variants get the same key.
    fn key(&self, workload: &Workload, index: usize, [kind, content]: [&[u8]; 2]) -> Key {
        let digest = Sha256::new().chain_update(workload.prepare.id.to_le_bytes()).chain_update(kind);
        if self.reuses() { digest.chain_update(content) } else { digest.chain_update(index.to_le_bytes()) }
            .finalize()
            .into()
    }

    /// The first position of each key that has no outcome yet.
    fn unknown(&self, keys: &[Key]) -> Vec<usize> {
        (0..keys.len())
            .filter(|&index| !self.known.contains_key(&keys[index]))
            .unique_by(|&index| keys[index])
            .collect()
    }

    fn remember(&mut self, key: Key, outcome: Outcome) {
        self.remembered += 1 + outcome.runs.iter().map(Vec::len).sum::<usize>();
        self.known.insert(key, Arc::new(outcome));
    }

    fn compile<'v>(
        &mut self,
        workload: &Workload,
        variants: impl Iterator<Item = (&'v Variant, Option<&'v str>)>,
    ) -> Result<Vec<Built>> {
        let (workspace, compiler) = (self.workspace, &workload.compiler);
        let variants = variants.collect_vec();
        let bodies = variants.iter().filter_map(|&(_, body)| body).collect_vec();
        let most = (MAX_BATCH_BYTES / workload.target.method.body.len()).clamp(1, MAX_BATCH);
        let batches = bodies.len().div_ceil(most).next_multiple_of(self.lanes.len()).max(1);
        let batches = bodies.chunks(bodies.len().div_ceil(batches).max(1)).collect_vec();
        let batched = parallel::map(&mut self.lanes, &batches, |_, batch| compiler.batch(workspace, batch))?;

        let mut batched = batched.into_iter().flatten();
        let fast = variants.iter().map(|&(variant, body)| (variant, body.and_then(|_| batched.next()?))).collect_vec();
        self.stages.compiled += fast.len();
        self.stages.compiled_whole += fast.iter().filter(|(_, built)| built.is_none()).count();
        parallel::map(&mut self.lanes, &fast, |_, (variant, built)| {
            built.clone().map_or_else(|| compiler.whole(workspace, variant), Ok)
        })
    }

    fn test(&mut self, workload: &Workload, programs: &[&Program]) -> Result<Vec<Outcome>> {
        self.stages.tested += programs.len();
        let tuning = if workload.original_nanos() < BRIEF_NANOS { Tuning::Brief } else { Tuning::Search };
        self.lanes.iter_mut().for_each(|lane| lane.tune(tuning));
        let lanes = if workload.is_external() { &mut self.lanes[..1] } else { &mut self.lanes[..] };
        let settings = &self.settings;
        parallel::map(lanes, programs, |lane, program| {
            let runs = repetitions(lane, workload, program, settings)?;
            Ok(Outcome { error: None, no_op: workload.compiler.is_original(program), runs })
        })
    }
}

fn repetitions(
    lane: &mut Lane,
    workload: &Workload,
    program: &Program,
    settings: &Settings,
) -> Result<Vec<Vec<TestResult>>> {
    let mode = match settings.isolation {
        _ if settings.reference => Mode::Plain,
        Isolation::Test => Mode::JvmPerTest,
        _ => Mode::Warm,
    };
    let positions = (0..workload.tests().len()).collect_vec();
    let mut runs = Vec::new();
    for repetition in 0..settings.repetitions {
        if settings.isolation >= Isolation::Repetition || settings.isolation == Isolation::Patch && repetition == 0 {
            lane.stop();
        }
        let mut pass = lane.run(&workload.prepare, &positions, program, mode)?;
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
