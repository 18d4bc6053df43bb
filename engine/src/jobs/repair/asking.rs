//! Has a language model write fixes for the most suspicious methods.

use std::time::Duration;

use itertools::Itertools;

use super::candidate::Candidate;
use super::searching::Search;
use crate::Result;
use crate::diagnose::Diagnosis;
use crate::evaluate::{Test, TestResult};
use crate::propose::{Feedback, Model, Suggestion, Task, Time};
use crate::repair::{RunMode, Tests, size};
use crate::rules::Exclusions;
use crate::source::SourceFile;

const MOST_ASKED: usize = 4;
const SHOWN_TESTS: usize = 3;
const SHOWN_LINES: usize = 5;
const PATIENCE: Duration = Duration::from_secs(15);
const GOAL: &str = "Tests fail, and the fault may lie in this method. If so, mend it with the smallest change that is \
                    right for all inputs, and not only for those of the tests.";

impl Search<'_> {
    /// Its fixes become candidates, which are ranked and confirmed like any others.
    pub fn ask(&mut self, model: &Model) -> Result<()> {
        let suspicion = |suspect: &usize| self.case.suspicion_of(*suspect, &self.open).ochiai;
        let suspects =
            (0..self.case.suspects.len()).sorted_by(|one, other| suspicion(other).total_cmp(&suspicion(one)));
        for suspect in suspects.take(MOST_ASKED) {
            let (target, time) = (self.target(suspect), Time::within(&self.judge.budget));
            if self.case.suspects[suspect].tests.is_disjoint(&self.open) || !model.may_ask(target, time) {
                continue;
            }
            let diagnosis = format!(
                "{}\n{}",
                self.symptoms(suspect),
                Diagnosis::of(&mut self.judge, target, None, Vec::new())?.of_inputs()
            );
            let task = Task { target, goal: GOAL, diagnosis, is_refined: false, time };
            model.converse(&task, |version| self.feedback(suspect, version))?;
            self.settle(&Tests::new())?;
        }
        model.account();
        Ok(())
    }

    /// The failing tests, with their code, and the lines that they run most suspiciously.
    fn symptoms(&self, suspect: usize) -> String {
        let (tests, method) = (self.tests(&self.case.failing_in(suspect)), self.target(suspect).to_string());
        let failing = self.judge.baseline.failing().filter(|result| tests.contains(&result.test)).take(SHOWN_TESTS);
        let failure = |it: &TestResult| {
            let code = self.source_of(&it.test).map(|code| format!("\n```java\n{code:.2000}\n```")).unwrap_or_default();
            format!("{} fails ({:.500}).{code}", it.test, it.cause())
        };
        let lines = self.found.suspicious.iter().filter(|line| line.method == method).take(SHOWN_LINES);
        failing.map(failure).chain(lines.map(|it| format!("Line {} is suspicious: {}", it.line, it.code))).join("\n")
    }

    fn source_of(&self, test: &Test) -> Option<String> {
        let (workspace, class) = (self.judge.workspace, test.declaring_class());
        let path = workspace
            .test_paths(test.module)
            .into_iter()
            .find(|path| workspace.test_class(path).is_some_and(|name| class.split('$').next() == Some(&name)))?;
        let encoding = workspace.project.modules[test.module].test.encoding.as_deref();
        let file = SourceFile::decode(path.clone(), &workspace.read(&path)?, encoding).ok()?;
        let method = file.methods().iter().find(|it| it.class == class && it.name == test.method)?;
        Some(file.text()[method.span.clone()].to_owned())
    }

    fn feedback(&mut self, suspect: usize, version: &Suggestion) -> Result<Feedback> {
        let (file, patch, workspace) = (&self.target(suspect).file, version.patch(), self.judge.workspace);
        let exclusions = Exclusions::new(workspace, &self.run.options.exclude, self.run.host);
        if let Some(why) = version.0.edited_methods().find_map(|method| exclusions.of_method(file, method)) {
            return Ok(Feedback::Fails(format!("it changes a method that must stay, since {why}")));
        }
        let variant = patch.apply(file).variant;
        self.found.variants += 1;
        let classes = match workspace.compile_strictly(&variant)? {
            Ok(classes) => classes,
            Err(problems) => return Ok(Feedback::Fails(format!("it does not compile: {}", problems[0]))),
        };
        let candidate = Candidate::new(suspect, patch);
        self.examine(&[&candidate], RunMode::Patient)?;
        if self.candidates.last().is_some_and(|it| it.edits == candidate.edits && self.is_fix(it, &Tests::new())) {
            return Ok(Feedback::Holds { cost: size(&variant) as f64, words: "the tests pass".into() });
        }
        // The search keeps no messages, so the tests run once more.
        let tests = self.tests(&(&self.case.failing_in(suspect) | &self.case.passing_in(suspect)));
        let failure =
            self.runner.evaluator.run_plainly(&classes, &tests, PATIENCE)?.into_iter().find(TestResult::failed);
        Ok(Feedback::Fails(
            failure.map_or("it takes far too long".into(), |it| format!("{} fails ({})", it.test, it.cause())),
        ))
    }
}
