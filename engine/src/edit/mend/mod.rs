//! Small typed edits that undo common slips, for repair. See `docs/repair.md`.
//!
//! Types only prune: javac still has the last word on each edit.

mod calls;
mod cases;
mod conditions;
mod expressions;
mod guards;
mod kinds;
mod messages;
mod place;
mod scope;
mod statements;
#[cfg(test)]
mod tests;
mod throws;

use std::cell::OnceCell;

use itertools::Itertools;
use tree_sitter::Node;

use super::{Edit, Site, statements_in};
use crate::source::facts::SymbolKind;
use crate::source::kinds::*;
use crate::source::syntax::{Syntax, descendants};
use crate::source::{Facts, SourceFile};
pub use messages::Hint;
use place::Editor;
use scope::Value;

/// How much an edit makes up. Each step has several times the edits of the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Breadth {
    /// Changes or removes what is there, or repeats it for a field that was missed.
    Narrow,
    /// Adds a term, test or call on one variable.
    Middle,
    /// Combines variables, and borrows the file's other expressions.
    Wide,
}

impl Breadth {
    pub const ALL: [Breadth; 3] = [Breadth::Narrow, Breadth::Middle, Breadth::Wide];
}

/// The typed edits of one method.
pub struct TypedEdits<'s> {
    file: &'s SourceFile,
    facts: &'s Facts,
    body: Node<'s>,
    statements: Vec<Node<'s>>,
    /// Every expression of the body that has a value.
    values: Vec<Value<'s>>,
    /// The same for the whole file. Narrow edits never need them.
    values_of_file: OnceCell<Vec<Value<'s>>>,
    hints: Vec<Hint>,
}

impl<'s> TypedEdits<'s> {
    /// `None` without facts.
    pub fn new(Site { file, method, facts }: &'s Site) -> Option<TypedEdits<'s>> {
        let (facts, body) = (facts.as_deref().filter(|_| method.parses)?, file.body_of(method));
        let values = descendants(body).filter_map(|node| Value::of(file, facts, node)).collect();
        Some(TypedEdits {
            file,
            facts,
            body,
            statements: statements_in(body),
            values,
            values_of_file: OnceCell::new(),
            hints: Vec::new(),
        })
    }

    pub fn hinted(self, hints: Vec<Hint>) -> TypedEdits<'s> {
        TypedEdits { hints, ..self }
    }

    /// The edits of the statement that starts at an offset, less those of the statements inside it.
    pub fn edits(&self, offset: usize, breadth: Breadth) -> Vec<Edit> {
        let Some(&statement) = self.statements.iter().find(|it| it.start_byte() == offset) else { return Vec::new() };
        let mut editor = Editor::new(self, statement);
        match breadth {
            Breadth::Narrow => {
                editor.change_expressions();
                editor.negate();
                editor.add_guards();
                editor.change_statement();
                editor.drop_cases();
                editor.correct_strings();
                editor.correct_constants();
                editor.add_missed_fields();
                editor.change_exceptions();
                editor.catch_thrown();
            }
            Breadth::Middle => {
                editor.use_variables();
                editor.use_constants();
                editor.add_siblings();
                editor.test_one_variable();
                editor.add_updates();
                editor.wrap_in_calls();
                editor.change_overloads();
                editor.add_cases();
                editor.flip_switches();
                editor.move_across_ifs();
            }
            Breadth::Wide => {
                editor.borrow_expressions();
                editor.compare_variables();
                editor.add_exits_and_copies();
            }
        }
        // Most input is refused at the start of a method.
        let is_first = self.statements.first() == Some(&statement);
        if breadth == if is_first { Breadth::Narrow } else { Breadth::Middle } {
            editor.add_throws();
        }
        let of_fields = self.initialisers(&editor).filter(|_| breadth == Breadth::Narrow).flat_map(|declaration| {
            let mut editor = Editor::new(self, declaration);
            editor.change_expressions();
            editor.drop_cases();
            editor.correct_strings();
            editor.correct_constants();
            editor.edits
        });
        editor.edits.iter().cloned().chain(of_fields).unique().collect()
    }

    fn values_of_file(&self) -> &[Value<'s>] {
        let all = || descendants(self.file.root()).filter_map(|node| Value::of(self.file, self.facts, node)).collect();
        self.values_of_file.get_or_init(all)
    }

    /// The declarations of the fields that a statement reads. A constant that other files can see is left alone, since
    /// javac has copied it into their classes.
    fn initialisers(&self, editor: &Editor<'_, 's>) -> impl Iterator<Item = Node<'s>> {
        let fields = editor.values.iter().filter_map(|value| self.facts.symbol(value.node));
        let fields = fields.filter(|it| it.kind == SymbolKind::Field && (it.constant.is_none() || it.has("private")));
        let sites = fields.filter_map(|field| self.file.node_at(field.site.as_ref()?));
        let declarations = sites.filter_map(|site| site.outwards().find(|it| it.is(FIELD_DECLARATION)));
        declarations.unique_by(Node::start_byte)
    }
}
