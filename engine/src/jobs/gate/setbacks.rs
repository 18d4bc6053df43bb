//! Blames the changes for tests that no longer end, or that take far longer as a whole.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::case::Standing;
use super::changes::Name;
use super::clock;
use super::findings::{Finding, Kind, Verdict};
use super::measuring::Bench;
use crate::evaluate::Test;
use crate::units;

struct Setback<'b> {
    test: &'b Test,
    /// The changes that it runs, or the likeliest of them.
    suspects: Vec<Name>,
    /// Of its times. Infinite if it does not end.
    ratio: f64,
    note: String,
}

/// For the tests that passed on the reference, and were confirmed to run out of something here.
pub fn blame_losses(bench: &Bench, findings: &mut Vec<Finding>) {
    let confirmed = bench.evidence.lost.iter().filter(|(_, lost)| lost.is_confirmed == Some(true));
    let setbacks = confirmed.map(|(test, lost)| Setback {
        test,
        suspects: suspects(bench, &lost.causes, |name| lost.grown.contains(name)),
        ratio: f64::INFINITY,
        note: format!("{test} passed before the change, and now {}.", bench.evidence.set_aside[test].why),
    });
    blame(setbacks.collect(), findings);
}

/// For the tests that took far longer in every run, where no regression is known that explains it.
pub fn blame_slow_tests(bench: &Bench, threshold: f64, findings: &mut Vec<Finding>) {
    let mut setbacks = Vec::new();
    for (test, case) in bench.evidence.cases.iter().filter(|(test, _)| !test.method.is_empty()) {
        let Some(walls) = case.clock.slowdown(threshold).filter(|_| !is_explained(&case.causes, findings)) else {
            continue;
        };
        let [before, after] = walls.map(|wall| wall.as_nanos().max(1) as f64);
        let times = format!("{test} took {}, and now takes {}", units::nanos(before), units::nanos(after));
        if case.clock.rounds() < clock::ROUNDS {
            doubt(findings, case.causes.iter().collect(), &format!("{times}. It could not be measured again."));
            continue;
        }
        let is_cleared = |it: &Finding| it.time.is_some_and(|time| time.standing == Standing::Within);
        let suspects =
            suspects(bench, &case.causes, |name| !findings.iter().any(|it| it.method == *name && is_cleared(it)));
        setbacks.push(Setback { test, suspects, ratio: after / before, note: format!("{times}.") });
    }
    blame(setbacks, findings);
}

pub fn is_explained(causes: &BTreeSet<Name>, findings: &[Finding]) -> bool {
    findings.iter().any(|it| it.verdict == Verdict::Regressed && causes.contains(&it.method))
}

/// A new method counts for its caller, and a removed one has no row.
fn suspects(bench: &Bench, causes: &BTreeSet<Name>, is_likely: impl Fn(&Name) -> bool) -> Vec<Name> {
    let present = causes.iter().filter(|name| !bench.changes.removed.contains(*name));
    present.cloned().max_set_by_key(|name| (!bench.changes.added.contains(name), is_likely(name)))
}

/// Where several changes could be the cause, the test gets the row, so that none of them is blamed falsely.
fn blame(setbacks: Vec<Setback>, findings: &mut Vec<Finding>) {
    for Setback { test, suspects, ratio, note } in setbacks.into_iter().sorted_by_key(|it| it.suspects.len()) {
        let is_culprit = |it: &&mut Finding| match it.kind {
            Kind::Test => it.related == suspects,
            _ => suspects.contains(&it.method) && (suspects.len() == 1 || it.verdict == Verdict::Regressed),
        };
        if let Some(culprit) = findings.iter_mut().find(is_culprit) {
            if culprit.setback.is_none() {
                let earlier = if culprit.verdict == Verdict::Regressed { &*culprit.note } else { "" };
                culprit.note = format!("{note} {earlier}").trim_end().to_owned();
            }
            culprit.verdict = Verdict::Regressed;
            culprit.setback = Some(culprit.setback.map_or(ratio, |known| known.max(ratio)));
            continue;
        }
        doubt(findings, suspects.iter().collect(), &note);
        let mut finding = Finding::new(test.to_string().into(), Kind::Test);
        (finding.verdict, finding.note, finding.setback, finding.tests) = (Verdict::Regressed, note, Some(ratio), 1);
        finding.related = suspects;
        finding.name_related("The changes that it runs");
        findings.push(finding);
    }
}

fn doubt(findings: &mut [Finding], names: Vec<&Name>, note: &str) {
    for finding in findings.iter_mut().filter(|it| it.verdict == Verdict::Passed && names.contains(&&it.method)) {
        (finding.verdict, finding.note) = (Verdict::Unmeasured, note.to_owned());
    }
}
