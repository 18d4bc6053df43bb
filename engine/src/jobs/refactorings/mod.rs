//! The `refactorings` job: where do refactoring engines break code? See `docs/refactorings.md`.

mod engines;
mod examiner;
mod plan;
mod program;
mod reduce;
mod report;
mod results;
mod search;
mod seeds;
mod symptoms;
#[cfg(all(test, unix))]
mod tests;

use std::iter;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use itertools::Itertools;

use crate::budget::Budget;
use crate::evaluate::{Baseline, Scope, parallel};
use crate::options::names;
use crate::propose::Model;
use crate::run::{Finished, Run};
use crate::session::Session;
use crate::{Error, Level, Progress, Result};
use engines::Engine;
use examiner::{Bench, Examiner};
use program::Base;
use results::{Group, Results};
use search::Search;
use symptoms::Fault;

/// The rest of the budget is for cutting the findings down.
const SHARE_FOR_SEARCH: f64 = 0.7;

pub fn run(run: &Run) -> Result<Finished> {
    let has_sources = run.project.modules.iter().any(|it| !it.main.roots.is_empty());
    let (session, side) =
        (has_sources.then(|| run.session()).transpose()?, run.side_workspace("seeds", iter::empty())?);
    let modules =
        session.iter().flat_map(|it| (0..run.project.modules.len()).map(|module| Base::of(&it.workspace, module)));
    let mut bases: Vec<Base> = modules.filter_ok(Base::is_project).try_collect()?;
    let (project_files, mut seeds) = (bases.iter().map(|it| it.programs.len()).sum(), Base::of(&side, 0)?);
    let engines = &start_engines(run, seeds.release)?;
    if run.options.seeds.is_some() || bases.is_empty() {
        seeds.programs = seeds::read(run, &seeds)?;
        bases.push(seeds);
    }
    let baseline = &session.as_ref().map_or(Ok(Baseline::default()), baseline)?;
    let benches =
        bases.iter().map(|base| Bench { run, engines, base, baseline, scripts: Mutex::default() }).collect_vec();

    let results = Mutex::new(Results::new(Budget::start(&run.options), project_files));
    search(run, &benches, &results)?;
    let mut results = results.into_inner().expect("no holder panics");
    results.write(run, engines)?;
    cut_down(&benches, &mut results)?;
    results.merge_alike();
    results.write(run, engines)?;
    recheck(&benches, &mut results)?;
    results.write(run, engines)?;
    report::log(run, &report::summary(&results, engines));
    Ok(Finished::default())
}

fn start_engines(run: &Run, jdk: u32) -> Result<Vec<Engine>> {
    let mut engines = Engine::all(run, jdk)?;
    run.host.progress(&Progress { phase: "starting the engines", ..Progress::default() });
    let offers = parallel::map(&mut vec![(); run.options.workers.get()], &engines, |(), engine| engine.list(run))?;
    let wanted = run.options.refactorings.iter().flat_map(|it| names(it)).map(str::to_lowercase).collect_vec();
    let recipes = run.options.recipes.iter().flat_map(|it| names(it)).collect_vec();
    let is_named = |offer: &str, name: &str| offer.eq_ignore_ascii_case(name) || offer.ends_with(&format!(".{name}"));
    let all = offers.concat();
    if let Some(name) =
        wanted.iter().map(|it| &**it).chain(recipes).find(|name| !all.iter().any(|it| is_named(it, name)))
    {
        let nearest = all.iter().min_by_key(|it| strsim::levenshtein(it.rsplit('.').next().unwrap_or_default(), name));
        let hint = nearest.map(|it| format!(" Did you mean `{it}`?")).unwrap_or_default();
        return Err(Error::Input(format!("no engine has the refactoring or recipe `{name}`.{hint}")));
    }
    for (engine, offers) in engines.iter_mut().zip(offers) {
        let has_recipes = engine.name.starts_with("openrewrite");
        engine.offers = offers
            .into_iter()
            .filter(|it| has_recipes || wanted.is_empty() || wanted.contains(&it.to_lowercase()))
            .collect();
    }
    if all.is_empty() {
        return Err(Error::Input("no engine has anything to try. Name one in `engines`.".into()));
    }
    Ok(engines)
}

/// Tests only give the comparison its first inputs, so it can do without them.
fn baseline(session: &Session) -> Result<Baseline> {
    match session.workspace.require_tests().and_then(|()| session.baseline(Scope::default())) {
        Err(Error::Input(_)) => {
            session.host.info("The project has no passing test, so all inputs are generated.");
            Ok(Baseline::default())
        }
        taken => taken,
    }
}

/// Each base gets a share of what is left, by the number of its programs.
fn search(run: &Run, benches: &[Bench], results: &Mutex<Results>) -> Result<()> {
    let (plan, model) = (&Mutex::default(), Model::of(run)?);
    let budget = Budget::start(&run.options);
    let end = Instant::now() + budget.total().mul_f64(SHARE_FOR_SEARCH);
    for (number, bench) in benches.iter().enumerate() {
        let programs = |benches: &[Bench]| benches.iter().map(|it| it.base.programs.len()).sum::<usize>() as f64;
        let share = programs(&benches[number..=number]) / programs(&benches[number..]);
        let tried = {
            let mut results = results.lock().expect("no holder panics");
            results.base = number;
            results.tried()
        };
        let most_tried =
            tried.saturating_add((budget.evaluations_left.saturating_sub(tried) as f64 * share).ceil() as usize);
        let end = Instant::now() + end.saturating_duration_since(Instant::now()).mul_f64(share);
        Search { bench, plan, results, model: model.as_ref(), end, most_tried }.run()?;
    }
    model.inspect(Model::account);
    Ok(())
}

fn cut_down(benches: &[Bench], results: &mut Results) -> Result<()> {
    let (end, left) = (Instant::now() + results.budget.left(), AtomicUsize::new(results.groups.len()));
    revise(benches, results, "cutting the findings down", |examiner, group| {
        let share = examiner.bench.run.options.workers.get() as f64 / left.fetch_sub(1, Ordering::Relaxed) as f64;
        let end = Instant::now() + end.saturating_duration_since(Instant::now()).mul_f64(share.min(1.0));
        Ok(Some(Group { example: examiner.reduce(group.example.clone(), end)?, ..*group }))
    })
}

/// A fault that a new process does not repeat came of earlier requests, or of a busy machine.
fn recheck(benches: &[Bench], results: &mut Results) -> Result<()> {
    benches[0].engines.iter().for_each(Engine::stop);
    revise(benches, results, "checking the findings again", |examiner, group| {
        let again = examiner.repeat(&group.example, &group.example.case)?;
        if again.is_none() {
            let Fault { case, account, .. } = &group.example;
            let message = format!("Dropped, since it did not recur: {}: {account:.200}", case.selection.refactoring);
            examiner.bench.run.host.log(Level::Debug, &message);
        }
        Ok(again.map(|example| Group { example, is_rechecked: true, ..*group }))
    })
}

fn revise(
    benches: &[Bench],
    results: &mut Results,
    phase: &'static str,
    revised: impl Fn(&mut Examiner, &Group) -> Result<Option<Group>> + Sync,
) -> Result<()> {
    let mut kept = Vec::new();
    for (number, bench) in benches.iter().enumerate() {
        let groups = results.groups.values().enumerate().filter(|(_, it)| it.base == number).collect_vec();
        let mut examiners = (0..bench.run.options.workers.get()).map(|slot| Examiner::new(bench, slot)).collect_vec();
        kept.extend(parallel::map(&mut examiners, &groups, |examiner, &(position, group)| {
            let (subject, fraction) =
                (Some(group.example.case.selection.refactoring.clone()), position as f64 / results.groups.len() as f64);
            bench.run.host.progress(&Progress { phase, subject, fraction, ..Progress::default() });
            revised(examiner, group)
        })?);
    }
    results.groups = kept.into_iter().flatten().map(|it| (it.example.cause.clone(), it)).collect();
    Ok(())
}
