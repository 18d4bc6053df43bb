//! Checks graphs against real calls, against each other and against the class files. The class files say who is wrong.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use serde::Serialize;
use strum::Display;

use super::calls::{Call, Calls, Construct};
use super::graph::{Algorithm, Graph, View};
use super::program::{Program, class_of};
use super::real::RealCalls;

/// Frameworks model the JVM's and the JDK's own calls of these, and spell lambdas and concatenation with them.
static CALLED_IMPLICITLY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\.(<clinit>|lambda\$[^(]*|run|call|finalize|toString|hashCode|equals)\(").expect("it is valid")
});

/// The strongest evidence comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, Serialize)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum Check {
    Crash,
    MissedCall,
    Precision,
    Disagreement,
    Hierarchy,
    Variant,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cause {
    Lacks(Construct),
    Invents,
    /// A clause, such as "has other fields than the class file".
    Other(String),
}

/// One sign of a fault.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Warning {
    /// The framework's position.
    pub framework: usize,
    pub check: Check,
    /// It is a call that the tests made.
    pub is_real: bool,
    pub cause: Cause,
    pub algorithm: Option<Algorithm>,
    /// A method, or the class that a fact is about.
    pub caller: String,
    /// A method, or what else is wrong.
    pub callee: String,
    /// A class whose objects have the callee.
    pub receiver: Option<String>,
}

/// It reads on from a framework's name.
impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Cause::Lacks(construct) => write!(f, "misses {construct}"),
            Cause::Invents => write!(f, "has an edge that the caller's bytecode cannot make"),
            Cause::Other(clause) => f.write_str(clause),
        }
    }
}

impl Warning {
    pub fn new(framework: usize, check: Check, cause: Cause, caller: &str, callee: &str) -> Warning {
        let (caller, callee) = (caller.to_owned(), callee.to_owned());
        Warning { framework, check, is_real: false, cause, algorithm: None, caller, callee, receiver: None }
    }
}

/// All warnings about the views of one program. A call is looked for only where a graph has its caller, so the calls
/// behind a missed one give none.
pub fn check(program: &Program, calls: &Calls, real: &RealCalls, views: &[View]) -> Vec<Warning> {
    let mut warnings = Vec::new();
    for (framework, view) in views.iter().enumerate() {
        for graph in view.graphs.values() {
            let comparison = Comparison { framework, graph, views };
            let found = comparison.lacking(calls, real).into_iter().chain(comparison.invented(program, calls));
            warnings.extend(found.map(|it| Warning { algorithm: Some(graph.algorithm), ..it }));
        }
        warnings.extend(super::hierarchy::check(program, framework, view));
        for (subject, how) in &view.failures {
            let (kind, algorithm) = (how.split([':', '\n']).next().unwrap_or(how), subject.parse().ok());
            let cause = Cause::Other(if how.starts_with(char::is_lowercase) && !kind.contains(' ') {
                format!("throws {kind}")
            } else {
                kind.to_owned()
            });
            warnings.push(Warning { algorithm, ..Warning::new(framework, Check::Crash, cause, subject, how) });
        }
    }
    warnings.sort();
    warnings.dedup();
    warnings
}

/// One graph, among all the others.
struct Comparison<'v> {
    framework: usize,
    graph: &'v Graph,
    views: &'v [View],
}

impl Comparison<'_> {
    fn siblings(&self) -> impl Iterator<Item = &Graph> {
        self.views[self.framework].graphs.values().filter(|it| it.algorithm != Algorithm::Other)
    }

    fn rivals(&self) -> impl Iterator<Item = &Graph> {
        let others = self.views.iter().enumerate().filter(|(position, _)| *position != self.framework);
        others.filter_map(|(_, view)| view.graphs.get(&self.graph.algorithm))
    }

    fn lacking(&self, calls: &Calls, real: &RealCalls) -> Vec<Warning> {
        let (graph, reach) = (self.graph, calls.reach(self.graph));
        let all = graph.nodes().flat_map(|caller| calls.from(caller).map(move |call| (caller, call)));
        let absent = all.filter(|(caller, call)| !call.is_in(graph, caller));
        let warn = |(caller, call): (&String, &Call)| {
            let is_real = real.has(caller, call);
            let has_it = |other: &Graph| other.has_node(caller) && call.is_in(other, caller);
            let check = match is_real {
                false if self.siblings().any(|it| it.algorithm > graph.algorithm && has_it(it)) => Check::Precision,
                false if self.rivals().any(has_it) => Check::Disagreement,
                _ => Check::MissedCall,
            };
            let warning = Warning::new(self.framework, check, Cause::Lacks(call.construct), caller, &call.callee);
            let receiver = call.receivers.first().cloned();
            calls.is_needed(call, caller, &reach, is_real).then_some(Warning { is_real, receiver, ..warning })
        };
        // Of several sites that could make a call, or callers that could start an initialiser, the plainest speaks.
        let key = |it: &Warning| match it.cause {
            Cause::Lacks(Construct(kind, _)) if kind.has_no_caller() => (String::new(), it.callee.clone()),
            _ => (it.caller.clone(), it.callee.clone()),
        };
        let rank = |it: &Warning| (it.cause.clone(), !it.is_real, it.check, is_driver(&it.caller), it.caller.clone());
        absent.filter_map(warn).into_grouping_map_by(key).min_by_key(|_, it| rank(it)).into_values().collect()
    }

    fn invented(&self, program: &Program, calls: &Calls) -> Vec<Warning> {
        let mut possible = HashMap::new();
        let edges = self.graph.edges().filter(|(_, callee)| !CALLED_IMPLICITLY.is_match(callee));
        let warnings = edges.filter_map(|(caller, callee)| {
            let own = || calls.from(caller).map(|call| &call.callee).collect::<HashSet<_>>();
            if possible.entry(caller).or_insert_with(own).contains(callee) {
                return None;
            }
            // A framework may lead a call of an interface straight to the method that a reference names.
            let name = &program.member(callee)?.method.name;
            let is_referenced = calls.is_referenced(name);
            let lacks_it = |other: &Graph| other.has_node(caller) && !other.has_edge(caller, callee);
            let check = if self.siblings().any(|it| it.algorithm < self.graph.algorithm && lacks_it(it)) {
                Check::Precision
            } else {
                self.rivals().any(lacks_it).then_some(Check::Disagreement)?
            };
            (!is_referenced).then(|| Warning::new(self.framework, check, Cause::Invents, caller, callee))
        });
        warnings.collect()
    }
}

pub fn is_driver(method: &str) -> bool {
    class_of(method).starts_with("gin.Driver")
}
