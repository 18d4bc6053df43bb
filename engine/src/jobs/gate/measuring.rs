//! Runs the chosen tests on both sides, and again wherever a method seems to cost more.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::time::{Duration, Instant};
use std::{panic, thread};

use itertools::Itertools;

use super::Thresholds;
use super::case::{Case, MOST_ROUNDS, Origin, Standing, assess};
use super::changes::{Changes, Name};
use super::clock;
use super::evidence::{Evidence, Pair};
use super::growth::Count;
use super::uses::{Altered, Uses};
use crate::Result;
use crate::evaluate::{Test, TestClass};
use crate::profile::{ClassCost, Failure, Profiler};
use crate::run::Run;

/// However long the first pass took, measuring again gets this share of the budget.
const FOR_CONFIRMING: f64 = 0.5;
const CLASSES_AT_ONCE: usize = 8;
/// A test that is known to end on the reference gets so many times its class's time there, and at least this long.
const PATIENCE: (u32, Duration) = (10, Duration::from_secs(10));
/// A limit that the reference keeps by less than this ratio may be missed by chance, or on a slower machine.
const CLEAR_MARGIN: u32 = 3;
const SIGHTINGS_WITHOUT_MARGIN: usize = 5;
/// One method's suspects are measured again in portions of about this time, from so many classes.
const PORTION: Duration = Duration::from_millis(1500);
const CLASSES_IN_PORTION: usize = 3;
const SLOW_ROUND: Duration = Duration::from_secs(5);

pub enum Reference<'w> {
    /// By module and name.
    Stored(HashMap<(usize, String), ClassCost>),
    Built(BTreeMap<Origin, Profiler<'w>>),
}

pub struct Bench<'w> {
    pub run: &'w Run<'w>,
    pub changes: &'w Changes,
    pub uses: &'w Uses,
    pub thresholds: &'w Thresholds,
    pub head: Profiler<'w>,
    pub reference: Reference<'w>,
    pub deadline: Instant,
    pub evidence: Evidence,
    /// The classes that ran, and those that could have reached a change and were not begun.
    pub ran: Vec<TestClass>,
    pub left_out: Vec<TestClass>,
}

impl<'w> Bench<'w> {
    /// Runs the classes in their order for as long as the budget lasts.
    pub fn first_pass(&mut self, classes: Vec<TestClass>) -> Result<()> {
        let mut pending = VecDeque::from(classes);
        while !pending.is_empty() && !self.is_late() {
            let size = CLASSES_AT_ONCE.max(2 * self.run.options.workers.get()).min(pending.len());
            let classes = pending.drain(..size).collect_vec();
            let narrowed = classes.iter().map(|class| self.without_stalled(class, None)).collect_vec();
            let done = self.compare(Origin::Reference, &narrowed, Some(self.deadline))?;
            let is_done = |class: &TestClass| done.contains(&(class.module, class.name.clone()));
            let first_runs = classes.iter().filter(|it| is_done(it) && self.class(it.module, &it.name).is_none());
            self.ran.extend(first_runs.cloned().collect_vec());
            self.confirm_losses()?;
            // A test that stalls ends the run of its class, which then runs again without it.
            for (class, narrowed) in classes.into_iter().zip(narrowed).rev() {
                if !is_done(&class) || self.without_stalled(&class, None).methods != narrowed.methods {
                    pending.push_front(class);
                }
            }
            // Where one test is known to hang, more will, and none should get the full time.
            let hangs = self.evidence.stalled.iter().any(|test| self.evidence.lost.contains_key(test));
            self.be_patient(hangs.then_some(Duration::ZERO));
        }
        self.be_patient(None);
        self.left_out = pending.into();
        self.deadline = self.deadline.max(Instant::now() + self.run.options.budget.mul_f64(FOR_CONFIRMING));
        Ok(())
    }

    pub fn is_late(&self) -> bool {
        Instant::now() >= self.deadline
    }

    /// The tests that ran a change and have no like on the reference.
    pub fn uncompared(&self) -> Vec<TestClass> {
        self.classes_of(self.evidence.uncompared.keys())
    }

    /// Runs the working tree's version of some tests on the base's code.
    pub fn borrow_tests(&mut self, profiler: Profiler<'w>, classes: &[TestClass]) -> Result<()> {
        if let Reference::Built(profilers) = &mut self.reference {
            profilers.insert(Origin::WorkingTree, profiler);
        }
        for class in classes {
            self.compare(Origin::WorkingTree, std::slice::from_ref(class), Some(self.deadline))?;
        }
        Ok(())
    }

    /// Runs each test again that passed on the reference and here ran out of time, memory or stack. The first is
    /// confirmed whatever the budget.
    pub fn confirm_losses(&mut self) -> Result<()> {
        loop {
            let lost = &self.evidence.lost;
            let Some((test, loss)) = lost.iter().find(|(_, it)| it.sightings > 0 && it.is_confirmed.is_none()) else {
                return Ok(());
            };
            if self.is_late() && lost.values().any(|it| it.is_confirmed == Some(true)) {
                return Ok(());
            }
            let (test, origin, class_wall) = (test.clone(), loss.origin, loss.class_wall);
            let is_timed = matches!(self.evidence.set_aside[&test].failure, Failure::Stalled | Failure::TimedOut);
            let is_close = is_timed && !test.method.is_empty() && CLEAR_MARGIN * loss.walls[0] > loss.walls[1];
            let needed = if is_close { SIGHTINGS_WITHOUT_MARGIN } else { 2 };
            // What the other tests of its class leave behind may be the cause.
            let class = match self.class(test.module, &test.class).filter(|_| origin == Origin::Reference) {
                Some(class) => vec![self.without_stalled(class, Some(&test))],
                None => self.classes_of([&test]),
            };
            self.be_patient(Some(class_wall));
            let sightings = |bench: &Bench| bench.evidence.lost.get(&test).map(|it| it.sightings);
            let is_comparable = !is_close || !self.is_stored();
            while let Some(seen) = sightings(self).filter(|&seen| is_comparable && seen < needed) {
                self.compare(origin, &class, None)?;
                if sightings(self) == Some(seen) {
                    break;
                }
            }
            self.be_patient(None);
            if let Some(loss) = self.evidence.lost.get_mut(&test) {
                loss.is_confirmed = Some(is_comparable && loss.sightings >= needed);
            }
        }
    }

    /// Runs the tests again that took longer as a whole, unless their time is explained.
    pub fn watch_the_clock(&mut self, threshold: f64, is_explained: impl Fn(&Case) -> bool) -> Result<()> {
        for (origin, _) in [Origin::Reference, Origin::WorkingTree].into_iter().cartesian_product(1..clock::ROUNDS) {
            let slower = self.evidence.cases.iter().filter(|(test, case)| {
                let is_open = case.origin == origin && case.clock.needs_another_round(threshold);
                is_open && !test.method.is_empty() && !self.evidence.lost.contains_key(test) && !is_explained(case)
            });
            for class in self.classes_of(slower.map(|(test, _)| test)) {
                self.compare(origin, &[class], Some(self.deadline))?;
            }
        }
        Ok(())
    }

    pub fn measure_suspects_again(&mut self) -> Result<()> {
        let mut tried = HashSet::new();
        loop {
            let suspects = self.suspects(&tried);
            if suspects.is_empty() || self.is_late() {
                return Ok(());
            }
            let class_of = |test: &Test| (test.module, self.evidence.cases[test].origin, test.class.clone());
            let classes = suspects.iter().into_group_map_by(|(test, _)| class_of(test));
            for ((_, origin, _), suspects) in classes.into_iter().sorted_by(|one, other| one.0.cmp(&other.0)) {
                self.repeat(origin, &suspects)?;
            }
            tried.extend(suspects.into_iter().map(|(test, _)| test));
        }
    }

    /// A stored run had the whole class, and its tests shared their caches. So must this one.
    pub fn class_for(&self, tests: &[&Test]) -> TestClass {
        let class = self.class(tests[0].module, &tests[0].class).expect("its tests have cases");
        self.without_stalled(&if self.is_stored() { class.clone() } else { only(class, tests) }, None)
    }

    pub fn is_stored(&self) -> bool {
        matches!(self.reference, Reference::Stored(_))
    }

    /// One of those that ran.
    fn class(&self, module: usize, name: &str) -> Option<&TestClass> {
        self.ran.iter().find(|class| class.module == module && class.name == name)
    }

    fn classes_of<'t>(&self, tests: impl IntoIterator<Item = &'t Test>) -> Vec<TestClass> {
        let by_class = tests.into_iter().into_group_map_by(|test| (test.module, &test.class));
        self.ran.iter().filter_map(|class| Some(only(class, by_class.get(&(class.module, &class.name))?))).collect()
    }

    fn without_stalled(&self, class: &TestClass, but: Option<&Test>) -> TestClass {
        let stalled = self.evidence.stalled.iter().filter(|it| (it.module, &it.class) == (class.module, &class.name));
        let methods =
            stalled.map(|test| &test.method).filter(|it| !it.is_empty() && Some(*it) != but.map(|it| &it.method));
        let mut class = class.clone();
        class.methods.excluded.extend(methods.dedup().map(|method| regex::escape(method)));
        class
    }

    /// Limits the working tree's tests by a time that they took on the reference, or else as the options do.
    fn be_patient(&mut self, known: Option<Duration>) {
        let derived = known.map(|known| (PATIENCE.0 * known).max(PATIENCE.1));
        self.head.set_timeout(self.run.options.timeout.or(derived));
    }

    /// The next portion of tests for each method in doubt, each with that method. The first time, a single test is
    /// enough for doubt, since the cost of a cold start may hide an increase in the sum.
    fn suspects(&self, tried: &HashSet<Test>) -> Vec<(Test, Name)> {
        let mut suspects = Vec::new();
        for (method, cases) in self.evidence.by_method() {
            let all = cases.iter().map(|&(_, case)| case).collect_vec();
            let standing = |(count, threshold)| assess(&all, method, count, threshold).0;
            let is_steep = |case: &Case| {
                self.thresholds.counts().any(|(count, threshold)| case.mean(method, count).is_steep(count, threshold))
            };
            let is_suspected = self.thresholds.counts().map(standing).max() == Some(Standing::Suspected);
            if !is_suspected && (!tried.is_empty() || !all.iter().any(|case| is_steep(case))) {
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

    /// One class at a time, which keeps to one JVM on each side and so to a warm one.
    fn repeat(&mut self, origin: Origin, suspects: &[&(Test, Name)]) -> Result<()> {
        let class = self.class_for(&suspects.iter().map(|(test, _)| test).collect_vec());
        for (test, _) in suspects {
            self.evidence.cases.get_mut(test).into_iter().for_each(Case::forget_repeats);
        }
        let started = Instant::now();
        for round in 1..MOST_ROUNDS {
            let rounds =
                |bench: &Bench| suspects.iter().map(|(test, _)| bench.evidence.cases[test].rounds()).sum::<usize>();
            let before = rounds(self);
            self.compare(origin, std::slice::from_ref(&class), Some(self.deadline))?;
            if rounds(self) == before && round > 1 {
                break;
            }
            let is_steady = suspects.iter().all(|(test, method)| {
                Count::ALL.iter().all(|&count| self.evidence.cases[test].confirms(method, count))
            });
            // Quick tests get every round, in case their counts agreed by chance.
            let enough = if round > 1 { PORTION } else { SLOW_ROUND };
            if is_steady && started.elapsed() > enough && (round > 1 || !self.is_stored()) {
                break;
            }
        }
        Ok(())
    }

    /// Gives the classes that ran on both sides.
    fn compare(
        &mut self,
        origin: Origin,
        classes: &[TestClass],
        deadline: Option<Instant>,
    ) -> Result<HashSet<(usize, String)>> {
        let Bench { run, changes, head, reference, .. } = self;
        let measured: HashMap<_, _>;
        let mut expected = HashSet::new();
        let (olds, news) = match reference {
            Reference::Stored(stored) => (&*stored, head.measure(classes, deadline, run.host)?),
            Reference::Built(profilers) => {
                let base = profilers.get_mut(&origin).expect("tests come from where they were found");
                let theirs = classes.iter().filter_map(|class| {
                    let module = changes.modules[class.module]?;
                    let exists = base.inventory().modules[module].tests.contains_key(&class.name);
                    exists.then(|| TestClass { module, ..class.clone() })
                });
                let theirs = theirs.collect_vec();
                expected.extend(theirs.iter().map(|class| (class.module, class.name.clone())));
                let mut measure_base = |deadline| -> Result<HashMap<_, _>> {
                    let olds = base.measure(&theirs, deadline, run.host)?.into_iter();
                    Ok(olds.map(|class| ((class.module, class.name.clone()), class)).collect())
                };
                // Counts do not depend on the load, so the sides may run at once.
                let news = if run.options.workers.get() == 1 || run.options.allow_external {
                    // The working tree needs the other half of the time for the same classes.
                    let halfway = |end: Instant| end - end.saturating_duration_since(Instant::now()) / 2;
                    measured = measure_base(deadline.map(halfway))?;
                    let is_missing = |key: (usize, String)| expected.contains(&key) && !measured.contains_key(&key);
                    let begun = classes.iter().filter(|class| {
                        !changes.modules[class.module].is_some_and(|module| is_missing((module, class.name.clone())))
                    });
                    head.measure(&begun.cloned().collect_vec(), deadline.filter(|_| measured.is_empty()), run.host)?
                } else {
                    let (olds, news) = thread::scope(|scope| {
                        let other = scope.spawn(|| measure_base(deadline));
                        let news = head.measure(classes, deadline, run.host);
                        (other.join().unwrap_or_else(|cause| panic::resume_unwind(cause)), news)
                    });
                    measured = olds?;
                    news?
                };
                (&measured, news)
            }
        };
        let mut done = HashSet::new();
        for new in &news {
            let key = changes.modules[new.module].map(|module| (module, new.name.clone()));
            let old = key.as_ref().and_then(|key| olds.get(key));
            if old.is_none() && key.is_some_and(|key| expected.contains(&key)) {
                continue;
            }
            let altered = match origin {
                Origin::Reference => self.uses.altered(changes, &new.name),
                Origin::WorkingTree => Altered::Only(HashSet::new()),
            };
            let libraries = changes.libraries.iter().filter(|(_, modules)| modules.contains(&new.module));
            let ambient: BTreeSet<Name> = libraries.chain(&changes.resources).map(|(name, _)| name.clone()).collect();
            let pair = Pair { old, new, origin, altered: &altered, ambient: &ambient };
            self.evidence.add_failures(&pair, changes);
            // The stored run may have been warm, so only a warm one can confirm an increase.
            let is_unfit_to_repeat = new.was_cold && run.options.baseline.is_some();
            self.evidence.add_costs(&pair, changes, is_unfit_to_repeat);
            done.insert((new.module, new.name.clone()));
        }
        Ok(done)
    }
}

fn only(class: &TestClass, tests: &[&Test]) -> TestClass {
    if tests.iter().any(|test| test.method.is_empty()) {
        return class.clone();
    }
    class.only(&tests.iter().map(|test| &*test.method).unique().collect_vec())
}
