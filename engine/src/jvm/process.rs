//! Starts a worker, opens channels to it, and learns why it ended.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::process::{ChildStdin, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::TempPath;

use super::connection::POLL;
use super::family::{Daemons, Family};
use super::output::{OutputTail, wait_briefly};
use super::{Connection, Death, Launch, disk_full, platform};
use crate::{Cancel, Error, Result};

const START_TIMEOUT: Duration = Duration::from_secs(120);

/// A running worker. It ends by itself when its standard input closes, as it does when the engine is killed.
pub struct Process {
    family: Family,
    control: ChildStdin,
    output: OutputTail,
    command: String,
    cancel: Cancel,
    _classpath: TempPath,
}

impl Process {
    pub fn spawn(launch: &Launch) -> Result<Process> {
        let (mut command, classpath) = launch.command()?;
        let cannot_start = |cause: io::Error| {
            Error::Input(format!("cannot start {}: {cause}. Point JAVA_HOME at a JDK.", launch.java.display()))
        };
        let output = OutputTail::of(command.stdin(Stdio::piped())).map_err(cannot_start)?;
        let mut family = Family::start(command, Daemons::Kill, launch.confined_to()).map_err(cannot_start)?;
        Ok(Process {
            control: family.head.stdin.take().expect("it was piped"),
            family,
            output,
            command: launch.java.display().to_string(),
            cancel: launch.cancel.clone(),
            _classpath: classpath,
        })
    }

    /// Asks the worker to call back. The token keeps other users of the machine off the channel.
    pub fn connect(&mut self) -> Result<Connection> {
        let broken = |cause: io::Error| Error::Input(format!("cannot reach a worker on the loopback address: {cause}"));
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).map_err(broken)?;
        listener.set_nonblocking(true).map_err(broken)?;
        let token = format!("{:032x}", rand::random::<u128>());
        // A worker that is already dead is noticed below.
        let _ =
            self.control.write_all(format!("{} {token}\n", listener.local_addr().map_err(broken)?.port()).as_bytes());
        let started = Instant::now();
        while started.elapsed() < START_TIMEOUT {
            self.cancel.check()?;
            match listener.accept() {
                Ok((stream, _)) => {
                    if let Ok(Some(stream)) = greet(stream, &token) {
                        return Ok(Connection { stream, cancel: self.cancel.clone() });
                    }
                }
                Err(cause) if cause.kind() != ErrorKind::WouldBlock => return Err(broken(cause)),
                Err(_) if self.family.head.try_wait().map_err(broken)?.is_some() => return Err(self.start_failure()),
                Err(_) => thread::sleep(Duration::from_millis(2)),
            }
        }
        Err(Error::Input(format!(
            "{} did not start within two minutes. Check that the tests' JVM arguments do not wait for a debugger.",
            self.command
        )))
    }

    /// Why a worker that hung up ended.
    pub fn death(&mut self) -> Death {
        let status = wait_briefly(|| self.family.head.try_wait().ok().flatten());
        self.kill();
        let output = self.output.text().trim().to_owned();
        let how = status.map_or("it hung up".to_owned(), |status| status.to_string());
        let account = if output.is_empty() { how } else { format!("{how}: {output}") };
        Death { account, killed: status.is_some_and(platform::was_killed) }
    }

    pub fn kill(&mut self) {
        self.family.kill();
    }

    fn start_failure(&mut self) -> Error {
        let death = self.death();
        if death.killed {
            return death.into();
        }
        disk_full(&death.account).unwrap_or_else(|| {
            Error::Input(format!(
                "{} did not start ({}). Check the tests' JVM arguments, and that it is a JDK, 8 or later.",
                self.command, death.account
            ))
        })
    }
}

fn greet(stream: TcpStream, token: &str) -> io::Result<Option<BufReader<TcpStream>>> {
    stream.set_nonblocking(false)?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(START_TIMEOUT / 4))?;
    let mut stream = BufReader::with_capacity(1 << 16, stream);
    let mut greeting = String::new();
    stream.by_ref().take(token.len() as u64 + 1).read_line(&mut greeting)?;
    stream.get_ref().set_read_timeout(Some(POLL))?;
    Ok((greeting.trim_end() == token).then_some(stream))
}
