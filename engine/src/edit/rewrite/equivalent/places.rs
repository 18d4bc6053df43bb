//! What the transformations ask about a place.

use std::collections::HashSet;

use crate::edit::rewrite::code::Code;
use crate::edit::rewrite::names::{numbered, words};
use crate::edit::rewrite::template::Piece;
use crate::source::facts::{SymbolKind, TypeKind};
use crate::source::kinds::*;

/// An expression whose value is read, where any other expression with that type and value may stand.
pub fn is_value(code: Code) -> bool {
    let Some(ty) = code.facts().type_of(code.node) else { return false };
    let is_expression = match code.kind() {
        IDENTIFIER | FIELD_ACCESS => code.variable().is_some() && !code.text().ends_with("super"),
        METHOD_INVOCATION | ARRAY_ACCESS | THIS | TRUE | FALSE => true,
        LAMBDA_EXPRESSION | SWITCH_EXPRESSION | PARENTHESIZED_EXPRESSION => false,
        kind => kind.ends_with("_expression") || kind.ends_with("_literal"),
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
            UNARY_EXPRESSION => !code.kind().ends_with("integer_literal"),
            VARIABLE_DECLARATOR | CAST_EXPRESSION | ENHANCED_FOR_STATEMENT => is("value"),
            METHOD_INVOCATION | FIELD_ACCESS => is("object"),
            ASSIGNMENT_EXPRESSION => is("right"),
            INSTANCEOF_EXPRESSION => is("left"),
            FOR_STATEMENT => is("condition"),
            _ => false,
        }
    };
    let is_special = |outer: Code| outer.kind().ends_with("annotation") || outer.is(SWITCH_LABEL);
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
    let is_statement = code.kind().ends_with("_statement") || code.is(LOCAL_VARIABLE_DECLARATION);
    (is_statement || code.is(SWITCH_EXPRESSION)) && code.parent().is_some_and(Code::is_block)
}

/// Whether it binds a pattern's variable, whose scope depends on the operators and statements around it.
pub fn binds_pattern(code: Code) -> bool {
    let binds = |test: Code| test.field("name").is_some() || test.field("pattern").is_some();
    code.descendants().any(|it| it.is(INSTANCEOF_EXPRESSION) && binds(it))
}

pub fn holds(code: Code, kinds: &[&str]) -> bool {
    code.descendants().any(|it| kinds.contains(&it.kind()))
}

/// Whether a name that one piece of code declares appears in another.
pub fn would_capture(declaring: Code, other: &str) -> bool {
    let names = declaring.descendants().filter(|it| !it.is(METHOD_INVOCATION)).filter_map(|it| it.field("name"));
    let declared: HashSet<&str> = names.map(Code::text).collect();
    words(other).any(|word| declared.contains(word))
}

/// A name that the file does not use yet.
pub fn fresh(site: Code, name: &str) -> String {
    let text = site.context.file.text();
    numbered(name, "", |candidate| text.contains(candidate) && words(text).any(|word| word == candidate))
}

/// For a template: what stands in a block, or a statement that is no block.
pub fn contents(body: Code) -> String {
    if !body.is(BLOCK) {
        return body.to_string();
    }
    let inner = &body.text()[1..body.text().len() - 1];
    let start = body.start() + 1 + inner.len() - inner.trim_start().len();
    Piece::Kept(start..start + inner.trim().len()).to_string()
}
