//! A run that leaves no results, such as a server's.

use std::collections::BTreeMap;
use std::fs;

use tempfile::TempDir;

use super::layout::Layout;
use crate::extend::Extensions;
use crate::jobs::{self, Finished, Job, Output, Request, Run};
use crate::{Cancel, Host, IoContext, Result};

const PREFIX: &str = "serve-";

pub struct PassingRun<'a> {
    /// The one whose options it takes.
    pub job: Job,
    pub options: BTreeMap<String, String>,
    pub layout: Layout,
    pub extensions: &'a Extensions,
}

impl PassingRun<'_> {
    /// Describing the project may take a run of Maven, which a mistyped value should not wait for.
    pub fn check(&self) -> Result<()> {
        jobs::parse_options(self.job, &self.options, &self.layout.root, self.extensions).map(drop)
    }

    /// Each run has a temporary folder, so that several can work side by side.
    pub fn run(&self, host: &dyn Host, cancel: &Cancel, work: impl FnOnce(&Run) -> Result<()> + Send) -> Result<()> {
        let project = self.layout.clone().describe(host)?;
        let parent = project.build_directory.join("gin");
        // Clients often end a server by a signal, and its folder then stays.
        for entry in parent.read_dir().into_iter().flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with(PREFIX) && Output::is_abandoned(&entry.path()) {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        let folder = fs::create_dir_all(&parent).and_then(|()| TempDir::with_prefix_in(PREFIX, &parent));
        let (folder, mut options) = (folder.cannot("write to", &parent)?, self.options.clone());
        options.insert("output".into(), folder.path().to_string_lossy().into_owned());
        let work = |run: &Run| work(run).map(|()| Finished::default());
        jobs::run_with(Request { job: self.job, project, options }, self.extensions, host, cancel, work).map(drop)
    }
}
