//! Compares changes at their boundaries. One search keeps one core busy, so several run side by side.

use std::mem;

use itertools::Itertools;

use super::instruments::{digest, remember};
use super::{Changes, Judge, Judgement, MethodEvidence, Policy, Rejection, Speed};
use crate::behaviour::{Behaviour, Boundary, Change, Checker, Goal, Proof};
use crate::edit::Variant;
use crate::evaluate::{Revision, Test, TestClass, Workspace, parallel};
use crate::jvm::Bytes;
use crate::{Error, Result};

/// Each further search of one change is less likely to find what the others miss.
const MOST_SEARCHES: usize = 4;

/// One change's comparison.
struct Comparison<'a> {
    workspace: &'a Workspace,
    revision: Option<&'a Revision>,
    module: usize,
    /// The nearest come first.
    tests: Vec<Test>,
    changes: Changes,
    proof: Proof,
    goals: Vec<Goal>,
    seed: u64,
}

impl Judgement {
    /// What its methods have `settled` stands, unless the boundary shows a difference.
    pub(super) fn send_to_boundary(&mut self, settled: Option<Behaviour>) {
        (self.is_due_at_boundary, self.settled) = (true, settled);
    }

    /// One piece of evidence for the whole change takes the place of the methods'.
    fn adopt(&mut self, mut boundary: Boundary, changes: Changes) {
        if let Some(settled) = self.settled.take().filter(|_| !matches!(boundary.behaviour, Behaviour::Differs(_))) {
            boundary.behaviour = settled;
        }
        let mut whole = MethodEvidence::of_all(&self.methods, &self.variant);
        whole.boundary = Some(boundary.facts.clone());
        whole.behaves(boundary.behaviour.clone());
        (self.methods, self.boundary) = (vec![whole], Some((boundary, changes)));
    }
}

impl<'a> Judge<'a> {
    /// Compares those that were sent to the boundary. Where a verdict is what is wanted, idle workers search too.
    pub(super) fn compare_at_boundaries<'j>(
        &mut self,
        all: impl IntoIterator<Item = (&'j mut Judgement, &'j Changes)>,
        policy: Policy,
    ) -> Result<()> {
        let (mut judgements, mut comparisons) = (Vec::new(), Vec::new());
        for (judgement, changes) in all {
            if mem::take(&mut judgement.is_due_at_boundary)
                && let Some(comparison) = self.comparison(judgement, changes)?
            {
                judgements.push(judgement);
                comparisons.push(comparison);
            }
        }
        if comparisons.is_empty() {
            return Ok(());
        }
        self.show("checking behaviour at the boundary", None);
        self.evaluator.rest();
        self.checker.rest();
        let (slots, journal, budget) = ((0..self.session.settings.workers).collect_vec(), self.journal, &self.budget);
        let searches = if policy.speed == Speed::NoLoss { slots.len() / comparisons.len() } else { 1 };
        let mut lanes = slots.chunks_exact(searches.clamp(1, MOST_SEARCHES)).collect_vec();
        let found = parallel::map(&mut lanes, &comparisons, |slots, it| {
            let subject = digest(it.proof >= Proof::UnprovedRewrites, &it.changes.before);
            let is_late = policy.is_budgeted && budget.left().is_zero();
            (!is_late).then(|| remember(journal, "boundary", subject, &it.changes.after, || it.run(slots))).transpose()
        })?;
        for ((judgement, comparison), boundary) in judgements.into_iter().zip(comparisons).zip(found) {
            match boundary {
                Some(boundary) => judgement.adopt(boundary, comparison.changes),
                None => judgement.rejections.push(Rejection::OutOfTime),
            }
        }
        Ok(())
    }

    fn comparison(&self, judgement: &mut Judgement, changes: &Changes) -> Result<Option<Comparison<'a>>> {
        let Judge { workspace, revision, .. } = *self;
        let Some((module, tests)) = self.tests_around(judgement, changes) else {
            let why = "it changes modules that no one module's tests can all load. Judge each module's part alone";
            judgement.rejections.push(Rejection::Unchecked(why.into()));
            return Ok(None);
        };
        let changes = match revision {
            Some(_) => changes.clone(),
            None => changes.with_dependents(workspace, &judgement.variant)?,
        };
        let (proof, goals, seed) = (judgement.proof, judgement.goals.clone(), self.session.options.seed);
        Ok(Some(Comparison { workspace, revision, module, tests, changes, proof, goals, seed }))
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
}

impl Comparison<'_> {
    /// Runs one search in each slot, with its own seed and its own first tests. A difference ends them all.
    fn run(&self, slots: &[usize]) -> Result<Boundary> {
        let Comparison { workspace, module, ref changes, .. } = *self;
        let change = &Change::new(&Variant::default(), &changes.before, &changes.after, self.proof, false);
        let (own, others): (Vec<Test>, Vec<Test>) = self.tests.iter().cloned().partition(|it| it.module == module);
        let scripts = &self.scripts_from_elsewhere(change, &others, slots[0])?;
        let (stop, turns) = (workspace.cancel.child(), (0..slots.len()).collect_vec());
        let found = parallel::map(&mut slots.to_vec(), &turns, |slot, &turn| {
            let (mut tests, seed) = (own.clone(), self.seed.wrapping_add(turn as u64));
            tests.rotate_left(turn * own.len() / turns.len());
            let mut checker = Checker::new(workspace, *slot).stopped_by(&stop);
            match checker.check_boundary(module, change, (&tests, scripts), &self.goals, seed) {
                Err(Error::Cancelled) => workspace.cancel.check().map(|()| None),
                Ok(found) if matches!(found.behaviour, Behaviour::Differs(_)) => {
                    stop.cancel();
                    Ok(Some(found))
                }
                other => other.map(Some),
            }
        })?;
        Ok(Boundary::most_telling(found.into_iter().flatten()).expect("the search that stops the others has ended"))
    }

    /// The tests that come with a change know the ways into its new code, and other modules' need their own JVMs.
    fn scripts_from_elsewhere(&self, change: &Change, others: &[Test], slot: usize) -> Result<Vec<Bytes>> {
        let record = |workspace, module, classes| Checker::new(workspace, slot).record_scripts(module, change, classes);
        let classes = TestClass::of(others);
        let new = self.revision.map(|it| record(&it.head, self.module, &it.new_tests));
        let modules = others.iter().map(|test| test.module).unique();
        new.into_iter().chain(modules.map(|module| record(self.workspace, module, &classes))).flatten_ok().collect()
    }
}
