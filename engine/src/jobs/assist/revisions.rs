//! The revisions that are kept warm: the one that the build compiled, and the latest others.

use std::fs;
use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;

use itertools::{Either, Itertools};
use regex::Regex;
use walkdir::{DirEntry, WalkDir};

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

/// Editors and assistants write these all the time, and no build reads them.
static OF_OTHER_TOOLS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(\.[^m].*|node_modules|bin|out|.*\.(log|iml|swp))$").expect("it is valid"));

pub struct Revisions<'a> {
    built: Warm<'a>,
    /// The latest comes last.
    others: Vec<Warm<'a>>,
    /// The files that the build may have read, as they were when it ran.
    watched: Vec<(PathBuf, Stamp)>,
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
    /// The name of the workload that its judge last looked for.
    workload: Option<String>,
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

/// A file's size and the time of its last change, if it exists.
type Stamp = Option<(u64, SystemTime)>;

fn stamp(path: &Path) -> Stamp {
    fs::metadata(path).and_then(|it| Ok((it.len(), it.modified()?))).ok()
}

/// The project's files, whether git knows them or not, the build files in the folders above it, and its libraries.
fn inputs_of(workspace: &Workspace) -> impl Iterator<Item = PathBuf> {
    let (root, copy) = (&workspace.project.root, workspace.snapshot_of(&workspace.project.root));
    let is_input =
        |entry: &DirEntry| entry.depth() == 0 || !OF_OTHER_TOOLS.is_match(&entry.file_name().to_string_lossy());
    let files = WalkDir::new(&copy).into_iter().filter_entry(is_input).flatten().filter(|it| it.file_type().is_file());
    let own = files.filter_map(move |it| Some(root.join(it.path().strip_prefix(&copy).ok()?)));
    let above = root.ancestors().skip(1).flat_map(fs::read_dir).flatten().flatten();
    let above = above.filter(|it| is_build_file(&it.file_name().to_string_lossy())).map(|it| it.path());
    let libraries = workspace.project.modules.iter().flat_map(|module| &module.test.classpath);
    own.chain(above).chain(libraries.filter(|it| is_library(workspace, it)).cloned()).filter(|it| it.is_file())
}

fn is_library(workspace: &Workspace, path: &Path) -> bool {
    let modules = || workspace.project.modules.iter();
    modules().any(|it| it.test.classpath.iter().any(|entry| entry == path))
        && !modules().any(|it| path.starts_with(&it.build_directory))
}

impl<'a> Revisions<'a> {
    pub fn open(run: &'a Run) -> Result<Revisions<'a>> {
        let session = run.session()?;
        session.workspace.require_tests()?;
        let watched = inputs_of(&session.workspace).map(|path| (path.clone(), stamp(&path))).collect();
        let start = last_commit(run).ok();
        Ok(Revisions { built: Warm::new(session, Files::new(), None), others: Vec::new(), watched, start })
    }

    pub fn built(&self) -> &Workspace {
        &self.built.session.workspace
    }

    /// Whether a file has changed that only the build can follow: any but sources, resources and documents.
    pub fn has_other_build(&self, run: &Run) -> bool {
        let (built, followed) = (self.built(), self.built().working_changes());
        let changed = self.start.iter().flat_map(|(repository, commit)| Delta::paths_since(repository, commit, run));
        let touched = self.watched.iter().filter(|(path, known)| stamp(path) != *known);
        let (inside, outside): (Vec<_>, Vec<_>) = touched.partition_map(|(path, _)| {
            let relative = path.strip_prefix(&run.project.root).ok().filter(|_| !is_library(built, path));
            relative.map_or(Either::Right(path), |it| Either::Left(it.to_string_lossy().replace('\\', "/")))
        });
        let mut others = changed.flatten().chain(inside).filter(|path| !followed.contains_key(path));
        !outside.is_empty()
            || others.any(|path| built.is_stale(&path) && Kind::of(built, &path, None) != Kind::Document)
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
        Warm { session, doubt, files, memory: None, workload: None, usage: None }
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

    /// A workload that was named serves later commits too, unless they cannot run it.
    pub fn judge_using(&mut self, workload: Option<&str>) -> Result<Lent<'_>> {
        let is_new = workload.is_some() && self.workload.as_deref() != workload;
        self.workload = workload.map(String::from);
        let mut judge = self.judge()?;
        if is_new {
            judge.workload = None;
            match judge.find_workload(workload) {
                Err(Error::Input(why)) => {
                    judge.session.host.warn(&format!("The change is timed without a workload: {why}"))
                }
                other => other?,
            }
        }
        Ok(judge)
    }

    pub fn usage(&mut self, workload: Option<&str>) -> Result<&Usage> {
        let usage = match self.usage.take().filter(|(known, _)| known.as_deref() == workload) {
            Some((_, usage)) => usage,
            None => {
                self.workload = workload.map(String::from);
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
