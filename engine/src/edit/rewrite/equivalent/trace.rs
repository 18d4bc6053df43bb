//! Where each piece of a text went in an edit.

use std::ops::Range;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::source::ranges::{overlap, touch};

#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// Ranges of the old text, each with its start in the new.
    kept: Vec<(Range<usize>, usize)>,
    /// What the edit wrote, in the new text.
    written: Vec<Range<usize>>,
    /// Each changed stretch, before and after.
    changes: Vec<(Range<usize>, Range<usize>)>,
}

impl Trace {
    /// For a text that another program rewrote: the tokens that the two have in common count as kept.
    pub fn between(old: &str, new: &str) -> Trace {
        static TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\w+|\S").expect("it is valid"));
        let [old, new] = [old, new].map(|text| TOKEN.find_iter(text).collect_vec());
        let [old_words, new_words] = [&old, &new].map(|tokens| tokens.iter().map(regex::Match::as_str).collect_vec());
        let hull = |tokens: &[regex::Match]| Some(tokens.first()?.start()..tokens.last()?.end());
        let mut trace = Trace::default();
        for operation in capture_diff_slices(Algorithm::Patience, &old_words, &new_words) {
            let (before, after) = (&old[operation.old_range()], &new[operation.new_range()]);
            if operation.tag() == DiffTag::Equal {
                trace.kept.extend(before.iter().zip(after).map(|(before, after)| (before.range(), after.start())));
            } else {
                trace.written.extend(hull(after));
                trace.note_change(hull(before).unwrap_or_default(), hull(after).unwrap_or_default());
            }
        }
        trace
    }

    pub(super) fn keep(&mut self, old: &str, range: Range<usize>, new: &mut String) {
        self.kept.push((range.clone(), new.len()));
        new.push_str(&old[range]);
    }

    pub(super) fn write(&mut self, text: &str, new: &mut String) {
        if !text.trim().is_empty() {
            self.written.push(new.len() + text.len() - text.trim_start().len()..new.len() + text.trim_end().len());
        }
        new.push_str(text);
    }

    pub(super) fn note_change(&mut self, before: Range<usize>, after: Range<usize>) {
        self.changes.push((before, after));
    }

    /// The new place of an old byte, unless the edit dropped it.
    pub fn forward(&self, offset: usize) -> Option<usize> {
        self.kept.iter().find(|(old, _)| old.contains(&offset)).map(|(old, new)| new + offset - old.start)
    }

    /// The old place of a new byte, unless the edit wrote it.
    pub fn backward(&self, offset: usize) -> Option<usize> {
        let kept = self.kept.iter().find(|(old, new)| (*new..new + old.len()).contains(&offset));
        kept.map(|(old, new)| old.start + offset - new)
    }

    /// Whether any byte of `old` went into `new`.
    pub fn carries(&self, old: &Range<usize>, new: &Range<usize>) -> bool {
        self.kept.iter().any(|(kept, start)| {
            let (from, to) = (old.start.max(kept.start), old.end.min(kept.end));
            from < to && start + from - kept.start < new.end && new.start < start + to - kept.start
        })
    }

    /// Whether the edit wrote any part of a range of the new text.
    pub fn wrote(&self, range: &Range<usize>) -> bool {
        self.written.iter().any(|written| overlap(written, range))
    }

    /// Whether a range of the old text is in or next to a change.
    pub fn touches_old(&self, range: &Range<usize>) -> bool {
        self.changes.iter().any(|(before, _)| touch(before, range))
    }

    pub fn touches_new(&self, range: &Range<usize>) -> bool {
        self.changes.iter().any(|(_, after)| touch(after, range))
    }
}
