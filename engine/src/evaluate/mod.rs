//! Compiles variants and runs tests on them. Every job stands on this.

mod added_tests;
mod baseline;
mod build_inputs;
#[cfg(test)]
mod build_tests;
mod compiler;
mod digest;
mod evaluator;
mod facts;
mod fast_compile;
mod frameworks;
mod journal;
mod lane;
mod mirror;
mod modules;
mod observation_cache;
mod observe;
pub(crate) mod parallel;
mod reports;
mod runner;
mod settings;
mod skeleton;
mod snapshot;
mod suite;
mod target;
mod test;
mod test_filter;
mod test_jvm;
#[cfg(test)]
mod tests;
mod watch;
mod workload;
mod workspace;

pub(crate) use baseline::test_classes;
pub use baseline::{Baseline, Scope, SetAside};
pub use compiler::{Compiled, Compiler, Diagnostic, Javac};
pub use evaluator::{Evaluator, Outcome, Stages, Trial};
pub use facts::facts;
pub use frameworks::Dialect;
pub(crate) use frameworks::Framework;
pub use journal::Journal;
pub(crate) use lane::Lane;
pub(crate) use observe::Observation;
pub use observe::{Sample, TestClass};
pub(crate) use runner::Runner;
pub use settings::{Isolation, Settings};
pub use suite::{Delivery, Refusal, Tested};
pub use target::Target;
pub use test::{Status, Test, TestResult};
pub use test_filter::TestFilter;
pub use test_jvm::Tuning;
pub use watch::{Sighting, Watch, Watched};
pub use workload::Workload;
pub(crate) use workspace::top_level;
pub use workspace::{Workspace, write_classes};
