//! The job's `report.html`.

use itertools::chain;

use super::differences::Kind;
use super::discrepancy::Discrepancy;
use super::results::Totals;
use crate::report::{Cell, Report, Tone};
use crate::units::{self, counted};

const MOST_PAIRS_SHOWN: usize = 200;

pub fn answer(totals: &Totals, findings: usize) -> String {
    let variants = counted(totals.variants, "equivalent");
    match &totals.analyzer {
        None => format!("Wrote {variants} of {}.", counted(totals.originals, "file")),
        Some(analyzer) => format!("{} for {analyzer}, from {variants}.", counted(findings, "finding")),
    }
}

pub fn savings(totals: &Totals) -> String {
    let saved = &totals.heuristics;
    format!(
        "The heuristics saved {} of {} possible variants: {} were away from all warnings, and {} repeated another.",
        units::share(saved.share_saved()),
        saved.possible,
        saved.away_from_warnings,
        saved.repeated
    )
}

pub fn html(totals: &Totals, findings: &[&Discrepancy]) -> String {
    let mut report = Report::new("equivalents", &answer(totals, findings.len()));
    report.facts([
        ("Files", totals.originals.to_string()),
        ("Variants", totals.variants.to_string()),
        ("Passed tests", totals.passed_tests.to_string()),
        ("Dropped", (totals.uncompilable + totals.failing_tests.len()).to_string()),
        ("Warnings kept", format!("{} of {}", totals.warnings_kept, totals.warnings_at_stake)),
    ]);
    report.text(&savings(totals));
    if !findings.is_empty() {
        let row = |it: &&Discrepancy| {
            let count = Cell::count(it.variants.len() as u64);
            vec![Cell::code(&it.rule), Cell::text(&it.transformation), Cell::verdict(&it.kind, Tone::Bad), count]
        };
        report.heading("Findings").table(&["Rule", "Transformation", "Kind", "Variants"], findings.iter().map(row));
    }
    for finding in findings.iter().take(MOST_PAIRS_SHOWN) {
        report.finding(&format!("{}, {}", finding.rule, finding.transformation), &finding.kind, Tone::Bad);
        let place = finding.line.map_or(String::new(), |line| format!(", at line {line}"));
        let what = match finding.pair.difference.kind {
            Kind::Crash => format!("The analyzer {}", finding.message),
            Kind::Lost => format!("Only before the change{place}: {}", finding.message),
            Kind::Gained => format!("Only after the change{place}: {}", finding.message),
        };
        let why = finding.pair.step.iter().map(|step| step.why.to_owned());
        report.list(chain!([what], why, [finding.before.clone()], finding.after.clone()));
        if finding.after.is_some() {
            report.diff(finding.pair.diff());
        }
    }
    let tables = [
        ("Variants", ["Transformation", "Variants"], &totals.by_transformation),
        ("Differences that the transformations rightly cause", ["Rule", "Differences"], &totals.filtered),
    ];
    for (heading, columns, counts) in tables.into_iter().filter(|(.., counts)| !counts.is_empty()) {
        let rows = counts.iter().map(|(name, count)| vec![Cell::code(name), Cell::count(*count as u64)]);
        report.heading(heading).table(&columns, rows);
    }
    if !totals.failing_tests.is_empty() {
        report.heading("Variants dropped for failing a test").list(totals.failing_tests.iter().cloned());
    }
    report.html()
}
