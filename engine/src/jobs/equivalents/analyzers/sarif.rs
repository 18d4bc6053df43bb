//! Reads SARIF 2.1.0.

use std::fs;
use std::path::Path;

use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value as Json;

use super::region::Region;
use super::{Attempt, number_in};
use crate::jobs::equivalents::program::Program;

/// Reads the warnings on each program. An error's text continues a sentence that starts with the tool's name.
pub fn read(report: &Path, programs: &[&Program]) -> Attempt {
    let bytes = fs::read(report).unwrap_or_default();
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    // What a tool prints may have other lines before and after the report.
    let starts = text.match_indices('{').map(|(at, _)| at).filter(|&at| at == 0 || text[..at].ends_with('\n'));
    let mut logs = starts.filter_map(|at| serde_json::Deserializer::from_str(&text[at..]).into_iter().next()?.ok());
    let log: Json = logs.find(|log: &Json| log["runs"].is_array()).ok_or("writes no SARIF")?;

    let mut analyses = vec![Ok(Vec::new()); programs.len()];
    for run in each(&log["runs"]) {
        for result in each(&run["results"]).filter(|result| is_warning(result)) {
            let Some(number) = program_of(run, result, programs) else { continue };
            let region = Region::deserialize(&result["locations"][0]["physicalLocation"]["region"]).unwrap_or_default();
            if let Ok(warnings) = &mut analyses[number] {
                warnings.push(region.warning(rule(run, result), message(result), &programs[number].text, 1));
            }
        }
        for invocation in each(&run["invocations"]) {
            let notes = each(&invocation["toolExecutionNotifications"]);
            let crashes = notes.filter(|note| note["level"] == "error" || !note["exception"].is_null()).collect_vec();
            let is_explained = !crashes.is_empty() || each(&invocation["toolConfigurationNotifications"]).count() > 0;
            if invocation["executionSuccessful"] == false && !is_explained {
                return Err("reports that its run failed".to_owned());
            }
            for crash in crashes {
                let exception = ["kind", "message"].map(|part| crash["exception"][part].as_str().unwrap_or_default());
                let failure = format!("reports an error: {}\n{}", message(crash), exception.join(" ").trim());
                let failure = failure.lines().take(12).join("\n");
                analyses[program_of(run, crash, programs).ok_or(&failure)?] = Err(failure.clone());
            }
        }
    }
    Ok(analyses)
}

fn each(list: &Json) -> impl Iterator<Item = &Json> {
    list.as_array().into_iter().flatten()
}

fn is_warning(result: &Json) -> bool {
    let is_suppressed = each(&result["suppressions"]).any(|it| it["status"].is_null() || it["status"] == "accepted");
    !is_suppressed && result["kind"] != "pass" && result["kind"] != "notApplicable"
}

fn program_of(run: &Json, item: &Json, programs: &[&Program]) -> Option<usize> {
    let artifact = &item["locations"][0]["physicalLocation"]["artifactLocation"];
    let listed = || run["artifacts"][artifact["index"].as_u64()? as usize]["location"]["uri"].as_str();
    let base = artifact["uriBaseId"].as_str().and_then(|id| run["originalUriBaseIds"][id]["uri"].as_str());
    let uri = [base, artifact["uri"].as_str().or_else(listed)].into_iter().flatten().join("");
    number_in(&uri).filter(|&number| number < programs.len()).or((programs.len() == 1).then_some(0))
}

fn rule(run: &Json, result: &Json) -> String {
    let index = result["ruleIndex"].as_u64().or(result["rule"]["index"].as_u64());
    let listed = || run["tool"]["driver"]["rules"][index? as usize]["id"].as_str();
    result["ruleId"].as_str().or(result["rule"]["id"].as_str()).or_else(listed).unwrap_or("unnamed").to_owned()
}

fn message(item: &Json) -> String {
    let arguments = each(&item["message"]["arguments"]).filter_map(Json::as_str).join(", ");
    let text = item["message"]["text"].as_str().unwrap_or_default().trim();
    if arguments.is_empty() { text.to_owned() } else { format!("{text} ({arguments})") }
}
