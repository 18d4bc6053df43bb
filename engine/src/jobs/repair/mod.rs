//! The `repair` job: small patches that make failing tests pass. See `docs/repair.md`.

mod asking;
mod candidate;
mod combining;
mod confirming;
mod findings;
mod hints;
mod queue;
mod ranking;
mod report;
mod rivals;
mod searching;
mod standing;
mod support;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Duration;

use itertools::Itertools;

use crate::evaluate::{Baseline, Evaluator, Scope, Target, Test, Workspace};
use crate::judge::Judge;
use crate::options::TestSampling;
use crate::propose::Model;
use crate::repair::{CaseRunner, Suspicion};
use crate::rules::Exclusions;
use crate::run::{Finished, Run};
use crate::{Error, Progress, Result};
use findings::Findings;
use hints::Hints;
use searching::Search;

/// Only so many of the most suspicious methods are searched.
const MOST_SUSPECTS: usize = 200;
/// For the passing tests of one method. The rest run on fixes alone.
const COVERING_TIME: Duration = Duration::from_secs(3);
const TEST_LIBRARIES: [&str; 5] = ["org.junit.", "junit.", "org.testng.", "org.assertj.", "org.hamcrest."];

pub fn run(run: &Run) -> Result<Finished> {
    let (options, model, mut session) = (&run.options, Model::of(run)?, run.session()?);
    let named = if options.methods.is_empty() { Vec::new() } else { session.workspace.targets(&options.methods)? };
    (session.settings.keep_failing, session.settings.fail_fast) = (true, false);
    let baseline = session.baseline(Scope { reaching: named.clone(), ..Scope::default() })?;
    session.settings.hanging = baseline.hanging();
    let workspace = &session.workspace;

    let mut found = Findings::new(&baseline);
    found.patch_files = run.output.first_number() - 1;
    let hints = &Hints::of(workspace, &baseline);
    let methods = suspects(run, workspace, (&baseline, hints), named, &mut found)?;
    if !methods.is_empty() {
        run.host.progress(&Progress { phase: "localise", ..Progress::default() });
        let journal = &run.journal(workspace)?;
        let failing: HashSet<Test> = baseline.failing().map(|result| result.test.clone()).collect();
        let needs_all = !matches!(options.test_sampling, TestSampling::Covering | TestSampling::Impact);
        let others = baseline.passing().filter(|_| needs_all).map(|result| result.test.clone()).collect_vec();
        let evaluator = Evaluator::new(workspace, session.settings.clone()).journalled(journal);
        let (case, runner) = CaseRunner::open(workspace, evaluator, &methods, &failing, &others)?;
        found.localise(&case, run.host);
        found.write(run)?;
        found = Search::new(run, Judge::new(&session, baseline, Some(journal)), (&case, hints), runner, found)?
            .run(model.as_ref())?;
    }
    found.complete = true;
    found.write(run)?;
    found.conclude(run);
    Ok(Finished::default())
}

/// The methods that failing tests call and that may be edited, each with its tests.
fn suspects(
    run: &Run,
    workspace: &Workspace,
    (baseline, hints): (&Baseline, &Hints),
    named: Vec<Target>,
    found: &mut Findings,
) -> Result<Vec<(Target, Vec<Test>)>> {
    let exclusions = Exclusions::new(workspace, &run.options.exclude, run.host);
    let called = if named.is_empty() { in_classes_of_failing_calls(run, workspace, baseline)? } else { named };
    let (helpers, mut ranked) = (modules_of_helpers(workspace, baseline), Vec::new());
    for target in called {
        let failing = baseline.failing_in(&target.reference);
        let objection = || {
            let is_helper =
                run.options.methods.is_empty() && (imports_test_library(&target) || helpers.contains(&target.module));
            (exclusions.of_target(&target))
                .or(is_helper
                    .then(|| "it or its module uses a test library, so it is taken for a part of the tests".into()))
                .or((!target.method.parses).then(|| "it does not parse".into()))
        };
        if failing.is_empty() {
            continue;
        } else if let Some(reason) = objection() {
            found.skip(&target, reason);
        } else {
            let suspicion = Suspicion::of(failing.len(), baseline.covering(&target).len(), baseline.failing().count());
            ranked.push((suspicion.ochiai * hints.relevance(&target), target, failing));
        }
    }
    ranked.sort_by(|one, other| other.0.total_cmp(&one.0));
    for (_, target, _) in ranked.drain(MOST_SUSPECTS.min(ranked.len())..) {
        found.skip(&target, format!("{MOST_SUSPECTS} methods are at least as suspicious; `methods` can name it"));
    }
    let with_tests = |(_, target, failing)| {
        let tests = [failing, baseline.covering_within(&target, COVERING_TIME)].concat();
        (target, tests)
    };
    Ok(ranked.into_iter().map(with_tests).collect())
}

/// A module of test helpers has them as its main sources, and an edit there could pass by dropping an assertion.
fn modules_of_helpers(workspace: &Workspace, baseline: &Baseline) -> HashSet<usize> {
    let is_for_tests = |jar: &PathBuf| {
        let name = jar.file_name().unwrap_or_default().to_string_lossy();
        TEST_LIBRARIES.iter().any(|library| name.starts_with(library.trim_start_matches("org.").trim_end_matches('.')))
    };
    let using = workspace.project.modules.iter().positions(|module| module.main.classpath.iter().any(is_for_tests));
    using.filter(|&module| baseline.failing().all(|result| result.test.module != module)).collect()
}

fn imports_test_library(target: &Target) -> bool {
    let imports = target.file.text().lines().filter_map(|line| line.strip_prefix("import "));
    let is_foreign = |library: &&str| !target.method.class.starts_with(library);
    let mut pairs = imports.cartesian_product(TEST_LIBRARIES.into_iter().filter(is_foreign));
    pairs.any(|(import, library)| import.trim_start_matches("static ").starts_with(library))
}

fn in_classes_of_failing_calls(run: &Run, workspace: &Workspace, baseline: &Baseline) -> Result<Vec<Target>> {
    let classes: HashSet<&str> = baseline.failing_calls().map(|method| &*method.class).collect();
    let packages: HashSet<String> = classes.iter().map(|class| package_folder(class)).collect();
    let mut targets = Vec::new();
    let may_hold =
        |path: &str| packages.iter().any(|it| path.rsplit_once('/').map_or("", |(folder, _)| folder).ends_with(it));
    let (likely, others): (Vec<_>, Vec<_>) = workspace.source_paths().into_iter().partition(|(_, path)| may_hold(path));
    let is_named_for_one = |path: &str| {
        let stem = path.rsplit('/').next().unwrap_or(path).trim_end_matches(".java");
        classes.iter().any(|class| class.split(['.', '$']).any(|part| part == stem))
    };
    for (module, path) in likely.into_iter().chain(others.into_iter().filter(|(_, path)| is_named_for_one(path))) {
        match workspace.source(module, &path).inspect(|file| crate::propose::subjects::warn_if_unread(run.host, file)) {
            Ok(file) => targets.extend(workspace.targets_in(module, &file, |method| classes.contains(&*method.class))?),
            Err(Error::Input(why)) => run.host.warn(&format!("Skipped: {why}")),
            Err(error) => return Err(error),
        }
    }
    Ok(targets)
}

fn package_folder(class: &str) -> String {
    class.rsplit_once('.').map_or(String::new(), |(package, _)| package.replace('.', "/"))
}
