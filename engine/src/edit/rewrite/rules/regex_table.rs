//! A loop that applies each of an array of constant regular expressions runs over an array of `Pattern` constants.

use itertools::Itertools;

use super::regex::{PATTERN, RegexCall};
use crate::edit::rewrite::{Code, Draft, Loop, Rewrite, Rule, STRING, names};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "precompile-regex-table",
    why: "Compiles a table of regular expressions once, not on every call. Each is a valid constant, and only this \
          loop reads the table.",
    cues: &["matches", "replaceAll", "replaceFirst", "split"],
    find,
};

pub fn find(code: Code) -> Option<Rewrite> {
    let (element, source) = Loop::of(code)?.each()?;
    let table = source.local().filter(|it| it.uses() == [source] && element.ty().is(STRING))?;
    let initialiser = table.initialiser()?;
    let entries = initialiser.field("value").unwrap_or(initialiser).of(ARRAY_INITIALIZER)?.children();
    let uses: Option<Vec<_>> = element
        .uses()
        .into_iter()
        .map(|it| RegexCall::of(it.argument_of()?.0.code).filter(|found| found.regex == it))
        .collect();
    let uses = uses.filter(|it| !it.is_empty() && !entries.is_empty())?;

    let mut draft = Draft::new(&RULE, code);
    let (home, ty) = (draft.home()?, draft.import(PATTERN));
    let compiled = |entry: Code| {
        entry.known_string().filter(|text| code.facts().is_valid_pattern(text))?;
        Some(format!("\n\t{ty}.compile({})", home.relocated(entry)?))
    };
    let value = format!("{{{}\n}}", entries.into_iter().map(compiled).collect::<Option<Vec<_>>>()?.iter().join(","));
    let name = if names::is_telling(table.name()) {
        names::constant_case(table.name())
    } else {
        names::topic(code) + "_PATTERNS"
    };
    let comment = format!("Patterns for {}, compiled once.", names::method_name(code));
    let constant = draft.add(home.constant(&name, &comment, &format!("{ty}[]"), &value));

    let pattern = draft.local(&["pattern"]);
    draft.remove(table.own_statement()?)?;
    draft.replace(code.field("type")?, &ty);
    draft.replace(code.field("name")?, &pattern);
    draft.replace(source, constant);
    for found in uses {
        draft.replace(found.call.code, found.through(&pattern, &found.subject.bare().to_string()));
        draft.needs(found.keeps_order());
    }
    draft.claim(table);
    draft.finish()
}

#[cfg(test)]
mod tests {
    use crate::edit::rewrite::examples::{Example::*, check};

    #[test]
    fn examples() {
        check(
            &super::RULE,
            &[
                Proved(
                    r#"static String f(String s) {
                       String[] noise = { "a+", "[.]" };
                       for (String r : noise) { s = s.replaceAll(r, ""); }
                       return s;
                   }"#,
                    r#"private static final Pattern[] NOISE = { Pattern.compile("a+"), Pattern.compile("[.]") };
                   static String f(String s) {
                       for (Pattern pattern : NOISE) { s = pattern.matcher(s).replaceAll(""); }
                       return s;
                   }"#,
                ),
                Trap(r#"void f(String s) { String[] all = { "a", "(" }; for (String r : all) { s.matches(r); } }"#),
                Trap(
                    r#"void f(String s) {
                           String[] all = { "a" }; all[0] = s; for (String r : all) { s.matches(r); }
                       }"#,
                ),
                Trap(r#"void f(String s) { String[] all = { "a" }; for (String r : all) { s.replaceAll(r, r); } }"#),
            ],
        );
    }
}
