//! What counts as a statement, where one stands, and how edits name it.

use std::fmt;

use tree_sitter::Node;

use crate::source::SourceFile;
use crate::source::kinds::*;
use crate::source::syntax::{Syntax, children, descendants};

/// The id of a statement or an operator: where it starts in the original file. Columns count characters, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Position {
    pub fn of(file: &SourceFile, node: Node) -> Position {
        Position::at(file, node.start_byte())
    }

    pub fn at(file: &SourceFile, offset: usize) -> Position {
        let line = file.line_of(offset);
        let start = file.line(line).map_or(offset, |line| line.start);
        Position { line, column: file.text()[start..offset].chars().count() + 1 }
    }

    pub fn offset(self, file: &SourceFile) -> Option<usize> {
        let line = file.line(self.line)?;
        let (in_line, _) = file.text()[line.clone()].char_indices().nth(self.column.checked_sub(1)?)?;
        Some(line.start + in_line)
    }

    /// The token that starts here.
    pub(super) fn token(self, file: &SourceFile) -> Option<Node<'_>> {
        let offset = self.offset(file)?;
        let token = file.root().descendant_for_byte_range(offset, offset + 1)?;
        (token.start_byte() == offset).then_some(token)
    }

    /// The statement that starts here.
    pub(super) fn statement(self, file: &SourceFile) -> Option<Statement<'_>> {
        let token = self.token(file)?;
        token
            .outwards()
            .take_while(|node| node.start_byte() == token.start_byte())
            .find_map(|node| Statement::new(node, node.parent()?))
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.line, self.column)
    }
}

/// Where in a block a statement is inserted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    StartOf(Position),
    After(Position),
}

impl Place {
    /// The block or the statement that the place is named after.
    pub fn anchor(self) -> Position {
        let (Place::StartOf(anchor) | Place::After(anchor)) = self;
        anchor
    }
}

#[derive(Clone, Copy)]
pub struct Statement<'t> {
    pub node: Node<'t>,
    pub parent: Node<'t>,
    pub slot: Slot,
}

/// What the syntax round a statement asks of whatever takes its place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    /// Any number of statements: in a block, or after a `case` label.
    List,
    /// One statement: a branch, a loop's body, or after a label or an arrow.
    One,
    /// A block: the body of a method, lambda, `try`, `catch`, `finally` or `synchronized`.
    Block,
}

impl<'t> Statement<'t> {
    fn new(node: Node<'t>, parent: Node<'t>) -> Option<Statement<'t>> {
        let is = |field| parent.field(field) == Some(node);
        let slot = match parent.kind() {
            BLOCK | CONSTRUCTOR_BODY | SWITCH_BLOCK_STATEMENT_GROUP => Slot::List,
            IF_STATEMENT if is("consequence") || is("alternative") => Slot::One,
            _ if parent.is_any(LOOPS) && is("body") => Slot::One,
            LABELED_STATEMENT | SWITCH_RULE => Slot::One,
            _ if node.is_any(BLOCKS) => Slot::Block,
            _ => return None,
        };
        let is_part = node.is_extra() || node.is_any(&[SWITCH_LABEL, IDENTIFIER]);
        (node.is(";") || node.is_named() && !is_part).then_some(Statement { node, parent, slot })
    }

    /// Every statement below `root`, in source order.
    pub fn all_in(root: Node<'t>) -> Vec<Statement<'t>> {
        let mut all: Vec<_> = descendants(root).flat_map(Statement::directly_in).collect();
        all.retain(|statement| !statement.node.has_error());
        all.sort_by_key(|statement| statement.node.start_byte());
        all
    }

    pub fn directly_in(parent: Node<'t>) -> Vec<Statement<'t>> {
        // Most nodes are leaves, and a cursor for each would be costly.
        if parent.child_count() == 0 {
            return Vec::new();
        }
        parent.children(&mut parent.walk()).filter_map(|node| Statement::new(node, parent)).collect()
    }

    /// Statements of one class may replace each other in a matched edit. The classes are JavaParser's, as in Gin.
    pub fn class(self) -> &'t str {
        match self.node.kind() {
            LOCAL_VARIABLE_DECLARATION => EXPRESSION_STATEMENT,
            TRY_WITH_RESOURCES_STATEMENT => TRY_STATEMENT,
            CONSTRUCTOR_BODY => BLOCK,
            kind => kind,
        }
    }

    /// For an `else` branch, the branch before it.
    pub fn then_branch(self) -> Option<Node<'t>> {
        let is_else = self.parent.field("alternative") == Some(self.node);
        self.parent.field("consequence").filter(|_| is_else)
    }

    /// Whether an `if` that ended here would take over an `else` that follows.
    pub fn precedes_else(self) -> bool {
        self.node
            .outwards()
            .take_while(|node| node.end_byte() == self.node.end_byte())
            .filter_map(|node| std::iter::successors(node.next_sibling(), Node::next_sibling).find(|it| !it.is_extra()))
            .any(|next| next.is("else"))
    }

    pub fn may_end_in_if(self) -> bool {
        self.node.is_any(&[IF_STATEMENT, WHILE_STATEMENT, FOR_STATEMENT, ENHANCED_FOR_STATEMENT, LABELED_STATEMENT])
    }
}

/// The statements below `root`, blocks among them, in source order.
pub fn statements_in(root: Node) -> Vec<Node> {
    Statement::all_in(root).into_iter().map(|statement| statement.node).collect()
}

/// The operator's token and the operand of a unary or an increment expression.
pub fn unary_parts(expression: Node) -> Option<(Node, Node)> {
    if !expression.is_any(&[UNARY_EXPRESSION, UPDATE_EXPRESSION]) {
        return None;
    }
    let operator = expression.children(&mut expression.walk()).find(|child| !child.is_named())?;
    Some((operator, children(expression).pop()?))
}
