//! The instruments that a patch goes through: tests, rough timing, the behaviour check and confirmation.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use itertools::Itertools;
use sha2::{Digest, Sha256};

use super::finding::{Finding, Findings, is_proved};
use super::project_rules::Rules;
use super::subjects::Subject;
use crate::behaviour::{Behaviour, Checker};
use crate::budget::Budget;
use crate::edit::{Patch, Variant};
use crate::evaluate::{Baseline, Evaluator, Journal, Settings, Target, Workload, Workspace};
use crate::isolate::isolate;
use crate::jvm::{Classes, MethodRef};
use crate::measure::{self, Confirmation, Cost, Recording, Timer};
use crate::rules::{Score, Vetted, Vetter};
use crate::run::Growing;
use crate::run::Run;
use crate::source::short_digest;
use crate::{Progress, Result};

/// A search runs no more than this of a method's tests on each variant. Delivery runs them all.
const SEARCH_TESTS: Duration = Duration::from_millis(700);
const RECORDED_TESTS: Duration = Duration::from_secs(2);
/// Saving every byte counts as saving this share of the time.
const WORTH_OF_ALLOCATION: f64 = 0.2;
const STEP_COLUMNS: [&str; 6] = ["Method", "Step", "Patch", "Compiled", "Passed", "Timed"];

pub struct Lab<'a> {
    pub run: &'a Run<'a>,
    pub workspace: &'a Workspace,
    pub journal: &'a Journal,
    pub steps: Growing,
    pub rules: &'a Rules<'a>,
    pub baseline: Baseline,
    pub evaluator: Evaluator<'a>,
    pub budget: Budget,
    pub found: Findings,
    vetter: Option<Vetter<'a>>,
    timer: Timer<'a>,
    checker: Checker<'a>,
    recordings: HashMap<MethodRef, Recording>,
}

impl<'a> Lab<'a> {
    pub fn new(
        run: &'a Run,
        (workspace, journal): (&'a Workspace, &'a Journal),
        rules: &'a Rules,
        vetter: Option<Vetter<'a>>,
        settings: Settings,
        baseline: Baseline,
    ) -> Result<Lab<'a>> {
        Ok(Lab {
            journal,
            steps: Growing::create(&run.output, "steps.csv", STEP_COLUMNS)?,
            run,
            workspace,
            rules,
            vetter,
            checker: Checker::new(workspace, settings.workers),
            evaluator: Evaluator::new(workspace, settings).journalled(journal),
            budget: Budget::start(&run.options),
            found: Findings::default(),
            timer: Timer::new(workspace),
            recordings: HashMap::new(),
            baseline,
        })
    }

    pub fn show(&self, phase: &'static str, target: Option<&Target>, variants_per_second: Option<f64>) {
        let (subject, fraction) = (target.map(Target::to_string), self.budget.fraction_spent());
        self.run.host.progress(&Progress {
            phase,
            subject,
            fraction,
            variants_per_second,
            time_left: self.budget.time_left(),
        });
    }

    /// Works on one method. After a fault of ours that method is skipped, and there is no result.
    pub fn attempt<T>(
        &mut self,
        target: &Target,
        work: impl FnOnce(&mut Self) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        Ok(isolate(self.run.host, target, || work(self))?.unwrap_or_else(|failed| {
            self.found.skipped.push(failed);
            self.fall_quiet();
            None
        }))
    }

    /// One more run of the tests, which the budget does not pay for.
    pub fn record(&mut self, subjects: &[Subject]) -> Result<()> {
        self.show("recording", None, None);
        let started = Instant::now();
        let tests =
            subjects.iter().map(|subject| self.baseline.covering_within(&subject.target, RECORDED_TESTS)).collect_vec();
        let targets = subjects.iter().zip(&tests).map(|(subject, tests)| (&subject.target, &tests[..])).collect_vec();
        for recording in measure::record_all(self.workspace, &targets)? {
            self.recordings.insert(recording.target.reference.clone(), recording);
        }
        self.budget.refund(started.elapsed().min(self.baseline.suite_time()));
        Ok(())
    }

    pub fn recording(&self, target: &Target) -> &Recording {
        &self.recordings[&target.reference]
    }

    pub fn workload(&mut self, target: &Target) -> Result<Workload> {
        let workload = self.evaluator.workload(target, &self.baseline.covering_within(target, SEARCH_TESTS))?;
        for aside in workload.set_aside() {
            if self.baseline.withdraw(aside) {
                self.run.host.warn(&format!("Set aside: {} {}.", aside.test, aside.reason));
            }
        }
        Ok(workload)
    }

    /// What passing a workload amounts to.
    pub fn describe(&self, workload: &Workload) -> String {
        match (workload.tests().len(), self.baseline.covering(&workload.target).len()) {
            (1, 1) => "the one test that reaches the method".to_owned(),
            (run, all) if run >= all => format!("all {run} tests that reach the method"),
            (run, all) => format!("{run} of the {all} tests that reach the method"),
        }
    }

    /// `None` if it does not compile.
    pub fn classes(&self, target: &Target, patch: &Patch) -> Result<Option<Classes>> {
        Ok(self.workspace.compile(&patch.apply(&target.file).variant)?.ok())
    }

    /// A rough cost, for choosing among patches and never for reporting.
    pub fn cost(&mut self, target: &Target, classes: &Classes) -> Result<Option<f64>> {
        let time = || self.timer.closer_cost(&self.recordings[&target.reference], classes);
        Ok(self.journal.remember(&["cost", &question(target, classes)], time)?.map(weigh))
    }

    /// A rougher and quicker [`Self::cost`], and the allocation.
    pub fn glance(&mut self, target: &Target, classes: &Classes) -> Result<Option<Vec<f64>>> {
        let time = || self.timer.cost(&self.recordings[&target.reference], classes);
        Ok(self
            .journal
            .remember(&["glance", &question(target, classes)], time)?
            .map(|it| vec![weigh(it), it.allocation]))
    }

    pub fn behaviour(&mut self, target: &Target, patch: &Patch, classes: &Classes) -> Result<Behaviour> {
        self.check(target, &patch.apply(&target.file).variant, classes, is_proved(patch))
    }

    /// The same for a finding's final text, whose classes may hold other patches too.
    pub fn final_behaviour(&mut self, finding: &Finding, classes: &Classes) -> Result<Behaviour> {
        self.check(&finding.target, &finding.variant(), classes, finding.is_proved)
    }

    fn check(&mut self, target: &Target, variant: &Variant, classes: &Classes, proved: bool) -> Result<Behaviour> {
        self.show("checking behaviour", Some(target), None);
        let recording = &self.recordings[&target.reference];
        let check = || self.checker.check(target, recording, variant, classes, proved, self.run.options.seed);
        self.journal.remember(&["behaviour", &question(target, classes), &proved.to_string()], check)
    }

    pub fn confirm(&mut self, target: &Target, classes: &Classes, planned: usize) -> Result<Confirmation> {
        self.show("confirming", Some(target), None);
        self.fall_quiet();
        let confirm = || measure::confirm(self.workspace, self.recording(target), classes, planned);
        self.journal.remember(&["confirmation", &question(target, classes)], confirm)
    }

    /// Runs the user's command, if there is one. The budget does not pay for it.
    pub fn vet(&mut self, variant: Variant) -> Result<Result<Vetted, String>> {
        let Some(vetter) = &self.vetter else { return Ok(Ok(Vetted { variant, is_same_program: true })) };
        self.show("vetting", None, None);
        let started = Instant::now();
        let vetted = vetter.vet(&variant);
        self.budget.refund(started.elapsed());
        vetted
    }

    /// Runs the project's own benchmarks, if any are named. The budget does not pay for them.
    pub fn benchmark(&mut self, variant: &Variant, classes: &Classes) -> Result<Result<Vec<Score>, String>> {
        let Some(benchmarks) = &self.rules.benchmarks else { return Ok(Ok(Vec::new())) };
        self.show("running the project's benchmarks", None, None);
        self.fall_quiet();
        let started = Instant::now();
        let scores = benchmarks.judge(variant, classes);
        self.budget.refund(started.elapsed());
        scores
    }

    /// Ends every JVM that could disturb a measurement.
    pub fn fall_quiet(&mut self) {
        self.evaluator.rest();
        self.timer = Timer::new(self.workspace);
        self.checker.rest();
    }
}

/// Names a method's variant in the journal.
fn question(target: &Target, classes: &Classes) -> String {
    short_digest(classes.values().fold(Sha256::new_with_prefix(target.to_string()), |sum, it| sum.chain_update(&it.0)))
}

fn weigh(Cost { time, allocation, .. }: Cost) -> f64 {
    time * (1.0 - WORTH_OF_ALLOCATION * (1.0 - allocation.min(1.0)))
}
