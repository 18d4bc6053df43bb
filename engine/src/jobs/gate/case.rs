//! Holds one test's runs on both sides, and judges from the runs of many tests whether a method costs more.

use std::collections::BTreeSet;
use std::time::Duration;

use itertools::Itertools;

use super::changes::Name;
use super::clock::WallTimes;
use super::growth::{Count, Growth, Growths};
use crate::profile::Stacks;

/// A test whose counts vary gets so many rounds: two to warm up, and four to learn their spread.
pub const MOST_ROUNDS: usize = 6;
const WARMING_ROUNDS: usize = 2;
/// A count is steady if it varies by less than this share of the cost.
const STEADY: f64 = 0.01;
/// An increase that varies is trusted only this many spreads below the least that was seen.
const SPREADS: f64 = 3.0;
const LEAST_MAJORITY: usize = 3;

/// Says whose version of a test runs on the reference's code.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum TestSource {
    #[default]
    Reference,
    WorkingTree,
}

/// One test that ran a change, with its rounds on both sides.
#[derive(Default)]
pub struct Case {
    pub source: TestSource,
    /// The changes that ran in the test, or before it.
    pub causes: BTreeSet<Name>,
    /// The wall time on the reference, and then in the working tree. Every pair of sides has this order.
    pub walls: [Duration; 2],
    pub class_wall: Duration,
    /// The stacks of the last round.
    pub stacks: [Stacks; 2],
    pub clock: WallTimes,
    pub rounds: Vec<Growths>,
}

/// What the rounds of one test say about one count of one method.
#[derive(Clone, Copy)]
struct Estimate {
    mean: Growth,
    /// The growth that can be trusted, given how much the rounds differ.
    cautious: Growth,
    is_steady: bool,
    is_confirmed: bool,
}

impl Case {
    pub fn methods(&self) -> impl Iterator<Item = &Name> {
        self.settled().iter().flat_map(Growths::keys).unique()
    }

    /// Tells whether the test ran often enough for this count to fail a build.
    pub fn confirms(&self, method: &str, count: Count) -> bool {
        self.estimate(method, count).is_confirmed
    }

    pub fn mean(&self, method: &str, count: Count) -> Growth {
        self.estimate(method, count).mean
    }

    fn estimate(&self, method: &str, count: Count) -> Estimate {
        let series =
            self.settled().iter().map(|round| round.get(method).map_or(Growth::default(), |it| it[count as usize]));
        let Growth { before, increase, variance, calls, whole, entries } = series.clone().sum();
        let [before, increase, variance, calls, whole, entries] =
            [before, increase, variance, calls, whole, entries].map(|sum| sum / series.len() as f64);
        let mean = Growth { before, increase, variance, calls, whole, entries };
        let (least, most) = series.map(|growth| growth.increase).minmax().into_option().unwrap_or_default();
        let is_steady = most - least <= STEADY * (before + increase.abs());
        let margin = if is_steady { 0.0 } else { SPREADS * (most - least) };
        let is_confirmed = self.rounds.len() >= MOST_ROUNDS || self.rounds.len() > 1 && is_steady;
        Estimate { mean, cautious: Growth { increase: least - margin, ..mean }, is_steady, is_confirmed }
    }

    /// Gives the rounds that count. The first ones fill the JDK's own caches, and count only while there are too few
    /// others.
    fn settled(&self) -> &[Growths] {
        &self.rounds[self.rounds.len().saturating_sub(2).min(WARMING_ROUNDS)..]
    }
}

/// How a figure stands to its threshold, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Within,
    /// It is over the threshold on average, but the runs differ too much to be sure.
    Unsteady,
    /// It is over the threshold, and has not been measured again.
    Suspected,
    Exceeds,
}

/// Gives a method's standing over some tests, with the growth that it rests on.
pub fn assess(cases: &[&Case], method: &str, count: Count, threshold: f64) -> (Standing, Growth) {
    let all = cases.iter().map(|case| case.estimate(method, count)).collect_vec();
    let mean: Growth = all.iter().map(|it| it.mean).sum();
    let confirmed = all.iter().copied().filter(|it| it.is_confirmed).collect_vec();
    match excess(&all, count, threshold) {
        Some(growth) if excess(&confirmed, count, threshold).is_some() => (Standing::Exceeds, growth),
        Some(growth) => (Standing::Suspected, growth),
        None if mean.exceeds(count, threshold) => (Standing::Unsteady, mean),
        None => (Standing::Within, mean),
    }
}

/// Finds a group of tests over which the growth exceeds the threshold, and gives that growth. The sum over all tests
/// comes first. A large test with random input can hide an increase there, so the steady tests are tried alone. A test
/// with a huge input can hide it too, so the tests that grew steeply are tried if they are a majority, and last those
/// that grew glaringly. These two groups count only if the steady tests cost more in all.
fn excess(all: &[Estimate], count: Count, threshold: f64) -> Option<Growth> {
    let steady = all.iter().filter(|it| it.is_steady).collect_vec();
    let mut groups = vec![all.iter().collect(), steady.clone()];
    if steady.iter().map(|it| it.mean.increase).sum::<f64>() > 0.0 {
        let steep = all.iter().filter(|it| it.cautious.is_steep(count, threshold)).collect_vec();
        if steep.len() >= LEAST_MAJORITY && 2 * steep.len() > all.len() {
            groups.push(steep.clone());
        }
        groups.push(steep.into_iter().filter(|it| it.cautious.is_glaring(count)).collect());
    }
    let group =
        groups.iter().find(|group| group.iter().map(|it| it.cautious).sum::<Growth>().exceeds(count, threshold))?;
    Some(group.iter().map(|it| it.mean).sum())
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    /// Takes the cost on each side in each round.
    fn case(rounds: impl IntoIterator<Item = (f64, f64)>) -> Case {
        let mut case = Case::default();
        for (before, after) in rounds {
            let growth =
                Growth { before, increase: after - before, variance: 0.0, calls: 1.0, whole: before, entries: 1.0 };
            case.rounds.push([("m".into(), [growth; 2])].into());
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
