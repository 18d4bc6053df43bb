//! `s.replaceAll("ab", "c")` becomes `s.replace("ab", "c")`.

use super::regex::{self, PATTERN};
use super::regex_search::Search;
use crate::edit::rewrite::{Code, Draft, Rewrite, Rule, STRING, char_literal, string_literal};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "literal-replace",
    why: "Replaces text without a regular expression. The pattern matches one fixed text, and the replacement has no \
          group reference or escape.",
    cues: &["replaceAll"],
    find,
};

pub fn find(code: Code) -> Option<Rewrite> {
    let Some(call) = code.call_of(STRING, "replaceAll") else { return without_matcher(code) };
    let [pattern, replacement] = call.arguments[..] else { return None };
    let mut draft = Draft::new(&RULE, code);
    draft.replace(code.field("name")?, "replace");

    let is_quoted_pattern = pattern.static_call_of(PATTERN, "quote").is_some();
    let pattern_text = if is_quoted_pattern {
        pattern.call()?.arguments[0].known_string().filter(|it| !it.is_empty())?.to_owned()
    } else {
        regex::literal(pattern.known_string()?)?
    };
    let characters = char_literal(&pattern_text).zip(replacement.known_string().and_then(char_literal));
    if let Some(quote) = replacement.static_call_of("java.util.regex.Matcher", "quoteReplacement") {
        draft.replace(replacement, quote.arguments[0].to_string());
    } else if replacement.known_string()?.contains(['$', '\\']) {
        return None;
    } else if let Some((from, to)) = characters.filter(|_| pattern.is(STRING_LITERAL) && replacement.is(STRING_LITERAL))
    {
        draft.replace(pattern, from);
        draft.replace(replacement, to);
        return draft.finish();
    }

    if is_quoted_pattern {
        draft.replace(pattern, pattern.call()?.arguments[0].to_string());
    } else if pattern.known_string()? != pattern_text {
        // A named pattern keeps its name: it is precompiled instead.
        draft.replace(pattern.of(STRING_LITERAL)?, string_literal(&pattern_text));
    }
    // Before Java 9, `replace` with strings compiles a pattern itself.
    draft.finish().filter(|_| code.facts().jdk >= 9)
}

/// `AB.matcher(s).replaceAll("c")`, for a constant pattern.
fn without_matcher(code: Code) -> Option<Rewrite> {
    let search =
        Search::of(code, "replaceAll").filter(|it| it.plain_replacement().is_some() && code.facts().jdk >= 9)?;
    let (subject, text, replacement) = (search.subject.operand(), string_literal(&search.literal()?), search.extra?);
    let mut draft = Draft::new(&RULE, code);
    search.replace(&mut draft, &format!("{subject}.replace({text}, {replacement})"))?;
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
                    r#"static String f(String s) { return s.replaceAll("ab", "c").replaceAll("a", "'"); }"#,
                    r#"static String f(String s) { return s.replace("ab", "c").replace('a', '\''); }"#,
                ),
                Proved(
                    r#"static String f(String s) { return s.replaceAll("\\.[*]\\n", "").replaceAll("\\\\", "/"); }"#,
                    r#"static String f(String s) { return s.replace(".*\n", "").replace('\\', '/'); }"#,
                ),
                Proved(
                    r#"static final String A = "a", NONE = ""; static String f(String s) {
                           return s.replaceAll(A, NONE);
                       }"#,
                    r#"static final String A = "a", NONE = ""; static String f(String s) {
                           return s.replace(A, NONE);
                       }"#,
                ),
                Proved(
                    r#"static String f(String s, String t) {
                           return s.replaceAll(Pattern.quote("."), Matcher.quoteReplacement(t));
                       }"#,
                    r#"static String f(String s, String t) { return s.replace(".", t); }"#,
                ),
                Trap(
                    r#"String f(String s) {
                           return s.replaceAll("a.", "") + s.replaceAll("\\d", "") + s.replaceAll("[^a]", "");
                       }"#,
                ),
                Proved(
                    r#"private static final Pattern DOT = Pattern.compile("\\.");
                       static String f(String s) { return DOT.matcher(s + 1).replaceAll("ab"); }"#,
                    r#"static String f(String s) { return (s + 1).replace(".", "ab"); }"#,
                ),
                Trap(r#"String f(String s) { return Pattern.compile("a", 2).matcher(s).replaceAll("b"); }"#),
                Trap(r#"String f(String s) { return s.replaceAll("a", "$0") + s.replaceAll("a", "\\\\"); }"#),
                Trap(r#"String f(String s, String t) { return s.replaceAll("a", t) + s.replaceAll(t, "a"); }"#),
                Trap(r#"String f(String s) { return s.replaceAll("", "-") + s.replaceFirst("a", "b"); }"#),
                Trap(r#"String replaceAll(String a, String b) { return replaceAll("a", "b"); }"#),
            ],
        );
    }
}
