//! An `if` and `else` that only choose between two short values become `?:`.

use std::sync::LazyLock;

use super::idiom::{self, Idiom, Match, idioms};
use super::writing::{can_join, fits};
use super::{Code, Rule};

pub const RULE: Rule = Rule {
    name: "conditional",
    why: "Both values have the same type, so `?:` neither widens nor unboxes one.",
    cues: &["else"],
    find: |code| idiom::apply(&RULE, &IDIOMS, code),
};

/// The width of `return `, ` ? `, ` : ` and `;`.
const PUNCTUATION: usize = 14;
const LONGEST: usize = 70;

static IDIOMS: LazyLock<Vec<Idiom>> = LazyLock::new(|| {
    let returning = idioms(&["if ($c) return $a; else return $b;"], "return $c ? $a : $b;", holds);
    returning.into_iter().chain(idioms(&["if ($c) $v = $a; else $v = $b;"], "$v = $c ? $a : $b;", holds)).collect()
});

fn holds(found: &Match) -> bool {
    let [test, one, other] = ["c", "a", "b"].map(|name| found.get(name));
    let parts: Vec<_> = [test, one, other].into_iter().chain(found.hole("v")).collect();
    // Only a constant can be assigned to a narrower type.
    let keeps_width =
        one.target_type().is_some_and(|ty| one.is_exactly(Some(ty)) || ty.is_reference() && ty.unboxed().is_none());
    let is_plain = |value: Code| !value.takes_type_from_context() && can_join("", &[value]);
    one.is_exactly(other.ty())
        && keeps_width
        && !one.has_type("boolean")
        && is_plain(one)
        && is_plain(other)
        && can_join("", &[test])
        && parts.iter().map(|it| it.text().len()).sum::<usize>() <= LONGEST
        && fits(found.code, &parts, PUNCTUATION)
}
