//! A costly value that is the same on every turn of a loop is computed once.

use super::locals;
use super::regex::PATTERN;
use crate::edit::rewrite::{Code, Draft, Loop, Rewrite, Rule, STRING, is_among};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "hoist-invariant",
    why: "Computes once what was computed on every turn. It has no effects, the loop changes nothing that it reads, \
          and the result is not changed.",
    cues: &["for", "while", "->"],
    find,
};

fn find(code: Code) -> Option<Rewrite> {
    code.call()?;
    let Some((region, proved)) = invariant(code) else { return shared_pattern(code) };
    let encloses = |outer: Code| outer.call().is_some() && invariant(outer).is_some();
    let twins = region.descendants().filter(|&it| it.kind() == code.kind() && it.is_same_as(code));
    let twins: Vec<_> = twins.filter(|&it| invariant(it).is_some_and(|(other, _)| other == region)).collect();
    if twins[0] != code || code.ancestors_within(region).any(encloses) {
        return None;
    }

    let mut draft = Draft::new(&RULE, code);
    draft.needs(proved);
    // A format with a fixed pattern that could not be built would fail every test that comes here.
    let is_safe = is_format(code) || code.can_run_at(region) || opens(code, region);
    let declared = locals::movable_declaration(code);
    if let Some((local, statement)) = declared.filter(|_| is_safe && twins.len() == 1) {
        draft.remove(statement)?;
        draft.insert_before(region, statement.to_string())?;
        draft.claim(local);
        return draft.finish();
    }

    let (ty, name) = (draft.type_name(code.ty()?)?, locals::name_for(&mut draft, code));
    for &twin in &twins {
        draft.replace(twin, &name);
    }
    let dominates = |statement: &Code| {
        twins.iter().all(|&it| it == code || code.always_precedes(it) && it.routine() == statement.routine())
    };
    if is_safe {
        draft.insert_before(region, format!("{}{ty} {name} = {code};", draft.final_()))?;
        return draft.finish();
    }
    let statement = first_use(code, region).filter(dominates)?;
    draft.needs(code.can_open(statement)?);
    if code.is_non_null() && !code.ty()?.is_primitive() {
        declare_lazily(&mut draft, region, statement, &format!("{ty} {name}"), &name, &code.to_string())?;
    } else {
        let flag = draft.local(&["computed", "known"]);
        let blank = if code.has_type("boolean") {
            "false"
        } else if code.ty()?.is_primitive() {
            "0"
        } else {
            "null"
        };
        draft.insert_before(region, format!("{ty} {name} = {blank};\nboolean {flag} = false;"))?;
        draft.insert_before(statement, format!("if (!{flag}) {{\n\t{name} = {code};\n\t{flag} = true;\n}}"))?;
    }
    draft.finish()
}

/// The outermost statement that repeats a costly call to the same result, and whether that is proved.
fn invariant(code: Code<'_>) -> Option<(Code<'_>, bool)> {
    let repeaters = code.repeaters();
    let innermost = *repeaters.last()?;

    if code.ancestors_within(innermost).any(Code::is_exit) {
        return None;
    } else if is_format(code) {
        let is_alone = Loop::of(innermost).is_some() || code.function()?.runs_on_one_thread();
        return (is_alone && !innermost.may_set_defaults()).then_some((innermost, false));
    }
    // Rules of their own make constants of patterns.
    let is_constant_pattern = code.call_of(PATTERN, "compile").is_some_and(|it| it.arguments[0].known().is_some());
    let is_worthwhile = !code.is_statement() && !is_constant_pattern && code.is_costly() && locals::is_shareable(code);
    repeaters.into_iter().filter(|_| is_worthwhile).find_map(|it| Some((it, code.invariance(&[it])?)))
}

/// A date or number format of fixed arguments that is only asked to format, which leaves nothing behind in it.
fn is_format(code: Code) -> bool {
    let is_fixed = |it: &Code| {
        it.constant().is_some() || it.symbol().is_some_and(|it| it.owner == "java.util.Locale" && it.has("final"))
    };
    let formats =
        |it: Code| it.routine() == code.routine() && it.receiver_of().is_some_and(|call| call.name() == "format");
    code.created_class().is_some_and(|it| is_among(it, "java.text.SimpleDateFormat java.text.DecimalFormat"))
        && code.call().is_some_and(|call| call.arguments.iter().all(is_fixed))
        && locals::mentions(code).into_iter().all(formats)
}

/// Whether `code` is the first thing that can fail in a loop's opening test.
fn opens(code: Code, region: Code) -> bool {
    let Some(test) = region.field("condition").filter(|it| it.contains(code) && !region.is(DO_STATEMENT)) else {
        return false;
    };

    code.is_unconditional_in(test) && region.fields("init").into_iter().chain(code.earlier_in(test)).all(Code::is_inert)
}

/// The statement in a loop's body that always evaluates `code`, after nothing but queries.
fn first_use<'a>(code: Code<'a>, region: Code<'a>) -> Option<Code<'a>> {
    let statement = code.statement().filter(|&it| it != region && it.routine() == region.routine())?;
    let follows_queries = code.earlier_in(statement).into_iter().all(|it| it.query().is_some());
    (Loop::of(region).is_some() && code.is_unconditional_in(statement) && follows_queries).then_some(statement)
}

/// Computes the value on its first use, so that a loop that never needs it cannot fail on it.
fn declare_lazily(
    draft: &mut Draft,
    region: Code,
    statement: Code,
    declared: &str,
    name: &str,
    value: &str,
) -> Option<()> {
    draft.insert_before(region, format!("{declared} = null;"))?;
    draft.insert_before(statement, format!("if ({name} == null) {{\n\t{name} = {value};\n}}"))
}

/// `line.matches(regex)` compiles the same variable `regex` on every turn.
fn shared_pattern(code: Code) -> Option<Rewrite> {
    let call = code.call_of(STRING, "matches replaceAll replaceFirst")?;
    let (text, regex) = (call.target()?, Some(call.arguments[0]).filter(|it| it.known().is_none())?);
    let (region, proved) = code.repeaters().into_iter().find_map(|it| Some((it, regex.invariance(&[it])?)))?;
    let statement = first_use(regex, region).filter(|&it| regex.can_open(it).is_some())?;
    let mut draft = Draft::new(&RULE, code);
    let (class, pattern) = (draft.import(PATTERN), draft.local(&["pattern", "compiled"]));
    let replacement = call.arguments.get(1).map(Code::to_string).unwrap_or_default();
    draft.replace(code, format!("{pattern}.matcher({text}).{}({replacement})", call.name()));
    declare_lazily(
        &mut draft,
        region,
        statement,
        &format!("{class} {pattern}"),
        &pattern,
        &format!("{class}.compile({regex})"),
    )?;
    // A bad expression now fails before a missing text does.
    let is_inert = regex.earlier_in(statement).iter().chain(&call.arguments[1..]).all(|it| it.is_inert());
    draft.needs(proved && is_inert && text.is_non_null());
    draft.finish().filter(|_| call.arguments.iter().all(|it| it.query().is_some()))
}

#[cfg(test)]
mod tests {
    use crate::edit::rewrite::examples::{Example::*, check};

    #[test]
    fn examples() {
        check(&super::RULE, &[
            Proved(
                "static int sum(int n) { int s = 0; for (int i = 0; i < 9; i++) { s += i * n; } return s; }
                 static int f(int[] a, int n) { int t = 0; for (int x : a) { int limit = sum(n); t += x * limit; } return t; }",
                "static int sum(int n) { int s = 0; for (int i = 0; i < 9; i++) { s += i * n; } return s; }
                 static int f(int[] a, int n) { int t = 0; int limit = sum(n); for (int x : a) { t += x * limit; } return t; }",
            ),
            // Without its guard the call would never end.
            Proved(
                "static int steps(int n, int by) { int s = 0; while (n > 0) { n -= by; s++; } return s; }
                 static int f(int[] a, int n, int by) { int t = 0; for (int x : a) { if (by > 0) { t += x * steps(n, by); } } return t; }",
                "static int steps(int n, int by) { int s = 0; while (n > 0) { n -= by; s++; } return s; }
                 static int f(int[] a, int n, int by) { int t = 0; int steps = 0; boolean computed = false;
                     for (int x : a) { if (by > 0) { if (!computed) { steps = steps(n, by); computed = true; } t += x * steps; } } return t; }",
            ),
            Proved(
                r#"static int f(String csv) { int n = 0; for (int i = 0; i < csv.split(",").length; i++) { n += csv.split(",")[i].length(); } return n; }"#,
                r#"static int f(String csv) { int n = 0; String[] parts = csv.split(",");
                       for (int i = 0; i < parts.length; i++) { n += parts[i].length(); } return n; }"#,
            ),
            // With no words, a missing query must not fail.
            Proved(
                "static int f(String[] words, String query) { int n = 0;
                     for (String w : words) { if (w.trim().contains(query.trim().toLowerCase(Locale.ROOT))) { n++; } } return n; }",
                "static int f(String[] words, String query) { int n = 0; String lowerQuery = null;
                     for (String w : words) { if (lowerQuery == null) { lowerQuery = query.trim().toLowerCase(Locale.ROOT); }
                         if (w.trim().contains(lowerQuery)) { n++; } } return n; }",
            ),
            Proved(
                "static int f(String[] a, String regex) { int n = 0; for (String s : a) { if (s == null) { continue; } if (s.matches(regex)) { n++; } } return n; }",
                "static int f(String[] a, String regex) { int n = 0; Pattern pattern = null; for (String s : a) { if (s == null) { continue; }
                     if (pattern == null) { pattern = Pattern.compile(regex); } if (pattern.matcher(s).matches()) { n++; } } return n; }",
            ),
            Proved(
                "long f(List<String> a, String key) { key.length(); return a.stream().filter(s -> s.equals(key.trim())).count(); }",
                "long f(List<String> a, String key) { key.length(); String trimmedKey = key.trim(); return a.stream().filter(s -> s.equals(trimmedKey)).count(); }",
            ),
            Unproved(
                r#"void f(List<Date> a, List<String> out) { for (Date d : a) { out.add(new java.text.SimpleDateFormat("yy").format(d)); } }"#,
                r#"void f(List<Date> a, List<String> out) { SimpleDateFormat format = new java.text.SimpleDateFormat("yy"); for (Date d : a) { out.add(format.format(d)); } }"#,
            ),
            Trap("int f(String s, int n) { while (n-- > 0) { s = s.trim() + n; } return n; }"),
            Trap("void f(String s, List<char[]> out, int n) { while (n-- > 0) { out.add(s.toCharArray()); } }"),
            Trap("void f(String s, int n) { while (n-- > 0) { char[] c = s.toCharArray(); c[0]++; } }"),
            Trap("void f(List<Integer> a, int n) { while (n-- > 0) { a.add(Collections.max(a) + 1); } }"),
            Trap("int f(String[] a, String q) { int n = 0; for (String s : a) { if (q != null && s.equals(q.trim())) { n++; } } return n; }"),
            Trap("int f(String[] a, String q) { int n = 0; for (String s : a) { if (n > 3 && s.equals(q.substring(2))) { n++; } } return n; }"),
            Trap("int k; int g() { for (int i = 0; i < 3; i++) { k++; } return k; } int f(int n) { int t = 0; while (n-- > 0) { t += g(); } return t; }"),
            Trap("int k; int g() { int s = 0; for (int i = 0; i < k; i++) { s++; } return s; } int f() { int t = 0; while (k-- > 0) { t += g(); } return t; }"),
        ]);
    }
}
