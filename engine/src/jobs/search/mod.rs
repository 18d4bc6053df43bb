//! The `search` job: any search on any objectives, with every step logged.

mod fitness;
mod objective;
mod report;
#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::edit::Family;
use crate::evaluate::{Watch, Watched};
use crate::isolate::isolate;
use crate::judge::{Judge, Policy, Proposal, Speed};
use crate::measure::Basis;
use crate::propose::drawing::Edits;
use crate::propose::method_file;
use crate::propose::subjects::{self, Subject};
use crate::run::{Finished, Run};
use crate::search::{Arena, Search};
use crate::{Error, Result};
use fitness::Costs;
use objective::Objective;
use report::{Findings, Searched, Steps};

pub fn run(run: &Run) -> Result<Finished> {
    let options = &run.options;
    let mut search = run.extensions.new_search(&options.search)?;
    let objectives = &Objective::parse_list(&options.objectives, run.extensions)?;
    let rows = options.method_file.as_deref().map(method_file::read).transpose()?;
    if rows.is_none() && options.methods.is_empty() {
        return Err(Error::Input("search needs targets. Name them with `methods` or `methodFile`.".into()));
    }
    let mut session = run.session()?;
    let keep_failing = objectives.iter().any(|objective| matches!(objective, Objective::Tests));
    (session.settings.keep_failing, session.settings.fail_fast) = (keep_failing, !keep_failing);
    let (subjects, baseline) =
        subjects::choose(run, &session.workspace, &mut session.settings, rows, &options.methods)?;

    let journal = &run.journal(&session.workspace)?;
    let mut found = Findings::new(objectives, baseline.set_aside().to_vec());
    let judge = Judge::new(&session, baseline, Some(journal));
    let mut searcher = Searcher { run, judge, objectives, steps: Steps::create(run, objectives)? };
    for (position, subject) in subjects.iter().enumerate().filter(|(position, _)| run.shard().holds(*position)) {
        // A count is shared out in advance, so that a method gets the same search in any shard.
        let total = searcher.judge.budget.evaluations_left;
        let evaluations = total / subjects.len() + usize::from(position < total % subjects.len());
        let time = searcher.judge.budget.left() / (subjects.len() - position).div_ceil(run.shard().count) as u32;
        let work = || searcher.search(&mut *search, (position, subject), evaluations, time);
        match isolate(run.host, &subject.target, work)?.unwrap_or_else(|failed| Err(failed.reason)) {
            Ok(searched) => found.methods.push(searched),
            Err(why) => found.skip(run, subject, why),
        }
        found.write(run)?;
    }
    if found.methods.is_empty() && !found.skipped.is_empty() {
        return Err(Error::Input("every method was skipped. Choose other `methods`, `objectives` or `tests`.".into()));
    }
    found.complete = true;
    found.write(run)?;
    found.conclude(run);
    Ok(Finished::default())
}

/// What the searches of all methods share.
struct Searcher<'a> {
    run: &'a Run<'a>,
    judge: Judge<'a>,
    objectives: &'a [Objective<'a>],
    steps: Steps,
}

impl Searcher<'_> {
    /// Or why the method cannot be searched.
    fn search(
        &mut self,
        search: &mut dyn Search,
        (position, subject): (usize, &Subject),
        evaluations: usize,
        time: Duration,
    ) -> Result<Result<Searched, String>> {
        let (options, target, preparing) = (&self.run.options, &subject.target, Instant::now());
        let test_set = self.judge.evaluator.test_set(target, &subject.tests)?;
        if let Some(why) = test_set.unusable() {
            return Ok(Err(why.to_owned()));
        }
        self.judge.record([target], Duration::MAX)?;
        if let (true, Basis::Nothing { reason }) = (self.is_timed(), &self.judge.recording(target).basis) {
            return Ok(Err(format!("it cannot be timed: {reason}")));
        }
        let test_set = test_set.watching(Watch { kind: Watched::Blocks, classes: Vec::new() });
        let drawer = Edits::chosen(self.run, Family::SEARCH_DEFAULT)?.drawer(self.judge.workspace, target)?;
        self.judge.budget.refund(preparing.elapsed());

        let population = options.population.get();
        let generations = options.generations.map_or(usize::MAX, |count| count.get().saturating_mul(population));
        let mut costs = Costs::new(self, &test_set, time);
        let Some(original) = costs.original()? else { return Ok(Err("its tests do not pass every time".into())) };
        costs.evaluations_left = evaluations.min(generations);
        let mut rng = ChaCha8Rng::seed_from_u64(options.seed);
        rng.set_stream(position as u64);
        let mut arena = Arena::new(original.clone(), &drawer, &mut costs, population, rng);
        search.run(&mut arena)?;
        let best = arena.best().clone();
        let variant = best.patch.apply(&target.file).variant;
        let mut searched = Searched::new(target, costs.tried, original, best, costs.front, costs.seen);
        // The judge says what a lower cost is worth. The budget is the search's alone.
        if !variant.is_unchanged() && !self.judge.session.settings.keep_failing {
            let speed = if self.objectives[0].is_timed() { Speed::NoLoss } else { Speed::Ignored };
            let (policy, judging) = (Policy { same_behaviour: true, speed, ..Policy::LENIENT }, Instant::now());
            searched
                .take_evidence(self.judge.judge(Proposal { changes: variant.into(), ..Proposal::default() }, policy)?);
            self.judge.budget.refund(judging.elapsed());
        }
        Ok(Ok(searched))
    }

    fn is_timed(&self) -> bool {
        self.objectives.iter().any(Objective::is_timed)
    }
}
