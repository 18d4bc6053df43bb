//! What several simplifications ask about the code round a place.

use std::iter::successors;

use itertools::Itertools;

use super::Code;
use crate::edit::rewrite::code::Call;
use crate::edit::rewrite::home::members_of;
use crate::source::facts::Type;
use crate::source::kinds::*;

impl<'a> Code<'a> {
    pub(super) fn next_sibling(self) -> Option<Code<'a>> {
        let mut later = successors(self.node.next_named_sibling(), |it| it.next_named_sibling());
        later.find(|it| !it.is_extra()).map(|it| self.context.code(it))
    }

    pub(super) fn previous_statement(self) -> Option<Code<'a>> {
        let mut earlier = successors(self.node.prev_named_sibling(), |it| it.prev_named_sibling());
        earlier.find(|it| !it.is_extra()).map(|it| self.context.code(it))
    }

    /// A name or `this.name`, which can be found without running anything.
    pub(super) fn is_plain_variable(self) -> bool {
        self.variable().is_some() && self.field("object").is_none_or(|it| it.is(THIS))
    }

    /// Whether the type, with its arguments, is `ty`.
    pub(super) fn is_exactly(self, ty: Option<&Type>) -> bool {
        self.ty().zip(ty).is_some_and(|(one, other)| std::ptr::eq(one, other))
    }

    /// The declared type of what this expression initialises, is assigned to or is returned as.
    pub(super) fn target_type(self) -> Option<&'a Type> {
        let parent = self.parent()?;
        match parent.kind() {
            VARIABLE_DECLARATOR => {
                parent.parent()?.field("type").filter(|it| it.text() != "var")?;
                Some(parent.field("name")?.variable()?.ty())
            }
            ASSIGNMENT_EXPRESSION if parent.operator() == Some("=") => {
                parent.field("left").filter(|_| parent.is_statement())?.ty()
            }
            RETURN_STATEMENT => self.routine()?.returned_type(),
            _ => None,
        }
    }

    /// The type that a method's declaration returns.
    pub(super) fn returned_type(self) -> Option<&'a Type> {
        let name = self.of(METHOD_DECLARATION)?.field("name")?;
        Some(&self.facts()[self.facts()[self.facts().declared(name.text(), name.start())?].ty])
    }

    /// Whether an expression's type, or what it calls, can depend on where it stands.
    pub(super) fn takes_type_from_context(self) -> bool {
        let code = self.bare();
        match code.kind() {
            LAMBDA_EXPRESSION | METHOD_REFERENCE | ARRAY_INITIALIZER | SWITCH_EXPRESSION => true,
            TERNARY_EXPRESSION => !code.ty().is_some_and(Type::is_primitive),
            OBJECT_CREATION_EXPRESSION => {
                code.field("type").is_some_and(|it| it.text().replace(' ', "").ends_with("<>"))
            }
            METHOD_INVOCATION => code.call().is_none_or(|call| call.is_generic()),
            _ => false,
        }
    }

    /// Whether Java computes a serial version for a class round this code. Generated accessors count in that.
    pub(super) fn is_in_unversioned_class(self) -> bool {
        [self].into_iter().chain(self.ancestors()).filter(|it| it.is(CLASS_DECLARATION)).any(|class| {
            let described = self.facts().class_at(class.end() - 1);
            let mut fields = members_of(class).into_iter().flat_map(|it| it.fields("declarator"));
            described.is_none_or(|it| self.facts()[it.ty].is_a("java.io.Serializable"))
                && !fields.any(|it| it.name() == Some("serialVersionUID"))
        })
    }
}

impl Call<'_> {
    pub(super) fn is_generic(&self) -> bool {
        self.code.facts().members.may_be_generic(self.method)
    }

    /// Whether another method of its name could take as many arguments.
    pub(super) fn is_overloaded(&self) -> bool {
        self.overloads().is_none_or(|all| {
            all.iter().filter(|(count, varargs)| *count == self.arguments.len() || *varargs).count() != 1
        })
    }

    /// For each method of its name, the number of parameters and whether the last takes any number.
    pub(super) fn overloads(&self) -> Option<Vec<(usize, bool)>> {
        let facts = self.code.facts();
        let signatures = match self.receiver {
            _ if self.code.is(OBJECT_CREATION_EXPRESSION) => facts.members.constructors(&self.method.owner)?,
            Some(receiver) => facts.members.methods(receiver.ty()?, self.name())?,
            None if facts.members.is_imported(self.name()) => return None,
            None => {
                let classes = self.code.ancestors().filter_map(|it| facts.class_at(it.end() - 1));
                let found: Option<Vec<_>> =
                    classes.map(|it| facts.members.methods(&facts[it.ty], self.name())).collect();
                found?.concat()
            }
        };
        Some(signatures.iter().unique_by(|it| &it.parameters).map(|it| (it.parameters.len(), it.varargs)).collect())
    }
}
