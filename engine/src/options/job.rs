//! The jobs, as users name them.

use serde::{Deserialize, Serialize};
use strum::{EnumMessage, EnumString, IntoStaticStr, VariantArray};

use super::{Definition, Options};

/// A job. Each variant's comment is its summary in the command's help, the plugins and the docs.
///
/// To add one, list its files below, call it in `jobs/mod.rs`, and run `cargo xtask generate` for its Maven goal.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, VariantArray, EnumMessage, EnumString, IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Job {
    /// Finds small patches that are measurably faster and behave the same.
    Improve,
    /// Shows where the tests spend time and memory, and which tests reach each method.
    Profile,
    /// Tests random patches, and reports how many compile and pass.
    Sample,
    /// Tells whether a change compiles, passes the tests, behaves the same and is faster.
    Analyse,
    /// Fails if a change makes a method slower or allocate more, under the project's own tests.
    Gate,
    /// Runs a chosen search on chosen objectives, and logs every step.
    Search,
    /// Evolves unit tests that cover a class's branches and record what it does.
    GenerateTests,
    /// Writes unit tests with EvoSuite, for classes of Java 8 or older.
    #[serde(rename = "evosuite")]
    #[strum(serialize = "evosuite")]
    EvoSuite,
    /// Proposes small, plausible fixes for failing tests.
    Repair,
    /// Finds patches that make the code shorter, no harder to read, and behave the same.
    Simplify,
    /// Writes programs that mean the same, and reports where an analyzer treats them differently.
    Equivalents,
    /// Finds the calls that Soot, SootUp, WALA or another framework misses in the code.
    CallGraphs,
    /// Finds where Eclipse's refactorings, OpenRewrite's recipes or another engine break code.
    Refactorings,
}

impl Job {
    pub const ALL: &[Job] = Job::VARIANTS;

    /// The subcommand, the Maven goal and the folder of results.
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn summary(self) -> &'static str {
        self.get_documentation().expect("every job has a comment")
    }

    pub fn options(self) -> impl Iterator<Item = &'static Definition> {
        Options::DEFINITIONS.iter().filter(move |option| option.jobs.contains(&self))
    }

    /// The files with fixed names that the job writes, besides `result.json` and `report.html`.
    pub(crate) fn files(self) -> &'static [&'static str] {
        match self {
            Job::Improve => &["improve.csv", "steps.csv", "all.patch"],
            Job::Profile => &["profile.csv", "methods.csv", "queries.csv", "time.collapsed", "allocation.collapsed"],
            Job::Sample => &["sample.csv"],
            Job::Analyse => &["analyse.csv", "summary.md"],
            Job::Gate => &["gate.csv", "summary.md", "junit.xml", "benchmark.json", "code-quality.json"],
            Job::Search => &["search.csv", "front.csv"],
            Job::GenerateTests | Job::EvoSuite => &[],
            Job::Repair => &["repair.csv", "suspicious.csv", "partial.patch", "all.patch"],
            Job::Simplify => &["simplify.csv", "all.patch"],
            Job::Equivalents => &["equivalents.csv", "findings.csv"],
            Job::CallGraphs => &["findings.csv"],
            Job::Refactorings => &["findings.csv", "recipes.csv"],
        }
    }
}
