//! Writes the gate's `summary.md`, in GitHub's Markdown.

use itertools::Itertools;

use super::Outcome;
use crate::jobs::gate::accepted::Accepted;
use crate::jobs::gate::findings::{CostFinding, CostVerdict};
use crate::report::markdown::{MOST_ROWS, block, code, text};

/// GitHub drops a summary of over 1 MiB, so diffs are limited.
const LONGEST_DIFF: usize = 50_000;

pub fn markdown(outcome: &Outcome) -> String {
    let headline = format!("{} Compared with {}.", outcome.headline(), outcome.reference);
    let mut parts = vec![format!("## Performance gate: {}", outcome.result), text(&headline)];
    let sections = [
        (CostVerdict::Regressed, "Regressed"),
        (CostVerdict::Unmeasured, "Changed and not measured"),
        (CostVerdict::Accepted, "Accepted"),
    ];
    for (verdict, heading) in sections {
        let findings = outcome.with(verdict).collect_vec();
        if !findings.is_empty() {
            parts.extend([format!("### {heading}"), table(&findings)]);
            if verdict == CostVerdict::Regressed {
                add_ways_out(outcome, &findings, &mut parts);
            }
        }
    }
    let passed = outcome.findings.iter().filter(|finding| finding.verdict >= CostVerdict::Passed);
    let (senders, rest): (Vec<_>, Vec<_>) = passed.partition(|finding| finding.sends_more);
    let (trades, rest): (Vec<_>, Vec<_>) = rest.into_iter().partition(|finding| finding.trades_memory);
    for (heading, findings) in
        [("More statements, within the threshold", senders), ("More allocation for less work", trades)]
    {
        if !findings.is_empty() {
            parts.extend([format!("### {heading}"), table(&findings)]);
        }
    }
    if !rest.is_empty() {
        parts.extend(["<details><summary>Passed and new</summary>".into(), table(&rest), "</details>".into()]);
    }
    parts.extend(outcome.remarks.iter().map(|remark| text(remark)));
    parts.join("\n\n") + "\n"
}

/// Tells how to get past the gate: by a patch that undoes a regression, or by accepting it.
fn add_ways_out(outcome: &Outcome, regressed: &[&CostFinding], parts: &mut Vec<String>) {
    for (file, remedy) in &outcome.remedies {
        let reasons = remedy.reasons.iter().map(|(_, why)| why).join(" ");
        parts.push(format!("{} undoes it. {reasons} Apply it with `git apply` at the build's root.", code(file)));
        if remedy.diff.len() <= LONGEST_DIFF {
            parts.push(block("diff", &String::from_utf8_lossy(&remedy.diff)));
        }
    }
    let mut lines =
        regressed.iter().take(MOST_ROWS).map(|it| Accepted::line_for(&it.method, it.excess().unwrap_or(1.0)));
    parts.push(format!("If the cost is intended, check this in as part of {}:", code(&outcome.accepted.file)));
    parts.push(block("text", &lines.join("\n")));
}

fn table(findings: &[&CostFinding]) -> String {
    let row = |it: &&CostFinding| {
        let ratios = [it.work, it.allocation, it.time, it.queries].map(|it| it.iter().join("")).join(" | ");
        format!("| {} | {ratios} | {} | {} |", code(&it.method).replace('|', "\\|"), it.tests, text(&it.note))
    };
    let head = "| Method | Work | Allocation | Time | Queries | Tests | Note |\n|---|--:|--:|--:|--:|--:|---|";
    let rest = if findings.len() > MOST_ROWS { "\n\nThe rest are in gate.csv." } else { "" };
    format!("{head}\n{}{rest}", findings.iter().take(MOST_ROWS).map(row).join("\n"))
}
