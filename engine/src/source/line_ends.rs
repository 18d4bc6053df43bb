//! Java ends a line at a carriage return alone, too. The grammar and our edits know only the other two line ends.

use std::borrow::Cow;

use itertools::Itertools;
use similar::{Algorithm, DiffTag};

/// The text with a line feed in the place of each lone carriage return, so that all offsets stay the same.
pub fn without_lone_returns(text: &str) -> Cow<'_, str> {
    if text.match_indices('\r').all(|(at, _)| text[at..].starts_with("\r\n")) {
        return text.into();
    }
    text.split("\r\n").map(|part| part.replace('\r', "\n")).join("\r\n").into()
}

/// Gives each line of `new` that `old` has its end in `saved`. Other lines end as the one whose place they take.
pub fn restore(saved: &str, old: &str, new: &str) -> String {
    let [old_lines, new_lines] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let mut rest = saved.chars();
    let saved_lines =
        old_lines.iter().map(|line| String::from_iter(rest.by_ref().take(line.chars().count()))).collect_vec();
    let mut restored = String::with_capacity(new.len());
    for operation in similar::capture_diff_slices(Algorithm::Myers, &old_lines, &new_lines) {
        let (tag, from, to) = operation.as_tag_tuple();
        if tag == DiffTag::Equal {
            restored += &saved_lines[from].concat();
            continue;
        }
        let near = saved_lines.iter().take(from.start + 1).rfind(|line| line.ends_with(['\r', '\n']));
        let added = new_lines[to].concat();
        restored += &if near.is_some_and(|line| line.ends_with('\r')) { added.replace('\n', "\r") } else { added };
    }
    restored
}
