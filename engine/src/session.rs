//! The warm workspace of one revision, with what the user's options say about running its tests.

use crate::edit::Files;
use crate::evaluate::{Baseline, ChangeSet, Diagnostic, Scope, Settings, TestFilter, Workspace};
use crate::options::Options;
use crate::{Host, Result};

pub struct Session<'a> {
    pub workspace: Workspace,
    pub options: &'a Options,
    pub host: &'a dyn Host,
    pub settings: Settings,
    pub tests: Option<TestFilter>,
}

impl<'a> Session<'a> {
    pub fn new(mut workspace: Workspace, options: &'a Options, host: &'a dyn Host) -> Result<Session<'a>> {
        let tests = options.tests.as_deref().map(TestFilter::parse).transpose()?;
        if let Some((build, tests)) = workspace.project.build.as_mut().zip(options.tests.as_deref()) {
            build.narrow_to(tests);
        }
        Ok(Session { workspace, options, host, settings: Settings::of(options), tests })
    }

    /// Runs the tests that both `scope` and the option `tests` let through.
    pub fn baseline(&self, scope: Scope) -> Result<Baseline> {
        Baseline::take(&self.workspace, &Scope { tests: self.tests.clone(), ..scope }, &self.settings, self.host)
    }

    /// The session of the revision that some changes make of this one, unless that does not compile. The two share
    /// their compilers and nothing else.
    pub fn beside(&self, changes: &ChangeSet) -> Result<Result<Session<'a>, Diagnostic>> {
        let (settings, tests) = (self.settings.clone(), self.tests.clone());
        Ok(self.workspace.revised(changes)?.map(|workspace| Session { workspace, settings, tests, ..*self }))
    }

    /// Like [`Self::beside`], where all that may depend on the files is compiled again.
    pub fn with_files(&self, files: Files) -> Result<Result<Session<'a>, Diagnostic>> {
        let mut changes = self.workspace.with_dependents(&self.workspace.change_set(files)?)?;
        changes.others = self.workspace.with_dependent_tests(changes.others);
        Ok(self.beside(&changes)?.map(Session::without_reports))
    }

    /// The build's reports tell of the revision that it built.
    pub fn without_reports(mut self) -> Session<'a> {
        self.workspace.project.modules.iter_mut().for_each(|module| module.test_run.reports = None);
        self
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::options::Job;
    use crate::testing::{Fixture, TestHost};

    #[test]
    fn a_session_follows_the_working_tree_and_stands_beside_another() {
        let test = "package p; public class RateTest { @org.junit.Test public void is() { assert Rate.get() == 1; } }";
        let Fixture { workspace, folder } = Fixture::new(&[
            ("src/main/java/p/Old.java", "package p; class Old { static final int RATE = 1; }"),
            ("src/main/java/p/Rate.java", "package p; class Rate { static int get() { return Old.RATE; } }"),
            ("src/test/java/p/RateTest.java", test),
        ]);
        let (options, host) =
            (Options::parse(Job::Analyse, &Default::default(), folder.path()).unwrap(), TestHost::default());
        let session = Session::new(workspace, &options, &host).unwrap();
        let passes = |session: &Session| session.baseline(Scope::default()).is_ok();
        let follow = || session.with_files(session.workspace.working_changes()).unwrap();

        fs::remove_file(folder.path().join("src/main/java/p/Old.java")).unwrap();
        assert!(follow().err().unwrap().to_string().contains("Rate.java"));
        fs::write(
            folder.path().join("src/main/java/p/New.java"),
            "package p; class Old { static final int RATE = 2; }",
        )
        .unwrap();
        let later = follow().unwrap();
        assert!(!passes(&later) && passes(&session));
        let files = later.workspace.scratch().to_owned();
        drop(later);
        assert!(!files.exists());

        fs::write(folder.path().join("src/test/java/p/RateTest.java"), test.replace("== 1", "== 2")).unwrap();
        assert!(passes(&follow().unwrap()));
    }
}
