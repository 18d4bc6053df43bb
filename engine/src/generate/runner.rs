//! The JVM in which the tests of one class run.

use std::collections::BTreeMap;
use std::time::Duration;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Task;
use super::api::{Api, ApiMember};
use super::sequence::{Sequence, Value};
use crate::Result;
use crate::evaluate::{Tuning, Workspace};
use crate::jvm::{Answer, Classes, Jvm, Request};

/// Each member has a goal for a result that is false, zero or empty, and one for any other.
pub const SHAPES: usize = 2;
const FOREIGN_LINE_END: &str = if cfg!(windows) { "\n" } else { "\r\n" };
const FOREIGN_ENCODING: &str = "-Dfile.encoding=KOI8-R";
/// The worker keeps to far less.
const TIMEOUT: Duration = Duration::from_secs(300);

#[derive(Clone, Debug, Deserialize)]
pub struct Goal {
    pub kind: GoalKind,
    pub method: String,
    pub line: usize,
    /// This is the text that a mutant replaces.
    pub literal: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GoalKind {
    Entry,
    Branch,
    /// Two numbers that are ordered are equal.
    Boundary,
    /// An assertion fails once a small fault is switched on.
    Mutant,
    None,
}

impl Goal {
    pub fn is_counted(&self) -> bool {
        matches!(self.kind, GoalKind::Entry | GoalKind::Branch)
    }

    pub fn is_mutant(&self) -> bool {
        self.kind == GoalKind::Mutant
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
pub struct Outcome {
    /// This says how many statements ran, with one that threw, and without one that must not be in a test.
    pub length: usize,
    pub threw: bool,
    /// It hung, or ended its JVM.
    #[serde(skip)]
    pub is_lost: bool,
    /// These are goals, each with its least distance and the statement that got there.
    pub reached: Vec<(usize, f64, usize)>,
    pub seen: Vec<Observation>,
}

/// This says what one statement did.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Observation {
    pub result: Option<Value>,
    /// These are the arrays and collections among the arguments that it changed, by position.
    pub changed: BTreeMap<usize, Value>,
    /// This is the class, as source names it.
    pub thrown: Option<String>,
    pub message: Option<String>,
    /// It follows a look at a clock, at chance or at the surroundings.
    pub varies: bool,
    /// The result is a text with the platform's line ends, for which it has `\n`.
    #[serde(skip)]
    pub has_platforms_line_ends: bool,
}

impl Outcome {
    /// Counts the statements that ran without throwing.
    pub fn sound_length(&self) -> usize {
        self.length - usize::from(self.threw)
    }

    pub fn covered(&self) -> impl Iterator<Item = usize> {
        self.reached.iter().filter(|(_, distance, _)| *distance == 0.0).map(|(goal, ..)| *goal)
    }
}

pub struct Runner<'a> {
    workspace: &'a Workspace,
    slot: usize,
    module: usize,
    load: Load<'a>,
    jvm: Option<Jvm>,
    is_fresh: bool,
    /// These mutants have hung a JVM, and are not run again.
    hanging: Vec<usize>,
    pub observes: bool,
    /// A test that misses one mutant is of no use, so the others need not run.
    pub needs_all: bool,
    /// This says what the code was last seen to compare.
    pub seeds: Vec<Value>,
}

impl<'a> Runner<'a> {
    pub fn new(workspace: &'a Workspace, slot: usize, task: &'a Task, api: &'a Api, repeatable: bool) -> Runner<'a> {
        let variant = task.variant.as_ref().map(|(classes, _)| classes);
        let load = Load { nest: &task.nest, members: &api.members, repeatable, variant, on_other_machine: false };
        Runner {
            workspace,
            slot,
            module: task.module,
            load,
            jvm: None,
            is_fresh: true,
            hanging: Vec::new(),
            observes: false,
            needs_all: false,
            seeds: Vec::new(),
        }
    }

    /// Starts the first JVM, and gives the goals in the class's code.
    pub fn goals(&mut self) -> Result<Vec<Goal>> {
        let (jvm, goals) = self.start()?;
        self.jvm = Some(jvm);
        Ok(goals)
    }

    fn start(&self) -> Result<(Jvm, Vec<Goal>)> {
        let mut launch = self.workspace.launch(self.module, self.slot, Tuning::Brief)?;
        if self.load.on_other_machine {
            launch.arguments.extend([format!("-Dline.separator={FOREIGN_LINE_END}"), FOREIGN_ENCODING.into()]);
        }
        let mut jvm = self.workspace.start(&launch, self.module)?;
        let goals = jvm.call(&self.load, TIMEOUT)?.reply()?;
        Ok((jvm, goals))
    }

    /// The next tests get new copies of the classes, with their statics as new.
    pub fn refresh(&mut self) {
        self.is_fresh = true;
    }

    /// The next tests get another JVM, which seems to run on another machine and day.
    pub fn move_to_other_machine(&mut self) {
        (self.load.on_other_machine, self.jvm) = (true, None);
    }

    pub fn run(&mut self, tests: &[Sequence], goals: &[usize]) -> Result<Vec<Outcome>> {
        self.run_in_order(tests, &(0..tests.len()).collect_vec(), goals)
    }

    pub fn run_one(&mut self, test: &Sequence, goals: &[usize]) -> Result<Outcome> {
        Ok(self.run(std::slice::from_ref(test), goals)?.remove(0))
    }

    /// Gives an outcome for each position in `order`.
    pub fn run_in_order(&mut self, tests: &[Sequence], order: &[usize], goals: &[usize]) -> Result<Vec<Outcome>> {
        let mut outcomes = Vec::new();
        while outcomes.len() < order.len() {
            let mut jvm = match self.jvm.take() {
                Some(jvm) => jvm,
                None => self.start()?.0,
            };
            let (order, fresh) = (&order[outcomes.len()..], std::mem::take(&mut self.is_fresh));
            let goals = &goals.iter().copied().filter(|goal| !self.hanging.contains(goal)).collect_vec();
            let request = Execute { tests, order, goals, fresh, observes: self.observes, needs_all: self.needs_all };
            let lost = match jvm.call(&request, TIMEOUT)? {
                Answer::Reply(Executed { outcomes: more, hanging_mutant: Some(mutant), .. }) => {
                    self.hanging.push(mutant);
                    outcomes.extend(more);
                    continue;
                }
                Answer::Reply(Executed { outcomes: more, seeds, needs_restart, .. }) => {
                    self.seeds = seeds;
                    outcomes.extend(more);
                    usize::from(needs_restart)
                }
                Answer::Died(death) if death.killed => return Err(death.into()),
                _ => order.len(),
            };
            outcomes.extend(vec![Outcome { is_lost: true, ..Outcome::default() }; lost]);
            self.jvm = (lost == 0).then_some(jvm);
        }
        Ok(outcomes)
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Load<'a> {
    nest: &'a [String],
    members: &'a [ApiMember],
    repeatable: bool,
    variant: Option<&'a Classes>,
    on_other_machine: bool,
}

impl Request for Load<'_> {
    const OPERATION: &'static str = "generate.Load";
    type Reply = Vec<Goal>;
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Execute<'a> {
    tests: &'a [Sequence],
    order: &'a [usize],
    goals: &'a [usize],
    fresh: bool,
    observes: bool,
    needs_all: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Executed {
    outcomes: Vec<Outcome>,
    seeds: Vec<Value>,
    needs_restart: bool,
    hanging_mutant: Option<usize>,
}

impl Request for Execute<'_> {
    const OPERATION: &'static str = "generate.Execute";
    type Reply = Executed;
}
