//! Shrinks each finding's pair, and so confirms it. All findings share each run of the analyzer.
//!
//! Only the first program is cut. The step is then taken again, with its preconditions, so the pair stays equivalent.

use std::cmp::Reverse;
use std::ops::Range;

use itertools::Itertools;

use super::differences::{Kind, Transformed};
use super::discrepancy::Pair;
use super::experiment::Experiment;
use crate::Result;
use crate::edit::rewrite::equivalent::{Cuts, Trace};

/// How many statements and members of one pair are tried singly.
const MOST_SINGLE_CUTS: usize = 10;

/// Ranges to remove from a pair's first program.
type Cut = Vec<Range<usize>>;

/// Cuts from each pair all that seems unrelated, or else leaves it whole. Gives `None` where the difference does not
/// recur.
pub fn confirm(experiment: &Experiment, pairs: &[&Pair]) -> Result<Vec<Option<Pair>>> {
    let candidates = |pair: &&Pair| {
        let cuts =
            cuts(experiment, pair)?.map(|it| vec![it.beyond_slice(), it.unrelated_members()]).unwrap_or_default();
        Ok(cuts.into_iter().chain([Cut::new()]).dedup().collect())
    };
    first_that_holds(experiment, pairs, pairs.iter().map(candidates).collect::<Result<_>>()?)
}

/// Gives a smaller pair wherever the difference survives the loss of more statements or members.
pub fn shrink(experiment: &Experiment, pairs: &[&Pair]) -> Result<Vec<Option<Pair>>> {
    let mut singles = Vec::new();
    for (position, pair) in pairs.iter().enumerate() {
        let parts = cuts(experiment, pair)?.map(|it| it.single()).unwrap_or_default();
        let largest = parts.into_iter().sorted_by_key(|part| Reverse(part.len())).take(MOST_SINGLE_CUTS);
        singles.extend(largest.map(|part| (position, part)));
    }
    let trials = singles.iter().map(|(position, part)| (pairs[*position], vec![part.clone()])).collect_vec();
    let mut spare = vec![Cut::new(); pairs.len()];
    for ((position, part), outcome) in singles.into_iter().zip(try_cuts(experiment, &trials)?) {
        spare[position].extend(outcome.map(|_| part));
    }
    let prefixes = |parts: Cut| {
        let lengths = std::iter::successors(Some(parts.len()), |length| Some(length / 2)).take_while(|&it| it > 0);
        lengths.map(|length| parts[..length].to_vec()).collect()
    };
    first_that_holds(experiment, pairs, spare.into_iter().map(prefixes).collect())
}

fn cuts(experiment: &Experiment, pair: &Pair) -> Result<Option<Cuts>> {
    let Some(step) = &pair.step else { return Ok(None) };
    let (file, facts) = pair.before.describe(experiment.workspace)?;
    let place = pair.difference.warning.place.as_ref().map(|place| place.start);
    let warned = match pair.difference.kind {
        Kind::Lost => place,
        _ => place.and_then(|offset| step.apply(file.text()).1.backward(offset)),
    };
    Ok(Some(Cuts::around(&file, &facts, &step.at, warned)))
}

/// Tries each pair's cuts in turn, since the first mostly holds.
fn first_that_holds(experiment: &Experiment, pairs: &[&Pair], cuts: Vec<Vec<Cut>>) -> Result<Vec<Option<Pair>>> {
    let mut found = vec![None; pairs.len()];
    for turn in 0..cuts.iter().map(Vec::len).max().unwrap_or_default() {
        let open = (0..pairs.len()).filter(|&it| found[it].is_none() && turn < cuts[it].len()).collect_vec();
        let trials = open.iter().map(|&it| (pairs[it], cuts[it][turn].clone())).collect_vec();
        open.into_iter().zip(try_cuts(experiment, &trials)?).for_each(|(position, pair)| found[position] = pair);
    }
    Ok(found)
}

fn try_cuts(experiment: &Experiment, trials: &[(&Pair, Cut)]) -> Result<Vec<Option<Pair>>> {
    let built = experiment.in_parallel(trials, |(pair, cut)| build(experiment, pair, cut))?;
    let programs = built.iter().flatten().flat_map(|(pair, _)| [Some(&pair.before), pair.after.as_ref()]).flatten();
    let mut analyses = experiment.analyse(&programs.collect_vec())?.into_iter();
    let mut reproduce = |(pair, trace): (Pair, Trace)| {
        let before = analyses.next()?;
        let Some(after) = &pair.after else { return before.is_err().then_some(pair) };
        let edit =
            Transformed { step: pair.step.as_ref(), before: &pair.before.text, after: &after.text, trace: &trace };
        let after = analyses.next()?;
        let (kind, rule) = (pair.difference.kind, &pair.difference.warning.rule);
        let mut differences = experiment.differences(&edit, &before.ok()?, &after).into_iter();
        let difference = differences.find(|it| !it.is_expected && it.kind == kind && it.warning.rule == *rule)?;
        Some(Pair { difference, ..pair })
    };
    Ok(built.into_iter().map(|built| reproduce(built?)).collect())
}

/// The pair after a cut, if both its programs compile.
fn build(experiment: &Experiment, pair: &Pair, cut: &Cut) -> Result<Option<(Pair, Trace)>> {
    let (text, shift) = Cuts::apply(&pair.before.text, cut);
    let Ok(before) = pair.before.with_text(experiment.workspace, &text)? else { return Ok(None) };
    let Some(after) = &pair.after else { return Ok(Some((Pair { before, ..pair.clone() }, Trace::default()))) };
    let (step, (text, trace)) = match &pair.step {
        None => (None, (after.text.to_string(), Trace::between(&before.text, &after.text))),
        Some(step) => {
            let (file, facts) = before.describe(experiment.workspace)?;
            let place = (shift.forward(step.at.start), shift.forward(step.at.end - 1));
            let same = experiment.steps(before.module, &file, &facts, || false).into_iter().find(|it| {
                it.form == step.form && it.context == step.context && (Some(it.at.start), Some(it.at.end - 1)) == place
            });
            let Some(step) = same else { return Ok(None) };
            (Some(step.clone()), step.apply(&before.text))
        }
    };
    let after = before.with_text(experiment.workspace, &text)?.ok();
    Ok(after.map(|after| (Pair { before, after: Some(after), step, ..pair.clone() }, trace)))
}
