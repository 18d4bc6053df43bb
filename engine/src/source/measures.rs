//! How long a file is, and how hard to follow. `docs/simplify.md` defines each measure.

use itertools::Itertools;
use serde::Serialize;
use tree_sitter::Node;

use super::syntax::{self, Syntax};
use crate::source::kinds::*;

/// The measures of a file. In each of them, lower is simpler.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Measures {
    /// The number of lines that hold code.
    pub lines: usize,
    pub tokens: usize,
    /// One more than the number of decisions.
    pub cyclomatic: usize,
    pub cognitive: usize,
    /// The sum over all tokens of the brackets that are open round each.
    pub reading_load: usize,
}

impl Measures {
    pub const NAMES: [&str; 5] = ["Lines", "Tokens", "Cyclomatic", "Cognitive", "ReadingLoad"];

    pub fn of(text: &str) -> Measures {
        let tree = syntax::parse(text);
        let mut measures = Measures { cyclomatic: 1, ..Measures::default() };
        let (mut covered, mut next_row, mut brackets) = (0, 0, 0_usize);
        // Each ancestor of the node in hand, with the nesting of what it holds.
        let mut path: Vec<(Node, usize)> = Vec::new();
        for (node, depth) in syntax::with_depths(tree.root_node()) {
            path.truncate(depth);
            if node.is_extra() || node.start_byte() < covered || node.byte_range().is_empty() {
                path.push((node, 0));
                continue;
            }
            let nesting = nesting_of(node, &path);
            measures.cyclomatic += decisions(node, text);
            measures.cognitive += effort(node, &path, nesting);
            path.push((node, nesting));
            if node.child_count() == 0 || node.is(STRING_LITERAL) {
                let rows = node.start_position().row.max(next_row)..node.end_position().row + 1;
                brackets = brackets.saturating_sub(usize::from(matches!(node.kind(), ")" | "]" | "}")));
                measures.lines += rows.len();
                measures.tokens += 1;
                measures.reading_load += brackets;
                brackets += usize::from(matches!(node.kind(), "(" | "[" | "{"));
                (covered, next_row) = (node.end_byte(), rows.end);
            }
        }
        measures
    }

    pub fn values(self) -> [usize; 5] {
        [self.lines, self.tokens, self.cyclomatic, self.cognitive, self.reading_load]
    }

    /// Tokens decide before lines do, so that joining lines cannot make up for more code.
    pub fn is_shorter_than(self, before: Measures) -> bool {
        (self.tokens, self.lines) < (before.tokens, before.lines)
    }

    /// The measure of complexity or readability that has risen, if one has.
    pub fn risen_since(self, before: Measures) -> Option<&'static str> {
        let rises = [
            ("cyclomatic complexity", self.cyclomatic > before.cyclomatic),
            ("cognitive complexity", self.cognitive > before.cognitive),
            ("reading load", self.reading_load > before.reading_load),
        ];
        rises.into_iter().find_map(|(name, has_risen)| has_risen.then_some(name))
    }
}

/// The comments of a source, without their layout, sorted.
fn comments(text: &str) -> Vec<String> {
    let tree = syntax::parse(text);
    let found = syntax::descendants(tree.root_node()).filter(|it| it.is_any(COMMENTS));
    found.map(|it| text[it.byte_range()].split_whitespace().join(" ")).sorted().collect()
}

/// Whether each comment of `before` is in `after` as often.
pub fn keeps_comments(before: &str, after: &str) -> bool {
    let mut remaining = comments(after).into_iter();
    comments(before).into_iter().all(|comment| remaining.any(|it| it == comment))
}

fn logic(node: Node<'_>) -> Option<&str> {
    Some(node.operator()).filter(|it| matches!(*it, "&&" | "||"))
}

fn is_structure(node: Node) -> bool {
    node.is_any(LOOPS) || node.is_any(&[IF_STATEMENT, TERNARY_EXPRESSION, SWITCH_EXPRESSION, CATCH_CLAUSE])
}

fn is_else_if(node: Node, parent: Node) -> bool {
    node.is(IF_STATEMENT) && parent.field("alternative") == Some(node)
}

fn decisions(node: Node, text: &str) -> usize {
    match node.kind() {
        SWITCH_EXPRESSION => 0,
        SWITCH_LABEL => usize::from(!text[node.byte_range()].starts_with("default")),
        _ => usize::from(is_structure(node) || logic(node).is_some()),
    }
}

fn nesting_of(node: Node, path: &[(Node, usize)]) -> usize {
    let Some(&(parent, nesting)) = path.last() else { return 0 };
    let is_body = ["body", "consequence", "alternative"].iter().any(|it| parent.field(it) == Some(node));
    let nests = is_structure(parent) && is_body && !is_else_if(node, parent)
        || parent.is(LAMBDA_EXPRESSION)
        || parent.is(OBJECT_CREATION_EXPRESSION) && node.is(CLASS_BODY);
    nesting + usize::from(nests)
}

fn effort(node: Node, path: &[(Node, usize)], nesting: usize) -> usize {
    let outer = path.iter().rev().map(|(it, _)| *it).find(|it| !it.is(PARENTHESIZED_EXPRESSION));
    match node.kind() {
        _ if outer.is_some_and(|it| is_else_if(node, it)) => 0,
        _ if is_structure(node) => 1 + nesting,
        "else" => 1,
        BREAK_STATEMENT | CONTINUE_STATEMENT => syntax::children(node).len(),
        _ => usize::from(logic(node).is_some() && logic(node) != outer.and_then(logic)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_measure_follows_its_definition() {
        let of = |body: &str| Measures::of(&format!("class A {{ void f() {{\n{body}\n}} }}"));
        assert_eq!(of("// none\n\ng(\"a (b\");").values(), [3, 15, 1, 0, 17]);
        let complexity = |body: &str| (of(body).cyclomatic, of(body).cognitive);
        assert_eq!(complexity("if (a && b && c || d) { } else if (e) { } else { }"), (6, 5));
        assert_eq!(complexity("x: for (;;) { while (a) { if (b) { continue x; } } }"), (4, 7));
        assert_eq!(complexity("switch (a) { case 1: case 2: g(() -> b ? 1 : 2); default: }"), (4, 4));
        assert_eq!(complexity("try { if (a) { } } catch (E | F e) { if (b) { } }"), (4, 4));
    }

    #[test]
    fn a_comment_may_move_but_not_go() {
        let before = "class A { /* one\n two */ int a; // b\n // b\n}";
        assert!(keeps_comments(before, "// b\n// b\nclass A { /* one two */ /* new */ }"));
        assert!(!keeps_comments(before, "class A { /* one\n two */ String a = \"// b\"; // b\n}"));
    }
}
