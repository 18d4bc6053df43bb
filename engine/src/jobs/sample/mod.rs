//! The `sample` job: tests many patches, and counts how many compile and pass.

mod patches;
mod replay;
mod rows;
mod summary;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use itertools::Itertools;

use crate::edit::{Applied, Patch};
use crate::evaluate::{Evaluator, Isolation, Outcome, SetAside, Settings, Test, TestSet, Workspace};
use crate::options::{NewJvm, Options};
use crate::propose::subjects::{self, Subject};
use crate::run::{Finished, PAGE, Run};
use crate::{Error, Progress, Result};
use patches::{Patches, Source};
use rows::Rows;
use summary::Summary;

/// Patches go in rounds, after each of which the rows are written. A round's tests take about this long.
const ROUND: Duration = Duration::from_secs(2);
/// Compiling may make a round this many times longer, since smaller rounds would hardly compile faster.
const STRETCH: u32 = 4;
const LARGEST_ROUND: usize = 2000;
const FASTEST_GROWTH: f64 = 16.0;
const MOST_WORKLOADS: usize = 256;

/// A patch, after the position of its method among the subjects. There is none if the method offers no edit.
type Drawn = (usize, Option<Patch>);

/// A patch with all that is known about it.
struct TestedPatch<'a> {
    /// The method's position among the subjects.
    position: usize,
    subject: &'a Subject,
    patch: &'a Patch,
    applied: &'a Applied,
    tests: &'a [Test],
    /// A patch that cannot be applied has no outcome.
    outcome: Option<&'a Outcome>,
}

impl TestedPatch<'_> {
    fn compiled(&self) -> bool {
        self.outcome.is_some_and(Outcome::compiled)
    }

    fn is_no_op(&self) -> bool {
        self.outcome.is_none_or(|outcome| outcome.no_op)
    }
}

pub fn run(run: &Run) -> Result<Finished> {
    let started = Instant::now();
    let source = Source::chosen_by(run)?;
    let method_file = run.options.method_file.as_deref().map(crate::propose::method_file::read).transpose()?;
    let workspace = Workspace::open(&run.project, run.output.scratch(), run.host, run.cancel)?;
    let mut settings = settings(&run.options);
    let patterns = match &source {
        Source::File(replay) if method_file.is_none() && run.options.methods.is_empty() => {
            replay.methods(&workspace)?
        }
        _ => run.options.methods.clone(),
    };
    let (subjects, baseline) = subjects::choose(run, &workspace, &mut settings, method_file, &patterns)?;
    let set_aside = baseline.set_aside().to_vec();
    let journal = run.journal(&workspace)?;
    let mut patches = source.patches(&run.options, &workspace, &subjects)?;
    let mut sampling = Sampling {
        run,
        evaluator: Evaluator::new(&workspace, settings).journalled(&journal),
        drawn: 0,
        subjects: &subjects,
        test_sets: HashMap::new(),
        skipped: HashSet::new(),
        started,
        rows: Rows::create(run)?,
        summary: Summary::new(&subjects, set_aside, started.elapsed()),
    };
    // This result is marked incomplete, so until it is replaced it tells a merge that the run was killed.
    run.output.write_result(&sampling.summary)?;
    let tested = sampling.test_all(&mut patches);
    let mut summary = sampling.summary;
    summary.complete = tested.is_ok();
    summary.set_times(started.elapsed(), sampling.evaluator.stages());
    tested.and(run.output.write_result(&summary)).and(run.output.write(PAGE, summary.page()))?;
    summary.log(run.host);
    run.host.info(&format!("The rows are in {}", run.output.path(rows::FILE).display()));
    Ok(Finished::default())
}

fn settings(options: &Options) -> Settings {
    let measures_noise = options.repetitions.get() > 1 || options.new_jvm != NewJvm::Never || options.reference;
    Settings {
        fail_fast: options.fail_fast,
        repetitions: options.repetitions.get(),
        isolation: match options.new_jvm {
            NewJvm::Never => Isolation::Loader,
            NewJvm::Patch => Isolation::Patch,
            NewJvm::Repetition => Isolation::Repetition,
            NewJvm::Test => Isolation::Test,
        },
        reference: options.reference,
        reuse: options.reuse.unwrap_or(!measures_noise && options.patch_size > 0),
        in_bulk: true,
        keep_failing: options.failing_tests,
        ..Settings::of(options)
    }
}

struct Sampling<'a> {
    run: &'a Run<'a>,
    evaluator: Evaluator<'a>,
    subjects: &'a [Subject],
    /// How many patches all shards together have had.
    drawn: usize,
    /// Each subject's test set is made when it is first needed.
    test_sets: HashMap<usize, TestSet>,
    /// The subjects that turned out to offer no edit, or to have no test that can judge one.
    skipped: HashSet<usize>,
    started: Instant,
    rows: Rows,
    summary: Summary,
}

impl Sampling<'_> {
    fn test_all(&mut self, patches: &mut Patches) -> Result<()> {
        let (workers, shard) = (self.run.options.workers.get(), self.run.shard());
        let mut size = workers;
        while self.skipped.len() < self.subjects.len() {
            let wanted = (size * shard.count).min(patches.limit - self.drawn);
            let drawn: Vec<Drawn> = patches.drawn.by_ref().take(wanted).try_collect()?;
            if drawn.is_empty() {
                return Ok(());
            }
            let round = (self.drawn + 1..).zip(self.prepare(drawn)?).collect_vec();
            self.drawn += round.len();
            let (indices, round): (Vec<_>, Vec<_>) =
                round.into_iter().filter(|(index, _)| shard.holds(index - 1)).unzip();
            let (started, before) = (Instant::now(), self.evaluator.stages());
            self.test(&indices, &round)?;
            let testing = self.evaluator.stages().testing - before.testing;
            let growth = ROUND.div_duration_f64(testing.max(started.elapsed() / STRETCH)).min(FASTEST_GROWTH);
            size = ((size as f64 * growth) as usize).min(LARGEST_ROUND).max(workers);
            self.show_progress(
                patches.expected / shard.count as f64,
                round.last().map(|(subject, _)| &self.subjects[*subject]),
            );
        }
        Err(Error::Input("every method was skipped. Choose other `methods`, `edits` or `tests`.".into()))
    }

    /// Makes the missing test sets, and leaves out the patches that cannot be tested.
    fn prepare(&mut self, drawn: Vec<Drawn>) -> Result<Vec<(usize, Patch)>> {
        for (subject, _) in drawn.iter().filter(|(_, patch)| patch.is_none()) {
            self.skip(*subject, "it offers none of the chosen edits");
        }
        let wanted = drawn.iter().map(|it| it.0).unique().filter(|it| !self.skipped.contains(it)).collect_vec();
        if self.test_sets.len() > MOST_WORKLOADS {
            self.test_sets.retain(|subject, _| wanted.contains(subject));
        }
        let missing = wanted.into_iter().filter(|subject| !self.test_sets.contains_key(subject)).collect_vec();
        let methods = missing.iter().map(|&it| (&self.subjects[it].target, &self.subjects[it].tests[..])).collect_vec();
        for (subject, test_set) in missing.into_iter().zip(self.evaluator.test_sets(&methods)?) {
            for aside @ SetAside { test, reason } in test_set.set_aside() {
                if !self.summary.set_aside.iter().any(|known| known.test == *test) {
                    self.run.host.warn(&format!("Set aside: {test} {reason}."));
                    self.summary.set_aside.push(aside.clone());
                }
            }
            test_set.unusable().inspect(|why| self.skip(subject, why));
            self.test_sets.insert(subject, test_set);
        }
        let usable = drawn.into_iter().filter(|(subject, _)| !self.skipped.contains(subject));
        Ok(usable.filter_map(|(subject, patch)| Some((subject, patch?))).collect())
    }

    fn skip(&mut self, subject: usize, why: &str) {
        if self.skipped.insert(subject) {
            self.run.host.warn(&format!("Skipped {}: {why}.", self.subjects[subject].target));
        }
    }

    fn test(&mut self, indices: &[usize], round: &[(usize, Patch)]) -> Result<()> {
        let applied = round.iter().map(|(subject, patch)| patch.apply(&self.subjects[*subject].target.file));
        let applied = applied.collect_vec();
        let valid = round.iter().zip(&applied).filter(|(_, applied)| is_valid(applied));
        let trials = valid.map(|((subject, _), applied)| (&self.test_sets[subject], &applied.variant)).collect_vec();
        let mut outcomes = self.evaluator.evaluate_each(&trials)?.into_iter();
        for (&index, &(position, ref patch), applied) in itertools::izip!(indices, round, &applied) {
            let outcome = if is_valid(applied) { outcomes.next() } else { None };
            let (subject, tests) = (&self.subjects[position], self.test_sets[&position].tests());
            let tested = TestedPatch { position, subject, patch, applied, tests, outcome: outcome.as_deref() };
            self.summary.add(&tested);
            self.rows.write(index, &tested)?;
        }
        Ok(())
    }

    fn show_progress(&self, expected: f64, subject: Option<&Subject>) {
        let done = self.summary.all.patches as f64;
        let rate = done / (self.started.elapsed().as_secs_f64() - self.summary.start_up_seconds);
        self.run.host.progress(&Progress {
            phase: "sample",
            subject: subject.map(|subject| subject.target.to_string()),
            fraction: done / expected,
            variants_per_second: Some(rate),
            time_left: Duration::try_from_secs_f64((expected - done) / rate).ok(),
        });
    }
}

/// As in Gin, a patch that cannot be applied is neither compiled nor tested.
fn is_valid(applied: &Applied) -> bool {
    applied.effective.is_empty() || applied.effective.contains(&true)
}
