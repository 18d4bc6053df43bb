//! Any shell command that writes SARIF.

use itertools::Itertools;

use super::{Attempt, Batch, sarif};
use crate::Result;
use crate::jvm::{set_environment, shell, shell_list};

pub fn run(line: &str, batch: &Batch) -> Result<Attempt> {
    let (project, sources, report) = (&batch.workspace.project, batch.path("sources"), batch.path("report.sarif"));
    let files = batch.programs.iter().enumerate().map(|(number, it)| Batch::source(number, it)).collect_vec();
    // Only the end of what a tool prints is kept, and a report is long.
    let mut command = shell(&format!("({line}) > ../printed"));
    set_environment(&mut command, &project.modules[batch.module()].test_run.environment);
    command.current_dir(&sources).env("GIN_SOURCES", &sources).env("GIN_SARIF", &report);
    command.env("GIN_FILES", shell_list(files.iter().map(String::as_str))).env("GIN_ROOT", &project.root);
    command.env("GIN_CLASSES", batch.path("classes"));
    command.env("GIN_CLASSPATH", batch.classpath());
    // Tools pass over what git ignores, and the batch lies in the build directory.
    command.env("GIT_CEILING_DIRECTORIES", batch.folder.path());
    batch.run(command, || sarif::read(&if report.exists() { report } else { batch.path("printed") }, batch.programs))
}
