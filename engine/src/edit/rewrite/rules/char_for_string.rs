//! `s.contains(String.valueOf(c))` becomes `s.indexOf(c) >= 0`.

use super::strings;
use crate::edit::rewrite::{Code, Draft, Rewrite, Rule, STRING, char_literal};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "char-for-string",
    why: "Searches for a character, or compares it, without first making a string of it.",
    cues: &["valueOf", "Character.toString", "\"\""],
    find,
};

fn find(code: Code) -> Option<Rewrite> {
    let call = code.call_of(STRING, "contains equals indexOf lastIndexOf")?;
    let (text, argument) = (call.receiver?, call.arguments[0]);
    let negation = strings::negation_of(code);
    let (test, mut draft) = (negation.unwrap_or(code), Draft::new(&RULE, code));
    match call.name() {
        "contains" => {
            let comparison = if negation.is_some() { "< 0" } else { ">= 0" };
            draft.replace_with_comparison(test, format!("{text}.indexOf({}) {comparison}", character(argument)?));
        }
        "equals" => {
            let pair = |made, literal: Code| {
                Some((character(made)?, char_literal(literal.of(STRING_LITERAL)?.known_string()?)?))
            };
            let (character, literal) = pair(text, argument).or_else(|| pair(argument, text))?;
            let operator = if negation.is_some() { "!=" } else { "==" };
            draft.replace_with_comparison(test, format!("{} {operator} {literal}", character.operand()));
        }
        _ => draft.replace(argument, character(argument)?.to_string()),
    }
    draft.finish().filter(|_| !code.is_statement())
}

/// The `c` of `String.valueOf(c)`, `Character.toString(c)`, `"" + c` or `c + ""`.
fn character(text: Code<'_>) -> Option<Code<'_>> {
    let text = text.bare();
    let call =
        text.static_call_of(STRING, "valueOf").or_else(|| text.static_call_of("java.lang.Character", "toString"));
    let mut parts = call.map_or_else(|| text.concatenated(), |call| call.arguments);
    parts.retain(|it| !it.is(STRING_LITERAL) || it.known_string() != Some(""));
    let [only] = parts[..] else { return None };
    (only != text && only.has_type("char")).then_some(only)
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
                    r#"static int f(String s) {
                           char c = s.charAt(0);
                           if (!"ab".contains(String.valueOf(c)) || Character.toString(c).equals("a")) { return -2; }
                           return s.indexOf("" + c, 1) + s.lastIndexOf(c + "");
                       }"#,
                    r#"static int f(String s) {
                           char c = s.charAt(0);
                           if ("ab".indexOf(c) < 0 || c == 'a') { return -2; }
                           return s.indexOf(c, 1) + s.lastIndexOf(c);
                       }"#,
                ),
                Trap(r#"boolean f(String s, int n) { return s.contains(String.valueOf(n)) || s.contains("" + n); }"#),
                Trap(r#"boolean f(String s, char c) { return s.contains("" + c + c) || s.contains(c + 1 + ""); }"#),
                Trap(r#"boolean f(String s, Character c) { return s.contains(String.valueOf(c)); }"#),
                Trap(r#"boolean f(String s, char c) { return ("" + c).equals("ab") || ("" + c).equals(s); }"#),
                Trap("int f(String s, char c) { return s.indexOf(c); }"),
            ],
        );
    }
}
