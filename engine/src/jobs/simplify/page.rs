//! The `report.html` of simplify.

use itertools::Itertools;

use super::finding::{Finding, Findings, Verdict};
use super::report::{evidence, gain, stem};
use crate::report::timings::diff_text;
use crate::report::{Cell, Report, Tone};
use crate::units::{self, counted};

/// The page is written again and again during a run, and more diffs than these are not read.
const MOST_DIFFS: usize = 200;

pub fn of(found: &Findings) -> String {
    let accepted = found.with(Verdict::Accepted).collect_vec();
    let answer = match accepted.len() {
        _ if !found.complete => "This run had not finished, so its patches were not yet tested together.".to_owned(),
        0 => super::report::no_patch(found).to_owned(),
        count => {
            format!("{} accepted. Apply all.patch, beside this page, from the build's root.", counted(count, "patch"))
        }
    };
    let sum = |of: fn(&Finding) -> usize| units::count(accepted.iter().map(|it| of(it)).sum::<usize>() as f64);
    let mut report = Report::new("Simplify", &answer);
    report.facts([
        ("Places", sum(|it| it.places.len())),
        ("Lines saved", sum(|it| it.before.lines.saturating_sub(it.after.lines))),
        ("Tokens saved", sum(|it| it.before.tokens.saturating_sub(it.after.tokens))),
        ("Passing tests", units::count(found.passing_tests as f64)),
    ]);
    let sorted = found.findings.iter().sorted_by_key(|it| (it.verdict, &it.file)).collect_vec();
    if !sorted.is_empty() {
        let columns = ["File", "Kind", "Verdict", "Places", "Tokens saved", "Note"];
        report.heading("What was tried").table(&columns, sorted.iter().copied().map(row));
    }
    if found.complete && !accepted.is_empty() {
        report.heading("Accepted patches");
        for finding in sorted.into_iter().take(accepted.len().min(MOST_DIFFS)) {
            report.finding(&format!("{}: {}", stem(finding), finding.kind), &gain(finding), Tone::Good);
            let file = finding.patch_file.iter().map(|file| format!("File: {file}"));
            report.diff(diff_text(&finding.variant())).list(evidence(finding).into_iter().skip(2).chain(file));
        }
    }
    report
        .reasons("Skipped", found.skipped.iter().map(|skipped| (&*skipped.what, &*skipped.reason)))
        .reasons("Tests set aside", found.set_aside.iter().map(|aside| (&*aside.test, &*aside.reason)))
        .html()
}

fn row(finding: &Finding) -> Vec<Cell> {
    let tone = if finding.verdict == Verdict::Accepted { Tone::Good } else { Tone::Plain };
    vec![
        Cell::code(stem(finding)),
        Cell::text(finding.kind),
        Cell::verdict(finding.verdict.to_string(), tone),
        Cell::count(finding.places.len() as u64),
        Cell::count(finding.before.tokens.saturating_sub(finding.after.tokens) as u64),
        Cell::text(&finding.note),
    ]
}
