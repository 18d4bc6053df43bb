//! The suite in gin's own JVMs: whole classes on the class path, with the build's heap and no instrumentation.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

use itertools::Itertools;

use super::edition::Edition;
use crate::evaluate::baseline::STARTS_A_JVM;
use crate::evaluate::lane::{Lane, Limit, Rules};
use crate::evaluate::observe::{Container, Sharing};
use crate::evaluate::test_set::PATIENCE;
use crate::evaluate::workspace::{class_file, top_level};
use crate::evaluate::{Baseline, Settings, Status, Test, TestClass, TestResult, Tuning, parallel};
use crate::{Host, Progress, Result};

/// For a test that fails on the original, where a patch may make it hang instead.
const FAILING_LIMIT: Limit = Limit { steps: i64::MAX, millis: 10_000 };
const FLAKY_RETRIES: usize = 2;
/// With these, an assumption can tell gin's copy of the project, or its JVM, from the build's.
const SURROUNDINGS: [&str; 6] = ["exists", "isDirectory", "isFile", "isRegularFile", "getModule", "getInputArguments"];

pub struct Rehearsal<'a> {
    baseline: &'a Baseline,
    settings: &'a Settings,
    host: &'a dyn Host,
    original: &'a Edition<'a>,
    patched: &'a Edition<'a>,
    mended: &'a [Test],
    /// The baseline's results, by module and id.
    known: HashMap<(usize, &'a str), &'a TestResult>,
    /// The classes that are likeliest to fail, with their modules.
    near: HashSet<(usize, String)>,
    /// With the patch; for tests that may not run on it, the baseline's.
    pub results: Vec<TestResult>,
    pub passed: usize,
    /// Tests that may not run on a patch.
    pub outside: Vec<Test>,
    /// Tests that do not pass on the original either, and yet might in the build.
    pub unsettled: Vec<TestResult>,
    pub has_quarkus: bool,
}

/// A test that speaks against a patch.
#[derive(Debug, thiserror::Error)]
#[error("{test} {how}")]
pub struct Failure {
    pub test: Test,
    how: String,
}

impl Failure {
    fn of(result: &TestResult) -> Failure {
        let how = if result.failed() { "fails" } else { "no longer runs" };
        Failure { test: result.test.clone(), how: format!("{how} with it ({})", result.cause()) }
    }
}

impl<'a> Rehearsal<'a> {
    pub fn new(
        (baseline, settings, host): (&'a Baseline, &'a Settings, &'a dyn Host),
        (original, patched): (&'a Edition<'a>, &'a Edition<'a>),
        mended: &'a [Test],
    ) -> Rehearsal<'a> {
        let known = baseline.results.iter().map(|result| (key(&result.test), result)).collect();
        let loading = baseline.loading(&original.classes.keys().cloned().collect_vec());
        let near = loading.iter().chain(mended).map(|test| (test.module, test.class.clone())).collect();
        let (results, outside, unsettled) = Default::default();
        let has_quarkus = baseline.has_quarkus();
        Rehearsal {
            baseline,
            settings,
            host,
            original,
            patched,
            mended,
            known,
            near,
            results,
            passed: 0,
            outside,
            unsettled,
            has_quarkus,
        }
    }

    /// The classes that are likeliest to fail, and the rest.
    pub fn rounds(&self) -> (Vec<TestClass>, Vec<TestClass>) {
        let is_one_round = self.baseline.is_quick() || self.baseline.needs_company();
        self.baseline
            .suite
            .iter()
            .cloned()
            .partition(|it| is_one_round || self.near.contains(&(it.module, it.name.clone())))
    }

    /// Runs classes of the baseline's suite.
    pub fn run(&mut self, classes: &[TestClass]) -> Result<Option<Failure>> {
        let (classes, spared) = self.without_spared(classes);
        let (has_quarkus, mut results) = self.observe(self.patched, &classes)?;
        self.has_quarkus |= has_quarkus;
        results.extend(self.vanished(&classes, &results));
        if let Some(result) = results.iter().find(|it| !it.passed() && self.mended.contains(&it.test)) {
            return Ok(Some(Failure { test: result.test.clone(), how: "does not pass with it in a new JVM".into() }));
        }

        let was_passing = |it: &TestResult| self.known.get(&key(&it.test)).map(|known| known.passed());
        let is_suspect =
            |it: &&TestResult| !it.passed() && (it.failed() || it.exception.is_some() || was_passing(it) == Some(true));
        let suspects = results.iter().filter(is_suspect).cloned().collect_vec();
        // A new failure may come from the classes before it, so they run on the original too.
        let is_new = suspects.iter().any(|it| it.failed() && was_passing(it) != Some(false));
        let again = classes.iter().filter(|class| is_new || suspects.iter().any(|it| is_in(&it.test, class)));
        let (_, before) = self.observe(self.original, &again.cloned().collect_vec())?;
        for suspect in suspects {
            let same = before.iter().filter(|it| stands_for(&suspect.test, &it.test)).collect_vec();
            let is_excused = same.iter().any(|it| it.test == suspect.test && !it.passed());
            // Only the baseline can tell of a test whose JVM was stopped.
            let known = self.known.get(&key(&suspect.test));
            let reaches_outside = same.iter().chain(known).any(|it| it.external.is_some());
            if !is_excused && (same.iter().any(|it| it.passed()) || suspect.failed()) {
                if !self.passes_when_tried_again(&suspect, &classes)? {
                    return Ok(Some(Failure::of(&suspect)));
                }
                results.iter_mut().filter(|it| it.test == suspect.test).for_each(|it| it.status = Status::Passed);
            } else if !self.settings.allow_external && reaches_outside {
                self.outside.push(suspect.test);
            } else if suspect.failed() || was_passing(&suspect) == Some(true) || self.looks_around(&suspect.test) {
                self.unsettled.push(suspect);
            }
        }
        self.passed += results.iter().filter(|it| it.passed()).unique_by(|it| key(&it.test)).count();
        for &result in &spared {
            match result.external {
                Some(_) => self.outside.push(result.test.clone()),
                None if result.never_ended() => {}
                None => self.unsettled.push(result.clone()),
            }
        }
        self.results.extend(results.into_iter().chain(spared.into_iter().cloned()));
        Ok(None)
    }

    /// Runs classes that the change adds or edits. A failure counts if it repeats, unless the original has it too.
    pub fn run_new(&mut self, head: &Edition, classes: &[TestClass]) -> Result<Option<Failure>> {
        let (classes, _) = self.without_spared(classes);
        let (has_quarkus, results) = self.observe(head, &classes)?;
        self.has_quarkus |= has_quarkus;
        let is_outside = |it: &TestResult| it.external.is_some() && !self.settings.allow_external;
        let (outside, failures): (Vec<_>, Vec<_>) =
            results.iter().filter(|it| it.failed()).partition(|it| is_outside(it));
        let mut failing = classes;
        failing.retain(|class| failures.iter().any(|it| is_in(&it.test, class)));
        let (_, again) = self.observe(head, &failing)?;
        failing.retain(|class| self.original.workspace.has_test_class(class.module, &class.name));
        let (_, before) = self.observe(self.original, &failing)?;
        for failure in failures {
            let is_among = |results: &[TestResult]| results.iter().any(|it| it.test == failure.test && it.failed());
            if is_among(&before) {
                self.unsettled.push(failure.clone());
            } else if is_among(&again) {
                return Ok(Some(Failure::of(failure)));
            }
        }
        self.outside.extend(outside.into_iter().map(|it| it.test.clone()));
        let counted: HashSet<_> = self.results.iter().filter(|it| it.passed()).map(|it| key(&it.test)).collect();
        let passing = results.iter().filter(|it| it.passed()).map(|it| key(&it.test));
        self.passed += passing.unique().filter(|test| !counted.contains(test)).count();
        Ok(None)
    }

    /// Leaves out the methods that reach outside, and those whose failure a repair does not claim to mend.
    fn without_spared(&self, classes: &[TestClass]) -> (Vec<TestClass>, Vec<&'a TestResult>) {
        let is_spared = |it: &&TestResult| match it.external.as_deref() {
            Some(effect) if !self.settings.allow_external => effect != STARTS_A_JVM,
            _ => self.settings.keep_failing && it.failed() && !self.mended.contains(&it.test),
        };
        let by_class = self.baseline.results.iter().into_group_map_by(|it| (it.test.module, &it.test.class));
        let (mut classes, mut spared) = (classes.to_vec(), Vec::new());
        for class in &mut classes {
            let results = by_class.get(&(class.module, &class.name)).into_iter().flatten().copied();
            for (method, results) in
                results.into_group_map_by(|it| &it.test.method).into_iter().sorted_by_key(|it| it.0)
            {
                if !method.is_empty() && results.iter().all(is_spared) {
                    class.methods.excluded.push(regex::escape(method));
                    spared.extend(results);
                }
            }
        }
        (classes, spared)
    }

    /// The tests that had to pass, and left no result.
    fn vanished(&self, classes: &[TestClass], results: &[TestResult]) -> Vec<TestResult> {
        let reported: HashSet<_> = results.iter().map(|it| key(&it.test)).collect();
        let set_ups = results.iter().filter(|it| it.test.method.is_empty() && it.failed()).collect_vec();
        let due =
            self.baseline.passing().map(|it| &it.test).chain(self.mended).filter(|it| !reported.contains(&key(it)));
        let lost = |test: &Test| {
            let class = classes.iter().find(|class| is_in(test, class))?;
            let is_explained = set_ups.iter().any(|it| is_in(&it.test, class)) && !self.mended.contains(test);
            (!is_explained).then(|| TestResult::lost(test.clone(), Status::Skipped, "it is not found".into()))
        };
        due.filter_map(lost).collect()
    }

    /// A test that is known to be flaky, or whose port another worker may have had, is tried again alone. One that
    /// does not load a changed class is more often flaky than right, and is tried again in the same company.
    fn passes_when_tried_again(&self, failure: &TestResult, classes: &[TestClass]) -> Result<bool> {
        let test = &failure.test;
        let alone = classes.iter().filter(|class| is_in(test, class)).cloned().collect_vec();
        let attempts = if self.baseline.is_withdrawn(test) || failure.cause().contains("Address already in use") {
            vec![&alone[..]; FLAKY_RETRIES]
        } else {
            Vec::from_iter((!self.near.contains(&(test.module, test.class.clone()))).then_some(classes))
        };
        for classes in attempts {
            let (_, results) = self.observe(self.patched, classes)?;
            let same = results.iter().filter(|it| stands_for(test, &it.test)).collect_vec();
            if same.iter().any(|it| it.passed()) && !same.iter().any(|it| it.failed()) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn looks_around(&self, test: &Test) -> bool {
        let folders = self.original.workspace.test_outputs(test.module);
        let mut files = folders.iter().filter_map(|it| fs::read(class_file(it, &test.declaring_class())).ok());
        files.any(|bytes| SURROUNDINGS.iter().any(|name| bytes.windows(name.len()).any(|it| it == name.as_bytes())))
    }

    /// Whether any class is for Quarkus, and the results. The same classes always get the same company.
    fn observe(&self, edition: &Edition, classes: &[TestClass]) -> Result<(bool, Vec<TestResult>)> {
        let workspace = edition.workspace;
        let is_serial = self.settings.allow_external || self.baseline.needs_company();
        let mut shares = vec![Vec::new(); if is_serial { 1 } else { self.settings.workers }];
        let families = classes.chunk_by(|one, other| top_level(&one.name) == top_level(&other.name));
        (0..shares.len()).cycle().zip(families).for_each(|(share, family)| shares[share].extend(family));

        let mut rules = Rules::unguarded(self.settings.timeout.unwrap_or_default().max(PATIENCE));
        let unmended = self.baseline.failing().filter(|it| !self.mended.contains(&it.test));
        rules.limits = unmended.map(|it| (it.test.id.clone(), FAILING_LIMIT)).collect();
        let sharing = Sharing::Plain { is_confined: !self.settings.allow_external };
        let replaced = self.original.classes;
        let install = |folder: &Path| edition.install(replaced, folder);
        let lanes = (0..shares.len()).map(|slot| Lane::new(workspace, slot, Tuning::Build).installing(&install));
        let seen = parallel::map(&mut lanes.collect_vec(), &shares, |lane, share| {
            let mut seen = Vec::new();
            for (position, &class) in share.iter().enumerate() {
                let (subject, fraction) = (Some(class.name.clone()), position as f64 / share.len() as f64);
                self.host.progress(&Progress { phase: "running all tests", subject, fraction, ..Progress::default() });
                seen.push(class.observe(lane, &rules, sharing)?);
                let is_last = share.get(position + 1).is_none_or(|next| next.module != class.module);
                if is_last || workspace.project.modules[class.module].test_run.jvm_per_class {
                    lane.finish()?;
                }
            }
            Ok(seen)
        })?;
        let seen = seen.into_iter().flatten().collect_vec();
        let has_quarkus = seen.iter().any(|it| it.container == Some(Container::Quarkus));
        Ok((has_quarkus, seen.into_iter().flat_map(|it| it.tests).map(|(result, _)| result).collect()))
    }
}

/// A test that a suite runs again has the same.
pub fn key(test: &Test) -> (usize, &str) {
    (test.module, &test.id)
}

fn is_in(test: &Test, class: &TestClass) -> bool {
    test.module == class.module && test.class == class.name
}

/// The result of a class's set-up stands for all of its tests.
fn stands_for(test: &Test, other: &Test) -> bool {
    test == other || test.method.is_empty() && (test.module, &test.class) == (other.module, &other.class)
}
