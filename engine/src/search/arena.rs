//! One method's search, as a search algorithm sees it.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::{Fitness, Scored};
use crate::Result;
use crate::edit::{Drawer, Patch};

/// After this many draws that give nothing new, a patch counts as having no untried neighbour.
const MOST_IDLE_DRAWS: usize = 400;
/// After this many rounds in a row with no new patch, the search is over.
const MOST_IDLE_ROUNDS: usize = 10;

/// One method's search: where its patches come from, and where they are judged.
pub struct Arena<'a> {
    drawer: &'a Drawer,
    fitness: &'a mut dyn Fitness,
    rng: ChaCha8Rng,
    start: Scored,
    best: Scored,
    population: usize,
    known: HashMap<Patch, Option<Vec<f64>>>,
    exhausted: HashSet<Patch>,
    idle_rounds: usize,
}

impl<'a> Arena<'a> {
    #[doc(hidden)]
    pub fn new(
        start: Scored,
        drawer: &'a Drawer,
        fitness: &'a mut dyn Fitness,
        population: usize,
        rng: ChaCha8Rng,
    ) -> Arena<'a> {
        let known = HashMap::from([(start.patch.clone(), Some(start.costs.clone()))]);
        let (best, exhausted) = (start.clone(), HashSet::new());
        Arena { drawer, fitness, rng, start, best, population, known, exhausted, idle_rounds: 0 }
    }

    /// Where the search begins: the original, or in `improve` the method's best patch so far.
    pub fn start(&self) -> &Scored {
        &self.start
    }

    /// The cheapest patch so far by the first objective.
    pub fn best(&self) -> &Scored {
        &self.best
    }

    /// How many more new patches may be evaluated for now. Zero ends the search.
    pub fn allowance(&self) -> usize {
        if self.idle_rounds < MOST_IDLE_ROUNDS { self.fitness.allowance() } else { 0 }
    }

    /// The `population` option: how many patches to evaluate at a time.
    pub fn population(&self) -> usize {
        self.population
    }

    /// A number below `bound`, from the run's seed.
    pub fn below(&mut self, bound: usize) -> usize {
        self.rng.random_range(0..bound)
    }

    /// True with this probability, from the run's seed.
    pub fn chance(&mut self, probability: f64) -> bool {
        self.rng.random::<f64>() < probability
    }

    /// An untried patch with one edit more, or now and then one less. The same patch, if there is none.
    pub fn mutate(&mut self, patch: &Patch) -> Patch {
        for _ in 0..if self.exhausted.contains(patch) { 0 } else { MOST_IDLE_DRAWS } {
            let mut neighbour = patch.clone();
            if !patch.edits.is_empty() && self.rng.random_ratio(1, 16) {
                neighbour.edits.remove(self.below(patch.edits.len()));
            } else {
                let Some(edit) = self.drawer.draw(&mut self.rng) else { break };
                neighbour.edits.extend((!patch.edits.contains(&edit)).then_some(edit));
            }
            if !self.known.contains_key(&neighbour) {
                return neighbour;
            }
        }
        self.exhausted.insert(patch.clone());
        patch.clone()
    }

    /// The edits that both parents have, and each of their others with an even chance.
    pub fn cross(&mut self, one: &Patch, other: &Patch) -> Patch {
        let edits = one.edits.iter().chain(&other.edits).unique();
        let kept = edits.filter(|edit| one.edits.contains(edit) && other.edits.contains(edit) || self.rng.random());
        Patch { edits: kept.cloned().collect() }
    }

    /// Judges patches together, which is much quicker than one by one, and gives those that work. A patch is judged
    /// only once, and those past the allowance are left out.
    pub fn evaluate(&mut self, patches: &[Patch]) -> Result<Vec<Scored>> {
        let new = patches.iter().filter(|patch| !self.known.contains_key(patch)).unique();
        let new = new.take(self.allowance()).cloned().collect_vec();
        self.idle_rounds = if new.is_empty() { self.idle_rounds + 1 } else { 0 };
        if !new.is_empty() {
            let costs = self.fitness.costs(&new)?;
            self.known.extend(new.iter().cloned().zip(costs));
            self.advance(&new)?;
        }
        Ok(self.working(patches))
    }

    fn working(&self, patches: &[Patch]) -> Vec<Scored> {
        let scored = |patch: &Patch| Some(Scored { patch: patch.clone(), costs: self.known.get(patch)?.clone()? });
        patches.iter().unique().filter_map(scored).collect()
    }

    /// Makes the cheapest new patch that verifies the best one. Cheaper-looking patches that are left unverified get
    /// the best's cost, so that none outranks it.
    fn advance(&mut self, new: &[Patch]) -> Result<()> {
        let bar = self.best.cost() * self.fitness.margin();
        let cheaper = self.working(new).into_iter().filter(|it| it.cost() < bar);
        let mut is_found = false;
        for Scored { patch, mut costs } in cheaper.sorted_by(|one, other| one.cost().total_cmp(&other.cost())) {
            if is_found {
                costs[0] = costs[0].max(self.best.cost());
            } else if let Some(cost) = self.fitness.verify(&patch, bar)? {
                costs[0] = cost;
                (self.best, is_found) = (Scored { patch: patch.clone(), costs: costs.clone() }, true);
            }
            self.known.insert(patch, is_found.then_some(costs));
        }
        Ok(())
    }
}
