//! A run's folder of results.
//!
//! The folder may be the user's own, so a run touches only `.gin` in it, and the files that are as gin wrote them.

mod growing;
#[cfg(test)]
mod tests;
mod written;

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, OnceLock};
use std::thread;
use std::time::Duration;

use serde::Serialize;
use serde_json::{Value as Json, json};
use walkdir::WalkDir;

use super::origin::Origin;
use crate::options::{Job, Options};
use crate::project::Project;
use crate::{Cancel, Error, IoContext, Result, VERSION};
pub use growing::Growing;
use written::{LIST, Written};

pub const RESULT: &str = "result.json";
pub const PAGE: &str = "report.html";
/// The tables that `search` writes and `merge` joins.
pub const SEARCH_STEPS: &str = "search.csv";
pub const SEARCH_FRONT: &str = "front.csv";
/// With less room than this, a run would fail later and less clearly.
const LEAST_FREE_SPACE: usize = 1 << 20;
const JOURNAL: &str = "journal-";
/// The names in these open with a patch's number.
const NUMBERED: [&str; 5] = ["patches", "stale", "unchecked", "test-gaps", "benchmarks"];
const POLL: Duration = Duration::from_millis(200);
/// How many polls a removal that has broken the run may take to reach [`Output::token`].
const POLLS_FOR_REMOVAL: usize = 5;

pub struct Output {
    folder: PathBuf,
    state: PathBuf,
    scratch: PathBuf,
    /// A file that no other run has, by which this one notices that its folder was removed.
    token: PathBuf,
    /// Absolute and without links.
    source_roots: Vec<PathBuf>,
    first_number: usize,
    header: Mutex<Json>,
    origin: OnceLock<Origin>,
    /// Absent until the first write, so that a run that fails on its input leaves the last results where they are.
    written: Mutex<Option<Written>>,
    /// The system releases it however the process ends.
    lock: File,
}

impl Output {
    pub fn open(folder: &Path, job: Job, options: &Options, project: &Project) -> Result<Output> {
        refuse_sources(folder, job, project)?;
        let header = json!({
            "format": 1, "version": VERSION, "job": job, "seed": options.seed, "options": options.effective(),
        });
        let roots = project.modules.iter().flat_map(|module| module.main.roots.iter().chain(&module.test.roots));
        let roots = roots.map(|root| real(root)).filter(|root| !real(folder).starts_with(root));
        let output = Output::take(folder, job, header, roots.collect())?;
        output.reserve_for(options.shard.map(|shard| shard.to_string())).map(|()| output)
    }

    pub(crate) fn with_header(folder: &Path, job: Job, header: Json) -> Result<Output> {
        Output::take(folder, job, header, Vec::new())
    }

    fn take(folder: &Path, job: Job, header: Json, source_roots: Vec<PathBuf>) -> Result<Output> {
        let state = folder.join(".gin");
        fs::create_dir_all(&state).cannot("write to", folder)?;
        let mut output = Output {
            lock: lock(&state.join("lock"), folder)?,
            folder: folder.to_owned(),
            scratch: state.join("scratch"),
            token: state.join(format!("scratch/run-{:016x}", rand::random::<u64>())),
            source_roots,
            first_number: 1,
            state,
            header: Mutex::new(header),
            origin: OnceLock::new(),
            written: Mutex::new(None),
        };
        recreate(&output.scratch)?;
        File::create(&output.token).cannot("write to", folder)?;
        tempfile::tempfile_in(&output.scratch)
            .and_then(|mut probe| probe.write_all(&vec![0; LEAST_FREE_SPACE]))
            .cannot("write to", folder)?;
        tempfile::tempfile_in(folder).cannot("write to", folder)?;
        let last = output.last_written();
        for name in job.files().iter().chain(&[RESULT, PAGE]) {
            output.refuse_foreign(&last, Path::new(name))?;
        }
        let files = NUMBERED.iter().flat_map(|name| WalkDir::new(folder.join(name))).flatten();
        let files = files.filter(|it| !it.file_type().is_dir());
        let number = |file: &Path| file.iter().nth(1)?.to_str()?.split_once('-')?.0.parse::<u8>().ok();
        let staying = files.filter_map(|it| number(it.path().strip_prefix(folder).ok().filter(|it| !last.has(it))?));
        output.first_number += usize::from(staying.max().unwrap_or(0));
        Ok(output)
    }

    /// Whether a run has left its working files in a folder, and is gone.
    pub(crate) fn is_abandoned(folder: &Path) -> bool {
        let state = folder.join(".gin");
        state.join("scratch").exists() && File::open(state.join("lock")).is_ok_and(|lock| lock.try_lock().is_ok())
    }

    /// For the run's first patch. Lower ones may belong to patches that the user has edited.
    pub fn first_number(&self) -> usize {
        self.first_number
    }

    /// Whether a file of the user's has this name.
    pub fn is_taken(&self, name: &str) -> bool {
        let written = self.written.lock().expect("no writer panics");
        self.refuse_foreign(written.as_ref().unwrap_or(&self.last_written()), Path::new(name)).is_err()
    }

    /// Does a run's work, and cancels it if the folder is removed meanwhile, as by `mvn clean`.
    pub(crate) fn watch<T>(&self, cancel: &Cancel, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let (working, ended) = mpsc::channel::<()>();
        let worked = thread::scope(|scope| {
            scope.spawn(move || {
                while ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                    self.check_present().unwrap_or_else(|_| cancel.cancel());
                }
            });
            let _working = working;
            work()
        });
        let may_be_removal = |error: &Error| {
            matches!(error, Error::Fault(_)) || error.to_string().contains(&*self.state.to_string_lossy())
        };
        for _ in 0..if worked.as_ref().is_err_and(may_be_removal) { POLLS_FOR_REMOVAL } else { 0 } {
            self.check_present()?;
            thread::sleep(POLL);
        }
        self.check_present().and(worked)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Where a result is, for messages and for reading. To make one, use [`Self::write`] or [`Self::create`].
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// A new folder that is removed when the run ends.
    pub fn scratch(&self) -> &Path {
        &self.scratch
    }

    /// Writes or replaces a whole result, such as `patches/01.patch`, so that no reader sees a part of it.
    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<()> {
        let (name, bytes) = (Path::new(name), bytes.as_ref());
        let path = self.folder.join(name);
        let is_needed = self.update(|written| {
            self.claim(written, name)?;
            let is_edited = written.is_edited(&self.folder, name) == Some(true);
            let is_needed = written.note(name, bytes) || !path.exists();
            if is_edited && is_needed { keep_edit(&path).map(|()| true) } else { Ok(is_needed) }
        })?;
        if is_needed { create_parent(&path).and_then(|()| self.write_atomically(&path, bytes)) } else { Ok(()) }
    }

    /// Starts a result that grows during the run.
    pub fn create(&self, name: &str) -> Result<File> {
        let path = self.path(name);
        self.update(|written| {
            self.claim(written, Path::new(name))?;
            create_parent(&path)?;
            File::create(&path).cannot("write", &path)
        })
    }

    /// Withdraws a result of this run, if there is one.
    pub fn remove(&self, name: &str) -> Result<()> {
        let (path, name) = (self.path(name), Path::new(name));
        self.update(|written| {
            match written.is_edited(&self.folder, name) {
                Some(true) => keep_edit(&path)?,
                _ if written.has(name) => unless_missing(fs::remove_file(&path)).cannot("remove", &path)?,
                _ => {}
            }
            written.forget(name);
            Ok(())
        })
    }

    /// Writes `result.json`: the fields of `result`, with the format, version, job, seed and options.
    pub fn write_result(&self, result: &impl Serialize) -> Result<()> {
        #[derive(Serialize)]
        struct Document<'a, T> {
            #[serde(flatten)]
            header: &'a Json,
            #[serde(skip_serializing_if = "Option::is_none")]
            origin: Option<&'a Origin>,
            #[serde(flatten)]
            result: &'a T,
        }
        let header = &self.header.lock().expect("no writer panics").clone();
        self.write(RESULT, to_json(&Document { header, origin: self.origin.get(), result })?)
    }

    /// Gives every later `result.json` one more field.
    pub(crate) fn add_to_result(&self, name: &str, value: &impl Serialize) {
        self.header.lock().expect("no writer panics")[name] = json!(value);
    }

    pub(crate) fn set_origin(&self, origin: Origin) {
        self.origin.get_or_init(|| origin);
    }

    /// The place of the journal for some work, and whether one for other work had to go.
    pub(crate) fn journal(&self, work: &str, resumes: bool) -> Result<(PathBuf, bool)> {
        let path = self.state.join(format!("{JOURNAL}{work}"));
        self.remove_journals(resumes.then_some(&path)).map(|removed| (path, removed))
    }

    /// Marks the results as complete.
    pub(crate) fn finish(&self) -> Result<()> {
        self.update(|written| {
            for name in written.growing() {
                let path = self.folder.join(&name);
                written.note(&name, &fs::read(&path).cannot("read", &path)?);
            }
            written.finished = true;
            Ok(())
        })?;
        self.remove_journals(None).map(drop)
    }

    fn remove_journals(&self, except: Option<&PathBuf>) -> Result<bool> {
        let entries = self.state.read_dir().cannot("list", &self.state)?.flatten();
        let journals = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(JOURNAL));
        let others: Vec<_> = journals.map(|entry| entry.path()).filter(|path| Some(path) != except).collect();
        others.iter().try_for_each(|path| fs::remove_file(path).cannot("remove", path))?;
        Ok(!others.is_empty())
    }

    /// Shards that were given one folder would displace each other's results.
    fn reserve_for(&self, shard: Option<String>) -> Result<()> {
        let last = fs::read(self.path(RESULT)).ok().filter(|_| shard.is_some());
        let last: Json = last.and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default();
        match last["options"]["shard"].as_str() {
            Some(other) if Some(other) != shard.as_deref() => Err(Error::Input(format!(
                "{} holds shard {other}. Give each shard its own `output`, or leave that out.",
                self.folder.display()
            ))),
            _ => Ok(()),
        }
    }

    fn claim(&self, written: &mut Written, name: &Path) -> Result<()> {
        self.refuse_foreign(written, name)?;
        if !written.has(name) {
            written.files.push(name.to_owned());
        }
        Ok(())
    }

    /// The list is saved before a whole result is, so that a killed run leaves none unaccounted for.
    fn update<T>(&self, change: impl FnOnce(&mut Written) -> Result<T>) -> Result<T> {
        self.check_present()?;
        let mut written = self.written.lock().expect("no writer panics");
        if written.is_none() {
            self.last_written().set_aside(&self.folder, &self.state)?;
        }
        let written = written.get_or_insert_default();
        let changed = change(written)?;
        self.write_atomically(&self.state.join(LIST), &to_json(written)?).map(|()| changed)
    }

    fn check_present(&self) -> Result<()> {
        // Rows that are added to a removed file are lost without an error.
        let growing = self.written.lock().expect("no writer panics").as_ref().map(Written::growing);
        let mut growing = growing.into_iter().flatten().map(|name| self.folder.join(name));
        let missing = if self.token.exists() { growing.find(|it| !it.exists()) } else { Some(self.folder.clone()) };
        missing.map_or(Ok(()), |path| {
            Err(Error::Input(format!(
                "{} was removed during the run, as `mvn clean` or `gradle clean` would do. Run again, with `output` \
                 outside the build directory if that is cleaned meanwhile.",
                path.display()
            )))
        })
    }

    fn refuse_foreign(&self, ours: &Written, name: &Path) -> Result<()> {
        let path = self.folder.join(name);
        if path.symlink_metadata().is_ok() && !ours.has(name) {
            let path = path.display();
            return Err(Error::Input(format!(
                "{path} is in the way: gin did not write it, or it was edited since. Move it, or set `output` to \
                 another folder."
            )));
        }
        Ok(())
    }

    /// The last run's files, less those that have become the user's: the edited ones, and those among the sources.
    fn last_written(&self) -> Written {
        let mut written = Written::read(&self.state.join(LIST), &self.folder);
        let is_users = |file: &PathBuf| {
            let place = real(&self.folder.join(file));
            let is_source = self.source_roots.iter().any(|root| place.starts_with(root));
            is_source || written.is_edited(&self.folder, file) == Some(true)
        };
        written.files = written.files.iter().filter(|file| !is_users(file)).cloned().collect();
        written
    }

    fn write_atomically(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let write = || {
            // `File::create` gives the usual permissions, where a temporary file would be private.
            let mut draft = tempfile::Builder::new().make_in(&self.scratch, |path| File::create_new(path))?;
            draft.write_all(bytes)?;
            draft.persist(path).map(drop).map_err(|failure| failure.error)
        };
        write().cannot("write", path)
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        // If the folder was removed, another run may have made it anew.
        if self.token.exists() || !self.state.join("lock").exists() {
            // The next run removes whatever stays.
            let _ = fs::remove_dir_all(&self.scratch);
        }
        // Closing is not enough while a child that another thread has just forked shares the file.
        let _ = self.lock.unlock();
    }
}

/// The build would compile the copies in `.gin`, and tests that lie among the main sources.
fn refuse_sources(folder: &Path, job: Job, project: &Project) -> Result<()> {
    let (place, built) = (real(folder), real(&project.build_directory));
    let tests = place.join("java");
    for module in &project.modules {
        let is_main = |root: &&PathBuf| module.main.roots.contains(root) && !module.test.roots.contains(root);
        let is_spoilt = |root: &&PathBuf| {
            let takes_tests = matches!(job, Job::GenerateTests | Job::EvoSuite) && is_main(root) && real(root) == tests;
            takes_tests || place.starts_with(real(root)) && !built.starts_with(real(root))
        };
        if let Some(root) = module.main.roots.iter().chain(&module.test.roots).find(is_spoilt) {
            return Err(Error::Input(format!(
                "`output` would put results among the sources in {}. Set it to another folder.",
                root.display()
            )));
        }
    }
    Ok(())
}

/// Without links, as far as it exists.
fn real(path: &Path) -> PathBuf {
    let resolved = |start: &Path| Some(dunce::canonicalize(start).ok()?.join(path.strip_prefix(start).ok()?));
    path.ancestors().find_map(resolved).unwrap_or(path.to_owned())
}

/// Renames a result that the user has edited during the run, and whose name the run needs.
fn keep_edit(path: &Path) -> Result<()> {
    let mut kept = path.as_os_str().to_owned();
    while Path::new(&kept).exists() {
        kept.push(".edited");
    }
    fs::rename(path, kept).cannot("move", path)
}

fn lock(path: &Path, folder: &Path) -> Result<File> {
    let file = File::create(path).cannot("write to", folder)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(Error::Input(format!(
            "another run is using {}. Wait for it to end, or set `output` to another folder.",
            folder.display()
        ))),
        Err(TryLockError::Error(cause)) => Err(cause).cannot("lock", path),
    }
}

fn recreate(folder: &Path) -> Result<()> {
    unless_missing(fs::remove_dir_all(folder)).cannot("remove", folder)?;
    fs::create_dir(folder).cannot("create", folder)
}

fn create_parent(path: &Path) -> Result<()> {
    path.parent().map_or(Ok(()), |parent| fs::create_dir_all(parent).cannot("create", parent))
}

fn unless_missing(removal: io::Result<()>) -> io::Result<()> {
    removal.or_else(|cause| if cause.kind() == ErrorKind::NotFound { Ok(()) } else { Err(cause) })
}

fn to_json(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut json = serde_json::to_vec_pretty(value).map_err(|cause| Error::Fault(cause.to_string()))?;
    json.push(b'\n');
    Ok(json)
}
