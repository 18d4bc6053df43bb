//! The first use of the budget: rewrites, which are few and likely to pay.

use std::cmp::Ordering;

use itertools::Itertools;

use super::confirming::Confirmations;
use super::finding::{Finding, Verdict, is_proved};
use super::fitness::MethodFitness;
use super::lab::Lab;
use super::subjects::Subject;
use crate::Result;
use crate::behaviour::Behaviour;
use crate::edit::{Edit, Patch, rewrite};
use crate::evaluate::Workload;
use crate::jvm::MethodRef;
use crate::measure::Basis;
use crate::search::{self, Scored};

/// Screening stops here, to leave time for confirming.
const SHARE_FOR_SCREENING: f64 = 0.35;
/// Second looks stop here, to leave time for searching.
const SHARE_FOR_SECOND_LOOKS: f64 = 0.5;
/// A rough cost above this would hardly ever be confirmed as a gain.
const PROMISING: f64 = 0.93;

pub struct Promise<'s> {
    pub subject: &'s Subject,
    pub scored: Scored,
}

impl Promise<'_> {
    /// By the part of the recording that each would save, and then by cost.
    pub fn best_first(one: &Promise, other: &Promise) -> Ordering {
        let saved = |promise: &Promise| promise.subject.recorded_share.unwrap_or(0.0) * (1.0 - promise.scored.cost());
        saved(other).total_cmp(&saved(one)).then(one.scored.cost().total_cmp(&other.scored.cost()))
    }
}

/// A method whose rewrites did not seem to pay.
pub struct Doubt<'s> {
    subject: &'s Subject,
    /// Without a timing, nothing speaks against them.
    was_timed: bool,
}

/// Times each method's rewrites roughly. Gives those that seem to pay, and the methods where none did.
pub fn screen<'s>(lab: &mut Lab, subjects: &'s [Subject]) -> Result<(Vec<Promise<'s>>, Vec<Doubt<'s>>)> {
    let rank = |kind: &str| rewrite::kinds().position(|known| known == kind);
    let matched = subjects.iter().filter(|subject| !subject.rewrites.is_empty());
    // What is hot in a recording keeps its order, ahead of the rest.
    let by_promise = matched.sorted_by_key(|subject| {
        let guess = (!subject.is_hot, subject.rewrites.iter().map(|it| rank(it.kind)).min());
        subject.recorded_share.is_none().then_some(guess)
    });
    let (mut promises, mut doubted) = (Vec::new(), Vec::new());
    for subject in by_promise {
        let limit = if promises.is_empty() { 1.0 } else { SHARE_FOR_SCREENING };
        if let Basis::Nothing { reason } = &lab.recording(&subject.target).basis {
            let note = format!("it cannot be timed: {reason}");
            drop_all(lab, subject, Verdict::Unmeasured, &note);
        } else if lab.budget.fraction_spent() >= limit && lab.found.variants > 0 {
            drop_all(lab, subject, Verdict::Unmeasured, "the budget ended before it could be tried");
        } else {
            match lab.attempt(&subject.target, |lab| best_selection(lab, subject).map(Some))? {
                Some(Ok(promise)) => promises.push(promise),
                Some(Err(doubt)) => doubted.push(doubt),
                None => {}
            }
        }
    }
    Ok((promises, doubted))
}

/// In a new JVM, since a busy JIT or the profiles left by other methods can hide a gain.
pub fn look_again<'s>(lab: &mut Lab, Doubt { subject, mut was_timed }: Doubt<'s>) -> Result<Option<Promise<'s>>> {
    if lab.budget.fraction_spent() < SHARE_FOR_SECOND_LOOKS {
        lab.fall_quiet();
        match lab.attempt(&subject.target, |lab| best_selection(lab, subject).map(Some))? {
            Some(Ok(promise)) => return Ok(Some(promise)),
            Some(Err(again)) => was_timed |= again.was_timed,
            None => return Ok(None),
        }
    }
    if was_timed {
        drop_all(lab, subject, Verdict::Rejected, "a rough timing showed no gain");
    } else {
        drop_all(lab, subject, Verdict::Unmeasured, "its rewrites could not be compiled and timed");
    }
    Ok(None)
}

fn drop_all(lab: &mut Lab, subject: &Subject, verdict: Verdict, note: &str) {
    lab.found.findings.push(Finding::new(subject, all_rewrites(subject), verdict, note));
}

/// Gives the method and its patch if that was accepted.
pub fn confirm(
    lab: &mut Lab,
    promise: Promise,
    confirmations: &mut Confirmations,
) -> Result<Option<(MethodRef, Scored)>> {
    lab.attempt(&promise.subject.target, |lab| test_and_judge(lab, promise, confirmations))
}

fn test_and_judge(
    lab: &mut Lab,
    Promise { subject, mut scored }: Promise,
    confirmations: &mut Confirmations,
) -> Result<Option<(MethodRef, Scored)>> {
    let give_up = |lab: &mut Lab, patch, verdict, note: &str| {
        lab.found.findings.push(Finding::new(subject, patch, verdict, note));
        Ok(None)
    };
    if !confirmations.can_afford(lab, &subject.target) {
        return give_up(lab, scored.patch, Verdict::Unmeasured, "the budget ended before it could be confirmed");
    }
    lab.show("testing", Some(&subject.target), None);
    let workload = lab.workload(&subject.target)?;
    if let Some(why) = workload.unusable() {
        return give_up(lab, scored.patch, Verdict::Unmeasured, why);
    }
    let Some(patch) = sound_part(lab, subject, &workload, &scored.patch)? else {
        return give_up(lab, scored.patch, Verdict::Rejected, "a test fails with it");
    };
    scored.patch = patch;
    let time = lab.budget.left();
    let scored = search::minimise(scored, &mut MethodFitness::new(lab, subject, &workload, time))?;
    let is_accepted = confirmations.judge(lab, subject, &workload, scored.patch.clone())?;
    Ok(is_accepted.then(|| (subject.target.reference.clone(), scored)))
}

/// All together, and if that does not pay, each kind alone: one that loses can hide one that gains.
fn best_selection<'s>(lab: &mut Lab, subject: &'s Subject) -> Result<Result<Promise<'s>, Doubt<'s>>> {
    let mut was_timed = false;
    lab.show("screening rewrites", Some(&subject.target), None);
    let kinds = subject.rewrites.iter().map(|rewrite| rewrite.kind).unique();
    let of_kind =
        |kind| subject.rewrites.iter().filter(move |rewrite| rewrite.kind == kind).cloned().map(Edit::Rewrite);
    for patch in
        [all_rewrites(subject)].into_iter().chain(kinds.map(|kind| applicable(subject, of_kind(kind)))).unique()
    {
        lab.found.variants += 1;
        let Some(classes) = lab.classes(&subject.target, &patch)? else { continue };
        let Some(cost) = lab.cost(&subject.target, &classes)? else { continue };
        if cost < PROMISING {
            return Ok(Ok(Promise { subject, scored: Scored::new(patch, cost) }));
        }
        was_timed = true;
    }
    Ok(Err(Doubt { subject, was_timed }))
}

/// The patch, or else its proved rewrites alone, if they pass the tests. One that cannot be checked is the last resort.
fn sound_part(lab: &mut Lab, subject: &Subject, workload: &Workload, patch: &Patch) -> Result<Option<Patch>> {
    let proved = Patch { edits: patch.edits.iter().filter(|&edit| is_proved(&edit.clone().into())).cloned().collect() };
    let choices = [patch.clone(), proved].into_iter().filter(|patch| !patch.edits.is_empty()).unique().collect_vec();
    let variants = choices.iter().map(|patch| patch.apply(&subject.target.file).variant).collect_vec();
    let outcomes = lab.evaluator.evaluate(workload, &variants)?;
    let mut passing =
        choices.into_iter().zip(outcomes).filter(|(_, outcome)| outcome.passed()).map(|(patch, _)| patch).collect_vec();
    lab.found.variants_passing += passing.len().min(1);
    lab.found.note_progress();
    if let [whole, proved] = &passing[..]
        && let Some(classes) = lab.classes(&subject.target, whole)?
        && !matches!(lab.behaviour(&subject.target, whole, &classes)?, Behaviour::Same { .. })
        && let Some(classes) = lab.classes(&subject.target, proved)?
        && lab.cost(&subject.target, &classes)?.is_some_and(|cost| cost < PROMISING)
    {
        return Ok(passing.pop());
    }
    Ok(passing.into_iter().next())
}

fn all_rewrites(subject: &Subject) -> Patch {
    applicable(subject, subject.rewrites.iter().cloned().map(Edit::Rewrite))
}

/// Of rewrites that conflict, the proved and then the first stays.
fn applicable(subject: &Subject, edits: impl Iterator<Item = Edit>) -> Patch {
    let patch = Patch { edits: edits.sorted_by_key(|edit| !is_proved(&edit.clone().into())).collect() };
    let effective = patch.apply(&subject.target.file).effective;
    Patch { edits: patch.edits.into_iter().zip(effective).filter_map(|(edit, kept)| kept.then_some(edit)).collect() }
}
