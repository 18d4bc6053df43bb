//! The project's own build, run in a copy, for what gin's JVMs cannot show.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use itertools::Itertools;

use super::Refusal;
use super::edition::Edition;
use crate::evaluate::reports::{Case, CaseStatus, Reports};
use crate::evaluate::{Workspace, mirror};
use crate::jvm::{Classes, Confined, Ended, run_tool, set_environment};
use crate::project::Build;
use crate::{IoContext, Result};

const SHOWN_ERRORS: usize = 3;

pub struct RealBuild<'a> {
    pub workspace: &'a Workspace,
    pub build: &'a Build,
    /// Its tests may not reach outside the copy.
    pub is_confined: bool,
    /// Some are known to try, and so to fail.
    pub expects_failures: bool,
    /// gin has passed every test that the modules describe, and only the rest of the build is in doubt.
    pub may_spare_tests: bool,
    /// Whether the change edits a class of tests, which may then have fewer.
    pub is_rewritten: &'a dyn Fn(&str) -> bool,
    pub limit: Duration,
}

/// How one run of the build ended.
pub struct Built {
    failure: Option<String>,
    pub reports: Reports,
    /// Those of the changed files.
    pub classes: Classes,
    pub has_spared_tests: bool,
}

impl RealBuild<'_> {
    /// The build of the patch, if every test that passes on the original passes there. The original is built only
    /// when something fails, and once.
    pub fn judge(
        &self,
        (original, patched): (&Edition, &Edition),
        known: &mut Option<Built>,
    ) -> Result<Result<Built, Refusal>> {
        if self.may_spare_tests && known.is_none() {
            let built = self.run(patched, &self.build.sparing)?;
            if built.is_clean() {
                return Ok(Ok(Built { has_spared_tests: true, ..built }));
            }
            // Leaving tests out may itself be why a build fails, which the original would show.
            let before = self.run(original, &self.build.sparing)?;
            if let Some(why) = built.regression_from(&before, self.is_rewritten).filter(|_| before.is_clean()) {
                return Ok(Err(Refusal::Fails(why)));
            }
        }
        let mut strict = None;
        if known.is_none() && !self.expects_failures {
            let built = self.run(patched, &[])?;
            if built.is_clean() {
                return Ok(Ok(built));
            }
            strict = Some(built);
        }
        let before = self.original(original, known)?;
        let built = match (&before.failure, before.failing().next(), strict) {
            (Some(why), None, _) => {
                return Ok(Err(Refusal::Unchecked(format!(
                    "the build fails in a copy, even without the patch: {why}"
                ))));
            }
            (_, None, Some(built)) => built,
            (_, None, None) => self.run(patched, &[])?,
            _ => self.run(patched, &self.build.lenient)?,
        };
        Ok(built.regression_from(before, self.is_rewritten).map(Refusal::Fails).map_or(Ok(built), Err))
    }

    pub fn original<'b>(&self, original: &Edition, known: &'b mut Option<Built>) -> Result<&'b Built> {
        Ok(match known {
            Some(before) => before,
            None => known.insert(self.run(original, &self.build.lenient)?),
        })
    }

    fn run(&self, edition: &Edition, more: &[String]) -> Result<Built> {
        let (workspace, build) = (self.workspace, self.build);
        let folder = workspace.scratch().join("build");
        let root = Self::copy_sources(edition.workspace, &folder)?;
        edition.write_sources(&folder)?;

        let mut command = Command::new(&build.program);
        command.args(&build.arguments).args(more).current_dir(&root);
        set_environment(&mut command, &build.environment);
        if self.is_confined {
            workspace.worker.confine(&mut command, &build.environment, Confined::Tests, &folder);
        } else {
            command.args(&build.external_arguments);
        }
        let started = SystemTime::now();
        let failure = match run_tool(command, self.limit, &workspace.cancel) {
            Ok(ended) => cause_of_failure(&ended),
            Err(crate::Error::Input(why)) => Some(why.trim_end_matches('.').to_owned()),
            Err(other) => return Err(other),
        };
        let failure = failure.map(|why| why.replace(&*root.to_string_lossy(), "."));
        let (reports, classes) = (Reports::below(&root, started), edition.built_in(&folder)?);
        Ok(Built { failure, reports, classes, has_spared_tests: false })
    }

    /// A new copy without what the build makes, and its root.
    fn copy_sources(workspace: &Workspace, folder: &Path) -> Result<PathBuf> {
        let project = &workspace.project;
        let _ = fs::remove_dir_all(folder);
        fs::create_dir_all(folder.join("tmp")).cannot("create", folder)?;
        let made: HashSet<PathBuf> =
            project.modules.iter().map(|module| workspace.snapshot_of(&module.build_directory)).collect();
        let root = workspace.snapshot.locate(&project.root, folder);
        mirror::copy(&workspace.snapshot_of(&project.root), &root, |path| made.contains(path))?;
        // Builds often read their version from git. The copy gets a repository of its own, which borrows the objects.
        let (git, copy) = (project.root.join(".git"), root.join(".git"));
        if git.is_dir() {
            let skipped = ["objects", "lfs", "modules", "worktrees", "hooks"].map(|name| git.join(name));
            mirror::copy(&git, &copy, |path| skipped.iter().any(|it| it == path))?;
            fs::create_dir_all(copy.join("objects/info"))
                .and_then(|()| {
                    fs::write(copy.join("objects/info/alternates"), git.join("objects").as_os_str().as_encoded_bytes())
                })
                .cannot("write to", &copy)?;
        }
        Ok(root)
    }
}

impl Built {
    fn is_clean(&self) -> bool {
        self.failure.is_none() && self.failing().next().is_none()
    }

    pub fn failing(&self) -> impl Iterator<Item = &Case> {
        self.with(CaseStatus::Failed)
    }

    pub fn with(&self, status: CaseStatus) -> impl Iterator<Item = &Case> {
        self.reports.cases.iter().filter(move |case| case.status == status)
    }

    /// The names of invocations may differ from run to run, so those of a method are counted.
    fn regression_from(&self, before: &Built, is_rewritten: &dyn Fn(&str) -> bool) -> Option<String> {
        fn method_of(case: &Case) -> (&str, &str) {
            (&case.class, case.method())
        }
        let (failed, failing) = (before.failing().counts_by(method_of), self.failing().counts_by(method_of));
        let is_new = |case: &&Case| failing.get(&method_of(case)) > failed.get(&method_of(case));
        if let Some(case) = self.failing().find(is_new) {
            return Some(format!("{case} fails with it in the build"));
        }
        if let Some(why) = self.failure.as_ref().filter(|_| before.failure.is_none()) {
            return Some(format!("the build fails with it (a formatter can mend patches through `vetCommand`): {why}"));
        }
        if self.reports.unreadable > before.reports.unreadable {
            return Some("a report of the build's tests is cut short with it".into());
        }
        let passing: HashMap<&str, usize> = self.with(CaseStatus::Passed).counts_by(|case| &*case.class);
        let passed = before.with(CaseStatus::Passed).counts_by(|case| &*case.class).into_iter().sorted();
        let mut fewer = passed.filter(|(class, count)| passing.get(class) < Some(count) && !is_rewritten(class));
        fewer.next().map(|(class, _)| format!("fewer tests of {class} pass with it in the build"))
    }
}

/// Maven and Gradle both end with advice, so the last lines would not say it.
fn cause_of_failure(ended: &Ended) -> Option<String> {
    let failure = ended.failure()?;
    let lines = ended.output.lines().map(str::trim).filter(|line| !line.is_empty());
    let from_first = lines.skip_while(|line| !["[ERROR]", "error:", "went wrong:"].iter().any(|it| line.contains(it)));
    // Maven resets the terminal's colour even in batch mode.
    let errors = from_first.take(SHOWN_ERRORS).join(" ").replace("\x1b[0m", "");
    Some(if errors.is_empty() { format!("it {failure}") } else { format!("{errors:.600}") })
}
