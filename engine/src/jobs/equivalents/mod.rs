//! Writes programs that mean the same, and reports where a tool treats them differently. See `docs/equivalents.md`.

mod analyzers;
mod delombok;
mod differences;
mod discrepancy;
mod expected;
mod experiment;
mod explore;
mod heuristics;
mod page;
mod program;
mod reduce;
mod results;
mod testing;
#[cfg(test)]
mod tests;

use itertools::Itertools;

use crate::Result;
use crate::evaluate::Workspace;
use crate::run::{Finished, PAGE, Run};
use experiment::Experiment;
use explore::Explorer;
use testing::VariantTester;

const VARIANTS: &str = "equivalents.csv";
const FINDINGS: &str = "findings.csv";
const NAMED_IN_LOG: usize = 30;
/// Shrinking stops sooner if a round gains nothing or the budget ends.
const MOST_SHRINKING_ROUNDS: usize = 2;

pub(super) fn run(run: &Run) -> Result<Finished> {
    let workspace = Workspace::open(&run.project, run.output.scratch(), run.host, run.cancel)?;
    let experiment = Experiment::new(run, &workspace)?;
    let files = experiment.files()?;
    let tester = VariantTester::start(run, &workspace, experiment.targets.clone())?;
    let mut explorer = Explorer::new(&experiment, tester);
    let outcome = explorer.explore(files).and_then(|()| reduce_findings(&experiment, &mut explorer));
    // An interrupted run still leaves the pairs that it has.
    if outcome.is_ok() || explorer.results.totals.variants > 0 {
        explorer.results.write_pairs()?;
        explorer.results.write()?;
    }
    outcome?;
    announce(run, &explorer.results);
    Ok(Finished::default())
}

fn reduce_findings(experiment: &Experiment, explorer: &mut Explorer) -> Result<()> {
    explorer.show_progress("Reducing the findings");
    let results = &mut explorer.results;
    let pairs = results.findings.values().map(|finding| &finding.pair).collect_vec();
    let mut confirmed = reduce::confirm(experiment, &pairs)?.into_iter();
    results.totals.not_reproduced = confirmed.as_slice().iter().filter(|pair| pair.is_none()).count();
    results.findings.retain(|_, finding| {
        let Some(pair) = confirmed.next().flatten() else { return false };
        finding.show_by(pair, true);
        true
    });

    let mut shrinking = results.findings.values_mut().collect_vec();
    for _ in 0..MOST_SHRINKING_ROUNDS {
        let mut shrunk = Vec::new();
        while !shrinking.is_empty() && !explorer.budget.left().is_zero() {
            let group = shrinking.split_off(shrinking.len().saturating_sub(experiment.batch_size() / 10));
            let smaller = reduce::shrink(experiment, &group.iter().map(|finding| &finding.pair).collect_vec())?;
            for (finding, pair) in group.into_iter().zip(smaller) {
                let Some(pair) = pair else { continue };
                finding.show_by(pair, true);
                shrunk.push(finding);
            }
        }
        shrinking = shrunk;
    }
    Ok(())
}

fn announce(run: &Run, results: &results::Results) {
    let (totals, findings) = (&results.totals, &results.findings);
    for it in findings.values().take(NAMED_IN_LOG) {
        run.host.info(&format!("{:>3}. {} {} under {}", it.number, it.kind, it.rule, it.transformation));
    }
    run.host.info(&page::answer(totals, findings.len()));
    run.host.info(&page::savings(totals));
    if totals.analyzer.is_some() && totals.warnings_on_originals == 0 && totals.variants == 0 {
        run.host.info("The analyzer warns of nothing here. Without `heuristics=warnings`, all code is transformed.");
    } else if totals.is_cut_short {
        run.host.info("More variants are possible: raise `budget` or `evaluations` to try them.");
    }
    run.host.info(&format!("The report is {}.", run.shown(PAGE)));
}
