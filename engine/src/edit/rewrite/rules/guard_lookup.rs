//! A `catch (NoSuchMethodException e)` that serves as a branch is taken at once for a name that the class lacks.

use super::attempt::{Attempt, BROAD};
use crate::edit::rewrite::{Call, Code, Draft, HASH_SET, Home, Rewrite, Rule, SET, STRING};
use crate::source::facts::SymbolKind;
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "guard-lookup",
    why: "Remembers the names of each class's members, instead of making an exception for one that it lacks. The \
          lookup comes first in its `try`, and the handler does not look at the exception.",
    cues: &["getMethod", "getDeclaredMethod", "getField", "getDeclaredField"],
    find,
};

const CLASS: &str = "java.lang.Class";
/// These always give the same answer, and change nothing.
const QUERIES: &str = "getClass getDeclaringClass getName getParameterTypes getSuperclass";

const NAMES: &str = "extends ClassValue<Set<String>> {
    private static final ClassValue<Set<String>> BY_CLASS = new SELF();

    static boolean mayInclude(Class<?> type, String name) {
        Set<String> names = type == null || name == null ? null : BY_CLASS.get(type);
        return names == null || names.contains(name);
    }

    @Override
    protected Set<String> computeValue(Class<?> type) {
        try {
            Set<String> names = new HashSet<>();
            for (Member member : type.LISTING()) {
                names.add(member.getName());
            }
            return names;
        } catch (SecurityException | LinkageError unknown) {
            return null;
        }
    }
}";
const NAMED: [&str; 9] = [
    CLASS,
    HASH_SET,
    SET,
    STRING,
    "java.lang.ClassValue",
    "java.lang.LinkageError",
    "java.lang.Override",
    "java.lang.SecurityException",
    "java.lang.reflect.Member",
];

fn find(code: Code) -> Option<Rewrite> {
    let attempt = Attempt::of(code, is_lookup).filter(|_| code.facts().release >= 7)?;
    let (lookup, class) = (&attempt.call, attempt.call.target()?);
    let kind = if lookup.name().ends_with("Field") { "Field" } else { "Method" };
    let handler =
        attempt.handler(&format!("NoSuch{kind}Exception ReflectiveOperationException Exception Throwable"))?;
    // A query fails on null, which it would now do outside the `try`.
    let catches_null = attempt.handler(&format!("NullPointerException {BROAD}")).is_some();
    // The guard leaves out the parameters' types, so it must fail on null wherever they would.
    let guarded = [class, lookup.arguments[0]];
    let asked = |code: Code| code.call()?.target().map(|it| it.text().to_owned());
    let fails_alike = |query: Code| guarded.iter().flat_map(|it| it.descendants()).any(|it| asked(it) == asked(query));
    let names_class = guarded.iter().flat_map(|it| it.descendants()).any(|it| it.is(CLASS_LITERAL));
    if !lookup.inputs().all(|it| it.is_inert() || is_query(it) && !catches_null && fails_alike(it))
        || names_class && attempt.survives_missing_classes()
    {
        return None;
    }

    let mut draft = Draft::new(&RULE, code);
    // Only a comparison at the boundary takes new shared state.
    draft.needs(false);
    let listing = format!("{}s", lookup.name());
    let source = draft.spell(&NAMES.replace("LISTING", &listing), &NAMED);
    let comment = format!("Remembers the names of what {{@code {listing}}} gives for each class.");
    let name = format!("{}Names", lookup.name().strip_prefix("get")?);
    let names = draft.add(Home::of(code, SymbolKind::Type)?.nested_class(&name, &comment, &source));
    attempt.guard(handler, &format!("{names}.mayInclude({class}, {})", lookup.arguments[0]), &mut draft)?;
    draft.finish()
}

fn is_lookup(call: &Call) -> bool {
    call.is(CLASS, "getDeclaredField getDeclaredMethod getField getMethod")
}

fn is_query(code: Code) -> bool {
    let is_reflective = |call: &Call| {
        call.is_named(QUERIES)
            && (call.is_on(CLASS) || call.is_from("java.lang.reflect.") || call.is_from("java.lang.Object"))
    };
    let call = code.of(METHOD_INVOCATION).and_then(Code::call).filter(is_reflective);
    call.is_some_and(|call| call.target().is_none_or(|it| it.is_inert() || is_query(it)))
}

#[cfg(test)]
mod tests {
    use crate::edit::rewrite::examples::{Example::*, check};

    #[test]
    fn examples() {
        check(
            &super::RULE,
            &[
                Unproved(
                    "static Object f(String s) {
                         try { return s.getClass().getMethod(s); }
                         catch (SecurityException e) { return 1; } catch (NoSuchMethodException e) { return 2; }
                     }",
                    "static Object f(String s) {
                         if (!MethodNames.mayInclude(s.getClass(), s)) { return 2; }
                         try { return s.getClass().getMethod(s); }
                         catch (SecurityException e) { return 1; } catch (NoSuchMethodException e) { return 2; }
                     }
                     private static final class MethodNames extends ClassValue<Set<String>> {
                         private static final ClassValue<Set<String>> BY_CLASS = new MethodNames();
                         static boolean mayInclude(Class<?> type, String name) {
                             Set<String> names = type == null || name == null ? null : BY_CLASS.get(type);
                             return names == null || names.contains(name);
                         }
                         @Override protected Set<String> computeValue(Class<?> type) {
                             try {
                                 Set<String> names = new HashSet<>();
                                 for (Member member : type.getMethods()) { names.add(member.getName()); }
                                 return names;
                             } catch (SecurityException | LinkageError unknown) { return null; }
                         }
                     }",
                ),
                Trap("Object f(String s) { try { return Set.class.getField(s); } catch (Throwable e) { return 2; } }"),
                Trap(
                    "Object f(Class<?> c, String s, java.lang.reflect.Method m) {
                         try { return c.getMethod(s, m.getParameterTypes()); }
                         catch (NoSuchMethodException e) { return 2; }
                     }",
                ),
                Trap(
                    "Object f(String s) { try { return s.getClass().getField(s); } catch (Exception e) { return 2; } }",
                ),
                Trap(
                    "Object f(Class<?> c, String s) {
                         try { return c.getField(s); } catch (Exception e) { return e; }
                     }",
                ),
                Trap(
                    "Object f(Class<?> c, Iterator<String> names) {
                         try { return c.getField(names.next()); } catch (NoSuchFieldException e) { return 2; }
                     }",
                ),
                Trap(
                    "Object f(Class<?> c, String s) throws Exception {
                         try { return c.getField(s); } catch (RuntimeException e) { return 2; }
                     }",
                ),
            ],
        );
    }
}
