//! `s.split("[+]")` becomes `s.split("\\+")`, for which the JDK compiles nothing.

use super::regex;
use crate::edit::rewrite::{Code, Draft, Rewrite, Rule, STRING, string_literal};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "literal-split",
    why: "Writes a separator of one character so that `String.split` needs no regular expression. It matches the same.",
    cues: &["split"],
    find,
};

pub fn find(code: Code) -> Option<Rewrite> {
    let separator = code.call_of(STRING, "split")?.arguments[0];
    let text = match separator.call_of(regex::PATTERN, "quote").filter(|it| it.is_plainly_static()) {
        Some(quote) => quote.arguments[0].of(STRING_LITERAL)?.known_string()?.to_owned(),
        None => regex::literal(
            separator.of(STRING_LITERAL)?.known_string().filter(|it| !regex::splits_without_compiling(it))?,
        )?,
    };
    let fast = [text.clone(), format!("\\{text}")].into_iter().find(|it| regex::splits_without_compiling(it));
    let mut draft = Draft::new(&RULE, code);
    draft.replace(separator, string_literal(&fast.filter(|_| text.chars().count() == 1)?));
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
                    r#"static Object f(String s) {
                           return new Object[] { s.split("[.]"), s.split("\\t", -1), s.split(Pattern.quote("$")) };
                       }"#,
                    r#"static Object f(String s) {
                           return new Object[] { s.split("\\."), s.split("\t", -1), s.split("\\$") };
                       }"#,
                ),
                Trap(
                    r#"int f(String s) {
                           return s.split(".").length + s.split("[ab]").length + s.split("\\.").length;
                       }"#,
                ),
                Trap(r#"int f(String s) { return s.split("[\\\\][.]").length + s.split("[\\s]").length; }"#),
            ],
        );
    }
}
