//! What the rules for strings and builders share.

use itertools::Itertools;

use crate::edit::rewrite::{Bounds, Code, STRING};
use crate::source::facts::TypeKind;
use crate::source::kinds::*;

/// A call of `substring` or `subSequence` on a string.
#[derive(Clone, Copy)]
pub struct Substring<'a> {
    pub code: Code<'a>,
    pub text: Code<'a>,
    pub from: Code<'a>,
    pub to: Option<Code<'a>>,
}

impl<'a> Substring<'a> {
    pub fn of(code: Code<'a>) -> Option<Substring<'a>> {
        let call = code.bare().call_of(STRING, "substring subSequence")?;
        Some(Substring { code, text: call.receiver?, from: call.arguments[0], to: call.arguments.get(1).copied() })
    }

    /// The length, if it is fixed and evaluating the end has no effect.
    pub fn length(self) -> Option<i64> {
        let to = self.to?.bare();
        if let Some((from, to)) = self.from.known_integer().zip(to.known_integer()) {
            return Some(to - from);
        }
        let length = match (self.from.bare().sides(), to.sides()) {
            (_, Some((start, "+", length))) if start.is_same_as(self.from) => length,
            (Some((end, "-", length)), _) if end.is_same_as(to) => length,
            _ => return None,
        };
        length.known_integer().filter(|_| self.from.is_pure())
    }

    /// A template of the `charAt` that a one-character substring amounts to. Both fail on the same indices, and alike.
    pub fn as_char(self) -> Option<String> {
        (self.length() == Some(1)).then(|| format!("{}.charAt({})", self.text, self.from))
    }

    pub fn is_in_range(self) -> bool {
        Bounds::at(self.code).has_range(self.text, self.from, self.to)
    }
}

/// Whether it makes no difference if each operand is turned into text at once, or after all have been evaluated.
pub fn converts_in_any_order(operands: &[Code]) -> bool {
    operands.iter().skip_while(|it| it.has_value_type()).skip(1).all(|it| it.is_inert() && !it.effects().reads)
}

/// A template of the calls that append the operands as `+` would.
pub fn appends(operands: &[Code]) -> Option<String> {
    let is_appended_alike = |operand: &Code| {
        // The result of a generic method would be inferred anew, as `char[]`.
        let is_inferred = operand.has_type("java.lang.Object")
            && operand.bare().call().is_some_and(|call| operand.facts()[call.method.ty].kind == TypeKind::Variable);
        operand.has_type(STRING)
            || operand.ty().is_some_and(|ty| !ty.is("char[]") && ty.kind != TypeKind::Null && !is_inferred)
    };
    operands.iter().all(is_appended_alike).then(|| operands.iter().map(|it| format!(".append({})", it.bare())).join(""))
}

/// A test of whether a string is empty, as the whole expression and whether it is true of an empty string.
pub fn emptiness_test(text: Code<'_>) -> Option<(Code<'_>, bool)> {
    let call = text.receiver_of()?;
    let (test, is_empty) = match (call.name(), &call.arguments[..]) {
        ("isEmpty", []) => (call.code, true),
        ("equals", [other]) if other.is(STRING_LITERAL) && other.known_string() == Some("") => (call.code, true),
        ("length", []) => {
            let comparison = call.code.parent()?;
            let (left, operator, right) = comparison.sides()?;
            match (operator, right.known_integer().filter(|_| left == call.code)?) {
                ("==" | "<=", 0) | ("<", 1) => (comparison, true),
                ("!=" | ">", 0) | (">=", 1) => (comparison, false),
                _ => return None,
            }
        }
        _ => return None,
    };
    Some(negation_of(test).map_or((test, is_empty), |negation| (negation, !is_empty)))
}

/// The `!` that applies to `test`.
pub fn negation_of(test: Code<'_>) -> Option<Code<'_>> {
    test.wrapped().parent_of(UNARY_EXPRESSION)
}
