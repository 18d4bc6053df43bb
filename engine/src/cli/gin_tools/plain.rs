//! A project as Gin takes one without a build: a folder of sources, and a class path that mixes code and tests.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs};

use itertools::Itertools;
use regex::bytes::Regex;
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::cli::files::{copy, existing, temporary_folder};
use crate::cli::layout::{Layout, expand};
use crate::evaluate::Framework;
use crate::project::{Project, SourceSet};
use crate::{Error, Host, Result};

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

pub struct PlainProject {
    pub project: Project,
    /// Holds the classes, sorted into code and tests.
    _staged: TempDir,
}

impl PlainProject {
    pub fn new(folder: &Path, classpath: &str, host: &dyn Host) -> Result<PlainProject> {
        let root = root_for(folder)?;
        let sources = Some(folder.join("src/main/java")).filter(|it| it.is_dir()).unwrap_or(folder.to_owned());
        let entries = env::split_paths(classpath).flat_map(|entry| expand(&entry).unwrap_or_default());
        let (folders, mut libraries): (Vec<_>, Vec<_>) = entries.partition(|entry| entry.is_dir());
        let (test_sources, main_sources): (Vec<_>, Vec<_>) = files(&sources, "java").partition(|file| is_test(file));
        let staged = temporary_folder()?;
        let (main, test) = (staged.path().join("classes"), staged.path().join("test-classes"));
        let is_compiled = stage(&folders, &main_sources, &main, &test)?;

        let set = |classes: &Path, excluded: &[PathBuf]| SourceSet {
            roots: vec![sources.clone()],
            excluded: excluded.to_vec(),
            classes: is_compiled.then(|| classes.to_owned()),
            ..SourceSet::default()
        };
        let mut module = Layout::default().empty_module(&root)?;
        if root.join("build.gradle").exists() {
            module.build_directory = root.join("build");
        }
        module.main = set(&main, &test_sources);
        module.test = SourceSet { classpath: libraries.clone(), ..set(&test, &main_sources) };
        if Framework::of(&module, host)?.is_none() {
            let tests = if is_compiled { files(&test, "class").collect() } else { test_sources };
            let is_jupiter =
                |file: &PathBuf| String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).contains("jupiter");
            for coordinates in if tests.iter().any(is_jupiter) { JUNIT_5 } else { JUNIT_4 } {
                libraries.push(host.resolve(&coordinates.parse()?)?);
            }
        }
        if main_sources.iter().any(|file| fs::read_to_string(file).is_err()) {
            module.main.encoding = Some("ISO-8859-1".into());
        }
        (module.main.classpath, module.test.classpath) = (libraries.clone(), libraries);
        let project =
            Project { root, build_directory: module.build_directory.clone(), modules: vec![module], build: None };
        Ok(PlainProject { project, _staged: staged })
    }
}

/// Gin runs tests in the folder where it is started, so that is the root, unless it is too large to copy, as a home
/// folder is.
fn root_for(folder: &Path) -> Result<PathBuf> {
    let here = existing(".")?;
    let is_too_large =
        env::home_dir().is_some_and(|home| home.starts_with(&here)) || env::temp_dir().starts_with(&here);
    if !folder.is_dir() {
        return Err(Error::Input(format!("{} is no folder. Give `-d` the folder of the sources.", folder.display())));
    }
    Ok(if folder.starts_with(&here) && !is_too_large { here } else { folder.to_owned() })
}

/// Copies the classes and resources of some folders to `main` or `test`, and says whether each got a class.
fn stage(folders: &[PathBuf], sources: &[PathBuf], main: &Path, test: &Path) -> Result<bool> {
    let names: HashSet<_> = sources.iter().filter_map(|file| file.file_stem()?.to_str()).collect();
    let mut found = HashSet::new();
    // The folders go in reverse, so that the first file of a name on the class path overwrites the others.
    for folder in folders.iter().rev() {
        let all = files(folder, "").filter(|file| !file.iter().any(|it| it == ".gin")).collect_vec();
        let tests: HashSet<_> =
            all.iter().filter(|it| has_extension(it, "class") && is_test(it)).map(|it| outer_name(it)).collect();
        for file in &all {
            let (name, is_class) = (outer_name(file), has_extension(file, "class"));
            let is_main = !tests.contains(&name) && (names.contains(&*name) || tests.is_empty() || !is_class);
            found.extend(is_class.then_some(is_main));
            copy(file, &if is_main { main } else { test }.join(file.strip_prefix(folder).expect("it lies below")))?;
        }
    }
    Ok(found.len() == 2)
}

/// The files with an extension, or all files if that is empty. Hidden folders and our own results are left out.
fn files(folder: &Path, extension: &str) -> impl Iterator<Item = PathBuf> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(|entry| {
        let is_ours = ["target/gin", "build/gin"].iter().any(|it| entry.path().ends_with(it));
        entry.depth() == 0 || !is_ours && !entry.file_name().to_string_lossy().starts_with('.')
    });
    let paths = entries.flatten().map(|entry| entry.into_path());
    paths.filter(move |file| file.is_file() && (extension.is_empty() || has_extension(file, extension)))
}

fn has_extension(file: &Path, extension: &str) -> bool {
    file.extension() == Some(extension.as_ref())
}

/// The file's name up to its extension or its first `$`, which a class shares with its source and its inner classes.
fn outer_name(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().chars().take_while(|&c| c != '$').collect()
}

fn is_test(file: &Path) -> bool {
    NAMES_FRAMEWORK.is_match(&fs::read(file).unwrap_or_default())
}
