//! The tests that could be compared, like with like, and why others could not.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::time::Duration;

use itertools::Itertools;

use super::case::{Case, Origin};
use super::changes::{Changes, Name, class_of, is_initialiser};
use super::growth::{Count, Growths, growths};
use super::uses::Altered;
use crate::evaluate::Test;
use crate::profile::{ClassCost, Cost, Failure, Stacks, TestCost};

const SET_UP: &str = "set-up";
const INITIALISATION: &str = "initialisation";

#[derive(Default)]
pub struct Evidence {
    /// Only the tests in which something changed ran. A class's set-up and initialisers have a test with no method.
    pub cases: BTreeMap<Test, Case>,
    /// Tests that ran something changed and were not compared.
    pub uncompared: BTreeMap<Test, Uncompared>,
    /// Tests that pass on the reference and not here.
    pub lost: BTreeMap<Test, Lost>,
    /// Tests that did not pass here, whatever they ran.
    pub set_aside: BTreeMap<Test, Aside>,
    /// Tests that our limit stopped on either side, which ended the run of their class.
    pub stalled: BTreeSet<Test>,
    /// Methods and classes whose work is not counted on either side.
    pub uncounted: BTreeSet<Name>,
}

pub struct Uncompared {
    pub causes: BTreeSet<Name>,
    /// Reads on from "the tests".
    pub why: &'static str,
    /// The reference has a passing test of its name.
    pub was_there: bool,
}

pub struct Aside {
    pub failure: Failure,
    /// Reads on from the test's name.
    pub why: String,
    /// The changes that it was seen to run. Absent if it was abandoned without a trace.
    pub causes: Option<BTreeSet<Name>>,
}

pub struct Lost {
    pub origin: Origin,
    /// The changes that it ran on either side, and those of them that were seen to cost far more before it ended.
    pub causes: BTreeSet<Name>,
    pub grown: BTreeSet<Name>,
    /// On the reference and here.
    pub walls: [Duration; 2],
    pub class_wall: Duration,
    /// How often it passed there and ran out of something here.
    pub sightings: usize,
    /// Absent until it has been run again.
    pub is_confirmed: Option<bool>,
}

/// One run of a class on each side.
pub struct Pair<'c> {
    pub old: Option<&'c ClassCost>,
    pub new: &'c ClassCost,
    pub origin: Origin,
    pub altered: &'c Altered,
    /// The changed libraries and resources that the class's module has.
    pub ambient: &'c BTreeSet<Name>,
}

impl Pair<'_> {
    /// The changes that count for every test of the class.
    fn shared(&self, changes: &Changes) -> BTreeSet<Name> {
        let classes = self.old.into_iter().chain([self.new]);
        &causes(classes.flat_map(|class| [&class.set_up, &class.initialisation]), changes) | self.ambient
    }
}

impl Evidence {
    /// Notes which tests did not pass, and clears those that now do.
    pub fn add_failures(&mut self, pair: &Pair, changes: &Changes) {
        let Pair { old, new, origin, altered, .. } = *pair;
        let shared = pair.shared(changes);
        let whole = Test { module: new.module, class: new.name.clone(), method: String::new(), id: new.name.clone() };
        for test in new.tests.iter().map(|cost| &cost.test).chain([&whole]) {
            self.set_aside.remove(test);
            self.stalled.remove(test);
            if !new.endings.contains_key(test) {
                self.lost.remove(test);
            }
        }
        for class in old.into_iter().chain([new]) {
            let stalled = class.endings.iter().filter(|(_, ending)| ending.failure == Failure::Stalled);
            self.stalled.extend(stalled.map(|(test, _)| Test { module: new.module, ..test.clone() }));
            self.uncounted.extend(class.uncounted.iter().cloned());
        }
        for (test, why) in &new.set_aside {
            let ending = &new.endings[test];
            let (failure, ran) = (ending.failure, &causes([&ending.stacks], changes) | &shared);
            let is_traced = failure == Failure::Refused || !ending.stacks.nodes().is_empty();
            let aside = Aside { failure, why: why.clone(), causes: is_traced.then(|| ran.clone()) };
            self.set_aside.insert(test.clone(), aside);

            let is_part = |cost: &&TestCost| test.method.is_empty() || cost.test.id == test.id;
            let before = old.iter().flat_map(|class| &class.tests).filter(is_part).collect_vec();
            // Any test of a class may have ended its JVM.
            let is_altered =
                if test.method.is_empty() { altered.includes_any() } else { altered.includes(&test.method) };
            if failure == Failure::Refused {
                continue;
            } else if is_altered && failure != Failure::Wrong {
                let why = "are new or changed";
                self.uncompared.insert(test.clone(), Uncompared { causes: ran, why, was_there: !before.is_empty() });
            } else if let Some(old) = old.filter(|_| !is_altered && !before.is_empty()) {
                let stacks: Stacks = before.iter().map(|cost| &cost.stacks).sum();
                let growths = growths(&stacks, &ending.stacks, changes).into_iter();
                let grown = growths
                    .filter(|(_, all)| Count::ALL.iter().any(|&it| all[it as usize].is_glaring(it)))
                    .map(|(name, _)| name);
                let walls = [before.iter().map(|cost| cost.wall_nanos).sum(), ending.wall_nanos];
                self.uncompared.remove(test);
                let lost = self.lost.entry(test.clone()).or_insert_with(|| Lost {
                    origin,
                    causes: &causes([&stacks], changes) | &ran,
                    grown: grown.collect(),
                    walls: walls.map(Duration::from_nanos),
                    class_wall: Duration::from_nanos(old.wall_nanos),
                    sightings: 0,
                    is_confirmed: None,
                });
                lost.sightings += usize::from(failure != Failure::Wrong);
            }
        }
    }

    /// Compares the tests that passed, or only those of them that were not compared before.
    pub fn add_costs(&mut self, pair: &Pair, changes: &Changes, only_first_runs: bool) {
        let Pair { old, new, origin, altered, .. } = *pair;
        let shared = pair.shared(changes);
        let old_tests: HashMap<&str, &TestCost> =
            old.iter().flat_map(|class| &class.tests).map(|cost| (&*cost.test.id, cost)).collect();
        let [old_runs, new_runs] = [old, Some(new)].map(invocations);
        let mut compared = Vec::new();
        for cost in &new.tests {
            let method = &*cost.test.method;
            let why = match old_tests.get(&*cost.test.id) {
                _ if altered.includes(method) => "are new or changed",
                Some(_) if old_runs.get(method) != new_runs.get(method) => "have other arguments than they had",
                Some(&before) => {
                    compared.push((before, cost));
                    continue;
                }
                // It would only stall there again.
                None if self.stalled.contains(&cost.test) => continue,
                None => "have no passing run on the reference",
            };
            let causes = &causes([&cost.stacks], changes) | &shared;
            if !causes.is_empty() && !self.cases.contains_key(&cost.test) {
                let was_there = old_tests.contains_key(&*cost.test.id);
                self.uncompared.entry(cost.test.clone()).or_insert(Uncompared { causes, why, was_there });
            }
        }
        let Some(old) = old else { return };

        let mut rounds = compared.iter().map(|(old, new)| growths(&old.stacks, &new.stacks, changes)).collect_vec();
        forgive_first_use(&mut rounds, &compared, (old, new), changes);
        let class_walls = [old.wall_nanos, new.wall_nanos];
        let initialisers = [old, new].map(|class| class.initialisation.total());
        let mut record = |test: Test, stacks: [&Stacks; 2], walls: [u64; 2], round: Growths| {
            let causes = &causes(stacks, changes) | &shared;
            if !(causes.is_empty() || only_first_runs && self.cases.contains_key(&test)) {
                self.uncompared.remove(&test);
                let case = self.cases.entry(test).or_insert_with(|| {
                    Case::new(origin, walls.map(Duration::from_nanos), Duration::from_nanos(new.wall_nanos))
                });
                if case.origin == origin {
                    case.add(round, stacks, causes);
                    let [before, after]: [Cost; 2] =
                        [0, 1].map(|side| [stacks[side].total(), initialisers[side]].into_iter().sum());
                    case.clock.add(walls.map(Duration::from_nanos), &before, &after);
                }
            }
        };
        for ((old, new), round) in compared.iter().zip(rounds) {
            record(new.test.clone(), [&old.stacks, &new.stacks], [old.wall_nanos, new.wall_nanos], round);
        }
        let part =
            |id: &str| Test { module: new.module, class: new.name.clone(), method: String::new(), id: id.into() };
        if compared.len() == old.tests.len() && compared.len() == new.tests.len() {
            record(part(SET_UP), [&old.set_up, &new.set_up], class_walls, growths(&old.set_up, &new.set_up, changes));
        }
        // Building a constant once is what saves work later, so an initialiser never counts against itself.
        let mut once = growths(&old.initialisation, &new.initialisation, changes);
        once.retain(|method, _| changes.edited.contains(method) && !is_initialiser(method));
        if !once.is_empty() {
            record(part(INITIALISATION), [&old.initialisation, &new.initialisation], class_walls, once);
        }
    }

    /// The cases of each method that has a figure.
    pub fn by_method(&self) -> BTreeMap<&Name, Vec<(&Test, &Case)>> {
        let mut methods = BTreeMap::<_, Vec<_>>::new();
        for (test, case) in &self.cases {
            case.methods().for_each(|method| methods.entry(method).or_default().push((test, case)));
        }
        methods
    }

    pub fn tests(&self) -> usize {
        self.cases.keys().filter(|test| !test.method.is_empty()).count()
    }
}

/// The changed methods and classes that ran.
pub fn causes<'s>(all: impl IntoIterator<Item = &'s Stacks>, changes: &Changes) -> BTreeSet<Name> {
    let methods = all.into_iter().flat_map(Stacks::nodes).map(|node| &node.frame.method).unique();
    let cause =
        |method| Some(method).filter(|it: &&Name| changes.touches(it)).or(changes.declarations.get(class_of(method)));
    methods.filter_map(cause).cloned().collect()
}

fn invocations(class: Option<&ClassCost>) -> HashMap<&str, usize> {
    let tests = class.into_iter().flat_map(|class| {
        class.tests.iter().map(|cost| &cost.test).chain(class.set_aside.iter().map(|(test, _)| test))
    });
    tests.map(|test| &*test.method).counts()
}

/// A cache is filled by whichever test comes first. What the tests that are not compared, or the initialisers, no longer
/// pay may so have fallen to one that is.
fn forgive_first_use(
    rounds: &mut [Growths],
    compared: &[(&TestCost, &TestCost)],
    (old, new): (&ClassCost, &ClassCost),
    changes: &Changes,
) {
    let ids: HashSet<&str> = compared.iter().map(|(_, cost)| &*cost.test.id).collect();
    let [before, after] = [old, new].map(|class| {
        let others = class.tests.iter().filter(|cost| !ids.contains(&*cost.test.id));
        others.map(|cost| &cost.stacks).sum::<Stacks>().by_method()
    });
    let before: HashMap<&Name, _> = before.iter().map(|(name, cost)| (changes.current_name(name), cost)).collect();
    let methods: BTreeSet<Name> = rounds.iter().flat_map(|round| round.keys().cloned()).collect();
    for count in Count::ALL {
        let initialisers = count.of(&old.initialisation.total()) - count.of(&new.initialisation.total());
        // Tests that are gone may have needed more classes, and then the totals say nothing.
        let initialisers = if ids.len() == old.tests.len() { initialisers.max(0.0) } else { 0.0 };
        for method in &methods {
            let [before, after] = [before.get(method).copied(), after.get(method)]
                .map(|cost| cost.map_or(0.0, |cost| count.of(&cost.total)));
            let growths = rounds.iter_mut().filter_map(|round| Some(&mut round.get_mut(method)?[count as usize]));
            if let Some(most) = growths.max_by(|one, other| one.increase.total_cmp(&other.increase)) {
                most.increase -= ((before - after).max(0.0) + initialisers).min(most.increase.max(0.0));
            }
        }
    }
}
