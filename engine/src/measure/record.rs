//! Runs tests once to learn what a method is called with.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::paired::{self, Purpose, Work};
use crate::evaluate::{Cache, Target, Test, TestResult, Tuning, Workspace};
use crate::jvm::{Bytes, Jvm, MethodRef, Request};
use crate::source::short_digest;
use crate::{IoContext, Result};

/// The tests of one target get this long. Those of targets that have not been called by then get `OVERTIME` more.
const ENOUGH: Duration = Duration::from_secs(4);
const ENOUGH_FOR_EACH_MORE: Duration = Duration::from_millis(150);
const OVERTIME: Duration = Duration::from_secs(12);
const WRITING_TIME: Duration = Duration::from_secs(60);
const REPLAY_TIMEOUT: Duration = Duration::from_secs(10);
/// This is what one run of the tests that stand in for calls may take, before the JIT has done its work.
const TEST_RUN: Duration = Duration::from_millis(100);
/// The first run of a test may go to starting a mocking library, which later runs find ready.
const SLOWEST_TEST: Duration = Duration::from_secs(5);
const MOST_TESTS: usize = 8;

/// This says what the tests call a method with.
#[derive(Clone, Debug)]
pub struct Recording {
    pub target: Target,
    /// This is the module whose tests made the calls, and in whose JVMs they are replayed.
    pub module: usize,
    /// `None` when no call could be recorded and replayed.
    pub calls: Option<Calls>,
    pub basis: Basis,
}

/// These are recorded calls that end the same way when the original replays them.
#[derive(Clone, Debug)]
pub struct Calls {
    /// This file holds all of them, for the worker's `calls.Call.read`.
    pub file: PathBuf,
    pub count: usize,
    pub throwing: usize,
    /// Confirmation times this many of them.
    pub held_back: usize,
    /// There were too few to keep any from the search.
    pub shared: bool,
}

/// What a method is timed on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Basis {
    Calls,
    /// `reason` says why not on calls, as a clause such as "it holds a thread".
    Tests {
        tests: Vec<Test>,
        reason: String,
    },
    Nothing {
        reason: String,
    },
}

impl Calls {
    pub(super) fn search_file(&self) -> PathBuf {
        self.file.with_extension("search")
    }

    pub(super) fn held_file(&self) -> PathBuf {
        self.file.with_extension("held")
    }
}

impl Recording {
    /// Gives the calls, if they are what is timed.
    pub(super) fn timed_calls(&self) -> Option<&Calls> {
        self.calls.as_ref().filter(|_| matches!(self.basis, Basis::Calls))
    }

    /// `share` picks a file of calls. The error is why there is nothing to time.
    pub(super) fn work(&self, share: fn(&Calls) -> PathBuf) -> Result<Work, &str> {
        match &self.basis {
            Basis::Calls => Ok(Work::Calls(share(self.calls.as_ref().expect("the basis says that there are some")))),
            Basis::Tests { tests, .. } => Ok(Work::Tests(tests.clone())),
            Basis::Nothing { reason } => Err(reason),
        }
    }
}

/// `tests` are passing tests that reach the target, the most useful first.
pub fn record(workspace: &Workspace, target: &Target, tests: &[Test]) -> Result<Recording> {
    Ok(record_all(workspace, &[(target, tests)])?.remove(0))
}

/// Does what [`record`] does for each target, in one run of their tests for each module. The recordings keep the
/// targets' order.
pub fn record_all(workspace: &Workspace, targets: &[(&Target, &[Test])]) -> Result<Vec<Recording>> {
    let folder = tempfile::Builder::new().prefix("calls-").tempdir_in(workspace.scratch());
    let folder = folder.cannot("write to", workspace.scratch())?.keep();
    let methods =
        targets.iter().enumerate().map(|(index, &(target, tests))| TestedMethod::new(index, target, tests, &folder));
    let (cache, mut recordings, mut new) = (Cache::open(workspace), BTreeMap::new(), Vec::new());
    // A method may get nothing only because the others took the time, so that holds only in the same company.
    let company = short_digest(Sha256::new_with_prefix(targets.iter().map(|(target, _)| target).join("\n")));
    let in_company = |method: &TestedMethod| format!("{} among {company}", method.key());
    for method in methods {
        match cache.get(&method.key()).or_else(|| cache.get(&in_company(&method))) {
            Some((vetted, basis)) => drop(recordings.insert(method.index, method.recording(vetted, basis)?)),
            None => new.push(method),
        }
    }
    for methods in new.into_iter().into_group_map_by(|method| method.module).into_values() {
        let observations = observe(workspace, &methods)?;
        let mut jvm = None;
        for (method, observed) in methods.into_iter().zip(observations) {
            let (vetted, basis) = vet(workspace, &mut jvm, &method, observed)?;
            let key = if matches!(basis, Basis::Nothing { .. }) { in_company(&method) } else { method.key() };
            cache.put(&key, &(&vetted, &basis));
            recordings.insert(method.index, method.recording(vetted, basis)?);
        }
    }
    Ok(recordings.into_values().collect())
}

struct TestedMethod<'a> {
    index: usize,
    target: &'a Target,
    module: usize,
    tests: Vec<&'a Test>,
    file: PathBuf,
}

impl<'a> TestedMethod<'a> {
    fn new(index: usize, target: &'a Target, tests: &'a [Test], folder: &Path) -> TestedMethod<'a> {
        let nearest = tests.iter().map(|test| test.module).min_by_key(|&module| module != target.module);
        let module = nearest.unwrap_or(target.module);
        let tests = tests.iter().filter(|test| test.module == module).collect();
        TestedMethod { index, target, module, tests, file: folder.join(format!("{index}.calls")) }
    }

    fn key(&self) -> String {
        format!("calls of {:?} in {:?}", self.target.reference, self.tests)
    }

    fn recording(self, vetted: Option<Vetted>, basis: Basis) -> Result<Recording> {
        let mut recording = Recording { target: self.target.clone(), module: self.module, calls: None, basis };
        if let Some(Vetted { all, search, held, count: count @ 1.., throwing, held_back, shared, .. }) = vetted {
            let calls = recording.calls.insert(Calls { file: self.file, count, throwing, held_back, shared });
            write(&calls.file, &all)?;
            write(&calls.search_file(), &search)?;
            write(&calls.held_file(), &held)?;
        }
        Ok(recording)
    }
}

/// This says what a run of the tests showed of one target.
struct Observed {
    calls: Bytes,
    /// These are the tests that called it and passed.
    callers: Vec<TestResult>,
    refusal: Option<String>,
}

/// An observation is `None` where the tests ended their JVM.
fn observe(workspace: &Workspace, methods: &[TestedMethod]) -> Result<Vec<Option<Observed>>> {
    let module = methods[0].module;
    let enough = ENOUGH + ENOUGH_FOR_EACH_MORE * (methods.len() as u32 - 1);
    let limit = enough + OVERTIME;
    let request = Record {
        targets: methods.iter().map(|method| Hooked { method: &method.target.reference }).collect(),
        batches: batches(methods),
        enough_millis: enough.as_millis(),
        limit_millis: limit.as_millis(),
    };
    // This is the original, whose tests reach outside only if the user allows it.
    let launch = crate::jvm::Launch { confined: false, ..workspace.launch(module, paired::SLOT, Tuning::Search)? };
    let mut jvm = workspace.start(&launch, module)?;
    let Ok(Recorded { targets, results }) = paired::survive(jvm.call(&request, limit + WRITING_TIME)?)? else {
        drop(jvm);
        if methods.len() == 1 {
            return Ok(vec![None]);
        }
        let (first, second) = methods.split_at(methods.len() / 2);
        return Ok(observe(workspace, first)?.into_iter().chain(observe(workspace, second)?).collect());
    };
    let observed = |Captured { calls, callers, refusal }| {
        let called = |result: &&TestResult| callers.contains(&format!("{} {}", result.test.class, result.test.id));
        let callers = results.iter().filter(|result| result.passed()).filter(called).cloned().collect();
        Some(Observed { calls, callers, refusal })
    };
    Ok(targets.into_iter().map(observed).collect())
}

/// Makes a batch for each test class. Every target's first class comes before any target's second.
fn batches<'a>(methods: &[TestedMethod<'a>]) -> Vec<Batch<'a>> {
    let mut by_class: BTreeMap<&str, (usize, Batch)> = BTreeMap::new();
    for (index, method) in methods.iter().enumerate() {
        let classes = method.tests.iter().map(|test| test.class.as_str()).unique().collect_vec();
        for test in &method.tests {
            let (rank, batch) = by_class.entry(&test.class).or_insert((usize::MAX, Batch::default()));
            *rank = (*rank).min(classes.iter().take_while(|&&class| class != test.class).count());
            batch.tests.insert(test);
            batch.targets.insert(index);
        }
    }
    by_class.into_values().sorted_by_key(|(rank, _)| *rank).map(|(_, batch)| batch).collect()
}

/// Replays the calls in a JVM that the tests have left no state in.
fn vet(
    workspace: &Workspace,
    jvm: &mut Option<Jvm>,
    &TestedMethod { target, module, ref file, .. }: &TestedMethod,
    seen: Option<Observed>,
) -> Result<(Option<Vetted>, Basis)> {
    let Some(Observed { calls, callers, refusal }) = seen else {
        return Ok((None, Basis::Nothing { reason: "its tests end their JVM while they are recorded".into() }));
    };
    write(file, &calls)?;
    let mut alive = jvm.take().map_or_else(|| paired::start(workspace, module, Purpose::Replay), Ok)?;
    let vetted = match paired::survive(alive.call(&Vet { method: &target.reference, calls: file }, REPLAY_TIMEOUT)?)? {
        Ok(vetted) => vetted,
        Err(failure) => return Ok((None, through_tests(module, callers, format!("{failure} when replayed")))),
    };
    *jvm = Some(alive);
    let basis = match vetted.refusal.clone().or(refusal) {
        _ if vetted.count > vetted.throwing => Basis::Calls,
        Some(reason) => through_tests(module, callers, reason),
        None if vetted.count > 0 => Basis::Calls,
        None => Basis::Nothing { reason: "no test called it in the time allowed for recording".into() },
    };
    Ok((Some(vetted), basis))
}

fn write(file: &Path, calls: &Bytes) -> Result<()> {
    fs::write(file, &calls.0).cannot("write", file)
}

fn through_tests(module: usize, mut callers: Vec<TestResult>, reason: String) -> Basis {
    callers.sort_by_key(|result| result.wall_nanos);
    let mut tests = Vec::new();
    let mut total = Duration::ZERO;
    for result in callers.into_iter().take(MOST_TESTS) {
        total += Duration::from_nanos(result.wall_nanos.unsigned_abs());
        if total <= if tests.is_empty() { SLOWEST_TEST } else { TEST_RUN } {
            tests.push(Test { module, ..result.test });
        }
    }
    if tests.is_empty() {
        return Basis::Nothing { reason: format!("{reason}, and no test that calls it passes within five seconds") };
    }
    Basis::Tests { tests, reason }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Record<'a> {
    targets: Vec<Hooked<'a>>,
    batches: Vec<Batch<'a>>,
    enough_millis: u128,
    limit_millis: u128,
}

#[derive(Serialize)]
struct Hooked<'a> {
    method: &'a MethodRef,
}

#[derive(Default, Serialize)]
struct Batch<'a> {
    tests: BTreeSet<&'a Test>,
    targets: BTreeSet<usize>,
}

#[derive(Deserialize)]
struct Recorded {
    targets: Vec<Captured>,
    results: Vec<TestResult>,
}

#[derive(Deserialize)]
struct Captured {
    calls: Bytes,
    callers: HashSet<String>,
    refusal: Option<String>,
}

impl Request for Record<'_> {
    const OPERATION: &'static str = "timing.Record";
    type Reply = Recorded;
}

#[derive(Serialize)]
struct Vet<'a> {
    method: &'a MethodRef,
    calls: &'a Path,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Vetted {
    all: Bytes,
    search: Bytes,
    held: Bytes,
    count: usize,
    throwing: usize,
    held_back: usize,
    shared: bool,
    refusal: Option<String>,
}

impl Request for Vet<'_> {
    const OPERATION: &'static str = "timing.Vet";
    type Reply = Vetted;
}
