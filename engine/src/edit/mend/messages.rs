//! Edits that take their text from what the failing tests say.

use std::ops::Range;

use itertools::Itertools;

use super::place::{Editor, MOST_OF_A_TYPE};
use super::scope::Value;
use crate::edit::rewrite::string_literal;
use crate::semantics::precedence::UNARY;
use crate::source::facts::Constant;
use crate::source::kinds::*;
use crate::source::syntax::Syntax;

/// What a failing test says.
#[derive(Clone, Debug, Default)]
pub struct Hint {
    pub message: String,
    /// What it expected, and what it got.
    pub values: Option<(String, String)>,
    /// The class of the exception or error that ended it.
    pub thrown: Option<String>,
    /// Those that its source expects, qualified where it imports them.
    pub exceptions: Vec<String>,
    /// Some strings of its source, as they are written.
    pub texts: Vec<String>,
}

impl Hint {
    /// The part of what it got that is wrong, and the text that it expected there.
    fn mismatch(&self) -> Option<(Range<usize>, &str)> {
        let (expected, actual) = self.values.as_ref()?;
        let shared = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
            pairs.take_while(|(one, other)| one == other).map(|(it, _)| it.len_utf8()).sum()
        };
        let start = shared(&mut expected.chars().zip(actual.chars()));
        let end = shared(&mut expected[start..].chars().rev().zip(actual[start..].chars().rev()));
        Some((start..actual.len() - end, &expected[start..expected.len() - end]))
    }

    /// What a string would have to be, if it is where the wrong text comes from.
    fn corrections(&self, text: &str) -> Vec<String> {
        let Some(((_, actual), (wrong, right))) = self.values.as_ref().zip(self.mismatch()) else { return Vec::new() };
        let places = actual.match_indices(text).map(|(start, _)| start..start + text.len());
        let around = places.filter(|it| !it.is_empty() && it.start <= wrong.start && wrong.end <= it.end);
        let in_place = around.map(|it| [&actual[it.start..wrong.start], right, &actual[wrong.end..it.end]].concat());
        let wrong = Some(&actual[wrong.clone()]).filter(|it| !it.is_empty() && text.contains(it));
        wrong.map(|it| text.replacen(it, right, 1)).into_iter().chain(in_place).collect()
    }
}

impl<'m> Editor<'m, '_> {
    /// Where a string holds the very text that a test did not expect, puts in the text that it did.
    pub fn correct_strings(&mut self) {
        for value in self.values.clone().into_iter().filter(|it| it.is(STRING_LITERAL)) {
            let Some(Constant::String(text)) = self.facts.constant(value.node) else { continue };
            for correct in self.typed_edits.hints.iter().flat_map(|hint| hint.corrections(text)).unique() {
                self.splice("ExpectedText", value.byte_range(), string_literal(&correct));
            }
        }
    }

    /// Where a named constant is the very one that a test got, puts in the one that it expected. A number would fit
    /// that test alone.
    pub fn correct_constants(&mut self) {
        let constants = self.values.iter().filter_map(|it| it.field("field")).collect_vec();
        for (expected, actual) in self.typed_edits.hints.iter().flat_map(|hint| &hint.values) {
            let is_word = !expected.is_empty() && expected.chars().all(|it| it.is_alphanumeric() || it == '_');
            for old in constants.iter().filter(|&&it| is_word && self.file.text_of(it) == actual).collect_vec() {
                self.splice("ExpectedConstant", old.byte_range(), expected);
            }
        }
    }

    /// Puts a plain constant in the place of a value that is stored or passed on. Only a message is taken from a test,
    /// since any other of its values would fit that test alone.
    pub fn use_constants(&mut self) {
        let is_taken = |it: &Value| it.is_read() && (it.is_stored() || it.parent_is(ARGUMENT_LIST));
        for value in self.values.clone().into_iter().filter(is_taken) {
            let constants = match value.ty {
                ty if ty.is_boolean() => vec!["true", "false"],
                ty if ty.is_whole() => vec!["0", "1", "-1"],
                ty if ty.is("java.lang.String") && self.statement.is(THROW_STATEMENT) => self.hinted(|it| &it.texts),
                ty if ty.is("java.lang.String") => vec!["null", r#""""#],
                ty => Vec::from_iter(ty.is_reference().then_some("null")),
            };
            constants.into_iter().for_each(|constant| self.replace("UseConstant", value.node, constant, UNARY));
        }
    }

    pub fn hinted(&self, part: fn(&Hint) -> &Vec<String>) -> Vec<&'m str> {
        self.typed_edits.hints.iter().flat_map(part).map(String::as_str).unique().take(MOST_OF_A_TYPE).collect()
    }
}
