//! `return Objects.hash(a, b);` adds up the same hash without an array or boxes.

use crate::edit::rewrite::{Code, Draft, OBJECTS, Rewrite, Rule};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "inline-hash",
    why: "Computes the very hash that `Objects.hash` specifies, without putting the values in boxes and an array.",
    cues: &["hash("],
    find,
};

fn find(code: Code) -> Option<Rewrite> {
    let result = code.of(RETURN_STATEMENT).filter(|it| it.block().is_some())?.only_child()?;
    let values = result.static_call_of(OBJECTS, "hash")?.arguments;
    // A lone argument may be the array itself.
    if values.len() < 2 || values.iter().any(|it| it.query().is_none()) {
        return None;
    }

    let mut draft = Draft::new(&RULE, code);
    let hashes: Vec<String> = values.iter().map(|&it| hash_of(&mut draft, it)).collect::<Option<_>>()?;
    let [first, middle @ .., last] = &hashes[..] else { return None };
    let sum = draft.local(&["result", "hash"]);
    let steps: String = middle.iter().map(|hash| format!("{sum} = 31 * {sum} + {hash};\n")).collect();
    draft.replace(code, format!("int {sum} = 31 + {first};\n{steps}return 31 * {sum} + {last};"));
    // Each `hashCode` now runs before the later values are read.
    let is_unaffected = |value: &Code| value.is_inert() && !value.effects().reads;
    draft.needs(values.iter().skip_while(|it| it.has_value_type()).skip(1).all(is_unaffected));
    draft.finish()
}

fn hash_of(draft: &mut Draft, value: Code) -> Option<String> {
    let class = match value.ty()?.erased.as_str() {
        "int" | "short" | "char" | "byte" => return Some(value.operand()),
        _ if !value.is_primitive() => OBJECTS,
        // The boxes have had a static `hashCode` only since Java 8.
        _ if value.facts().release < 8 => return None,
        "long" => "java.lang.Long",
        "float" => "java.lang.Float",
        "double" => "java.lang.Double",
        _ => "java.lang.Boolean",
    };
    Some(format!("{}.hashCode({value})", draft.import(class)))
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
                    "static int f(String s, int n, boolean on) { return Objects.hash(n & 7, s, on, (long) -n, n / 2.0); }",
                    "static int f(String s, int n, boolean on) {
                         int result = 31 + (n & 7);
                         result = 31 * result + Objects.hashCode(s);
                         result = 31 * result + Boolean.hashCode(on);
                         result = 31 * result + Long.hashCode((long) -n);
                         return 31 * result + Double.hashCode(n / 2.0);
                     }",
                ),
                Unproved(
                    "Object a; int b; int f() { return Objects.hash(a, b); }",
                    "Object a; int b; int f() { int result = 31 + Objects.hashCode(a); return 31 * result + b; }",
                ),
                Trap("int f(Object[] all) { return Objects.hash(all); }"),
                Trap("int f(List<Integer> all) { return Objects.hash(all, all.remove(0)); }"),
            ],
        );
    }
}
