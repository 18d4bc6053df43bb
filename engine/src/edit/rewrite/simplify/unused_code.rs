//! Locals, private constants and private methods that nothing names.

use super::{Code, Rewrite, Rule, has_comment, names, style};
use crate::source::facts::SymbolKind;
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "unused-code",
    why: "Nothing names it, not even a string or a comment, no reflection in the project can reach it, and its \
          declaration runs nothing.",
    cues: &[""],
    find,
};

fn find(code: Code) -> Option<Rewrite> {
    let name = match code.kind() {
        LOCAL_VARIABLE_DECLARATION => idle_variable(code)?,
        FIELD_DECLARATION if code.has_modifier("static") && code.has_modifier("final") && is_hidden(code) => {
            idle_variable(code)?
        }
        METHOD_DECLARATION if code.has("body") && is_hidden(code) => code.field("name")?,
        _ => return None,
    };
    let scope = if code.is(LOCAL_VARIABLE_DECLARATION) { code.parent()?.of(BLOCK)? } else { code.context.root() };
    let mentions = names::words(scope.text()).filter(|word| *word == name.text()).count();
    let is_escaped = name.variable().is_some_and(|it| !it.uses().is_empty());
    let is_needed = || match code.kind() {
        LOCAL_VARIABLE_DECLARATION => code.is_annotated(&[]) || code.may_hide_a_secret(),
        _ => code.may_be_reached(name.text()),
    };
    if mentions > 1 || is_escaped || has_comment(code) || is_needed() {
        return None;
    }
    let text = code.context.file.text();
    let mut lines = style::removal(code.context.file, code.range());
    // The last member takes the blank line above it.
    let above = text[..lines.start].trim_end().len();
    if code.next_sibling().is_none()
        && text[lines.end..].trim_start().starts_with('}')
        && text[..lines.end].ends_with('\n')
    {
        lines.start = above + text[above..].find('\n')? + 1;
    }
    RULE.replace_range(code, lines, "")
}

/// The name of the one variable declared. Reading a field can initialise its class, or keep an object alive.
fn idle_variable(declaration: Code) -> Option<Code> {
    let declarator = declaration.only_declarator()?;
    let is_idle = |value: Code| {
        let reads_field = value
            .descendants()
            .filter_map(Code::symbol)
            .any(|it| it.kind == SymbolKind::Field || it.kind == SymbolKind::Method && it.site.is_some());
        value.constant().is_some()
            || declaration.is(LOCAL_VARIABLE_DECLARATION) && value.is_inert() && !reads_field && value.local().is_none()
    };
    declarator.field("value").is_none_or(is_idle).then(|| declarator.field("name"))?
}

fn is_hidden(member: Code) -> bool {
    member.has_modifier("private") && !member.is_in_unversioned_class()
}
