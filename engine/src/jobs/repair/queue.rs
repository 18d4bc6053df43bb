//! The order in which statements get their typed edits.

use itertools::iproduct;

use super::hints::Hints;
use crate::edit::Breadth;
use crate::repair::{Case, Statement, Tests};

/// Each breadth has several times the edits of the last, and fewer real fixes among them.
const DISCOUNTS: [f64; 3] = [1.0, 0.3, 0.12];

/// The edits of one breadth at one statement.
#[derive(Clone, Copy)]
pub struct Step<'c> {
    pub suspect: usize,
    pub statement: &'c Statement,
    pub breadth: Breadth,
    /// By so much its suspicion is multiplied.
    weight: f64,
}

pub struct Queue<'c> {
    case: &'c Case,
    /// The next one is last.
    steps: Vec<Step<'c>>,
}

impl<'c> Queue<'c> {
    pub fn new(case: &'c Case, hints: &Hints) -> Queue<'c> {
        let of_suspect = |suspect: usize| {
            let statements = case.suspects[suspect].statements.iter().filter(|statement| !statement.is_block);
            iproduct!(statements, Breadth::ALL).map(move |(statement, breadth)| {
                let relevance = hints.relevance_at(&case.suspects[suspect].target, statement);
                Step { suspect, statement, breadth, weight: DISCOUNTS[breadth as usize] * relevance }
            })
        };
        let mut queue = Queue { case, steps: (0..case.suspects.len()).flat_map(of_suspect).collect() };
        queue.steps.reverse();
        queue.aim_at(&case.failing());
        queue
    }

    /// Sorts by suspicion and relevance, discounted for breadth, and drops what no open test runs.
    pub fn aim_at(&mut self, open: &Tests) {
        self.steps.retain(|step| !step.statement.tests.is_disjoint(open));
        self.steps
            .sort_by_cached_key(|it| (it.weight * self.case.suspicion(&it.statement.tests, open).ochiai).to_bits());
    }

    pub fn pop_if(&mut self, is_wanted: impl FnOnce(&Step) -> bool) -> Option<Step<'c>> {
        self.steps.pop_if(|step| is_wanted(step))
    }

    /// Takes the first so many, in their order.
    pub fn extract(&mut self, most: usize, is_wanted: impl Fn(&Step) -> bool) -> Vec<Step<'c>> {
        self.steps.reverse();
        let steps = self.steps.extract_if(.., |step| is_wanted(step)).take(most).collect();
        self.steps.reverse();
        steps
    }

    /// The steps to come, in their order.
    pub fn ahead(&self) -> impl Iterator<Item = Step<'c>> {
        self.steps.iter().rev().copied()
    }

    pub fn peek(&self) -> Option<&Step<'c>> {
        self.steps.last()
    }
}
