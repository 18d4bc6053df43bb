//! The jobs that users run, and the one way into them. No job uses another.

mod analyse;
pub(crate) mod assist;
mod call_graphs;
mod equivalents;
mod gate;
mod generate;
mod improve;
pub(crate) mod merge;
mod profile;
mod refactorings;
mod repair;
mod request;
mod sample;
mod search;
pub(crate) mod serve;
mod simplify;

pub use request::{Request, run};
pub(crate) use request::{parse_options, run_with};

use crate::Result;
pub use crate::options::Job;
pub use crate::run::{Finished, Output, Run};

pub(crate) fn run_job(run: &Run) -> Result<Finished> {
    match run.job {
        Job::Improve => improve::run(run),
        Job::Profile => profile::run(run),
        Job::Sample => sample::run(run),
        Job::Analyse => analyse::run(run),
        Job::Gate => gate::run(run),
        Job::Search => search::run(run),
        Job::GenerateTests | Job::EvoSuite => generate::run(run),
        Job::Repair => repair::run(run),
        Job::Simplify => simplify::run(run),
        Job::Equivalents => equivalents::run(run),
        Job::CallGraphs => call_graphs::run(run),
        Job::Refactorings => refactorings::run(run),
    }
}
