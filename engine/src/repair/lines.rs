//! How a variant's text relates to the original's.

use std::collections::HashMap;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};

use crate::edit::{Splice, Variant};

static TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\w+|[-+*/%<>=!&|^]+|\S").expect("the pattern is valid"));

/// Maps the lines of a variant of one file to those of the original. A changed line stands for the one it replaced.
pub struct LineMap(Option<HashMap<usize, usize>>);

impl LineMap {
    pub fn of(variant: &Variant) -> LineMap {
        LineMap(variant.changes.first().map(|change| {
            let pairs = line_diff(change.file.text(), &change.text()).into_iter();
            pairs.flat_map(|op| op.new_range().zip(op.old_range())).map(|(new, old)| (new + 1, old + 1)).collect()
        }))
    }

    /// Whether a line of the original has one that stands for it.
    pub fn keeps(&self, original: usize) -> bool {
        self.0.as_ref().is_none_or(|lines| lines.values().contains(&original))
    }

    /// The original line that a line stands for. An added line stands for none.
    pub fn original(&self, line: usize) -> Option<usize> {
        self.0.as_ref().map_or(Some(line), |lines| lines.get(&line).copied())
    }
}

/// How many lines must be removed or added to turn one text into the other, indentation aside.
pub fn line_distance(one: &str, other: &str) -> usize {
    let changes = line_diff(one, other).into_iter().filter(|op| op.tag() != DiffTag::Equal);
    changes.map(|op| op.old_range().len() + op.new_range().len()).sum()
}

/// How many tokens a variant removes, adds or replaces.
pub fn size(variant: &Variant) -> usize {
    let of_splice = |original: &str, Splice { range, text }: &Splice| {
        strsim::generic_levenshtein(&tokens(&original[range.clone()]), &tokens(text))
    };
    variant.changes.iter().flat_map(|change| change.splices.iter().map(|it| of_splice(change.file.text(), it))).sum()
}

pub fn tokens(text: &str) -> Vec<&str> {
    TOKEN.find_iter(text).map(|token| token.as_str()).collect()
}

fn line_diff(old: &str, new: &str) -> Vec<DiffOp> {
    let [old, new] = [old, new].map(|text| text.lines().map(str::trim).collect_vec());
    capture_diff_slices(Algorithm::Myers, &old, &new)
}
