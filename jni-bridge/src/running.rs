//! A job on its own thread, seen from outside as a queue of JSON events.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use gin::jobs::{self, Finished};
use gin::project::Project;
use gin::{Artifact, Cancel, Error, Host, IoContext, Level, Progress, Throttle};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::nested_build::{self, NestedBuild};

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
enum Event {
    Debug {
        text: String,
    },
    Info {
        text: String,
    },
    Warn {
        text: String,
    },
    Progress {
        text: String,
    },
    /// Asks for the jar with the coordinates in `text`. A nested build would list it in `file`.
    Resolve {
        text: String,
        file: PathBuf,
        #[serde(skip)]
        reply: Sender<String>,
    },
    /// Asks for the class path of the jars whose coordinates `text` lists, with commas between them.
    ResolveWithDependencies {
        text: String,
        file: PathBuf,
        #[serde(skip)]
        reply: Sender<String>,
    },
    Print {
        text: String,
    },
    /// Asks for the command that builds the checkout in `text`, and describes it in `file`.
    Describe {
        text: PathBuf,
        file: PathBuf,
        #[serde(skip)]
        reply: Sender<String>,
    },
    /// The last event, with the command's exit code.
    End {
        code: u8,
        text: String,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Resolved {
    Paths(Vec<PathBuf>),
    Build(NestedBuild),
    Failure(String),
}

pub struct Running {
    events: Receiver<Event>,
    asker: Option<Sender<String>>,
    cancel: Cancel,
    thread: JoinHandle<()>,
}

impl Running {
    pub fn start(request: String) -> Running {
        let (sender, events) = mpsc::channel();
        let cancel = Cancel::default();
        let thread = thread::spawn({
            let cancel = cancel.clone();
            move || Queue { sender, throttle: Throttle::default(), cancel }.run(&request)
        });
        Running { events, asker: None, cancel, thread }
    }

    /// The next event, if one comes in time.
    pub fn poll(&mut self, patience: Duration) -> Option<String> {
        let event = match self.events.recv_timeout(patience) {
            Ok(event) => event,
            Err(RecvTimeoutError::Timeout) => return None,
            Err(RecvTimeoutError::Disconnected) => panic!("the run is over"),
        };
        let json = serde_json::to_string(&event).expect("events are plain data");
        if let Event::Resolve { reply, .. }
        | Event::ResolveWithDependencies { reply, .. }
        | Event::Describe { reply, .. } = event
        {
            self.asker = Some(reply);
        }
        Some(json)
    }

    /// Answers the last event.
    pub fn answer(&mut self, answer: String) {
        self.asker.take().expect("the last event was a question").send(answer).expect("the asker waits");
    }

    pub fn cancel(&self) {
        self.cancel.cancel();
    }

    /// Stops the run and waits for its thread, which must not outlive the library.
    pub fn close(self) {
        self.cancel();
        // Wakes every thread that waits for an answer.
        drop((self.events, self.asker));
        self.thread.join().expect("`jobs::run` catches panics");
    }
}

struct Queue {
    sender: Sender<Event>,
    throttle: Throttle,
    cancel: Cancel,
}

impl Queue {
    fn run(&self, request: &str) {
        let request = serde_json::from_str(request).map_err(|cause| Error::Fault(format!("bad request: {cause}")));
        let (code, text) = match request.and_then(|request| jobs::run(request, self, &self.cancel)) {
            Ok(Finished { failed: None }) => (0, String::new()),
            Ok(Finished { failed: Some(why) }) => (1, why),
            Err(error) => (error.exit_code(), error.to_string()),
        };
        self.send(Event::End { code, text });
    }

    fn ask<T: DeserializeOwned>(&self, question: impl FnOnce(Sender<String>) -> Event) -> gin::Result<T> {
        let (reply, answer) = mpsc::channel();
        self.send(question(reply));
        let answer = answer.recv().map_err(|_| Error::Cancelled)?;
        serde_json::from_str(&answer).map_err(|cause| Error::Fault(format!("bad answer from the build: {cause}")))
    }

    /// Some jars, or why the build cannot fetch them.
    fn fetch(
        &self,
        question: impl FnOnce(PathBuf, Sender<String>) -> Event,
    ) -> gin::Result<Result<Vec<PathBuf>, String>> {
        let folder = tempfile::tempdir().cannot("write to", &env::temp_dir())?;
        let file = folder.path().join("jars");
        Ok(match self.ask(|reply| question(file.clone(), reply))? {
            Resolved::Paths(jars) => Ok(jars),
            Resolved::Build(build) => match build.answer(Path::new("."), &file, &self.cancel) {
                Err(Error::Input(why)) => Err(why),
                listed => Ok(String::from_utf8_lossy(&listed?).lines().map(PathBuf::from).collect()),
            },
            Resolved::Failure(why) => Err(why),
        })
    }

    fn send(&self, event: Event) {
        // Nobody listens once the run is being closed.
        let _ = self.sender.send(event);
    }
}

impl Host for Queue {
    fn log(&self, level: Level, message: &str) {
        let text = message.to_owned();
        self.send(match level {
            Level::Debug => Event::Debug { text },
            Level::Info => Event::Info { text },
            Level::Warn => Event::Warn { text },
        });
    }

    fn progress(&self, progress: &Progress) {
        if self.throttle.admits(progress, Instant::now()) {
            self.send(Event::Progress { text: progress.to_string() });
        }
    }

    fn print(&self, line: &str) {
        self.send(Event::Print { text: line.to_owned() });
    }

    fn resolve(&self, artifact: &Artifact) -> gin::Result<PathBuf> {
        match self.fetch(|file, reply| Event::Resolve { text: artifact.to_string(), file, reply })? {
            Ok(jars) => jars.into_iter().next().ok_or_else(|| Error::Fault(format!("the build gave no {artifact}"))),
            Err(why) => Err(Error::Input(format!(
                "the tests need {artifact}. Add it to the test dependencies, or let the build fetch it: {why}"
            ))),
        }
    }

    fn resolve_with_dependencies(&self, artifacts: &[Artifact]) -> gin::Result<Vec<PathBuf>> {
        let text = artifacts.iter().map(Artifact::to_string).collect::<Vec<_>>().join(",");
        match self.fetch(|file, reply| Event::ResolveWithDependencies { text: text.clone(), file, reply })? {
            Ok(jars) => Ok(jars),
            Err(why) => Err(Error::Input(format!(
                "the build cannot fetch {text}. Check the version and the repositories, or give `analyzer` a command: {why}"
            ))),
        }
    }

    fn describe(&self, root: &Path) -> gin::Result<Project> {
        let file = root.join(nested_build::DESCRIPTION);
        let build: NestedBuild = self.ask(|reply| Event::Describe { text: root.into(), file: file.clone(), reply })?;
        build.run(root, &file, &self.cancel)
    }
}
