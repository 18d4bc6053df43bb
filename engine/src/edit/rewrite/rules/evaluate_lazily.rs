//! A costly value is computed only on the paths that use it.

use super::locals;
use crate::edit::rewrite::{Code, Draft, Failure, Loop, Rewrite, Rule, names};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "evaluate-lazily",
    why: "Computes a value only where it is needed. Computing it has no effect and cannot fail, and nothing that it \
          reads changes in between.",
    cues: &["if", "&&", "||", "?"],
    find,
};

fn find(code: Code) -> Option<Rewrite> {
    if code.is(BINARY_EXPRESSION) { cheap_test_first(code) } else { postponed(code.of(VARIABLE_DECLARATOR)?) }
}

fn postponed(declarator: Code) -> Option<Rewrite> {
    let value = declarator.field("value").filter(|it| it.is_costly() && !it.is(LAMBDA_EXPRESSION))?;
    let (local, declaration) = locals::initialised_by(value).filter(|(_, it)| !locals::has_comment(*it))?;
    let uses = local.uses();
    let (&first, &last) = uses.first().zip(uses.last())?;
    let mut draft = Draft::new(&RULE, declarator);
    draft.needs(value.query().filter(|it| it.failure != Failure::Possible)?.failure == Failure::Never);

    let block = declaration.parent_of(BLOCK)?;
    let user = block.statements().into_iter().find(|it| it.contains(first))?;
    let skipped: Vec<_> = block
        .statements()
        .into_iter()
        .filter(|it| declaration.end() <= it.start() && it.end() <= user.start())
        .collect();
    let runs_once = |at: Code| {
        at.ancestors_within(block)
            .all(|it| Loop::of(it).is_none() && !it.is_routine() && !it.is_try() && !it.is(SYNCHRONIZED_STATEMENT))
    };
    let branch = first.ancestors_within(block).find(|&it| it.is(BLOCK) && it.contains(last) && runs_once(it));
    let is_operand =
        uses.len() == 1 && first.statement() == Some(user) && !first.is_unconditional_in(user) && runs_once(first);

    let place = if let Some(branch) = branch.filter(|it| it.has_parent(IF_STATEMENT)) {
        let place = branch.statements().into_iter().find(|it| it.contains(first))?;
        draft.insert_before(place, declaration.to_string())?;
        place
    } else if is_operand && local.ty().is("boolean") && value.has_type("boolean") {
        draft.replace(first, if value.is(UNARY_EXPRESSION) { value.to_string() } else { value.operand() });
        first
    } else {
        let exits =
            |it: &Code| it.field("consequence").is_some_and(|it| it.always_jumps() && !it.text().contains("throw "));
        let guard = *skipped.iter().rfind(|it| exits(it))?;
        draft.insert_after(guard, declaration.to_string())?;
        *block.statements().iter().find(|it| it.start() >= guard.end())?
    };
    let passed: Vec<_> = place.earlier_in(block).into_iter().filter(|it| it.start() >= declaration.end()).collect();
    let hides = |name: Code| {
        name.symbol().is_none() && name.local().is_some() && names::words(value.text()).any(|it| it == name.text())
    };
    if passed.iter().flat_map(|it| it.descendants()).any(hides) {
        return None;
    }
    draft.needs(value.invariance(&passed)?);
    draft.remove(declaration)?;
    draft.claim(local);
    draft.finish().filter(|_| !value.may_hide_a_secret())
}

/// `slow() && flag` becomes `flag && slow()`.
fn cheap_test_first(code: Code) -> Option<Rewrite> {
    let (slow, operator @ ("&&" | "||"), cheap) = code.sides()? else { return None };
    let is_primitive_local = |it: Code| it.constant().is_some() || it.local().is_some_and(|it| it.ty().is_primitive());
    let is_simple = |it: Code| match it.kind() {
        IDENTIFIER => is_primitive_local(it),
        kind => {
            kind.ends_with("_literal")
                || [BINARY_EXPRESSION, UNARY_EXPRESSION, PARENTHESIZED_EXPRESSION].contains(&kind)
        }
    };
    let binds = slow.descendants().any(|it| it.is(INSTANCEOF_EXPRESSION));
    if binds || !cheap.descendants().all(is_simple) || !cheap.is_inert() || !slow.is_costly() {
        return None;
    }
    let query = slow.query().filter(|it| it.failure == Failure::Never)?;
    let mut draft = Draft::new(&RULE, code);
    draft.needs(query.proved);
    draft.replace(code, format!("{cheap} {operator} {slow}"));
    draft.finish().filter(|_| !slow.may_hide_a_secret())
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
                    r#"static boolean f(String s, int n) { if (s == null) { return false; } boolean b = s.matches("a+"); return n > 0 && b; }"#,
                    r#"static boolean f(String s, int n) { if (s == null) { return false; } return n > 0 && s.matches("a+"); }"#,
                ),
                Proved(
                    "static String f(String s, int n) { s.length(); String t = s.trim(); if (n < 0) { return s; } return t + t; }",
                    "static String f(String s, int n) { s.length(); if (n < 0) { return s; } String t = s.trim(); return t + t; }",
                ),
                Proved(
                    "static String f(String s, int n) { s.length(); String t = s.trim(); if (n < 0) { n++; return t + n; } return s; }",
                    "static String f(String s, int n) { s.length(); if (n < 0) { n++; String t = s.trim(); return t + n; } return s; }",
                ),
                Proved(
                    r#"static boolean f(String s, int n) { s.length(); return s.contains("a") && n > 0; }"#,
                    r#"static boolean f(String s, int n) { s.length(); return n > 0 && s.contains("a"); }"#,
                ),
                Unproved(
                    "final List<Date> a = new ArrayList<>(); boolean f(Date s, boolean on) { boolean b = a.contains(s); return on || b; }",
                    "final List<Date> a = new ArrayList<>(); boolean f(Date s, boolean on) { return on || a.contains(s); }",
                ),
                Trap(
                    r#"String s = ""; String f(int n) { String t = s.trim(); String s = "x"; if (n > 3) { return s; } return t; }"#,
                ),
                Trap("String f(String s, int n) { String t = s.substring(n); if (n > 3) { return s; } return t; }"),
                Trap(
                    r#"String f(String s, int n) { String t = s.trim(); s = "x"; if (n > 3) { return s; } return t; }"#,
                ),
                Trap(
                    "final List<String> a = new ArrayList<>(); boolean f(String s) { boolean b = a.contains(s); return a.add(s) && b; }",
                ),
                Trap(
                    "void f(String s, int n) { String t = s.trim(); while (n-- > 0) { if (n > 1) { System.out.print(t); } } }",
                ),
                Trap(r#"boolean f(String s, int n) { s.length(); return s.contains("a") && 1 / n > 0; }"#),
                Trap(r#"boolean f(String s, int n) { return s.contains("a") && n > 0; }"#),
            ],
        );
    }
}
