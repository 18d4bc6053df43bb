//! The command's side of a run: messages on stdout, warnings and progress on stderr.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use crate::project::Project;
use crate::{Artifact, Host, Level, Progress, Result, Throttle};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::layout::Layout;
use super::maven::Repository;

const BAR_STEPS: u64 = 1000;

pub struct Console {
    verbose: bool,
    /// This is false where stdout carries a protocol, and messages go to stderr.
    pub has_stdout: bool,
    /// The bar is hidden unless stderr is a terminal.
    bar: ProgressBar,
    throttle: Throttle,
    repository: Repository,
    layout: Layout,
}

impl Console {
    pub fn new(verbose: bool, layout: Layout) -> Console {
        let style = ProgressStyle::with_template("{bar:24} {wide_msg}").expect("the template is valid");
        let bar = ProgressBar::new(BAR_STEPS).with_style(style).with_finish(ProgressFinish::AndClear);
        Console {
            verbose,
            has_stdout: true,
            bar,
            throttle: Throttle::default(),
            repository: Repository::default(),
            layout,
        }
    }
}

// Failed writes are ignored: a reader that has gone, such as `head`, is no reason to lose the results.
impl Host for Console {
    fn log(&self, level: Level, message: &str) {
        let _ = self.bar.suspend(|| match level {
            Level::Info if self.has_stdout => writeln!(io::stdout(), "{message}"),
            Level::Warn => writeln!(io::stderr(), "warning: {message}"),
            Level::Debug if !self.verbose => Ok(()),
            _ => writeln!(io::stderr(), "{message}"),
        });
    }

    fn progress(&self, progress: &Progress) {
        if !self.bar.is_hidden() {
            self.bar.set_position((progress.fraction * BAR_STEPS as f64) as u64);
            self.bar.set_message(progress.to_string());
        } else if self.throttle.admits(progress, Instant::now()) {
            let _ = writeln!(io::stderr(), "{progress}");
        }
    }

    fn resolve(&self, artifact: &Artifact) -> Result<PathBuf> {
        self.repository.resolve(artifact)
    }

    fn resolve_with_dependencies(&self, artifacts: &[Artifact]) -> Result<Vec<PathBuf>> {
        super::maven::resolve_tool(artifacts, self.layout.maven_home.as_deref(), self)
    }

    fn describe(&self, root: &Path) -> Result<Project> {
        self.layout.moved_to(root)?.describe(self)
    }
}
