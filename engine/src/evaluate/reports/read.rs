//! JUnit's XML reports, as Surefire and Gradle write them.

use std::collections::HashSet;
use std::path::Path;
use std::time::SystemTime;
use std::{fmt, fs};

use itertools::Itertools;
use serde::Deserialize;
use serde::de::IgnoredAny;
use walkdir::{DirEntry, WalkDir};

use super::{CaseStatus, top_level};
use crate::evaluate::Test;
use crate::project::{Module, Project};

/// Reports hold the tests' output too.
const MAX_REPORT_BYTES: u64 = 64 << 20;
/// The worker's words when it stops code that reaches outside.
const STOPPED: &str = "gin stopped code that";
/// Reports in these are the data of tests.
const INPUT_FOLDERS: [&str; 2] = ["test-classes", "build/resources"];
const BUILD_FILES: [&str; 4] = ["pom.xml", "build.gradle", "build.gradle.kts", "gradle.properties"];

/// One test in a report.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Case {
    pub class: String,
    /// A method's name with any parameters, or a display name.
    pub name: String,
    pub status: CaseStatus,
}

impl Case {
    pub fn method(&self) -> &str {
        self.name.split(['(', '[', '{']).next().unwrap_or_default().trim()
    }

    /// As far as the names tell: any invocation of the method will do.
    pub fn is(&self, test: &Test) -> bool {
        self.method() == test.method && top_level(&self.class) == top_level(&test.declaring_class())
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "{}{}{:.200}",
            self.class,
            if self.name.is_empty() { "" } else { "." },
            self.name.trim_end_matches("()")
        )
    }
}

#[derive(Default)]
pub struct Reports {
    pub cases: Vec<Case>,
    /// The classes in whose reports gin stops code.
    pub stopped: HashSet<String>,
    pub stale: usize,
    pub unreadable: usize,
}

impl Reports {
    /// `classes` are the top-level classes of tests. A case that names none of them belongs to its file's.
    pub fn read(folder: &Path, last_change: SystemTime, classes: &HashSet<&str>) -> Reports {
        Reports::among(WalkDir::new(folder).max_depth(1).sort_by_file_name(), last_change, |it| classes.contains(it))
    }

    /// All that a build has written in a copy of the project since it started.
    pub fn below(root: &Path, started: SystemTime) -> Reports {
        let entries = WalkDir::new(root).min_depth(1).sort_by_file_name().into_iter();
        let entries = entries.filter_entry(|entry| !INPUT_FOLDERS.iter().any(|name| entry.path().ends_with(name)));
        Reports::among(entries, started, |name| !name.is_empty() && !name.contains(' '))
    }

    fn among(
        entries: impl IntoIterator<Item = Result<DirEntry, walkdir::Error>>,
        last_change: SystemTime,
        is_class: impl Fn(&str) -> bool,
    ) -> Reports {
        let mut reports = Reports::default();
        for entry in entries.into_iter().flatten() {
            let name = entry.file_name().to_string_lossy();
            let Some(suite) = name.strip_prefix("TEST-").and_then(|name| name.strip_suffix(".xml")) else { continue };
            if modified(entry.path()).is_some_and(|written| written < last_change) {
                reports.stale += 1;
            } else if let Some((Suite { testcase }, is_stopped)) = parse(entry.path()) {
                let cases = testcase.into_iter().map(|case| case.within(suite, &is_class)).collect_vec();
                reports.stopped.extend(cases.iter().filter(|_| is_stopped).map(|case| case.class.clone()));
                reports.cases.extend(cases);
            } else {
                reports.unreadable += 1;
            }
        }
        reports
    }
}

/// When a module's sources, resources or build files last changed. Classes tell nothing, as builds often compile them
/// anew. A folder's own time shows that a file was removed.
pub fn last_change(project: &Project, module: &Module) -> SystemTime {
    let roots = || module.main.roots.iter().chain(&module.test.roots);
    let trees = roots().flat_map(|root| [root.clone(), root.with_file_name("resources")]);
    let sources = trees.flat_map(|tree| WalkDir::new(tree).into_iter().flatten()).map(DirEntry::into_path);
    let folders = roots().flat_map(|root| root.ancestors()).filter(|folder| folder.starts_with(&project.root)).unique();
    let build_files = folders.flat_map(|folder| BUILD_FILES.map(|name| folder.join(name)));
    sources.chain(build_files).filter_map(|path| modified(&path)).max().unwrap_or(SystemTime::UNIX_EPOCH)
}

fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|metadata| metadata.modified()).ok()
}

/// With whether gin stops code in it.
fn parse(file: &Path) -> Option<(Suite, bool)> {
    fs::metadata(file).ok().filter(|metadata| metadata.is_file() && metadata.len() <= MAX_REPORT_BYTES)?;
    // A test may print anything.
    let text = String::from_utf8_lossy(&fs::read(file).ok()?).into_owned();
    Some((quick_xml::de::from_str(&text).ok()?, text.contains(STOPPED)))
}

#[derive(Deserialize)]
struct Suite {
    #[serde(default)]
    testcase: Vec<Element>,
}

/// A test that passed when it was tried again has only `flakyFailure` and `flakyError`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Element {
    #[serde(rename = "@classname")]
    class: String,
    #[serde(rename = "@name")]
    name: String,
    failure: Vec<IgnoredAny>,
    error: Vec<IgnoredAny>,
    skipped: Vec<IgnoredAny>,
}

impl Element {
    fn within(self, suite: &str, is_class: impl Fn(&str) -> bool) -> Case {
        let status = match (self.failure.len() + self.error.len(), self.skipped.len()) {
            (0, 0) => CaseStatus::Passed,
            (0, _) => CaseStatus::Skipped,
            _ => CaseStatus::Failed,
        };
        // Surefire's `reportNameSuffix` follows a bracket in the one, and a dash in the other.
        let named = self.class.split('(').next().filter(|class| is_class(top_level(class)));
        let class = named.or(suite.split('-').next()).unwrap_or_default().to_owned();
        Case { class, name: self.name, status }
    }
}
