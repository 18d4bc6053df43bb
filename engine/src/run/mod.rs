//! One run of a job: its options, its host and its folder of results.

mod origin;
mod output;

pub use origin::Origin;
pub use output::{Growing, Output, PAGE, RESULT, SEARCH_FRONT, SEARCH_STEPS};

use crate::evaluate::{Settings, Workspace};
use crate::extend::Extensions;
use crate::options::{Job, Options, Shard};
use crate::project::Project;
use crate::session::Session;
use crate::{Cancel, Host, Result};

/// A job that ran to its end.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Finished {
    /// Why a gate or an analysed patch failed.
    pub failed: Option<String>,
}

/// All that a job works with.
pub struct Run<'a> {
    pub project: Project,
    pub options: Options,
    pub host: &'a dyn Host,
    pub cancel: &'a Cancel,
    pub output: Output,
    pub(crate) job: Job,
    pub(crate) extensions: &'a Extensions,
}

impl Run<'_> {
    /// Takes a snapshot of the project, and starts its compilers.
    pub(crate) fn session(&self) -> Result<Session<'_>> {
        let workspace = Workspace::open(&self.project, self.output.scratch(), self.host, self.cancel)?;
        Session::new(workspace, &self.options, self.host)
    }

    pub(crate) fn settings(&self) -> Settings {
        Settings::of(&self.options)
    }

    pub(crate) fn shard(&self) -> Shard {
        self.options.shard.unwrap_or(Shard::WHOLE)
    }
}
