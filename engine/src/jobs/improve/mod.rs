//! The `improve` job. `docs/improve.md` follows its steps.

mod confirming;
mod deliver;
mod finding;
mod fitness;
mod gaps;
mod lab;
mod page;
mod project_rules;
mod report;
mod rewriting;
mod searching;
mod subjects;
mod suggesting;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::time::Duration;

use itertools::Itertools;

use crate::evaluate::{Baseline, Scope, Settings, Target, TestFilter, Workspace};
use crate::generate;
use crate::propose::method_file;
use crate::rules::Refusals;
use crate::run::{Finished, Run};
use crate::units::counted;
use crate::{Error, Result};
use confirming::Confirmations;
pub use finding::is_proved;
use lab::Lab;
use project_rules::Rules;
use rewriting::Promise;
use subjects::Survey;
pub(super) use subjects::deletes_files;
pub(super) use suggesting::client;

/// A suite counts as far longer than the budget once it has run this many times as long.
const SUITE_PATIENCE: u32 = 2;
const LEAST_SUITE_PATIENCE: Duration = Duration::from_secs(180);
/// Confirmations set aside for what the search finds, and as many for second looks at rewrites.
const SEARCH_CONFIRMATIONS: usize = 3;
/// No confirmation is quicker, so the budget bounds their number.
const QUICKEST_CONFIRMATION: Duration = Duration::from_secs(5);

pub fn run(run: &Run) -> Result<Finished> {
    let options = &run.options;
    let tests = options.tests.as_deref().map(TestFilter::parse).transpose()?;
    let rows = options.method_file.as_deref().map(method_file::read).transpose()?.unwrap_or_default();
    let client = suggesting::client(run)?;
    let refusals = Refusals::read(&run.project.root, options.refused.as_deref())?;
    let mut workspace = Workspace::open(&run.project, run.output.scratch(), run.host, run.cancel)?;
    for module in (0..run.project.modules.len()).filter(|_| options.generated_tests.is_some()) {
        if !workspace.main_class_names(module).is_empty() {
            workspace.make_room_for_tests(module, run.host)?;
        }
    }
    let workspace = &workspace;
    workspace.require_tests()?;
    let patterns = options.methods.iter().chain(rows.iter().map(|row| &row.pattern)).cloned().collect_vec();
    let mut named = if patterns.is_empty() { Vec::new() } else { workspace.targets(&patterns)? };

    let rules = &Rules::read(run, workspace, refusals)?;
    let excluded = rules.sift(&mut named)?;

    let mut survey = Survey::preview(run, workspace, rules, &named)?;
    let searching = match options.evaluations {
        Some(count) if !options.is_given("budget") => counted(count.get(), "evaluation"),
        _ => format!("up to {}", humantime::format_duration(options.budget)),
    };
    run.host.info(&format!("This run takes {searching} for searching, and up to three runs of the tests."));

    if let Some(generator) = options.generated_tests {
        generate::add_tests(run, workspace, &survey.candidates()?, generator)?;
    }

    let names_all_tests =
        options.methods.is_empty() && !rows.is_empty() && rows.iter().all(|row| !row.tests.is_empty());
    let scope = Scope {
        tests,
        named: names_all_tests.then(|| rows.iter().flat_map(|row| row.tests.clone()).collect()),
        reaching: named.clone(),
        patience: Some(LEAST_SUITE_PATIENCE.max(SUITE_PATIENCE * options.budget)),
    };
    let settings = Settings { frugal: true, ..run.settings() };
    let baseline = Baseline::take(workspace, &scope, &settings, run.host)?;
    require_coverage(&baseline, &named)?;
    let subjects = survey.subjects(&baseline)?;
    run.host.info(&format!("Targets: {}.", counted(subjects.len(), "method")));
    let untested = rules.untested(&baseline, &named);
    let vetter = rules.vetter(workspace, &subjects)?;

    let journal = &run.journal(workspace)?;
    let lab = &mut Lab::new(run, (workspace, journal), rules, vetter, settings, baseline)?;
    lab.found.skipped = [excluded, survey.skipped].concat();
    lab.found.recording.clone_from(&rules.production);
    lab.found.hot_but_untested = untested;
    report::write(lab)?;
    lab.record(&subjects)?;
    lab.found.note_progress();

    let (mut promises, doubted) = rewriting::screen(lab, &subjects)?;
    if let Some(client) = &client {
        promises.extend(suggesting::suggest(lab, &subjects, client)?);
    }
    promises.sort_by(Promise::best_first);
    let affordable = lab.budget.left().div_duration_f64(QUICKEST_CONFIRMATION).ceil() as usize;
    let expected = promises.len() + doubted.len().min(SEARCH_CONFIRMATIONS) + SEARCH_CONFIRMATIONS;
    let planned = journal.remember(&["confirmations"], || Ok(expected.min(affordable).max(1)))?;
    let confirmations = &mut Confirmations::at_most(planned);
    let mut accepted = HashMap::new();
    for promise in promises {
        accepted.extend(rewriting::confirm(lab, promise, confirmations)?);
    }
    for doubt in doubted {
        if let Some(promise) = rewriting::look_again(lab, doubt)? {
            accepted.extend(rewriting::confirm(lab, promise, confirmations)?);
        }
    }
    searching::search(lab, &subjects, &accepted, confirmations)?;
    report::write(lab)?;

    let all = deliver::deliver(lab)?;
    report::write_all(run, &lab.found, &all)?;
    report::write(lab)?;
    gaps::write_tests(lab)?;
    lab.found.complete = true;
    report::write(lab)?;
    report::conclude(run, &lab.found);
    Ok(Finished::default())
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
