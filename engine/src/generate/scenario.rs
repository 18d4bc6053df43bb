//! The example code that the generator watches for each class.

use itertools::Itertools;

use super::classes::Class;
use crate::evaluate::{Baseline, Scope, Test, TestFilter, Workspace};
use crate::generate::Scenario;
use crate::run::Run;
use crate::{Error, Result};

const TESTS_FOR_A_METHOD: usize = 12;
const TESTS_FOR_A_CLASS: usize = 150;

/// Gives a scenario for each class, as the option `scenario` says.
pub fn for_each(run: &Run, workspace: &Workspace, classes: &[Class]) -> Result<Vec<Scenario>> {
    match run.options.scenario.trim() {
        word if word.eq_ignore_ascii_case("none") => Ok(vec![Scenario::default(); classes.len()]),
        word if word.eq_ignore_ascii_case("tests") => {
            let baseline = baseline(run, workspace, classes)?;
            Ok(classes.iter().map(|class| of_tests(&baseline, class)).collect())
        }
        name => {
            let scenario = Scenario { method: Some(method(workspace, name)?), ..Scenario::default() };
            Ok(vec![scenario; classes.len()])
        }
    }
}

/// Each method's likeliest tests come before any other's next.
pub fn of_tests(baseline: &Baseline, class: &Class) -> Scenario {
    let ranked = class.targets.iter().flat_map(|target| {
        baseline
            .covering(target)
            .into_iter()
            .filter(|test| test.module == class.module)
            .take(TESTS_FOR_A_METHOD)
            .enumerate()
    });
    let tests = ranked.sorted_by_key(|(rank, _)| *rank).map(|(_, test): (_, Test)| test);
    Scenario { tests: tests.unique().take(TESTS_FOR_A_CLASS).collect(), ..Scenario::default() }
}

/// Runs the tests that reach the classes. The baseline is empty where no test passes.
fn baseline(run: &Run, workspace: &Workspace, classes: &[Class]) -> Result<Baseline> {
    let tests = run.options.tests.as_deref().map(TestFilter::parse).transpose()?;
    if !classes.iter().any(|class| workspace.has_tests(class.module)) {
        return Ok(Baseline::default());
    }
    let reaching = classes.iter().flat_map(|class| class.targets.clone()).collect();
    let scope = Scope { tests, reaching, patience: Some(run.options.budget), named: None };
    match Baseline::take(workspace, &scope, &run.settings(), run.host) {
        Err(Error::Input(why)) if scope.tests.is_none() => {
            run.host.warn(&format!("There is no scenario: {why}"));
            Ok(Baseline::default())
        }
        baseline => baseline,
    }
}

fn method(workspace: &Workspace, name: &str) -> Result<(String, String)> {
    let mut modules = 0..workspace.project.modules.len();
    let (class, method) = name.trim_end_matches("()").rsplit_once(['.', '#']).unwrap_or_default();
    let is_class = |binary: &String| binary.replace('$', ".") == class.replace('$', ".");
    let found = modules
        .find_map(|it| workspace.main_class_names(it).into_iter().chain(workspace.test_class_names(it)).find(is_class));
    found.map(|class| (class, method.to_owned())).ok_or_else(|| {
        Error::Input(format!(
            "`scenario` cannot be `{name:.200}`: give `tests`, `none`, or `pkg.Class.method` of a class in the project."
        ))
    })
}
