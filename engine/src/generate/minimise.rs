//! From an archive to few, short tests that cover the same.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::evolve::Elite;
use super::runner::{Outcome, Runner};
use super::sequence::{Sequence, Value, without};
use crate::Result;

/// This is the worth of a branch or a method. That of any other goal is 1.
pub const BRANCH: usize = 100;
const MOST_ROUNDS: usize = 40;

pub struct Kept {
    pub test: Sequence,
    pub birth: usize,
    pub goals: BTreeSet<usize>,
    threw: bool,
    /// These are the goals that only its last statement covers.
    aims: BTreeSet<usize>,
}

/// `worth` weighs the goals, where `most` tests cannot cover all.
pub fn suite(
    runner: &mut Runner,
    archive: BTreeMap<usize, Elite>,
    worth: impl Fn(usize) -> usize,
    most: usize,
) -> Result<Vec<Kept>> {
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
        let is_needed = |goal: &&usize| worth(**goal) >= BRANCH || next.aims.contains(goal);
        let needed = next.goals.difference(&covered).filter(is_needed).copied().collect_vec();
        if needed.is_empty() {
            continue;
        }
        shrink(runner, &mut next, &needed)?;
        next.goals = runner.run_one(&next.test, &goals)?.covered().collect();
        covered.extend(&next.goals);
        chosen.push(next);
    }
    Ok(chosen)
}

fn shrink(runner: &mut Runner, kept: &mut Kept, needed: &[usize]) -> Result<()> {
    for _ in 0..MOST_ROUNDS {
        let shorter = (0..kept.test.len()).map(|at| without(&kept.test, at)).sorted_by_key(Vec::len);
        let candidates = shorter.chain(simpler(&kept.test)).collect_vec();
        let outcomes = runner.run(&candidates, needed)?;
        let holds = |(test, outcome): &(Sequence, Outcome)| {
            outcome.length == test.len() && outcome.threw <= kept.threw && outcome.covered().count() == needed.len()
        };
        let Some((test, outcome)) = candidates.into_iter().zip(outcomes).find(holds) else { break };
        (kept.test, kept.threw) = (test, outcome.threw);
    }
    Ok(())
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
