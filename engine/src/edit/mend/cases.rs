//! Edits to the lists of cases that code handles: characters, labels and the elements of tables.

use itertools::Itertools;
use tree_sitter::Node;

use super::place::{Editor, MOST_OF_A_TYPE};
use crate::edit::rewrite::char_literal;
use crate::source::kinds::*;
use crate::source::syntax::{Syntax, children, descendants};

pub const DROP_CASE: &str = "DropCase";
const MOST_HINTED: usize = 5;
const MOST_ELEMENTS: usize = 80;
/// Test frameworks put these round the values in their messages.
const FRAMING: &str = " .:<>[]=";

impl<'s> Editor<'_, 's> {
    /// Drops an element of a table, or a label that shares its statements with another.
    pub fn drop_cases(&mut self) {
        let tables = descendants(self.statement).filter(|it| it.is(ARRAY_INITIALIZER));
        for (element, next) in tables.flat_map(|it| children(it).into_iter().tuple_windows()).take(MOST_ELEMENTS) {
            self.splice(DROP_CASE, element.start_byte()..next.start_byte(), "");
        }
        for label in self.labels() {
            let next = label.next_named_sibling().or_else(|| label.parent()?.next_named_sibling());
            if let Some(next) = next.filter(|it| it.is_any(&[SWITCH_LABEL, SWITCH_BLOCK_STATEMENT_GROUP])) {
                self.splice(DROP_CASE, label.start_byte()..next.start_byte(), "");
            }
        }
    }

    /// Lets a further character take the way that another takes.
    pub fn add_cases(&mut self) {
        let labels = self.labels().into_iter().filter(|it| it.parent_is(SWITCH_BLOCK_STATEMENT_GROUP));
        let labels = labels.filter(|&it| descendants(it).any(|part| part.is(CHARACTER_LITERAL)));
        for (label, character) in labels.take(MOST_OF_A_TYPE).cartesian_product(self.characters()) {
            let start = label.start_byte();
            let (end, indentation) = (self.file.line_end_at(start), self.file.indentation_at(start));
            self.splice("AddCase", start..start, format!("case {character}:{end}{indentation}"));
        }
    }

    /// Literals for the marks that the failures show, for white space, and for the method's own characters.
    pub fn characters(&self) -> Vec<String> {
        let marks =
            self.typed_edits.hints.iter().flat_map(|hint| hint.message.chars()).filter(char::is_ascii_punctuation);
        let marks = marks.unique().sorted_by_key(|&mark| FRAMING.contains(mark)).take(MOST_HINTED);
        let own = self.typed_edits.values.iter().filter(|it| it.is(CHARACTER_LITERAL)).map(|it| it.text.to_owned());
        let literals = marks.chain([' ', '\t', '\n', '\r']).filter_map(|it| char_literal(&it.to_string()));
        literals.chain(own.unique().take(MOST_HINTED)).unique().collect()
    }

    /// Those of the statement's own `switch`, other than `default`.
    fn labels(&self) -> Vec<Node<'s>> {
        let groups = self.statement.field("body").filter(|it| it.is(SWITCH_BLOCK)).map(children).unwrap_or_default();
        let labels = groups.into_iter().flat_map(|group| group.children_of(SWITCH_LABEL));
        labels.filter(|label| label.named_child_count() > 0).collect()
    }
}
