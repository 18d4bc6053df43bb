//! Writes expressions with the parentheses that their places need, and moves lines to another depth.

use std::ops::Range;

use tree_sitter::Node;

use crate::edit::rewrite::code::Code;
use crate::edit::rewrite::draft::Draft;
use crate::edit::rewrite::output::style;
use crate::edit::rewrite::template::Piece;
use crate::source::SourceFile;
use crate::source::kinds::*;

/// From the loosest to the tightest.
const BINARY: [&str; 10] = ["||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >> >>>", "+ -", "* / %"];
const CONDITIONAL: usize = 1;
const LOOSEST_BINARY: usize = 2;
const UNARY: usize = LOOSEST_BINARY + BINARY.len();
const PRIMARY: usize = UNARY + 1;
/// A longer condition reads better in parts.
const MOST_OPERANDS: usize = 3;

/// A template of an expression.
pub struct Written {
    pub template: String,
    pub precedence: usize,
}

impl Written {
    pub fn of(code: Code) -> Written {
        Written { template: code.bare().to_string(), precedence: precedence(code.bare().node) }
    }

    /// The opposite of a boolean expression.
    pub fn negation(code: Code) -> Written {
        let code = code.bare();
        if let Some(operand) = code.field("operand") {
            return Written::of(operand);
        }
        match code.sides().zip(opposite(code)) {
            Some(((left, _, right), operator)) => {
                Written { template: format!("{left} {operator} {right}"), ..Written::of(code) }
            }
            None => Written { template: format!("!{}", Written::of(code).within(UNARY)), precedence: UNARY },
        }
    }

    /// In parentheses, if it binds less tightly than `demanded`.
    pub fn within(self, demanded: usize) -> String {
        if self.precedence < demanded { format!("({})", self.template) } else { self.template }
    }

    /// Takes the place of an expression, and of parentheses that it makes needless.
    pub fn replace(self, code: Code, draft: &mut Draft) {
        let is_optional = |outer: &Code| {
            outer.is(PARENTHESIZED_EXPRESSION)
                && outer.parent().is_some_and(|it| {
                    !it.is(SYNCHRONIZED_STATEMENT)
                        && (it.field("condition") != Some(*outer) || it.is(TERNARY_EXPRESSION) || it.is(FOR_STATEMENT))
                })
        };
        let widest = code
            .ancestors()
            .take_while(is_optional)
            .last()
            .filter(|it| self.precedence >= UNARY.max(demanded(it.node)));
        let place = widest.unwrap_or(code);
        let before = &code.context.file.text()[..place.start()];
        let gap = if before.ends_with(|c: char| c.is_alphanumeric() || "+-".contains(c)) { " " } else { "" };
        draft.replace(place, format!("{gap}{}", self.within(demanded(place.node))));
    }
}

/// The operator of the opposite comparison. NaN is neither less than a number nor at least as great.
pub fn opposite(comparison: Code) -> Option<&'static str> {
    let (left, operator, right) = comparison.bare().sides()?;
    let is_whole = |side: Code| ["int", "long", "char", "short", "byte"].iter().any(|it| side.has_type(it));
    let pairs = [("==", "!="), ("!=", "=="), ("<", ">="), (">=", "<"), (">", "<="), ("<=", ">")];
    let known = if is_whole(left) && is_whole(right) { &pairs[..] } else { &pairs[..2] };
    known.iter().find(|(one, _)| *one == operator).map(|(_, other)| *other)
}

pub fn precedence(node: Node) -> usize {
    match node.kind() {
        ASSIGNMENT_EXPRESSION | LAMBDA_EXPRESSION => 0,
        TERNARY_EXPRESSION => CONDITIONAL,
        BINARY_EXPRESSION => of_operator(node.child_by_field_name("operator").map_or("", |it| it.kind())),
        INSTANCEOF_EXPRESSION => of_operator("<"),
        UNARY_EXPRESSION | UPDATE_EXPRESSION | CAST_EXPRESSION | SWITCH_EXPRESSION => UNARY,
        ARRAY_CREATION_EXPRESSION => UNARY,
        _ => PRIMARY,
    }
}

/// The least precedence that can stand in a node's place.
pub fn demanded(node: Node) -> usize {
    let Some(parent) = node.parent() else { return 0 };
    let is = |field: &str| parent.child_by_field_name(field) == Some(node);
    match parent.kind() {
        BINARY_EXPRESSION | INSTANCEOF_EXPRESSION => precedence(parent) + usize::from(is("right")),
        TERNARY_EXPRESSION => LOOSEST_BINARY,
        UNARY_EXPRESSION | CAST_EXPRESSION | UPDATE_EXPRESSION | METHOD_REFERENCE => PRIMARY,
        _ if is("object") || is("array") || parent.kind() == OBJECT_CREATION_EXPRESSION => PRIMARY,
        _ => 0,
    }
}

fn of_operator(operator: &str) -> usize {
    LOOSEST_BINARY + BINARY.iter().position(|level| level.split(' ').any(|it| it == operator)).unwrap_or(0)
}

/// Whether tests still read easily once `operator` joins them: few, and with no other logic among them.
pub fn can_join(operator: &str, tests: &[Code]) -> bool {
    let parts = || tests.iter().flat_map(|test| test.descendants());
    let joints = || parts().filter_map(Code::operator).filter(|it| matches!(*it, "&&" | "||"));
    let is_intricate = |part: Code| {
        matches!(part.kind(), TERNARY_EXPRESSION | ASSIGNMENT_EXPRESSION | UPDATE_EXPRESSION | LAMBDA_EXPRESSION)
            || binds(part)
    };
    joints().all(|it| it == operator) && tests.len() + joints().count() <= MOST_OPERANDS && !parts().any(is_intricate)
}

/// Whether this is an `instanceof` that declares a variable.
pub fn binds(code: Code) -> bool {
    code.is(INSTANCEOF_EXPRESSION) && code.field("name").or(code.field("pattern")).is_some()
}

/// Whether some expressions, and `more` characters, fit on one line at the depth of `place`.
pub fn fits(place: Code, parts: &[Code], more: usize) -> bool {
    let file = place.context.file;
    let line = file.indentation_at(place.start()).to_owned() + &parts.iter().map(|it| it.text()).collect::<String>();
    !line.contains('\n') && style::width(&line) + more <= style::line_limit(file)
}

/// A template that keeps `range`, whose later lines lose the indentation `old` and gain `depth` levels.
pub fn moved(file: &SourceFile, range: Range<usize>, old: &str, depth: usize) -> Option<String> {
    let text = Some(&file.text()[range.clone()]).filter(|text| !text.contains("\"\"\""))?;
    let (mut template, mut start) = (String::new(), range.start);
    for line in text.split_inclusive('\n') {
        let end = start + line.trim_end_matches(['\r', '\n']).len();
        if start == range.start {
            template += &Piece::Kept(start..end).to_string();
        } else if line.trim().is_empty() {
            template.push('\n');
        } else {
            line.strip_prefix(old)?;
            template += &format!("\n{}{}", "\t".repeat(depth), Piece::Kept(start + old.len()..end));
        }
        start += line.len();
    }
    Some(template)
}

/// As [`moved`], for code that keeps its shape relative to the line on which it starts.
pub fn kept(code: Code, depth: usize) -> Option<String> {
    let file = code.context.file;
    moved(file, code.range(), file.indentation_at(code.start()), depth)
}
