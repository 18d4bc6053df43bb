//! GenProg's search: short runs of genetic programming, each in a method that is drawn by its suspicion.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::time::Instant;

use itertools::{Itertools, izip};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::predicates::share;
use super::{Case, DistanceModel, Predicates, RunMode, Tester, Tests, sampling};
use crate::Result;
use crate::edit::{Drawer, Patch};
use crate::options::TestSampling::{self, Covering, Full, Impact, Random, TimeAware};
use crate::search::{Arena, Fitness, GeneticProgramming, Scored, Search, minimise};

/// These edits are drawn unless the option `edits` names others.
pub const DONOR_EDITS: &str = "AWARE_STATEMENT,AWARE_MoveStatement";
const GENERATIONS: usize = 5;
/// The failing tests together weigh this many times the passing ones together.
const FAILING_WEIGHT: f64 = 2.0;
/// Only a variant that passes everything has this cost.
const REPAIRED: f64 = 0.0;

/// How variants are scored.
#[derive(Clone, Debug)]
pub enum Guide {
    Tests(TestSampling),
    Predicates(DistanceModel),
}

#[derive(Clone, Copy)]
pub struct Limit {
    pub variants: usize,
    pub deadline: Option<Instant>,
}

pub struct Evolution<'c> {
    /// How many different patches have been tried.
    pub variants: usize,
    case: &'c Case,
    open: Tests,
    guide: Guide,
    population: usize,
    rng: ChaCha8Rng,
    /// The suspects that may still have untried patches.
    unexhausted: Vec<usize>,
    drawers: HashMap<usize, Drawer>,
    memories: BTreeMap<usize, Memory>,
}

/// What the turns of one suspect have learnt.
#[derive(Default)]
struct Memory {
    costs: HashMap<Patch, Option<f64>>,
    best: Option<Scored>,
    predicates: Option<Predicates>,
}

impl<'c> Evolution<'c> {
    /// `open` holds the failing tests to mend.
    pub fn new(case: &'c Case, open: Tests, guide: Guide, population: usize, seed: u64) -> Evolution<'c> {
        let unexhausted = (0..case.suspects.len()).filter(|&it| case.suspicion_of(it, &open).failing > 0).collect();
        let rng = ChaCha8Rng::seed_from_u64(seed);
        Evolution {
            variants: 0,
            case,
            open,
            guide,
            population,
            rng,
            unexhausted,
            drawers: HashMap::new(),
            memories: BTreeMap::new(),
        }
    }

    /// Draws a suspect by its suspicion, unless none has anything left to try.
    pub fn next_suspect(&mut self) -> Option<usize> {
        let weight = |&suspect: &usize| self.case.suspicion_of(suspect, &self.open).ochiai.powi(4);
        self.unexhausted.choose_weighted(&mut self.rng, weight).ok().copied()
    }

    /// The best patch so far of each suspect.
    pub fn leaders(&self) -> impl Iterator<Item = (usize, &Patch)> {
        self.memories.iter().filter_map(|(&suspect, memory)| Some((suspect, &memory.best.as_ref()?.patch)))
    }

    /// Runs a few generations, from the original or from the suspect's best patch. Gives a minimal patch with which
    /// every test that reaches the suspect passes, other than failing ones that are not open.
    pub fn turn(
        &mut self,
        suspect: usize,
        tester: &mut dyn Tester,
        limit: Limit,
        new_drawer: impl FnOnce() -> Result<Drawer>,
    ) -> Result<Option<Patch>> {
        let (case, memory) = (self.case, self.memories.entry(suspect).or_default());
        let drawer = match self.drawers.entry(suspect) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(new_drawer()?.weighted(case.weighted_path(suspect, &self.open))),
        };
        if matches!(self.guide, Guide::Predicates(_)) && memory.predicates.is_none() {
            memory.predicates = Some(Predicates::observe(case, suspect, &self.open, tester)?);
        }
        let resumed = memory.best.clone().filter(|_| self.rng.random());
        let [for_arena, rng] = [(); 2].map(|()| ChaCha8Rng::seed_from_u64(self.rng.random()));
        let (failing, guide) = (&case.suspects[suspect].tests & &self.open, &self.guide);
        let patches_left = GENERATIONS * self.population;
        let mut scorer = Scorer { case, suspect, failing, guide, tester, memory, rng, limit, patches_left, tried: 0 };
        let start = match resumed {
            Some(best) => best,
            None => Scored::new(Patch::default(), scorer.cost_of_original()?),
        };
        let mut arena = Arena::new(start, drawer, &mut scorer, self.population, for_arena);
        GeneticProgramming.run(&mut arena)?;
        let mut best = arena.best().clone();
        self.variants += scorer.tried;
        if scorer.tried == 0 {
            self.unexhausted.retain(|&other| other != suspect);
        }
        if best.cost() > REPAIRED {
            if !best.patch.edits.is_empty() && memory.best.as_ref().is_none_or(|known| best.cost() < known.cost()) {
                memory.best = Some(best);
            }
            return Ok(None);
        }
        // Dropping one edit may make another needless, so minimising is repeated.
        for _ in 1..best.patch.edits.len() {
            best = minimise(best, &mut scorer)?;
        }
        // Should a later check refuse the repair, it is not found again.
        memory.costs.values_mut().filter(|cost| **cost == Some(REPAIRED)).for_each(|cost| *cost = None);
        Ok(Some(best.patch))
    }
}

/// The fitness function of one turn, which scores patches to one suspect by the guide.
struct Scorer<'a> {
    case: &'a Case,
    suspect: usize,
    failing: Tests,
    guide: &'a Guide,
    tester: &'a mut dyn Tester,
    memory: &'a mut Memory,
    rng: ChaCha8Rng,
    limit: Limit,
    patches_left: usize,
    tried: usize,
}

impl Scorer<'_> {
    fn cost_of_original(&mut self) -> Result<f64> {
        let by_model = if self.memory.predicates.is_some() { self.score(&[&Patch::default()])?[0] } else { None };
        Ok(by_model.unwrap_or(cost_of_shares(0.0, 1.0)))
    }

    /// Scores each patch on a subset of the tests. One that passes its subset is then run on all the tests that count.
    fn score(&mut self, patches: &[&Patch]) -> Result<Vec<Option<f64>>> {
        let subsets = self.subsets(patches);
        let (first, second) = match self.guide {
            Guide::Predicates(_) => (RunMode::Predicates, RunMode::FailFast),
            Guide::Tests(Covering) => (RunMode::FailFast, RunMode::FailFast),
            Guide::Tests(_) => (RunMode::Whole, RunMode::Whole),
        };
        let passing = match self.guide {
            Guide::Tests(Full | Random | TimeAware) => self.case.passing(),
            _ => self.case.passing_in(self.suspect),
        };
        let trials = patches.iter().copied().zip(&subsets).collect_vec();
        let all_outcomes = self.tester.run(self.suspect, first, &trials)?;
        let mut costs = Vec::new();
        for (patch, subset, test_outcomes) in izip!(patches, &subsets, all_outcomes) {
            let Some(test_outcomes) = test_outcomes else {
                costs.push(None);
                continue;
            };
            let (mut asked, mut passed) = (subset.clone(), test_outcomes.passed());
            if passed.is_superset(subset) && !subset.is_disjoint(&self.failing) {
                asked = &(&asked | &passing) | &self.failing;
                if asked != *subset {
                    passed = self
                        .tester
                        .run_each(self.suspect, second, &[patch], &asked)?
                        .remove(0)
                        .unwrap_or_default()
                        .passed();
                }
            }
            costs.push(Some(match (self.guide, &self.memory.predicates) {
                _ if passed.is_superset(&asked) && passed.is_superset(&self.failing) => REPAIRED,
                (Guide::Predicates(model), Some(it)) => {
                    model.distance(&it.features(self.case, patch, &test_outcomes)).exp()
                }
                _ => self.cost_by_tests(&asked, &passed),
            }));
        }
        Ok(costs)
    }

    fn subsets(&mut self, patches: &[&Patch]) -> Vec<Tests> {
        let (case, failing) = (self.case, &self.failing);
        let same = |tests: Tests| vec![tests; patches.len()];
        match self.guide {
            Guide::Predicates(_) => same(self.memory.predicates.iter().flat_map(Predicates::tests).collect()),
            Guide::Tests(Full) => same(failing | &case.passing()),
            Guide::Tests(Covering) => same(failing.clone()),
            Guide::Tests(TimeAware) => same(failing | &sampling::time_aware(case, &mut self.rng)),
            Guide::Tests(Random) => patches.iter().map(|_| failing | &sampling::random(case, &mut self.rng)).collect(),
            Guide::Tests(Impact) => {
                let counted = failing | &case.passing_in(self.suspect);
                patches.iter().map(|patch| &case.suspects[self.suspect].impact(patch) & &counted).collect()
            }
        }
    }

    fn cost_by_tests(&self, asked: &Tests, passed: &Tests) -> f64 {
        let asked_passing = asked - &self.failing;
        let broken = (&asked_passing - passed).len();
        let kept = match self.guide {
            // A test that cannot be affected passes as before.
            Guide::Tests(Impact) => 1.0 - share(broken, self.case.passing().len()),
            // A test that was not reached earns nothing.
            Guide::Tests(Covering) => share(asked_passing.len() - broken, asked_passing.len()),
            _ => 1.0 - share(broken, asked_passing.len()),
        };
        cost_of_shares(share((&self.failing & passed).len(), self.failing.len()), kept)
    }
}

/// A variant's cost, from the shares of the failing and of the passing tests that pass on it.
pub fn cost_of_shares(mended: f64, kept: f64) -> f64 {
    1.0 - (FAILING_WEIGHT * mended + kept) / (FAILING_WEIGHT + 1.0)
}

impl Fitness for Scorer<'_> {
    fn costs(&mut self, patches: &[Patch]) -> Result<Vec<Option<Vec<f64>>>> {
        let new = patches.iter().filter(|patch| !self.memory.costs.contains_key(patch)).collect_vec();
        if !new.is_empty() {
            let costs = self.score(&new)?;
            self.tried += new.len();
            self.memory.costs.extend(new.into_iter().cloned().zip(costs));
        }
        let costs = patches.iter().map(|patch| self.memory.costs[patch]).collect_vec();
        let is_repaired = costs.contains(&Some(REPAIRED));
        self.patches_left = if is_repaired { 0 } else { self.patches_left.saturating_sub(patches.len()) };
        Ok(costs.into_iter().map(|cost| cost.map(|cost| vec![cost])).collect())
    }

    fn verify(&mut self, patch: &Patch, bar: f64) -> Result<Option<f64>> {
        if !self.memory.costs.contains_key(patch) {
            self.costs(std::slice::from_ref(patch))?;
        }
        Ok(self.memory.costs[patch].filter(|&cost| cost <= bar))
    }

    fn allowance(&self) -> usize {
        let is_late = self.limit.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        if is_late { 0 } else { self.patches_left.min(self.limit.variants.saturating_sub(self.tried)) }
    }

    fn margin(&self) -> f64 {
        1.0
    }
}
