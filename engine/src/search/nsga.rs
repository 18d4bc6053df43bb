//! The search for several objectives at once.

use itertools::Itertools;

use super::genetic::offspring;
use super::{Arena, Scored, Search};
use crate::Result;

/// NSGA-II: parents and children are ranked by Pareto front, and within a front by their distance from the others.
pub struct Nsga2;

impl Search for Nsga2 {
    fn run(&mut self, arena: &mut Arena) -> Result<()> {
        let mut ranked = vec![arena.start().clone()];
        while arena.allowance() > 0 {
            let children = offspring(&ranked, 2, arena);
            let all = ranked.into_iter().chain(arena.evaluate(&children)?).unique_by(|it| it.patch.clone());
            let all = all.sorted_by_key(|it| it.patch.edits.len()).collect();
            ranked = fronts(all).into_iter().flat_map(least_crowded_first).take(arena.population()).collect();
        }
        Ok(())
    }
}

/// Sorts patches into Pareto fronts, each of which holds those that only earlier fronts dominate.
pub(super) fn fronts(mut rest: Vec<Scored>) -> Vec<Vec<Scored>> {
    let mut fronts = Vec::new();
    while !rest.is_empty() {
        let front;
        (rest, front) = rest.iter().cloned().partition(|one| rest.iter().any(|other| other.dominates(one)));
        fronts.push(front);
    }
    fronts
}

pub(super) fn least_crowded_first(front: Vec<Scored>) -> Vec<Scored> {
    let mut crowding_distance = vec![0.0; front.len()];
    for objective in 0..front[0].costs.len() {
        let cost = |at: usize| front[at].costs[objective];
        let order = (0..front.len()).sorted_by(|&one, &other| cost(one).total_cmp(&cost(other)));
        // Of patches that cost the same, only the first, which is the shortest, gets a crowding distance.
        let order = order.dedup_by(|&one, &other| cost(one) == cost(other)).collect_vec();
        let (low, high) = (order[0], order[order.len() - 1]);
        for (&before, &at, &after) in order.iter().tuple_windows() {
            crowding_distance[at] += (cost(after) - cost(before)) / (cost(high) - cost(low));
        }
        (crowding_distance[low], crowding_distance[high]) = (f64::INFINITY, f64::INFINITY);
    }
    front
        .into_iter()
        .zip(crowding_distance)
        .sorted_by(|one, other| other.1.total_cmp(&one.1))
        .map(|(scored, _)| scored)
        .collect()
}
