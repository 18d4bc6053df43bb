//! Whether a replaced operator can take its operands.

use tree_sitter::Node;

use super::types::Sort;
use crate::edit::statement::unary_parts;
use crate::source::Facts;
use crate::source::kinds::*;

pub fn may_replace_unary(facts: &Facts, operator: Node, with: &str) -> bool {
    let operand = operator.parent().and_then(unary_parts).and_then(|(_, operand)| facts.type_of(operand));
    Sort::of(operand).takes_unary(with.trim_matches('x'))
}

/// The new operator has a precedence of its own, so the whole run of operators round it is grouped again.
pub fn may_replace_binary(facts: &Facts, operator: Node, with: &str) -> bool {
    let is_binary = |node: &Node| node.kind() == BINARY_EXPRESSION;
    let Some(whole) = std::iter::successors(operator.parent(), Node::parent).take_while(is_binary).last() else {
        return true;
    };
    let mut operands = Vec::new();
    let mut operators: Vec<&str> = Vec::new();
    let mut pending = vec![whole];
    while let Some(node) = pending.pop() {
        if is_binary(&node) {
            pending.extend(["right", "operator", "left"].into_iter().filter_map(|part| node.child_by_field_name(part)));
        } else if node.kind() == INSTANCEOF_EXPRESSION {
            return true;
        } else if node.is_named() {
            operands.push(Sort::of(facts.type_of(node)));
        } else {
            let next = if node == operator { with } else { node.kind() };
            if reduce(&mut operands, &mut operators, precedence(next)).is_none() {
                return false;
            }
            operators.push(next);
        }
    }
    let is_parenthesized = |node: &Node| node.kind() == PARENTHESIZED_EXPRESSION;
    let user = std::iter::successors(whole.parent(), Node::parent).find(|node| !is_parenthesized(node));
    let is_condition = user.and_then(|user| user.child_by_field_name("condition")).is_some_and(|condition| {
        condition.byte_range().contains(&whole.start_byte()) && Sort::of(facts.type_of(whole)) == Sort::Boolean
    });
    reduce(&mut operands, &mut operators, 0).is_some() && (!is_condition || operands[0].may_be(Sort::Boolean))
}

/// Applies the waiting operators that bind at least as tightly as `level`.
fn reduce(operands: &mut Vec<Sort>, operators: &mut Vec<&str>, level: usize) -> Option<()> {
    while let Some(operator) = operators.pop_if(|operator| precedence(operator) >= level) {
        let (right, left) = (operands.pop()?, operands.pop()?);
        operands.push(Sort::of_binary(operator, left, right)?);
    }
    Some(())
}

fn precedence(operator: &str) -> usize {
    const LOOSEST_FIRST: [&str; 10] = ["||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >> >>>", "+ -", "* / %"];
    LOOSEST_FIRST.iter().position(|level| level.split(' ').any(|it| it == operator)).unwrap_or_default()
}
