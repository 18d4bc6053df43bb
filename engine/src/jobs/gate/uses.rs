//! Follows what the project's classes refer to, to find the tests that can reach a change and the tests that have
//! changed themselves.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::path::PathBuf;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::changes::{Changes, Difference};
use crate::Result;
use crate::evaluate::{TestClass, Workspace, top_level};
use crate::jvm::Request;
use crate::profile::split_name;

/// A shorter part of a file's name would be found in strings that have nothing to do with it.
const SHORTEST_STEM: usize = 5;

/// How likely a class of tests is to show what a change costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// It names a changed class, or has a changed library.
    Near,
    /// It reaches a change through this many other classes of the main code.
    Far(usize),
    /// It reaches only a supertype of what changed, as when a framework finds the implementation.
    Remote,
    /// It reaches only code that finds classes by name.
    Reflective,
}

/// What each class of the project refers to, by the class's binary name.
#[derive(Deserialize)]
pub struct Uses(HashMap<String, ClassUses>);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ClassUses {
    classes: Vec<String>,
    supertypes: Vec<String>,
    files: Vec<String>,
    is_reflective: bool,
    /// The methods by simple name, which only test code has. A constructor goes by the name of its class.
    methods: Option<HashMap<String, Mentions>>,
}

#[derive(Deserialize)]
struct Mentions {
    names: HashSet<String>,
    role: Role,
}

/// Who calls a method of test code.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Role {
    /// Only code that names it calls it.
    Helper,
    /// The framework or main code may call it too.
    Open,
    Test,
    /// The framework calls it before tests.
    Hook,
}

/// The test methods of a class that may no longer do what they did, and so cannot be compared with their old runs.
#[derive(Debug, PartialEq)]
pub enum Altered {
    Only(HashSet<String>),
    All,
}

impl Altered {
    pub fn includes(&self, method: &str) -> bool {
        !matches!(self, Altered::Only(methods) if !methods.contains(method))
    }

    pub fn includes_any(&self) -> bool {
        !matches!(self, Altered::Only(methods) if methods.is_empty())
    }
}

impl Uses {
    pub fn read(workspace: &Workspace, changes: &Changes) -> Result<Uses> {
        let modules = 0..workspace.project.modules.len();
        let paths = changes.resources.keys().map(|path| &**path).chain(changes.test_files.keys().map(String::as_str));
        workspace.compiler(0).call(&ReadUses {
            main_folders: modules.clone().map(|module| workspace.main_classes(module)).collect(),
            test_folders: modules.map(|module| workspace.test_classes(module)).collect(),
            files: paths.map(|path| (path, words_for(path))).collect(),
        })
    }

    /// Selects the test classes that can reach what changed, nearest first. `sees` tells whether one module's tests see
    /// another module, and `has_run_it` whether a class is known to run a change.
    pub fn select(
        &self,
        changes: &Changes,
        classes: Vec<TestClass>,
        sees: impl Fn(usize, usize) -> bool,
        has_run_it: impl Fn(&TestClass) -> bool,
    ) -> Vec<(Reach, TestClass)> {
        let reads_changed = |uses: &ClassUses| uses.files.iter().any(|file| changes.resources.contains_key(&**file));
        let readers = self.0.iter().filter(|(_, uses)| reads_changed(uses)).map(|(name, _)| name.as_str());
        let changed = changes.classes().chain(readers).collect_vec();
        let distances = self.distances(changed.clone());
        // The inventory gives local classes names of its own, which the bytecode lacks. So every class within the same
        // top-level class counts as changed.
        let families: HashSet<&str> = changed.into_iter().map(top_level).collect();
        let members = self.0.keys().map(String::as_str).filter(|class| families.contains(top_level(class)));
        let through_supertypes = self.distances(self.closure(members.collect(), |uses| &uses.supertypes, |_| true));
        let by_name = self.distances(self.0.iter().filter(|(_, uses)| uses.is_reflective).map(|(name, _)| &**name));

        let reach = |TestClass { module, name, .. }: &TestClass, has_run_it| {
            let has_library = changes.libraries.values().any(|modules| modules.contains(module));
            Some(match distances.get(top_level(name)) {
                _ if has_library || has_run_it => Reach::Near,
                Some(0) => Reach::Near,
                Some(&distance) => Reach::Far(distance),
                // A library may read a resource that no class names.
                None if changes.resources.values().flatten().any(|&other| sees(*module, other)) => {
                    Reach::Far(usize::MAX)
                }
                None if !changes.in_modules.iter().any(|&other| sees(*module, other)) => return None,
                None if through_supertypes.contains_key(top_level(name)) => Reach::Remote,
                None if by_name.contains_key(top_level(name)) => Reach::Reflective,
                None => return None,
            })
        };
        let selected = classes.into_iter().filter_map(|class| Some((reach(&class, has_run_it(&class))?, class)));
        selected.sorted_by_key(|(reach, class)| (*reach, class.module, distances.get(top_level(&class.name)))).collect()
    }

    /// Tells through how many other main classes a test class refers to the class of a change.
    pub fn distance(&self, tests: &str, class: &str) -> Option<usize> {
        self.distances([class]).get(top_level(tests)).copied()
    }

    /// Follows changed methods and files through the test code that a class uses. Methods go by their simple names,
    /// which can only make more tests count as altered.
    pub fn altered(&self, changes: &Changes, class: &str) -> Altered {
        let is_named = |path: &String| self.0.values().any(|uses| uses.files.contains(path));
        if changes.test_files.iter().any(|(path, change)| *change == Difference::Edited && !is_named(path)) {
            return Altered::All;
        }
        let used = self.closure(vec![class], |uses| &uses.classes, |uses| uses.methods.is_some());
        let methods = used.iter().flat_map(|&owner| {
            self.0[owner].methods.iter().flatten().map(move |(name, mentions)| (owner, name.as_str(), mentions))
        });
        let methods = methods.collect_vec();
        let is_mentioned = |name: &str| methods.iter().any(|(_, by, it)| *by != name && it.names.contains(name));
        let has_tests = |owner: &str| methods.iter().any(|(class, _, it)| *class == owner && it.role == Role::Test);

        let edited =
            changes.test_methods.iter().map(|method| split_name(method)).filter(|(owner, _)| used.contains(owner));
        let mut pending =
            edited.map(|(owner, name)| (owner, if name == "<init>" { owner } else { name })).collect_vec();
        let reads_changed = |it: &Mentions| changes.test_files.keys().any(|path| it.names.contains(path));
        pending.extend(methods.iter().filter(|(.., it)| reads_changed(it)).map(|&(owner, name, _)| (owner, name)));
        let mut altered = HashSet::new();
        while let Some((owner, name)) = pending.pop() {
            if !altered.insert((owner, name)) {
                continue;
            }
            match self.0[owner].methods.as_ref().and_then(|methods| methods.get(name)).map(|it| it.role) {
                Some(Role::Helper | Role::Test) => {}
                // Main code may call it on an object that a test made, so whatever constructs its class is altered.
                Some(Role::Open) if !has_tests(owner) && is_mentioned(owner) => pending.push((owner, owner)),
                Some(Role::Open) if is_mentioned(name) => {}
                _ => return Altered::All,
            }
            pending
                .extend(methods.iter().filter(|(.., it)| it.names.contains(name)).map(|&(owner, by, _)| (owner, by)));
        }
        Altered::Only(altered.into_iter().map(|(_, name)| name.to_owned()).collect())
    }

    /// Finds each top-level class that leads to one of `classes`, with the number of main classes on the way.
    fn distances<'u>(&'u self, classes: impl IntoIterator<Item = &'u str>) -> HashMap<&'u str, usize> {
        let edges = self.0.iter().flat_map(|(user, uses)| {
            uses.classes.iter().map(move |used| (top_level(used), (top_level(user), uses.methods.is_some())))
        });
        let users = edges.into_group_map();
        let mut pending: VecDeque<_> = classes.into_iter().map(|class| (top_level(class), 0)).collect();
        let mut distances = HashMap::new();
        while let Some((class, distance)) = pending.pop_front() {
            if distances.contains_key(class) {
                continue;
            }
            distances.insert(class, distance);
            for &(user, is_test_code) in users.get(class).into_iter().flatten() {
                if is_test_code {
                    pending.push_front((user, distance));
                } else {
                    pending.push_back((user, distance + 1));
                }
            }
        }
        distances
    }

    /// Follows `next` from some classes, through those of the project that `admits` lets in.
    fn closure<'u>(
        &'u self,
        mut pending: Vec<&'u str>,
        next: fn(&ClassUses) -> &Vec<String>,
        admits: fn(&ClassUses) -> bool,
    ) -> HashSet<&'u str> {
        let mut found = HashSet::new();
        while let Some(class) = pending.pop() {
            if let Some(uses) = self.0.get(class).filter(|uses| admits(uses) && found.insert(class)) {
                pending.extend(next(uses).iter().map(String::as_str));
            }
        }
        found
    }
}

/// Lists the words by which code may name a file: its name, with or without the extension, and its folder.
fn words_for(path: &str) -> Vec<&str> {
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    let stem = name.split('.').next().unwrap_or(name);
    [stem, folder].into_iter().filter(|word| word.len() >= SHORTEST_STEM).chain([name]).collect()
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ReadUses<'a> {
    main_folders: Vec<PathBuf>,
    test_folders: Vec<PathBuf>,
    files: BTreeMap<&'a str, Vec<&'a str>>,
}

impl Request for ReadUses<'_> {
    const OPERATION: &'static str = "gate.ReadUses";
    type Reply = Uses;
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Fixture;

    const TEST: &str = r#"package p; import org.junit.*;
        public class ATest extends Parent {
            static int size() { return 1; }
            @Test public void plain() { new A(); }
            @Test public void helped() { Runnable inner = () -> size(); }
            @Test public void stubbed() { new Stub(); }
            @Test public void reads() { String name = "/inputs/large.txt"; }
        }
        abstract class Parent { @Before public void prepare() {} static void unused() {} }
        class Stub implements Runnable { public void run() {} }"#;

    #[test]
    fn changes_are_followed_through_main_code_and_through_test_code() {
        let fixture = Fixture::new(&[
            ("src/main/java/p/A.java", "package p; class A implements I { B b; } class B {} interface I {}"),
            ("src/test/java/p/ATest.java", TEST),
            ("src/test/java/p/Others.java", "package p; class BTest { B b; } class ITest { I i; } class NoTest {}"),
            (
                "src/test/java/p/ByTest.java",
                "package p; class ByTest { ByTest(String it) throws Exception { Class.forName(it); } }",
            ),
        ]);
        let files = |path: &str| [(path.to_owned(), Difference::Edited)].into();
        let mut changes = Changes { test_files: files("inputs/large.txt"), ..Changes::default() };
        let uses = Uses::read(&fixture.workspace, &changes).unwrap();

        let selected = |method: &str| {
            let class = |name| TestClass { module: 0, name: format!("p.{name}Test"), methods: Default::default() };
            let changes = Changes { edited: [method.into()].into(), in_modules: [0].into(), ..Changes::default() };
            let selected = uses.select(&changes, ["A", "B", "By", "I", "No"].map(class).into(), |_, _| true, |_| false);
            selected.iter().map(|(reach, class)| format!("{} {reach:?}", class.name)).join(", ")
        };
        assert_eq!(selected("p.B.<init>()"), "p.BTest Near, p.ATest Far(1), p.ByTest Reflective");
        assert_eq!(selected("p.A.<init>()"), "p.ATest Near, p.ITest Remote, p.ByTest Reflective");

        let altered = |changes: &Changes| {
            let altered = uses.altered(changes, "p.ATest");
            ["plain", "helped", "stubbed", "reads"].into_iter().filter(|test| altered.includes(test)).join(" ")
        };
        assert_eq!(altered(&changes), "reads");
        changes.test_files = files("unnamed.txt");
        assert_eq!(uses.altered(&changes, "p.ATest"), Altered::All);
        let all = "plain helped stubbed reads";
        let edits =
            [("ATest.plain", "plain"), ("ATest.size", "helped"), ("Stub.run", "stubbed"), ("Parent.unused", "")];
        for (method, tests) in edits.into_iter().chain([("Parent.prepare", all), ("Parent.<init>", all)]) {
            let changes = Changes { test_methods: [format!("p.{method}()").into()].into(), ..Changes::default() };
            assert_eq!(altered(&changes), tests, "{method}");
        }
    }
}
