//! The jobs, as users name them.

use serde::{Deserialize, Serialize};

use super::{Definition, Options};

/// To add a job, extend each list here and in `jobs/mod.rs`, and run `cargo xtask generate`, which writes its Maven goal.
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

    /// The files with fixed names that the job writes, besides `result.json` and `report.html`.
    pub(crate) fn files(self) -> &'static [&'static str] {
        match self {
            Job::Improve => &["improve.csv", "steps.csv", "all.patch"],
            Job::Profile => &["profile.csv", "methods.csv", "time.collapsed", "allocation.collapsed"],
            Job::Sample => &["sample.csv"],
            Job::Analyse => &["analyse.csv"],
            Job::Gate => &["gate.csv", "summary.md", "junit.xml", "benchmark.json", "code-quality.json"],
            Job::Search => &["search.csv", "front.csv"],
            Job::GenerateTests | Job::EvoSuite => &[],
            Job::Repair => &["repair.csv", "suspicious.csv", "partial.patch", "all.patch"],
            Job::Simplify => &["simplify.csv", "all.patch"],
            Job::Equivalents => &["equivalents.csv", "findings.csv"],
        }
    }
}
