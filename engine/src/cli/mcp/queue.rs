//! Calls are answered one at a time, since two measurements would disturb each other.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};

use tokio::sync::SetOnce;

use crate::cli::console::Console;
use crate::cli::passing::PassingRun;
use crate::jobs::assist::{Answer, Assistant, History, Question};
use crate::project::Project;
use crate::{Artifact, Cancel, Error, Host, Level, Progress, Result};

pub struct Task {
    question: Question,
    pub answer: SetOnce<Result<Answer>>,
}

#[derive(Default)]
pub struct Queue {
    state: Mutex<State>,
    changed: Condvar,
    cancel: Cancel,
}

#[derive(Default)]
struct State {
    /// The first is being answered.
    tasks: VecDeque<Arc<Task>>,
    progress: String,
    is_closed: bool,
}

impl Queue {
    pub fn add(&self, question: Question) -> Arc<Task> {
        let task = Arc::new(Task { question, answer: SetOnce::new() });
        self.state().tasks.push_back(task.clone());
        self.changed.notify_all();
        task
    }

    pub fn cancel(&self, task: &Arc<Task>) {
        let state = self.state();
        let _ = task.answer.set(Err(Error::Cancelled));
        if state.tasks.front().is_some_and(|first| Arc::ptr_eq(first, task)) {
            self.cancel.cancel();
        }
    }

    pub fn close(&self) {
        self.state().is_closed = true;
        self.cancel.cancel();
        self.changed.notify_all();
    }

    pub fn progress_of(&self, task: &Arc<Task>) -> String {
        let state = self.state();
        let is_first = state.tasks.front().is_some_and(|first| Arc::ptr_eq(first, task));
        if is_first { state.progress.clone() } else { "waiting for earlier calls".into() }
    }

    /// Answers tasks until the queue is closed. One description of the project serves until its build changes.
    pub fn work(&self, run: &PassingRun, console: &Console) {
        let (host, mut history) = (Relay { console, queue: self }, History::default());
        while let Some(first) = self.next() {
            self.state().progress = "building the project".into();
            let served = run.run(&host, &self.cancel, |run| {
                let mut assistant = Assistant::open(run, &mut history)?;
                let mut next = Some(first.clone());
                while let Some(task) = next {
                    let _ = task.answer.set(assistant.answer(&task.question));
                    next = self.next().filter(|_| !assistant.is_outdated());
                }
                Ok(())
            });
            // A later task that met a failure gets a new session, in which it is the first.
            if let Err(error) = served {
                let _ = first.answer.set(Err(error));
            }
        }
    }

    /// Waits for the first task that has no answer yet. There is none once the queue is closed.
    fn next(&self) -> Option<Arc<Task>> {
        let mut state = self.state();
        while !state.is_closed {
            state.tasks.retain(|task| !task.answer.initialized());
            if let Some(task) = state.tasks.front().cloned() {
                self.cancel.reset();
                state.progress = "starting".into();
                return Some(task);
            }
            state = self.changed.wait(state).expect("no holder panics");
        }
        None
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no holder panics")
    }
}

/// The console, whose progress also goes to the client.
struct Relay<'a> {
    console: &'a Console,
    queue: &'a Queue,
}

impl Host for Relay<'_> {
    fn log(&self, level: Level, message: &str) {
        self.console.log(level, message);
    }

    fn progress(&self, progress: &Progress) {
        let subject = progress.subject.as_ref().map(|subject| format!(": {subject}")).unwrap_or_default();
        self.queue.state().progress = format!("{}{subject}", progress.phase);
        self.console.progress(&Progress { time_left: None, ..progress.clone() });
    }

    fn resolve(&self, artifact: &Artifact) -> Result<PathBuf> {
        self.console.resolve(artifact)
    }

    fn describe(&self, root: &Path) -> Result<Project> {
        self.console.describe(root)
    }
}
