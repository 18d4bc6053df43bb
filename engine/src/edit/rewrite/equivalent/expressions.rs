//! Equivalent boolean and arithmetic expressions, and parentheses.

use super::form;
use super::places::{binds_pattern, holds, is_value};
use crate::edit::rewrite::code::{Code, mirrored};
use crate::edit::rewrite::draft::Draft;
use crate::edit::rewrite::{Rewrite, Rule};
use crate::source::kinds::*;

pub const OR_FALSE: Rule = form("or-false", "`c || false` is `c`.", |code| pad(&OR_FALSE, code, "|| false"));
pub const AND_TRUE: Rule = form("and-true", "`c && true` is `c`.", |code| pad(&AND_TRUE, code, "&& true"));
pub const MIRROR: Rule = form("mirror", "The comparison is read from right to left.", mirror);
pub const NEGATE: Rule = form("negate", "`a != b` is `!(a == b)`, and `a == b` is `!(a != b)`.", negate);
pub const ADD_ZERO: Rule = form("add-zero", "`n + 0` is `n`.", add_zero);
pub const COMMUTE: Rule = form("commute", "The order of these operands makes no difference to whole numbers.", commute);
pub const SPELL_OUT: Rule = form("spell-out", "The increment or compound assignment is written in full.", spell_out);
pub const PARENTHESES: Rule = form("parentheses", "The expression stands in parentheses.", parentheses);

fn pad(rule: &Rule, test: Code, padding: &str) -> Option<Rewrite> {
    if !test.has_type("boolean") || !is_value(test) || binds_pattern(test) {
        return None;
    }
    let is_looser = test.is(TERNARY_EXPRESSION) || test.is(ASSIGNMENT_EXPRESSION) || test.operator() == Some("||");
    let mut draft = Draft::new(rule, test);
    draft.replace_with_operation(
        test,
        format!("{} {padding}", if is_looser { test.operand() } else { test.to_string() }),
    );
    draft.finish()
}

fn mirror(test: Code) -> Option<Rewrite> {
    let operator = test.operator().filter(|it| ["<", "<=", ">", ">=", "==", "!="].contains(it))?;
    swap(&MIRROR, test, mirrored(operator))
}

fn commute(operation: Code) -> Option<Rewrite> {
    let operator = operation.of(BINARY_EXPRESSION)?.operator().filter(|it| ["+", "*", "&", "|", "^"].contains(it))?;
    swap(&COMMUTE, Some(operation).filter(|&it| is_whole_number(it))?, operator)
}

fn swap(rule: &Rule, operation: Code, operator: &str) -> Option<Rewrite> {
    let (left, _, right) = operation.sides()?;
    let is_fixed = |side: Code| side.constant().is_some() || side.is(NULL_LITERAL);
    let is_unordered = is_fixed(left) || is_fixed(right) || left.is_inert() && right.is_inert();
    if !is_unordered || !is_value(operation) || left.is_same_as(right) {
        return None;
    }
    // Operators group from the left, so one of the same rank needs parentheses on the right.
    let left = if left.is(BINARY_EXPRESSION) { left.operand() } else { left.to_string() };
    let mut draft = Draft::new(rule, operation);
    draft.replace(operation, format!("{right} {operator} {left}"));
    draft.finish()
}

fn negate(test: Code) -> Option<Rewrite> {
    let (left, operator @ ("==" | "!="), right) = test.sides()? else { return None };
    let mut draft = Draft::new(&NEGATE, Some(test).filter(|&it| is_value(it) && !binds_pattern(it))?);
    draft.replace(test, format!("!({left} {} {right})", if operator == "==" { "!=" } else { "==" }));
    draft.finish()
}

fn add_zero(number: Code) -> Option<Rewrite> {
    let mut draft = Draft::new(&ADD_ZERO, Some(number).filter(|&it| is_whole_number(it) && is_value(it))?);
    draft.replace_with_operation(number, format!("{} + 0", number.operand()));
    draft.finish()
}

fn spell_out(change: Code) -> Option<Rewrite> {
    let (target, operator, amount) = match change.kind() {
        UPDATE_EXPRESSION => {
            (change.only_child()?, if change.text().contains("++") { "+" } else { "-" }, "1".to_owned())
        }
        ASSIGNMENT_EXPRESSION => {
            let (target, operator, amount) = change.sides()?;
            let needs_no_cast = amount.has_type("int") || amount.has_type("long") && target.has_type("long");
            let operator = operator.strip_suffix('=').filter(|it| !it.is_empty() && needs_no_cast)?;
            (target, operator, amount.operand())
        }
        _ => return None,
    };
    let is_update = change.parent()?.fields("update").contains(&change);
    if !(change.is_statement() || is_update) || !target.is(IDENTIFIER) || !is_whole_number(target) {
        return None;
    }
    let mut draft = Draft::new(&SPELL_OUT, change);
    draft.replace(change, format!("{target} = {} {operator} {amount}", target.text()));
    draft.finish()
}

fn parentheses(value: Code) -> Option<Rewrite> {
    // A switch's arms are checked against the type that its place wants.
    let mut draft = Draft::new(&PARENTHESES, Some(value).filter(|&it| is_value(it) && !holds(it, &[SWITCH_BLOCK]))?);
    draft.replace(value, format!("({value})"));
    draft.finish()
}

/// Narrower types would widen, and floating point has a negative zero.
fn is_whole_number(code: Code) -> bool {
    code.has_type("int") || code.has_type("long")
}
