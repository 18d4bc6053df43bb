//! Chooses which patches to try. Nothing here does I/O: a [`Fitness`] does the running.

mod arena;
mod genetic;
mod local;
mod minimise;
mod nsga;
mod random;
mod sweep;
#[cfg(test)]
mod tests;

use crate::Result;
use crate::edit::Patch;
pub use arena::Arena;
pub use genetic::GeneticProgramming;
pub use local::LocalSearch;
pub use minimise::minimise;
pub use nsga::Nsga2;
pub use random::RandomSearch;
pub use sweep::sweep;

/// A cost must fall to this share of the last one to count as lower, since timings are noisy.
pub const CLEARLY_LOWER: f64 = 0.95;

pub trait Fitness {
    /// Each patch's cost by each objective. A patch that is broken, or was not worth measuring, has none.
    fn costs(&mut self, patches: &[Patch]) -> Result<Vec<Option<Vec<f64>>>>;

    /// Measures again a patch whose first cost seems below `bar`. Gives the cost if it is, and if the patch may be
    /// built upon.
    fn verify(&mut self, patch: &Patch, bar: f64) -> Result<Option<f64>>;

    /// How many more patches may be tried for now.
    fn allowance(&self) -> usize;

    /// The share of the best cost that another must fall below to take its place.
    fn margin(&self) -> f64 {
        CLEARLY_LOWER
    }
}

/// A patch that works, with what it costs.
#[derive(Clone, Debug, PartialEq)]
pub struct Scored {
    pub patch: Patch,
    /// One for each objective, in the order of the `objectives` option. Lower is better.
    pub costs: Vec<f64>,
}

impl Scored {
    #[doc(hidden)]
    pub fn new(patch: Patch, cost: f64) -> Scored {
        Scored { patch, costs: vec![cost] }
    }

    /// The cost by the first objective.
    pub fn cost(&self) -> f64 {
        self.costs[0]
    }

    /// Whether it is better by some objective, and worse by none.
    pub fn dominates(&self, other: &Scored) -> bool {
        let pairs = || self.costs.iter().zip(&other.costs);
        pairs().all(|(ours, theirs)| ours <= theirs) && pairs().any(|(ours, theirs)| ours < theirs)
    }
}

/// A way to choose patches.
pub trait Search {
    /// Searches one method until [`Arena::allowance`] is zero. The arena keeps the best patch, and logs every step.
    fn run(&mut self, arena: &mut Arena) -> Result<()>;
}
