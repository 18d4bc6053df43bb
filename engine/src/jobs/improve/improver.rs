//! The state of a run of improve, and the way from a promising patch to a finding.

use std::collections::HashMap;
use std::mem;
use std::time::{Duration, Instant};

use super::finding::{Improvement, Speedup};
use super::report::Facts;
use super::subjects::Subject;
use crate::Result;
use crate::behaviour::{Behaviour, Change, Proof};
use crate::edit::Patch;
use crate::evaluate::Target;
use crate::generate::test_for_gap;
use crate::isolate::{Skipped, isolate};
use crate::judge::{Judge, Policy, Speed};
use crate::jvm::MethodRef;
use crate::measure;
use crate::propose::Editable;
use crate::report::finding::{Decision, Findings};
use crate::run::{Growing, Run};
use crate::search::Scored;

/// A search runs no more than this of a method's tests on each variant. Delivery runs them all.
pub const SEARCH_TESTS: Duration = Duration::from_millis(700);
const RECORDED_TESTS: Duration = Duration::from_secs(2);
/// Saving every byte counts as saving this share of the time.
const WORTH_OF_ALLOCATION: f64 = 0.2;
const STEP_COLUMNS: [&str; 6] = ["Method", "Step", "Patch", "Compiled", "Passed", "Timed"];
/// So many patches share their JVMs. An interrupted run loses no more than these.
const MOST_PENDING: usize = 10;
const UNCONFIRMED: &str = "the budget ended before it could be confirmed";

pub struct Improver<'a> {
    pub run: &'a Run<'a>,
    pub editable: &'a Editable<'a>,
    pub judge: Judge<'a>,
    pub found: Findings<Speedup>,
    pub facts: Facts,
    pub steps: Growing,
    /// The number of confirmations is fixed before the first, since they share the risk of a false claim.
    pub planned: usize,
    /// Each method's accepted patch, with its rough cost.
    pub accepted: HashMap<MethodRef, Scored>,
    confirmed: usize,
    /// The patches that wait to be judged together, with their rough costs.
    pending: Vec<(Improvement, f64)>,
}

impl<'a> Improver<'a> {
    pub fn new(editable: &'a Editable, judge: Judge<'a>, skipped: Vec<Skipped>) -> Result<Improver<'a>> {
        let (run, found) = (editable.run, Findings::new([editable.excluded.clone(), skipped].concat()));
        let steps = Growing::create(&run.output, "steps.csv", STEP_COLUMNS)?;
        let (facts, accepted, pending) = Default::default();
        Ok(Improver { run, editable, judge, found, facts, steps, planned: 0, accepted, confirmed: 0, pending })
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
        what: impl ToString,
        work: impl FnOnce(&mut Self) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        Ok(isolate(self.run.host, what.to_string(), || work(self))?.unwrap_or_else(|failed| {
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
        Change::of(self.judge.workspace, &patch.apply(&target.file).variant, Proof::of(patch))
    }

    /// A rough cost, for choosing among patches and never for reporting.
    pub fn cost(&mut self, target: &Target, change: &Change) -> Result<Option<f64>> {
        Ok(self.judge.closer_cost(target, &change.after)?.map(|cost| weigh(cost.time, cost.allocation)))
    }

    /// What is left of the budget once the pending patches, and one more of this method, have been judged.
    pub fn spare_time(&self, target: &Target) -> Duration {
        let targets = self.pending.iter().map(|(finding, _)| &finding.target).chain([target]);
        let needed = targets.map(|target| measure::estimate(self.judge.recording(target), self.planned));
        self.judge.budget.left().saturating_sub(needed.sum())
    }

    /// The first is always made: a budget too small for one could never find anything.
    pub fn can_confirm(&self, target: &Target) -> bool {
        let taken = self.confirmed + self.pending.len();
        taken == 0 || taken < self.planned && !self.spare_time(target).is_zero()
    }

    /// Puts a patch among those to judge. Time was kept for it when work on its method began.
    pub fn propose(&mut self, subject: &Subject, Scored { patch, costs }: Scored) -> Result<()> {
        if let Some(why) = self.editable.refusals.of_patch(&subject.target.method, &patch) {
            self.note(subject, patch, Decision::Rejected, why);
        } else if self.confirmed + self.pending.len() < self.planned {
            self.pending.push((Improvement::of(subject, patch), costs[0]));
        } else {
            self.note(subject, patch, Decision::Unmeasured, UNCONFIRMED);
        }
        if self.pending.len() < MOST_PENDING { Ok(()) } else { self.judge_pending() }
    }

    /// Puts the findings on disk at once.
    pub fn judge_pending(&mut self) -> Result<()> {
        self.judge_pending_by(self.policy())
    }

    pub fn judge_pending_by(&mut self, policy: Policy) -> Result<()> {
        let pending = mem::take(&mut self.pending);
        if pending.is_empty() {
            return Ok(());
        }
        let proposals = pending.iter().map(|(finding, _)| finding.proposal()).collect();
        let together = isolate(self.run.host, "judging patches together", || self.judge.judge_each(proposals, policy))?;
        let mut judgements = together.unwrap_or_default().into_iter();
        for (mut finding, cost) in pending {
            // After a fault of ours each is judged alone, so that the fault costs only its own method.
            let alone = |it: &mut Self| it.judge.judge(finding.proposal(), policy).map(Some);
            let judgement =
                judgements.next().map_or_else(|| self.attempt(&finding.target, alone), |it| Ok(Some(it)))?;
            if let Some(judgement) = judgement {
                finding.take_evidence(judgement);
                self.settle(finding, cost)?;
            }
        }
        self.write()
    }

    /// A method keeps only its best patch.
    fn settle(&mut self, mut finding: Improvement, cost: f64) -> Result<()> {
        self.confirmed += usize::from(finding.confirmation.is_some());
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
            let gain = if confirmation.verdict == measure::Verdict::Leaner { " to allocate less" } else { "" };
            self.run.host.info(&format!("Confirmed {}{gain}: {confirmation}.", finding.method));
            self.accepted.insert(finding.target.reference.clone(), Scored::new(finding.patch.clone(), cost));
            match measure::benchmark(self.judge.workspace, self.judge.recording(&finding.target))? {
                Ok(benchmark) => finding.benchmark = Some(benchmark),
                Err(why) => finding.no_benchmark = Some(why),
            }
        }
        self.found.findings.push(finding);
        Ok(())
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

    pub fn policy(&self) -> Policy {
        let (quick_tests, speed, candidates) = (Some(SEARCH_TESTS), Speed::Gain, self.planned);
        Policy { quick_tests, same_behaviour: true, speed, candidates, benchmarks: true, ..Policy::LENIENT }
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

/// Joins a time or a count of work, and an allocation, which are multiples of the original's.
pub fn weigh(time: f64, allocation: f64) -> f64 {
    time * (1.0 - WORTH_OF_ALLOCATION * (1.0 - allocation.min(1.0)))
}
