//! A second run of the build tool, on another checkout. It runs from here, so that a cancel ends it and all it started.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use gin::jvm::{run_tool, set_environment};
use gin::project::Project;
use gin::{Cancel, Error, IoContext, Result};
use serde::Deserialize;

pub const DESCRIPTION: &str = ".gin-description.json";
const LIMIT: Duration = Duration::from_secs(3600);

#[derive(Deserialize)]
pub struct NestedBuild {
    program: String,
    arguments: Vec<String>,
    environment: BTreeMap<String, String>,
}

impl NestedBuild {
    pub fn run(self, root: &Path, description: &Path, cancel: &Cancel) -> Result<Project> {
        let json = self.answer(root, description, cancel)?;
        serde_json::from_slice(&json).map_err(|cause| Error::Fault(format!("bad description from the build: {cause}")))
    }

    /// What the build writes to a file, which is then removed: a description holds the environment, where secrets live.
    pub fn answer(self, root: &Path, file: &Path, cancel: &Cancel) -> Result<Vec<u8>> {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).current_dir(root);
        set_environment(&mut command, &self.environment);
        if let Some(failure) = run_tool(command, LIMIT, cancel)?.failure() {
            return Err(Error::Input(format!("{} {failure}", self.program)));
        }
        let answer = fs::read(file).cannot("read", file)?;
        fs::remove_file(file).cannot("remove", file).map(|()| answer)
    }
}
