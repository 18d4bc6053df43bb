//! One worker's place: its copy of the project and its JVMs, which are replaced as variants use them up.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::fast_compile::Program;
use super::{Status, Test, TestResult, Tuning, Watch, Workspace, write_classes};
use crate::jvm::{Answer, Bytes, Classes, Death, Jvm, MethodRef, Request, disk_full};
use crate::{IoContext, Result};

/// A worker reports each second that it lives, and keeps its tests' time itself. This is the backstop.
pub const SILENCE: Duration = Duration::from_secs(30);
pub const STALLED: &str = "stalled the JVM";

/// What many variants share.
#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Prepare {
    /// It differs whenever anything else does, so that a worker is prepared only once for each.
    #[serde(skip)]
    pub id: u64,
    pub target: Option<MethodRef>,
    pub originals: Classes,
    pub tests: Vec<Test>,
    pub rules: Rules,
    pub allow_external: bool,
    pub watch: Option<Watch>,
}

#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Rules {
    /// By test id.
    pub limits: BTreeMap<String, Limit>,
    pub otherwise: Limit,
    pub fail_fast: bool,
    pub stop_at_time_out: bool,
    pub exception_work: u32,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Limit {
    pub steps: i64,
    pub millis: u64,
}

impl Rules {
    /// Every test runs, with no limit but time.
    pub fn unguarded(timeout: Duration) -> Rules {
        let otherwise = Limit { steps: i64::MAX, millis: timeout.as_millis() as u64 };
        Rules { otherwise, ..Rules::default() }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub results: Vec<TestResult>,
    pub set_up_steps: i64,
    pub wrote_files: bool,
    pub must_restart: bool,
    pub abandoned: bool,
}

/// One pass over the prepared tests.
#[derive(Clone, Default)]
pub struct Pass {
    pub results: Vec<TestResult>,
    pub set_up_steps: i64,
    pub reached: bool,
    pub elapsed: Duration,
}

/// How a pass is run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// In a new class loader of a JVM that stays.
    Warm,
    JvmPerTest,
    /// In a new JVM with the build's heap, guarded, and in the same class loader as the libraries.
    OwnJvm,
    /// In new JVMs, with the classes first on the class path and no instrumentation.
    Plain(Tuning),
}

pub struct Lane<'w> {
    workspace: &'w Workspace,
    slot: usize,
    tuning: Tuning,
    confined: bool,
    /// By module.
    workers: HashMap<usize, Worker>,
    install: Option<&'w Install<'w>>,
}

/// Changes a copy of the project.
type Install<'a> = dyn Fn(&Path) -> Result<()> + Sync + 'a;

struct Worker {
    jvm: Jvm,
    prepared: Option<u64>,
}

impl<'w> Lane<'w> {
    pub fn new(workspace: &'w Workspace, slot: usize, tuning: Tuning) -> Lane<'w> {
        Lane { workspace, slot, tuning, confined: true, workers: HashMap::new(), install: None }
    }

    /// Changes the copy of the project before each JVM starts in it.
    pub fn installing(self, install: &'w Install<'w>) -> Lane<'w> {
        Lane { install: Some(install), ..self }
    }

    /// Like [`Self::stop`], after tests that shared a JVM: what was set up for all of them is taken down first.
    pub fn finish(&mut self) -> Result<()> {
        self.workers.drain().try_for_each(|(_, mut worker)| worker.jvm.call(&Finish {}, SILENCE).map(drop))
    }

    pub fn stop(&mut self) {
        self.workers.clear();
    }

    pub fn tuning(&self) -> Tuning {
        self.tuning
    }

    pub fn tune(&mut self, tuning: Tuning) {
        if std::mem::replace(&mut self.tuning, tuning) != tuning {
            self.stop();
        }
    }

    /// The kernel never releases a JVM that it confines, so a change takes new ones.
    pub fn allow_external(&mut self, allowed: bool) {
        if std::mem::replace(&mut self.confined, !allowed) == allowed {
            self.stop();
        }
    }

    /// Ends the JVMs of other modules.
    pub fn keep_only(&mut self, is_needed: impl Fn(usize) -> bool) {
        self.workers.retain(|&module, _| is_needed(module));
    }

    pub fn jvm(&mut self, module: usize) -> Result<&mut Jvm> {
        self.worker(module, self.tuning, None).map(|worker| &mut worker.jvm)
    }

    /// Leaves nothing of a run for the next one. A test that met a full disk ends the job.
    pub fn clear_up(&mut self, module: usize, report: &Report) -> Result<()> {
        if report.must_restart {
            self.workers.remove(&module);
        }
        if report.wrote_files {
            self.workspace.restore(self.slot)?;
        }
        report.results.iter().find_map(|result| disk_full(result.message.as_deref()?)).map_or(Ok(()), Err)
    }

    /// Runs the tests at some positions among the prepared ones.
    pub fn run(&mut self, prepare: &Prepare, positions: &[usize], program: &Program, mode: Mode) -> Result<Pass> {
        self.allow_external(prepare.allow_external);
        self.keep_only(|module| positions.iter().any(|&position| prepare.tests[position].module == module));
        let started = Instant::now();
        let mut pass = Pass::default();
        let mut remaining = positions.to_vec();
        let mut has_died = false;
        while let Some(&first) = remaining.first() {
            let module = prepare.tests[first].module;
            // After a death the tests run singly, to learn which one to blame.
            let most = if has_died || mode == Mode::JvmPerTest { 1 } else { usize::MAX };
            let shares_statics = |test: &Test| {
                let is_apart = self.workspace.project.modules[module].test_run.jvm_per_class;
                test.module == module && (!is_apart || test.class == prepare.tests[first].class)
            };
            let together = remaining.iter().copied().take_while(|&position| shares_statics(&prepare.tests[position]));
            let tests = together.take(most).collect_vec();
            if mode != Mode::Warm {
                self.stop();
            }
            let is_new = !self.workers.contains_key(&module);
            let lost = |status, why: String| vec![TestResult::lost(prepare.tests[first].clone(), status, why)];
            let mut results = match self.attempt(module, prepare, &tests, program, mode)? {
                Answer::Reply(VariantRun { report, reached }) => {
                    self.clear_up(module, &report)?;
                    if !is_new && report.results.iter().find(|result| !result.passed()).is_some_and(may_be_inherited) {
                        self.workers.remove(&module);
                        continue;
                    }
                    pass.reached |= reached;
                    pass.set_up_steps += report.set_up_steps;
                    report.results
                }
                // The cause may lie outside, or with an earlier variant: only a second death is this one's.
                Answer::Died(_) if !std::mem::replace(&mut has_died, true) => continue,
                Answer::Died(death) => lost(Status::Crashed, death_message(&death)?),
                Answer::TimedOut => lost(Status::TimedOut, STALLED.into()),
            };
            let count = remaining.len();
            results.iter_mut().for_each(|result| result.test.module = module);
            let reported: HashSet<&Test> = results.iter().map(|result| &result.test).collect();
            remaining.retain(|&position| !reported.contains(&prepare.tests[position]));
            let failed = results.iter().any(|result| !result.passed());
            pass.results.extend(results);
            if failed && prepare.rules.fail_fast {
                break;
            }
            if remaining.len() == count {
                pass.results.extend(lost(Status::Skipped, "did not run".into()));
                remaining.remove(0);
            }
        }
        if mode != Mode::Warm {
            self.stop();
        }
        Ok(Pass { elapsed: started.elapsed(), ..pass })
    }

    fn attempt(
        &mut self,
        module: usize,
        prepare: &Prepare,
        tests: &[usize],
        program: &Program,
        mode: Mode,
    ) -> Result<Answer<VariantRun>> {
        let (method_class, classes) = match program {
            Program::Method(class) => (Some(class), None),
            Program::Whole { classes, .. } => (None, Some(classes)),
        };
        let (loading, tuning) = match mode {
            Mode::Warm | Mode::JvmPerTest => (Loading::FreshLoader, self.tuning),
            Mode::OwnJvm => (Loading::ClassPath, Tuning::Build),
            Mode::Plain(tuning) => (Loading::Plain, tuning),
        };
        let worker = self.worker(module, tuning, classes.filter(|_| loading != Loading::FreshLoader))?;
        let prepared = match worker.prepared.replace(prepare.id) {
            Some(id) if id == prepare.id => Answer::Reply(()),
            _ => worker.jvm.call(prepare, SILENCE)?,
        };
        let answer = match prepared {
            Answer::Reply(()) => worker.jvm.call(&RunVariant { method_class, classes, loading, tests }, SILENCE)?,
            Answer::Died(death) => Answer::Died(death),
            Answer::TimedOut => Answer::TimedOut,
        };
        if !matches!(answer, Answer::Reply(_)) {
            self.workers.remove(&module);
        }
        Ok(answer)
    }

    fn worker(&mut self, module: usize, tuning: Tuning, first_on_class_path: Option<&Classes>) -> Result<&mut Worker> {
        if !self.workers.contains_key(&module) {
            let mut launch = self.workspace.launch(module, self.slot, tuning)?;
            launch.confined = self.confined;
            self.install.map_or(Ok(()), |install| install(&launch.folder))?;
            if let Some(classes) = first_on_class_path {
                let folder = self.workspace.scratch().join(format!("overlay-{}", self.slot));
                let _ = fs::remove_dir_all(&folder);
                fs::create_dir_all(&folder).cannot("create", &folder)?;
                write_classes(classes, &folder)?;
                launch.classpath.insert(0, folder);
            }
            self.workers.insert(module, Worker { jvm: self.workspace.start(&launch, module)?, prepared: None });
        }
        Ok(self.workers.get_mut(&module).expect("it was just started"))
    }
}

/// Says how a test ended its JVM. A kill from outside or a full disk is not the test's doing, and ends the job.
pub fn death_message(death: &Death) -> Result<String> {
    if death.killed {
        return Err(death.clone().into());
    }
    disk_full(&death.account).map_or(Ok(format!("ended the JVM ({})", death.account)), Err)
}

/// A library whose initialiser an earlier variant broke, or files that it left open, fail every later one.
fn may_be_inherited(failure: &TestResult) -> bool {
    failure.exception.as_deref() == Some("java.lang.NoClassDefFoundError")
        || failure.message.as_deref().is_some_and(|message| message.contains("Too many open files"))
}

#[derive(Serialize)]
struct Finish {}

impl Request for Finish {
    const OPERATION: &str = "testing.Finish";
    type Reply = ();
}

impl Request for Prepare {
    const OPERATION: &str = "testing.Prepare";
    type Reply = ();
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct RunVariant<'a> {
    method_class: Option<&'a Bytes>,
    classes: Option<&'a Classes>,
    loading: Loading,
    tests: &'a [usize],
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum Loading {
    FreshLoader,
    ClassPath,
    Plain,
}

#[derive(Deserialize)]
struct VariantRun {
    report: Report,
    reached: bool,
}

impl Request for RunVariant<'_> {
    const OPERATION: &'static str = "testing.RunVariant";
    type Reply = VariantRun;
}
