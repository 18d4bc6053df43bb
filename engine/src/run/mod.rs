//! One run of a job: its options, its host and its folder of results.

mod origin;
mod output;

use std::fs;

pub use origin::Origin;
pub use output::{Growing, Output, PAGE, RESULT, SEARCH_FRONT, SEARCH_STEPS};

use crate::evaluate::{Settings, Workspace};
use crate::extend::Extensions;
use crate::options::{Job, Options, Shard};
use crate::project::{Module, Project, SourceSet};
use crate::session::Session;
use crate::{Cancel, Host, IoContext, Result};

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

    /// A workspace for small programs that are no part of the project, with its JDK. Their source root is `src`.
    pub(crate) fn side_workspace(
        &self,
        name: &str,
        files: impl Iterator<Item = (String, String)>,
    ) -> Result<Workspace> {
        let root = self.output.scratch().join(name);
        let sources = root.join("src");
        fs::create_dir_all(&sources).cannot("write to", &sources)?;
        for (file, text) in files.map(|(path, text)| (sources.join(path), text)) {
            fs::create_dir_all(file.with_file_name("")).and_then(|()| fs::write(&file, text)).cannot("write", &file)?;
        }
        let first = self.project.modules.first().cloned().unwrap_or_default();
        let mut module = Module {
            build_directory: root.join("target"),
            java: first.compiler_java.unwrap_or(first.java),
            main: SourceSet { roots: vec![sources], ..SourceSet::default() },
            ..Module::default()
        };
        (module.test_run.environment, module.test_run.working_directory) = (first.test_run.environment, root.clone());
        let project = Project { build_directory: root.join("target"), root, modules: vec![module], build: None };
        Workspace::open(&project, &project.build_directory.join("scratch"), self.host, self.cancel)
    }

    pub(crate) fn settings(&self) -> Settings {
        Settings::of(&self.options)
    }

    pub(crate) fn shard(&self) -> Shard {
        self.options.shard.unwrap_or(Shard::WHOLE)
    }
}
