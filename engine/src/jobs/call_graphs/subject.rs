//! A program as the frameworks get it: one folder of classes, its libraries, and a driver that calls its entry points.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use itertools::{Itertools, chain};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use zip::ZipArchive;

use super::graph::ENTRY;
use super::program::{Member, PRIVATE, PUBLIC, Program, ReadProgram, SYNTHETIC};
use crate::evaluate::{TestClass, Workspace, write_classes};
use crate::jvm::{Classes, MethodRef, Request};
use crate::profile::named_files;
use crate::run::Run;
use crate::{Artifact, Error, IoContext, Result};

pub struct Subject {
    folder: TempDir,
    pub libraries: Vec<PathBuf>,
    pub program: Program,
}

impl Subject {
    /// Takes the classes of folders and jars. Unless they hold a driver, one is written that calls the chosen methods.
    pub fn new(
        workspace: &Workspace,
        (sources, libraries): (&[PathBuf], &[PathBuf]),
        is_entry: impl Fn(Member) -> bool,
    ) -> Result<Subject> {
        let folder = workspace.new_folder("program-")?;
        let classes = folder.path().join("classes");
        for source in sources.iter().rev() {
            copy_classes(source, &classes).cannot("read", source)?;
        }
        let read = || {
            let files = named_files(&classes, &[]).map(|(_, path)| path).collect();
            let classpath = chain([&classes], libraries).cloned().collect();
            workspace.compiler(0).call(&ReadProgram { files, classpath }).map(Program::of)
        };
        let mut program = read()?;
        if program.member(ENTRY).is_none() {
            let can_be_called = |it: &Member| match &*it.method.name {
                "<clinit>" => false,
                "<init>" => !it.class.is_abstract,
                _ => true,
            };
            let entries =
                program.members().filter(|&it| can_be_called(&it) && is_entry(it)).map(Entry::of).collect_vec();
            if entries.is_empty() {
                return Err(Error::Input("the program has no test and no public method to start from.".into()));
            }
            write_classes(&workspace.compiler(0).call(&WriteDriver { entries })?.classes, &classes)?;
            program = read()?;
        }
        Ok(Subject { folder, libraries: libraries.to_vec(), program })
    }

    /// Its entry points are the tests, with their constructors and set-ups, or without tests the public methods.
    pub fn of_project(workspace: &Workspace, tests: &[TestClass]) -> Result<Subject> {
        let modules = &workspace.project.modules;
        let own = (0..modules.len()).flat_map(|it| chain(workspace.main_outputs(it), workspace.test_outputs(it)));
        let libraries = modules.iter().flat_map(|it| chain(&it.main.classpath, &it.test.classpath));
        let libraries = libraries.filter(|it| it.is_file()).unique().cloned().collect_vec();
        let names: HashSet<&str> = tests.iter().map(|class| &*class.name).collect();
        let helpers: HashSet<String> = (0..modules.len()).flat_map(|it| workspace.test_class_names(it)).collect();
        let is_entry = |it: Member| match &*it.method.name {
            _ if tests.is_empty() => is_public(it),
            "<init>" => names.contains(&*it.class.name),
            name => {
                let is_test =
                    it.method.is_annotated || name.starts_with("test") || name == "setUp" || name == "tearDown";
                is_test && helpers.contains(&it.class.name) && !it.method.is(PRIVATE | SYNTHETIC)
            }
        };
        Subject::new(workspace, (&own.collect_vec(), &libraries), is_entry)
    }

    /// Takes coordinates, a jar or a folder of classes. Its entry points are its public methods.
    pub fn of_library(run: &Run, workspace: &Workspace, library: &str) -> Result<Subject> {
        let path = run.project.root.join(library);
        if path.exists() {
            return Subject::new(workspace, (&[path], &[]), is_public);
        }
        let artifact: Artifact = library.parse().map_err(|_| {
            Error::Input(format!("`library={library}` is neither a file nor of the form group:name:version."))
        })?;
        let jar = run.host.resolve(&artifact)?;
        let mut libraries = run.host.resolve_with_dependencies(&[artifact])?;
        libraries.retain(|it| it.file_name() != jar.file_name());
        Subject::new(workspace, (&[jar], &libraries), is_public)
    }

    pub fn classes(&self) -> PathBuf {
        self.folder.path().join("classes")
    }

    pub fn class_file(&self, class: &str) -> PathBuf {
        self.classes().join(class.replace('.', "/") + ".class")
    }
}

fn is_public(member: Member) -> bool {
    member.class.is_public && member.method.is(PUBLIC) && !member.method.is(SYNTHETIC)
}

/// Leaves out descriptors of modules and packages, and the versions of a class for later releases.
fn copy_classes(source: &Path, folder: &Path) -> io::Result<()> {
    let is_class = |name: &str| name.ends_with(".class") && !name.contains('-');
    let create = |name: &Path| {
        fs::create_dir_all(folder.join(name).with_file_name("")).and_then(|()| File::create(folder.join(name)))
    };
    if !source.is_file() {
        let mut files = named_files(source, &[]).filter(|(name, _)| is_class(name));
        return files
            .try_for_each(|(name, path)| io::copy(&mut File::open(path)?, &mut create(name.as_ref())?).map(drop));
    }
    let mut jar = ZipArchive::new(File::open(source)?)?;
    for index in 0..jar.len() {
        let mut entry = jar.by_index(index)?;
        if let Some(name) = entry.enclosed_name().filter(|it| is_class(&it.to_string_lossy())) {
            io::copy(&mut entry, &mut create(&name)?)?;
        }
    }
    Ok(())
}

#[derive(Serialize)]
struct WriteDriver {
    entries: Vec<Entry>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    method: MethodRef,
    access: u32,
    is_in_interface: bool,
}

impl Entry {
    fn of(Member { class, method }: Member) -> Entry {
        let (name, descriptor) = (method.name.clone(), method.descriptor.clone());
        let reference = MethodRef { class: class.name.clone(), name, descriptor };
        Entry { method: reference, access: method.access, is_in_interface: class.is_interface }
    }
}

#[derive(Deserialize)]
struct Driver {
    classes: Classes,
}

impl Request for WriteDriver {
    const OPERATION: &'static str = "graphs.WriteDriver";
    type Reply = Driver;
}
