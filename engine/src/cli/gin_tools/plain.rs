//! A project as Gin takes one without a build: a folder of sources, and a class path that mixes code and tests.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs};

use itertools::Itertools;
use regex::bytes::Regex;
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::cli::description::environment;
use crate::cli::layout::{Layout, expand};
use crate::evaluate::Framework;
use crate::project::{Module, Project, SourceSet, TestRun};
use crate::{Artifact, Error, Host, IoContext, Result};

static NAMES_FRAMEWORK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"org[./]junit[./]|junit[./]framework[./]|org[./]testng[./]").expect("the pattern is valid")
});
/// Gin's jar has JUnit in it, so its users' class paths often lack it.
const JUNIT_4: &[&str] = &["junit:junit:4.13.2", "org.hamcrest:hamcrest-core:1.3"];
const JUNIT_5: &[&str] = &[
    "org.junit.jupiter:junit-jupiter-api:5.9.2",
    "org.junit.jupiter:junit-jupiter-params:5.9.2",
    "org.junit.platform:junit-platform-commons:1.9.2",
    "org.opentest4j:opentest4j:1.2.0",
    "org.apiguardian:apiguardian-api:1.1.2",
];

pub struct Plain {
    pub project: Project,
    /// Holds the classes, sorted into code and tests.
    _staged: TempDir,
}

impl Plain {
    pub fn new(folder: &Path, classpath: &str, host: &dyn Host) -> Result<Plain> {
        let root = root_for(folder)?;
        let sources = Some(folder.join("src/main/java")).filter(|it| it.is_dir()).unwrap_or(folder.to_owned());
        let entries = env::split_paths(classpath).flat_map(|entry| expand(&entry).unwrap_or_default());
        let (folders, mut libraries): (Vec<_>, Vec<_>) = entries.partition(|entry| entry.is_dir());
        let (test_sources, main_sources): (Vec<_>, Vec<_>) = files(&sources, &["java"]).partition(|file| is_test(file));
        let staged = tempfile::tempdir().cannot("write to", &env::temp_dir())?;
        let (main, test) = (staged.path().join("classes"), staged.path().join("test-classes"));
        let is_compiled = stage(&folders, &main_sources, &main, &test)?;

        let set = |classes: &Path, excluded: &[PathBuf]| SourceSet {
            roots: vec![sources.clone()],
            excluded: excluded.to_vec(),
            classes: is_compiled.then(|| classes.to_owned()),
            ..SourceSet::default()
        };
        let mut module = Module {
            name: root.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            build_directory: root.join(if root.join("build.gradle").exists() { "build" } else { "target" }),
            java: Layout::default().java(&root)?,
            compiler_java: None,
            analyzers: Default::default(),
            main: set(&main, &test_sources),
            test: SourceSet { classpath: libraries.clone(), ..set(&test, &main_sources) },
            test_run: TestRun { working_directory: root.clone(), environment: environment(), ..TestRun::default() },
        };
        if Framework::of(&module, host)?.is_none() {
            let tests = if is_compiled { files(&test, &["class"]).collect() } else { test_sources };
            let is_jupiter =
                |file: &PathBuf| String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).contains("jupiter");
            for coordinates in if tests.iter().any(is_jupiter) { JUNIT_5 } else { JUNIT_4 } {
                let (group, name, version) =
                    coordinates.split(':').map(String::from).collect_tuple().expect("it has three");
                libraries.push(host.resolve(&Artifact { group, name, version })?);
            }
        }
        if main_sources.iter().any(|file| fs::read_to_string(file).is_err()) {
            module.main.encoding = Some("ISO-8859-1".into());
        }
        (module.main.classpath, module.test.classpath) = (libraries.clone(), libraries);
        let project =
            Project { root, build_directory: module.build_directory.clone(), modules: vec![module], build: None };
        Ok(Plain { project, _staged: staged })
    }
}

/// Gin's tests run where it is started. A home folder would be too much to copy.
fn root_for(folder: &Path) -> Result<PathBuf> {
    let here = dunce::canonicalize(".").cannot("find", Path::new("."))?;
    let is_vast = env::home_dir().is_some_and(|home| home.starts_with(&here)) || env::temp_dir().starts_with(&here);
    if !folder.is_dir() {
        return Err(Error::Input(format!("{} is no folder. Give `-d` the folder of the sources.", folder.display())));
    }
    Ok(if folder.starts_with(&here) && !is_vast { here } else { folder.to_owned() })
}

/// Sorts the classes and resources of some folders. False if they hold no class of the sources, or none of the tests.
fn stage(folders: &[PathBuf], sources: &[PathBuf], main: &Path, test: &Path) -> Result<bool> {
    let names: HashSet<_> = sources.iter().filter_map(|file| file.file_stem()?.to_str()).collect();
    let mut found = HashSet::new();
    // The first of a name on the class path is copied last.
    for folder in folders.iter().rev() {
        let all = files(folder, &[]).filter(|file| !file.components().any(|it| it.as_os_str() == ".gin")).collect_vec();
        let is_class = |file: &&PathBuf| file.extension().is_some_and(|it| it == "class");
        let outer =
            |file: &Path| file.file_stem().unwrap_or_default().to_string_lossy().split('$').next().map(str::to_owned);
        let tests: HashSet<_> =
            all.iter().filter(is_class).filter(|file| is_test(file)).map(|file| outer(file)).collect();
        for file in &all {
            let has_source = outer(file).is_some_and(|name| names.contains(&*name));
            let is_main = !tests.contains(&outer(file)) && (has_source || tests.is_empty() || !is_class(&file));
            found.extend(is_class(&file).then_some(is_main));
            let copy = (if is_main { main } else { test }).join(file.strip_prefix(folder).expect("it lies below"));
            let parent = copy.parent().expect("it lies below");
            fs::create_dir_all(parent).and_then(|()| fs::copy(file, &copy)).cannot("write", &copy)?;
        }
    }
    Ok(found.len() == 2)
}

/// With no extensions, all files. Hidden folders and our own results are left out.
fn files(folder: &Path, extensions: &'static [&str]) -> impl Iterator<Item = PathBuf> + use<> {
    let is_skipped = |entry: &walkdir::DirEntry| {
        entry.file_name().to_string_lossy().starts_with('.')
            || ["target/gin", "build/gin"].iter().any(|it| entry.path().ends_with(it))
    };
    let entries =
        WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(move |it| it.depth() == 0 || !is_skipped(it));
    let is_wanted =
        |file: &PathBuf| extensions.is_empty() || extensions.iter().any(|it| file.extension() == Some(it.as_ref()));
    entries.flatten().map(walkdir::DirEntry::into_path).filter(|file| file.is_file()).filter(is_wanted)
}

fn is_test(file: &Path) -> bool {
    NAMES_FRAMEWORK.is_match(&fs::read(file).unwrap_or_default())
}
