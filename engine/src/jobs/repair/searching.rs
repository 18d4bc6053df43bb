//! Typed edits at the suspicious statements, and then genetic programming, until no test fails or the budget ends.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::findings::Findings;
use super::queue::{Queue, Step};
use crate::edit::{Breadth, Edit, Patch, Site, TypedEdits, Variant};
use crate::evaluate::{self, Status, Target};
use crate::judge::Judge;
use crate::propose::Model;
use crate::propose::drawing::Edits;
use crate::repair::{
    Case, CaseRunner, DONOR_EDITS, DistanceModel, Evolution, Guide, Limit, RunMode, Tester, Tests, size,
};
use crate::run::Run;
use crate::source::Facts;
use crate::{Progress, Result};

/// Of the budget, what typed edits may take before genetic programming has its turn.
const TYPED_SHARE: f64 = 0.8;
const BATCH_PER_WORKER: usize = 96;
const BATCH_TIME: Duration = Duration::from_secs(2);
/// A statement that is at least this suspicious, relative to a fix's own, may hold a better fix.
const RIVALRY: f64 = 0.7;
const MOST_RIVAL_STEPS: usize = 60;
const MOST_PATIENT_RUNS: usize = 24;

/// A patch that mends some failing tests, and breaks no passing one that the search runs.
#[derive(Clone)]
pub struct Candidate {
    pub suspect: usize,
    pub patch: Patch,
    pub mended: Tests,
}

impl Candidate {
    pub fn deletes(&self) -> bool {
        self.patch.edits.iter().any(Edit::deletes)
    }
}

pub struct Search<'a> {
    pub run: &'a Run<'a>,
    pub case: &'a Case,
    pub runner: CaseRunner<'a>,
    pub judge: Judge<'a>,
    pub found: Findings,
    /// The failing tests that have no fix yet.
    pub open: Tests,
    pub candidates: Vec<Candidate>,
    /// Patches that may only have needed more steps, with the failing tests that they passed.
    slow: Vec<Candidate>,
    edits: Edits<'a>,
    facts: HashMap<&'a str, Arc<Facts>>,
}

impl<'a> Search<'a> {
    pub fn new(
        run: &'a Run<'a>,
        judge: Judge<'a>,
        case: &'a Case,
        runner: CaseRunner<'a>,
        found: Findings,
    ) -> Result<Search<'a>> {
        let (edits, open) = (Edits::chosen(run, DONOR_EDITS)?, case.failing());
        let (candidates, slow, facts) = Default::default();
        Ok(Search { run, case, runner, judge, found, open, candidates, slow, edits, facts })
    }

    pub fn run(mut self, model: Option<&Model>) -> Result<Findings> {
        model.into_iter().try_for_each(|model| self.ask(model))?;
        let mut queue = Queue::new(self.case);
        if self.run.options.typed_edits {
            self.try_typed(&mut queue, TYPED_SHARE)?;
        }
        self.evolve()?;
        if self.run.options.typed_edits {
            self.try_typed(&mut queue, 1.0)?;
        }
        self.note_best_partial();
        self.deliver()?;
        self.found.test_evaluations = self.runner.test_evaluations;
        Ok(self.found)
    }

    pub fn target(&self, suspect: usize) -> &'a Target {
        &self.case.suspects[suspect].target
    }

    pub fn variant(&self, candidate: &Candidate) -> Variant {
        candidate.patch.apply(&self.target(candidate.suspect).file).variant
    }

    /// Whether it mends every open test that reaches its method, other than the excused ones.
    pub fn is_fix(&self, candidate: &Candidate, excused: &Tests) -> bool {
        let left = &(&self.case.suspects[candidate.suspect].tests & &self.open) - &candidate.mended;
        !candidate.mended.is_disjoint(&self.open) && left.is_subset(excused)
    }

    pub fn show(&self, phase: &'static str, suspect: usize) {
        self.run
            .host
            .progress(&Progress { fraction: self.spent(), ..self.judge.progress(phase, Some(self.target(suspect))) });
    }

    /// The share of the budget, in time or in variants.
    fn spent(&self) -> f64 {
        self.judge.budget.fraction_spent().max(self.found.variants as f64 / self.judge.budget.evaluations_left as f64)
    }

    fn variants_left(&self) -> usize {
        self.judge.budget.evaluations_left.saturating_sub(self.found.variants)
    }

    fn try_typed(&mut self, queue: &mut Queue<'a>, share: f64) -> Result<()> {
        let mut last_breadth = Breadth::Narrow;
        queue.aim_at(&self.open);
        while let Some(&Step { suspect, breadth, .. }) = queue.peek().filter(|_| self.spent() < share) {
            if breadth > last_breadth {
                // Before broader edits: the likeliest slow fixes, and faults whose tests cross each other's methods.
                last_breadth = breadth;
                self.be_patient(1)?;
                if breadth == Breadth::Wide
                    || !self.candidates.iter().any(|it| it.deletes() && self.is_fix(it, &Tests::new()))
                {
                    self.settle(&self.jointly_mended())?;
                }
            } else {
                let is_alike = |step: &Step| step.suspect == suspect && step.breadth == breadth;
                let count = if breadth == Breadth::Narrow { 4 } else { 1 };
                self.try_steps(&std::iter::from_fn(|| queue.pop_if(is_alike)).take(count).collect_vec())?;
                // A fix that only deletes waits for a better one.
                let is_lead = |it: &&Candidate| self.is_fix(it, &Tests::new()) && !it.deletes();
                let Some(lead) = self.candidates.iter().find(is_lead).cloned() else { continue };
                self.try_rivals(queue, &lead, breadth)?;
                self.settle(&Tests::new())?;
            }
            queue.aim_at(&self.open);
        }
        self.settle(&Tests::new())?;
        self.be_patient(0)?;
        self.merge_partials()?;
        self.settle(&self.jointly_mended())
    }

    /// So that there is a choice, tries the edits that are as narrow as a fix, at places about as suspicious.
    fn try_rivals(&mut self, queue: &mut Queue<'a>, lead: &Candidate, breadth: Breadth) -> Result<()> {
        let (case, tests) = (self.case, &lead.mended & &self.open);
        let bar = RIVALRY * case.suspicion(&case.suspects[lead.suspect].impact(&lead.patch), &tests).ochiai;
        let rivals = queue.extract(|step| {
            let ours = &step.statement.tests;
            step.breadth <= breadth && ours.is_superset(&tests) && case.suspicion(ours, &tests).ochiai >= bar
        });
        // With other faults open, their turn at these statements must not be lost.
        let most = if tests == self.open { MOST_RIVAL_STEPS } else { usize::MAX };
        let rivals = rivals.into_iter().take(most).sorted_by_key(|step| step.suspect != lead.suspect).collect_vec();
        rivals.chunk_by(|one, other| one.suspect == other.suspect).try_for_each(|steps| self.try_steps(steps))
    }

    /// The steps are of one suspect.
    fn try_steps(&mut self, steps: &[Step]) -> Result<()> {
        let Some(suspect) = steps.first().map(|step| step.suspect).filter(|_| self.spent() < 1.0) else {
            return Ok(());
        };
        let site = self.site(suspect)?;
        let Some(typed_edits) = TypedEdits::new(&site) else { return Ok(()) };
        let probes = steps.iter().map(|step| self.probes(step)).collect_vec();
        let trials = steps.iter().zip(&probes).flat_map(|(step, probes)| {
            typed_edits
                .edits(step.statement.offset, step.breadth)
                .into_iter()
                .map(move |edit| (Patch::from(edit), probes))
        });
        let trials = trials.collect_vec();
        let nanos = probes.iter().flatten().map(|&test| self.case.tests[test].nanos).max().unwrap_or(0);
        let fitting = (BATCH_TIME.as_nanos() / u128::from(nanos.unsigned_abs()).max(1)) as usize;
        for batch in trials.chunks(fitting.clamp(1, BATCH_PER_WORKER) * self.run.options.workers.get()) {
            if self.spent() >= 1.0 {
                break;
            }
            self.show("typed edits", suspect);
            let batch = batch.iter().take(self.variants_left()).map(|(patch, tests)| (patch, *tests)).collect_vec();
            self.found.variants += batch.len();
            let mut promising = Vec::new();
            for (&(patch, _), verdicts) in batch.iter().zip(self.runner.run(suspect, RunMode::Whole, &batch)?) {
                let verdicts = verdicts.unwrap_or_default();
                if !verdicts.passed().is_empty() {
                    promising.push(patch);
                } else if !verdicts.0.is_empty() && verdicts.with(Status::TimedOut).len() == verdicts.0.len() {
                    self.slow.push(Candidate { suspect, patch: patch.clone(), mended: Tests::new() });
                }
            }
            self.examine(suspect, &promising, RunMode::Whole)?;
        }
        Ok(())
    }

    /// The cheapest open test, and the one that is least like it if they differ much: they may show two faults.
    /// Narrow edits are few, so they get a second test anyway, in case the first has no fix.
    fn probes(&self, step: &Step) -> Tests {
        let open = self.case.by_cost(&(&step.statement.tests & &self.open));
        let Some(&cheapest) = open.first() else { return Tests::new() };
        let lines = |test: usize| self.case.tests[test].lines.iter().copied().collect::<Tests>();
        let ours = lines(cheapest);
        // One that runs all the same lines and more may well fail for the same reason.
        let others = open.iter().copied().skip(usize::from(step.breadth == Breadth::Narrow));
        let unlike = others.min_by_key(|&test| Reverse((&ours - &lines(test)).len()));
        std::iter::once(cheapest).chain(unlike).collect()
    }

    /// Runs all the failing tests of the method, and then its passing ones.
    pub fn examine(&mut self, suspect: usize, patches: &[&Patch], mode: RunMode) -> Result<()> {
        let (failing, passing) = (self.case.failing_in(suspect), self.case.passing_in(suspect));
        let failing = if mode == RunMode::Patient { &failing & &self.open } else { failing };
        let verdicts =
            self.runner.run_each(suspect, mode, patches, &failing)?.into_iter().map(Option::unwrap_or_default);
        let (patches, verdicts): (Vec<&Patch>, Vec<_>) =
            patches.iter().copied().zip(verdicts).filter(|(_, verdicts)| !verdicts.passed().is_empty()).unzip();
        let kept = match passing.is_empty() {
            true => vec![Some(Default::default()); patches.len()],
            false => self.runner.run_each(suspect, RunMode::FailFast, &patches, &passing)?,
        };
        for (patch, verdicts, kept) in itertools::izip!(patches, verdicts, kept) {
            let candidate = Candidate { suspect, patch: patch.clone(), mended: verdicts.passed() };
            if kept.is_some_and(|kept| kept.pass(&passing)) {
                let timed_out = verdicts.with(Status::TimedOut);
                if mode != RunMode::Patient && !timed_out.is_empty() && &timed_out | &candidate.mended == failing {
                    self.slow.push(candidate.clone());
                }
                self.candidates.push(candidate);
            }
        }
        Ok(())
    }

    /// A fix may take far more steps than a test took to fail. Retries the likeliest that mended at least so many.
    fn be_patient(&mut self, least_mended: usize) -> Result<()> {
        self.slow.sort_by_key(|candidate| Reverse(candidate.mended.len()));
        let count = self.slow.iter().take(MOST_PATIENT_RUNS).take_while(|it| it.mended.len() >= least_mended).count();
        for Candidate { suspect, patch, .. } in self.slow.drain(..count).collect_vec() {
            if !self.judge.budget.left().is_zero() && !self.case.suspects[suspect].tests.is_disjoint(&self.open) {
                self.examine(suspect, &[&patch], RunMode::Patient)?;
            }
        }
        Ok(())
    }

    /// Few candidates that between them mend the most open tests.
    fn cover(&self, may_join: impl Fn(&[&Candidate], &Candidate) -> bool) -> Vec<&Candidate> {
        let (mut chosen, mut left) = (Vec::new(), self.open.clone());
        loop {
            let useful = self.candidates.iter().filter(|it| !it.mended.is_disjoint(&left) && may_join(&chosen, it));
            let Some(best) = useful.min_by_key(|it| self.demerit(it, &left)) else { return chosen };
            left = &left - &best.mended;
            chosen.push(best);
        }
    }

    fn demerit(&self, candidate: &Candidate, open: &Tests) -> impl Ord + use<> {
        (Reverse((&candidate.mended & open).len()), candidate.deletes(), size(&self.variant(candidate)))
    }

    /// The tests that patches to different methods mend, if between them they mend all that reach those methods.
    fn jointly_mended(&self) -> Tests {
        let chosen = self.cover(|chosen, next| chosen.iter().all(|it| it.suspect != next.suspect));
        let mended = chosen.iter().flat_map(|it| it.mended.clone()).collect();
        if chosen.iter().all(|it| self.is_fix(it, &mended)) { mended } else { Tests::new() }
    }

    /// Tries as one patch those that mend different tests of one method.
    fn merge_partials(&mut self) -> Result<()> {
        for suspect in self.candidates.iter().map(|it| it.suspect).unique().collect_vec() {
            let chosen = self.cover(|_, next| next.suspect == suspect);
            if chosen.len() > 1 {
                let patch = Patch { edits: chosen.iter().flat_map(|it| it.patch.edits.clone()).collect() };
                self.examine(suspect, &[&patch], RunMode::Whole)?;
            }
        }
        Ok(())
    }

    fn evolve(&mut self) -> Result<()> {
        let options = &self.run.options;
        let guide = if options.predicates {
            Guide::Predicates(DistanceModel::shipped())
        } else {
            Guide::Tests(options.test_sampling)
        };
        while !self.open.is_empty() {
            let open = self.open.clone();
            let mut evolution =
                Evolution::new(self.case, open.clone(), guide.clone(), options.population.get(), options.seed);
            while self.open == open && self.spent() < 1.0 {
                let Some(suspect) = evolution.next_suspect() else { break };
                self.show("genetic programming", suspect);
                let deadline = self.judge.budget.time_left().map(|time| Instant::now() + time);
                let (limit, before) = (Limit { variants: self.variants_left(), deadline }, evolution.variants);
                let (site, target, statements) =
                    (self.site(suspect)?, self.target(suspect), &self.case.suspects[suspect].statements);
                let (edits, workspace) = (&self.edits, self.judge.workspace);
                let new_drawer = || {
                    let typed_edits = TypedEdits::new(&site).filter(|_| options.typed_edits);
                    let run_by_open = statements.iter().filter(|it| !it.tests.is_disjoint(&open));
                    let typed = run_by_open.flat_map(|it| {
                        typed_edits.iter().flat_map(|typed_edits| typed_edits.edits(it.offset, Breadth::Narrow))
                    });
                    Ok(edits.drawer(workspace, target)?.with(typed.collect()))
                };
                let repair = evolution.turn(suspect, &mut self.runner, limit, new_drawer)?;
                self.found.variants += evolution.variants - before;
                if let Some(patch) = repair {
                    self.examine(suspect, &[&patch], RunMode::Whole)?;
                    self.settle(&Tests::new())?;
                }
            }
            for (suspect, patch) in evolution.leaders() {
                self.examine(suspect, &[patch], RunMode::Whole)?;
            }
            if self.open == open {
                return self.settle(&self.jointly_mended());
            }
        }
        Ok(())
    }

    fn note_best_partial(&mut self) {
        let best = self.cover(|chosen, _| chosen.is_empty()).pop();
        self.found.partial = best.map(|candidate| self.describe(candidate));
    }

    fn site(&mut self, suspect: usize) -> Result<Site> {
        let Target { module, file, method, .. } = self.target(suspect);
        if !self.facts.contains_key(file.path()) {
            self.facts.insert(file.path(), Arc::new(evaluate::facts(self.judge.workspace, *module, file)?));
        }
        Ok(Site { file: file.clone(), method: method.clone(), facts: Some(self.facts[file.path()].clone()) })
    }
}
