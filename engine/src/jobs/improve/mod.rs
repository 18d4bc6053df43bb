//! The `improve` job. `docs/improve.md` follows its steps.

mod asking;
mod counting;
mod finding;
mod fitness;
mod improver;
mod report;
mod rewriting;
mod searching;
mod subjects;
#[cfg(test)]
mod tests;

use std::time::Duration;

use crate::diagnose::Usage;
use crate::evaluate::{Baseline, Scope, Target};
use crate::judge::Judge;
use crate::propose::{Editable, Model};
use crate::rules::{Benchmarks, Production, Vetter};
use crate::run::{Finished, Run};
use crate::units::counted;
use crate::{Error, Result, generate};
use improver::Improver;
use searching::{Depth, Searcher};
use subjects::{Subject, Survey};

/// A suite counts as far longer than the budget once it has run this many times as long.
const SUITE_PATIENCE: u32 = 2;
const LEAST_SUITE_PATIENCE: Duration = Duration::from_secs(180);
/// No confirmation is quicker, so the budget bounds their number.
const QUICKEST_CONFIRMATION: Duration = Duration::from_secs(5);
/// The search of the hot methods leaves this long for each unused method that a rewrite matches, since a rewrite is
/// far likelier to pay. But it leaves no more than a share of what remains, so that they always have a turn.
const KEPT_FOR_A_REWRITE: Duration = Duration::from_secs(8);
const MOST_KEPT_FOR_REWRITES: f64 = 0.6;
/// A shorter suite spends its time on starting, whatever the project does.
const TELLING_SUITE_TIME: Duration = Duration::from_secs(10);
const LEAST_OWN_SHARE: f64 = 0.02;

pub fn run(run: &Run) -> Result<Finished> {
    let (options, model, mut session) = (&run.options, Model::of(run)?, run.session()?);
    session.settings.small_heap = true;
    for module in (0..run.project.modules.len()).filter(|_| options.generated_tests.is_some()) {
        if !session.workspace.main_class_names(module).is_empty() {
            session.workspace.make_room_for_tests(module, run.host)?;
        }
    }
    let (session, workspace) = (&session, &session.workspace);
    workspace.require_tests()?;

    // These come before any test runs, so that a bad option costs little.
    let editable = &Editable::of(run, workspace)?;
    let (production, benchmarks) = (Production::of(session)?, Benchmarks::of(session)?);
    let mut survey = Survey::preview(editable, production.as_ref())?;
    let searching = match options.evaluations {
        Some(count) if !options.is_given("budget") => counted(count.get(), "evaluation"),
        _ => format!("up to {}", humantime::format_duration(options.budget)),
    };
    run.host.info(&format!("This run takes {searching} for searching, and up to three runs of the tests."));
    if let Some(generator) = options.generated_tests {
        generate::add_tests(run, workspace, &survey.candidates()?, generator)?;
    }

    let Editable { named, rows, .. } = editable;
    let names_all_tests =
        options.methods.is_empty() && !rows.is_empty() && rows.iter().all(|row| !row.tests.is_empty());
    let baseline = session.baseline(Scope {
        named: names_all_tests.then(|| rows.iter().flat_map(|row| row.tests.clone()).collect()),
        reaching: named.clone(),
        patience: Some(LEAST_SUITE_PATIENCE.max(SUITE_PATIENCE * options.budget)),
        ..Scope::default()
    })?;
    require_coverage(&baseline, named)?;
    let untested = survey.hot_but_untested(&baseline);
    let journal = &run.journal(workspace)?;
    let mut judge = Judge::new(session, baseline, Some(journal));
    let usage = Usage::find(&mut judge, options.workload.as_deref())?;
    let subjects = judge.budget.aside(|| survey.subjects(&judge.baseline, &usage.hot_methods))?;
    let (minor, major): (Vec<&Subject>, Vec<&Subject>) = subjects.iter().partition(|subject| subject.is_minor);
    let of_them = if minor.is_empty() { String::new() } else { format!(", {} of them minor", minor.len()) };
    run.host.info(&format!("Targets: {}{of_them}.", counted(subjects.len(), "method")));

    judge.vetter = judge.budget.aside(|| Vetter::of(session, subjects.iter().map(|it| &it.target.file)))?;
    judge.benchmarks = benchmarks;
    let improver = &mut Improver::new(editable, judge, survey.skipped)?;
    (improver.facts.recording, improver.facts.hot_but_untested) = (production.clone(), untested);
    (improver.facts.usage, improver.facts.targets) = (usage, subjects.iter().map(Into::into).collect());
    improver.write()?;

    improver.record(&subjects)?;
    let affordable = improver.judge.budget.left().div_duration_f64(QUICKEST_CONFIRMATION).ceil() as usize;
    let searcher = &mut Searcher::new(improver, &subjects)?;
    let expected = subjects.iter().filter(|it| !it.rewrites.is_empty()).count() + searcher.most_proposals();
    let expected = expected + subjects.iter().filter(|it| it.is_searched && model.is_some()).count();
    improver.planned = journal.remember(&["confirmations"], || Ok(expected.min(affordable).max(1)))?;

    let (used, unused): (Vec<&Subject>, Vec<&Subject>) = subjects.iter().partition(|subject| subject.matters());
    let doubted = improver.try_rewrites(&used)?;
    let mut weighty = improver.look_again(doubted)?.into_iter();
    while improver.is_early()
        && let Some(subject) = weighty.next()
    {
        improver.try_on_grown_inputs(subject)?;
    }
    if let Some(model) = &model {
        improver.ask(model, &major)?;
    }
    let matched = unused.iter().filter(|subject| !subject.rewrites.is_empty()).count() as u32;
    let kept = (KEPT_FOR_A_REWRITE * matched).min(improver.judge.budget.left().mul_f64(MOST_KEPT_FOR_REWRITES));
    searcher.search(improver, &major, Depth::Likely, kept)?;
    let doubted = improver.try_rewrites(&unused)?;
    improver.look_again(doubted)?;
    weighty.try_for_each(|subject| improver.try_on_grown_inputs(subject))?;
    searcher.search(improver, &[&major[..], &minor].concat(), Depth::Likely, Duration::ZERO)?;
    searcher.propose_unchecked(improver)?;
    if !named.is_empty() || run.options.workload.is_some() || production.is_some() || !is_time_elsewhere(improver) {
        searcher.search(improver, if major.is_empty() { &minor } else { &major }, Depth::Full, Duration::ZERO)?;
        searcher.propose_unchecked(improver)?;
    }
    searcher.conclude(improver);
    improver.finish().map(|()| Finished::default())
}

/// Says so if the tests, such as those of an application in a framework, spend next to no time in the project's code.
fn is_time_elsewhere(Improver { run, judge, .. }: &Improver) -> bool {
    let (suite, own) = (judge.baseline.suite_time(), judge.baseline.samples().map(|sample| sample.nanos).sum());
    let share = Duration::from_nanos(own).div_duration_f64(suite);
    let is_elsewhere = suite >= TELLING_SUITE_TIME && share < LEAST_OWN_SHARE;
    if is_elsewhere {
        run.host.info(&format!(
            "The project's code, with all that it calls, takes {:.1}% of the tests' time. So the search stops early. \
             {} `workload` can name code that is more like real use.",
            100.0 * share,
            judge.baseline.libraries()
        ));
    }
    is_elsewhere
}

fn require_coverage(baseline: &Baseline, named: &[Target]) -> Result<()> {
    match named.first() {
        Some(first) if named.iter().all(|target| baseline.calls(&target.reference) == 0) => Err(Error::Input(format!(
            "no passing test reaches {first}{}, so no patch could be judged. Add a test that calls it, or set `generatedTests=gin`.",
            if named.len() > 1 { " or the other targets" } else { "" }
        ))),
        _ => Ok(()),
    }
}
