//! The state of a run of improve, and the way from a promising patch to a finding.

use std::time::{Duration, Instant};

use super::finding::{Improvement, Speedup};
use super::report::Facts;
use super::subjects::Subject;
use crate::Result;
use crate::behaviour::{Behaviour, Change};
use crate::edit::Patch;
use crate::evaluate::Target;
use crate::generate::test_for_gap;
use crate::isolate::{Skipped, isolate};
use crate::judge::{Judge, Policy, Speed};
use crate::measure::{self, Cost};
use crate::propose::Editable;
use crate::report::finding::{Decision, Findings};
use crate::run::{Growing, Run};

/// A search runs no more than this of a method's tests on each variant. Delivery runs them all.
pub const SEARCH_TESTS: Duration = Duration::from_millis(700);
const RECORDED_TESTS: Duration = Duration::from_secs(2);
/// Saving every byte counts as saving this share of the time.
const WORTH_OF_ALLOCATION: f64 = 0.2;
const STEP_COLUMNS: [&str; 6] = ["Method", "Step", "Patch", "Compiled", "Passed", "Timed"];
pub const UNCONFIRMED: &str = "the budget ended before it could be confirmed";

pub struct Improver<'a> {
    pub run: &'a Run<'a>,
    pub editable: &'a Editable<'a>,
    pub judge: Judge<'a>,
    pub found: Findings<Speedup>,
    pub facts: Facts,
    pub steps: Growing,
    /// The number of confirmations is fixed before the first, since they share the risk of a false claim.
    pub planned: usize,
    confirmed: usize,
}

impl<'a> Improver<'a> {
    pub fn new(editable: &'a Editable, judge: Judge<'a>, skipped: Vec<Skipped>) -> Result<Improver<'a>> {
        let (run, found) = (editable.run, Findings::new([editable.excluded.clone(), skipped].concat()));
        let steps = Growing::create(&run.output, "steps.csv", STEP_COLUMNS)?;
        Ok(Improver { run, editable, judge, found, facts: Facts::default(), steps, planned: 0, confirmed: 0 })
    }

    /// One more run of the tests, which the budget does not pay for.
    pub fn record(&mut self, subjects: &[Subject]) -> Result<()> {
        let started = Instant::now();
        self.judge.record(subjects.iter().map(|subject| &subject.target), RECORDED_TESTS)?;
        self.judge.budget.refund(started.elapsed().min(self.judge.baseline.suite_time()));
        self.facts.count(0, 0);
        Ok(())
    }

    /// Works on one method. After a fault of ours that method is skipped, and there is no result.
    pub fn attempt<T>(
        &mut self,
        target: &Target,
        work: impl FnOnce(&mut Self) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        Ok(isolate(self.run.host, target, || work(self))?.unwrap_or_else(|failed| {
            self.found.skipped.push(failed);
            self.judge.rest();
            None
        }))
    }

    /// Adds a finding that needs no judge.
    pub fn note(&mut self, subject: &Subject, patch: Patch, decision: Decision, note: impl ToString) {
        self.found.findings.push(Improvement::of(subject, patch).decided(decision, note));
    }

    /// There is none if the patch does not compile.
    pub fn compile(&self, target: &Target, patch: &Patch) -> Result<Option<Change>> {
        Change::of(self.judge.workspace, &patch.apply(&target.file).variant, patch.is_proved())
    }

    /// A rough cost, for choosing among patches and never for reporting.
    pub fn cost(&mut self, target: &Target, change: &Change) -> Result<Option<f64>> {
        Ok(self.judge.closer_cost(target, &change.after)?.map(weigh))
    }

    pub fn confirmation_time(&self, target: &Target) -> Duration {
        measure::estimate(self.judge.recording(target), self.planned)
    }

    /// The first is always made: a budget too small for one could never find anything.
    pub fn can_confirm(&self, target: &Target) -> bool {
        self.confirmed < self.planned
            && (self.confirmed == 0 || self.confirmation_time(target) <= self.judge.budget.left())
    }

    /// Has a patch judged, and puts the finding on disk at once. Gives whether it is accepted.
    pub fn propose(&mut self, subject: &Subject, patch: Patch) -> Result<bool> {
        let mut finding = Improvement::of(subject, patch);
        if let Some(why) = self.editable.refusals.of_patch(&subject.target.method, &finding.patch) {
            finding.decide(Decision::Rejected, why);
        } else if self.can_confirm(&subject.target) {
            finding.take_evidence(self.judge.judge(finding.proposal(), self.policy())?);
            self.confirmed += usize::from(finding.confirmation.is_some());
        } else {
            finding.decide(Decision::Unmeasured, UNCONFIRMED);
        }
        let is_rival = |it: &&mut Improvement| it.decision == Decision::Accepted && it.method == finding.method;
        let earlier = self.found.findings.iter_mut().find(is_rival);
        if let Some(earlier) =
            earlier.filter(|_| finding.decision != Decision::Rejected && finding.confirmation.is_some())
        {
            if !finding.beats(earlier) {
                finding.decide(Decision::Rejected, "no better than the accepted patch for this method");
            } else if finding.decision == Decision::Accepted {
                earlier.decide(Decision::Rejected, "a faster patch for this method took its place");
            }
        }
        let is_accepted = finding.decision == Decision::Accepted;
        if let Some(confirmation) = finding.confirmation.as_ref().filter(|_| is_accepted) {
            self.run.host.info(&format!("Confirmed {}: {confirmation}.", finding.method));
            match measure::benchmark(self.judge.workspace, self.judge.recording(&subject.target))? {
                Ok(benchmark) => finding.benchmark = Some(benchmark),
                Err(why) => finding.no_benchmark = Some(why),
            }
        }
        self.found.findings.push(finding);
        self.write().map(|()| is_accepted)
    }

    /// Delivers the accepted patches, and writes a test for each test gap.
    pub fn finish(&mut self) -> Result<()> {
        self.write()?;
        let policy = self.policy();
        self.found.deliver(self.run, &mut self.judge, policy)?;
        let company = if self.found.with(Decision::Accepted).count() > 1 {
            "together with the other accepted patches "
        } else {
            ""
        };
        for finding in self.found.findings.iter_mut().filter(|it| it.decision == Decision::Accepted) {
            finding.tested = format!("{company}{}", self.found.tested);
        }
        self.write()?;
        self.close_test_gaps()?;
        self.found.complete = true;
        self.write().map(|()| self.conclude())
    }

    fn policy(&self) -> Policy {
        let speed = Speed::Gain { candidates: self.planned };
        Policy { quick_tests: Some(SEARCH_TESTS), same_behaviour: true, speed, benchmarks: true, ..Policy::LENIENT }
    }

    /// Each test has a folder named after its patch, since the tests of one class share a name.
    fn close_test_gaps(&mut self) -> Result<()> {
        self.judge.rest();
        for gap in self.found.findings.iter_mut().filter(|it| it.decision == Decision::TestGap) {
            let (Some(Behaviour::Differs(difference)), Some(patch)) = (&gap.behaviour, &gap.patch_file) else {
                continue;
            };
            let Ok(classes) = self.judge.workspace.compile(&gap.variant)? else { continue };
            self.judge.show("writing a test", Some(&gap.target));
            let tools = (self.judge.workspace, &self.judge.baseline, &mut self.judge.evaluator);
            if let Some((class, source)) = test_for_gap(self.run, tools, &gap.target, (&classes, &difference.input))? {
                let file = format!("{}/{class}.java", patch.trim_end_matches(".patch"));
                self.run.output.write(&file, &source)?;
                (gap.test_file, gap.test_source) = (Some(file), source);
            }
        }
        Ok(())
    }
}

pub fn weigh(Cost { time, allocation, .. }: Cost) -> f64 {
    time * (1.0 - WORTH_OF_ALLOCATION * (1.0 - allocation.min(1.0)))
}
