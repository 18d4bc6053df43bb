//! Runs the project's tests on variants, as a second line of defence behind the transformations' preconditions.

use std::collections::HashMap;
use std::time::Duration;

use itertools::Itertools;

use super::program::Program;
use crate::evaluate::{Baseline, Evaluator, Scope, Target, TestFilter, TestSet, Workspace};
use crate::run::Run;
use crate::source::Method;
use crate::{Error, Result};

/// Each variant gets the quickest tests that reach its method, up to this long.
const TIME_FOR_EACH: Duration = Duration::from_secs(1);

pub struct VariantTester<'a> {
    workspace: &'a Workspace,
    baseline: Baseline,
    evaluator: Evaluator<'a>,
    /// The test sets by file and method. There is none where no test can judge a change.
    test_sets: HashMap<(String, Option<Method>), Option<TestSet>>,
}

/// What the tests say of a variant: how many passed, or which failed and why.
#[derive(Clone, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum TestCheck {
    Untested,
    Passed(usize),
    Failed(String),
}

impl<'a> VariantTester<'a> {
    /// Runs the baseline, and gives `None` where no test can judge a variant.
    pub fn start(run: &Run, workspace: &'a Workspace, reaching: Vec<Target>) -> Result<Option<VariantTester<'a>>> {
        if !run.options.test_variants || workspace.require_tests().is_err() {
            return Ok(None);
        }
        let tests = run.options.tests.as_deref().map(TestFilter::parse).transpose()?;
        let is_narrowed = tests.is_some();
        let scope = Scope { tests, named: None, reaching, patience: Some(run.options.budget) };
        let baseline = match Baseline::take(workspace, &scope, &run.settings(), run.host) {
            Err(Error::Input(why)) if !is_narrowed => {
                run.host.warn(&format!("The variants are compiled but not tested: {why}"));
                return Ok(None);
            }
            baseline => baseline?,
        };
        let evaluator = Evaluator::new(workspace, run.settings());
        Ok(Some(VariantTester { workspace, baseline, evaluator, test_sets: HashMap::new() }))
    }

    /// Tests variants. Each comes with the original method that it changed last, if it changed one.
    pub fn test(&mut self, variants: &[(&Program, Option<&Method>)]) -> Result<Vec<TestCheck>> {
        let keys = variants.iter().map(|(program, method)| (program.path.clone(), method.cloned())).collect_vec();
        for (key, (program, method)) in keys.iter().zip(variants) {
            if !self.test_sets.contains_key(key) {
                let test_set = self.test_set(program, *method)?;
                self.test_sets.insert(key.clone(), test_set);
            }
        }
        let changed: Vec<_> = variants.iter().map(|(program, _)| program.variant(self.workspace)).try_collect()?;
        let trials = keys.iter().zip(&changed).filter_map(|(key, it)| Some((self.test_sets[key].as_ref()?, it)));
        let mut outcomes = self.evaluator.evaluate_each(&trials.collect_vec())?.into_iter();
        let check = |key| {
            let Some(outcome) = self.test_sets[key].as_ref().and_then(|_| outcomes.next()) else {
                return TestCheck::Untested;
            };
            let results = outcome.runs.iter().flatten();
            match results.clone().find(|result| result.failed()) {
                Some(failure) => TestCheck::Failed(format!("{} ({})", failure.test, failure.cause())),
                None if outcome.passed() => TestCheck::Passed(results.count()),
                None => TestCheck::Untested,
            }
        };
        Ok(keys.iter().map(check).collect())
    }

    /// A change outside all methods is judged by the tests of any method of its file.
    fn test_set(&mut self, program: &Program, method: Option<&Method>) -> Result<Option<TestSet>> {
        let file = self.workspace.source(program.module, &program.path)?;
        let targets =
            self.workspace.targets_in(program.module, &file, |it| method.is_none_or(|method| method == it))?;
        let Some(busiest) = targets.iter().max_by_key(|target| self.baseline.calls(&target.reference)) else {
            return Ok(None);
        };
        let time = TIME_FOR_EACH / targets.len() as u32;
        let tests =
            targets.iter().flat_map(|target| self.baseline.covering_within(target, time)).unique().collect_vec();
        if tests.is_empty() {
            return Ok(None);
        }
        Ok(Some(self.evaluator.test_set(busiest, &tests)?).filter(|test_set| test_set.unusable().is_none()))
    }
}
