//! The `gate` job: does a change make the code dearer, under the project's own tests? See `docs/gate.md`.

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
mod remedy;
mod setbacks;
#[cfg(test)]
mod tests;
mod timing;
mod uses;

use std::path::Path;
use std::time::Instant;

use itertools::Itertools;

use crate::evaluate::{Settings, Target, TestClass, TestFilter, Workspace};
use crate::options::Options;
use crate::profile::{Profile, Profiler};
use crate::run::{Finished, Run};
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
            workspace.require_tests()?;
            let head = Profiler::new(&workspace, &settings(run))?;
            Gate { run, accepted: &accepted, tests, head }.against_base(&base, revision)?
        }
        (None, Some(path)) => {
            let profile = baseline::read(path)?;
            let workspace = open(&run.project)?;
            workspace.require_tests()?;
            let head = Profiler::like(&profile.inventory, &workspace, &settings(run))?;
            Gate { run, accepted: &accepted, tests, head }.against_baseline(profile, path)?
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
    accepted: &'w Accepted,
    tests: Option<TestFilter>,
    head: Profiler<'w>,
}

impl Gate<'_> {
    fn against_base(self, base: &Base, revision: &str) -> Result<Outcome> {
        let profiler = Profiler::new(&base.workspace, &settings(self.run))?;
        let mut changes = Changes::between(profiler.inventory(), self.head.inventory());
        changes.test_files.extend(base.test_files(self.head.workspace));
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
        let Gate { run, accepted, tests, head } = self;
        let workspace = head.workspace;
        let classes = head.test_classes(tests.as_ref())?;
        if classes.is_empty() {
            return Err(Error::Input("no tests match both the build's filter and `tests`. Check their names.".into()));
        }
        if changes.is_empty() {
            return Ok(outcome);
        }
        let uses = Uses::read(workspace, changes)?;
        let all = classes.len();
        let has_run_it = |class: &TestClass| {
            let Reference::Stored(stored) = &reference else { return false };
            let before = changes.modules[class.module].and_then(|module| stored.get(&(module, class.name.clone())));
            before.is_some_and(|before| !evidence::causes(before.stacks(), changes).is_empty())
        };
        let selected = uses.select(changes, classes, |module, other| workspace.sees(module, other), has_run_it);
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
            deadline: Instant::now() + run.options.budget,
            evidence: Evidence::default(),
            ran: Vec::new(),
            left_out: Vec::new(),
        };
        bench.first_pass(selected.into_iter().map(|(_, class)| class).collect())?;
        let uncompared = bench.uncompared();
        if let Some(base) = base.filter(|_| !uncompared.is_empty()) {
            mixed = base.with_tests_of(workspace, changes, run)?;
            bench.borrow_tests(Profiler::new(&mixed, &settings(run))?, &uncompared)?;
        }
        bench.measure_suspects_again()?;
        bench.confirm_losses()?;

        let mut findings = findings::find(&bench);
        setbacks::blame_losses(&bench, &mut findings);
        let threshold = time_threshold.share();
        if base.is_some() && threshold.is_finite() {
            time(&bench, threshold, &mut findings)?;
            bench.watch_the_clock(threshold, |case| setbacks::is_explained(&case.causes, &findings))?;
            setbacks::blame_slow_tests(&bench, threshold, &mut findings);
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
fn time(bench: &Bench, threshold: f64, findings: &mut [Finding]) -> Result<()> {
    let is_due = |it: &&mut Finding| {
        let is_counted = it.verdict != Verdict::Regressed && it.work.is_some() && it.lines.is_some();
        is_counted && bench.changes.edited.contains(&it.method) && !bench.evidence.uncounted.contains(&it.method)
    };
    let due = findings.iter_mut().filter(is_due).collect_vec();
    let figures = timing::time(bench, &due.iter().map(|it| it.method.clone()).collect_vec(), threshold)?;
    for finding in due {
        let figure = figures.get(&finding.method);
        finding.time = figure.copied().flatten();
        finding.judge();
        let doubt = match figure {
            _ if finding.verdict != Verdict::Passed => continue,
            None => {
                finding.note = format!("{} Its tests can be timed only as a whole.", finding.note).trim().into();
                continue;
            }
            Some(None) => "It was counted, and the budget ended before it was timed.".to_owned(),
            // The clock lets a cold or brief method take longer, which is no proof that the memory bought anything.
            Some(Some(time)) if finding.trades_memory && time.ratio() > 1.0 + threshold => {
                format!("{} Its time, {time}, may be worse.", finding.note)
            }
            Some(Some(_)) => continue,
        };
        (finding.verdict, finding.note) = (Verdict::Unmeasured, doubt);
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
    Settings { workers, timeout, allow_external, impatient: true, ..Settings::default() }
}
