//! Tries each of a list of small patches once.

use itertools::Itertools;

use super::{Arena, CLEARLY_LOWER};
use crate::Result;
use crate::edit::Patch;

/// Many variants compile together at little more cost than one.
const LARGEST_BATCH: usize = 256;

/// Adds each patch to the best so far, until the allowance ends. Says whether it came to the end of the list.
pub fn sweep(arena: &mut Arena, mut singles: impl Iterator<Item = Patch>) -> Result<bool> {
    let mut again = Vec::new();
    while let room @ 1.. = arena.allowance().min(LARGEST_BATCH) {
        let base = arena.best().clone();
        let batch = again.drain(..room.min(again.len())).chain(singles.by_ref()).take(room).collect_vec();
        if batch.is_empty() {
            return Ok(true);
        }
        let on_base =
            |it: &Patch| Patch { edits: base.patch.edits.iter().chain(&it.edits).unique().cloned().collect() };
        let scored = arena.evaluate(&batch.iter().map(on_base).collect_vec())?;
        // Only one gain of a batch is taken, so the others get their turn on top of it.
        if arena.best().patch != base.patch {
            let gains = scored.iter().filter(|it| it.cost() < base.cost() * CLEARLY_LOWER).collect_vec();
            again.extend(batch.into_iter().filter(|single| gains.iter().any(|it| it.patch == on_base(single))));
        }
    }
    Ok(false)
}
