//! `s = s.substring(n)` in a loop advances an offset instead of copying the rest.

use super::strings::{self, Substring};
use crate::edit::rewrite::{Code, Draft, Loop, Rewrite, Rule, STRING, Variable};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "advance-index",
    why: "Advances an offset, so that the loop no longer copies the rest of the string on every turn. Every index in \
          the loop is rebased on the offset.",
    cues: &["substring"],
    find,
};

/// A variable that holds `text.indexOf(needle)`. It counts from the start of the whole string afterwards.
#[derive(Clone, Copy)]
struct Found<'a> {
    at: Variable<'a>,
    needle: Code<'a>,
}

fn find(code: Code) -> Option<Rewrite> {
    let (name, "=", value) = code.assignment_statement()? else { return None };
    let text = name.local().filter(|it| it.ty().is(STRING))?;
    let rest = Substring::of(value).filter(|it| it.to.is_none() && it.text.local() == Some(text))?;
    let around = Loop::around(code).next().filter(|it| !it.code.is(DO_STATEMENT) && !it.code.is_in_try())?;
    if text.is_declared_in(around.code) || around.jumps_past_end() || code.is_in_try() {
        return None;
    }

    let mut draft = Draft::new(&RULE, code);
    let offset = draft.local(&["offset", "start"]);
    let step = rest.from;
    let found = step.bare().sides().and_then(|(at, ..)| searched(at.local()?, text, around, code));
    if let Some(found) = found {
        draft.replace(Some(code).filter(|_| skips_needle(step, found))?, format!("{offset} = {step}"));
        draft.claim(found.at);
    } else {
        let is_one = step.is(DECIMAL_INTEGER_LITERAL) && step.known_integer()? == 1;
        draft.replace(code, if is_one { format!("{offset}++") } else { format!("{offset} += {step}") });
        draft.needs(step.known_integer().filter(|it| *it > 0).map(|_| rest.is_in_range())?);
    }
    for name in text.uses_in(around.code).into_iter().filter(|&it| !code.contains(it)) {
        rebase(&mut draft, name, &offset, found)?;
    }

    draft.insert_before(around.code, format!("int {offset} = 0;"))?;
    let outer_loop = Loop::around(around.code).last().map_or(around.code, |it| it.code);
    if text.uses().iter().any(|&it| !around.code.contains(it) && it.start() > outer_loop.start())
        || outer_loop != around.code
    {
        let is_dereferenced = |it: &Code| it.receiver_of().is_some_and(|call| call.code.always_precedes(around.body));
        draft.needs(
            text.is_non_null_at(around.code)
                || text.uses_in(around.code.field("condition")?).iter().any(is_dereferenced),
        );
        draft.insert_after(around.code, format!("{0} = {0}.substring({offset});", text.name()))?;
    }
    draft.claim(text);
    draft.finish()
}

fn rebase(draft: &mut Draft, name: Code, offset: &str, found: Option<Found>) -> Option<()> {
    if let Some((test, is_empty)) = strings::emptiness_test(name) {
        draft.replace_with_comparison(test, format!("{offset} {} {name}.length()", if is_empty { "==" } else { "<" }));
        return Some(());
    }
    let call = name.receiver_of()?;
    let shifted = |index: Code| match index.known_integer() {
        Some(0) => Some(offset.to_owned()),
        Some(1..=0xffff) => Some(format!("{offset} + {}", index.operand())),
        _ => (index.local()? == found?.at).then(|| index.to_string()),
    };
    let is_assigned_to_found = || assigned(call.code).is_some_and(|it| found.is_some_and(|found| found.at == it));
    let arguments = match (call.name(), &call.arguments[..]) {
        ("length", []) => {
            let is_compared =
                call.code.parent()?.operator().is_some_and(|it| ["<", "<=", ">", ">=", "==", "!="].contains(&it));
            let length = format!("{name}.length() - {offset}");
            draft.replace(call.code, if is_compared { length } else { format!("({length})") });
            return Some(());
        }
        ("charAt", &[index]) if index.constant().is_some() => shifted(index)?,
        ("substring", &[from, to]) if from.constant().is_some() => format!("{}, {}", shifted(from)?, shifted(to)?),
        ("startsWith", &[prefix]) => format!("{prefix}, {offset}"),
        ("indexOf", &[needle]) if is_assigned_to_found() => format!("{needle}, {offset}"),
        _ => return None,
    };
    draft.replace(call.code.field("arguments")?, format!("({arguments})"));
    Some(())
}

fn assigned(value: Code<'_>) -> Option<Variable<'_>> {
    let parent = value.parent()?;
    parent.field("name").or(parent.field("left").filter(|_| parent.operator() == Some("=")))?.local()
}

/// Checks that `at` is searched for anew after each `advance`, and is only tested for success or used as an index.
fn searched<'a>(at: Variable<'a>, text: Variable<'a>, around: Loop<'a>, advance: Code<'a>) -> Option<Found<'a>> {
    let values: Vec<_> =
        at.initialiser().into_iter().chain(at.writes().into_iter().filter_map(|it| it.field("right"))).collect();
    let needle = *values.first()?.call()?.arguments.first()?;
    let is_search = |value: &Code<'a>| {
        let call = value.call_of(STRING, "indexOf").filter(|it| it.receiver.and_then(Code::local) == Some(text));
        call.is_some_and(|it| it.arguments.len() == 1 && it.arguments[0].is_same_as(needle))
            && assigned(*value) == Some(at)
    };
    let advance = advance.parent().filter(|it| it.parent() == Some(around.body))?;
    let reads = at.reads();
    let is_fresh = match values[..] {
        [each] => {
            around.repeats(each) && reads.iter().all(|&it| each.always_precedes(it)) && each.end() < advance.start()
        }
        [first, again] => {
            first.statement()?.parent() == around.code.parent()
                && first.end() < around.code.start()
                && text.is_unchanged_between(first, around.code)
                && needle.locals().all(|it| it.is_unchanged_between(first, around.code))
                && advance.next_statement()?.only_child() == again.parent()
        }
        _ => false,
    };
    let is_rebased = |read: &Code| {
        let is_end = read.argument_of().is_some_and(|(call, position)| {
            position == 1 && call.is(STRING, "substring") && call.receiver.and_then(Code::local) == Some(text)
        });
        around.code.contains(*read)
            && read.end() <= advance.end()
            && (is_end || advance.contains(*read) || success_test(*read).is_some())
    };
    let is_value_unused = |write: &Code| write.is_statement() || success_test(*write).is_some();
    let holds =
        values.iter().all(is_search) && at.writes().iter().all(is_value_unused) && needle.is_stable_in(around.code);
    (holds && is_fresh && reads.iter().all(is_rebased)).then_some(Found { at, needle })
}

/// The comparison of a search's result with -1 or 0, and whether it is true on success.
fn success_test(result: Code<'_>) -> Option<(Code<'_>, bool)> {
    let test = result.wrapped().parent()?;
    let (left, operator, right) = test.sides()?;
    match (operator, right.known_integer().filter(|_| left == result.wrapped())?) {
        ("!=" | ">", -1) | (">=", 0) => Some((test, true)),
        ("==", -1) | ("<", 0) => Some((test, false)),
        _ => None,
    }
}

/// Whether `step` follows a successful search, and goes no further than the end of what was found.
fn skips_needle(step: Code, found: Found) -> bool {
    let Some((_, "+", length)) = step.bare().sides() else { return false };
    let least = if found.needle.has_type(STRING) {
        found.needle.known_string().map_or(0, |it| it.encode_utf16().count())
    } else {
        1
    };
    let is_within = length.measured().is_some_and(|it| it.is_same_as(found.needle))
        || length.known_integer().is_some_and(|it| (0..=least as i64).contains(&it));
    let mut tests = found.at.uses().into_iter().filter_map(|it| success_test(it.written_by().unwrap_or(it)));
    let guards = step.conditions();
    is_within && tests.any(|test| guards.contains(&test))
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
                    r#"static String f(String s) { while (s.startsWith("a")) { s = s.substring(1); } return s; }"#,
                    r#"static String f(String s) {
                       int offset = 0;
                       while (s.startsWith("a", offset)) { offset++; }
                       s = s.substring(offset);
                       return s;
                   }"#,
                ),
                Proved(
                    "static int f(String s) {
                         int n = 0; while (s.length() >= 2) { n += s.charAt(1); s = s.substring(2); } return n;
                     }",
                    "static int f(String s) {
                     int n = 0; int offset = 0;
                     while (s.length() - offset >= 2) { n += s.charAt(offset + 1); offset += 2; }
                     return n;
                 }",
                ),
                Proved(
                    "static void f(String s, char c, List<String> out) {
                     int at = s.indexOf(c);
                     while (at != -1) { out.add(s.substring(0, at)); s = s.substring(at + 1); at = s.indexOf(c); }
                     out.add(s);
                 }",
                    "static void f(String s, char c, List<String> out) {
                     int at = s.indexOf(c);
                     int offset = 0;
                     while (at != -1) { out.add(s.substring(offset, at)); offset = at + 1; at = s.indexOf(c, offset); }
                     s = s.substring(offset);
                     out.add(s);
                 }",
                ),
                Proved(
                    r#"static int f(String s) {
                           int n = 0, at; while ((at = s.indexOf("ab")) >= 0) { n++; s = s.substring(at + 2); }
                           return n;
                       }"#,
                    r#"static int f(String s) {
                       int n = 0, at; int offset = 0;
                       while ((at = s.indexOf("ab", offset)) >= 0) { n++; offset = at + 2; }
                       return n;
                   }"#,
                ),
                Proved(
                    "static String f(String s) { while (s.charAt(0) == 'a') { s = s.substring(1); } return s; }",
                    "static String f(String s) {
                         int offset = 0; while (s.charAt(offset) == 'a') { offset++; } s = s.substring(offset);
                         return s;
                     }",
                ),
                Unproved(
                    "void f(String s) { while (!s.isEmpty()) { s = s.substring(2); } }",
                    "void f(String s) { int offset = 0; while (offset < s.length()) { offset += 2; } }",
                ),
                Trap("void f(String s) { while (!s.isEmpty()) { System.out.print(s); s = s.substring(1); } }"),
                Trap("void f(String s, int i) { while (s.charAt(i) == 'a') { s = s.substring(1); } }"),
                Trap("void f(String s) { int at; while ((at = s.indexOf('a')) > 0) { s = s.substring(at + 1); } }"),
                Trap(
                    "int f(String s) {
                         int n = 0, at; while ((at = s.indexOf('a')) >= 0) { n += at; s = s.substring(at + 1); }
                         return n;
                     }",
                ),
                Trap("void f(String s) { while (!s.isEmpty()) { int at = s.indexOf('a'); s = s.substring(at + 1); } }"),
            ],
        );
    }
}
