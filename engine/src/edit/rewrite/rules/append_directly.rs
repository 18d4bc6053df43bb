//! `append(s.substring(a, b))` becomes `append(s, a, b)`, and `append(String.valueOf(i))` becomes `append(i)`.

use super::strings::Substring;
use crate::edit::rewrite::{BUILDER, Code, Draft, Rewrite, Rule, STRING};

pub const RULE: Rule = Rule {
    name: "append-directly",
    why: "Appends without making a string first. The builder gets the same characters.",
    cues: &["append"],
    find,
};

fn find(code: Code) -> Option<Rewrite> {
    let append = code.call().filter(|it| it.is(BUILDER, "append") || it.is("java.lang.StringBuffer", "append"))?;
    let [argument] = append.arguments[..] else { return None };
    let mut draft = Draft::new(&RULE, code);
    let Some(part) = Substring::of(argument) else {
        draft.replace(argument, converted(argument)?.to_string());
        return draft.finish();
    };
    let Substring { text, from, to, .. } = part;
    let arguments = match (part.as_char(), to) {
        (Some(character), _) => character,
        (None, Some(to)) => {
            // `append` takes null for "null", and throws another exception for a bad range.
            draft.needs(text.is_non_null() && part.is_in_range());
            format!("{text}, {from}, {to}")
        }
        (None, None) => {
            text.local().filter(|_| from.is_pure())?;
            draft.needs(part.is_in_range());
            format!("{text}, {from}, {text}.length()")
        }
    };
    draft.replace(argument, arguments);
    draft.finish()
}

/// The primitive in `String.valueOf(i)` or `Integer.toString(i)`.
fn converted(code: Code<'_>) -> Option<Code<'_>> {
    let call = code.call().filter(|it| it.is_plainly_static())?;
    let [value] = call.arguments[..] else { return None };
    let ty = value.ty().filter(|ty| ty.is_primitive() && ty.is(&call.method.parameters[0]))?;
    let wrappers = ["Integer", "Long", "Character", "Boolean", "Double", "Float"];
    let is_wrapper = call.method.owner.strip_prefix("java.lang.").is_some_and(|it| wrappers.contains(&it));
    // `Character.toString(int)` takes a code point.
    let is_code_point = call.method.owner == "java.lang.Character" && ty.is("int");
    (call.is(STRING, "valueOf") || is_wrapper && call.name() == "toString" && !is_code_point).then_some(value)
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
                    "static void f(StringBuilder b, String s) {
                     int at = s.indexOf('b');
                     if (at != -1) { b.append(s.substring(0, at)).append(s.substring(at + 1)); }
                 }",
                    "static void f(StringBuilder b, String s) {
                     int at = s.indexOf('b');
                     if (at != -1) { b.append(s, 0, at).append(s, at + 1, s.length()); }
                 }",
                ),
                Proved(
                    "static void f(StringBuilder b, String s, int n) {
                     if (n < 1 || n > s.length()) { return; }
                     b.append(s.substring(1, n));
                 }",
                    "static void f(StringBuilder b, String s, int n) {
                     if (n < 1 || n > s.length()) { return; }
                     b.append(s, 1, n);
                 }",
                ),
                Proved(
                    "static void f(StringBuilder b, String s, int i) {
                         b.append(s.substring(i, i + 1)).append(Integer.toString(i));
                     }",
                    "static void f(StringBuilder b, String s, int i) { b.append(s.charAt(i)).append(i); }",
                ),
                Unproved(
                    "void f(StringBuilder b, String s) { b.append(s.substring(0, 0)); }",
                    "void f(StringBuilder b, String s) { b.append(s, 0, 0); }",
                ),
                Unproved(
                    "void f(StringBuilder b, String s, int n) {
                         if (n >= 0 && n + 2 <= s.length()) b.append(s.substring(n));
                     }",
                    "void f(StringBuilder b, String s, int n) {
                         if (n >= 0 && n + 2 <= s.length()) b.append(s, n, s.length());
                     }",
                ),
                Unproved(
                    "void f(StringBuilder b, String s) {
                         if (s.length() > 2) { s = s.trim(); b.append(s.substring(2)); }
                     }",
                    "void f(StringBuilder b, String s) {
                         if (s.length() > 2) { s = s.trim(); b.append(s, 2, s.length()); }
                     }",
                ),
                Trap("void f(StringBuilder b, String s) { b.append(s.trim().substring(1)); }"),
                Trap(
                    "void f(StringBuilder b, char c) {
                         b.append(Integer.toString(c)).append(Character.toString(c + 1));
                     }",
                ),
                Trap("void f(java.io.Writer w, String s) throws Exception { w.append(s.substring(0, 2)); }"),
            ],
        );
    }
}
