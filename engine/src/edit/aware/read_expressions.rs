//! Builds the model of expressions from the syntax tree and javac's facts.

use tree_sitter::Node;

use super::MAX_NESTING;
use super::model::*;
use super::read_statements::Reader;
use super::types::is_primitive;
use crate::edit::statement::unary_parts;
use crate::source::facts::{Constant, SymbolKind, TypeKind};
use crate::source::kinds::*;
use crate::source::syntax::{Syntax, children, descendants};

/// Stands for `super` and `Outer.this`, which need an instance but do not have the type of `this`.
fn untyped_this() -> Kind {
    Kind::Parts(vec![Kind::This.into()])
}

impl Reader<'_> {
    pub fn expressions<'t>(self, nodes: impl IntoIterator<Item = Node<'t>>) -> Vec<Expr> {
        nodes.into_iter().map(|node| self.expression(node)).collect()
    }

    pub fn expression(self, mut node: Node) -> Expr {
        while let (PARENTHESIZED_EXPRESSION | GUARD, Some(inner)) = (node.kind(), children(node).pop()) {
            node = inner;
        }
        let inner = Reader { depth: self.depth + 1, ..self };
        let kind = if self.depth < MAX_NESTING { inner.kind(node) } else { None };
        let constant = self.facts.constant(node);
        Expr {
            kind: kind.unwrap_or(Kind::Unknown),
            ty: self.facts.expression(node.byte_range()).and_then(|it| it.ty).filter(|_| !self.takes_target_type(node)),
            truth: if let Some(&Constant::Boolean(truth)) = constant { Some(truth) } else { None },
            integer: match constant {
                Some(&Constant::Integer(integer)) => Some(integer),
                Some(&Constant::Char(unit)) => Some(unit.into()),
                _ => None,
            },
        }
    }

    fn takes_target_type(self, node: Node) -> bool {
        match node.kind() {
            LAMBDA_EXPRESSION | METHOD_REFERENCE | SWITCH_EXPRESSION | ARRAY_INITIALIZER => true,
            METHOD_INVOCATION => self.facts.symbol(node).is_none_or(|method| {
                let returned = &self.facts[method.ty];
                let is_variable = returned.kind == TypeKind::Variable || returned.element.is_some();
                // A method handle's `invoke` returns whatever its cast asks for.
                method.has("native") && method.varargs || is_variable && self.facts.members.may_be_generic(method)
            }),
            _ => false,
        }
    }

    fn kind(self, node: Node) -> Option<Kind> {
        let field = |name| node.field(name);
        let part = |name| field(name).map(|part| Box::new(self.expression(part)));
        Some(match node.kind() {
            IDENTIFIER | TYPE_IDENTIFIER => self.name(node),
            THIS => Kind::This,
            SUPER => untyped_this(),
            FIELD_ACCESS if field("field")?.is(THIS) => untyped_this(),
            FIELD_ACCESS => Kind::Field {
                object: part("object")?,
                name: self.text(field("field")?),
                symbol: self.facts.symbol_id(node),
            },
            ARRAY_ACCESS => Kind::Index(part("array")?, part("index")?),
            METHOD_INVOCATION => {
                let callee = match field("object") {
                    Some(object) if node.children_of(SUPER).any(|it| it != object) => Callee::On(untyped_this().into()),
                    Some(object) => Callee::On(self.expression(object)),
                    None => Callee::Unqualified(self.facts.class_at(node.start_byte())?.name.clone()),
                };
                self.call(node, callee)?
            }
            OBJECT_CREATION_EXPRESSION => self.creation(node)?,
            ASSIGNMENT_EXPRESSION => Kind::Assign {
                target: part("left")?,
                operator: field("operator")?.kind().strip_suffix('=').filter(|it| !it.is_empty()).map(str::to_owned),
                value: Some(part("right")?),
            },
            UPDATE_EXPRESSION => Kind::Assign {
                target: self.expression(unary_parts(node)?.1).into(),
                operator: Some("-".to_owned()),
                value: None,
            },
            UNARY_EXPRESSION => Kind::Unary(self.text(field("operator")?), part("operand")?),
            BINARY_EXPRESSION => Kind::Binary(self.text(field("operator")?), part("left")?, part("right")?),
            TERNARY_EXPRESSION => {
                Kind::Choice([*part("condition")?, *part("consequence")?, *part("alternative")?].into())
            }
            INSTANCEOF_EXPRESSION => {
                let named = field("name").map(|name| self.variable(name, field("right")));
                let bound = named.into_iter().chain(field("pattern").into_iter().flat_map(|it| self.bindings(it)));
                Kind::Match(self.expressions([field("left"), field("right")].into_iter().flatten()), bound.collect())
            }
            PATTERN => Kind::Match(Vec::new(), self.bindings(node)),
            LAMBDA_EXPRESSION => Kind::Lambda(self.lambda(node)?),
            SWITCH_EXPRESSION => Kind::Switch(self.switch(node)?.into()),
            WILDCARD => Kind::Parts(self.expressions(children(node).pop())),
            METHOD_REFERENCE => Kind::Parts(self.expressions(children(node).into_iter().take(1))),
            ANNOTATION | MARKER_ANNOTATION => Kind::INERT,
            _ => Kind::Parts(self.expressions(children(node))),
        })
    }

    fn name(self, node: Node) -> Kind {
        let text = self.text(node);
        let Some(symbol) = self.facts.symbol(node).filter(|symbol| symbol.name == text) else {
            return Kind::INERT;
        };
        let ty = &self.facts[symbol.ty];
        let is_local_class =
            || ty.erased.strip_suffix(&text).is_some_and(|it| it.ends_with(|c: char| c.is_ascii_digit()));
        match symbol.kind {
            SymbolKind::Local | SymbolKind::Parameter | SymbolKind::Field => {
                Kind::Name(text, self.facts.symbol_id(node))
            }
            SymbolKind::Type
                if ty.kind == TypeKind::Variable
                    || symbol.site.is_some() && is_local_class() && ty.erased.contains('$') =>
            {
                Kind::LocalType(text)
            }
            _ => Kind::INERT,
        }
    }

    fn call(self, node: Node, callee: Callee) -> Option<Kind> {
        Some(Kind::Call(Box::new(Call {
            callee,
            symbol: self.facts.symbol_id(node)?,
            arguments: self.expressions(children(node.field("arguments")?)),
            thrown: self.facts.expression(node.byte_range())?.thrown.clone().unwrap_or_default(),
        })))
    }

    fn creation(self, node: Node) -> Option<Kind> {
        let created = node.field("type")?;
        let mut parts = vec![self.expression(created)];
        let qualifier = node.child(0).filter(|first| first.is_named());
        parts.extend(self.expressions(qualifier));
        let class = self.facts.symbol(created).filter(|class| !class.is_static() && !class.owner.is_empty());
        let is_member =
            qualifier.is_none() && created.is(TYPE_IDENTIFIER) && !matches!(parts[0].kind, Kind::LocalType(_));
        let outer = class.filter(|_| is_member).map(|class| class.owner.clone());
        parts.push(self.call(node, Callee::Constructor { outer })?.into());
        if let Some(body) = children(node).pop().filter(|last| last.is(CLASS_BODY)) {
            parts.push(Kind::Class(self.class_body(body)?).into());
        }
        Some(Kind::Parts(parts))
    }

    fn bindings(self, pattern: Node) -> Vec<Variable> {
        let parts = descendants(pattern).filter(|it| it.is_any(&[TYPE_PATTERN, RECORD_PATTERN_COMPONENT]));
        let names = parts.filter_map(|part| children(part).pop().filter(|name| name.is(IDENTIFIER)));
        names.map(|name| self.variable(name, None)).collect()
    }

    fn lambda(self, node: Node) -> Option<Function> {
        let body = node.field("body")?;
        Some(Function {
            type_parameters: Vec::new(),
            parameters: self.parameters(node.field("parameters")?),
            signature: self.facts.symbol_id(node).filter(|_| self.has_fixed_target(node) == Some(true)),
            body: match body.kind() {
                BLOCK => Body::Block(body.start_byte()),
                _ => Body::Expression(self.expression(body).into()),
            },
        })
    }

    /// Among overloads, a lambda's body helps to choose what the lambda implements.
    fn has_fixed_target(self, lambda: Node) -> Option<bool> {
        let parent = lambda.parent()?;
        if !parent.is(ARGUMENT_LIST) {
            return Some(!parent.is_any(&[TERNARY_EXPRESSION, PARENTHESIZED_EXPRESSION]));
        }
        let (call, members) = (parent.parent()?, &self.facts.members);
        let method = self.facts.symbol(call)?;
        let receiver = match call.field("object") {
            Some(object) => self.facts.type_of(object)?,
            None => &self.facts[self.facts.class_at(call.start_byte())?.ty],
        };
        let overloads = match method.kind {
            SymbolKind::Constructor => members.constructors(&method.owner)?,
            _ if receiver.is_a(&method.owner) => members.methods(receiver, &method.name)?,
            _ => members.declared(&method.owner, &method.name)?.iter().collect(),
        };
        let arguments = children(parent);
        let index = arguments.iter().position(|&argument| argument == lambda)?;
        let wanted = method.parameters.get(index);
        let is_other_function = |ty: &String| Some(ty) != wanted && ty != "java.lang.String" && !is_primitive(ty);
        let mut rivals = overloads.into_iter().filter(|it| it.parameters != method.parameters);
        Some(
            !rivals.any(|it| {
                it.varargs || it.parameters.len() == arguments.len() && is_other_function(&it.parameters[index])
            }),
        )
    }
}
