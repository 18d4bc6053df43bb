//! Genetic programming over patches.

use itertools::Itertools;

use super::{Arena, Scored, Search};
use crate::Result;
use crate::edit::Patch;

const TOURNAMENT: usize = 3;
const CROSSOVER: f64 = 0.5;
/// One patch in this many survives into the next generation.
const ELITE: usize = 10;

/// Generations of patches, with tournaments, uniform crossover and elitism.
pub struct GeneticProgramming;

impl Search for GeneticProgramming {
    fn run(&mut self, arena: &mut Arena) -> Result<()> {
        let mut ranked = vec![arena.start().clone()];
        while arena.allowance() > 0 {
            let children = offspring(&ranked, TOURNAMENT, arena);
            ranked.truncate(arena.population().div_ceil(ELITE));
            // Among equals the shorter wins, or idle edits would pile up.
            let all = arena.evaluate(&children)?.into_iter().chain(ranked).unique_by(|it| it.patch.clone());
            let by_length = all.sorted_by_key(|it| it.patch.edits.len());
            ranked = by_length.sorted_by(|one, other| one.cost().total_cmp(&other.cost())).collect();
        }
        Ok(())
    }
}

/// Breeds a generation from parents that are ranked with the best first.
pub(super) fn offspring(ranked: &[Scored], tournament: usize, arena: &mut Arena) -> Vec<Patch> {
    let children = (0..arena.population()).map(|_| {
        let [one, other] =
            [(); 2].map(|()| &ranked[(0..tournament).map(|_| arena.below(ranked.len())).min().unwrap_or(0)].patch);
        let crossed = arena.chance(CROSSOVER).then(|| arena.cross(one, other));
        crossed.filter(|child| ranked.iter().all(|it| it.patch != *child)).unwrap_or_else(|| arena.mutate(one))
    });
    children.collect()
}
