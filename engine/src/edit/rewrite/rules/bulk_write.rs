//! A loop that escapes a few characters of a string starts after those that it would only copy, which go in one call.

use crate::edit::rewrite::analysis::{Copying, Value, Walk};
use crate::edit::rewrite::template::unit_literal;
use crate::edit::rewrite::{BUILDER, Characters, Code, Draft, Loop, Rewrite, Rule, STRING, Variable, names};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "bulk-write",
    why: "Writes the start of a string in one call, up to the first character that the loop treats specially. For each \
          character before that, the loop would only have written it unchanged.",
    cues: &["charAt", "toCharArray"],
    find,
};

/// With more, the test would cost as much as it saves.
const MAX_COMPARISONS: usize = 24;

fn find(code: Code) -> Option<Rewrite> {
    let around = Loop::of(code)?;
    let (walk, start) = over_characters(around).or_else(|| over_indices(around))?;
    let (copied, copying) = walk.copied().filter(|_| !walk.text.is_written_in(code))?;
    let output = copying.output.variable().filter(|it| !it.is_written_in(code) && code.contains(copying.output))?;
    if !(1..=MAX_COMPARISONS).contains(&copied.comparisons()) || !copying.output.is_a("java.lang.Appendable") {
        return None;
    }

    let mut draft = Draft::new(&RULE, code);
    let (text, plain) = (walk.text.name(), draft.local(&["plain", "plainLength"]));
    let (helper, final_) = (add_helper(&mut draft, code, &copied)?, draft.final_());
    let (target, method) = (copying.output.text(), copying.method);
    let state = restored(&walk, &copying, &plain)?;
    let first = if code.is(WHILE_STATEMENT) { around.header()?.0 } else { code };
    draft.insert_before(
        first,
        format!(
            "{final_}int {plain} = {helper}({text});\nif ({plain} > 0) {{\n\
             \t{target}.{method}({text}.substring(0, {plain}));{state}\n}}"
        ),
    )?;
    draft.replace(
        start,
        if around.each().is_some() { format!("{text}.substring({plain}).toCharArray()") } else { plain },
    );
    // Other rules count on where the index starts and on what the loop appends, or rename the text.
    draft.claim(walk.variable.0);
    draft.claim(walk.text);
    draft.claim(output);
    // A null string or builder now fails before any local has been set, which only a handler could see.
    let sets_locals = !copying.state.is_empty() || !walk.variable.0.is_declared_in(code);
    draft.needs(copying.output.has_type(BUILDER) && !(sets_locals && code.is_in_try()));
    draft.finish()
}

/// `for (char c : s.toCharArray())`, and its array.
fn over_characters(around: Loop<'_>) -> Option<(Walk<'_>, Code<'_>)> {
    let (variable, source) = around.each().filter(|(it, _)| it.ty().is("char") || it.ty().is("int"))?;
    let text = source.target_of(STRING, "toCharArray")?;
    let statements = around.body.statements();
    Some((Walk { code: around.code, statements, text: text.local()?, variable: (variable, Value::Current) }, source))
}

/// `for (i = 0; i < s.length(); i++)`, and its `0`. The body may move the index for characters that it does not copy.
fn over_indices(around: Loop<'_>) -> Option<(Walk<'_>, Code<'_>)> {
    let (init, update) = around.header()?;
    let (left, "<", limit) = around.comparison()? else { return None };
    let (index, length) = (left.local().filter(|it| it.ty().is("int"))?, limit.resolved());
    let text = length.target_of(STRING, "length")?.local()?;
    let start = match init.sides() {
        Some((target, "=", start)) if target.local() == Some(index) => start,
        _ => index.initialiser().filter(|&it| init.contains(it))?,
    };
    let declares_more = init.fields("declarator").iter().any(|it| !it.contains(start) && !it.contains(length));
    let is_current = length == limit || limit.has_type("int") && text.is_unchanged_between(length, around.code);
    let steps = update.increment() == Some(1) && index.writes().contains(&update);
    (start.constant().is_some() && start.is_integer(0) && steps && is_current && !declares_more)
        .then(|| (Walk { code: around.code, statements: around.work(), text, variable: (index, Value::Index) }, start))
}

/// The statements that leave the locals as the skipped turns would have.
fn restored(walk: &Walk, copying: &Copying, plain: &str) -> Option<String> {
    let mut statements = String::new();
    for &(local, value) in copying.state.iter().filter(|&&(it, _)| !is_set_before_use(it, walk)) {
        let value = match value {
            Value::Current => format!("{}.charAt({plain} - 1)", walk.text.name()),
            Value::Index => format!("{plain} - 1"),
            Value::Number(number) if local.ty().is("char") => unit_literal(number.try_into().ok()?),
            Value::Number(number) => number.to_string(),
            Value::Truth(truth) => truth.to_string(),
            Value::Object(_) | Value::Unknown => return None,
        };
        statements += &format!("\n\t{} = {value};", local.name());
    }
    Some(statements)
}

/// Whether only the loop's body uses a local, and each turn assigns it first.
fn is_set_before_use(local: Variable, walk: &Walk) -> bool {
    let uses = local.uses();
    let opens = |write: Code| {
        let statement = write.parent().filter(|it| it.is(EXPRESSION_STATEMENT) && walk.statements.contains(it));
        write.operator() == Some("=") && statement.is_some_and(|it| local.uses_in(it).len() == 1)
    };
    uses.iter().all(|&it| walk.code.contains(it)) && uses.first().and_then(|it| it.written_by()).is_some_and(opens)
}

fn add_helper(draft: &mut Draft, site: Code, copied: &Characters) -> Option<String> {
    let (string, method) = (draft.import(STRING), names::method_name(site));
    let rest = format!(
        "({string} text) {{\n\tfor (int i = 0; i < text.length(); i++) {{\n\t\tchar c = text.charAt(i);\n\
         \t\tif ({}) {{\n\t\t\treturn i;\n\t\t}}\n\t}}\n\treturn text.length();\n}}",
        copied.test("c", false)
    );
    let comment = format!("Counts the leading characters that {{@code {method}}} copies unchanged.");
    let helper = draft.home_for_helper()?.helper("plainPrefixLength", &comment, "int", &rest);
    Some(draft.add(helper.or_named(&names::method("plainPrefixFor", method))))
}

#[cfg(test)]
mod tests {
    use crate::edit::rewrite::examples::{Example::*, check};

    macro_rules! with_helper {
        ($members:literal, $test:literal) => {
            concat!(
                $members,
                "private static int plainPrefixLength(String text) {
                     for (int i = 0; i < text.length(); i++) { char c = text.charAt(i); if (",
                $test,
                ") { return i; } } return text.length(); }"
            )
        };
    }

    #[test]
    fn examples() {
        check(
            &super::RULE,
            &[
                // One local remembers the character, and one is set anew in each turn.
                Proved(
                    r#"static void f(String s, StringBuilder out) {
                           char before; char c = 0; int i; int n = s.length();
                           for (i = 0; i < n; i += 1) {
                               before = c; c = s.charAt(i);
                               switch (c) {
                                   case '$': out.append('\\');
                                   case '1': out.append(c); break;
                                   case 'b': if (before == 'a') { out.append('!'); } out.append(c); break;
                                   default: put(out, c);
                               }
                           }
                       }
                       private static void put(StringBuilder to, char c) {
                           if (c < ' ' || c >= 0x80 && c < 0x100) { to.append((int) c); } else { to.append(c); }
                       }"#,
                    with_helper!(
                        r#"static void f(String s, StringBuilder out) {
                           char before; char c = 0; int i; int n = s.length();
                           int plain = plainPrefixLength(s);
                           if (plain > 0) { out.append(s.substring(0, plain)); c = s.charAt(plain - 1); }
                           for (i = plain; i < n; i += 1) {
                               before = c; c = s.charAt(i);
                               switch (c) {
                                   case '$': out.append('\\');
                                   case '1': out.append(c); break;
                                   case 'b': if (before == 'a') { out.append('!'); } out.append(c); break;
                                   default: put(out, c);
                               }
                           }
                       }
                       private static void put(StringBuilder to, char c) {
                           if (c < ' ' || c >= 0x80 && c < 0x100) { to.append((int) c); } else { to.append(c); }
                       }"#,
                        r"c < ' ' || c == '$' || c == 'b' || (c >= '\u0080' && c <= '\u00ff')"
                    ),
                ),
                Proved(
                    r#"static String f(String s) {
                           StringBuilder out = new StringBuilder(); boolean gap = true;
                           for (char c : s.toCharArray()) {
                               if (Character.isWhitespace(c)) { if (!gap) { out.append(' '); } gap = true; continue; }
                               out.append(c); gap = false;
                           }
                           return out.toString();
                       }"#,
                    with_helper!(
                        r#"static String f(String s) {
                           StringBuilder out = new StringBuilder(); boolean gap = true;
                           int plain = plainPrefixLength(s);
                           if (plain > 0) { out.append(s.substring(0, plain)); gap = false; }
                           for (char c : s.substring(plain).toCharArray()) {
                               if (Character.isWhitespace(c)) { if (!gap) { out.append(' '); } gap = true; continue; }
                               out.append(c); gap = false;
                           }
                           return out.toString();
                       }"#,
                        r"c > '\u0008' && (c < '\u000e' || c > '\u001b') && (c < '!' || c > '\u007f')"
                    ),
                ),
                // A setting matters only for some characters, and the body moves the index.
                Proved(
                    r#"static void f(String s, StringBuilder out, boolean all) {
                           for (int i = 0, n = s.length(); i < n; i++) {
                               char c = s.charAt(i);
                               if (all && ",.".indexOf(c) >= 0) { i++; } else { out.append(c); }
                           }
                       }"#,
                    with_helper!(
                        r#"static void f(String s, StringBuilder out, boolean all) {
                           int plain = plainPrefixLength(s);
                           if (plain > 0) { out.append(s.substring(0, plain)); }
                           for (int i = plain, n = s.length(); i < n; i++) {
                               char c = s.charAt(i);
                               if (all && ",.".indexOf(c) >= 0) { i++; } else { out.append(c); }
                           }
                       }"#,
                        "c == ',' || c == '.'"
                    ),
                ),
                Unproved(
                    r#"void f(String s, java.io.Writer w) throws Exception {
                           int i = 0;
                           while (i < s.length()) { if (s.charAt(i) != '"') { w.write(s.charAt(i)); } i++; }
                       }"#,
                    with_helper!(
                        r#"void f(String s, java.io.Writer w) throws Exception {
                           int plain = plainPrefixLength(s);
                           if (plain > 0) { w.write(s.substring(0, plain)); }
                           int i = plain;
                           while (i < s.length()) { if (s.charAt(i) != '"') { w.write(s.charAt(i)); } i++; }
                       }"#,
                        r#"c == '"'"#
                    ),
                ),
                Trap(
                    "void f(String s, StringBuilder b) { for (char c : s.toCharArray()) if (c > 9) b.append(c + 0); }",
                ),
                // The first call is what starts the initialiser.
                Trap(
                    r#"static { System.setProperty("ready", "yes"); }
                       static boolean isPlain(char c) { return c > 9; }
                       static class Part {
                           void f(String s, StringBuilder b) {
                               for (char c : s.toCharArray()) if (isPlain(c)) b.append(c);
                           }
                       }"#,
                ),
                Trap("void f(String s, StringBuilder b) { for (int c : s.toCharArray()) if (c > 9) b.append(c); }"),
                Trap(
                    "void f(String s, StringBuilder b) {
                         for (char c : s.toCharArray()) if (c > 9) b.append(c).append(c);
                     }",
                ),
                Trap(
                    "void f(String s, StringBuilder b) {
                         for (char c : s.toCharArray()) if (c > 9) { b.append(c); break; }
                     }",
                ),
                Trap(
                    "int f(String s, StringBuilder b, int n) {
                         for (char c : s.toCharArray()) if (c > 9) { b.append(c); n++; } return n;
                     }",
                ),
                Trap(
                    "void f(String s, StringBuilder b, boolean on) {
                         for (char c : s.toCharArray()) if (on && c > 9) b.append(c);
                     }",
                ),
                Trap(
                    "void f(String s, StringBuilder b, Boolean on) {
                         for (char c : s.toCharArray()) if (on || c > 9) b.append(c);
                     }",
                ),
                Trap(
                    "void f(String s, StringBuilder b) {
                         for (char c : s.toCharArray()) if ((byte) c > 9) b.append(c);
                     }",
                ),
                Trap(
                    "int f(String s, StringBuilder b, char p, char q) {
                         for (char c : s.toCharArray()) { p = q; q = c; if (c > 9) b.append(c); } return p;
                     }",
                ),
                Trap(
                    "void f(String s, String t, StringBuilder b) {
                         for (int i = 0; i < s.length(); i++) { if (t.charAt(i) > 9) b.append(t.charAt(i)); }
                     }",
                ),
                Trap(
                    "void f(String s, StringBuilder b) {
                         int n = s.length(); s = s + s;
                         for (int i = 0; i < n; i++) { if (s.charAt(i) > 9) b.append(s.charAt(i)); }
                     }",
                ),
                Trap(
                    "void f(String s, StringBuilder b) {
                         for (int i = 1; i < s.length(); i++) { if (s.charAt(i) > 9) b.append(s.charAt(i)); }
                     }",
                ),
            ],
        );
    }
}
