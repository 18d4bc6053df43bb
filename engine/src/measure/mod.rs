//! Records the calls that tests make to a method, and times variants on them. See `docs/measurement.md`.

mod benchmark;
mod boundary;
mod confirm;
mod counter;
mod hotspots;
mod inputs;
mod interval;
mod methods;
mod paired;
mod record;
#[cfg(test)]
mod tests;
mod timer;
mod verdict;
mod workload;

pub use benchmark::{Benchmark, benchmark};
pub use boundary::{Scripts, Versions};
pub use confirm::{confirm, estimate};
pub use counter::{Count, Counted, Counter};
pub use hotspots::{Breakdown, Hotspot, Problem, Samples, Share};
pub use inputs::{Growth, Inputs};
pub use interval::Interval;
pub use methods::{Timed, time_methods};
pub use record::{Basis, Calls, Recording, record, record_all};
pub use timer::{Cost, Timer};
pub use verdict::{Confirmation, Figures, Larger, Verdict};
pub use workload::{Effect, NO_WORKLOAD, Workload};
