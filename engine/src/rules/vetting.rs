//! The user's own command or the build's formatter, run on a patched copy of the project.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;

use super::SLOT;
use super::formatting::{is_same_program, layout_of_patch};
use crate::edit::{FileChange, Variant};
use crate::evaluate::{Tuning, Workspace};
use crate::jvm::{Confined, run_tool, set_environment, shell, shell_list};
use crate::project::Build;
use crate::session::Session;
use crate::source::SourceFile;
use crate::{Error, IoContext, Result};

const TIME_LIMIT: Duration = Duration::from_secs(600);

pub struct Vetter<'a> {
    workspace: &'a Workspace,
    tool: Tool<'a>,
    /// The paths of the files that the command changes even without a patch.
    unformatted: HashSet<String>,
}

#[derive(Clone, Copy)]
enum Tool<'a> {
    Command(&'a str),
    Formatter(&'a Build),
}

/// A variant that the command accepts, with its formatting.
pub struct Vetted {
    pub variant: Variant,
    /// If not, no proof about the patch holds for this text.
    pub is_same_program: bool,
}

impl<'a> Vetter<'a> {
    /// Runs the command on the unpatched project. `files` are all that may later be patched.
    pub fn new(workspace: &'a Workspace, command: &'a str, files: &[Arc<SourceFile>]) -> Result<Vetter<'a>> {
        Vetter::try_out(workspace, Tool::Command(command), files)?.map_err(|failure| {
            Error::Input(format!(
                "`vetCommand` cannot judge a patch, because on a copy of the unpatched project it {failure}\n\
                 Correct the command, or fix or `exclude` the files that it complains of."
            ))
        })
    }

    /// The one that the options name, or else the build's formatter, if there is any file to vet.
    pub fn of<'f>(
        Session { workspace, options, host, .. }: &'a Session,
        files: impl Iterator<Item = &'f Arc<SourceFile>>,
    ) -> Result<Option<Vetter<'a>>> {
        let files = files.unique_by(|file| file.path()).cloned().collect_vec();
        let formatter = workspace.project.build.as_ref().filter(|build| !build.formatting.is_empty());
        match (&options.vet_command, formatter) {
            _ if files.is_empty() => Ok(None),
            (Some(command), _) => Vetter::new(workspace, command, &files).map(Some),
            (None, Some(build)) => {
                let warn = |failure: &String| {
                    host.warn(&format!("Patches stay unformatted, since in a copy the build's formatter {failure}"))
                };
                Ok(Vetter::try_out(workspace, Tool::Formatter(build), &files)?.inspect_err(warn).ok())
            }
            (None, None) => Ok(None),
        }
    }

    fn try_out(workspace: &'a Workspace, tool: Tool<'a>, files: &[Arc<SourceFile>]) -> Result<Result<Self, String>> {
        let vetter = Vetter { workspace, tool, unformatted: HashSet::new() };
        Ok(vetter.run(&files.iter().map(FileChange::unchanged).collect_vec())?.map(|texts| {
            let changed = files.iter().zip(texts).filter(|(file, text)| file.text() != text);
            Vetter { unformatted: changed.map(|(file, _)| file.path().to_owned()).collect(), ..vetter }
        }))
    }

    /// The inner error says why the command refuses the variant, as a clause.
    pub fn vet(&self, variant: &Variant) -> Result<Result<Vetted, String>> {
        let name = if let Tool::Command(_) = self.tool { "`vetCommand`" } else { "the build's formatter" };
        let texts = match self.run(&variant.changes)? {
            Ok(texts) => texts,
            Err(failure) => return Ok(Err(format!("{name} {failure}"))),
        };
        let mut vetted = Vetted { variant: Variant::default(), is_same_program: true };
        for (change, mut text) in variant.changes.iter().zip(texts) {
            if self.unformatted.contains(change.file.path()) {
                text = layout_of_patch(change, &text);
            }
            let patched = change.text();
            vetted.is_same_program &= is_same_program(&patched, &text);
            vetted.variant.changes.push(if text == patched {
                change.clone()
            } else {
                FileChange::to(&change.file, &text)
            });
        }
        Ok(if vetted.variant.is_unchanged() { Err(format!("{name} undoes it")) } else { Ok(vetted) })
    }

    /// The texts that the command leaves, or what went wrong.
    fn run(&self, changes: &[FileChange]) -> Result<Result<Vec<String>, String>> {
        let launch = self.workspace.launch(0, SLOT, Tuning::Plain)?;
        let root = self.workspace.editable_root(&launch.folder)?;
        for change in changes {
            write_within(&root, change.file.path(), &change.file.encode(&change.text()))?;
        }
        let mut command = match self.tool {
            Tool::Command(line) => shell(line),
            Tool::Formatter(build) => Command::new(&build.program),
        };
        if let Tool::Formatter(Build { formatting, environment, .. }) = self.tool {
            set_environment(command.args(formatting), environment);
            // A link or an absolute path could lead it to the user's own files.
            launch.worker.confine(&mut command, environment, Confined::Writes, &launch.folder);
        } else {
            set_environment(&mut command, &launch.environment);
        }
        command.current_dir(&root).env("GIN_FILES", shell_list(changes.iter().map(|change| change.file.path())));
        // The copy may lie in the user's repository, which git must not find.
        command.env("GIT_CEILING_DIRECTORIES", &launch.folder);
        for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
            command.env_remove(name);
        }
        if let Some(failure) = run_tool(command, TIME_LIMIT, &self.workspace.cancel)?.failure() {
            return Ok(Err(failure));
        }
        let read = |FileChange { file, .. }: &FileChange| {
            let text = fs::read(root.join(file.path())).ok().and_then(|bytes| {
                let bom = file.encode("");
                file.decode_part(bytes.strip_prefix(&bom[..]).unwrap_or(&bytes))
            });
            text.ok_or_else(|| format!("removes {}, or changes its encoding", file.path()))
        };
        Ok(changes.iter().map(read).collect())
    }
}

fn write_within(root: &Path, path: &str, bytes: &[u8]) -> Result<()> {
    let file = root.join(path);
    let real = |path: &Path| dunce::canonicalize(path).cannot("find", path);
    if !real(&file)?.starts_with(real(root)?) {
        return Err(Error::Input(format!(
            "{path} lies behind links that leave the project, so it cannot be formatted in a copy. `exclude` it."
        )));
    }
    // Removed first, since it may be read-only.
    fs::remove_file(&file).and_then(|()| fs::write(&file, bytes)).cannot("write", &file)
}
