//! What became of a method, or of one patch for it.

use std::collections::BTreeMap;
use std::time::Instant;

use itertools::Itertools;
use serde::Serialize;

use super::subjects::Subject;
use crate::behaviour::Behaviour;
use crate::edit::{Edit, Patch};
use crate::evaluate::Target;
use crate::judge::{Judgement, Rejection};
use crate::measure::{self, Benchmark, Confirmation, Figures};
use crate::report::finding::{Decision, Described, Finding};
use crate::report::{Report, patch_file, timings};
use crate::rules::{Refusals, Score};

pub type Improvement = Finding<Speedup>;

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Speedup {
    pub method: String,
    pub line: usize,
    pub suite_share: f64,
    /// Of the samples in `recording`, if it is hot there.
    pub recording_share: Option<f64>,
    /// Of the workload's time, if that was profiled.
    pub workload_share: Option<f64>,
    /// The program spends next to no time in the method.
    pub minor: bool,
    pub edits: Vec<&'static str>,
    /// As `sample` replays it.
    pub patch_text: String,
    /// A JMH benchmark that repeats an accepted patch's claim, in the folder of results.
    pub benchmark_file: Option<String>,
    /// Why an accepted patch has no benchmark.
    pub no_benchmark: Option<String>,
    /// A test that closes a test gap, in the folder of results.
    pub test_file: Option<String>,
    /// No test of the project's own reaches the method.
    pub only_generated_tests: bool,
    pub project_benchmarks: Vec<Score>,
    pub behaviour: Option<Behaviour>,
    pub confirmation: Option<Confirmation>,
    /// How many tests it has passed, and which those were.
    pub tested: String,
    #[serde(skip)]
    pub target: Target,
    #[serde(skip)]
    pub test_source: String,
    #[serde(skip)]
    pub benchmark: Option<Benchmark>,
    #[serde(skip)]
    pub found_at: Instant,
}

impl Improvement {
    pub fn of(subject: &Subject, patch: Patch) -> Improvement {
        let target = &subject.target;
        let speedup = Speedup {
            method: target.to_string(),
            line: *target.method.lines.start(),
            suite_share: subject.share,
            recording_share: subject.recorded_share,
            workload_share: subject.workload_share,
            minor: !subject.matters(),
            edits: patch.edits.iter().map(Edit::operator).unique().collect(),
            patch_text: if patch.edits.is_empty() { String::new() } else { patch.stamped(&target.file) },
            benchmark_file: None,
            no_benchmark: None,
            test_file: None,
            only_generated_tests: false,
            project_benchmarks: Vec::new(),
            behaviour: None,
            confirmation: None,
            tested: String::new(),
            target: target.clone(),
            test_source: String::new(),
            benchmark: None,
            found_at: Instant::now(),
        };
        Finding::new(&target.file, patch, speedup)
    }

    pub fn take_evidence(&mut self, judgement: Judgement) {
        self.adopt(&judgement);
        if let Some(Rejection::Differs(difference)) = judgement.rejection() {
            self.decide(Decision::TestGap, Behaviour::Differs(difference.clone()));
        }
        // A model may speed a method up by changing only its callees.
        if let Some(own) = judgement.methods.into_iter().find_or_first(|it| it.concerns(&self.method)) {
            (self.behaviour, self.confirmation, self.tested) = (own.behaviour, own.confirmation, own.tested);
        }
        self.project_benchmarks = judgement.project_benchmarks;
    }

    pub fn figures(&self) -> Option<&Figures> {
        self.confirmation.as_ref()?.figures.as_ref()
    }

    pub fn beats(&self, other: &Improvement) -> bool {
        self.figures().zip(other.figures()).is_some_and(|(own, other)| own.speed_up.low > other.speed_up.high)
    }
}

impl Described for Improvement {
    fn subject(&self) -> String {
        self.method.clone()
    }

    fn short_name(&self) -> String {
        patch_file::short_name(&self.target.method)
    }

    fn gain(&self) -> String {
        let Some(Figures { speed_up, allocation_saved, .. }) = self.figures() else { return String::new() };
        let minor = if self.minor { ", minor" } else { "" };
        if self.confirmation.as_ref().is_some_and(|confirmation| confirmation.verdict == measure::Verdict::Leaner) {
            return format!("{:.0}% less allocation, no slower{minor}", 100.0 * allocation_saved.estimate);
        }
        format!("{:.2}x as fast ({:.2} to {:.2}){minor}", speed_up.estimate, speed_up.low, speed_up.high)
    }

    fn evidence(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if let Some((confirmation, figures)) = self.confirmation.as_ref().zip(self.figures()) {
            lines.push(format!(
                "Speed: {confirmation}. The interval has {:.1}% confidence.",
                100.0 * figures.confidence
            ));
            lines.push(format!("JDK: {}", confirmation.jdk));
        }
        lines.extend(self.benchmark_file.iter().map(|file| format!("Benchmark: {file} repeats this under JMH.")));
        lines.extend(self.no_benchmark.iter().map(|why| format!("Benchmark: none, because {why}.")));
        lines.extend(self.project_benchmarks.iter().map(|score| format!("Project's benchmark: {score}.")));
        lines.extend(self.behaviour.iter().map(|behaviour| format!("Behaviour: {behaviour}")));
        lines.push(format!("Tests: passes {}.", self.tested));
        if self.only_generated_tests {
            lines.push(
                "Calls: only generated tests reach the method, so its calls may not be like real ones.".to_owned(),
            );
        }
        lines.extend(
            self.test_file.iter().map(|file| format!("Test to add: {file} passes now, and fails with this change.")),
        );
        let of = if self.workload_share.is_some() { "the workload" } else { "the tests that ran" };
        let share = 100.0 * self.workload_share.unwrap_or(self.suite_share);
        let share = if share < 0.1 { "under 0.1".to_owned() } else { format!("{share:.1}") };
        lines.push(format!("Share: the method itself takes {share}% of the time of {of}."));
        let recorded =
            |share: f64| format!("Production: the method has {:.1}% of the recording's samples.", 100.0 * share);
        lines.extend(self.recording_share.map(recorded));
        lines
    }

    fn refusals(&self) -> Vec<String> {
        vec![Refusals::entry_for(&self.target.method, &self.patch)]
    }

    fn bundle(&self) -> Option<&'static str> {
        let is_rule = self.minor && self.patch.edits.iter().all(|edit| matches!(edit, Edit::Rewrite(_)));
        self.edits.iter().copied().exactly_one().ok().filter(|_| is_rule)
    }

    fn illustrate(&self, report: &mut Report) {
        self.confirmation.iter().for_each(|confirmation| timings::plot(report, confirmation));
        if self.test_file.is_some() {
            report.listing("The test to add", &self.test_source, &BTreeMap::new());
        }
    }
}
