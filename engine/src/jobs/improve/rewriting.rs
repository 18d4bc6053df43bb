//! The first use of the budget: rewrites and a model's suggestions, which are few and likely to pay.

use std::cmp::Ordering;

use itertools::Itertools;

use super::fitness::MethodFitness;
use super::improver::{Improver, SEARCH_TESTS, UNCONFIRMED};
use super::subjects::Subject;
use crate::Result;
use crate::edit::{Edit, Patch, rewrite};
use crate::evaluate::TestSet;
use crate::jvm::MethodRef;
use crate::measure::Basis;
use crate::propose::Model;
use crate::report::finding::Decision;
use crate::search::{self, CLEARLY_LOWER, Fitness, Scored};

/// Screening stops here, to leave time for confirming.
const SHARE_FOR_SCREENING: f64 = 0.35;
/// Second looks stop here, to leave time for searching.
const SHARE_FOR_SECOND_LOOKS: f64 = 0.5;
/// A rough cost above this would hardly ever be confirmed as a gain.
const PROMISING: f64 = 0.93;

/// A patch that seems to pay.
pub struct Candidate<'s> {
    subject: &'s Subject,
    scored: Scored,
}

/// A method whose rewrites did not seem to pay.
pub struct Doubt<'s> {
    subject: &'s Subject,
    /// Without a timing, nothing speaks against them.
    was_timed: bool,
}

impl Candidate<'_> {
    /// By the part of the recording that each would save, and then by cost.
    pub fn best_first(one: &Candidate, other: &Candidate) -> Ordering {
        let saved = |it: &Candidate| it.subject.recorded_share.unwrap_or(0.0) * (1.0 - it.scored.cost());
        saved(other).total_cmp(&saved(one)).then(one.scored.cost().total_cmp(&other.scored.cost()))
    }
}

impl Improver<'_> {
    /// Times each method's rewrites roughly. Gives those that seem to pay, and the methods where none did.
    pub fn screen_rewrites<'s>(&mut self, subjects: &'s [Subject]) -> Result<(Vec<Candidate<'s>>, Vec<Doubt<'s>>)> {
        let rank = |kind: &str| rewrite::kinds().position(|known| known == kind);
        // What is hot in a recording keeps its order, ahead of the rest.
        let likeliest_first = subjects.iter().filter(|it| !it.rewrites.is_empty()).sorted_by_key(|subject| {
            let guess = (!subject.is_hot, subject.rewrites.iter().map(|it| rank(it.kind)).min());
            subject.recorded_share.is_none().then_some(guess)
        });
        let (mut candidates, mut doubted) = (Vec::new(), Vec::new());
        for subject in likeliest_first {
            let limit = if candidates.is_empty() { 1.0 } else { SHARE_FOR_SCREENING };
            if let Basis::Nothing { reason } = &self.judge.recording(&subject.target).basis {
                self.note(
                    subject,
                    all_rewrites(subject),
                    Decision::Unmeasured,
                    format!("it cannot be timed: {reason}"),
                );
            } else if self.judge.budget.fraction_spent() >= limit && self.facts.variants > 0 {
                self.note(
                    subject,
                    all_rewrites(subject),
                    Decision::Unmeasured,
                    "the budget ended before it could be tried",
                );
            } else {
                match self.attempt(&subject.target, |it| it.best_rewrites(subject).map(Some))? {
                    Some(Ok(candidate)) => candidates.push(candidate),
                    Some(Err(doubt)) => doubted.push(doubt),
                    None => {}
                }
            }
        }
        Ok((candidates, doubted))
    }

    /// In a new JVM, since a busy JIT or the profiles left by other methods can hide a gain.
    pub fn look_again<'s>(&mut self, Doubt { subject, mut was_timed }: Doubt<'s>) -> Result<Option<Candidate<'s>>> {
        if self.judge.budget.fraction_spent() < SHARE_FOR_SECOND_LOOKS {
            self.judge.rest();
            match self.attempt(&subject.target, |it| it.best_rewrites(subject).map(Some))? {
                Some(Err(again)) => was_timed |= again.was_timed,
                found => return Ok(found.and_then(Result::ok)),
            }
        }
        let (decision, note) = match was_timed {
            true => (Decision::Rejected, "a rough timing showed no gain"),
            false => (Decision::Unmeasured, "its rewrites could not be compiled and timed"),
        };
        self.note(subject, all_rewrites(subject), decision, note);
        Ok(None)
    }

    /// The best suggestion for each hot method, if it passes the tests and seems to pay.
    pub fn ask<'s>(&mut self, model: &Model, subjects: &'s [Subject]) -> Result<Vec<Candidate<'s>>> {
        let mut candidates = Vec::new();
        for subject in subjects.iter().filter(|subject| subject.is_hot) {
            let edits = model.suggest(&subject.target, "faster", &self.judge.budget)?;
            let test_set =
                (!edits.is_empty()).then(|| self.judge.test_set(&subject.target, SEARCH_TESTS)).transpose()?;
            let Some(test_set) = test_set.filter(|it| it.unusable().is_none()) else { continue };
            let (time, mut best) = (self.judge.budget.left(), None);
            let mut fitness = MethodFitness::new(self, subject, &test_set, time);
            for patch in edits.into_iter().map(Patch::from) {
                let bar = best.as_ref().map_or(1.0, Scored::cost) * CLEARLY_LOWER;
                best = fitness.verify(&patch, bar)?.map(|cost| Scored::new(patch, cost)).or(best);
            }
            let note = "no suggestion of the model compiled, passed the tests, behaved the same and seemed faster";
            match best.or(fitness.unchecked) {
                Some(scored) => candidates.push(Candidate { subject, scored }),
                None => self.note(subject, Patch::default(), Decision::Rejected, note),
            }
        }
        Ok(candidates)
    }

    /// Gives the method and its patch if that was accepted.
    pub fn confirm(&mut self, Candidate { subject, scored }: Candidate) -> Result<Option<(MethodRef, Scored)>> {
        self.attempt(&subject.target, |improver| {
            let give_up = |improver: &mut Self, decision, note: &str| {
                improver.note(subject, scored.patch.clone(), decision, note);
                Ok(None)
            };
            if !improver.can_confirm(&subject.target) {
                return give_up(improver, Decision::Unmeasured, UNCONFIRMED);
            }
            improver.judge.show("testing", Some(&subject.target));
            let test_set = improver.judge.test_set(&subject.target, SEARCH_TESTS)?;
            if let Some(why) = test_set.unusable() {
                return give_up(improver, Decision::Unmeasured, why);
            }
            let Some(patch) = improver.sound_part(&test_set, &scored.patch)? else {
                return give_up(improver, Decision::Rejected, "a test fails with it");
            };
            let time = improver.judge.budget.left();
            let scored = search::minimise(
                Scored { patch, ..scored },
                &mut MethodFitness::new(improver, subject, &test_set, time),
            )?;
            Ok(improver.propose(subject, scored.patch.clone())?.then(|| (subject.target.reference.clone(), scored)))
        })
    }

    /// All together, and if that does not pay, each kind alone: one that loses can hide one that gains.
    fn best_rewrites<'s>(&mut self, subject: &'s Subject) -> Result<Result<Candidate<'s>, Doubt<'s>>> {
        let mut was_timed = false;
        self.judge.show("screening rewrites", Some(&subject.target));
        let kinds = subject.rewrites.iter().map(|rewrite| rewrite.kind).unique();
        let alone = kinds.map(|kind| applicable(subject, subject.rewrites.iter().filter(move |it| it.kind == kind)));
        for patch in [all_rewrites(subject)].into_iter().chain(alone).unique() {
            self.facts.count(1, 0);
            let Some(change) = self.compile(&subject.target, &patch)? else { continue };
            let Some(cost) = self.cost(&subject.target, &change)? else { continue };
            if cost < PROMISING {
                return Ok(Ok(Candidate { subject, scored: Scored::new(patch, cost) }));
            }
            was_timed = true;
        }
        Ok(Err(Doubt { subject, was_timed }))
    }

    /// The patch, or else its proved rewrites alone, if they pass the tests. One that cannot be checked is the last resort.
    fn sound_part(&mut self, test_set: &TestSet, patch: &Patch) -> Result<Option<Patch>> {
        let target = &test_set.target;
        let proved =
            Patch { edits: patch.edits.iter().filter(|&it| Patch::from(it.clone()).is_proved()).cloned().collect() };
        let choices =
            [patch.clone(), proved].into_iter().filter(|patch| !patch.edits.is_empty()).unique().collect_vec();
        let variants = choices.iter().map(|patch| patch.apply(&target.file).variant).collect_vec();
        let outcomes = self.judge.evaluator.evaluate(test_set, &variants)?;
        let mut passing =
            choices.into_iter().zip(outcomes).filter_map(|(patch, it)| it.passed().then_some(patch)).collect_vec();
        self.facts.count(0, passing.len().min(1));
        if let [whole, proved] = &passing[..]
            && let Some(whole) = self.compile(target, whole)?
            && !self.judge.behaviour(target, &whole)?.is_same()
            && let Some(proved) = self.compile(target, proved)?
            && self.cost(target, &proved)?.is_some_and(|cost| cost < PROMISING)
        {
            return Ok(passing.pop());
        }
        Ok(passing.into_iter().next())
    }
}

fn all_rewrites(subject: &Subject) -> Patch {
    applicable(subject, subject.rewrites.iter())
}

/// Of rewrites that conflict, the proved and then the first stays.
fn applicable<'r>(subject: &Subject, rewrites: impl Iterator<Item = &'r rewrite::Rewrite>) -> Patch {
    let patch = Patch { edits: rewrites.sorted_by_key(|it| !it.proved).cloned().map(Edit::Rewrite).collect() };
    let effective = patch.apply(&subject.target.file).effective;
    Patch { edits: patch.edits.into_iter().zip(effective).filter_map(|(edit, kept)| kept.then_some(edit)).collect() }
}
