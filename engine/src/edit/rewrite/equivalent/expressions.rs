//! Equivalent boolean and arithmetic expressions, and parentheses.

use super::places::is_value;
use super::{Code, Draft, Rewrite, Rule, form};
use crate::edit::rewrite::code::mirrored;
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
    if !test.has_type("boolean") || !is_value(test) || test.binds_pattern() {
        return None;
    }
    let is_looser = test.is_any(&[TERNARY_EXPRESSION, ASSIGNMENT_EXPRESSION]) || test.operator() == Some("||");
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
    operation.is_int_or_long().then(|| swap(&COMMUTE, operation, operator))?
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
    rule.replace(operation, format!("{right} {operator} {left}"))
}

fn negate(test: Code) -> Option<Rewrite> {
    let (left, operator @ ("==" | "!="), right) = test.sides()? else { return None };
    let opposite = if operator == "==" { "!=" } else { "==" };
    (is_value(test) && !test.binds_pattern()).then(|| NEGATE.replace(test, format!("!({left} {opposite} {right})")))?
}

fn add_zero(number: Code) -> Option<Rewrite> {
    let mut draft = Draft::new(&ADD_ZERO, Some(number).filter(|&it| it.is_int_or_long() && is_value(it))?);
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
    if !(change.is_statement() || is_update) || !target.is(IDENTIFIER) || !target.is_int_or_long() {
        return None;
    }
    SPELL_OUT.replace(change, format!("{target} = {} {operator} {amount}", target.text()))
}

fn parentheses(value: Code) -> Option<Rewrite> {
    // A switch's arms are checked against the type that its place wants.
    (is_value(value) && !value.holds(&[SWITCH_BLOCK])).then(|| PARENTHESES.replace(value, format!("({value})")))?
}
