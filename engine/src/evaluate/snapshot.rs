//! The project as it stood when the run began.

use std::fs;
use std::path::{Path, PathBuf};

use super::mirror;
use crate::project::{Module, Project, SourceSet};
use crate::{Error, IoContext, Result};

const VERSION_CONTROL: [&str; 5] = [".git", ".hg", ".svn", ".jj", ".gradle"];

/// A copy of the project, less version control and build output but with its classes. Workers copy it in turn, so
/// places in it are relative paths.
pub struct Snapshot {
    pub folder: PathBuf,
    root: PathBuf,
    /// Each module's main and test classes.
    classes: Vec<[ClassFolder; 2]>,
}

struct ClassFolder {
    original: Option<PathBuf>,
    place: PathBuf,
}

impl Snapshot {
    pub fn take(project: &Project, scratch: &Path) -> Result<Snapshot> {
        let mut snapshot = Snapshot { folder: scratch.join("snapshot"), root: project.root.clone(), classes: vec![] };
        let outputs: Vec<&Path> = (project.modules.iter().map(|module| &*module.build_directory))
            .chain([&*project.build_directory, scratch])
            .collect();
        mirror::copy(&project.root, &snapshot.folder.join(snapshot.root_place()), |path| {
            outputs.contains(&path) || VERSION_CONTROL.iter().any(|name| path.ends_with(name))
        })?;
        for (index, module) in project.modules.iter().enumerate() {
            let folders = [
                snapshot.copy_classes(&module.main, format!("classes/{index}/classes"))?,
                snapshot.copy_classes(&module.test, format!("classes/{index}/test-classes"))?,
            ];
            snapshot.classes.push(folders);
            snapshot.copy_surroundings(module, &outputs)?;
        }
        Ok(snapshot)
    }

    pub fn main_classes(&self, module: usize) -> &Path {
        &self.classes[module][0].place
    }

    pub fn test_classes(&self, module: usize) -> &Path {
        &self.classes[module][1].place
    }

    /// The module whose main classes a class path entry is.
    pub fn module_of(&self, entry: &Path) -> Option<usize> {
        self.classes.iter().position(|[main, _]| main.original.as_deref() == Some(entry))
    }

    /// The test classes that a class path entry is.
    pub fn test_classes_at(&self, entry: &Path) -> Option<&Path> {
        self.classes.iter().find(|[_, test]| test.original.as_deref() == Some(entry)).map(|[_, test]| &*test.place)
    }

    /// The place of a path below the project's root.
    pub fn place(&self, path: &Path) -> Option<PathBuf> {
        path.strip_prefix(&self.root).ok().map(|relative| self.root_place().join(relative))
    }

    /// Where a copy of the snapshot has `path`. What was not copied, such as a library, stays where it is.
    pub fn locate(&self, path: &Path, copy: &Path) -> PathBuf {
        let class_folder = self.classes.iter().flatten().find(|folder| folder.original.as_deref() == Some(path));
        match class_folder.map(|folder| folder.place.clone()).or_else(|| self.place(path)) {
            Some(place) if self.folder.join(&place).exists() || !path.exists() => copy.join(place),
            _ => path.to_owned(),
        }
    }

    /// Points an argument or a property that ends in a path of the project at a copy.
    pub fn redirect(&self, text: &str, copy: &Path) -> String {
        match self.root.parent().and(text.find(&*self.root.to_string_lossy())) {
            Some(start) if !text[start..].contains(['=', ',', ';']) && !text.contains("agent") => {
                let located = self.locate(Path::new(&text[start..]), copy);
                format!("{}{}", &text[..start], located.components().as_path().display())
            }
            _ => text.to_owned(),
        }
    }

    /// Tests may look at the name of their folder, so it is kept.
    fn root_place(&self) -> PathBuf {
        Path::new("project").join(self.root.file_name().unwrap_or_default())
    }

    fn copy_classes(&self, set: &SourceSet, elsewhere: String) -> Result<ClassFolder> {
        let place = set.classes.as_deref().and_then(|classes| self.place(classes)).unwrap_or(elsewhere.into());
        let copy = self.folder.join(&place);
        fs::create_dir_all(&copy).cannot("create", &copy)?;
        if let Some(classes) = &set.classes {
            mirror::copy(classes, &copy, |_| false)?;
        }
        Ok(ClassFolder { original: set.classes.clone(), place })
    }

    /// Tests expect their working folder and the build folder to exist.
    fn copy_surroundings(&self, module: &Module, outputs: &[&Path]) -> Result<()> {
        let working = &module.test_run.working_directory;
        let Some(place) = self.place(working) else {
            return Err(Error::Input(format!(
                "the tests of {} run in {}, outside the build's root {}. Run from a folder that holds both.",
                module.name,
                working.display(),
                self.root.display()
            )));
        };
        for place in [Some(place), self.place(&module.build_directory)].into_iter().flatten() {
            let folder = self.folder.join(place);
            fs::create_dir_all(&folder).cannot("create", &folder)?;
        }
        // Sources that a link leads to would otherwise change under the run.
        for root in module.main.roots.iter().filter(|root| !outputs.iter().any(|output| root.starts_with(output))) {
            if let Some(copy) = self.place(root).map(|place| self.folder.join(place))
                && copy.is_symlink()
            {
                fs::remove_file(&copy).cannot("remove", &copy)?;
                mirror::copy(root, &copy, |_| false)?;
            }
        }
        Ok(())
    }
}
