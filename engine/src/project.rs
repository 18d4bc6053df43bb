//! A build as plain data. The plugins and the command fill it in; nothing else reads a build.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// All paths are absolute.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Project {
    /// Patches apply from here.
    pub root: PathBuf,
    /// Results go to `gin/<job>` in here, unless `output` says otherwise.
    pub build_directory: PathBuf,
    /// Each module comes after those that it depends on. Where a build runs a module's tests in several ways, each
    /// further way is a module with no main code, and with the first one's on its tests' class path.
    pub modules: Vec<Module>,
    /// Absent where only flags describe the project.
    pub build: Option<Build>,
}

/// The command that builds a copy of the project and runs all of its tests, started in the copy's root.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Build {
    pub program: String,
    pub arguments: Vec<String>,
    /// The whole environment; empty for the engine's own.
    pub environment: BTreeMap<String, String>,
    /// More arguments, with which the build goes on after a test has failed.
    pub lenient: Vec<String>,
    /// More arguments, with which it leaves out the tests that the modules describe. Empty if it needs them for more
    /// than their own results.
    pub sparing: Vec<String>,
    /// More arguments, with which it runs only some tests. The last lacks the value of `tests` at its end.
    pub choosing: Vec<String>,
    /// Other arguments, with which it gives the sources the format that it checks. Empty if it checks none.
    pub formatting: Vec<String>,
    /// What the build does that the modules do not describe, each as a clause. Every patch then goes through it.
    pub needed_because: Vec<String>,
    /// Tests for which the build first starts something, such as a database, and the arguments that add them.
    pub external: Vec<String>,
    pub external_arguments: Vec<String>,
}

impl Build {
    /// Leaves it as it is if it needs all its tests, or has no such filter.
    pub fn narrow_to(&mut self, tests: &str) {
        if let Some(filter) = self.choosing.pop() {
            self.arguments.extend(self.choosing.drain(..).chain([filter + tests]));
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Module {
    pub name: String,
    /// Left out of workers' copies of the project, but for the class folders.
    pub build_directory: PathBuf,
    /// The `java` executable that runs the tests. Unless another compiles, it must belong to a JDK.
    pub java: PathBuf,
    /// The `java` executable of the JDK that compiles, if that is another.
    pub compiler_java: Option<PathBuf>,
    pub main: SourceSet,
    pub test: SourceSet,
    pub test_run: TestRun,
    /// How the build runs `pmd`, `spotbugs` or `checkstyle`, where it does.
    pub analyzers: BTreeMap<String, AnalyzerSettings>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct AnalyzerSettings {
    pub version: Option<String>,
    /// Files, or resources of the analyzer and its libraries. For SpotBugs, the filter of what to include.
    pub rules: Vec<String>,
    /// SpotBugs' filter of what to exclude.
    pub exclusions: Option<String>,
    /// What Checkstyle's rules refer to as `${name}`.
    pub properties: BTreeMap<String, String>,
    /// Jars with more rules, as `group:name:version`.
    pub libraries: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct SourceSet {
    /// Hand-written sources. Generated ones are reached through `classes`, and never edited.
    pub roots: Vec<PathBuf>,
    /// Files below `roots` that the build does not compile.
    pub excluded: Vec<PathBuf>,
    /// A Java charset name; UTF-8 when absent.
    pub encoding: Option<String>,
    /// For javac: language level, `-parameters`, processors and so on, but no class path, encoding or output folder.
    /// Those that start with `-J` are for its JVM.
    pub compiler_arguments: Vec<String>,
    /// Libraries and other modules' classes, without this module's own class folders.
    pub classpath: Vec<PathBuf>,
    /// The build's classes and resources. When absent, the engine compiles `roots` itself.
    pub classes: Option<PathBuf>,
    /// Folders that follow `classes` on the class path: resources, and the classes of other languages.
    pub other_outputs: Vec<PathBuf>,
}

/// How the build runs a module's tests.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct TestRun {
    /// With placeholders resolved, coverage agents removed, and `-ea` where the build enables assertions.
    pub jvm_arguments: Vec<String>,
    pub properties: BTreeMap<String, String>,
    /// The whole environment: a build daemon's own may be stale.
    pub environment: BTreeMap<String, String>,
    pub working_directory: PathBuf,
    /// Surefire patterns, such as `**/*Test.java`, `FooTest#bar*` or `%regex[...]`. With no includes, any class may
    /// hold tests; with neither includes nor excludes, the module's frameworks decide alone.
    pub includes: Vec<String>,
    pub excludes: Vec<String>,
    /// JUnit 5 tag expressions, JUnit 4 categories or TestNG groups.
    pub groups: Vec<String>,
    pub excluded_groups: Vec<String>,
    /// Java's regular expressions for `pkg.Class.method`. They reach tests that only an outer class brings along.
    pub excluded_tests: Vec<String>,
    /// Ids of JUnit Platform engines.
    pub engines: Vec<String>,
    pub excluded_engines: Vec<String>,
    /// Entries of the tests' class path whose classes may be tests too.
    pub scanned: Vec<PathBuf>,
    /// The build runs the tests on the module path.
    pub module_path: bool,
    /// `junit4`, `platform`, `testng` or `testng+junit4`, where the build forces that. Otherwise the class path decides.
    pub framework: Option<String>,
    /// TestNG's suite files.
    pub suites: Vec<PathBuf>,
    /// The build gives each class of tests a JVM of its own.
    pub jvm_per_class: bool,
    /// The folder of the build's own JUnit XML reports, which need not exist.
    pub reports: Option<PathBuf>,
}
