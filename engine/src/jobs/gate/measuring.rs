//! Runs the chosen tests on both sides, and again wherever a method seems to cost more.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::time::{Duration, Instant};
use std::{panic, thread};

use itertools::Itertools;

use super::Thresholds;
use super::case::{Case, MOST_ROUNDS, Origin, Standing, assess};
use super::changes::{Changes, Name};
use super::evidence::{Evidence, Pair};
use super::growth::Count;
use super::uses::{Altered, Reach, Uses};
use crate::Result;
use crate::evaluate::{Test, TestClass};
use crate::jobs::Run;
use crate::profile::{ClassCost, Profiler};

/// The first pass leaves the rest of the budget for measuring again.
const FIRST_PASS: f64 = 0.5;
/// Once every change has been measured, classes far from it are begun only within this share of the budget.
const PATIENCE: f64 = 0.05;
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
    pub started: Instant,
    pub evidence: Evidence,
    /// The classes that ran, and those that could have reached a change and were not begun.
    pub ran: Vec<TestClass>,
    pub left_out: Vec<TestClass>,
}

impl<'w> Bench<'w> {
    pub fn deadline(&self, share: f64) -> Instant {
        self.started + self.run.options.budget.mul_f64(share)
    }

    pub fn first_pass(&mut self, selected: &[(Reach, TestClass)]) -> Result<()> {
        for (reach, group) in &selected.iter().chunk_by(|(reach, _)| *reach) {
            let classes = group.map(|(_, class)| class.clone()).collect_vec();
            let size = if reach == Reach::Near { classes.len() } else { 2 * self.run.options.workers.get() };
            for classes in classes.chunks(size) {
                let is_wanted = reach == Reach::Near || self.lacks_evidence();
                if reach == Reach::Remote && !is_wanted {
                    return Ok(());
                }
                let deadline = self.deadline(if is_wanted { FIRST_PASS } else { PATIENCE });
                let done = self.compare(Origin::Reference, classes, Some(deadline))?;
                for class in classes {
                    let ran = done.contains(&(class.module, class.name.clone()));
                    if ran { &mut self.ran } else { &mut self.left_out }.push(class.clone());
                }
            }
        }
        Ok(())
    }

    /// The tests that ran a change and have no like on the reference.
    pub fn uncompared(&self) -> Vec<TestClass> {
        let by_class = self.evidence.uncompared.keys().into_group_map_by(|test| (test.module, &test.class));
        self.ran.iter().filter_map(|class| Some(only(class, by_class.get(&(class.module, &class.name))?))).collect()
    }

    /// Runs the working tree's version of some tests on the base's code.
    pub fn borrow_tests(&mut self, profiler: Profiler<'w>, classes: &[TestClass]) -> Result<()> {
        if let Reference::Built(profilers) = &mut self.reference {
            profilers.insert(Origin::WorkingTree, profiler);
        }
        self.compare(Origin::WorkingTree, classes, Some(self.deadline(1.0))).map(drop)
    }

    pub fn measure_suspects_again(&mut self) -> Result<()> {
        let mut tried = HashSet::new();
        loop {
            let suspects = self.suspects(&tried);
            if suspects.is_empty() || Instant::now() > self.deadline(1.0) {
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
        let class = self.ran.iter().find(|class| (class.module, &class.name) == (tests[0].module, &tests[0].class));
        let class = class.expect("its tests have cases");
        if self.is_stored() || tests.iter().any(|test| test.method.is_empty()) {
            class.clone()
        } else {
            only(class, tests)
        }
    }

    pub fn is_stored(&self) -> bool {
        matches!(self.reference, Reference::Stored(_))
    }

    fn lacks_evidence(&self) -> bool {
        let mut reached = self.evidence.reached();
        if !self.is_stored() {
            reached.extend(self.evidence.uncompared.values().flat_map(|(causes, _)| causes));
        }
        // A new method is reached through an edited one, or has nothing to be compared with.
        let wanted = self.changes.edited.iter().chain(&self.changes.declarations).chain(self.changes.resources.keys());
        wanted.into_iter().any(|name| !reached.contains(name))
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
            if self.compare(origin, std::slice::from_ref(&class), Some(self.deadline(1.0)))?.is_empty() && round > 1 {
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

    /// Gives the classes whose runs count.
    fn compare(
        &mut self,
        origin: Origin,
        classes: &[TestClass],
        deadline: Option<Instant>,
    ) -> Result<HashSet<(usize, String)>> {
        let Bench { run, changes, head, reference, .. } = self;
        let mut measure = || head.measure(classes, deadline, run.host);
        let mut measured = HashMap::new();
        let mut expected = HashSet::new();
        let (olds, news) = match reference {
            Reference::Stored(stored) => (&*stored, measure()?),
            Reference::Built(profilers) => {
                let base = profilers.get_mut(&origin).expect("tests come from where they were found");
                let theirs = classes.iter().filter_map(|class| {
                    let module = changes.modules[class.module]?;
                    let exists = base.inventory().modules[module].tests.contains_key(&class.name);
                    exists.then(|| TestClass { module, ..class.clone() })
                });
                let theirs = theirs.collect_vec();
                expected.extend(theirs.iter().map(|class| (class.module, class.name.clone())));
                let mut measure_base = || base.measure(&theirs, deadline, run.host);
                // Counts do not depend on the load, so the sides may run at once.
                let (olds, news) = if run.options.workers.get() == 1 || run.options.allow_external {
                    (measure_base(), measure())
                } else {
                    thread::scope(|scope| {
                        let (other, news) = (scope.spawn(measure_base), measure());
                        (other.join().unwrap_or_else(|cause| panic::resume_unwind(cause)), news)
                    })
                };
                measured.extend(olds?.into_iter().map(|class| ((class.module, class.name.clone()), class)));
                (&measured, news?)
            }
        };
        let mut done = HashSet::new();
        for new in &news {
            let key = changes.modules[new.module].map(|module| (module, new.name.clone()));
            let old = key.as_ref().and_then(|key| olds.get(key));
            if old.is_none() && key.is_some_and(|key| expected.contains(&key)) {
                continue;
            }
            // The stored run may have been warm, so only a warm one can confirm an increase.
            let is_repeat = || self.ran.iter().any(|class| (class.module, &class.name) == (new.module, &new.name));
            if new.was_cold && run.options.baseline.is_some() && is_repeat() {
                continue;
            }
            let altered = match origin {
                Origin::Reference => self.uses.altered(changes, &new.name),
                Origin::WorkingTree => Altered::Only(HashSet::new()),
            };
            let libraries = changes.libraries.iter().filter(|(_, modules)| modules.contains(&new.module));
            let ambient: BTreeSet<Name> = libraries.chain(&changes.resources).map(|(name, _)| name.clone()).collect();
            self.evidence.add(&Pair { old, new, origin, altered: &altered }, changes, &ambient);
            done.insert((new.module, new.name.clone()));
        }
        Ok(done)
    }
}

fn only(class: &TestClass, tests: &[&Test]) -> TestClass {
    class.only(&tests.iter().map(|test| &*test.method).unique().collect_vec())
}
