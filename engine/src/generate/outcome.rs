//! What became of each class, as `result.json` tells it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Serialize;

use super::classes::Class;
use crate::generate::{Generated, GoalKind, Vetted};
use crate::options::Job;
use crate::run::{PAGE, Run};
use crate::source::SourceFile;
use crate::units::counted;
use crate::{Error, Result};

#[derive(Default, Serialize)]
pub struct Outcomes {
    /// False while the run goes on, and after it was interrupted.
    pub complete: bool,
    pub classes: Vec<Outcome>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    pub class: String,
    /// This is the source of the class under test, from the root.
    source: String,
    /// The path starts in the folder of results.
    pub file: Option<String>,
    /// Why there is no file.
    pub skipped: Option<String>,
    pub tests: usize,
    /// These tests did not compile or pass. Each name has its reason.
    pub dropped: BTreeMap<String, String>,
    /// This says what the project's own compiler options object to.
    lint: Option<String>,
    /// Only the built-in generator gives this figure and the next ones.
    pub coverage: Option<Coverage>,
    pub evaluations: Option<usize>,
    /// This says how many tests were left out because they vary or disturb others.
    unsteady: Option<usize>,
    #[serde(skip)]
    pub evolution: Option<Generated>,
    #[serde(skip)]
    pub text: Arc<SourceFile>,
}

/// This counts what the tests that were kept cover.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Coverage {
    pub branches: usize,
    pub covered_branches: usize,
    pub methods: usize,
    pub covered_methods: usize,
}

impl Outcomes {
    /// Keeps the classes sorted, so that their order does not depend on the number of workers.
    pub fn add(&mut self, outcome: Outcome) {
        self.classes.insert(self.classes.partition_point(|other| other.class < outcome.class), outcome);
    }

    pub fn tests(&self) -> usize {
        self.classes.iter().map(|class| class.tests).sum()
    }

    pub fn answer(&self) -> String {
        let written = self.classes.iter().filter(|class| class.file.is_some()).count();
        let classes = if self.classes.len() == 1 { "class" } else { "classes" };
        format!("Wrote {} for {written} of {} {classes}.", counted(self.tests(), "test"), self.classes.len())
    }

    pub fn conclude(&self, run: &Run) -> Result<()> {
        if let (0, Some(Outcome { class, skipped: Some(why), .. })) = (self.tests(), self.classes.first()) {
            let remedy = match run.job {
                Job::EvoSuite => "Try `generate-tests`, which needs no JDK 8",
                _ => "Name other `methods`, or a `scenario` that shows how to call them",
            };
            return Err(Error::Input(format!("no test was written. {class}: {why}. {remedy}.")));
        }
        run.host.info(&format!("{} The report is {}", self.answer(), run.shown(PAGE)));
        run.host.info("They record what the code does today, right or wrong, so read them before you keep them.");
        if !run.project.modules.iter().any(|module| module.test.roots.contains(&run.output.path("java"))) {
            let folder = run.shown("java");
            run.host.info(&format!("To keep them, copy what is in {folder} to the folder of your tests' sources."));
        }
        Ok(())
    }
}

impl Outcome {
    pub fn skipped(class: &Class, why: String) -> Outcome {
        Outcome {
            class: class.name.clone(),
            source: class.file.path().to_owned(),
            file: None,
            skipped: Some(why),
            tests: 0,
            dropped: BTreeMap::new(),
            lint: None,
            coverage: None,
            evaluations: None,
            unsteady: None,
            evolution: None,
            text: class.file.clone(),
        }
    }

    pub fn written(class: &Class, file: String, Vetted { tests, dropped, lint, .. }: Vetted) -> Outcome {
        Outcome {
            file: Some(file),
            skipped: None,
            tests: tests.len(),
            dropped,
            lint,
            ..Outcome::skipped(class, String::new())
        }
    }

    pub fn evolved(self, generated: Generated) -> Outcome {
        let covered: BTreeSet<usize> = generated.covered();
        let count = |kind| {
            let goals = || generated.goals.iter().filter(move |(_, goal)| goal.kind == kind);
            (goals().count(), goals().filter(|(number, _)| covered.contains(number)).count())
        };
        let ((branches, covered_branches), (methods, covered_methods)) =
            (count(GoalKind::Branch), count(GoalKind::Entry));
        Outcome {
            coverage: Some(Coverage { branches, covered_branches, methods, covered_methods }),
            evaluations: Some(generated.history.evaluations),
            unsteady: Some(generated.dropped),
            evolution: Some(generated),
            ..self
        }
    }

    pub fn summary(&self) -> String {
        let coverage = self.coverage.map_or(String::new(), |it| {
            format!(
                ", covering {} of {} branches and {} of {} methods",
                it.covered_branches, it.branches, it.covered_methods, it.methods
            )
        });
        counted(self.tests, "test") + &coverage
    }

    pub fn announce(&self, run: &Run) {
        match &self.skipped {
            Some(why) => run.host.warn(&format!("Skipped {}: {why}.", self.class)),
            None => run.host.info(&format!("{}: {}.", self.class, self.summary())),
        }
        if let Some(lint) = &self.lint {
            run.host.warn(&format!("The build's compiler options object to the tests of {}: {lint}", self.class));
        }
    }
}
