use std::time::Duration;

/// How variants are run.
#[derive(Clone, Debug)]
pub struct Settings {
    pub workers: usize,
    pub fail_fast: bool,
    pub repetitions: usize,
    /// For one test. By default it follows from the original's time.
    pub timeout: Option<Duration>,
    pub isolation: Isolation,
    /// A plain compile, a new JVM and no guards for each variant: what the fast path must agree with.
    pub reference: bool,
    /// Variants with the same text or bytecode share one outcome.
    pub reuse: bool,
    /// On variants too, tests may open sockets, start processes and write outside their worker's folder.
    pub allow_external: bool,
    /// Every covering test runs on thousands of variants, so one that starts a Spring context needs `isolation`.
    pub in_bulk: bool,
    /// The baseline begins on a worker's heap, so that a test which takes gigabytes only if it finds them is skipped.
    pub frugal: bool,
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
            in_bulk: false,
            frugal: false,
        }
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
