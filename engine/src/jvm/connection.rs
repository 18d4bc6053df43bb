//! Sends requests to a worker, and waits for its replies.

use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Answer, Request, from_value_strictly};
use crate::{Cancel, Error, Result};

/// How often a wait looks for a cancellation.
pub(super) const POLL: Duration = Duration::from_millis(100);

/// One channel to a worker, which serves each on a thread of its own.
pub struct Connection {
    pub(super) stream: BufReader<TcpStream>,
    pub(super) cancel: Cancel,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Message {
    /// A sign of life.
    Event(IgnoredAny),
    Reply(serde_json::Value),
    Error(String),
}

impl Connection {
    /// Gives `None` when the worker hung up.
    pub fn call<R: Request>(&mut self, request: &R, timeout: Duration) -> Result<Option<Answer<R::Reply>>> {
        self.cancel.check()?;
        let fault = |cause: &dyn std::fmt::Display| Error::Fault(format!("{} failed: {cause}", R::OPERATION));
        let mut line = format!("{}\n", R::OPERATION).into_bytes();
        serde_json::to_writer(&mut line, request).map_err(|cause| fault(&cause))?;
        line.push(b'\n');
        if self.stream.get_mut().write_all(&line).is_err() {
            return Ok(None);
        }
        line.clear();
        let mut last_heard = Instant::now();
        loop {
            match self.stream.read_until(b'\n', &mut line) {
                Ok(_) if line.ends_with(b"\n") => match serde_json::from_slice(&line).map_err(|cause| fault(&cause))? {
                    Message::Reply(reply) => {
                        return Ok(Some(Answer::Reply(from_value_strictly(reply).map_err(|cause| fault(&cause))?)));
                    }
                    Message::Error(trace) => return Err(disk_full(&trace).unwrap_or_else(|| fault(&trace))),
                    Message::Event(_) => {
                        line.clear();
                        last_heard = Instant::now();
                    }
                },
                Err(cause) if matches!(cause.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
                    if last_heard.elapsed() > timeout {
                        return Ok(Some(Answer::TimedOut));
                    }
                }
                _ => return Ok(None),
            }
            self.cancel.check()?;
        }
    }
}

/// Java reports a full disk only in the words of the operating system.
pub fn disk_full(message: &str) -> Option<Error> {
    ["No space left on device", "Disk quota exceeded", "not enough space on the disk"]
        .iter()
        .any(|words| message.contains(words))
        .then(|| Error::Input("The disk is full: free some space, or set `output` to a folder on another disk.".into()))
}
