//! Progress as text, for logs that cannot redraw a line.

use std::fmt;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::Progress;

const PAUSE: Duration = Duration::from_secs(10);
/// Phases may alternate quickly, method after method.
const PAUSE_BEFORE_NEW_PHASE: Duration = Duration::from_secs(1);

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:.0}%", self.phase, self.fraction * 100.0)?;
        if let Some(rate) = self.variants_per_second {
            write!(f, ", {rate:.0} variants/s")?;
        }
        if let Some(time) = self.time_left {
            write!(f, ", {} left", humantime::format_duration(Duration::from_secs(time.as_secs())))?;
        }
        self.subject.iter().try_for_each(|subject| write!(f, ": {subject}"))
    }
}

/// Picks the few reports that deserve a line in a log.
#[derive(Debug, Default)]
pub struct Throttle {
    last_shown: Mutex<Option<(&'static str, Instant)>>,
}

impl Throttle {
    pub fn admits(&self, progress: &Progress, now: Instant) -> bool {
        let mut last_shown = self.last_shown.lock().expect("no holder panics");
        let due = last_shown.is_none_or(|(phase, shown)| {
            now.duration_since(shown) >= if phase == progress.phase { PAUSE } else { PAUSE_BEFORE_NEW_PHASE }
        });
        if due {
            *last_shown = Some((progress.phase, now));
        }
        due
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_phase_shows_sooner() {
        let (throttle, start) = (Throttle::default(), Instant::now());
        let reports = [("search", 0), ("confirm", 0), ("search", 9), ("search", 10), ("confirm", 11)];
        let shown = reports.map(|(phase, second)| {
            throttle.admits(&Progress { phase, ..Progress::default() }, start + Duration::from_secs(second))
        });
        assert_eq!(shown, [true, false, false, true, true]);
    }

    #[test]
    fn a_line_says_all_that_is_known() {
        let progress = Progress {
            phase: "search",
            subject: Some("A.f()".to_owned()),
            fraction: 0.25,
            variants_per_second: Some(80.4),
            time_left: Some(Duration::from_millis(90_500)),
        };
        assert_eq!(progress.to_string(), "search 25%, 80 variants/s, 1m 30s left: A.f()");
    }
}
