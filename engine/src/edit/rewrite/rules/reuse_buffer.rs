//! A builder or list that a loop makes anew is emptied and used again.

use super::locals;
use crate::edit::rewrite::{ARRAY_LIST, BUILDER, Code, Draft, Loop, Rewrite, Rule};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "reuse-buffer",
    why: "Empties one buffer instead of growing a new one on each turn. Nothing else ever holds the buffer, and \
          nothing can see its capacity.",
    cues: &["new StringBuilder", "new ArrayList"],
    find,
};

fn find(code: Code) -> Option<Rewrite> {
    let class = code.of(OBJECT_CREATION_EXPRESSION)?.created_class()?;
    let reset = match class {
        BUILDER => "setLength(0)",
        ARRAY_LIST => "clear()",
        _ => return None,
    };
    let is_capacity = |it: &Code| it.has_type("int") && it.is_non_negative();
    let around =
        Loop::around(code).next().filter(|_| code.call().is_some_and(|it| it.arguments.iter().all(is_capacity)))?;
    let mut draft = Draft::new(&RULE, code);
    let local = if let Some((local, declaration)) = locals::initialised_by(code) {
        let is_every_turn = declaration.parent() == Some(around.body) && code.locals().next().is_none();
        (is_every_turn && locals::has_unique_name(local, declaration)).then_some(())?;
        draft.insert_before(around.code, declaration.to_string())?;
        draft.replace(declaration, format!("{}.{reset};", local.name()));
        local
    } else {
        let write = code.parent_of(ASSIGNMENT_EXPRESSION).filter(|it| it.is_statement())?;
        let name = write.field("left").filter(|it| it.exact_class() == Some(class))?;
        let local = name.local().filter(|it| it.initialiser().is_some() && !it.is_declared_in(around.code))?;
        // A loop that is running over the old list would see it emptied.
        let is_iterated = Loop::around(code).filter_map(Loop::each).any(|(_, source)| source.local() == Some(local));
        draft.replace(Some(write).filter(|_| !is_iterated)?, format!("{}.{reset}", local.name()));
        local
    };
    let is_compared = local.uses().iter().any(|it| matches!(it.parent().and_then(Code::operator), Some("==" | "!=")));
    draft.claim(local);
    draft.finish().filter(|_| local.is_private() && !is_compared)
}

#[cfg(test)]
mod tests {
    use crate::edit::rewrite::examples::{Example::*, check};

    #[test]
    fn examples() {
        check(&super::RULE, &[
            Proved(
                "static Object f(String[] a) { List<String> out = new LinkedList<>();
                     for (String s : a) { StringBuilder b = new StringBuilder(); b.append(s).append(1); out.add(b.toString()); } return out; }",
                "static Object f(String[] a) { List<String> out = new LinkedList<>(); StringBuilder b = new StringBuilder();
                     for (String s : a) { b.setLength(0); b.append(s).append(1); out.add(b.toString()); } return out; }",
            ),
            Proved(
                r#"static String f(String[] a) { String out = ""; List<String> row = new ArrayList<>();
                       for (String s : a) { row.add(s); if (row.size() == 2) { out += String.join(",", row); row = new ArrayList<>(); } } return out; }"#,
                r#"static String f(String[] a) { String out = ""; List<String> row = new ArrayList<>();
                       for (String s : a) { row.add(s); if (row.size() == 2) { out += String.join(",", row); row.clear(); } } return out; }"#,
            ),
            Trap("void f(String[] a, List<Object> out) { for (String s : a) { StringBuilder b = new StringBuilder(); out.add(b.append(s)); } }"),
            Trap("void f(String[] a, List<Object> out) { for (String s : a) { List<String> r = new ArrayList<>(); r.add(s); out.add(r.stream()); } }"),
            Trap("void f(String[] a, List<Runnable> out) { for (String s : a) { List<String> r = new ArrayList<>(); out.add(() -> r.add(s)); } }"),
            Trap("void f(String[] a) { for (String s : a) { StringBuilder b = new StringBuilder(s); b.append(1); } }"),
            Trap("void f(String[] a) { StringBuilder b = null; for (String s : a) { b = new StringBuilder(); b.append(s); } }"),
            Trap("void f(List<String> a) { List<String> r = new ArrayList<>(a); for (String s : r) { r = new ArrayList<>(); } }"),
        ]);
    }
}
