//! An anonymous class becomes a lambda, and a lambda's block of one statement becomes an expression.

use itertools::Itertools;

use super::writing::{fits, kept, moved};
use super::{Code, Rewrite, Rule};
use crate::source::facts::{SymbolKind, Type};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "lambda",
    why: "The same code implements the same interface. It never names its own object, nothing asks for \
          its class, and no overload competes for it.",
    cues: &["new", "->"],
    find: |code| of_class(code).or_else(|| without_braces(code)),
};

/// Whether the form of a function cannot change which method takes it.
pub fn has_fixed_target(function: Code) -> bool {
    function.target_type().is_some() || function.argument_of().is_some_and(|(call, _)| !call.is_overloaded())
}

fn of_class(code: Code) -> Option<Rewrite> {
    let class = code.of(OBJECT_CREATION_EXPRESSION)?.children().pop()?.of(CLASS_BODY)?;
    let method = class.only_child()?.of(METHOD_DECLARATION)?;
    let interface = code.field("type")?.ty().filter(|it| it.is_functional && !it.is_a("java.io.Serializable"))?;
    let (parameters, body) = (method.field("parameters")?.children(), method.field("body")?);
    let is_plain = !method.is_annotated(&["Override"])
        && !method.has_modifier("synchronized")
        && !method.has_modifier("strictfp")
        && !method.has("type_parameters")
        && parameters.iter().all(|it| it.is(FORMAL_PARAMETER) && !it.is_annotated(&[]));
    if code.facts().release < 8
        || !is_plain
        || code.is_in_unversioned_class()
        || names_itself(body, interface)
        || !keeps_names(code)?
        || code.may_meet_threads_of_initialiser()
        || !code.is_only_called() && (code.may_meet_inspection() || becomes_one_object(code))
    {
        return None;
    }
    let head = match parameters[..] {
        _ if !infers_types(code, method, interface)? => kept(method.field("parameters")?, 0)?,
        [only] => only.field("name")?.to_string(),
        _ => format!("({})", parameters.iter().filter_map(|it| it.field("name")).join(", ")),
    };
    let file = code.context.file;
    let body = match expression_of(body) {
        Some(value) => kept(value, 0)?,
        None => moved(file, body.range(), file.indentation_at(body.end() - 1), 0)?,
    };
    RULE.replace(code, format!("{head} -> {body}"))
}

fn without_braces(code: Code) -> Option<Rewrite> {
    let body = code.of(LAMBDA_EXPRESSION)?.field("body")?.of(BLOCK)?;
    let value = expression_of(body).filter(|_| has_fixed_target(code))?;
    let head = body.node.start_position().column - code.context.file.indentation_at(body.start()).len();
    RULE.replace_range(code, body.range(), value.to_string()).filter(|_| fits(body, &[value], head + ");".len()))
}

fn expression_of(body: Code) -> Option<Code> {
    let statement = body.only_child().filter(|it| it.is_any(&[RETURN_STATEMENT, EXPRESSION_STATEMENT]))?;
    statement.only_child().filter(|it| !body.holds(COMMENTS) && !it.is(SWITCH_EXPRESSION))
}

/// Whether the parameters' types can be left out. `None` where no lambda is sure to mean the same.
fn infers_types(code: Code, method: Code, interface: &Type) -> Option<bool> {
    if let Some(target) = code.target_type() {
        return std::ptr::eq(target, interface).then_some(true);
    }
    let (call, position) = code.argument_of().filter(|_| has_fixed_target(code))?;
    let gives_no_type = !method.returned_type()?.is_reference() || interface.arguments.is_empty();
    let is_raw = interface.arguments.is_empty()
        && code.field("type")?.symbol().is_some_and(|it| !code.facts()[it.ty].arguments.is_empty());
    let is_creation = call.code.is(OBJECT_CREATION_EXPRESSION);
    let is_inferred = call.is_generic() || is_creation && call.code.takes_type_from_context();
    let is_settled = interface.arguments.is_empty() || gives_no_type && (!is_inferred || call.code.is_statement());
    if *call.method.parameters.get(position)? != interface.erased || is_raw || !is_settled {
        return None;
    }
    // For `Comparator<? super T>` the compiler would take `T`, which may choose other overloads in the body.
    let is_exact = |ty: &Type| ty.is_final && ty.arguments.is_empty();
    let sorts = call.method.owner.starts_with("java.util.") && call.name() == "sort";
    Some(
        interface.arguments.is_empty()
            || (!is_inferred || sorts) && interface.arguments.iter().all(|&it| is_exact(&code.facts()[it])),
    )
}

/// Whether the body uses `this`, or a member that the class has or inherits.
fn names_itself(body: Code, interface: &Type) -> bool {
    let own = body.facts().class_at(body.start()).map_or("", |class| &class.name);
    body.descendants().any(|part| {
        let is_qualified = || part.parent().and_then(|it| it.field("object")).is_some_and(|object| object != part);
        match part.kind() {
            SUPER | CLASS_BODY => true,
            THIS => !is_qualified(),
            IDENTIFIER | TYPE_IDENTIFIER => {
                part.symbol().is_some_and(|it| !it.is_local() && (it.owner == own || interface.is_a(&it.owner)))
                    && !is_qualified()
            }
            _ => false,
        }
    })
}

/// A lambda cannot hide a local, nor read a field that is not yet set. One that a static initialiser hands to
/// another thread waits for that initialiser.
fn keeps_names(code: Code) -> Option<bool> {
    let is_member =
        |it: &Code| it.parent().is_some_and(|body| body.is_any(CLASS_BODIES) || body.is(ENUM_BODY_DECLARATIONS));
    let member = code.ancestors().find(is_member)?;
    let locals = code.facts().symbols().filter(|(_, it)| it.is_local());
    let (inner, outer): (Vec<_>, Vec<_>) = locals
        .filter_map(|(_, it)| Some((it.site.as_ref()?.start, &it.name)))
        .filter(|(at, _)| (member.start()..code.end()).contains(at))
        .partition(|(at, _)| *at >= code.start());
    let is_in_scope = |at: usize| {
        let declaration = code.context.at(&(at..at + 1));
        let scope = declaration.and_then(|it| it.ancestors().find(|it| it.is_block() || it.is_routine()));
        scope.is_none_or(|it| it.contains(code) || it.is(SWITCH_BLOCK_STATEMENT_GROUP))
    };
    let hides = outer.iter().any(|(at, name)| inner.iter().any(|(_, it)| it == name) && is_in_scope(*at));
    let reads_field =
        code.descendants().filter_map(Code::symbol).any(|it| it.kind == SymbolKind::Field && it.site.is_some());
    let is_ready = match member.kind() {
        METHOD_DECLARATION => true,
        CONSTRUCTOR_DECLARATION => !reads_field && !code.ancestors().any(|it| it.is(EXPLICIT_CONSTRUCTOR_INVOCATION)),
        FIELD_DECLARATION | CONSTANT_DECLARATION => !reads_field && code.parent()?.parent() == Some(member),
        _ => false,
    };
    Some(is_ready && !hides)
}

/// A lambda that captures nothing is one object, however often it is made.
fn becomes_one_object(code: Code) -> bool {
    let captures = code.locals().any(|it| !it.is_declared_in(code) && it.symbol().constant.is_none());
    let field = code.parent().and_then(|it| it.of(VARIABLE_DECLARATOR)?.field("name")?.variable());
    !captures && !field.is_some_and(|it| it.symbol().is_static())
}
