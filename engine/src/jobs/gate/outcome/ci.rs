//! What CI services read: JUnit XML, benchmark figures, annotations and the job's summary.

use std::env;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use itertools::Itertools;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};

use super::Outcome;
use crate::jobs::gate::checkout::Repository;
use crate::jobs::gate::findings::{Finding, Verdict};
use crate::run::Run;
use crate::{Error, IoContext, Result};

pub fn write(outcome: &Outcome, summary: &str, run: &Run) -> Result<()> {
    // Services take paths from the top of the repository.
    let prefix = Repository::around(&run.project.root).map(|repository| repository.prefix).unwrap_or_default();
    let flagged = outcome.findings.iter().filter(|finding| finding.verdict <= Verdict::Unmeasured);
    let issues = flagged.clone().filter_map(|finding| issue(finding, outcome.fails(finding), &prefix)).collect();
    run.output.write("code-quality.json", format!("{:#}\n", Json::Array(issues)))?;
    run.output.write("benchmark.json", format!("{:#}\n", benchmarks(outcome)))?;
    run.output.write("junit.xml", junit(outcome).map_err(|cause| Error::Fault(cause.to_string()))?)?;

    if variable(run, "GITHUB_ACTIONS").is_some_and(|value| value == "true") {
        flagged.for_each(|finding| run.host.print(&annotation(finding, outcome.fails(finding), &prefix)));
    }
    if let Some(path) = variable(run, "GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) {
        let appended =
            File::options().append(true).create(true).open(&path).and_then(|mut it| write!(it, "\n{summary}"));
        // The verdict matters more than where it is shown.
        if let Err(error) = appended.cannot("write the job summary to", Path::new(&path)) {
            run.host.warn(&error.to_string());
        }
    }
    Ok(())
}

/// From the build's environment, since a daemon's own may be stale.
fn variable(run: &Run, name: &str) -> Option<String> {
    match run.project.modules.iter().map(|module| &module.test_run.environment).find(|all| !all.is_empty()) {
        Some(environment) => environment.get(name).cloned(),
        None => env::var(name).ok(),
    }
}

/// A workflow command of GitHub Actions.
fn annotation(finding: &Finding, fails: bool, prefix: &str) -> String {
    let escape = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let mut properties = Vec::new();
    if let Some(path) = &finding.path {
        properties.push(("file", format!("{prefix}{path}")));
        let lines = finding.lines.iter().flat_map(|lines| [("line", lines.start()), ("endLine", lines.end())]);
        properties.extend(lines.map(|(name, line)| (name, line.to_string())));
    }
    properties.push(("title", format!("Performance gate: {}", finding.verdict)));
    let property =
        |(name, value): &(&str, String)| format!("{name}={}", escape(value).replace(':', "%3A").replace(',', "%2C"));
    let level = if fails { "error" } else { "warning" };
    format!("::{level} {}::{}", properties.iter().map(property).join(","), escape(&message(finding)))
}

/// An entry of GitLab's Code Quality report, which it shows beside the line.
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

/// github-action-benchmark's `customSmallerIsBetter`, which refuses an empty list.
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

/// A case for each finding, or else one for the whole: some readers fail a report that has none.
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
