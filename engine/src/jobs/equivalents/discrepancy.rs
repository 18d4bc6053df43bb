//! Differences of one kind, under one rule and one transformation.

use similar::TextDiff;

use super::differences::{Difference, Kind, way};
use super::program::Program;
use crate::edit::rewrite::equivalent::{Step, Transformation};

/// A crash on an original has no transformation.
pub type Key = (Kind, String, Option<Transformation>);

pub struct Discrepancy {
    /// In the order of discovery, from 1.
    pub number: usize,
    /// The numbers of the variants that show it.
    pub variants: Vec<usize>,
    /// The smallest seen.
    pub pair: Pair,
    /// A second run of the analyzer, on the pair as it is now, showed the difference too.
    pub is_confirmed: bool,
}

/// Two programs, one step apart, on which the analyzer differs.
#[derive(Clone)]
pub struct Pair {
    pub before: Program,
    /// Absent for a crash on an original.
    pub after: Option<Program>,
    pub step: Option<Step>,
    pub difference: Difference,
}

impl Pair {
    /// The transformation and its form.
    pub fn way(&self) -> Option<(Transformation, &'static str)> {
        self.after.as_ref().map(|_| way(self.step.as_ref()))
    }

    /// The line of the warning, in the program that has it.
    pub fn line(&self) -> Option<usize> {
        let program = if self.difference.kind == Kind::Lost { &self.before } else { self.after.as_ref()? };
        Some(program.line_of(self.difference.warning.place.as_ref()?.start))
    }

    /// Shows all of a short program.
    pub fn diff(&self) -> String {
        let after = self.after.as_ref().unwrap_or(&self.before);
        let diff = TextDiff::from_lines(&*self.before.text, &*after.text);
        diff.unified_diff().context_radius(30).to_string()
    }
}
