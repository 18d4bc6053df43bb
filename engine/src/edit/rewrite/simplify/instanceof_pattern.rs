//! A cast that follows its `instanceof` becomes a pattern.

use super::{Code, Draft, Rewrite, Rule, has_comment};
use crate::edit::rewrite::rules::locals::{has_unique_name, initialised_by};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "instanceof-pattern",
    why: "The pattern binds the same local to the same type, straight after the same test.",
    cues: &["instanceof"],
    find,
};

fn find(cast: Code) -> Option<Rewrite> {
    let value = cast.of(CAST_EXPRESSION).filter(|_| cast.facts().release >= 16)?.field("value")?;
    let (local, declaration) = initialised_by(cast)?;
    let test = match declaration.previous_statement() {
        None => {
            let block = declaration.parent()?;
            block.parent().filter(|it| it.field("consequence") == Some(block))?.condition()?
        }
        Some(guard) => {
            let leaves =
                |it: Code| it.statements().last().is_some_and(|it| it.is_any(&[RETURN_STATEMENT, THROW_STATEMENT]));
            guard.field("consequence").filter(|it| leaves(*it) && !guard.has("alternative"))?;
            guard.condition()?.field("operand")?.bare()
        }
    };
    let tested = test.of(INSTANCEOF_EXPRESSION).filter(|it| !it.has("name") && !it.has("pattern"))?.field("right")?;
    // Before Java 21 a pattern must be able to fail.
    if test.field("left")?.local()? != value.local()?
        || !tested.is_exactly(Some(local.ty()))
        || !cast.is_exactly(Some(local.ty()))
        || value.ty()?.is_a(&local.ty().erased)
        || has_comment(declaration)
        || declaration.is_annotated(&[])
        || !has_unique_name(local, declaration)
    {
        return None;
    }
    let mut draft = Draft::new(&RULE, test);
    draft.replace(tested, format!("{tested} {}", local.name()));
    draft.remove(declaration)?;
    draft.finish()
}
