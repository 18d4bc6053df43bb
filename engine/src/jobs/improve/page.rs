//! The `report.html` of improve.

use std::collections::BTreeMap;
use std::time::Instant;

use itertools::Itertools;

use super::finding::{Finding, Findings, Moment, Verdict};
use super::report::{evidence, gain, no_patch, short_name};
use crate::report::timings;
use crate::report::{Cell, Line, Report, Tone};
use crate::units;
use crate::units::counted;

const MOST_POINTS: usize = 400;

pub fn of(found: &Findings) -> String {
    let accepted = found.findings.iter().filter(|finding| finding.verdict == Verdict::Accepted).collect_vec();
    let answer = match accepted.len() {
        _ if !found.complete => "This run had not finished, so its patches were not yet tested together.".to_owned(),
        0 => no_patch(found),
        count => {
            format!("{} accepted. Apply all.patch, beside this page, from the build's root.", counted(count, "patch"))
        }
    };
    let methods = found.findings.iter().map(|finding| &finding.method).unique().count();
    let counts = [
        ("Methods", methods),
        ("Variants tried", found.variants),
        ("Variants passing", found.variants_passing),
        ("Passing tests", found.passing_tests),
    ];
    let mut report = Report::new("Improve", &answer);
    report.facts(counts.map(|(label, count)| (label, units::count(count as f64))));

    let sorted = found.findings.iter().sorted_by_key(|finding| finding.verdict);
    let (patches, rest): (Vec<_>, Vec<_>) = sorted.partition(|finding| finding.patch_file.is_some());
    for (verdict, findings) in &patches.into_iter().chunk_by(|finding| finding.verdict) {
        report.heading(match verdict {
            Verdict::Accepted => "Accepted patches",
            Verdict::TestGap => "Test gaps",
            Verdict::Stale => "Patches for files that were edited during the run",
            _ => "Faster, but not shown to behave the same",
        });
        findings.for_each(|finding| show(&mut report, finding));
    }
    progress(&mut report, &found.history, &accepted);
    if !rest.is_empty() {
        let row = |finding: &Finding| {
            let verdict = Cell::verdict(finding.verdict.to_string(), Tone::Plain);
            let (edits, note) = (Cell::text(finding.edits.join(", ")), Cell::text(&finding.note));
            vec![Cell::code(&finding.method), verdict, Cell::share(finding.suite_share), edits, note]
        };
        let columns = ["Method", "Verdict", "Suite share", "Edits", "Note"];
        report.heading("What else was tried").table(&columns, rest.into_iter().map(row));
    }
    report
        .reasons("Skipped", found.skipped.iter().map(|skipped| (&*skipped.what, &*skipped.reason)))
        .reasons("Tests set aside", found.set_aside.iter().map(|aside| (&*aside.test, &*aside.reason)))
        .html()
}

fn show(report: &mut Report, finding: &Finding) {
    match finding.verdict {
        Verdict::Accepted => report.finding(&finding.method, &gain(finding), Tone::Good),
        Verdict::TestGap => report.finding(&finding.method, "do not apply", Tone::Bad),
        verdict => report.finding(&finding.method, &verdict.to_string(), Tone::Plain),
    };
    report.diff(timings::diff_text(&finding.variant()));
    finding.confirmation.iter().for_each(|confirmation| timings::plot(report, confirmation));
    // An accepted patch's first line is its heading here.
    let lines = evidence(finding).into_iter().skip(usize::from(finding.verdict == Verdict::Accepted));
    let file = finding.patch_file.iter().map(|file| format!("File: {file}"));
    report.list(lines.filter(|line| !line.is_empty()).chain(file));
    if finding.test_file.is_some() {
        report.listing("The test to add", &finding.test_source, &BTreeMap::new());
    }
}

/// Counts alone, since a search's own timings are too rough to report.
fn progress(report: &mut Report, history: &[Moment], accepted: &[&Finding]) {
    let [first, .., last] = history else { return };
    let seconds = |at: Instant| at.duration_since(first.at).as_secs_f64();
    let line = |label, tone, count: fn(&Moment) -> usize| {
        let moments = history.iter().step_by(history.len().div_ceil(MOST_POINTS)).chain([last]);
        Line { label, tone, points: moments.map(|moment| (seconds(moment.at), count(moment) as f64)).collect() }
    };
    let lines = [line("tried", Tone::Plain, |it| it.variants), line("passing", Tone::Good, |it| it.passing)];
    let by_time = accepted.iter().sorted_by_key(|finding| finding.found_at);
    let marks = by_time.map(|it| (seconds(it.found_at), format!("{}: {}", short_name(it), gain(it)))).collect_vec();
    report.heading("The search").lines("Variants over time:", &lines, &marks);
}
