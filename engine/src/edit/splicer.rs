//! A file part of the way through a patch: the original, and the splices made so far.

use std::ops::Range;

use super::Splice;
use crate::source::SourceFile;
use crate::source::ranges::overlap;

/// Copies of copies double a text with each edit. An edit that takes a patch's new text past this does nothing.
const MAX_ADDED_BYTES: usize = 1 << 20;

/// Every method that adds a splice gives `None` if its target is gone: replaced or deleted, whole or in part.
pub struct Splicer<'f> {
    pub file: &'f SourceFile,
    /// The splices are sorted and disjoint. Insertions at one offset are in the order of their edits.
    pub splices: Vec<Splice>,
}

impl Splicer<'_> {
    pub fn is_there(&self, range: &Range<usize>) -> bool {
        self.splices.iter().all(|splice| !overlap(&splice.range, range) || is_inside(&splice.range, range))
    }

    /// What a range of the original reads now.
    pub fn text(&self, range: Range<usize>) -> Option<String> {
        let inside = self.splices.iter().filter(|splice| is_inside(&splice.range, &range));
        self.is_there(&range).then(|| Splice::apply(self.file.text(), range.clone(), inside))
    }

    /// Replaces a range of the original, and drops the earlier changes inside `range`.
    pub fn replace(&mut self, range: Range<usize>, text: String) -> Option<()> {
        let added = text.len() + self.splices.iter().map(|splice| splice.text.len()).sum::<usize>();
        (self.is_there(&range) && added <= MAX_ADDED_BYTES).then(|| {
            self.splices.retain(|splice| !is_inside(&splice.range, &range));
            let key = |range: &Range<usize>| (range.start, range.end);
            let index = self.splices.partition_point(|splice| key(&splice.range) <= key(&range));
            self.splices.insert(index, Splice { range, text });
        })
    }

    pub fn insert(&mut self, offset: usize, text: String) -> Option<()> {
        self.replace(offset..offset, text)
    }

    /// The splices, where a deleted statement takes with it the lines that it leaves blank.
    pub fn finish(mut self) -> Vec<Splice> {
        let text = self.file.text();
        for index in 0..self.splices.len() {
            let Splice { range, text: replacement } = &self.splices[index];
            let start = text[..range.start].trim_end_matches([' ', '\t']).len();
            let end = text.len() - text[range.end..].trim_start_matches([' ', '\t', '\r']).len();
            let is_alone = text[..start].ends_with('\n') && text[end..].starts_with('\n');
            let is_free = (index == 0 || self.splices[index - 1].range.end <= start)
                && self.splices.get(index + 1).is_none_or(|next| next.range.start > end);
            if replacement.is_empty() && is_alone && is_free && !text[..range.end].ends_with('\n') {
                self.splices[index].range = start..end + 1;
            }
        }
        self.splices
    }
}

fn is_inside(inner: &Range<usize>, outer: &Range<usize>) -> bool {
    overlap(inner, outer) && outer.start <= inner.start && inner.end <= outer.end && inner != outer
}
