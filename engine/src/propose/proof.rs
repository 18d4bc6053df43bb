//! Recognises a change from elsewhere as one that our own rewrites make.

use itertools::Itertools;

use super::patch_text::rewrites_in;
use crate::Result;
use crate::edit::rewrite::Rewrite;
use crate::edit::{Edit, FileChange, Patch, Variant};
use crate::evaluate::Workspace;
use crate::judge::Proof;

pub fn proof_of(workspace: &Workspace, variant: &Variant) -> Result<Proof> {
    let mut each = variant.changes.iter().map(|change| proof_of_file(workspace, change));
    each.fold_ok(Proof::Rewrites, Proof::min)
}

/// There is none unless the file's new text is exactly what rewrites give.
fn proof_of_file(workspace: &Workspace, change: &FileChange) -> Result<Proof> {
    let mut rewrites = rewrites_in(workspace, &change.file)?;
    rewrites.retain(|Rewrite { at, .. }| {
        change.splices.iter().any(|it| it.range.start < at.end && at.start < it.range.end)
    });
    let proved = rewrites.iter().filter(|rewrite| rewrite.proved).cloned().collect_vec();
    Ok(if is_made_by(change, &proved) {
        Proof::Rewrites
    } else if is_made_by(change, &rewrites) {
        Proof::UnprovedRewrites
    } else {
        Proof::None
    })
}

fn is_made_by(change: &FileChange, rewrites: &[Rewrite]) -> bool {
    let text = change.text();
    // One line may hold a rewrite that was applied and one of another kind that was not.
    let kinds = rewrites.iter().map(|rewrite| rewrite.kind).unique().collect_vec();
    (1..=kinds.len()).rev().flat_map(|count| kinds.iter().combinations(count)).take(64).any(|kinds| {
        let chosen = rewrites.iter().filter(|rewrite| kinds.contains(&&rewrite.kind));
        let patch = Patch { edits: chosen.cloned().map(Edit::Rewrite).collect() };
        patch.apply(&change.file).variant.changes.first().is_some_and(|rewritten| rewritten.text() == text)
    })
}
