//! The jobs that users run, and the one way into them.

mod analyse;
mod budget;
mod differences;
mod drawing;
mod equivalents;
mod gate;
mod generate;
mod improve;
mod isolate;
pub(crate) mod merge;
#[doc(hidden)]
pub mod method_file;
mod method_list;
mod origin;
mod output;
mod patch_file;
mod patch_text;
mod profile;
mod repair;
mod retest;
mod rules;
mod run;
mod sample;
pub(crate) mod search;
pub(crate) mod serve;
mod simplify;
mod subjects;
#[doc(hidden)]
pub mod table;
mod timings;

pub use output::Output;
pub use run::{Finished, Request, Run, run};
pub(crate) use run::{parse_options, run_with};
use serde::{Deserialize, Serialize};

use crate::options::{Definition, Options};
use crate::{Result, report};

/// To add a job, extend each list in this file and run `cargo xtask generate`, which writes its Maven goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::VariantArray)]
#[serde(rename_all = "kebab-case")]
pub enum Job {
    Improve,
    Profile,
    Sample,
    Analyse,
    Gate,
    Search,
    GenerateTests,
    #[serde(rename = "evosuite")]
    EvoSuite,
    Repair,
    Simplify,
    Equivalents,
}

impl Job {
    pub const ALL: &[Job] = <Job as strum::VariantArray>::VARIANTS;

    /// The subcommand, the Maven goal and the folder of results.
    pub fn name(self) -> &'static str {
        match self {
            Job::Improve => "improve",
            Job::Profile => "profile",
            Job::Sample => "sample",
            Job::Analyse => "analyse",
            Job::Gate => "gate",
            Job::Search => "search",
            Job::GenerateTests => "generate-tests",
            Job::EvoSuite => "evosuite",
            Job::Repair => "repair",
            Job::Simplify => "simplify",
            Job::Equivalents => "equivalents",
        }
    }

    pub fn summary(self) -> &'static str {
        match self {
            Job::Improve => "Finds small patches that are measurably faster and behave the same.",
            Job::Profile => "Shows where the tests spend time and memory, and which tests reach each method.",
            Job::Sample => "Tests random patches, and reports how many compile and pass.",
            Job::Analyse => "Tells whether a given patch compiles, passes the tests, behaves the same and is faster.",
            Job::Gate => "Fails if a change makes a method slower or allocate more, under the project's own tests.",
            Job::Search => "Runs a chosen search on chosen objectives, and logs every step.",
            Job::GenerateTests => "Evolves unit tests that cover a class's branches and record what it does.",
            Job::EvoSuite => "Writes unit tests with EvoSuite, for classes of Java 8 or older.",
            Job::Repair => "Proposes small, plausible fixes for failing tests.",
            Job::Simplify => "Finds patches that make the code shorter, no harder to read, and behave the same.",
            Job::Equivalents => {
                "Writes programs that mean the same, and reports where an analyzer treats them differently."
            }
        }
    }

    pub fn options(self) -> impl Iterator<Item = &'static Definition> {
        Options::DEFINITIONS.iter().filter(move |option| option.jobs.contains(&self))
    }

    /// The files with fixed names that the job writes, besides `result.json`.
    fn files(self) -> &'static [&'static str] {
        match self {
            Job::Improve => &["improve.csv", "steps.csv", "all.patch", report::FILE],
            Job::Profile => profile::FILES,
            Job::Sample => &["sample.csv", report::FILE],
            Job::Analyse => &["analyse.csv", report::FILE],
            Job::Gate => gate::FILES,
            Job::Search => search::FILES,
            Job::GenerateTests | Job::EvoSuite => &[report::FILE],
            Job::Repair => repair::FILES,
            Job::Simplify => simplify::FILES,
            Job::Equivalents => equivalents::FILES,
        }
    }

    pub(crate) fn run(self, run: &Run) -> Result<Finished> {
        match self {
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
        }
    }
}
