//! Programs other than the worker, which run once to their end.

use std::collections::BTreeMap;
use std::io;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::platform;
use super::process::{keep_tail, wait_briefly};
use crate::{Cancel, Error, Result};

const POLL: Duration = Duration::from_millis(10);
const SHOWN_LINES: usize = 12;

pub struct Ended {
    /// `None` if it was stopped at its time limit.
    status: Option<ExitStatus>,
    limit: Duration,
    /// The end of what it printed.
    pub output: String,
}

impl Ended {
    /// What went wrong, with the last lines printed. It reads on from the program's name.
    pub fn failure(&self) -> Option<String> {
        let how = match self.status {
            Some(status) if status.success() => return None,
            Some(status) => format!("fails ({status})"),
            None => format!("does not end within {}", humantime::format_duration(self.limit)),
        };
        // Stack frames would crowd out their exception.
        let lines = self.output.lines().map(str::trim_end).filter(|line| !line.is_empty() && !line.contains("\tat "));
        let lines = lines.tail(SHOWN_LINES).join("\n");
        Some(if lines.is_empty() { how } else { format!("{how}:\n{lines}") })
    }
}

/// Gives a command just these variables, or the engine's own if there are none.
pub fn set_environment(command: &mut Command, environment: &BTreeMap<String, String>) {
    if !environment.is_empty() {
        command.env_clear().envs(environment);
    }
}

/// Runs a command in a process group of its own, which is killed however the command ends.
pub fn run_tool(mut command: Command, limit: Duration, cancel: &Cancel) -> Result<Ended> {
    let program = command.get_program().display().to_string();
    let cannot_run = |cause: io::Error| Error::Input(format!("cannot run {program}: {cause}."));
    platform::own_group(&mut command);
    let (output, writer) = io::pipe().map_err(cannot_run)?;
    command.stdin(Stdio::null()).stdout(writer.try_clone().map_err(cannot_run)?).stderr(writer);
    let mut child = command.spawn().map_err(cannot_run)?;
    // It holds the pipe's other end.
    drop(command);
    let tail = Arc::<Mutex<Vec<u8>>>::default();
    let kept = tail.clone();
    let drain = thread::spawn(move || keep_tail(output, &kept));

    let started = Instant::now();
    let status = loop {
        match child.try_wait() {
            Ok(None) if started.elapsed() < limit && cancel.check().is_ok() => thread::sleep(POLL),
            status => break status,
        }
    };
    platform::kill_group(&mut child);
    let _ = child.wait();
    wait_briefly(|| drain.is_finished().then_some(()));
    cancel.check()?;
    let output = String::from_utf8_lossy(&tail.lock().expect("no panic holds it")).into_owned();
    Ok(Ended { status: status.map_err(cannot_run)?, limit, output })
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_time_limit_or_a_cancel_ends_the_whole_group() {
        let folder = tempfile::TempDir::new().unwrap();
        let command = || {
            let mut command = platform::shell("(sleep 2; touch survived) & sleep 600");
            command.current_dir(folder.path());
            command
        };
        let cancel = Cancel::default();
        let ended = run_tool(command(), Duration::from_millis(100), &cancel).unwrap();
        assert_eq!(ended.failure().unwrap(), "does not end within 100ms");
        cancel.cancel();
        assert!(matches!(run_tool(command(), Duration::from_secs(600), &cancel), Err(Error::Cancelled)));
        thread::sleep(Duration::from_millis(2500));
        assert!(!folder.path().join("survived").exists());
    }
}
