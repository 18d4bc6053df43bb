//! A method as the rules see it: without the differences of form that change nothing.
//!
//! Needless parentheses, `n + 0`, `c || false`, and a block or `if (true)` around one statement give way to their
//! *core*, which takes over their range. `T x; x = v;` is one declaration, `0 < n` is `n > 0`, and a statement that does
//! nothing is in no block. The text stays as it is, so a patch still touches only what its rule changes.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use itertools::Itertools;
use tree_sitter::Node;

use super::{Code, Loop};
use crate::source::kinds::*;
use crate::source::syntax;

/// Each table is by the id of a node. The default sees all code as it is written.
#[derive(Default)]
pub struct Plain<'a> {
    roles: HashMap<usize, Role<'a>>,
    ranges: HashMap<usize, Range<usize>>,
    /// For a declaration and its declarator, the value that the next statement assigns.
    values: HashMap<usize, Node<'a>>,
    mirrored: HashSet<usize>,
}

#[derive(Clone, Copy)]
enum Role<'a> {
    Around(Node<'a>),
    /// It only pads a core, as the `+` and the `0` of `n + 0` do.
    Filler,
    Idle,
    /// An assignment that counts to the declaration before it.
    PartOf(Node<'a>),
}

impl<'a> Plain<'a> {
    pub fn of(body: Code<'a>) -> Plain<'a> {
        let mut plain = Plain::default();
        // Inner code comes first, so that wrappers may nest.
        for code in body.descendants().collect_vec().into_iter().rev() {
            if plain.unwrap(code).or_else(|| plain.join(code)).is_some() {
                continue;
            } else if is_idle(code) {
                plain.roles.insert(code.node.id(), Role::Idle);
            } else if is_back_to_front(code) {
                plain.mirrored.insert(code.node.id());
            }
        }
        plain
    }

    pub fn core(&self, node: Node<'a>) -> Node<'a> {
        if let Some(&Role::Around(core)) = self.roles.get(&node.id()) { core } else { node }
    }

    /// What a node stands for to the code within it.
    pub fn as_parent(&self, node: Node<'a>) -> Option<Node<'a>> {
        match self.roles.get(&node.id()) {
            Some(Role::Around(_)) => None,
            Some(&Role::PartOf(whole)) => Some(whole),
            _ => Some(node),
        }
    }

    pub fn is_child(&self, node: Node) -> bool {
        matches!(self.roles.get(&node.id()), None | Some(Role::Around(_)))
    }

    /// Whether a walk over the tree meets the node. It meets idle statements, so that what they name counts as used.
    pub fn is_visited(&self, node: Node) -> bool {
        matches!(self.roles.get(&node.id()), None | Some(Role::Idle))
    }

    pub fn range(&self, node: Node) -> Option<&Range<usize>> {
        self.ranges.get(&node.id())
    }

    pub fn value(&self, node: Node) -> Option<Node<'a>> {
        self.values.get(&node.id()).copied()
    }

    pub fn is_mirrored(&self, node: Node) -> bool {
        self.mirrored.contains(&node.id())
    }

    fn unwrap(&mut self, code: Code<'a>) -> Option<()> {
        let (shell, inner, filler) = match code.kind() {
            PARENTHESIZED_EXPRESSION => (code, code.only_child().filter(|&it| self.is_needless(code, it))?, None),
            BINARY_EXPRESSION => unpadded(code).map(|(inner, filler)| (code, inner, Some(filler)))?,
            BLOCK | IF_STATEMENT | DO_STATEMENT => {
                let block = run_once(code).filter(|_| code.block().is_some())?;
                let only = block.children().into_iter().filter(|it| self.is_child(it.node)).exactly_one().ok()?;
                (block, Some(only).filter(|it| !it.kind().ends_with("declaration"))?, code.field("condition"))
            }
            _ => return None,
        };
        // A rule that replaces the core would lose it unseen.
        if code.descendants().any(|it| it.node.is_extra() && !inner.contains(it)) {
            return None;
        }
        let core = self.core(inner.node);
        let tokens = code.node.children(&mut code.node.walk()).filter(|it| !it.is_named()).collect_vec();
        let fillers = filler.into_iter().flat_map(|it| syntax::descendants(it.node)).chain(tokens);
        self.roles.extend(fillers.map(|it| (it.id(), Role::Filler)));
        self.roles.extend([code, shell].map(|it| (it.node.id(), Role::Around(core))));
        self.ranges.insert(core.id(), code.range());
        Some(())
    }

    fn is_needless(&self, parentheses: Code<'a>, inner: Code<'a>) -> bool {
        let Some(parent) = parentheses.parent() else { return false };
        let core = inner.context.code(self.core(inner.node));

        let text = inner.context.file.text();
        // Parentheses that part two words, as in `return(x);`, cannot be dropped.
        let parts_words = text[..parentheses.start()].ends_with(char::is_alphanumeric)
            || text[parentheses.end()..].starts_with(char::is_alphanumeric);
        !parts_words
            && match parent.kind() {
                IF_STATEMENT | WHILE_STATEMENT | DO_STATEMENT | SYNCHRONIZED_STATEMENT => false,
                SWITCH_EXPRESSION | LAMBDA_EXPRESSION => false,
                ARGUMENT_LIST | VARIABLE_DECLARATOR | ASSIGNMENT_EXPRESSION | ARRAY_INITIALIZER => true,
                RETURN_STATEMENT | FOR_STATEMENT | ENHANCED_FOR_STATEMENT | PARENTHESIZED_EXPRESSION => true,
                _ if parent.is_logical() && (core.is(UNARY_EXPRESSION) || core.is(BINARY_EXPRESSION)) => {
                    !core.is_logical()
                }
                _ => core.is_primary() || parent.field("index") == Some(parentheses),
            }
    }

    fn join(&mut self, declaration: Code<'a>) -> Option<()> {
        let [declarator] = declaration.of(LOCAL_VARIABLE_DECLARATION)?.fields("declarator")[..] else { return None };
        let local = declarator.field("name").filter(|_| declarator.field("value").is_none())?.local()?;
        let next = declaration.parent_of(BLOCK).and(declaration.node.next_named_sibling())?;
        let statement = declaration.context.code(next).of(EXPRESSION_STATEMENT)?;
        let assignment = statement.only_child()?;
        let (name, "=", value) = assignment.sides()? else { return None };
        let has_comment = statement.descendants().any(|it| it.node.is_extra());
        if name.of(IDENTIFIER)?.local()? != local || has_comment || !local.uses_in(value).is_empty() {
            return None;
        }
        self.roles.insert(name.node.id(), Role::Filler);
        for (whole, part) in [(declaration, statement), (declarator, assignment)] {
            self.roles.insert(part.node.id(), Role::PartOf(whole.node));
            self.ranges.insert(whole.node.id(), whole.start()..part.end());
            self.values.insert(whole.node.id(), value.node);
        }
        Some(())
    }
}

/// For an operation such as `n + 0`, gives the operand that is its whole value and the one that only pads it.
fn unpadded(operation: Code<'_>) -> Option<(Code<'_>, Code<'_>)> {
    let (left, operator, right) = operation.sides()?;
    let ty = match (operator, right.text()) {
        ("||", "false") | ("&&", "true") => "boolean",
        ("+", "0") if left.has_type("long") => "long",
        ("+", "0") => "int",
        _ => return None,
    };
    left.has_type(ty).then_some((left, right))
}

/// The block of a statement that does no more than run it.
fn run_once(statement: Code<'_>) -> Option<Code<'_>> {
    let jumps = || statement.descendants().any(|it| it.is(BREAK_STATEMENT) || it.is(CONTINUE_STATEMENT));
    match statement.kind() {
        IF_STATEMENT if is_if(statement, TRUE) => statement.field("consequence")?.of(BLOCK),
        DO_STATEMENT if statement.field("condition")?.bare().is(FALSE) && !jumps() => {
            statement.field("body")?.of(BLOCK)
        }
        _ => statement.of(BLOCK),
    }
}

fn is_if(statement: Code, literal: &str) -> bool {
    statement.field("condition").is_some_and(|it| it.bare().is(literal)) && statement.field("alternative").is_none()
}

fn is_idle(statement: Code) -> bool {
    let is_unused_constant = |declarator: Code| {
        declarator.field("value").is_some_and(|it| it.constant().is_some())
            && declarator.declared_local().is_some_and(|it| it.uses().is_empty())
    };
    let does_nothing = match statement.kind() {
        IF_STATEMENT => is_if(statement, FALSE),
        LOCAL_VARIABLE_DECLARATION => statement.fields("declarator").into_iter().all(is_unused_constant),
        _ => false,
    };
    does_nothing && statement.block().is_some()
}

/// Constants belong on the right, and so does the limit in a loop's test.
fn is_back_to_front(code: Code) -> bool {
    let Some((left, operator, right)) = code.of(BINARY_EXPRESSION).and_then(Code::sides) else { return false };
    let is_fixed = |side: Code| side.constant().is_some() || side.is(NULL_LITERAL);
    let is_index = |side: Code| {
        let around = code.wrapped().parent().and_then(Loop::of);
        around.zip(side.local()).is_some_and(|(around, local)| local.is_written_in(around.code))
    };
    match operator {
        "<" | "<=" | ">" | ">=" | "==" | "!=" if is_index(right) => !is_index(left),
        "<" | "<=" | ">" | ">=" | "==" | "!=" => is_fixed(left) && !is_fixed(right),
        "+" => (code.has_type("int") || code.has_type("long")) && is_fixed(left) && !is_fixed(right),
        _ => false,
    }
}
