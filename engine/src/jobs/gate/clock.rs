//! Compares the wall time of whole tests. That is coarse, but it sees waiting wherever it happens, and it works for
//! tests that cannot be repeated in one class loader.

use std::time::Duration;

use crate::profile::Cost;

/// A test must run so often on each side before it counts as slower.
pub const ROUNDS: usize = 5;
/// A smaller slowdown than this may come from the counters, the JIT or the machine's load.
const LEAST_RATIO: f64 = 3.0;
const LEAST_INCREASE: Duration = Duration::from_millis(10);
/// A call, an operation and an allocated byte may take this long in the interpreter. Time that they explain is left for
/// the counts to judge.
const NANOS_PER_CALL: u64 = 500;
const NANOS_PER_OPERATION: u64 = 50;
const NANOS_PER_BYTE: u64 = 5;

/// For each round, the time on the reference, and the working tree's time less what its extra work explains.
#[derive(Default)]
pub struct WallTimes(Vec<[Duration; 2]>);

impl WallTimes {
    /// Records a round from each side's wall time and counts.
    pub fn add(&mut self, [old, new]: [Duration; 2], before: &Cost, after: &Cost) {
        let explained = after.calls.saturating_sub(before.calls) * NANOS_PER_CALL
            + after.work.saturating_sub(before.work) * NANOS_PER_OPERATION
            + after.bytes.saturating_sub(before.bytes) * NANOS_PER_BYTE;
        self.0.push([old, new.saturating_sub(Duration::from_nanos(explained))]);
    }

    pub fn rounds(&self) -> usize {
        self.0.len()
    }

    /// Gives the reference's slowest run and the working tree's quickest, if they lie far apart.
    pub fn slowdown(&self, threshold: f64) -> Option<[Duration; 2]> {
        self.apart((1.0 + threshold).max(LEAST_RATIO))
    }

    /// The first round needs only a small difference, since both sides then pay for a cold JVM, which can hide a large
    /// ratio.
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
            let mut times = WallTimes::default();
            for walls in millis {
                times.add(walls.map(Duration::from_millis), &Cost::default(), &Cost { calls, ..Cost::default() });
            }
            times.slowdown(0.3).is_some()
        };
        assert!(is_slower(&[[300, 400], [1, 101], [2, 102]], 0));
        assert!(!is_slower(&[[300, 400], [1, 101], [2, 102]], 1_000_000));
        assert!(!is_slower(&[[1, 400], [1, 101], [2, 3]], 0));
        assert!(!is_slower(&[[1, 400], [90, 101], [2, 102]], 0));
    }
}
