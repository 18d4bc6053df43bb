//! `String.format("%s:%s", a, b)` becomes `a + ":" + b`.

use itertools::Itertools;

use super::strings;
use crate::edit::rewrite::{Code, Draft, Rewrite, Rule, STRING, string_literal};
use crate::source::facts::{SymbolKind, TypeKind};

pub const RULE: Rule = Rule {
    name: "simple-format",
    why: "Concatenates instead of parsing a format on every call. Each argument is printed as `+` prints it.",
    cues: &["format"],
    find,
};

fn find(code: Code) -> Option<Rewrite> {
    let call =
        code.call().filter(|it| it.is(STRING, "formatted") || it.is(STRING, "format") && it.is_plainly_static())?;
    let all = call.inputs().collect_vec();
    let has_locale = call.method.parameters[0] == "java.util.Locale";
    let [format, arguments @ ..] = &all[usize::from(has_locale)..] else { return None };
    // Other locales may have other digits.
    let locale = all[0].symbol().filter(|it| it.kind == SymbolKind::Field && it.owner == "java.util.Locale");
    let has_ascii_digits = locale.is_some_and(|it| ["ROOT", "US", "UK", "ENGLISH"].contains(&it.name.as_str()));
    let is_named = format.descendants().any(|it| it.names_a(SymbolKind::Field));
    if has_locale && !has_ascii_digits || is_named || code.is_statement() {
        return None;
    }

    let mut draft = Draft::new(&RULE, code);
    let (mut parts, mut literal, mut unused) = (Vec::new(), String::new(), arguments.iter());
    let mut chars = format.known_string()?.chars();
    while let Some(c) = chars.next() {
        let part = match (c, if c == '%' { chars.next()? } else { '%' }) {
            (_, '%') => {
                literal.push(c);
                continue;
            }
            (_, 'n') if code.facts().release >= 7 => {
                (format!("{}.lineSeparator()", draft.import("java.lang.System")), true)
            }
            (_, 'x') => {
                let argument = *unused.next()?;
                let wrapper = ["Integer", "Long"].get(["int", "long"].iter().position(|it| argument.has_type(it))?)?;
                (format!("{}.toHexString({argument})", draft.import(&format!("java.lang.{wrapper}"))), true)
            }
            (_, conversion) => {
                let argument = *unused.next()?;
                draft.needs(prints_alike(argument, conversion, has_ascii_digits)?);
                (argument.operand(), argument.has_type(STRING))
            }
        };
        parts.extend((!literal.is_empty()).then(|| (string_literal(&std::mem::take(&mut literal)), true)));
        parts.push(part);
    }
    parts.extend((!literal.is_empty()).then(|| (string_literal(&literal), true)));
    if unused.next().is_some() || parts.len() < 2 {
        return None;
    }
    draft.needs(strings::converts_in_any_order(arguments));
    if !parts[..2].iter().any(|(_, is_string)| *is_string) {
        parts[0].0 = format!("{}.valueOf({})", draft.import(STRING), arguments[0]);
    }
    draft.replace_with_operation(code, parts.into_iter().map(|(text, _)| text).join(" + "));
    draft.finish()
}

/// Whether `+` provably prints an argument as its conversion does, or `None` if the two are likely to differ.
fn prints_alike(argument: Code, conversion: char, has_ascii_digits: bool) -> Option<bool> {
    let ty = argument.ty()?;
    let primitive = ty.unboxed().unwrap_or(&ty.erased);
    match conversion {
        's' if argument.has_value_type() => Some(true),
        's' if ty.kind == TypeKind::Class && !ty.is("java.lang.Object") && !ty.is_a("java.util.Formattable") => {
            Some(ty.is_final || ty.is_enum)
        }
        'd' if has_ascii_digits && ["byte", "short", "int", "long"].contains(&primitive) => Some(true),
        'c' if primitive == "char" => Some(true),
        'b' if ty.is("boolean") => Some(true),
        _ => None,
    }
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
                    r#"static String f(String a, Integer b) { return String.format("%s:\"%s\" 5%%%n", a, b); }"#,
                    r#"static String f(String a, Integer b) {
                           return a + ":\"" + b + "\" 5%" + System.lineSeparator();
                       }"#,
                ),
                Proved(
                    r#"static int f(int a, char c) {
                           return String.format(Locale.ROOT, "%d%c%b", a + 1, c, a > 0).length();
                       }"#,
                    r#"static int f(int a, char c) { return (String.valueOf(a + 1) + c + (a > 0)).length(); }"#,
                ),
                Proved(
                    r#"static String f(int i, long n) { return String.format("%x-%x", i, n); }"#,
                    r#"static String f(int i, long n) { return Integer.toHexString(i) + "-" + Long.toHexString(n); }"#,
                ),
                Trap(r#"String f(byte b, Integer i) { return String.format("0x%x", b) + String.format("0x%x", i); }"#),
                Trap(r#"void f(String s) { throw new IllegalStateException(String.format("Bad %s", s)); }"#),
                Unproved(
                    r#"String f(List<String> all) { return "[%s]".formatted(all); }"#,
                    r#"String f(List<String> all) { return "[" + all + "]"; }"#,
                ),
                Trap(
                    r#"String f(int i) {
                           return String.format("n=%d", i) + String.format(Locale.getDefault(), "n=%d", i);
                       }"#,
                ),
                Trap(
                    r#"String f(Object o, Formattable t) {
                           return String.format("<%s", o) + String.format("<%s", t);
                       }"#,
                ),
                Trap(
                    r#"String f(String[] all, Boolean b) {
                           return String.format("<%s", (Object[]) all) + String.format("<%b", b);
                       }"#,
                ),
                Trap(
                    r#"String f(String s) {
                           return String.format("<%5s", s) + String.format("%1$s>", s) + String.format("%s%", s);
                       }"#,
                ),
                Trap(r#"String f(String s) { return String.format("%s%s", s) + String.format("<%s", s, s.trim()); }"#),
            ],
        );
    }
}
