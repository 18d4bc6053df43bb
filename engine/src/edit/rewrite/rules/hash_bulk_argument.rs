//! `removeAll` and `retainAll` no longer scan a list for each element.
//!
//! `containsAll` stops at the first element that it misses, so hashing could cost it far more than it saves.

use super::hash_searched_list::is_short;
use super::locals;
use crate::edit::rewrite::{COLLECTION, Code, Draft, HASH_SET, LIST, MANY_SEARCHES, Rewrite, Rule, hashing};

pub const RULE: Rule = Rule {
    name: "hash-bulk-argument",
    why: "Uses hashing where a bulk operation would scan a list for each of many elements. The list compares with \
          `equals`, the elements hash as they compare, and those that stay keep their order.",
    cues: &["removeAll", "retainAll"],
    find,
};

fn find(code: Code) -> Option<Rewrite> {
    let call = code.call_of(COLLECTION, "removeAll retainAll")?;
    let (target, &[list]) = (call.target()?, &call.arguments[..]) else { return None };
    let is_repeatable = |it: Code| it.is_inert() && it.variable().is_some();
    // A set that is the larger of the two removes the list's elements in their order, by its own idea of equality.
    let may_walk_list = call.name() == "removeAll" && !target.ty()?.is_a(LIST);
    if !list.ty()?.is_a(LIST)
        || is_short(list)
        || is_short(target)
        || list.is_same_as(target)
        || !is_repeatable(target)
        || !(is_repeatable(list) || list.is_ordinary_collection() && list.query()?.proved)
        || target.is_thread_safe()
        || !target.keeps_contract_of("iterator removeAll retainAll size")
        || may_walk_list && !target.forgets_order_of_removals()
    {
        return None;
    }
    let mut draft = Draft::new(&RULE, code);
    let element = list.type_argument(0)?;
    draft.needs(hashing(element)? & hashing(target.type_argument(0)?)?);
    let (target_name, list_name) = (target.text(), list.text());
    let mut test = format!("{target_name}.size() > {MANY_SEARCHES}{}", list.hashing_condition(&mut draft, list_name)?);
    if may_walk_list {
        test += &format!(" && {target_name}.size() <= {list_name}.size()");
    }
    let element = draft.type_name(element)?;
    let creation = locals::creation(&mut draft, code, HASH_SET, &element);
    draft.replace(list, format!("{test} ? {creation}({list_name}) : {list}"));
    draft.finish()
}

#[cfg(test)]
mod tests {
    use crate::edit::rewrite::examples::{Example::*, check};

    #[test]
    fn examples() {
        check(&super::RULE, &[
            Proved(
                "static Object f(List<String> a, String[] b) { Set<String> s = new LinkedHashSet<>(a); s.removeAll(Arrays.asList(b)); return s; }",
                "static Object f(List<String> a, String[] b) { Set<String> s = new LinkedHashSet<>(a);
                     s.removeAll(s.size() > 32 && s.size() <= Arrays.asList(b).size() ? new HashSet<>(Arrays.asList(b)) : Arrays.asList(b)); return s; }",
            ),
            Proved(
                "static Object f(List<Integer> a, List<Integer> b) { for (int i = 0; i < 40; i++) { a.add(i); } return a.retainAll(b); }",
                "static Object f(List<Integer> a, List<Integer> b) { for (int i = 0; i < 40; i++) { a.add(i); }
                     return a.retainAll(a.size() > 32 && b instanceof ArrayList ? new HashSet<>(b) : b); }",
            ),
            Trap("void f(List<String> b) { Set<String> s = new TreeSet<>(String.CASE_INSENSITIVE_ORDER); s.removeAll(b); }"),
            Trap("void f(SortedSet<String> s, List<String> b) { s.removeAll(b); }"),
            Trap("void f(List<String> a, Set<String> b) { a.removeAll(b); a.removeAll(Arrays.asList(\"x\", \"y\")); }"),
            Trap("void f(List<CharSequence> a, List<CharSequence> b) { a.removeAll(b); }"),
        ]);
    }
}
