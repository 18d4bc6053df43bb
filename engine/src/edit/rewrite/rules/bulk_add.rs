//! A loop that adds to a list becomes `addAll`, and one that adds at its front appends and reverses.

use crate::edit::rewrite::{ARRAY_LIST, COLLECTION, Call, Code, Draft, LIST, Loop, Rewrite, Rule};

pub const RULE: Rule = Rule {
    name: "bulk-add",
    why: "Adds the same elements in the same order, without growing or shifting the list for each. Nothing sees the \
          list until it is complete.",
    cues: &[".add("],
    find,
};

fn find(code: Code) -> Option<Rewrite> {
    let add = code.call_of(LIST, "add").filter(|_| code.is_statement())?;
    match add.arguments[..] {
        [element] => all_at_once(&add, element),
        [position, element] if position.is_integer(0) => reversed(&add, element),
        _ => None,
    }
}

fn all_at_once(add: &Call, element: Code) -> Option<Rewrite> {
    let around = Loop::around(add.code).next().filter(|it| it.body.statements() == add.code.parent().as_slice())?;
    let (list, (each, source)) = (add.target()?, around.each()?);
    let is_same_type = source.type_argument(0)?.text == each.ty().text && source.ty()?.is_a(COLLECTION);
    let is_present = list.exact_class() == Some(ARRAY_LIST) && list.is_non_null();
    if element.local() != Some(each)
        || !is_same_type
        || !is_present
        || !source.keeps_contract_of("iterator size toArray")
        || source.descendants().any(|it| it.variable() == list.variable())
    {
        return None;
    }
    let mut draft = Draft::new(&RULE, add.code);
    draft.needs(source.is_ordinary_collection() && list.variable()?.is_private_during(around.code));
    draft.replace(around.code, format!("{list}.addAll({source});"));
    draft.finish()
}

fn reversed(add: &Call, element: Code) -> Option<Rewrite> {
    let name = add.target().filter(|it| it.exact_class() == Some(ARRAY_LIST))?;
    let list = name.local()?;
    let around = Loop::around(add.code).filter(|it| !list.is_declared_in(it.code)).last()?;
    let is_empty = list.starts_empty() && list.uses()[0] == name;
    let is_alone = list.uses_in(around.code).len() == 1 && list.is_private_during(around.code);
    let is_straight = around.code.parent() == list.own_statement()?.parent() && !around.jumps_past_end();
    let mut draft = Draft::new(&RULE, add.code);
    draft.replace(add.code.field("arguments")?, format!("({element})"));
    let collections = draft.import("java.util.Collections");
    draft.insert_after(around.code, format!("{collections}.reverse({});", list.name()))?;
    draft.claim(list);
    draft.finish().filter(|_| is_empty && is_alone && is_straight && list.uses().len() > 1)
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
                    "static Object f(int n) { List<Integer> l = new ArrayList<>(); while (n > 0) { l.add(0, n--); } return l; }",
                    "static Object f(int n) { List<Integer> l = new ArrayList<>(); while (n > 0) { l.add(n--); } Collections.reverse(l); return l; }",
                ),
                Proved(
                    "static Object f(String[] a) { List<String> l = new ArrayList<>(); for (String s : Arrays.asList(a)) { l.add(s); } return l; }",
                    "static Object f(String[] a) { List<String> l = new ArrayList<>(); l.addAll(Arrays.asList(a)); return l; }",
                ),
                Trap(
                    "Object f(int n) { List<Integer> l = new ArrayList<>(); l.add(9); l.add(8); while (n > 0) { l.add(0, n--); } return l; }",
                ),
                Trap(
                    "Object f(int n) { List<Integer> l = new ArrayList<>(); while (n > 0) { l.add(0, n--); if (n == 2) { return l; } } return l; }",
                ),
                Trap(
                    "Object f(int n) { List<Integer> l = new ArrayList<>(); try { while (n > -3) { l.add(0, 6 / n--); } } catch (Exception e) { } return l; }",
                ),
                Trap(
                    "Object f(List<Integer> a) { List<Integer> l = new ArrayList<>(); for (int x : a) { l.add(x); } return l; }",
                ),
                Trap("void f(List<String> a, List<String> l) { for (String s : a) { l.add(s); } }"),
                Trap(
                    "void f(List<String> a) { List<String> l = new ArrayList<>(a); for (String s : l) { l.add(s); } }",
                ),
            ],
        );
    }
}
