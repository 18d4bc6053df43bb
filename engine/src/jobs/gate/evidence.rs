//! Collects the tests that ran alike on both sides, and why the others could not be compared.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::time::Duration;

use itertools::{Itertools, chain};

use super::case::{Case, TestSource};
use super::changes::{Changes, Name, is_initialiser};
use super::growth::{Count, Growths, growths};
use super::queries::Sent;
use super::uses::Altered;
use crate::evaluate::Test;
use crate::profile::{ClassCost, FailedRun, Failure, Stacks, TestCost};

const ALTERED: &str = "are new or changed";

#[derive(Default)]
pub struct Evidence {
    /// The compared tests in which something changed ran. A class's set-up and its initialisers each stand here as a
    /// test with no method.
    pub cases: BTreeMap<Test, Case>,
    /// Tests that ran something changed and were not compared.
    pub uncompared: BTreeMap<Test, Uncompared>,
    /// Tests that pass on the reference and not in the working tree.
    pub lost: BTreeMap<Test, LostTest>,
    /// Tests that did not pass in the working tree, whatever they ran.
    pub set_aside: BTreeMap<Test, FailedTest>,
    /// Tests that the engine's time limit stopped on either side, which ended the run of their class.
    pub stalled: BTreeSet<Test>,
    /// Methods and classes whose work is not counted on either side.
    pub uncounted: BTreeSet<Name>,
    /// The statements and requests of the compared tests that cause any.
    pub sent: BTreeMap<Test, Sent>,
    /// The classes of tests that reached outside their worker, with their modules, and whether it was for a database.
    pub outside: HashMap<(usize, String), bool>,
}

pub struct Uncompared {
    pub causes: BTreeSet<Name>,
    /// This clause follows the words "the tests".
    pub why: &'static str,
    /// The reference has a passing test of its name.
    pub was_there: bool,
}

pub struct FailedTest {
    pub failure: Failure,
    /// This clause follows the test's name.
    pub why: String,
    /// The changes that it was seen to run, which are unknown if it had to be abandoned before it could report.
    pub causes: Option<BTreeSet<Name>>,
}

pub struct LostTest {
    pub source: TestSource,
    /// The changes that it ran on either side.
    pub causes: BTreeSet<Name>,
    /// The methods that were seen to cost far more before it ended.
    pub grown: Growths,
    /// Its wall time in nanoseconds, on the reference and in the working tree.
    pub walls: [u64; 2],
    pub class_wall: Duration,
    /// How often it passed on the reference while in the working tree it ran out of time, memory or stack, or exited.
    pub sightings: usize,
    /// This is unknown until the test has been run again.
    pub is_confirmed: Option<bool>,
}

/// One run of a test class on each side.
pub struct ClassRuns<'c> {
    pub old: Option<&'c ClassCost>,
    pub new: &'c ClassCost,
    pub source: TestSource,
    pub altered: Altered,
    pub changes: &'c Changes,
}

impl ClassRuns<'_> {
    /// Finds the changes that count for every test of the class: what its set-up and initialisers ran, the changed
    /// libraries of its module, and all changed resources.
    fn shared_causes(&self) -> BTreeSet<Name> {
        let ClassRuns { old, new, changes, .. } = *self;
        let mut causes = changes.ran_in(chain(old, [new]).flat_map(|class| [&class.set_up, &class.initialisation]));
        let libraries = changes.libraries.iter().filter(|(_, modules)| modules.contains(&new.module));
        causes.extend(libraries.chain(&changes.resources).map(|(name, _)| name.clone()));
        causes
    }

    /// Makes the test that stands for a part of the class's run that is no test.
    fn part(&self, id: &str) -> Test {
        Test { module: self.new.module, class: self.new.name.clone(), method: String::new(), id: id.into() }
    }
}

impl Evidence {
    /// Notes which tests did not pass, and clears those that now do.
    pub fn add_failures(&mut self, runs: &ClassRuns) {
        let ClassRuns { old, new, source, ref altered, changes } = *runs;
        let shared = runs.shared_causes();
        for test in new.tests.iter().map(|cost| &cost.test).chain([&runs.part(&new.name)]) {
            self.set_aside.remove(test);
            self.stalled.remove(test);
            if !new.failed_runs.contains_key(test) {
                self.lost.remove(test);
            }
        }
        for class in chain(old, [new]) {
            let stalled = class.failed_runs.iter().filter(|(_, run)| run.failure == Failure::Stalled);
            self.stalled.extend(stalled.map(|(test, _)| Test { module: new.module, ..test.clone() }));
            self.uncounted.extend(class.uncounted.clone());
        }
        for (test, why) in &new.set_aside {
            let FailedRun { failure, ref stacks, wall_nanos } = new.failed_runs[test];
            let causes = &changes.ran_in([stacks]) | &shared;
            let is_traced = failure == Failure::Refused || !stacks.nodes().is_empty();
            let failed = FailedTest { failure, why: why.clone(), causes: is_traced.then(|| causes.clone()) };
            self.set_aside.insert(test.clone(), failed);
            if failure == Failure::Refused {
                continue;
            }
            // Any test of a class may have ended its JVM, so a failure of the whole class concerns them all.
            let is_whole = test.method.is_empty();
            let before = old.iter().flat_map(|class| &class.tests).filter(|cost| is_whole || cost.test.id == test.id);
            let was_there = before.clone().next().is_some();
            let is_altered = if is_whole { altered.includes_any() } else { altered.includes(&test.method) };
            if is_altered && failure != Failure::Wrong {
                self.uncompared.insert(test.clone(), Uncompared { causes, why: ALTERED, was_there });
            } else if let Some(old) = old.filter(|_| !is_altered && was_there) {
                let old_stacks: Stacks = before.clone().map(|cost| &cost.stacks).sum();
                let mut grown = growths(&old_stacks, stacks, changes);
                grown.retain(|_, all| Count::ALL.iter().any(|&count| all[count as usize].is_glaring(count)));
                self.uncompared.remove(test);
                let lost = self.lost.entry(test.clone()).or_insert_with(|| LostTest {
                    source,
                    causes: &changes.ran_in([&old_stacks]) | &causes,
                    grown,
                    walls: [before.map(|cost| cost.wall_nanos).sum(), wall_nanos],
                    class_wall: Duration::from_nanos(old.wall_nanos),
                    sightings: 0,
                    is_confirmed: None,
                });
                lost.sightings += usize::from(failure != Failure::Wrong);
            }
        }
    }

    /// Compares the tests that passed. `is_stored` says that the reference is a stored profile.
    pub fn add_costs(&mut self, runs: &ClassRuns, is_stored: bool) {
        let ClassRuns { old, new, source, ref altered, changes } = *runs;
        // Only a run that is as warm as the stored one can confirm an increase.
        let only_first_runs = is_stored && new.was_cold && !old.is_some_and(|it| it.was_cold);
        if chain(old, [new]).any(|class| class.reaches_outside) {
            self.outside.insert((new.module, new.name.clone()), chain(old, [new]).any(|class| class.uses_database));
        }
        let shared = runs.shared_causes();
        let old_tests: HashMap<_, _> =
            old.iter().flat_map(|class| &class.tests).map(|cost| (&cost.test.id, cost)).collect();
        let [old_runs, new_runs] = [old, Some(new)].map(invocations);
        let mut compared = Vec::new();
        for cost in &new.tests {
            let TestCost { test, stacks, .. } = cost;
            let before = old_tests.get(&test.id);
            let why = match before {
                _ if altered.includes(&test.method) => ALTERED,
                Some(_) if old_runs.get(&test.method) != new_runs.get(&test.method) => {
                    "have other arguments than they had"
                }
                Some(&before) => {
                    compared.push([before, cost]);
                    continue;
                }
                // The test stalled on the reference, and running it there again would only stall again.
                None if self.stalled.contains(test) => continue,
                None => "have no passing run on the reference",
            };
            let causes = &changes.ran_in([stacks]) | &shared;
            if !causes.is_empty() && !self.cases.contains_key(test) {
                self.uncompared.entry(test.clone()).or_insert(Uncompared { causes, why, was_there: before.is_some() });
            }
        }
        let Some(old) = old else { return };

        let classes = [old, new];
        for &costs @ [_, TestCost { test, .. }] in &compared {
            let causes = &changes.ran_in(costs.map(|it| &it.stacks)) | &shared;
            let Some(sent) = Sent::of(costs, causes, new.reaches_outside) else { continue };
            // A later run finds the caches filled, as a stored one may have. Its tests may also have left more rows.
            let is_settled = |known: &Sent| !is_stored || known.total(1) <= sent.total(1);
            if !self.sent.get(test).is_some_and(is_settled) {
                self.sent.insert(test.clone(), sent);
            }
        }
        let mut rounds = compared.iter().map(|[old, new]| growths(&old.stacks, &new.stacks, changes)).collect_vec();
        forgive_first_use(&mut rounds, &compared, classes, changes);
        let class_walls = classes.map(|class| class.wall_nanos);
        let initialisers = classes.map(|class| class.initialisation.total());
        let mut record = |test: Test, stacks: [&Stacks; 2], walls: [u64; 2], round| {
            let causes = &changes.ran_in(stacks) | &shared;
            if causes.is_empty() || only_first_runs && self.cases.contains_key(&test) {
                return;
            }
            self.uncompared.remove(&test);
            let (walls, class_wall) = (walls.map(Duration::from_nanos), Duration::from_nanos(new.wall_nanos));
            let case = self.cases.entry(test).or_insert(Case { source, walls, class_wall, ..Case::default() });
            if case.source == source {
                case.rounds.push(round);
                case.stacks = stacks.map(Stacks::clone);
                case.causes.extend(causes);
                let [before, after] = [0, 1].map(|side| [stacks[side].total(), initialisers[side]].into_iter().sum());
                case.clock.add(walls, &before, &after);
            }
        };
        for (costs, round) in compared.iter().zip(rounds) {
            record(costs[1].test.clone(), costs.map(|it| &it.stacks), costs.map(|it| it.wall_nanos), round);
        }
        // The set-up may grow with the number of tests, so it compares only if all of them do.
        if classes.iter().all(|class| class.tests.len() == compared.len()) {
            let round = growths(&old.set_up, &new.set_up, changes);
            record(runs.part("set-up"), classes.map(|class| &class.set_up), class_walls, round);
        }
        // Building a constant once is what saves work later, so an initialiser never counts against itself.
        let mut once = growths(&old.initialisation, &new.initialisation, changes);
        once.retain(|method, _| changes.edited.contains(method) && !is_initialiser(method));
        if !once.is_empty() {
            record(runs.part("initialisation"), classes.map(|class| &class.initialisation), class_walls, once);
        }
    }

    /// Tells whether a change ran in any case that was compared.
    pub fn compares(&self, change: &Name) -> bool {
        self.cases.values().any(|case| case.causes.contains(change))
    }

    pub fn reaches_outside(&self, test: &Test) -> bool {
        self.outside.contains_key(&(test.module, test.class.clone()))
    }

    /// A class that used a database runs only once on each side, since it may have changed the data.
    pub fn is_spent(&self, module: usize, class: &str) -> bool {
        self.outside.get(&(module, class.to_owned())) == Some(&true)
    }

    /// Says in a sentence how a lost test now ends.
    pub fn describe_loss(&self, test: &Test) -> String {
        format!("{test} passed before the change, and now {}.", self.set_aside[test].why)
    }

    /// Lists the cases that count as tests, without those of a class's set-up and initialisers.
    pub fn tests(&self) -> impl Iterator<Item = (&Test, &Case)> {
        self.cases.iter().filter(|(test, _)| !test.method.is_empty())
    }

    /// Groups the cases by each method that has a figure in them.
    pub fn by_method(&self) -> BTreeMap<&Name, Vec<(&Test, &Case)>> {
        let all = self.cases.iter().flat_map(|(test, case)| case.methods().map(move |method| (method, (test, case))));
        all.into_group_map().into_iter().collect()
    }
}

/// Counts how often each test method ran, which tells when a parameterized test has gained or lost arguments.
fn invocations(class: Option<&ClassCost>) -> HashMap<&String, usize> {
    let tests = class.into_iter().flat_map(|class| {
        chain(class.tests.iter().map(|cost| &cost.test), class.set_aside.iter().map(|(test, _)| test))
    });
    tests.map(|test| &test.method).counts()
}

/// Whichever test comes first pays for filling a cache. If the tests that are not compared, or the initialisers, now
/// cost less, that cost may have moved to a test that is compared. So their saving is taken off the increase of the
/// test in which a method grew most.
fn forgive_first_use(
    rounds: &mut [Growths],
    compared: &[[&TestCost; 2]],
    [old, new]: [&ClassCost; 2],
    changes: &Changes,
) {
    let ids: HashSet<_> = compared.iter().map(|[_, cost]| &cost.test.id).collect();
    let [before, after] = [old, new].map(|class| {
        let others = class.tests.iter().filter(|cost| !ids.contains(&cost.test.id));
        others.map(|cost| &cost.stacks).sum::<Stacks>().by_method()
    });
    let before: HashMap<_, _> = before.iter().map(|(name, &cost)| (changes.current_name(name), cost)).collect();
    let methods: BTreeSet<Name> = rounds.iter().flat_map(Growths::keys).cloned().collect();
    for count in Count::ALL {
        let initialisers = count.of(&old.initialisation.total()) - count.of(&new.initialisation.total());
        // Tests that are gone may have initialised more classes, and then the two totals cannot be compared.
        let initialisers = if ids.len() == old.tests.len() { initialisers.max(0.0) } else { 0.0 };
        for method in &methods {
            let [before, after] =
                [before.get(method), after.get(method)].map(|cost| cost.map_or(0.0, |cost| count.of(&cost.total)));
            let growths = rounds.iter_mut().filter_map(|round| Some(&mut round.get_mut(method)?[count as usize]));
            if let Some(most) = growths.max_by(|one, other| one.increase.total_cmp(&other.increase)) {
                most.increase -= ((before - after).max(0.0) + initialisers).min(most.increase.max(0.0));
            }
        }
    }
}
