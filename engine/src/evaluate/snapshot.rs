//! The project as it stood when the run began.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};

use zip::ZipArchive;

use super::{build_inputs, mirror};
use crate::project::{Module, Project, SourceSet};
use crate::{Error, IoContext, Result};

/// Version control, and the copies that other runs work on.
const LEFT_OUT: [&str; 6] = [".git", ".hg", ".svn", ".jj", ".gradle", ".gin/scratch"];

/// A copy of the project, less version control and build output but with its classes. Workers copy it in turn, so
/// places in it are relative paths.
#[derive(Clone)]
pub struct Snapshot {
    pub folder: PathBuf,
    root: PathBuf,
    /// By module. The first of each are the Java classes.
    main_outputs: Vec<Vec<PathBuf>>,
    test_outputs: Vec<Vec<PathBuf>>,
    /// By the build's own folder.
    outputs: HashMap<PathBuf, Output>,
}

#[derive(Clone)]
struct Output {
    place: PathBuf,
    /// The module whose main code it holds; `None` for tests.
    module: Option<usize>,
}

impl Snapshot {
    pub fn take(project: &Project, scratch: &Path) -> Result<Snapshot> {
        let mut snapshot = Snapshot {
            folder: scratch.join("snapshot"),
            root: project.root.clone(),
            main_outputs: Vec::new(),
            test_outputs: Vec::new(),
            outputs: HashMap::new(),
        };
        let built: HashSet<&Path> = (project.modules.iter().map(|module| &*module.build_directory))
            .chain([&*project.build_directory, scratch])
            .collect();
        let skip = |path: &Path| built.contains(path) || LEFT_OUT.iter().any(|name| path.ends_with(name));
        mirror::copy(&project.root, &snapshot.folder.join(snapshot.root_place()), skip)?;
        for module in &project.modules {
            let outputs = [&module.main, &module.test].map(|set| set.classes.iter().chain(&set.other_outputs));
            let written =
                outputs.into_iter().flatten().chain([&module.build_directory, &module.test_run.working_directory]);
            written.chain(&module.main.roots).try_for_each(|path| snapshot.replace_links_to(path, skip))?;
        }
        for (index, module) in project.modules.iter().enumerate() {
            let main = snapshot.copy_outputs(&module.main, Some(index), &format!("classes/{index}/classes"))?;
            let test = snapshot.copy_outputs(&module.test, None, &format!("classes/{index}/test-classes"))?;
            snapshot.main_outputs.push(main);
            snapshot.test_outputs.push(test);
            snapshot.copy_surroundings(module, &built)?;
        }
        for jar in project.modules.iter().flat_map(|module| &module.test_run.scanned) {
            snapshot.unpack_tests(jar)?;
        }
        Ok(snapshot)
    }

    pub fn copy_to(&self, scratch: &Path) -> Result<Snapshot> {
        let copy = Snapshot { folder: scratch.join("snapshot"), ..self.clone() };
        mirror::copy(&self.folder, &copy.folder, |_| false).map(|()| copy)
    }

    pub fn main_outputs(&self, module: usize) -> &[PathBuf] {
        &self.main_outputs[module]
    }

    pub fn test_outputs(&self, module: usize) -> &[PathBuf] {
        &self.test_outputs[module]
    }

    /// The module whose main output a class path entry is.
    pub fn module_of(&self, entry: &Path) -> Option<usize> {
        self.outputs.get(entry)?.module
    }

    /// The place of the main output that a class path entry is.
    pub fn main_output_at(&self, entry: &Path) -> Option<&PathBuf> {
        self.outputs.get(entry).filter(|output| output.module.is_some()).map(|output| &output.place)
    }

    /// The place of the tests' output that a class path entry is.
    pub fn test_output_at(&self, entry: &Path) -> Option<&PathBuf> {
        self.outputs.get(entry).filter(|output| output.module.is_none()).map(|output| &output.place)
    }

    /// The place of a path below the project's root.
    pub fn place(&self, path: &Path) -> Option<PathBuf> {
        path.strip_prefix(&self.root).ok().map(|relative| self.root_place().join(relative))
    }

    /// Where a copy of the snapshot has `path`. What was not copied, such as a library, stays where it is.
    pub fn locate(&self, path: &Path, copy: &Path) -> PathBuf {
        match self.outputs.get(path).map(|output| output.place.clone()).or_else(|| self.place(path)) {
            Some(place) if self.folder.join(&place).exists() || !path.exists() => copy.join(place),
            _ => path.to_owned(),
        }
    }

    /// Points an argument or a property that ends in a path of the project at a copy.
    pub fn redirect(&self, text: &str, copy: &Path) -> String {
        let root = self.root.to_string_lossy();
        match self.root.parent().and(text.split_once(&*root)) {
            Some((before, after)) if !after.contains(['=', ',', ';']) && !before.contains("agent") => {
                let located = self.locate(Path::new(&text[before.len()..]), copy);
                format!("{before}{}", located.components().as_path().display())
            }
            _ => text.to_owned(),
        }
    }

    /// Tests may look at the name of their folder, so it is kept.
    fn root_place(&self) -> PathBuf {
        Path::new("project").join(self.root.file_name().unwrap_or_default())
    }

    /// Copies what the links on the way to a path lead to. The run would otherwise write to the user's own folders,
    /// and sources would change under it.
    fn replace_links_to(&self, path: &Path, skip: impl Fn(&Path) -> bool) -> Result<()> {
        let inside = fs::canonicalize(&self.folder).cannot("find", &self.folder)?;
        for step in path.ancestors().collect::<Vec<_>>().into_iter().rev() {
            let Some(copy) = self.place(step).map(|place| self.folder.join(place)) else { continue };
            let Ok(real) = fs::canonicalize(&copy) else { continue };
            let is_ours =
                copy.parent().and_then(|it| fs::canonicalize(it).ok()).is_some_and(|it| it.starts_with(&inside));
            if is_ours && copy.is_symlink() && real.is_dir() && (step == path || !real.starts_with(&inside)) {
                fs::remove_file(&copy).cannot("remove", &copy)?;
                mirror::copy(step, &copy, &skip)?;
            }
        }
        Ok(())
    }

    fn copy_outputs(&mut self, set: &SourceSet, module: Option<usize>, elsewhere: &str) -> Result<Vec<PathBuf>> {
        let mut places = vec![self.copy_output(set.classes.as_deref(), module, elsewhere.into())?];
        for (index, output) in set.other_outputs.iter().enumerate() {
            places.push(self.copy_output(Some(output), module, format!("{elsewhere}-{index}").into())?);
        }
        Ok(places)
    }

    fn copy_output(&mut self, original: Option<&Path>, module: Option<usize>, elsewhere: PathBuf) -> Result<PathBuf> {
        if let Some(shared) = original.and_then(|original| self.outputs.get(original)) {
            return Ok(shared.place.clone());
        }
        let place = original.and_then(|original| self.place(original)).unwrap_or(elsewhere);
        let copy = self.folder.join(&place);
        fs::create_dir_all(&copy).cannot("create", &copy)?;
        if let Some(original) = original {
            mirror::copy(original, &copy, |_| false)?;
            self.outputs.insert(original.to_owned(), Output { place: place.clone(), module });
        }
        Ok(place)
    }

    /// In a jar they would be a library, which sees the original classes and never a variant's.
    fn unpack_tests(&mut self, jar: &Path) -> Result<()> {
        if self.outputs.contains_key(jar) {
            return Ok(());
        }
        let place = PathBuf::from(format!("classes/scanned-{}", self.outputs.len()));
        let copy = self.folder.join(&place);
        if jar.is_dir() {
            mirror::copy(jar, &copy, |_| false)?;
        } else {
            let unpack = |file| Ok(ZipArchive::new(BufReader::new(file))?.extract(&copy)?);
            File::open(jar).and_then(unpack).cannot("unpack", jar)?;
        }
        self.outputs.insert(jar.to_owned(), Output { place, module: None });
        Ok(())
    }

    /// Tests expect their working folder and the build folder to exist.
    fn copy_surroundings(&self, module: &Module, built: &HashSet<&Path>) -> Result<()> {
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
        if let Some(place) = self.place(&module.build_directory).filter(|_| module.build_directory.is_dir()) {
            let inputs = build_inputs::named_by_tests(module);
            mirror::copy(&module.build_directory, &self.folder.join(place), |path| {
                built.contains(path) || !inputs.iter().any(|input| path.starts_with(input))
            })?;
        }
        Ok(())
    }
}

#[cfg(unix)]
#[test]
fn a_module_behind_a_link_is_copied_and_left_as_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let (root, shared) = (folder.path().join("root"), folder.path().join("shared"));
    for path in [root.clone(), shared.join("src/main"), shared.join("target/classes"), folder.path().join("java")] {
        fs::create_dir_all(path).unwrap();
    }
    crate::jvm::link(&shared, &root.join("module")).unwrap();
    crate::jvm::link(&folder.path().join("java"), &shared.join("src/main/java")).unwrap();
    let mut project = Project { root: root.clone(), ..crate::testing::write_project(&root.join("module"), &[], &[]) };
    project.modules[0].main.classes = Some(root.join("module/target/classes"));
    let snapshot = Snapshot::take(&project, &folder.path().join("scratch")).unwrap();
    assert!(shared.join("src/main/java").is_symlink());
    for path in ["module/target/classes", "module/src/main/java"] {
        let copy = snapshot.locate(&root.join(path), &snapshot.folder).canonicalize().unwrap();
        assert!(copy.starts_with(snapshot.folder.canonicalize().unwrap()), "{copy:?}");
    }
}
