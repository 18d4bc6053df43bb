//! A loop that searches the same list on every turn searches a hash set of it.

use super::locals;
use crate::edit::rewrite::analysis::{Failure, HASH_SET, LIST, SET, is_sound_key};
use crate::edit::rewrite::code::Code;
use crate::edit::rewrite::draft::Draft;
use crate::edit::rewrite::{Rewrite, Rule};
use crate::source::facts::Type;

pub const RULE: Rule = Rule {
    name: "hash-searched-list",
    why: "Searches a hash set instead of scanning the list each time. The list does not change meanwhile, and its \
          elements hash as they compare.",
    cues: &["contains"],
    find,
};

fn find(code: Code) -> Option<Rewrite> {
    let (list, is_sound) = search(code)?;
    let mut repeaters = code.repeaters().into_iter();
    let (region, is_unchanged) = repeaters.find_map(|it| Some((it, list.invariance(&[it])?)))?;
    let is_twin = |it: &Code| search(*it).is_some_and(|(other, sound)| other.is_same_as(list) && sound == is_sound);
    let searches: Vec<_> = region.descendants().filter(is_twin).filter(|it| it.repeaters().contains(&region)).collect();
    if searches.first() != Some(&code) || is_short(list) {
        return None;
    }

    let mut draft = Draft::new(&RULE, code);
    let element = draft.type_name(list.type_argument(0)?)?;
    let copy = format!("{}({list})", locals::creation(&mut draft, code, HASH_SET, &element));
    let (name, is_present) = match (list.variable(), list.call()) {
        (Some(variable), _) => {
            (variable.name(), variable.is_non_null_at(region) || !variable.symbol().is_local() && list.is_non_null())
        }
        (_, Some(call)) if call.is("java.util.Arrays", "asList") => (call.arguments.first()?.variable()?.name(), true),
        (_, call) => (call?.name(), false),
    };
    if list.variable().is_none() || list.is("field_access") {
        // Reading the list now comes before the loop's tests, and happens even if the loop never turns.
        draft.needs(list.failure_at(region).filter(|&it| it != Failure::Possible)? == Failure::Never);
    }
    // A missing list still fails only when it is searched.
    let value = if is_present { copy } else { format!("{list} == null ? null : {copy}") };
    let name = locals::without_verb(name);
    let set = draft.local(&[&locals::joined(name.strip_suffix("List").unwrap_or(&name), "set")]);
    let declaration = format!("{}{}<{element}> {set} = {value};", draft.final_(), draft.import(SET));
    draft.insert_before(region, declaration)?;
    for search in searches {
        draft.replace(search.children()[0], &set);
    }
    draft.needs(list.ordinariness()? && is_unchanged && is_sound);
    draft.finish()
}

/// The list of `list.contains(x)` or `list::contains`, and whether hashing certainly finds the same elements.
fn search(code: Code<'_>) -> Option<(Code<'_>, bool)> {
    let list = match code.call_of(LIST, "contains") {
        Some(call) => call.target()?,
        None => *code.of("method_reference").filter(|it| it.text().ends_with("::contains"))?.children().first()?,
    };
    let element = list.type_argument(0).filter(|_| list.ty().is_some_and(|it| it.is_a(LIST)))?;
    let sought = code.call().map_or(Some(element), |call| call.arguments[0].ty())?;
    Some((list, hashing(element)? && hashing(sought)?))
}

/// Whether `hashCode` certainly agrees with `equals`, or `None` if the type does not even declare the two together.
pub fn hashing(ty: &Type) -> Option<bool> {
    (is_sound_key(ty) || ty.pairs_equals_with_hash).then(|| is_sound_key(ty))
}

/// A handful of listed elements is found faster than it is hashed.
pub fn is_short(list: Code) -> bool {
    const SHORT: usize = 8;
    let value = list.variable().and_then(|it| it.fixed_value()).unwrap_or(list);
    value.call().filter(|call| call.is("java.util.Arrays", "asList") || call.is(LIST, "of")).is_some_and(|call| {
        call.arguments.len() <= SHORT && call.arguments.iter().all(|it| it.ty().is_none_or(|ty| ty.element.is_none()))
    })
}

#[cfg(test)]
mod tests {
    use crate::edit::rewrite::examples::{Example::*, check};

    #[test]
    fn examples() {
        check(&super::RULE, &[
            Proved(
                "static int f(List<String> a, List<String> b) {
                     List<String> known = new ArrayList<>(b); int n = 0;
                     for (String s : a) { if (known.contains(s) || known.contains(s + 1)) { n++; } }
                     return n; }",
                "static int f(List<String> a, List<String> b) {
                     List<String> known = new ArrayList<>(b); int n = 0;
                     Set<String> knownSet = new HashSet<>(known);
                     for (String s : a) { if (knownSet.contains(s) || knownSet.contains(s + 1)) { n++; } }
                     return n; }",
            ),
            Unproved(
                "void f(List<String> a, List<String> stopList, List<String> out) {
                     for (String s : a) { if (!stopList.contains(s)) { out.add(s); } } }",
                "void f(List<String> a, List<String> stopList, List<String> out) {
                     Set<String> stopSet = stopList == null ? null : new HashSet<>(stopList);
                     for (String s : a) { if (!stopSet.contains(s)) { out.add(s); } } }",
            ),
            Unproved(
                "record P(int x) { } long f(List<P> a, List<P> seen) { seen.size(); return a.stream().filter(seen::contains).count(); }",
                "record P(int x) { } long f(List<P> a, List<P> seen) { seen.size();
                     Set<P> seenSet = new HashSet<>(seen); return a.stream().filter(seenSet::contains).count(); }",
            ),
            Unproved(
                "void f(List<String> a, String[] words) { a.removeIf(s -> Arrays.asList(words).contains(s)); }",
                "void f(List<String> a, String[] words) {
                     Set<String> wordsSet = new HashSet<>(Arrays.asList(words)); a.removeIf(s -> wordsSet.contains(s)); }",
            ),
            Trap("void f(List<String> a, List<String> b) { for (String s : a) { if (b.contains(s)) { b.remove(s); } } }"),
            Trap("void f(List<String> a, List<String> b) { List<String> c = b; for (String s : a) { if (b.contains(s)) { c.clear(); } } }"),
            Trap("void f(List<String> b) { for (Iterator<String> i = b.iterator(); i.hasNext();) { if (b.contains(i.next() + 1)) { i.remove(); } } }"),
            Trap("void f(List<String> a, List<String> b) { a.stream().filter(s -> !b.contains(s)).forEach(b::add); }"),
            Trap("List<String> b; void g() { b.clear(); } void f(List<String> a) { for (String s : a) { if (b.contains(s)) { g(); } } }"),
            Trap("class K { public boolean equals(Object o) { return true; } } int f(List<K> a, List<K> b) { for (K k : a) { if (b.contains(k)) { return 1; } } return 0; }"),
            Trap("int f(List<String> a, Collection<String> b) { for (String s : a) { if (b.contains(s)) { return 1; } } return 0; }"),
            Trap("Object f(List<String> a, List<String> b) { return a.stream().filter(s -> b.contains(s)); }"),
            Trap("int f(List<List<String>> a, String s) { for (List<String> b : a) { if (b.contains(s)) { return 1; } } return 0; }"),
        ]);
    }
}
