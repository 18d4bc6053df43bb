//! A local that the next statement uses once gives way to its value.

use super::writing::{Written, fits, kept};
use super::{Code, Draft, Rewrite, Rule, has_comment, names};
use crate::edit::rewrite::rules::locals::initialised_by;
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "inline-variable",
    why: "The value has the variable's type, and is still computed once, before anything else that could matter.",
    cues: &["="],
    find,
};

const HARD_TO_READ_INSIDE: [&str; 3] = [TERNARY_EXPRESSION, ASSIGNMENT_EXPRESSION, UPDATE_EXPRESSION];

fn find(declarator: Code) -> Option<Rewrite> {
    let value = declarator.of(VARIABLE_DECLARATOR)?.field("value").filter(|it| !it.is(ARRAY_INITIALIZER))?;
    let (local, declaration) = initialised_by(value)?;
    let [name] = local.uses()[..] else { return None };
    let next = declaration.next_sibling().filter(|it| it.contains(name) && !declaration.is_annotated(&[]))?;
    let is_result = name.parent() == Some(next) && next.is_any(&[RETURN_STATEMENT, THROW_STATEMENT]);
    let is_same_type = value.is_exactly(Some(local.ty())) && !value.takes_type_from_context();
    if is_result && (is_same_type || name.is_exactly(name.target_type()) && declaration.field("type")?.text() != "var")
    {
        let keyword = if next.is(RETURN_STATEMENT) { "return" } else { "throw" };
        // A `catch` parameter that is thrown itself has narrower types than its own.
        let value = kept(Some(value).filter(|it| keyword == "return" || it.local().is_none())?, 0)?;
        return RULE.replace_range(declaration, declaration.start()..next.end(), format!("{keyword} {value};"));
    }
    // A local whose name explains the value is worth keeping. A constant would make more of the expression constant.
    let is_quiet = |earlier: &Code| value.is_pure() || earlier.locals().all(|it| !it.is_written_in(value));
    if names::is_telling(local.name())
        || !is_same_type
        || value.constant().is_some()
        || !name.runs_first_in(next)
        || !name.earlier_in(next).iter().all(|it| is_quiet(it) && (value.is_pure() || !it.effects().reads))
        || has_comment(declaration)
        || has_comment(next)
        || !fits(next, &[next, value], 0)
        || value.holds(&HARD_TO_READ_INSIDE)
        || value.binds_pattern()
    {
        return None;
    }
    let mut draft = Draft::new(&RULE, declaration);
    draft.remove(declaration)?;
    Written::of(value).replace(name, &mut draft);
    draft.finish()
}
