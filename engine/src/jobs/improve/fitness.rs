//! How patches of one method are judged during a search.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::finding::Improvement;
use super::improver::{Improver, weigh};
use super::subjects::Subject;
use crate::behaviour::Behaviour;
use crate::edit::Patch;
use crate::evaluate::{Outcome, TestResult, TestSet};
use crate::report::finding::Decision;
use crate::search::{Fitness, Scored};
use crate::{Progress, Result};

/// A variant that takes this many times the original's steps is not timed.
const TOO_MANY_STEPS: f64 = 1.1;
/// How many runs of the original's tests a variant is expected to cost.
const COST_OF_HANGS: u128 = 5;
const MOST_GAPS_A_METHOD: usize = 3;

pub struct MethodFitness<'l, 'a> {
    pub improver: &'l mut Improver<'a>,
    subject: &'l Subject,
    test_set: &'l TestSet,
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

impl<'l, 'a> MethodFitness<'l, 'a> {
    pub fn new(improver: &'l mut Improver<'a>, subject: &'l Subject, test_set: &'l TestSet, time: Duration) -> Self {
        let (started, evaluations_left) = (Instant::now(), improver.judge.budget.evaluations_left);
        let (deadline, timed) = (started + time, HashMap::new());
        MethodFitness {
            improver,
            subject,
            test_set,
            deadline,
            evaluations_left,
            unchecked: None,
            tried: 0,
            started,
            timed,
        }
    }

    fn test(&mut self, patches: &[Patch]) -> Result<Vec<Arc<Outcome>>> {
        let variants = patches.iter().map(|patch| patch.apply(&self.subject.target.file).variant).collect_vec();
        let outcomes = self.improver.judge.evaluator.evaluate(self.test_set, &variants)?;
        self.tried += outcomes.len();
        self.improver.facts.count(outcomes.len(), outcomes.iter().filter(|outcome| outcome.passed()).count());
        Ok(outcomes)
    }

    fn is_worth_timing(&mut self, outcome: &Arc<Outcome>) -> bool {
        let steps = |results: &[TestResult]| results.iter().map(|result| result.steps).sum::<i64>() as f64;
        outcome.passed()
            && !outcome.no_op
            && steps(&outcome.runs[0]) <= TOO_MANY_STEPS * steps(self.test_set.original())
            && self.timed.insert(Arc::as_ptr(outcome), outcome.clone()).is_none()
    }

    fn note_gap(&mut self, patch: &Patch, behaviour: Behaviour) {
        let method = self.subject.target.to_string();
        let gaps = self.improver.found.with(Decision::TestGap).filter(|gap| gap.method == method);
        let (known, note) = (gaps.map(|gap| &gap.note).collect_vec(), behaviour.to_string());
        if known.len() < MOST_GAPS_A_METHOD && !known.contains(&&note) {
            let mut gap = Improvement::of(self.subject, patch.clone()).decided(Decision::TestGap, note);
            gap.behaviour = Some(behaviour);
            gap.tested = self.improver.judge.describe(self.test_set);
            self.improver.found.findings.push(gap);
        }
    }
}

impl Fitness for MethodFitness<'_, '_> {
    fn costs(&mut self, patches: &[Patch]) -> Result<Vec<Option<Vec<f64>>>> {
        let target = &self.subject.target;
        self.evaluations_left = self.evaluations_left.saturating_sub(patches.len());
        self.improver.judge.budget.evaluations_left =
            self.improver.judge.budget.evaluations_left.saturating_sub(patches.len());
        let mut costs = Vec::new();
        for (patch, outcome) in patches.iter().zip(self.test(patches)?) {
            let is_refused = self.improver.editable.refusals.of_patch(&target.method, patch).is_some();
            let is_timed = !is_refused && Instant::now() < self.deadline && self.is_worth_timing(&outcome);
            let change = if is_timed { self.improver.compile(target, patch)? } else { None };
            let cost = change.map_or(Ok(None), |change| self.improver.judge.rough_cost(target, &change.after))?;
            costs.push(cost.map(|cost| vec![weigh(cost), cost.allocation]));
            let step = self.tried - patches.len() + costs.len();
            let verdicts = [outcome.compiled(), outcome.passed(), is_timed].map(|it| it.to_string());
            self.improver.steps.append([[target.to_string(), step.to_string(), patch.stamped(&target.file)]
                .into_iter()
                .chain(verdicts)])?;
        }
        let variants_per_second = Some(self.tried as f64 / self.started.elapsed().as_secs_f64());
        self.improver
            .run
            .host
            .progress(&Progress { variants_per_second, ..self.improver.judge.progress("searching", Some(target)) });
        Ok(costs)
    }

    fn verify(&mut self, patch: &Patch, bar: f64) -> Result<Option<f64>> {
        let target = &self.subject.target;
        if Instant::now() > self.deadline || !self.test(std::slice::from_ref(patch))?[0].passed() {
            return Ok(None);
        }
        let Some(change) = self.improver.compile(target, patch)? else { return Ok(None) };
        // The first timing was chosen for being low, so only new ones count, and the higher of two.
        let mut cost: f64 = 0.0;
        for _ in 0..2 {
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

    /// Slow tests get small helpings, so that the deadline holds although some variants hang.
    fn allowance(&self) -> usize {
        let left = self.deadline.saturating_duration_since(Instant::now()).as_nanos();
        let affordable = left.div_ceil(COST_OF_HANGS * self.test_set.original_nanos().max(1) as u128);
        self.evaluations_left.min(affordable.try_into().unwrap_or(usize::MAX))
    }
}
