//! Recognises a change from elsewhere as one that our own rewrites prove.

use itertools::Itertools;

use super::patch_text::rewrites_in;
use crate::Result;
use crate::edit::{Edit, FileChange, Patch, Variant};
use crate::evaluate::Workspace;
use crate::judge::Proof;

pub fn proof_of(workspace: &Workspace, variant: &Variant) -> Result<Proof> {
    let all = variant
        .changes
        .iter()
        .map(|change| is_proved(workspace, change))
        .process_results(|mut each| each.all(|it| it))?;
    Ok(if all { Proof::Rewrites } else { Proof::None })
}

/// Whether the file's new text is exactly what proved rewrites give.
fn is_proved(workspace: &Workspace, change: &FileChange) -> Result<bool> {
    let text = change.text();
    let mut rewrites = rewrites_in(workspace, &change.file)?;
    rewrites.retain(|rewrite| {
        rewrite.proved
            && change
                .splices
                .iter()
                .any(|splice| splice.range.start < rewrite.at.end && rewrite.at.start < splice.range.end)
    });
    // One line may hold a rewrite that was applied and one of another kind that was not.
    let kinds = rewrites.iter().map(|rewrite| rewrite.kind).unique().collect_vec();
    Ok((1..=kinds.len()).rev().flat_map(|count| kinds.iter().combinations(count)).take(64).any(|kinds| {
        let chosen = rewrites.iter().filter(|rewrite| kinds.contains(&&rewrite.kind));
        let patch = Patch { edits: chosen.cloned().map(Edit::Rewrite).collect() };
        patch.apply(&change.file).variant.changes.first().is_some_and(|rewritten| rewritten.text() == text)
    }))
}
