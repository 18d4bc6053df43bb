//! Runs each variant once, and answers every strategy from those outcomes.

use std::collections::HashMap;

use gin::Result;
use gin::edit::{FileChange, Patch};
use gin::evaluate::Status;
use gin::repair::{Case, CaseRunner, RunMode, TestOutcome, TestOutcomes, Tester, Tests};
use itertools::Itertools;

/// For a case with one suspect.
pub struct Cached<'c, 'w> {
    /// How many tests would have run.
    pub evaluations: usize,
    /// One for each text that compiled, in the order in which they were first tried.
    pub compiled: Vec<Patch>,
    case: &'c Case,
    runner: &'c mut CaseRunner<'w>,
    /// By text, the tests that passed among those that reach the suspect.
    passed: HashMap<String, Option<Tests>>,
}

impl<'c, 'w> Cached<'c, 'w> {
    pub fn new(case: &'c Case, runner: &'c mut CaseRunner<'w>) -> Cached<'c, 'w> {
        Cached { evaluations: 0, compiled: Vec::new(), case, runner, passed: HashMap::new() }
    }

    pub fn text(&self, patch: &Patch) -> String {
        let file = &self.case.suspects[0].target.file;
        patch.apply(file).variant.changes.first().map_or_else(|| file.text().to_owned(), FileChange::text)
    }

    pub fn passed(&self, patch: &Patch) -> Tests {
        self.passed[&self.text(patch)].clone().unwrap_or_default()
    }

    fn recall(&mut self, mode: RunMode, trials: &[(&Patch, &Tests)]) -> Result<Vec<Option<TestOutcomes>>> {
        let (reaching, texts) = (&self.case.suspects[0].tests, trials.iter().map(|it| self.text(it.0)).collect_vec());
        let new = trials.iter().zip(&texts).filter(|(_, text)| !self.passed.contains_key(*text)).unique_by(|it| it.1);
        let (patches, new_texts): (Vec<&Patch>, Vec<&String>) = new.map(|(trial, text)| (trial.0, text)).unzip();
        let ran = self.runner.run_each(0, RunMode::Whole, &patches, reaching)?;
        for (patch, text, test_outcomes) in itertools::izip!(patches, new_texts, ran) {
            self.compiled.extend(test_outcomes.is_some().then(|| patch.clone()));
            self.passed.insert(text.clone(), test_outcomes.map(|test_outcomes| test_outcomes.passed()));
        }
        let answer = |tests: &Tests, passed: &Tests| {
            // A test that never reaches the method passes as it did.
            let passes = |test: &usize| passed.contains(test) || !reaching.contains(test);
            let run = tests.iter().take_while_inclusive(|test| mode == RunMode::Whole || passes(test));
            let status = |test: &usize| if passes(test) { Status::Passed } else { Status::Failed };
            let outcome =
                |test: &usize| TestOutcome { test: *test, status: status(test), advances: false, seen: Vec::new() };
            TestOutcomes(run.map(outcome).collect())
        };
        Ok(trials.iter().zip(&texts).map(|(it, text)| Some(answer(it.1, self.passed[text].as_ref()?))).collect())
    }
}

impl Tester for Cached<'_, '_> {
    fn run(&mut self, suspect: usize, mode: RunMode, trials: &[(&Patch, &Tests)]) -> Result<Vec<Option<TestOutcomes>>> {
        let test_outcomes = match mode {
            RunMode::Predicates => self.runner.run(suspect, mode, trials)?,
            _ => self.recall(mode, trials)?,
        };
        self.evaluations += test_outcomes.iter().flatten().map(|test_outcomes| test_outcomes.0.len()).sum::<usize>();
        Ok(test_outcomes)
    }
}
