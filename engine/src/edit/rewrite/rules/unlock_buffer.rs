//! A `StringBuffer` or `StringWriter` that never leaves its method becomes a `StringBuilder`.

use super::locals;
use crate::edit::rewrite::{BUILDER, Call, Code, Draft, Rewrite, Rule, STRING};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "unlock-buffer",
    why: "Gathers text in a `StringBuilder`, which takes no lock. No other thread can reach the buffer, since it never \
          leaves the method.",
    cues: &["StringBuffer", "StringWriter"],
    find,
};

const BUFFER: &str = "java.lang.StringBuffer";
pub const STRING_WRITER: &str = "java.io.StringWriter";
/// What a buffer and a builder do alike.
const SHARED: &str = "append appendCodePoint charAt delete deleteCharAt ensureCapacity getChars indexOf insert isEmpty \
    lastIndexOf length replace reverse setCharAt setLength substring toString";

pub fn find(code: Code) -> Option<Rewrite> {
    let class =
        code.of(OBJECT_CREATION_EXPRESSION)?.created_class().filter(|it| [BUFFER, STRING_WRITER].contains(it))?;
    let (local, declaration) = locals::initialised_by(code).filter(|(it, _)| it.ty().is(class) && !it.is_captured())?;
    let mut draft = Draft::new(&RULE, code);
    let builder = draft.import(BUILDER);
    if class == STRING_WRITER && !has_valid_size(code) {
        return None;
    }
    for mention in local.uses() {
        let mut end = mention;
        while let Some(call) = end.receiver_of().filter(|_| end.has_type(class)) {
            let has_twin = if class == BUFFER { call.is_named(SHARED) } else { redirect(&mut draft, &call) };
            has_twin.then_some(())?;
            end = call.code;
        }
        let is_concatenated = end.parent_of(BINARY_EXPRESSION).is_some_and(|it| it.has_type(STRING));
        (!end.has_type(class) || end.is_statement() || is_concatenated).then_some(())?;
    }
    for ty in [declaration.field("type")?, code.field("type")?].into_iter().filter(|it| it.text() != "var") {
        draft.replace(ty, &builder);
    }
    draft.claim(local);
    draft.finish()
}

/// A negative size fails in one way for a writer, and in another for a builder.
pub fn has_valid_size(creation: Code) -> bool {
    creation.call().is_some_and(|call| call.arguments.iter().all(|it| it.is_non_negative()))
}

/// Turns a call on a writer into the builder's call that does the same, if there is one.
fn redirect(draft: &mut Draft, call: &Call) -> bool {
    let Some(name) = call.code.field("name") else { return false };
    match (call.name(), &call.arguments[..]) {
        ("toString", []) => {}
        ("append", [value]) if value.has_type("char") || value.has_type(STRING) => {}
        ("write", [value]) if value.has_type("char") || value.has_type(STRING) => draft.replace(name, "append"),
        ("write", [value]) if value.has_type("int") => {
            draft.replace(name, "append");
            draft.replace_with_operation(*value, format!("(char) {}", value.operand()));
        }
        _ => return false,
    }
    true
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
                    r#"static String f(String s, int n) {
                           StringBuffer b = new StringBuffer(s); b.append(n).reverse(); b.setLength(n);
                           return b.append('.').toString().trim() + b;
                       }"#,
                    r#"static String f(String s, int n) {
                           StringBuilder b = new StringBuilder(s); b.append(n).reverse(); b.setLength(n);
                           return b.append('.').toString().trim() + b;
                       }"#,
                ),
                Proved(
                    r#"static String f(String s, int n) {
                           java.io.StringWriter w = new java.io.StringWriter(8);
                           w.write(s); w.write(n + 65); w.append(s).write('.'); return w.toString();
                       }"#,
                    r#"static String f(String s, int n) {
                           StringBuilder w = new StringBuilder(8);
                           w.append(s); w.append((char) (n + 65)); w.append(s).append('.'); return w.toString();
                       }"#,
                ),
                Trap("Object f() { StringBuffer b = new StringBuffer(); return b.append(1); }"),
                Trap("void f(List<Object> all) { StringBuffer b = new StringBuffer(); all.add(b); }"),
                Trap("Object f() { StringBuffer b = new StringBuffer(); return b.getClass(); }"),
                Trap("Runnable f() { StringBuffer b = new StringBuffer(); return () -> { b.append(1); }; }"),
                Trap("Runnable f() { StringBuffer b = new StringBuffer(); return b::reverse; }"),
                Trap("Object f(int n) { java.io.StringWriter w = new java.io.StringWriter(n); return w.toString(); }"),
                Trap("Object f() { java.io.StringWriter w = new java.io.StringWriter(); return w.getBuffer(); }"),
                Trap("void f(String s) { java.io.StringWriter w = new java.io.StringWriter(); w.write(s, 1, 2); }"),
            ],
        );
    }
}
