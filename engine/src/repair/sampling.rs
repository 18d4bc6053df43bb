//! The passing tests on which variants are scored.

use std::collections::HashSet;

use itertools::Itertools;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, RngExt};

use super::{Case, Tests};

/// A sample has one in this many of the tests, or of their time.
const PART: usize = 10;
const POPULATION: usize = 12;
const GENERATIONS: usize = 8;

pub fn random(case: &Case, rng: &mut impl Rng) -> Tests {
    let passing = case.passing().into_iter().collect_vec();
    passing.sample(rng, passing.len().div_ceil(PART)).copied().collect()
}

/// After Walcott et al.: a genetic algorithm orders tests within a time, to cover the most lines and cover them early.
pub fn time_aware(case: &Case, rng: &mut impl Rng) -> Tests {
    let passing = case.passing();
    let nanos = passing.iter().map(|&test| case.tests[test].nanos).sum::<i64>() / PART as i64;
    let mut useful = passing.into_iter().filter(|&test| !case.tests[test].lines.is_empty()).collect_vec();
    let mut plans = Vec::new();
    for _ in 0..POPULATION {
        useful.shuffle(rng);
        plans.push(Plan::within(case, nanos, useful.iter().copied()));
    }
    for _ in 0..GENERATIONS {
        plans.sort_by_key(|plan| std::cmp::Reverse(plan.score));
        plans.truncate(POPULATION / 2);
        for _ in 0..POPULATION / 2 {
            let [one, other] = [(); 2].map(|()| &plans[rng.random_range(0..POPULATION / 2)].tests);
            let (head, mutation) = (&one[..rng.random_range(0..=one.len())], useful.choose(rng));
            plans.push(Plan::within(case, nanos, head.iter().chain(mutation).chain(other).copied()));
        }
    }
    plans.into_iter().max_by_key(|plan| plan.score).map_or(Tests::new(), |plan| plan.tests.into_iter().collect())
}

struct Plan {
    tests: Vec<usize>,
    /// The lines covered, and then the area under the curve of coverage against time.
    score: (usize, i128),
}

impl Plan {
    /// Passes over the tests that do not fit, or cover nothing new.
    fn within(case: &Case, mut nanos_left: i64, order: impl Iterator<Item = usize>) -> Plan {
        let (mut tests, mut covered, mut area) = (Vec::new(), HashSet::<usize>::new(), 0);
        for test in order {
            let (known, before) = (&case.tests[test], covered.len());
            if known.nanos <= nanos_left {
                covered.extend(&known.lines);
            }
            if covered.len() > before {
                nanos_left -= known.nanos;
                area += (covered.len() - before) as i128 * i128::from(nanos_left);
                tests.push(test);
            }
        }
        Plan { tests, score: (covered.len(), area) }
    }
}
