//! Tests on `toString()` of a builder, on `trim()` and on `substring` read the original instead.

use super::strings::{self, Substring};
use crate::edit::rewrite::{BUILDER, Code, Draft, Rewrite, Rule, STRING, string_literal};
use crate::source::facts::Constant;
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "test-without-copy",
    why: "Tests the original text instead of a copy of it. The test looks at the same characters.",
    cues: &["toString", "trim", "substring"],
    find: |code| builder(code).or_else(|| trimmed(code)).or_else(|| prefix(code)),
};

fn builder(code: Code) -> Option<Rewrite> {
    let builder = code.target_of(BUILDER, "toString")?;
    let mut draft = Draft::new(&RULE, code);
    if let Some((test, is_empty)) = strings::emptiness_test(code) {
        draft.replace_with_comparison(test, format!("{builder}.length() {} 0", if is_empty { "==" } else { ">" }));
        return draft.finish();
    }
    let call = code.receiver_of().filter(|it| it.arguments.iter().all(|argument| argument.is_inert()))?;
    let test = match (call.name(), &call.arguments[..]) {
        ("length", []) => format!("{builder}.length()"),
        ("charAt", [index]) => format!("{builder}.charAt({index})"),
        (name @ ("indexOf" | "lastIndexOf"), [part]) if part.has_type(STRING) => format!("{builder}.{name}({part})"),
        (name @ ("indexOf" | "lastIndexOf"), [part]) if part.is(CHARACTER_LITERAL) => {
            let &Constant::Char(unit) = part.constant()? else { return None };
            format!("{builder}.{name}({})", string_literal(&char::from_u32(unit.into())?.to_string()))
        }
        ("equals", [other]) if other.has_type(STRING) && other.is_non_null() && builder.is_pure() => {
            format!("{}.contentEquals({builder})", other.operand())
        }
        _ => return None,
    };
    draft.replace(call.code, test);
    draft.finish()
}

fn trimmed(code: Code) -> Option<Rewrite> {
    let text = code.target_of(STRING, "trim")?;
    let (test, is_empty) = strings::emptiness_test(code)?;
    let mut draft = Draft::new(&RULE, code);
    let rest = format!(
        "({}{} text) {{\n\tfor (int i = 0; i < text.length(); i++) {{\n\t\tif (text.charAt(i) > ' ') {{\n\t\t\t\
         return false;\n\t\t}}\n\t}}\n\treturn true;\n}}",
        draft.final_(),
        draft.import(STRING),
    );
    let comment = "Tests whether trimming would leave nothing, without making a copy.";
    let helper = draft.add(draft.home_for_helper()?.helper("trimsToEmpty", comment, "boolean", &rest));
    draft.replace(test, format!("{}{helper}({})", if is_empty { "" } else { "!" }, text.bare()));
    draft.finish()
}

fn prefix(code: Code) -> Option<Rewrite> {
    let part = Substring::of(code).filter(|_| code.is(METHOD_INVOCATION) && code.has_type(STRING))?;
    let (test, other) = match (code.receiver_of(), code.argument_of()) {
        (Some(call), _) if call.arguments.len() == 1 => (call.code, call.arguments[0]),
        (_, Some((call, _))) if call.is(STRING, "equals") => (call.code, call.receiver?),
        _ => return None,
    };
    let is_whole = || Some(other.known_string()?.encode_utf16().count() as i64 == part.length()?);
    let is_prefix = match test.call()?.name() {
        "equals" => is_whole()? && !(part.length() == Some(1) && other.is(STRING_LITERAL)),
        "startsWith" => part.to.is_none(),
        _ => false,
    };
    let mut draft = Draft::new(&RULE, code);
    let Substring { text, from, .. } = Some(part).filter(|_| is_prefix && other.is_inert() && part.from.is_pure())?;
    let offset = if from.is_integer(0) { String::new() } else { format!(", {from}") };
    draft.replace(test, format!("{text}.startsWith({other}{offset})"));
    draft.needs(part.is_in_range());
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
                    r#"static int f(StringBuilder b, int i) {
                       return !b.toString().isEmpty() && !b.toString().equals("a")
                               ? b.toString().indexOf(' ') : b.toString().charAt(i);
                   }"#,
                    r#"static int f(StringBuilder b, int i) {
                       return b.length() > 0 && !"a".contentEquals(b) ? b.indexOf(" ") : b.charAt(i);
                   }"#,
                ),
                Proved(
                    "static boolean f(String s, String t) { return s.trim().isEmpty() || t.trim().length() > 0; }",
                    "static boolean f(String s, String t) { return trimsToEmpty(s) || !trimsToEmpty(t); }
                 private static boolean trimsToEmpty(String text) {
                     for (int i = 0; i < text.length(); i++) { if (text.charAt(i) > ' ') { return false; } }
                     return true;
                 }",
                ),
                Proved(
                    r#"static boolean f(String s, String t) {
                       return s.length() >= 2 && (s.substring(0, 2).equals("ab") || s.substring(1).startsWith(t));
                   }"#,
                    r#"static boolean f(String s, String t) {
                           return s.length() >= 2 && (s.startsWith("ab") || s.startsWith(t, 1));
                       }"#,
                ),
                Unproved(
                    r#"boolean f(String s, int i) { return "ab".equals(s.substring(i, i + 2)); }"#,
                    r#"boolean f(String s, int i) { return s.startsWith("ab", i); }"#,
                ),
                Trap(
                    r#"boolean f(String s) {
                           return s.substring(0, 3).equals("ab") || s.substring(0, 2).equalsIgnoreCase("ab");
                       }"#,
                ),
                Trap(r#"boolean f(String s) { return s.trim().length() > 1 || s.toLowerCase().equals("ab"); }"#),
                Trap("int f(StringBuilder b) { return b.toString().charAt(b.append('x').length() - 1); }"),
                Trap("boolean f(StringBuilder b, String s) { return b.toString().equals(s); }"),
            ],
        );
    }
}
