//! A loop that only sets a flag stops once it has.

use crate::edit::rewrite::{Code, Draft, Failure, Loop, Rewrite, Rule};
use crate::source::facts::Constant;
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "exit-settled-loop",
    why: "Leaves the loop once its result is settled. The remaining turns could only set the same value again, and \
          have no other effect.",
    cues: &["for", "while"],
    find,
};

fn find(code: Code) -> Option<Rewrite> {
    let flag = code.of(ASSIGNMENT_EXPRESSION).filter(|it| it.is_statement())?.field("left")?.local()?;
    let (value, is_certain) = setting(code)?;
    let statement = code.parent()?;
    let around = Loop::around(code).next().filter(|it| !flag.is_declared_in(it.code))?;
    let mut writes: Vec<_> = flag.writes().into_iter().filter(|&it| around.code.contains(it)).collect();
    // A `do` that runs once is no loop to the rules, and yet would take the `break`.
    let takes_break =
        |it: Code| it.is(SWITCH_BLOCK) || it != statement && it.padded_text().is_some_and(|it| it.contains("while"));
    let is_caught = code.ancestors_within(around.code).any(takes_break);
    let jumps = statement.parent()?.always_jumps() || !around.far_exits().is_empty();
    let can_unsettle = !writes.iter().all(|&it| setting(it).is_some_and(|(other, _)| other == value));
    if !around.is_bounded() || is_caught || jumps || can_unsettle {
        return None;
    }

    let mut draft = Draft::new(&RULE, code);
    writes.extend(around.header().map(|(_, update)| update));
    let query = around.code.query_except(&writes).filter(|it| it.failure != Failure::Possible)?;
    // What the header evaluates once has already succeeded by the time that the flag is set.
    let unboxes = around.each().is_some_and(|(each, source)| {
        each.ty().is_primitive()
            && !source.ty().and_then(|it| it.element).is_some_and(|it| code.facts()[it].is_primitive())
    });
    draft.needs(query.proved && !unboxes && around.body.query_except(&writes)?.failure == Failure::Never);

    let test = if *value == Constant::Boolean(true) { "" } else { "!" };
    let exit = if is_certain { "break;".to_owned() } else { format!("if ({test}{}) {{\n\tbreak;\n}}", flag.name()) };
    match statement.parent()? {
        block if block.is_block() && block.statements().last() == Some(&statement) => {
            draft.insert_after(statement, exit)?
        }
        choice if is_certain && choice.is(IF_STATEMENT) && choice.field("alternative").is_none() => {
            let condition = choice.field("condition")?;
            draft.replace(choice, format!("if {condition} {{\n\t{statement}\n\tbreak;\n}}"));
        }
        _ => return None,
    }
    let skips_nothing = |source: Code| source.is_array() || source.keeps_contract_of("iterator");
    draft.finish().filter(|_| around.each().is_none_or(|(_, it)| skips_nothing(it)) && !around.code.may_hide_a_secret())
}

/// The one constant that an assignment can give its variable, and whether it always does.
fn setting(write: Code<'_>) -> Option<(&Constant, bool)> {
    let (flag, operator, value) = write.sides()?;
    let operator = match (operator, value.bare().sides()) {
        ("=", _) if value.constant().is_some() => return value.constant().zip(Some(true)),
        ("=", Some((left, operator, right))) if left.is_same_as(flag) || right.is_same_as(flag) => operator,
        (operator, _) => operator,
    };
    match operator {
        "|=" | "|" | "||" if flag.has_type("boolean") => Some((&Constant::Boolean(true), false)),
        "&=" | "&" | "&&" if flag.has_type("boolean") => Some((&Constant::Boolean(false), false)),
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
                    "static boolean f(int[] a, int x) { boolean b = false; for (int i = 0; i < a.length; i++) { if (a[i] == x) { b = true; } } return b; }",
                    "static boolean f(int[] a, int x) { boolean b = false; for (int i = 0; i < a.length; i++) { if (a[i] == x) { b = true; break; } } return b; }",
                ),
                Proved(
                    "static boolean f(String s) { boolean ok = true; for (char c : s.toCharArray()) if (!Character.isDigit(c)) ok = false; return ok; }",
                    "static boolean f(String s) { boolean ok = true; for (char c : s.toCharArray()) if (!Character.isDigit(c)) { ok = false; break; } return ok; }",
                ),
                Proved(
                    "static boolean f(int[] a) { boolean ok = true; for (int x : a) { ok &= x > 0; } return ok; }",
                    "static boolean f(int[] a) { boolean ok = true; for (int x : a) { ok &= x > 0; if (!ok) { break; } } return ok; }",
                ),
                Unproved(
                    "boolean f(List<String> a, String x) { boolean b = false; for (String s : a) { if (s.equals(x)) { b = true; } } return b; }",
                    "boolean f(List<String> a, String x) { boolean b = false; for (String s : a) { if (s.equals(x)) { b = true; break; } } return b; }",
                ),
                Trap(
                    "boolean f(String[] a) { boolean b = false; for (String s : a) { if (Integer.parseInt(s) > 0) { b = true; } } return b; }",
                ),
                Trap(
                    "boolean f(int[] a) { boolean b = false; for (int x : a) { System.out.print(x); if (x > 0) { b = true; } } return b; }",
                ),
                Trap(
                    "boolean f(int[] a) { boolean b = false; for (int x : a) { if (x > 0) { b = true; } else { b = false; } } return b; }",
                ),
                Trap(
                    "boolean f(int[] a) { boolean b = false; for (int x : a) { if (x < 0) { return false; } if (x > 0) { b = true; } } return b; }",
                ),
                Trap("int f(int[] a) { int last = -1; for (int x : a) { if (x > 0) { last = x; } } return last; }"),
                Trap(
                    "int f(int[] a) { boolean b = false; int n = 0; for (int x : a) { n++; if (x > 0) { b = true; } } return b ? n : 0; }",
                ),
                Trap(
                    "boolean f(int[] a, int[] c) { boolean b = false; for (int i = 0; i < a.length; i++) { if (c[i] > 0) { b = true; } } return b; }",
                ),
                Trap(
                    "boolean f(Iterable<String> a) { boolean b = false; for (String s : a) { if (s == null) { b = true; } } return b; }",
                ),
            ],
        );
    }
}
