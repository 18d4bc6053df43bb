//! Removes from a patch the edits that do not lower its cost.

use itertools::Itertools;

use super::{CLEARLY_LOWER, Fitness, Scored};
use crate::Result;
use crate::edit::{Edit, Patch};

/// Drops the edits that do not lower the cost. Rewrites of one kind stay or go together, so that a method keeps one
/// style.
pub fn minimise(mut best: Scored, fitness: &mut dyn Fitness) -> Result<Scored> {
    // The bar stays put, or many small losses could add up to a large one.
    let bar = best.cost() / CLEARLY_LOWER.sqrt();
    let same_part = |one: &Edit, other: &Edit| match (one, other) {
        (Edit::Rewrite(one), Edit::Rewrite(other)) => one.kind == other.kind,
        _ => one == other,
    };
    for part in best.patch.edits.clone().iter().rev() {
        let edits = best.patch.edits.iter().filter(|edit| !same_part(edit, part)).cloned().collect_vec();
        let is_first_of_part = best.patch.edits.iter().find(|edit| same_part(edit, part)) == Some(part);
        if is_first_of_part && !edits.is_empty() {
            let patch = Patch { edits };
            if let Some(cost) = fitness.verify(&patch, bar)? {
                best = Scored::new(patch, cost);
            }
        }
    }
    Ok(best)
}
