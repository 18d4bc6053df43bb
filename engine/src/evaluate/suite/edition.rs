//! A variant's files, where the build would have them.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::edit::Variant;
use crate::evaluate::Workspace;
use crate::evaluate::mirror::replace;
use crate::evaluate::workspace::{class_file, class_names, top_level};
use crate::jvm::{Bytes, Classes};
use crate::{IoContext, Result};

/// In a copy of the project they take the place of the originals, so that tests which read sources or class files,
/// make a class loader or start a JVM see them too.
pub struct Edition<'a> {
    pub workspace: &'a Workspace,
    /// `None` for the original sources.
    pub variant: Option<&'a Variant>,
    /// Those of the changed files, from javac alone.
    pub classes: &'a Classes,
    /// Where the changed files lie.
    pub modules: &'a [usize],
}

impl Edition<'_> {
    /// `folder` is a copy of the snapshot. The classes of `other` go, as a patch may leave fewer.
    pub fn install(&self, other: &Classes, folder: &Path) -> Result<()> {
        self.write_sources(folder)?;
        for name in other.keys().filter(|name| !self.classes.contains_key(*name)) {
            replace(folder, &class_file(&self.home_of(name, folder), name), None)?;
        }
        let mut classes = self.classes.iter();
        classes.try_for_each(|(name, it)| replace(folder, &class_file(&self.home_of(name, folder), name), Some(&it.0)))
    }

    pub fn write_sources(&self, folder: &Path) -> Result<()> {
        self.workspace.write_changes(&self.variant.cloned().unwrap_or_default().into(), folder)
    }

    /// What a build has made of the changed files in a copy of the snapshot, with any classes that it added to theirs.
    pub fn built_in(&self, folder: &Path) -> Result<Classes> {
        let tops = self.classes.keys().map(|name| top_level(name)).unique().collect_vec();
        let mut built = Classes::new();
        for &module in self.modules {
            // A step after javac may have a folder of its own.
            for output in self.workspace.snapshot.main_outputs(module).iter().map(|place| folder.join(place)) {
                for name in class_names(&output).into_iter().filter(|name| tops.contains(&top_level(name))) {
                    let file = class_file(&output, &name);
                    built.insert(name, Bytes(fs::read(&file).cannot("read", &file)?.into()));
                }
            }
        }
        Ok(built)
    }

    fn home_of(&self, class: &str, folder: &Path) -> PathBuf {
        let holds = |module: &&usize| class_file(&self.workspace.main_classes(**module), top_level(class)).is_file();
        let source = top_level(class).replace('.', "/") + ".java";
        let added = || self.workspace.module_of(self.variant?.paths().iter().find(|path| path.ends_with(&source))?);
        let module = self.modules.iter().find(holds).copied().or_else(added).unwrap_or(self.modules[0]);
        folder.join(&self.workspace.snapshot.main_outputs(module)[0])
    }
}
