//! A collection that never leaves its method gets the class that suits what is done with it.

use super::locals::{self, rename_class};
use crate::edit::rewrite::{
    ARRAY_LIST, Call, Code, Draft, HASH_SET, Loop, Rewrite, Rule, SET, Variable, hashing, is_among,
};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "better-collection",
    why: "Uses a collection that is faster at these operations and gives them the same results. No other code ever \
          sees the collection.",
    cues: &["new LinkedList", "new ArrayList", "new Stack", "new HashSet", "new HashMap"],
    find,
};

const LINKED_LIST: &str = "java.util.LinkedList";
const STACK: &str = "java.util.Stack";

/// `Type local = new Class<>(...)`, and the calls on it.
struct LocalCollection<'a> {
    creation: Code<'a>,
    class: &'a str,
    local: Variable<'a>,
    declaration: Code<'a>,
    calls: Vec<Call<'a>>,
}

fn find(code: Code) -> Option<Rewrite> {
    let class = code.of(OBJECT_CREATION_EXPRESSION)?.created_class()?;
    let (local, declaration) = locals::initialised_by(code).filter(|(local, _)| local.is_private())?;

    let collection = LocalCollection { creation: code, class, local, declaration, calls: local.calls() };
    let choices: [for<'a> fn(&mut Draft<'a>, &LocalCollection<'a>) -> Option<()>; 5] =
        [hash_set, deque, array_list, enum_map, bit_set];
    choices.iter().find_map(|choose| {
        let mut draft = Draft::new(&RULE, code);
        choose(&mut draft, &collection)?;
        draft.claim(local);
        draft.finish()
    })
}

impl LocalCollection<'_> {
    /// Whether it starts empty and is used only in calls of `methods`, each with at most `arguments` arguments.
    fn is_only_asked(&self, methods: &str, arguments: usize) -> bool {
        self.creation.call().is_some_and(|it| it.arguments.is_empty())
            && self.calls.len() == self.local.uses().len()
            && self.calls.iter().all(|it| it.is_named(methods) && it.arguments.len() <= arguments)
    }

    fn is_repeatedly_asked(&self, methods: &str) -> bool {
        let is_repeated = |call: &Call| Loop::around(call.code).any(|it| !it.code.contains(self.declaration));
        self.calls.iter().any(|it| it.is_named(methods) && is_repeated(it))
    }

    /// Changes the class, and the declared type too unless it is one of `kept`.
    fn becomes(&self, draft: &mut Draft, interface: &str, class: &str, kept: &str) -> Option<()> {
        if !is_among(self.local.ty().erased.trim_start_matches("java.util."), kept) {
            rename_class(draft, self.declaration, interface)?;
        }
        rename_class(draft, self.creation, class)
    }

    /// Whether a test has just shown that there is an element for `call` to take.
    fn is_guarded(&self, call: &Call) -> bool {
        let is_on_it = |code: Code, names: &str| {
            code.call().is_some_and(|it| it.is_named(names) && it.target().and_then(Code::local) == Some(self.local))
        };
        call.code.conditions().into_iter().any(|(test, holds)| {
            let has_some = match test.sides() {
                Some((size, ">" | "!=", zero)) => holds && is_on_it(size, "size") && zero.is_integer(0),
                _ => !holds && is_on_it(test, "isEmpty empty"),
            };
            let inner_loop = Loop::around(call.code).filter(|it| !it.code.contains(test)).last();
            let end = inner_loop.map_or(call.code.start(), |it| it.code.end());
            let takes = |it: &Call| it.is_named("pop remove clear") && (test.end()..end).contains(&it.code.start());
            has_some && !self.calls.iter().any(takes)
        })
    }
}

/// A list that only remembers what has been seen becomes a `HashSet`.
fn hash_set<'a>(draft: &mut Draft<'a>, list: &LocalCollection<'a>) -> Option<()> {
    let ignores_answer = list.calls.iter().all(|it| it.name() != "add" || it.code.is_statement());
    let fits = [ARRAY_LIST, LINKED_LIST].contains(&list.class) && list.is_only_asked("add contains isEmpty clear", 1);
    (fits && ignores_answer && list.is_repeatedly_asked("contains") && list.local.grows_with_its_searches())
        .then_some(())?;
    for argument in list.calls.iter().flat_map(|it| &it.arguments) {
        draft.needs(hashing(argument.ty()?)?);
    }
    list.becomes(draft, SET, HASH_SET, "Collection")
}

/// A list that is used as a queue or a stack becomes an `ArrayDeque`.
fn deque<'a>(draft: &mut Draft<'a>, queue: &LocalCollection<'a>) -> Option<()> {
    let (adds, takes) = match queue.class {
        LINKED_LIST if !queue.local.ty().is("java.util.List") => (
            "add addFirst addLast offer offerFirst offerLast push",
            "element getFirst getLast peek peekFirst peekLast poll pollFirst pollLast pop remove removeFirst removeLast",
        ),
        ARRAY_LIST | LINKED_LIST => ("add", "remove"),
        STACK if queue.local.ty().is(STACK) => ("push", "peek pop"),
        _ => return None,
    };
    let fits = queue.is_only_asked(&format!("{adds} {takes} clear empty isEmpty size"), 1);
    (fits && queue.is_repeatedly_asked(takes)).then_some(())?;
    for call in &queue.calls {
        match (call.name(), &call.arguments[..]) {
            ("empty", _) => draft.replace(call.code.field("name")?, "isEmpty"),
            ("push", _) if !call.code.is_statement() => return None,
            (name, [element]) if is_among(name, adds) => draft.needs(may_hold(*element)?),
            // An empty list or stack fails in its own way.
            ("remove", [index])
                if index.is_integer(0) && call.method.parameters == ["int"] && queue.is_guarded(call) =>
            {
                draft.replace(call.code.field("arguments")?, "()");
            }
            ("peek" | "pop", _) if queue.class == STACK && !queue.is_guarded(call) => return None,
            (_, []) => {}
            _ => return None,
        }
    }
    // A method that tests what it takes for null may be using null as a marker.
    let taken = queue.calls.iter().filter(|it| it.is_named(takes));
    let is_tested = taken.flat_map(|it| locals::mentions(it.code)).any(locals::is_tested_for_null);
    let is_full = queue.calls.iter().flat_map(|it| &it.arguments).all(|it| it.is_non_null());
    queue.becomes(draft, "java.util.Deque", "java.util.ArrayDeque", "Queue Deque").filter(|_| is_full || !is_tested)
}

/// Whether an element is certainly not null, which an `ArrayDeque` refuses; `None` where null looks likely.
fn may_hold(element: Code) -> Option<bool> {
    let is_tested = |(test, holds): (Code<'_>, bool)| {
        test.sides().is_some_and(|(left, operator, right)| {
            left.text() == element.text() && right.is(NULL_LITERAL) && holds == (operator == "!=")
        })
    };
    let is_link = element.is(FIELD_ACCESS) || element.is(NULL_LITERAL) || element.is(METHOD_INVOCATION);
    (element.is_non_null() || !is_link || element.conditions().into_iter().any(is_tested))
        .then(|| element.is_non_null())
}

/// A linked list that is only appended to and read becomes an `ArrayList`.
fn array_list<'a>(draft: &mut Draft<'a>, list: &LocalCollection<'a>) -> Option<()> {
    let is_cheap = |call: &Call| match call.name() {
        // The two iterators notice a change in different ways.
        "add" | "addAll" | "clear" => {
            let mut sources = Loop::around(call.code).filter_map(Loop::each);
            call.arguments.len() < 2 && sources.all(|(_, source)| source.local() != Some(list.local))
        }
        // Before Java 9, a negative index into an `ArrayList` throws a subclass.
        "get" | "set" => list.creation.facts().jdk >= 9,
        name => is_among(name, "contains indexOf isEmpty size sort stream toArray toString"),
    };
    (list.class == LINKED_LIST && list.calls.iter().all(is_cheap)).then_some(())?;
    list.becomes(draft, "java.util.List", ARRAY_LIST, "Collection List")
}

/// A map of enum constants that is never iterated becomes an `EnumMap`.
fn enum_map<'a>(draft: &mut Draft<'a>, map: &LocalCollection<'a>) -> Option<()> {
    let key = map.creation.type_argument(0).filter(|it| it.is_enum && map.class == "java.util.HashMap")?;
    map.is_only_asked("clear containsKey get getOrDefault isEmpty put remove size", 2).then_some(())?;
    draft.needs(map.calls.iter().all(|it| it.name() != "put" || it.arguments[0].is_non_null()));
    let key = draft.type_name(key)?;
    draft.replace(map.creation.field("arguments")?, format!("({key}.class)"));
    map.becomes(draft, "java.util.Map", "java.util.EnumMap", "Map")
}

/// A set of `char` values that is never iterated becomes a `BitSet`. Integers could be negative, or far too large.
fn bit_set<'a>(draft: &mut Draft<'a>, set: &LocalCollection<'a>) -> Option<()> {
    (set.class == HASH_SET
        && set.is_only_asked("add contains isEmpty size", 1)
        && set.is_repeatedly_asked("add contains"))
    .then_some(())?;
    for call in &set.calls {
        let name = match call.name() {
            _ if !call.arguments.iter().all(|it| it.has_type("char")) => return None,
            "add" => call.code.is_statement().then_some("set")?,
            "contains" => "get",
            "size" => "cardinality",
            other => other,
        };
        draft.replace(call.code.field("name")?, name);
    }
    let class = draft.import("java.util.BitSet");
    draft.replace(set.declaration.field("type")?, &class);
    draft.replace(set.creation, format!("new {class}()"));
    Some(())
}

#[cfg(test)]
mod tests {
    use crate::edit::rewrite::examples::{Example::*, check};

    #[test]
    fn examples() {
        check(&super::RULE, &[
            Proved(
                "static int f(String[] a) { List<String> seen = new ArrayList<>(); int n = 0; for (String s : a) { if (seen.contains(s)) { n++; } seen.add(s); } return n; }",
                "static int f(String[] a) { Set<String> seen = new HashSet<>(); int n = 0; for (String s : a) { if (seen.contains(s)) { n++; } seen.add(s); } return n; }",
            ),
            Proved(
                "static int f(int n) { List<Integer> q = new ArrayList<>(); q.add(n); int t = 0;
                     while (!q.isEmpty()) { int x = q.remove(0); t = t * 3 + x; if (x > 0) { q.add(x - 1); q.add(x - 2); } } return t; }",
                "static int f(int n) { Deque<Integer> q = new ArrayDeque<>(); q.add(n); int t = 0;
                     while (!q.isEmpty()) { int x = q.remove(); t = t * 3 + x; if (x > 0) { q.add(x - 1); q.add(x - 2); } } return t; }",
            ),
            Proved(
                "static int f(char[] a) { Stack<Character> s = new Stack<>();
                     for (char c : a) { if (!s.empty() && s.peek() == c) { s.pop(); } else { s.push(c); } } return s.size(); }",
                "static int f(char[] a) { Deque<Character> s = new ArrayDeque<>();
                     for (char c : a) { if (!s.isEmpty() && s.peek() == c) { s.pop(); } else { s.push(c); } } return s.size(); }",
            ),
            Proved(
                "static String f(List<String> a, int i) { LinkedList<String> l = new LinkedList<>(a); l.add(\"x\"); return l.get(i); }",
                "static String f(List<String> a, int i) { List<String> l = new ArrayList<>(a); l.add(\"x\"); return l.get(i); }",
            ),
            Proved(
                "static int f(char[] a) { Set<Character> s = new HashSet<>(); for (char c : a) { s.add(c); } return s.contains('a') ? s.size() : -1; }",
                "static int f(char[] a) { BitSet s = new BitSet(); for (char c : a) { s.set(c); } return s.get('a') ? s.cardinality() : -1; }",
            ),
            Unproved(
                "Object f(RoundingMode a, RoundingMode b) { Map<RoundingMode, Integer> m = new HashMap<>(); m.put(a, 1); return m.get(b); }",
                "Object f(RoundingMode a, RoundingMode b) { Map<RoundingMode, Integer> m = new EnumMap<>(RoundingMode.class); m.put(a, 1); return m.get(b); }",
            ),
            Trap("Object f(List<String> a) { List<String> l = new LinkedList<>(a); return l; }"),
            Trap("int f(char[] a) { Stack<Character> s = new Stack<>(); for (char c : a) { if (c == '(') { s.push(c); } else { s.pop(); } } return s.size(); }"),
            Trap("void f(char[] a) { Stack<Character> s = new Stack<>(); s.push('a'); while (!s.empty()) { s.pop(); s.pop(); } }"),
            Trap("String f(char[] a) { Stack<Character> s = new Stack<>(); for (char c : a) { s.push(c); if (!s.empty()) { s.peek(); } } return \"\" + s; }"),
            Trap("class N { N next; } void f(N n) { Queue<N> q = new LinkedList<>(); q.add(n); while (!q.isEmpty()) { N m = q.poll(); if (m != null) { q.add(m.next); } } }"),
            Trap("int f(int[] a) { Set<Integer> s = new HashSet<>(); for (int x : a) { s.add(x); } return s.size(); }"),
            Trap("int f(String[] a) { List<String> l = new ArrayList<>(); for (String s : a) { if (l.contains(s)) { l.add(s); } } return l.size(); }"),
        ]);
    }
}
