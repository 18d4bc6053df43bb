//! The gate's answer, and its files.

mod ci;
mod summary;

use std::collections::BTreeSet;

use itertools::Itertools;
use serde::Serialize;

use super::accepted::Accepted;
use super::changes::split;
use super::findings::{Figure, Finding, Verdict};
use super::measuring::Bench;
use super::remedy::Remedy;
use crate::evaluate::SetAside;
use crate::profile::Stacks;
use crate::report::ci::append_summary;
use crate::report::{Cell, Flame, Measure, Report, Tone};
use crate::run::{PAGE, Run};
use crate::{Result, table};

const COLUMNS: [&str; 11] =
    ["Method", "Verdict", "Work", "Allocation", "Time", "Tests", "Kind", "File", "Line", "Patch", "Note"];
const NAMED_IN_LOG: usize = 20;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    /// Reads on from "compared with".
    reference: String,
    /// The worst comes first.
    findings: Vec<Finding>,
    compared_tests: usize,
    set_aside: Vec<SetAside>,
    /// Classes of tests that can reach a change, and were not begun.
    left_out: Vec<String>,
    /// Whole sentences.
    pub remarks: Vec<String>,
    #[serde(skip)]
    fail_on_unmeasured: bool,
    #[serde(skip)]
    accepted_file: String,
    /// Each with its file.
    #[serde(skip)]
    remedies: Vec<(String, Remedy)>,
    #[serde(skip)]
    stacks: [Stacks; 2],
}

impl Outcome {
    pub fn new(run: &Run, reference: String) -> Outcome {
        Outcome { reference, fail_on_unmeasured: run.options.fail_on_unmeasured, ..Outcome::default() }
    }

    pub fn offer(&mut self, finding: &mut Finding, remedy: Remedy) {
        let (class, name) = split(&finding.method);
        let class = class.rsplit('.').next().unwrap_or(class);
        let file = format!("patches/{:02}-{class}.{}.patch", self.remedies.len() + 1, name.trim_matches(['<', '>']));
        finding.patch = Some(file.clone());
        self.remedies.push((file, remedy));
    }

    /// `used` is the lines of the entries that accepted something.
    pub fn conclude(&mut self, bench: &Bench, findings: Vec<Finding>, accepted: &Accepted, used: &BTreeSet<usize>) {
        self.findings = findings;
        self.findings.sort_by_key(|finding| finding.verdict);
        for finding in &mut self.findings {
            // Tests' messages may hold anything.
            finding.note = finding.note.replace(|c: char| c.is_control() || c > '\u{fffd}' && c < '\u{10000}', " ");
        }
        let evidence = &bench.evidence;
        self.compared_tests = evidence.tests();
        self.stacks = [0, 1].map(|side| evidence.cases.values().map(|case| &case.stacks[side]).sum());
        let set_aside = evidence.set_aside.iter();
        self.set_aside =
            set_aside.map(|(test, it)| SetAside { test: test.to_string(), reason: it.why.clone() }).collect();
        self.left_out = bench.left_out.iter().map(|class| class.name.clone()).collect();
        self.accepted_file = accepted.file.clone();

        self.remarks.extend(bench.head.inventory().gaps(&evidence.uncounted));
        let mut remark = |count, one, many, rest: &str| {
            self.remarks.extend((count > 0).then(|| format!("{} {rest}", counted(count, one, many))));
        };
        remark(self.set_aside.len(), "test was", "tests were", "set aside; result.json says why.");
        remark(evidence.uncompared.len(), "test has", "tests have", "no like on the reference to be compared with.");
        let rest = "left out that can reach the change. A larger `budget` would take in more.";
        remark(self.left_out.len(), "class of tests was", "classes of tests were", rest);
        let idle =
            accepted.entries.iter().filter(|entry| !used.contains(&entry.line)).map(|entry| entry.line).join(", ");
        if !idle.is_empty() {
            self.remarks.push(format!("In {}, these lines were not needed: {idle}.", accepted.file));
        }
    }

    pub fn failure(&self) -> Option<String> {
        let failing = self.findings.iter().filter(|finding| self.fails(finding)).collect_vec();
        let more = if failing.len() > 1 { " and more" } else { "" };
        failing.first().map(|first| format!("the gate failed at {}{more}. {}", first.method, self.headline()))
    }

    /// A gate that did not fail has passed only if all that changed was measured.
    fn result(&self) -> &'static str {
        match self.failure() {
            Some(_) => "failed",
            None if self.with(Verdict::Unmeasured).next().is_some() => "incomplete",
            None => "passed",
        }
    }

    pub fn write(&self, run: &Run) -> Result<()> {
        #[derive(Serialize)]
        struct Document<'a> {
            result: &'static str,
            passed: bool,
            #[serde(flatten)]
            outcome: &'a Outcome,
        }
        let summary = summary::markdown(self);
        run.output.write("gate.csv", table::render(COLUMNS, self.findings.iter().map(csv_row)))?;
        run.output.write("summary.md", &summary)?;
        run.output.write(PAGE, self.report().html())?;
        self.remedies.iter().try_for_each(|(file, remedy)| run.output.write(file, &remedy.diff))?;
        let result = self.result();
        run.output.write_result(&Document { result, passed: result == "passed", outcome: self })?;
        self.log(run);
        append_summary(run, &summary);
        ci::write(self, run)
    }

    fn fails(&self, finding: &Finding) -> bool {
        finding.verdict == Verdict::Regressed || finding.verdict == Verdict::Unmeasured && self.fail_on_unmeasured
    }

    fn with(&self, verdict: Verdict) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(move |finding| finding.verdict == verdict)
    }

    fn headline(&self) -> String {
        if self.findings.is_empty() {
            return "No main code, library or resource changed, so there is nothing to measure.".to_owned();
        }
        let counts = self.findings.iter().map(|finding| finding.verdict).dedup_with_count();
        let counts = counts.map(|(count, verdict)| format!("{count} {verdict}")).join(", ");
        format!("{counts}, over {}.", counted(self.compared_tests, "test", "tests"))
    }

    fn log(&self, run: &Run) {
        let noteworthy = self.findings.iter().filter(|it| it.verdict <= Verdict::Accepted || it.trades_memory);
        for Finding { method, verdict, note, patch, .. } in noteworthy.take(NAMED_IN_LOG) {
            let patch = patch.iter().map(|file| format!(" {} undoes it.", run.output.path(file).display())).join("");
            let line = format!("{method}: {verdict}. {note}{patch}");
            if *verdict >= Verdict::Accepted { run.host.info(&line) } else { run.host.warn(&line) }
        }
        self.remarks.iter().for_each(|remark| run.host.warn(remark));
        run.host.info(&format!("Compared with {}. {}", self.reference, self.headline()));
        run.host.info(&format!("See {}", run.output.path("summary.md").display()));
    }

    fn report(&self) -> Report {
        let mut report = Report::new("Gate", &self.headline());
        report.facts([("Result", self.result().to_owned()), ("Compared with", self.reference.clone())]);
        if !self.findings.is_empty() {
            let row = |it: &Finding| {
                let ratio = |figure: Option<Figure>| match figure {
                    Some(figure) if figure.ratio().is_finite() => Cell::ratio(figure.ratio()),
                    figure => Cell::text(figure.iter().join("")),
                };
                let tone = match it.verdict {
                    _ if self.fails(it) => Tone::Bad,
                    Verdict::Passed => Tone::Good,
                    _ => Tone::Plain,
                };
                let names = [Cell::code(&it.method), Cell::verdict(it.verdict.to_string(), tone)];
                let figures = [it.work, it.allocation, it.time].map(ratio);
                names.into_iter().chain(figures).chain([Cell::count(it.tests as u64), Cell::text(&it.note)]).collect()
            };
            report.heading("Changes").table(&[&COLUMNS[..6], &["Note"]].concat(), self.findings.iter().map(row));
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
            report.heading("Remarks").list(self.remarks.iter().cloned());
        }
        report.reasons("Tests set aside", self.set_aside.iter().map(|aside| (&*aside.test, &*aside.reason)));
        report
    }
}

fn csv_row(it: &Finding) -> [String; 11] {
    let [work, allocation, time] =
        [it.work, it.allocation, it.time].map(|figure| figure.iter().map(|it| format!("{:.3}", it.ratio())).collect());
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
    ]
}

fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}
