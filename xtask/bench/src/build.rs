//! A copy of a single-module Maven project, built before any clock starts.

use std::env::{self, consts::EXE_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use gin::evaluate::Workspace;
use gin::project::{Module, Project, SourceSet, TestRun};
use gin::{Artifact, Cancel, Error, Host, Level, Progress};
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::jmh;

pub const SOURCES: &str = "src/main/java";
const CLASSES: &str = "target/classes";
const TEST_CLASSES: &str = "target/test-classes";
/// What to subtract from a class file's major version.
const VERSION_OF_RELEASE_ZERO: u8 = 44;

pub struct Build {
    folder: TempDir,
    libraries: Vec<PathBuf>,
    release: u8,
}

impl Build {
    pub fn copy_of(project: &Path) -> Result<Build> {
        Build::in_folder(copy(project)?)
    }

    /// A project of one class in the package `bench`, and its JUnit 4 test.
    pub fn of_class(name: &str, source: &str, test: &str) -> Result<Build> {
        let folder = TempDir::new()?;
        fs::write(folder.path().join("pom.xml"), jmh::pom_with("junit", "junit", "4.13.2"))?;
        for (set, ending, text) in [("main", "", source), ("test", "Test", test)] {
            let package = folder.path().join(format!("src/{set}/java/bench"));
            fs::create_dir_all(&package)?;
            fs::write(package.join(format!("{name}{ending}.java")), text)?;
        }
        Build::in_folder(folder)
    }

    pub fn in_folder(folder: TempDir) -> Result<Build> {
        let (root, listing) = (folder.path(), folder.path().join("target/classpath"));
        let mut maven = xtask::maven();
        maven.current_dir(root).arg("--quiet").args((!root.join(TEST_CLASSES).is_dir()).then_some("test-compile"));
        maven.arg("org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath");
        xtask::run(maven.arg(format!("-Dmdep.outputFile={}", listing.display())))?;
        let libraries = env::split_paths(&fs::read_to_string(listing)?).collect();

        let mut files = WalkDir::new(root.join(CLASSES)).into_iter().flatten().map(walkdir::DirEntry::into_path);
        let class = files.find(|file| file.extension().is_some_and(|extension| extension == "class"));
        let major = fs::read(class.context("the project has no classes")?)?[7];
        Ok(Build { folder, libraries, release: major - VERSION_OF_RELEASE_ZERO })
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    /// The project's classes, its tests' and its libraries.
    pub fn classpath(&self) -> Vec<PathBuf> {
        [CLASSES, TEST_CLASSES].map(|it| self.root().join(it)).into_iter().chain(self.libraries.clone()).collect()
    }

    /// Tells the `gin` command about the project.
    pub fn describe_to(&self, command: &mut Command) -> Result<()> {
        command.arg("--root").arg(self.root()).arg("--classpath").arg(env::join_paths(&self.libraries)?);
        command.args(["--classes", CLASSES, "--test-classes", TEST_CLASSES, "--release", &self.release.to_string()]);
        Ok(())
    }

    /// Runs the `gin` beside this program, and gives its `result.json`.
    pub fn improve(&self, flags: &[&str]) -> Result<serde_json::Value> {
        let output = TempDir::new()?;
        let mut gin = Command::new(env::current_exe()?.with_file_name(format!("gin{EXE_SUFFIX}")));
        self.describe_to(gin.arg("improve").args(flags).arg("--output").arg(output.path()))?;
        let ended = gin.output().context("gin did not start")?;
        anyhow::ensure!(ended.status.success(), "gin improve failed:\n{}", String::from_utf8_lossy(&ended.stderr));
        Ok(serde_json::from_slice(&fs::read(output.path().join("result.json"))?)?)
    }

    /// UTF-8, unless a source is not.
    pub fn encoding(&self) -> &'static str {
        let files = WalkDir::new(self.root().join(SOURCES)).into_iter().flatten();
        let mut contents = files.filter_map(|file| fs::read(file.path()).ok());
        if contents.all(|bytes| str::from_utf8(&bytes).is_ok()) { "UTF-8" } else { "ISO-8859-1" }
    }

    /// Brings the classes of one changed source up to date.
    pub fn compile(&self, source: &Path) -> Result<()> {
        let output = if source.starts_with(self.root().join(SOURCES)) { CLASSES } else { TEST_CLASSES };
        let mut javac = Command::new(java().with_file_name(format!("javac{EXE_SUFFIX}")));
        javac.args(["-J-XX:TieredStopAtLevel=1", "-g", "-nowarn", "-Xlint:-options", "-encoding", self.encoding()]);
        javac.args(["--release", &self.release.to_string(), "-cp"]).arg(env::join_paths(self.classpath())?);
        xtask::run(javac.arg("-d").arg(self.root().join(output)).arg(source))
    }

    /// Opens the project in this process.
    pub fn open(&self, scratch: &Path) -> Result<Workspace> {
        let root = dunce::canonicalize(self.root())?;
        let set = |sources, classes| SourceSet {
            roots: vec![root.join(sources)],
            compiler_arguments: vec!["--release".to_owned(), self.release.to_string()],
            classpath: self.libraries.clone(),
            classes: Some(root.join(classes)),
            ..SourceSet::default()
        };
        let module = Module {
            build_directory: root.join("target"),
            java: java(),
            main: set(SOURCES, CLASSES),
            test: set("src/test/java", TEST_CLASSES),
            test_run: TestRun {
                jvm_arguments: vec!["-ea".into()],
                working_directory: root.clone(),
                ..TestRun::default()
            },
            ..Module::default()
        };
        let project = Project { build_directory: root.join("target"), root, modules: vec![module], build: None };
        Ok(Workspace::open(&project, scratch, &Quiet, &Cancel::default())?)
    }
}

/// A project's files without its history.
pub fn copy(project: &Path) -> Result<TempDir> {
    // Gradle names a project after its folder, and refuses the default's leading dot.
    let folder = TempDir::with_prefix("bench")?;
    copy_to(project, folder.path())?;
    Ok(folder)
}

pub fn copy_to(project: &Path, folder: &Path) -> Result<()> {
    for entry in WalkDir::new(project).into_iter().filter_entry(|entry| entry.file_name() != ".git") {
        let entry = entry?;
        let copy = folder.join(entry.path().strip_prefix(project)?);
        if entry.file_type().is_dir() {
            fs::create_dir_all(copy)?;
        } else {
            fs::write(copy, fs::read(entry.path())?)?;
        }
    }
    Ok(())
}

pub fn java() -> PathBuf {
    let home = env::var_os("JAVA_HOME").filter(|home| !home.is_empty());
    home.map_or("java".into(), |home| Path::new(&home).join(format!("bin/java{EXE_SUFFIX}")))
}

/// Shows only warnings.
pub struct Quiet;

impl Host for Quiet {
    fn log(&self, level: Level, message: &str) {
        if level == Level::Warn {
            eprintln!("warning: {message}");
        }
    }

    fn progress(&self, _: &Progress) {}

    fn resolve(&self, artifact @ Artifact { group, name, version }: &Artifact) -> gin::Result<PathBuf> {
        let path = format!(".m2/repository/{}/{name}/{version}/{name}-{version}.jar", group.replace('.', "/"));
        let jar = env::home_dir().map(|home| home.join(path)).filter(|jar| jar.is_file());
        jar.ok_or_else(|| Error::Input(format!("fetch it first: mvn dependency:get -Dartifact={artifact}")))
    }
}
