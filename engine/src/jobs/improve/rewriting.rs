//! The first use of the budget: rewrites, which are few and likely to pay.

use std::time::Duration;

use itertools::Itertools;

use super::fitness::TimedFitness;
use super::improver::{Improver, SEARCH_TESTS};
use super::searching::is_rewrite;
use super::subjects::Subject;
use crate::Result;
use crate::edit::{Edit, Patch, rewrite};
use crate::evaluate::{Target, TestSet};
use crate::judge::Policy;
use crate::measure::Basis;
use crate::report::finding::Decision;
use crate::search::{self, Scored};

/// Second looks stop here, to leave time for searching.
const SHARE_FOR_SECOND_LOOKS: f64 = 0.4;
/// A rough cost above this would hardly ever be confirmed as a gain.
pub const PROMISING: f64 = 0.93;
const WEIGHTY_SHARE: f64 = 0.1;
const MOST_ON_GROWN_INPUTS: usize = 2;
const TIME_ON_GROWN_INPUTS: Duration = Duration::from_secs(30);
const NO_ROUGH_GAIN: &str = "a rough timing showed no gain";
const UNTRIED: &str = "the budget ended before it could be tried";

/// A method whose rewrites did not seem to pay.
pub struct Doubt<'s> {
    subject: &'s Subject,
    /// Without a timing, nothing speaks against them.
    was_timed: bool,
}

impl Improver<'_> {
    /// Times each method's rewrites roughly, and has those judged that seem to pay. Gives the methods where none did.
    pub fn try_rewrites<'s>(&mut self, subjects: &[&'s Subject]) -> Result<Vec<Doubt<'s>>> {
        let rank = |kind: &str| rewrite::kinds().position(|known| known == kind);
        // Methods that the program spends time in keep their order, ahead of the rest.
        let likeliest_first = subjects.iter().filter(|it| !it.rewrites.is_empty()).sorted_by_key(|subject| {
            let guess = subject.rewrites.iter().map(|it| rank(it.kind)).min();
            (subject.stake == 0.0 || !subject.matters()).then_some(guess)
        });
        let mut doubted = Vec::new();
        for &subject in likeliest_first {
            if let Basis::Nothing { reason } = &self.judge.recording(&subject.target).basis {
                let why = format!("it cannot be timed: {reason}");
                self.note(subject, all_rewrites(subject), Decision::Unmeasured, why);
            } else if !self.can_confirm(&subject.target) || self.is_overdue() {
                self.note(subject, all_rewrites(subject), Decision::Unmeasured, UNTRIED);
            } else {
                doubted.extend(self.attempt(&subject.target, |it| it.rewrite(subject))?);
            }
        }
        self.judge_pending().map(|()| doubted)
    }

    /// In a new JVM, since a busy JIT or the profiles left by other methods can hide a gain.
    /// Gives the methods that take so much of the program's time that larger inputs are worth a try, the most first.
    pub fn look_again<'s>(&mut self, doubted: Vec<Doubt<'s>>) -> Result<Vec<&'s Subject>> {
        let mut weighty = Vec::new();
        for Doubt { subject, mut was_timed } in doubted {
            if self.is_early() && self.can_confirm(&subject.target) && !self.is_overdue() {
                self.judge.rest();
                let Some(again) = self.attempt(&subject.target, |it| it.rewrite(subject))? else { continue };
                was_timed |= again.was_timed;
            }
            if was_timed && subject.inclusive_share >= WEIGHTY_SHARE {
                weighty.push(subject);
                continue;
            }
            let (decision, note) = match was_timed {
                true => (Decision::Rejected, NO_ROUGH_GAIN),
                false => (Decision::Unmeasured, "its rewrites could not be compiled and timed"),
            };
            self.note(subject, all_rewrites(subject), decision, note);
        }
        weighty.sort_by(|one, other| other.inclusive_share.total_cmp(&one.inclusive_share));
        for subject in weighty.split_off(weighty.len().min(MOST_ON_GROWN_INPUTS)) {
            self.note(subject, all_rewrites(subject), Decision::Rejected, NO_ROUGH_GAIN);
        }
        self.judge_pending().map(|()| weighty)
    }

    /// The calls of tests are small, so setting up can hide what a rewrite saves on each element of a real input.
    pub fn try_on_grown_inputs(&mut self, subject: &Subject) -> Result<()> {
        let accepted = self.accepted.get(&subject.target.reference);
        let is_open = accepted.is_none_or(|it| !it.patch.edits.iter().any(is_rewrite));
        let has_time = self.can_confirm(&subject.target) && self.spare_time(&subject.target) >= TIME_ON_GROWN_INPUTS;
        let sound = |it: &mut Self| {
            let test_set = it.judge.test_set(&subject.target, SEARCH_TESTS)?;
            if test_set.unusable().is_some() { Ok(None) } else { it.sound_part(&test_set, &all_rewrites(subject)) }
        };
        if is_open
            && has_time
            && let Some(patch) = self.attempt(&subject.target, sound)?
        {
            self.propose(subject, Scored::new(patch, 1.0))?;
            return self.judge_pending_by(Policy { at_boundary: true, ..self.policy() });
        }
        self.note(subject, all_rewrites(subject), Decision::Rejected, NO_ROUGH_GAIN);
        Ok(())
    }

    /// Whether there is time for a second try of what has not seemed to pay.
    pub fn is_early(&self) -> bool {
        self.judge.budget.fraction_spent() < SHARE_FOR_SECOND_LOOKS
    }

    /// A run tries at least one variant, however small its budget.
    fn is_overdue(&self) -> bool {
        self.judge.budget.left().is_zero() && self.facts.variants > 0
    }

    /// Tries all rewrites together, and if that does not pay, each kind alone: one that loses can hide one that gains.
    fn rewrite<'s>(&mut self, subject: &'s Subject) -> Result<Option<Doubt<'s>>> {
        let (mut was_timed, mut fails_test) = (false, false);
        self.judge.show("screening rewrites", Some(&subject.target));
        let kinds = subject.rewrites.iter().map(|rewrite| rewrite.kind).unique();
        let alone = kinds.map(|kind| applicable(subject, subject.rewrites.iter().filter(move |it| it.kind == kind)));
        for patch in [all_rewrites(subject)].into_iter().chain(alone).unique() {
            self.facts.count(1, 0);
            let Some(change) = self.compile(&subject.target, &patch)? else { continue };
            let Some(cost) = self.cost(&subject.target, &change)? else { continue };
            if cost < PROMISING {
                if self.test_and_propose(subject, Scored::new(patch, cost))? {
                    return Ok(None);
                }
                fails_test = true;
            }
            was_timed = true;
        }
        if fails_test {
            return Ok(None);
        }
        // What a constructor chooses for a field pays in later calls.
        let (target, patch) = (&subject.target, all_rewrites(subject));
        if target.method.name == "<init>"
            && subject.matters()
            && !patch.is_proved()
            && let Some(change) = self.compile(target, &patch)?
            && let Some(cost) = self.judge.rough_cost_in_use(target, &change)?.filter(|&cost| cost < PROMISING)
        {
            return self.propose(subject, Scored::new(patch, cost)).map(|()| None);
        }
        Ok(Some(Doubt { subject, was_timed }))
    }

    /// Says whether that is the last word on the method's rewrites.
    fn test_and_propose(&mut self, subject: &Subject, scored: Scored) -> Result<bool> {
        self.judge.show("testing", Some(&subject.target));
        let test_set = self.judge.test_set(&subject.target, SEARCH_TESTS)?;
        if let Some(why) = test_set.unusable() {
            self.note(subject, scored.patch, Decision::Unmeasured, why);
            return Ok(true);
        }
        let sound = match self.sound_part(&test_set, &scored.patch)? {
            Some(patch) if patch == scored.patch => Some(scored.clone()),
            Some(patch) => self.if_promising(&subject.target, patch)?,
            None => None,
        };
        let Some(sound) = sound else {
            self.note(subject, scored.patch, Decision::Rejected, "a test fails with it");
            return Ok(false);
        };
        let time = self.spare_time(&subject.target);
        let least = search::minimise(sound, &mut TimedFitness::new(self, subject, time))?;
        self.propose(subject, least).map(|()| true)
    }

    fn if_promising(&mut self, target: &Target, patch: Patch) -> Result<Option<Scored>> {
        let Some(change) = self.compile(target, &patch)? else { return Ok(None) };
        Ok(self.cost(target, &change)?.filter(|&cost| cost < PROMISING).map(|cost| Scored::new(patch, cost)))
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
            && self.if_promising(target, proved.clone())?.is_some()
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
