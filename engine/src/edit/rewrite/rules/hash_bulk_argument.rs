//! `removeAll`, `retainAll` and `containsAll` no longer scan a list for each element.

use super::hash_searched_list::{hashing, is_short};
use super::locals;
use crate::edit::rewrite::analysis::{COLLECTION, HASH_SET, LIST, SET, is_among};
use crate::edit::rewrite::code::Code;
use crate::edit::rewrite::draft::Draft;
use crate::edit::rewrite::{Rewrite, Rule};

pub const RULE: Rule = Rule {
    name: "hash-bulk-argument",
    why: "Uses hashing where a bulk operation would scan a list once for each element. Both collections compare with \
          `equals`, and the elements hash as they compare.",
    cues: &["removeAll", "retainAll", "containsAll"],
    find,
};

fn find(code: Code) -> Option<Rewrite> {
    let call =
        code.call().filter(|it| it.is_on(COLLECTION) && is_among(it.name(), "removeAll retainAll containsAll"))?;
    let (target, &[argument]) = (call.target()?, &call.arguments[..]) else { return None };
    let (list, other) = if call.name() == "containsAll" { (target, argument) } else { (argument, target) };
    if !list.ty()?.is_a(LIST) || is_short(list) || is_short(other) || list.is_same_as(other) {
        return None;
    }
    let mut draft = Draft::new(&RULE, code);
    let element = list.type_argument(0)?;
    draft.needs(hashing(element)? & hashing(other.type_argument(0)?)? & list.ordinariness()? & other.ordinariness()?);
    // The list is now read before the other operand is.
    draft.needs(other.query()?.proved & list.query()?.proved);

    let is_set_minus_list = call.name() == "removeAll" && target.ty()?.is_a(SET) && code.is_statement();
    if is_set_minus_list && target.variable().is_some() && code.facts().release >= 8 {
        draft.replace(code, format!("{}.forEach({target}::remove)", list.operand()));
    } else {
        let element = draft.type_name(element)?;
        let creation = locals::creation(&mut draft, code, HASH_SET, &element);
        draft.replace(list, format!("{creation}({list})"));
    }
    draft.finish()
}

#[cfg(test)]
mod tests {
    use crate::edit::rewrite::examples::{Example::*, check};

    #[test]
    fn examples() {
        check(&super::RULE, &[
            Proved(
                "static Object f(List<String> a, String[] b) { Set<String> s = new HashSet<>(a); s.removeAll(Arrays.asList(b)); return s; }",
                "static Object f(List<String> a, String[] b) { Set<String> s = new HashSet<>(a); Arrays.asList(b).forEach(s::remove); return s; }",
            ),
            Proved(
                "static Object f(List<Integer> a, List<Integer> b) { List<Integer> x = new ArrayList<>(a), y = new ArrayList<>(b);
                     return x.containsAll(y) + \"\" + x.retainAll(y) + x; }",
                "static Object f(List<Integer> a, List<Integer> b) { List<Integer> x = new ArrayList<>(a), y = new ArrayList<>(b);
                     return new HashSet<>(x).containsAll(y) + \"\" + x.retainAll(new HashSet<>(y)) + x; }",
            ),
            Unproved(
                "boolean f(Set<String> s, List<String> b) { return s.removeAll(b); }",
                "boolean f(Set<String> s, List<String> b) { return s.removeAll(new HashSet<>(b)); }",
            ),
            Trap("void f(List<String> b) { Set<String> s = new TreeSet<>(String.CASE_INSENSITIVE_ORDER); s.removeAll(b); }"),
            Trap("void f(SortedSet<String> s, List<String> b) { s.removeAll(b); }"),
            Trap("void f(List<String> a, Set<String> b) { a.removeAll(b); a.removeAll(Arrays.asList(\"x\", \"y\")); }"),
            Trap("void f(List<CharSequence> a, List<CharSequence> b) { a.removeAll(b); }"),
        ]);
    }
}
