//! What each test costs in each method of the project, from one run of the tests. `docs/profile.md` says how it is
//! measured, and which measures carry between machines.
//!
//! A [`Profiler`] runs classes of tests, and gives a [`ClassCost`] for each. Its costs are [`Stacks`], from which
//! [`Stacks::by_method`] gives own and total costs. A [`Profile`] is those with the [`Inventory`] of the code that ran,
//! and is what the profile job stores.

mod coverage;
mod inventory;
mod measured;
mod overhead;
mod profiler;
mod stacks;
mod stored;
#[cfg(test)]
pub(crate) mod tests;

pub use inventory::{ClassCode, Inventory, MethodCode, ModuleCode};
pub use profiler::Profiler;
pub use stacks::{Cost, Frame, MethodCost, Node, Stacks};
pub use stored::Stored;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::evaluate::Test;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Profile {
    pub inventory: Inventory,
    pub classes: Vec<ClassCost>,
}

/// One run of a class of tests, with its own copy of the project's static state.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClassCost {
    /// A position among the inventory's modules, as in each [`Test`].
    pub module: usize,
    pub name: String,
    /// The tests that passed.
    pub tests: Vec<TestCost>,
    /// The tests that ran and did not pass, each with words that read on from its name. Their cost is left out.
    pub set_aside: Vec<(Test, String)>,
    /// How each of those ended. This is not stored.
    pub endings: BTreeMap<Test, Ending>,
    /// The methods and whole classes that could not take counters, so that their work is missing.
    pub uncounted: BTreeSet<Arc<str>>,
    /// What ran between the tests: set-up for the class, sources of arguments, and under most frameworks the test
    /// class's constructor. So it may grow with the number of tests.
    pub set_up: Stacks,
    /// What static initialisers ran, whichever test happened to need them first.
    pub initialisation: Stacks,
    /// The wall time of all of it, with the counters' own.
    pub wall_nanos: u64,
    /// It was the first in its JVM, and so filled the caches of the JDK and the libraries. This is not stored.
    pub was_cold: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TestCost {
    pub test: Test,
    /// Of all threads. Static initialisers, class loading and linking are left out.
    pub stacks: Stacks,
    /// The methods that static initialisers ran during this test.
    pub initialised: BTreeSet<Arc<str>>,
    /// With the test's own code and the counters.
    pub wall_nanos: u64,
}

/// A test that did not pass.
#[derive(Clone, Debug, PartialEq)]
pub struct Ending {
    pub failure: Failure,
    /// As far as it came. Empty if it had to be abandoned.
    pub stacks: Stacks,
    pub wall_nanos: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// Our limit stopped it.
    Stalled,
    /// Its own limit did.
    TimedOut,
    /// It filled the heap or the stack, or ended its JVM.
    Exhausted,
    /// It reaches outside its worker.
    Refused,
    Wrong,
}

impl ClassCost {
    pub fn stacks(&self) -> impl Iterator<Item = &Stacks> {
        self.tests.iter().map(|test| &test.stacks).chain([&self.set_up, &self.initialisation])
    }
}
