//! Runs the chosen tests on both sides, and again wherever a method seems to cost more.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::time::{Duration, Instant};
use std::{panic, slice, thread};

use itertools::Itertools;

use super::base::Base;
use super::case::{Case, MOST_ROUNDS, Standing, TestSource, assess};
use super::changes::{Changes, Name};
use super::evidence::{ClassRuns, Evidence};
use super::findings::{CostFinding, Kind};
use super::growth::Count;
use super::queries;
use super::uses::{Altered, Uses};
use crate::Result;
use crate::evaluate::{Test, TestClass};
use crate::profile::{ClassCost, Failure, Profiler, class_of};
use crate::run::Run;

/// However long the first pass took, measuring again gets this share of the budget.
const FOR_CONFIRMING: f64 = 0.5;
const CLASSES_AT_ONCE: usize = 8;
/// A test that is known to end on the reference may take so many times its class's time there, or the least time-out if
/// that is longer.
const TIMEOUT_FACTOR: u32 = 10;
const LEAST_TIMEOUT: Duration = Duration::from_secs(10);
/// If the reference keeps a time limit by less than this ratio, the working tree may miss it by chance or on a slower
/// machine. The test must then be lost more often before it counts.
const CLEAR_MARGIN: u64 = 3;
const SIGHTINGS_WITHOUT_MARGIN: usize = 5;
/// The tests of a suspected method are repeated in portions of about this time, from at most so many classes.
const PORTION: Duration = Duration::from_millis(1500);
const CLASSES_IN_PORTION: usize = 3;
const SLOW_ROUND: Duration = Duration::from_secs(5);

/// What the working tree is compared with.
pub enum Reference<'w> {
    /// The runs of a stored profile.
    Stored(Vec<ClassCost>),
    /// The merge base, with a profiler for its own tests and perhaps one for the working tree's.
    Built(&'w Base, BTreeMap<TestSource, Profiler<'w>>),
}

/// A comparison of the working tree (`head`) with the reference, and the evidence that it has gathered so far.
pub struct Comparison<'w> {
    pub run: &'w Run<'w>,
    pub changes: &'w Changes,
    pub uses: Uses,
    pub head: Profiler<'w>,
    pub reference: Reference<'w>,
    pub deadline: Instant,
    pub evidence: Evidence,
    /// The classes that ran on both sides.
    pub ran: Vec<TestClass>,
    /// The classes that can reach a change and are still to run, which in the end are those that the budget left out.
    pub left_out: VecDeque<TestClass>,
}

impl Comparison<'_> {
    /// Runs the classes in their order for as long as the budget lasts.
    pub fn first_pass(&mut self) -> Result<()> {
        while !self.left_out.is_empty() && !self.is_late() {
            let size = CLASSES_AT_ONCE.max(2 * self.run.options.workers.get()).min(self.left_out.len());
            let classes = self.left_out.drain(..size).collect_vec();
            let narrowed = classes.iter().map(|class| self.without_stalled(class, None)).collect_vec();
            let done = self.compare(TestSource::Reference, &narrowed, Some(self.deadline))?;
            for (class, narrowed) in classes.iter().zip(&narrowed) {
                if done.contains(&narrowed) && !self.ran.contains(class) {
                    self.ran.push(class.clone());
                }
            }
            self.confirm_losses()?;
            // A test that stalls ends the run of its class, which then runs again without it.
            for class in classes.into_iter().rev() {
                if !done.contains(&&self.without_stalled(&class, None)) {
                    self.left_out.push_front(class);
                }
            }
            // Where one test is known to hang, more are likely to, so later ones get the least time-out.
            let hangs = self.evidence.stalled.iter().any(|test| self.evidence.lost.contains_key(test));
            self.limit_tests(hangs.then_some(Duration::ZERO));
        }
        self.limit_tests(None);

        self.deadline = self.deadline.max(Instant::now() + self.run.options.budget.mul_f64(FOR_CONFIRMING));
        Ok(())
    }

    pub fn is_late(&self) -> bool {
        Instant::now() >= self.deadline
    }

    /// Compares classes one by one, so that each side keeps to one JVM and that JVM is warm.
    pub fn compare_each(&mut self, source: TestSource, classes: &[TestClass]) -> Result<()> {
        for class in classes.chunks(1) {
            self.compare(source, class, Some(self.deadline))?;
        }
        Ok(())
    }

    /// Repeats each test that passed on the reference, and in the working tree ran out of time, memory or stack. Until
    /// one such loss is confirmed, this goes on whatever the budget.
    pub fn confirm_losses(&mut self) -> Result<()> {
        loop {
            let lost = &self.evidence.lost;
            let Some((test, loss)) = lost.iter().find(|(_, it)| it.sightings > 0 && it.is_confirmed.is_none()) else {
                return Ok(());
            };
            if self.is_late() && lost.values().any(|it| it.is_confirmed == Some(true)) {
                return Ok(());
            }
            let (test, source, class_wall) = (test.clone(), loss.source, loss.class_wall);
            let is_timed = matches!(self.evidence.set_aside[&test].failure, Failure::Stalled | Failure::TimedOut);
            let is_close = is_timed && !test.method.is_empty() && CLEAR_MARGIN * loss.walls[0] > loss.walls[1];
            let needed = if is_close { SIGHTINGS_WITHOUT_MARGIN } else { 2 };
            // The whole class runs if it can, since what its other tests leave behind may be the cause.
            let class = match self.class_of(&test).filter(|_| source == TestSource::Reference) {
                Some(class) => vec![self.without_stalled(class, Some(&test))],
                None => self.classes_of([&test]),
            };
            self.limit_tests(Some(class_wall));
            let sightings = |comparison: &Comparison| comparison.evidence.lost.get(&test).map(|it| it.sightings);
            let is_comparable = !is_close || !self.is_stored();
            while let Some(seen) = sightings(self).filter(|&seen| is_comparable && seen < needed) {
                self.compare(source, &class, None)?;
                if sightings(self) == Some(seen) {
                    break;
                }
            }
            self.limit_tests(None);
            if let Some(loss) = self.evidence.lost.get_mut(&test) {
                loss.is_confirmed = Some(is_comparable && loss.sightings >= needed);
            }
        }
    }

    /// In a stored profile, other classes of tests may have filled a cache that here starts empty.
    pub fn count_again_once_warm(&mut self) -> Result<()> {
        let tests = self.evidence.sent.iter().filter(|(_, sent)| self.is_stored() && sent.has_more());
        let classes = tests.map(|(test, _)| self.class_for(&[test])).dedup().collect_vec();
        self.compare_each(TestSource::Reference, &classes)
    }

    /// Makes a finding that says nothing yet.
    pub fn blank(&self, name: &Name, kind: Kind) -> CostFinding {
        let classes = self.head.inventory.modules.iter().filter_map(|module| module.main.get(class_of(name)));
        let class = classes.max_by_key(|class| class.methods.contains_key(name)).filter(|_| kind == Kind::Method);
        CostFinding {
            method: name.clone(),
            kind,
            path: class.and_then(|class| class.path.clone()),
            lines: class.and_then(|class| class.methods.get(name)?.lines.clone()),
            tests: self.evidence.tests().filter(|(_, case)| case.causes.contains(name)).count(),
            ..CostFinding::default()
        }
    }

    /// Repeats the tests of every method that seems to cost more, until each is confirmed or cleared or time is up.
    pub fn measure_suspects_again(&mut self) -> Result<()> {
        let mut tried = HashSet::new();
        loop {
            let suspects = self.suspects(&tried);
            if suspects.is_empty() || self.is_late() {
                return Ok(());
            }
            let mut classes = BTreeMap::<_, Vec<_>>::new();
            for suspect @ (test, _) in &suspects {
                classes
                    .entry((test.module, self.evidence.cases[test].source, test.class.clone()))
                    .or_default()
                    .push(suspect);
            }
            for ((_, source, _), suspects) in classes {
                self.repeat(source, &suspects)?;
            }
            tried.extend(suspects.into_iter().map(|(test, _)| test));
        }
    }

    /// Gives the class that repeats some of its tests. Against a stored profile that is the whole class, since the
    /// stored tests shared their caches with all the others.
    pub fn class_for(&self, tests: &[&Test]) -> TestClass {
        let class = self.class_of(tests[0]).expect("its tests have cases");
        self.without_stalled(&if self.is_stored() { class.clone() } else { only(class, tests) }, None)
    }

    pub fn is_stored(&self) -> bool {
        matches!(self.reference, Reference::Stored(_))
    }

    /// Finds a test's class among those that ran.
    fn class_of(&self, test: &Test) -> Option<&TestClass> {
        self.ran.iter().find(|class| holds(class, test))
    }

    /// Gives the classes of some tests, each narrowed to those tests.
    pub fn classes_of<'t>(&self, tests: impl IntoIterator<Item = &'t Test>) -> Vec<TestClass> {
        let by_class = tests.into_iter().into_group_map_by(|test| (test.module, &test.class));
        self.ran.iter().filter_map(|class| Some(only(class, by_class.get(&(class.module, &class.name))?))).collect()
    }

    /// Excludes the methods that have stalled from a class, except that of `kept`.
    fn without_stalled(&self, class: &TestClass, kept: Option<&Test>) -> TestClass {
        let stalled = self.evidence.stalled.iter().filter(|test| holds(class, test)).map(|test| &*test.method);
        let methods = stalled.filter(|&method| !method.is_empty() && kept.is_none_or(|kept| kept.method != method));
        let mut class = class.clone();
        class.methods.excluded.extend(methods.dedup().map(regex::escape));
        class
    }

    /// Sets the time-out of the working tree's tests from a time that they took on the reference. The `timeout` option
    /// goes first, and with neither the default applies.
    fn limit_tests(&mut self, known: Option<Duration>) {
        let derived = known.map(|known| (TIMEOUT_FACTOR * known).max(LEAST_TIMEOUT));
        self.head.settings.timeout = self.run.options.timeout.or(derived);
    }

    /// Chooses the next portion of tests to repeat for each method in doubt. In the first portion, one test that grew
    /// steeply is enough for doubt, since the cost of a cold start may hide an increase in the sum.
    fn suspects(&self, tried: &HashSet<Test>) -> Vec<(Test, Name)> {
        let thresholds = Count::ALL.map(|count| (count, count.threshold(&self.run.options)));
        let mut suspects = Vec::new();
        for (method, cases) in self.evidence.by_method() {
            let all = cases.iter().map(|&(_, case)| case).collect_vec();
            let standing = |(count, threshold)| assess(&all, method, count, threshold).0;
            let is_steep = |case: &Case| {
                thresholds.iter().any(|&(count, threshold)| case.mean(method, count).is_steep(count, threshold))
            };
            let is_suspected = thresholds.into_iter().map(standing).max() == Some(Standing::Suspected);
            let is_doubted = is_suspected || tried.is_empty() && all.iter().any(|case| is_steep(case));
            if !is_doubted || queries::explain(self, method) {
                continue;
            }
            let time = |case: &Case| if self.is_stored() { case.class_wall } else { case.walls[1] };
            let untried = cases.iter().filter(|(test, _)| !tried.contains(*test));
            let (mut classes, mut spent) = (HashSet::new(), Duration::ZERO);
            for &(test, case) in untried.sorted_by_key(|(_, case)| (!is_steep(case), time(case))) {
                let is_known = classes.contains(&test.class);
                let more = if is_known && self.is_stored() { Duration::ZERO } else { time(case) };
                let fits = more.is_zero() || spent + more <= PORTION;
                let may_begin = classes.len() < CLASSES_IN_PORTION && (is_steep(case) || is_suspected);
                if fits && (is_known || may_begin) || is_suspected && classes.is_empty() {
                    classes.insert(&test.class);
                    spent += more;
                    suspects.push((test.clone(), method.clone()));
                }
            }
        }
        suspects
    }

    /// Repeats suspected tests of one class. With one class at a time, each side keeps to one JVM, which is then warm.
    fn repeat(&mut self, source: TestSource, suspects: &[&(Test, Name)]) -> Result<()> {
        let class = self.class_for(&suspects.iter().map(|(test, _)| test).collect_vec());
        for (test, _) in suspects {
            // Earlier repeats ran among other tests, and so with other caches.
            self.evidence.cases.get_mut(test).expect("a suspect has a case").rounds.truncate(1);
        }
        let started = Instant::now();
        for round in 1..MOST_ROUNDS {
            let rounds = |comparison: &Comparison| {
                suspects.iter().map(|(test, _)| comparison.evidence.cases[test].rounds.len()).sum::<usize>()
            };
            let before = rounds(self);
            self.compare(source, slice::from_ref(&class), Some(self.deadline))?;
            if rounds(self) == before && round > 1 {
                break;
            }
            let is_confirmed = suspects.iter().all(|(test, method)| {
                Count::ALL.iter().all(|&count| self.evidence.cases[test].confirms(method, count))
            });
            // Quick tests get every round, in case their counts agreed by chance.
            let enough = if round > 1 { PORTION } else { SLOW_ROUND };
            if is_confirmed && started.elapsed() > enough && (round > 1 || !self.is_stored()) {
                break;
            }
        }
        Ok(())
    }

    /// Runs classes on both sides, and adds the runs to the evidence. Returns the classes that the deadline let through.
    fn compare<'c>(
        &mut self,
        source: TestSource,
        classes: &'c [TestClass],
        deadline: Option<Instant>,
    ) -> Result<Vec<&'c TestClass>> {
        let Comparison { run, changes, head, reference, evidence, uses, .. } = self;
        let (mut done, mut due): (Vec<_>, Vec<_>) =
            classes.iter().partition(|it| evidence.is_spent(it.module, &it.name));
        let classes = &due.iter().copied().cloned().collect_vec();
        let measured;
        let (olds, news) = match reference {
            Reference::Stored(stored) => (&*stored, head.measure(classes, deadline, run.host)?),
            Reference::Built(_, profilers) => {
                let base = profilers.get_mut(&source).expect("tests come from where they were found");
                let on_base = |class: &TestClass| {
                    let module = changes.modules[class.module]?;
                    let exists = base.inventory.modules[module].tests.contains_key(&class.name);
                    exists.then(|| TestClass { module, ..class.clone() })
                };
                let (shared, theirs): (Vec<_>, Vec<_>) =
                    classes.iter().filter_map(|it| Some((it, on_base(it)?))).unzip();
                // Counts do not depend on the load, so the sides run at once, unless tests may compete for a port.
                let (olds, news) = if run.options.workers.get() == 1 || run.options.allow_external {
                    // The working tree needs the other half of the time for the same classes.
                    let halfway = |end: Instant| end - end.saturating_duration_since(Instant::now()) / 2;
                    (base.measure(&theirs, deadline.map(halfway), run.host), None)
                } else {
                    thread::scope(|scope| {
                        let other = scope.spawn(|| base.measure(&theirs, deadline, run.host));
                        let news = head.measure(classes, deadline, run.host);
                        (other.join().unwrap_or_else(|cause| panic::resume_unwind(cause)), Some(news))
                    })
                };
                measured = olds?;
                // A class that the base has, and did not begin before the deadline, is left out on both sides.
                due.retain(|class| !shared.contains(class) || changes.counterpart(&measured, class).is_some());
                let news = news.unwrap_or_else(|| {
                    let begun = due.iter().copied().cloned().collect_vec();
                    head.measure(&begun, deadline.filter(|_| measured.is_empty()), run.host)
                });
                (&measured, news?)
            }
        };
        for class in due {
            let Some(new) = news.iter().find(|new| new.module == class.module && new.name == class.name) else {
                continue;
            };
            let altered = match source {
                TestSource::Reference => uses.altered(changes, &new.name),
                TestSource::WorkingTree => Altered::Only(HashSet::new()),
            };
            let runs = ClassRuns { old: changes.counterpart(olds, class), new, source, altered, changes };
            evidence.add_failures(&runs);
            evidence.add_costs(&runs, run.options.baseline.is_some());
            done.push(class);
        }
        Ok(done)
    }
}

fn holds(class: &TestClass, test: &Test) -> bool {
    class.module == test.module && class.name == test.class
}

/// Narrows a class to some of its tests. The class's set-up needs all of them.
fn only(class: &TestClass, tests: &[&Test]) -> TestClass {
    if tests.iter().any(|test| test.method.is_empty()) {
        return class.clone();
    }
    class.only(&tests.iter().map(|test| &*test.method).unique().collect_vec())
}
