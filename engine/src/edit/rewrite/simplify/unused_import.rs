//! Imports whose names the file never mentions.

use super::{Code, Rewrite, Rule, has_comment, names, style};
use crate::source::kinds::*;

pub const RULE: Rule =
    Rule { name: "unused-import", why: "Neither the code nor a comment mentions the name.", cues: &["import"], find };

/// Takes a whole run of them, so that a group which goes takes its blank line along.
fn find(first: Code) -> Option<Rewrite> {
    let file = first.context.file;
    let are_joined = |one: &Code, next: &Code| file.line_of(one.end()) + 1 == file.line_of(next.start());
    if !is_unused(first) || first.previous_statement().is_some_and(|it| is_unused(it) && are_joined(&it, &first)) {
        return None;
    }
    let run = std::iter::successors(Some(first), |it| {
        it.next_sibling().filter(|next| is_unused(*next) && are_joined(it, next))
    });
    RULE.replace_range(first, style::removal(file, first.start()..run.last()?.end()), "")
}

fn is_unused(import: Code) -> bool {
    let Some(name) = import.of(IMPORT_DECLARATION).and_then(|it| it.only_child()?.name()) else { return false };
    let is_first = import.previous_statement().is_none();
    names::words(import.context.file.text()).filter(|word| *word == name).count() == 1
        && (!has_comment(import) || is_first && import.node.next_sibling().is_some_and(|it| !it.is_extra()))
        && names::words(import.text()).nth(1) != Some("module")
}
