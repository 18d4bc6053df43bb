//! Whether a query gives the same result wherever in a region it runs, and which regions repeat it.

use super::containers::{COLLECTION, MAP, is_among};
use super::queries::is_immutable;
use super::{Loop, Variable};
use crate::edit::rewrite::code::Code;
use crate::source::facts::SymbolKind;

impl<'a> Code<'a> {
    /// The statements that run this code many times, outermost first: loops, and one that hands the lambda around it to
    /// a collection or a finished stream.
    pub fn repeaters(self) -> Vec<Code<'a>> {
        let function = self.of("method_reference").or_else(|| self.routine()?.of("lambda_expression"));
        let pipeline = function.and_then(|function| {
            let (call, _) = function.argument_of()?;
            let owner = &call.method.owner;
            let is_eager = is_among(call.name(), "forEach removeIf") && owner.starts_with("java.");
            let is_run = is_eager || owner.starts_with("java.util.stream.") && call.code.chain_end().ends_stream();
            let statement = call.code.statement().filter(|it| is_run && !it.text().contains("parallel"))?;
            Some(statement).filter(|_| call.code.is_unconditional_in(statement))
        });
        let mut all: Vec<_> = Loop::around(self).map(|it| it.code).chain(pipeline).collect();
        all.reverse();
        all
    }

    /// Whether `statement` evaluates this expression exactly once, unless something throws first.
    pub fn is_unconditional_in(self, statement: Code) -> bool {
        let mut inner = self;
        for outer in self.ancestors().take_while(|it| statement.contains(*it)) {
            let is_certain = match outer.kind() {
                "binary_expression" => {
                    !matches!(outer.operator(), Some("&&" | "||")) || outer.field("left") == Some(inner)
                }
                "ternary_expression" | "if_statement" | "switch_expression" => outer.field("condition") == Some(inner),
                "enhanced_for_statement" => outer.field("value") == Some(inner),
                "lambda_expression" => false,
                "expression_statement" | "return_statement" | "local_variable_declaration" => true,
                "argument_list" | "method_invocation" | "variable_declarator" | "array_access" | "field_access" => true,
                kind => kind.ends_with("_expression"),
            };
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
    /// Without proof, the regions still change nothing that the query names.
    pub fn invariance(self, regions: &[Code<'a>]) -> Option<bool> {
        let query = self.query()?;
        let inputs: Vec<_> = self.variables().filter(|it| !it.is_declared_in(self)).collect();
        let varies =
            |it: &Variable| regions.iter().any(|&region| it.is_declared_in(region) || it.is_written_in(region));
        if inputs.iter().any(varies) {
            return None;
        } else if !query.reads && !self.is_mutable() {
            return Some(query.proved);
        }
        let state = Reach::of(self);
        let is_out_of_reach = |variable: &Variable| {
            let mut contents = variable.ty().element.iter().chain(&variable.ty().arguments);
            contents.all(|&it| is_immutable(&self.facts()[it]))
                && regions.iter().all(|&it| variable.is_private_during(it))
        };
        let is_sealed = !state.is_open && state.variables.iter().all(is_out_of_reach);
        let mut proved = query.proved;
        for &region in regions {
            for part in region.descendants().filter(|&it| !self.contains(it)) {
                match part.own_query(region) {
                    Some(other) => proved &= other.proved || is_sealed,
                    None => proved &= part.spares(&state, region)? || is_sealed,
                }
            }
        }
        Some(proved)
    }

    /// For a node with an effect: `None` if it may well change `state`, and otherwise whether it certainly does not.
    fn spares(self, state: &Reach, region: Code) -> Option<bool> {
        let (target, others, is_known) = match self.call() {
            Some(call) => {
                let is_plain = call.arguments.iter().all(|it| it.ty().is_some_and(is_immutable));
                let is_stored = call.method.owner.starts_with("java.") && is_among(call.name(), "add put append");
                // Lambdas and method references are judged by what they do.
                let is_function = |it: &Code| it.is("lambda_expression") || it.is("method_reference");
                let handed = call
                    .arguments
                    .iter()
                    .filter(|it| !is_stored && !it.is_consumed() && !is_function(it) && it.is_mutable());
                if call.target().is_none_or(|it| it.is("this")) && call.method.site.is_some() && state.is_open {
                    return None;
                }
                (call.target(), handed.copied().collect(), is_plain)
            }
            None if self.is("method_reference") => match self.children()[..] {
                [target, name] if name.text() == "contains" => return Some(target.is_ordinary_collection()),
                [target, ..] if !target.is("this") => (Some(target), Vec::new(), false),
                _ => return (!state.is_open).then_some(false),
            },
            None if self.is("assignment_expression") || self.is("update_expression") => {
                let target = self.children()[0];
                if target.local().is_some() {
                    return Some(true);
                } else if target.variable().is_some() && state.calls_project {
                    return None;
                }
                (Some(target.field("array").unwrap_or(target)), Vec::new(), true)
            }
            // Another thread's writes become visible at a lock or a volatile read.
            None => return (!self.is("synchronized_statement") && self.variable().is_none()).then_some(false),
        };
        let root = target.map(|it| std::iter::successors(Some(it), |it| it.call()?.target()).last().unwrap_or(it));
        let mut touched = root.into_iter().chain(others).flat_map(|it| Reach::of(it).variables);
        let is_shared_container = |it: Variable| {
            let ty = it.ty();
            it.symbol().kind == SymbolKind::Field && (ty.element.is_some() || ty.is_a(COLLECTION) || ty.is_a(MAP))
        };
        if touched.any(|it| state.variables.contains(&it) || state.calls_project && is_shared_container(it)) {
            return None;
        }
        Some(is_known && root.and_then(Code::local).is_some_and(|it| it.is_private_during(region)))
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
    /// It also reaches fields or the default locale, which any method could change.
    is_open: bool,
}

impl<'a> Reach<'a> {
    fn of(code: Code<'a>) -> Reach<'a> {
        let (mut variables, mut pending) = (Vec::new(), vec![code]);
        while let Some(next) = pending.pop() {
            for variable in next.variables().filter(|it| !it.is_declared_in(next)) {
                let is_fixed = variable.symbol().is_local() || variable.symbol().has("final");
                if !(is_fixed && is_immutable(variable.ty()) || variables.contains(&variable)) {
                    variables.push(variable);
                    let values = variable.values().filter(|_| variable.symbol().is_local()).unwrap_or_default();
                    pending.extend(values.into_iter().filter(|it| !it.kind().ends_with("creation_expression")));
                }
            }
        }
        let calls = || code.descendants().filter_map(Code::call);
        let calls_project = calls().any(|it| !it.method.owner.starts_with("java."));
        let has_field = variables.iter().any(|it| it.symbol().kind == SymbolKind::Field);
        let is_open =
            calls_project || has_field || calls().any(|it| it.name().ends_with("Case") || it.name() == "format");
        Reach { variables, calls_project, is_open }
    }
}
