//! One JVM's timing of a variant against the original.

use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::evaluate::{Test, Tuning, Workspace};
use crate::jvm::{Answer, Classes, Jvm, Launch, MethodRef, Request};

/// These are copies of the project, far from those of the evaluator's workers. A timer lives alongside other JVMs of
/// this module.
pub(super) const SLOT: usize = 9000;
const TIMER_SLOT: usize = 9001;

/// These are flags that suit a test run, and would make a timing say nothing about production.
const TEST_ONLY_FLAGS: [&str; 6] =
    ["-ea", "-enableassertions", "-Xint", "-Xcomp", "-XX:TieredStopAtLevel", "-XX:-OmitStackTraceInFastThrow"];
/// This heap is small enough to be touched all over before timing starts.
const YOUNG_HEAP: &str = "-Xmn48m";
/// With few cores a JVM has only one, which cannot use the core that a timing leaves it while it waits for the JIT.
const TWO_OPTIMISING_COMPILERS: &str = "-XX:CICompilerCount=3";
const EAGER_JIT: [&str; 5] = [
    "-XX:Tier3InvocationThreshold=50",
    "-XX:Tier4InvocationThreshold=1000",
    "-XX:Tier4MinInvocationThreshold=200",
    "-XX:Tier4CompileThreshold=4000",
    "-XX:Tier3BackEdgeThreshold=10000",
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Replay,
    /// Tests call a method too seldom for the JIT's usual thresholds.
    Tests,
    Search,
}

pub(super) fn start(workspace: &Workspace, module: usize, purpose: Purpose) -> Result<Jvm> {
    workspace.start(&launch(workspace, module, purpose)?, module)
}

pub(super) fn launch(workspace: &Workspace, module: usize, purpose: Purpose) -> Result<Launch> {
    let mut launch = match purpose {
        Purpose::Search => workspace.launch(module, TIMER_SLOT, Tuning::Search)?,
        Purpose::Replay | Purpose::Tests => workspace.launch(module, SLOT, Tuning::Plain)?,
    };
    launch.arguments.retain(|flag| !TEST_ONLY_FLAGS.iter().any(|start| flag.starts_with(start)));
    launch.arguments.insert(0, YOUNG_HEAP.into());
    if thread::available_parallelism().is_ok_and(|cores| cores.get() < 4) {
        launch.arguments.insert(0, TWO_OPTIMISING_COMPILERS.into());
    }
    if purpose != Purpose::Replay {
        launch.arguments.extend(EAGER_JIT.map(String::from));
    }
    Ok(launch)
}

/// This says why users' code gave no timing. It reads as a clause.
#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    #[error("it hangs")]
    Hangs,
    #[error("it ends its JVM")]
    EndsJvm,
    #[error("{0}")]
    Refused(String),
}

/// Tells what users' code did to its JVM, which is an outcome, from a kill from outside, which is an error.
pub(super) fn survive<T>(answer: Answer<T>) -> Result<Result<T, Failure>> {
    match answer {
        Answer::Reply(reply) => Ok(Ok(reply)),
        Answer::TimedOut => Ok(Err(Failure::Hangs)),
        Answer::Died(death) if death.killed => Err(death.into()),
        Answer::Died(_) => Ok(Err(Failure::EndsJvm)),
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Work {
    Calls(PathBuf),
    /// These are calls that start with nothing remembered in static fields.
    Misses(PathBuf),
    Tests(Vec<Test>),
}

#[derive(Serialize)]
pub(super) struct PairedTiming<'a> {
    pub method: &'a MethodRef,
    #[serde(flatten)]
    pub work: &'a Work,
    pub original: &'a Classes,
    pub variant: &'a Classes,
    pub order: Order,
    pub plan: Plan,
}

/// Which side is loaded first.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub(super) enum Order {
    OriginalFirst,
    VariantFirst,
    /// The original of this JVM's last timing is used again, since it is warm.
    KeepOriginal,
    /// Both sides of that timing are used again, on other calls.
    KeepBoth,
}

/// See the worker's `timing.PairedTiming.Plan`.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Plan {
    pub window_millis: u64,
    pub measure_millis: u64,
    pub rounds: u32,
    pub limit_millis: u64,
}

/// This says what one call costs on each side, in one JVM.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Sample {
    pub original_nanos: f64,
    pub variant_nanos: f64,
    pub original_bytes: f64,
    pub variant_bytes: f64,
    /// The JIT was idle throughout.
    pub steady: bool,
    /// Both sides had run enough to be compiled.
    pub warm: bool,
}

impl Sample {
    pub fn speed_up(&self) -> f64 {
        self.original_nanos / self.variant_nanos
    }
}

impl PairedTiming<'_> {
    pub fn run(&self, jvm: &mut Jvm, patience: Duration) -> Result<Result<Sample, Failure>> {
        sample(jvm, self, patience)
    }
}

/// Waits at most `patience` for each round. After a failure, the JVM is of no further use.
pub(super) fn sample(
    jvm: &mut Jvm,
    timing: &impl Request<Reply = Reply>,
    patience: Duration,
) -> Result<Result<Sample, Failure>> {
    Ok(survive(jvm.call(timing, patience)?)?.and_then(|reply| match reply {
        Reply::Measured { result } => Ok(result),
        Reply::Failed { failure } => Err(Failure::Refused(failure)),
    }))
}

#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum Reply {
    Measured { result: Sample },
    Failed { failure: String },
}

impl Request for PairedTiming<'_> {
    const OPERATION: &'static str = "timing.Compare";
    type Reply = Reply;
}
