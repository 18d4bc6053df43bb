//! Generates the tests of many classes, by either generator, and writes them among the results.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::classes::{self, Class};
use super::evosuite::{self, Effort, EvoSuite};
use super::outcome::{Outcome, Outcomes};
use super::{Limits, NoTests, Scenario, Style, Task, generate, scenario, skip, vet};
use crate::evaluate::{Target, Workspace, parallel};
use crate::options::{Generator, Job};
use crate::run::Run;
use crate::source::SourceFile;
use crate::units::counted;
use crate::{Error, Progress, Result};

const SUFFIX: &str = "GeneratedTest";
/// With less, a class's time would all go to starting JVMs.
const LEAST_SEARCH: Duration = Duration::from_secs(2);
/// At least this much is set aside for the JVMs that check a class's tests after its search.
const CHECKING_TIME: Duration = Duration::from_secs(1);
/// Generating takes this share of improve's budget, on top of that budget.
const SHARE_IN_IMPROVE: f64 = 0.25;

/// Adds tests of the targets' classes to the workspace, and writes them among the results.
pub fn add_tests(run: &Run, workspace: &Workspace, targets: &[Target], generator: Generator) -> Result<()> {
    let classes = &classes::holding(workspace, targets);
    if classes.is_empty() {
        run.host.info("No tests are generated, since no rewrite matches. Name `methods` to have some.");
        return Ok(());
    }
    let backend = Backend::prepare(run, workspace, classes, generator)?;
    let writer =
        Writer { run, workspace, backend, time: run.options.budget.mul_f64(SHARE_IN_IMPROVE), evaluations: usize::MAX };
    let tests = counted(writer.write(classes, |_| Ok(()))?.tests(), "generated test");
    run.host.info(&format!("{tests} will judge the patches too; they are in {}.", run.shown("java")));
    Ok(())
}

pub enum Backend {
    /// The built-in generator has a scenario for each class.
    Own(Vec<Scenario>),
    EvoSuite(EvoSuite),
}

impl Backend {
    pub fn prepare(run: &Run, workspace: &Workspace, classes: &[Class], generator: Generator) -> Result<Backend> {
        Ok(if generator == Generator::EvoSuite {
            let names = classes.iter().map(|class| (class.module, &*class.name)).collect_vec();
            let given = (run.options.evosuite_jar.as_deref(), run.options.evosuite_jdk.as_deref());
            Backend::EvoSuite(EvoSuite::find(workspace, &names, given, run.host)?)
        } else {
            Backend::Own(scenario::for_each(run, workspace, classes)?)
        })
    }
}

pub struct Writer<'a> {
    pub run: &'a Run<'a>,
    pub workspace: &'a Workspace,
    pub backend: Backend,
    /// Both are shared among the classes.
    pub time: Duration,
    pub evaluations: usize,
}

impl Writer<'_> {
    /// Each class is written as soon as it is done, and `save` sees all so far.
    pub fn write(&self, classes: &[Class], save: impl Fn(&Outcomes) -> Result<()> + Sync) -> Result<Outcomes> {
        let (started, lanes) = (Instant::now(), self.run.options.workers.get().min(classes.len()));
        let outcomes = Mutex::new(Outcomes::default());
        let numbered = classes.iter().enumerate().collect_vec();
        // Each lane learns by how much a class outlasts its search.
        let slots = &mut (0..lanes).map(|slot| (slot, CHECKING_TIME)).collect_vec();
        parallel::map(slots, &numbered, |&mut (slot, ref mut checking), &(position, class)| {
            let (subject, fraction) = (Some(class.name.clone()), position as f64 / classes.len() as f64);
            self.run.host.progress(&Progress { phase: "generating", subject, fraction, ..Progress::default() });
            let left = self.time.saturating_sub(started.elapsed());
            let time = left / (classes.len() - position).div_ceil(lanes) as u32;
            let outcome = match &self.backend {
                Backend::EvoSuite(tool) => self.with_evosuite(tool, class, slot, time),
                _ if left.is_zero() && position >= lanes => skip("the `budget` ended first"),
                Backend::Own(scenarios) => {
                    let (begun, search) = (Instant::now(), time.saturating_sub(*checking).max(LEAST_SEARCH));
                    let limits = limits(self.run, search, self.evaluations, classes.len());
                    let outcome = match self.with_own(class, slot, &scenarios[position], limits) {
                        Err(NoTests::Failed(fault @ Error::Fault(_))) if classes.len() > 1 => {
                            skip(fault.to_string().lines().next().unwrap_or_default())
                        }
                        outcome => outcome,
                    };
                    *checking = (*checking * 3 + begun.elapsed().saturating_sub(search).max(CHECKING_TIME)) / 4;
                    outcome
                }
            };
            let outcome = match outcome {
                Ok(outcome) => outcome,
                Err(NoTests::Skipped(why)) => Outcome::skipped(class, why),
                Err(NoTests::Failed(error)) => return Err(error),
            };
            outcome.announce(self.run);
            let mut outcomes = outcomes.lock().expect("no panic holds it");
            outcomes.add(outcome);
            save(&outcomes)
        })?;
        Ok(outcomes.into_inner().expect("no panic holds it"))
    }

    fn with_own(&self, class: &Class, slot: usize, scenario: &Scenario, limits: Limits) -> Result<Outcome, NoTests> {
        let mut generated = generate(self.workspace, slot, &task(self.workspace, class, scenario.clone()), limits)?;
        if let Some(why) = &generated.scenario_failure {
            return Err(Error::Input(format!(
                "the scenario fails ({why}). Name a method without parameters that runs to its end."
            ))
            .into());
        }
        let name = free_name(self.run, self.workspace, class, SUFFIX);
        let mut vetted = vet(self.workspace, (class.module, slot), &name, generated.suite.source(&name))?;
        generated.suite.tests.retain(|test| !vetted.dropped.contains_key(&test.name));
        let text = generated.suite.source(&name);
        // The objection may have been to the imports of dropped tests, which this text lacks.
        if vetted.lint.is_some() && self.workspace.compile_test(class.module, &name, &text, true)?.is_ok() {
            vetted.lint = None;
        }
        let file = self.deliver(class, &name, &text)?;
        Ok(Outcome::written(class, file, vetted).evolved(generated))
    }

    fn with_evosuite(&self, tool: &EvoSuite, class: &Class, slot: usize, time: Duration) -> Result<Outcome, NoTests> {
        let options = &self.run.options;
        let is_timed = self.run.job == Job::Improve || options.is_given("budget");
        let effort = if is_timed { Effort::Time(time) } else { Effort::Statements(options.statement_budget.get()) };
        let (place, name) = ((class.module, slot), free_name(self.run, self.workspace, class, evosuite::SUFFIX));
        let text = tool.generate(self.workspace, place, &class.name, effort, options.seed)?;
        let declared = |name: &str| format!("class {}", name.rsplit('.').next().unwrap_or(name));
        let text = text.replace(&declared(&format!("{}{}", class.name, evosuite::SUFFIX)), &declared(&name));
        let vetted = vet(self.workspace, place, &name, text)?;
        Ok(Outcome::written(class, self.deliver(class, &name, &vetted.text)?, vetted))
    }

    /// Gives the file's name among the results.
    fn deliver(&self, class: &Class, name: &str, text: &str) -> Result<String> {
        let module = &self.workspace.project.modules[class.module];
        let file = format!("java/{}", source_path(name));
        let encoded = SourceFile::decode(file.clone(), &[], module.test.encoding.as_deref())?.encode(text);
        self.run.output.write(&file, encoded).map(|()| file)
    }
}

pub fn task(workspace: &Workspace, class: &Class, scenario: Scenario) -> Task {
    let chosen = class.targets.iter().filter(|_| !class.is_whole);
    Task {
        module: class.module,
        nest: class.nest.clone(),
        methods: chosen.map(|target| (target.method.lines.clone(), target.method.name.clone())).collect(),
        scenario,
        style: Style::of(workspace, class.module),
        variant: None,
    }
}

pub fn limits(run: &Run, time: Duration, evaluations: usize, classes: usize) -> Limits {
    let options = &run.options;
    let evaluations = (evaluations < usize::MAX).then(|| evaluations.div_ceil(classes));
    Limits {
        time,
        evaluations,
        tests: options.test_count.get(),
        statements: options.statements.get(),
        seed: options.seed,
    }
}

/// One whose file, copied among the tests of any module, replaces and hides nothing. Tests that the build leaves
/// uncompiled count too.
pub fn free_name(run: &Run, workspace: &Workspace, class: &Class, suffix: &str) -> String {
    let is_taken = |name: &str| {
        let (file, modules) = (source_path(name), &workspace.project.modules);
        let mut roots = modules.iter().flat_map(|module| module.test.roots.iter().chain(&module.main.roots));
        roots.any(|root| root.join(&file).symlink_metadata().is_ok())
            || (0..modules.len()).any(|module| workspace.has_test_class(module, name))
            || run.output.is_taken(&format!("java/{file}"))
    };
    // The tests of a class `Point2` need that name.
    let main = workspace.main_class_names(class.module);
    let numbered = (2..).map(|number: usize| format!("{}{number}", class.name)).filter(|stem| !main.contains(stem));
    let mut names = [class.name.clone()].into_iter().chain(numbered).map(|stem| stem + suffix);
    names.find(|name| !is_taken(name)).expect("numbers do not run out")
}

fn source_path(class: &str) -> String {
    class.replace('.', "/") + ".java"
}
