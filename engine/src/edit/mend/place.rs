//! One statement with what is in scope there, and how new code is fitted into it.

use std::ops::Range;

use itertools::Itertools;
use tree_sitter::Node;

use super::TypedEdits;
use super::scope::{Value, is_variable, scope_of};
use crate::edit::{Edit, statements_in};
use crate::semantics::precedence::{self, LOOSEST, LOOSEST_BINARY, PRIMARY, Precedence};
use crate::source::facts::{Symbol, SymbolKind, Type};
use crate::source::kinds::*;
use crate::source::syntax::{Syntax, descendants};
use crate::source::{Facts, SourceFile};

/// The nearest variables and expressions are enough, and keep a long method's edits in bounds.
pub const MOST_OF_A_TYPE: usize = 10;

/// Makes the typed edits of one statement.
pub struct Editor<'m, 's> {
    pub typed_edits: &'m TypedEdits<'s>,
    pub file: &'s SourceFile,
    pub facts: &'s Facts,
    pub statement: Node<'s>,
    /// The statement's own expressions, outermost first.
    pub values: Vec<Value<'s>>,
    /// The variables of the method and its classes, each with its scope. Those used nearest come first.
    variables: Vec<(&'s Symbol, Range<usize>)>,
    pub edits: Vec<Edit>,
}

impl<'m, 's> Editor<'m, 's> {
    pub fn new(typed_edits: &'m TypedEdits<'s>, statement: Node<'s>) -> Editor<'m, 's> {
        let (file, facts, start) = (typed_edits.file, typed_edits.facts, statement.start_byte());
        let inner = statements_in(statement).iter().map(Node::byte_range).collect_vec();
        let own = descendants(statement).filter(|node| !inner.iter().any(|range| range.contains(&node.start_byte())));
        let method = typed_edits.body.parent().unwrap_or(typed_edits.body);
        let is_static = facts.symbols().any(|(_, it)| it.site == Some(method.byte_range()) && it.is_static());
        let may_be_visible = |symbol: &Symbol| match &symbol.site {
            Some(_) if symbol.kind == SymbolKind::Field => symbol.is_static() || !is_static,
            Some(site) => is_variable(symbol) && method.byte_range().contains(&site.start),
            None => false,
        };
        let variables = facts.symbols().filter(|(_, symbol)| may_be_visible(symbol));
        let variables = variables.sorted_by_cached_key(|&(id, symbol)| {
            let uses = facts.references(id).iter().chain(&symbol.site);
            (uses.map(|range| range.start.abs_diff(start)).min(), &symbol.name)
        });
        Editor {
            typed_edits,
            file,
            facts,
            statement,
            values: own.filter_map(|node| Value::of(file, facts, node)).collect(),
            variables: variables.filter_map(|(_, symbol)| Some((symbol, scope_of(file, symbol)?))).collect(),
            edits: Vec::new(),
        }
    }

    /// The nearest variables in scope at an offset that have a wanted type.
    pub fn variables(&self, offset: usize, is_wanted: impl Fn(&Type) -> bool) -> Vec<&'s Symbol> {
        let visible =
            self.variables.iter().filter(|(it, scope)| scope.contains(&offset) && is_wanted(&self.facts[it.ty]));
        visible.map(|(symbol, _)| *symbol).unique_by(|symbol| &symbol.name).take(MOST_OF_A_TYPE).collect()
    }

    /// Whether every local variable in some code is in scope at an offset.
    pub fn can_move(&self, code: Node, offset: usize) -> bool {
        let mut locals = descendants(code).filter_map(|node| self.facts.symbol(node)).filter(|it| it.is_local());
        locals.all(|local| self.variables.iter().any(|(it, scope)| it.name == local.name && scope.contains(&offset)))
    }

    /// The nearest expressions that can stand at an offset, other than variables and literals. The method's own come
    /// before the rest of the file's.
    pub fn donors(&self, offset: usize, is_wanted: impl Fn(&Value) -> bool) -> Vec<Value<'s>> {
        let values = self.typed_edits.values_of_file().iter().filter(|it| !it.is(IDENTIFIER) && !it.is_literal());
        let values = values.filter(|it| is_wanted(it) && it.is_read());
        let nearest = values.sorted_by_key(|it| self.distance(it.node, offset)).unique_by(|it| it.text);
        nearest.filter(|it| self.can_move(it.node, offset)).take(MOST_OF_A_TYPE).copied().collect()
    }

    /// All of the method is nearer than any of the rest of its file.
    pub fn distance(&self, code: Node, offset: usize) -> (bool, usize) {
        (!self.typed_edits.body.byte_range().contains(&code.start_byte()), code.start_byte().abs_diff(offset))
    }

    /// A class's simple name, where the file imports it.
    pub fn spell(&self, class: &str) -> String {
        let (package, name) = class.rsplit_once('.').unwrap_or_default();
        let heads = [format!("import {class};"), format!("import {package}.*;"), format!("package {package};")];
        let is_known = package == "java.lang" || heads.iter().any(|it| self.file.text().contains(it));
        if is_known { name } else { class }.to_owned()
    }

    /// Adds an edit, unless it changes nothing or leaves an assignment that does nothing.
    pub fn splice(&mut self, kind: &'static str, range: Range<usize>, text: impl Into<String>) {
        let text = text.into();
        let (source, whole) = (self.file.text(), self.statement.byte_range());
        let around = source.get(whole.start..range.start).zip(source.get(range.end..whole.end));
        if source[range.clone()] != text && !around.is_some_and(|(head, tail)| is_idle(&[head, &text, tail].concat())) {
            self.edits.push(Edit::replace(kind, self.file, range, text));
        }
    }

    /// Puts an expression in the place of another, with parentheses if that place needs them.
    pub fn replace(&mut self, kind: &'static str, old: Node, text: &str, level: Precedence) {
        let (before, is_bare) = (&self.file.text()[..old.start_byte()], level >= precedence_needed(old));
        let joins = text.starts_with(['-', '+']) && before.ends_with(['-', '+']);
        let space = if before.ends_with(char::is_alphanumeric) { " " } else { "" };
        self.splice(
            kind,
            old.byte_range(),
            if is_bare && !joins { format!("{space}{text}") } else { format!("({text})") },
        );
    }

    pub fn replace_with(&mut self, kind: &'static str, old: Node, new: Node) {
        self.replace(kind, old, self.file.text_of(new), precedence_of(new));
    }

    /// Replaces an expression by itself with an operator and a right operand.
    pub fn extend(&mut self, kind: &'static str, old: Node, operator: &str, right: &str) {
        let level = precedence::of_operator(operator);
        self.replace(kind, old, &format!("{} {operator} {right}", self.operand(old, level)), level);
    }

    /// The text of an expression, in parentheses unless it binds this tightly.
    pub fn operand(&self, node: Node, level: Precedence) -> String {
        let text = self.file.text_of(node);
        if precedence_of(node) < level { format!("({text})") } else { text.to_owned() }
    }
}

/// An assignment that changes nothing is a deletion in disguise.
fn is_idle(statement: &str) -> bool {
    let Some((left, right)) = statement.trim_end_matches(';').split_once('=') else { return false };
    let (left, right) = (left.trim(), right.trim());
    left == right
        || right == "0" && left.ends_with(['+', '-', '|', '^', '<', '>'])
        || right == "1" && left.ends_with(['*', '/'])
}

/// The precedence of an expression that an edit moves. A `?:` or a `switch` reads best in parentheses beside any
/// operator, and a new array is never indexed.
pub fn precedence_of(node: Node) -> Precedence {
    match node.kind() {
        TERNARY_EXPRESSION | SWITCH_EXPRESSION => LOOSEST,
        ARRAY_CREATION_EXPRESSION => PRIMARY,
        _ => precedence::of(node),
    }
}

/// The least precedence that can stand in a node's place.
fn precedence_needed(node: Node) -> Precedence {
    let Some(parent) = node.parent() else { return LOOSEST };
    let is = |field| parent.field(field) == Some(node);
    match parent.kind() {
        BINARY_EXPRESSION => precedence::of(parent) + usize::from(is("right")),
        INSTANCEOF_EXPRESSION | UNARY_EXPRESSION | CAST_EXPRESSION => precedence::of(parent),
        TERNARY_EXPRESSION if is("condition") => LOOSEST_BINARY,
        _ if is("object") || is("array") => PRIMARY,
        _ => LOOSEST,
    }
}
