use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::{CLEARLY_LOWER, Fitness, Scored, Search};
use crate::Result;
use crate::edit::{Drawer, Edit, Patch};

/// Neighbours are judged together, since one compile serves them all.
const NEIGHBOURS: usize = 32;
/// After this many draws that give nothing new, the neighbourhood counts as exhausted.
const MAX_IDLE_DRAWS: usize = 2000;
const LEAST_FAVOUR: f64 = 0.1;

/// Hill climbing: adds or removes one edit at a time. It remembers, from method to method, which operators pay.
#[derive(Default)]
pub struct LocalSearch {
    records: HashMap<&'static str, Record>,
}

#[derive(Default)]
struct Record {
    measured: f64,
    cheaper: f64,
}

impl Search for LocalSearch {
    fn run(
        &mut self,
        start: Scored,
        drawer: &Drawer,
        fitness: &mut dyn Fitness,
        rng: &mut ChaCha8Rng,
    ) -> Result<Scored> {
        let mut best = start;
        let mut tried = HashSet::from([best.patch.clone()]);
        loop {
            let count = NEIGHBOURS.min(fitness.allowance());
            let (neighbours, added): (Vec<_>, Vec<_>) =
                self.neighbours(&best.patch, count, drawer, &mut tried, rng).into_iter().unzip();
            if neighbours.is_empty() {
                return Ok(best);
            }
            let bar = best.cost * CLEARLY_LOWER;
            let costs = fitness.costs(&neighbours)?;
            for (operator, cost) in added.into_iter().zip(&costs).filter_map(|(operator, cost)| operator.zip(*cost)) {
                let record = self.records.entry(operator).or_default();
                record.measured += 1.0;
                record.cheaper += f64::from(cost < bar);
            }
            let cheaper = neighbours
                .into_iter()
                .zip(costs)
                .filter_map(|(patch, cost)| Some((patch, cost.filter(|&cost| cost < bar)?)));
            for (patch, _) in cheaper.sorted_by(|one, other| one.1.total_cmp(&other.1)) {
                if let Some(cost) = fitness.verify(&patch, bar)? {
                    best = Scored { patch, cost };
                    break;
                }
            }
        }
    }
}

impl LocalSearch {
    /// Untried patches one step away, each with the operator that it adds.
    fn neighbours(
        &self,
        patch: &Patch,
        count: usize,
        drawer: &Drawer,
        tried: &mut HashSet<Patch>,
        rng: &mut ChaCha8Rng,
    ) -> Vec<(Patch, Option<&'static str>)> {
        let mut found = Vec::new();
        let mut idle_draws = 0;
        while found.len() < count && idle_draws < MAX_IDLE_DRAWS {
            idle_draws += 1;
            let mut neighbour = patch.clone();
            let mut added = None;
            if !patch.edits.is_empty() && rng.random_ratio(1, 16) {
                neighbour.edits.remove(rng.random_range(0..patch.edits.len()));
            } else {
                let Some(edit) = drawer.draw(rng) else { break };
                if !rng.random_bool(self.favour(&edit)) {
                    continue;
                }
                added = Some(edit.operator());
                neighbour.edits.push(edit);
            }
            if tried.insert(neighbour.clone()) {
                found.push((neighbour, added));
                idle_draws = 0;
            }
        }
        found
    }

    /// Measuring is what a search spends its time on, so an operator loses favour as it is measured in vain.
    fn favour(&self, edit: &Edit) -> f64 {
        let record = self.records.get(edit.operator());
        record.map_or(1.0, |record| (4.0 + 8.0 * record.cheaper) / (4.0 + record.measured)).clamp(LEAST_FAVOUR, 1.0)
    }
}
