//! Checks expressions: what their names mean in a new place, and whether the types still fit.

use super::check::{Check, Checked, Stop, Target, ensure};
use super::model::{Call, Callee, Expr, Kind, Variable};
use super::scope::{Enclosing, Meaning, Role};
use super::state::State;
use super::types::{OperandType, may_assign};
use crate::source::facts::{SymbolId, Type, TypeId, TypeKind};
use crate::source::members::Signature;

#[derive(Clone, Copy)]
pub struct Value {
    pub ty: Option<TypeId>,
    integer: Option<i64>,
    /// Its type may not be the one that javac accepted in the original.
    pub has_changed: bool,
}

impl Value {
    const UNKNOWN: Value = Value { ty: None, integer: None, has_changed: true };

    fn of(expression: &Expr) -> Value {
        Value { ty: expression.ty, integer: expression.integer, has_changed: false }
    }

    fn unless(self, has_changed: bool) -> Value {
        if has_changed { Value::UNKNOWN } else { self }
    }
}

/// The states after a condition, for each of its outcomes.
pub struct Branches<'a> {
    pub yes: Branch<'a>,
    pub no: Branch<'a>,
}

pub struct Branch<'a> {
    pub state: State,
    /// The variables that patterns have bound.
    pub bound: Vec<&'a Variable>,
}

impl Branches<'_> {
    fn new(yes: State, no: State) -> Self {
        Branches { yes: Branch { state: yes, bound: Vec::new() }, no: Branch { state: no, bound: Vec::new() } }
    }

    pub fn constant(state: State, truth: bool) -> Self {
        Branches::new(state, state.never()).negated_if(!truth)
    }

    fn negated_if(self, negated: bool) -> Self {
        if negated { Branches { yes: self.no, no: self.yes } } else { self }
    }
}

impl<'a> Check<'a> {
    /// Runs a check on one branch of a condition, with the variables that are bound there in scope.
    pub fn along<T>(&mut self, branch: &Branch<'a>, check: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        self.state = branch.state;
        self.scoped(|this| this.declare_assigned(branch.bound.iter().copied()).and_then(|()| check(this)))
    }

    pub fn condition(&mut self, expression: &'a Expr) -> Checked<Branches<'a>> {
        let (branches, value) = self.evaluate(expression)?;
        ensure(self.operand_type(value).may_be(OperandType::Boolean)).map(|()| branches)
    }

    pub fn branches(&mut self, expression: &'a Expr) -> Checked<Branches<'a>> {
        Ok(self.evaluate(expression)?.0)
    }

    pub fn value(&mut self, expression: &'a Expr) -> Checked<Value> {
        let (Branches { yes, no }, value) = self.evaluate(expression)?;
        self.state = yes.state.join(no.state);
        Ok(value)
    }

    pub fn values(&mut self, expressions: &'a [Expr]) -> Checked<Vec<Value>> {
        expressions.iter().map(|expression| self.value(expression)).collect()
    }

    fn evaluate(&mut self, expression: &'a Expr) -> Checked<(Branches<'a>, Value)> {
        let before = self.state;
        let (branches, value) = self.nested(|check| check.branching(expression))?;
        Ok((expression.truth.map_or(branches, |truth| Branches::constant(before, truth)), value))
    }

    fn branching(&mut self, expression: &'a Expr) -> Checked<(Branches<'a>, Value)> {
        let same = Value::of(expression);
        Ok(match &expression.kind {
            Kind::Unary(operator, operand) if operator == "!" => (self.condition(operand)?.negated_if(true), same),
            Kind::Binary(operator, left, right) if operator == "&&" || operator == "||" => {
                let is_or = operator == "||";
                let left = self.condition(left)?.negated_if(is_or);
                let mut both = self.along(&left.yes, |check| check.condition(right))?.negated_if(is_or);
                both.yes.bound.extend(left.yes.bound);
                both.no = Branch { state: both.no.state.join(left.no.state), bound: Vec::new() };
                (both.negated_if(is_or), same)
            }
            Kind::Choice(parts) => {
                let Branches { yes, no } = self.condition(&parts[0])?;
                let (first, one) = self.along(&yes, |check| check.evaluate(&parts[1]))?;
                let (second, other) = self.along(&no, |check| check.evaluate(&parts[2]))?;
                let branches =
                    Branches::new(first.yes.state.join(second.yes.state), first.no.state.join(second.no.state));
                (branches, self.either(same, one, other))
            }
            Kind::Match(parts, bound) => {
                let tested = self.values(parts)?;
                // A primitive can be matched against a pattern from Java 23 on, as a preview.
                ensure(!tested.first().is_some_and(|&it| self.is_primitive(it)) || self.facts.release > 22)?;
                let mut branches = Branches::new(self.state, self.state);
                branches.yes.bound.extend(bound);
                (branches, same)
            }
            _ => {
                let value = self.plain(expression)?;
                (Branches::new(self.state, self.state), value)
            }
        })
    }

    /// A conditional of references takes the type of its target, which each of its operands must fit.
    fn either(&self, whole: Value, one: Value, other: Value) -> Value {
        let is_object = |&value: &Value| {
            matches!(self.operand_type(value), OperandType::Text | OperandType::Reference) && !self.is_null(value)
        };
        let is_numeric = [one, other, whole].into_iter().all(|value| self.is_primitive(value));
        let value = if is_numeric { Some(whole) } else { [one, other].into_iter().find(is_object) };
        value.unwrap_or(Value { ty: None, ..whole }).unless(one.has_changed || other.has_changed)
    }

    fn plain(&mut self, expression: &'a Expr) -> Checked<Value> {
        let same = Value::of(expression);
        match &expression.kind {
            Kind::Name(..) | Kind::Field { .. } | Kind::Index(..) => {
                let (value, local, _) = self.variable(expression)?;
                local.map_or(Ok(()), |index| self.read(index)).map(|()| value)
            }
            Kind::This => {
                let enclosing = self.classes.last().ok_or(Stop::Unknown)?;
                ensure(enclosing.has_instance)?;
                Ok(self.retyped(same, Some(enclosing.class.ty)))
            }
            Kind::LocalType(name) => ensure(self.local_types.contains(&name)).map(|()| same),
            Kind::Call(call) => self.call(call).map(|has_changed| same.unless(has_changed)),
            Kind::Assign { target, operator, value } => self.assignment(target, operator.as_deref(), value.as_deref()),
            Kind::Unary(operator, operand) => {
                let operand = self.value(operand)?;
                ensure(self.operand_type(operand).takes_unary(operator)).map(|()| same.unless(operand.has_changed))
            }
            Kind::Binary(operator, left, right) => {
                let (left, right) = (self.value(left)?, self.value(right)?);
                if !left.has_changed && !right.has_changed {
                    return Ok(same);
                }
                ensure(
                    !(self.is_null(left) && self.is_primitive(right) || self.is_primitive(left) && self.is_null(right)),
                )?;
                let operand_type = OperandType::of_binary(operator, self.operand_type(left), self.operand_type(right))
                    .ok_or(Stop::Fails)?;
                Ok(same.unless(
                    !matches!(operand_type, OperandType::Boolean | OperandType::Text)
                        || operand_type != self.operand_type(same),
                ))
            }
            Kind::Lambda(lambda) => self.lambda(lambda).map(|()| same),
            Kind::Class(body) => {
                self.throw(None);
                self.class_body(body).map(|()| same)
            }
            Kind::Switch(switch) => {
                // Its statements may be the edited ones, so its type is open.
                self.has_retyped = true;
                self.switch(switch, Target::SwitchExpression).map(|()| Value::UNKNOWN)
            }
            Kind::Parts(parts) => self.values(parts).map(|_| same),
            Kind::Choice(_) | Kind::Match(..) | Kind::Unknown => Err(Stop::Unknown),
        }
    }

    /// The value of something that can be assigned to, with the local variable or the field that it is.
    fn variable(&mut self, expression: &'a Expr) -> Checked<(Value, Option<usize>, Option<SymbolId>)> {
        let same = Value::of(expression);
        let meaning = match &expression.kind {
            Kind::Name(name, symbol) => self.resolve(name, *symbol)?,
            Kind::Field { object, name, symbol } => {
                let owner = self.value(object)?;
                let is_own = matches!(object.kind, Kind::This) && self.classes.len() == self.context.classes.len();
                let blank = self.locals.iter().position(|it| is_own && it.role == Role::BlankField && it.name == name);
                match (blank, self.type_of(owner)) {
                    (Some(index), _) => Meaning::Local(index),
                    _ if !owner.has_changed => return Ok((same, None, *symbol)),
                    (_, Some(owner)) if !self.facts.members.may_have_field(owner, name) => return Err(Stop::Fails),
                    _ => Meaning::Unknown,
                }
            }
            Kind::Index(array, index) => {
                let (array, index) = (self.value(array)?, self.value(index)?);
                ensure(self.type_of(index).is_none_or(|index| may_assign(index, None, "int")))?;
                if !array.has_changed {
                    return Ok((same, None, None));
                }
                ensure(self.type_of(array).is_none_or(|array| array.erased.ends_with("[]")))?;
                return Ok((self.retyped(same, self.type_of(array).and_then(|array| array.element)), None, None));
            }
            _ => return Ok((self.value(expression)?, None, None)),
        };
        let (symbol, ty, local) = match meaning {
            Meaning::Local(index) => (self.locals[index].symbol, self.locals[index].ty, Some(index)),
            Meaning::Field(field) => (Some(field), Some(self.facts[field].ty), None),
            Meaning::Unknown => (None, None, None),
        };
        let (Kind::Name(_, original) | Kind::Field { symbol: original, .. }) = expression.kind else {
            return Err(Stop::Unknown);
        };
        let constant = |symbol: Option<SymbolId>| symbol.and_then(|symbol| self.facts[symbol].constant.as_ref());
        if constant(symbol) != constant(original) {
            // Constants decide what is reachable, and the model holds those of the original.
            return Err(Stop::Unknown);
        }
        let is_same = ty.is_some() && ty == original.map(|original| self.facts[original].ty);
        // An inherited field's declared type may be a type variable that this class has filled in.
        let is_exact = local.is_some()
            || symbol.is_some_and(|it| self.classes.iter().any(|scope| scope.class.name == self.facts[it].owner));
        let value = if is_same { same } else { self.retyped(Value::UNKNOWN, ty.filter(|_| is_exact)) };
        Ok((value, local, symbol.filter(|_| local.is_none())))
    }

    fn retyped(&mut self, original: Value, ty: Option<TypeId>) -> Value {
        let has_changed = original.has_changed || ty.is_none() || ty != original.ty;
        self.has_retyped |= has_changed && original.ty.is_some() || original.has_changed;
        Value { ty, has_changed, ..original }
    }

    fn assignment(&mut self, target: &'a Expr, operator: Option<&str>, value: Option<&'a Expr>) -> Checked<Value> {
        let (variable, local, field) = self.variable(target)?;
        if let (Some(index), Some(_)) = (local, operator) {
            self.read(index)?;
        }
        let assigned = value.map(|value| self.value(value)).transpose()?;
        if variable.has_changed || assigned.is_some_and(|assigned| assigned.has_changed) {
            match (operator, assigned) {
                (None, Some(assigned)) => self.assign(assigned, variable.ty)?,
                (operator, _) => {
                    let operand = assigned.map_or(OperandType::Integral, |assigned| self.operand_type(assigned));
                    OperandType::of_binary(operator.unwrap_or_default(), self.operand_type(variable), operand)
                        .ok_or(Stop::Fails)?;
                }
            }
        }
        // A local class's own constructors assign its final fields.
        let local_classes = &self.classes[self.context.classes.len()..];
        let is_fixed = |field: SymbolId| {
            self.facts[field].has("final") && local_classes.iter().all(|it| it.class.name != self.facts[field].owner)
        };
        ensure(!field.is_some_and(is_fixed))?;
        local.map_or(Ok(()), |index| self.write(index)).map(|()| variable)
    }

    pub fn assign(&self, value: Value, to: Option<TypeId>) -> Checked {
        let Some((from, to)) = self.type_of(value).zip(to.map(|to| &self.facts[to])) else { return Ok(()) };
        // Nothing but a type variable's own values, and `null`, is known to be of its type.
        let is_variable = to.kind == TypeKind::Variable && !to.text.contains('?');
        ensure(may_assign(from, value.integer, &to.erased) && !(is_variable && from.is_primitive()))
    }

    /// Tells whether the call may now run another method.
    fn call(&mut self, call: &'a Call) -> Checked<bool> {
        let (facts, members) = (self.facts, &self.facts.members);
        let method = &facts[call.symbol];
        let mut needs_static = false;
        let (overloads, is_elsewhere) = match &call.callee {
            Callee::On(receiver) => {
                let is_exact = !matches!(receiver.kind, Kind::Choice(_));
                let receiver = self.value(receiver)?;
                let ty = self.type_of(receiver).filter(|_| is_exact);
                (ty.and_then(|ty| members.methods(ty, &method.name)), receiver.has_changed)
            }
            Callee::Constructor { outer } => {
                let has_outer = |outer| self.classes.iter().any(|it| it.has_instance && facts[it.class.ty].is_a(outer));
                ensure(outer.as_deref().is_none_or(has_outer))?;
                (members.constructors(&method.owner), false)
            }
            Callee::Unqualified(origin) => {
                let is_same_class = self.classes.last().is_some_and(|it| it.class.name == *origin);
                match self.class_with_method(&method.name)? {
                    Some((enclosing, overloads)) => {
                        needs_static = !enclosing.has_instance;
                        let is_owner = enclosing.class.name == method.owner;
                        let is_sole = is_owner && overloads.len() == 1;
                        // A private method of a supertype is listed, but does not hide one of an outer class.
                        let is_sure = is_owner || self.classes.len() == 1;
                        (is_sure.then_some(overloads), !is_same_class && !is_sole)
                    }
                    None => ensure(members.is_imported(&method.name)).map(|()| (None, !is_same_class))?,
                }
            }
        };
        self.has_retyped |= is_elsewhere;
        let arguments = self.values(&call.arguments)?;
        let has_changed = is_elsewhere || arguments.iter().any(|argument| argument.has_changed);
        if has_changed {
            let applies = |it: &&Signature| (it.is_static || !needs_static) && self.may_pass(&arguments, it);
            ensure(overloads.is_none_or(|overloads| overloads.iter().any(applies)))?;
            self.throw(None);
        } else {
            ensure(method.is_static() || !needs_static || overloads.is_none())?;
            // What a generic method throws can follow from the body of a lambda.
            let is_inferred = method.thrown.iter().any(|&it| facts[it].kind == TypeKind::Variable);
            call.thrown.iter().for_each(|&thrown| self.throw(Some(thrown).filter(|_| !is_inferred)));
        }
        Ok(has_changed)
    }

    /// The innermost class that has methods of a name, with those methods.
    fn class_with_method(&self, name: &str) -> Checked<Option<(Enclosing<'a>, Vec<&'a Signature>)>> {
        for &enclosing in self.classes.iter().rev() {
            let overloads = self.facts.members.methods(&self.facts[enclosing.class.ty], name).ok_or(Stop::Unknown)?;
            if !overloads.is_empty() {
                return Ok(Some((enclosing, overloads)));
            }
        }
        Ok(None)
    }

    fn may_pass(&self, arguments: &[Value], method: &Signature) -> bool {
        let fixed = method.parameters.len() - usize::from(method.varargs);
        let fits =
            |(&argument, to): (&Value, &String)| self.type_of(argument).is_none_or(|it| may_assign(it, None, to));
        (arguments.len() == fixed || method.varargs && arguments.len() > fixed)
            && arguments.iter().zip(&method.parameters[..fixed]).all(fits)
    }

    fn type_of(&self, value: Value) -> Option<&'a Type> {
        value.ty.map(|ty| &self.facts[ty])
    }

    fn is_primitive(&self, value: Value) -> bool {
        self.type_of(value).is_some_and(Type::is_primitive)
    }

    fn is_null(&self, value: Value) -> bool {
        self.type_of(value).is_some_and(|ty| ty.kind == TypeKind::Null)
    }

    fn operand_type(&self, value: Value) -> OperandType {
        OperandType::of(self.type_of(value))
    }
}
