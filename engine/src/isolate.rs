//! Keeps a fault of ours to the one file or method where it happened.

use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};

use itertools::Itertools;
use serde::Serialize;

use crate::{Error, Host, Result};

/// The lines of a fault that name it: its message and where it was thrown.
const TELLING_LINES: usize = 2;

/// A file or method that a job left out.
#[derive(Clone, Debug, Serialize)]
pub struct Skipped {
    pub what: String,
    pub reason: String,
}

impl Skipped {
    pub fn new(what: impl ToString, reason: impl ToString) -> Skipped {
        Skipped { what: what.to_string(), reason: reason.to_string() }
    }

    pub fn is_fault(&self) -> bool {
        self.reason.starts_with(&Error::Fault(String::new()).to_string())
    }
}

/// Does the work for one file or method. A fault or a panic is named in a warning, and skips that one alone. Bad input
/// and cancellation still end the job.
pub fn isolate<T>(host: &dyn Host, what: impl Display, work: impl FnOnce() -> Result<T>) -> Result<Result<T, Skipped>> {
    match panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| Err(Error::from_panic(&*panic))) {
        Err(fault @ Error::Fault(_)) => {
            let reason = fault.to_string().lines().take(TELLING_LINES).map(str::trim).join(" ");
            host.warn(&format!("Skipped {what}: {reason}"));
            Ok(Err(Skipped { what: what.to_string(), reason }))
        }
        done => done.map(Ok),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::TestHost;

    #[test]
    fn only_our_own_faults_are_kept_to_one_place() {
        let host = &TestHost::default();
        let trace = || Err::<(), _>(Error::Fault("Broken\n\tat Here\n\tat There".into()));
        assert_eq!(isolate(host, "A.java", trace).unwrap().unwrap_err().reason, "internal error: Broken at Here");
        let panicked = isolate(host, "B.java", || -> Result<()> { panic!("lost") }).unwrap().unwrap_err();
        assert_eq!((&*panicked.what, &*panicked.reason), ("B.java", "internal error: lost"));
        assert!(panicked.is_fault() && host.logged().contains("Skipped B.java: internal error: lost"));

        assert_eq!(isolate(host, "C.java", || Ok(3)).unwrap().unwrap(), 3);
        assert!(matches!(isolate(host, "D.java", || Err::<(), _>(Error::Cancelled)), Err(Error::Cancelled)));
        assert!(matches!(isolate(host, "E.java", || Err::<(), _>(Error::Input("full".into()))), Err(Error::Input(_))));
    }
}
