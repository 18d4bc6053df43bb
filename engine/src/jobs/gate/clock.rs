//! The wall time of whole tests. It is coarse, but it sees waiting wherever it lies, and needs no test to be repeatable.

use std::time::Duration;

use crate::profile::Cost;

/// Runs on each side before a test counts as slower.
pub const ROUNDS: usize = 5;
/// The counters, the JIT and the machine's load account for less.
const LEAST_RATIO: f64 = 3.0;
const LEAST_INCREASE: Duration = Duration::from_millis(10);
/// What a counted call, operation and byte may take while they are interpreted. The counts judge those.
const NANOS_EACH: [f64; 3] = [500.0, 50.0, 5.0];

/// For each round, the time on the reference, and the time here less what more work explains.
#[derive(Default)]
pub struct Readings(Vec<[Duration; 2]>);

impl Readings {
    pub fn add(&mut self, [old, new]: [Duration; 2], before: &Cost, after: &Cost) {
        let pairs = [(before.calls, after.calls), (before.work, after.work), (before.bytes, after.bytes)];
        let more = pairs.into_iter().zip(NANOS_EACH).map(|((old, new), nanos)| new.saturating_sub(old) as f64 * nanos);
        self.0.push([old, new.saturating_sub(Duration::from_nanos(more.sum::<f64>() as u64))]);
    }

    pub fn rounds(&self) -> usize {
        self.0.len()
    }

    /// The reference's slowest run and the quickest here, if they lie far apart.
    pub fn slowdown(&self, threshold: f64) -> Option<[Duration; 2]> {
        self.apart((1.0 + threshold).max(LEAST_RATIO))
    }

    /// A first run pays for a cold JVM on both sides, which can hide a large ratio.
    pub fn needs_another_round(&self, threshold: f64) -> bool {
        let found = if self.rounds() == 1 { self.apart(1.0 + threshold) } else { self.slowdown(threshold) };
        found.is_some() && self.rounds() < ROUNDS
    }

    fn apart(&self, ratio: f64) -> Option<[Duration; 2]> {
        let old = self.0.iter().skip(usize::from(self.rounds() > 1)).map(|[old, _]| *old).max()?;
        let new = self.0.iter().map(|[_, new]| *new).min()?;
        (new > old.mul_f64(ratio) + LEAST_INCREASE).then_some([old, new])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_is_slower_only_if_every_run_is_and_more_calls_do_not_explain_it() {
        let is_slower = |millis: &[[u64; 2]], calls| {
            let mut readings = Readings::default();
            for walls in millis {
                readings.add(walls.map(Duration::from_millis), &Cost::default(), &Cost { calls, ..Cost::default() });
            }
            readings.slowdown(0.3).is_some()
        };
        assert!(is_slower(&[[300, 400], [1, 101], [2, 102]], 0));
        assert!(!is_slower(&[[300, 400], [1, 101], [2, 102]], 1_000_000));
        assert!(!is_slower(&[[1, 400], [1, 101], [2, 3]], 0));
        assert!(!is_slower(&[[1, 400], [90, 101], [2, 102]], 0));
    }
}
