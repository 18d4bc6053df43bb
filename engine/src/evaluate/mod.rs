//! Compiles variants and runs tests on them. Every job stands on this.

mod compiler;
mod facts;
mod frameworks;
mod mirror;
mod snapshot;
mod target;
mod test;
mod test_jvm;
mod workspace;

pub use compiler::{Compiled, Compiler, Diagnostic, Javac};
pub use facts::facts;
pub use target::Target;
pub use test::{Status, Test, TestResult};
pub use test_jvm::Tuning;
pub use workspace::{Workspace, write_classes};
