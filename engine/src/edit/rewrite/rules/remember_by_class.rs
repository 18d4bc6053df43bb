//! What reflection lists of a class, and copies on each call, is kept in a `ClassValue`.

use super::locals;
use crate::edit::rewrite::{Code, Draft, Home, Loop, Piece, Rewrite, Rule, names};
use crate::source::facts::SymbolKind;
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "remember-by-class",
    why: "Asks reflection once for each class, whose members and annotations never change. The array is only read, and \
          a `ClassValue` is safe for threads and lets its classes be unloaded.",
    cues: &["Annotations", "Fields", "Methods", "RecordComponents"],
    find,
};

const CLASS: &str = "java.lang.Class";
const ANNOTATIONS: &str = "getAnnotations getDeclaredAnnotations getAnnotationsByType getDeclaredAnnotationsByType";
const MEMBERS: &str = "getFields getDeclaredFields getMethods getDeclaredMethods getRecordComponents";
/// These neither change a member, nor hand out anything that leads back to it.
const QUERIES: &str = "get getAnnotation getDeclaringClass getModifiers getName getParameterCount getParameterTypes \
    getReturnType getType invoke isAnnotationPresent isBridge isDefault isEnumConstant isSynthetic isVarArgs set";

fn find(code: Code) -> Option<Rewrite> {
    let call = code.call_of(CLASS, ANNOTATIONS).or_else(|| code.call_of(CLASS, MEMBERS))?;
    let (class, uses) = (call.target()?, locals::mentions(code));
    if code.facts().release < 7 || !uses.iter().all(|it| it.is_read_in_place()) {
        return None;
    }
    let mut draft = Draft::new(&RULE, code);
    let (topic, argument) = match call.arguments[..] {
        [] => (names::method("", &locals::without_verb(call.name())), String::new()),
        // An array of the project's annotations, once hung on a library's class, would keep the project loaded.
        [literal] if literal.is(CLASS_LITERAL) && is_class_of_this(class) => {
            let annotation = literal.only_child().filter(|it| is_named_from_anywhere(*it))?.text();
            (format!("{}Annotations", annotation.rsplit('.').next()?), literal.text().to_owned())
        }
        _ => return None,
    };
    if call.is_named(MEMBERS) && !uses.into_iter().all(only_queries_members) {
        return None;
    }
    // Only a comparison at the boundary takes new shared state.
    draft.needs(false);

    let ty = draft.type_name(code.ty()?)?;
    let [table, key, marker] = ["java.lang.ClassValue", CLASS, "java.lang.Override"].map(|it| draft.import(it));
    let (own, method) = (Piece::Member(0), call.name());
    let source = format!(
        " extends {table}<{ty}> {{\n\tstatic final {table}<{ty}> BY_CLASS = new {own}();\n\n\t@{marker}\n\
         \tprotected {ty} computeValue({key}<?> type) {{\n\t\treturn type.{method}({argument});\n\t}}\n}}"
    );
    let comment = format!("Remembers what {{@code {method}}} gives for each class.");
    let name = draft.add(Home::of(code, SymbolKind::Type)?.nested_class(&topic, &comment, &source));
    draft.replace(code, format!("{name}.BY_CLASS.get({class})"));
    draft.finish()
}

fn is_class_of_this(class: Code) -> bool {
    let call = class.resolved().call().filter(|it| it.name() == "getClass" && it.arguments.is_empty());
    call.is_some_and(|it| it.receiver.is_none_or(|object| object.is(THIS)))
}

/// A type that this file declares may be out of a new class's reach.
fn is_named_from_anywhere(name: Code) -> bool {
    name.ty().is_some_and(|it| !it.erased.contains('$') || name.is(SCOPED_TYPE_IDENTIFIER))
}

/// A member that any code opens with `setAccessible` would be open to all who share it.
fn only_queries_members(array: Code) -> bool {
    let members = array.parent().and_then(|parent| match parent.kind() {
        FIELD_ACCESS => Some(Vec::new()),
        ARRAY_ACCESS => Some(locals::mentions(parent)),
        _ => Some(Loop::of(parent)?.each()?.0.uses()),
    });
    members.is_some_and(|all| all.iter().all(|it| it.receiver_of().is_some_and(|call| call.is_named(QUERIES))))
}

#[cfg(test)]
mod tests {
    use crate::edit::rewrite::examples::{Example::*, check};

    macro_rules! with_table {
        ($members:literal, $name:literal, $ty:literal, $call:literal) => {
            concat!(
                $members,
                concat!("private static final class ", $name, " extends ClassValue<", $ty, "> {"),
                concat!("static final ClassValue<", $ty, "> BY_CLASS = new ", $name, "();"),
                concat!("@Override protected ", $ty, " computeValue(Class<?> type) { return type.", $call, "; } }"),
            )
        };
    }

    #[test]
    fn examples() {
        check(
            &super::RULE,
            &[
                Unproved(
                    "int f() { Deprecated[] all = getClass().getAnnotationsByType(Deprecated.class); return all.length; }",
                    with_table!(
                        "int f() { Deprecated[] all = DeprecatedAnnotations.BY_CLASS.get(getClass()); return all.length; }",
                        "DeprecatedAnnotations",
                        "Deprecated[]",
                        "getAnnotationsByType(Deprecated.class)"
                    ),
                ),
                Unproved(
                    "static int f(String s) {
                         int n = 0; for (Method m : s.getClass().getMethods()) { n += m.getName().length(); } return n;
                     }",
                    with_table!(
                        "static int f(String s) {
                             int n = 0; for (Method m : Methods.BY_CLASS.get(s.getClass())) { n += m.getName().length(); }
                             return n;
                         }",
                        "Methods",
                        "Method[]",
                        "getMethods()"
                    ),
                ),
                Trap("void f(Class<?> c) { for (Field it : c.getDeclaredFields()) { it.setAccessible(true); } }"),
                Trap("Object f(Class<?> c) { return c.getMethods()[0].getParameters(); }"),
                Trap("Object f(Class<?> c) { return c.getMethods(); }"),
                Trap("Object f(Class<?> c) { for (Method m : c.getMethods()) { return m; } return c.getFields()[0]; }"),
                Trap("void f(Class<?> c) { Field[] all = c.getFields(); all[0] = null; }"),
                Trap("int f(Object o) { return o.getClass().getAnnotationsByType(Deprecated.class).length; }"),
                Trap("int f(Class<Deprecated> type) { return getClass().getAnnotationsByType(type).length; }"),
            ],
        );
    }
}
