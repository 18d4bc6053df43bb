use std::time::{Duration, Instant};

use crate::options::Options;

/// Stands for no limit, and is still safe to add to an instant.
const ENDLESS: Duration = Duration::from_secs(365 * 24 * 3600);

/// What is left for searching and confirming. A count of evaluations replaces the default time.
pub struct Budget {
    total: Duration,
    started: Instant,
    pub evaluations_left: usize,
}

impl Budget {
    pub fn start(options: &Options) -> Budget {
        let is_counted = options.evaluations.or(options.generations).is_some() && !options.is_given("budget");
        Budget {
            total: if is_counted || !options.effective().contains_key("budget") { ENDLESS } else { options.budget },
            started: Instant::now(),
            evaluations_left: options.evaluations.map_or(usize::MAX, usize::from),
        }
    }

    pub fn total(&self) -> Duration {
        self.total
    }

    pub fn left(&self) -> Duration {
        self.total.saturating_sub(self.started.elapsed())
    }

    /// For showing: nothing where only evaluations are counted, or the job has no budget.
    pub fn time_left(&self) -> Option<Duration> {
        (self.total != ENDLESS).then(|| self.left())
    }

    pub fn fraction_spent(&self) -> f64 {
        1.0 - self.left().as_secs_f64() / self.total.as_secs_f64()
    }

    /// Does not count the time that `work` takes.
    pub fn aside<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let result = work();
        self.refund(started.elapsed());
        result
    }

    /// Does not count a span of time that has just passed.
    pub fn refund(&mut self, time: Duration) {
        self.started += time;
    }
}
