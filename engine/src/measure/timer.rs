//! Quick, rough timings that steer a search. They are never reported.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::paired::{self, Order, PairedTiming, Plan, Purpose, Work};
use super::{Calls, Recording};
use crate::Result;
use crate::evaluate::Workspace;
use crate::jvm::{Classes, Jvm};

const WARM_UP: Plan = Plan { window_millis: 25, measure_millis: 50, rounds: 3, limit_millis: 1500 };
const QUICK: Plan = Plan { window_millis: 12, measure_millis: 24, rounds: 3, limit_millis: 200 };
const CLOSER: Plan = Plan { window_millis: 25, measure_millis: 50, rounds: 3, limit_millis: 1500 };
const WARM_UP_PATIENCE: Duration = Duration::from_secs(15);
const LEAST_PATIENCE: Duration = Duration::from_secs(1);
/// Keeps the ratio of two tiny allocations near 1.
const BYTES_OF_NO_ACCOUNT: f64 = 8.0;

/// This is a variant's cost as a multiple of the original's: lower is better.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cost {
    pub time: f64,
    pub allocation: f64,
    /// If not, the JIT was still at work on the variant, and `time` is probably too high.
    pub steady: bool,
}

/// A JVM that keeps the last method's original warm, so that a variant costs only its own compilation.
/// A workspace has room for one at a time.
pub struct Timer<'a> {
    workspace: &'a Workspace,
    warm: Option<Warm>,
    /// These are methods whose original failed its warm-up, which would cost a new JVM each time.
    untimeable: HashSet<String>,
}

struct Warm {
    jvm: Jvm,
    module: usize,
    subject: (String, Work),
    patience: Duration,
}

impl<'a> Timer<'a> {
    /// The JVM starts with the first timing.
    pub fn new(workspace: &'a Workspace) -> Timer<'a> {
        Timer { workspace, warm: None, untimeable: HashSet::new() }
    }

    /// `None` when the variant hangs, crashes or throws where the original does not, or the method cannot be timed.
    pub fn cost(&mut self, recording: &Recording, variant: &Classes) -> Result<Option<Cost>> {
        self.time(recording, variant, QUICK)
    }

    /// Waits longer for the JIT than [`Self::cost`] does, for a variant that is too promising to lose to a busy
    /// machine.
    pub fn closer_cost(&mut self, recording: &Recording, variant: &Classes) -> Result<Option<Cost>> {
        self.time(recording, variant, CLOSER)
    }

    fn time(&mut self, recording: &Recording, variant: &Classes, plan: Plan) -> Result<Option<Cost>> {
        let Ok(work) = recording.work(Calls::search_file) else { return Ok(None) };
        let Some(mut warm) = self.warm_up(recording, &work)? else { return Ok(None) };
        let method = &recording.target.reference;
        let timing =
            PairedTiming { method, work: &work, original: &Classes::new(), variant, order: Order::KeepOriginal, plan };
        let patience = warm.patience + Duration::from_millis(plan.limit_millis);
        let Ok(sample) = timing.run(&mut warm.jvm, patience)? else { return Ok(None) };
        self.warm = Some(warm);
        Ok(Some(Cost {
            time: sample.speed_up().recip(),
            allocation: (sample.variant_bytes + BYTES_OF_NO_ACCOUNT) / (sample.original_bytes + BYTES_OF_NO_ACCOUNT),
            steady: sample.steady,
        }))
    }

    fn warm_up(&mut self, recording: &Recording, work: &Work) -> Result<Option<Warm>> {
        let (module, subject) = (recording.module, (recording.target.to_string(), work.clone()));
        if self.untimeable.contains(&subject.0) {
            return Ok(None);
        }
        let mut jvm = match self.warm.take().filter(|warm| warm.module == module) {
            Some(warm) if warm.subject == subject => return Ok(Some(warm)),
            Some(warm) => warm.jvm,
            None => paired::start(self.workspace, module, Purpose::Search)?,
        };
        let (method, original) = (&recording.target.reference, &Classes::new());
        let timing =
            PairedTiming { method, work, original, variant: original, order: Order::OriginalFirst, plan: WARM_UP };
        let start = Instant::now();
        if timing.run(&mut jvm, WARM_UP_PATIENCE)?.is_err() {
            self.untimeable.insert(subject.0);
            return Ok(None);
        }
        Ok(Some(Warm { jvm, module, subject, patience: LEAST_PATIENCE + start.elapsed() }))
    }
}
