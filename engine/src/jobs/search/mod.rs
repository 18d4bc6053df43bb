//! The `search` job: any search on any objectives, with every step logged.

mod fitness;
mod objective;
mod report;
#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

use itertools::Itertools;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::behaviour::Checker;
use crate::budget::Budget;
use crate::edit::Family;
use crate::evaluate::{Evaluator, Journal, Settings, Watch, Watched, Workspace};
use crate::isolate::isolate;
use crate::measure::{self, Basis, Recording, Timer};
use crate::propose::drawing::Edits;
use crate::propose::method_file;
use crate::propose::subjects::{self, Subject};
use crate::run::{Finished, Run};
use crate::search::{Arena, Search};
use crate::{Error, Result};
use fitness::Judge;
use objective::Objective;
pub use report::{FRONT, STEPS};
use report::{Findings, Searched, Steps};

pub fn run(run: &Run) -> Result<Finished> {
    let options = &run.options;
    let mut search = run.extensions.new_search(&options.search)?;
    let objectives = &Objective::parse_list(&options.objectives, run.extensions)?;
    let rows = options.method_file.as_deref().map(method_file::read).transpose()?;
    if rows.is_none() && options.methods.is_empty() {
        return Err(Error::Input("search needs targets. Name them with `methods` or `methodFile`.".into()));
    }
    let workspace = &Workspace::open(&run.project, run.output.scratch(), run.host, run.cancel)?;
    let keep_failing = objectives.iter().any(|objective| matches!(objective, Objective::Tests));
    let mut settings = Settings { keep_failing, fail_fast: !keep_failing, ..run.settings() };
    let (subjects, set_aside) = subjects::choose(run, workspace, &mut settings, rows, &options.methods)?;
    let journal = &run.journal(workspace)?;

    let mut lab = Lab {
        run,
        workspace,
        journal,
        objectives,
        evaluator: Evaluator::new(workspace, settings).journalled(journal),
        timer: Timer::new(workspace),
        steps: Steps::create(run, objectives)?,
        budget: Budget::start(options),
    };
    let mut found = Findings::new(objectives, set_aside);
    for (position, subject) in subjects.iter().enumerate().filter(|(position, _)| run.shard().holds(*position)) {
        // A count is shared out in advance, so that a method gets the same search in any shard.
        let total = lab.budget.evaluations_left;
        let evaluations = total / subjects.len() + usize::from(position < total % subjects.len());
        let time = lab.budget.left() / (subjects.len() - position).div_ceil(run.shard().count) as u32;
        let work = || lab.search(&mut *search, (position, subject), evaluations, time);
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
struct Lab<'a> {
    run: &'a Run<'a>,
    workspace: &'a Workspace,
    journal: &'a Journal,
    objectives: &'a [Objective<'a>],
    evaluator: Evaluator<'a>,
    timer: Timer<'a>,
    steps: Steps,
    budget: Budget,
}

impl Lab<'_> {
    /// Or why the method cannot be searched.
    fn search(
        &mut self,
        search: &mut dyn Search,
        (position, subject): (usize, &Subject),
        evaluations: usize,
        time: Duration,
    ) -> Result<Result<Searched, String>> {
        let (options, target, preparing) = (&self.run.options, &subject.target, Instant::now());
        let workload = self.evaluator.workload(target, &subject.tests)?;
        if let Some(why) = workload.unusable() {
            return Ok(Err(why.to_owned()));
        }
        let passing = workload.original().iter().filter(|it| it.passed()).map(|it| it.test.clone()).collect_vec();
        let recording = measure::record(self.workspace, target, &passing)?;
        if let (true, Basis::Nothing { reason }) = (self.is_timed(), &recording.basis) {
            return Ok(Err(format!("it cannot be timed: {reason}")));
        }
        let workload = workload.watching(Watch { kind: Watched::Blocks, classes: Vec::new() });
        let drawer = Edits::chosen(self.run, Family::SEARCH_DEFAULT)?.drawer(self.workspace, target)?;
        self.budget.refund(preparing.elapsed());

        let population = options.population.get();
        let generations = options.generations.map_or(usize::MAX, |count| count.get().saturating_mul(population));
        let mut judge = Judge::new(self, subject, &workload, &recording, time);
        let Some(original) = judge.original()? else { return Ok(Err("its tests do not pass every time".into())) };
        judge.evaluations_left = evaluations.min(generations);
        let mut rng = ChaCha8Rng::seed_from_u64(options.seed);
        rng.set_stream(position as u64);
        let mut arena = Arena::new(original.clone(), &drawer, &mut judge, population, rng);
        search.run(&mut arena)?;
        let best = arena.best().clone();
        let mut searched = Searched::new(target, judge.tried, original, best, judge.front, judge.seen);

        let checking = Instant::now();
        self.check(&mut searched, &recording)?;
        self.budget.refund(checking.elapsed());
        Ok(Ok(searched))
    }

    /// The best patch gets the checks that `improve` makes, which say what a lower cost is worth.
    fn check(&mut self, searched: &mut Searched, recording: &Recording) -> Result<()> {
        let (workspace, target, options) = (self.workspace, &recording.target, &self.run.options);
        let variant = searched.patch.apply(&target.file).variant;
        if variant.is_unchanged() || self.evaluator.settings().keep_failing {
            return Ok(());
        }
        let Ok(classes) = workspace.compile(&variant)? else { return Ok(()) };
        let text = &searched.best.patch;
        let check = || {
            Checker::new(workspace, options.workers.get()).check(
                target,
                recording,
                &variant,
                &classes,
                false,
                options.seed,
            )
        };
        searched.behaviour = Some(self.journal.remember(&["behaviour", text], check)?);
        if self.objectives[0].is_timed() {
            self.evaluator.rest();
            self.timer = Timer::new(workspace);
            let confirm = || measure::confirm(workspace, recording, &classes, 1);
            searched.confirmation = Some(self.journal.remember(&["confirmation", text], confirm)?);
        }
        Ok(())
    }

    fn is_timed(&self) -> bool {
        self.objectives.iter().any(Objective::is_timed)
    }
}
