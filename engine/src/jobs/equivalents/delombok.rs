//! Lombok's own translation of a file into plain Java.

use std::path::PathBuf;
use std::time::Duration;
use std::{env, fs};

use itertools::Itertools;
use tempfile::TempDir;

use super::analyzers::java;
use super::program::Program;
use crate::evaluate::Workspace;
use crate::jvm::run_tool;
use crate::{Host, IoContext, Result};

const TIME_LIMIT: Duration = Duration::from_secs(600);

/// The project's own Lombok, from its class path or its processor path.
pub fn jar(workspace: &Workspace, module: usize) -> Option<PathBuf> {
    let javac = workspace.javac(module);
    let listed = javac.arguments.iter().flat_map(|it| env::split_paths(value_of(it)));
    listed.chain(javac.classpath.iter().cloned()).find(|jar| {
        let name = jar.file_name().unwrap_or_default().to_string_lossy();
        name == "lombok.jar" || name.strip_prefix("lombok-").is_some_and(|rest| rest.starts_with(char::is_numeric))
    })
}

/// What follows the `=` of a flag. A path may hold one too.
fn value_of(argument: &str) -> &str {
    argument.split_once('=').filter(|_| argument.starts_with('-')).map_or(argument, |(_, value)| value)
}

/// The text of each of a module's originals with its annotations processed. If Lombok fails, this warns and gives none.
pub fn run(workspace: &Workspace, jar: PathBuf, programs: &[&Program], host: &dyn Host) -> Result<Vec<Option<String>>> {
    let (index, root) = (programs[0].module, workspace.snapshot_of(&workspace.project.root));
    let module = &workspace.project.modules[index];
    let mut texts = vec![None; programs.len()];
    let mut pending = (0..programs.len()).collect_vec();
    while !pending.is_empty() {
        // It writes single files without their folders, so namesakes take turns.
        let turn = pending.iter().copied().unique_by(|&it| programs[it].file_name()).take(100).collect_vec();
        pending.retain(|position| !turn.contains(position));
        let output = TempDir::new_in(workspace.scratch()).cannot("write to", workspace.scratch())?;
        let mut command = java(module);
        command.arg("-jar").arg(&jar).args(["delombok", "--encoding"]);
        command.arg(module.main.encoding.as_deref().unwrap_or("UTF-8")).arg("--target").arg(output.path());
        command.arg("--classpath").arg(env::join_paths(workspace.javac(index).classpath).unwrap_or_default());
        command.args(turn.iter().map(|&position| root.join(&programs[position].path)));
        if let Some(failure) = run_tool(command, TIME_LIMIT, &workspace.cancel)?.failure() {
            host.warn(&format!("Skipped delombok, which {failure}"));
            return Ok(Vec::new());
        }
        for position in turn {
            let original = workspace.source(index, &programs[position].path)?;
            let bytes = fs::read(output.path().join(programs[position].file_name())).ok();
            texts[position] = bytes.and_then(|bytes| original.decode_part(&bytes)).filter(|it| it != original.text());
        }
    }
    Ok(texts)
}
