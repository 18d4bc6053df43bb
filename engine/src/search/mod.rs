//! Chooses which patches to try. Nothing here does I/O: a [`Fitness`] does the running.

mod local;
mod minimise;
#[cfg(test)]
mod tests;

use rand_chacha::ChaCha8Rng;

use crate::Result;
use crate::edit::{Drawer, Patch};
pub use local::LocalSearch;
pub use minimise::minimise;

/// A cost must fall to this share of the last one to count as lower, since timings are noisy.
pub const CLEARLY_LOWER: f64 = 0.95;

pub trait Fitness {
    /// Each patch's cost, where the original's is 1. `None` for one that is broken, or was not worth measuring.
    fn costs(&mut self, patches: &[Patch]) -> Result<Vec<Option<f64>>>;

    /// A closer look at a patch that seems to cost less than `bar`: its cost if it does, and may be built upon.
    fn verify(&mut self, patch: &Patch, bar: f64) -> Result<Option<f64>>;

    /// How many more patches may be tried for now.
    fn allowance(&self) -> usize;
}

#[derive(Clone, Debug, PartialEq)]
pub struct Scored {
    pub patch: Patch,
    pub cost: f64,
}

pub trait Search {
    /// The best patch found before the allowance ran out, which may be `start`.
    fn run(
        &mut self,
        start: Scored,
        drawer: &Drawer,
        fitness: &mut dyn Fitness,
        rng: &mut ChaCha8Rng,
    ) -> Result<Scored>;
}
