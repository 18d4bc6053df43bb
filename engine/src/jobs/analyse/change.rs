//! The change to analyse: a patch, or what the working tree has that a commit lacks.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use itertools::Itertools;

use super::kind::{Kind, is_build_file};
use crate::edit::{Diff, Files, Tree, Variant};
use crate::evaluate::Workspace;
use crate::git::{self, Repository};
use crate::propose::patch_text::Sources;
use crate::run::Run;
use crate::source::MAX_FILE_BYTES;
use crate::{Error, Host, IoContext, Result, table};

/// The folders in which Gradle and gin keep their own files.
const TOOL_FOLDERS: [&str; 2] = [".gradle", ".gin"];

/// What the options ask for. It is checked before any JVM starts.
pub enum Request<'a> {
    Patch { path: &'a Path, bytes: Vec<u8> },
    Since { repository: Repository, commit: String },
}

#[derive(Default)]
pub struct Change {
    /// The changed files as they are on the side that the working tree is not.
    pub files: Files,
    /// The working tree has the change, so that `files` are the base's.
    pub is_applied: bool,
    /// Every changed path, also those whose content on the other side is unknown.
    pub kinds: BTreeMap<String, Kind>,
    /// The commit that the change starts from, unless it is a patch.
    pub base: Option<String>,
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

    pub fn read(self, workspace: &Workspace, run: &Run) -> Result<Change> {
        match self {
            Request::Patch { path, bytes } => of_patch(workspace, path, &bytes, run.host),
            Request::Since { repository, commit } => since(workspace, &repository, commit, run),
        }
    }
}

impl Change {
    fn new(workspace: &Workspace, mut files: Files, is_applied: bool) -> Change {
        files.retain(|path, bytes| *bytes != workspace.read(path));
        let kind = |path: &str, other: &Option<Vec<u8>>| Kind::of(workspace, path, other.as_deref());
        let kinds = files.iter().map(|(path, other)| (path.clone(), kind(path, other))).collect();
        Change { files, is_applied, kinds, base: None }
    }

    /// Of the files outside the build's root, only those of a parent build count.
    fn add_outside(&mut self, paths: impl IntoIterator<Item = String>) {
        self.kinds.extend(paths.into_iter().filter(|path| is_build_file(path)).map(|path| (path, Kind::Setting)));
    }

    pub fn paths(&self, kinds: &[Kind]) -> impl Iterator<Item = &String> {
        self.kinds.iter().filter(|(_, kind)| kinds.contains(kind)).map(|(path, _)| path)
    }

    pub fn has(&self, kind: Kind) -> bool {
        self.kinds.values().contains(&kind)
    }

    /// Why the change cannot pass, whatever its Java code does. There is a clause for each kind of file.
    pub fn obstacles(&self) -> impl Iterator<Item = String> {
        let by_kind = self.kinds.iter().map(|(path, &kind)| (kind, path.as_str())).into_group_map();
        by_kind.into_iter().sorted().filter_map(|(kind, paths)| kind.obstacle(&paths))
    }
}

fn since(workspace: &Workspace, repository: &Repository, commit: String, run: &Run) -> Result<Change> {
    run.host.info(&format!("Comparing the working tree with {commit:.10}."));
    let project = &workspace.project;
    let outputs = project.modules.iter().flat_map(|module| [&module.main, &module.test]).flat_map(|set| &set.classes);
    let made = project.modules.iter().map(|module| &module.build_directory).chain([&project.build_directory]);
    let made = made.chain(outputs).chain(&run.options.output).filter(|it| !project.root.starts_with(it)).collect_vec();
    // A project need not tell git to ignore what its tools write.
    let is_made = |path: &String| {
        made.iter().any(|folder| project.root.join(path).starts_with(folder))
            || path.split('/').any(|part| TOOL_FOLDERS.contains(&part))
    };
    let paths = repository.changed_files(&commit)?.into_iter().filter(|path| !is_made(path));
    // git names a submodule as if it were a file.
    let (folders, paths): (Vec<_>, Vec<_>) = paths.partition(|path| project.root.join(path).is_dir());
    let mut change = Change::new(workspace, repository.files_at(&commit, paths, run.cancel)?, true);
    change.kinds.extend(folders.into_iter().map(|path| (path, Kind::Unknown)));
    change.add_outside(repository.changed_files_above(&commit)?);
    Ok(Change { base: Some(commit), ..change })
}

fn of_patch(workspace: &Workspace, path: &Path, bytes: &[u8], host: &dyn Host) -> Result<Change> {
    let text = table::read_text(path).ok().map(|text| text.lines().filter(|it| !table::is_filler(it)).join("\n"));
    if let Some(text) = text.filter(|text| text.trim_start().starts_with('|') && !text.contains("\n@@")) {
        let changes = of_patch_text(workspace, &text)?.changes;
        let files = changes.iter().map(|change| (change.file.path().to_owned(), change.bytes()));
        return Ok(Change::new(workspace, files.collect(), false));
    }
    let project = &workspace.project;
    let charset = |path: &str| {
        let mut sets = project.modules.iter().flat_map(|module| [&module.main, &module.test]);
        sets.find(|set| set.roots.iter().any(|root| project.root.join(path).starts_with(root)))?.encoding.as_deref()
    };
    let tree =
        Tree { root: &workspace.snapshot_of(&project.root), prefix: &git::prefix(&project.root), charset: &charset };
    let Diff { files, is_applied, opaque, outside } = Diff::read(bytes, &tree)?;
    if is_applied {
        host.info("The working tree has the patch already, so it is compared with what it was before.");
    }
    let mut change = Change::new(workspace, files, is_applied);
    for path in opaque {
        let is_document = Kind::of(workspace, &path, None) == Kind::Document;
        change.kinds.insert(path, if is_document { Kind::Document } else { Kind::Unread });
    }
    let up = "../".repeat(tree.prefix.matches('/').count());
    change.add_outside(outside.into_iter().map(|path| format!("{up}{path}")));
    Ok(change)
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
