//! The files that a diff or a commit tells apart from a tree.

use std::path::Path;

use itertools::Itertools;

use crate::Result;
use crate::edit::{Diff, Files, Tree};
use crate::git::{self, Repository};
use crate::project::Project;
use crate::run::Run;

/// The folders in which Gradle and gin keep their own files.
const TOOL_FOLDERS: [&str; 2] = [".gradle", ".gin"];

#[derive(Default)]
pub struct Delta {
    /// The changed files as they are on the side that the tree is not.
    pub files: Files,
    /// The tree has the change, so that `files` are the base's.
    pub is_applied: bool,
    /// Binary files, of which a diff gives only the names.
    pub opaque: Vec<String>,
    pub submodules: Vec<String>,
    /// Changed files above the build's root.
    pub outside: Vec<String>,
    /// The commit that the change starts from, unless it is a patch.
    pub base: Option<String>,
}

impl Delta {
    /// `root` is the project's root, or a copy of it.
    pub fn of_diff(project: &Project, root: &Path, bytes: &[u8]) -> Result<Delta> {
        let charset = |path: &str| {
            let mut sets = project.modules.iter().flat_map(|module| [&module.main, &module.test]);
            let path = project.root.join(path);
            sets.find(|set| set.roots.iter().any(|root| path.starts_with(root)))?.encoding.as_deref()
        };
        let tree = Tree { root, prefix: &git::prefix(&project.root), charset: &charset };
        let Diff { files, is_applied, opaque, outside } = Diff::read(bytes, &tree)?;
        let up = "../".repeat(tree.prefix.matches('/').count());
        let outside = outside.into_iter().map(|path| format!("{up}{path}")).collect();
        Ok(Delta { files, is_applied, opaque, outside, ..Delta::default() })
    }

    /// The paths at which the working tree differs from a commit, less those that tools have made.
    pub fn paths_since(repository: &Repository, commit: &str, run: &Run) -> Result<Vec<String>> {
        let project = &run.project;
        let outputs = project.modules.iter().flat_map(|it| [&it.main, &it.test]).flat_map(|set| &set.classes);
        let made = project.modules.iter().map(|module| &module.build_directory).chain([&project.build_directory]);
        let made = made.chain(outputs).chain(&run.options.output);
        let made = made.filter(|it| !project.root.starts_with(it)).collect_vec();
        // A project need not tell git to ignore what its tools write.
        let is_made = |path: &String| {
            made.iter().any(|folder| project.root.join(path).starts_with(folder))
                || path.split('/').any(|part| TOOL_FOLDERS.contains(&part))
        };
        Ok(repository.changed_files(commit)?.into_iter().filter(|path| !is_made(path)).collect())
    }

    /// What the working tree has that a commit lacks.
    pub fn since(repository: &Repository, commit: String, run: &Run) -> Result<Delta> {
        let paths = Delta::paths_since(repository, &commit, run)?.into_iter();
        // git names a submodule as if it were a file.
        let (submodules, paths): (Vec<_>, Vec<_>) = paths.partition(|path| run.project.root.join(path).is_dir());
        let files = repository.files_at(&commit, paths, run.cancel)?;
        let outside = repository.changed_files_above(&commit)?;
        Ok(Delta { files, is_applied: true, opaque: Vec::new(), submodules, outside, base: Some(commit) })
    }
}
