//! One class of tests, run on the original code under probes.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::lane::{Lane, Report, Rules, SILENCE, STALLED, death_message};
use super::test_filter::MethodFilter;
use super::{Libraries, Status, Test, TestResult};
use crate::Result;
use crate::jvm::{Answer, MethodRef, Request};

/// A class of tests that is still to run.
#[derive(Clone, Debug, PartialEq)]
pub struct TestClass {
    pub module: usize,
    pub name: String,
    pub methods: MethodFilter,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Observation {
    /// Each with its calls, which include those of the class's set-up.
    pub tests: Vec<(TestResult, Calls)>,
    pub methods: Vec<MethodRef>,
    /// The project's main classes that were loaded.
    pub loaded: BTreeSet<String>,
    pub samples: Vec<Sample>,
    pub libraries: Libraries,
    /// A JDBC driver tried to connect to this machine's loopback, or could have.
    pub uses_database: bool,
    pub nanos: u64,
    pub container: Option<Container>,
    /// By id, why tests that pass in a shared JVM did not pass apart.
    pub failed_apart: BTreeMap<String, String>,
    /// From a lane that is tuned to profile: what each attempt measured.
    #[serde(skip)]
    pub costs: Vec<serde_json::Value>,
}

/// An application that a class of tests starts, and that outlives the class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Container {
    Quarkus,
    Spring,
}

/// How a class of tests runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    /// In a class loader of its own, as on a variant. A class that starts a container is left unrun.
    Apart,
    /// As in the build: on the class path, and with whatever earlier classes left in the JVM and in its folder.
    Shared,
    /// Shared, and free to use a database on this machine.
    WithDatabase,
    /// Shared, and free to reach outside the worker.
    Unconfined,
    /// Shared, and with no instrumentation, so only the results are observed. Tests may start JVMs, which the agent
    /// confines like this one. Quarkus tests are left unrun.
    Plain { is_confined: bool },
}

/// Positions among an observation's methods, and how often each was called. A method that a static initialiser called
/// is listed for every test of the class, if need be with no calls.
pub type Calls = Vec<(usize, u64)>;

/// What one line of main code cost, with the JDK and library code that it called.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sample {
    pub class: String,
    pub line: usize,
    pub nanos: u64,
    pub bytes: u64,
}

impl TestClass {
    /// The classes of some tests, in their order, each with only those methods.
    pub fn of(tests: &[Test]) -> Vec<TestClass> {
        let class_of =
            |test: &Test| TestClass { module: test.module, name: test.class.clone(), methods: Default::default() };
        let with_methods = |class: TestClass| {
            let own = tests.iter().filter(|test| test.module == class.module && test.class == class.name);
            class.only(&own.map(|test| test.method.as_str()).unique().collect_vec())
        };
        tests.iter().unique_by(|test| (test.module, &test.class)).map(class_of).map(with_methods).collect()
    }

    /// The same class with only some of its methods.
    pub fn only(&self, methods: &[&str]) -> TestClass {
        let mut class = self.clone();
        class.methods.required.push(methods.iter().map(|name| regex::escape(name)).join("|"));
        class
    }

    /// After a test that had to be abandoned, the class's other methods run in a new JVM.
    pub fn observe(&self, lane: &mut Lane, rules: &Rules, sharing: Sharing) -> Result<Observation> {
        lane.keep_only(|module| module == self.module);
        let mut observation = Observation::default();
        let mut excluded = self.methods.excluded.clone();
        let mut has_died = false;
        loop {
            let selection =
                Selection { class: &self.name, methods: &self.methods.required, excluded_methods: &excluded };
            let allow_external = matches!(sharing, Sharing::Unconfined | Sharing::Plain { is_confined: false });
            let (on_class_path, plain) = (sharing != Sharing::Apart, matches!(sharing, Sharing::Plain { .. }));
            let (rules, profiled) = (rules.clone(), lane.tuning().is_for_profile());
            let allow_database = sharing == Sharing::WithDatabase;
            let request = Observe { selection, rules, allow_external, allow_database, on_class_path, plain, profiled };
            let ends_class = |status| request.rules.stop_at_time_out && status == Status::TimedOut;
            lane.allow_external(allow_external);
            let (status, why) = match lane.jvm(self.module)?.call(&request, SILENCE)? {
                Answer::Reply(observed) => {
                    lane.clear_up(self.module, &observed.report)?;
                    let results = &observed.report.results;
                    let has_more = observed.report.abandoned
                        && results.last().is_some_and(|last| !last.test.method.is_empty() && !ends_class(last.status));
                    excluded.extend(results.iter().map(|result| regex::escape(&result.test.method)));
                    observation.add(self.module, observed);
                    if has_more {
                        continue;
                    }
                    return Ok(observation);
                }
                Answer::Died(_) if !std::mem::replace(&mut has_died, true) => {
                    lane.stop();
                    continue;
                }
                Answer::Died(death) => (Status::Crashed, death_message(&death)?),
                Answer::TimedOut => (Status::TimedOut, STALLED.to_owned()),
            };
            lane.stop();
            let class =
                Test { module: self.module, class: self.name.clone(), method: String::new(), id: self.name.clone() };
            observation.tests.push((TestResult::lost(class, status, why), Vec::new()));
            return Ok(observation);
        }
    }
}

impl Observation {
    pub fn results(&self) -> impl Iterator<Item = &TestResult> {
        self.tests.iter().map(|(result, _)| result)
    }

    /// A failure or an assumption may hang on something outside the project, so only a clean run tells of later ones.
    pub fn is_clean(&self) -> bool {
        self.results().all(|result| !result.failed() && result.exception.is_none() && result.external.is_none())
    }

    fn add(&mut self, module: usize, observed: Observed) {
        let mut positions = HashMap::new();
        for (probe, method) in observed.probes {
            positions.insert(probe, self.methods.len());
            self.methods.push(method);
        }
        for (mut result, mut calls) in observed.report.results.into_iter().zip(observed.calls) {
            for (probe, count) in &observed.set_up_calls {
                *calls.entry(*probe).or_default() += count;
            }
            result.test.module = module;
            self.tests.push((result, calls.into_iter().map(|(probe, count)| (positions[&probe], count)).collect()));
        }
        self.loaded.extend(observed.loaded);
        self.samples.extend(observed.samples);
        self.libraries.0.extend(observed.libraries.0);
        self.uses_database |= observed.asks_for_database;
        self.nanos += observed.nanos;
        self.costs.extend(observed.costs);
        self.container = observed.container;
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Observe<'a> {
    selection: Selection<'a>,
    rules: Rules,
    allow_external: bool,
    allow_database: bool,
    on_class_path: bool,
    plain: bool,
    profiled: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Selection<'a> {
    pub class: &'a str,
    pub methods: &'a [String],
    pub excluded_methods: &'a [String],
}

impl<'a> Selection<'a> {
    pub fn of(class: &'a str, methods: &'a MethodFilter) -> Selection<'a> {
        Selection { class, methods: &methods.required, excluded_methods: &methods.excluded }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Observed {
    container: Option<Container>,
    report: Report,
    /// For each result of the report, by probe.
    calls: Vec<HashMap<usize, u64>>,
    set_up_calls: HashMap<usize, u64>,
    probes: HashMap<usize, MethodRef>,
    loaded: Vec<String>,
    samples: Vec<Sample>,
    libraries: Libraries,
    asks_for_database: bool,
    nanos: u64,
    costs: Option<serde_json::Value>,
}

impl Request for Observe<'_> {
    const OPERATION: &'static str = "testing.Observe";
    type Reply = Observed;
}
