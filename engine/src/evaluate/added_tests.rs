//! Tests that a run adds to its own copy of the project.

use std::collections::BTreeMap;
use std::time::Duration;

use itertools::Itertools;

use super::frameworks::{Dialect, Framework, artifact};
use super::lane::{Lane, Rules};
use super::observe::{Sharing, TestClass};
use super::test_filter::MethodFilter;
use super::workspace::class_file;
use super::{Compiled, TestResult, Tuning, Workspace, facts, write_classes};
use crate::jvm::Classes;
use crate::{Host, Result};

const TIMEOUT: Duration = Duration::from_secs(10);
const JUNIT_5: [[&str; 3]; 4] = [
    ["org.junit.jupiter", "junit-jupiter-api", "5.10.2"],
    ["org.junit.platform", "junit-platform-commons", "1.10.2"],
    ["org.opentest4j", "opentest4j", "1.3.0"],
    ["org.apiguardian", "apiguardian-api", "1.1.2"],
];

impl Workspace {
    /// Lets a module run tests though it has none. One without a framework is lent JUnit 5.
    pub fn make_room_for_tests(&mut self, module: usize, host: &dyn Host) -> Result<()> {
        let description = &mut self.project.modules[module];
        if Dialect::of(description).is_none() {
            host.warn(&format!(
                "{} has no test framework, so its tests are written for JUnit 5. Add junit-jupiter to run them.",
                description.name
            ));
            let jars: Vec<_> = JUNIT_5.map(artifact).iter().map(|jar| host.resolve(jar)).try_collect()?;
            description.test.classpath.extend(jars);
            description.test_run.framework = None;
        }
        self.frameworks[module] = Framework::of(description, host)?;
        Ok(())
    }

    /// Lifts the build's choice of groups, engines and suites, which no added test belongs to.
    pub fn run_all_groups(&mut self, module: usize) {
        let run = &mut self.project.modules[module].test_run;
        run.groups.clear();
        run.engines.clear();
        run.suites.clear();
    }

    pub fn has_tests(&self, module: usize) -> bool {
        !self.test_class_names(module).is_empty()
    }

    pub fn has_test_class(&self, module: usize, class: &str) -> bool {
        self.test_outputs(module).iter().any(|folder| class_file(folder, class).is_file())
    }

    pub fn dialect(&self, module: usize) -> Dialect {
        Dialect::of(&self.project.modules[module]).unwrap_or(Dialect::Jupiter)
    }

    /// The language level of a module's tests, if the build names one.
    pub fn test_release(&self, module: usize) -> Option<u32> {
        let description = &self.project.modules[module];
        facts::release(&description.test.compiler_arguments).or(facts::release(&description.main.compiler_arguments))
    }

    /// `is_strict` asks for all of the project's own options, under which a warning may be an error.
    pub fn compile_test(&self, module: usize, class: &str, text: &str, is_strict: bool) -> Result<Compiled> {
        let own = [self.test_outputs(module), self.main_outputs(module)].concat();
        let javac = self.javac_for(&self.project.modules[module].test, &own);
        let sources = BTreeMap::from([(class.replace('.', "/") + ".java", text.to_owned())]);
        Ok(self.compiler(module).compile(&if is_strict { javac } else { javac.lenient() }, sources)?.compiled())
    }

    /// Puts a class among a module's tests, whatever the filters, and runs it in a new JVM.
    pub fn add_test(&self, module: usize, slot: usize, class: &str, classes: &Classes) -> Result<Vec<TestResult>> {
        write_classes(classes, &self.test_classes(module))?;
        self.added.lock().expect("no panic holds it").insert((module, class.to_owned()));
        let class = TestClass { module, name: class.to_owned(), methods: MethodFilter::default() };
        let lane = &mut Lane::new(self, slot, Tuning::Brief);
        Ok(class.observe(lane, &Rules::unguarded(TIMEOUT), Sharing::Apart)?.results().cloned().collect())
    }

    pub fn is_added(&self, module: usize, class: &str) -> bool {
        self.added.lock().expect("no panic holds it").contains(&(module, class.to_owned()))
    }
}
