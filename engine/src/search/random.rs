//! Random search, against which the other searches are compared.

use itertools::Itertools;

use super::{Arena, Search};
use crate::Result;

const MOST_EDITS: usize = 3;

/// The control: patches of one to three edits, none of which builds on another.
pub struct RandomSearch;

impl Search for RandomSearch {
    fn run(&mut self, arena: &mut Arena) -> Result<()> {
        while arena.allowance() > 0 {
            let patches = (0..arena.population())
                .map(|_| {
                    (0..=arena.below(MOST_EDITS)).fold(arena.start().patch.clone(), |patch, _| arena.mutate(&patch))
                })
                .collect_vec();
            arena.evaluate(&patches)?;
        }
        Ok(())
    }
}
