//! The last check of a patch: every test that the build runs, in gin's JVMs and, where those leave a doubt, in the
//! real build. `docs/tests.md` has the rules.

mod bytecode;
mod edition;
mod real_build;
mod rehearsal;
mod revision;

use std::fmt;
use std::time::{Duration, Instant};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::reports::{Case, CaseStatus, Comparison};
use super::{Baseline, Settings, Test, TestClass, Workspace, top_level};
use crate::edit::Variant;
use crate::jvm::Classes;
use crate::units::counted;
use crate::{Host, Progress, Result};
use edition::Edition;
pub(super) use real_build::Built;
use real_build::RealBuild;
use rehearsal::{Rehearsal, key};
pub use revision::Revision;

/// The real build may take this long, and this many times what its tests took in gin.
const BUILD_TIME: Duration = Duration::from_secs(1800);
const BUILD_MULTIPLE: u32 = 5;

/// A patch to check. Both sets of classes are those of its files, from javac alone.
pub struct Delivery<'a> {
    pub variant: &'a Variant,
    pub classes: &'a Classes,
    pub originals: &'a Classes,
    /// Tests that fail on the original and must pass. Without any, the patch claims to keep behaviour.
    pub mended: &'a [Test],
    /// Why other classes may have to be compiled again, which takes the real build, each as a clause.
    pub doubts: Vec<String>,
    /// The whole project after the change, where that is more than the variant.
    pub revision: Option<&'a Revision>,
    /// It is known to differ, which no run of the real build could alter.
    pub is_refused: bool,
}

/// What a patch passed, and what it was not tried on.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Tested {
    pub passed: usize,
    /// Why the real build ran, if it did.
    pub built_because: Option<String>,
    /// That build left out the tests that gin had run.
    pub has_spared_tests: bool,
    /// Tests that need `allowExternal`.
    pub reaching_outside: Vec<String>,
    pub failing_anyway: Vec<String>,
    /// The base's classes of tests that do not compile with the change.
    pub not_compiling: Vec<String>,
    /// Whether `tests` left some out.
    pub is_narrowed: bool,
}

/// Why a patch is not passed, as a clause.
#[derive(Clone, Debug, strum::Display)]
pub enum Refusal {
    #[strum(to_string = "{0}")]
    Fails(String),
    /// Nothing failed, but a test that could have was out of reach.
    #[strum(to_string = "{0}")]
    Unchecked(String),
}

/// Reads on from "passes".
impl fmt::Display for Tested {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", counted(self.passed, "test"))?;
        match &self.built_because {
            Some(why) if self.has_spared_tests => {
                write!(f, " in new JVMs, and the rest of the real build, which ran because {why}")?
            }
            Some(why) => write!(f, " in the real build, which ran because {why}")?,
            None if self.is_narrowed => write!(f, " in new JVMs, of those that `tests` chooses")?,
            None => write!(f, " in new JVMs")?,
        }
        for (tests, why) in [
            (&self.reaching_outside, "as they reach outside and need `allowExternal`"),
            (&self.failing_anyway, "as they do not pass on the original either"),
            (&self.not_compiling, "as the base's versions do not compile with it"),
        ] {
            if !tests.is_empty() {
                write!(f, ". Left out, {why}: {}", tests.join(", "))?;
            }
        }
        Ok(())
    }
}

impl Delivery<'_> {
    pub fn check(
        mut self,
        workspace: &Workspace,
        baseline: &mut Baseline,
        settings: &Settings,
        host: &dyn Host,
    ) -> Result<Result<Tested, Refusal>> {
        let started = Instant::now();
        let modules = &workspace.modules_of(self.variant);
        let original = &Edition { workspace, variant: None, classes: self.originals, modules };
        let revision = self.revision;
        let head = revision.map_or(workspace, |revision| &revision.head);
        let patched = &Edition { workspace: head, variant: Some(self.variant), classes: self.classes, modules };
        let with_old_tests = revision.and_then(|revision| revision.with_old_tests.as_ref());
        let with_old_tests = &Edition { workspace: with_old_tests.unwrap_or(head), ..*patched };
        let is_rewritten = |class: &str| revision.is_some_and(|revision| revision.rewrites(class));
        let is_head_built = revision.is_some_and(|revision| revision.is_built);
        if revision.is_some_and(|revision| revision.has_fresh_dependents) {
            self.doubts.clear();
        }
        let build = workspace.project.build.as_ref();
        let (made_by_build, made_by_gin) = if is_head_built { (patched, original) } else { (original, patched) };
        let alterations = bytecode::doubts(made_by_build, made_by_gin)?;
        self.doubts.extend(alterations.clone());
        let is_confined = !settings.allow_external || baseline.is_narrowed;
        let external = build.iter().flat_map(|build| build.external.clone()).collect_vec();
        self.doubts.extend(external.iter().filter(|_| !is_confined).map(|tests| format!("gin does not run {tests}")));
        let steps = build.map_or(&[][..], |build| &build.needed_because);
        let is_sparing = build.is_some_and(|build| !build.sparing.is_empty()) && !baseline.is_narrowed;

        let mut rehearsal = Rehearsal::new((baseline, settings, host), (original, with_old_tests), self.mended);
        let (near, far) = rehearsal.rounds();
        let is_run_again = !self.doubts.is_empty() || !steps.is_empty() && !is_sparing;
        let is_enough = is_run_again && !settings.allow_external && !self.is_refused;
        let mut not_compiling = Vec::new();
        for mut round in [near, if is_enough { Vec::new() } else { far }] {
            let is_gone = |it: &mut TestClass| {
                is_rewritten(&it.name) && !with_old_tests.workspace.has_test_class(it.module, &it.name)
            };
            not_compiling.extend(round.extract_if(.., is_gone).map(|class| top_level(&class.name).to_owned()));
            if let Some(why) = rehearsal.run(&round)? {
                let is_old = is_rewritten(&why.test.class);
                return Ok(Err(Refusal::Fails(format!("{}{why}", if is_old { "the base's " } else { "" }))));
            }
        }
        if let Some(why) = rehearsal.run_new(patched, revision.map_or(&[], |revision| &revision.new_tests))? {
            return Ok(Err(Refusal::Fails(why.to_string())));
        }
        let results = rehearsal.results.iter().unique_by(|result| key(&result.test));
        let results = results.filter(|it| !workspace.is_added(it.test.module, &it.test.class)).cloned().collect_vec();
        // The build's reports are of one version of a rewritten class, and the results are of both.
        let is_whole = !baseline.is_narrowed && !baseline.suite.is_empty();
        let comparison = Comparison::of(head, &results, |_, class| is_whole && !is_rewritten(class))?;
        self.doubts.extend(doubts_left_by(&rehearsal, &comparison, head));
        let may_spare_tests = is_sparing && is_whole && self.doubts.is_empty();
        self.doubts.extend_from_slice(steps);
        let mut tested = Tested {
            passed: rehearsal.passed,
            built_because: None,
            has_spared_tests: false,
            reaching_outside: names(&rehearsal.outside).chain(external.into_iter().filter(|_| is_confined)).collect(),
            failing_anyway: names(rehearsal.unsettled.iter().filter(|it| it.failed()).map(|it| &it.test)).collect(),
            not_compiling: not_compiling.into_iter().sorted().dedup().collect(),
            is_narrowed: baseline.is_narrowed,
        };
        let outside = rehearsal.outside;
        let Some(doubt) = self.doubts.first().filter(|_| !self.is_refused) else { return Ok(Ok(tested)) };

        let unchecked =
            |why: &str| Ok(Err(Refusal::Unchecked(format!("it needs the real build, as {doubt}, but {why}"))));
        let Some(build) = build else {
            return unchecked("gin has none to run. Let Maven or Gradle describe the project, or gin compile it");
        };
        if workspace.project.modules.iter().any(|module| !module.build_directory.starts_with(&workspace.project.root)) {
            return unchecked("a copy of it would write to the same build directory. Keep that inside the project");
        }
        if baseline.original_build.is_none() {
            host.info(&format!("The real build runs in a copy of the project, because {doubt}."));
        }
        host.progress(&Progress { phase: "running the real build", ..Progress::default() });
        let limit = BUILD_TIME + BUILD_MULTIPLE * (baseline.suite_time() + started.elapsed());
        let expects_failures = !outside.is_empty();
        let is_rewritten = &is_rewritten;
        let real = RealBuild { workspace, build, is_confined, expects_failures, may_spare_tests, is_rewritten, limit };
        let built = match real.judge((original, patched), &mut baseline.original_build)? {
            Ok(built) => built,
            Err(Refusal::Unchecked(why)) => return unchecked(&why),
            Err(fails) => return Ok(Err(fails)),
        };

        if !built.has_spared_tests {
            tested.failing_anyway.clear();
        }
        for case in built.failing().filter(|case| !outside.iter().any(|test| case.is(test))) {
            let failed = baseline.failing().map(|result| &result.test).filter(|test| case.is(test)).collect_vec();
            let is_external = baseline.results.iter().any(|result| result.external.is_some() && case.is(&result.test));
            if !failed.is_empty() && failed.iter().all(|test| self.mended.contains(test)) {
                return Ok(Err(Refusal::Fails(format!("{case} still fails with it in the build"))));
            } else if is_confined && is_external || built.reports.stopped.contains(&case.class) {
                tested.reaching_outside.push(case.to_string());
            } else if comparison.passing.contains(&Case { status: CaseStatus::Passed, ..case.clone() }) {
                return unchecked(&format!("{case}, which passes there, fails in a copy even without the patch"));
            } else {
                tested.failing_anyway.push(case.to_string());
            }
        }
        // Only a build of the base shows what the build would make of classes that gin compiled.
        let built_original = match is_head_built && !alterations.is_empty() {
            true => real.original(original, &mut baseline.original_build)?.classes.clone(),
            false => original.built_in(&workspace.snapshot.folder)?,
        };
        if self.mended.is_empty()
            && let Some(why) = bytecode::unlike((original, &built_original), (patched, &built.classes))?
        {
            return Ok(Err(Refusal::Unchecked(why)));
        }
        let (in_build, has_spared_tests) = (built.with(CaseStatus::Passed).count(), built.has_spared_tests);
        let passed = if has_spared_tests { tested.passed } else { in_build.max(tested.passed) };
        Ok(Ok(Tested { passed, built_because: Some(doubt.clone()), has_spared_tests, ..tested }))
    }
}

/// The tests that the build may pass and gin did not, each as a clause. Where flags describe the project, there is no
/// other way to run them than gin's.
fn doubts_left_by(rehearsal: &Rehearsal, comparison: &Comparison, workspace: &Workspace) -> Vec<String> {
    let project = &workspace.project;
    let has_build = project.build.is_some() || project.modules.iter().any(|it| it.test_run.reports.is_some());
    let is_open =
        |test: &&Test| has_build && !comparison.agreed.contains(test) && !workspace.is_added(test.module, &test.class);
    let unsettled = rehearsal.unsettled.iter().map(|result| &result.test).filter(is_open);
    let missed = comparison.missed.iter().filter(|case| !rehearsal.outside.iter().any(|test| case.is(test)));
    (unsettled.map(|test| format!("{test} does not pass in gin even on the original")))
        .chain(missed.map(|case| format!("{case} passes in the build's reports and not in gin")))
        .chain(rehearsal.has_quarkus.then(|| "gin does not run Quarkus tests".to_owned()))
        .collect()
}

fn names<'a>(tests: impl IntoIterator<Item = &'a Test>) -> impl Iterator<Item = String> {
    tests.into_iter().map(Test::to_string).sorted().dedup()
}
