//! Checks statements: reachability, the targets of jumps, and exceptions.

use std::mem;

use super::check::{Check, Checked, Exit, Returns, Stop, Target, ensure};
use super::model::{Declaration, Expr, Id, Kind, Loop, Stmt, Switch, Try, Variable};
use super::scope::{Meaning, Role};
use super::state::{self, State};
use super::types::may_assign;
use super::values::Branches;
use crate::edit::Jump;
use crate::source::facts::TypeId;

/// Java 25 allows statements before `this(…)` and `super(…)`, and earlier releases do as a preview.
const FLEXIBLE_CONSTRUCTORS: u32 = 22;

impl<'a> Check<'a> {
    /// Checks the one statement of a branch or a body, in a scope of its own.
    pub fn branch(&mut self, id: Id) -> Checked {
        self.scoped(|check| check.single(id))
    }

    fn single(&mut self, id: Id) -> Checked {
        self.at(id, |check, statement, id| {
            ensure(!matches!(statement, Stmt::Declare(_) | Stmt::LocalClass(..)))?;
            check.statement(statement, id)
        })
    }

    fn list(&mut self, ids: &[Id]) -> Checked {
        ids.iter().try_for_each(|&id| {
            self.at(id, Check::listed)?;
            self.inserted(self.change.after, Some(id))
        })
    }

    fn inserted(&mut self, insertion: Option<(Id, &'a Stmt)>, here: Option<Id>) -> Checked {
        match insertion {
            Some((at, statement)) if Some(at) == here => self.as_original(|check| check.listed(statement, None)),
            _ => Ok(()),
        }
    }

    fn listed(&mut self, statement: &'a Stmt, id: Option<Id>) -> Checked {
        let is_first = !mem::replace(&mut self.function.has_begun, true);
        let Stmt::ConstructorCall(arguments) = statement else { return self.statement(statement, id) };
        let is_in_place = self.function.constructor_depth.take() == Some(self.depth);
        ensure(is_in_place && (is_first || self.facts.release >= FLEXIBLE_CONSTRUCTORS))?;
        self.values(arguments)?;
        self.throw(None);
        if id.is_none() {
            // Another constructor may assign the final fields.
            self.state.assigned |= state::first(self.context.blank_fields.len());
        }
        Ok(())
    }

    /// Checks a statement, whose `id` is `None` if it has moved.
    fn statement(&mut self, statement: &'a Stmt, id: Option<Id>) -> Checked {
        ensure(self.state.is_reachable)?;
        self.nested(|check| match statement {
            Stmt::Empty => Ok(()),
            Stmt::Block(ids) => check.scoped(|check| {
                check.inserted(check.change.into, id)?;
                check.list(ids)
            }),
            Stmt::Declare(declaration) => check.declaration(declaration),
            Stmt::LocalClass(name, body) => {
                check.local_types.push(name);
                check.class_body(body)
            }
            Stmt::Evaluate { expression, stands_alone } => {
                ensure(*stands_alone).and_then(|()| check.value(expression).map(drop))
            }
            Stmt::ConstructorCall(_) => Err(Stop::Fails),
            Stmt::If { condition, then, otherwise } => check.if_statement(condition, *then, *otherwise),
            Stmt::Loop(repeated) => check.repeat(repeated),
            Stmt::ForEach { written_type, variable, values, body } => {
                check.value(written_type)?;
                check.scoped(|check| check.for_each(variable, values, *body))
            }
            Stmt::Labeled(label, body) => {
                ensure(!check.function.targets.contains(&Target::Label(label)))?;
                check.breakable(Target::Label(label), |check| check.single(*body)).map(drop)
            }
            Stmt::Switch(switch) => check.switch(switch, Target::Switch),
            Stmt::Try(statement) => check.try_statement(statement),
            Stmt::Synchronized(lock, body) => check.value(lock).and_then(|_| check.branch(*body)),
            Stmt::Assert(parts) => check.assertion(parts),
            Stmt::Jump { jump, label } => check.jump(*jump, label.as_deref()),
            Stmt::JumpIf(condition, jump) => {
                let before = check.state;
                // A jump with nowhere to go fails even where the condition, a constant, leaves the rest unknown.
                check.state = before.never();
                check.jump(*jump, None)?;
                check.state = before;
                let Branches { yes, no } = check.condition(condition)?;
                check.state = yes.state;
                check.jump(*jump, None)?;
                check.state = no.state;
                Ok(())
            }
            Stmt::Return(expression) => {
                let value = check.value(expression)?;
                match check.function.returns {
                    Returns::Nothing => return Err(Stop::Fails),
                    Returns::Value(ty) => check.assign(value, ty)?,
                    // Whatever a lambda implements, it gives a value on every way out or on none.
                    Returns::Unknown => check.function.returns = Returns::Value(None),
                }
                check.exit(Jump::Return, None)
            }
            Stmt::Yield(expression) => check.yield_value(expression),
            Stmt::Throw(exception) => check.throw_statement(exception),
        })
    }

    fn declaration(&mut self, declaration: &'a Declaration) -> Checked {
        self.value(&declaration.written_type)?;
        for (variable, initialiser) in &declaration.variables {
            let index = self.declare(variable, Role::Plain)?;
            let Some(initialiser) = initialiser else { continue };
            let value = self.value(initialiser)?;
            if variable.is_inferred && self.has_retyped {
                self.locals[index].ty = None;
            } else if value.has_changed {
                self.assign(value, self.locals[index].ty)?;
            }
            self.write(index)?;
        }
        Ok(())
    }

    fn if_statement(&mut self, condition: &'a Expr, then: Id, otherwise: Option<Id>) -> Checked {
        let Branches { yes, no } = self.condition(condition)?;
        self.along(&yes, |check| check.branch(then))?;
        let after_then = self.state;
        self.along(&no, |check| otherwise.map_or(Ok(()), |id| check.branch(id)))?;
        let after_else = self.state;
        self.state = after_then.join(after_else);
        match (after_then.is_reachable, after_else.is_reachable) {
            (true, false) => self.declare_assigned(yes.bound),
            (false, true) => self.declare_assigned(no.bound),
            _ => Ok(()),
        }
    }

    fn repeat(&mut self, repeated: &'a Loop) -> Checked {
        let mut bound_after = Vec::new();
        let breaks = self.breakable(Target::Loop, |check| {
            check.scoped(|check| {
                repeated.start.iter().try_for_each(|start| check.statement(start, None))?;
                let (entry, count) = (check.state, check.locals.len());
                if !repeated.tests_first {
                    check.turn(repeated.body)?;
                }
                let (Branches { mut yes, mut no }, truth) = match &repeated.condition {
                    Some(condition) => (check.condition(condition)?, condition.truth),
                    None => (Branches::constant(check.state, true), Some(true)),
                };
                yes.state.is_reachable &= truth != Some(false);
                no.state.is_reachable &= truth != Some(true);
                check.along(&yes, |check| {
                    if repeated.tests_first {
                        check.turn(repeated.body)?;
                    }
                    check.values(&repeated.updates)
                })?;
                let repeated = check.assigned_by_turns(entry, count)?;
                check.state =
                    State { touched: no.state.touched | if truth == Some(true) { 0 } else { repeated }, ..no.state };
                bound_after = no.bound;
                Ok(())
            })
        })?;
        if breaks { Ok(()) } else { self.declare_assigned(bound_after) }
    }

    fn for_each(&mut self, variable: &'a Variable, values: &'a Expr, body: Id) -> Checked {
        let values = self.value(values)?;
        let (entry, count) = (self.state, self.locals.len());
        self.declare_assigned([variable])?;
        if let Some(values) = values.ty.filter(|_| values.has_changed).map(|ty| &self.facts[ty]) {
            ensure(values.erased.ends_with("[]") || values.is_a("java.lang.Iterable"))?;
            let pair = values.element.zip(self.locals[count].ty);
            ensure(pair.is_none_or(|(from, to)| may_assign(&self.facts[from], None, &self.facts[to].erased)))?;
        }
        let repeat = |check: &mut Self| {
            check.turn(body)?;
            check.state = State { touched: entry.touched | check.assigned_by_turns(entry, count)?, ..entry };
            Ok(())
        };
        self.breakable(Target::Loop, repeat).map(drop)
    }

    /// Checks the body of the innermost loop, up to where `continue` goes.
    fn turn(&mut self, body: Id) -> Checked {
        self.branch(body)?;
        self.arrive(Jump::Continue);
        Ok(())
    }

    /// The variables that a turn of a loop assigns, which count as reassigned since the next turn does so again.
    fn assigned_by_turns(&mut self, entry: State, count: usize) -> Checked<state::Variables> {
        let repeated = self.state.first(count).touched & !entry.touched;
        self.reassign(repeated).map(|()| repeated)
    }

    /// Checks a statement that `break` or `yield` can leave, and tells whether one does.
    fn breakable(&mut self, target: Target<'a>, check: impl FnOnce(&mut Self) -> Checked) -> Checked<bool> {
        self.function.targets.push(target);
        check(self)?;
        let is_left = self.arrive(Jump::Break);
        self.function.targets.pop();
        Ok(is_left)
    }

    /// Joins in the states of the jumps that end at the innermost target, and tells whether there were any.
    fn arrive(&mut self, jump: Jump) -> bool {
        let target = self.function.targets.len().checked_sub(1);
        let arrivals = self.function.exits.extract_if(.., |exit| exit.jump == jump && exit.target == target);
        let arrived = arrivals.map(|exit| exit.state).reduce(State::join);
        self.state = arrived.map_or(self.state, |arrived| arrived.join(self.state));
        arrived.is_some()
    }

    fn jump(&mut self, jump: Jump, label: Option<&str>) -> Checked {
        let targets = &self.function.targets;
        let innermost = |wanted: &[Target]| targets.iter().rposition(|it| wanted.contains(it)).ok_or(Stop::Fails);
        let target = match (jump, label) {
            (Jump::Return, _) => {
                ensure(!matches!(self.function.returns, Returns::Value(_)))?;
                self.function.returns = Returns::Nothing;
                return self.exit(jump, None);
            }
            (Jump::Break, None) => innermost(&[Target::Loop, Target::Switch])?,
            (Jump::Continue, None) => innermost(&[Target::Loop])?,
            (Jump::Break, Some(label)) => innermost(&[Target::Label(label)])?,
            (Jump::Continue, Some(label)) => {
                let labeled = innermost(&[Target::Label(label)])?;
                (labeled..targets.len()).find(|&index| targets[index] == Target::Loop).ok_or(Stop::Fails)?
            }
        };
        self.exit(jump, Some(target))
    }

    fn exit(&mut self, jump: Jump, target: Option<usize>) -> Checked {
        let crossed = &self.function.targets[target.map_or(0, |target| target + 1)..];
        ensure(!crossed.contains(&Target::SwitchExpression))?;
        self.function.exits.push(Exit { jump, target, state: mem::replace(&mut self.state, State::UNREACHABLE) });
        Ok(())
    }

    fn yield_value(&mut self, expression: &'a Expr) -> Checked {
        let value = self.value(expression)?;
        ensure(value.ty.is_none_or(|ty| !self.facts[ty].is("void")))?;
        let target = self.function.targets.iter().rposition(|&it| it == Target::SwitchExpression);
        self.exit(Jump::Break, Some(target.ok_or(Stop::Fails)?))
    }

    pub fn switch(&mut self, switch: &'a Switch, target: Target<'a>) -> Checked {
        self.value(&switch.selector)?;
        let gives_value = target == Target::SwitchExpression;
        let selected = self.state.first(self.locals.len());
        let cases = |check: &mut Self| {
            check.state = State::UNREACHABLE;
            for case in &switch.cases {
                check.state = check.state.join(selected);
                let first_bound = check.locals.len();
                for label in &case.labels {
                    let matched = check.branches(label)?.yes;
                    check.state = matched.state;
                    check.declare_assigned(matched.bound)?;
                }
                let bound = first_bound..check.locals.len();
                if case.has_arrow {
                    case.statements.iter().try_for_each(|&id| check.rule(id, gives_value))?;
                } else {
                    check.list(&case.statements)?;
                }
                // Bindings end with their case, though the variables declared after them do not.
                check.locals[bound].iter_mut().for_each(|binding| binding.name = "");
            }
            ensure(!(gives_value && check.state.is_reachable))?;
            if !gives_value && !switch.is_exhaustive {
                check.state = check.state.join(selected);
            }
            Ok(())
        };
        self.breakable(target, |check| check.scoped(cases))?;
        self.state.is_reachable |= gives_value;
        Ok(())
    }

    fn rule(&mut self, id: Id, gives_value: bool) -> Checked {
        self.at(id, |check, statement, id| match statement {
            Stmt::Evaluate { expression, .. } if gives_value => check.yield_value(expression),
            Stmt::Evaluate { .. } | Stmt::Block(_) | Stmt::Throw(_) => check.statement(statement, id),
            // The same text reads as an expression after an arrow.
            Stmt::Switch(_) => Err(Stop::Unknown),
            _ => Err(Stop::Fails),
        })?;
        if !self.state.is_reachable {
            return Ok(());
        }
        ensure(!gives_value)?;
        self.jump(Jump::Break, None)
    }

    fn try_statement(&mut self, statement: &'a Try) -> Checked {
        let facts = self.facts;
        let (entry, count) = (self.state, self.locals.len());
        let (first_exit, first_thrown) = (self.function.exits.len(), self.function.thrown.len());
        let written_before = mem::take(&mut self.written);
        let interrupted =
            |check: &Self| State { touched: entry.touched | check.written & state::first(count), ..entry };
        self.scoped(|check| {
            for resource in &statement.resources {
                check.statement(resource, None)?;
                check.throw(None);
            }
            check.branch(statement.body)
        })?;

        let thrown = self.function.thrown.split_off(first_thrown);
        let caught = || statement.catches.iter().flat_map(|catch| &catch.types).map(|&ty| &facts[ty]);
        for caught in caught()
            .filter(|it| it.is_checked_exception() && !it.is("java.lang.Exception") && !it.is("java.lang.Throwable"))
        {
            let is_related = |ty: TypeId| facts[ty].is_a(&caught.erased) || caught.is_a(&facts[ty].erased);
            ensure(thrown.iter().any(|thrown| thrown.is_none_or(is_related)))?;
        }
        let escapes =
            |thrown: &Option<TypeId>| thrown.is_none_or(|ty| !caught().any(|caught| facts[ty].is_a(&caught.erased)));
        self.function.thrown.extend(thrown.into_iter().filter(escapes));

        let (mut end, before_catch) = (self.state, interrupted(self));
        for catch in &statement.catches {
            self.state = before_catch;
            self.scoped(|check| {
                let index = check.declare(&catch.variable, Role::Caught)?;
                check.write(index)?;
                check.branch(catch.body)
            })?;
            end = end.join(self.state);
        }

        if let Some(finally) = statement.finally {
            let (exits, thrown) = (first_exit..self.function.exits.len(), first_thrown..self.function.thrown.len());
            self.state = interrupted(self);
            self.branch(finally)?;
            if self.state.is_reachable {
                for exit in &mut self.function.exits[exits] {
                    exit.state.assigned |= self.state.first(count).assigned;
                }
                end.assigned |= self.state.first(count).assigned;
                end.touched |= if end.is_reachable { self.state.touched } else { 0 };
            } else {
                self.function.exits.drain(exits);
                self.function.thrown.drain(thrown);
                end = State::UNREACHABLE;
            }
        }
        self.state = end;
        self.written |= written_before;
        Ok(())
    }

    fn assertion(&mut self, parts: &'a [Expr]) -> Checked {
        let before = self.state;
        let Some((condition, detail)) = parts.split_first() else { return Ok(()) };
        let Branches { yes, no } = self.condition(condition)?;
        self.along(&no, |check| check.values(detail))?;
        self.state = State { touched: before.touched | yes.state.touched, ..before };
        Ok(())
    }

    fn throw_statement(&mut self, exception: &'a Expr) -> Checked {
        let ty = self.value(exception)?.ty;
        ensure(ty.is_none_or(|ty| may_assign(&self.facts[ty], None, "java.lang.Throwable")))?;
        // A caught exception is thrown again as whatever the `try` can throw.
        let is_exact = match &exception.kind {
            Kind::Name(name, symbol) => {
                !matches!(self.resolve(name, *symbol)?, Meaning::Local(it) if self.locals[it].role == Role::Caught)
            }
            Kind::Choice(_) => false,
            _ => true,
        };
        self.throw(ty.filter(|_| is_exact));
        self.state = State::UNREACHABLE;
        Ok(())
    }
}
