//! Times a variant in a number of new JVMs that is fixed beforehand.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::paired::{self, Order, PairedTiming, Plan, Purpose, Sample, Work};
use super::verdict::{self, Confirmation, Figures, Larger};
use super::{Basis, Calls, Recording};
use crate::edit::{FileChange, Variant};
use crate::evaluate::Workspace;
use crate::jvm::{Bytes, Classes, Jvm, MethodRef, Request};
use crate::{IoContext, Result};

pub(super) const PLAN: Plan = Plan { window_millis: 80, measure_millis: 240, rounds: 9, limit_millis: 5000 };
pub(super) const LARGER_PLAN: Plan = Plan { window_millis: 50, measure_millis: 100, rounds: 5, limit_millis: 1500 };
/// The last JVMs go on to larger inputs and misses, once their own measurement is over.
pub(super) const JVMS_FOR_LARGER: usize = 3;
const PATIENCE: Duration = Duration::from_secs(20);
const ENLARGING_PATIENCE: Duration = Duration::from_secs(10);

/// Says about how long [`confirm`] takes on two cores when it accepts. A clear rejection takes a third of that.
pub fn estimate(recording: &Recording, candidates: usize) -> Duration {
    let each = match recording.basis {
        Basis::Calls => Duration::from_millis(2500),
        Basis::Tests { .. } => Duration::from_millis(6000),
        Basis::Nothing { .. } => Duration::ZERO,
    };
    each * verdict::jvms(candidates) as u32
}

/// Judges `variant`, the classes of a plain compile. `candidates` is how many variants the whole run may confirm, among
/// which the risk of a false claim is shared. Nothing else should run meanwhile.
pub fn confirm(
    workspace: &Workspace,
    recording: &Recording,
    variant: &Classes,
    candidates: usize,
) -> Result<Confirmation> {
    let mut confirmation = Confirmation::of(recording, workspace.jdk(recording.module));
    let work = match recording.work(Calls::held_file) {
        Ok(work) => work,
        Err(reason) => return Ok(confirmation.unmeasured(reason)),
    };
    let purpose = if matches!(work, Work::Calls(_)) { Purpose::Replay } else { Purpose::Tests };
    let original = &compile_original(workspace, recording)?;
    let method = &recording.target.reference;
    let jvms = verdict::jvms(candidates);
    let mut samples = Vec::new();
    let mut workloads = Vec::new();
    while samples.len() < jvms && !verdict::is_hopeless(&samples) {
        let order = if samples.len() % 2 == 0 { Order::OriginalFirst } else { Order::VariantFirst };
        let timing = PairedTiming { method, work: &work, original, variant, order, plan: PLAN };
        let mut jvm = paired::start(workspace, recording.module, purpose)?;
        match timing.run(&mut jvm, PATIENCE)? {
            Ok(sample) => samples.push(sample),
            Err(failure) => return Ok(confirmation.unmeasured(failure)),
        }
        for workload in workloads.iter_mut().filter(|workload: &&mut Workload| workload.is_open()) {
            match (PairedTiming { work: &workload.work, plan: LARGER_PLAN, ..timing }).run(&mut jvm, PATIENCE)? {
                Ok(sample) => workload.samples.push(sample),
                Err(failure) => return Ok(confirmation.unmeasured(format!("on {} {failure}", workload.name()))),
            }
        }
        if samples.len() + JVMS_FOR_LARGER == jvms && !verdict::is_hopeless(&samples) {
            let walked = paired::survive(jvm.call(&FindWalks { method, original, variant }, PATIENCE)?)?;
            workloads = other_workloads(&mut jvm, recording)?;
            if let Some(name) = walked.iter().flatten().find(|name| !workloads.iter().any(|it| it.grows(name))) {
                let why = format!("it now goes through all of {name}, and no call with a larger one could be timed");
                return Ok(confirmation.unmeasured(why));
            }
        }
    }
    let figures = Figures::of(&samples, candidates);
    workloads.retain(|workload| workload.samples.len() == JVMS_FOR_LARGER && workload.is_open());
    let (misses, larger): (Vec<_>, Vec<_>) = workloads.into_iter().partition(Workload::is_misses);
    confirmation.misses = misses.first().map(|workload| verdict::speed_up(&workload.samples));
    confirmation.larger = larger
        .into_iter()
        .map(|Workload { part, factor, count, samples, .. }| {
            let speed_up = verdict::speed_up(&samples);
            Larger { part, factor, calls: count, speed_up, grows: speed_up.low > figures.speed_up.high }
        })
        .min_by(|one, other| one.speed_up.estimate.total_cmp(&other.speed_up.estimate));
    confirmation.conclude(figures, samples.len() == jvms);
    Ok(confirmation.less_losses())
}

/// Uses the compiler that made the variant, which may not be the build's. Where that fails, the build's classes serve.
fn compile_original(workspace: &Workspace, recording: &Recording) -> Result<Classes> {
    let unchanged = FileChange { file: recording.target.file.clone(), splices: Vec::new() };
    Ok(workspace.compile(&Variant { changes: vec![unchanged] })?.unwrap_or_default())
}

/// These are calls on which a gain may turn into a loss.
struct Workload {
    work: Work,
    /// This says what grew, unless all the arguments did.
    part: Option<String>,
    factor: u32,
    count: usize,
    samples: Vec<Sample>,
}

impl Workload {
    fn is_misses(&self) -> bool {
        matches!(self.work, Work::Misses(_))
    }

    fn grows(&self, name: &str) -> bool {
        self.part.as_ref().map_or(!self.is_misses() && name.starts_with("argument"), |part| part == name)
    }

    fn name(&self) -> &str {
        if self.is_misses() { "misses" } else { "larger inputs" }
    }

    /// A part is timed only to find a loss, and one JVM that shows none settles that.
    fn is_open(&self) -> bool {
        self.part.is_none() || self.samples.iter().all(|sample| verdict::is_loss(sample.speed_up()))
    }
}

/// Asks for larger calls and for misses. There are none where the calls have no size, or the original does not cope
/// with larger ones.
fn other_workloads(jvm: &mut Jvm, recording: &Recording) -> Result<Vec<Workload>> {
    let Some(calls) = recording.timed_calls() else { return Ok(Vec::new()) };
    let request = Enlarge { method: &recording.target.reference, calls: calls.held_file(), all_calls: &calls.file };
    let found = paired::survive(jvm.call(&request, ENLARGING_PATIENCE)?)?.unwrap_or_default();
    let store = |(index, OtherCalls { part, factor, count, calls: bytes }): (usize, OtherCalls)| {
        let file = calls.file.with_extension(format!("other{index}"));
        fs::write(&file, bytes.0).cannot("write", &file)?;
        let work = if factor == 1 { Work::Misses(file) } else { Work::Calls(file) };
        Ok(Workload { work, part, factor, count, samples: Vec::new() })
    };
    found.into_iter().enumerate().map(store).collect()
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Enlarge<'a> {
    method: &'a MethodRef,
    calls: PathBuf,
    all_calls: &'a Path,
}

#[derive(Deserialize)]
struct OtherCalls {
    part: Option<String>,
    factor: u32,
    count: usize,
    calls: Bytes,
}

impl Request for Enlarge<'_> {
    const OPERATION: &'static str = "timing.Enlarge";
    type Reply = Vec<OtherCalls>;
}

#[derive(Serialize)]
struct FindWalks<'a> {
    method: &'a MethodRef,
    original: &'a Classes,
    variant: &'a Classes,
}

impl Request for FindWalks<'_> {
    const OPERATION: &'static str = "timing.FindWalks";
    type Reply = Vec<String>;
}
