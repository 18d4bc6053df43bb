//! One test's runs on both sides, and what the runs of many say about a method.

use std::collections::BTreeSet;
use std::time::Duration;

use itertools::Itertools;

use super::changes::Name;
use super::clock::Readings;
use super::growth::{Count, Growth, Growths};
use crate::profile::Stacks;

/// Rounds of a test whose counts vary: two to warm up, and four to learn their spread.
pub const MOST_ROUNDS: usize = 6;
const WARMING_ROUNDS: usize = 2;
/// A count is steady if it varies by less than this share of the cost.
const STEADY: f64 = 0.01;
/// An increase that varies is trusted only this many spreads below the least that was seen.
const SPREADS: f64 = 3.0;
const LEAST_MAJORITY: usize = 3;

/// Whose tests the reference runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Origin {
    Reference,
    WorkingTree,
}

pub struct Case {
    pub origin: Origin,
    /// The changes that ran in the test, or before it.
    pub causes: BTreeSet<Name>,
    /// Of the reference and of the working tree, as are the stacks.
    pub walls: [Duration; 2],
    pub class_wall: Duration,
    /// From the last round.
    pub stacks: [Stacks; 2],
    pub clock: Readings,
    rounds: Vec<Growths>,
}

impl Case {
    pub fn new(origin: Origin, walls: [Duration; 2], class_wall: Duration) -> Case {
        let (causes, stacks, clock, rounds) = Default::default();
        Case { origin, walls, class_wall, causes, stacks, clock, rounds }
    }

    pub fn add(&mut self, round: Growths, stacks: [&Stacks; 2], causes: BTreeSet<Name>) {
        self.rounds.push(round);
        self.stacks = stacks.map(Stacks::clone);
        self.causes.extend(causes);
    }

    /// Before rounds among other tests than the last ones had.
    pub fn forget_repeats(&mut self) {
        self.rounds.truncate(1);
    }

    pub fn rounds(&self) -> usize {
        self.rounds.len()
    }

    pub fn methods(&self) -> impl Iterator<Item = &Name> {
        self.settled().iter().flat_map(Growths::keys).unique()
    }

    /// Whether it ran often enough to fail a build.
    pub fn confirms(&self, method: &str, count: Count) -> bool {
        self.rounds.len() >= MOST_ROUNDS || self.rounds.len() > 1 && self.spread(method, count) == 0.0
    }

    pub fn mean(&self, method: &str, count: Count) -> Growth {
        let Growth { before, increase, variance, calls, whole, entries } = self.series(method, count).sum();
        let [before, increase, variance, calls, whole, entries] =
            [before, increase, variance, calls, whole, entries].map(|sum| sum / self.settled().len() as f64);
        Growth { before, increase, variance, calls, whole, entries }
    }

    fn cautious(&self, method: &str, count: Count) -> Growth {
        let least = self.series(method, count).map(|growth| growth.increase).fold(f64::INFINITY, f64::min);
        Growth { increase: least - SPREADS * self.spread(method, count), ..self.mean(method, count) }
    }

    /// Zero if it is steady.
    fn spread(&self, method: &str, count: Count) -> f64 {
        let increases = self.series(method, count).map(|growth| growth.increase);
        let spread = increases.minmax_by(f64::total_cmp).into_option().map_or(0.0, |(least, most)| most - least);
        let mean = self.mean(method, count);
        if spread <= STEADY * (mean.before + mean.increase.abs()) { 0.0 } else { spread }
    }

    fn series(&self, method: &str, count: Count) -> impl Iterator<Item = Growth> {
        self.settled().iter().map(move |round| round.get(method).map_or(Growth::default(), |it| it[count as usize]))
    }

    /// The first rounds pay for the JDK's own caches, and count only while there are too few others.
    fn settled(&self) -> &[Growths] {
        &self.rounds[self.rounds.len().saturating_sub(2).min(WARMING_ROUNDS)..]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Within,
    /// Over the threshold on average, but the runs differ too much to be sure.
    Unsteady,
    /// Over the threshold, and not measured again.
    Suspected,
    Exceeds,
}

/// A method's standing, with the figures that it rests on.
pub fn assess(cases: &[&Case], method: &str, count: Count, threshold: f64) -> (Standing, Growth) {
    let mean: Growth = cases.iter().map(|case| case.mean(method, count)).sum();
    let confirming = cases.iter().copied().filter(|case| case.confirms(method, count)).collect_vec();
    match excess(cases, method, count, threshold) {
        Some(growth) if excess(&confirming, method, count, threshold).is_some() => (Standing::Exceeds, growth),
        Some(growth) => (Standing::Suspected, growth),
        None if mean.exceeds(count, threshold) => (Standing::Unsteady, mean),
        None => (Standing::Within, mean),
    }
}

/// Over all the tests; or over the steady ones, lest a large test with random input hide it; or in most tests, or
/// glaringly in a few, lest one with a huge input do so.
fn excess(cases: &[&Case], method: &str, count: Count, threshold: f64) -> Option<Growth> {
    let steady = cases.iter().copied().filter(|case| case.spread(method, count) == 0.0).collect_vec();
    let is_steep = |case: &&Case| case.cautious(method, count).is_steep(count, threshold);
    let steep = cases.iter().copied().filter(is_steep).collect_vec();
    let loses = steady.iter().map(|case| case.mean(method, count).increase).sum::<f64>() > 0.0;
    let is_most = loses && steep.len() >= LEAST_MAJORITY && 2 * steep.len() > cases.len();
    let is_glaring = |case: &&Case| loses && case.cautious(method, count).is_glaring(count);
    let glaring = steep.iter().copied().filter(is_glaring).collect_vec();
    let exceeds = |group: &&[&Case]| {
        group.iter().map(|case| case.cautious(method, count)).sum::<Growth>().exceeds(count, threshold)
    };
    let group =
        [cases, &steady].into_iter().chain(is_most.then_some(&steep[..])).chain([&glaring[..]]).find(exceeds)?;
    Some(group.iter().map(|case| case.mean(method, count)).sum())
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    /// Takes the cost on each side in each round.
    fn case(rounds: impl IntoIterator<Item = (f64, f64)>) -> Case {
        let mut case = Case::new(Origin::Reference, Default::default(), Duration::ZERO);
        for (before, after) in rounds {
            let growth =
                Growth { before, increase: after - before, variance: 0.0, calls: 1.0, whole: before, entries: 1.0 };
            case.add([("m".into(), [growth; 2])].into(), [&Stacks::default(); 2], BTreeSet::new());
        }
        case
    }

    fn standing(cases: &[Case]) -> Standing {
        assess(&cases.iter().collect_vec(), "m", Count::Work, 0.15).0
    }

    #[test]
    fn a_suspect_fails_nothing_until_it_is_seen_again() {
        assert_eq!(standing(&[case([(1000.0, 2000.0)])]), Standing::Suspected);
        assert_eq!(standing(&[case([(1000.0, 2000.0); 2])]), Standing::Exceeds);
        assert_eq!(standing(&[case([(1000.0, 9000.0), (1000.0, 1000.0), (1000.0, 1000.0)])]), Standing::Within);
    }

    #[test]
    fn one_large_test_hides_nothing_unless_it_gains_as_much() {
        let with = |large: Case| [large, case([(1e3, 2e3); 2]), case([(1e3, 2e3); 2]), case([(1e3, 2e3); 2])];
        assert_eq!(standing(&with(case([(1e6, 1e6); 2]))), Standing::Exceeds);
        assert_eq!(standing(&with(case((0..6).map(|round| (1e6, f64::from(round) * 3e5))))), Standing::Exceeds);
        assert_eq!(standing(&with(case([(1e6, 5e5); 2]))), Standing::Within);
    }

    #[test]
    fn a_single_test_counts_among_large_ones_if_it_grows_glaringly() {
        let among_large = |one: (f64, f64), large: f64| standing(&[case([one; 2]), case([(1e8, large); 2])]);
        assert_eq!(among_large((1e4, 1e5), 1e8), Standing::Exceeds);
        assert_eq!(among_large((1e5, 1.5e5), 1e8), Standing::Within);
        assert_eq!(among_large((1e2, 1e3), 1e8), Standing::Within);
        assert_eq!(among_large((1e4, 1e5), 9e7), Standing::Within);
    }

    #[test]
    fn random_inputs_hardly_ever_raise_an_alarm_and_do_not_hide_a_great_increase() {
        let mut random = ChaCha8Rng::seed_from_u64(7);
        let mut alarms = 0;
        for _ in 0..2000 {
            let stored = random.random_range(1.0..1e5);
            let same = case((0..MOST_ROUNDS).map(|_| (stored, random.random_range(1.0..1e5))));
            alarms += usize::from(standing(&[same]) == Standing::Exceeds);
            let slower = case((0..MOST_ROUNDS).map(|_| (1e4, random.random_range(3e4..3.5e4))));
            assert_eq!(standing(&[slower]), Standing::Exceeds);
        }
        assert!(alarms < 20, "{alarms}");
    }
}
