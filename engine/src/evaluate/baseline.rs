//! The tests on the original code: which pass, which methods each reaches, and where the time goes.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use itertools::Itertools;
use serde::Serialize;

use super::lane::Lane;
use super::observation_cache::ObservationCache;
use super::observe::{Observation, Sample, TestClass};
use super::test_filter::MethodFilter;
use super::{Settings, Status, Target, Test, TestFilter, TestResult, Tuning, Workspace, parallel};
use crate::jvm::{MethodRef, Request};
use crate::{Error, Host, Progress, Result};

/// A test that takes longer on the original is set aside, unless `timeout` allows more.
const ORIGINAL_TIMEOUT: Duration = Duration::from_secs(120);
const NAMED_IN_LOG: usize = 20;

/// Which of the build's tests to run.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub tests: Option<TestFilter>,
    /// Only these classes and methods, to begin with.
    pub named: Option<Vec<(String, String)>>,
    /// If any, only the tests that can reach one of these, to begin with.
    pub reaching: Vec<Target>,
    /// No class is begun after this long.
    pub patience: Option<Duration>,
}

/// A test that judges no variant.
#[derive(Clone, Debug, Serialize)]
pub struct SetAside {
    pub test: String,
    /// Reads on from the test's name.
    pub reason: String,
}

#[derive(Default)]
pub struct Baseline {
    observations: Vec<Observation>,
    /// Positions of the observation and of the passing test, and the number of calls.
    callers: HashMap<MethodRef, Vec<(usize, usize, u64)>>,
    seen: HashSet<(usize, String)>,
    set_aside: Vec<SetAside>,
    not_run: Vec<TestClass>,
}

impl Baseline {
    pub fn take(workspace: &Workspace, scope: &Scope, settings: &Settings, host: &dyn Host) -> Result<Baseline> {
        let mut baseline = Baseline { not_run: test_classes(workspace, scope)?, ..Baseline::default() };
        let deadline = scope.patience.map(|patience| Instant::now() + patience);
        let mut runner = Runner { workspace, settings, host, cache: ObservationCache::open(workspace) };
        if let Some(named) = &scope.named {
            let classes = baseline.not_run.iter().filter_map(|class| only_named(class, named)).collect();
            baseline.run(classes, &mut runner, None)?;
        } else {
            if !scope.reaching.is_empty() {
                let classes = scope.reaching.iter().map(|target| target.method.class.clone()).collect_vec();
                let reaching = baseline.take_reaching(workspace, &classes)?;
                baseline.run(reaching, &mut runner, None)?;
            }
            // Reflection can hide a path from a test to a target.
            if scope.reaching.iter().all(|target| baseline.covering(target).is_empty()) {
                let rest = std::mem::take(&mut baseline.not_run);
                baseline.run(rest, &mut runner, deadline)?;
            }
        }
        baseline.announce(scope, host)?;
        Ok(baseline)
    }

    /// Runs the classes of tests that were left out, if they can reach one of some main classes.
    pub fn extend(
        &mut self,
        workspace: &Workspace,
        classes: &[String],
        settings: &Settings,
        host: &dyn Host,
    ) -> Result<()> {
        let reaching = self.take_reaching(workspace, classes)?;
        if reaching.is_empty() {
            return Ok(());
        }
        self.run(reaching, &mut Runner { workspace, settings, host, cache: ObservationCache::open(workspace) }, None)
    }

    pub fn passing(&self) -> impl Iterator<Item = &TestResult> {
        self.observations.iter().flat_map(|observation| &observation.tests).map(|(result, _)| result)
    }

    pub fn set_aside(&self) -> &[SetAside] {
        &self.set_aside
    }

    /// The passing tests that call a method. Classes that call it most for their time come first, as the likeliest to
    /// fail a variant soon.
    pub fn covering(&self, target: &Target) -> Vec<Test> {
        let callers = self.callers.get(&target.reference).map_or(&[][..], Vec::as_slice);
        let by_class = callers.chunk_by(|one, other| one.0 == other.0);
        let yield_of = |callers: &&[(usize, usize, u64)]| {
            let steps: i64 = callers.iter().map(|&(class, test, _)| self.observations[class].tests[test].0.steps).sum();
            steps.unsigned_abs() / callers.iter().map(|&(_, _, calls)| calls).sum::<u64>().isqrt()
        };
        let ordered = by_class.sorted_by_key(yield_of).flatten();
        ordered.map(|&(class, test, _)| self.observations[class].tests[test].0.test.clone()).collect()
    }

    /// The quickest of [`Self::covering`] that fit in `time`, and at least one.
    pub fn covering_within(&self, target: &Target, time: Duration) -> Vec<Test> {
        let mut spent = Duration::ZERO;
        let quickest = self.callers_of(target).sorted_by_key(|result| result.wall_nanos).enumerate();
        let fitting = quickest.take_while(|(position, result)| {
            spent += result.wall_time();
            *position == 0 || spent <= time
        });
        let fitting: HashSet<&Test> = fitting.map(|(_, result)| &result.test).collect();
        self.covering(target).into_iter().filter(|test| fitting.contains(test)).collect()
    }

    pub fn quickest_covering(&self, target: &Target) -> Duration {
        self.callers_of(target).map(TestResult::wall_time).min().unwrap_or_default()
    }

    /// Names a test that turned out to be unreliable. False if it was known.
    pub fn withdraw(&mut self, aside: &SetAside) -> bool {
        let is_new = self.set_aside.iter().all(|known| known.test != aside.test);
        if is_new {
            self.set_aside.push(aside.clone());
        }
        is_new
    }

    pub fn calls(&self, method: &MethodRef) -> u64 {
        self.callers.get(method).into_iter().flatten().map(|&(_, _, calls)| calls).sum()
    }

    /// The methods that passing tests call.
    pub fn covered(&self) -> impl Iterator<Item = &MethodRef> {
        self.callers.keys()
    }

    /// The passing tests of each class that loaded one of some main classes.
    pub fn loading(&self, classes: &[String]) -> Vec<Test> {
        let loading = self.observations.iter().filter(|seen| classes.iter().any(|class| seen.loaded.contains(class)));
        let withdrawn: HashSet<&str> = self.set_aside.iter().map(|aside| &*aside.test).collect();
        let tests = loading.flat_map(|observation| &observation.tests).map(|(result, _)| result.test.clone());
        tests.filter(|test| !withdrawn.contains(&*test.to_string())).collect()
    }

    pub fn samples(&self) -> impl Iterator<Item = &Sample> {
        self.observations.iter().flat_map(|observation| &observation.samples)
    }

    /// The time of all the tests that ran, one after another.
    pub fn suite_time(&self) -> Duration {
        Duration::from_nanos(self.observations.iter().map(|observation| observation.nanos).sum())
    }

    fn callers_of(&self, target: &Target) -> impl Iterator<Item = &TestResult> {
        let callers = self.callers.get(&target.reference).into_iter().flatten();
        callers.map(|&(class, test, _)| &self.observations[class].tests[test].0)
    }

    fn take_reaching(&mut self, workspace: &Workspace, classes: &[String]) -> Result<Vec<TestClass>> {
        if self.not_run.is_empty() {
            return Ok(Vec::new());
        }
        let modules = 0..workspace.project.modules.len();
        let folders =
            modules.flat_map(|module| [workspace.main_outputs(module), workspace.test_outputs(module)].concat());
        let dependents = workspace.compiler(0).call(&Dependents { folders: folders.collect(), classes })?;
        Ok(self.not_run.extract_if(.., |class| dependents.contains(&class.name)).collect())
    }

    fn run(&mut self, classes: Vec<TestClass>, runner: &mut Runner, deadline: Option<Instant>) -> Result<()> {
        for (class, observation) in classes.iter().zip(runner.observe(&classes, deadline)?) {
            match observation {
                Some(observation) => self.add(observation, runner.settings),
                None => self.not_run.push(class.clone()),
            }
        }
        Ok(())
    }

    /// Keeps the passing tests. A test that suites or outer classes run again counts once.
    fn add(&mut self, mut observation: Observation, settings: &Settings) {
        observation.tests.retain(|(result, _)| self.seen.insert((result.test.module, result.test.id.clone())));
        for (result, _) in &observation.tests {
            let reason = match (&result.external, result.status) {
                (Some(effect), _) if !settings.allow_external => format!("{effect}; `allowExternal` would let it"),
                (_, Status::Passed | Status::Skipped) => continue,
                _ if result.exception.as_deref() == Some("java.lang.OutOfMemoryError") => {
                    "ran out of memory; an -Xmx among the tests' JVM arguments would give it more".to_owned()
                }
                _ => format!("fails on the original ({})", result.cause()),
            };
            self.set_aside.push(SetAside { test: result.test.to_string(), reason });
        }
        observation.tests.retain(|(result, _)| result.passed() && !result.test.method.is_empty());
        for (position, (_, calls)) in observation.tests.iter_mut().enumerate() {
            for (method, count) in std::mem::take(calls) {
                let callers = self.callers.entry(observation.methods[method].clone()).or_default();
                callers.push((self.observations.len(), position, count));
            }
        }
        observation.methods = Vec::new();
        self.observations.push(observation);
    }

    fn announce(&self, scope: &Scope, host: &dyn Host) -> Result<()> {
        for SetAside { test, reason } in self.set_aside.iter().take(NAMED_IN_LOG) {
            host.warn(&format!("Set aside: {test} {reason}."));
        }
        if self.set_aside.len() > NAMED_IN_LOG {
            host.warn(&format!(
                "{} more tests are set aside; result.json names them.",
                self.set_aside.len() - NAMED_IN_LOG
            ));
        }
        let passing = self.passing().count();
        if passing == 0 {
            return Err(Error::Input(match self.set_aside.first() {
                Some(SetAside { test, reason }) => {
                    format!("no test passes, so none can judge a patch: {test} {reason}.")
                }
                None if scope.tests.is_some() || scope.named.is_some() => {
                    "no tests match both the build's filter and `tests` or the method file. Check their names.".into()
                }
                None => "no tests ran: all are disabled or filtered out. Check the build's test settings.".into(),
            }));
        }
        let narrowed = match (self.not_run.len(), &scope.named, scope.reaching.is_empty()) {
            (0, ..) => String::new(),
            (_, Some(_), _) => " Only the named tests ran.".into(),
            (_, _, false) => " Only the tests that can reach the targets ran.".into(),
            (left, ..) => format!(
                " The suite is far longer than the budget, so {left} classes run only if they can reach a patch."
            ),
        };
        host.info(&format!("Baseline: {passing} passing, {} set aside.{narrowed}", self.set_aside.len()));
        Ok(())
    }
}

struct Runner<'a> {
    workspace: &'a Workspace,
    settings: &'a Settings,
    host: &'a dyn Host,
    cache: ObservationCache,
}

impl Runner<'_> {
    /// `None` for the classes that the deadline cut off.
    fn observe(&mut self, classes: &[TestClass], deadline: Option<Instant>) -> Result<Vec<Option<Observation>>> {
        let Runner { workspace, settings, host, .. } = *self;
        let timeout = settings.timeout.unwrap_or_default().max(ORIGINAL_TIMEOUT);
        let mut lanes = (0..settings.workers).map(|slot| Lane::new(workspace, slot, Tuning::Search)).collect_vec();
        let begun = AtomicUsize::new(0);
        let mut observations = parallel::map(&mut lanes, classes, |lane, class| {
            let fraction = begun.fetch_add(1, Ordering::Relaxed) as f64 / classes.len() as f64;
            match self.cache.get(class) {
                None if deadline.is_none_or(|deadline| Instant::now() < deadline) => {
                    let subject = Some(class.name.clone());
                    host.progress(&Progress { phase: "baseline", subject, fraction, ..Progress::default() });
                    class.observe(lane, timeout, false).map(Some)
                }
                cached => Ok(cached),
            }
        })?;
        for (class, observation) in classes.iter().zip(&mut observations) {
            let Some(observation) = observation else { continue };
            // What lies outside may be shared, so these run one at a time.
            if settings.allow_external && observation.tests.iter().any(|(result, _)| result.external.is_some()) {
                *observation = class.observe(&mut lanes[0], timeout, true)?;
            }
            self.cache.put(class, observation);
        }
        self.cache.save();
        Ok(observations)
    }
}

fn test_classes(workspace: &Workspace, scope: &Scope) -> Result<Vec<TestClass>> {
    workspace.require_tests()?;
    let mut classes = Vec::new();
    for (module, description) in workspace.project.modules.iter().enumerate() {
        let build = TestFilter::of(&description.test_run.includes, &description.test_run.excludes)?;
        for name in workspace.test_class_names(module).into_iter().filter(|_| workspace.frameworks[module].is_some()) {
            let is_local = name.split('$').skip(1).any(|part| part.starts_with(|c: char| c.is_ascii_digit()));
            let mut filters = [&build].into_iter().chain(&scope.tests);
            let methods = filters.try_fold(MethodFilter::default(), |methods, filter| filter.narrow(&name, methods));
            if let Some(methods) = methods.filter(|_| !is_local && !name.contains('-')) {
                classes.push(TestClass { module, name, methods });
            }
        }
    }
    // Outer classes first, so that a nested test belongs to the class that sets it up.
    classes.sort_by(|one, other| (one.module, &one.name).cmp(&(other.module, &other.name)));
    Ok(classes)
}

fn only_named(class: &TestClass, named: &[(String, String)]) -> Option<TestClass> {
    let is_within =
        |name: &str| name.strip_prefix(&class.name).is_some_and(|rest| rest.is_empty() || rest.starts_with('$'));
    let methods = named.iter().filter(|(name, _)| is_within(name)).map(|(_, method)| regex::escape(method));
    let methods = Some(methods.unique().join("|")).filter(|methods| !methods.is_empty())?;
    let mut class = class.clone();
    class.methods.required.push(methods);
    Some(class)
}

#[derive(Serialize)]
struct Dependents<'a> {
    folders: Vec<PathBuf>,
    classes: &'a [String],
}

impl Request for Dependents<'_> {
    const OPERATION: &'static str = "compile.Dependents";
    type Reply = HashSet<String>;
}
