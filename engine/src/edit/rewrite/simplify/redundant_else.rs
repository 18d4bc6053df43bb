//! The `else` after a guard that leaves goes, and its statements move out by a level.

use super::writing::moved;
use super::{Code, Rewrite, Rule};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "redundant-else",
    why: "The first branch always leaves, so what follows runs just when the `else` did.",
    cues: &["else"],
    find,
};

fn find(code: Code) -> Option<Rewrite> {
    let block = code.of(IF_STATEMENT)?.parent().filter(|it| it.is_any(BLOCKS))?;
    let (guard, rest) = (code.field("consequence")?, code.field("alternative")?.of(BLOCK)?);
    let is_guard = matches!(guard.statements()[..], [only] if only.is_jump()) && rest.statements().len() > 1;
    let declares = |it: &Code| it.is(LOCAL_VARIABLE_DECLARATION) || it.is_any(CLASS_DECLARATIONS);
    let widens_scope =
        rest.statements().iter().any(declares) || rest.binds_pattern() || code.condition()?.binds_pattern();
    let file = code.context.file;
    let inside = rest.inside_braces();
    let is_laid_out = file.line_of(inside.start) > file.line_of(rest.start())
        && file.indentation_at(guard.end() - 1) == file.indentation_at(code.start());
    if !is_guard || !is_laid_out || widens_scope && block.statements().last() != Some(&code) {
        return None;
    }
    let lines = moved(file, inside.clone(), file.indentation_at(inside.start), 0)?;
    // A comment on the last line would swallow what follows the brace.
    file.text()[code.end()..].trim_start_matches([' ', '\t', '\r']).strip_prefix('\n')?;
    RULE.replace_range(code, guard.end()..code.end(), format!("\n{lines}"))
}
