//! The `gate` job: does a change make the code cost more under the project's own tests? See `docs/gate.md`.

mod accepted;
mod base;
mod baseline;
mod case;
mod changes;

mod clock;
mod evidence;
mod findings;
mod growth;
mod measuring;
mod outcome;
mod queries;
mod remedy;
mod setbacks;
#[cfg(test)]
mod tests;
mod timing;
mod uses;

use std::time::Instant;

use crate::evaluate::{Settings, Target, TestClass, TestFilter, Workspace};
use crate::profile::Profiler;
use crate::project::Project;
use crate::run::{Finished, Run};
use crate::{Error, Result};
use accepted::Accepted;
use base::Base;
use case::TestSource;
use changes::Changes;
use evidence::Evidence;
use findings::{CostFinding, CostVerdict};
use measuring::{Comparison, Reference};
use outcome::Outcome;
use uses::Uses;

/// Only so many regressions get a search for a remedy, since each takes a JVM and the summary has room for no more.
const MOST_REMEDIES: usize = 5;

pub fn run(run: &Run) -> Result<Finished> {
    let options = &run.options;
    let accepted = Accepted::read(&run.project.root, options.accepted.as_deref())?;
    let tests = options.tests.as_deref().map(TestFilter::parse).transpose()?;
    let mut outcome = Outcome::new(accepted, options.fail_on_unmeasured);
    match (&options.base, &options.baseline) {
        (Some(revision), None) => {
            let base = Base::build(run, revision)?;
            outcome.reference = format!("{:.10}, the merge base with {revision}", base.commit);
            let workspace = open(run, &base.compiled_alike(&run.project))?;
            let head = Profiler::new(&workspace, &settings(run))?;
            let profiler = Profiler::new(&base.workspace, &settings(run))?;
            let mut changes = Changes::between(&profiler.inventory, &head.inventory);
            changes.test_files.extend(base.changed_test_files(&workspace));
            let reference = Reference::Built(&base, [(TestSource::Reference, profiler)].into());
            compare(run, head, reference, &changes, tests, &mut outcome)?;
        }
        (None, Some(path)) => {
            let profile = baseline::read(path)?;
            let shown = path.strip_prefix(&run.project.root).unwrap_or(path);
            outcome.reference = format!("the baseline {}", shown.display());
            let workspace = open(run, &run.project)?;
            let head = Profiler::like(Some(&profile.inventory), &workspace, &settings(run))?;
            let changes = Changes::between(&profile.inventory, &head.inventory);
            outcome.remarks = baseline::check(&profile.inventory, &head.inventory, &changes, &outcome.reference)?;
            compare(run, head, Reference::Stored(profile.classes), &changes, tests, &mut outcome)?;
        }
        _ => {
            return Err(Error::Input(
                "the gate needs one thing to compare with. Set either `base` to a git revision, such as `origin/main`, \
                 or `baseline` to the result.json of a profile."
                    .into(),
            ));
        }
    }
    outcome.write(run)?;
    Ok(Finished { failed: outcome.failure() })
}

fn open(run: &Run, project: &Project) -> Result<Workspace> {
    let workspace = Workspace::open(project, run.output.scratch(), run.host, run.cancel)?;
    workspace.require_tests()?;
    Ok(workspace)
}

/// Measures the working tree (`head`) against the reference, and fills in the outcome.
fn compare(
    run: &Run,
    head: Profiler,
    reference: Reference,
    changes: &Changes,
    tests: Option<TestFilter>,
    outcome: &mut Outcome,
) -> Result<()> {
    let workspace = head.workspace;
    let classes = head.test_classes(tests)?;
    if classes.is_empty() {
        return Err(Error::Input("no tests match both the build's filter and `tests`. Check their names.".into()));
    }
    if changes.is_empty() {
        return Ok(());
    }
    let uses = Uses::read(workspace, changes)?;
    let all = classes.len();
    let has_run_it = |class: &TestClass| {
        let Reference::Stored(stored) = &reference else { return false };
        changes.counterpart(stored, class).is_some_and(|before| !changes.ran_in(before.stacks()).is_empty())
    };
    let selected = uses.select(changes, classes, |module, other| workspace.sees(module, other), has_run_it);
    run.host.info(&format!("{} of {all} classes of tests can reach what changed.", selected.len()));

    let mixed;
    let mut comparison = Comparison {
        run,
        changes,
        uses,
        head,
        reference,
        deadline: Instant::now() + run.options.budget,
        evidence: Evidence::default(),
        ran: Vec::new(),
        left_out: selected.into_iter().map(|(_, class)| class).collect(),
    };
    comparison.first_pass()?;
    // Tests that are new or changed can still be compared, if their present version runs on the base's code.
    let uncompared = comparison.classes_of(comparison.evidence.uncompared.keys());
    if let Reference::Built(base, profilers) = &mut comparison.reference
        && !uncompared.is_empty()
    {
        mixed = base.with_tests_of(workspace, changes, run)?;
        profilers.insert(TestSource::WorkingTree, Profiler::new(&mixed, &settings(run))?);
        comparison.compare_each(TestSource::WorkingTree, &uncompared)?;
    }
    comparison.count_again_once_warm()?;
    comparison.measure_suspects_again()?;
    comparison.confirm_losses()?;

    let mut findings = findings::find(&comparison);
    queries::judge(&comparison, &mut findings);
    setbacks::blame_losses(&comparison, &mut findings);
    let threshold = run.options.time_threshold.share();
    if !comparison.is_stored() && threshold.is_finite() {
        timing::time(&comparison, threshold, &mut findings)?;
        setbacks::blame_slow_tests(&mut comparison, threshold, &mut findings)?;
    }
    let unused_lines = outcome.accepted.apply(&mut findings);
    for finding in findings.iter_mut().filter(|it| it.verdict == CostVerdict::Regressed).take(MOST_REMEDIES) {
        let Some(target) = target(workspace, finding)? else { continue };
        if let Some(remedy) = remedy::find(&mut comparison, workspace, finding, &target)? {
            outcome.offer(finding, remedy);
        }
    }
    outcome.conclude(&comparison, findings, &unused_lines);
    Ok(())
}

/// Finds the method of the sources that a finding is about, if it is about one.
fn target(workspace: &Workspace, finding: &CostFinding) -> Result<Option<Target>> {
    let place = finding.path.as_deref().and_then(|path| workspace.module_of(path).zip(Some(path)));
    let Some((module, path)) = place else { return Ok(None) };
    let file = workspace.source(module, path)?;
    Ok(workspace.targets_in(module, &file, |method| method.to_string() == *finding.method)?.pop())
}

/// Against a base, the two sides run at once, so each gets half of the workers.
fn settings(run: &Run) -> Settings {
    let sides = if run.options.base.is_some() { 2 } else { 1 };
    Settings {
        workers: (run.options.workers.get() / sides).max(1),
        impatient: true,
        allow_database: true,
        ..run.settings()
    }
}
