//! The single steps of judging, which a search also takes on its own to choose what to propose.

use std::time::{Duration, Instant};

use itertools::Itertools;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use super::{Changes, Judge};
use crate::behaviour::{Behaviour, Boundary, Change, Conclusion, Drift, Proof, Rivalry};
use crate::edit::Variant;
use crate::evaluate::{Journal, Target, Test, TestSet};
use crate::jvm::Classes;
use crate::measure::{self, Confirmation, Cost, Counted, Counter, Effect, Recording, Timer, Versions, Workload};
use crate::source::short_digest;
use crate::{Progress, Result};

/// Each holds the classes of its method's file.
const MOST_TEST_SETS: usize = 32;

impl Judge<'_> {
    pub fn progress(&self, phase: &'static str, target: Option<&Target>) -> Progress {
        let (subject, fraction) = (target.map(Target::to_string), self.budget.fraction_spent());
        Progress { phase, subject, fraction, variants_per_second: None, time_left: self.budget.time_left() }
    }

    pub fn show(&self, phase: &'static str, target: Option<&Target>) {
        self.session.host.progress(&self.progress(phase, target));
    }

    /// Ends every JVM that could disturb a measurement. They start again when they are needed.
    pub fn rest(&mut self) {
        self.evaluator.rest();
        self.timer = Timer::new(self.workspace);
        self.counter = Counter::new(self.workspace, self.session.settings.workers);
        self.checker.rest();
    }

    /// Records the calls of those targets that have no recording yet, in one run of the tests that fit in `time`.
    pub fn record<'t>(&mut self, targets: impl IntoIterator<Item = &'t Target>, time: Duration) -> Result<()> {
        let new = targets.into_iter().filter(|it| !self.is_recorded(it));
        self.record_in(new.map(|target| (target, self.baseline.covering_within(target, time))).collect())
    }

    /// Like [`Self::record`], in the given tests of each target.
    pub fn record_in(&mut self, targets: Vec<(&Target, Vec<Test>)>) -> Result<()> {
        let new = targets.iter().filter(|(it, _)| !self.is_recorded(it)).unique_by(|(it, _)| &it.reference);
        let wanted = new.map(|(target, tests)| (*target, tests.as_slice())).collect_vec();
        if !wanted.is_empty() {
            self.show("recording", None);
            let recorded = measure::record_all(self.workspace, &wanted)?;
            self.recordings.extend(recorded.into_iter().map(|it| (it.target.reference.clone(), it)));
        }
        Ok(())
    }

    /// Infers the workload, unless one is named. The budget does not pay for this run of the tests.
    pub fn find_workload(&mut self, named: Option<&str>) -> Result<()> {
        let tests = self.baseline.ordinary().map(|it| (&it.test, it.wall_time())).collect_vec();
        let infer = || Workload::find(self.workspace, (&tests, self.baseline.is_whole()), named);
        self.workload = self.budget.aside(|| remember(self.journal, "workload", "", &Classes::new(), infer))?;
        Ok(())
    }

    pub fn is_recorded(&self, target: &Target) -> bool {
        self.recordings.contains_key(&target.reference)
    }

    pub fn recording(&self, target: &Target) -> &Recording {
        &self.recordings[&target.reference]
    }

    /// The quickest tests of a method that fit in `time`, less any that turn out to be unreliable.
    pub fn test_set(&mut self, target: &Target, time: Duration) -> Result<TestSet> {
        if let Some(test_set) = self.test_sets.get(&target.reference) {
            return Ok(test_set.clone());
        }
        let test_set = self.evaluator.test_set(target, &self.baseline.covering_within(target, time))?;
        for aside in test_set.set_aside().iter().filter(|aside| self.baseline.withdraw(aside)) {
            self.session.host.warn(&format!("Set aside: {} {}.", aside.test, aside.reason));
        }
        if self.test_sets.len() >= MOST_TEST_SETS {
            self.test_sets.clear();
        }
        Ok(self.test_sets.entry(target.reference.clone()).or_insert(test_set).clone())
    }

    /// What passing a test set amounts to.
    pub fn describe(&self, test_set: &TestSet) -> String {
        match (test_set.tests().len(), self.baseline.covering(&test_set.target).len()) {
            (1, 1) => "the one test that reaches the method".to_owned(),
            (run, all) if run >= all => format!("all {run} tests that reach the method"),
            (run, all) => format!("{run} of the {all} tests that reach the method"),
        }
    }

    /// What variants of a method do on its recorded calls, unless those cannot be counted.
    pub fn count(&mut self, target: &Target, variants: &[Variant]) -> Result<Option<Vec<Counted>>> {
        let subject = variants.iter().flat_map(|variant| &variant.changes).map(|it| format!("{:?}", it.splices));
        let subject = subject.chain([target.to_string()]).join("\n");
        let count = || self.counter.count(&self.recordings[&target.reference], variants);
        remember(self.journal, "counts", subject, &Classes::new(), count)
    }

    /// Why the behaviour check could never find a change the same. It takes milliseconds.
    pub fn objection(&mut self, target: &Target, change: &Change) -> Result<Option<String>> {
        self.checker.forbidden(self.recordings[&target.reference].module, change)
    }

    /// A quick and rough cost, for choosing among variants and never for reporting.
    pub fn rough_cost(&mut self, target: &Target, classes: &Classes) -> Result<Option<Cost>> {
        let time = || self.timer.cost(&self.recordings[&target.reference], classes);
        remember(self.journal, "rough cost", target, classes, time)
    }

    /// Like [`Self::rough_cost`], but it waits longer for the JIT.
    pub fn closer_cost(&mut self, target: &Target, classes: &Classes) -> Result<Option<Cost>> {
        let time = || self.timer.closer_cost(&self.recordings[&target.reference], classes);
        remember(self.journal, "closer cost", target, classes, time)
    }

    /// Like [`Self::rough_cost`], on the workload's calls that lead to the method.
    pub fn rough_cost_in_use(&mut self, target: &Target, change: &Change) -> Result<Option<f64>> {
        self.rest();
        let Some(workload) = &self.workload else { return Ok(None) };
        let time = || workload.rough_cost(self.workspace, (&change.before, &change.after), &target.reference);
        remember(self.journal, "rough cost in use", target, &change.after, time)
    }

    pub fn behaviour(&mut self, target: &Target, change: &Change) -> Result<Behaviour> {
        Ok(self.conclusion(target, change)?.behaviour)
    }

    pub(super) fn conclusion(&mut self, target: &Target, change: &Change) -> Result<Conclusion> {
        let Change { before, after, proved, by_rules, .. } = change;
        let key = digest(format!("{target} {proved} {by_rules} {}", digest("", before)), after);
        if let Some(known) = self.conclusions.get(&key) {
            return Ok(known.clone());
        }
        self.show("checking behaviour", Some(target));
        let check = || self.checker.check(change, &self.recordings[&target.reference], self.session.options.seed);
        let conclusion = remember(self.journal, "conclusion", &key, &Classes::new(), check)?;
        Ok(self.conclusions.entry(key).or_insert(conclusion).clone())
    }

    /// How often a variant that is meant to differ does so, on so many inputs near a method's recorded calls.
    pub fn drift(&mut self, target: &Target, variant: &Variant, inputs: usize) -> Result<Option<Drift>> {
        let (Some(recording), Some(change)) =
            (self.recordings.get(&target.reference), Change::of(self.workspace, variant, Proof::None)?)
        else {
            return Ok(None);
        };
        self.checker.drift(&change, recording, inputs, self.session.options.seed)
    }

    /// Which of some versions that pass the same tests agree, and what tells the others from the first.
    pub fn group(&mut self, versions: &[Variant], tests: &[Test], time: Duration) -> Result<Vec<Rivalry>> {
        self.show("comparing rivals", None);
        self.checker.group(versions, tests, time, self.session.options.seed)
    }

    pub(super) fn confirm(&mut self, variants: &[(&Target, &Classes)], candidates: usize) -> Result<Vec<Confirmation>> {
        let Some(&(first, classes)) = variants.first() else { return Ok(Vec::new()) };
        self.show("confirming", Some(first).filter(|_| variants.len() == 1));
        self.rest();
        let recorded = variants.iter().map(|&(target, classes)| (self.recording(target), classes)).collect_vec();
        let subject = variants.iter().map(|(target, classes)| digest(target, classes)).join(" ");
        let (started, confirm) = (Instant::now(), || measure::confirm(self.workspace, &recorded, candidates));
        remember(self.journal, "confirmations", subject, classes, confirm)
            .inspect(|_| self.confirming += started.elapsed())
    }

    pub(super) fn effect(&mut self, changes: &Changes, most_parts: usize) -> Result<Option<Effect>> {
        self.rest();
        let Some(workload) = &self.workload else { return Ok(None) };
        self.show("timing the workload", None);
        let changed = changes.methods.iter().map(|target| &target.reference).collect_vec();
        let time = || workload.effect(self.workspace, (&changes.before, &changes.after), &changed, most_parts);
        remember(self.journal, "effect", "", &changes.after, time)
    }

    pub(super) fn confirm_at_boundary(
        &mut self,
        boundary: &Boundary,
        changes: &Changes,
        candidates: usize,
    ) -> Result<Confirmation> {
        self.show("confirming at the boundary", None);
        self.rest();
        let (workspace, module) = (self.workspace, boundary.module);
        let versions = Versions { workspace, module, original: &changes.before, variant: &changes.after };
        let (started, confirm) = (Instant::now(), || versions.confirm(&boundary.workloads, candidates));
        let confirmation = remember(self.journal, "confirmation", digest("", &changes.before), &changes.after, confirm);
        confirmation.inspect(|_| self.confirming += started.elapsed())
    }
}

/// The answer that a killed run got to the same question about the same code, or else a new one.
pub(super) fn remember<T: Serialize + DeserializeOwned>(
    journal: Option<&Journal>,
    question: &str,
    subject: impl ToString,
    classes: &Classes,
    answer: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let Some(journal) = journal else { return answer() };
    journal.remember(&[question, &digest(subject, classes)], answer)
}

pub(super) fn digest(subject: impl ToString, classes: &Classes) -> String {
    short_digest(classes.values().fold(Sha256::new_with_prefix(subject.to_string()), |sum, it| sum.chain_update(&it.0)))
}
