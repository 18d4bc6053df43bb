//! `if (!all.contains(x)) all.add(x)` asks a set to add `x`, and goes by its answer.

use super::locals;
use crate::edit::rewrite::{COLLECTION, Call, Code, Draft, HASH_SET, LIST, Loop, Rewrite, Rule, SET, hashing};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "add-if-absent",
    why: "Lets a hash set's `add` tell whether the element is new, instead of searching first. The element is added \
          straight after the test, and the order of the elements stays the same.",
    cues: &["contains"],
    find,
};

fn find(code: Code) -> Option<Rewrite> {
    let search = code.call_of(COLLECTION, "contains")?;
    let (all, element) = (search.target().filter(|it| it.is_ordinary_collection())?, search.arguments[0]);
    let negation = code.parent_of(UNARY_EXPRESSION);
    let add = addition(negation.unwrap_or(code), negation.is_some())?;
    if add.arguments.len() != 1 || !add.is_made_on(all) || !add.arguments[0].is_same_as(element) {
        return None;
    }
    let mut draft = Draft::new(&RULE, code);
    draft.needs(element.steady_query()?.proved & hashing(element.ty()?)?);
    let set = if all.ty()?.is_a(SET) {
        let statement = add.code.parent()?;
        // An `if` that only adds would be left empty.
        statement.parent().filter(|it| it.statements().len() > 1 && all.variable().is_some())?;
        draft.remove(statement).filter(|_| !locals::has_comment(statement))?;
        all.to_string()
    } else {
        companion(&mut draft, &search, &add)?
    };
    draft.replace(
        negation.unwrap_or(code),
        format!("{}{set}.add({element})", if negation.is_some() { "" } else { "!" }),
    );
    draft.finish()
}

/// The `add` that runs first when, and only when, `test` finds the element missing.
fn addition(test: Code<'_>, is_negated: bool) -> Option<Call<'_>> {
    let conjunction =
        test.parent().filter(|it| is_negated && it.operator() == Some("&&") && it.field("right") == Some(test));
    let choice = conjunction.unwrap_or(test).wrapped().parent_of(IF_STATEMENT)?;
    let next = match (is_negated, choice.field("alternative")) {
        (true, _) => *choice.field("consequence")?.statements().first()?,
        (false, Some(alternative)) => *alternative.statements().first()?,
        (false, None) if choice.field("consequence")?.always_jumps() => choice.next_statement()?,
        (false, None) => return None,
    };
    next.expression()?.call_of(COLLECTION, "add")
}

/// Declares a set that holds the same elements as a local list throughout a loop.
fn companion(draft: &mut Draft, search: &Call, add: &Call) -> Option<String> {
    let all = search.target().filter(|it| it.is_a(LIST))?;
    let list = all.local().filter(|it| it.grows_with_its_searches())?;
    let only_reads = |name: Code| {
        name.receiver_of().is_some_and(|it| it.code == add.code || it.is_named("contains get isEmpty size"))
    };
    let loops = Loop::around(search.code).map(|it| it.code).filter(|&it| !list.is_declared_in(it));
    let region =
        loops.filter(|&it| list.is_private_during(it) && list.uses_in(it).into_iter().all(only_reads)).last()?;
    let is_empty = region.contains(list.uses()[0]) && Loop::around(region).all(|it| list.is_declared_in(it.code));

    let element = draft.type_name(all.type_argument(0)?)?;
    let (seen, creation) = (draft.local(&["seen"]), locals::creation(draft, all, HASH_SET, &element));
    let contents = if is_empty { "" } else { list.name() };
    let declaration = format!("{}{}<{element}> {seen} = {creation}({contents});", draft.final_(), draft.import(SET));
    draft.insert_before(region, declaration)?;
    draft.claim(list);
    Some(seen)
}

#[cfg(test)]
mod tests {
    use crate::edit::rewrite::examples::{Example::*, check};

    #[test]
    fn examples() {
        check(&super::RULE, &[
            Proved(
                "static Object f(List<String> a) { List<String> out = new ArrayList<>();
                     for (String s : a) { if (s != null && !out.contains(s)) { out.add(s); } } return out; }",
                "static Object f(List<String> a) { List<String> out = new ArrayList<>(); Set<String> seen = new HashSet<>();
                     for (String s : a) { if (s != null && seen.add(s)) { out.add(s); } } return out; }",
            ),
            Proved(
                "static Object f(int[] a) { List<Integer> out = new ArrayList<>(); out.add(1);
                     for (int x : a) { if (out.contains(x)) { continue; } out.add(x); } return out; }",
                "static Object f(int[] a) { List<Integer> out = new ArrayList<>(); out.add(1); Set<Integer> seen = new HashSet<>(out);
                     for (int x : a) { if (!seen.add(x)) { continue; } out.add(x); } return out; }",
            ),
            Proved(
                "static int f(String[] a) { Set<String> all = new HashSet<>(); int n = 0;
                     for (String s : a) { if (!all.contains(s)) { all.add(s); n++; } } return n; }",
                "static int f(String[] a) { Set<String> all = new HashSet<>(); int n = 0;
                     for (String s : a) { if (all.add(s)) { n++; } } return n; }",
            ),
            Trap("void f(String[] a) { List<String> o = new ArrayList<>(); for (String s : a) { if (!o.contains(s)) { o.add(s); } else { o.remove(0); } } }"),
            Trap("void f(String[] a) { List<String> o = new ArrayList<>(); for (String s : a) { if (!o.contains(s) && s != null) { o.add(s); } } }"),
            Trap("void f(String[] a) { List<String> o = new ArrayList<>(); for (String s : a) { if (!o.contains(s)) { o.add(s.trim()); } } }"),
            Trap("void f(String[] a, List<String> o) { for (String s : a) { if (!o.contains(s)) { o.add(s); } } }"),
            Trap("void f(Iterator<String> i) { List<String> o = new ArrayList<>(); while (i.hasNext()) { if (!o.contains(i.next())) { o.add(i.next()); } } }"),
        ]);
    }
}
