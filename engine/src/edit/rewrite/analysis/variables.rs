//! Where a variable is declared, read and written.

use crate::edit::rewrite::code::Context;
use crate::edit::rewrite::{Call, Code};
use crate::source::facts::{Symbol, SymbolId, SymbolKind, Type};
use crate::source::kinds::*;

/// A local, a parameter or a field.
#[derive(Clone, Copy)]
pub struct Variable<'a> {
    pub id: SymbolId,
    context: &'a Context<'a>,
}

impl PartialEq for Variable<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl<'a> Code<'a> {
    /// The variable that a name or field access means, or that the name in a declaration introduces.
    pub fn variable(self) -> Option<Variable<'a>> {
        let code = Some(self.bare()).filter(|it| it.is(IDENTIFIER) || it.is(FIELD_ACCESS))?;
        let declared = || {
            let is_name = code.parent().is_some_and(|it| it.field("name") == Some(code) && !it.is(METHOD_INVOCATION));
            self.facts().declared(code.text(), code.start()).filter(|_| is_name)
        };
        let variable = Variable { id: self.facts().symbol_id(code.node).or_else(declared)?, context: self.context };
        (variable.is_local() || variable.symbol().kind == SymbolKind::Field).then_some(variable)
    }

    /// As [`Self::variable`], for locals and parameters alone.
    pub fn local(self) -> Option<Variable<'a>> {
        self.variable().filter(|variable| variable.is_local())
    }

    /// The local that a declarator, a parameter or an enhanced `for` introduces.
    pub fn declared_local(self) -> Option<Variable<'a>> {
        self.field("name")?.local()
    }

    /// The one value of the local that this code names, or else the code itself.
    pub fn resolved(self) -> Code<'a> {
        self.local().and_then(Variable::fixed_value).unwrap_or(self)
    }

    /// The assignment, increment or decrement that has this code as its target.
    pub fn written_by(self) -> Option<Code<'a>> {
        let target = self.wrapped();
        target.parent().filter(|parent| {
            parent.is(UPDATE_EXPRESSION) || parent.is(ASSIGNMENT_EXPRESSION) && parent.field("left") == Some(target)
        })
    }

    /// The [`Self::sides`] of an assignment whose value is not used.
    pub fn assignment_statement(self) -> Option<(Code<'a>, &'a str, Code<'a>)> {
        self.sides().filter(|_| self.is_statement())
    }

    /// The constant that `i++`, `i -= 2` or `i = i + 1` adds to its variable.
    pub fn increment(self) -> Option<i64> {
        let (operator, amount) = match self.sides().filter(|_| self.is(ASSIGNMENT_EXPRESSION)) {
            Some((target, "=", value)) => value
                .sides()
                .filter(|(left, ..)| left.is_same_as(target))
                .map(|(_, operator, amount)| (operator, amount))?,
            Some((_, operator, amount)) => (operator, amount),
            None => return self.of(UPDATE_EXPRESSION).map(|it| if it.text().contains("++") { 1 } else { -1 }),
        };
        match operator {
            "+" | "+=" => amount.known_integer(),
            "-" | "-=" => amount.known_integer()?.checked_neg(),
            _ => None,
        }
    }

    /// The locals and parameters that this code names.
    pub fn locals(self) -> impl Iterator<Item = Variable<'a>> {
        self.descendants().filter(|it| it.is(IDENTIFIER) && it.symbol().is_some()).filter_map(Code::local)
    }

    /// Whether this expression is a whole statement, so that its value is not used.
    pub fn is_statement(self) -> bool {
        self.parent_of(EXPRESSION_STATEMENT).is_some_and(|it| !it.has_parent(SWITCH_RULE))
    }
}

impl<'a> Call<'a> {
    /// The declaration of the method, if it is in this file and no other can run in its place.
    pub fn declaration(&self) -> Option<Code<'a>> {
        let is_bound = ["private", "static", "final"].iter().any(|it| self.method.has(it));
        self.source().filter(|it| is_bound && !it.node.has_error())
    }

    /// A parameter of [`Self::declaration`].
    pub fn parameter(&self, position: usize) -> Option<Variable<'a>> {
        let parameters = self.declaration()?.field("parameters")?.children();
        let parameter = parameters.into_iter().filter(|it| !it.is(RECEIVER_PARAMETER)).nth(position)?;
        parameter.field("name").or_else(|| parameter.children().last()?.field("name"))?.local()
    }
}

impl<'a> Variable<'a> {
    pub fn symbol(self) -> &'a Symbol {
        &self.context.facts[self.id]
    }

    pub fn has(self, modifier: &str) -> bool {
        self.symbol().has(modifier)
    }

    /// Whether it is a local or a parameter, and so no field.
    pub fn is_local(self) -> bool {
        self.symbol().is_local()
    }

    pub fn name(self) -> &'a str {
        &self.symbol().name
    }

    pub fn ty(self) -> &'a Type {
        &self.context.facts[self.symbol().ty]
    }

    /// Every mention in the file but the declaration, in source order.
    pub fn uses(self) -> Vec<Code<'a>> {
        self.context.uses(self.id)
    }

    pub fn uses_in(self, region: Code) -> Vec<Code<'a>> {
        self.uses().into_iter().filter(|&it| region.contains(it)).collect()
    }

    /// The mentions that are not the target of a write.
    pub fn reads(self) -> Vec<Code<'a>> {
        self.uses().into_iter().filter(|it| it.written_by().is_none()).collect()
    }

    /// The calls that have the variable as their receiver.
    pub fn calls(self) -> Vec<Call<'a>> {
        self.uses().into_iter().filter_map(Code::receiver_of).collect()
    }

    /// The assignments, increments and decrements of the variable. Its initialiser is not one.
    pub fn writes(self) -> Vec<Code<'a>> {
        self.uses().into_iter().filter_map(Code::written_by).collect()
    }

    pub fn is_written_in(self, region: Code) -> bool {
        self.uses_in(region).into_iter().any(|it| it.written_by().is_some())
    }

    /// The `variable_declarator` of a local or field of this file.
    pub fn declarator(self) -> Option<Code<'a>> {
        let site = self.context.at(self.symbol().site.as_ref()?)?;
        site.fields("declarator").into_iter().find(|it| it.field("name").is_some_and(|name| name.text() == self.name()))
    }

    /// The statement of a block that declares this local and no other.
    pub fn own_statement(self) -> Option<Code<'a>> {
        let statement = self.declarator()?.parent_of(LOCAL_VARIABLE_DECLARATION)?;
        (statement.fields("declarator").len() == 1 && statement.parent()?.is_block()).then_some(statement)
    }

    pub fn initialiser(self) -> Option<Code<'a>> {
        self.declarator()?.field("value")
    }

    /// The initialiser of a final field, or of a local that is never assigned again.
    pub fn fixed_value(self) -> Option<Code<'a>> {
        self.initialiser().filter(|_| self.has("final") || self.is_local() && self.writes().is_empty())
    }

    /// Whether a lambda or an inner class uses this local.
    pub fn is_captured(self) -> bool {
        let home = self.symbol().site.as_ref().and_then(|site| self.context.at(site)).and_then(Code::routine);
        self.uses().into_iter().any(|it| it.routine() != home)
    }
}
