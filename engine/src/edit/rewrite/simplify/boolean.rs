//! Tests that spell out `true` and `false`.

use std::sync::LazyLock;

use super::idiom::{self, Idiom, Match, choices, idioms};
use super::writing::{can_join, fits, opposite};
use super::{Code, Rule};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "boolean",
    why: "States the condition itself. The same tests run in the same order, and none is boxed.",
    cues: &["true", "false", "!"],
    find: |code| idiom::apply(&RULE, &IDIOMS, code),
};

/// The width of `return `, ` && ` and `;`, with room for a negation.
const PUNCTUATION: usize = 16;

static IDIOMS: LazyLock<Vec<Idiom>> = LazyLock::new(|| {
    let all = [
        choices(&[["$c", "true", "false"]], "$c", stands_alone),
        choices(&[["$c", "false", "true"]], "!$c", |it| stands_alone(it) && has_no_logic(it.get("c"))),
        choices(&[["$c", "true", "$e"]], "$c || $e", |it| joins(it, "||")),
        choices(&[["$c", "$e", "false"]], "$c && $e", |it| joins(it, "&&")),
        choices(&[["$c", "false", "$e"]], "!$c && $e", |it| joins(it, "&&") && has_no_logic(it.get("c"))),
        choices(&[["$c", "$e", "true"]], "!$c || $e", |it| joins(it, "||") && has_no_logic(it.get("c"))),
        idioms(&["$c == true", "$c != false", "!!$c"], "$c", is_primitive),
        idioms(&["$c == false", "$c != true"], "!$c", is_primitive),
        idioms(&["!$c"], "!$c", |it| opposite(it.get("c")).is_some()),
    ];
    all.into_iter().flatten().collect()
});

/// A constant condition is a switch for the compiler, and decides what javac takes to be reachable.
fn is_primitive(found: &Match) -> bool {
    found.get("c").has_type("boolean") && found.get("c").constant().is_none()
}

/// The last of a row of guards reads best like the others.
fn stands_alone(found: &Match) -> bool {
    let is_guard = |it: Code| it.is(IF_STATEMENT) && it.field("consequence").is_some_and(returns_literal);
    is_primitive(found) && !(found.code.is(IF_STATEMENT) && found.code.previous_statement().is_some_and(is_guard))
}

fn joins(found: &Match, operator: &str) -> bool {
    let tests = [found.get("c"), found.get("e")];
    stands_alone(found)
        && tests[1].has_type("boolean")
        && tests[1].constant().is_none()
        && !tests[1].takes_type_from_context()
        && can_join(operator, &tests)
        && fits(found.code, &tests, PUNCTUATION)
}

fn has_no_logic(test: Code) -> bool {
    !test.descendants().any(|it| matches!(it.operator(), Some("&&" | "||")))
}

fn returns_literal(branch: Code) -> bool {
    let value = branch.statements().last().and_then(|it| it.of(RETURN_STATEMENT)?.only_child());
    value.is_some_and(|it| it.is_any(&[TRUE, FALSE]))
}
