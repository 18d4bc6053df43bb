//! `append(a + b)` becomes `append(a).append(b)`.

use super::strings;
use crate::edit::rewrite::{BUILDER, Code, Draft, Loop, Rewrite, Rule};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "flatten-append",
    why: "Appends the parts of a concatenation without joining them first. No later part can see the builder.",
    cues: &["append"],
    find,
};

fn find(code: Code) -> Option<Rewrite> {
    let append = code.call_of(BUILDER, "append")?;
    let [argument] = append.arguments[..] else { return None };
    let operands = Some(argument.concatenated()).filter(|it| it.len() > 1 && strings::converts_in_any_order(it))?;
    let root =
        std::iter::successors(append.receiver, |it| it.call().filter(|it| it.is_on(BUILDER))?.receiver).last()?;
    let is_harmless = |operand: &Code| {
        let mentions_builder =
            operand.descendants().any(|it| it.has_type(BUILDER) || it.is(METHOD_INVOCATION) && operand.effects().reads);
        operand.is_inert() && operand.has_value_type() && !mentions_builder
    };
    if !operands[1..].iter().all(is_harmless) && !is_private(root, code, argument) {
        return None;
    }
    let mut draft = Draft::new(&RULE, code);
    let calls = strings::appends(&operands)?;
    draft.replace_range(code.field("name")?.start()..code.field("arguments")?.end(), &calls[1..]);
    draft.finish()
}

/// Whether nothing can see the builder `root` while `argument` is evaluated, or after that has thrown.
fn is_private(root: Code, append: Code, argument: Code) -> bool {
    let Some(builder) = root.local() else { return root.is(OBJECT_CREATION_EXPRESSION) };
    let horizon = Loop::around(append).last().map_or(append.end(), |it| it.code.end());
    let stays = |name: Code| {
        let chain =
            std::iter::successors(Some(name), |it| Some(it.receiver_of().filter(|_| it.has_type(BUILDER))?.code));
        chain.last().is_some_and(|end| end.is_statement() || !end.has_type(BUILDER) || end.has_parent(RETURN_STATEMENT))
    };
    let created = std::iter::successors(builder.fixed_value(), |it| it.target_of(BUILDER, "append")).last();
    created.is_some_and(|it| it.is(OBJECT_CREATION_EXPRESSION))
        && !builder.is_captured()
        && !append.is_in_try()
        && builder.uses_in(argument).is_empty()
        && builder.uses().into_iter().filter(|it| it.start() < horizon).all(stays)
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
                    r#"static void f(StringBuilder b, String s, int i) {
                           b.append(i + 1 + "=" + s + (i + 1)).append("a" + "b" + i);
                       }"#,
                    r#"static void f(StringBuilder b, String s, int i) {
                       b.append(i + 1).append("=").append(s).append(i + 1).append("a" + "b").append(i);
                   }"#,
                ),
                Proved(
                    r#"static String f(List<String> all) {
                       StringBuilder b = new StringBuilder();
                       for (String s : all) { b.append("<" + s.trim() + all); }
                       return b.toString();
                   }"#,
                    r#"static String f(List<String> all) {
                       StringBuilder b = new StringBuilder();
                       for (String s : all) { b.append("<").append(s.trim()).append(all); }
                       return b.toString();
                   }"#,
                ),
                Trap(r#"void f(StringBuilder b, int i) { b.append(i + 1).append("a" + "b"); }"#),
                Trap(r#"void f(StringBuilder b, char[] c) { b.append(c + "."); }"#),
                Trap(r#"void f(StringBuilder b, String s) { b.append("<" + s.trim()); }"#),
                Trap(r#"void f() { StringBuilder b = new StringBuilder(); b.append("n=" + b.length()); }"#),
                Trap(
                    r#"Object o; void f() {
                           StringBuilder b = new StringBuilder(); o = b.append(1); b.append("n=" + o);
                       }"#,
                ),
                Trap(r#"void f(StringBuffer b, int i) { b.append("n=" + i); }"#),
            ],
        );
    }
}
