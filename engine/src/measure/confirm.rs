//! Times variants in new JVMs, whose number has a limit that is fixed beforehand.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use itertools::Itertools;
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
/// So many JVMs go on to larger inputs and misses, once their own measurement is over.
pub(super) const JVMS_FOR_LARGER: usize = 3;
const PATIENCE: Duration = Duration::from_secs(20);
const ENLARGING_PATIENCE: Duration = Duration::from_secs(10);

/// Says about how long [`confirm`] takes on two cores for a variant that it accepts. A clear rejection is quicker.
pub fn estimate(recording: &Recording, candidates: usize) -> Duration {
    let each = match recording.basis {
        Basis::Calls => Duration::from_millis(1200),
        Basis::Tests { .. } => Duration::from_millis(5000),
        Basis::Nothing { .. } => Duration::ZERO,
    };
    each * verdict::jvms(candidates) as u32
}

/// Judges variants of different methods, each given as the classes of a plain compile, in JVMs that they share.
/// `candidates` is how many variants the whole run may confirm, among which the risk of a false claim is shared.
/// Nothing else should run meanwhile.
pub fn confirm(
    workspace: &Workspace,
    variants: &[(&Recording, &Classes)],
    candidates: usize,
) -> Result<Vec<Confirmation>> {
    let timing = |&(recording, variant)| Timing::new(workspace, recording, variant, candidates);
    let mut timings: Vec<Timing> = variants.iter().map(timing).try_collect()?;
    for round in 0..verdict::jvms(candidates) {
        let mut open = timings.iter_mut().filter(|timing| timing.is_open()).collect_vec();
        // What ran earlier in a JVM shapes the JDK's compiled code, so no variant always has the same place.
        let turn = round % open.len().max(1);
        open.rotate_left(turn);
        let mut shared: Option<(usize, Jvm)> = None;
        for timing in open.into_iter().sorted_by_key(|it| (it.recording.module, it.purpose() == Purpose::Tests)) {
            let (module, purpose) = (timing.recording.module, timing.purpose());
            // Tests leave state behind, and need other flags.
            let mut jvm = match shared.take().filter(|(known, _)| *known == module && purpose == Purpose::Replay) {
                Some((_, jvm)) => jvm,
                None => paired::start(workspace, module, purpose)?,
            };
            shared = (timing.sample(&mut jvm)? && purpose == Purpose::Replay).then_some((module, jvm));
        }
    }
    Ok(timings.into_iter().map(|timing| timing.conclude(workspace)).collect())
}

/// One variant's confirmation, while it is under way.
struct Timing<'a> {
    recording: &'a Recording,
    original: Classes,
    variant: &'a Classes,
    candidates: usize,
    /// The error is why nothing can be measured.
    work: Result<Work, String>,
    samples: Vec<Sample>,
    /// They are made once the variant looks like a gain.
    others: Option<Vec<OtherWork>>,
}

impl<'a> Timing<'a> {
    fn new(workspace: &Workspace, recording: &'a Recording, variant: &'a Classes, candidates: usize) -> Result<Self> {
        let work = recording.work(Calls::held_file).map_err(String::from);
        let original = compile_original(workspace, recording)?;
        Ok(Timing { recording, original, variant, candidates, work, samples: Vec::new(), others: None })
    }

    fn purpose(&self) -> Purpose {
        if matches!(self.work, Ok(Work::Calls(_))) { Purpose::Replay } else { Purpose::Tests }
    }

    fn is_complete(&self) -> bool {
        self.others.as_ref().is_some_and(|others| !others.iter().any(OtherWork::is_open))
            && verdict::is_enough(&self.samples, self.candidates)
    }

    fn is_open(&self) -> bool {
        self.work.is_ok() && !self.is_complete() && !verdict::is_hopeless(&self.samples, self.candidates)
    }

    /// Takes one JVM's timings, and says whether that JVM is of further use.
    fn sample(&mut self, jvm: &mut Jvm) -> Result<bool> {
        let (recording, original, variant) = (self.recording, &self.original, self.variant);
        let Ok(work) = &self.work else { return Ok(true) };
        let method = &recording.target.reference;
        let order = if self.samples.len().is_multiple_of(2) { Order::OriginalFirst } else { Order::VariantFirst };
        let timing = PairedTiming { method, work, original, variant, order, plan: PLAN };
        match timing.run(jvm, PATIENCE)? {
            Ok(sample) => self.samples.push(sample),
            Err(failure) => return self.fail(failure.to_string()),
        }
        for other in self.others.iter_mut().flatten().filter(|other| other.is_open()) {
            // Misses need code that has remembered nothing yet.
            let order = if other.is_misses() { order } else { Order::KeepBoth };
            match (PairedTiming { work: &other.work, order, plan: LARGER_PLAN, ..timing }).run(jvm, PATIENCE)? {
                Ok(sample) => other.samples.push(sample),
                Err(failure) => {
                    let why = format!("on {} {failure}", other.name());
                    return self.fail(why);
                }
            }
        }
        let is_due = self.samples.len() + JVMS_FOR_LARGER == verdict::jvms(self.candidates)
            || self.samples.iter().all(|sample| sample.speed_up() >= verdict::CLEAR_SPEED_UP);
        if self.others.is_some() || !is_due || verdict::is_hopeless(&self.samples, self.candidates) {
            return Ok(true);
        }
        let walked = paired::survive(jvm.call(&FindWalks { method, original, variant }, PATIENCE)?)?;
        let others = if walked.is_ok() { other_work(jvm, recording)? } else { None };
        let is_alive = others.is_some();
        let others = self.others.insert(others.unwrap_or_default());
        match walked.iter().flatten().find(|name| !others.iter().any(|other| other.grows(name))) {
            Some(name) => {
                self.fail(format!("it now goes through all of {name}, and no call with a larger one could be timed"))
            }
            None => Ok(is_alive),
        }
    }

    fn fail(&mut self, why: String) -> Result<bool> {
        self.work = Err(why);
        Ok(false)
    }

    fn conclude(self, workspace: &Workspace) -> Confirmation {
        let mut confirmation = Confirmation::of(self.recording, workspace.jdk(self.recording.module));
        if let Err(why) = &self.work {
            return confirmation.unmeasured(why);
        }
        confirmation.conclude(&self.samples, self.candidates, self.is_complete());
        let usual = Figures::of(&self.samples, self.candidates).speed_up;
        let others = self.others.into_iter().flatten().filter(|it| it.samples.len() == JVMS_FOR_LARGER && it.counts());
        let (misses, larger): (Vec<_>, Vec<_>) = others.partition(OtherWork::is_misses);
        confirmation.misses = misses.first().map(|other| verdict::speed_up(&other.samples));
        confirmation.larger = larger
            .into_iter()
            .map(|OtherWork { part, factor, count, samples, .. }| {
                let speed_up = verdict::speed_up(&samples);
                Larger { part, factor, calls: count, speed_up, grows: speed_up.low > usual.high }
            })
            .min_by(|one, other| one.speed_up.estimate.total_cmp(&other.speed_up.estimate));
        confirmation.less_losses()
    }
}

/// Uses the compiler that made the variant, which may not be the build's. Where that fails, the build's classes serve.
fn compile_original(workspace: &Workspace, recording: &Recording) -> Result<Classes> {
    let unchanged = FileChange { file: recording.target.file.clone(), splices: Vec::new() };
    Ok(workspace.compile(&Variant { changes: vec![unchanged] })?.unwrap_or_default())
}

/// These are calls on which a gain may turn into a loss.
struct OtherWork {
    work: Work,
    /// This says what grew, unless all the arguments did.
    part: Option<String>,
    factor: u32,
    count: usize,
    samples: Vec<Sample>,
}

impl OtherWork {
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
    fn counts(&self) -> bool {
        self.part.is_none() || self.samples.iter().all(|sample| verdict::is_loss(sample.speed_up()))
    }

    fn is_open(&self) -> bool {
        self.counts() && self.samples.len() < JVMS_FOR_LARGER
    }
}

/// Asks for larger calls and for misses. There are none where the calls have no size, or the original does not cope
/// with larger ones. There is no list if that cost the JVM.
fn other_work(jvm: &mut Jvm, recording: &Recording) -> Result<Option<Vec<OtherWork>>> {
    let Some(calls) = recording.timed_calls() else { return Ok(Some(Vec::new())) };
    let request = Enlarge { method: &recording.target.reference, calls: calls.held_file(), all_calls: &calls.file };
    let Ok(found) = paired::survive(jvm.call(&request, ENLARGING_PATIENCE)?)? else { return Ok(None) };
    let store = |(index, OtherCalls { part, factor, count, calls: bytes }): (usize, OtherCalls)| {
        let file = calls.file.with_extension(format!("other{index}"));
        fs::write(&file, bytes.0).cannot("write", &file)?;
        let work = if factor == 1 { Work::Misses(file) } else { Work::Calls(file) };
        Ok(OtherWork { work, part, factor, count, samples: Vec::new() })
    };
    // Misses come last, since the others use the code that was timed before them.
    found.into_iter().sorted_by_key(|it| it.factor == 1).enumerate().map(store).try_collect().map(Some)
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
