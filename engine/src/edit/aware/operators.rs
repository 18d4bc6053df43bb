//! Whether a replaced operator can take its operands.

use tree_sitter::Node;

use super::types::OperandType;
use crate::edit::statement::unary_parts;
use crate::semantics::precedence::{self, LOOSEST, Precedence};
use crate::source::Facts;
use crate::source::kinds::*;
use crate::source::syntax::Syntax;

pub fn may_replace_unary(facts: &Facts, operator: Node, with: &str) -> bool {
    let operand = operator.parent().and_then(unary_parts).and_then(|(_, operand)| facts.type_of(operand));
    OperandType::of(operand).takes_unary(with.trim_matches('x'))
}

/// The new operator has a precedence of its own, so the whole run of operators round it is grouped again.
pub fn may_replace_binary(facts: &Facts, operator: Node, with: &str) -> bool {
    let Some(whole) = operator.ancestors().take_while(|node| node.is(BINARY_EXPRESSION)).last() else { return true };
    let mut operands = Vec::new();
    let mut operators: Vec<&str> = Vec::new();
    let mut pending = vec![whole];
    while let Some(node) = pending.pop() {
        if node.is(BINARY_EXPRESSION) {
            pending.extend(["right", "operator", "left"].into_iter().filter_map(|part| node.field(part)));
        } else if node.is(INSTANCEOF_EXPRESSION) {
            return true;
        } else if node.is_named() {
            operands.push(OperandType::of(facts.type_of(node)));
        } else {
            let next = if node == operator { with } else { node.kind() };
            if reduce(&mut operands, &mut operators, precedence::of_operator(next)).is_none() {
                return false;
            }
            operators.push(next);
        }
    }
    let user = whole.ancestors().find(|node| !node.is(PARENTHESIZED_EXPRESSION));
    let is_condition = user.and_then(|user| user.field("condition")).is_some_and(|condition| {
        condition.byte_range().contains(&whole.start_byte())
            && OperandType::of(facts.type_of(whole)) == OperandType::Boolean
    });
    reduce(&mut operands, &mut operators, LOOSEST).is_some()
        && (!is_condition || operands[0].may_be(OperandType::Boolean))
}

/// Applies the waiting operators that bind at least as tightly as `level`.
fn reduce(operands: &mut Vec<OperandType>, operators: &mut Vec<&str>, level: Precedence) -> Option<()> {
    while let Some(operator) = operators.pop_if(|operator| precedence::of_operator(operator) >= level) {
        let (right, left) = (operands.pop()?, operands.pop()?);
        operands.push(OperandType::of_binary(operator, left, right)?);
    }
    Some(())
}
