//! Other revisions of a workspace, made without running the build.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use regex::bytes::Regex;
use walkdir::WalkDir;

use super::mirror::replace;
use super::workspace::{class_file, class_names, files_below, slashed, top_level};
use super::{Diagnostic, Workspace, write_classes};
use crate::Result;
use crate::edit::{FileChange, Files, Variant};
use crate::source::SourceFile;

/// Files that are edited, added and deleted, in any modules.
#[derive(Clone, Debug, Default)]
pub struct ChangeSet {
    /// The main Java sources.
    pub variant: Variant,
    pub others: Files,
}

impl From<Variant> for ChangeSet {
    fn from(variant: Variant) -> ChangeSet {
        ChangeSet { variant, others: Files::new() }
    }
}

impl Workspace {
    /// The changes that give some files a new content.
    pub fn change_set(&self, files: Files) -> Result<ChangeSet> {
        let mut changes = ChangeSet::default();
        for (path, bytes) in files.into_iter().filter(|(path, bytes)| *bytes != self.read(path)) {
            let Some(module) = self.module_of(&path).filter(|_| self.is_compiled(&path)) else {
                changes.others.insert(path, bytes);
                continue;
            };
            let encoding = self.project.modules[module].main.encoding.as_deref();
            let new = SourceFile::decode(path.clone(), &bytes.unwrap_or_default(), encoding)?;
            changes.variant.changes.push(FileChange::to(&self.source(module, &path)?, new.text()));
        }
        Ok(changes)
    }

    /// What the user has done to sources and resources since the snapshot was taken.
    pub fn working_changes(&self) -> Files {
        let modules = || self.project.modules.iter();
        let is_generated = |root: &PathBuf| modules().any(|module| root.starts_with(&module.build_directory));
        let roots = modules().flat_map(|it| it.main.roots.iter().chain(&it.test.roots)).filter(|it| !is_generated(it));
        let folders = roots.flat_map(|root| [root.clone(), resources_beside(root)]).collect_vec();
        let paths_in = |root: PathBuf| {
            let inside = folders.iter().filter_map(|folder| folder.strip_prefix(&self.project.root).ok());
            let files =
                inside.flat_map(|folder| WalkDir::new(root.join(folder))).flatten().filter(|it| it.path().is_file());
            files.filter_map(|file| Some(slashed(file.path().strip_prefix(&root).ok()?))).collect_vec()
        };
        let paths = [self.project.root.clone(), self.snapshot_of(&self.project.root)].into_iter().flat_map(paths_in);
        let files = paths.unique().map(|path| (path.clone(), fs::read(self.project.root.join(path)).ok()));
        files.filter(|(path, bytes)| *bytes != self.read(path)).collect()
    }

    /// Adds, unchanged, every source and test that may have been compiled against a changed one.
    pub fn with_dependents(&self, changes: &ChangeSet) -> Result<ChangeSet> {
        let (changed, mut all) = (self.modules_of(&changes.variant), changes.clone());
        let is_affected = |module| changed.iter().any(|&other| self.sees(module, other));
        for (module, path) in self.source_paths() {
            if is_affected(module) && self.is_compiled(&path) && !changes.variant.paths().contains(&path.as_str()) {
                all.variant.changes.push(FileChange::unchanged(&self.source(module, &path)?));
            }
        }
        for path in (0..self.project.modules.len()).filter(|&it| is_affected(it)).flat_map(|it| self.test_paths(it)) {
            all.others.entry(path).or_insert_with_key(|path| self.read(path));
        }
        Ok(all)
    }

    /// Adds, unchanged, the test sources that name a changed one, be it through others.
    pub fn with_dependent_tests(&self, mut files: Files) -> Files {
        let simple_name = |path: &String| Some(self.test_class(path)?.rsplit('.').next()?.to_owned());
        let mut names = files.keys().filter_map(simple_name).collect_vec();
        let paths = (0..self.project.modules.len()).filter(|_| !names.is_empty()).flat_map(|it| self.test_paths(it));
        let rest = paths.filter(|path| !files.contains_key(path)).filter_map(|path| Some((self.read(&path)?, path)));
        let mut rest = rest.collect_vec();
        while let Some(name) = names.pop() {
            let word = Regex::new(&format!(r"(?-u:\b){}(?-u:\b)", regex::escape(&name))).expect("the name is escaped");
            for (bytes, path) in rest.extract_if(.., |(bytes, _)| word.is_match(bytes)) {
                names.extend(simple_name(&path));
                files.insert(path, Some(bytes));
            }
        }
        files
    }

    /// The sources of a variant whose classes are not the same in `revised`, which was made with that variant.
    pub fn altered_in(&self, revised: &Workspace, variant: &Variant) -> Result<Vec<String>> {
        let folders = self.modules_of(variant).into_iter().map(|module| revised.main_classes(module)).collect_vec();
        let mut paths = Vec::new();
        for (class, bytes) in &self.originals(variant)? {
            if folders.iter().any(|folder| fs::read(class_file(folder, class)).is_ok_and(|new| *new == *bytes.0)) {
                continue;
            }
            let own = format!("/{}.java", top_level(class).replace('.', "/"));
            let name = top_level(class).rsplit('.').next().unwrap_or_default();
            let files = || variant.changes.iter().map(|change| &change.file);
            let mut found = files().filter(|file| file.path().ends_with(&own)).collect_vec();
            // A class that is not public may lie in any file.
            if found.is_empty() {
                found.extend(files().filter(|file| file.text().contains(name)));
            }
            paths.extend(found.into_iter().map(|file| file.path().to_owned()));
        }
        Ok(paths.into_iter().unique().collect())
    }

    /// Whether the variant's modules have no main classes but its files'. Other languages and generators make more.
    pub fn is_all_in(&self, variant: &Variant) -> Result<bool> {
        let known = self.originals(variant)?;
        let folders = self.modules_of(variant).into_iter().flat_map(|module| self.main_outputs(module));
        Ok(folders.flat_map(|it| class_names(&it)).all(|name| name.ends_with("-info") || known.contains_key(&name)))
    }

    pub fn test_paths(&self, module: usize) -> Vec<String> {
        let (root, folders) = (self.snapshot_of(&self.project.root), &self.project.modules[module].test.roots);
        let files = folders.iter().flat_map(|folder| files_below(&self.snapshot_of(folder), "java"));
        files.filter_map(|file| Some(slashed(file.strip_prefix(&root).ok()?))).collect()
    }

    /// A copy with some changes, whose sources and tests are compiled anew. A test that does not compile is left out,
    /// and named in `broken_tests`.
    pub fn revised(&self, changes: &ChangeSet) -> Result<Result<Workspace, Diagnostic>> {
        let mut revised = self.copy()?;
        let folder = &revised.snapshot.folder;
        revised.write_changes(changes, folder)?;
        for (class, module) in
            self.originals(&changes.variant)?.keys().cartesian_product(self.modules_of(&changes.variant))
        {
            replace(folder, &class_file(&revised.main_classes(module), class), None)?;
        }
        match revised.compile_modules(&changes.variant, |module| revised.javac(module))? {
            Ok(modules) => {
                modules.iter().try_for_each(|(&it, classes)| write_classes(classes, &revised.main_classes(it)))?
            }
            Err(problems) => return Ok(Err(problems[0].clone())),
        }
        let broken = (0..self.project.modules.len()).map(|module| revised.compile_tests(module, &changes.others));
        revised.broken_tests = broken.flatten_ok().try_collect()?;
        Ok(Ok(revised))
    }

    /// Writes the changed files to a copy of the snapshot, and resources also to where the build puts them.
    pub(super) fn write_changes(&self, ChangeSet { variant, others }: &ChangeSet, folder: &Path) -> Result<()> {
        let root = self.editable_root(folder)?;
        for change in &variant.changes {
            replace(folder, &root.join(change.file.path()), change.bytes().as_deref())?;
        }
        for (path, bytes) in others {
            for file in [root.join(path)].into_iter().chain(self.resource_output(path).map(|it| folder.join(it))) {
                replace(folder, &file, bytes.as_deref())?;
            }
        }
        Ok(())
    }

    /// Whether a test's source or resource may be newer than what the build has made of it.
    pub fn is_newer_than_output(&self, path: &str) -> bool {
        let class = |module| Some(class_file(&self.test_classes(module), &self.test_class_at(module, path)?));
        let resource = || Some(self.snapshot.folder.join(self.resource_output(path)?));
        let output = (0..self.project.modules.len()).find_map(class).or_else(resource);
        let time = |file: PathBuf| fs::metadata(file).and_then(|it| it.modified()).ok();
        let edited = time(self.snapshot_of(&self.project.root).join(path));
        output.zip(edited).is_some_and(|(output, edited)| time(output).is_none_or(|made| made <= edited))
    }

    pub fn is_main_resource(&self, path: &str) -> bool {
        let mut roots = self.project.modules.iter().flat_map(|module| &module.main.roots);
        roots.any(|root| self.project.root.join(path).starts_with(resources_beside(root)))
    }

    /// The place in the snapshot to which the build copies a resource.
    pub fn resource_output(&self, path: &str) -> Option<PathBuf> {
        let file = self.project.root.join(path);
        self.project.modules.iter().enumerate().find_map(|(index, module)| {
            let sets =
                [(&module.main, self.snapshot.main_outputs(index)), (&module.test, self.snapshot.test_outputs(index))];
            sets.into_iter().find_map(|(set, outputs)| {
                let name = set.roots.iter().find_map(|root| file.strip_prefix(resources_beside(root)).ok())?;
                // Gradle has a folder for resources, and Maven puts them among the classes.
                let output = outputs.iter().find(|it| it.parent().is_some_and(|it| it.ends_with("resources")));
                Some(output.unwrap_or(&outputs[0]).join(name))
            })
        })
    }

    /// The top-level class that a test source of any module declares.
    pub fn test_class(&self, path: &str) -> Option<String> {
        (0..self.project.modules.len()).find_map(|module| self.test_class_at(module, path))
    }

    pub fn has_compiled_test(&self, path: &str) -> bool {
        let has_class = |module| self.test_class_at(module, path).is_some_and(|it| self.has_test_class(module, &it));
        (0..self.project.modules.len()).any(has_class)
    }

    /// The top-level class that a test source of a module declares.
    pub fn test_class_at(&self, module: usize, path: &str) -> Option<String> {
        let (set, file) = (&self.project.modules[module].test, self.project.root.join(path));
        let name =
            set.roots.iter().find_map(|root| file.strip_prefix(root).ok()).filter(|_| !set.excluded.contains(&file));
        Some(slashed(name?).strip_suffix(".java").filter(|name| *name != "module-info")?.replace('/', "."))
    }

    /// Gives the first error in each file that had to be left out.
    fn compile_tests(&self, module: usize, files: &Files) -> Result<Vec<Diagnostic>> {
        let (set, output) = (&self.project.modules[module].test, self.test_classes(module));
        let (classes, mut sources, mut broken) = (class_names(&output), BTreeMap::new(), Vec::new());
        for (path, bytes) in files {
            let Some(name) = self.test_class_at(module, path) else { continue };
            for class in classes.iter().filter(|class| top_level(class) == name) {
                replace(&self.snapshot.folder, &class_file(&output, class), None)?;
            }
            let source =
                SourceFile::decode(path.clone(), bytes.as_deref().unwrap_or_default(), set.encoding.as_deref())?;
            sources.insert(path.clone(), source.text().to_owned());
        }
        let javac = self.javac_for(set, &[self.test_outputs(module), self.main_outputs(module)].concat()).lenient();
        while !sources.is_empty() {
            match self.compiler(module).compile(&javac, sources.clone())?.compiled() {
                Ok(classes) => return write_classes(&classes, &output).map(|()| broken),
                Err(problems) => {
                    let count = broken.len();
                    let mut is_left_out =
                        |it: &&Diagnostic| it.path.as_ref().is_some_and(|it| sources.remove(it).is_some());
                    broken.extend(problems.iter().filter(|it| is_left_out(it)).cloned());
                    if broken.len() == count {
                        return Ok([broken, problems].concat());
                    }
                }
            }
        }
        Ok(broken)
    }
}

/// Maven and Gradle both keep resources there, unless a build says otherwise.
fn resources_beside(sources: &Path) -> PathBuf {
    sources.with_file_name("resources")
}
