//! Local search over patches.

use std::collections::HashMap;

use super::{Arena, CLEARLY_LOWER, Search};
use crate::Result;
use crate::edit::{Edit, Patch};

const DRAWS_FOR_A_NEIGHBOUR: usize = 30;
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
    fn run(&mut self, arena: &mut Arena) -> Result<()> {
        while arena.allowance() > 0 {
            let from = arena.best().clone();
            let neighbours = self.neighbours(&from.patch, arena);
            for scored in arena.evaluate(&neighbours)? {
                if let Some(operator) = added(&from.patch, &scored.patch) {
                    let record = self.records.entry(operator).or_default();
                    record.measured += 1.0;
                    record.cheaper += f64::from(scored.cost() < from.cost() * CLEARLY_LOWER);
                }
            }
        }
        Ok(())
    }
}

impl LocalSearch {
    fn neighbours(&self, from: &Patch, arena: &mut Arena) -> Vec<Patch> {
        let count = arena.population().min(arena.allowance());
        let mut found = Vec::new();
        for _ in 0..count * DRAWS_FOR_A_NEIGHBOUR {
            let neighbour = arena.mutate(from);
            if neighbour == *from || found.len() == count {
                break;
            }
            if arena.chance(self.favour(added(from, &neighbour))) && !found.contains(&neighbour) {
                found.push(neighbour);
            }
        }
        found
    }

    /// Measuring is what a search spends its time on, so an operator loses favour as it is measured in vain.
    fn favour(&self, operator: Option<&str>) -> f64 {
        let record = operator.and_then(|operator| self.records.get(operator));
        record.map_or(1.0, |record| (4.0 + 8.0 * record.cheaper) / (4.0 + record.measured)).clamp(LEAST_FAVOUR, 1.0)
    }
}

fn added(from: &Patch, neighbour: &Patch) -> Option<&'static str> {
    neighbour.edits.get(from.edits.len()).map(Edit::operator)
}
