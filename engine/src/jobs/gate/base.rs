//! Checks the merge base out and builds it as the working tree is built.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::changes::{Changes, Difference, differences};
use crate::evaluate::Workspace;
use crate::git::Repository;
use crate::profile::named_files;
use crate::project::Project;
use crate::run::Run;
use crate::{Error, IoContext, Progress, Result};

/// Sources and build scripts have names that end like this.
const BUILD_INPUTS: [&str; 7] = [".java", ".kt", ".groovy", ".scala", "pom.xml", ".gradle", ".gradle.kts"];

pub struct Base {
    pub commit: String,
    pub workspace: Workspace,
}

impl Base {
    pub fn build(run: &Run, revision: &str) -> Result<Base> {
        let repository = Repository::around(&run.project.root, "baseline")?;
        let commit = repository.merge_base(revision)?;
        run.host.info(&format!("Building the merge base with {revision}, {commit:.10}."));
        run.host.progress(&Progress { phase: "building the base", ..Progress::default() });
        let root = repository.check_out(&commit, &run.output.scratch().join("checkout"), run.cancel)?;
        let open = || {
            let mut project = run.host.describe(&root)?;
            // Another JDK would do other work in every method.
            for module in &mut project.modules {
                if let Some(ours) =
                    run.project.modules.iter().find(|ours| ours.name == module.name && ours.java != module.java)
                {
                    let [old, new] = [&module.java, &ours.java].map(|java| java.display());
                    run.host.warn(&format!("The base tests {} with {old}. Both sides run on {new}.", module.name));
                    module.java = ours.java.clone();
                }
            }
            Workspace::open(&project, &run.output.scratch().join("base"), run.host, run.cancel)
        };
        let workspace = open().map_err(|error| match error {
            Error::Input(why) => Error::Input(format!(
                "the base {commit:.10} cannot be built. Name a base that builds, or use `baseline`. The cause: {why}"
            )),
            other => other,
        })?;
        Ok(Base { commit, workspace })
    }

    /// Gives the working tree's project. If gin compiled the base itself, it is made to compile the working tree too,
    /// since the build's compiler options could give other bytecode.
    pub fn compiled_alike(&self, project: &Project) -> Project {
        let mut project = project.clone();
        if let ([ours], [theirs]) = (&mut project.modules[..], &self.workspace.project.modules[..])
            && theirs.main.classes.is_none()
            && !theirs.main.roots.is_empty()
        {
            (ours.main.classes, ours.test.classes) = (None, None);
        }
        project
    }

    /// Finds the files that differ between the sides and that tests may read by their path, which is any file in a
    /// folder with `test` in its name.
    pub fn changed_test_files(&self, head: &Workspace) -> BTreeMap<String, Difference> {
        let [old, new] = [&self.workspace, head].map(test_files);
        differences(&old, &new).map(|(path, difference)| (path.clone(), difference)).collect()
    }

    /// Opens a workspace with the base's main code and libraries, and the working tree's tests and their files.
    pub fn with_tests_of(&self, head: &Workspace, changes: &Changes, run: &Run) -> Result<Workspace> {
        let mut project = self.workspace.project.clone();
        let ours = test_files(head);
        for path in self.changed_test_files(head).keys() {
            replace(&project.root, path, ours.get(path).map(|file| &*file.0))?;
        }
        let mut moved = BTreeMap::new();
        for (ours, theirs) in changes.modules.iter().enumerate() {
            let &Some(theirs) = theirs else { continue };
            let (module, test) = (&head.project.modules[ours], &mut project.modules[theirs].test);
            moved.extend(test.classes.replace(head.test_classes(ours)).map(|old| (old, head.test_classes(ours))));
            test.other_outputs = module.test.other_outputs.iter().map(|folder| head.snapshot_of(folder)).collect();
            // The working tree's jars go last, so that they add what new tests need and displace nothing.
            let jars = module.test.classpath.iter().filter(|entry| entry.is_file() && !test.classpath.contains(entry));
            test.classpath.extend(jars.cloned().collect_vec());
        }
        for (index, module) in project.modules.iter_mut().enumerate() {
            module.main.classes.get_or_insert_with(|| self.workspace.main_classes(index));
            for entry in &mut module.test.classpath {
                *entry = moved.get(entry).unwrap_or(entry).clone();
            }
        }
        Workspace::open(&project, &run.output.scratch().join("mixed"), run.host, run.cancel)
    }
}

/// Files are equal if their bytes are, but for line ends, which a checkout may convert.
struct Content(PathBuf);

impl PartialEq for Content {
    fn eq(&self, other: &Content) -> bool {
        let [one, other] = [self, other].map(|file| fs::read(&file.0).unwrap_or_default());
        let is_kept = |byte: &&u8| **byte != b'\r';
        one == other || one.iter().filter(is_kept).eq(other.iter().filter(is_kept))
    }
}

/// Lists the files that tests may read, by their paths from the root. Sources and build output are left out, since they
/// are compared as bytecode.
fn test_files(workspace: &Workspace) -> BTreeMap<String, Content> {
    let outputs = workspace.project.modules.iter().map(|module| workspace.snapshot_of(&module.build_directory));
    let is_for_tests = |path: &str| {
        let folder = path.rsplit_once('/').unwrap_or_default().0.to_lowercase();
        let below_sources = folder.rsplit("src/").next().unwrap_or_default();
        below_sources.contains("test")
            && !below_sources.starts_with("main/")
            && !BUILD_INPUTS.iter().any(|end| path.ends_with(end))
    };
    named_files(&workspace.snapshot_of(&workspace.project.root), &outputs.collect_vec())
        .filter(|(path, _)| is_for_tests(path))
        .map(|(path, file)| (path, Content(file)))
        .collect()
}

/// Replaces or removes a file of the checkout. It never writes through a link that leaves the checkout.
fn replace(root: &Path, path: &str, with: Option<&Path>) -> Result<()> {
    let file = root.join(path);
    let folder = file.parent().expect("it lies below");
    let existing = folder.ancestors().find_map(|folder| fs::canonicalize(folder).ok()).unwrap_or_default();
    if !existing.starts_with(fs::canonicalize(root).cannot("find", root)?) {
        return Ok(());
    }
    let _ = fs::remove_file(&file);
    let copy = |original| fs::create_dir_all(folder).and_then(|()| fs::copy(original, &file)).map(drop);
    with.map_or(Ok(()), copy).cannot("write", &file)
}
