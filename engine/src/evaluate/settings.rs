//! The choices that a job makes about running tests.

use std::time::Duration;

use super::Test;
use crate::options::Options;

/// How variants are run.
#[derive(Clone, Debug)]
pub struct Settings {
    pub workers: usize,
    pub fail_fast: bool,
    pub repetitions: usize,
    /// The time limit of one test. By default it follows from the original's time.
    pub timeout: Option<Duration>,
    pub isolation: Isolation,
    /// A plain compile, a new JVM and no guards for each variant: what the fast path must agree with.
    pub reference: bool,
    /// Variants with the same text or bytecode share one outcome.
    pub reuse: bool,
    /// On variants too, tests may open sockets, start processes and write outside their worker's folder.
    pub allow_external: bool,
    /// In a profile, tests may use a database on this machine even without `allow_external`.
    pub allow_database: bool,
    /// Every covering test runs on thousands of variants, so one that starts a Spring context needs `isolation`.
    pub in_bulk: bool,
    /// The baseline begins on a worker's heap, so that a test which takes gigabytes only if it finds them is skipped.
    pub small_heap: bool,
    /// On the original too, `timeout` may be short, and a class of tests ends at the first that exceeds it.
    pub impatient: bool,
    /// In a profile, how many operations the making of an exception counts as.
    pub exception_work: u32,
    /// Tests that fail on the original are run on variants too.
    pub keep_failing: bool,
    /// The failing tests that never end.
    pub hanging: Vec<Test>,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            workers: 1,
            fail_fast: true,
            repetitions: 1,
            timeout: None,
            isolation: Isolation::Loader,
            reference: false,
            reuse: true,
            allow_external: false,
            allow_database: false,
            in_bulk: false,
            small_heap: false,
            impatient: false,
            exception_work: 0,
            keep_failing: false,
            hanging: Vec::new(),
        }
    }
}

impl Settings {
    /// What the options that all jobs share ask for.
    pub fn of(options: &Options) -> Settings {
        let (workers, timeout, allow_external) = (options.workers.get(), options.timeout, options.allow_external);
        Settings { workers, timeout, allow_external, ..Settings::default() }
    }
}

/// What gets a new JVM. Every repetition gets a new class loader anyway.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Isolation {
    Loader,
    Patch,
    Repetition,
    Test,
}
