//! Compares and times a change: method by method where that is enough, and otherwise at its boundary.

use std::time::Duration;

use itertools::Itertools;

use super::{Changes, Judge, Judgement, MethodEvidence, Policy, Proof, Rejection, Speed};
use crate::Result;
use crate::behaviour::{Behaviour, Change};
use crate::evaluate::{Target, Test};

/// Where more methods change, they usually change what they expect of each other.
const MOST_METHODS_ALONE: usize = 2;

impl Judge<'_> {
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
            self.compare_at_boundary(judgement, changes, judgement.behaviour().filter(|_| !is_open))
        } else if is_open && is_wanted && is_local && self.is_timed_first(judgement, changes, policy) {
            judgement.awaits_boundary = true;
            Ok(())
        } else if is_open && is_wanted {
            self.compare_at_boundary(judgement, changes, refusal)
        } else {
            let why =
                changes.unchecked.first().map_or("it changes too many methods to compare them one by one", |it| it);
            judgement.rejections.extend((!is_local).then(|| Rejection::Unchecked(why.into())));
            Ok(())
        }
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

    /// One piece of evidence for the whole change takes the place of the methods'. What they have `settled` stands,
    /// unless the boundary shows a difference.
    fn compare_at_boundary(
        &mut self,
        judgement: &mut Judgement,
        changes: &Changes,
        settled: Option<Behaviour>,
    ) -> Result<()> {
        let Some((module, tests)) = self.tests_around(judgement, changes) else {
            let why = "it changes modules that no one module's tests can all load. Judge each module's part alone";
            judgement.rejections.push(Rejection::Unchecked(why.into()));
            return Ok(());
        };
        let changes = match self.revision {
            Some(_) => changes.clone(),
            None => changes.with_dependents(self.workspace, &judgement.variant)?,
        };
        let mut boundary = self.boundary(module, &changes, &tests, judgement)?;
        if let Some(settled) = settled.filter(|_| !matches!(boundary.behaviour, Behaviour::Differs(_))) {
            boundary.behaviour = settled;
        }
        let mut whole = MethodEvidence::of_all(&judgement.methods, &judgement.variant);
        whole.boundary = Some(boundary.facts.clone());
        whole.behaves(boundary.behaviour.clone());
        (judgement.methods, judgement.boundary) = (vec![whole], Some((boundary, changes)));
        Ok(())
    }

    /// Gives the module that has most tests of the changed classes, and those tests, the nearest first. The changed
    /// modules' own tests come too, since they aim at that code while another module's may only pass by.
    fn tests_around(&self, judgement: &Judgement, changes: &Changes) -> Option<(usize, Vec<Test>)> {
        let changed = self.workspace.modules_of(&judgement.variant);
        let covering = changes.methods.iter().flat_map(|it| self.baseline.covering(it));
        let loading = self.baseline.loading(&changes.before.keys().cloned().collect_vec());
        let mut tests = covering.chain(loading).unique().into_group_map_by(|test| test.module);
        let seeing = (0..self.workspace.project.modules.len())
            .filter(|&module| changed.iter().all(|&other| self.workspace.sees(module, other)));
        let module = seeing.max_by_key(|it| (tests.get(it).map_or(0, Vec::len), changed.contains(it)))?;
        Some((module, [module].iter().chain(&changed).filter_map(|it| tests.remove(it)).flatten().collect()))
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
        all.into_iter().try_for_each(|(judgement, changes)| self.settle_speed(judgement, changes, speed, candidates))
    }

    /// Times a change at its boundary where its methods' own timings do not settle the matter.
    fn settle_speed(
        &mut self,
        judgement: &mut Judgement,
        changes: &Changes,
        speed: Speed,
        candidates: usize,
    ) -> Result<()> {
        // The calls that tests make to a method may be too small to show what a change is for.
        let mut confirmations = judgement.methods.iter().flat_map(|method| &method.confirmation).peekable();
        let is_unclear = confirmations.peek().is_some() && confirmations.all(|it| !it.is_accepted() && !it.is_loss());
        if speed == Speed::NoLoss && is_unclear {
            self.compare_at_boundary(judgement, changes, judgement.behaviour())?;
        }
        let gain = judgement.methods.first().and_then(|it| it.confirmation.clone()).filter(|it| it.is_accepted());
        if judgement.awaits_boundary && gain.is_some() {
            self.compare_at_boundary(judgement, changes, None)?;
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
