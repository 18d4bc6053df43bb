//! Line edits: as statement edits where the lines are whole statements, and otherwise by their brackets.

use std::collections::HashMap;

use crate::edit::statement::{Slot, Statement};
use crate::edit::{Edit, Place, Position, Site};
use crate::source::kinds::*;
use crate::source::syntax::{Syntax, descendants};

pub struct Lines {
    by_number: HashMap<usize, Line>,
    holds_class: bool,
}

#[derive(Clone, Copy, Default)]
struct Line {
    /// How many more of `(`, `[` and `{` it opens than it closes.
    brackets: [i32; 3],
    first_token: Option<usize>,
    last_token_end: usize,
    starts_member: bool,
    /// Part of a comment or a text block of several lines, which an edit may open or close.
    is_in_text: bool,
    /// The statement of a list that the line consists of.
    statement: Option<Position>,
    /// The place in a list at the end of the line.
    place: Option<Place>,
}

impl Lines {
    pub fn new(Site { file, method, .. }: &Site) -> Lines {
        let root = file.root();
        let mut by_number = HashMap::<usize, Line>::new();
        for node in descendants(root) {
            let (first, last) = (node.start_position().row + 1, node.end_position().row + 1);
            if first < last && node.is_any(&[BLOCK_COMMENT, STRING_LITERAL]) {
                (first..=last).for_each(|number| by_number.entry(number).or_default().is_in_text = true);
            } else if node.child_count() == 0 && !node.is_extra() && !node.byte_range().is_empty() {
                let line = by_number.entry(first).or_default();
                line.starts_member |= line.first_token.is_none()
                    && matches!(node.kind(), "public" | "protected" | "private" | "import" | "package");
                line.first_token.get_or_insert(node.start_byte());
                line.last_token_end = node.end_byte();
                for (count, [open, close]) in line.brackets.iter_mut().zip([["(", ")"], ["[", "]"], ["{", "}"]]) {
                    *count += i32::from(node.kind() == open) - i32::from(node.kind() == close);
                }
            }
        }
        for Statement { node, slot, .. } in Statement::all_in(root) {
            let position = Position::of(file, node);
            let opening = by_number.entry(position.line).or_default();
            if node.is_any(BLOCKS) && opening.last_token_end == node.start_byte() + 1 {
                opening.place = Some(Place::StartOf(position));
            }
            let closing = by_number.entry(node.end_position().row + 1).or_default();
            if slot == Slot::List && closing.last_token_end == node.end_byte() {
                closing.place = Some(Place::After(position));
                closing.statement = Some(position).filter(|_| closing.first_token == Some(node.start_byte()));
            }
        }
        let holds_class = descendants(file.body_of(method)).any(|node| node.is_any(CLASS_BODIES));
        Lines { by_number, holds_class }
    }

    pub fn as_statement_edit(&self, edit: &Edit) -> Option<Edit> {
        let line = |number| self.by_number.get(&number).filter(|line| !line.is_in_text);
        let statement = |number| line(number)?.statement;
        let place = |number| line(number)?.place;
        Some(match *edit {
            Edit::DeleteLine(at) => Edit::DeleteStatement(statement(at)?),
            Edit::CopyLine { from, to } => Edit::CopyStatement { from: statement(from)?, to: place(to)? },
            Edit::MoveLine { from, to } => Edit::MoveStatement { from: statement(from)?, to: place(to)? },
            Edit::ReplaceLine { from, to } => {
                Edit::ReplaceStatement { from: statement(from)?, to: statement(to)?, matched: false }
            }
            Edit::SwapLine(one, other) => {
                Edit::SwapStatement { one: statement(one)?, other: statement(other)?, matched: false }
            }
            _ => return None,
        })
    }

    /// Whether the brackets still balance, and no member's declaration lands among statements.
    pub fn may_parse(&self, edit: &Edit) -> bool {
        let line = |number| self.by_number.get(&number).copied().unwrap_or_default();
        let (added, removed, is_in_text) = match *edit {
            Edit::DeleteLine(at) => (Line::default(), line(at), false),
            Edit::CopyLine { from, to } => (line(from), Line::default(), line(to).is_in_text),
            Edit::ReplaceLine { from, to } => (line(from), line(to), false),
            _ => return true,
        };
        let is_misplaced = added.starts_member && !self.holds_class;
        is_in_text || added.is_in_text || removed.is_in_text || added.brackets == removed.brackets && !is_misplaced
    }
}
