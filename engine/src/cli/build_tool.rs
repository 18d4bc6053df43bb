//! What asking Maven and asking Gradle have in common.

use std::fs;
use std::path::Path;
use std::process::Command;

use itertools::Itertools;

use crate::jvm::output_of;
use crate::project::Project;
use crate::{Cancel, Error, IoContext, Result};

const SHOWN_LINES: usize = 30;

/// Runs a build tool to its end. If it fails, gives all that it printed.
pub fn failure_of(command: Command, tool: &str) -> Result<Option<String>> {
    let program = command.get_program().display().to_string();
    let output = output_of(command, &Cancel::default()).map_err(|cause| {
        Error::Input(format!("`{program}` did not start ({cause}). Install {tool}, or give `--classpath`."))
    })?;
    Ok((!output.status.success()).then(|| String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into()))
}

/// The start of a build's log, which holds its first error.
pub fn excerpt(log: &str) -> String {
    log.lines().filter(|line| !line.is_empty()).take(SHOWN_LINES).join("\n")
}

/// Reads the description that a plugin wrote.
pub fn read_answer(path: &Path) -> Result<Project> {
    serde_json::from_slice(&fs::read(path).cannot("read", path)?)
        .map_err(|cause| Error::Fault(format!("bad description from the build: {cause}")))
}
