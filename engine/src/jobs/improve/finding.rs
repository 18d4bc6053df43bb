//! What a run has learnt, as `result.json` tells it.

use itertools::Itertools;
use serde::Serialize;

use super::subjects::Subject;
use crate::behaviour::Behaviour;
use crate::edit::{Edit, Patch, Variant};
use crate::evaluate::{SetAside, Target};
use crate::measure::Confirmation;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Findings {
    /// False while the run goes on, and after it was interrupted.
    pub complete: bool,
    pub findings: Vec<Finding>,
    pub passing_tests: usize,
    pub set_aside: Vec<SetAside>,
    pub skipped: Vec<Skipped>,
    pub variants: usize,
    pub variants_passing: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Skipped {
    /// A method or a file.
    pub what: String,
    pub reason: String,
}

/// What became of a method, or of one patch for it.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub method: String,
    pub file: String,
    pub line: usize,
    pub suite_share: f64,
    pub verdict: Verdict,
    /// Why, where the verdict does not say it all.
    pub note: String,
    pub edits: Vec<&'static str>,
    /// As `sample` replays it.
    pub patch_text: String,
    /// In the folder of results.
    pub patch_file: Option<String>,
    pub behaviour: Option<Behaviour>,
    pub confirmation: Option<Confirmation>,
    /// How many tests it has passed, and which those were.
    pub tested: String,
    #[serde(skip)]
    pub target: Target,
    #[serde(skip)]
    pub patch: Patch,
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
    /// The budget ended first.
    Unmeasured,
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
            verdict,
            note: note.into(),
            edits: patch.edits.iter().map(Edit::operator).unique().collect(),
            patch_text: if patch.edits.is_empty() { String::new() } else { patch.text(target.file.path()) },
            patch_file: None,
            behaviour: None,
            confirmation: None,
            tested: String::new(),
            target,
            patch,
        }
    }

    pub fn variant(&self) -> Variant {
        self.patch.apply(&self.target.file).variant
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
