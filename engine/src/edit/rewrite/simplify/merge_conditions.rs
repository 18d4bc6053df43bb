//! Nested `if`s are joined by `&&`, and neighbouring ones with one body by `||`.

use super::fragment::have_same_code;
use super::writing::{can_join, fits, moved};
use super::{Code, Draft, Rewrite, Rule};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "merge-conditions",
    why: "The same tests run in the same order, and lead to the same code.",
    cues: &["if"],
    find: |code| code.of(IF_STATEMENT).and_then(|it| nested(it).or_else(|| neighbours(it))),
};

/// The width of `} else if (`, ` && ` and `) {`.
const PUNCTUATION: usize = 18;

fn nested(outer: Code) -> Option<Rewrite> {
    let block = outer.field("consequence")?;
    let [inner] = block.statements()[..] else { return None };
    let (body, file) = (inner.of(IF_STATEMENT)?.field("consequence")?, outer.context.file);
    // Without its braces, a body could capture an `else` that belongs further out.
    if outer.has("alternative") || inner.has("alternative") || !body.is(BLOCK) {
        return None;
    }
    let mut draft = joined("&&", outer, inner)?;
    draft.replace(block, moved(file, body.range(), file.indentation_at(inner.start()), 0)?);
    draft
        .finish()
        .filter(|_| block.is(BLOCK) && file.indentation_at(block.start()) == file.indentation_at(block.end() - 1))
}

fn neighbours(first: Code) -> Option<Rewrite> {
    let body = first.field("consequence")?;
    let second = match first.field("alternative") {
        Some(alternative) => alternative,
        None => first
            .next_sibling()
            .filter(|it| body.always_jumps() && !it.has("alternative") && first.parent().is_some_and(Code::is_block))?,
    };
    let is_like =
        |it: Code| it.is(IF_STATEMENT) && it.field("consequence").is_some_and(|it| have_same_code(body, it, None));
    // A longer row of like cases is a table, and reads best as one.
    let row = [first.previous_statement(), second.next_sibling(), second.field("alternative"), first.parent()];
    if !is_like(second) || row.into_iter().flatten().any(is_like) {
        return None;
    }
    let mut draft = joined("||", first, second)?;
    draft.replace_range(body.end()..second.field("consequence")?.end(), "");
    draft.finish()
}

fn joined<'a>(operator: &str, first: Code<'a>, second: Code<'a>) -> Option<Draft<'a>> {
    let tests = [first.condition()?, second.condition()?];
    // A constant condition is a switch for the compiler.
    if !can_join(operator, &tests)
        || !fits(first, &tests, PUNCTUATION)
        || tests.iter().any(|it| it.constant().is_some())
    {
        return None;
    }
    let [one, other] = tests;
    let mut draft = Draft::new(&RULE, first);
    draft.replace(first.field("condition")?, format!("({one} {operator} {other})"));
    Some(draft)
}
