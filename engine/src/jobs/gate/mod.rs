//! The `gate` job: does a change make the code dearer, under the project's own tests? See `docs/gate.md`.

mod accepted;
mod base;
mod baseline;
mod case;
mod changes;
mod checkout;
mod evidence;
mod findings;
mod growth;
mod measuring;
mod outcome;
mod remedy;
#[cfg(test)]
mod tests;
mod timing;
mod uses;

use std::path::Path;
use std::time::Instant;

use itertools::Itertools;

use super::{Finished, Run};
use crate::evaluate::{Settings, Target, TestFilter, Workspace};
use crate::options::Options;
use crate::profile::{Profile, Profiler};
use crate::{Error, Result};
use accepted::Accepted;
use base::Base;
use case::Origin;
use changes::Changes;
use evidence::Evidence;
use findings::{Finding, Verdict};
use growth::Count;
use measuring::{Bench, Reference};
use outcome::Outcome;
use uses::Uses;

pub const FILES: &[&str] =
    &["gate.csv", "summary.md", "junit.xml", "benchmark.json", "code-quality.json", crate::report::FILE];
/// Each takes a JVM, and the summary has room for no more.
const MOST_REMEDIES: usize = 5;

/// Shares of the reference's cost. One that is turned off is infinite.
pub struct Thresholds {
    work: f64,
    allocation: f64,
}

impl Thresholds {
    fn of(&self, count: Count) -> f64 {
        if count == Count::Work { self.work } else { self.allocation }
    }

    fn counts(&self) -> impl Iterator<Item = (Count, f64)> {
        Count::ALL.into_iter().map(|count| (count, self.of(count)))
    }
}

pub fn run(run: &Run) -> Result<Finished> {
    let Options { base, baseline, .. } = &run.options;
    let accepted = Accepted::read(&run.project.root, run.options.accepted.as_deref())?;
    let tests = run.options.tests.as_deref().map(TestFilter::parse).transpose()?;
    let open = |project| Workspace::open(project, run.output.scratch(), run.host, run.cancel);
    let outcome = match (base, baseline) {
        (Some(revision), None) => {
            let base = Base::build(run, revision)?;
            let workspace = open(&base.alike(&run.project))?;
            let gate = Gate::new(run, &workspace, &accepted, tests)?;
            gate.against_base(&base, revision)?
        }
        (None, Some(path)) => {
            let profile = baseline::read(path)?;
            let workspace = open(&run.project)?;
            Gate::new(run, &workspace, &accepted, tests)?.against_baseline(profile, path)?
        }
        _ => {
            return Err(Error::Input(
                "the gate needs one thing to compare with. Set either `base` to a git revision, such as `origin/main`, \
                 or `baseline` to the result.json of a profile."
                    .into(),
            ));
        }
    };
    outcome.write(run)?;
    Ok(Finished { failed: outcome.failure() })
}

struct Gate<'w> {
    run: &'w Run<'w>,
    workspace: &'w Workspace,
    accepted: &'w Accepted,
    tests: Option<TestFilter>,
    head: Profiler<'w>,
}

impl<'w> Gate<'w> {
    fn new(run: &'w Run, workspace: &'w Workspace, accepted: &'w Accepted, tests: Option<TestFilter>) -> Result<Self> {
        workspace.require_tests()?;
        Ok(Gate { run, workspace, accepted, tests, head: Profiler::new(workspace, &settings(run))? })
    }

    fn against_base(self, base: &Base, revision: &str) -> Result<Outcome> {
        let profiler = Profiler::new(&base.workspace, &settings(self.run))?;
        let mut changes = Changes::between(profiler.inventory(), self.head.inventory());
        changes.test_files.extend(base.test_files(self.workspace));
        let reference = Reference::Built([(Origin::Reference, profiler)].into());
        let outcome = Outcome::new(self.run, format!("{:.10}, the merge base with {revision}", base.commit));
        self.judge(&changes, reference, Some(base), outcome)
    }

    fn against_baseline(self, Profile { inventory, classes, .. }: Profile, path: &Path) -> Result<Outcome> {
        let changes = Changes::between(&inventory, self.head.inventory());
        let shown = path.strip_prefix(&self.run.project.root).unwrap_or(path).display();
        let mut outcome = Outcome::new(self.run, format!("the baseline {shown}"));
        outcome.remarks = baseline::check(&inventory, self.head.inventory(), &changes, &shown.to_string())?;
        let stored = classes.into_iter().map(|class| ((class.module, class.name.clone()), class));
        self.judge(&changes, Reference::Stored(stored.collect()), None, outcome)
    }

    fn judge(
        self,
        changes: &Changes,
        reference: Reference,
        base: Option<&Base>,
        mut outcome: Outcome,
    ) -> Result<Outcome> {
        let Gate { run, workspace, accepted, tests, head } = self;
        let classes = head.test_classes(tests.as_ref())?;
        if classes.is_empty() {
            return Err(Error::Input("no tests match both the build's filter and `tests`. Check their names.".into()));
        }
        if changes.is_empty() {
            return Ok(outcome);
        }
        let uses = Uses::read(workspace, changes)?;
        let all = classes.len();
        let selected = uses.select(changes, classes, |module, other| workspace.sees(module, other));
        run.host.info(&format!("{} of {all} classes of tests can reach what changed.", selected.len()));
        let Options { work_threshold, allocation_threshold, time_threshold, .. } = run.options;
        let thresholds = Thresholds { work: work_threshold.share(), allocation: allocation_threshold.share() };
        let mixed;
        let mut bench = Bench {
            run,
            changes,
            uses: &uses,
            thresholds: &thresholds,
            head,
            reference,
            started: Instant::now(),
            evidence: Evidence::default(),
            ran: Vec::new(),
            left_out: Vec::new(),
        };
        bench.first_pass(&selected)?;
        let uncompared = bench.uncompared();
        if let Some(base) = base.filter(|_| !uncompared.is_empty()) {
            mixed = base.with_tests_of(workspace, changes, run)?;
            bench.borrow_tests(Profiler::new(&mixed, &settings(run))?, &uncompared)?;
        }
        bench.measure_suspects_again()?;

        let mut findings = findings::find(&bench);
        if let Some(base) = base.filter(|_| time_threshold.share().is_finite()) {
            time(&bench, [&base.workspace, workspace], &mut findings)?;
        }
        let used = findings::accept(&mut findings, accepted);
        for finding in findings.iter_mut().filter(|it| it.verdict == Verdict::Regressed).take(MOST_REMEDIES) {
            let Some(target) = target(workspace, finding)? else { continue };
            if let Some(remedy) = remedy::find(&mut bench, workspace, finding, &target)? {
                outcome.offer(finding, remedy);
            }
        }
        outcome.conclude(&bench, findings, accepted, &used);
        Ok(outcome)
    }
}

/// Only what the counts let pass needs the clock.
fn time(bench: &Bench, workspaces: [&Workspace; 2], findings: &mut [Finding]) -> Result<()> {
    let is_due = |it: &&mut Finding| it.verdict == Verdict::Passed && bench.changes.edited.contains(&it.method);
    let mut due = findings.iter_mut().filter(is_due).filter(|finding| finding.lines.is_some()).collect_vec();
    let targets: Vec<_> = due.iter().filter_map(|it| target(workspaces[1], it).transpose()).try_collect()?;
    let figures = timing::time(bench, workspaces, &targets, bench.run.options.time_threshold.share())?;
    for finding in &mut due {
        finding.time = figures.get(&finding.method).copied();
        if finding.time.is_none() {
            finding.note = "It was counted, but its tests do not lend themselves to timing within the budget.".into();
        }
        finding.judge();
    }
    Ok(())
}

fn target(workspace: &Workspace, finding: &Finding) -> Result<Option<Target>> {
    let place = finding.path.as_deref().and_then(|path| Some((workspace.module_of(path)?, path)));
    let Some((module, path)) = place else { return Ok(None) };
    let file = workspace.source(module, path)?;
    Ok(workspace.targets_in(module, &file, |method| method.to_string() == *finding.method)?.pop())
}

/// Against a base, each side gets half of the workers.
fn settings(run: &Run) -> Settings {
    let Options { workers, timeout, allow_external, .. } = run.options;
    let workers = if run.options.base.is_some() { (workers.get() / 2).max(1) } else { workers.get() };
    Settings { workers, timeout, allow_external, ..Settings::default() }
}
