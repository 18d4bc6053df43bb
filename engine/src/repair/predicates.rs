//! How a variant's runs differ from the original's, in the predicates that tell failing runs from passing ones.

use std::collections::{HashMap, HashSet};

use itertools::{Itertools, iproduct};

use super::{Case, LineMap, RunMode, TestOutcomes, Tester, Tests};
use crate::Result;
use crate::edit::Patch;
use crate::evaluate::Sighting;

const MOST_FAILING: usize = 4;
const MOST_PASSING: usize = 12;
const SETS: [&str; 3] = ["increase", "context", "universal"];
const GROUPS: [&str; 2] = ["failing", "passing"];

/// A line of the original, and the branch, result or variable that is watched there.
type Site = (usize, String);
/// One outcome at a site.
type Predicate = (Site, String);
/// By test, the predicates that held at least once.
type Runs = HashMap<usize, HashSet<Predicate>>;

/// In the order of [`Features::names`]. All are shares from 0 to 1, but for the logarithms of two counts.
#[derive(Clone, Debug, PartialEq)]
pub struct Features(pub Vec<f64>);

impl Features {
    pub fn names() -> Vec<String> {
        let differences = iproduct!(SETS, GROUPS, ["lost", "gained"]);
        let differences = differences.map(|(set, group, how)| format!("{set} predicates {how} in {group} runs"));
        let counts = ["sites that are no longer reached", "predicates on new lines"].map(String::from);
        GROUPS.iter().map(|group| format!("{group} tests that pass")).chain(differences).chain(counts).collect()
    }
}

/// The predicates of one suspect, which are formed once from runs of the original.
pub struct Predicates {
    suspect: usize,
    /// The failing tests that are watched, and the passing ones.
    groups: [Tests; 2],
    original: Runs,
    sets: [Vec<Predicate>; 3],
}

impl Predicates {
    pub fn observe(case: &Case, suspect: usize, open: &Tests, tester: &mut dyn Tester) -> Result<Predicates> {
        // Tests that run the same lines tell much the same, so one of them is enough.
        let some = |tests: Tests, most| -> Tests {
            case.by_cost(&tests).into_iter().unique_by(|&test| &case.tests[test].lines).take(most).collect()
        };
        let groups =
            [some(&case.suspects[suspect].tests & open, MOST_FAILING), some(case.passing_in(suspect), MOST_PASSING)];
        let tests = &groups[0] | &groups[1];
        let test_outcomes = tester.run_each(suspect, RunMode::Predicates, &[&Patch::default()], &tests)?.remove(0);
        let original = runs(&test_outcomes.unwrap_or_default(), &LineMap::of(&Default::default()));
        Ok(Predicates { suspect, sets: sets(&original, &groups), groups, original })
    }

    /// The tests that are watched.
    pub fn tests(&self) -> Tests {
        &self.groups[0] | &self.groups[1]
    }

    pub fn features(&self, case: &Case, patch: &Patch, test_outcomes: &TestOutcomes) -> Features {
        let target = &case.suspects[self.suspect].target;
        let lines = LineMap::of(&patch.apply(&target.file).variant);
        let now = runs(test_outcomes, &lines);
        let passed = test_outcomes.passed();
        let mut shares = self.groups.iter().map(|tests| share((tests & &passed).len(), tests.len())).collect_vec();
        for (set, tests) in iproduct!(&self.sets, &self.groups) {
            let pairs =
                iproduct!(tests, set).map(|(test, it)| (holds(&self.original, test, it), holds(&now, test, it)));
            let counts = pairs.counts();
            let of = |change| share(counts.get(&change).copied().unwrap_or(0), tests.len() * set.len());
            shares.extend([of((true, false)), of((false, true))]);
        }
        let sites = |runs: &Runs| -> HashSet<Site> { runs.values().flatten().map(|(site, _)| site.clone()).collect() };
        let lost = (&sites(&self.original) - &sites(&now)).into_iter().filter(|it| target.method.lines.contains(&it.0));
        let seen = test_outcomes.0.iter().flat_map(|outcome| &outcome.seen).filter_map(|text| Sighting::parse(text));
        let new = seen.filter(|sighting| lines.original(sighting.line).is_none()).unique();
        shares.extend([lost.count(), new.count()].map(|count| (count as f64).ln_1p()));
        Features(shares)
    }
}

/// After Liblit et al., a predicate's context is the chance of failure where its site is reached, and its increase is
/// what its holding adds to that. A universal one holds in every failing run, or in every passing run.
fn sets(runs: &Runs, groups: &[Tests; 2]) -> [Vec<Predicate>; 3] {
    let sites: HashMap<_, HashSet<&Site>> =
        runs.iter().map(|(test, held)| (test, held.iter().map(|(site, _)| site).collect())).collect();
    let mut sets: [Vec<Predicate>; 3] = Default::default();
    for predicate in runs.values().flatten().unique().sorted() {
        let holding = groups.each_ref().map(|tests| tests.iter().filter(|test| holds(runs, test, predicate)).count());
        let reaches = |test: &&usize| sites.get(test).is_some_and(|sites| sites.contains(&predicate.0));
        let reaching = groups.each_ref().map(|tests| tests.iter().filter(reaches).count());
        let [failure, context] = [holding, reaching].map(|[failing, passing]| share(failing, failing + passing));
        let is_universal = holding.iter().zip(groups).any(|(&count, tests)| count > 0 && count == tests.len());
        for (set, belongs) in sets.iter_mut().zip([failure > context, context > 0.0, is_universal]) {
            set.extend(belongs.then(|| predicate.clone()));
        }
    }
    sets
}

fn runs(test_outcomes: &TestOutcomes, lines: &LineMap) -> Runs {
    let predicate = |text: &String| {
        let Sighting { line, subject, outcome, .. } = Sighting::parse(text)?;
        Some(((lines.original(line)?, subject.to_owned()), outcome.to_owned()))
    };
    test_outcomes.0.iter().map(|outcome| (outcome.test, outcome.seen.iter().filter_map(predicate).collect())).collect()
}

fn holds(runs: &Runs, test: &usize, predicate: &Predicate) -> bool {
    runs.get(test).is_some_and(|held| held.contains(predicate))
}

pub(super) fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}
