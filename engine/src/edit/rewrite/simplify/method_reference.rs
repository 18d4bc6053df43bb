//! A lambda that only passes its parameters on becomes a method reference.

use super::lambda::has_fixed_target;
use super::{Code, Draft, Rewrite, Rule};
use crate::edit::rewrite::code::Call;
use crate::source::facts::TypeKind;
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "method-reference",
    why: "Names the one method that the lambda calls. Its receiver cannot be null or change in the meantime.",
    cues: &["->"],
    find,
};

fn find(code: Code) -> Option<Rewrite> {
    let call = code.of(LAMBDA_EXPRESSION)?.field("body")?.call()?;
    let list = code.field("parameters")?;
    let names = if list.is(IDENTIFIER) { vec![list] } else { list.children() };
    let passes = |values: &[Code]| {
        values.len() == names.len()
            && values.iter().zip(&names).all(|(value, name)| name.is(IDENTIFIER) && value.text() == name.text())
    };
    // The name of a serialisable lambda's method is part of its stream.
    if code.ty()?.is_a("java.io.Serializable")
        || !has_fixed_target(code)
        || call.method.varargs
        || call.code.has("type_arguments")
        || call.code.children().iter().any(|it| it.is_any(&[CLASS_BODY, SUPER]))
    {
        return None;
    }
    let mut draft = Draft::new(&RULE, code);
    let is_alone = call.overloads()?.len() == 1;
    let reference = if call.code.is(OBJECT_CREATION_EXPRESSION) {
        let class =
            call.code.field("type").filter(|_| passes(&call.arguments) && call.code.text().starts_with("new"))?;
        let is_diamond = call.code.takes_type_from_context();
        let is_raw = !class.is(GENERIC_TYPE) && !code.facts()[class.symbol()?.ty].arguments.is_empty();
        let name = if is_diamond { *class.children().first()? } else { class };
        (!is_raw && (is_alone || names.is_empty() && !is_inferred(code))).then(|| format!("{name}::new"))?
    } else if passes(&call.arguments) && is_alone {
        format!("{}::{}", bound_receiver(&call)?, call.name())
    } else if passes(&[&[call.target()?], &call.arguments[..]].concat()) && is_alone && !call.method.is_static() {
        // A raw type would erase what the method returns, and a nested one may need more than an import.
        let ty = call.target()?.ty().filter(|it| it.kind == TypeKind::Class && it.arguments.is_empty())?;
        format!("{}::{}", draft.type_name(ty)?, call.name())
    } else {
        return None;
    };
    draft.replace(code, reference);
    draft.finish()
}

fn is_inferred(function: Code) -> bool {
    function.argument_of().is_some_and(|(call, _)| call.is_generic())
}

/// A reference evaluates its receiver at once, and a lambda only when it runs.
fn bound_receiver(call: &Call) -> Option<String> {
    let Some(receiver) = call.receiver else {
        let class = call.code.ancestors().find(|it| it.is(CLASS_BODY) || it.is_any(CLASS_DECLARATIONS))?;
        let own = call.code.facts().class_at(class.end() - 1).filter(|it| it.name == call.method.owner)?;
        let name = own.name.rsplit(['.', '$']).next().filter(|name| name.starts_with(char::is_alphabetic))?;
        return Some(if call.method.is_static() { name } else { "this" }.to_owned());
    };
    let is_settled = receiver.is(THIS)
        || receiver.local().is_some_and(|it| it.is_non_null_at(call.code.parent().unwrap_or(receiver)));
    (call.is_plainly_static() || is_settled && !call.method.is_static()).then(|| receiver.to_string())
}
