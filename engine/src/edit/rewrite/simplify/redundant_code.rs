//! Casts, jumps and array types that say what holds anyway.

use super::writing::Written;
use super::{Code, Draft, Rewrite, Rule, has_comment};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "redundant-code",
    why: "Drops a cast to the value's own type, a jump to where control goes anyway, or an array's repeated type.",
    cues: &[""],
    find,
};

fn find(code: Code) -> Option<Rewrite> {
    let change = match code.kind() {
        CAST_EXPRESSION => cast,
        RETURN_STATEMENT | CONTINUE_STATEMENT => jump,
        ARRAY_CREATION_EXPRESSION => array,
        _ => return None,
    };
    let mut draft = Draft::new(&RULE, code);
    change(code, &mut draft)?;
    draft.finish()
}

fn cast(code: Code, draft: &mut Draft) -> Option<()> {
    let value = code.field("value").filter(|it| !it.takes_type_from_context() && code.fields("type").len() == 1)?;
    // Where the declared type is a variable, the cast is a check. For varargs and `throw`, it tells the compiler more.
    let is_declared_so = value.symbol().is_none_or(|it| code.is_exactly(Some(&code.facts()[it.ty])));
    let is_hint = code.argument_of().is_some_and(|(call, _)| call.method.varargs) || code.parent()?.is(THROW_STATEMENT);
    let is_annotated = code.field("type")?.holds(ANNOTATIONS);
    (code.is_exactly(value.ty()) && is_declared_so && !is_hint && !is_annotated)
        .then(|| Written::of(value).replace(code, draft))
}

fn jump(code: Code, draft: &mut Draft) -> Option<()> {
    let body = code.parent().filter(|it| it.is_block() && it.statements().len() > 1)?;
    let owner = body.parent()?;
    let ends_owner =
        if code.is(RETURN_STATEMENT) { owner.is_routine() && !owner.is(CLASS_BODY) } else { owner.is_any(LOOPS) };
    let is_idle = ends_owner && code.children().is_empty() && code.next_sibling().is_none() && !has_comment(code);
    draft.remove(Some(code).filter(|_| is_idle)?)
}

fn array(code: Code, draft: &mut Draft) -> Option<()> {
    let elements = code.field("value").filter(|_| code.parent().is_some_and(|it| it.is(VARIABLE_DECLARATOR)))?;
    let file = code.context.file;
    let is_plain = !file.text()[code.start()..elements.start()].contains(['@', '\n']);
    (is_plain && code.is_exactly(code.target_type())).then(|| draft.replace(code, elements.to_string()))
}
