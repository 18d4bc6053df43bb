//! The change that the options name.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use itertools::Itertools;

use crate::change::Delta;
use crate::edit::Variant;
use crate::evaluate::Workspace;
use crate::git::Repository;
use crate::propose::patch_text::Sources;
use crate::run::Run;
use crate::source::MAX_FILE_BYTES;
use crate::{Error, IoContext, Result, table};

/// It is checked before any JVM starts.
pub enum Request<'a> {
    Patch { path: &'a Path, bytes: Vec<u8> },
    Since { repository: Repository, commit: String },
}

impl<'a> Request<'a> {
    pub fn of(run: &'a Run) -> Result<Request<'a>> {
        match (&run.options.patch, &run.options.base) {
            // A build may set `base` once, for the gate.
            (Some(path), _) => {
                let mut bytes = Vec::new();
                // One byte more than the limit is enough to be refused.
                let read = File::open(path).and_then(|it| it.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes));
                read.cannot("read", path)?;
                Ok(Request::Patch { path, bytes })
            }
            (None, base) => {
                let repository = Repository::around(&run.project.root, "patch")?;
                let commit = repository.merge_base(base.as_deref().unwrap_or("HEAD"))?;
                Ok(Request::Since { repository, commit })
            }
        }
    }

    pub fn read(self, workspace: &Workspace, run: &Run) -> Result<Delta> {
        match self {
            Request::Patch { path, bytes } => of_patch(workspace, path, &bytes, run),
            Request::Since { repository, commit } => {
                run.host.info(&format!("Comparing the working tree with {commit:.10}."));
                Delta::since(&repository, commit, run)
            }
        }
    }
}

fn of_patch(workspace: &Workspace, path: &Path, bytes: &[u8], run: &Run) -> Result<Delta> {
    let text = table::read_text(path).ok().map(|text| text.lines().filter(|it| !table::is_filler(it)).join("\n"));
    if let Some(text) = text.filter(|text| text.trim_start().starts_with('|') && !text.contains("\n@@")) {
        let changes = of_patch_text(workspace, &text)?.changes;
        let files = changes.iter().map(|change| (change.file.path().to_owned(), change.bytes())).collect();
        return Ok(Delta { files, ..Delta::default() });
    }
    let delta = Delta::of_diff(&run.project, &workspace.snapshot_of(&run.project.root), bytes)?;
    if delta.is_applied {
        run.host.info("The working tree has the patch already, so it is compared with what it was before.");
    }
    Ok(delta)
}

fn of_patch_text(workspace: &Workspace, text: &str) -> Result<Variant> {
    let (patch, Some(file)) = Sources::of(workspace).read(text)? else { return Ok(Variant::default()) };
    let (applied, name) = (patch.apply(&file), file.path());
    match applied.effective.iter().position(|effective| !effective) {
        Some(position) => Err(Error::Input(format!(
            "edit {} of the patch finds nothing to change in {name}. Check that the source is as it was.",
            position + 1
        ))),
        None => Ok(applied.variant),
    }
}
