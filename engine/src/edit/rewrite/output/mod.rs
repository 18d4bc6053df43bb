//! Turns rewrites into splices that read as the file's author would have written them.

pub mod imports;
mod members;
pub mod style;
#[cfg(test)]
mod tests;
mod wrap;

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

use itertools::Itertools;

use super::template::{Change, Piece, covers};
use super::{Member, Rewrite, names};
use crate::edit::Splice;
use crate::source::SourceFile;

/// Sorted, disjoint splices that apply rewrites of any methods of one file together. A rewrite that conflicts with one
/// before it in the list is left out.
pub fn splices(file: &SourceFile, rewrites: &[&Rewrite]) -> Vec<Splice> {
    let mut chosen: Vec<&Rewrite> = Vec::new();
    for &rewrite in rewrites {
        if chosen.iter().all(|&other| other != rewrite && !other.conflicts(rewrite)) {
            chosen.push(rewrite);
        }
    }
    chosen.sort_by_key(|rewrite| (rewrite.at.end, rewrite.kind));

    let members = members::Members::settle(file, &chosen);
    let mut splices = Renderer::new(file, &chosen, &members).splices();
    splices.extend(members.declarations(file));
    splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
    let mut splices = wrap::long_lines(file, splices);
    splices.extend(imports::changes(file, chosen.iter().flat_map(|rewrite| &rewrite.imports), &splices));
    splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
    splices
}

struct Renderer<'a> {
    source: &'a str,
    /// The changes, outer ones first, each with the index of its rewrite. Only text and kept source are left in them.
    changes: Vec<(Change, usize)>,
}

impl<'a> Renderer<'a> {
    fn new(file: &'a SourceFile, rewrites: &[&Rewrite], members: &members::Members) -> Self {
        let mut changes = Vec::new();
        let mut new_locals = HashSet::new();
        for (index, rewrite) in rewrites.iter().enumerate() {
            let mut locals = Vec::new();
            for wanted in &rewrite.locals {
                let is_taken = |name: &str| {
                    new_locals.contains(&(rewrite.method_start, name.to_owned()))
                        || name != wanted && names::words(file.text()).contains(&name)
                };
                let name = names::numbered(wanted, "", is_taken);
                new_locals.insert((rewrite.method_start, name.clone()));
                locals.push(name);
            }
            for change in &rewrite.changes {
                let pieces = change.pieces.iter().map(|piece| match *piece {
                    Piece::Local(local) => Piece::Text(locals[local].clone()),
                    Piece::Member(member) => Piece::Text(members.reference(&rewrite.members[member])),
                    _ => piece.clone(),
                });
                changes.push((Change { pieces: pieces.collect(), ..change.clone() }, index));
            }
        }
        let leftovers = rewrites.iter().flat_map(|rewrite| &rewrite.leftovers).unique();
        let mut run = 0..0;
        for leftover in leftovers.sorted_by_key(|it| it.lines.start) {
            // Neighbours that all go take the blank line after them along.
            let start = if run.end == leftover.lines.start { run.start } else { leftover.lines.start };
            let end = style::with_blank_line(file, start..leftover.lines.end).end;
            let removal = Change { range: leftover.lines.start..end, pieces: Vec::new(), is_loose: false };
            let is_dropped = |at: &Range<usize>| {
                changes.iter().any(|(it, _)| it.drops(at))
                    && !changes.iter().any(|(it, _)| it.keeps(at) && !covers(&it.range, at))
            };
            // A constant that is added or reused counts on the fields above it.
            let is_needed = |member: &Member| {
                let above = member.home.after.as_ref().map(|after| member.home.class.start..after.end);
                !member.is_code() && above.is_some_and(|it| it.contains(&leftover.lines.start))
            };
            if leftover.uses.iter().all(is_dropped)
                && !rewrites.iter().flat_map(|it| &it.members).any(is_needed)
                && !changes.iter().any(|(it, _)| it.conflicts(&removal))
            {
                changes.push((removal, rewrites.len()));
                run = start..end;
            }
        }
        changes.sort_by_key(|(it, _)| (it.range.start, Reverse(it.range.end), !it.keeps(&it.range)));
        Renderer { source: file.text(), changes }
    }

    /// Source that stays in its place is left out of the splices, so that other edits can still change it.
    fn splices(&self) -> Vec<Splice> {
        let mut pieces = Vec::new();
        self.render(0..self.source.len(), None, &mut pieces);
        let (mut splices, mut text, mut copied) = (Vec::new(), String::new(), 0);
        for piece in pieces.into_iter().chain([Piece::Kept(self.source.len()..self.source.len())]) {
            match piece {
                Piece::Kept(range) if range.start >= copied => {
                    if self.source[copied..range.start] != text {
                        splices.push(Splice { range: copied..range.start, text: text.clone() });
                    }
                    text.clear();
                    copied = range.end;
                }
                Piece::Kept(range) => text += &self.source[range],
                other => text += &other.to_string(),
            }
        }
        splices
    }

    /// Renders `range`, which the change at `keeper` keeps. Each level of recursion is one more nested change.
    fn render(&self, range: Range<usize>, keeper: Option<usize>, pieces: &mut Vec<Piece>) {
        let mut copied = range.start;
        let first = self.changes.partition_point(|(it, _)| it.range.start < range.start);
        let first = first.max(keeper.map_or(0, |keeper| keeper + 1));
        for (index, (change, rewrite)) in self.changes.iter().enumerate().skip(first) {
            // A rewrite that moves code replaces it in its old place, and keeps it whole in the new.
            let is_moved = change.range == range && keeper.is_some_and(|keeper| self.changes[keeper].1 == *rewrite);
            if change.range.start >= range.end {
                break;
            } else if change.range.start < copied || change.range.end > range.end || is_moved {
                continue;
            }
            pieces.extend((copied < change.range.start).then_some(Piece::Kept(copied..change.range.start)));
            for piece in &change.pieces {
                match piece {
                    Piece::Kept(kept) => self.render(kept.clone(), Some(index), pieces),
                    _ => pieces.push(piece.clone()),
                }
            }
            copied = change.range.end;
        }
        pieces.extend((copied < range.end).then_some(Piece::Kept(copied..range.end)));
    }
}
