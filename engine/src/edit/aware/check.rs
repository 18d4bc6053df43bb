//! One walk over a method with an edit in place, which stops at the first thing that javac is sure to refuse.

use std::mem;

use super::model::{Body, ClassBody, Function, Id, Stmt};
use super::scope::{Enclosing, Local, Role};
use super::state::{self, State, Variables};
use super::{Context, MAX_NESTING};
use crate::edit::Jump;
use crate::source::Facts;
use crate::source::facts::{SymbolKind, TypeId, TypeKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The code cannot compile.
    Fails,
    /// The facts do not settle it.
    Unknown,
}

pub type Checked<T = ()> = Result<T, Stop>;

pub fn ensure(holds: bool) -> Checked {
    if holds { Ok(()) } else { Err(Stop::Fails) }
}

/// An edit, in terms of the model.
#[derive(Clone, Copy, Default)]
pub struct Change<'a> {
    /// `None` deletes.
    pub replaced: [Option<(Id, Option<&'a Stmt>)>; 2],
    pub into: Option<(Id, &'a Stmt)>,
    pub after: Option<(Id, &'a Stmt)>,
}

pub struct Check<'a> {
    pub context: &'a Context,
    pub facts: &'a Facts,
    /// The edit is taken away while the check is inside moved code, which reads as in the original.
    pub change: Change<'a>,
    pub state: State,
    /// Outermost first.
    pub classes: Vec<Enclosing<'a>>,
    pub locals: Vec<Local<'a>>,
    pub local_types: Vec<&'a String>,
    pub function: Frame<'a>,
    /// The variables that may have got their first value since the innermost `try` began.
    pub written: Variables,
    /// Some name has another type than it had, so inferred types may differ too.
    pub has_retyped: bool,
    pub depth: usize,
}

/// What belongs to the innermost method or lambda.
#[derive(Default)]
pub struct Frame<'a> {
    pub first_local: usize,
    pub returns: Returns,
    pub has_begun: bool,
    /// The depth of a constructor's own statements, until one of them calls another constructor.
    pub constructor_depth: Option<usize>,
    /// The statements that a jump can leave, outermost first.
    pub targets: Vec<Target<'a>>,
    /// Jumps whose target has not ended yet.
    pub exits: Vec<Exit>,
    /// Exceptions that nothing has caught yet. `None` stands for any, or none at all.
    pub thrown: Vec<Option<TypeId>>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Returns {
    #[default]
    Unknown,
    Nothing,
    Value(Option<TypeId>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target<'a> {
    Loop,
    Switch,
    SwitchExpression,
    Label(&'a str),
}

pub struct Exit {
    pub jump: Jump,
    /// An index into the targets; a `return` has none.
    pub target: Option<usize>,
    pub state: State,
}

impl<'a> Check<'a> {
    pub fn run(context: &'a Context, change: Change<'a>) -> Checked {
        let facts = &*context.facts;
        let enclosing = |&(offset, has_instance): &(usize, bool)| {
            facts.class_at(offset).map(|class| Enclosing { class, has_instance, first_local: 0 }).ok_or(Stop::Unknown)
        };
        let mut check = Check {
            context,
            facts,
            change,
            state: State::START,
            classes: context.classes.iter().map(enclosing).collect::<Checked<_>>()?,
            locals: Vec::new(),
            local_types: context.type_parameters.iter().collect(),
            function: Frame::default(),
            written: 0,
            has_retyped: false,
            depth: 0,
        };
        for field in &context.blank_fields {
            check.declare(field, Role::BlankField)?;
        }
        let end = check.body(&context.method, 0, true)?;
        let fields = state::first(context.blank_fields.len());
        ensure(end.assigned & fields == fields)
    }

    pub fn lambda(&mut self, lambda: &'a Function) -> Checked {
        self.body(lambda, self.locals.len(), false).map(drop)
    }

    pub fn class_body(&mut self, body: &'a ClassBody) -> Checked {
        let class = self.facts.class_at(body.offset).ok_or(Stop::Unknown)?;
        self.classes.push(Enclosing { class, has_instance: true, first_local: self.locals.len() });
        self.scoped(|check| {
            check.local_types.extend(&body.type_parameters);
            body.functions.iter().try_for_each(|function| check.body(function, check.locals.len(), true).map(drop))
        })?;
        self.classes.pop();
        Ok(())
    }

    /// Gives the state in which the function returns. A lambda's signature has type variables that are not its own.
    fn body(&mut self, function: &'a Function, first_local: usize, is_declared: bool) -> Checked<State> {
        let (facts, mut frame) = (self.facts, Frame { first_local, ..Frame::default() });
        let signature = function.signature.filter(|_| is_declared || !self.has_retyped).map(|it| &facts[it]);
        if let Some(signature) = signature {
            frame.returns = match facts[signature.ty].kind {
                TypeKind::Void => Returns::Nothing,
                kind => Returns::Value(Some(signature.ty).filter(|_| is_declared || kind == TypeKind::Primitive)),
            };
        }
        let outer = (mem::replace(&mut self.function, frame), self.state, self.written);
        self.function.constructor_depth =
            signature.filter(|it| it.kind == SymbolKind::Constructor).map(|_| self.depth + 1);
        self.scoped(|check| {
            check.local_types.extend(&function.type_parameters);
            check.declare_assigned(&function.parameters)?;
            match &function.body {
                Body::Expression(expression) => check.value(expression).map(drop),
                Body::Block(block) => {
                    check.branch(*block)?;
                    ensure(!(check.state.is_reachable && matches!(check.function.returns, Returns::Value(_))))
                }
            }
        })?;
        ensure(self.function.constructor_depth.is_none() || self.may_omit_super())?;
        let end = self.function.exits.iter().fold(self.state, |end, exit| end.join(exit.state));
        if let Some(signature) = signature {
            let is_allowed =
                |thrown: &TypeId| signature.thrown.iter().any(|&it| facts[*thrown].is_a(&facts[it].erased));
            ensure(self.function.thrown.iter().flatten().all(is_allowed))?;
        }
        (self.function, self.state, self.written) = outer;
        Ok(end)
    }

    fn may_omit_super(&self) -> bool {
        let class = self.classes.last().map(|it| &self.facts[it.class.ty]).filter(|class| !class.is_enum);
        let inherited = class.and_then(|class| self.facts.members.constructors(class.supertypes.first()?));
        inherited.is_none_or(|all| all.iter().any(|it| it.parameters.len() == usize::from(it.varargs)))
    }

    pub fn throw(&mut self, thrown: Option<TypeId>) {
        let class = thrown.filter(|&ty| self.facts[ty].kind == TypeKind::Class);
        if class.is_none_or(|ty| self.facts[ty].is_checked_exception()) {
            self.function.thrown.push(class);
        }
    }

    /// Runs `check` on the statement that now stands at `id`, unless it is deleted.
    pub fn at(&mut self, id: Id, check: impl FnOnce(&mut Self, &'a Stmt, Option<Id>) -> Checked) -> Checked {
        match self.change.replaced.into_iter().flatten().find(|&(replaced, _)| replaced == id) {
            Some((_, None)) => Ok(()),
            Some((_, Some(statement))) => self.as_original(|this| check(this, statement, None)),
            None => check(self, self.context.statements.get(&id).ok_or(Stop::Unknown)?, Some(id)),
        }
    }

    pub fn as_original(&mut self, check: impl FnOnce(&mut Self) -> Checked) -> Checked {
        let change = mem::take(&mut self.change);
        let result = check(self);
        self.change = change;
        result
    }

    /// Bounds the depth of the walk.
    pub fn nested<T>(&mut self, check: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        if self.depth == MAX_NESTING {
            return Err(Stop::Unknown);
        }
        self.depth += 1;
        let result = check(self);
        self.depth -= 1;
        result
    }
}
