//! The typed things that an edit can be made of.

use std::ops::{Deref, Range};

use tree_sitter::Node;

use crate::source::facts::{Symbol, SymbolKind, Type, TypeKind};
use crate::source::kinds::*;
use crate::source::syntax::Syntax;
use crate::source::{Facts, SourceFile};

const SCOPES: &[&str] = &[
    BLOCK,
    CONSTRUCTOR_BODY,
    SWITCH_BLOCK,
    FOR_STATEMENT,
    ENHANCED_FOR_STATEMENT,
    TRY_WITH_RESOURCES_STATEMENT,
    CATCH_CLAUSE,
    LAMBDA_EXPRESSION,
    METHOD_DECLARATION,
    CONSTRUCTOR_DECLARATION,
    CLASS_BODY,
    ENUM_BODY,
    RECORD_DECLARATION,
];

/// An expression that has a value.
#[derive(Clone, Copy)]
pub struct Value<'s> {
    pub node: Node<'s>,
    pub text: &'s str,
    pub ty: &'s Type,
}

impl<'s> Deref for Value<'s> {
    type Target = Node<'s>;

    fn deref(&self) -> &Node<'s> {
        &self.node
    }
}

impl<'s> Value<'s> {
    pub fn of(file: &'s SourceFile, facts: &'s Facts, node: Node<'s>) -> Option<Value<'s>> {
        let ty = facts.type_of(node).filter(|ty| ty.kind != TypeKind::Unknown)?;
        let is_value = match node.kind() {
            IDENTIFIER | FIELD_ACCESS => facts.symbol(node).is_some_and(is_variable),
            PARENTHESIZED_EXPRESSION | LAMBDA_EXPRESSION => false,
            THIS | METHOD_INVOCATION | ARRAY_ACCESS => true,
            kind => is_operation(kind) || is_literal(kind),
        };
        (is_value && node.is_named()).then(|| Value { node, text: file.text_of(node), ty })
    }

    pub fn is_variable(&self) -> bool {
        self.is_any(&[IDENTIFIER, FIELD_ACCESS])
    }

    pub fn is_literal(&self) -> bool {
        is_literal(self.kind())
    }

    /// Whether it is assigned to a variable, or returned.
    pub fn is_stored(&self) -> bool {
        [ASSIGNMENT_EXPRESSION, VARIABLE_DECLARATOR, RETURN_STATEMENT].iter().any(|kind| self.parent_is(kind))
    }

    /// Whether any expression of its type could stand in its place.
    pub fn is_read(&self) -> bool {
        let is_effect = self.is_any(&[ASSIGNMENT_EXPRESSION, UPDATE_EXPRESSION]);
        let is_assigned = self.parent_is(ASSIGNMENT_EXPRESSION) && self.is_field("left");
        !(is_effect || is_assigned || self.parent_is(UPDATE_EXPRESSION) || self.parent_is(EXPRESSION_STATEMENT))
    }
}

pub fn is_variable(symbol: &Symbol) -> bool {
    symbol.is_local() || symbol.kind == SymbolKind::Field
}

/// Where the name of a variable that the file declares can be used.
pub fn scope_of(file: &SourceFile, variable: &Symbol) -> Option<Range<usize>> {
    let site = variable.site.as_ref()?;
    let scope = file.node_at(site)?.outwards().find(|node| node.is_any(SCOPES))?;
    Some(if variable.is_local() { site.end..scope.end_byte() } else { scope.byte_range() })
}

impl Type {
    /// The primitive that it is or wraps.
    pub fn primitive(&self) -> Option<&str> {
        if self.is_primitive() { Some(&self.erased) } else { self.unboxed() }
    }

    pub fn is_boolean(&self) -> bool {
        self.primitive() == Some("boolean")
    }

    pub fn is_whole(&self) -> bool {
        matches!(self.primitive(), Some("byte" | "short" | "int" | "long"))
    }

    pub fn is_number(&self) -> bool {
        self.primitive().is_some_and(|name| name != "boolean")
    }

    /// Whether one of its values is a likely stand-in for a value of `other`.
    pub fn suits(&self, other: &Type) -> bool {
        match (self.primitive(), other.primitive()) {
            (Some(ours), Some(theirs)) => ours == theirs || ours == "int" && matches!(theirs, "long" | "double"),
            _ if self.kind == TypeKind::Void => false,
            _ if other.kind == TypeKind::Null => self.is_reference(),
            _ if self.arguments.is_empty() || other.arguments.is_empty() || self.arguments == other.arguments => {
                self.is_a(&other.erased) || other.is_a(&self.erased) && !self.is("java.lang.Object")
            }
            _ => false,
        }
    }

    /// What gives the number of its elements, written after a value.
    pub fn length(&self) -> Option<&'static str> {
        match self.kind {
            TypeKind::Array => Some(".length"),
            _ if self.is_a("java.lang.CharSequence") => Some(".length()"),
            _ => (self.is_a("java.util.Collection") || self.is_a("java.util.Map")).then_some(".size()"),
        }
    }
}
