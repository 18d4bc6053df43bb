//! Type arguments that repeat those of the variable.

use super::{Code, Rewrite, Rule};
use crate::source::facts::Type;
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "diamond",
    why: "The compiler infers the same type arguments from the declared type.",
    cues: &["<"],
    find,
};

fn find(code: Code) -> Option<Rewrite> {
    let creation = code.of(OBJECT_CREATION_EXPRESSION)?.call()?;
    let written = code.field("type")?.of(GENERIC_TYPE)?.children().pop().filter(|it| !it.children().is_empty())?;
    let is_plain =
        code.child_of_kind(CLASS_BODY).is_none() && !code.has("type_arguments") && !written.holds(ANNOTATIONS);
    let release = code.facts().release;
    // Java 7 infers from the arguments before it looks at the variable, and overloads may come to apply.
    let are_neutral = creation.arguments.iter().all(|it| it.ty().is_some_and(Type::is_primitive))
        && creation.method.parameters.iter().all(|it| !it.contains('.'));
    let is_inferred = release >= 7 && are_neutral
        || release >= 8
            && !creation.method.varargs
            && !creation.arguments.iter().any(|it| it.takes_type_from_context() || is_raw(*it))
            && (creation.method.owner.starts_with("java.util.") || !creation.is_overloaded());
    if !is_plain || !is_inferred || code.target_type()?.arguments != code.ty()?.arguments {
        return None;
    }
    RULE.replace_range(code, written.range(), "<>")
}

fn is_raw(argument: Code) -> bool {
    argument.ty().is_none_or(|ty| ty.erased.starts_with("java.util.") && ty.arguments.is_empty())
}
