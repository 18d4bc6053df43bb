//! A loop that removes a list's elements one by one, shifting the rest each time, becomes `removeIf`.

use super::locals;
use crate::edit::rewrite::{Code, Draft, Failure, LIST, Loop, Rewrite, Rule, Variable};
use crate::source::facts::Type;
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "remove-if",
    why: "Removes the elements in one pass, instead of shifting the rest of the list for each. The test has no effects \
          and does not look at the list.",
    cues: &[".remove("],
    find,
};

const ITERATOR: &str = "java.util.Iterator";

/// A loop's way through a list.
struct Walk<'a> {
    list: Code<'a>,
    /// The iterator or the index.
    cursor: Variable<'a>,
    /// What has to follow a removal to keep an index on track.
    steps_back: bool,
}

fn find(code: Code) -> Option<Rewrite> {
    let around = Loop::of(code).filter(|_| code.facts().release >= 8)?;
    let walk = by_iterator(around).or_else(|| by_index(around))?;
    // An unmodifiable list refuses `removeIf` even where nothing matches.
    walk.list.exact_class().filter(|_| walk.list.is_ordinary_collection())?;
    let (named, choice) = match around.work()[..] {
        [choice] => (None, choice),
        [declaration, choice] => {
            (Some(locals::initialised_by(declaration.field("declarator")?.field("value")?)?.0), choice)
        }
        _ => return None,
    };
    let test = choice.of(IF_STATEMENT).filter(|it| it.field("alternative").is_none())?.field("condition")?.bare();
    let on_list = |name: Code<'_>, method: &str| {
        let call = name.receiver_of().or_else(|| Some(name.argument_of()?.0))?;
        let is_own = call.receiver == Some(name) || call.is_made_on(walk.list);
        (is_own && call.is_named(method)).then_some(call.code.range())
    };
    let mut actions = choice.field("consequence")?.statements();
    if walk.steps_back {
        actions.pop()?.only_child().filter(|it| it.increment() == Some(-1) && walk.cursor.writes().contains(it))?;
    }
    let [removal] = actions[..] else { return None };
    let [removed] = walk.cursor.uses_in(removal)[..] else { return None };
    on_list(removed, "remove").filter(|it| Some(it.clone()) == removal.only_child().map(Code::range))?;

    let place = named.map_or(Some(test), Variable::initialiser)?;
    let reads = walk.cursor.uses_in(place);
    let reads: Vec<_> = reads.iter().map(|&it| on_list(it, "next get")).collect::<Option<_>>()?;
    let read_code: Vec<_> = reads.iter().map(|it| code.context.at(it)).collect::<Option<_>>()?;
    let is_read_once =
        read_code.len() == 1 && (place == read_code[0] || named.is_none() && read_code[0].is_unconditional_in(test));
    let is_element = named.is_none_or(|it| walk.list.type_argument(0).is_some_and(|ty| ty.text == it.ty().text));
    if !is_read_once && (named.is_some() || !walk.cursor.ty().is("int")) || !is_element {
        return None;
    }
    let is_read = |it: &Code| read_code.iter().any(|read| read.contains(*it));
    let inputs: Vec<_> =
        test.descendants().filter(|it| it.symbol().is_some() && !is_read(it)).filter_map(Code::variable).collect();
    let list = walk.list.variable()?;
    if inputs.contains(&list)
        || inputs.contains(&walk.cursor)
        || inputs.iter().any(|it| it.is_local() && !it.writes().is_empty())
    {
        return None;
    }

    let mut draft = Draft::new(&RULE, code);
    let query = test
        .query_except(&read_code)
        .filter(|_| !test.descendants().any(|it| code.facts().thrown(it.node).any(Type::is_checked_exception)))?;
    // `removeIf` tests every element before it removes one, so a failure would leave more in the list.
    let is_hidden = list.is_private_during(code) && !code.is_in_try();
    let is_forwards = walk.steps_back || !walk.cursor.ty().is("int");
    if query.is_unsteady || query.failure == Failure::Possible && !(is_hidden && is_forwards) {
        return None;
    }
    draft.needs(query.proved);
    draft.needs(is_hidden || query.failure == Failure::Never && !query.reads);
    let element = named.map_or_else(|| draft.local(&["element", "item"]), |it| it.name().to_owned());
    for read in reads.into_iter().filter(|_| named.is_none()) {
        draft.replace_range(read, &element);
    }
    let start = walk.cursor.own_statement().unwrap_or(code).start();
    draft.replace_range(start..code.end(), format!("{}.removeIf({element} -> {test});", walk.list.text()));
    draft.finish()
}

fn by_iterator(around: Loop<'_>) -> Option<Walk<'_>> {
    let cursor = around.code.field("condition")?.bare().target_of(ITERATOR, "hasNext")?.local()?;
    let declaration = cursor.declarator()?.parent().filter(|it| it.fields("declarator").len() == 1)?;
    let is_own = match around.code.kind() {
        FOR_STATEMENT => around.code.fields("init") == [declaration] && around.code.field("update").is_none(),
        kind => kind == WHILE_STATEMENT && declaration.next_statement() == Some(around.code),
    };
    let list = cursor.fixed_value()?.target_of(LIST, "iterator")?;
    (is_own && cursor.uses().len() == 3 && cursor.uses_in(around.code).len() == 3).then_some(Walk {
        list,
        cursor,
        steps_back: false,
    })
}

fn by_index(around: Loop<'_>) -> Option<Walk<'_>> {
    let (start, step) = around.header()?;
    let (index, comparison, limit) = around.comparison()?;
    let cursor = index.local().filter(|it| it.is_declared_in(start) && start.fields("declarator").len() == 1)?;
    let first = cursor.initialiser().filter(|_| cursor.writes().contains(&step))?;
    let (size, steps_back) = match (first.sides(), comparison, step.increment()?) {
        (None, "<", 1) if first.is_integer(0) => (limit, true),
        (Some((size, "-", one)), ">=", -1) if one.is_integer(1) && limit.is_integer(0) => (size, false),
        _ => return None,
    };
    Some(Walk { list: size.target_of(LIST, "size")?, cursor, steps_back })
}

#[cfg(test)]
mod tests {
    use crate::edit::rewrite::examples::{Example::*, check};

    #[test]
    fn examples() {
        check(&super::RULE, &[
            Proved(
                "static Object f(List<String> a, int n) { List<String> l = new ArrayList<>(a); l.add(null); l.remove(null);
                     for (int i = l.size() - 1; i >= 0; i--) { if (l.get(i).length() > n) { l.remove(i); } } return l; }",
                "static Object f(List<String> a, int n) { List<String> l = new ArrayList<>(a); l.add(null); l.remove(null);
                     l.removeIf(element -> element.length() > n); return l; }",
            ),
            Proved(
                "static Object f(List<Integer> a) { List<Integer> l = new ArrayList<>(a);
                     for (int i = 0; i < l.size(); i++) { Integer x = l.get(i); if (x == null || x < 0) { l.remove(i); i--; } } return l; }",
                "static Object f(List<Integer> a) { List<Integer> l = new ArrayList<>(a); l.removeIf(x -> x == null || x < 0); return l; }",
            ),
            Proved(
                "static Object f(List<String> a) { List<String> l = new ArrayList<>(a); Iterator<String> i = l.iterator();
                     while (i.hasNext()) { String s = i.next(); if (s == null) { i.remove(); } } return l; }",
                "static Object f(List<String> a) { List<String> l = new ArrayList<>(a); l.removeIf(s -> s == null); return l; }",
            ),
            Proved(
                "@java.lang.annotation.Target(java.lang.annotation.ElementType.TYPE_USE) @interface Some { }
                 static Object f(List<String> a) { List<@Some String> l = (new ArrayList<>(a)); Iterator<String> i = l.iterator();
                     while (i.hasNext()) { String s = i.next(); if (s == null) { i.remove(); } } return l; }",
                "@java.lang.annotation.Target(java.lang.annotation.ElementType.TYPE_USE) @interface Some { }
                 static Object f(List<String> a) { List<@Some String> l = (new ArrayList<>(a)); l.removeIf(s -> s == null); return l; }",
            ),
            Unproved(
                "final List<String> l = new ArrayList<>(); void f() { for (Iterator<String> i = l.iterator(); i.hasNext();) { if (i.next().isEmpty()) { i.remove(); } } }",
                "final List<String> l = new ArrayList<>(); void f() { l.removeIf(element -> element.isEmpty()); }",
            ),
            Trap("final List<String> l = new ArrayList<>(); void f() { for (int i = 0; i < l.size(); i++) { if (l.get(i) == null) { l.remove(i); } } }"),
            Trap("final List<String> l = new ArrayList<>(); void f() { for (int i = l.size() - 1; i >= 0; i--) { if (l.get(i) == null && l.size() > 1) { l.remove(i); } } }"),
            Trap("final List<String> l = new ArrayList<>(); void f() { for (int i = l.size() - 1; i >= 0; i--) { if (l.get(i).length() == i) { l.remove(i); } } }"),
            Trap("final List<String> l = new ArrayList<>(); void f() { for (Iterator<String> i = l.iterator(); i.hasNext();) { if (Integer.parseInt(i.next()) > 0) { i.remove(); } } }"),
            Trap("final List<String> l = new ArrayList<>(); void f(int n) { n++; for (Iterator<String> i = l.iterator(); i.hasNext();) { if (i.next().length() > n) { i.remove(); } } }"),
            Trap("final List<String> l = new ArrayList<>(); void f(Set<String> s) { for (Iterator<String> i = l.iterator(); i.hasNext();) { if (!s.add(i.next())) { i.remove(); } } }"),
        ]);
    }
}
