//! The benchmarks of `repair`.

mod cached;
pub mod faults;
pub mod fixes;
pub mod quixbugs;
mod results;
mod seeding;
