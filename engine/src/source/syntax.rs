//! Parsing, and walking syntax trees without recursion.

use std::iter::successors;

use itertools::Itertools;
use tree_sitter::{InputEdit, Node, Parser, Point, Tree};

use crate::source::kinds::*;

/// The deepest syntax tree of a method that is edited. Code that recurses over a method may rely on it.
pub const MAX_DEPTH: usize = 400;

/// The questions that are asked of a node everywhere. Rewrites ask them of their `Code` under the same names.
pub trait Syntax<'t>: Sized {
    fn is(&self, kind: &str) -> bool;
    fn is_any(&self, kinds: &[&str]) -> bool;
    fn field(&self, name: &str) -> Option<Node<'t>>;
    /// The named children of one kind.
    fn children_of(self, kind: &'static str) -> impl Iterator<Item = Node<'t>>;
    /// The nodes that hold this one, from its parent outwards.
    fn ancestors(self) -> impl Iterator<Item = Node<'t>>;
    /// This node, and then its ancestors.
    fn outwards(self) -> impl Iterator<Item = Node<'t>>;
    /// Whether this node is the field of its parent that has this name.
    fn is_field(&self, name: &str) -> bool;
    fn parent_is(&self, kind: &str) -> bool;
    /// The operator of a unary, binary or assignment expression. It is empty for any other node.
    fn operator(&self) -> &'t str;
}

impl<'t> Syntax<'t> for Node<'t> {
    fn is(&self, kind: &str) -> bool {
        self.kind() == kind
    }

    fn is_any(&self, kinds: &[&str]) -> bool {
        kinds.contains(&self.kind())
    }

    fn field(&self, name: &str) -> Option<Node<'t>> {
        self.child_by_field_name(name)
    }

    fn children_of(self, kind: &'static str) -> impl Iterator<Item = Node<'t>> {
        children(self).into_iter().filter(move |child| child.is(kind))
    }

    fn ancestors(self) -> impl Iterator<Item = Node<'t>> {
        self.outwards().skip(1)
    }

    fn outwards(self) -> impl Iterator<Item = Node<'t>> {
        successors(Some(self), Node::parent)
    }

    fn is_field(&self, name: &str) -> bool {
        self.parent().and_then(|parent| parent.field(name)) == Some(*self)
    }

    fn parent_is(&self, kind: &str) -> bool {
        self.parent().is_some_and(|parent| parent.is(kind))
    }

    fn operator(&self) -> &'t str {
        self.field("operator").map_or("", |token| token.kind())
    }
}

pub fn parse(text: &str) -> Tree {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_java_orchard::LANGUAGE.into()).expect("the grammar fits the library");
    let mut parse = |text: &str| parser.parse(text, None).expect("parsing is never cancelled");
    let tree = parse(text);

    // The grammar reads `(a) + b` as a cast. It reads `((a)) + b` rightly, so parse that, and then shrink the added
    // parentheses to nothing: every node is left with its place in the real text.
    let mut additions: Vec<(usize, Point, char)> = descendants(tree.root_node())
        .filter_map(|node| mistaken_for_type(node, text))
        .flat_map(|name| [(name.start_byte(), name.start_position(), '('), (name.end_byte(), name.end_position(), ')')])
        .collect();
    if additions.is_empty() {
        return tree;
    }
    additions.sort_by_key(|&(offset, ..)| offset);
    let mut padded = text.to_owned();
    additions.iter().rev().for_each(|&(offset, _, parenthesis)| padded.insert(offset, parenthesis));
    let mut tree = parse(&padded);
    for (offset, point, _) in additions {
        tree.edit(&InputEdit {
            start_byte: offset,
            old_end_byte: offset + 1,
            new_end_byte: offset,
            start_position: point,
            old_end_position: Point::new(point.row, point.column + 1),
            new_end_position: point,
        });
    }
    tree
}

/// Only a primitive type can be cast to before a sign (JLS 15.16).
fn mistaken_for_type<'t>(node: Node<'t>, text: &str) -> Option<Node<'t>> {
    let name = node.is(CAST_EXPRESSION).then(|| node.field("type"))??;
    let signed = text[node.field("value")?.byte_range()].starts_with(['+', '-']);
    (signed && matches!(name.kind(), TYPE_IDENTIFIER | SCOPED_TYPE_IDENTIFIER)).then_some(name)
}

/// `root` and everything under it, parents first, in source order.
pub fn descendants(root: Node) -> impl Iterator<Item = Node> {
    with_depths(root).map(|(node, _)| node)
}

/// Like [`descendants`], with each node's distance from `root`.
pub fn with_depths(root: Node) -> impl Iterator<Item = (Node, usize)> {
    let mut cursor = root.walk();
    let mut next_depth = Some(0);
    std::iter::from_fn(move || {
        let (node, depth) = (cursor.node(), next_depth?);
        next_depth = Some(depth + 1);
        if !cursor.goto_first_child() {
            next_depth = (1..=depth).rev().find(|_| cursor.goto_next_sibling() || !cursor.goto_parent());
        }
        Some((node, depth))
    })
}

/// The leaves under `root` that are not comments, in source order.
pub fn leaves(root: Node) -> impl Iterator<Item = Node> {
    descendants(root).filter(|node| node.child_count() == 0 && !node.is_extra())
}

/// Whether a tree is shallow enough for code that recurses over it, and free of syntax that the grammar does not know.
pub fn is_readable(root: Node) -> bool {
    !root.has_error() && with_depths(root).all(|(_, depth)| depth <= MAX_DEPTH)
}

pub fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || "_$".contains(c)
}

/// Whether a word has the characters of a Java name.
pub fn is_name(word: &str) -> bool {
    !word.is_empty() && word.chars().all(is_name_character)
}

/// The named children, without comments.
pub fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra() || child.is_error()).collect()
}

/// How many tokens some code has, comments aside. A string is one.
pub fn count_tokens(root: Node) -> usize {
    let tokens = descendants(root).filter(|node| node.child_count() == 0 || node.is(STRING_LITERAL));
    let outermost = tokens.dedup_by(|outer, inner| inner.start_byte() < outer.end_byte());
    outermost.filter(|token| !token.is_extra() && !token.is_missing()).count()
}
