//! The `simplify` job. `docs/simplify.md` follows its steps.

mod deliver;
mod finding;
mod halving;
mod judge;
mod page;
mod reflection;
mod report;
mod scope;
mod screen;
mod suggesting;
mod survey;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use itertools::Itertools;

use crate::Result;
use crate::behaviour::Checker;
use crate::budget::Budget;
use crate::evaluate::{self, Baseline, Evaluator, TestFilter, Workspace};
use crate::jobs::improve;
use crate::rules::{Refusals, Vetter};
use crate::run::{Finished, Run};
use crate::units::counted;
use finding::{Findings, Verdict};
use judge::Judge;
use scope::Scope;

pub fn run(run: &Run) -> Result<Finished> {
    let options = &run.options;
    let tests = options.tests.as_deref().map(TestFilter::parse).transpose()?;
    let client = improve::client(run)?;
    let refusals = Refusals::read(&run.project.root, options.refused.as_deref())?;
    let workspace = &Workspace::open(&run.project, run.output.scratch(), run.host, run.cancel)?;
    workspace.require_tests()?;
    let scope = &Scope::read(run, workspace, refusals)?;
    let journal = &run.journal(workspace)?;
    let mut budget = Budget::start(options);

    let mut found = survey::survey(run, workspace, scope, &budget)?;
    let places = found.with(Verdict::Pending).map(|finding| finding.places.len()).sum();
    run.host.info(&format!("Simplifications match {}.", counted(places, "place")));
    report::write(run, &mut found, scope)?;
    if places > 0 || client.is_some() {
        let settings = run.settings();
        let tests = evaluate::Scope { tests, reaching: scope.named.clone(), ..evaluate::Scope::default() };
        let mut baseline = budget.aside(|| Baseline::take(workspace, &tests, &settings, run.host))?;
        if let Some(client) = &client {
            found.findings.extend(suggesting::suggest(run, workspace, scope, &baseline, client, &budget)?);
        }
        let vetter = budget.aside(|| vetter(run, workspace, &found))?;
        let evaluator = &mut Evaluator::new(workspace, settings).journalled(journal);
        let checker = Checker::new(workspace, evaluator.settings().workers).merging_copies();
        let (vetter, recordings) = (vetter.as_ref(), HashMap::new());
        let mut judge =
            Judge { run, workspace, journal, vetter, baseline: &mut baseline, evaluator, checker, recordings };
        judge.judge_all(&mut found, scope, budget)?;
        let all = deliver::deliver(&mut judge, &mut found)?;
        found.set_aside = baseline.set_aside().to_vec();
        report::write_all(run, &found, &all)?;
    }
    found.complete = true;
    report::write(run, &mut found, scope)?;
    report::conclude(run, &found);
    Ok(Finished::default())
}

fn vetter<'a>(run: &'a Run, workspace: &'a Workspace, found: &Findings) -> Result<Option<Vetter<'a>>> {
    let files = found.with(Verdict::Pending).map(|it| it.source.clone()).unique_by(|it| it.path().to_owned());
    let files = files.collect_vec();
    let command = run.options.vet_command.as_deref().filter(|_| !files.is_empty());
    command.map(|command| Vetter::new(workspace, command, &files)).transpose()
}
