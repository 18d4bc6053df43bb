//! A list or buffer that a loop fills starts at the size that it is going to reach.
//!
//! Hash tables are left alone, since their capacity decides their order.

use super::locals;
use crate::edit::rewrite::{
    ARRAY_LIST, BUILDER, COLLECTION, Code, Draft, Failure, Loop, MAP, Rewrite, Rule, STRING, Variable,
};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "presize",
    why: "Starts at the size that the loop is going to fill, instead of growing by copying. The size is not negative, \
          and nothing can see the capacity.",
    cues: &["new ArrayList", "new StringBuilder()", "new ByteArrayOutputStream()"],
    find,
};

fn find(code: Code) -> Option<Rewrite> {
    let class = code.of(OBJECT_CREATION_EXPRESSION)?.created_class()?;
    let (local, declaration) =
        locals::initialised_by(code).filter(|_| code.call().is_some_and(|it| it.arguments.is_empty()))?;
    match class {
        ARRAY_LIST | "java.io.ByteArrayOutputStream" => {}
        BUILDER if local.is_private() => {}
        _ => return None,
    }
    let first_use = *local.uses().first()?;
    let mut between: Vec<_> = declaration.parent()?.statements();
    between.retain(|it| declaration.end() <= it.start() && it.start() <= first_use.start());
    let around = Loop::of(between.pop()?)?;
    let leaves = around.may_leave_early() || around.body.descendants().any(|it| it.is(CONTINUE_STATEMENT));
    // Reading the size can fail only on null, so it may overtake others that do the same.
    let is_quiet = |it: &Code| {
        it.is(LOCAL_VARIABLE_DECLARATION) && it.query().is_some_and(|it| it.proved && it.failure <= Failure::OnNull)
    };
    if leaves || !always_fills(around.body, local) || !between.iter().all(is_quiet) {
        return None;
    }

    let (source, size) = turns(around)?;
    // A builder of words starts with more room than it has words.
    let adds_one = |name: Code| name.receiver_of().is_none_or(|it| it.arguments.iter().all(|it| !it.has_type(STRING)));
    if class != ARRAY_LIST && !source.has_type(STRING) && !local.uses_in(around.body).into_iter().all(adds_one) {
        return None;
    }
    let variable = source.variable().filter(|it| it.is_local() || it.has("final") && source.is(IDENTIFIER))?;
    if between.iter().any(|&it| variable.is_declared_in(it) || variable.is_written_in(it))
        || variable == local
        || size == "size()" && !source.keeps_contract_of("entrySet iterator keySet size")
    {
        return None;
    }
    let mut draft = Draft::new(&RULE, code);
    draft.needs(size != "size()" || source.is_ordinary_collection());
    draft.replace(code.field("arguments")?, format!("({}.{size})", source.text()));
    draft.finish()
}

/// What a loop first reads and then runs over, and how to ask for its size.
fn turns(around: Loop<'_>) -> Option<(Code<'_>, &str)> {
    let source = match around.each() {
        Some((_, source)) => match source.call() {
            Some(view) if view.is_on(MAP) || view.is(STRING, "toCharArray") => {
                view.target().filter(|_| view.arguments.is_empty())?
            }
            _ => source,
        },
        None => {
            let start = around.code.field("init").or_else(|| Some(around.header()?.0))?;
            let (index, "<", until) = around.comparison()? else { return None };
            let index = index.local().filter(|it| it.is_declared_in(start) && start.is_inert())?;
            index.initialiser().filter(|it| it.is_integer(0))?;
            let until = until.resolved();
            let source = until.measured().or_else(|| until.target_of(COLLECTION, "size"))?;
            source.variable().filter(|it| it.writes().is_empty()).map(|_| source)?
        }
    };
    match source.ty()? {
        ty if ty.element.is_some() => Some((source, "length")),
        ty if ty.is(STRING) => Some((source, "length()")),
        ty => (ty.is_a(COLLECTION) || ty.is_a(MAP)).then_some((source, "size()")),
    }
}

/// Whether every way through `statement` adds to `local`. Recurses no deeper than the syntax tree.
fn always_fills(statement: Code, local: Variable) -> bool {
    let branch = |name| statement.field(name).is_some_and(|it| always_fills(it, local));
    match statement.kind() {
        BLOCK => statement.statements().into_iter().any(|it| always_fills(it, local)),
        IF_STATEMENT => branch("consequence") && branch("alternative"),
        TRY_STATEMENT => branch("body"),
        EXPRESSION_STATEMENT => local.uses_in(statement).first().is_some_and(|name| {
            name.start() == statement.start() && name.receiver_of().is_some_and(|it| it.is_named("add append write"))
        }),
        _ => false,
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
                    "static Object f(String[] a) { List<String> out = new ArrayList<>(); for (String s : a) { out.add(s.trim()); } return out; }",
                    "static Object f(String[] a) { List<String> out = new ArrayList<>(a.length); for (String s : a) { out.add(s.trim()); } return out; }",
                ),
                Proved(
                    r#"static String f(String s) { StringBuilder b = new StringBuilder();
                       for (int i = 0; i < s.length(); i++) { if (s.charAt(i) == 'a') { b.append("&a"); } else { b.append(s.charAt(i)); } } return b.toString(); }"#,
                    r#"static String f(String s) { StringBuilder b = new StringBuilder(s.length());
                       for (int i = 0; i < s.length(); i++) { if (s.charAt(i) == 'a') { b.append("&a"); } else { b.append(s.charAt(i)); } } return b.toString(); }"#,
                ),
                Unproved(
                    "Object f(Map<String, String> m) { List<String> out = new ArrayList<>(); for (String s : m.keySet()) { out.add(s + 1); } return out; }",
                    "Object f(Map<String, String> m) { List<String> out = new ArrayList<>(m.size()); for (String s : m.keySet()) { out.add(s + 1); } return out; }",
                ),
                Trap(
                    "Object f(int n) { List<Integer> out = new ArrayList<>(); for (int i = 0; i < n; i++) { out.add(i); } return out; }",
                ),
                Trap(
                    "Object f(int[] a) { List<Integer> out = new ArrayList<>(); if (a == null) { return null; } for (int x : a) { out.add(x); } return out; }",
                ),
                Trap(
                    "Object f(int[] a) { List<Integer> out = new ArrayList<>(); for (int x : a) { if (x > 0) { out.add(x); } } return out; }",
                ),
                Trap(
                    "Object f(int[] a) { Set<Integer> out = new HashSet<>(); for (int x : a) { out.add(x); } return new ArrayList<>(out); }",
                ),
                Trap(
                    "int f(char[] a) { StringBuilder b = new StringBuilder(); for (char c : a) { b.append(c); } return b.capacity(); }",
                ),
            ],
        );
    }
}
