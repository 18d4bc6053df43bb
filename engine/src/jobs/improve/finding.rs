//! What a run has learnt, as `result.json` tells it.

use std::time::Instant;

use itertools::Itertools;
use serde::Serialize;

use super::subjects::Subject;
use crate::behaviour::Behaviour;
use crate::edit::{Edit, Patch, Variant};
use crate::evaluate::{SetAside, Target};
use crate::isolate::Skipped;
use crate::measure::{Benchmark, Confirmation};
use crate::rules::{Hotspot, Production, Score};

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Findings {
    /// False while the run goes on, and after it was interrupted.
    pub complete: bool,
    pub findings: Vec<Finding>,
    pub passing_tests: usize,
    pub set_aside: Vec<SetAside>,
    pub skipped: Vec<Skipped>,
    pub recording: Option<Production>,
    /// Hot in the recording, and reached by no passing test.
    pub hot_but_untested: Vec<Hotspot>,
    pub variants: usize,
    pub variants_passing: usize,
    #[serde(skip)]
    pub history: Vec<Moment>,
}

/// How far the run had got.
pub struct Moment {
    pub at: Instant,
    pub variants: usize,
    pub passing: usize,
}

impl Findings {
    pub fn note_progress(&mut self) {
        self.history.push(Moment { at: Instant::now(), variants: self.variants, passing: self.variants_passing });
    }
}

/// What became of a method, or of one patch for it.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub method: String,
    pub file: String,
    pub line: usize,
    pub suite_share: f64,
    /// Of the samples in `recording`, if it is hot there.
    pub recording_share: Option<f64>,
    pub verdict: Verdict,
    /// Why, where the verdict does not say it all.
    pub note: String,
    pub edits: Vec<&'static str>,
    /// As `sample` replays it.
    pub patch_text: String,
    /// In the folder of results.
    pub patch_file: Option<String>,
    /// A JMH benchmark that repeats an accepted patch's claim, in the folder of results.
    pub benchmark_file: Option<String>,
    /// A test that closes a test gap, in the folder of results.
    pub test_file: Option<String>,
    #[serde(skip)]
    pub test_source: String,
    /// No test of the project's own reaches the method.
    pub only_generated_tests: bool,
    /// Why an accepted patch has no benchmark.
    pub no_benchmark: Option<String>,
    pub project_benchmarks: Vec<Score>,
    pub behaviour: Option<Behaviour>,
    pub confirmation: Option<Confirmation>,
    /// How many tests it has passed, and which those were.
    pub tested: String,
    #[serde(skip)]
    pub target: Target,
    #[serde(skip)]
    pub patch: Patch,
    /// The patch's final text, with the formatting of `vetCommand`.
    #[serde(skip)]
    pub vetted: Option<Variant>,
    /// Whether rewrites' preconditions prove that text.
    #[serde(skip)]
    pub is_proved: bool,
    #[serde(skip)]
    pub benchmark: Option<Benchmark>,
    #[serde(skip)]
    pub found_at: Instant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Verdict {
    Accepted,
    /// It would be accepted, but its file was edited during the run.
    Stale,
    /// It passes the tests and is faster, but was not shown to behave the same.
    Unchecked,
    /// It passes the tests and behaves differently.
    TestGap,
    Rejected,
    /// The budget ended first, or it cannot be timed.
    Unmeasured,
    /// The search tried no variant of the method.
    NotSearched,
    NothingFound,
}

impl Finding {
    pub fn new(subject: &Subject, patch: Patch, verdict: Verdict, note: impl Into<String>) -> Finding {
        let target = subject.target.clone();
        Finding {
            method: target.to_string(),
            file: target.file.path().to_owned(),
            line: *target.method.lines.start(),
            suite_share: subject.share,
            recording_share: subject.recorded_share,
            verdict,
            note: note.into(),
            edits: patch.edits.iter().map(Edit::operator).unique().collect(),
            patch_text: if patch.edits.is_empty() { String::new() } else { patch.stamped(&target.file) },
            patch_file: None,
            benchmark_file: None,
            test_file: None,
            test_source: String::new(),
            only_generated_tests: false,
            no_benchmark: None,
            project_benchmarks: Vec::new(),
            behaviour: None,
            confirmation: None,
            tested: String::new(),
            vetted: None,
            is_proved: is_proved(&patch),
            benchmark: None,
            found_at: Instant::now(),
            target,
            patch,
        }
    }

    pub fn variant(&self) -> Variant {
        self.vetted.clone().unwrap_or_else(|| self.patch.apply(&self.target.file).variant)
    }

    pub fn reject(&mut self, why: impl Into<String>) {
        self.verdict = Verdict::Rejected;
        self.note = why.into();
    }
}

/// Whether rewrites' preconditions prove the whole patch.
pub fn is_proved(patch: &Patch) -> bool {
    patch.edits.iter().all(|edit| matches!(edit, Edit::Rewrite(rewrite) if rewrite.proved))
}
