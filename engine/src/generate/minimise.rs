//! From an archive to few, short tests that cover the same.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use itertools::Itertools;

use super::evolve::Elite;
use super::runner::{Goal, GoalKind, Outcome, Runner};
use super::sequence::{Sequence, Value, without};
use crate::Result;

/// These weigh the goals, where the tests that are allowed cannot cover all. Any other goal is worth 1.
const BRANCH: usize = 100;
const MUTANT: usize = 20;
const MOST_ROUNDS: usize = 40;
/// Each plainer test runs with every mutant that it must kill, so only this many are tried at a time.
const TRIED_TOGETHER: usize = 6;

pub struct Kept {
    pub test: Sequence,
    pub birth: usize,
    pub goals: BTreeSet<usize>,
    threw: bool,
    /// These are the goals that only its last statement covers.
    aims: BTreeSet<usize>,
}

/// After the `deadline`, values stay as they are, and each statement has one chance to go.
pub fn suite(
    runner: &mut Runner,
    archive: BTreeMap<usize, Elite>,
    code: &[Goal],
    most: usize,
    deadline: Option<Instant>,
) -> Result<Vec<Kept>> {
    let worth = |goal: usize| match code.get(goal).map(|goal| goal.kind) {
        Some(GoalKind::Entry | GoalKind::Branch) => BRANCH,
        Some(GoalKind::Mutant) => MUTANT,
        _ => 1,
    };
    let goals = archive.keys().copied().collect_vec();
    let elites = archive.into_values().unique_by(|elite| elite.test.clone()).collect_vec();
    runner.refresh();
    let outcomes = runner.run(&elites.iter().map(|it| it.test.to_vec()).collect_vec(), &goals)?;
    let kept = |(elite, outcome): (Elite, Outcome)| {
        let (test, goals) = (elite.test[..outcome.length].to_vec(), outcome.covered().collect());
        let aims = outcome.reached.iter().filter(|(.., at)| at + 1 == outcome.length).map(|(goal, ..)| *goal).collect();
        Kept { test, birth: elite.birth, goals, threw: outcome.threw, aims }
    };
    let mut candidates = elites.into_iter().zip(outcomes).map(kept).collect_vec();
    let (mut chosen, mut covered) = (Vec::new(), BTreeSet::new());
    while chosen.len() < most {
        let gain = |it: &Kept| it.goals.difference(&covered).map(|&goal| worth(goal)).sum::<usize>();
        // A test that throws is kept only for what no other covers, but before one that adds no branch.
        let rank = |it: &Kept| (gain(it) > 0, gain(it) >= BRANCH, !it.threw, gain(it), Reverse(it.test.len()));
        let Some(best) = candidates.iter().map(rank).position_max().filter(|&at| gain(&candidates[at]) > 0) else {
            break;
        };
        let mut next = candidates.swap_remove(best);
        // A minor goal is no reason to keep an unrelated call: another test ends in it.
        let is_needed = |goal: &&usize| worth(**goal) >= MUTANT || next.aims.contains(goal);
        let needed = next.goals.difference(&covered).filter(is_needed).copied().collect_vec();
        if needed.is_empty() {
            continue;
        }
        runner.needs_all = true;
        shrink(runner, &mut next, &needed, deadline)?;
        runner.needs_all = false;
        next.goals = runner.run_one(&next.test, &goals)?.covered().collect();
        covered.extend(&next.goals);
        chosen.push(next);
    }
    Ok(chosen)
}

fn shrink(runner: &mut Runner, kept: &mut Kept, needed: &[usize], deadline: Option<Instant>) -> Result<()> {
    // What has failed once is tried last in the next round.
    let mut failed = 0;
    for _ in 0..MOST_ROUNDS {
        let shorter = (0..kept.test.len()).map(|at| without(&kept.test, at));
        let is_late = deadline.is_some_and(|deadline| Instant::now() > deadline);
        let mut candidates = shorter.chain(simpler(&kept.test).take_while(|_| !is_late)).enumerate().collect_vec();
        candidates.retain(|(position, _)| !is_late || *position >= failed);
        candidates.sort_by_key(|(position, _)| *position < failed);
        let (positions, tests): (Vec<_>, Vec<_>) = candidates.into_iter().unzip();
        let Some((at, threw)) = first_covering(runner, &tests, kept.threw, needed)? else { break };
        (kept.test, kept.threw, failed) = (tests[at].clone(), threw, positions[at]);
    }
    Ok(())
}

/// Gives the position of the first test that covers all that is needed, and whether it throws.
fn first_covering(
    runner: &mut Runner,
    tests: &[Sequence],
    may_throw: bool,
    needed: &[usize],
) -> Result<Option<(usize, bool)>> {
    for (number, some) in tests.chunks(TRIED_TOGETHER).enumerate() {
        let outcomes = runner.run(some, needed)?;
        let holds = |(test, outcome): (&Sequence, &Outcome)| {
            outcome.length == test.len() && outcome.threw <= may_throw && outcome.covered().count() == needed.len()
        };
        if let Some(at) = some.iter().zip(&outcomes).position(holds) {
            return Ok(Some((number * TRIED_TOGETHER + at, outcomes[at].threw)));
        }
    }
    Ok(None)
}

/// Gives the test with one value made plainer. Nothing becomes empty, since such a test would check less.
fn simpler(test: &Sequence) -> impl Iterator<Item = Sequence> {
    let places = test.iter().enumerate().flat_map(|(at, it)| it.arguments.iter().enumerate().map(move |it| (at, it)));
    places.flat_map(move |(at, (position, value))| {
        plainer(value).into_iter().map(move |value| {
            let mut changed = test.clone();
            changed[at].arguments[position] = value;
            changed
        })
    })
}

fn plainer(value: &Value) -> Vec<Value> {
    match value {
        Value::Text { text } => {
            let is_odd = text.chars().count() > 3 || !text.chars().all(|c| c.is_ascii_alphanumeric());
            let usual = (is_odd && !text.is_empty()).then(|| "abc".to_owned());
            let parts = parts(&text.chars().collect_vec(), 1).into_iter().map(String::from_iter);
            usual.into_iter().chain(parts).map(|text| Value::Text { text }).collect()
        }
        Value::Whole { ty, number } if !(-9..=9).contains(number) && &**ty != "char" => {
            [2, -2, number / 10].map(|number| Value::Whole { ty: ty.clone(), number }).into()
        }
        Value::Group { ty, items } => {
            let shorter = parts(items, if ty.ends_with("Map") || ty.ends_with("Properties") { 2 } else { 1 });
            let inner = items.iter().enumerate().take(6).filter(|(_, item)| !matches!(item, Value::Whole { .. }));
            let inner = inner.flat_map(|(at, item)| {
                plainer(item).into_iter().map(move |it| [&items[..at], &[it], &items[at + 1..]].concat())
            });
            shorter.into_iter().chain(inner).map(|items| Value::Group { ty: ty.clone(), items }).collect()
        }
        _ => Vec::new(),
    }
}

/// Gives a list without a half, a quarter or an eighth, where `width` items go together.
fn parts<T: Clone>(items: &[T], width: usize) -> Vec<Vec<T>> {
    let sizes = [2, 4, 8].map(|share| items.len() / width / share * width).into_iter().filter(|&size| size > 0).dedup();
    let gaps =
        sizes.filter(|_| items.len() > 3).flat_map(|size| (0..items.len()).step_by(size).map(move |at| (at, size)));
    gaps.map(|(at, size)| [&items[..at], &items[(at + size).min(items.len())..]].concat()).collect()
}
