//! Holds the gate's answer, and writes it as `result.json`, CSV, a page and a log.

mod ci;
mod summary;

use itertools::Itertools;
use serde::Serialize;

use super::accepted::Accepted;

use super::findings::{CostFinding, CostVerdict, Figure};
use super::measuring::Comparison;
use super::remedy::Remedy;
use crate::evaluate::SetAside;
use crate::profile::{Stacks, split_name};
use crate::report::ci::append_summary;
use crate::report::{Cell, Flame, Measure, Report, Tone};
use crate::run::{PAGE, Run};
use crate::{Result, table, units};

const COLUMNS: [&str; 12] =
    ["Method", "Verdict", "Work", "Allocation", "Time", "Tests", "Kind", "File", "Line", "Patch", "Note", "Queries"];
const NAMED_IN_LOG: usize = 20;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    /// `failed`, `incomplete` or `passed`. A gate that did not fail has passed only if all that changed was measured.
    result: &'static str,
    passed: bool,
    /// These words follow "compared with".
    pub reference: String,
    /// The findings are sorted with the worst first.
    findings: Vec<CostFinding>,
    compared_tests: usize,
    set_aside: Vec<SetAside>,
    /// The test classes that can reach a change, and that the budget left out.
    left_out: Vec<String>,
    /// Each remark is a whole sentence.
    pub remarks: Vec<String>,
    #[serde(skip)]
    fail_on_unmeasured: bool,
    #[serde(skip)]
    pub accepted: Accepted,
    /// Each remedy comes with the name of its patch file.
    #[serde(skip)]
    remedies: Vec<(String, Remedy)>,
    #[serde(skip)]
    stacks: [Stacks; 2],
}

impl Outcome {
    pub fn new(accepted: Accepted, fail_on_unmeasured: bool) -> Outcome {
        Outcome { accepted, fail_on_unmeasured, ..Outcome::default() }
    }

    /// Gives a finding the patch that undoes its regression.
    pub fn offer(&mut self, finding: &mut CostFinding, remedy: Remedy) {
        let (class, name) = split_name(&finding.method);
        let class = class.rsplit('.').next().unwrap_or(class);
        let file = format!("patches/{:02}-{class}.{}.patch", self.remedies.len() + 1, name.trim_matches(['<', '>']));
        finding.patch = Some(file.clone());
        self.remedies.push((file, remedy));
    }

    /// Takes the findings and what else the comparison has to tell. `unused_lines` are those of the accepted
    /// regressions.
    pub fn conclude(&mut self, comparison: &Comparison, findings: Vec<CostFinding>, unused_lines: &[usize]) {
        self.findings = findings;
        self.findings.sort_by_key(|finding| finding.verdict);
        for finding in &mut self.findings {
            // A note may quote a test's message, which may hold characters that XML does not allow.
            finding.note = finding.note.replace(|c: char| c.is_control() || c > '\u{fffd}' && c < '\u{10000}', " ");
        }
        let evidence = &comparison.evidence;
        self.compared_tests = evidence.tests().map(|(test, _)| test).merge(evidence.sent.keys()).dedup().count();
        self.stacks = [0, 1].map(|side| evidence.cases.values().map(|case| &case.stacks[side]).sum());
        let set_aside = evidence.set_aside.iter();
        self.set_aside =
            set_aside.map(|(test, it)| SetAside { test: test.to_string(), reason: it.why.clone() }).collect();
        self.left_out = comparison.left_out.iter().map(|class| class.name.clone()).collect();

        self.remarks.extend(comparison.head.inventory.gaps(&evidence.uncounted));
        let gaps = [
            (self.set_aside.len(), "Tests that were set aside, for reasons that result.json gives"),
            (evidence.uncompared.len(), "Tests that have no equal on the reference to be compared with"),
            (self.left_out.len(), "Classes of tests that can reach the change, and need a larger `budget` to run"),
        ];
        self.remarks
            .extend(gaps.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{what}: {count}.")));
        if !unused_lines.is_empty() {
            let lines = unused_lines.iter().join(", ");
            self.remarks.push(format!("In {}, these lines were not needed: {lines}.", self.accepted.file));
        }
    }

    /// Says why the gate fails, if it does.
    pub fn failure(&self) -> Option<String> {
        let failing = self.findings.iter().filter(|finding| self.fails(finding)).collect_vec();
        let more = if failing.len() > 1 { " and more" } else { "" };
        failing.first().map(|first| format!("the gate failed at {}{more}. {}", first.method, self.headline()))
    }

    /// Settles the result, and writes all of the gate's files and its log.
    pub fn write(&mut self, run: &Run) -> Result<()> {
        self.result = match self.failure() {
            Some(_) => "failed",
            None if self.with(CostVerdict::Unmeasured).next().is_some() => "incomplete",
            None => "passed",
        };
        self.passed = self.result == "passed";
        let summary = summary::markdown(self);
        run.output.write("gate.csv", table::render(COLUMNS, self.findings.iter().map(csv_row)))?;
        run.output.write("summary.md", &summary)?;
        run.output.write(PAGE, self.page())?;
        self.remedies.iter().try_for_each(|(file, remedy)| run.output.write(file, &remedy.diff))?;
        run.output.write_result(self)?;
        self.log(run);
        append_summary(run, &summary);
        ci::write(self, run)
    }

    fn fails(&self, finding: &CostFinding) -> bool {
        finding.verdict == CostVerdict::Regressed
            || finding.verdict == CostVerdict::Unmeasured && self.fail_on_unmeasured
    }

    fn with(&self, verdict: CostVerdict) -> impl Iterator<Item = &CostFinding> {
        self.findings.iter().filter(move |finding| finding.verdict == verdict)
    }

    fn headline(&self) -> String {
        if self.findings.is_empty() {
            return "No main code, library or resource changed, so there is nothing to measure.".to_owned();
        }
        let counts = self.findings.iter().map(|finding| finding.verdict).dedup_with_count();
        let counts = counts.map(|(count, verdict)| format!("{count} {verdict}")).join(", ");
        format!("{counts}, over {}.", units::counted(self.compared_tests, "test"))
    }

    fn log(&self, run: &Run) {
        let noteworthy =
            self.findings.iter().filter(|it| it.verdict <= CostVerdict::Accepted || it.trades_memory || it.sends_more);
        for CostFinding { method, verdict, note, patch, .. } in noteworthy.take(NAMED_IN_LOG) {
            let patch = patch.iter().map(|file| format!(" {} undoes it.", run.output.path(file).display())).join("");
            let line = format!("{method}: {verdict}. {note}{patch}");
            if *verdict >= CostVerdict::Accepted { run.host.info(&line) } else { run.host.warn(&line) }
        }
        self.remarks.iter().for_each(|remark| run.host.warn(remark));
        run.host.info(&format!("Compared with {}. {}", self.reference, self.headline()));
        run.host.info(&format!("See {}", run.output.path("summary.md").display()));
    }

    fn page(&self) -> String {
        let mut report = Report::new("Gate", &self.headline());
        report.facts([("Result", self.result.to_owned()), ("Compared with", self.reference.clone())]);
        if !self.findings.is_empty() {
            let row = |it: &CostFinding| {
                let ratio = |figure: Option<Figure>| match figure {
                    Some(figure) if figure.ratio().is_finite() => Cell::ratio(figure.ratio()),
                    figure => Cell::text(figure.iter().join("")),
                };
                let tone = match it.verdict {
                    _ if self.fails(it) => Tone::Bad,
                    CostVerdict::Passed => Tone::Good,
                    _ => Tone::Plain,
                };
                vec![
                    Cell::code(&it.method),
                    Cell::verdict(it.verdict.to_string(), tone),
                    ratio(it.work),
                    ratio(it.allocation),
                    ratio(it.time),
                    Cell::count(it.tests as u64),
                    ratio(it.queries),
                    Cell::text(&it.note),
                ]
            };
            report
                .heading("Changes")
                .table(&[&COLUMNS[..6], &["Queries", "Note"]].concat(), self.findings.iter().map(row));
        }
        if let [before, after] = &self.stacks
            && !after.nodes().is_empty()
        {
            let flame = Flame::difference(before, after, &[Measure::Work, Measure::Allocation]);
            report.heading("Where the cost changed").flame(flame);
        }
        for (file, remedy) in &self.remedies {
            report.heading(file).list(remedy.reasons.iter().map(|(kind, why)| format!("{kind}: {why}")));
            report.diff(String::from_utf8_lossy(&remedy.diff));
        }
        if !self.remarks.is_empty() {
            report.heading("Remarks").list(self.remarks.clone());
        }
        report.set_aside(&self.set_aside).html()
    }
}

fn csv_row(it: &CostFinding) -> [String; 12] {
    let [work, allocation, time, queries] = [it.work, it.allocation, it.time, it.queries]
        .map(|figure| figure.iter().map(|it| format!("{:.3}", it.ratio())).collect());
    [
        it.method.to_string(),
        it.verdict.to_string(),
        work,
        allocation,
        time,
        it.tests.to_string(),
        it.kind.to_string(),
        it.path.iter().join(""),
        it.lines.iter().map(|lines| lines.start()).join(""),
        it.patch.iter().join(""),
        it.note.clone(),
        queries,
    ]
}
