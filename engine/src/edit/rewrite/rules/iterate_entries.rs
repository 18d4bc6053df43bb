//! A loop over a map's keys that looks up each one runs over its entries.

use crate::edit::rewrite::{Code, Draft, Loop, MAP, Rewrite, Rule};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "iterate-entries",
    why: "Takes each value from its entry instead of looking it up. Entries come in the order of the keys, and the \
          loop does not change the map.",
    cues: &["keySet"],
    find,
};

fn find(code: Code) -> Option<Rewrite> {
    let around = Loop::of(code)?;
    let (key, keys) = around.each().filter(|(key, _)| key.writes().is_empty())?;
    let map = keys.target_of(MAP, "keySet")?;
    let (key_type, value_type) = (map.type_argument(0)?, map.type_argument(1)?);
    let lookup = |name: Code<'_>| {
        let (call, _) = name.argument_of().filter(|(call, _)| call.is(MAP, "get"))?;
        (call.is_made_on(map) && name.routine() == code.routine()).then_some(call.code.range())
    };
    let lookups: Vec<_> = key.uses().into_iter().filter_map(lookup).collect();
    if lookups.is_empty() || key.ty().is_primitive() && key_type.unboxed() != Some(&key.ty().erased) {
        return None;
    }

    let mut draft = Draft::new(&RULE, code);
    draft.needs(keys.invariance(&[around.body])? & map.has_plain_lookups()?);
    let (entry, declared) = (draft.local(&["entry", "mapping"]), code.field("type")?);
    let arguments = [draft.type_name(key_type)?, draft.type_name(value_type)?].join(", ");
    if declared.text() != "var" {
        let class = draft.import(MAP);
        draft.replace(declared, format!("{class}.Entry<{arguments}>"));
    }
    draft.replace(code.field("name")?, &entry);
    draft.replace(keys.field("name")?, "entrySet");
    // Unboxing a null key has to fail as it did.
    if key.uses().len() > lookups.len() || key.ty().is_primitive() {
        let modifier = if code.has_modifier("final") { "final " } else { "" };
        let first = *around.body.of(BLOCK)?.statements().first()?;
        draft.insert_before(first, format!("{modifier}{} {} = {entry}.getKey();", declared.text(), key.name()))?;
    }
    for lookup in lookups {
        draft.replace_range(lookup, format!("{entry}.getValue()"));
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
                "static String f(Map<String, Integer> given) { Map<String, Integer> m = new HashMap<>(given); StringBuilder b = new StringBuilder();
                     for (String k : m.keySet()) { b.append(k).append(m.get(k)); } return b.toString(); }",
                "static String f(Map<String, Integer> given) { Map<String, Integer> m = new HashMap<>(given); StringBuilder b = new StringBuilder();
                     for (Map.Entry<String, Integer> entry : m.entrySet()) { String k = entry.getKey(); b.append(k).append(entry.getValue()); }
                     return b.toString(); }",
            ),
            Unproved(
                "int f(SortedMap<String, Integer> m) { int n = 0; for (final String k : m.keySet()) n += m.get(k); return n; }",
                "int f(SortedMap<String, Integer> m) { int n = 0; for (final Map.Entry<String, Integer> entry : m.entrySet()) n += entry.getValue(); return n; }",
            ),
            Trap("void f(SortedMap<String, Integer> m) { for (String k : m.keySet()) { m.put(k, 1); m.get(k).intValue(); } }"),
            Trap("void f(SortedMap<String, Integer> m) { for (String k : m.keySet()) { k += 1; m.get(k).intValue(); } }"),
            Trap("void f(SortedMap<String, Integer> m, SortedMap<String, Integer> o) { for (String k : m.keySet()) { o.get(k).intValue(); } }"),
            Trap("void f(SortedMap<Integer, Integer> m) { for (long k : m.keySet()) { m.get(k).intValue(); } }"),
            Trap("final Map<String, Integer> m = new LinkedHashMap<>(8, 1, true); void f() { for (String k : m.keySet()) { m.get(k).intValue(); } }"),
        ]);
    }
}
