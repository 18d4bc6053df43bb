//! `containsKey` and `get` become one lookup.
//!
//! `merge` and `computeIfAbsent` are not used: they put a new key first in its bucket, where `put` puts it last, and so
//! change the order in which a `HashMap` iterates.

use super::locals;
use crate::edit::rewrite::{Code, Draft, MAP, Rewrite, Rule, STRING, is_sound_key};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "single-lookup",
    why: "Looks the key up once instead of twice. Neither the map nor the key changes in between, and no null value is \
          mistaken for a missing key.",
    cues: &["containsKey"],
    find,
};

/// `map.containsKey(key)`, perhaps under a `!`.
struct KeyTest<'a> {
    call: Code<'a>,
    whole: Code<'a>,
    map: Code<'a>,
    key: Code<'a>,
}

fn find(code: Code) -> Option<Rewrite> {
    let call = code.call_of(MAP, "containsKey")?;
    let whole = code.parent_of(UNARY_EXPRESSION).unwrap_or(code);
    let test = KeyTest { call: code, whole, map: call.target()?, key: call.arguments[0] };
    let is_plain = test.map.has_plain_lookups()? & test.key.steady_query()?.proved & test.map.query()?.proved;
    let attempt = |write: for<'a> fn(&mut Draft<'a>, &KeyTest<'a>) -> Option<()>| {
        let mut draft = Draft::new(&RULE, code);
        draft.needs(is_plain && is_sound_key(test.key.ty()?));
        write(&mut draft, &test)?;
        draft.finish()
    };
    attempt(with_default).or_else(|| attempt(with_local))
}

impl<'a> KeyTest<'a> {
    fn is_call(&self, code: Code<'a>, name: &str) -> bool {
        let call = code.call_of(MAP, name);
        call.is_some_and(|it| it.is_made_on(self.map) && it.arguments[0].is_same_as(self.key))
    }

    /// The `if` or `?:` that this test alone decides.
    fn choice(&self) -> Option<Code<'a>> {
        self.whole.wrapped().parent().filter(|it| it.is(IF_STATEMENT) || it.is(TERNARY_EXPRESSION))
    }

    /// The `put` of `if (!map.containsKey(key)) { map.put(key, value); }`.
    fn filling(&self) -> Option<Code<'a>> {
        let choice = self.choice().filter(|it| self.whole != self.call && it.field("alternative").is_none())?;
        let put = choice.field("consequence")?.of(BLOCK)?.only_child()?.only_child()?;
        Some(put).filter(|&it| it.is_statement() && self.is_call(it, "put"))
    }
}

/// A choice between the value and a plain default is `getOrDefault`, which also keeps null values.
fn with_default<'a>(draft: &mut Draft<'a>, test: &KeyTest<'a>) -> Option<()> {
    let choice = test.choice().filter(|it| it.facts().release >= 8)?;
    let returned = |branch: Code<'a>| match branch.statements()[..] {
        [only] if choice.is(IF_STATEMENT) => only.of(RETURN_STATEMENT)?.only_child(),
        _ => Some(branch.bare()),
    };
    let other = choice.field("alternative").or_else(|| choice.next_statement())?;
    let (first, second) = (returned(choice.field("consequence")?)?, returned(other)?);
    let (get, default) = if test.whole == test.call { (first, second) } else { (second, first) };
    let (value, fallback) = (get.ty().filter(|_| test.is_call(get, "get"))?, default.ty()?);
    let is_unboxed = |parent: Code| match parent.kind() {
        VARIABLE_DECLARATOR => parent.declared_local().is_some_and(|it| it.ty().is_primitive()),
        RETURN_STATEMENT => parent.routine().and_then(|it| it.field("type")).is_some_and(Code::is_primitive),
        _ => matches!(parent.operator(), Some("+" | "-" | "*")) && !parent.has_type(STRING),
    };
    let fits = fallback.text == value.text
        || value.unboxed() == Some(&fallback.erased)
            && (choice.is(IF_STATEMENT) || is_unboxed(choice.wrapped().parent()?));
    if !fits || default.constant().is_none() && default.local().is_none() {
        return None;
    }
    let lookup = format!("{}.getOrDefault({}, {default})", test.map, test.key);
    if choice.is(IF_STATEMENT) {
        draft.replace_range(choice.start()..other.end(), format!("return {lookup};"));
    } else {
        draft.replace(choice.wrapped(), lookup);
    }
    Some(())
}

/// The value goes in a local, and null stands for a missing key.
fn with_local<'a>(draft: &mut Draft<'a>, test: &KeyTest<'a>) -> Option<()> {
    let statement = test.call.statement().filter(|&it| test.call.is_unconditional_in(it))?;
    let (block, put) = (statement.parent()?, test.filling());
    test.call.earlier_in(statement).iter().all(|it| it.is_inert()).then_some(())?;
    let mut gets = Vec::new();
    for get in block.descendants().filter(|&it| it.start() > test.call.end() && test.is_call(it, "get")) {
        let is_present =
            put.map_or_else(|| get.conditions().contains(&(test.call, true)), |_| get.start() > statement.end());
        let since = put.map_or(test.call.end(), |_| statement.end());
        let passed = get.earlier_in(block).into_iter().filter(|it| it.end() > since);
        let repeated = get.repeaters().into_iter().filter(|&it| block.contains(it));
        let is_same = test.call.invariance(&passed.chain(repeated).collect::<Vec<_>>());
        if let Some(proved) =
            is_same.filter(|_| is_present && get.routine() == statement.routine() && !get.is_statement())
        {
            draft.needs(proved);
            gets.push(get);
        }
    }
    // Where the map could hold null, the original must be one that fails on it.
    let first = *gets.first()?;
    let has_no_null = test.map.variable().is_some_and(|it| it.holds_no_null());
    let is_sum = first.parent().is_some_and(|it| {
        it.is(BINARY_EXPRESSION) && it.has_type(first.ty().and_then(|ty| ty.unboxed()).unwrap_or_default())
    });
    draft.needs(Some(has_no_null).filter(|_| has_no_null || is_sum || first.receiver_of().is_some())?);

    let declared =
        locals::movable_declaration(first).filter(|(local, _)| !local.ty().is_primitive() && !local.is_captured());
    let name = match declared {
        Some((local, declaration)) => {
            draft.remove(declaration)?;
            draft.claim(local);
            gets.remove(0);
            local.name().to_owned()
        }
        None => draft.local(if is_sum { &["count", "previous"] } else { &["value", "existing"] }),
    };
    let (ty, modifier) =
        (draft.type_name(test.map.type_argument(1)?)?, if put.is_some() { "" } else { draft.final_() });
    draft.insert_before(statement, format!("{modifier}{ty} {name} = {}.get({});", test.map, test.key))?;
    draft.replace_with_comparison(
        test.whole,
        format!("{name} {} null", if test.whole == test.call { "!=" } else { "==" }),
    );
    if let Some(put) = put {
        let value = put.call()?.arguments[1];
        draft.needs(test.call.invariance(&[value])?);
        draft.replace(put.parent()?, format!("{name} = {value};\n{}.put({}, {name});", test.map, test.key));
    }
    for get in gets {
        draft.replace(get, &name);
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use crate::edit::rewrite::examples::{Example::*, check};

    #[test]
    fn examples() {
        check(&super::RULE, &[
            Proved(
                "static Object f(String[] a) { Map<String, Integer> m = new HashMap<>();
                     for (String s : a) { if (m.containsKey(s)) { m.put(s, m.get(s) + 1); } else { m.put(s, 1); } } return m; }",
                "static Object f(String[] a) { Map<String, Integer> m = new HashMap<>();
                     for (String s : a) { Integer count = m.get(s); if (count != null) { m.put(s, count + 1); } else { m.put(s, 1); } } return m; }",
            ),
            Proved(
                "static Object f(int[] a) { Map<Integer, List<Integer>> m = new HashMap<>();
                     for (int x : a) { if (!m.containsKey(x)) { m.put(x, new ArrayList<>()); } m.get(x).add(x); } return m; }",
                "static Object f(int[] a) { Map<Integer, List<Integer>> m = new HashMap<>();
                     for (int x : a) { List<Integer> value = m.get(x); if (value == null) { value = new ArrayList<>(); m.put(x, value); } value.add(x); } return m; }",
            ),
            Proved(
                r#"private static final Map<String, String> M = new HashMap<>(); static { fill(M); } static void fill(Map<String, String> m) { m.put("a", "b"); }
                   static int f(String k) { if (!M.containsKey(k)) { return 0; } String v = M.get(k); return v.length(); }"#,
                r#"private static final Map<String, String> M = new HashMap<>(); static { fill(M); } static void fill(Map<String, String> m) { m.put("a", "b"); }
                   static int f(String k) { String v = M.get(k); if (v == null) { return 0; } return v.length(); }"#,
            ),
            Proved(
                r#"static String f(Map<String, String> a, String k) { Map<String, String> m = new HashMap<>(a); if (m.containsKey(k)) { return m.get(k); } return "-"; }"#,
                r#"static String f(Map<String, String> a, String k) { Map<String, String> m = new HashMap<>(a); return m.getOrDefault(k, "-"); }"#,
            ),
            Unproved(
                "int f(SortedMap<String, Integer> m, String k) { return (m.containsKey(k) ? m.get(k) : 0) + 1; }",
                "int f(SortedMap<String, Integer> m, String k) { return m.getOrDefault(k, 0) + 1; }",
            ),
            Trap("final Map<String, String> m = new HashMap<>(); int f(String k) { if (m.containsKey(k) && m.remove(k) != k) { return m.get(k).length(); } return 0; }"),
            Trap("final Map<String, String> m = new HashMap<>(); void f(String k) { if (m.containsKey(k)) { System.out.print(m.get(k)); } }"),
            Trap("boolean f(SortedMap<String, Integer> m, String k, Integer o) { return (m.containsKey(k) ? m.get(k) : 0) == o; }"),
            Trap("final Map<String, String> m = new HashMap<>(); int f(String k) { if (m.containsKey(k)) { m.put(k, k); return m.get(k).length(); } return 0; }"),
            Trap("final Map<String, String> m = new HashMap<>(); int f(String k) { if (m.containsKey(k)) { k += 1; return m.get(k).length(); } return 0; }"),
            Trap("final Map<String, String> m = new HashMap<>(); int f(String k) { if (k != null && m.containsKey(k)) { return m.get(k).length(); } return 0; }"),
            Trap("int f(java.util.concurrent.ConcurrentMap<String, String> m, String k) { if (m.containsKey(k)) { return m.get(k).length(); } return 0; }"),
        ]);
    }
}
