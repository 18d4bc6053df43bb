//! Finds where failing tests go wrong, and evolves patches that make them pass. See `docs/repair.md`.

mod case;
mod evolution;
mod lines;
mod model;
mod predicates;
mod runner;
mod sampling;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use crate::Result;
use crate::edit::Patch;
use crate::evaluate::Status;
pub use case::{Case, OriginalTest, Statement, Suspect, Suspicion};
pub use evolution::{DONOR_EDITS, Evolution, Guide, Limit, cost_of_shares};
pub use lines::{LineMap, line_distance, size, tokens};
pub use model::{DistanceModel, Example, correlation};
pub use predicates::{Features, Predicates};
pub use runner::CaseRunner;

/// Positions among the tests of a [`Case`].
pub type Tests = BTreeSet<usize>;

/// Runs tests on patches to a suspect.
pub trait Tester {
    /// Gives for each patch the outcomes of those of its tests that ran, or `None` if it does not compile.
    fn run(&mut self, suspect: usize, mode: RunMode, trials: &[(&Patch, &Tests)]) -> Result<Vec<Option<TestOutcomes>>>;

    /// Runs the same tests on each patch.
    fn run_each(
        &mut self,
        suspect: usize,
        mode: RunMode,
        patches: &[&Patch],
        tests: &Tests,
    ) -> Result<Vec<Option<TestOutcomes>>> {
        self.run(suspect, mode, &patches.iter().map(|&patch| (patch, tests)).collect::<Vec<_>>())
    }
}

/// How tests are run on a patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RunMode {
    /// Every test runs, whatever the others do.
    Whole,
    /// The run stops at the first failing test.
    FailFast,
    /// Like `FailFast`, with far more steps for the tests that fail on the original.
    Patient,
    /// Like `Whole`, noting the lines that run in the suspect's class.
    Lines,
    /// Like `Whole`, noting the branches, results and variables in the suspect's class.
    Predicates,
}

/// The outcomes of the tests that ran on one patch.
#[derive(Clone, Debug, Default)]
pub struct TestOutcomes(pub Vec<TestOutcome>);

#[derive(Clone, Debug)]
pub struct TestOutcome {
    pub test: usize,
    pub status: Status,
    /// It fails on the original too, but here it got further and failed in another way.
    pub advances: bool,
    /// What the test was seen to do, as texts that [`crate::evaluate::Sighting`] parses.
    pub seen: Vec<String>,
}

impl TestOutcomes {
    pub fn with(&self, status: Status) -> Tests {
        self.0.iter().filter(|outcome| outcome.status == status).map(|outcome| outcome.test).collect()
    }

    pub fn passed(&self) -> Tests {
        self.with(Status::Passed)
    }

    pub fn pass(&self, tests: &Tests) -> bool {
        self.passed().is_superset(tests)
    }
}
