//! Times a variant in a number of new JVMs that is fixed beforehand.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::duel::{self, Duel, Order, Plan, Purpose, Sample, Work};
use super::verdict::{self, Confirmation, Figures, Larger, Verdict};
use super::{Basis, Calls, Recording};
use crate::edit::{FileChange, Variant};
use crate::evaluate::Workspace;
use crate::jvm::{Bytes, Classes, Jvm, MethodRef, Request};
use crate::{IoContext, Result};

const PLAN: Plan = Plan { window_millis: 80, measure_millis: 240, rounds: 9, limit_millis: 5000 };
const LARGER_PLAN: Plan = Plan { window_millis: 50, measure_millis: 100, rounds: 5, limit_millis: 1500 };
/// The last JVMs go on to larger inputs, once their own measurement is over.
const JVMS_FOR_LARGER: usize = 3;
const PATIENCE: Duration = Duration::from_secs(20);
const ENLARGING_PATIENCE: Duration = Duration::from_secs(5);

/// About how long [`confirm`] takes on two cores when it accepts. A clear rejection takes a third of that.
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
    let mut enlarged = None;
    let mut larger_samples = Vec::new();

    while samples.len() < jvms && !verdict::is_hopeless(&samples) {
        let order = if samples.len() % 2 == 0 { Order::OriginalFirst } else { Order::VariantFirst };
        let duel = Duel { method, work: &work, original, variant, order, plan: PLAN };
        let mut jvm = duel::start(workspace, recording.module, purpose)?;
        match duel.run(&mut jvm, PATIENCE)? {
            Ok(sample) => samples.push(sample),
            Err(failure) => return Ok(confirmation.unmeasured(&failure)),
        }
        if samples.len() + JVMS_FOR_LARGER == jvms {
            enlarged = enlarge(&mut jvm, recording)?;
        } else if let Some(Enlarged { work, .. }) = &enlarged {
            match (Duel { work, plan: LARGER_PLAN, ..duel }).run(&mut jvm, PATIENCE)? {
                Ok(sample) => larger_samples.push(sample),
                Err(failure) => return Ok(confirmation.unmeasured(&format!("on larger inputs {failure}"))),
            }
        }
    }

    let figures = Figures::of(&samples, candidates);
    confirmation.jvms = samples.len();
    confirmation.verdict = if samples.len() < jvms { figures.rejection() } else { figures.verdict() };
    confirmation.larger = enlarged.and_then(|enlarged| enlarged.compare(&larger_samples, &figures));
    if confirmation.is_accepted() && confirmation.larger.as_ref().is_some_and(Larger::is_loss) {
        confirmation.verdict = Verdict::SlowerOnLargerInputs;
    }
    confirmation.figures = Some(figures);
    Ok(confirmation)
}

/// By the compiler that made the variant, which may not be the build's. Where that fails, the build's classes serve.
fn compile_original(workspace: &Workspace, recording: &Recording) -> Result<Classes> {
    let unchanged = FileChange { file: recording.target.file.clone(), splices: Vec::new() };
    Ok(workspace.compile(&Variant { changes: vec![unchanged] })?.unwrap_or_default())
}

struct Enlarged {
    work: Work,
    factor: u32,
    count: usize,
}

impl Enlarged {
    fn compare(self, samples: &[Sample], recorded: &Figures) -> Option<Larger> {
        (samples.len() == JVMS_FOR_LARGER).then(|| Larger::of(self.factor, self.count, samples, recorded))
    }
}

/// `None` where the arguments have no size, or the original does not cope with larger ones.
fn enlarge(jvm: &mut Jvm, recording: &Recording) -> Result<Option<Enlarged>> {
    let Some(calls) = recording.timed_calls() else { return Ok(None) };
    let file = calls.file.with_extension("larger");
    let request = Enlarge { method: &recording.target.reference, calls: calls.held_file() };
    match duel::survive(jvm.call(&request, ENLARGING_PATIENCE)?)? {
        Ok(LargerCalls { factor, count, calls }) if count > 0 => {
            fs::write(&file, calls.0).cannot("write", &file)?;
            Ok(Some(Enlarged { work: Work::Calls(file), factor, count }))
        }
        _ => Ok(None),
    }
}

#[derive(Serialize)]
struct Enlarge<'a> {
    method: &'a MethodRef,
    calls: PathBuf,
}

#[derive(Deserialize)]
struct LargerCalls {
    factor: u32,
    count: usize,
    calls: Bytes,
}

impl Request for Enlarge<'_> {
    const OPERATION: &'static str = "timing.Enlarge";
    type Reply = LargerCalls;
}
