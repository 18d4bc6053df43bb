//! How tightly Java's operators bind (JLS 15).

use tree_sitter::Node;

use crate::source::kinds::*;
use crate::source::syntax::Syntax;

/// An expression with a higher precedence binds more tightly.
pub type Precedence = usize;

/// The binary operators, from the loosest level to the tightest.
const BINARY: [&str; 10] = ["||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >> >>>", "+ -", "* / %"];

pub const LOOSEST: Precedence = 0;
const CONDITIONAL: Precedence = 1;
pub const LOOSEST_BINARY: Precedence = 2;
pub const UNARY: Precedence = LOOSEST_BINARY + BINARY.len();
pub const PRIMARY: Precedence = UNARY + 1;

/// The precedence of a binary operator. Anything else counts as the loosest.
pub fn of_operator(operator: &str) -> Precedence {
    let level = BINARY.iter().position(|level| level.split(' ').any(|it| it == operator));
    level.map_or(LOOSEST, |level| LOOSEST_BINARY + level)
}

/// The precedence of an expression. A new array is no primary, since an index after it would read as a dimension.
pub fn of(expression: Node) -> Precedence {
    match expression.kind() {
        ASSIGNMENT_EXPRESSION | LAMBDA_EXPRESSION => LOOSEST,
        TERNARY_EXPRESSION => CONDITIONAL,
        BINARY_EXPRESSION => of_operator(expression.field("operator").map_or("", |it| it.kind())),
        INSTANCEOF_EXPRESSION => of_operator("<"),
        UNARY_EXPRESSION | UPDATE_EXPRESSION | CAST_EXPRESSION | SWITCH_EXPRESSION | ARRAY_CREATION_EXPRESSION => UNARY,
        _ => PRIMARY,
    }
}
