//! What a name means at the point that a check has reached.

use super::check::{Check, Checked, Stop, ensure};
use super::model::Variable;
use super::state::Variables;
use crate::source::facts::{Class, SymbolId, SymbolKind, TypeId};

pub enum Meaning {
    /// An index into the variables in scope.
    Local(usize),
    Field(SymbolId),
    /// Something, but the facts do not say what.
    Unknown,
}

#[derive(Clone, Copy)]
pub struct Enclosing<'a> {
    pub class: &'a Class,
    pub has_instance: bool,
    /// The first variable that is declared inside the class.
    pub first_local: usize,
}

pub struct Local<'a> {
    pub name: &'a str,
    pub symbol: Option<SymbolId>,
    pub ty: Option<TypeId>,
    pub role: Role,
    pub is_final: bool,
    pub is_captured: bool,
    pub is_reassigned: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Plain,
    Caught,
    /// A final field that the constructor being edited must assign.
    BlankField,
}

impl<'a> Check<'a> {
    pub fn resolve(&self, name: &str, symbol: Option<SymbolId>) -> Checked<Meaning> {
        let mut end = self.locals.len();
        for enclosing in self.classes.iter().rev() {
            if let Some(index) = (enclosing.first_local..end).rev().find(|&index| self.locals[index].name == name) {
                return Ok(Meaning::Local(index));
            }
            end = enclosing.first_local;
            match self.field_of(enclosing.class, name) {
                Some(Meaning::Field(field)) if !self.facts[field].is_static() && !enclosing.has_instance => {
                    return Err(Stop::Fails);
                }
                Some(meaning) => return Ok(meaning),
                None => {}
            }
        }
        ensure(self.facts.members.is_imported(name))?;
        Ok(symbol.filter(|&it| self.facts[it].kind == SymbolKind::Field).map_or(Meaning::Unknown, Meaning::Field))
    }

    fn field_of(&self, class: &Class, name: &str) -> Option<Meaning> {
        let facts = self.facts;
        let mut named = self.context.fields.get(name).into_iter().flatten().copied();
        if let Some(declared) = named.clone().find(|&field| facts[field].owner == class.name) {
            return Some(Meaning::Field(declared));
        }
        // A private field of a supertype is not inherited, and so hides nothing.
        let is_inherited =
            |&field: &SymbolId| facts[class.ty].is_a(&facts[field].owner) && !facts[field].has("private");
        match class.inherited.iter().filter(|it| *it == name).count() {
            0 => None,
            1 => Some(named.find(is_inherited).map_or(Meaning::Unknown, Meaning::Field)),
            _ => Some(Meaning::Unknown),
        }
    }

    /// Declares a variable without a value, and gives its index.
    pub fn declare(&mut self, variable: &'a Variable, role: Role) -> Checked<usize> {
        let in_class = &self.locals[self.classes.last().map_or(0, |class| class.first_local)..];
        ensure(
            variable.name == "_" || in_class.iter().all(|it| it.name != variable.name || it.role == Role::BlankField),
        )?;
        let index = self.locals.len();
        if index + 1 == Variables::BITS as usize {
            return Err(Stop::Unknown);
        }
        let symbol = variable.symbol.map(|symbol| &self.facts[symbol]);
        self.locals.push(Local {
            name: &variable.name,
            symbol: variable.symbol,
            ty: symbol.map(|symbol| symbol.ty).filter(|_| !(variable.is_inferred && self.has_retyped)),
            role,
            is_final: symbol.is_some_and(|symbol| symbol.has("final")),
            is_captured: false,
            is_reassigned: false,
        });
        self.state = self.state.first(index);
        Ok(index)
    }

    pub fn declare_assigned(&mut self, variables: impl IntoIterator<Item = &'a Variable>) -> Checked {
        for variable in variables {
            let index = self.declare(variable, Role::Plain)?;
            self.write(index)?;
        }
        Ok(())
    }

    pub fn read(&mut self, index: usize) -> Checked {
        let is_outside_class = self.classes.last().is_some_and(|class| index < class.first_local);
        let local = &mut self.locals[index];
        if local.role == Role::BlankField {
            return ensure(is_outside_class || self.state.assigned & 1 << index != 0);
        }
        local.is_captured |= index < self.function.first_local;
        ensure(self.state.assigned & 1 << index != 0 && !(local.is_captured && local.is_reassigned))
    }

    pub fn write(&mut self, index: usize) -> Checked {
        ensure(index >= self.function.first_local)?;
        let bit = 1 << index;
        self.reassign(self.state.touched & bit)?;
        self.written |= bit & !self.state.assigned;
        self.state.assigned |= bit;
        self.state.touched |= bit;
        Ok(())
    }

    /// Notes that variables are not effectively final.
    pub fn reassign(&mut self, variables: Variables) -> Checked {
        for (_, local) in self.locals.iter_mut().enumerate().filter(|(index, _)| variables & 1 << index != 0) {
            local.is_reassigned = true;
            ensure(!local.is_final && !local.is_captured)?;
        }
        Ok(())
    }

    pub fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let (locals, types) = (self.locals.len(), self.local_types.len());
        let result = check(self);
        self.locals.truncate(locals);
        self.local_types.truncate(types);
        result
    }
}
