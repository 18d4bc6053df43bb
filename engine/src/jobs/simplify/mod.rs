//! The `simplify` job. `docs/simplify.md` follows its steps.

mod asking;
mod finding;
mod places;
mod proposing;
mod reflection;
mod report;
#[cfg(test)]
mod tests;

use std::time::Duration;

use itertools::Itertools;

use crate::budget::Budget;
use crate::evaluate::Scope;
use crate::evaluate::Target;
use crate::isolate::isolate;
use crate::judge::{Judge, Policy, Rejection};
use crate::propose::{Editable, Model};
use crate::report::finding::{Decision, Findings};
use crate::rules::Vetter;
use crate::run::{Finished, Run};
use crate::units::counted;
use crate::{Progress, Result};
use finding::{Shortening, Simplification};
use places::Place;

/// A method runs no more than this of its tests before delivery.
const QUICK_TESTS: Duration = Duration::from_millis(150);
/// One run of the tests records this many methods.
const RECORDED_TOGETHER: usize = 40;
const POLICY: Policy = Policy {
    quick_tests: Some(QUICK_TESTS),
    same_behaviour: true,
    merges_copies: true,
    is_budgeted: true,
    ..Policy::LENIENT
};

pub fn run(run: &Run) -> Result<Finished> {
    let (model, session) = (Model::of(run)?, &run.session()?);
    session.workspace.require_tests()?;
    let editable = &Editable::of(run, &session.workspace)?;
    let journal = &run.journal(&session.workspace)?;

    let mut budget = Budget::start(&run.options);
    let found = &mut proposing::by_rules(editable, &budget)?;
    let places = found.with(Decision::Pending).map(|finding| finding.places.len()).sum();
    run.host.info(&format!("Simplifications match {}.", counted(places, "place")));
    report::write(editable, found)?;

    if places > 0 || model.is_some() {
        let baseline =
            budget.aside(|| session.baseline(Scope { reaching: editable.named.clone(), ..Scope::default() }))?;
        let mut judge = Judge::new(session, baseline, Some(journal));
        judge.budget = budget;
        if let Some(model) = &model {
            found.findings.extend(asking::by_model(editable, &mut judge, model)?);
        }
        let sources = found.with(Decision::Pending).map(|it| &it.source);
        judge.vetter = judge.budget.aside(|| Vetter::of(session, sources))?;
        judge_all(&mut judge, editable, found)?;
        found.deliver(run, &mut judge, POLICY)?;
        found.passing_tests = found.tested.passed;
    }
    found.complete = true;
    report::write(editable, found)?;
    report::conclude(run, found);
    Ok(Finished::default())
}

/// Decides on every pending finding, and writes each as it comes.
fn judge_all(judge: &mut Judge, editable: &Editable, found: &mut Findings<Shortening>) -> Result<()> {
    // An unproved change is checked against the original method, so it must have that method to itself.
    found.findings.sort_by_key(|it| (it.patch.is_proved(), !it.targets.is_empty()));
    let total = found.with(Decision::Pending).count();
    while let Some(position) = found.findings.iter().position(|it| it.decision == Decision::Pending) {
        editable.run.cancel.check()?;
        let (finding, fraction) =
            (&found.findings[position], 1.0 - found.with(Decision::Pending).count() as f64 / total as f64);
        editable.run.host.progress(&Progress {
            subject: Some(finding.file.clone()),
            fraction,
            ..judge.progress("checking", None)
        });
        let parts = isolate(editable.run.host, &finding.file, || judge_one(judge, found, finding))?
            .unwrap_or_else(|failed| vec![finding.clone().decided(Decision::Unchecked, failed.reason)]);
        let has_run = parts.iter().any(|it| !it.behaviour.is_empty());
        found.findings.splice(position..=position, parts);
        if has_run {
            report::write(editable, found)?;
        }
    }
    report::write(editable, found)
}

/// Decides on a finding, or splits off the places that are to blame and leaves the rest pending.
fn judge_one(judge: &mut Judge, found: &Findings<Shortening>, finding: &Simplification) -> Result<Vec<Simplification>> {
    let unproved = found.with(Decision::Accepted).filter(|it| !it.patch.is_proved());
    let rewritten = unproved.flat_map(Simplification::methods).collect_vec();
    let overlap =
        |place: &Place| place.methods.iter().any(|it| rewritten.contains(&it)).then_some(&Rejection::Overlaps);
    if let Some(parts) = finding.split(judge.workspace, overlap)? {
        return Ok(parts);
    }
    if !judge.budget.left().is_zero() && !finding.targets.iter().all(|target| judge.is_recorded(target)) {
        let next = found.with(Decision::Pending).flat_map(|it| &it.targets);
        let next = next.filter(|it| !judge.is_recorded(it)).take(RECORDED_TOGETHER).collect_vec();
        judge.record(next, QUICK_TESTS)?;
    }
    let judgement = judge.judge(finding.proposal(), POLICY)?;
    let blame = |place: &Place| {
        // A field's initialiser is a part of every constructor. For any other effect from afar, all are to blame.
        let hit = judgement.methods.iter().filter(|it| {
            it.targets.is_empty()
                || it.targets.iter().any(|Target { method, .. }| {
                    place.methods.contains(method)
                        || !finding.methods().contains(method)
                        || place.methods.is_empty() && method.name == "<init>"
                })
        });
        hit.flat_map(|method| &method.rejection).chain(&judgement.rejections).min()
    };
    Ok(finding.split(judge.workspace, blame)?.unwrap_or_else(|| {
        let mut finding = finding.clone();
        finding.adopt(&judgement);
        finding.behaviour.clone_from(&judgement.methods);
        vec![finding.measured()]
    }))
}
