//! Evolves unit tests for a class. A test is a sequence of calls, which a worker runs by reflection.

mod answers;
mod api;
mod build;
pub mod classes;
mod evolve;
pub mod evosuite;
mod gap;
mod literals;
mod minimise;
mod oracle;
pub mod outcome;
mod runner;
mod scenario;
mod sequence;
mod source;
mod spelling;
#[cfg(test)]
mod tests;
mod vary;
mod vet;
mod writer;

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use itertools::Itertools;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use sha2::{Digest, Sha256};

use crate::evaluate::Workspace;
use crate::jvm::Classes;
use crate::{Error, Result};
pub use answers::tests_for_answers;
use api::Api;
pub use api::Scenario;
use build::Builder;
use evolve::{Evolution, History};
pub use gap::{test_for_difference, test_for_gap};
use literals::Literals;
use runner::Runner;
pub use runner::{Goal, GoalKind};
pub use source::{Style, Suite};
pub use vet::{Vetted, vet};
pub use writer::{Backend, Writer, add_tests};

/// What these two leave of a class's time goes to finding its tests' assertions.
const SHARE_FOR_EVOLVING: f64 = 0.8;
const SHARE_FOR_MINIMISING: f64 = 0.12;
/// The search gets at least this long, however long the JVMs took to start.
const LEAST_EVOLVING: Duration = Duration::from_secs(1);

/// This is one class to write tests for.
pub struct Task {
    pub module: usize,
    /// The top-level class comes first, and then those within it.
    pub nest: Vec<String>,
    /// These are the lines and names of the methods to cover. With none, all are covered.
    pub methods: Vec<(std::ops::RangeInclusive<usize>, String)>,
    pub scenario: Scenario,
    pub style: Style,
    /// Another version of the class, with a text whose literals are likely to tell it from the original. The one test
    /// that is wanted then passes on the original, and fails on that version.
    pub variant: Option<(Classes, String)>,
}

#[derive(Clone, Copy)]
pub struct Limits {
    pub time: Duration,
    pub evaluations: Option<usize>,
    pub tests: usize,
    pub statements: usize,
    pub seed: u64,
}

pub struct Generated {
    pub suite: Suite,
    /// These are the goals in the chosen methods, by number.
    pub goals: Vec<(usize, Goal)>,
    pub history: History,
    /// This says what went wrong in the scenario.
    pub scenario_failure: Option<String>,
    /// These are tests that ended differently from run to run, or disturbed others.
    pub dropped: usize,
}

impl Generated {
    /// Gives the goals that the suite covers.
    pub fn covered(&self) -> BTreeSet<usize> {
        self.suite.tests.iter().flat_map(|test| &test.goals).copied().collect()
    }
}

/// Why a class gets no tests.
#[derive(Debug)]
pub enum NoTests {
    /// The class is passed over for this reason, which is a clause such as "it cannot be loaded".
    Skipped(String),
    Failed(Error),
}

impl From<Error> for NoTests {
    fn from(error: Error) -> NoTests {
        NoTests::Failed(error)
    }
}

fn skip<T>(why: impl Into<String>) -> Result<T, NoTests> {
    Err(NoTests::Skipped(why.into()))
}

/// Evolves tests of one class, minimises them, and finds their assertions.
pub fn generate(workspace: &Workspace, slot: usize, task: &Task, limits: Limits) -> Result<Generated, NoTests> {
    let started = Instant::now();
    let api = &Api::survey(workspace, slot, task, limits)?;
    let runner = &mut Runner::new(workspace, slot, task, api, limits.evaluations.is_some());
    let code = runner.goals()?;
    let is_chosen = |goal: &Goal| {
        goal.kind != GoalKind::None
            && !(goal.is_mutant() && task.variant.is_some())
            && (task.methods.is_empty() || task.methods.iter().any(|it| it.0.contains(&goal.line)))
    };
    let goals = code.iter().cloned().enumerate().filter(|(_, goal)| is_chosen(goal)).collect_vec();
    let is_named = |member: &usize| task.methods.iter().any(|(_, name)| *name == api.members[*member].name);
    let chosen = api.focus.iter().copied().filter(|member| task.methods.is_empty() || is_named(member));
    let shapes = chosen.flat_map(|member| (0..runner::SHAPES).map(move |shape| member * runner::SHAPES + shape));
    let difference = code.len() + api.members.len() * runner::SHAPES;
    let mut wanted =
        goals.iter().map(|(number, _)| *number).chain(shapes.map(|shape| code.len() + shape)).collect_vec();
    wanted.extend(task.variant.iter().map(|_| difference));

    let seed = Sha256::new_with_prefix(limits.seed.to_le_bytes()).chain_update(&task.nest[0]).finalize();
    let literals = Literals::of(api, task.variant.as_ref().map_or("", |(_, hint)| hint));
    let builder = Builder::new(api, literals, limits.statements, ChaCha8Rng::from_seed(seed.into()));
    let mut evolution = Evolution::new(builder, &code, wanted, task.variant.as_ref().map(|_| difference));
    let deadline = (started + limits.time.mul_f64(SHARE_FOR_EVOLVING)).max(Instant::now() + LEAST_EVOLVING);
    evolution.run(runner, deadline, limits.evaluations.unwrap_or(usize::MAX))?;
    let (mut archive, history) = evolution.finish();
    archive.retain(|&goal, _| task.variant.is_none() || goal == difference);

    let deadline = limits.evaluations.is_none().then(|| deadline + limits.time.mul_f64(SHARE_FOR_MINIMISING));
    let kept = minimise::suite(runner, archive, &code, limits.tests, deadline)?;
    let candidates = kept.len();
    let tests = oracle::find_assertions(runner, api, kept)?;
    let (dropped, scenario_failure) = (candidates - tests.len(), api.scenario_failure.clone());
    Ok(Generated {
        suite: Suite::write(api, &task.nest[0], task.style, &tests),
        goals,
        history,
        scenario_failure,
        dropped,
    })
}
