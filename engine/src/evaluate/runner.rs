//! Runs the baseline's classes of tests: each apart, and then as the build does wherever that could matter.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::lane::{Lane, Rules};
use super::observe::{Container, Observation, Sharing, TestClass};
use super::{Cache, Settings, Status, TestResult, Tuning, Workspace, parallel};
use crate::{Host, Progress, Result};

/// A test that takes longer on the original is set aside, unless `timeout` allows more.
const ORIGINAL_TIMEOUT: Duration = Duration::from_secs(120);
/// Where failing tests are wanted, hangs are expected, and end sooner.
const HANG_STEPS: i64 = 30_000_000;
const HANG_TIMEOUT: Duration = Duration::from_secs(10);
/// For the passing classes that run again because a failing one may need what they leave behind.
const COMPANY_TIME: Duration = Duration::from_secs(20);

/// Two revisions must never have one database at once.
static DATABASE: Mutex<()> = Mutex::new(());

pub struct Runner<'a> {
    pub settings: &'a Settings,
    workspace: &'a Workspace,
    host: &'a dyn Host,
    /// It is absent for a profile, whose every run is measured.
    cache: Option<Cache>,
}

/// A class, and the best that has been seen of it.
struct Entry<'c> {
    class: &'c TestClass,
    seen: Option<Observation>,
    /// No further run could show more.
    is_settled: bool,
}

impl<'a> Runner<'a> {
    pub fn new(workspace: &'a Workspace, settings: &'a Settings, host: &'a dyn Host) -> Runner<'a> {
        Runner { workspace, settings, host, cache: Some(Cache::open(workspace)) }
    }

    /// Like [`Self::observe`], under the counters of a profile, on lanes that stay warm. The last of them is for
    /// Spring's tests. It may be called again and again, so tests reach outside only if the settings allow it.
    pub fn profile(
        (workspace, settings, host): (&Workspace, &Settings, &dyn Host),
        lanes: &mut [Lane],
        classes: &[TestClass],
        deadline: Option<Instant>,
    ) -> Result<Vec<Option<Observation>>> {
        let runner = Runner { workspace, settings, host, cache: None };
        let (for_spring, lanes) = lanes.split_last_mut().expect("there are lanes");
        let mut entries = runner.run_apart(lanes, classes, deadline)?;
        if settings.allow_external {
            runner.run_unconfined(&mut entries, deadline)?;
        } else {
            runner.run_contexts(&mut entries, for_spring, deadline)?;
            runner.run_with_database(&mut entries)?;
        }
        runner.run_in_company(&mut entries)?;
        Ok(entries.into_iter().map(|entry| entry.seen).collect())
    }

    /// `None` for the classes that the deadline cut off.
    pub fn observe(&self, classes: &[TestClass], deadline: Option<Instant>) -> Result<Vec<Option<Observation>>> {
        let tuning = if self.settings.small_heap { Tuning::Search } else { Tuning::Original };
        let lanes = (0..self.settings.workers).map(|slot| Lane::new(self.workspace, slot, tuning));
        let mut entries = self.run_apart(&mut lanes.collect_vec(), classes, deadline)?;
        self.run_unconfined(&mut entries, deadline)?;
        self.run_in_company(&mut entries)?;
        for Entry { class, seen, .. } in &entries {
            if let Some((cache, seen)) = self.cache.as_ref().zip(seen.as_ref().filter(|it| it.is_clean())) {
                cache.put(&format!("{class:?}"), seen);
            }
        }
        Ok(entries.into_iter().map(|entry| entry.seen).collect())
    }

    /// What a class reaches then depends neither on the classes before it nor on the number of workers.
    fn run_apart<'c>(
        &self,
        lanes: &mut [Lane],
        classes: &'c [TestClass],
        deadline: Option<Instant>,
    ) -> Result<Vec<Entry<'c>>> {
        let begun = AtomicUsize::new(0);
        let seen = parallel::map(lanes, classes, |lane, class| {
            let fraction = begun.fetch_add(1, Ordering::Relaxed) as f64 / classes.len() as f64;
            Ok(match self.cache.as_ref().and_then(|cache| cache.get(&format!("{class:?}"))) {
                None if is_before(deadline) => (Some(self.run(class, lane, Sharing::Apart, fraction)?), false),
                cached => (cached, true),
            })
        })?;
        Ok(classes.iter().zip(seen).map(|(class, (seen, is_settled))| Entry { class, seen, is_settled }).collect())
    }

    /// Classes that start a Spring context or reach outside run once, in one JVM: they share the context, and what
    /// lies outside sees what it would see of the build.
    fn run_unconfined(&self, entries: &mut [Entry], deadline: Option<Instant>) -> Result<()> {
        let lane = &mut self.shared_lane();
        for entry in entries.iter_mut().filter(|entry| !entry.is_settled) {
            let Some(apart) = &entry.seen else { continue };
            let is_spring = apart.container == Some(Container::Spring);
            if is_spring && !is_before(deadline) {
                entry.seen = None;
            } else if is_spring || apart.results().any(|result| result.external.is_some()) {
                let shared = self.run(entry.class, lane, Sharing::Unconfined, 1.0)?;
                (entry.seen, entry.is_settled) = (Some(in_place_of(apart, shared)), true);
            }
        }
        lane.finish()
    }

    /// Runs Spring's tests in one confined JVM. Once one asks for a database, the rest are taken to need it too.
    fn run_contexts(&self, entries: &mut [Entry], lane: &mut Lane, deadline: Option<Instant>) -> Result<()> {
        let mut needs_database = false;
        for entry in entries {
            let Some(apart) = entry.seen.as_mut().filter(|it| it.container == Some(Container::Spring)) else {
                continue;
            };
            if !is_before(deadline) {
                entry.seen = None;
            } else if needs_database {
                apart.uses_database = true;
            } else {
                *apart = in_place_of(apart, self.run(entry.class, lane, Sharing::Shared, 1.0)?);
                needs_database = apart.uses_database;
            }
            entry.is_settled = true;
        }
        Ok(())
    }

    /// Runs the classes that asked for a database on this machine, once and one after another, as the build does.
    fn run_with_database(&self, entries: &mut [Entry]) -> Result<()> {
        let (lane, mut turn) = (&mut self.shared_lane(), None);
        for Entry { class, seen, is_settled } in entries {
            let Some(seen) = seen else { continue };
            if seen.uses_database && self.settings.allow_database {
                turn = turn.or_else(|| DATABASE.lock().ok());
                *seen = Observation { uses_database: true, ..self.run(class, lane, Sharing::WithDatabase, 1.0)? };
            }
            *is_settled |= seen.uses_database || seen.results().any(|it| it.external.is_some());
        }
        lane.finish()
    }

    /// A class may fail apart because it needs the libraries' class loader, or what another class leaves behind. So it
    /// runs again alone, then among others in the order of their names, and last after them.
    fn run_in_company(&self, entries: &mut [Entry]) -> Result<()> {
        self.run_among(entries, &[])?;
        let company = self.company(entries);
        if company.is_empty() { Ok(()) } else { self.run_among(entries, &company) }
    }

    fn run_among(&self, entries: &mut [Entry], company: &[usize]) -> Result<()> {
        let lane = &mut self.shared_lane();
        for module in entries.iter().map(|entry| entry.class.module).dedup().collect_vec() {
            let is_due = |entry: &Entry| entry.class.module == module && entry.may_pass_in_company(self.settings);
            let in_company = company.iter().copied().filter(|&position| entries[position].class.module == module);
            let last_company = in_company.clone().max();
            let by_name = entries.iter().positions(is_due).chain(in_company).sorted().collect_vec();
            let again = entries.iter().positions(is_due).filter(|&position| Some(position) < last_company);
            for position in by_name.into_iter().chain(again.collect_vec()) {
                let is_company = company.contains(&position);
                if !is_due(&entries[position]) && (!is_company || !entries.iter().any(is_due)) {
                    continue;
                }
                let Entry { class, seen: Some(best), .. } = &mut entries[position] else { continue };
                let shared = self.run(class, lane, Sharing::Shared, 1.0)?;
                if !is_company && score(&shared) > score(best) {
                    *best = in_place_of(best, shared);
                }
            }
            lane.finish()?;
        }
        Ok(())
    }

    /// The quickest clean classes of the modules in which some class fails.
    fn company(&self, entries: &[Entry]) -> Vec<usize> {
        let failing =
            entries.iter().filter(|entry| entry.may_pass_in_company(self.settings)).map(|entry| entry.class.module);
        let modules = failing.dedup().filter(|&module| !self.gives_each_class_a_jvm(module)).collect_vec();
        let is_clean = |seen: &&Observation| {
            seen.container.is_none()
                && seen.results().any(TestResult::passed)
                && seen.results().all(|result| !result.failed() && result.external.is_none())
        };
        let candidates = entries.iter().enumerate().filter(|(_, entry)| modules.contains(&entry.class.module));
        let times = candidates.filter_map(|(position, it)| Some((it.seen.as_ref().filter(is_clean)?.nanos, position)));
        let fitting = times.sorted().scan(Duration::ZERO, |spent, (nanos, position)| {
            *spent += Duration::from_nanos(nanos);
            (*spent <= COMPANY_TIME).then_some(position)
        });
        fitting.collect()
    }

    fn run(&self, class: &TestClass, lane: &mut Lane, sharing: Sharing, fraction: f64) -> Result<Observation> {
        if sharing != Sharing::Apart && self.gives_each_class_a_jvm(class.module) {
            lane.finish()?;
        }
        let subject = Some(class.name.clone());
        let phase = if self.cache.is_some() { "baseline" } else { "profile" };
        self.host.progress(&Progress { phase, subject, fraction, ..Progress::default() });
        let within = |timeout| Rules { exception_work: self.settings.exception_work, ..Rules::unguarded(timeout) };
        if self.settings.impatient {
            let rules = within(self.settings.timeout.unwrap_or(ORIGINAL_TIMEOUT));
            return class.observe(lane, &Rules { stop_at_time_out: true, ..rules }, sharing);
        }
        let patient = within(self.settings.timeout.unwrap_or_default().max(ORIGINAL_TIMEOUT));
        if !self.settings.keep_failing {
            return class.observe(lane, &patient, sharing);
        }
        let mut wary = within(self.settings.timeout.unwrap_or(HANG_TIMEOUT));
        wary.otherwise.steps = HANG_STEPS;
        let seen = class.observe(lane, &wary, sharing)?;
        // One test, given more time, tells whether the class hangs or is only long.
        let Some(long) = seen.results().find(|result| result.status == Status::TimedOut) else { return Ok(seen) };
        let class_of_one = if long.test.method.is_empty() { class.clone() } else { class.only(&[&long.test.method]) };
        wary.otherwise.steps = i64::MAX;
        let ends = class_of_one.observe(lane, &wary, sharing)?.results().all(|result| !result.never_ended());
        if ends { class.observe(lane, &wary, sharing) } else { Ok(seen) }
    }

    fn shared_lane(&self) -> Lane<'a> {
        Lane::new(self.workspace, 0, if self.cache.is_some() { Tuning::Build } else { Tuning::Profile })
    }

    fn gives_each_class_a_jvm(&self, module: usize) -> bool {
        self.workspace.project.modules[module].test_run.jvm_per_class
    }
}

impl Entry<'_> {
    /// A hang, a time-out or exhausting the build's heap, would only cost as much again.
    fn may_pass_in_company(&self, settings: &Settings) -> bool {
        let has_hope = |failure: &&TestResult| match failure.ran_out_of_memory() {
            true => settings.small_heap,
            false => failure.status == Status::Failed && !failure.cause().contains("timed out"),
        };
        let failures = self.seen.iter().flat_map(Observation::results).filter(|result| result.failed()).collect_vec();
        !self.is_settled && !failures.is_empty() && failures.iter().all(has_hope)
    }
}

fn is_before(deadline: Option<Instant>) -> bool {
    deadline.is_none_or(|deadline| Instant::now() < deadline)
}

/// More passes are better, and then fewer failures.
fn score(seen: &Observation) -> (usize, isize) {
    let failures = seen.results().filter(|result| result.failed()).count();
    (seen.results().filter(|result| result.passed()).count(), -(failures as isize))
}

/// Keeps what only the earlier run could show: which tests fail apart, and which would open a connection that they
/// now found open.
fn in_place_of(earlier: &Observation, mut shared: Observation) -> Observation {
    let is_set_up = |result: &&TestResult| result.test.method.is_empty();
    let in_set_up = earlier.results().chain(shared.results()).filter(is_set_up).find_map(|it| it.external.clone());
    shared.tests.retain(|(result, _)| !is_set_up(&result) || result.failed());
    let by_id: HashMap<&str, &TestResult> = earlier.results().map(|result| (&*result.test.id, result)).collect();
    let first_failure = earlier.results().find(|result| result.failed());
    shared.failed_apart.clone_from(&earlier.failed_apart);
    for (result, _) in shared.tests.iter_mut().filter(|(result, _)| result.passed()) {
        let before = by_id.get(&*result.test.id).copied().or(first_failure);
        result.external = result.external.take().or(before.and_then(|it| it.external.clone())).or(in_set_up.clone());
        if let Some(before) = before.filter(|before| !before.passed() && result.external.is_none()) {
            shared.failed_apart.insert(result.test.id.clone(), before.cause());
        }
    }
    shared
}
