//! Edits that take their text from what the failing tests say.

use itertools::Itertools;

use super::place::Editor;
use crate::edit::rewrite::string_literal;
use crate::source::facts::Constant;
use crate::source::kinds::*;
use crate::source::syntax::Syntax;

/// What a failing test says.
#[derive(Clone, Debug, Default)]
pub struct Hint {
    pub message: String,
    /// What it expected, and what it got.
    pub values: Option<(String, String)>,
}

impl Hint {
    /// The text that it got and the text that it expected, less the start and the end that they share.
    fn mismatch(&self) -> Option<(&str, &str)> {
        let (expected, actual) = self.values.as_ref()?;
        let shared = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
            pairs.take_while(|(one, other)| one == other).map(|(it, _)| it.len_utf8()).sum()
        };
        let start = shared(&mut expected.chars().zip(actual.chars()));
        let (expected, actual) = (&expected[start..], &actual[start..]);
        let end = shared(&mut expected.chars().rev().zip(actual.chars().rev()));
        Some((&actual[..actual.len() - end], &expected[..expected.len() - end]))
    }
}

impl Editor<'_, '_> {
    /// Where a string holds the very text that a test did not expect, puts in the text that it did.
    pub fn correct_strings(&mut self) {
        let mismatches = self.typed_edits.hints.iter().filter_map(Hint::mismatch).unique().collect_vec();
        for value in self.values.clone().into_iter().filter(|it| it.is(STRING_LITERAL)) {
            let Some(Constant::String(text)) = self.facts.constant(value.node) else { continue };
            for (actual, expected) in
                mismatches.iter().filter(|(actual, _)| !actual.is_empty() && text.contains(actual))
            {
                self.splice("ExpectedText", value.byte_range(), string_literal(&text.replacen(actual, expected, 1)));
            }
        }
    }
}
