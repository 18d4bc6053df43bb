//! From the JVMs' samples to a claim. Nothing here does I/O.

use std::fmt;

use serde::{Deserialize, Serialize};
use statrs::statistics::Statistics;

use super::confirm::JVMS_FOR_LARGER;
use super::paired::Sample;
use super::{Basis, Interval, Recording};
use crate::units::counted;

/// This is the chance that any interval of a run misses its true value.
pub(super) const RISK: f64 = 0.05;
const LEAST_SPEED_UP: f64 = 1.05;
/// While the JIT is still at work, the side with more code left to compile looks slower than it is.
const LEAST_UNSTEADY_SPEED_UP: f64 = 1.5;
/// Differences below this come from where code happens to lie in memory.
const LEAST_NANOS_SAVED: f64 = 1.0;
const LEAST_SHARE_OF_BYTES_SAVED: f64 = 0.05;
const LEAST_BYTES_SAVED: f64 = 8.0;
/// A slow method is not called often enough here for escape analysis to reach it, so a few bytes prove nothing.
const LEAST_BYTES_SAVED_A_NANO: f64 = 0.01;
pub(super) const NO_WORSE: f64 = 0.98;
const LOSS: f64 = 0.95;
const LARGE_LOSS: f64 = 0.87;
/// A gain this far above the least one is not a chance result, so fewer JVMs may accept it.
pub(super) const CLEAR_SPEED_UP: f64 = 1.3;
const FEWEST_JVMS: usize = 4;
const MOST_JVMS: usize = 8;
/// An interval whose ends are further apart than this factor says nothing.
const WIDEST_INTERVAL: f64 = 4.0;

/// More candidates widen the interval, and two more JVMs win most of that back. Even, so that load orders balance.
pub(super) fn jvms(candidates: usize) -> usize {
    if candidates <= 4 { 6 } else { MOST_JVMS }
}

/// Says whether these samples may accept: they are all that were planned, or they show a gain far beyond doubt.
pub(super) fn is_enough(samples: &[Sample], candidates: usize) -> bool {
    let is_clear = || Figures::of(samples, candidates).speed_up.low >= CLEAR_SPEED_UP;
    samples.len() >= jvms(candidates) || samples.len() >= FEWEST_JVMS && samples.len().is_multiple_of(2) && is_clear()
}

/// Says whether to give up. Stopping early can only reject, so it adds nothing to the risk of a false claim.
pub(super) fn is_hopeless(samples: &[Sample], candidates: usize) -> bool {
    if samples.len() < 2 {
        return false;
    }
    let speed_up = samples.iter().map(Sample::speed_up).geometric_mean();
    let needed = if samples.iter().any(is_leaner) { NO_WORSE } else { LEAST_SPEED_UP };
    let benefit_of_doubt = if samples.len() < 4 { 1.02 } else { 1.0 };
    // A large loss that is not yet beyond doubt would pass as no gain.
    let hides_loss = speed_up < LARGE_LOSS
        && samples.len() < jvms(candidates)
        && Figures::of(samples, candidates).rejection() != Verdict::Slower;
    let is_settled = !hides_loss && !is_vague(self::speed_up(samples));
    speed_up * benefit_of_doubt < needed && is_settled || samples.iter().any(|it| !it.warm)
}

fn is_vague(interval: Interval) -> bool {
    interval.high > WIDEST_INTERVAL * interval.low
}

/// The estimate is enough: doubt counts against a patch.
pub(super) fn is_loss(speed_up: f64) -> bool {
    speed_up < LOSS
}

/// Says whether more JVMs should settle a loss that may be noise, before it costs a gain on other calls.
pub(super) fn is_doubtful_loss(samples: &[Sample]) -> bool {
    let Interval { estimate, high, .. } = speed_up(samples);
    // Stopping at the first estimate that passes would give a true loss many chances.
    samples.len() < MOST_JVMS && (samples.len() > JVMS_FOR_LARGER || is_loss(estimate) && high >= 1.0)
}

pub(super) fn speed_up(samples: &[Sample]) -> Interval {
    Interval::of_ratio(&samples.iter().map(Sample::speed_up).collect::<Vec<_>>(), RISK)
}

fn is_leaner(sample: &Sample) -> bool {
    share_of_bytes_saved(sample) >= LEAST_SHARE_OF_BYTES_SAVED
}

fn share_of_bytes_saved(sample: &Sample) -> f64 {
    (sample.original_bytes - sample.variant_bytes) / sample.original_bytes.max(LEAST_BYTES_SAVED)
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Confirmation {
    pub verdict: Verdict,
    /// `None` when nothing could be measured.
    pub figures: Option<Figures>,
    pub larger: Option<Larger>,
    /// For a method that remembers results, this is the speed-up on calls whose results it does not have yet.
    pub misses: Option<Interval>,
    pub jvms: usize,
    /// So many recorded calls were cycled through. It is 0 when the method was timed through its tests.
    pub calls: usize,
    /// The search saw none of those calls.
    pub held_back: bool,
    /// This says why the method was timed through its tests, if it was.
    pub through_tests: Option<String>,
    /// This says why nothing could be measured.
    pub failure: Option<String>,
    pub jdk: String,
    /// Where the change was timed at its boundary, this says on which calls.
    #[serde(default)]
    pub workload: Option<String>,
    #[serde(default)]
    pub others: Vec<OtherTiming>,
}

/// This is the same comparison, on other calls at the boundary.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OtherTiming {
    pub workload: String,
    pub speed_up: Interval,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Faster,
    /// It allocates less, and takes no longer.
    Leaner,
    NoGain,
    Slower,
    SlowerOnLargerInputs,
    #[default]
    Unmeasured,
}

/// Each figure is for one call, averaged over the JVMs.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Figures {
    /// This is the original's time over the variant's.
    pub speed_up: Interval,
    /// The saving is a share of the original's allocation.
    pub allocation_saved: Interval,
    /// This is the confidence level of each interval, such as 0.99.
    pub confidence: f64,
    pub original_nanos: f64,
    pub variant_nanos: f64,
    pub original_bytes: f64,
    pub variant_bytes: f64,
    /// Each JVM gives the original's time and the variant's.
    pub nanos_by_jvm: Vec<[f64; 2]>,
    /// The JIT had finished in most of the JVMs.
    pub steady: bool,
    /// In every JVM the method ran often enough to be compiled.
    pub warm: bool,
}

/// This is the same comparison, on inputs that are `factor` times as long.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Larger {
    /// This is the argument or field that grew, unless all the arguments did.
    pub part: Option<String>,
    pub factor: u32,
    pub calls: usize,
    pub speed_up: Interval,
    /// The interval lies wholly above that of the recorded calls.
    pub grows: bool,
}

impl Confirmation {
    pub(super) fn empty(jdk: &str) -> Confirmation {
        Confirmation { jdk: jdk.to_owned(), ..Confirmation::default() }
    }

    pub(super) fn of(recording: &Recording, jdk: &str) -> Confirmation {
        Confirmation {
            calls: recording.timed_calls().map_or(0, |calls| calls.held_back),
            held_back: recording.timed_calls().is_some_and(|calls| !calls.shared),
            through_tests: match &recording.basis {
                Basis::Tests { reason, .. } => Some(reason.clone()),
                Basis::Calls | Basis::Nothing { .. } => None,
            },
            ..Confirmation::empty(jdk)
        }
    }

    /// Only the figures of enough JVMs can accept.
    pub(super) fn conclude(&mut self, samples: &[Sample], candidates: usize, is_complete: bool) {
        let figures = Figures::of(samples, candidates);
        self.jvms = figures.nanos_by_jvm.len();
        self.verdict = if is_complete { figures.verdict() } else { figures.rejection() };
        // Two JVMs and a share of the risk would give an interval that says nothing, however well they agree.
        let claims_nothing = matches!(self.verdict, Verdict::NoGain | Verdict::Unmeasured);
        let figures = if claims_nothing && !is_complete { Figures::of(samples, 1) } else { figures };
        if claims_nothing && is_vague(figures.speed_up) {
            self.verdict = Verdict::Unmeasured;
            self.failure = Some("its timings vary too much from one JVM to the next".into());
        } else {
            self.figures = Some(figures);
        }
    }

    pub(super) fn unmeasured(self, failure: impl ToString) -> Confirmation {
        Confirmation { failure: Some(failure.to_string()), ..self }
    }

    /// Takes back a gain that turns into a loss on other calls.
    pub fn less_losses(mut self) -> Confirmation {
        let mut others = self.others.iter().map(|other| other.speed_up).chain(self.misses);
        if self.is_accepted() && others.any(|speed_up| is_loss(speed_up.estimate)) {
            self.verdict = Verdict::Slower;
        } else if self.is_accepted() && self.larger.as_ref().is_some_and(Larger::is_loss) {
            self.verdict = Verdict::SlowerOnLargerInputs;
        }
        self
    }

    pub fn is_loss(&self) -> bool {
        matches!(self.verdict, Verdict::Slower | Verdict::SlowerOnLargerInputs)
    }

    pub fn is_accepted(&self) -> bool {
        matches!(self.verdict, Verdict::Faster | Verdict::Leaner)
    }
}

/// A confirmation reads as one line of evidence.
impl fmt::Display for Confirmation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Some(figures) = &self.figures else {
            return write!(f, "not measured: {}", self.failure.as_deref().unwrap_or_default());
        };
        let Figures { speed_up, original_nanos, variant_nanos, original_bytes, variant_bytes, .. } = figures;
        write!(f, "{:.2}x ({:.2} to {:.2}), ", speed_up.estimate, speed_up.low, speed_up.high)?;
        write!(f, "{original_nanos:.0} to {variant_nanos:.0} ns and {original_bytes:.0} to {variant_bytes:.0} bytes")?;
        match (&self.through_tests, &self.workload) {
            (Some(reason), _) => write!(f, " a call, timed through its tests because {reason}")?,
            (None, Some(workload)) => write!(f, " a call, on {workload}")?,
            (None, None) => write!(f, " a call, on {}", counted(self.calls, "recorded call"))?,
        }
        write!(f, ", in {} JVMs", self.jvms)?;
        if !figures.warm {
            write!(f, "; it ran too seldom to be compiled")?;
        } else if !figures.steady {
            write!(f, "; the JIT had not finished")?;
        }
        if let Some(misses) = &self.misses {
            write!(f, "; {:.2}x on calls whose results it has yet to remember", misses.estimate)?;
        }
        for OtherTiming { workload, speed_up } in &self.others {
            write!(f, "; {:.2}x ({:.2} to {:.2}) on {workload}", speed_up.estimate, speed_up.low, speed_up.high)?;
        }
        match &self.larger {
            Some(larger) if larger.grows || larger.is_loss() => {
                let grown = larger.part.as_ref().map_or("on inputs".to_owned(), |part| format!("with {part}"));
                write!(f, "; {:.2}x {grown} {} times as long", larger.speed_up.estimate, larger.factor)
            }
            _ => Ok(()),
        }
    }
}

impl Figures {
    pub(super) fn of(samples: &[Sample], candidates: usize) -> Figures {
        let risk = RISK / candidates.max(1) as f64;
        let each = |figure: fn(&Sample) -> f64| samples.iter().map(figure).collect::<Vec<_>>();
        Figures {
            speed_up: Interval::of_ratio(&each(Sample::speed_up), risk),
            allocation_saved: Interval::of_mean(&each(share_of_bytes_saved), risk),
            confidence: 1.0 - risk,
            original_nanos: each(|sample| sample.original_nanos).geometric_mean(),
            variant_nanos: each(|sample| sample.variant_nanos).geometric_mean(),
            original_bytes: each(|sample| sample.original_bytes).mean(),
            variant_bytes: each(|sample| sample.variant_bytes).mean(),
            nanos_by_jvm: samples.iter().map(|sample| [sample.original_nanos, sample.variant_nanos]).collect(),
            steady: 2 * samples.iter().filter(|sample| sample.steady).count() > samples.len(),
            warm: samples.iter().all(|sample| sample.warm),
        }
    }

    pub(super) fn verdict(&self) -> Verdict {
        let needed = if self.steady { LEAST_SPEED_UP } else { LEAST_UNSTEADY_SPEED_UP };
        let faster = self.speed_up.low >= needed && self.original_nanos - self.variant_nanos >= LEAST_NANOS_SAVED;
        let bytes_needed = LEAST_BYTES_SAVED.max(LEAST_BYTES_SAVED_A_NANO * self.original_nanos);
        let leaner = self.allocation_saved.low >= LEAST_SHARE_OF_BYTES_SAVED
            && self.original_bytes - self.variant_bytes >= bytes_needed;
        if self.warm && faster {
            Verdict::Faster
        } else if self.warm && self.steady && leaner && self.speed_up.low >= NO_WORSE {
            Verdict::Leaner
        } else {
            self.rejection()
        }
    }

    pub(super) fn rejection(&self) -> Verdict {
        if !self.warm {
            Verdict::Unmeasured
        } else if self.speed_up.high < NO_WORSE && self.speed_up.estimate < LOSS {
            Verdict::Slower
        } else {
            Verdict::NoGain
        }
    }
}

impl Larger {
    pub fn is_loss(&self) -> bool {
        is_loss(self.speed_up.estimate)
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    const EQUAL: Sample = Sample {
        original_nanos: 100.0,
        variant_nanos: 100.0,
        original_bytes: 64.0,
        variant_bytes: 64.0,
        steady: true,
        warm: true,
    };

    /// Gives the share of 2,000 confirmations that accept, when each JVM's ratio is off by about `noise`.
    fn accepted(speed_up: f64, noise: f64, candidates: usize) -> f64 {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let mut confirm = || {
            let mut samples = Vec::new();
            while !is_enough(&samples, candidates) && !is_hopeless(&samples, candidates) {
                let normal = (0..12).map(|_| rng.random::<f64>()).sum::<f64>() - 6.0;
                samples.push(Sample { original_nanos: 100.0 * speed_up * (normal * noise).exp(), ..EQUAL });
            }
            is_enough(&samples, candidates) && Figures::of(&samples, candidates).verdict() == Verdict::Faster
        };
        (0..2000).filter(|_| confirm()).count() as f64 / 2000.0
    }

    fn verdict(sample: Sample) -> Verdict {
        Figures::of(&[sample; 6], 1).verdict()
    }

    #[test]
    fn two_jvms_that_agree_on_no_gain_say_so_among_many_candidates() {
        let mut confirmation = Confirmation::default();
        confirmation.conclude(&[EQUAL, Sample { variant_nanos: 102.0, ..EQUAL }], 40, false);
        assert_eq!(confirmation.verdict, Verdict::NoGain);
    }

    #[test]
    fn a_large_loss_is_timed_until_it_is_beyond_doubt() {
        let samples = [160.0, 175.0].map(|variant_nanos| Sample { variant_nanos, ..EQUAL }).repeat(2);
        assert!(!is_hopeless(&samples[..2], 6) && is_hopeless(&samples, 6));
        assert_eq!(Figures::of(&samples, 6).rejection(), Verdict::Slower);
    }

    #[test]
    fn only_a_loss_that_may_be_noise_gets_more_jvms() {
        let is_doubtful = |nanos: &[f64]| {
            is_doubtful_loss(&nanos.iter().map(|&variant_nanos| Sample { variant_nanos, ..EQUAL }).collect::<Vec<_>>())
        };
        assert!(is_doubtful(&[100.0, 125.0, 98.0]) && is_doubtful(&[100.0, 125.0, 98.0, 80.0]));
        assert!(!is_doubtful(&[110.0, 111.0, 109.0]) && !is_doubtful(&[100.0, 105.0, 98.0]));
        assert!(!is_doubtful(&[80.0, 150.0].repeat(4)));
    }

    #[test]
    fn a_gain_at_the_threshold_is_accepted_no_more_often_than_the_risk_allows() {
        for noise in [0.01, 0.05, 0.3] {
            assert!(accepted(1.05, noise, 1) < 0.035);
            assert!(accepted(1.05, noise, 20) < 0.004);
            assert!(accepted(1.0, noise, 1) < 0.015);
        }
    }

    #[test]
    fn a_gain_of_15_percent_survives_the_usual_noise() {
        assert!(accepted(1.15, 0.04, 1) > 0.97);
        assert!(accepted(1.15, 0.03, 20) > 0.97);
    }

    #[test]
    fn less_allocation_counts_only_when_it_matters_and_costs_no_time() {
        let lean = Sample { variant_bytes: 32.0, ..EQUAL };
        assert_eq!(verdict(lean), Verdict::Leaner);
        assert_eq!(verdict(Sample { variant_nanos: 103.0, ..lean }), Verdict::NoGain);
        assert_eq!(verdict(Sample { variant_nanos: 120.0, ..lean }), Verdict::Slower);
        assert_eq!(verdict(Sample { original_nanos: 1e6, variant_nanos: 1e6, ..lean }), Verdict::NoGain);
        assert_eq!(verdict(Sample { steady: false, ..lean }), Verdict::NoGain);
    }

    #[test]
    fn doubtful_timings_need_more() {
        let faster = Sample { variant_nanos: 80.0, ..EQUAL };
        assert_eq!(verdict(faster), Verdict::Faster);
        assert_eq!(verdict(Sample { steady: false, ..faster }), Verdict::NoGain);
        assert_eq!(verdict(Sample { steady: false, variant_nanos: 50.0, ..faster }), Verdict::Faster);
        assert_eq!(verdict(Sample { warm: false, variant_nanos: 10.0, ..faster }), Verdict::Unmeasured);
        assert_eq!(verdict(Sample { original_nanos: 1.5, variant_nanos: 1.0, ..faster }), Verdict::NoGain);
    }
}
