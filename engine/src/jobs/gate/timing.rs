//! Times methods, which shows what no count does: waiting, locks, native code and cache misses.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::case::{Case, Standing, TestSource};
use super::changes::Name;
use super::findings::{CostFinding, CostVerdict, Figure};
use super::growth::Count;
use super::measuring::{Comparison, Reference};
use super::queries;
use crate::evaluate::Test;
use crate::measure::{Interval, Timed, time_methods};
use crate::{Progress, Result};

/// A suspected method is timed in so many more pairs of new JVMs, after the pair that raised the suspicion.
const PAIRS: usize = 5;
const RISK: f64 = 0.01;
const FIRST_LOOK: Duration = Duration::from_millis(500);
const CLOSER_LOOK: Duration = Duration::from_millis(1500);
/// One pass over the tests of all methods should take about this long.
const PASS: Duration = Duration::from_millis(300);
const SLOWEST_TEST: Duration = Duration::from_secs(2);
const MOST_TESTS: usize = 40;
/// With less time in a method the JIT may not have optimised it, and even a harmless call can double its time.
const WARM_NANOS: f64 = 30e6;
const RATIO_WHILE_COLD: f64 = 3.0;
/// The clock cannot vouch for a smaller increase than these, in one call and in one pass.
const LEAST_NANOS_PER_CALL: f64 = 200.0;
const LEAST_NANOS_PER_PASS: f64 = 10e3;

/// The methods to time in one module, and the tests that run them.
#[derive(Default)]
struct Batch<'t> {
    targets: Vec<&'t Name>,
    tests: BTreeSet<&'t Test>,
}

/// Times the edited methods that the counts let pass, and judges them again with their time.
pub fn time(comparison: &Comparison, threshold: f64, findings: &mut [CostFinding]) -> Result<()> {
    let is_due = |it: &&mut CostFinding| {
        let is_counted = it.verdict != CostVerdict::Regressed && it.work.is_some() && it.lines.is_some();
        is_counted
            && !queries::explain(comparison, &it.method)
            && comparison.changes.edited.contains(&it.method)
            && !comparison.evidence.uncounted.contains(&it.method)
    };
    let due = findings.iter_mut().filter(is_due).collect_vec();
    let figures = measure(comparison, &due.iter().map(|it| it.method.clone()).collect_vec(), threshold)?;
    for finding in due {
        let figure = figures.get(&finding.method);
        finding.time = figure.copied().flatten();
        finding.judge();
        match figure {
            _ if finding.verdict != CostVerdict::Passed => {}
            None => finding.note = format!("{} Its tests can be timed only as a whole.", finding.note).trim().into(),
            Some(None) => finding.doubt("It was counted, and the budget ended before it was timed."),
            // A cold or brief method may be slower and still pass, so passing does not show that the memory paid off.
            Some(Some(time)) if finding.trades_memory && time.ratio() > 1.0 + threshold => {
                finding.doubt(format!("{} Its time, {time}, may be worse.", finding.note));
            }
            Some(Some(_)) => {}
        }
    }
    Ok(())
}

/// Times methods in the working tree and on the base by turns. A method that cannot be timed is left out of the result,
/// and one for which the budget did not last is there without a figure.
fn measure(comparison: &Comparison, targets: &[Name], threshold: f64) -> Result<BTreeMap<Name, Option<Figure>>> {
    let mut figures = BTreeMap::new();
    let Reference::Built(_, bases) = &comparison.reference else { return Ok(figures) };
    for ((module, source), Batch { mut targets, tests }) in batches(comparison, targets) {
        let pass: Duration = tests.iter().map(|&test| comparison.evidence.cases[test].walls[1]).sum();
        let tests = tests.into_iter().cloned().collect_vec();
        let Some(counterpart) = comparison.changes.modules[module] else { continue };
        let profilers = [&bases[&source], &comparison.head];
        targets.retain(|name| profilers.iter().all(|side| side.reference(name).is_some()));
        // javac may have numbered an anonymous class differently on each side.
        let methods =
            profilers.map(|side| targets.iter().filter_map(|name| side.reference(name).cloned()).collect_vec());
        let mut pairs = vec![Vec::new(); targets.len()];
        for round in 0..=PAIRS {
            let is_open = |pairs: &Vec<[Timed; 2]>| standing(pairs, threshold) == Standing::Suspected;
            let needs_warmth = pairs.iter().any(|pairs| is_open(pairs) && mean_ratio(pairs) < 2.0 * RATIO_WHILE_COLD);
            let time = if needs_warmth { CLOSER_LOOK } else { FIRST_LOOK };
            let expected = 2 * time.max(3 * pass);
            let is_late = Instant::now() + expected > comparison.deadline;
            if is_late && round == 0 {
                figures.extend(targets.iter().map(|&name| (name.clone(), None)));
            }
            if is_late || round > 0 && !pairs.iter().any(is_open) {
                break;
            }
            let fraction = round as f64 / (PAIRS + 1) as f64;
            comparison.run.host.progress(&Progress { phase: "timing", fraction, ..Progress::default() });
            let mut sides = [None, None];
            for side in [round % 2, 1 - round % 2] {
                let (workspace, module) = (profilers[side].workspace, [counterpart, module][side]);
                let limit = Duration::from_secs(20) + 5 * expected;
                sides[side] = time_methods(workspace, module, (&methods[side], &tests), time, limit)?;
            }
            let [Some(old), Some(new)] = sides else { break };
            let net: f64 = old.iter().zip(&new).map(|(old, new)| new.nanos - old.nanos).sum();
            for ((old, mut new), pairs) in old.into_iter().zip(new).zip(&mut pairs) {
                // As with counts, time that only moved between the methods is no regression.
                new.nanos = new.nanos.min(old.nanos + 2.0 * net.max(0.0));
                if old.calls > 0.0 && new.calls > 0.0 && old.nanos > 0.0 && (round == 0 || is_open(pairs)) {
                    pairs.push([old, new]);
                }
            }
        }
        for (&name, pairs) in targets.iter().zip(pairs).filter(|(_, pairs)| !pairs.is_empty()) {
            let before = pairs.iter().map(|[old, _]| old.nanos / old.calls).sum::<f64>() / pairs.len() as f64;
            let figure = Figure { before, after: before * mean_ratio(&pairs), standing: standing(&pairs, threshold) };
            figures.insert(name.clone(), Some(figure));
        }
    }
    Ok(figures)
}

fn standing(pairs: &[[Timed; 2]], threshold: f64) -> Standing {
    let Some([old, new]) = pairs.last() else { return Standing::Within };
    let is_warm = old.all_nanos.min(new.all_nanos) >= WARM_NANOS;
    let least_seen = 1.0 + (LEAST_NANOS_PER_CALL * old.calls).max(LEAST_NANOS_PER_PASS) / old.nanos;
    // The first pair is too short to tell how warm the method will get in a longer run.
    let limit = if is_warm || pairs.len() == 1 { least_seen } else { least_seen.max(RATIO_WHILE_COLD) };
    let limit = limit.max(1.0 + threshold);
    // The first pair raised the suspicion, so it is biased and is not judged with the others.
    let judged = if pairs.len() > 1 { &pairs[1..] } else { pairs };
    if mean_ratio(judged) <= limit {
        Standing::Within
    } else if judged.len() < PAIRS {
        Standing::Suspected
    } else if Interval::of_ratio(&judged.iter().map(ratio).collect_vec(), RISK).low > limit {
        Standing::Exceeds
    } else {
        Standing::Unsteady
    }
}

/// Gives the ratio of times. More calls are for the counts to judge, so they are divided out. Fewer calls are not,
/// since those that remain may be the costlier ones.
fn ratio([old, new]: &[Timed; 2]) -> f64 {
    new.nanos.max(1.0) / old.nanos / (new.calls / old.calls).max(1.0)
}

fn mean_ratio(pairs: &[[Timed; 2]]) -> f64 {
    (pairs.iter().map(|pair| ratio(pair).ln()).sum::<f64>() / pairs.len() as f64).exp()
}

/// Chooses for each method the tests in which it does most work for their time, within its share of a pass.
fn batches<'t>(comparison: &'t Comparison, targets: &'t [Name]) -> BTreeMap<(usize, TestSource), Batch<'t>> {
    let by_method = comparison.evidence.by_method();
    let mut batches = BTreeMap::<_, Batch>::new();
    for method in targets {
        let usable = by_method
            .get(method)
            .into_iter()
            .flatten()
            .filter(|(test, case)| !test.method.is_empty() && case.walls[0] <= SLOWEST_TEST)
            .filter(|(test, _)| !comparison.evidence.is_spent(test.module, &test.class));
        let worth = |case: &Case| case.mean(method, Count::Work).before / case.walls[0].as_secs_f64().max(1e-6);
        let share = PASS / targets.len() as u32;
        let mut ranked = usable.collect_vec();
        ranked.sort_by(|(_, one), (_, other)| {
            (one.walls[0] > share).cmp(&(other.walls[0] > share)).then(worth(other).total_cmp(&worth(one)))
        });

        let Some((first, Case { source, .. })) = ranked.first() else { continue };
        let batch = batches.entry((first.module, *source)).or_default();
        batch.targets.push(method);
        let mut spent = Duration::ZERO;
        let alike = ranked.iter().filter(|(test, case)| test.module == first.module && case.source == *source);
        for (test, case) in alike.take(MOST_TESTS) {
            spent += case.walls[0];
            batch.tests.extend((test == first || spent <= share).then_some(test));
        }
    }
    batches
}

#[cfg(test)]
mod tests {
    use super::*;

    fn standing_of(nanos: f64, all_nanos: f64, ratios: &[f64]) -> Standing {
        let timed = |nanos| Timed { nanos, calls: 10.0, all_nanos };
        standing(&ratios.iter().map(|ratio| [timed(nanos), timed(nanos * ratio)]).collect_vec(), 0.3)
    }

    #[test]
    fn only_a_steady_and_visible_increase_in_every_jvm_counts() {
        let doubled = [2.0, 2.1, 1.9, 2.0, 2.2, 2.0];
        assert_eq!(standing_of(1e6, 1e9, &doubled), Standing::Exceeds);
        assert_eq!(standing_of(1e6, 1e9, &doubled[..5]), Standing::Suspected);
        assert_eq!(standing_of(1e6, 1e9, &[9.0, 1.0]), Standing::Within);
        assert_eq!(standing_of(1e6, 1e9, &[2.0, 4.0, 0.9, 2.5, 1.0, 2.0]), Standing::Unsteady);
        assert_eq!(standing_of(1e6, 1e7, &doubled), Standing::Within);
        assert_eq!(standing_of(5e3, 1e9, &doubled), Standing::Within);
    }
}
