//! A costly call that is made twice to the same result is made once.

use super::locals;
use crate::edit::rewrite::{Code, Draft, Rewrite, Rule};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "reuse-call",
    why: "Keeps a result instead of computing it again. The call has no effects, and nothing that it reads changes in \
          between.",
    cues: &["("],
    find,
};

fn find(code: Code) -> Option<Rewrite> {
    let (statement, repeats, proved) = repetition(code)?;
    let is_covered = |outer: Code| repetition(outer).is_some_and(|(_, others, _)| others.len() >= repeats.len());
    let is_repeat =
        |earlier: Code| earlier.is_same_as(code) && repetition(earlier).is_some_and(|(_, all, _)| all.contains(&code));
    let mut earlier = code.routine()?.descendants().take_while(|it| it.start() < code.start());
    if code.ancestors_within(statement).any(is_covered) || earlier.any(|it| it.kind() == code.kind() && is_repeat(it)) {
        return None;
    }

    let mut draft = Draft::new(&RULE, code);
    draft.needs(proved);
    let name = match locals::initialised_by(code)
        .filter(|(local, _)| code.ty().is_some_and(|it| it.text == local.ty().text))
    {
        Some((local, _)) => {
            draft.claim(local);
            local.name().to_owned()
        }
        None => {
            let (ty, name) = (draft.type_name(code.ty()?)?, locals::name_for(&mut draft, code));
            draft.insert_before(statement, format!("{}{ty} {name} = {code};", draft.final_()))?;
            draft.replace(code, &name);
            name
        }
    };
    for repeat in repeats {
        draft.replace(repeat, &name);
    }
    draft.finish()
}

/// The statement that a call can move ahead of, the later calls that give its result again, and whether that is proved.
fn repetition(code: Code<'_>) -> Option<(Code<'_>, Vec<Code<'_>>, bool)> {
    let name = code.of(METHOD_INVOCATION)?.field("name")?.text();
    let statement = code.statement().filter(|&it| code.is_unconditional_in(it))?;
    let block = statement.parent()?;
    let is_twin = |it: &Code<'_>| it.is(METHOD_INVOCATION) && it.field("name").is_some_and(|it| it.text() == name);
    let twins = block.descendants().filter(|it| it.start() >= code.end()).filter(is_twin);
    let twins: Vec<_> = twins.filter(|&it| it.is_same_as(code) && it.routine() == code.routine()).collect();
    let is_usable = |it: Code| !it.is_statement() && locals::is_shareable(it);
    if twins.is_empty() || !is_usable(code) || !code.is_costly() {
        return None;
    }

    let mut proved = code.can_open(statement)?;
    let mut repeats = Vec::new();
    for twin in twins.into_iter().filter(|&it| is_usable(it)) {
        let outer_loop = twin.repeaters().into_iter().find(|&it| block.contains(it) && !it.contains(block));
        let passed = twin.earlier_in(block).into_iter().filter(|it| it.start() >= statement.start());
        let Some(is_same) = code.invariance(&passed.chain(outer_loop).collect::<Vec<_>>()) else { break };
        proved &= is_same;
        repeats.push(twin);
    }
    (!repeats.is_empty()).then_some((statement, repeats, proved))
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
                    r#"static int f(String word) { if (word.trim().toLowerCase().equals("a")) { return 1; }
                       else if (word.trim().toLowerCase().equals("b")) { return 2; } return word.trim().toLowerCase().length(); }"#,
                    r#"static int f(String word) { String lowerWord = word.trim().toLowerCase(); if (lowerWord.equals("a")) { return 1; }
                       else if (lowerWord.equals("b")) { return 2; } return lowerWord.length(); }"#,
                ),
                Proved(
                    r#"static String f(String s) { String key = s.split(",")[0]; return key + s.split(",")[1]; }"#,
                    r#"static String f(String s) { String[] parts = s.split(","); String key = parts[0]; return key + parts[1]; }"#,
                ),
                Proved(
                    "static String f(String s) { String t = s.trim(); return t.isEmpty() ? s : s.trim(); }",
                    "static String f(String s) { String t = s.trim(); return t.isEmpty() ? s : t; }",
                ),
                Unproved(
                    "final List<Date> a = new ArrayList<>(); int f(Date s) { return a.indexOf(s) < 0 ? 0 : a.indexOf(s); }",
                    "final List<Date> a = new ArrayList<>(); int f(Date s) { int index = a.indexOf(s); return index < 0 ? 0 : index; }",
                ),
                Trap("boolean f(String s) { return s != null && s.trim().length() > 1 && s.trim().length() < 5; }"),
                Trap("String f(String s) { String t = s.trim(); s += 1; return t + s.trim(); }"),
                Trap(
                    "String f(String s) { String t = s.trim(); while (t.length() < 9) { t += s.trim(); s += 1; } return t; }",
                ),
                Trap(
                    "final List<String> a = new ArrayList<>(); int f(String s) { int i = a.indexOf(s); a.remove(s); return i + a.indexOf(s); }",
                ),
                Trap("String f(StringBuilder b) { String t = b.toString(); b.append(1); return t + b.toString(); }"),
                Trap("char[] f(String s) { s.toCharArray()[0] = 'x'; return s.toCharArray(); }"),
            ],
        );
    }
}
