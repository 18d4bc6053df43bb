//! How the patches of one method get their costs.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::Searcher;
use super::objective::Objective;
use crate::edit::{FileChange, Patch, Variant};
use crate::evaluate::{Outcome, TestResult, TestSet};
use crate::extend::Evaluated;
use crate::measure::Cost;
use crate::search::{CLEARLY_LOWER, Fitness, Scored};
use crate::source::syntax;
use crate::{Progress, Result};

const AS_ORIGINAL: Cost = Cost { time: 1.0, allocation: 1.0, steady: true };
const MOST_PLOTTED: usize = 2000;

pub struct Costs<'l, 'a> {
    searcher: &'l mut Searcher<'a>,
    test_set: &'l TestSet,
    deadline: Instant,
    pub evaluations_left: usize,
    pub tried: usize,
    /// The patches that no other dominates; of equals, the shortest.
    pub front: Vec<Scored>,
    /// The costs of the first patches that work.
    pub seen: Vec<Vec<f64>>,
    first_costs: HashMap<Patch, f64>,
    /// Variants with the same bytecode share an outcome, whose address therefore names the code.
    timings: HashMap<*const Outcome, (Arc<Outcome>, Option<Cost>)>,
}

impl<'l, 'a> Costs<'l, 'a> {
    pub fn new(searcher: &'l mut Searcher<'a>, test_set: &'l TestSet, time: Duration) -> Costs<'l, 'a> {
        let (evaluations_left, tried, front, seen, first_costs, timings) = Default::default();
        Costs {
            searcher,
            test_set,
            deadline: Instant::now() + time,
            evaluations_left,
            tried,
            front,
            seen,
            first_costs,
            timings,
        }
    }

    /// Step 0.
    pub fn original(&mut self) -> Result<Option<Scored>> {
        let outcome = self.searcher.judge.evaluator.evaluate(self.test_set, &[Variant::default()])?.remove(0);
        let costs = self.step(&Patch::default(), &Variant::default(), &outcome)?;
        Ok(costs.map(|costs| Scored { patch: Patch::default(), costs }))
    }

    fn step(&mut self, patch: &Patch, variant: &Variant, outcome: &Arc<Outcome>) -> Result<Option<Vec<f64>>> {
        let text = patch.stamped(&self.test_set.target.file);
        let costs = self.measure(variant, outcome)?;
        self.searcher.steps.write(self.test_set, self.tried, &text, outcome, costs.as_deref())?;
        if let Some(costs) = &costs {
            let scored = Scored { patch: patch.clone(), costs: costs.clone() };
            self.first_costs.insert(patch.clone(), scored.cost());
            self.seen.extend((self.seen.len() < MOST_PLOTTED).then(|| costs.clone()));
            let beats = |one: &Scored, other: &Scored| {
                one.dominates(other) || one.costs == other.costs && one.patch.edits.len() <= other.patch.edits.len()
            };
            if !self.front.iter().any(|known| beats(known, &scored)) {
                self.front.retain(|known| !beats(&scored, known));
                self.front.push(scored);
            }
        }
        Ok(costs)
    }

    fn measure(&mut self, variant: &Variant, outcome: &Arc<Outcome>) -> Result<Option<Vec<f64>>> {
        let works =
            if self.searcher.judge.evaluator.settings().keep_failing { outcome.compiled() } else { outcome.passed() };
        if !works {
            return Ok(None);
        }
        let timing =
            if self.searcher.is_timed() && !outcome.no_op { self.time(variant, outcome)? } else { Some(AS_ORIGINAL) };
        let (target, tests) = (&self.test_set.target, &outcome.runs[0]);
        let source = &variant.changes.first().map_or_else(|| target.file.text().to_owned(), FileChange::text);
        let cost = |objective: &Objective| match objective {
            Objective::Time => timing.map(|it| it.time),
            Objective::Allocation => timing.map(|it| it.allocation),
            Objective::Blocks => Some(Evaluated { source, tests }.blocks() as f64),
            Objective::Size => {
                let added = syntax::count_tokens(syntax::parse(source).root_node()) as f64
                    - syntax::count_tokens(target.file.tree().root_node()) as f64;
                Some(syntax::count_tokens(target.file.body_of(&target.method)) as f64 + added)
            }
            Objective::Tests => {
                let not_run = self.test_set.tests().len().saturating_sub(tests.len());
                Some(tests.iter().map(TestResult::shortfall).sum::<f64>() + not_run as f64)
            }
            Objective::Other(_, objective) => Some(objective.cost(&Evaluated { source, tests })),
        };
        Ok(self.searcher.objectives.iter().map(|objective| cost(objective).filter(|it| it.is_finite())).collect())
    }

    /// A timing that seems lower is taken twice more, and the higher counts. One within the noise counts as no change.
    fn time(&mut self, variant: &Variant, outcome: &Arc<Outcome>) -> Result<Option<Cost>> {
        if let Some((_, known)) = self.timings.get(&Arc::as_ptr(outcome)) {
            return Ok(*known);
        }
        let (judge, target) = (&mut self.searcher.judge, &self.test_set.target);
        let Ok(classes) = judge.workspace.compile(variant)? else { return Ok(None) };
        let mut cost = judge.rough_cost(target, &classes)?;
        for again in 0..2 {
            let Some(low) = cost.filter(|it| it.time < CLEARLY_LOWER) else { break };
            let floor = if again == 0 { 0.0 } else { low.time };
            cost = judge.closer_cost(target, &classes)?.map(|it| Cost { time: it.time.max(floor), ..it });
        }
        let snapped = |ratio: f64| if (CLEARLY_LOWER..CLEARLY_LOWER.recip()).contains(&ratio) { 1.0 } else { ratio };
        let timing = cost.map(|it| Cost { time: snapped(it.time), allocation: snapped(it.allocation), ..it });
        self.timings.insert(Arc::as_ptr(outcome), (outcome.clone(), timing));
        Ok(timing)
    }
}

impl Fitness for Costs<'_, '_> {
    fn costs(&mut self, patches: &[Patch]) -> Result<Vec<Option<Vec<f64>>>> {
        let target = &self.test_set.target;
        let variants = patches.iter().map(|patch| patch.apply(&target.file).variant).collect_vec();
        let outcomes = self.searcher.judge.evaluator.evaluate(self.test_set, &variants)?;
        let mut costs = Vec::new();
        for (patch, variant, outcome) in itertools::izip!(patches, &variants, &outcomes) {
            if self.allowance() == 0 {
                break;
            }
            (self.tried, self.evaluations_left) = (self.tried + 1, self.evaluations_left - 1);
            costs.push(self.step(patch, variant, outcome)?);
        }
        costs.resize(patches.len(), None);
        let counted = self.tried as f64 / (self.tried as f64 + self.evaluations_left as f64).max(1.0);
        let progress = self.searcher.judge.progress("search", Some(target));
        self.searcher.run.host.progress(&Progress { fraction: progress.fraction.max(counted), ..progress });
        Ok(costs)
    }

    fn verify(&mut self, patch: &Patch, _: f64) -> Result<Option<f64>> {
        Ok(self.first_costs.get(patch).copied())
    }

    fn allowance(&self) -> usize {
        if Instant::now() < self.deadline { self.evaluations_left } else { 0 }
    }

    fn margin(&self) -> f64 {
        if self.searcher.objectives[0].is_timed() { CLEARLY_LOWER } else { 1.0 }
    }
}
