//! What each test costs in each method of the project, from one run of the tests. `docs/profile.md` says how it is
//! measured, and which measures carry between machines.
//!
//! A [`Profiler`] runs classes of tests, and gives a [`ClassCost`] for each. Its costs are [`Stacks`], from which
//! [`Stacks::by_method`] gives own and total costs. A [`Profile`] is those with the [`Inventory`] of the code that ran,
//! and is what the profile job stores.

mod coverage;
mod files;
mod inventory;
mod measured;
mod overhead;
mod profiler;
mod queries;
mod stacks;
mod stored;
#[cfg(test)]
pub(crate) mod tests;

pub use files::named_files;
pub use inventory::{ClassCode, Inventory, MethodCode, ModuleCode};
pub use profiler::Profiler;
pub use queries::{Place, Query};
pub use stacks::{Cost, Frame, MethodCost, Node, Stacks, class_of, split_name};
pub use stored::Stored;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::evaluate::{Libraries, Test};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Profile {
    pub inventory: Inventory,
    pub classes: Vec<ClassCost>,
}

/// One run of a class of tests, with its own copy of the project's static state.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClassCost {
    /// The module's position in the inventory, as in each [`Test`].
    pub module: usize,
    pub name: String,
    /// The tests that passed.
    pub tests: Vec<TestCost>,
    /// The tests that ran and did not pass, each with a clause that follows its name. Their cost is left out.
    pub set_aside: Vec<(Test, String)>,
    /// How each test that was set aside ended. This is not stored.
    pub failed_runs: BTreeMap<Test, FailedRun>,
    /// The methods and whole classes that could not take counters, so that their work is missing.
    pub uncounted: BTreeSet<Arc<str>>,
    /// What ran between the tests: set-up for the class, sources of arguments, and under most frameworks the test
    /// class's constructor. So it may grow with the number of tests.
    pub set_up: Stacks,
    /// What static initialisers ran, whichever test happened to need them first.
    pub initialisation: Stacks,
    /// The wall time of the whole run, including what the counters took.
    pub wall_nanos: u64,
    /// The class was the first in its JVM, and so filled the caches of the JDK and the libraries. This is not stored.
    pub was_cold: bool,
    /// This is not stored, and neither is what follows.
    pub libraries: Libraries,
    pub has_container: bool,
    pub uses_database: bool,
    /// It uses a database, or with `allowExternal` anything else outside its worker.
    pub reaches_outside: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TestCost {
    pub test: Test,
    /// The costs on all threads. Static initialisers, class loading and linking are left out.
    pub stacks: Stacks,
    /// The methods that static initialisers ran during this test.
    pub initialised: BTreeSet<Arc<str>>,
    /// There are none in a profile from before they were counted.
    pub queries: Option<Vec<Query>>,
    /// So much of the work in `stacks` was done in libraries, such as a mapper or an embedded database.
    pub library_work: u64,
    /// The wall time includes the test's own code and the counters.
    pub wall_nanos: u64,
}

/// The run of a test that did not pass.
#[derive(Clone, Debug, PartialEq)]
pub struct FailedRun {
    pub failure: Failure,
    /// The costs up to the failure, which are empty if the test had to be abandoned.
    pub stacks: Stacks,
    pub wall_nanos: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The engine's time limit stopped the test.
    Stalled,
    /// The test's own time limit stopped it.
    TimedOut,
    /// It filled the heap or the stack, or ended its JVM.
    Exhausted,
    /// It reaches outside its worker.
    Refused,
    /// An assertion failed, or it threw any other exception.
    Wrong,
}

impl ClassCost {
    pub fn stacks(&self) -> impl Iterator<Item = &Stacks> {
        self.tests.iter().map(|test| &test.stacks).chain([&self.set_up, &self.initialisation])
    }
}
