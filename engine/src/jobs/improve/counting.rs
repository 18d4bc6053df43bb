//! Scores the patches of one method by their counted work on its recorded calls. Only those that save work are tested.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::fitness::TimedFitness;
use super::improver::weigh;
use super::rewriting::PROMISING;
use crate::Result;
use crate::edit::Patch;
use crate::measure::{Count, Counted};
use crate::search::{Fitness, Scored};

/// A batch should take about this long, so that the deadline holds.
const BATCH_TIME: Duration = Duration::from_secs(1);
const FIRST_BATCH: usize = 32;
/// A saving that was counted before the deadline may still be checked for this long.
const GRACE: Duration = Duration::from_secs(6);

pub struct CountedFitness<'f, 'l, 'a> {
    timed: &'f mut TimedFitness<'l, 'a>,
    /// The count and the rough time of the patch that was last verified.
    pub verified: (f64, f64),
    known: HashMap<Patch, f64>,
    batch: usize,
}

impl<'f, 'l, 'a> CountedFitness<'f, 'l, 'a> {
    /// Also gives the start with its counted costs. There is neither if the method's calls cannot be counted.
    pub fn new(timed: &'f mut TimedFitness<'l, 'a>, start: &Scored) -> Result<Option<(Self, Scored)>> {
        let mut fitness = CountedFitness { timed, verified: (1.0, 1.0), known: HashMap::new(), batch: FIRST_BATCH };
        let Counted::Costs(count) = fitness.count(std::slice::from_ref(&start.patch))?[0] else { return Ok(None) };
        fitness.verified = (cost_of(count), start.cost());
        Ok(Some((fitness, Scored { patch: start.patch.clone(), costs: vec![cost_of(count), count.allocation] })))
    }

    fn count(&mut self, patches: &[Patch]) -> Result<Vec<Counted>> {
        let variants = self.timed.variants(patches);
        let counted = self.timed.improver.judge.count(&self.timed.subject.target, &variants)?;
        Ok(counted.unwrap_or_else(|| vec![Counted::Broken; patches.len()]))
    }

    /// A patch that the check of behaviour must refuse is worth no test, unless it is the best of its kind.
    fn is_hopeless(&mut self, patch: &Patch, cost: f64) -> Result<bool> {
        let (target, improver) = (&self.timed.subject.target, &mut *self.timed.improver);
        if self.timed.unchecked.as_ref().is_none_or(|known| cost < known.cost() * PROMISING) {
            return Ok(false);
        }
        let Some(change) = improver.compile(target, patch)? else { return Ok(true) };
        Ok(improver.judge.objection(target, &change)?.is_some())
    }
}

impl Fitness for CountedFitness<'_, '_, '_> {
    fn costs(&mut self, patches: &[Patch]) -> Result<Vec<Option<Vec<f64>>>> {
        let started = Instant::now();
        let counted = self.count(patches)?;
        let time = self.timed.deadline.saturating_duration_since(Instant::now()).min(BATCH_TIME);
        self.batch = (patches.len() as f64 * time.div_duration_f64(started.elapsed())).max(FIRST_BATCH as f64) as usize;
        let verdict = |it: &Counted| [*it != Counted::DoesNotCompile, matches!(it, Counted::Costs(_)), false];
        self.timed.log(patches, &counted.iter().map(verdict).collect_vec(), started)?;
        let costs = patches.iter().zip(counted).map(|(patch, counted)| match counted {
            Counted::Costs(count) if !self.timed.is_refused(patch) => {
                self.known.insert(patch.clone(), cost_of(count));
                Some(vec![cost_of(count), count.allocation])
            }
            _ => None,
        });
        Ok(costs.collect())
    }

    /// A count is no time, so the time must fall as clearly as the count had to.
    fn verify(&mut self, patch: &Patch, bar: f64) -> Result<Option<f64>> {
        if Instant::now() > self.timed.deadline + GRACE {
            return Ok(None);
        }
        if !self.known.contains_key(patch)
            && let Counted::Costs(count) = self.count(std::slice::from_ref(patch))?[0]
        {
            self.known.insert(patch.clone(), cost_of(count));
        }
        let Some(&cost) = self.known.get(patch).filter(|&&cost| cost < bar) else { return Ok(None) };
        let (last_count, last_time) = self.verified;
        // A patch that only has to hold its ground does as much work as before, which a timing could only blur.
        let time_bar = if bar > last_count { PROMISING } else { (last_time * bar / last_count).min(PROMISING) };
        let time = if self.is_hopeless(patch, cost)? { None } else { self.timed.check(patch, time_bar, 1)? };
        Ok(time.map(|time| {
            self.verified = (cost, time);
            cost
        }))
    }

    fn allowance(&self) -> usize {
        if Instant::now() < self.timed.deadline { self.batch.min(self.timed.evaluations_left) } else { 0 }
    }
}

fn cost_of(Count { work, allocation }: Count) -> f64 {
    weigh(work, allocation)
}
