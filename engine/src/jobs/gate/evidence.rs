//! The tests that could be compared, like with like, and why others could not.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::time::Duration;

use itertools::Itertools;

use super::case::{Case, Origin};
use super::changes::{Changes, Name, class_of, is_initialiser};
use super::growth::{Count, Growths, growths};
use super::uses::Altered;
use crate::evaluate::Test;
use crate::profile::{ClassCost, Stacks, TestCost};

const SET_UP: &str = "set-up";
const INITIALISATION: &str = "initialisation";

#[derive(Default)]
pub struct Evidence {
    /// Only the tests in which something changed ran. A class's set-up and initialisers have a test with no method.
    pub cases: BTreeMap<Test, Case>,
    /// Tests that ran something changed and were not compared: with what, and why not.
    pub uncompared: BTreeMap<Test, (BTreeSet<Name>, &'static str)>,
    /// Tests that pass on the reference and not here: what they ran there, and words that read on from their name.
    pub lost: BTreeMap<Test, (BTreeSet<Name>, String)>,
    /// Tests that did not pass here, whatever they ran.
    pub set_aside: BTreeMap<Test, String>,
}

/// One run of a class on each side.
pub struct Pair<'c> {
    pub old: Option<&'c ClassCost>,
    pub new: &'c ClassCost,
    pub origin: Origin,
    pub altered: &'c Altered,
}

impl Evidence {
    /// `ambient` is the changed libraries and resources that the class's module has.
    pub fn add(&mut self, pair: &Pair, changes: &Changes, ambient: &BTreeSet<Name>) {
        let Pair { old, new, origin, altered } = *pair;
        let between = old.into_iter().chain([new]).flat_map(|class| [&class.set_up, &class.initialisation]);
        let shared = &causes(between, changes) | ambient;
        let old_tests: HashMap<&str, &TestCost> =
            old.iter().flat_map(|class| &class.tests).map(|cost| (&*cost.test.id, cost)).collect();
        for (test, reason) in &new.set_aside {
            self.set_aside.insert(test.clone(), reason.clone());
            let is_part = |cost: &&&TestCost| test.method.is_empty() || cost.test.id == test.id;
            let before = old_tests.values().filter(is_part).map(|cost| &cost.stacks).collect_vec();
            if !before.is_empty() && !altered.includes(&test.method) && !reason.contains("allowExternal") {
                self.lost.insert(test.clone(), (&causes(before, changes) | &shared, reason.clone()));
            }
        }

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
                None => "have no passing run on the reference",
            };
            let causes = &causes([&cost.stacks], changes) | &shared;
            if !causes.is_empty() && !self.cases.contains_key(&cost.test) {
                self.uncompared.entry(cost.test.clone()).or_insert((causes, why));
            }
        }
        let Some(old) = old else { return };

        let mut rounds = compared.iter().map(|(old, new)| growths(&old.stacks, &new.stacks, changes)).collect_vec();
        forgive_first_use(&mut rounds, &compared, (old, new), changes);
        let class_walls = [old.wall_nanos, new.wall_nanos];
        let mut record = |test: Test, stacks: [&Stacks; 2], walls: [u64; 2], round: Growths| {
            let causes = &causes(stacks, changes) | &shared;
            if !causes.is_empty() {
                self.uncompared.remove(&test);
                let case = self.cases.entry(test).or_insert_with(|| {
                    Case::new(origin, walls.map(Duration::from_nanos), Duration::from_nanos(new.wall_nanos))
                });
                if case.origin == origin {
                    case.add(round, stacks, causes);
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

    /// All that is changed and ran in a compared test.
    pub fn reached(&self) -> HashSet<&Name> {
        self.cases.values().flat_map(|case| &case.causes).collect()
    }

    pub fn tests(&self) -> usize {
        self.cases.keys().filter(|test| !test.method.is_empty()).count()
    }
}

/// The changed methods and classes that ran.
fn causes<'s>(all: impl IntoIterator<Item = &'s Stacks>, changes: &Changes) -> BTreeSet<Name> {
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
