//! Compares and times a change: method by method where that is enough, and otherwise at its boundary.

use std::time::Duration;

use itertools::Itertools;

use super::{Changes, Judge, Judgement, Policy, Proof, Rejection, Speed};
use crate::Result;
use crate::behaviour::{Behaviour, Change};
use crate::evaluate::Target;
use crate::measure::Confirmation;

/// Where more methods change, they usually change what they expect of each other.
const MOST_METHODS_ALONE: usize = 2;

impl Judge<'_> {
    /// Any comparison at the boundary is only asked for, so that those of several changes can run side by side.
    pub(super) fn compare(
        &mut self,
        judgement: &mut Judgement,
        changes: &Changes,
        proof: Proof,
        policy: Policy,
    ) -> Result<()> {
        let proved = proof == Proof::Rewrites;
        judgement.is_compared = true;
        judgement.proof = proof;
        let is_local = proved || changes.unchecked.is_empty() && changes.methods.len() <= MOST_METHODS_ALONE;
        let refusal = if is_local { self.compare_methods(judgement, changes, policy)? } else { None };
        let is_final = refusal.is_some();
        let is_open = !is_local || judgement.methods.iter().any(|it| it.rejection.is_some());
        // Some methods can only be called through others, as the constructor of an abstract class is.
        let is_indirect = |it: &Target| self.is_recorded(it) && self.recording(it).calls.is_none();
        let may_learn = !proved || changes.methods.iter().any(is_indirect);
        let may_settle = policy.is_impatient || may_learn && self.is_worth_time(changes, policy);
        let is_wanted = policy.is_thorough() || !is_final && may_settle;
        if policy.at_boundary && !is_final {
            judgement.send_to_boundary(judgement.behaviour().filter(|_| !is_open));
        } else if is_open && is_wanted && is_local && self.is_timed_first(judgement, changes, policy) {
            judgement.awaits_boundary = true;
        } else if is_open && is_wanted {
            judgement.send_to_boundary(refusal);
        } else {
            let why =
                changes.unchecked.first().map_or("it changes too many methods to compare them one by one", |it| it);
            judgement.rejections.extend((!is_local).then(|| Rejection::Unchecked(why.into())));
        }
        Ok(())
    }

    /// Where only a gain counts, a method's own timing is far quicker than a comparison at the boundary, and may spare
    /// it. What a constructor chooses pays in later calls, which only the boundary can time.
    fn is_timed_first(&self, judgement: &Judgement, changes: &Changes, policy: Policy) -> bool {
        let is_timeable = |it: &Target| it.method.name != "<init>" && self.is_recorded(it);
        policy.speed == Speed::Gain
            && matches!(judgement.rejection(), Some(Rejection::Unchecked(_)))
            && matches!(&changes.methods[..], [only] if is_timeable(only))
    }

    fn is_worth_time(&self, changes: &Changes, policy: Policy) -> bool {
        let is_tested = changes.methods.iter().any(|it| !self.baseline.covering(it).is_empty());
        (is_tested || changes.methods.is_empty()) && !(policy.is_budgeted && self.budget.left().is_zero())
    }

    /// Gives the gravest refusal of a method that no comparison at the boundary could overturn.
    fn compare_methods(
        &mut self,
        judgement: &mut Judgement,
        changes: &Changes,
        policy: Policy,
    ) -> Result<Option<Behaviour>> {
        let Changes { before, after, .. } = changes;
        let change = &Change::new(&judgement.variant, before, after, judgement.proof, policy.merges_copies);
        judgement.rejections.extend(changes.unchecked.iter().cloned().map(Rejection::Unchecked));
        // The check of a method judges the constants that come or go with it. Without one, they are still run.
        if changes.alters_initialisers && changes.methods.is_empty() {
            let module = self.workspace.modules_of(&judgement.variant)[0];
            judgement.rejections.extend(self.checker.forbidden(module, change)?.map(Rejection::Unchecked));
        }
        let open = judgement.methods.iter_mut().zip(&changes.methods).filter(|(it, _)| it.rejection.is_none());
        let mut open = open.collect_vec();
        self.record(open.iter().map(|(_, target)| *target), policy.quick_tests.unwrap_or(Duration::MAX))?;
        let mut refusals = Vec::new();
        for (method, target) in &mut open {
            if policy.is_budgeted && self.budget.left().is_zero() {
                method.rejection = Some(Rejection::OutOfTime);
            } else {
                let conclusion = self.conclusion(target, change)?;
                refusals.extend(conclusion.is_final.then(|| conclusion.behaviour.clone()));
                judgement.goals.extend(conclusion.goals);
                method.behaves(conclusion.behaviour);
            }
        }
        Ok(refusals.into_iter().max_by_key(Behaviour::gravity))
    }

    pub(super) fn time(&mut self, mut all: Vec<&mut (Judgement, Changes)>, policy: Policy) -> Result<()> {
        let Policy { speed, candidates, .. } = policy;
        let (mut evidence, mut variants, mut most_methods) = (Vec::new(), Vec::new(), 0);
        for (judgement, changes) in all.iter_mut().map(|it| &mut **it).filter(|(it, _)| it.boundary.is_none()) {
            let timed = judgement.methods.iter_mut().zip(&changes.methods).filter(|(_, it)| self.is_recorded(it));
            let before = variants.len();
            for (method, target) in timed {
                evidence.push(method);
                variants.push((target, &changes.after));
            }
            most_methods = most_methods.max(variants.len() - before);
        }
        for (method, confirmation) in evidence.into_iter().zip(self.confirm(&variants, candidates * most_methods)?) {
            method.confirmation = Some(confirmation);
        }
        let gains = all.iter_mut().map(|(judgement, _)| ask_for_boundary(judgement, speed)).collect_vec();
        // A gain that is confirmed has earned its comparison, even if the budget ends.
        let due = all.iter_mut().map(|(judgement, changes)| (judgement, &*changes));
        self.compare_at_boundaries(due, Policy { is_budgeted: false, ..policy })?;
        all.into_iter().zip(gains).try_for_each(|((judgement, _), gain)| self.settle_speed(judgement, gain, policy))
    }

    /// Times a change at its boundary, unless its method's own timing has shown a `gain`.
    fn settle_speed(&mut self, judgement: &mut Judgement, gain: Option<Confirmation>, policy: Policy) -> Result<()> {
        let Policy { speed, candidates, .. } = policy;
        if gain.is_some() {
            judgement.methods[0].confirmation = gain;
        } else if let Some((boundary, changes)) = &judgement.boundary {
            let confirmation = self.confirm_at_boundary(boundary, changes, candidates)?;
            let confirmation = if speed == Speed::NoLoss { confirmation } else { confirmation.less_losses() };
            judgement.methods[0].confirmation = Some(confirmation);
        }
        let confirmations = judgement.methods.iter().flat_map(|method| &method.confirmation).collect_vec();
        let is_gain = confirmations.iter().any(|it| it.is_accepted()) && !confirmations.iter().any(|it| it.is_loss());
        if speed != Speed::NoLoss && !is_gain {
            judgement.rejections.push(Rejection::NoGain(confirmations.iter().join("; ")));
        }
        Ok(())
    }
}

/// Sends a change to its boundary if its methods' timings call for that, and gives the gain that has earned it this.
fn ask_for_boundary(judgement: &mut Judgement, speed: Speed) -> Option<Confirmation> {
    // The calls that tests make to a method may be too small to show what a change is for.
    let mut confirmations = judgement.methods.iter().flat_map(|method| &method.confirmation).peekable();
    let is_unclear = confirmations.peek().is_some() && confirmations.all(|it| !it.is_accepted() && !it.is_loss());
    if speed == Speed::NoLoss && is_unclear {
        judgement.send_to_boundary(judgement.behaviour());
    }
    let gain = judgement.methods.first()?.confirmation.clone();
    gain.filter(|it| it.is_accepted() && judgement.awaits_boundary).inspect(|_| judgement.send_to_boundary(None))
}
