//! The search: an archive of the nearest test for each goal, from which each generation is bred.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;
use std::time::Instant;

use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::build::Builder;
use super::runner::{Goal, Outcome, Runner};
use super::sequence::Sequence;
use crate::Result;

const POPULATION: usize = 100;
/// Statics that tests have changed are thrown away this often.
const GENERATIONS_IN_A_COPY: usize = 50;
/// A test that throws has this distance at best, so that one which ends well takes its place.
const THROWING: f64 = 1e-9;
/// The search ends this many generations after its last gain, once all branches are covered; else after the second.
const PATIENCE: [usize; 2] = [30, 3000];

#[derive(Default)]
pub struct History {
    /// This counts the methods and branches that were covered after each generation.
    pub covered: Vec<usize>,
    pub evaluations: usize,
    /// There is one for each test that brought a goal nearer.
    pub births: Vec<Birth>,
}

pub struct Birth {
    pub generation: usize,
    /// These are positions among the births. A test that is made from nothing has none.
    pub parents: Vec<usize>,
}

#[derive(Clone)]
pub struct Elite {
    pub test: Rc<Sequence>,
    pub birth: usize,
    distance: f64,
    /// How often it has been bred from since it last came nearer.
    tries: usize,
}

pub struct Evolution<'a> {
    builder: Builder<'a>,
    code: &'a [Goal],
    /// These are the goals that no test covers without throwing.
    open: Vec<usize>,
    /// The search ends when this is covered.
    last: Option<usize>,
    archive: BTreeMap<usize, Elite>,
    /// These are the members that have hung a JVM.
    banned: HashSet<usize>,
    history: History,
}

impl<'a> Evolution<'a> {
    pub fn new(builder: Builder<'a>, code: &'a [Goal], open: Vec<usize>, last: Option<usize>) -> Evolution<'a> {
        Evolution {
            builder,
            code,
            open,
            last,
            archive: BTreeMap::new(),
            banned: HashSet::new(),
            history: History::default(),
        }
    }

    pub fn run(&mut self, runner: &mut Runner, deadline: Instant, evaluations: usize) -> Result<()> {
        let mut last_gain = 0;
        for generation in 0.. {
            let count = POPULATION.min(evaluations - self.history.evaluations);
            let is_covered = !self.open.iter().any(|&goal| self.is_counted(goal) && !self.covers(goal));
            let is_done = match self.last {
                Some(last) => self.covers(last),
                None => generation > last_gain + PATIENCE[usize::from(!is_covered)],
            };
            if count == 0 || is_done || generation > 1 && Instant::now() > deadline {
                break;
            }
            if generation % GENERATIONS_IN_A_COPY == 0 {
                runner.refresh();
            }
            let (tests, parents): (Vec<_>, Vec<_>) = (0..count).map(|_| self.breed(generation)).unzip();
            let (outcomes, before) = (runner.run(&tests, &self.open)?, self.open.len());
            for (test, outcome, parents) in itertools::izip!(&tests, &outcomes, parents) {
                self.admit(test, outcome, Birth { generation, parents });
            }
            self.open.retain(|goal| self.archive.get(goal).is_none_or(|elite| elite.distance > 0.0));
            self.builder.literals.learn(std::mem::take(&mut runner.seeds), &mut self.builder.rng);
            last_gain = if self.open.len() < before { generation } else { last_gain };
            self.history.evaluations += count;
            self.history
                .covered
                .push(self.archive.keys().filter(|&&it| self.is_counted(it) && self.covers(it)).count());
        }
        Ok(())
    }

    /// Gives the tests that cover a goal, by goal.
    pub fn finish(mut self) -> (BTreeMap<usize, Elite>, History) {
        self.archive.retain(|_, elite| elite.distance <= THROWING);
        (self.archive, self.history)
    }

    fn is_counted(&self, goal: usize) -> bool {
        self.code.get(goal).is_some_and(Goal::is_counted)
    }

    fn covers(&self, goal: usize) -> bool {
        self.archive.get(&goal).is_some_and(|elite| elite.distance <= THROWING)
    }

    fn breed(&mut self, generation: usize) -> (Sequence, Vec<usize>) {
        let is_fresh = self.builder.rng.random_bool(if generation < 10 { 0.6 } else { 0.12 });
        let (mut test, parents) = match self.parent().filter(|_| !is_fresh) {
            None => (self.fresh(), Vec::new()),
            Some(one) => match self.builder.rng.random_bool(0.1).then(|| self.parent()).flatten() {
                Some(other) => (self.builder.cross(&other.test, &one.test), vec![one.birth, other.birth]),
                None => (self.builder.mutate(one.test.to_vec()), vec![one.birth]),
            },
        };
        let end = test.iter().position(|statement| self.banned.contains(&statement.member));
        test.truncate(end.unwrap_or(usize::MAX).min(self.builder.most_statements));
        (test, parents)
    }

    /// Makes a new test that ends in a method which is still to be covered, if one can be called.
    fn fresh(&mut self) -> Sequence {
        let api = self.builder.api;
        let goal = self.open.choose(&mut self.builder.rng).and_then(|&goal| self.code.get(goal));
        let is_wanted = |name: &str| goal.is_some_and(|goal| goal.method == name);
        let member =
            self.builder.choose(&api.focus, |it| if is_wanted(&it.name) { api.focus.len() as f64 } else { 1.0 });
        member.map(|member| self.builder.fresh(member)).unwrap_or_default()
    }

    /// Mostly picks the elite of an open goal that has had few turns, and otherwise any.
    fn parent(&mut self) -> Option<Elite> {
        let rng = &mut self.builder.rng;
        let burden = |goal: usize| {
            let is_urgent =
                self.code.get(goal).is_some_and(Goal::is_counted) && self.archive[&goal].distance > THROWING;
            (self.archive[&goal].tries + 1) * if is_urgent { 1 } else { 8 }
        };
        let contenders =
            (0..24).filter_map(|_| self.open.choose(rng).copied()).filter(|it| self.archive.contains_key(it));
        let open = contenders
            .take(4)
            .collect_vec()
            .into_iter()
            .min_by_key(|&goal| burden(goal))
            .filter(|_| rng.random_bool(0.8));
        let goal = open.or_else(|| self.archive.keys().nth(rng.random_range(0..self.archive.len().max(1))).copied())?;
        let elite = self.archive.get_mut(&goal)?;
        elite.tries += 1;
        Some(elite.clone())
    }

    fn admit(&mut self, test: &Sequence, outcome: &Outcome, birth: Birth) {
        if outcome.is_lost {
            self.banned.extend(test.iter().rfind(|it| self.builder.api.members[it.member].focus).map(|it| it.member));
            return;
        }
        let sound = outcome.sound_length();
        test.iter()
            .take(sound + 1)
            .enumerate()
            .for_each(|(at, it)| self.builder.note(it.member, f64::from(at == sound)));
        let (inherited, mut birth) = (birth.parents.first().copied(), Some(birth));
        let mut prefixes: BTreeMap<usize, Rc<Sequence>> = BTreeMap::new();
        for &(goal, distance, at) in &outcome.reached {
            let distance = if at == sound { distance + THROWING } else { distance };
            let known = self.archive.get(&goal);
            let is_nearer = known.is_none_or(|known| distance < known.distance);
            // On a plateau the elite drifts, but it may grow only a little.
            let slack = if distance > THROWING && self.builder.rng.random_bool(0.1) { 2 } else { 0 };
            if is_nearer || known.is_some_and(|known| distance == known.distance && at < known.test.len() + slack) {
                self.history.births.extend(birth.take_if(|_| is_nearer || inherited.is_none()));
                let number = inherited.filter(|_| birth.is_some()).unwrap_or(self.history.births.len() - 1);
                let tries = known.filter(|_| !is_nearer).map_or(0, |known| known.tries);
                let test = prefixes.entry(at).or_insert_with(|| Rc::new(test[..=at].to_vec())).clone();
                self.archive.insert(goal, Elite { test, birth: number, distance, tries });
            }
        }
    }
}
