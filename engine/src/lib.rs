//! Genetic improvement for Java. `docs/architecture.md` is the map of this crate.
//!
//! The hidden modules are public only for this workspace's tests and benchmarks, and may change in any release.

// In a pattern, a misspelt kind of node would otherwise be a variable that matches anything.
#![deny(non_snake_case)]

#[doc(hidden)]
pub mod behaviour;
mod budget;
mod cancel;
mod change;
mod cli;
mod diagnose;
#[doc(hidden)]
pub mod edit;
mod error;
#[doc(hidden)]
pub mod evaluate;
pub mod extend;
mod generate;
#[doc(hidden)]
pub mod git;
mod host;
mod isolate;
pub mod jobs;
mod judge;
#[doc(hidden)]
pub mod jvm;
#[doc(hidden)]
pub mod measure;
mod model;
pub mod options;
#[doc(hidden)]
pub mod profile;
mod progress;
pub mod project;
#[doc(hidden)]
pub mod propose;
#[doc(hidden)]
pub mod repair;
#[doc(hidden)]
pub mod report;
mod rules;
mod run;
#[doc(hidden)]
pub mod search;
mod semantics;
#[doc(hidden)]
pub mod session;
#[doc(hidden)]
pub mod source;
#[doc(hidden)]
pub mod table;
#[cfg(test)]
mod testing;
#[doc(hidden)]
pub mod units;

pub use cancel::Cancel;
pub use error::{Error, IoContext, Result};
pub use host::{Artifact, Host, Level, Progress};
pub use progress::Throttle;

/// The version of the engine, the command and the plugins.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
