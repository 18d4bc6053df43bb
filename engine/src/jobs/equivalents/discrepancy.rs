//! Differences of one kind, under one rule and one transformation.

use std::mem;

use serde::Serialize;
use similar::TextDiff;

use super::differences::{Difference, Kind, way};
use super::program::Program;
use crate::edit::rewrite::equivalent::{Step, Transformation};

/// Differences are grouped by kind, rule and transformation. A crash on an original has no transformation.
pub type Key = (Kind, String, Option<Transformation>);

/// One row of `findings.csv`: all differences that share a [`Key`], shown by their smallest pair.
#[derive(Serialize)]
pub struct Discrepancy {
    /// Discrepancies are numbered from 1, in the order of their discovery.
    pub number: usize,
    pub kind: String,
    pub rule: String,
    pub transformation: String,
    pub form: &'static str,
    /// The numbers of the variants that show it.
    pub variants: Vec<usize>,
    /// Whether a second run of the analyzer, on the pair as it is now, showed the difference too.
    pub confirmed: bool,
    /// The files to which the pair is written.
    pub before: String,
    pub after: Option<String>,
    /// The line of the warning, in the program that has it.
    pub line: Option<usize>,
    pub message: String,
    #[serde(skip)]
    pub pair: Pair,
}

/// Two programs, one step apart, on which the analyzer differs.
#[derive(Clone)]
pub struct Pair {
    pub before: Program,
    /// A crash on an original has no second program.
    pub after: Option<Program>,
    pub step: Option<Step>,
    pub difference: Difference,
}

impl Discrepancy {
    pub fn new(number: usize, variants: Vec<usize>, pair: Pair, confirmed: bool) -> Discrepancy {
        let Difference { kind, warning, .. } = pair.difference.clone();
        let file = |side: &str| format!("findings/{number:02}/{side}/{}", pair.before.file_name());
        let warned = if kind == Kind::Lost { Some(&pair.before) } else { pair.after.as_ref() };
        let (transformation, form) = pair.way().map_or(("none".into(), ""), |(it, form)| (it.to_string(), form));
        Discrepancy {
            number,
            kind: kind.to_string(),
            rule: warning.rule,
            transformation,
            form,
            variants,
            confirmed,
            before: file("before"),
            after: pair.after.as_ref().map(|_| file("after")),
            line: warned.zip(warning.place).map(|(program, place)| program.line_of(place.start)),
            message: warning.message,
            pair,
        }
    }

    /// Shows the discrepancy by another pair.
    pub fn show_by(&mut self, pair: Pair, confirmed: bool) {
        *self = Discrepancy::new(self.number, mem::take(&mut self.variants), pair, confirmed);
    }
}

impl Pair {
    /// The transformation and its form.
    pub fn way(&self) -> Option<(Transformation, &'static str)> {
        self.after.as_ref().map(|_| way(self.step.as_ref()))
    }

    /// The diff has enough context to show all of a short program.
    pub fn diff(&self) -> String {
        let after = self.after.as_ref().unwrap_or(&self.before);
        let diff = TextDiff::from_lines(&*self.before.text, &*after.text);
        diff.unified_diff().context_radius(30).to_string()
    }
}
