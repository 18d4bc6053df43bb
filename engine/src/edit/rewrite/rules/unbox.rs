//! `Long sum` becomes `long sum`, and `Integer.valueOf(s)` that is unboxed at once becomes `Integer.parseInt(s)`.

use crate::edit::rewrite::{Call, Code, Draft, Rewrite, Rule, STRING};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "unbox",
    why: "Keeps a number primitive. It is never null or compared by identity, and every call keeps its overload.",
    cues: &["Integer", "Long", "Double", "Float", "Short", "Byte", "Character", "Boolean"],
    find: |code| variable(code).or_else(|| parse(code)),
};

fn variable(code: Code) -> Option<Rewrite> {
    let local = code.of(LOCAL_VARIABLE_DECLARATION)?.field("declarator")?.declared_local()?;
    let primitive = local.ty().unboxed().filter(|_| code.fields("declarator").len() == 1)?;
    let mut draft = Draft::new(&RULE, code);
    draft.replace(code.field("type").filter(|it| it.text() != "var")?, primitive);

    let writes = local.writes();
    let assigned = writes.iter().filter(|it| it.operator() == Some("=")).filter_map(|it| it.field("right"));
    for value in local.initialiser().into_iter().chain(assigned) {
        match boxing(value) {
            Some(call) => draft.replace(value, without_box(&call)?),
            None if value.ty()?.is_primitive() => {}
            None => return None,
        }
    }
    for name in local.uses() {
        match (name.written_by(), name.receiver_of()) {
            (Some(write), _) if write.is_statement() || write.has_parent(FOR_STATEMENT) || is_unboxed(write) => {}
            (None, Some(call)) if call.name() == format!("{primitive}Value") => {
                draft.replace(call.code, name.to_string())
            }
            (None, None) if is_unboxed(name) || is_boxed_alike(name) => {}
            _ => return None,
        }
    }
    // A box that is made once and handed on would only be made later.
    draft.claim(local);
    draft.finish().filter(|_| !writes.is_empty() || local.uses().into_iter().all(is_unboxed))
}

fn parse(code: Code) -> Option<Rewrite> {
    let call = boxing(code).filter(|it| it.method.parameters == [STRING])?;
    let primitive = code.ty()?.unboxed()?;
    let unboxing = code.receiver_of().filter(|it| it.name() == format!("{primitive}Value")).map(|it| it.code);
    let mut draft = Draft::new(&RULE, code);
    draft.replace(unboxing.or(is_unboxed(code).then_some(code))?, without_box(&call)?);
    draft.finish()
}

/// `Integer.valueOf(x)` or `new Integer(x)`.
fn boxing(code: Code<'_>) -> Option<Call<'_>> {
    let call = code.call().filter(|it| it.name() == "<init>" || it.name() == "valueOf" && it.is_plainly_static())?;
    (call.arguments.len() == 1 && code.ty()?.unboxed().is_some() && code.has_type(&call.method.owner)).then_some(call)
}

fn without_box(call: &Call) -> Option<String> {
    let (argument, primitive) = (call.arguments[0], call.code.ty()?.unboxed()?);
    if argument.has_type(primitive) {
        return Some(argument.to_string());
    }
    let wrapper = call.receiver.or(call.code.field("type")).filter(|_| call.method.parameters == [STRING])?;
    Some(format!("{wrapper}.parse{}{}({argument})", primitive[..1].to_uppercase(), &primitive[1..]))
}

/// Whether the place of a box takes only its primitive value, or its text.
fn is_unboxed(code: Code) -> bool {
    let value = code.wrapped();
    let Some(parent) = value.parent() else { return false };
    match (parent.kind(), parent.sides()) {
        (BINARY_EXPRESSION, Some((left, "==" | "!=", right))) => left.is_primitive() || right.is_primitive(),
        (ASSIGNMENT_EXPRESSION, Some((left, "=", _))) => left.is_primitive(),
        (BINARY_EXPRESSION | ASSIGNMENT_EXPRESSION | UNARY_EXPRESSION | ARRAY_ACCESS | DIMENSIONS_EXPR, _) => true,
        (IF_STATEMENT | WHILE_STATEMENT | DO_STATEMENT | FOR_STATEMENT | TERNARY_EXPRESSION, _) => {
            parent.field("condition") == Some(value)
        }
        (CAST_EXPRESSION, _) => parent.is_primitive(),
        (VARIABLE_DECLARATOR, _) => {
            parent.parent().and_then(|it| it.field("type")).is_some_and(|it| it.text() != "var" && it.is_primitive())
        }
        (RETURN_STATEMENT, _) => parent.routine().and_then(|it| it.field("type")).is_some_and(Code::is_primitive),
        _ => code.argument_of().is_some_and(|(call, position)| {
            !call.method.varargs
                && call
                    .method
                    .parameters
                    .get(position)
                    .is_some_and(|it| !it.contains('.') && it.starts_with(char::is_lowercase))
        }),
    }
}

/// Whether a primitive in this place is boxed again, with no other overload to go to.
fn is_boxed_alike(code: Code) -> bool {
    let is_returned = code.has_parent(RETURN_STATEMENT) && code.routine().is_some_and(|it| it.is(METHOD_DECLARATION));
    let is_stored = code.argument_of().is_some_and(|(call, _)| {
        let is_jdk = call.receiver.and_then(Code::ty).is_some_and(|ty| ty.erased.starts_with("java.util."));
        is_jdk
            && (call.is("java.util.Map", "put") || call.is("java.util.Collection", "add") && call.arguments.len() == 1)
    });
    is_returned || is_stored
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
                    "static Long f(int[] all, List<Long> out) {
                         Long sum = 0L; for (int x : all) { sum += x; } out.add(sum); return sum;
                     }",
                    "static Long f(int[] all, List<Long> out) {
                         long sum = 0L; for (int x : all) { sum += x; } out.add(sum); return sum;
                     }",
                ),
                Proved(
                    "static int f(int n) {
                         int s = 0; for (Integer i = Integer.valueOf(0); i < n; i++) { s += i.intValue(); } return s;
                     }",
                    "static int f(int n) { int s = 0; for (int i = 0; i < n; i++) { s += i; } return s; }",
                ),
                Proved(
                    "static double f(String s) {
                         int i = Integer.valueOf(s); return i + Double.valueOf(s).doubleValue();
                     }",
                    "static double f(String s) { int i = Integer.parseInt(s); return i + Double.parseDouble(s); }",
                ),
                Trap("int f(int n) { Integer best = null; if (n > 0) { best = n; } return best; }"),
                Trap("int f(Map<String, Integer> m) { Integer n = m.get(null); n++; return n; }"),
                Trap("boolean f(Integer other) { Integer n = 0; n += 1000; return n == other; }"),
                Trap("void f(List<Integer> all) { Integer n = 0; n++; all.remove(n); }"),
                Trap("Object f(boolean b) { Integer n = 0; n++; return b ? n : null; }"),
                Trap(
                    "Integer f(List<Integer> all, String s) {
                         all.remove(Integer.valueOf(s)); return Integer.valueOf(s);
                     }",
                ),
            ],
        );
    }
}
