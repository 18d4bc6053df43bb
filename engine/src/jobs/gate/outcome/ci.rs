//! Writes the gate's results as CI services read them: JUnit XML, benchmark figures, code quality issues and
//! annotations.

use itertools::Itertools;
use maud::{PreEscaped, html};
use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};

use super::Outcome;
use crate::jobs::gate::findings::{CostFinding, CostVerdict};
use crate::report::ci::{Annotation, annotate};
use crate::run::Run;
use crate::{Result, git};

pub fn write(outcome: &Outcome, run: &Run) -> Result<()> {
    let prefix = git::prefix(&run.project.root);
    let flagged = outcome.findings.iter().filter(|finding| finding.verdict <= CostVerdict::Unmeasured);
    let issues = flagged.clone().filter_map(|finding| issue(finding, outcome.fails(finding), &prefix)).collect();
    run.output.write("code-quality.json", format!("{:#}\n", Json::Array(issues)))?;
    run.output.write("benchmark.json", format!("{:#}\n", benchmarks(outcome)))?;
    run.output.write("junit.xml", junit(outcome))?;
    let annotation = |finding: &CostFinding| Annotation {
        path: finding.path.clone(),
        lines: finding.lines.clone(),
        title: format!("Performance gate: {}", finding.verdict),
        message: message(finding),
        is_error: outcome.fails(finding),
    };
    annotate(run, flagged.map(annotation));
    Ok(())
}

/// Makes an entry of GitLab's Code Quality report, which GitLab shows beside the line.
fn issue(finding: &CostFinding, fails: bool, prefix: &str) -> Option<Json> {
    let fingerprint = Sha256::digest(format!("{} {}", finding.verdict, finding.method));
    Some(json!({
        "description": message(finding),
        "check_name": format!("gin-{}", finding.verdict),
        "fingerprint": fingerprint.iter().map(|byte| format!("{byte:02x}")).join(""),
        "severity": if fails { "major" } else { "info" },
        "location": {
            "path": format!("{prefix}{}", finding.path.as_ref()?),
            "lines": { "begin": finding.lines.as_ref().map_or(1, |lines| *lines.start()) },
        },
    }))
}

/// Lists the figures in github-action-benchmark's `customSmallerIsBetter` format. That action refuses an empty list, so
/// the number of regressions is always there.
fn benchmarks(outcome: &Outcome) -> Json {
    let regressions =
        json!({ "name": "regressions", "unit": "methods", "value": outcome.with(CostVerdict::Regressed).count() });
    let figures = outcome.findings.iter().flat_map(|finding| {
        finding.figures().map(move |(measure, unit, figure)| {
            json!({
                "name": format!("{} {measure}", finding.method),
                "unit": format!("{unit}/call"),
                "value": figure.after,
                "extra": format!("{figure} against {}", outcome.reference),
            })
        })
    });
    figures.chain([regressions]).collect()
}

/// Writes a test case for each finding. Without findings there is one for the whole run, since some readers fail a
/// report that has none.
fn junit(outcome: &Outcome) -> String {
    let findings = &outcome.findings;
    let failures = findings.iter().filter(|finding| outcome.fails(finding)).count();
    let skipped = outcome.with(CostVerdict::Unmeasured).filter(|finding| !outcome.fails(finding)).count();
    // The template's escaping, and its explicit end tags, are those of XML too.
    let xml = html! {
        (PreEscaped("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"))
        testsuite name="gin gate" tests=(findings.len().max(1)) failures=(failures) errors="0" skipped=(skipped) {
            @if findings.is_empty() { testcase classname="gin.gate" name="nothing changed" {} }
            @for it in findings {
                "\n  "
                testcase classname="gin.gate" name=(it.method.replace(char::is_control, " ")) file=[it.path.as_ref()] {
                    @if outcome.fails(it) {
                        failure message=(it.note) { (it.note) }
                    } @else if it.verdict == CostVerdict::Unmeasured {
                        skipped message=(it.note) { (it.note) }
                    }
                }
            }
            "\n"
        }
    };
    xml.into_string()
}

fn message(finding: &CostFinding) -> String {
    format!("{}: {}", finding.method, finding.note)
}
