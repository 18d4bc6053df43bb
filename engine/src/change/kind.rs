//! What a changed file means for the program. A file of no known kind may mean anything.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::build_file;
use crate::evaluate::Workspace;

const NAMED_FILES: usize = 3;

static BUILD_FILE: LazyLock<Regex> = LazyLock::new(|| {
    regex(&[
        r"(^|/)(pom\.xml|build\.xml|gradle\.properties|lombok\.config)$",
        r"\.(gradle|gradle\.kts|lockfile|versions\.toml)$",
        r"(^|/)(\.mvn|gradle|buildSrc|build-logic)/",
    ])
});
/// What documents the code may also lie among it.
static JAVADOC: LazyLock<Regex> = LazyLock::new(|| {
    regex(&[r"/(package|overview)\.html$", r"/doc-files/", r"(^|/)src/main/(javadoc|asciidoc)/", r"/README[^/]*$"])
});
static MAIN_FOLDER: LazyLock<Regex> = LazyLock::new(|| regex(&[r"(^|/)src/main[^/]*/"]));
static TEST_FOLDER: LazyLock<Regex> =
    LazyLock::new(|| regex(&[r"(^|/)src/(test[^/]*|[^/]*Test|it|jmh|benchmarks?|perf)/"]));
static DOCUMENT: LazyLock<Regex> = LazyLock::new(|| {
    regex(&[
        r"(?i:\.(md|markdown|adoc|asciidoc|rst|diff|patch|orig|rej|log|iml)$)",
        r"(?i:(^|/)(readme|change(s|log)|history|news|release-?_?notes|licen[cs]e|notice|authors|credits|contributors)(\.(txt|html|xml))?$)",
        r"(^|/)(src/(changes|site|docs?)|release-notes)/",
        // Coding assistants keep their settings here.
        r"^(\.mcp\.json$|\.(claude|codex|cursor|gemini)/)",
        r"^(docs?|\.github|\.circleci|\.idea|\.vscode|\.settings)/",
        r"(^|/)(\.gitignore|\.editorconfig|\.mailmap|\.DS_Store|\.travis\.yml|\.gitlab-ci\.yml|\.project|\.classpath)$",
    ])
});
/// A folder of documents may also hold a module.
static CODE: LazyLock<Regex> = LazyLock::new(|| regex(&[r"\.(java|kt|groovy|scala|jar)$"]));

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// A main Java source that the build compiles.
    Source,
    Resource,
    /// A build file, changed in a way that can alter what runs.
    Setting,
    /// A build file, changed only in what it says of the project or in the libraries of its tests.
    MinorSetting,
    Unknown,
    /// A binary file that tests or code may read, of which a patch gives only the name.
    Unread,
    Test,
    /// Any other file among the tests, which any of them may read.
    TestData,
    Document,
}

impl Kind {
    /// `other` is the file on the side that the workspace does not have.
    pub fn of(workspace: &Workspace, path: &str, other: Option<&[u8]>) -> Kind {
        let file = workspace.project.root.join(path);
        let modules = || workspace.project.modules.iter();
        let is_among_sources = workspace.module_of(path).is_some();
        let is_among_tests = modules().flat_map(|module| &module.test.roots).any(|root| file.starts_with(root));
        if workspace.test_class(path).is_some() {
            Kind::Test
        } else if is_among_sources && workspace.is_compiled(path) {
            Kind::Source
        } else if workspace.is_main_resource(path) {
            Kind::Resource
        } else if JAVADOC.is_match(path) && !CODE.is_match(path) && !TEST_FOLDER.is_match(path) {
            Kind::Document
        } else if MAIN_FOLDER.is_match(path) && !TEST_FOLDER.is_match(path) {
            if is_copied(workspace, path) { Kind::Resource } else { Kind::Unknown }
        } else if is_among_tests && !is_among_sources || TEST_FOLDER.is_match(path) {
            Kind::TestData
        } else if is_build_file(path) {
            let is_minor =
                workspace.read(path).zip(other).is_some_and(|(own, other)| build_file::is_alike(path, &own, other));
            if is_minor { Kind::MinorSetting } else { Kind::Setting }
        } else if is_copied(workspace, path) {
            Kind::Resource
        } else if DOCUMENT.is_match(path) && !CODE.is_match(path) {
            Kind::Document
        } else {
            Kind::Unknown
        }
    }

    /// Why a change of these files is not passed and what would settle it, as a clause.
    pub fn obstacle(self, paths: &[&str]) -> Option<String> {
        let by_hand = "Review that part yourself, commit it first, and analyse the rest against that commit";
        let (cause, remedy) = match self {
            Kind::Resource => ("the code may read, and behaviour is compared only under the same resources", by_hand),
            Kind::Setting => {
                ("can alter libraries or compiler options, and both sides get the working tree's", by_hand)
            }
            Kind::Unknown => ("gin does not compile, and the build or the code may use", by_hand),
            Kind::Unread => {
                ("gin cannot take from a diff, as it is not text", "Apply the patch, and run without `patch`")
            }
            _ => return None,
        };
        let (named, rest) = paths.split_at(paths.len().min(NAMED_FILES));
        let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
        Some(format!("it changes {}{more}, which {cause}. {remedy}", named.join(", ")))
    }
}

pub fn is_build_file(path: &str) -> bool {
    BUILD_FILE.is_match(path)
}

/// A build may take resources from any folder, and they then show among the classes.
fn is_copied(workspace: &Workspace, path: &str) -> bool {
    let tails = || [path].into_iter().chain(path.match_indices('/').map(|(slash, _)| &path[slash + 1..]));
    let holds = |folder: &Path| tails().any(|tail| folder.join(tail).is_file());
    (0..workspace.project.modules.len()).flat_map(|module| workspace.main_outputs(module)).any(|it| holds(&it))
}

fn regex(alternatives: &[&str]) -> Regex {
    Regex::new(&alternatives.join("|")).expect("it is valid")
}
