//! Blames the changes for tests that no longer end, or that take far longer as a whole.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::case::{Standing, TestSource};
use super::changes::Name;
use super::clock;
use super::findings::{CostFinding, CostVerdict, Kind};
use super::measuring::Comparison;
use crate::evaluate::Test;
use crate::{Result, units};

/// A test that no longer ends, or that takes far longer.
struct Setback<'b> {
    test: &'b Test,
    /// The changes that it runs, or the likeliest of them.
    suspects: Vec<Name>,
    /// The ratio of its two times, which is infinite if it does not end.
    ratio: f64,
    note: String,
}

/// Blames changes for the tests that passed on the reference, and were confirmed to run out of time, memory or stack.
pub fn blame_losses(comparison: &Comparison, findings: &mut Vec<CostFinding>) {
    let confirmed = comparison.evidence.lost.iter().filter(|(_, lost)| lost.is_confirmed == Some(true));
    let setbacks = confirmed.map(|(test, lost)| Setback {
        test,
        suspects: suspects(comparison, &lost.causes, |name| lost.grown.contains_key(name)),
        ratio: f64::INFINITY,
        note: comparison.evidence.describe_loss(test),
    });
    blame(setbacks.collect(), findings);
}

/// Repeats the tests that took far longer than on the reference, unless a known regression explains that. Then it
/// blames changes for those that were slow in every run.
pub fn blame_slow_tests(comparison: &mut Comparison, threshold: f64, findings: &mut Vec<CostFinding>) -> Result<()> {
    for (source, _) in [TestSource::Reference, TestSource::WorkingTree].into_iter().cartesian_product(1..clock::ROUNDS)
    {
        let slower = comparison.evidence.tests().filter(|(test, case)| {
            let is_open = case.source == source && case.clock.needs_another_round(threshold);
            is_open && !comparison.evidence.lost.contains_key(test) && !is_explained(&case.causes, findings)
        });
        let classes = comparison.classes_of(slower.map(|(test, _)| test));
        comparison.compare_each(source, &classes)?;
    }
    let mut setbacks = Vec::new();
    for (test, case) in comparison.evidence.tests() {
        let Some(walls) = case.clock.slowdown(threshold).filter(|_| !is_explained(&case.causes, findings)) else {
            continue;
        };
        let [before, after] = walls.map(|wall| wall.as_nanos().max(1) as f64);
        let times = format!("{test} took {}, and now takes {}.", units::nanos(before), units::nanos(after));
        if case.clock.rounds() < clock::ROUNDS {
            doubt(findings, |name| case.causes.contains(name), &format!("{times} It could not be measured again."));
            continue;
        }
        let is_cleared = |it: &CostFinding| it.time.is_some_and(|time| time.standing == Standing::Within);
        let suspects =
            suspects(comparison, &case.causes, |name| !findings.iter().any(|it| it.method == *name && is_cleared(it)));
        setbacks.push(Setback { test, suspects, ratio: after / before, note: times });
    }
    blame(setbacks, findings);
    Ok(())
}

fn is_explained(causes: &BTreeSet<Name>, findings: &[CostFinding]) -> bool {
    findings.iter().any(|it| it.verdict == CostVerdict::Regressed && causes.contains(&it.method))
}

/// Picks the likeliest causes. Edited code goes before a new method, whose cost counts for its caller, and a removed
/// method has no finding to blame.
fn suspects(comparison: &Comparison, causes: &BTreeSet<Name>, is_likely: impl Fn(&Name) -> bool) -> Vec<Name> {
    let present = causes.iter().filter(|name| !comparison.changes.removed.contains(*name));
    present.cloned().max_set_by_key(|name| (!comparison.changes.added.contains(name), is_likely(name)))
}

/// Marks the culprit of each setback as regressed. Where several changes could be the cause, the test gets a finding of
/// its own, so that none of them is blamed falsely.
fn blame(setbacks: Vec<Setback>, findings: &mut Vec<CostFinding>) {
    for Setback { test, suspects, ratio, note } in setbacks.into_iter().sorted_by_key(|it| it.suspects.len()) {
        let is_culprit = |it: &&mut CostFinding| match it.kind {
            Kind::Test => it.related == suspects,
            _ => suspects.contains(&it.method) && (suspects.len() == 1 || it.verdict == CostVerdict::Regressed),
        };
        if let Some(culprit) = findings.iter_mut().find(is_culprit) {
            if culprit.setback.is_none() {
                let earlier = if culprit.verdict == CostVerdict::Regressed { &*culprit.note } else { "" };
                culprit.note = format!("{note} {earlier}").trim_end().to_owned();
            }
            culprit.verdict = CostVerdict::Regressed;
            culprit.setback = Some(ratio.max(culprit.setback.unwrap_or(0.0)));
            continue;
        }
        doubt(findings, |name| suspects.contains(name), &note);
        let mut finding = CostFinding {
            method: test.to_string().into(),
            kind: Kind::Test,
            verdict: CostVerdict::Regressed,
            note,
            tests: 1,
            related: suspects,
            setback: Some(ratio),
            ..CostFinding::default()
        };
        finding.name_related("The changes that it runs");
        findings.push(finding);
    }
}

/// Keeps suspected changes from passing.
fn doubt(findings: &mut [CostFinding], is_suspect: impl Fn(&Name) -> bool, note: &str) {
    for finding in findings.iter_mut().filter(|it| it.verdict == CostVerdict::Passed && is_suspect(&it.method)) {
        // A new statement may well be the cause, so the word of it stays.
        finding.doubt(&if finding.sends_more { format!("{} {note}", finding.note) } else { note.to_owned() });
    }
}
