//! The search: an archive of the nearest test for each goal, from which each generation is bred.

use std::collections::{BTreeMap, HashSet, VecDeque};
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
/// These are mostly new tests. They call the class directly, so that its callers cover only what is left.
const FIRST_GENERATIONS: usize = 10;
/// Statics that tests have changed are thrown away this often.
const GENERATIONS_IN_A_COPY: usize = 50;
/// A test that throws has this distance at best, so that one which ends well takes its place.
const THROWING: f64 = 1e-9;
/// The search ends this many generations after its last gain, once all branches are covered; else after the second.
const PATIENCE: [usize; 2] = [30, 3000];
/// Each mutant that survives adds this many to the first.
const PATIENCE_FOR_A_MUTANT: usize = 50;
/// Mutants wait until the branches are covered, or have gained nothing for this many generations, or have had this
/// share of the search.
const HEAD_START: (usize, f64) = (20, 0.3);
/// While some branches are open, mutants get one generation in this many.
const TURNS_FOR_MUTANTS: usize = 3;
/// A test runs once more for each of these that it reaches.
const MUTANTS_IN_A_GENERATION: usize = 6;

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

/// This is a new test, with the births of its parents.
type Child = (Sequence, Vec<usize>);

pub struct Evolution<'a> {
    builder: Builder<'a>,
    code: &'a [Goal],
    /// These are the goals that no test covers without throwing.
    open: Vec<usize>,
    /// These are the mutants that no test kills, the next in turn first.
    survivors: VecDeque<usize>,
    /// The tests that cover these goals have met all survivors.
    swept: HashSet<usize>,
    /// The search ends when this is covered.
    last: Option<usize>,
    archive: BTreeMap<usize, Elite>,
    /// These are the members that have hung a JVM.
    banned: HashSet<usize>,
    history: History,
}

impl<'a> Evolution<'a> {
    pub fn new(builder: Builder<'a>, code: &'a [Goal], goals: Vec<usize>, last: Option<usize>) -> Evolution<'a> {
        let (survivors, open): (VecDeque<_>, _) =
            goals.into_iter().partition(|&goal| code.get(goal).is_some_and(Goal::is_mutant));
        Evolution {
            builder,
            code,
            open: open.into(),
            survivors,
            swept: HashSet::new(),
            last,
            archive: BTreeMap::new(),
            banned: HashSet::new(),
            history: History::default(),
        }
    }

    pub fn run(&mut self, runner: &mut Runner, deadline: Instant, evaluations: usize) -> Result<()> {
        let (started, mut last_gain, mut has_mutants) = (Instant::now(), 0, false);
        for generation in 0.. {
            let count = POPULATION.min(evaluations - self.history.evaluations);
            let is_covered = !self.open.iter().any(|&goal| self.is_counted(goal) && !self.covers(goal));
            let patience = PATIENCE[usize::from(!is_covered)] + PATIENCE_FOR_A_MUTANT * self.survivors.len();
            let is_done = self.last.map_or(generation > last_gain + patience.min(PATIENCE[1]), |it| self.covers(it));
            if count == 0 || is_done || generation > 1 && Instant::now() > deadline {
                break;
            }
            if generation % GENERATIONS_IN_A_COPY == 0 {
                runner.refresh();
            }
            let spent = match evaluations {
                usize::MAX => started.elapsed().div_duration_f64(deadline - started),
                _ => self.history.evaluations as f64 / evaluations as f64,
            };
            has_mutants |= is_covered || generation > last_gain + HEAD_START.0 || spent > HEAD_START.1;
            let is_their_turn = has_mutants && (is_covered || generation % TURNS_FOR_MUTANTS == 0);
            let (children, mutants) = match is_their_turn && !self.survivors.is_empty() {
                true => self.against_mutants(generation, count),
                false => ((0..count).map(|_| self.breed(generation, None)).collect(), Vec::new()),
            };
            let (tests, parents): (Vec<_>, Vec<_>) = children.into_iter().map(|it| self.trimmed(it)).unzip();
            let outcomes = runner.run(&tests, &[&self.open[..], &mutants].concat())?;
            for (test, outcome, parents) in itertools::izip!(&tests, &outcomes, parents) {
                self.admit(test, outcome, Birth { generation, parents });
            }
            let before = self.open.len() + self.survivors.len();
            self.open.retain(|goal| self.archive.get(goal).is_none_or(|elite| elite.distance > 0.0));
            self.survivors.retain(|goal| self.archive.get(goal).is_none_or(|elite| elite.distance > THROWING));
            self.builder.literals.learn(std::mem::take(&mut runner.seeds), &mut self.builder.rng);
            last_gain = if self.open.len() + self.survivors.len() < before { generation } else { last_gain };
            self.history.evaluations += tests.len();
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

    /// Gives a generation, and the mutants that it is to meet. The tests that cover a goal meet all of them once.
    fn against_mutants(&mut self, generation: usize, count: usize) -> (Vec<Child>, Vec<usize>) {
        let unswept = self.archive.iter().filter(|(goal, it)| it.distance <= THROWING && self.swept.insert(**goal));
        let elites = unswept.map(|(_, elite)| elite).unique_by(|elite| &elite.test).take(count);
        let children = elites.map(|it| (self.builder.inspected(it.test.to_vec()), vec![it.birth])).collect_vec();
        if !children.is_empty() {
            return (children, self.survivors.iter().copied().collect());
        }
        let chosen = self.survivors.iter().copied().take(MUTANTS_IN_A_GENERATION).collect_vec();
        self.survivors.rotate_left(chosen.len());
        // A mutant costs nothing until a test reaches it.
        let unreached = self.survivors.iter().copied().filter(|mutant| !self.archive.contains_key(mutant));
        let mutants = chosen.iter().copied().chain(unreached).unique().collect();
        (chosen.iter().cycle().take(count).map(|&mutant| self.against(mutant, generation)).collect(), mutants)
    }

    fn against(&mut self, mutant: usize, generation: usize) -> Child {
        let (mut test, parents) = self.breed(generation, Some(mutant));
        if let Some(literal) = self.code[mutant].literal.as_ref().filter(|_| self.builder.rng.random()) {
            self.builder.plant(literal, &mut test);
        }
        (if self.builder.rng.random_bool(0.7) { self.builder.inspected(test) } else { test }, parents)
    }

    /// Without an `aim`, it is for any open goal.
    fn breed(&mut self, generation: usize, aim: Option<usize>) -> Child {
        let is_fresh = self.builder.rng.random_bool(if generation < FIRST_GENERATIONS { 0.6 } else { 0.12 });
        match self.parent(aim).filter(|_| !is_fresh) {
            None => (self.fresh(aim, generation), Vec::new()),
            Some(one) => match self.builder.rng.random_bool(0.1).then(|| self.parent(None)).flatten() {
                Some(other) => (self.builder.cross(&other.test, &one.test), vec![one.birth, other.birth]),
                None => (self.builder.mutate(one.test.to_vec()), vec![one.birth]),
            },
        }
    }

    fn trimmed(&self, (mut test, parents): Child) -> Child {
        let end = test.iter().position(|statement| self.banned.contains(&statement.member));
        test.truncate(end.unwrap_or(usize::MAX).min(self.builder.most_statements));
        (test, parents)
    }

    /// Makes a new test that ends in a method which is still to be covered, if one can be called.
    fn fresh(&mut self, aim: Option<usize>, generation: usize) -> Sequence {
        let api = self.builder.api;
        let goal = aim.or_else(|| self.open.choose(&mut self.builder.rng).copied()).and_then(|it| self.code.get(it));
        let is_wanted = |name: &str| goal.is_some_and(|goal| goal.method == name);
        let goes_round = api.focus.is_empty() || generation >= FIRST_GENERATIONS && self.builder.rng.random();
        let members = if goes_round && !api.callers.is_empty() { &api.callers } else { &api.focus };
        let member = self.builder.choose(members, |it| if is_wanted(&it.name) { members.len() as f64 } else { 1.0 });
        member.map(|member| self.builder.fresh(member)).unwrap_or_default()
    }

    /// Mostly picks the elite of the aim, or else of an open goal that has had few turns, and otherwise any.
    fn parent(&mut self, aim: Option<usize>) -> Option<Elite> {
        let rng = &mut self.builder.rng;
        let burden = |goal: usize| {
            let is_urgent =
                self.code.get(goal).is_some_and(Goal::is_counted) && self.archive[&goal].distance > THROWING;
            (self.archive[&goal].tries + 1) * if is_urgent { 1 } else { 8 }
        };
        let contenders = match aim {
            // Goals with near numbers are near in the code, and their tests bring other values to the same place.
            Some(aim) => {
                let (before, after) = (self.archive.range(..aim).rev(), self.archive.range(aim..));
                let near = after.interleave(before).map(|(goal, _)| *goal);
                near.skip(if rng.random() { 0 } else { rng.random_range(0..16) }).take(1).collect_vec()
            }
            None => {
                let drawn = (0..24).filter_map(|_| self.open.choose(rng).copied());
                drawn.filter(|it| self.archive.contains_key(it)).take(4).collect_vec()
            }
        };
        let open = contenders.into_iter().min_by_key(|&goal| burden(goal)).filter(|_| rng.random_bool(0.8));
        let goal = open.or_else(|| self.archive.keys().nth(rng.random_range(0..self.archive.len().max(1))).copied())?;
        let elite = self.archive.get_mut(&goal)?;
        elite.tries += 1;
        Some(elite.clone())
    }

    fn admit(&mut self, test: &Sequence, outcome: &Outcome, birth: Birth) {
        if outcome.is_lost {
            self.banned
                .extend(test.iter().rfind(|it| self.builder.api.members[it.member].is_way_in()).map(|it| it.member));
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
