//! Programs other than the worker, which run once to their end.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, ExitStatus, Output, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::Launch;
use super::family::{Daemons, Family};
use super::output::OutputTail;
use crate::{Cancel, Error, Result};

const POLL: Duration = Duration::from_millis(4);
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

/// Runs a command to its end or its time limit. Nothing that it starts outlives it, or the engine.
pub fn run_tool(command: Command, limit: Duration, cancel: &Cancel) -> Result<Ended> {
    run(command, None, limit, cancel)
}

impl Launch {
    /// Runs a command in a worker's place, and confined as the worker would be.
    pub fn run_tool(&self, command: Command, limit: Duration) -> Result<Ended> {
        run(command, self.confined_to(), limit, &self.cancel)
    }
}

fn run(mut command: Command, confined_to: Option<&Path>, limit: Duration, cancel: &Cancel) -> Result<Ended> {
    let program = command.get_program().display().to_string();
    let cannot_run = |cause: io::Error| Error::Input(format!("cannot run {program}: {cause}."));
    let tail = OutputTail::of(command.stdin(Stdio::null())).map_err(cannot_run)?;
    let family = Family::start(command, Daemons::Kill, confined_to).map_err(cannot_run)?;
    let status = wait_for(family, limit, cancel);
    cancel.check()?;
    Ok(Ended { status: status.map_err(cannot_run)?, limit, output: tail.text() })
}

/// Takes the place of [`Command::output`], for questions to git and to the user's build, whose daemons may stay.
pub fn output_of(mut command: Command, cancel: &Cancel) -> io::Result<Output> {
    fn read_all(pipe: Option<impl Read + Send + 'static>) -> impl FnOnce() -> io::Result<Vec<u8>> {
        let (mut pipe, mut bytes) = (pipe.expect("it was piped"), Vec::new());
        let reader = thread::spawn(move || pipe.read_to_end(&mut bytes).map(|_| bytes));
        || reader.join().expect("reading does not panic")
    }
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut family = Family::start(command, Daemons::Spare, None)?;
    let (stdout, stderr) = (read_all(family.head.stdout.take()), read_all(family.head.stderr.take()));
    let status = wait_for(family, Duration::MAX, cancel)?.ok_or(io::ErrorKind::Interrupted)?;
    Ok(Output { status, stdout: stdout()?, stderr: stderr()? })
}

/// `None` if the time limit or a cancel came first.
fn wait_for(mut family: Family, limit: Duration, cancel: &Cancel) -> io::Result<Option<ExitStatus>> {
    let started = Instant::now();
    loop {
        match family.head.try_wait() {
            Ok(None) if started.elapsed() < limit && cancel.check().is_ok() => thread::sleep(POLL),
            status => return status,
        }
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::fs;

    use super::*;
    use crate::jvm::KEY_VARIABLE;
    use crate::jvm::output::wait_briefly;
    use crate::jvm::shell;

    #[test]
    fn an_end_a_time_limit_or_a_cancel_kills_every_descendant() {
        let folder = tempfile::TempDir::new().unwrap();
        let noted = |name| fs::read_to_string(folder.path().join(name)).ok().filter(|id| id.ends_with('\n'));
        let command = |last: &str| {
            let mut command = shell(&format!(
                "env -i sleep 600 & echo $! > child; setsid sh -c 'echo $$ > daemon; exec sleep 600' &
                 until [ -s daemon ]; do sleep 0.01; done; {last}"
            ));
            command.current_dir(folder.path());
            command
        };
        let assert_all_gone = || {
            for name in ["child", "daemon"] {
                let stat = format!("/proc/{}/stat", noted(name).unwrap().trim());
                let is_gone = || fs::read_to_string(&stat).map_or(true, |stat| stat.contains(") Z "));
                assert!(wait_briefly(|| is_gone().then_some(())).is_some(), "the {name} lives");
                fs::remove_file(folder.path().join(name)).unwrap();
            }
        };
        let cancel = Cancel::default();
        assert_eq!(run_tool(command("true"), Duration::MAX, &cancel).unwrap().failure(), None);
        assert_all_gone();
        let ended = run_tool(shell("sleep 600"), Duration::from_millis(100), &cancel).unwrap();
        assert_eq!(ended.failure().unwrap(), "does not end within 100ms");
        thread::scope(|scope| {
            let running = scope.spawn(|| run_tool(command("wait"), Duration::MAX, &cancel));
            while noted("daemon").is_none() {
                thread::sleep(POLL);
            }
            cancel.cancel();
            assert!(matches!(running.join().unwrap(), Err(Error::Cancelled)));
        });
        assert_all_gone();
    }

    #[test]
    fn no_tool_gets_the_key() {
        let command = || {
            let mut command = shell(&format!("echo \"${KEY_VARIABLE},$OTHER\""));
            command.envs([(KEY_VARIABLE, "secret"), ("OTHER", "kept")]);
            command
        };
        assert_eq!(run_tool(command(), Duration::MAX, &Cancel::default()).unwrap().output, ",kept\n");
        assert_eq!(output_of(command(), &Cancel::default()).unwrap().stdout, b",kept\n");
    }
}
