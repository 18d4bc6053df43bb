//! A `catch (NumberFormatException e)` that serves as a branch is taken at once for text that cannot be a number.

use crate::edit::rewrite::simplify::writing;
use crate::edit::rewrite::{Call, Code, Draft, Rewrite, Rule, STRING};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "guard-parse",
    why: "Tests for text that cannot be a number, instead of making an exception for it. The parse comes first in its \
          `try`, would fail on that text, and the handler does not look at the exception.",
    cues: &["NumberFormatException"],
    find,
};

const FAILURE: &str = "java.lang.NumberFormatException";

/// Null passes both tests, so that the parse fails on it in its own way.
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

fn find(code: Code) -> Option<Rewrite> {
    let [body, handler] = code.of(TRY_STATEMENT)?.children()[..] else { return None };
    let exception = handler.child_of_kind(CATCH_FORMAL_PARAMETER)?.declared_local()?;
    let first = *body.statements().first()?;
    let parse = first.descendants().filter_map(Code::call).find(|it| test_for(it).is_some())?;
    let text = parse.arguments[0].local().filter(|it| !it.is_declared_in(code))?;
    if !exception.ty().is(FAILURE) || !exception.uses().is_empty() || !parse.code.runs_first_in(first) {
        return None;
    }

    let mut draft = Draft::new(&RULE, code);
    let (name, comment, test) = test_for(&parse)?;
    let rest =
        format!("({} text) {{{test}", draft.import(STRING)).replace("CHARACTER", &draft.import("java.lang.Character"));
    let helper = draft.add(draft.home_for_helper()?.helper(name, comment, "boolean", &rest));
    let test = format!("{helper}({})", text.name());
    match handler.field("body")?.statements()[..] {
        [] => {
            draft.replace(code.block().and(Some(code))?, format!("if ({test}) {{\n\t{}\n}}", writing::kept(code, 1)?))
        }
        [only]
            if only.is_jump()
                && !only.is(THROW_STATEMENT)
                && !only.text().contains('\n')
                && !code.has_parent(LABELED_STATEMENT) =>
        {
            draft.insert_before(code, format!("if (!{test}) {{\n\t{}\n}}", only.text()))?;
        }
        _ => return None,
    }
    // The guard names what the `try` does, so no rule may rename that.
    code.locals().filter(|it| !it.is_declared_in(code)).for_each(|it| draft.claim(it));
    draft.finish()
}

/// The name, comment and body of a helper that is false only of text which this call rejects.
fn test_for(call: &Call) -> Option<(&'static str, &'static str, &'static str)> {
    let is_plain = call.method.parameters == [STRING] && (call.is_plainly_static() || call.name() == "<init>");
    let class = call.method.owner.strip_prefix("java.").filter(|_| is_plain)?;
    match class {
        _ if !call.name().starts_with("parse") && !call.is_named("valueOf <init>") => None,
        "lang.Byte" | "lang.Short" | "lang.Integer" | "lang.Long" => {
            Some(("mayBeInteger", "Rules out most text that is no integer, without an exception.", INTEGER_TEST))
        }
        "lang.Float" | "lang.Double" | "math.BigDecimal" => {
            Some(("mayBeNumber", "Rules out most text that is no number, without an exception.", DECIMAL_TEST))
        }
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
