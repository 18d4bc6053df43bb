//! Whether a query gives the same result wherever in a region it runs, and which regions repeat it.

use crate::edit::rewrite::{BUILDER, Code, LIST, Loop, MAP, Variable, is_immutable};
use crate::source::facts::{Trait, Type};
use crate::source::kinds::*;

impl<'a> Code<'a> {
    /// The statements that run this code many times, outermost first: loops, and one that hands the lambda around it to
    /// a collection or a finished stream.
    pub fn repeaters(self) -> Vec<Code<'a>> {
        let pipeline = self
            .function()
            .and_then(Code::pipeline)
            .and_then(|call| call.code.statement().filter(|&statement| call.code.is_unconditional_in(statement)));
        let mut all: Vec<_> = Loop::around(self).map(|it| it.code).chain(pipeline).collect();
        all.reverse();
        all
    }

    /// This method reference, or the lambda whose own code this is.
    pub fn function(self) -> Option<Code<'a>> {
        self.of(METHOD_REFERENCE).or_else(|| self.routine()?.of(LAMBDA_EXPRESSION))
    }

    /// Whether `statement` evaluates this expression exactly once, unless something throws first.
    pub fn is_unconditional_in(self, statement: Code) -> bool {
        let mut inner = self;
        for outer in self.ancestors().take_while(|it| statement.contains(*it)) {
            let is_certain = outer.always_evaluates(inner).unwrap_or_else(|| match outer.kind() {
                LAMBDA_EXPRESSION => false,
                EXPRESSION_STATEMENT | RETURN_STATEMENT | LOCAL_VARIABLE_DECLARATION => true,
                ARGUMENT_LIST | METHOD_INVOCATION | VARIABLE_DECLARATOR | ARRAY_ACCESS | FIELD_ACCESS => true,
                kind => kind.ends_with("_expression"),
            });
            if !is_certain || outer == statement {
                return is_certain;
            }
            inner = outer;
        }
        false
    }

    /// What `statement` has evaluated by the time that it comes to this expression.
    pub fn earlier_in(self, statement: Code<'a>) -> Vec<Code<'a>> {
        let path = self.ancestors().take_while(|it| statement.contains(*it));
        path.flat_map(Code::children).filter(|it| it.end() <= self.start()).collect()
    }

    /// Whether this query has one outcome, contents included, throughout `regions`, and if so whether that is proved.
    /// Without proof it rests on contracts: the regions still neither change what it reads nor meet another thread.
    pub fn invariance(self, regions: &[Code<'a>]) -> Option<bool> {
        let query = self.steady_query()?;
        let inputs: Vec<_> = self.variables().filter(|it| !it.is_declared_in(self)).collect();
        let varies =
            |it: &Variable| regions.iter().any(|&region| it.is_declared_in(region) || it.is_written_in(region));
        if inputs.iter().any(varies) {
            return None;
        } else if !query.reads && !self.is_mutable() {
            return Some(query.proved);
        }
        let state = Reach::of(self);
        let is_private = |it: &Variable| regions.iter().all(|&region| it.is_private_during(region));
        let is_confined = state.is_shallow(self) && state.variables.iter().all(is_private);
        let is_sealed = is_confined && !state.reads_defaults;
        let mut proved = query.proved;
        for &region in regions {
            if state.reads_defaults && region.may_set_defaults() {
                return None;
            }
            for part in region.descendants().filter(|&it| !self.contains(it)) {
                let may_wait = Loop::of(part).is_some_and(|it| !it.is_bounded());
                if may_wait && !query.proved && !is_confined {
                    return None;
                }
                proved &= match part.own_query(region) {
                    Some(other) => other.proved || is_sealed || part.only_reads_collection(),
                    None if part.ends_routine() || part.spares(&state, region)? => true,
                    None => is_confined.then_some(is_sealed)?,
                };
            }
        }
        Some(proved)
    }

    fn ends_routine(self) -> bool {
        !self.is_in_try() && self.statement().is_some_and(|it| it.is(THROW_STATEMENT))
    }

    /// For a node with an effect: `None` if it may well change `state`, and otherwise whether it certainly does not.
    fn spares(self, state: &Reach, region: Code) -> Option<bool> {
        let is_fixed = |it: &Code| !it.is_mutable();
        let (target, others, is_known) = match self.call() {
            Some(call) => {
                let is_stored = call.is_jdk() && call.is_named("add put append");
                // A list and a map's values are stored without being asked anything.
                let is_plain = call.arguments.iter().all(is_fixed)
                    || call.is(LIST, "add")
                    || call.is(MAP, "put") && is_fixed(&call.arguments[0]);
                // Lambdas and method references are judged by what they do.
                let is_function = |it: &Code| it.is(LAMBDA_EXPRESSION) || it.is(METHOD_REFERENCE);
                let handed = call
                    .arguments
                    .iter()
                    .filter(|it| !is_stored && !it.is_consumed() && !is_function(it) && it.is_mutable());
                let has_no_receiver = call.method.is_static() || call.name() == "<init>";
                if has_no_receiver && call.has(Trait::SelfContained) && is_plain {
                    return Some(true);
                }
                (call.target(), handed.copied().collect(), is_plain)
            }
            None if self.is(METHOD_REFERENCE) => match self.children()[..] {
                [target, name] if name.text() == "contains" => {
                    return Some(!target.is_thread_safe() && target.keeps_contract_of("contains"));
                }
                [target, ..] => (Some(target), Vec::new(), false),
                _ => return None,
            },
            None if self.is(ASSIGNMENT_EXPRESSION) || self.is(UPDATE_EXPRESSION) => {
                let target = self.children()[0];
                if target.variable().is_some() {
                    return (target.local().is_some() || !state.calls_project).then_some(true);
                }
                (Some(target.field("array").unwrap_or(target)), Vec::new(), true)
            }
            // Another thread's writes become visible at a lock or a volatile read.
            None => return Some(false),
        };
        let root = target.map(Code::chain_start);
        let mut touched = root.into_iter().chain(others).flat_map(|it| Reach::of(it).variables);
        if touched.any(|it| state.variables.contains(&it)) {
            return None;
        }
        // No collection is a view of a builder or of an array of primitives.
        let is_apart = |ty: &Type| {
            (ty.is(BUILDER) || ty.element.is_some_and(|it| self.facts()[it].is_primitive()))
                && state.is_shallow(self)
                && !state.variables.iter().any(|it| ty.is_a(&it.ty().erased))
        };
        let is_private = |it: Code| it.local().is_some_and(|it| it.is_private_during(region));
        Some(is_known && root.is_some_and(|it| is_private(it) || it.ty().is_some_and(is_apart)))
    }

    fn is_mutable(self) -> bool {
        !self.ty().is_some_and(is_immutable)
    }

    /// The locals and fields that this code names.
    fn variables(self) -> impl Iterator<Item = Variable<'a>> {
        self.descendants().filter(|it| it.symbol().is_some()).filter_map(Code::variable)
    }
}

/// The changeable state that code names, directly or through the locals that it came from.
struct Reach<'a> {
    variables: Vec<Variable<'a>>,
    calls_project: bool,
    reads_defaults: bool,
}

impl<'a> Reach<'a> {
    fn of(code: Code<'a>) -> Reach<'a> {
        let (mut variables, mut pending) = (Vec::new(), vec![code]);
        while let Some(next) = pending.pop() {
            for variable in next.variables().filter(|it| !it.is_declared_in(next)) {
                let is_fixed = variable.is_local() || variable.has("final");
                if !(is_fixed && is_immutable(variable.ty()) || variables.contains(&variable)) {
                    variables.push(variable);
                    let values = variable.values().filter(|_| variable.is_local()).unwrap_or_default();
                    pending.extend(values.into_iter().filter(|it| !it.kind().ends_with("creation_expression")));
                }
            }
        }
        let calls_project = code.descendants().filter_map(Code::call).any(|it| !it.is_jdk());
        let reads_defaults = code.reachable().filter_map(Code::call).any(|it| it.has(Trait::MayReadDefaults));
        Reach { variables, calls_project, reads_defaults }
    }

    /// Whether the variables, and the elements that they hold, are all of it. `near` is any code of the file.
    fn is_shallow(&self, near: Code) -> bool {
        let mut contents = self.variables.iter().flat_map(|it| it.ty().element.iter().chain(&it.ty().arguments));
        !self.calls_project && contents.all(|&it| is_immutable(&near.facts()[it]))
    }
}
