//! A `catch` that serves as a branch is taken at once for text that cannot be a number, or names no enum constant.

use super::attempt::{Attempt, BROAD};
use crate::edit::rewrite::{Call, Code, Draft, Member, Rewrite, Rule, STRING};

pub const RULE: Rule = Rule {
    name: "guard-parse",
    why: "Tests for text that cannot be parsed, instead of making an exception for it. The parse comes first in its \
          `try`, would fail on that text, and the handler does not look at the exception.",
    cues: &["catch"],
    find,
};

/// Null passes every test, so that the parse fails on it in its own way.
const INTEGER_TEST: &str = "
\tif (text == null) {
\t\treturn true;
\t}
\tfor (int i = 0; i < text.length(); i++) {
\t\tchar c = text.charAt(i);
\t\tif (!CHARACTER.isDigit(c) && (i > 0 || (c != '-' && c != '+'))) {
\t\t\treturn false;
\t\t}
\t}
\treturn !text.isEmpty();
}";
const DECIMAL_TEST: &str = "
\tif (text == null || text.isEmpty()) {
\t\treturn text == null;
\t}
\tchar c = text.charAt(0);
\treturn CHARACTER.isDigit(c) || c <= ' ' || \"+-.IN\".indexOf(c) >= 0;
}";

const NAME_TEST: &str = "
\tfor (ENUM constant : ENUM.values()) {
\t\tif (constant.name().equals(text)) {
\t\t\treturn true;
\t\t}
\t}
\treturn text == null;
}";

fn find(code: Code) -> Option<Rewrite> {
    let attempt =
        Attempt::of(code, is_parse).filter(|it| !is_enum_lookup(&it.call) || !it.survives_missing_classes())?;
    let text = attempt.call.arguments[0].local()?;
    let own = if is_enum_lookup(&attempt.call) { "" } else { "NumberFormatException" };
    let handler = attempt.handler(&format!("IllegalArgumentException {BROAD} {own}"))?;

    let mut draft = Draft::new(&RULE, code);
    let helper = test_for(&attempt.call, &mut draft)?;
    let test = format!("{}({})", draft.add(helper), text.name());
    attempt.guard(handler, &test, &mut draft)?;
    draft.finish()
}

fn is_parse(call: &Call) -> bool {
    let is_plain = call.method.parameters == [STRING] && (call.is_plainly_static() || call.name() == "<init>");
    let is_named = call.name().starts_with("parse") || call.is_named("valueOf <init>");
    is_plain && (is_enum_lookup(call) || is_named && call.is_jdk())
}

fn is_enum_lookup(call: &Call) -> bool {
    call.name() == "valueOf" && call.code.ty().is_some_and(|it| it.is_enum && it.is(&call.method.owner))
}

/// A helper that is false only of text which this call rejects.
fn test_for(call: &Call, draft: &mut Draft) -> Option<Member> {
    let (home, head) = (draft.home_for_helper()?, format!("({} text) {{", draft.import(STRING)));
    let (name, kind, test) = match call.method.owner.strip_prefix("java.").unwrap_or_default() {
        "lang.Byte" | "lang.Short" | "lang.Integer" | "lang.Long" => ("mayBeInteger", "integer", INTEGER_TEST),
        "lang.Float" | "lang.Double" | "math.BigDecimal" => ("mayBeNumber", "number", DECIMAL_TEST),
        _ if is_enum_lookup(call) => {
            let ty = call.receiver.map_or_else(|| draft.type_name(call.code.ty()?), |it| home.relocated(it))?;
            // While an enum is being built, `valueOf` and `values` fail in different ways.
            draft.needs(!call.method.initialises && !home.needs_holder);
            let name = format!("mayName{}", ty.rsplit('.').next()?);
            let comment = format!("Rules out text that names no {{@code {ty}}}, without an exception.");
            return Some(home.helper(&name, &comment, "boolean", &(head + &NAME_TEST.replace("ENUM", &ty))));
        }
        _ => return None,
    };
    let comment = format!("Rules out most text that is no {kind}, without an exception.");
    let test = test.replace("CHARACTER", &draft.import("java.lang.Character"));
    Some(home.helper(name, &comment, "boolean", &(head + &test)))
}

#[cfg(test)]
mod tests {
    use crate::edit::rewrite::examples::{Example::*, check};

    #[test]
    fn examples() {
        check(
            &super::RULE,
            &[
                Trap(
                    "Object f(String s) { try { return Thread.State.valueOf(s); } catch (Throwable e) { return 2; } }",
                ),
                Trap(
                    "Object f(String s) {
                         try { return Long.valueOf(s); } catch (NumberFormatException e) { return new Object() { }; }
                     }",
                ),
                Proved(
                    "static long f(String s) {
                         try { return Long.parseLong(s); } catch (NumberFormatException e) { return -7; }
                     }",
                    "static long f(String s) {
                         if (!mayBeInteger(s)) { return -7; }
                         try { return Long.parseLong(s); } catch (NumberFormatException e) { return -7; }
                     }
                     private static boolean mayBeInteger(String text) {
                         if (text == null) { return true; }
                         for (int i = 0; i < text.length(); i++) {
                             char c = text.charAt(i);
                             if (!Character.isDigit(c) && (i > 0 || (c != '-' && c != '+'))) { return false; }
                         }
                         return !text.isEmpty();
                     }",
                ),
                Proved(
                    "static Object f(String s) {
                         try { return Double.valueOf(s); } catch (NumberFormatException e) { }
                         return s;
                     }",
                    r#"static Object f(String s) {
                         if (mayBeNumber(s)) { try { return Double.valueOf(s); } catch (NumberFormatException e) { } }
                         return s;
                     }
                     private static boolean mayBeNumber(String text) {
                         if (text == null || text.isEmpty()) { return text == null; }
                         char c = text.charAt(0);
                         return Character.isDigit(c) || c <= ' ' || "+-.IN".indexOf(c) >= 0;
                     }"#,
                ),
                Proved(
                    "enum Size { a, ab } static Object f(String s) {
                         Size size;
                         try { size = Size.valueOf(s); } catch (Exception e) { size = null; }
                         return size;
                     }",
                    "enum Size { a, ab } static Object f(String s) {
                         Size size;
                         if (mayNameSize(s)) {
                             try { size = Size.valueOf(s); } catch (Exception e) { size = null; }
                         } else { size = null; }
                         return size;
                     }
                     private static boolean mayNameSize(String text) {
                         for (Size constant : Size.values()) { if (constant.name().equals(text)) { return true; } }
                         return text == null;
                     }",
                ),
                Trap(
                    "enum Size { a } Object f(String s) {
                         try { return Size.valueOf(s); }
                         catch (NumberFormatException | PatternSyntaxException e) { return s; }
                     }",
                ),
                Trap(
                    r#"static final List<String> ALL = List.of(System.setProperty("a", "b"));
                       static class Part {
                           String f(String s) {
                               try { return ALL.get(Integer.parseInt(s)); }
                               catch (NumberFormatException e) { return s; }
                           }
                       }"#,
                ),
                Trap(
                    "class Part {
                         Object f(String s, Part p) {
                             try { return p.new Inner(Integer.parseInt(s)); }
                             catch (NumberFormatException e) { return s; }
                         }
                         class Inner { Inner(int n) { } }
                     }",
                ),
                Trap(
                    "enum Size { a } Object f(String s) {
                         try { return Size.valueOf(s); } catch (NumberFormatException e) { return s; }
                     }",
                ),
                Trap(
                    "Object f(String s) {
                     try { return Long.valueOf(s); } catch (NumberFormatException e) { return e; }
                 }",
                ),
                Trap(
                    "Object f(String s) {
                     try { return Long.valueOf(s, 16); } catch (NumberFormatException e) { return s; }
                 }",
                ),
                Trap(
                    "Object f(String s) {
                     try { return Long.decode(s); } catch (NumberFormatException e) { return s; }
                 }",
                ),
                Trap(
                    "int n; long f(String s) {
                         try { return n++ + Long.parseLong(s); } catch (NumberFormatException e) { return 0; }
                     }",
                ),
                Trap(
                    "int n; long f(String s) {
                         try { return Long.parseLong(s); } catch (NumberFormatException e) {
                             return 0; } finally { n++;
                         }
                     }",
                ),
                Trap(
                    "long f(String s, boolean b) {
                         try { return b ? Long.parseLong(s) : 1; } catch (NumberFormatException e) { return 0; }
                     }",
                ),
            ],
        );
    }
}
