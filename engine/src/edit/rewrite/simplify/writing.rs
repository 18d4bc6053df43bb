//! Writes expressions with the parentheses that their places need, and moves lines to another depth.

use std::ops::Range;

use tree_sitter::Node;

use super::{Code, Draft, Piece, style};
use crate::semantics::precedence::{self, LOOSEST, LOOSEST_BINARY, PRIMARY, Precedence, UNARY};
use crate::source::SourceFile;
use crate::source::kinds::*;
use crate::source::syntax::Syntax;

/// A longer condition reads better in parts.
const MOST_OPERANDS: usize = 3;

/// A template of an expression.
pub struct Written {
    pub template: String,
    pub precedence: Precedence,
}

impl Written {
    pub fn of(code: Code) -> Written {
        Written { template: code.bare().to_string(), precedence: precedence::of(code.bare().node) }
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
    pub fn within(self, demanded: Precedence) -> String {
        if self.precedence < demanded { format!("({})", self.template) } else { self.template }
    }

    /// Takes the place of an expression, and of parentheses that it makes needless.
    pub fn replace(self, code: Code, draft: &mut Draft) {
        let is_optional = |outer: &Code| {
            outer.is(PARENTHESIZED_EXPRESSION)
                && outer.parent().is_some_and(|it| {
                    !it.is(SYNCHRONIZED_STATEMENT)
                        && (it.field("condition") != Some(*outer) || it.is_any(&[TERNARY_EXPRESSION, FOR_STATEMENT]))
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
    match operator {
        "==" => Some("!="),
        "!=" => Some("=="),
        _ if !is_whole(left) || !is_whole(right) => None,
        "<" => Some(">="),
        ">=" => Some("<"),
        ">" => Some("<="),
        "<=" => Some(">"),
        _ => None,
    }
}

/// The least precedence that reads well in a node's place, which in places is more than Java needs.
pub fn demanded(node: Node) -> Precedence {
    let Some(parent) = node.parent() else { return LOOSEST };
    let is = |field: &str| parent.field(field) == Some(node);
    match parent.kind() {
        BINARY_EXPRESSION | INSTANCEOF_EXPRESSION => precedence::of(parent) + usize::from(is("right")),
        TERNARY_EXPRESSION => LOOSEST_BINARY,
        UNARY_EXPRESSION | CAST_EXPRESSION | UPDATE_EXPRESSION | METHOD_REFERENCE => PRIMARY,
        _ if is("object") || is("array") || parent.is(OBJECT_CREATION_EXPRESSION) => PRIMARY,
        _ => LOOSEST,
    }
}

/// Whether tests still read easily once `operator` joins them: few, and with no other logic among them.
pub fn can_join(operator: &str, tests: &[Code]) -> bool {
    let operators = tests.iter().flat_map(|test| test.descendants()).filter_map(Code::operator);
    let joints: Vec<_> = operators.filter(|it| matches!(*it, "&&" | "||")).collect();
    let is_intricate = |test: &Code| {
        test.holds(&[TERNARY_EXPRESSION, ASSIGNMENT_EXPRESSION, UPDATE_EXPRESSION, LAMBDA_EXPRESSION])
            || test.binds_pattern()
    };
    joints.iter().all(|&it| it == operator)
        && tests.len() + joints.len() <= MOST_OPERANDS
        && !tests.iter().any(is_intricate)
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
