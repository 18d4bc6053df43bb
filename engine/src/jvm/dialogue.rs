//! A program other than the worker that stays running, and answers a line with a line.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::connection::POLL;
use super::family::{Daemons, Family};
use super::output::OutputTail;
use crate::{Cancel, Error, Result};

/// Dropping it kills the program and all that it started.
pub struct Dialogue {
    family: Family,
    requests: ChildStdin,
    lines: Receiver<String>,
    errors: OutputTail,
}

impl Dialogue {
    pub fn start(mut command: Command) -> Result<Dialogue> {
        let program = command.get_program().display().to_string();
        let cannot_run = |cause: io::Error| Error::Input(format!("cannot run {program}: {cause}."));
        let errors = OutputTail::of(&mut command).map_err(cannot_run)?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut family = Family::start(command, Daemons::Kill, None).map_err(cannot_run)?;
        let (requests, replies) = family.head.stdin.take().zip(family.head.stdout.take()).expect("both were piped");
        let (sender, lines) = mpsc::sync_channel(1);
        thread::spawn(move || {
            let mut read = BufReader::new(replies).split(b'\n').map_while(Result::ok);
            read.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).trim_end().to_owned()))
        });
        Ok(Dialogue { family, requests, lines, errors })
    }

    /// Gives the first line that `read` understands, since a JVM may print others. Or else it says how the program
    /// failed, in words that read on from its name, and the program is gone.
    pub fn ask<T>(
        &mut self,
        request: &str,
        read: impl Fn(&str) -> Option<T>,
        limit: Duration,
        cancel: &Cancel,
    ) -> Result<Result<T, String>> {
        // A program that has already ended is noticed below.
        let _ = self.requests.write_all(format!("{request}\n").as_bytes());
        let started = Instant::now();
        while started.elapsed() < limit {
            cancel.check()?;
            match self.lines.recv_timeout(POLL).map(|line| read(&line)) {
                Ok(Some(reply)) => return Ok(Ok(reply)),
                Ok(None) | Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    self.family.kill();
                    let output = self.errors.text();
                    let lines = output.lines().filter(|line| !line.contains("\tat ")).tail(12).join("\n");
                    return Ok(Err(format!("ends without an answer\n{lines}").trim_end().to_owned()));
                }
            }
        }
        self.family.kill();
        Ok(Err(format!("does not answer within {}", humantime::format_duration(limit))))
    }
}
