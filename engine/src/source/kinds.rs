//! The kinds of syntax nodes, such as `IF_STATEMENT`. `build.rs` writes them from the grammar, so a misspelt one does
//! not compile.

#![allow(dead_code)]

include!(concat!(env!("OUT_DIR"), "/kinds.rs"));

/// What the grammar could not read.
pub const ERROR: &str = "ERROR";

pub const ANNOTATIONS: &[&str] = &[ANNOTATION, MARKER_ANNOTATION];
pub const COMMENTS: &[&str] = &[LINE_COMMENT, BLOCK_COMMENT];
pub const BLOCKS: &[&str] = &[BLOCK, CONSTRUCTOR_BODY];
pub const LOOPS: &[&str] = &[FOR_STATEMENT, ENHANCED_FOR_STATEMENT, WHILE_STATEMENT, DO_STATEMENT];
pub const TRIES: &[&str] = &[TRY_STATEMENT, TRY_WITH_RESOURCES_STATEMENT];
pub const CLASS_BODIES: &[&str] = &[CLASS_BODY, INTERFACE_BODY, ENUM_BODY, ANNOTATION_TYPE_BODY];
pub const CLASS_DECLARATIONS: &[&str] =
    &[CLASS_DECLARATION, INTERFACE_DECLARATION, ENUM_DECLARATION, RECORD_DECLARATION, ANNOTATION_TYPE_DECLARATION];
pub const INTEGER_LITERALS: &[&str] =
    &[DECIMAL_INTEGER_LITERAL, HEX_INTEGER_LITERAL, OCTAL_INTEGER_LITERAL, BINARY_INTEGER_LITERAL];

/// Whether a kind is a literal. The grammar puts that in the name, as it does for the two groups below.
pub fn is_literal(kind: &str) -> bool {
    kind.ends_with("_literal") || matches!(kind, TRUE | FALSE)
}

/// Whether a kind is an expression other than a literal, a name, a call, or an access to a field or an element.
pub fn is_operation(kind: &str) -> bool {
    kind.ends_with("_expression")
}

/// Whether a kind is a statement other than a block, a declaration or a `switch`.
pub fn is_plain_statement(kind: &str) -> bool {
    kind.ends_with("_statement")
}
