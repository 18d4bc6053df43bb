//! A builder that a bounded loop fills with characters becomes a `char[]`.

use crate::edit::rewrite::{BUILDER, Code, Draft, Loop, Rewrite, Rule, STRING};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "builder-to-array",
    why: "Fills an array instead of a builder. The loop appends only characters, and no more than the array holds.",
    cues: &["StringBuilder"],
    find,
};

fn find(code: Code) -> Option<Rewrite> {
    let builder = code.of(VARIABLE_DECLARATOR)?.declared_local().filter(|it| !it.is_captured())?;
    let (declaration, created) = (builder.own_statement()?, builder.fixed_value()?.call_of(BUILDER, "<init>")?);
    let uses = builder.uses();
    let (result, appended) = uses.split_last()?;
    let around = Loop::around(*appended.first()?).last().filter(|it| it.code.parent() == declaration.parent())?;
    let result = result.receiver_of().filter(|it| it.name() == "toString" && it.code.start() >= around.code.end())?;
    let turns = turns(around)?;

    let mut appends = Vec::new();
    for name in appended {
        let call = name.receiver_of().filter(|it| it.name() == "append" && it.method.parameters == ["char"])?;
        let is_once_a_turn = around.body.contains(*name) && Loop::around(*name).count() == 1 && !name.is_in_try();
        if !is_once_a_turn || !call.code.is_statement() || !builder.uses_in(call.arguments[0]).is_empty() {
            return None;
        }
        appends.push(call);
    }
    let statements: Vec<_> = appends.iter().filter_map(|it| it.code.parent()).collect();
    let capacity = match most_run(around.body, &statements) {
        1 => turns,
        // With fewer than two on some turns, the builder could hold a result whose bound overflows.
        2 if statements.iter().all(|it| it.parent() == Some(around.body))
            && !around.body.descendants().any(Code::is_jump) =>
        {
            format!("2 * {turns}")
        }
        _ => return None,
    };
    let is_presized = created.arguments.iter().any(|it| it.constant().is_none());
    if around.may_leave_early() && !is_presized
        || !created.arguments.iter().all(|&it| is_harmless_capacity(it, declaration, around))
    {
        return None;
    }

    let mut draft = Draft::new(&RULE, code);
    let (chars, count) = (draft.local(&["chars", "buffer"]), draft.local(&["count", "length"]));
    let lines = format!("{}char[] {chars} = new char[{capacity}];\nint {count} = 0;", draft.final_());
    draft.remove(declaration)?;
    draft.insert_before(around.code, lines)?;
    for append in appends {
        draft.replace(append.code, format!("{chars}[{count}++] = {}", append.arguments[0]));
    }
    let string = draft.import(STRING);
    draft.replace(result.code, format!("new {string}({chars}, 0, {count})"));
    draft.claim(builder);
    draft.finish()
}

/// An expression, never negative, for the most turns that the loop takes. It fails just as the loop's header would.
fn turns(around: Loop) -> Option<String> {
    if let Some((_, source)) = around.each() {
        let text = source.target_of(STRING, "toCharArray").and_then(Code::local);
        let array = || source.local().filter(|it| it.ty().element.is_some()).map(|it| format!("{}.length", it.name()));
        return text.map(|it| format!("{}.length()", it.name())).or_else(array);
    }
    let counted = around.counted().filter(|it| it.from.is_non_negative())?;
    (is_length(counted.until) && counted.until.is_stable_in(around.code)).then(|| counted.until.text().to_owned())
}

fn is_length(code: Code) -> bool {
    code.resolved().measured().is_some()
}

/// Whether the builder's constructor can be dropped: it cannot fail, or fails as the loop right after it does.
fn is_harmless_capacity(capacity: Code, declaration: Code, around: Loop) -> bool {
    let length = match capacity.sides() {
        Some((two, "*", length) | (length, "*", two)) if two.is_integer(2) => length,
        _ => capacity,
    };
    let header = around.counted().and_then(|it| it.until.measured()).or(around.code.field("value"));
    let source = header.map(|it| it.target_of(STRING, "toCharArray").unwrap_or(it));
    let is_next = declaration
        .next_statement()
        .is_some_and(|it| it == around.code || around.header().is_some_and(|(start, _)| start == it));
    let fails_alike = is_next && length.measured().zip(source).is_some_and(|(it, source)| it.is_same_as(source));
    capacity.is_non_negative() || is_length(length) && (length.is_inert() || fails_alike)
}

/// The most of `statements` that one run of `code` can run. Recurses no deeper than the syntax tree.
fn most_run(code: Code, statements: &[Code]) -> usize {
    if statements.contains(&code) {
        return 1;
    }
    let holding = code.children().into_iter().filter(|child| statements.iter().any(|&it| child.contains(it)));
    let counts = holding.map(|child| most_run(child, statements));
    let never_falls_through = |case: &Code| case.is(SWITCH_RULE) || case.statements().is_empty() || case.always_jumps();
    let runs_one =
        code.is(IF_STATEMENT) || code.is(SWITCH_BLOCK) && code.children().iter().rev().skip(1).all(never_falls_through);
    if runs_one { counts.max().unwrap_or(0) } else { counts.sum() }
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
                    "static String f(String s) {
                     StringBuilder b = new StringBuilder(s.length());
                     for (int i = 0; i < s.length(); i++) {
                         if (s.charAt(i) == 'a') { b.append('b'); } else if (i != 2) { b.append(s.charAt(i)); }
                     }
                     return b.toString();
                 }",
                    "static String f(String s) {
                     char[] chars = new char[s.length()];
                     int count = 0;
                     for (int i = 0; i < s.length(); i++) {
                         if (s.charAt(i) == 'a') { chars[count++] = 'b'; }
                         else if (i != 2) { chars[count++] = s.charAt(i); }
                     }
                     return new String(chars, 0, count);
                 }",
                ),
                Proved(
                    "static String f(char[] all) {
                     StringBuilder b = new StringBuilder();
                     for (char c : all) { b.append(c); b.append('-'); }
                     return b.toString();
                 }",
                    "static String f(char[] all) {
                     char[] chars = new char[2 * all.length];
                     int count = 0;
                     for (char c : all) { chars[count++] = c; chars[count++] = '-'; }
                     return new String(chars, 0, count);
                 }",
                ),
                Trap(
                    "String f(int n) {
                     StringBuilder b = new StringBuilder(); for (int i = 0; i < n; i++) b.append('a');
                     return b.toString();
                 }",
                ),
                Trap(
                    "String f(int[] all) {
                     StringBuilder b = new StringBuilder(); for (int i : all) b.append(i); return b.toString();
                 }",
                ),
                Trap(
                    r#"String f(char[] all) {
                       StringBuilder b = new StringBuilder("<"); for (char c : all) b.append(c); return b.toString();
                   }"#,
                ),
                Trap(
                    "String f(char[] all) {
                     StringBuilder b = new StringBuilder();
                     for (char c : all) { for (char d : all) { b.append(d); } }
                     return b.toString();
                 }",
                ),
                Trap(
                    "String f(String s) {
                     StringBuilder b = new StringBuilder();
                     for (int i = 0; i < s.length(); i++) { b.append('a'); if (i == 1) s += 'x'; }
                     return b.toString();
                 }",
                ),
                Trap(
                    "String f(char[] all) {
                     StringBuilder b = new StringBuilder();
                     for (char c : all) { switch (c) { case '$': b.append('/'); default: b.append(c); } }
                     return b.toString();
                 }",
                ),
            ],
        );
    }
}
