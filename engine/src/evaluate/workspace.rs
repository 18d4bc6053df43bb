//! A run's private copy of the project, and the JVMs that work on it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use itertools::Itertools;
use tempfile::TempDir;
use walkdir::WalkDir;

use super::frameworks::{Framework, may_process};
use super::snapshot::Snapshot;
use super::{Compiled, Compiler, Diagnostic, Javac};
use crate::edit::Variant;
use crate::jvm::{Classes, Launch, WorkerFiles};
use crate::project::{Module, Project, SourceSet};
use crate::source::SourceFile;
use crate::{Cancel, Error, Host, IoContext, Result};

const COMPILER_FLAGS: [&str; 8] = [
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    // A batch's trees die young only if they fit.
    "-Xms192m",
    "-Xmn128m",
    "-Xss16m",
    "-Xshare:auto",
    // For Java 8, which has no modules.
    "-XX:+IgnoreUnrecognizedVMOptions",
    "--add-exports=jdk.compiler/com.sun.tools.javac.platform=ALL-UNNAMED",
];
/// Processors and plugins such as Error Prone reach into these, which builds allow in files that gin does not see.
const JAVAC_PACKAGES: [&str; 11] =
    ["api", "code", "comp", "file", "jvm", "main", "model", "parser", "processing", "tree", "util"];
const SHOWN_ERRORS: usize = 5;
const JAVA_8_CLASSES: u8 = 52;

pub struct Workspace {
    pub project: Project,
    pub cancel: Cancel,
    /// The first error in each test source that [`Self::revised`] had to leave out.
    pub broken_tests: Vec<Diagnostic>,
    pub(super) scratch: PathBuf,
    pub(super) snapshot: Snapshot,
    pub(super) worker: WorkerFiles,
    /// By module; `None` where there is no test framework.
    pub(super) frameworks: Vec<Option<Framework>>,
    /// The classes of tests that the run has added, each with its module.
    pub(super) added: Mutex<HashSet<(usize, String)>>,
    /// Both by `java` executable.
    compilers: HashMap<PathBuf, Arc<Compiler>>,
    jdk_names: HashMap<PathBuf, String>,
    javacs: Vec<OnceLock<Javac>>,
    open_sources: Mutex<HashMap<String, Weak<SourceFile>>>,
    /// The classes of unchanged files, by their paths.
    originals: Mutex<HashMap<String, Classes>>,
    /// A copy's files go with it.
    own_folder: Option<TempDir>,
}

impl Workspace {
    /// Takes the snapshot, and compiles the modules that come without classes.
    pub fn open(project: &Project, scratch: &Path, host: &dyn Host, cancel: &Cancel) -> Result<Workspace> {
        let mut workspace = Workspace {
            project: project.clone(),
            cancel: cancel.clone(),
            scratch: scratch.to_owned(),
            worker: WorkerFiles::unpack(&scratch.join("worker"))?,
            snapshot: Snapshot::take(project, scratch)?,
            frameworks: Vec::new(),
            added: Mutex::default(),
            compilers: HashMap::new(),
            jdk_names: HashMap::new(),
            javacs: vec![OnceLock::new(); project.modules.len()],
            open_sources: Mutex::default(),
            originals: Mutex::default(),
            broken_tests: Vec::new(),
            own_folder: None,
        };
        for (index, module) in project.modules.iter().enumerate() {
            workspace.start_compiler(module)?;
            workspace.adopt_level(index);
            let (main, test) = (workspace.main_outputs(index), workspace.test_outputs(index));
            workspace.build(index, &module.main, &main[1..], &main[0])?;
            workspace.build(index, &module.test, &[&test[1..], &main].concat(), &test[0])?;
            workspace.flatten_modules(index)?;
            let has_tests = workspace.has_tests(index);
            workspace.frameworks.push(if has_tests { Framework::of(module, host)? } else { None });
        }
        Ok(workspace)
    }

    /// Another with its own files, which shares this one's compilers.
    pub(super) fn copy(&self) -> Result<Workspace> {
        // A copy of a copy may outlive it, so they lie side by side.
        let parent = self.own_folder.as_ref().and_then(|it| it.path().parent()).unwrap_or(&self.scratch);
        let folder = TempDir::with_prefix_in("revision-", parent).cannot("write to", parent)?;
        let scratch = folder.path().to_owned();
        Ok(Workspace {
            project: self.project.clone(),
            cancel: self.cancel.clone(),
            broken_tests: Vec::new(),
            snapshot: self.snapshot.copy_to(&scratch)?,
            scratch,
            worker: self.worker.clone(),
            frameworks: self.frameworks.clone(),
            added: Mutex::default(),
            compilers: self.compilers.clone(),
            jdk_names: self.jdk_names.clone(),
            javacs: vec![OnceLock::new(); self.javacs.len()],
            open_sources: Mutex::default(),
            originals: Mutex::default(),
            own_folder: Some(folder),
        })
    }

    /// It is removed when it is dropped, or at the end of the run.
    pub fn new_folder(&self, prefix: &str) -> Result<TempDir> {
        TempDir::with_prefix_in(prefix, &self.scratch).cannot("write to", &self.scratch)
    }

    pub fn require_tests(&self) -> Result<()> {
        if self.frameworks.iter().all(Option::is_none) {
            return Err(Error::Input(
                "no tests were found, and a patch needs tests to judge it. Add JUnit or TestNG tests, and check that \
             they are compiled and that their framework is on their class path. `generate-tests` can write some."
                    .into(),
            ));
        }
        Ok(())
    }

    /// A folder for files that last as long as the run.
    pub fn scratch(&self) -> &Path {
        &self.scratch
    }

    pub fn worker_jar(&self) -> PathBuf {
        self.worker.jar()
    }

    pub fn main_classes(&self, module: usize) -> PathBuf {
        self.snapshot.folder.join(&self.snapshot.main_outputs(module)[0])
    }

    pub fn test_classes(&self, module: usize) -> PathBuf {
        self.snapshot.folder.join(&self.snapshot.test_outputs(module)[0])
    }

    /// [`Self::main_classes`], and then the folders of resources and of other languages' classes.
    pub fn main_outputs(&self, module: usize) -> Vec<PathBuf> {
        self.snapshot.main_outputs(module).iter().map(|place| self.snapshot.folder.join(place)).collect()
    }

    pub fn test_outputs(&self, module: usize) -> Vec<PathBuf> {
        self.snapshot.test_outputs(module).iter().map(|place| self.snapshot.folder.join(place)).collect()
    }

    /// The binary names of the classes among a module's tests, in any language.
    pub fn test_class_names(&self, module: usize) -> Vec<String> {
        let scanned = self.project.modules[module].test_run.scanned.iter().map(|entry| self.snapshot_of(entry));
        self.test_outputs(module).into_iter().chain(scanned).flat_map(|folder| class_names(&folder)).unique().collect()
    }

    /// Those of its main Java sources.
    pub fn main_class_names(&self, module: usize) -> Vec<String> {
        class_names(&self.main_classes(module)).into_iter().filter(|name| !name.contains('-')).collect()
    }

    /// Where the snapshot has a file or folder of the project.
    pub fn snapshot_of(&self, path: &Path) -> PathBuf {
        self.snapshot.locate(path, &self.snapshot.folder)
    }

    pub fn compiler(&self, module: usize) -> &Compiler {
        let module = &self.project.modules[module];
        &self.compilers[module.compiler_java.as_ref().unwrap_or(&module.java)]
    }

    /// The name and version of the JDK that runs a module's tests.
    pub fn jdk(&self, module: usize) -> &str {
        &self.jdk_names[&self.project.modules[module].java]
    }

    /// How variants of a module's main sources are compiled.
    pub fn javac(&self, module: usize) -> Javac {
        let lenient = || {
            let mut javac = self.strict_javac(module).lenient();
            if !may_process(&javac) {
                javac.arguments.push("-proc:none".into());
            }
            javac
        };
        self.javacs[module].get_or_init(lenient).clone()
    }

    /// Every main source that may be edited: its module, and its path from the root.
    pub fn source_paths(&self) -> Vec<(usize, String)> {
        let modules = self.project.modules.iter().enumerate();
        let roots = modules.flat_map(|(index, module)| module.main.roots.iter().map(move |root| (index, root)));
        let root = self.snapshot_of(&self.project.root);
        let below = |(index, folder): (usize, &PathBuf)| {
            let files = files_below(&self.snapshot_of(folder), "java");
            let paths = files.filter_map(|file| Some(slashed(file.strip_prefix(&root).ok()?)));
            paths.map(|path| (index, path)).collect_vec()
        };
        let excluded: HashSet<&PathBuf> =
            self.project.modules.iter().flat_map(|module| &module.main.excluded).collect();
        let compiled = roots.flat_map(below).filter(|(_, path)| !excluded.contains(&self.project.root.join(path)));
        compiled.unique_by(|(_, path)| path.clone()).collect()
    }

    /// The module whose main sources hold a path from the root.
    pub fn module_of(&self, path: &str) -> Option<usize> {
        let path = self.project.root.join(path);
        self.project.modules.iter().rposition(|module| module.main.roots.iter().any(|root| path.starts_with(root)))
    }

    pub fn modules_of(&self, variant: &Variant) -> Vec<usize> {
        variant.paths().into_iter().filter_map(|path| self.module_of(path)).unique().collect()
    }

    /// Whether a path below a main source root is one that variants are compiled from.
    pub fn is_compiled(&self, path: &str) -> bool {
        let is_excluded =
            self.project.modules.iter().any(|it| it.main.excluded.contains(&self.project.root.join(path)));
        path.ends_with(".java") && !path.ends_with("module-info.java") && !is_excluded
    }

    /// A file of the project as it stood when the run began.
    pub fn read(&self, path: &str) -> Option<Vec<u8>> {
        fs::read(self.snapshot_of(&self.project.root).join(path)).ok()
    }

    /// A main source as it stood when the run began, which is empty if there was none. While anyone holds it, all get the same one.
    pub fn source(&self, module: usize, path: &str) -> Result<Arc<SourceFile>> {
        let mut open = self.open_sources.lock().expect("no panic holds it");
        if let Some(file) = open.get(path).and_then(Weak::upgrade) {
            return Ok(file);
        }
        let encoding = self.project.modules[module].main.encoding.as_deref();
        let file = Arc::new(SourceFile::decode(path.to_owned(), &self.read(path).unwrap_or_default(), encoding)?);
        open.insert(path.to_owned(), Arc::downgrade(&file));
        Ok(file)
    }

    /// Whether the user's file has changed since the run began.
    pub fn is_stale(&self, path: &str) -> bool {
        fs::read(self.project.root.join(path)).ok() != self.read(path)
    }

    /// A plain compile of the changed files.
    pub fn compile(&self, variant: &Variant) -> Result<Compiled> {
        Ok(self.compile_modules(variant, |module| self.javac(module))?.map(|it| it.into_values().flatten().collect()))
    }

    /// With all of the project's own options, under which a warning may be an error.
    pub fn compile_strictly(&self, variant: &Variant) -> Result<Compiled> {
        Ok(self.compile_modules(variant, |it| self.strict_javac(it))?.map(|it| it.into_values().flatten().collect()))
    }

    /// The classes of a variant's files as they were. The build's own may come from another compiler.
    pub fn originals(&self, variant: &Variant) -> Result<Classes> {
        let paths = variant.paths().join(", ");
        if let Some(classes) = self.originals.lock().expect("no panic holds it").get(&paths) {
            return Ok(classes.clone());
        }
        let classes = self.compile(&variant.undone())?.map_err(|problems| {
            Error::Input(format!("{paths:.300} does not compile with the build's options: {}", problems[0]))
        })?;
        Ok(self.originals.lock().expect("no panic holds it").entry(paths).or_insert(classes).clone())
    }

    /// Each module is compiled against the changed classes of those that it depends on.
    pub(super) fn compile_modules(
        &self,
        variant: &Variant,
        javac: impl Fn(usize) -> Javac,
    ) -> Result<Result<BTreeMap<usize, Classes>, Vec<Diagnostic>>> {
        let mut by_module: BTreeMap<usize, BTreeMap<String, String>> = BTreeMap::new();
        for change in &variant.changes {
            let path = change.file.path();
            let module = self.module_of(path).ok_or_else(|| Error::Input(format!("{path} is not a main source.")))?;
            by_module.entry(module).or_default().insert(path.to_owned(), change.text());
        }
        let mut compiled = BTreeMap::new();
        for (module, sources) in by_module {
            let (mut javac, mut folders) = (javac(module), Vec::new());
            for (_, classes) in compiled.iter().filter(|&(&earlier, _)| self.sees(module, earlier)) {
                let folder = self.new_folder("classes-")?;
                write_classes(classes, folder.path())?;
                javac.classpath.insert(0, folder.path().to_owned());
                folders.push(folder);
            }
            match self.compiler(module).compile(&javac, sources)?.compiled() {
                Ok(classes) => compiled.insert(module, classes),
                Err(problems) => return Ok(Err(problems)),
            };
        }
        Ok(Ok(compiled))
    }

    /// Where no option names a language level, variants get that of the given classes.
    fn adopt_level(&mut self, module: usize) {
        let first = files_below(&self.main_classes(module), "class").find(|it| !it.ends_with("module-info.class"));
        let version = first.and_then(|file| fs::read(file).ok()?.get(7).copied());
        let arguments = &mut self.project.modules[module].main.compiler_arguments;
        let names_level = |it: &String| {
            ["release", "source", "target"].iter().any(|name| it.trim_start_matches('-').starts_with(name))
        };
        if let Some(version @ JAVA_8_CLASSES..) = version.filter(|_| !arguments.iter().any(names_level)) {
            let level = (version - JAVA_8_CLASSES + 8).to_string();
            arguments.extend(["-source", &level, "-target", &level, "-Xlint:-options"].map(String::from));
        }
    }

    fn strict_javac(&self, module: usize) -> Javac {
        self.javac_for(&self.project.modules[module].main, &self.main_outputs(module))
    }

    pub(super) fn javac_for(&self, set: &SourceSet, own_classes: &[PathBuf]) -> Javac {
        let libraries = set.classpath.iter().map(|entry| self.snapshot_of(entry));
        let mut arguments = set.compiler_arguments.iter().filter(|it| !it.starts_with("-J")).cloned().collect_vec();
        // What processors generate is on the class path by now, and javac would warn of that.
        arguments.push("-Xlint:-processing".into());
        if !arguments.iter().any(|argument| argument.starts_with("-g")) {
            arguments.push("-g".into());
        }
        Javac { arguments, classpath: own_classes.iter().cloned().chain(libraries).collect() }
    }

    fn build(&self, module: usize, set: &SourceSet, own_classes: &[PathBuf], output: &Path) -> Result<()> {
        if set.classes.is_some() {
            return Ok(());
        }
        let mut sources = BTreeMap::new();
        for root in &set.roots {
            let copy = self.snapshot_of(root);
            for file in files_below(&copy, "java").filter(|file| !file.ends_with("module-info.java")) {
                let original = root.join(file.strip_prefix(&copy).expect("it lies below"));
                if set.excluded.contains(&original) {
                    continue;
                }
                let path = slashed(original.strip_prefix(&self.project.root).unwrap_or(&original));
                let bytes = fs::read(&file).cannot("read", &original)?;
                let text = SourceFile::decode(path.clone(), &bytes, set.encoding.as_deref())?.text().to_owned();
                sources.insert(path, text);
            }
        }
        if sources.is_empty() {
            return Ok(());
        }
        match self.compiler(module).compile(&self.javac_for(set, own_classes), sources)?.compiled() {
            Ok(classes) => write_classes(&classes, output),
            Err(problems) => Err(Error::Input(format!(
                "the project does not compile. Fix it, or check the class path:\n{}",
                problems.iter().take(SHOWN_ERRORS).join("\n")
            ))),
        }
    }

    fn start_compiler(&mut self, module: &Module) -> Result<()> {
        let java = module.compiler_java.as_ref().unwrap_or(&module.java);
        if !self.compilers.contains_key(java) {
            let start = Compiler::start;
            #[cfg(test)]
            let start = |launch| crate::testing::shared_compiler(module, launch, start);
            let (compiler, name) = start(self.compiler_launch(module, java))?;
            self.jdk_names.insert(java.clone(), name);
            self.compilers.insert(java.clone(), compiler);
        }
        if !self.jdk_names.contains_key(&module.java) {
            let name = Compiler::new(self.compiler_launch(module, &module.java)).runtime_name()?;
            self.jdk_names.insert(module.java.clone(), name);
        }
        Ok(())
    }

    fn compiler_launch(&self, module: &Module, java: &Path) -> Launch {
        let opened =
            JAVAC_PACKAGES.map(|name| format!("--add-opens=jdk.compiler/com.sun.tools.javac.{name}=ALL-UNNAMED"));
        let sharing = self.project.modules.iter().filter(|it| it.compiler_java.as_ref().unwrap_or(&it.java) == java);
        // The heap and the collector are chosen for gin's small compiles.
        let asked = (sharing.flat_map(|it| &it.main.compiler_arguments).filter_map(|it| it.strip_prefix("-J")))
            .filter(|it| {
                ["-D", "-Xss", "-Xbootclasspath", "-javaagent"].iter().any(|kind| it.starts_with(kind))
                    || it.starts_with("--add-") && it.contains('=')
            })
            .unique();
        let root = format!("-Dginrs.root={}", self.project.root.display());
        Launch {
            worker: self.worker.clone(),
            java: java.to_owned(),
            arguments: COMPILER_FLAGS.into_iter().chain(asked).map(String::from).chain(opened).chain([root]).collect(),
            agent: false,
            confined: false,
            classpath: Vec::new(),
            folder: self.scratch.clone(),
            working_directory: self.scratch.clone(),
            environment: module.test_run.environment.clone(),
            cancel: self.cancel.clone(),
        }
    }
}

/// Writes class files below a folder, as javac would.
pub fn write_classes(classes: &Classes, folder: &Path) -> Result<()> {
    classes.iter().try_for_each(|(name, bytes)| {
        let file = class_file(folder, name);
        let package = file.parent().expect("it lies in the folder");
        fs::create_dir_all(package).and_then(|()| fs::write(&file, &bytes.0)).cannot("write", &file)
    })
}

pub(crate) fn top_level(class: &str) -> &str {
    class.split('$').next().unwrap_or(class)
}

pub(super) fn class_file(folder: &Path, class: &str) -> PathBuf {
    folder.join(class.replace('.', "/") + ".class")
}

pub(super) fn class_names(folder: &Path) -> Vec<String> {
    let name = |file: PathBuf| slashed(&file.strip_prefix(folder).expect("it lies below").with_extension(""));
    files_below(folder, "class").map(|file| name(file).replace('/', ".")).collect()
}

pub(super) fn files_below(folder: &Path, extension: &'static str) -> impl Iterator<Item = PathBuf> + use<> {
    let paths = WalkDir::new(folder).sort_by_file_name().into_iter().flatten().map(walkdir::DirEntry::into_path);
    paths.filter(move |path| path.extension().is_some_and(|found| found == extension) && path.is_file())
}

pub(super) fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
