//! Parsing, and walking syntax trees without recursion.

use tree_sitter::{InputEdit, Node, Parser, Point, Tree};

use crate::source::kinds::*;

/// The deepest syntax tree of a method that is edited. Code that recurses over a method may rely on it.
pub const MAX_DEPTH: usize = 400;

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
    let mut padded = String::new();
    let mut copied = 0;
    for &(offset, _, parenthesis) in &additions {
        padded.push_str(&text[copied..offset]);
        padded.push(parenthesis);
        copied = offset;
    }
    let mut tree = parse(&(padded + &text[copied..]));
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
    if node.kind() != CAST_EXPRESSION {
        return None;
    }
    let name = node.child_by_field_name("type")?;
    let signed = text[node.child_by_field_name("value")?.byte_range()].starts_with(['+', '-']);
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

/// The named children, without comments.
pub fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra() || child.is_error()).collect()
}

/// How many tokens some code has, comments aside. A string is one.
pub fn count_tokens(root: Node) -> usize {
    let mut covered = 0;
    let tokens = descendants(root).filter(|node| node.child_count() == 0 || node.kind() == STRING_LITERAL);
    let outermost = tokens.filter(|token| {
        token.start_byte() >= covered && {
            covered = token.end_byte();
            true
        }
    });
    outermost.filter(|token| !token.is_extra() && !token.is_missing()).count()
}
