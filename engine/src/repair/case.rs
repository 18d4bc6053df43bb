//! Which tests run which statements, and how suspicious that makes each statement.

use std::collections::{BTreeMap, HashSet};
use std::ops::RangeInclusive;

use itertools::Itertools;
use serde::Serialize;
use tree_sitter::Node;

use super::Tests;
use crate::edit::{Patch, statements_in};
use crate::evaluate::{SetAside, Target, Test, TestResult};
use crate::source::kinds::*;
use crate::source::syntax::descendants;

/// GenProg's weight for a statement that passing tests run too.
const SHARED_PATH: f64 = 0.1;

/// A project with failing tests, as plain data.
#[derive(Clone, Default)]
pub struct Case {
    pub tests: Vec<OriginalTest>,
    pub suspects: Vec<Suspect>,
    pub set_aside: Vec<SetAside>,
}

/// What a test does on the original.
#[derive(Clone)]
pub struct OriginalTest {
    pub test: Test,
    pub fails: bool,
    pub steps: i64,
    pub nanos: i64,
    /// The lines that it runs in the suspects' classes, numbered throughout.
    pub lines: Vec<usize>,
}

/// A method that a failing test calls.
#[derive(Clone)]
pub struct Suspect {
    pub target: Target,
    /// The tests that reach the method, whether they pass or fail.
    pub tests: Tests,
    /// The method's statements in source order, blocks among them.
    pub statements: Vec<Statement>,
}

#[derive(Clone)]
pub struct Statement {
    pub offset: usize,
    pub lines: RangeInclusive<usize>,
    pub is_block: bool,
    /// The tests that enter the statement.
    pub tests: Tests,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Suspicion {
    pub ochiai: f64,
    /// The weight on GenProg's weighted path.
    pub weight: f64,
    pub failing: usize,
    pub passing: usize,
}

impl OriginalTest {
    pub fn of(result: &TestResult) -> OriginalTest {
        let (steps, nanos) = (result.steps, result.wall_nanos);
        OriginalTest { test: result.test.clone(), fails: result.failed(), steps, nanos, lines: Vec::new() }
    }
}

impl Case {
    pub fn failing(&self) -> Tests {
        self.tests.iter().positions(|known| known.fails).collect()
    }

    pub fn passing(&self) -> Tests {
        self.tests.iter().positions(|known| !known.fails).collect()
    }

    pub fn passing_in(&self, suspect: usize) -> Tests {
        self.suspects[suspect].tests.iter().copied().filter(|&test| !self.tests[test].fails).collect()
    }

    pub fn failing_in(&self, suspect: usize) -> Tests {
        &self.suspects[suspect].tests - &self.passing_in(suspect)
    }

    /// Orders tests by their steps, with the cheapest first, so that no timing disturbs the order.
    pub fn by_cost(&self, tests: &Tests) -> Vec<usize> {
        tests.iter().copied().sorted_by_key(|&test| self.tests[test].steps).collect()
    }

    /// The suspicion of code that these tests run. Only the `open` ones, which are still to be fixed, count as failing.
    pub fn suspicion(&self, tests: &Tests, open: &Tests) -> Suspicion {
        let passing = tests.iter().filter(|&&test| !self.tests[test].fails).count();
        Suspicion::of(tests.intersection(open).count(), passing, open.len())
    }

    /// The suspicion of a method's most suspicious statement.
    pub fn suspicion_of(&self, suspect: usize, open: &Tests) -> Suspicion {
        let all = self.suspects[suspect].statements.iter().map(|statement| self.suspicion(&statement.tests, open));
        all.max_by(|one, other| one.ochiai.total_cmp(&other.ochiai)).unwrap_or(Suspicion::of(0, 0, 0))
    }

    /// The weight of each line of a method.
    pub fn weighted_path(&self, suspect: usize, open: &Tests) -> BTreeMap<usize, f64> {
        let suspect = &self.suspects[suspect];
        suspect.target.method.lines.clone().map(|line| (line, self.suspicion(&suspect.at(line), open).weight)).collect()
    }
}

impl Suspicion {
    pub fn of(failing: usize, passing: usize, all_failing: usize) -> Suspicion {
        let ochiai = failing as f64 / ((all_failing * (failing + passing)).max(1) as f64).sqrt();
        let weight = match (failing, passing) {
            (0, _) => 0.0,
            (_, 0) => 1.0,
            _ => SHARED_PATH,
        };
        Suspicion { ochiai, weight, failing, passing }
    }
}

impl Suspect {
    /// `lines` holds, for each test, the lines that it runs in the method's file. A caller with no line in the method
    /// may depend on what it left in a static field, and so counts as running all of it.
    pub fn new(target: Target, callers: &Tests, lines: &[HashSet<usize>]) -> Suspect {
        let running = |range: &RangeInclusive<usize>| -> Tests {
            lines.iter().positions(|lines| range.clone().any(|line| lines.contains(&line))).collect()
        };
        let (file, seen) = (&target.file, running(&target.method.lines));
        let unseen = callers - &seen;
        let lines_of = |node: Node| file.line_of(node.start_byte())..=file.line_of(node.end_byte() - 1);
        let body = file.body_of(&target.method);
        let statement = |node: Node| {
            let with_code = std::iter::successors(Some(node), Node::parent).find(|&it| it == body || has_code(it));
            let tests = with_code.filter(|&it| it != body).map_or_else(|| seen.clone(), |it| running(&lines_of(it)));
            let is_block = node == body || node.kind() == BLOCK;
            Statement { offset: node.start_byte(), lines: lines_of(node), is_block, tests: &tests | &unseen }
        };
        let statements = std::iter::once(body).chain(statements_in(body)).map(statement).collect();
        Suspect { tests: &seen | callers, statements, target: target.clone() }
    }

    /// The tests that enter a statement which begins or ends on a line, or else the innermost that holds the line.
    pub fn at(&self, line: usize) -> Tests {
        let bounded = self.statements.iter().filter(|it| *it.lines.start() == line || *it.lines.end() == line);
        let holding = || self.statements.iter().rfind(|it| it.lines.contains(&line)).map(|it| it.tests.clone());
        let tests = bounded.map(|statement| statement.tests.clone()).reduce(|all, more| &all | &more);
        tests.or_else(holding).unwrap_or_else(|| self.tests.clone())
    }

    /// The tests that a patch can affect. Any other never comes to an edit, and so runs as on the original.
    pub fn impact(&self, patch: &Patch) -> Tests {
        patch.edits.iter().flat_map(|edit| edit.lines(&self.target.file)).flat_map(|line| self.at(line)).collect()
    }
}

/// Whether javac surely gives it a line in the class file.
fn has_code(statement: Node) -> bool {
    let is_code = |node: Node| {
        node.kind().ends_with("_expression")
            || matches!(node.kind(), EXPRESSION_STATEMENT | RETURN_STATEMENT | THROW_STATEMENT | ARGUMENT_LIST)
            || node.child_by_field_name("value").is_some()
    };
    descendants(statement).any(is_code)
}
