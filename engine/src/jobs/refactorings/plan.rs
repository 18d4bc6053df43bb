//! Spreads the work over the pairs of refactoring and characteristic that have been tried least.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use itertools::Itertools;
use rand::Rng;
use rand::seq::SliceRandom;

use crate::edit::rewrite::refactoring::{Characteristic, Selection, Way};

const PLAIN: &str = "none";

#[derive(Default)]
pub struct Plan {
    /// How often each refactoring has met each characteristic.
    pairs: HashMap<(String, &'static str), usize>,
    shapes: HashMap<(String, &'static str, String), usize>,
    given: HashMap<usize, usize>,
    /// By their origin, the selections in programs as they came.
    taken: HashSet<(String, Selection)>,
}

impl Plan {
    /// The ways to vary a program, each with its number. Those that have been taken least come first, so one that fits
    /// few programs is taken whenever it can be.
    pub fn ways(&self, random: &mut impl Rng) -> Vec<(usize, Way)> {
        let mut all = Characteristic::ways().enumerate().collect_vec();
        all.shuffle(random);
        all.sort_by_key(|(number, _)| self.given.get(number));
        all
    }

    pub fn take_way(&mut self, number: usize) {
        *self.given.entry(number).or_default() += 1;
    }

    /// Takes so many of a program's own selections that have not been tried. Those of a marked range all come first.
    pub fn next_plain(
        &mut self,
        (origin, marked): (&str, Option<&Range<usize>>),
        mut selections: Vec<Selection>,
        count: usize,
        random: &mut impl Rng,
    ) -> Vec<Selection> {
        selections.retain(|it| !self.taken.contains(&(origin.into(), it.clone())));
        let mut chosen = selections.extract_if(.., |it| Some(&it.range) == marked).collect_vec();
        if chosen.is_empty() {
            chosen = self.next(PLAIN, selections, count, random);
        }
        self.taken.extend(chosen.iter().map(|it| (origin.into(), it.clone())));
        chosen
    }

    /// A refactoring that has many places does not crowd out one that has few, and a new shape goes before a known one.
    pub fn next(
        &mut self,
        characteristic: &'static str,
        mut selections: Vec<Selection>,
        count: usize,
        random: &mut impl Rng,
    ) -> Vec<Selection> {
        let shape = |it: &Selection| (it.refactoring.clone(), characteristic, it.shape.clone());
        let mut chosen: Vec<Selection> = Vec::new();
        selections.shuffle(random);
        while chosen.len() < count {
            let rank = |it: &Selection| {
                let in_batch = chosen.iter().filter(|other| other.refactoring == it.refactoring).count();
                let in_all = self.pairs.get(&(it.refactoring.clone(), characteristic));
                (in_batch + self.shapes.get(&shape(it)).unwrap_or(&0).min(&2), in_all, self.shapes.get(&shape(it)))
            };
            let Some(position) = selections.iter().map(rank).position_min() else { break };
            let next = selections.swap_remove(position);
            *self.shapes.entry(shape(&next)).or_default() += 1;
            *self.pairs.entry((next.refactoring.clone(), characteristic)).or_default() += 1;
            chosen.push(next);
        }
        chosen
    }
}
