//! The `improve` job. `docs/improve.md` follows its steps.

mod finding;
mod fitness;
mod improver;
mod report;
mod rewriting;
mod searching;
mod subjects;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::time::Duration;

use itertools::Itertools;

use crate::evaluate::{Baseline, Scope, Target};
use crate::judge::Judge;
use crate::propose::{Editable, Model};
use crate::rules::{Benchmarks, Production, Vetter};
use crate::run::{Finished, Run};
use crate::units::counted;
use crate::{Error, Result, generate};
use improver::Improver;
use rewriting::Candidate;
use subjects::Survey;

/// A suite counts as far longer than the budget once it has run this many times as long.
const SUITE_PATIENCE: u32 = 2;
const LEAST_SUITE_PATIENCE: Duration = Duration::from_secs(180);
/// Confirmations set aside for what the search finds, and as many for second looks at rewrites.
const SEARCH_CONFIRMATIONS: usize = 3;
/// No confirmation is quicker, so the budget bounds their number.
const QUICKEST_CONFIRMATION: Duration = Duration::from_secs(5);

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
    let subjects = survey.subjects(&baseline)?;
    run.host.info(&format!("Targets: {}.", counted(subjects.len(), "method")));

    let untested = survey.hot_but_untested(&baseline);
    let vetter = Vetter::of(session, subjects.iter().map(|subject| &subject.target.file))?;
    let journal = &run.journal(workspace)?;
    let mut judge = Judge::new(session, baseline, Some(journal));
    (judge.vetter, judge.benchmarks) = (vetter, benchmarks);
    let improver = &mut Improver::new(editable, judge, survey.skipped)?;
    (improver.facts.recording, improver.facts.hot_but_untested) = (production.clone(), untested);
    improver.write()?;

    improver.record(&subjects)?;
    let (mut candidates, doubted) = improver.screen_rewrites(&subjects)?;
    if let Some(model) = &model {
        candidates.extend(improver.ask(model, &subjects)?);
    }
    let affordable = improver.judge.budget.left().div_duration_f64(QUICKEST_CONFIRMATION).ceil() as usize;
    let expected = candidates.len() + doubted.len().min(SEARCH_CONFIRMATIONS) + SEARCH_CONFIRMATIONS;
    improver.planned = journal.remember(&["confirmations"], || Ok(expected.min(affordable).max(1)))?;
    let mut accepted = HashMap::new();
    for candidate in candidates.into_iter().sorted_by(Candidate::best_first) {
        accepted.extend(improver.confirm(candidate)?);
    }
    for doubt in doubted {
        if let Some(candidate) = improver.look_again(doubt)? {
            accepted.extend(improver.confirm(candidate)?);
        }
    }
    improver.search(&subjects, &accepted)?;
    improver.finish().map(|()| Finished::default())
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
