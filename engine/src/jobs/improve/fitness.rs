//! Scores the patches of one method by its tests and by rough timings.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::finding::Improvement;
use super::improver::{Improver, SEARCH_TESTS, weigh};
use super::subjects::Subject;
use crate::behaviour::Behaviour;
use crate::edit::{Patch, Variant};
use crate::evaluate::{Outcome, TestResult, TestSet};
use crate::report::finding::Decision;
use crate::search::{Fitness, Scored};
use crate::{Progress, Result};

/// A variant that takes this many times the original's steps is not timed.
const TOO_MANY_STEPS: f64 = 1.1;
/// How many runs of the original's tests a variant is expected to cost.
const COST_OF_HANGS: u128 = 5;
const MOST_AT_ONCE: u128 = 64;
const MOST_GAPS_A_METHOD: usize = 3;

pub struct TimedFitness<'l, 'a> {
    pub improver: &'l mut Improver<'a>,
    pub subject: &'l Subject,
    /// It is prepared when a test first has to run.
    test_set: Option<TestSet>,
    pub deadline: Instant,
    pub evaluations_left: usize,
    /// The cheapest patch that could not be checked, which is never built upon.
    pub unchecked: Option<Scored>,
    pub tried: usize,
    started: Instant,
    /// Variants with the same bytecode share an outcome, whose address therefore names the code. Holding the outcome
    /// keeps the address from being reused.
    timed: HashMap<*const Outcome, Arc<Outcome>>,
}

impl<'l, 'a> TimedFitness<'l, 'a> {
    pub fn new(improver: &'l mut Improver<'a>, subject: &'l Subject, time: Duration) -> Self {
        let (started, evaluations_left) = (Instant::now(), improver.judge.budget.evaluations_left);
        let (deadline, timed) = (started + time, HashMap::new());
        TimedFitness {
            improver,
            subject,
            test_set: None,
            deadline,
            evaluations_left,
            unchecked: None,
            tried: 0,
            started,
            timed,
        }
    }

    pub fn test_set(&mut self) -> Result<&TestSet> {
        let known = self.test_set.take();
        let test_set = known.map_or_else(|| self.improver.judge.test_set(&self.subject.target, SEARCH_TESTS), Ok)?;
        Ok(self.test_set.insert(test_set))
    }

    fn test(&mut self, patches: &[Patch]) -> Result<Vec<Arc<Outcome>>> {
        let test_set = self.test_set.as_ref().expect("callers see first whether it is usable");
        self.improver.judge.evaluator.evaluate(test_set, &self.variants(patches))
    }

    pub fn variants(&self, patches: &[Patch]) -> Vec<Variant> {
        patches.iter().map(|patch| patch.apply(&self.subject.target.file).variant).collect()
    }

    pub fn is_refused(&self, patch: &Patch) -> bool {
        self.improver.editable.refusals.of_patch(&self.subject.target.method, patch).is_some()
    }

    /// Counts and logs patches, each with whether it compiled, passed and was timed.
    pub fn log(&mut self, patches: &[Patch], verdicts: &[[bool; 3]], started: Instant) -> Result<()> {
        let (target, improver) = (&self.subject.target, &mut *self.improver);
        let rows = patches.iter().zip(verdicts).zip(self.tried + 1..).map(|((patch, verdicts), step)| {
            let names = [target.to_string(), step.to_string(), patch.stamped(&target.file)];
            names.into_iter().chain(verdicts.map(|it| it.to_string()))
        });
        improver.steps.append(rows)?;
        self.tried += patches.len();
        improver.facts.seconds.trying += started.elapsed().as_secs_f64();
        self.evaluations_left = self.evaluations_left.saturating_sub(patches.len());
        improver.judge.budget.evaluations_left = improver.judge.budget.evaluations_left.saturating_sub(patches.len());
        improver.facts.count(patches.len(), verdicts.iter().filter(|[_, passed, _]| *passed).count());
        let variants_per_second = Some(self.tried as f64 / self.started.elapsed().as_secs_f64());
        improver
            .run
            .host
            .progress(&Progress { variants_per_second, ..improver.judge.progress("searching", Some(target)) });
        Ok(())
    }

    /// Gives the highest of so many timings, if all are below `bar`, and the patch passes its tests and behaves the same.
    pub fn check(&mut self, patch: &Patch, bar: f64, timings: usize) -> Result<Option<f64>> {
        let target = &self.subject.target;
        if self.test_set()?.unusable().is_some() || !self.test(std::slice::from_ref(patch))?[0].passed() {
            return Ok(None);
        }
        let Some(change) = self.improver.compile(target, patch)? else { return Ok(None) };
        let mut cost: f64 = 0.0;
        for _ in 0..timings {
            let Some(again) = self.improver.cost(target, &change)?.filter(|&cost| cost < bar) else { return Ok(None) };
            cost = cost.max(again);
        }
        match self.improver.judge.behaviour(target, &change)? {
            Behaviour::Same { .. } => return Ok(Some(cost)),
            differs @ Behaviour::Differs { .. } => self.note_gap(patch, differs),
            Behaviour::Unchecked { .. } if self.unchecked.as_ref().is_none_or(|known| cost < known.cost()) => {
                self.unchecked = Some(Scored::new(patch.clone(), cost));
            }
            Behaviour::Unchecked { .. } => {}
        }
        Ok(None)
    }

    fn is_worth_timing(&mut self, outcome: &Arc<Outcome>) -> bool {
        let steps = |results: &[TestResult]| results.iter().map(|result| result.steps).sum::<i64>() as f64;
        outcome.passed()
            && !outcome.no_op
            && self.test_set.iter().all(|it| steps(&outcome.runs[0]) <= TOO_MANY_STEPS * steps(it.original()))
            && self.timed.insert(Arc::as_ptr(outcome), outcome.clone()).is_none()
    }

    fn note_gap(&mut self, patch: &Patch, behaviour: Behaviour) {
        let method = self.subject.target.to_string();
        let gaps = self.improver.found.with(Decision::TestGap).filter(|gap| gap.method == method);
        let (known, note) = (gaps.map(|gap| &gap.note).collect_vec(), behaviour.to_string());
        if known.len() < MOST_GAPS_A_METHOD && !known.contains(&&note) {
            let mut gap = Improvement::of(self.subject, patch.clone()).decided(Decision::TestGap, note);
            gap.behaviour = Some(behaviour);
            gap.tested = self.test_set.iter().map(|it| self.improver.judge.describe(it)).collect();
            self.improver.found.findings.push(gap);
        }
    }
}

impl Fitness for TimedFitness<'_, '_> {
    fn costs(&mut self, patches: &[Patch]) -> Result<Vec<Option<Vec<f64>>>> {
        let (target, mut costs, mut verdicts) = (&self.subject.target, Vec::new(), Vec::new());
        let started = Instant::now();
        for (patch, outcome) in patches.iter().zip(self.test(patches)?) {
            let is_timed = !self.is_refused(patch) && Instant::now() < self.deadline && self.is_worth_timing(&outcome);
            let change = if is_timed { self.improver.compile(target, patch)? } else { None };
            let cost = change.map_or(Ok(None), |change| self.improver.judge.rough_cost(target, &change.after))?;
            costs.push(cost.map(|cost| vec![weigh(cost.time, cost.allocation), cost.allocation]));
            verdicts.push([outcome.compiled(), outcome.passed(), is_timed]);
        }
        self.log(patches, &verdicts, started).map(|()| costs)
    }

    /// The first timing was chosen for being low, so only new ones count, and the higher of two.
    fn verify(&mut self, patch: &Patch, bar: f64) -> Result<Option<f64>> {
        if Instant::now() > self.deadline { Ok(None) } else { self.check(patch, bar, 2) }
    }

    /// Slow tests get small helpings, so that the deadline holds although some variants hang.
    fn allowance(&self) -> usize {
        let left = self.deadline.saturating_duration_since(Instant::now()).as_nanos();
        let each = self.test_set.as_ref().map_or(1, |test_set| test_set.original_nanos().max(1)) as u128;
        self.evaluations_left.min(left.div_ceil(COST_OF_HANGS * each).min(MOST_AT_ONCE) as usize)
    }
}
