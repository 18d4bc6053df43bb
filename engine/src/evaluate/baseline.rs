//! The tests on the original code: which pass, which methods each reaches, and where the time goes.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use itertools::Itertools;
use serde::Serialize;

use super::observe::{Container, Observation, Sample, TestClass};
use super::reports::Comparison;
use super::runner::Runner;
use super::suite::Built;
use super::test_filter::MethodFilter;
use super::{Isolation, Libraries, Settings, Target, Test, TestFilter, TestResult, Workspace};
use crate::jvm::{MethodRef, Request};
use crate::{Error, Host, Result};

/// The one way of reaching outside in which the agent can follow.
pub(super) const STARTS_A_JVM: &str = "starts a JVM";
const QUICK_SUITE: Duration = Duration::from_secs(3);
const NAMED_IN_LOG: usize = 20;
const QUARKUS: &str = "is a Quarkus test, which reads the application from disk and would never see a variant; \
                       the real build runs it on the patches that are checked for delivery";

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

impl Scope {
    fn is_narrowed(&self) -> bool {
        self.tests.is_some() || self.named.is_some()
    }
}

/// A test that judges no variant, or few.
#[derive(Clone, Debug, Serialize)]
pub struct SetAside {
    pub test: String,
    /// It follows the test's name in a sentence.
    pub reason: String,
}

/// A passing test that calls some method.
#[derive(Clone, Copy)]
struct Caller {
    /// The position of its class among the observations, and its own position there.
    class: usize,
    test: usize,
    calls: u64,
}

#[derive(Default)]
pub struct Baseline {
    observations: Vec<Observation>,
    callers: HashMap<MethodRef, Vec<Caller>>,
    seen: HashSet<(usize, String)>,
    passed: usize,
    /// The failing tests, where the settings keep them, each with the methods that it calls.
    failing: Vec<(TestResult, HashSet<MethodRef>)>,
    set_aside: Vec<SetAside>,
    /// Tests that need a JVM of their own for each variant. They judge a method only if no other test does.
    reserve: HashSet<Test>,
    withdrawn: HashSet<String>,
    context_start: Duration,
    not_run: Vec<TestClass>,
    /// Every class that the build and `tests` let through, less those that turned out to have no tests of their own.
    pub(super) suite: Vec<TestClass>,
    /// Whether `tests` leaves some out.
    pub(super) is_narrowed: bool,
    /// The results of every test that ran, set aside or not.
    pub(super) results: Vec<TestResult>,
    /// The real build's run on the original, once a patch has needed it.
    pub(super) original_build: Option<Built>,
}

impl Baseline {
    pub fn take(workspace: &Workspace, scope: &Scope, settings: &Settings, host: &dyn Host) -> Result<Baseline> {
        let (suite, is_narrowed) = (test_classes(workspace, scope)?, scope.tests.is_some());
        let mut baseline = Baseline { not_run: suite.clone(), suite, is_narrowed, ..Baseline::default() };
        let deadline = scope.patience.map(|patience| Instant::now() + patience);
        let runner = Runner::new(workspace, settings, host);
        if let Some(named) = &scope.named {
            let chosen = |class: &TestClass| match workspace.is_added(class.module, &class.name) {
                true => Some(class.clone()),
                false => only_named(class, named),
            };
            let classes = baseline.not_run.iter().filter_map(chosen).collect();
            baseline.run(classes, &runner, None)?;
        } else {
            if !scope.reaching.is_empty() {
                let classes = scope.reaching.iter().map(|target| target.method.class.clone()).collect_vec();
                let reaching = baseline.take_reaching(workspace, &classes)?;
                baseline.run(reaching, &runner, None)?;
            }
            // Reflection can hide a path from a test to a target.
            if scope
                .reaching
                .iter()
                .all(|target| baseline.covering(target).is_empty() && baseline.failing_in(&target.reference).is_empty())
            {
                let rest = std::mem::take(&mut baseline.not_run);
                baseline.run(rest, &runner, deadline)?;
            }
        }
        let announced = baseline.announce(scope, host);
        baseline.compare_with_reports(workspace, scope)?.announce(host);
        announced.map(|()| baseline)
    }

    /// The passing tests that may run on variants.
    pub fn passing(&self) -> impl Iterator<Item = &TestResult> {
        self.observations.iter().flat_map(Observation::results)
    }

    /// Those of [`Self::passing`] that need no JVM of their own.
    pub fn ordinary(&self) -> impl Iterator<Item = &TestResult> {
        self.passing().filter(|result| !self.reserve.contains(&result.test))
    }

    /// The tests that fail on the original, where the settings keep them.
    pub fn failing(&self) -> impl Iterator<Item = &TestResult> {
        self.failing.iter().map(|(result, _)| result)
    }

    pub fn hanging(&self) -> Vec<Test> {
        self.failing().filter(|result| result.never_ended()).map(|result| result.test.clone()).collect()
    }

    /// The methods that [`Self::failing`] tests call.
    pub fn failing_calls(&self) -> impl Iterator<Item = &MethodRef> {
        self.failing.iter().flat_map(|(_, calls)| calls)
    }

    /// Those of [`Self::failing`] that call a method.
    pub fn failing_in(&self, method: &MethodRef) -> Vec<Test> {
        self.failing.iter().filter(|(_, calls)| calls.contains(method)).map(|(result, _)| result.test.clone()).collect()
    }

    pub fn set_aside(&self) -> &[SetAside] {
        &self.set_aside
    }

    /// The passing tests that call a method. Classes that call it most for their time come first, as the likeliest to
    /// fail a variant soon.
    pub fn covering(&self, target: &Target) -> Vec<Test> {
        let callers = self.judges_of(target);
        let steps_per_call = |callers: &&[Caller]| {
            let steps: i64 = callers.iter().map(|caller| self.result_of(caller).steps).sum();
            steps.unsigned_abs() / callers.iter().map(|caller| caller.calls).sum::<u64>().max(1).isqrt()
        };
        let ordered = callers.chunk_by(|one, other| one.class == other.class).sorted_by_key(steps_per_call);
        ordered.flatten().map(|caller| self.result_of(caller).test.clone()).collect()
    }

    /// The quickest of [`Self::covering`] that fit in `time`, and at least one.
    pub fn covering_within(&self, target: &Target, time: Duration) -> Vec<Test> {
        let mut callers = self.judges_of(target);
        // A test that may only read what an initialiser made cannot stand for one that calls the method.
        callers.sort_by_key(|caller| (caller.calls == 0, self.result_of(caller).wall_nanos));
        let (mut fitting, mut spent) = (HashSet::new(), Duration::ZERO);
        for result in callers.iter().map(|caller| self.result_of(caller)) {
            spent += result.wall_time();
            if fitting.is_empty() || spent <= time {
                fitting.insert(&result.test);
            }
        }
        self.covering(target).into_iter().filter(|test| fitting.contains(test)).collect()
    }

    pub fn quickest_covering(&self, target: &Target) -> Duration {
        let callers = self.judges_of(target).into_iter().filter(|caller| caller.calls > 0);
        callers.map(|caller| self.result_of(&caller).wall_time()).min().unwrap_or_default()
    }

    /// Whether every variant of a method would have to start a Spring context.
    pub fn needs_context(&self, target: &Target) -> bool {
        self.judges_of(target).iter().any(|caller| self.observations[caller.class].container.is_some())
    }

    /// Names a test that turned out to be unreliable. False if it was known.
    pub fn withdraw(&mut self, aside: &SetAside) -> bool {
        self.withdrawn.insert(aside.test.clone());
        let is_new = self.set_aside.iter().all(|known| known.test != aside.test);
        if is_new {
            self.set_aside.push(aside.clone());
        }
        is_new
    }

    pub fn calls(&self, method: &MethodRef) -> u64 {
        self.callers.get(method).into_iter().flatten().map(|caller| caller.calls).sum()
    }

    /// The methods that passing tests call.
    pub fn covered(&self) -> impl Iterator<Item = &MethodRef> {
        self.callers.keys()
    }

    /// The passing tests of each class that loaded one of some main classes.
    pub fn loading(&self, classes: &[String]) -> Vec<Test> {
        let loading = self.observations.iter().filter(|seen| classes.iter().any(|class| seen.loaded.contains(class)));
        loading.flat_map(Observation::results).map(|it| it.test.clone()).filter(|it| !self.is_withdrawn(it)).collect()
    }

    pub fn samples(&self) -> impl Iterator<Item = &Sample> {
        self.observations.iter().flat_map(|observation| &observation.samples)
    }

    pub fn libraries(&self) -> Libraries {
        self.observations.iter().map(|observation| &observation.libraries).sum()
    }

    /// Whether every test that the build runs has run.
    pub fn is_whole(&self) -> bool {
        self.not_run.is_empty() && !self.is_narrowed
    }

    /// The time of all the tests that ran, one after another.
    pub fn suite_time(&self) -> Duration {
        Duration::from_nanos(self.observations.iter().map(|observation| observation.nanos).sum())
    }

    /// Whether the whole suite is too quick to be worth running in parts.
    pub fn is_quick(&self) -> bool {
        self.not_run.is_empty() && self.suite_time() < QUICK_SUITE
    }

    pub(super) fn is_withdrawn(&self, test: &Test) -> bool {
        self.withdrawn.contains(&test.to_string())
    }

    pub(super) fn has_quarkus(&self) -> bool {
        self.observations.iter().any(|seen| seen.container == Some(Container::Quarkus))
    }

    /// Whether some tests need what others leave in their JVM, or a port that only one worker can have.
    pub(super) fn needs_company(&self) -> bool {
        self.observations.iter().any(|seen| !seen.failed_apart.is_empty() || seen.container == Some(Container::Spring))
            || self.results.iter().any(|result| result.fixed_port)
    }

    fn result_of(&self, caller: &Caller) -> &TestResult {
        &self.observations[caller.class].tests[caller.test].0
    }

    /// Tests in reserve are left out, unless no other test calls the method.
    fn judges_of(&self, target: &Target) -> Vec<Caller> {
        let callers = self.callers.get(&target.reference).cloned().unwrap_or_default();
        let mut others = callers.clone();
        others.retain(|caller| !self.reserve.contains(&self.result_of(caller).test));
        if others.iter().any(|caller| caller.calls > 0) { others } else { callers }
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

    fn run(&mut self, classes: Vec<TestClass>, runner: &Runner, deadline: Option<Instant>) -> Result<()> {
        let observations = runner.observe(&classes, deadline)?;
        // Classes share contexts, so only some of them show what starting one costs.
        let in_spring = observations.iter().flatten().filter(|seen| seen.container == Some(Container::Spring));
        let start = |seen: &Observation| {
            Duration::from_nanos(seen.nanos).saturating_sub(seen.results().map(TestResult::wall_time).sum())
        };
        self.context_start = in_spring.map(start).fold(self.context_start, Duration::max);
        for (class, observation) in classes.into_iter().zip(observations) {
            match observation {
                Some(observation) => self.add(&class, observation, runner.settings),
                None => self.not_run.push(class),
            }
        }
        Ok(())
    }

    /// Keeps the passing tests that may run on variants. A test that suites or outer classes run again counts once.
    fn add(&mut self, class: &TestClass, mut observation: Observation, settings: &Settings) {
        let is_nested_or_empty = class.name.contains('$') || observation.tests.is_empty();
        observation.tests.retain(|(result, _)| self.seen.insert((result.test.module, result.test.id.clone())));
        if is_nested_or_empty && observation.tests.is_empty() {
            self.suite.retain(|other| other != class);
        }
        self.results.extend(observation.results().cloned());
        let is_kept = |(result, _): &mut (TestResult, _)| {
            let is_confined = settings.allow_external || result.external.is_none();
            settings.keep_failing && result.failed() && is_confined && !result.test.method.is_empty()
        };
        for (result, calls) in observation.tests.extract_if(.., is_kept) {
            self.failing.push((result, calls.iter().map(|&(method, _)| observation.methods[method].clone()).collect()));
        }
        self.passed += observation.results().filter(|result| result.passed()).count();
        let may_run = |result: &TestResult| result.passed() && (settings.allow_external || result.external.is_none());
        for result in observation.results() {
            let reason = match (&result.external, observation.failed_apart.get(&result.test.id)) {
                _ if result.ran_out_of_memory() => {
                    "ran out of memory; an -Xmx among the tests' JVM arguments would give it more".to_owned()
                }
                _ if result.failed() => format!("fails on the original ({})", result.cause()),
                _ if !result.passed() => continue,
                (Some(effect), _) if !may_run(result) && effect == STARTS_A_JVM => {
                    format!("passes, but {effect}, so it runs only on the patches that are checked for delivery")
                }
                (Some(effect), _) if !may_run(result) => {
                    format!("passes, but {effect}; `allowExternal` would let it run on variants")
                }
                (_, Some(cause)) => {
                    self.reserve.insert(result.test.clone());
                    format!("passes only in a JVM shared as in the build, so it is a last resort (apart: {cause})")
                }
                _ => continue,
            };
            self.set_aside.push(SetAside { test: result.test.to_string(), reason });
        }
        observation.tests.retain(|(result, _)| may_run(result) && !result.test.method.is_empty());
        if let Some(reason) = self.hold_back(&mut observation, settings) {
            self.set_aside.push(SetAside { test: class.name.clone(), reason });
        }
        for (position, (_, calls)) in observation.tests.iter_mut().enumerate() {
            for (method, count) in std::mem::take(calls) {
                let callers = self.callers.entry(observation.methods[method].clone()).or_default();
                callers.push(Caller { class: self.observations.len(), test: position, calls: count });
            }
        }
        observation.methods = Vec::new();
        self.observations.push(observation);
    }

    /// Why a class that starts a container does not run on variants like any other.
    fn hold_back(&mut self, observation: &mut Observation, settings: &Settings) -> Option<String> {
        if observation.container? == Container::Quarkus {
            return Some(QUARKUS.into());
        }
        if observation.tests.is_empty() || settings.reference || settings.isolation > Isolation::Loader {
            return None;
        }
        let remedy = if settings.in_bulk {
            observation.tests.clear();
            "`newJvm=patch` would pay that"
        } else {
            self.reserve.extend(observation.results().map(|result| result.test.clone()));
            "it runs only on the patches that are checked for delivery"
        };
        let cost = self.context_start.as_secs_f64();
        Some(format!("passes, but starts a Spring context, which would cost each variant {cost:.1} s; {remedy}"))
    }

    fn compare_with_reports(&self, workspace: &Workspace, scope: &Scope) -> Result<Comparison> {
        let not_run: HashSet<(usize, &str)> = self.not_run.iter().map(|class| (class.module, &*class.name)).collect();
        let mut results = self.results.clone();
        results.retain(|result| !workspace.is_added(result.test.module, &result.test.class));
        Comparison::of(workspace, &results, |module, class| !scope.is_narrowed() && !not_run.contains(&(module, class)))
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
        if self.passing().next().is_none() && self.failing.is_empty() {
            return Err(Error::Input(match self.set_aside.first() {
                Some(SetAside { test, reason }) => {
                    let cause = if self.passed > 0 { "every test is set aside" } else { "no test passes" };
                    format!("{cause}, so none can judge a patch: {test} {reason}.")
                }
                None if scope.is_narrowed() => {
                    "no tests match both the build's filter and `tests` or the method file. Check their names.".into()
                }
                None => "no tests ran: all are disabled or filtered out. Check the build's test settings.".into(),
            }));
        }
        let narrowed = match (self.not_run.len(), &scope.named, scope.reaching.is_empty()) {
            (0, ..) => String::new(),
            (_, Some(_), _) => " Only the named tests ran.".into(),
            (_, _, false) => " Only the tests that can reach the targets ran.".into(),
            (left, ..) => {
                format!(" The suite is far longer than the budget, so {left} classes run only on the patches.")
            }
        };
        let failing = if self.failing.is_empty() { String::new() } else { format!(" {} failing,", self.failing.len()) };
        host.info(&format!(
            "Baseline: {} passing,{failing} {} set aside.{narrowed}",
            self.passed,
            self.set_aside.len()
        ));
        Ok(())
    }
}

pub fn test_classes(workspace: &Workspace, scope: &Scope) -> Result<Vec<TestClass>> {
    workspace.require_tests()?;
    let mut classes = Vec::new();
    for (module, description) in workspace.project.modules.iter().enumerate() {
        let build = TestFilter::of(&description.test_run.includes, &description.test_run.excludes)?;
        for name in workspace.test_class_names(module).into_iter().filter(|_| workspace.frameworks[module].is_some()) {
            let is_local = name.split('$').skip(1).any(|part| part.starts_with(|c: char| c.is_ascii_digit()));
            let is_added = workspace.is_added(module, &name);
            let mut filters = [&build].into_iter().chain(&scope.tests).filter(|_| !is_added);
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
    let methods = named.iter().filter(|(name, _)| is_within(name)).map(|(_, method)| method.as_str());
    let methods = methods.unique().collect_vec();
    methods.iter().any(|method| !method.is_empty()).then(|| class.only(&methods))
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
