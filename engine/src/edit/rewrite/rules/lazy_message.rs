//! The message of a check is put together only where the check fails.

use crate::edit::rewrite::{Call, Code, Draft, OBJECTS, Piece, Rewrite, Rule, STRING, is_among, names};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "lazy-message",
    why: "Builds the message of a check only when the check fails. While it passes, nothing reads the message.",
    cues: &["+", "format"],
    find,
};

/// The first words of the names of methods that do nothing when their condition holds.
const CHECKS: &str = "ASSERT CHECK ENSURE EXPECT REQUIRE VALIDATE VERIFY";

fn find(code: Code) -> Option<Rewrite> {
    let call = code.expression().filter(|_| code.block().is_some())?.call().filter(Call::is_plainly_static)?;
    // With nothing but a message to go by, a check has no other reason to fail.
    let [subject, message] = call.arguments[..] else { return None };
    let writes = |it: &Code| it.holds(&[ASSIGNMENT_EXPRESSION, UPDATE_EXPRESSION]);
    let starts_class = message.descendants().any(Code::may_be_first_use_of_class);
    if !is_built(message) || starts_class || call.arguments.iter().any(|it| writes(it) || it.binds_pattern()) {
        return None;
    }

    let mut draft = Draft::new(&RULE, code);
    let name = names::constant_case(call.name());
    let is_variable = subject.variable().is_some() && subject.is_inert() && !subject.is_primitive();
    let (fails, failure) = if call.is(OBJECTS, "requireNonNull") && is_variable {
        draft.needs(message.is_inert());
        let exception = draft.import("java.lang.NullPointerException");
        (format!("{subject} == null"), format!("throw new {exception}({message});"))
    } else if is_projects(&call) && is_variable && (name.ends_with("NOT_NULL") || name.ends_with("NON_NULL")) {
        draft.needs(false);
        (format!("{} == null", subject.text()), code.to_string())
    } else if is_projects(&call) && subject.has_type("boolean") && demands_truth(&name) {
        draft.needs(false);
        let (before, after) = (code.start()..subject.start(), subject.end()..code.end());
        (format!("!{}", subject.operand()), format!("{}false{}", Piece::Kept(before), Piece::Kept(after)))
    } else {
        return None;
    };
    draft.replace(code, format!("if ({fails}) {{\n\t{failure}\n}}"));
    draft.finish()
}

fn is_built(message: Code) -> bool {
    message.concatenated().len() > 1 || message.call_of(STRING, "format formatted").is_some()
}

/// No check could vouch for a call of a library that is skipped. A project's packages share their first two names.
fn is_projects(call: &Call) -> bool {
    let root = |class: &str| class.rsplit_once('.').map(|(package, _)| package.split('.').take(2).collect::<String>());
    call.code.class().is_some_and(|own| root(&own.name) == root(&call.method.owner))
}

fn demands_truth(name: &str) -> bool {
    let is_negative = name.split('_').any(|word| is_among(word, "FALSE NOT"));
    !is_negative && (name == "IS_TRUE" || name.split('_').next().is_some_and(|verb| is_among(verb, CHECKS)))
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
                    r#"static int f(String s, int n) { Objects.requireNonNull(s, "no text for " + n); return n; }"#,
                    r#"static int f(String s, int n) {
                           if (s == null) { throw new NullPointerException("no text for " + n); } return n;
                       }"#,
                ),
                Unproved(
                    r#"static void check(boolean holds, String why) {} static void notNull(Object it, String why) {}
                       void f(Date d, int n) { check(n > 0, "at " + d); notNull(d, String.format("at %s", n)); }"#,
                    r#"static void check(boolean holds, String why) {} static void notNull(Object it, String why) {}
                       void f(Date d, int n) {
                           if (!(n > 0)) { check(false, "at " + d); }
                           if (d == null) { notNull(d, String.format("at %s", n)); }
                       }"#,
                ),
                Trap(r#"void f(String s, int n) { Objects.requireNonNull(s, "no" + " text"); }"#),
                Trap(r#"void f(String s, int n) { Objects.requireNonNull(s, "no text for " + n++); }"#),
                Trap(r#"void f(List<String> a, int n) { Objects.requireNonNull(a.remove(0), "none at " + n); }"#),
                Trap(
                    r#"static void checkFalse(boolean b, String why) {} static void log(boolean b, String why) {}
                       static void check(boolean b, int n, String why) {}
                       void f(int n) { checkFalse(n > 0, "at " + n); log(n > 0, "at " + n); check(n > 0, n, "" + n); }"#,
                ),
            ],
        );
    }
}
