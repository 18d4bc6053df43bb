//! The `else` after a guard that leaves goes, and its statements move out by a level.

use super::writing::{binds, moved};
use crate::edit::rewrite::code::Code;
use crate::edit::rewrite::draft::Draft;
use crate::edit::rewrite::{Rewrite, Rule};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "redundant-else",
    why: "The first branch always leaves, so what follows runs just when the `else` did.",
    cues: &["else"],
    find,
};

fn find(code: Code) -> Option<Rewrite> {
    let block = code.of(IF_STATEMENT)?.parent().filter(|it| it.is(BLOCK) || it.is(CONSTRUCTOR_BODY))?;
    let (guard, rest) = (code.field("consequence")?, code.field("alternative")?.of(BLOCK)?);
    let is_guard = matches!(guard.statements()[..], [only] if only.is_jump()) && rest.statements().len() > 1;
    let declares = |it: &Code| it.kind().ends_with("_declaration") || it.descendants().any(binds);
    let widens_scope = rest.statements().iter().any(declares) || code.field("condition")?.descendants().any(binds);
    let file = code.context.file;
    let inside = &file.text()[rest.start() + 1..rest.end() - 1];
    let start = rest.end() - 1 - inside.trim_start().len();
    let is_laid_out = file.line_of(start) > file.line_of(rest.start())
        && file.indentation_at(guard.end() - 1) == file.indentation_at(code.start());
    if !is_guard || !is_laid_out || widens_scope && block.statements().last() != Some(&code) {
        return None;
    }
    let lines = moved(file, start..start + inside.trim().len(), file.indentation_at(start), 0)?;
    // A comment on the last line would swallow what follows the brace.
    file.text()[code.end()..].trim_start_matches([' ', '\t', '\r']).strip_prefix('\n')?;
    let mut draft = Draft::new(&RULE, code);
    draft.replace_range(guard.end()..code.end(), format!("\n{lines}"));
    draft.finish()
}
