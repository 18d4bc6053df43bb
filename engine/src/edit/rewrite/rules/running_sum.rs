//! A loop that adds up a window or a prefix of an array anew in each turn keeps the last turn's sum instead.

use super::locals;
use crate::edit::rewrite::{Code, Draft, Loop, Rewrite, Rule, Variable};
use crate::source::facts::SymbolKind;
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "running-sum",
    why: "Updates the last turn's sum by the elements that enter and leave it. Whole numbers add up to the same in any \
          order, even where they overflow.",
    cues: &["+="],
    find,
};

const MAY_RUN_OTHER_CODE: &[&str] = &[
    METHOD_INVOCATION,
    OBJECT_CREATION_EXPRESSION,
    BINARY_EXPRESSION,
    IDENTIFIER,
    FIELD_ACCESS,
    ENHANCED_FOR_STATEMENT,
    SYNCHRONIZED_STATEMENT,
    TRY_WITH_RESOURCES_STATEMENT,
];

fn find(code: Code) -> Option<Rewrite> {
    let inner = Loop::of(code).filter(|it| it.code.is(FOR_STATEMENT))?;
    let outer = Loop::of(code.block()?.parent()?).filter(|it| it.code.is(FOR_STATEMENT))?;
    let (turn, _) = index_of(outer).filter(|(_, from)| from.is_integer(0))?;
    let [addition] = inner.body.statements()[..] else { return None };
    let (sum, "+=", element) = addition.expression()?.sides()? else { return None };
    let (sum, array) = (sum.local()?, element.of(ARRAY_ACCESS)?.field("array")?);
    let declaration = sum.own_statement().filter(|&it| outer.body.statements().starts_with(&[it, code]))?;
    let is_whole = (sum.ty().is("int") || sum.ty().is("long")) && element.is_int_or_long();
    let is_own = sum.writes().len() == 1 && !sum.is_captured() && sum.initialiser()?.is_integer(0);
    let is_movable = locals::has_unique_name(sum, declaration) && !locals::has_comment(declaration);
    let is_one_array = array.field("object").is_none_or(|it| it.is(THIS));
    if !(is_whole && is_own && is_movable && is_one_array) || array.variable()?.is_written_in(outer.code) {
        return None;
    }

    let (total, values, i) = (sum.name(), array.text(), turn.name());
    let update = match width_of(inner, element.field("index")?, turn)? {
        None => format!("{total} += {values}[{i}];"),
        Some(width) => {
            let width = Some(width).filter(|it| it.is_inert() && it.is_stable_in(outer.code))?;
            let is_wide = width.constant().is_some() && width.known_integer()? > 0;
            let width = width.text();
            let guard = if is_wide { String::new() } else { format!(" if ({width} > 0)") };
            let (entering, leaving) = (format!("{values}[{i} + {width} - 1]"), format!("{values}[{i} - 1]"));
            format!(
                "if ({i} == 0) {{\n\t{code}\n}} else{guard} {{\n\t{total} += {entering};\n\t{total} -= {leaving};\n}}"
            )
        }
    };
    let mut draft = Draft::new(&RULE, code);
    draft.insert_before(outer.code, declaration.text())?;
    draft.remove(declaration)?;
    draft.replace(code, update);
    draft.claim(sum);
    draft.needs(array.is_stable_in(outer.code) && keeps_elements(outer, array)?);
    draft.finish()
}

/// The `int` that a loop counts up by one, and its first value.
fn index_of(around: Loop<'_>) -> Option<(Variable<'_>, Code<'_>)> {
    let (init, update) = around.header()?;
    let declarator = init.only_declarator()?;
    let index = declarator.declared_local().filter(|it| it.ty().is("int") && it.writes() == [update])?;
    Some((index, declarator.field("value")?)).filter(|_| update.increment() == Some(1))
}

/// The width of a window that starts at `turn`. A prefix that ends with `turn` has none.
fn width_of<'a>(inner: Loop<'a>, position: Code<'a>, turn: Variable<'a>) -> Option<Option<Code<'a>>> {
    let (index, from) = index_of(inner)?;
    let (_, operator, limit) = inner.comparison().filter(|(left, ..)| left.local() == Some(index))?;
    let beside_turn = |sum: Code<'a>| match sum.bare().sides()? {
        (left, "+", other) | (other, "+", left) if left.local() == Some(turn) => Some(other),
        _ => None,
    };
    let width = match (operator, position.local() == Some(index)) {
        ("<=", true) if from.is_integer(0) && limit.local() == Some(turn) => return Some(None),
        ("<", true) if from.local() == Some(turn) => beside_turn(limit)?,
        ("<", false) if from.is_integer(0) && beside_turn(position)?.local() == Some(index) => limit,
        _ => return None,
    };
    (width.has_type("int") && width.is_primary()).then_some(Some(width))
}

/// Whether the loop is proved to leave the array's elements alone. There is no answer if it plainly changes them.
fn keeps_elements(around: Loop, array: Code) -> Option<bool> {
    // A method's parameter that is never assigned cannot hold an array that the method made.
    let is_given = array.names_a(SymbolKind::Parameter)
        && array.routine()?.is(METHOD_DECLARATION)
        && array.local().is_some_and(|it| it.writes().is_empty() && !it.is_captured());
    let mut is_proved = true;
    for part in around.code.descendants() {
        if let Some(other) = part.field("array").filter(|_| part.written_by().is_some()) {
            (!other.is_same_as(array)).then_some(())?;
            let is_new = is_given && other.resolved().is(ARRAY_CREATION_EXPRESSION);
            is_proved &= other.ty()?.erased != array.ty()?.erased || is_new;
        }
        is_proved &= !part.is_any(MAY_RUN_OTHER_CODE) || part.is_pure();
        is_proved &= part.sides().is_none_or(|(_, operator, added)| operator != "+=" || added.has_value_type());
    }
    Some(is_proved)
}

#[cfg(test)]
mod tests {
    use crate::edit::rewrite::examples::{Example::*, check};

    #[test]
    fn examples() {
        check(
            &super::RULE,
            &[
                Proved(
                    "static long f(int[] a, int n) {
                         long best = 0;
                         for (int i = 0; i < 5; i++) {
                             long sum = 0;
                             for (int j = i; j < i + n; j++) { sum += a[j]; }
                             best = Math.max(best, sum);
                         }
                         return best;
                     }",
                    "static long f(int[] a, int n) {
                         long best = 0;
                         long sum = 0;
                         for (int i = 0; i < 5; i++) {
                             if (i == 0) { for (int j = i; j < i + n; j++) { sum += a[j]; } }
                             else if (n > 0) { sum += a[i + n - 1]; sum -= a[i - 1]; }
                             best = Math.max(best, sum);
                         }
                         return best;
                     }",
                ),
                Proved(
                    "static int[] f(int[] a) {
                         int[] sums = new int[a.length];
                         for (int i = 0; i < a.length; i++) {
                             int sum = 0;
                             for (int j = 0; j <= i; j++) { sum += a[j]; }
                             sums[i] = sum;
                         }
                         return sums;
                     }",
                    "static int[] f(int[] a) {
                         int[] sums = new int[a.length];
                         int sum = 0;
                         for (int i = 0; i < a.length; i++) { sum += a[i]; sums[i] = sum; }
                         return sums;
                     }",
                ),
                Unproved(
                    "void f(int[] a, int[] out) {
                         for (int i = 0; i < out.length; i++) {
                             int sum = 0; for (int j = 0; j < 9; j++) { sum += a[i + j]; } out[i] = sum;
                         }
                     }",
                    "void f(int[] a, int[] out) {
                         int sum = 0;
                         for (int i = 0; i < out.length; i++) {
                             if (i == 0) { for (int j = 0; j < 9; j++) { sum += a[i + j]; } }
                             else { sum += a[i + 9 - 1]; sum -= a[i - 1]; }
                             out[i] = sum;
                         }
                     }",
                ),
                Trap(
                    "void f(int[] a) {
                         for (int i = 0; i < 9; i++) { int s = 0; for (int j = 0; j <= i; j++) { s += a[j]; } a[i] = s; }
                     }",
                ),
                Trap(
                    "static class Row { int[] a; } void f(Row[] rows) {
                         for (int i = 0; i < 9; i++) { int s = 0; for (int j = 0; j <= i; j++) { s += rows[i].a[j]; } }
                     }",
                ),
                Trap(
                    "void f(double[] a) {
                         for (int i = 0; i < 9; i++) { double s = 0; for (int j = i; j < i + 3; j++) { s += a[j]; } }
                     }",
                ),
                Trap(
                    "void f(int[] a, int n) {
                         for (int i = 0; i < 9; i++) { int s = 0; for (int j = i; j < i + n; j++) { s += a[j]; } n--; }
                     }",
                ),
            ],
        );
    }
}
