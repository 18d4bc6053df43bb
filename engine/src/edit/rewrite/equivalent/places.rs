//! What the transformations ask about a place.

use std::collections::HashSet;

use super::{Code, Piece};
use crate::edit::rewrite::names::{numbered, words};
use crate::source::facts::{SymbolKind, TypeKind};
use crate::source::kinds::*;

/// An expression whose value is read, where any other expression with that type and value may stand.
pub fn is_value(code: Code) -> bool {
    let Some(ty) = code.facts().type_of(code.node) else { return false };
    let is_expression = match code.kind() {
        IDENTIFIER | FIELD_ACCESS => code.variable().is_some() && !code.text().ends_with("super"),
        METHOD_INVOCATION | ARRAY_ACCESS | THIS => true,
        LAMBDA_EXPRESSION | SWITCH_EXPRESSION | PARENTHESIZED_EXPRESSION => false,
        kind => is_operation(kind) || is_literal(kind),
    };
    let is_read = || {
        let Some(parent) = code.parent() else { return false };
        let is = |field: &str| parent.field(field) == Some(code);
        match parent.kind() {
            ARGUMENT_LIST
            | RETURN_STATEMENT
            | THROW_STATEMENT
            | BINARY_EXPRESSION
            | TERNARY_EXPRESSION
            | ARRAY_ACCESS
            | DIMENSIONS_EXPR
            | ARRAY_INITIALIZER
            | PARENTHESIZED_EXPRESSION => true,
            // `2147483648` is a literal only right after a minus.
            UNARY_EXPRESSION => !code.is_any(INTEGER_LITERALS),
            VARIABLE_DECLARATOR | CAST_EXPRESSION | ENHANCED_FOR_STATEMENT => is("value"),
            METHOD_INVOCATION | FIELD_ACCESS => is("object"),
            ASSIGNMENT_EXPRESSION => is("right"),
            INSTANCEOF_EXPRESSION => is("left"),
            FOR_STATEMENT => is("condition"),
            _ => false,
        }
    };
    let is_special = |outer: Code| outer.is_any(ANNOTATIONS) || outer.is(SWITCH_LABEL);
    is_expression
        && !matches!(ty.kind, TypeKind::Void | TypeKind::Unknown)
        && code.symbol().is_none_or(|symbol| symbol.kind != SymbolKind::Type && !is_polymorphic(&symbol.owner))
        && is_read()
        && code.written_by().is_none()
        && !code.ancestors().any(is_special)
}

/// The signature of such a class's methods follows from the code around the call.
fn is_polymorphic(owner: &str) -> bool {
    owner.starts_with("java.lang.invoke.")
}

/// A statement that stands directly in a block, and before which another may stand.
pub fn is_free_statement(code: Code) -> bool {
    let is_statement = is_plain_statement(code.kind()) || code.is(LOCAL_VARIABLE_DECLARATION);
    (is_statement || code.is(SWITCH_EXPRESSION)) && code.parent().is_some_and(Code::is_block)
}

/// Whether a name that one piece of code declares appears in another.
pub fn would_capture(declaring: Code, other: &str) -> bool {
    let parts = declaring.descendants().filter(|it| !it.is(METHOD_INVOCATION));
    let declared: HashSet<&str> = parts.filter_map(Code::name).collect();
    words(other).any(|word| declared.contains(word))
}

/// A name that the file does not use yet.
pub fn fresh(site: Code, name: &str) -> String {
    let text = site.context.file.text();
    numbered(name, "", |candidate| text.contains(candidate) && words(text).any(|word| word == candidate))
}

/// For a template: what stands in a block, or a statement that is no block.
pub fn contents(body: Code) -> String {
    if body.is(BLOCK) { Piece::Kept(body.inside_braces()).to_string() } else { body.to_string() }
}
