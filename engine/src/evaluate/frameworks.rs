//! Which test framework a class path holds, and the parts of it that a build tool would supply.

use std::fs::File;
use std::io::{BufReader, read_to_string};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::Serialize;
use zip::ZipArchive;

use super::test_filter::MethodFilter;
use super::{Javac, TestFilter, Workspace};
use crate::jvm::Request;
use crate::project::{Module, TestRun};
use crate::{Artifact, Error, Host, Result};

const PLATFORM_COMMONS: &str = "org/junit/platform/commons/util/Preconditions.class";
const PLATFORM_ENGINE: &str = "org/junit/platform/engine/TestEngine.class";
const LAUNCHER: &str = "org/junit/platform/launcher/Launcher.class";
const JUPITER_API: &str = "org/junit/jupiter/api/Test.class";
const JUPITER_ENGINE: &str = "org/junit/jupiter/engine/JupiterTestEngine.class";
const ANY_ENGINE: &str = "META-INF/services/org.junit.platform.engine.TestEngine";
const JUNIT_4: &str = "org/junit/runner/Request.class";
const JUNIT_3: &str = "junit/framework/TestCase.class";
const TESTNG: &str = "org/testng/TestNG.class";
const RECENT_TESTNG: &str = "org/testng/IAlterSuiteListener.class";
const PROCESSOR: &str = "META-INF/services/javax.annotation.processing.Processor";
const ASSERT_THROWS: &str = "org/junit/function/ThrowingRunnable.class";
const MARKERS: [&str; 12] = [
    ASSERT_THROWS,
    PROCESSOR,
    PLATFORM_COMMONS,
    PLATFORM_ENGINE,
    LAUNCHER,
    JUPITER_API,
    JUPITER_ENGINE,
    ANY_ENGINE,
    JUNIT_4,
    JUNIT_3,
    TESTNG,
    RECENT_TESTNG,
];
/// They follow the project's own JUnit 3 on the class path, and so add only what runs its tests.
const JUNIT_3_RUNNER: [[&str; 3]; 2] = [["junit", "junit", "4.13.2"], ["org.hamcrest", "hamcrest-core", "1.3"]];

#[derive(Clone, Debug)]
pub struct Framework {
    kind: Kind,
    /// Jars to add to the class path.
    pub supplied: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum Kind {
    Junit4,
    Platform,
    Testng,
    TestngAndJunit4,
}

/// Tells a worker which framework runs the tests, and how the build sets it up.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SetUp<'a> {
    kind: Kind,
    groups: &'a [String],
    excluded_groups: &'a [String],
    excluded_tests: &'a [String],
    engines: &'a [String],
    excluded_engines: &'a [String],
    suites: Vec<PathBuf>,
    classes: Vec<String>,
}

impl Request for SetUp<'_> {
    const OPERATION: &'static str = "testing.Frameworks";
    type Reply = ();
}

/// How a module's tests are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Junit3,
    Junit4,
    Junit413,
    Jupiter,
    TestNg,
}

/// The files that mark a framework, each with the entry of the class path that holds it.
struct Found<'a>(Vec<(&'static str, &'a Path)>);

impl Dialect {
    /// The newest that the build would run.
    pub(super) fn of(module: &Module) -> Option<Dialect> {
        let found = Found::on(module);
        let runs_jupiter =
            module.test_run.engines.is_empty() || module.test_run.engines.iter().any(|it| it == "junit-jupiter");
        match found.kind(&module.test_run).ok()?? {
            Kind::Platform if found.has(JUPITER_API) && runs_jupiter => Some(Dialect::Jupiter),
            Kind::Testng | Kind::TestngAndJunit4 => Some(Dialect::TestNg),
            _ if found.has(ASSERT_THROWS) => Some(Dialect::Junit413),
            _ if found.has(JUNIT_4) => Some(Dialect::Junit4),
            _ => found.has(JUNIT_3).then_some(Dialect::Junit3),
        }
    }
}

impl Framework {
    /// `None` where the build would find nothing to run tests with.
    pub fn of(module: &Module, host: &dyn Host) -> Result<Option<Framework>> {
        let found = Found::on(module);
        let Some(kind) = found.kind(&module.test_run)? else { return Ok(None) };
        if matches!(kind, Kind::Testng | Kind::TestngAndJunit4) && !found.has(RECENT_TESTNG) {
            return Err(Error::Input(format!("the TestNG of {} is too old. Use 6.10 or later.", module.name)));
        }
        let missing = match kind {
            Kind::Platform => found.missing_from_platform()?,
            Kind::Junit4 | Kind::TestngAndJunit4 if !found.has(JUNIT_4) => JUNIT_3_RUNNER.map(artifact).into(),
            _ => Vec::new(),
        };
        Ok(Some(Framework { kind, supplied: missing.iter().map(|jar| host.resolve(jar)).try_collect()? }))
    }
}

impl Found<'_> {
    fn on(module: &Module) -> Found<'_> {
        Found(module.test.classpath.iter().flat_map(|entry| markers_in(entry)).collect())
    }

    fn holder(&self, marker: &str) -> Option<&Path> {
        self.0.iter().find(|(found, _)| *found == marker).map(|&(_, entry)| entry)
    }

    fn has(&self, marker: &str) -> bool {
        self.holder(marker).is_some()
    }

    /// Unless one is forced, in Surefire's order of preference.
    fn kind(&self, run: &TestRun) -> Result<Option<Kind>> {
        let has_platform = self.has(PLATFORM_COMMONS) && (self.has(JUPITER_API) || self.has(ANY_ENGINE));
        let platform = has_platform.then_some(Kind::Platform);
        let testng = self.has(TESTNG).then_some(Kind::Testng);
        let junit = self.has(JUNIT_3).then_some(Kind::Junit4);
        let both = testng.and(junit).map(|_| Kind::TestngAndJunit4).filter(|_| run.suites.is_empty());
        Ok(match run.framework.as_deref() {
            Some("platform") => platform,
            Some("testng") => testng,
            Some("testng+junit4") => both.or(testng),
            Some("junit4") => junit,
            Some(other) => {
                return Err(Error::Input(format!("`{other}` is no test framework. Use junit4, platform or testng.")));
            }
            None => platform.or(both).or(testng).or(junit),
        })
    }

    /// Gives the parts that a build tool would add, at the project's own version.
    fn missing_from_platform(&self) -> Result<Vec<Artifact>> {
        let platform = self.holder(PLATFORM_ENGINE).or(self.holder(PLATFORM_COMMONS));
        let mut missing = Vec::new();
        for (marker, group, name, same_version_as) in [
            (LAUNCHER, "org.junit.platform", "junit-platform-launcher", platform),
            (PLATFORM_ENGINE, "org.junit.platform", "junit-platform-engine", platform),
            (JUPITER_ENGINE, "org.junit.jupiter", "junit-jupiter-engine", self.holder(JUPITER_API)),
        ] {
            if let (false, Some(jar)) = (self.has(marker), same_version_as) {
                let version = version_of(jar).ok_or_else(|| {
                    Error::Input(format!("{} names no JUnit version. Add {name} to the class path.", jar.display()))
                })?;
                missing.push(artifact([group, name, &version]));
            }
        }
        Ok(missing)
    }
}

impl Workspace {
    /// For a worker whose copy of the project is in `folder`.
    pub(super) fn framework_set_up(&self, module: usize, folder: &Path) -> Result<Option<SetUp<'_>>> {
        let Some(Framework { kind, .. }) = self.frameworks[module] else { return Ok(None) };
        let run = &self.project.modules[module].test_run;
        let mut classes = Vec::new();
        if matches!(kind, Kind::Testng | Kind::TestngAndJunit4) && run.suites.is_empty() {
            let build = TestFilter::of(&run.includes, &run.excludes)?;
            classes = self.test_class_names(module);
            classes.retain(|name| build.narrow(name, MethodFilter::default()).is_some());
        }
        Ok(Some(SetUp {
            kind,
            groups: &run.groups,
            excluded_groups: &run.excluded_groups,
            excluded_tests: &run.excluded_tests,
            engines: &run.engines,
            excluded_engines: &run.excluded_engines,
            suites: run.suites.iter().map(|suite| self.snapshot.locate(suite, folder)).collect(),
            classes,
        }))
    }
}

pub(super) fn artifact([group, name, version]: [&str; 3]) -> Artifact {
    Artifact { group: group.into(), name: name.into(), version: version.into() }
}

/// Whether javac could find an annotation processor.
pub fn may_process(javac: &Javac) -> bool {
    javac.arguments.iter().any(|argument| argument.trim_start_matches('-').starts_with("processor"))
        || javac.classpath.iter().flat_map(|entry| markers_in(entry)).any(|(marker, _)| marker == PROCESSOR)
}

fn markers_in(entry: &Path) -> Vec<(&'static str, &Path)> {
    let jar = open(entry);
    let holds = |marker: &&str| match &jar {
        Some(jar) => jar.index_for_name(marker).is_some(),
        None => entry.join(marker).is_file(),
    };
    MARKERS.into_iter().filter(holds).map(|marker| (marker, entry)).collect()
}

fn version_of(jar: &Path) -> Option<String> {
    let manifest = read_to_string(open(jar)?.by_name("META-INF/MANIFEST.MF").ok()?).ok()?;
    manifest.lines().find_map(|line| line.strip_prefix("Implementation-Version: ")).map(str::to_owned)
}

fn open(jar: &Path) -> Option<ZipArchive<BufReader<File>>> {
    ZipArchive::new(BufReader::new(File::open(jar).ok()?)).ok()
}
