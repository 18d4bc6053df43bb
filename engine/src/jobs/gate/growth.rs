//! Shares the difference between two runs of one test among the methods that answer for it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::iter::{Sum, successors};

use super::changes::{Changes, Name};
use crate::options::Options;
use crate::profile::{Cost, Stacks};

/// Cost that merely moved between methods is no regression, so a method's increase counts only up to this many times
/// the whole test's.
const MOST_OF_NET: f64 = 2.0;
/// An estimated increase must exceed its threshold by so many standard errors. Measuring again would not show the
/// error, since the estimate repeats exactly, yet extracting a method is enough to shift it.
const STANDARD_ERRORS: f64 = 4.0;
/// A single test is enough to fail the gate if a cost grows by this share, and by this many times the least increase
/// that matters.
const GLARING_SHARE: f64 = 1.0;
const GLARING_FLOORS: f64 = 100.0;

/// The measures that are the same on every machine.
#[derive(Clone, Copy, PartialEq)]
pub enum Count {
    Work,
    Allocation,
}

impl Count {
    pub const ALL: [Count; 2] = [Count::Work, Count::Allocation];

    pub fn of(self, cost: &Cost) -> f64 {
        (if self == Count::Work { cost.work } else { cost.bytes }) as f64
    }

    /// Gives the share of the reference's cost by which this count may grow. It is infinite if it is turned off.
    pub fn threshold(self, options: &Options) -> f64 {
        (if self == Count::Work { options.work_threshold } else { options.allocation_threshold }).share()
    }

    fn variance(self, cost: &Cost) -> f64 {
        if self == Count::Work { 0.0 } else { cost.variance as f64 * 1024.0 * 1024.0 }
    }

    /// Gives the least increase that matters, for each call and in all. A new guard clause or iterator stays below it.
    fn floors(self) -> (f64, f64) {
        if self == Count::Work { (10.0, 100.0) } else { (64.0, 1024.0) }
    }
}

/// How one count of one method changed in a test.
#[derive(Clone, Copy, Default)]
pub struct Growth {
    /// The reference's cost, with all that the method called.
    pub before: f64,
    /// The increase, less the part that other methods answer for.
    pub increase: f64,
    /// The variance of the increase, which is zero unless it rests on estimates.
    pub variance: f64,
    pub calls: f64,
    /// The reference's cost of the whole test, and how often the test called into the project.
    pub whole: f64,
    pub entries: f64,
}

impl Growth {
    /// Tells whether the increase for each call is over the threshold, however small it is in all. One that is too
    /// small for a single call still counts if it shows in the test's calls into the project.
    pub fn is_steep(&self, count: Count, threshold: f64) -> bool {
        let (floor, _) = count.floors();
        let least = self.increase - STANDARD_ERRORS * self.variance.sqrt();
        let shows = |cost: f64, calls: f64| least > threshold * cost && least >= floor * calls;
        shows(self.before, self.calls) || shows(self.whole.max(self.before), self.entries)
    }

    pub fn is_glaring(&self, count: Count) -> bool {
        self.is_steep(count, GLARING_SHARE) && self.increase >= GLARING_FLOORS * count.floors().1
    }

    pub fn exceeds(&self, count: Count, threshold: f64) -> bool {
        self.is_steep(count, threshold) && self.increase >= count.floors().1
    }
}

impl Sum for Growth {
    fn sum<I: Iterator<Item = Growth>>(all: I) -> Growth {
        all.fold(Growth::default(), |sum, it| Growth {
            before: sum.before + it.before,
            increase: sum.increase + it.increase,
            variance: sum.variance + it.variance,
            calls: sum.calls + it.calls,
            whole: sum.whole + it.whole,
            entries: sum.entries + it.entries,
        })
    }
}

/// Each method's growth in each count, in the order of [`Count::ALL`].
pub type Growths = BTreeMap<Name, [Growth; 2]>;

/// An edited method answers for all that it calls, down to the next edited method, and for calling that one more often.
/// Any other method answers for its own cost. One that runs on only one side is part of its caller.
pub fn growths(old: &Stacks, new: &Stacks, changes: &Changes) -> Growths {
    let old_names: HashSet<&Name> = old.methods().map(|method| changes.current_name(method)).collect();
    let shared = new.methods().filter(|name| old_names.contains(name)).collect();
    let mut tree = Tree { changes, shared, regions: vec![Region::default()], positions: HashMap::new() };
    tree.add(old, 0);
    tree.add(new, 1);
    // Methods that the test itself calls only in the working tree have no caller to answer for them, so the one that
    // does most work answers for the whole test.
    let roots = new.nodes().iter().zip(new.totals()).filter(|(node, _)| node.depth == 0);
    let newcomers = roots.filter(|(node, _)| !tree.shared.contains(&node.frame.method));
    tree.regions[0].method = newcomers.max_by_key(|(_, total)| total.work).map(|(node, _)| &node.frame.method);

    let mut growths = Growths::new();
    for count in Count::ALL {
        let Region { totals, calls, .. } = &tree.regions[0];
        let (whole, entries) = (count.of(&totals[0]), calls[0] as f64);
        for (method, growth) in tree.blame(count) {
            let increase = growth.increase.min(MOST_OF_NET * (count.of(&totals[1]) - whole).max(0.0));
            growths.entry(method.clone()).or_default()[count as usize] = Growth { increase, whole, entries, ..growth };
        }
    }
    growths
}

/// The calls of one method that come through the same chain of methods that answer for a cost, on both sides.
#[derive(Default)]
struct Region<'s> {
    parent: usize,
    method: Option<&'s Name>,
    /// The method, or one above it, was edited.
    is_in_edit: bool,
    totals: [Cost; 2],
    calls: [u64; 2],
}

struct Tree<'s> {
    changes: &'s Changes,
    /// The methods that ran on both sides.
    shared: HashSet<&'s Name>,
    /// The first region is the whole test.
    regions: Vec<Region<'s>>,
    positions: HashMap<(usize, &'s Name), usize>,
}

impl<'s> Tree<'s> {
    /// Adds the stacks of the reference (side 0) or of the working tree (side 1).
    fn add(&mut self, stacks: &'s Stacks, side: usize) {
        let mut path = vec![0];
        for (node, total) in stacks.nodes().iter().zip(stacks.totals()) {
            path.truncate(node.depth + 1);
            let method = if side == 0 { self.changes.current_name(&node.frame.method) } else { &node.frame.method };
            let opened = self.open(path[node.depth], method);
            for region in opened.into_iter().chain((node.depth == 0).then_some(0)) {
                self.regions[region].totals[side] += total;
                self.regions[region].calls[side] += node.own.calls;
            }
            path.push(opened.unwrap_or(path[node.depth]));
        }
    }

    /// Finds or makes a method's region below `parent`. It has none if its cost counts for a method above it.
    fn open(&mut self, parent: usize, method: &'s Name) -> Option<usize> {
        let is_edited = self.changes.edited.contains(method);
        let mut above = successors(Some(parent), |&region| (region != 0).then(|| self.regions[region].parent));
        if !self.shared.contains(method)
            || self.regions[parent].is_in_edit && !is_edited
            || above.any(|region| self.regions[region].method == Some(method))
        {
            return None;
        }
        Some(*self.positions.entry((parent, method)).or_insert_with(|| {
            self.regions.push(Region { parent, method: Some(method), is_in_edit: is_edited, ..Region::default() });
            self.regions.len() - 1
        }))
    }

    /// Charges each region's increase to its method, and takes it off the method above.
    fn blame(&self, count: Count) -> HashMap<&Name, Growth> {
        let mut blamed = HashMap::<&Name, Growth>::new();
        for (position, region) in self.regions.iter().enumerate() {
            let [old_calls, new_calls] = region.calls.map(|calls| calls as f64);
            if old_calls == 0.0 || new_calls == 0.0 {
                continue;
            }
            let parent = &self.regions[region.parent];
            // An edited caller answers for the number of calls, so this method is compared call for call.
            let scale = if parent.is_in_edit { new_calls / old_calls } else { 1.0 };
            let [old, new] = region.totals;
            let before = count.of(&old) * scale;
            let increase = count.of(&new) - before;
            if let Some(method) = region.method {
                let growth = blamed.entry(method).or_default();
                growth.before += before;
                growth.increase += increase;
                growth.variance += count.variance(&old) * scale * scale + count.variance(&new);
                growth.calls += old_calls * scale;
            }
            if let Some(caller) = parent.method.filter(|_| position != 0) {
                blamed.entry(caller).or_default().increase -= increase;
            }
        }
        blamed
    }
}

#[cfg(test)]
pub mod tests {
    use proptest::collection::vec;
    use proptest::prelude::{ProptestConfig, proptest};
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::profile::{Frame, Node};

    /// Takes the depth, name, calls and own work of each node.
    pub fn stacks(nodes: &[(usize, &str, u64, u64)]) -> Stacks {
        Stacks::new(nodes.iter().map(|&(depth, name, calls, work)| Node {
            depth,
            frame: Frame { method: name.into(), inner: None },
            own: Cost { calls, work, ..Cost::default() },
        }))
    }

    pub fn editing(names: &[&str]) -> Changes {
        Changes {
            edited: names.iter().map(|&name| name.into()).collect(),
            modules: vec![Some(0)],
            ..Changes::default()
        }
    }

    fn blamed(old: &[(usize, &str, u64, u64)], new: &[(usize, &str, u64, u64)], edited: &[&str]) -> Vec<String> {
        let growths = growths(&stacks(old), &stacks(new), &editing(edited)).into_iter();
        growths.filter(|(_, [work, _])| work.exceeds(Count::Work, 0.15)).map(|(name, _)| name.to_string()).collect()
    }

    const OLD: &[(usize, &str, u64, u64)] = &[(0, "outer", 1, 1000), (1, "inner", 10, 1000)];

    #[test]
    fn the_method_that_slowed_is_blamed_and_not_its_caller() {
        let slower = [(0, "outer", 1, 1000), (1, "inner", 10, 3000)];
        assert_eq!(blamed(OLD, &slower, &["inner"]), ["inner"]);
        assert_eq!(blamed(OLD, &slower, &["outer", "inner"]), ["inner"]);
        assert_eq!(blamed(OLD, &slower, &["outer"]), ["outer"]);
    }

    #[test]
    fn calling_more_often_is_the_callers_fault_but_recursing_more_is_not() {
        let more = [(0, "outer", 1, 1000), (1, "inner", 30, 3000)];
        assert_eq!(blamed(OLD, &more, &["outer", "inner"]), ["outer"]);
        assert_eq!(blamed(OLD, &more, &["inner"]), ["inner"]);
    }

    #[test]
    fn moved_cost_is_no_regression() {
        let both = ["outer", "inner"];
        assert!(blamed(OLD, &[(0, "outer", 1, 100), (1, "inner", 10, 1900)], &both).is_empty());
        assert!(blamed(OLD, &[(0, "outer", 1, 100), (1, "new", 10, 900), (2, "inner", 10, 1000)], &both).is_empty());
        assert!(blamed(OLD, &[(0, "outer", 1, 1000), (1, "inner", 2, 950)], &both).is_empty());
    }

    #[test]
    fn new_code_counts_for_its_caller_or_else_for_itself() {
        let helped = [(0, "outer", 1, 1000), (1, "inner", 10, 1000), (2, "new", 10, 900)];
        assert_eq!(blamed(OLD, &helped, &["inner"]), ["inner"]);
        assert_eq!(blamed(OLD, &[(0, "inherited", 1, 5000), (1, "inner", 10, 1000)], &[]), ["inherited"]);
    }

    #[test]
    fn a_guard_clause_in_a_tiny_method_is_let_through() {
        assert!(blamed(&[(0, "get", 500, 500)], &[(0, "get", 500, 2000)], &["get"]).is_empty());
    }

    #[test]
    fn an_estimated_allocation_must_grow_by_more_than_its_error() {
        let exceeds = |variance| {
            let [old, new] = [1 << 20, 3 << 19].map(|bytes| {
                let own = Cost { calls: 1000, bytes, variance, ..Cost::default() };
                Stacks::new([Node { depth: 0, frame: Frame { method: "m".into(), inner: None }, own }])
            });
            growths(&old, &new, &editing(&["m"]))["m"][1].exceeds(Count::Allocation, 0.2)
        };
        assert_eq!([0, 20 * 20, 100 * 100].map(exceeds), [true, true, false]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

        #[test]
        fn nobody_is_blamed_unless_the_test_costs_more_and_the_shares_add_up(
            shape in vec((0..4_usize, 0..6_usize, 0..5000_u64), 12),
            edited in 0..6_usize,
            slowed in 0..12_usize,
        ) {
            let names = ["a", "b", "c", "d", "e", "f"];
            let old: Vec<_> = shape.into_iter().map(|(depth, name, work)| (depth, names[name], 3, work)).collect();
            let changes = editing(&names[..edited]);
            let increases =
                |new: &[_]| growths(&stacks(&old), &stacks(new), &changes).into_values().map(|[work, _]| work.increase);
            let mut new = old.clone();
            assert!(increases(&new).all(|increase| increase == 0.0));
            new[slowed].3 += 700;
            assert_eq!(increases(&new).sum::<f64>(), 700.0);
            new.iter_mut().for_each(|node| node.3 = 0);
            new[0].3 = stacks(&old).total().work;
            assert!(increases(&new).all(|increase| increase <= 0.0));
        }
    }
}
