//! Writes the gate's results as CI services read them: JUnit XML, benchmark figures, code quality issues and
//! annotations.

use std::io;

use itertools::Itertools;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};

use super::Outcome;
use crate::jobs::gate::findings::{Finding, Verdict};
use crate::report::ci::{Annotation, annotate};
use crate::run::Run;
use crate::{Result, git};

pub fn write(outcome: &Outcome, run: &Run) -> Result<()> {
    let prefix = git::prefix(&run.project.root);
    let flagged = outcome.findings.iter().filter(|finding| finding.verdict <= Verdict::Unmeasured);
    let issues = flagged.clone().filter_map(|finding| issue(finding, outcome.fails(finding), &prefix)).collect();
    run.output.write("code-quality.json", format!("{:#}\n", Json::Array(issues)))?;
    run.output.write("benchmark.json", format!("{:#}\n", benchmarks(outcome)))?;
    run.output.write("junit.xml", junit(outcome).expect("writing to memory cannot fail"))?;
    let annotation = |finding: &Finding| Annotation {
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
fn issue(finding: &Finding, fails: bool, prefix: &str) -> Option<Json> {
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
        json!({ "name": "regressions", "unit": "methods", "value": outcome.with(Verdict::Regressed).count() });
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
fn junit(outcome: &Outcome) -> io::Result<Vec<u8>> {
    let failures = outcome.findings.iter().filter(|finding| outcome.fails(finding)).count();
    let skipped = outcome.with(Verdict::Unmeasured).filter(|finding| !outcome.fails(finding)).count();
    let counts = [outcome.findings.len().max(1), failures, 0, skipped].map(|count| count.to_string());
    let counts = ["tests", "failures", "errors", "skipped"].into_iter().zip(counts.iter().map(String::as_str));
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let suite = xml.create_element("testsuite").with_attribute(("name", "gin gate")).with_attributes(counts);
    suite.write_inner_content(|xml| {
        if outcome.findings.is_empty() {
            let names = [("classname", "gin.gate"), ("name", "nothing changed")];
            xml.create_element("testcase").with_attributes(names).write_empty()?;
        }
        for finding in &outcome.findings {
            let name = finding.method.replace(char::is_control, " ");
            let case = xml.create_element("testcase").with_attributes([("classname", "gin.gate"), ("name", &*name)]);
            let case = case.with_attributes(finding.path.as_deref().map(|path| ("file", path)));
            if finding.verdict > Verdict::Unmeasured {
                case.write_empty()?;
                continue;
            }
            case.write_inner_content(|xml| {
                let element = xml.create_element(if outcome.fails(finding) { "failure" } else { "skipped" });
                element
                    .with_attribute(("message", &*finding.note))
                    .write_text_content(BytesText::new(&finding.note))
                    .map(drop)
            })?;
        }
        Ok(())
    })?;
    Ok(xml.into_inner())
}

fn message(finding: &Finding) -> String {
    format!("{}: {}", finding.method, finding.note)
}
