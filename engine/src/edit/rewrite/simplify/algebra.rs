//! Arithmetic that changes nothing, and assignments that repeat their variable.

use std::sync::LazyLock;

use super::idiom::{self, Idiom, Match, idioms};
use super::{Code, Rule};

pub const RULE: Rule = Rule {
    name: "algebra",
    why: "Gives the same value of the same type, overflow included. Floating-point identities are left alone.",
    cues: &[""],
    find: |code| idiom::apply(&RULE, &IDIOMS, code),
};

static IDIOMS: LazyLock<Vec<Idiom>> = LazyLock::new(|| {
    let neutral = ["$a + 0", "0 + $a", "$a - 0", "$a * 1", "1 * $a", "$a / 1", "$a | 0", "$a ^ 0", "-(-$a)", "~~$a"];
    let compound = "+ - * / % & | ^ << >> >>>".split(' ').map(|operator| {
        idioms(&[&format!("$v = $v {operator} $a")], &format!("$v {operator}= $a"), |it| {
            it.code.field("right").is_some_and(|value| value.is_exactly(it.get("v").ty())) && it.code.is_statement()
        })
    });
    let all = [
        idioms(&neutral, "$a", |it| keeps_type(it, "a") && !is_in_series(it.code)),
        idioms(&["$a - -$b"], "$a + $b", |it| keeps_type(it, "a") && keeps_type(it, "b")),
        idioms(&["$a + -$b"], "$a - $b", |it| keeps_type(it, "a") && keeps_type(it, "b")),
    ];
    all.into_iter().chain(compound).flatten().collect()
});

fn keeps_type(found: &Match, hole: &str) -> bool {
    let is_both = |ty| found.code.has_type(ty) && found.get(hole).has_type(ty);
    (is_both("int") || is_both("long")) && found.code.constant().is_none()
}

/// Whether the code is one of a series, as `at + 0` is beside `at + 1`, where the author keeps it for symmetry.
fn is_in_series(code: Code) -> bool {
    let Some((routine, (left, operator, right))) = code.routine().zip(code.sides()) else { return false };
    let mut others = routine.descendants().filter(|&other| other != code).filter_map(Code::sides);
    others.any(|(first, same, second)| {
        same == operator
            && (first.is_same_as(left) && second.constant().is_some()
                || second.is_same_as(right) && first.constant().is_some())
    })
}
