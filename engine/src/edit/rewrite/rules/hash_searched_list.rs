//! A loop that searches the same list on every turn searches a hash set of it.

use super::locals;
use crate::edit::rewrite::{COLLECTION, Code, Draft, HASH_SET, LIST, Loop, MANY_SEARCHES, Rewrite, Rule, hashing};
use crate::source::facts::Trait;
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "hash-searched-list",
    why: "Searches a hash set instead of scanning the list each time, where there are enough searches to repay making \
          it. The list does not change meanwhile, and its elements hash as they compare.",
    cues: &["contains"],
    find,
};

fn find(code: Code) -> Option<Rewrite> {
    let (list, is_sound) = search(code)?;
    let mut repeaters = code.repeaters().into_iter();
    let (region, is_unchanged) = repeaters.find_map(|it| Some((it, list.invariance(&[it])?)))?;
    let is_twin = |it: &Code| search(*it).is_some_and(|(other, sound)| other.is_same_as(list) && sound == is_sound);
    let searches: Vec<_> = region.descendants().filter(is_twin).filter(|it| it.repeaters().contains(&region)).collect();
    if searches.first() != Some(&code) || is_short(list) || !list.is(IDENTIFIER) && !list.can_run_at(region) {
        return None;
    }

    let mut draft = Draft::new(&RULE, code);
    let element = draft.type_name(list.type_argument(0)?)?;
    let creation = locals::creation(&mut draft, code, HASH_SET, &element);
    let name = match list.call() {
        Some(call) if call.is("java.util.Arrays", "asList") => call.arguments.first()?.variable()?.name(),
        Some(call) => call.name(),
        None => list.variable()?.name(),
    };
    let name = locals::without_verb(name);
    let lookup = draft.local(&[&locals::joined(name.strip_suffix("List").unwrap_or(&name), "lookup")]);
    let declared = format!("{}<{element}> {lookup}", draft.import(COLLECTION));
    if Loop::of(region).is_some() {
        let statement = code.statement().filter(|&it| it != region && code.is_unconditional_in(it))?;
        let (count, condition) = (draft.local(&["searches"]), list.hashing_condition(&mut draft, &lookup)?);
        draft.insert_before(region, format!("{declared} = {list};\nint {count} = 0;"))?;
        let hash = format!("if (++{count} == {MANY_SEARCHES}{condition}) {{\n\t{lookup} = {creation}({lookup});\n}}");
        draft.insert_before(statement, hash)?;
    } else {
        let (source, name) = (searched_for(code)?.text(), list.text());
        let test = format!("{source}.size() > {MANY_SEARCHES}{}", list.hashing_condition(&mut draft, name)?);
        draft.insert_before(region, format!("{}{declared} = {test} ? {creation}({name}) : {list};", draft.final_()))?;
    }
    for search in searches {
        draft.replace(search.children()[0], &lookup);
    }
    draft.needs(is_unchanged && is_sound);
    draft.finish()
}

/// The collection for each of whose elements a stream runs `search`.
fn searched_for(search: Code<'_>) -> Option<Code<'_>> {
    let function = search
        .function()
        .filter(|it| it.field("body").is_none_or(|body| search.is_unconditional_in(body) || body == search))?;
    let stage = function.pipeline()?;
    let source = stage.target()?.target_of(COLLECTION, "stream")?;
    let may_stop = stage.code.later_calls().chain([stage]).any(|it| it.has(Trait::ShortCircuits));
    // Asking for its size fails on null, as asking for its stream did.
    let is_first = source.of(IDENTIFIER)?.runs_first_in(source.statement()?);
    (!may_stop && is_first && source.keeps_contract_of("size")).then_some(source)
}

/// The list of `list.contains(x)` or `list::contains`, and whether hashing certainly finds the same elements.
fn search(code: Code<'_>) -> Option<(Code<'_>, bool)> {
    let list = match code.call_of(LIST, "contains") {
        Some(call) => call.target()?,
        None => *code.of(METHOD_REFERENCE).filter(|it| it.text().ends_with("::contains"))?.children().first()?,
    };
    let element = list.type_argument(0).filter(|_| list.is_a(LIST))?;
    let sought = code.call().map_or(Some(element), |call| call.arguments[0].ty())?;
    Some((list, hashing(element)? && hashing(sought)?))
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
                     Collection<String> knownLookup = known; int searches = 0;
                     for (String s : a) { if (++searches == 32) { knownLookup = new HashSet<>(knownLookup); }
                         if (knownLookup.contains(s) || knownLookup.contains(s + 1)) { n++; } }
                     return n; }",
            ),
            Proved(
                "static Object f(List<Integer> stopList) { List<Integer> out = new LinkedList<>();
                     for (int i = 50; i > -3; i--) { if (!stopList.contains(i)) { out.add(i); } } return out; }",
                "static Object f(List<Integer> stopList) { List<Integer> out = new LinkedList<>();
                     Collection<Integer> stopLookup = stopList; int searches = 0;
                     for (int i = 50; i > -3; i--) { if (++searches == 32 && stopLookup instanceof ArrayList) { stopLookup = new HashSet<>(stopLookup); }
                         if (!stopLookup.contains(i)) { out.add(i); } } return out; }",
            ),
            Unproved(
                "record P(int x) { } long f(List<P> a, List<P> seen) { return a.stream().filter(seen::contains).count(); }",
                "record P(int x) { } long f(List<P> a, List<P> seen) {
                     Collection<P> seenLookup = a.size() > 32 && seen instanceof ArrayList ? new HashSet<>(seen) : seen;
                     return a.stream().filter(seenLookup::contains).count(); }",
            ),
            Trap("void f(List<String> a, List<String> b, List<String> out) { for (String s : a) { if (!b.contains(s)) { out.add(s); } } }"),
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
