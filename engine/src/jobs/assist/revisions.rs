//! The revisions that are kept warm: the one that the build compiled, and the latest others.

use std::ops::{Deref, DerefMut};

use itertools::Itertools;
use walkdir::WalkDir;

use crate::change::{Delta, Kind, is_build_file};
use crate::diagnose::Usage;
use crate::edit::Files;
use crate::evaluate::{Diagnostic, Scope, Workspace};
use crate::git::Repository;
use crate::judge::{Judge, Memory};
use crate::run::Run;
use crate::session::Session;
use crate::{Error, Progress, Result};

/// An assistant goes to and fro between the last commit and the working tree.
const MOST_OTHERS: usize = 2;

pub struct Revisions<'a> {
    built: Warm<'a>,
    /// The latest comes last.
    others: Vec<Warm<'a>>,
    /// The build files, and those that were uncommitted when the build ran.
    watched: Vec<String>,
    /// The last commit at that time.
    start: Option<(Repository, String)>,
}

/// One revision, with all that has been learnt of it. No JVM but the compiler's runs between two questions.
pub struct Warm<'a> {
    pub session: Session<'a>,
    /// Where gin compiled it, this says how the build would have made something else.
    pub doubt: Option<String>,
    /// Those that differ from what the build compiled.
    files: Files,
    memory: Option<Memory>,
    /// With the name of its workload.
    usage: Option<(Option<String>, Usage)>,
}

/// A judge that leaves what it has learnt with its revision, however its work ends.
pub struct Lent<'w> {
    judge: Judge<'w>,
    home: &'w mut Option<Memory>,
}

pub fn last_commit(run: &Run) -> Result<(Repository, String)> {
    let repository = Repository::around(&run.project.root, "diff")?;
    repository.merge_base("HEAD").map(|commit| (repository, commit))
}

impl<'a> Revisions<'a> {
    pub fn open(run: &'a Run) -> Result<Revisions<'a>> {
        let session = run.session()?;
        session.workspace.require_tests()?;
        let root = session.workspace.snapshot_of(&run.project.root);
        let files = WalkDir::new(&root).into_iter().flatten().filter(|entry| entry.file_type().is_file());
        let paths = files.filter_map(|it| Some(it.path().strip_prefix(&root).ok()?.to_str()?.replace('\\', "/")));
        let mut watched = paths.filter(|path| is_build_file(path) && !path.contains("build/")).collect_vec();
        let start = last_commit(run).ok();
        if let Some((repository, commit)) = &start {
            watched.extend(Delta::paths_since(repository, commit, run)?);
        }
        Ok(Revisions { built: Warm::new(session, Files::new(), None), others: Vec::new(), watched, start })
    }

    pub fn built(&self) -> &Workspace {
        &self.built.session.workspace
    }

    /// Whether a file has changed that only the build can follow: any but sources, resources and documents.
    pub fn has_other_build(&self, run: &Run) -> bool {
        let (built, followed) = (self.built(), self.built().working_changes());
        let changed = self.start.iter().flat_map(|(repository, commit)| Delta::paths_since(repository, commit, run));
        let mut others = changed.flatten().chain(self.watched.clone()).filter(|path| !followed.contains_key(path));
        others.any(|path| built.is_stale(&path) && Kind::of(built, &path, None) != Kind::Document)
    }

    pub fn working_tree(&mut self) -> Result<&mut Warm<'a>> {
        let files = self.built().working_changes();
        self.with(files)?.map_err(|problem| Error::Input(format!("the working tree does not compile: {problem}")))
    }

    /// The revision in which some files differ from those that the build compiled.
    pub fn with(&mut self, mut files: Files) -> Result<Result<&mut Warm<'a>, Diagnostic>> {
        files.retain(|path, bytes| *bytes != self.built().read(path));
        if files.is_empty() {
            return Ok(Ok(&mut self.built));
        }
        let warm = match self.others.iter().position(|other| other.files == files) {
            Some(position) => self.others.remove(position),
            None => match self.built.revised(files)? {
                Ok(warm) => warm,
                Err(problem) => return Ok(Err(problem)),
            },
        };
        self.others.drain(..self.others.len().saturating_sub(MOST_OTHERS - 1));
        self.others.push(warm);
        Ok(Ok(self.others.last_mut().expect("it was just added")))
    }
}

impl<'a> Warm<'a> {
    fn new(session: Session<'a>, files: Files, doubt: Option<String>) -> Warm<'a> {
        Warm { session, doubt, files, memory: None, usage: None }
    }

    fn revised(&self, files: Files) -> Result<Result<Warm<'a>, Diagnostic>> {
        let Session { workspace, host, .. } = &self.session;
        host.progress(&Progress { phase: "compiling", ..Progress::default() });
        let session = match self.session.with_files(files.clone())? {
            Ok(session) => session,
            Err(problem) => return Ok(Err(problem)),
        };
        let recompiled = workspace.with_dependents(&workspace.change_set(files.clone())?)?.variant;
        Ok(Ok(Warm::new(session, files, workspace.alteration(&recompiled)?)))
    }

    /// The tests run when the first judge is needed.
    pub fn judge(&mut self) -> Result<Lent<'_>> {
        let known = self.memory.take();
        let memory = known.map_or_else(|| self.session.baseline(Scope::default()).map(Memory::from), Ok)?;
        Ok(Lent { judge: Judge::remembering(&self.session, memory), home: &mut self.memory })
    }

    pub fn usage(&mut self, workload: Option<&str>) -> Result<&Usage> {
        let usage = match self.usage.take().filter(|(known, _)| known.as_deref() == workload) {
            Some((_, usage)) => usage,
            None => {
                let judge = &mut *self.judge()?;
                Usage::find(judge, workload)?.or_of_tests(judge)?
            }
        };
        Ok(&self.usage.insert((workload.map(String::from), usage)).1)
    }
}

impl<'w> Deref for Lent<'w> {
    type Target = Judge<'w>;

    fn deref(&self) -> &Judge<'w> {
        &self.judge
    }
}

impl<'w> DerefMut for Lent<'w> {
    fn deref_mut(&mut self) -> &mut Judge<'w> {
        &mut self.judge
    }
}

impl Drop for Lent<'_> {
    fn drop(&mut self) {
        *self.home = Some(self.judge.take_memory());
    }
}
