//! Reads Checkstyle's own XML. Its SARIF names messages and not checks, and older versions write none.

use std::fs;
use std::path::Path;

use serde::Deserialize;

use super::region::Region;
use super::{Attempt, number_in};
use crate::jobs::equivalents::program::Program;

const DEFAULT_TAB_WIDTH: usize = 8;
/// Checkstyle reports a crash with this message where its rules tell it not to halt.
const CRASH: &str = "Got an exception - ";

#[derive(Deserialize)]
struct Log {
    #[serde(default)]
    file: Vec<File>,
}

#[derive(Deserialize)]
struct File {
    #[serde(rename = "@name")]
    name: String,
    #[serde(default)]
    error: Vec<Violation>,
}

#[derive(Deserialize)]
struct Violation {
    #[serde(rename = "@line")]
    line: Option<usize>,
    #[serde(rename = "@column")]
    column: Option<usize>,
    #[serde(rename = "@message")]
    message: String,
    #[serde(rename = "@source")]
    source: String,
}

pub fn read(report: &Path, programs: &[&Program]) -> Attempt {
    let xml = fs::read_to_string(report).unwrap_or_default();
    let log: Log = quick_xml::de::from_str(&xml).map_err(|_| "writes no report")?;
    let mut analyses = vec![Ok(Vec::new()); programs.len()];
    for file in log.file {
        let Some(number) = number_in(&file.name).filter(|&number| number < programs.len()) else { continue };
        let warning = |Violation { line, column, message, source }| {
            if message.starts_with(CRASH) {
                return Err(format!("reports an error: {}", message.lines().next().unwrap_or_default()));
            }
            let check = source.rsplit('.').next().unwrap_or_default().trim_end_matches("Check").to_owned();
            let region = Region { start_line: line, start_column: column, ..Region::default() };
            Ok(region.warning(check, message, &programs[number].text, DEFAULT_TAB_WIDTH))
        };
        analyses[number] = file.error.into_iter().map(warning).collect();
    }
    Ok(analyses)
}
