//! Typed edits at the suspicious statements, and then genetic programming, until no test fails or the budget ends.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::candidate::Candidate;
use super::combining::Attempt;
use super::findings::Findings;
use super::hints::Hints;
use super::queue::{Queue, Step};
use crate::edit::{Breadth, Hint, Site, TypedEdits};
use crate::evaluate::{self, Status, Target};
use crate::judge::Judge;
use crate::propose::Model;
use crate::propose::drawing::Edits;
use crate::repair::{
    Case, CaseRunner, DONOR_EDITS, DistanceModel, Evolution, Guide, Limit, RunMode, TestOutcomes, Tests, size,
};
use crate::run::Run;
use crate::source::Facts;
use crate::{Progress, Result};

/// Of the budget, what typed edits may take before genetic programming has its turn.
const TYPED_SHARE: f64 = 0.8;
/// Of the budget, what each way of combining edits may take.
const COMBINING_SHARE: f64 = 0.15;
const BATCH_PER_WORKER: usize = 96;
const BATCH_TIME: Duration = Duration::from_secs(2);
/// A statement that is at least this suspicious, relative to a fix's own, may hold a better fix.
const RIVALRY: f64 = 0.7;
const MOST_RIVAL_STEPS: usize = 60;
/// A second test may take so many steps, or so many times those of the first, since it runs on every edit.
const SECOND_PROBE_STEPS: i64 = 200_000;
const SECOND_PROBE_MULTIPLE: i64 = 10;
const MOST_PATIENT_RUNS: usize = 24;

pub struct Search<'a> {
    pub run: &'a Run<'a>,
    pub case: &'a Case,
    pub runner: CaseRunner<'a>,
    pub judge: Judge<'a>,
    pub found: Findings,
    /// The failing tests that have no fix yet.
    pub open: Tests,
    /// Each mends some failing tests, and breaks no passing one that the search runs.
    pub candidates: Vec<Candidate>,
    pub attempts: Vec<Attempt>,
    queue: Queue<'a>,
    /// Patches that may only have needed more steps, with the failing tests that they passed.
    slow: Vec<Candidate>,
    edits: Edits<'a>,
    hints: &'a Hints,
    facts: HashMap<&'a str, Arc<Facts>>,
}

impl<'a> Search<'a> {
    pub fn new(
        run: &'a Run<'a>,
        judge: Judge<'a>,
        (case, hints): (&'a Case, &'a Hints),
        runner: CaseRunner<'a>,
        found: Findings,
    ) -> Result<Search<'a>> {
        let (edits, open) = (Edits::chosen(run, DONOR_EDITS)?, case.failing());
        let (candidates, attempts, slow, facts) = Default::default();
        Ok(Search {
            run,
            case,
            runner,
            judge,
            found,
            open,
            candidates,
            attempts,
            queue: Queue::new(case, hints),
            slow,
            edits,
            hints,
            facts,
        })
    }

    pub fn run(mut self, model: Option<&Model>) -> Result<Findings> {
        model.into_iter().try_for_each(|model| self.ask(model))?;
        if self.run.options.typed_edits {
            self.try_typed(TYPED_SHARE)?;
        }
        self.evolve()?;
        if self.run.options.typed_edits {
            self.try_typed(1.0)?;
        }
        self.note_best_partial();
        self.deliver()?;
        self.write_answers()?;
        self.found.test_evaluations = self.runner.test_evaluations;
        Ok(self.found)
    }

    pub fn target(&self, suspect: usize) -> &'a Target {
        &self.case.suspects[suspect].target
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
    pub fn spent(&self) -> f64 {
        self.judge.budget.fraction_spent().max(self.found.variants as f64 / self.judge.budget.evaluations_left as f64)
    }

    fn variants_left(&self) -> usize {
        self.judge.budget.evaluations_left.saturating_sub(self.found.variants)
    }

    /// A fix that only deletes waits for a better one.
    pub fn lead(&self) -> Option<Candidate> {
        self.candidates.iter().find(|it| self.is_fix(it, &Tests::new()) && !it.deletes()).cloned()
    }

    fn try_typed(&mut self, share: f64) -> Result<()> {
        let mut last_breadth = Breadth::Narrow;
        self.queue.aim_at(&self.open);
        while let Some(&Step { suspect, breadth, .. }) = self.queue.peek().filter(|_| self.spent() < share) {
            if breadth > last_breadth {
                last_breadth = breadth;
                self.prepare_for(breadth, share)?;
            } else {
                let is_alike = |step: &Step| step.suspect == suspect && step.breadth == breadth;
                let count = if breadth == Breadth::Narrow { 4 } else { 1 };
                let steps = std::iter::from_fn(|| self.queue.pop_if(is_alike)).take(count).collect_vec();
                self.try_steps(&steps)?;
                let Some(lead) = self.lead() else { continue };
                self.try_rivals(&lead, breadth)?;
                self.settle(&Tests::new())?;
            }
            self.queue.aim_at(&self.open);
        }
        self.settle(&Tests::new())?;
        self.be_patient(0)?;
        self.merge_partials()?;
        self.settle(&self.jointly_mended())
    }

    /// Before broader edits come the likeliest slow fixes, narrow edits in company, and faults whose tests cross each
    /// other's methods.
    fn prepare_for(&mut self, breadth: Breadth, share: f64) -> Result<()> {
        self.be_patient(1)?;
        let share = share.min(self.spent() + COMBINING_SHARE);
        match breadth {
            _ if self.lead().is_some() => {}
            Breadth::Wide => self.pair_edits(share)?,
            _ => self.repeat_edits(share)?,
        }
        if let Some(lead) = self.lead() {
            self.try_rivals(&lead, Breadth::Narrow)?;
        } else if breadth < Breadth::Wide && self.candidates.iter().any(|it| self.is_fix(it, &Tests::new())) {
            return Ok(());
        }
        self.settle(&self.jointly_mended())
    }

    /// So that there is a choice, tries the edits that are as narrow as a fix, at places about as suspicious.
    fn try_rivals(&mut self, lead: &Candidate, breadth: Breadth) -> Result<()> {
        // With other faults open, their turn at these statements must not be lost.
        let most = if lead.mended.is_superset(&self.open) { MOST_RIVAL_STEPS } else { usize::MAX };
        let mut rivals = self.queue.extract(most, self.may_rival(lead, breadth));
        // What mends only some of the tests may treat a symptom of one fault that they all run. These steps keep their
        // turn, since they may also hold the fix of the other tests alone.
        let is_shared = |step: &Step| step.breadth == Breadth::Narrow && step.statement.tests.is_superset(&self.open);
        rivals.extend(self.queue.ahead().filter(|it| most == usize::MAX && is_shared(it)).take(MOST_RIVAL_STEPS));
        let rivals = rivals.into_iter().sorted_by_key(|step| step.suspect != lead.suspect).collect_vec();
        rivals.chunk_by(|one, other| one.suspect == other.suspect).try_for_each(|steps| self.try_steps(steps))
    }

    fn may_rival(&self, fix: &Candidate, breadth: Breadth) -> impl Fn(&Step) -> bool + use<'a> {
        let (case, tests) = (self.case, &fix.mended & &self.open);
        let bar = RIVALRY * case.suspicion(&fix.impact(case), &tests).ochiai;
        move |step| {
            let ours = &step.statement.tests;
            step.breadth <= breadth && ours.is_superset(&tests) && case.suspicion(ours, &tests).ochiai >= bar
        }
    }

    /// Whether every narrow edit that could rival a fix has had its turn.
    pub fn has_searched_around(&self, fix: &Candidate) -> bool {
        let may_rival = self.may_rival(fix, Breadth::Narrow);
        !self.queue.ahead().any(|step| may_rival(&step))
    }

    /// The steps are of one suspect.
    fn try_steps(&mut self, steps: &[Step]) -> Result<()> {
        let Some(suspect) = steps.first().map(|step| step.suspect).filter(|_| self.spent() < 1.0) else {
            return Ok(());
        };
        let site = self.site(suspect)?;
        let Some(typed_edits) = TypedEdits::new(&site).map(|it| it.hinted(self.hints(suspect))) else { return Ok(()) };
        let probes = steps.iter().map(|step| self.probes(step)).collect_vec();
        let trials = steps.iter().zip(&probes).flat_map(|(step, probes)| {
            let edits = typed_edits.edits(step.statement.offset, step.breadth);
            edits.into_iter().map(move |edit| (Candidate::new(suspect, edit.into()), probes))
        });
        self.probe(&trials.collect_vec(), 1.0)
    }

    /// What the open tests of a method say, which often holds the very character or text that a fix needs.
    fn hints(&self, suspect: usize) -> Vec<Hint> {
        let open = &self.case.suspects[suspect].tests & &self.open;
        open.iter().filter_map(|&test| self.hints.by_test.get(&self.case.tests[test].test)).cloned().collect()
    }

    /// Runs each candidate on its few failing tests, and examines those that pass one, up to a share of the budget.
    pub fn probe(&mut self, trials: &[(Candidate, &Tests)], share: f64) -> Result<()> {
        let nanos = trials.iter().flat_map(|it| it.1).map(|&test| self.case.tests[test].nanos).max().unwrap_or(0);
        let fitting = (BATCH_TIME.as_nanos() / u128::from(nanos.unsigned_abs()).max(1)) as usize;
        let size = fitting.clamp(1, BATCH_PER_WORKER) * self.run.options.workers.get();
        for batch in trials.chunk_by(|one, other| one.0.suspect == other.0.suspect).flat_map(|it| it.chunks(size)) {
            if self.spent() >= share {
                break;
            }
            self.show("typed edits", batch[0].0.suspect);
            let batch = batch.iter().take(self.variants_left()).map(|(it, tests)| (it, *tests)).collect_vec();
            self.found.variants += batch.len();
            let mut promising = Vec::new();
            for (&(candidate, probes), outcomes) in batch.iter().zip(self.test(RunMode::Whole, &batch)?) {
                if !outcomes.passed().is_empty() {
                    promising.push(candidate);
                } else if outcomes.0.is_empty() {
                    continue;
                } else if outcomes.with(Status::TimedOut).len() == outcomes.0.len() {
                    self.slow.push(candidate.clone());
                }
                if let [edit] = &candidate.edits[..]
                    && edit.1.is_repeatable()
                {
                    let advances = outcomes.0.iter().any(|it| it.advances);
                    self.attempts.push(Attempt { edit: edit.clone(), probes: probes.clone(), advances });
                }
            }
            self.examine(&promising, RunMode::Whole)?;
        }
        Ok(())
    }

    /// A candidate that does not compile has no outcomes.
    pub fn test(&mut self, mode: RunMode, trials: &[(&Candidate, &Tests)]) -> Result<Vec<TestOutcomes>> {
        let mut outcomes = Vec::new();
        for trials in trials.chunk_by(|one, other| one.0.suspect == other.0.suspect) {
            let variants = trials.iter().map(|&(it, tests)| (it.variant(self.case), tests)).collect_vec();
            outcomes.extend(self.runner.run_variants(trials[0].0.suspect, mode, &variants)?);
        }
        Ok(outcomes.into_iter().map(Option::unwrap_or_default).collect())
    }

    pub fn passes(&mut self, candidate: &Candidate, mode: RunMode, tests: &Tests) -> Result<bool> {
        Ok(tests.is_empty() || self.test(mode, &[(candidate, tests)])?[0].pass(tests))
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
        let most_steps = SECOND_PROBE_STEPS.max(SECOND_PROBE_MULTIPLE * self.case.tests[cheapest].steps);
        let others = others.filter(|&test| self.case.tests[test].steps <= most_steps);
        let unlike = others.min_by_key(|&test| Reverse((&ours - &lines(test)).len()));
        std::iter::once(cheapest).chain(unlike).collect()
    }

    /// Runs all the failing tests of each candidate's method, and then the passing ones.
    pub fn examine(&mut self, candidates: &[&Candidate], mode: RunMode) -> Result<()> {
        let case = self.case;
        let failing = candidates.iter().map(|it| case.failing_in(it.suspect));
        let failing =
            failing.map(|tests| if mode == RunMode::Patient { &tests & &self.open } else { tests }).collect_vec();
        let outcomes = self.test(mode, &candidates.iter().copied().zip(&failing).collect_vec())?;
        let mending = itertools::izip!(candidates, &failing, outcomes).filter(|it| !it.2.passed().is_empty());
        let mending = mending.map(|(&it, failing, outcomes)| (it, failing, outcomes, it.passing(case))).collect_vec();
        let trials = mending.iter().filter(|it| !it.3.is_empty()).map(|it| (it.0, &it.3)).collect_vec();
        let mut kept = self.test(RunMode::FailFast, &trials)?.into_iter();
        for (candidate, failing, outcomes, passing) in mending {
            if passing.is_empty() || kept.next().is_some_and(|kept| kept.pass(&passing)) {
                let candidate = Candidate { mended: outcomes.passed(), ..candidate.clone() };
                let timed_out = outcomes.with(Status::TimedOut);
                if mode != RunMode::Patient && !timed_out.is_empty() && &timed_out | &candidate.mended == *failing {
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
        for candidate in self.slow.drain(..count).collect_vec() {
            let tests = &self.case.suspects[candidate.suspect].tests;
            if !self.judge.budget.left().is_zero() && !tests.is_disjoint(&self.open) {
                self.examine(&[&candidate], RunMode::Patient)?;
            }
        }
        Ok(())
    }

    /// Few candidates that between them mend the most open tests.
    pub fn cover(&self, may_join: impl Fn(&[&Candidate], &Candidate) -> bool) -> Vec<&Candidate> {
        let (mut chosen, mut left) = (Vec::new(), self.open.clone());
        loop {
            let useful = self.candidates.iter().filter(|it| !it.mended.is_disjoint(&left) && may_join(&chosen, it));
            let Some(best) = useful.min_by_key(|it| self.demerit(it, &left)) else { return chosen };
            left = &left - &best.mended;
            chosen.push(best);
        }
    }

    fn demerit(&self, candidate: &Candidate, open: &Tests) -> impl Ord + use<> {
        (Reverse((&candidate.mended & open).len()), candidate.deletes(), size(&candidate.variant(self.case)))
    }

    /// The tests that patches to different methods mend, if between them they mend all that reach those methods.
    fn jointly_mended(&self) -> Tests {
        let chosen = self.cover(|chosen, next| chosen.iter().all(|it| it.suspect != next.suspect));
        let mended = chosen.iter().flat_map(|it| it.mended.clone()).collect();
        if chosen.iter().all(|it| self.is_fix(it, &mended)) { mended } else { Tests::new() }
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
                    self.examine(&[&Candidate::new(suspect, patch)], RunMode::Whole)?;
                    self.settle(&Tests::new())?;
                }
            }
            for (suspect, patch) in evolution.leaders() {
                self.examine(&[&Candidate::new(suspect, patch.clone())], RunMode::Whole)?;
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
