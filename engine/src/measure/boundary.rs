//! Times a change by the calls that code outside makes.

use std::time::Duration;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::confirm::{JVMS_FOR_LARGER, LARGER_PLAN, PLAN};
use super::paired::{self, Failure, Plan, Purpose, Reply, Sample};
use super::verdict::{self, Confirmation, Figures, OtherTiming, Verdict};
use crate::Result;
use crate::evaluate::Workspace;
use crate::jvm::{Bytes, Classes, Jvm, Request};

const PATIENCE: Duration = Duration::from_secs(20);
/// A first timing within this factor of 1 shows neither a gain nor a loss that is worth confirming.
const CLEAR: f64 = 1.15;

/// Sequences of calls, of which the last calls are timed together.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scripts {
    /// It says which calls they are, as a noun phrase.
    pub name: String,
    kind: Kind,
    calls: usize,
    pub scripts: Bytes,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Kind {
    Recorded,
    Grown,
    Misses,
}

/// Two versions of some classes, and the module in whose JVMs they run.
pub struct Versions<'a> {
    pub workspace: &'a Workspace,
    pub module: usize,
    pub original: &'a Classes,
    pub variant: &'a Classes,
}

impl Versions<'_> {
    /// One JVM chooses among the workloads, and only new ones give figures, so the choice cannot flatter them.
    pub fn confirm(&self, workloads: &[Scripts], candidates: usize) -> Result<Confirmation> {
        let mut screened = match self.screen(workloads)? {
            Ok(screened) => screened,
            Err(why) => return Ok(Confirmation::empty(self.workspace.jdk(self.module)).unmeasured(why)),
        };
        let (main, others) = choose(&screened);
        let confirmation = self.confirm_on(main, others, workloads, candidates)?;
        // One input that is too costly to make says nothing about the others. A loss on it must still count.
        let is_gain = screened.iter().any(|&(it, speed_up)| std::ptr::eq(it, main) && speed_up > 1.0);
        screened.retain(|(it, _)| !std::ptr::eq(*it, main));
        if confirmation.verdict != Verdict::Unmeasured || confirmation.jvms == 0 || !is_gain || screened.is_empty() {
            return Ok(confirmation);
        }
        let (main, others) = choose(&screened);
        self.confirm_on(main, others, workloads, 2 * candidates)
    }

    fn confirm_on<'s>(
        &self,
        main: &Scripts,
        others: Vec<&'s Scripts>,
        workloads: &'s [Scripts],
        candidates: usize,
    ) -> Result<Confirmation> {
        let mut confirmation = Confirmation::empty(self.workspace.jdk(self.module));
        let misses = workloads.iter().filter(|it| it.kind == Kind::Misses);
        let mut others: Vec<_> = others.into_iter().chain(misses).map(|scripts| (scripts, Vec::new())).collect();
        let mut samples = Vec::new();
        while !verdict::is_hopeless(&samples, candidates) {
            let is_enough = verdict::is_enough(&samples, candidates);
            let is_gain = is_enough && Figures::of(&samples, candidates).verdict() == Verdict::Faster;
            let is_open = |it: &[Sample]| it.len() < JVMS_FOR_LARGER || is_gain && verdict::is_doubtful_loss(it);
            let open = others.iter_mut().filter(|(_, samples)| is_open(samples)).collect_vec();
            if is_enough && open.is_empty() {
                break;
            }
            let mut jvm = self.start()?;
            if !is_enough {
                match self.time(&mut jvm, main, samples.len() % 2 == 1, PLAN)? {
                    Ok(sample) => samples.push(sample),
                    Err(failure) => return Ok(confirmation.unmeasured(failure)),
                }
            }
            for (scripts, samples) in open {
                match self.time(
                    &mut jvm,
                    scripts,
                    samples.len() % 2 == 1,
                    if is_enough { PLAN } else { LARGER_PLAN },
                )? {
                    Ok(sample) => samples.push(sample),
                    Err(failure) => return Ok(confirmation.unmeasured(format!("on {} {failure}", scripts.name))),
                }
            }
        }
        confirmation.conclude(&samples, candidates, verdict::is_enough(&samples, candidates));
        (confirmation.calls, confirmation.workload) = (main.calls, Some(main.name.clone()));
        for (scripts, samples) in others.into_iter().filter(|(_, samples)| samples.len() >= JVMS_FOR_LARGER) {
            let speed_up = verdict::speed_up(&samples);
            if speed_up.high < 1.0 && speed_up.estimate * CLEAR < 1.0 {
                let is_grown = scripts.kind == Kind::Grown;
                confirmation.verdict = if is_grown { Verdict::SlowerOnLargerInputs } else { Verdict::Slower };
            }
            match scripts.kind {
                Kind::Misses => confirmation.misses = Some(speed_up),
                _ => confirmation.others.push(OtherTiming { workload: scripts.name.clone(), speed_up }),
            }
        }
        Ok(confirmation)
    }

    /// Gives a first speed-up for each workload that can be timed, or why none can.
    fn screen<'s>(&self, workloads: &'s [Scripts]) -> Result<Result<Vec<(&'s Scripts, f64)>, String>> {
        let (mut screened, mut jvm) = (Vec::new(), None);
        let mut why = "no call that reaches the change could be repeated".to_owned();
        for scripts in workloads.iter().filter(|it| it.kind != Kind::Misses) {
            let mut running = jvm.take().map_or_else(|| self.start(), Ok)?;
            match self.time(&mut running, scripts, false, LARGER_PLAN)? {
                Ok(sample) => {
                    screened.push((scripts, sample.speed_up()));
                    jvm = Some(running);
                }
                Err(failure) => why = failure.to_string(),
            }
        }
        Ok(if screened.is_empty() { Err(why) } else { Ok(screened) })
    }

    pub(super) fn start(&self) -> Result<Jvm> {
        paired::start(self.workspace, self.module, Purpose::Tests)
    }

    pub(super) fn time(
        &self,
        jvm: &mut Jvm,
        it: &Scripts,
        variant_first: bool,
        plan: Plan,
    ) -> Result<Result<Sample, Failure>> {
        let Versions { original, variant, .. } = *self;
        paired::sample(jvm, &TimeWorkload { workload: &it.scripts, original, variant, variant_first, plan }, PATIENCE)
    }
}

/// Gives the workload on which the verdict rests, and those that put it in proportion: the worst, if it may be a loss,
/// and an ordinary one beside a grown one.
fn choose<'s>(screened: &[(&'s Scripts, f64)]) -> (&'s Scripts, Vec<&'s Scripts>) {
    let by_speed_up = |one: &&(&Scripts, f64), other: &&(&Scripts, f64)| one.1.total_cmp(&other.1);
    let best = |kind| screened.iter().filter(|(it, _)| it.kind == kind).max_by(by_speed_up);
    let (recorded, grown) = (best(Kind::Recorded), best(Kind::Grown));
    let loss = screened.iter().min_by(by_speed_up).filter(|(_, speed_up)| speed_up * CLEAR < 1.0);
    let grown = grown.filter(|(_, speed_up)| *speed_up > CLEAR * recorded.map_or(1.0, |it| it.1.max(1.0)));
    let gain = grown.or(recorded.filter(|(_, speed_up)| *speed_up > CLEAR));
    let main = gain.or(loss).or(recorded).unwrap_or(&screened[0]).0;
    let mut others: Vec<_> = loss.into_iter().chain(recorded).map(|it| it.0).collect();
    others.dedup_by(|one, other| std::ptr::eq(*one, *other));
    others.retain(|it| !std::ptr::eq(*it, main));
    (main, others)
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TimeWorkload<'a> {
    workload: &'a Bytes,
    original: &'a Classes,
    variant: &'a Classes,
    variant_first: bool,
    plan: Plan,
}

impl Request for TimeWorkload<'_> {
    const OPERATION: &'static str = "boundary.TimeWorkload";
    type Reply = Reply;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gain_is_timed_beside_any_loss_and_beside_ordinary_calls() {
        let scripts = |name: &str, kind| Scripts { name: name.into(), kind, calls: 1, scripts: Bytes([].into()) };
        let all = [scripts("usual", Kind::Recorded), scripts("long", Kind::Grown), scripts("deep", Kind::Grown)];
        let chosen = |speed_ups: [f64; 3]| {
            let (main, others) = choose(&all.iter().zip(speed_ups).collect::<Vec<_>>());
            [main].into_iter().chain(others).map(|it| it.name.as_str()).collect::<Vec<_>>()
        };
        assert_eq!(chosen([1.0, 1.05, 0.95]), ["usual"]);
        assert_eq!(chosen([2.0, 2.1, 0.5]), ["usual", "deep"]);
        assert_eq!(chosen([1.0, 9.0, 1.0]), ["long", "usual"]);
        assert_eq!(chosen([1.0, 1.0, 0.5]), ["deep", "usual"]);
    }
}
