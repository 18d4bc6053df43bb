//! Child JVMs that run the worker, and the protocol spoken with them.

mod confinement;
mod connection;
mod dialogue;
mod family;
mod launch;
mod output;
mod platform;
mod process;
mod strict;
#[cfg(test)]
mod tests;
mod tool;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Error, Result};
pub use confinement::can_confine;
pub use connection::{Connection, disk_full};
pub use dialogue::Dialogue;
pub use family::KEY_VARIABLE;
pub use launch::{Confined, Launch, WorkerFiles, tool_options};
pub use platform::{GRADLE, GRADLE_WRAPPER, MAVEN, link, shell, shell_list};
pub use process::Process;
pub use strict::from_value_strictly;
pub use tool::{Ended, output_of, run_tool, set_environment};

/// What the worker can be asked. It is serialised into the fields of a Java class, and both sides refuse a message
/// with an unknown or a missing field. An optional value travels as null.
pub trait Request: Serialize {
    /// That class, relative to `dev.ginrs.worker`.
    const OPERATION: &str;
    type Reply: DeserializeOwned;
}

/// A JVM that runs users' code may end at any time, and that is no error of ours.
#[derive(Debug)]
pub enum Answer<T> {
    Reply(T),
    Died(Death),
    TimedOut,
}

#[derive(Clone, Debug)]
pub struct Death {
    /// Its exit status and last output.
    pub account: String,
    /// Something other than the JVM itself ended it, such as the kernel when memory ran out.
    pub killed: bool,
}

impl<T> Answer<T> {
    /// For requests that must be answered.
    pub fn reply(self) -> Result<T> {
        match self {
            Answer::Reply(reply) => Ok(reply),
            Answer::Died(death) => Err(death.into()),
            Answer::TimedOut => Err(Error::Fault("a worker did not answer in time".into())),
        }
    }
}

impl From<Death> for Error {
    fn from(Death { account, killed }: Death) -> Error {
        if killed {
            Error::Input(format!("a worker was killed from outside ({account}). If memory ran out, lower `workers`."))
        } else {
            Error::Fault(format!("a worker ended: {account}"))
        }
    }
}

/// A worker with one connection. Dropping it kills the worker and all that it started.
pub struct Jvm {
    process: Process,
    connection: Connection,
}

impl Jvm {
    pub fn start(launch: &Launch) -> Result<Jvm> {
        let mut process = Process::spawn(launch)?;
        let connection = process.connect()?;
        Ok(Jvm { process, connection })
    }

    /// Each sign of life restarts the time-out. After any answer but a reply, this JVM is gone.
    pub fn call<R: Request>(&mut self, request: &R, timeout: Duration) -> Result<Answer<R::Reply>> {
        Ok(match self.connection.call(request, timeout)? {
            Some(Answer::TimedOut) => {
                self.process.kill();
                Answer::TimedOut
            }
            Some(answer) => answer,
            None => Answer::Died(self.process.death()),
        })
    }
}

/// Class files by binary name.
pub type Classes = BTreeMap<String, Bytes>;

/// A Java `byte[]`, cheap to clone.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bytes(pub Arc<[u8]>);

impl Serialize for Bytes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&STANDARD.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Bytes, D::Error> {
        let bytes = STANDARD.decode(String::deserialize(deserializer)?).map_err(serde::de::Error::custom)?;
        Ok(Bytes(bytes.into()))
    }
}

/// A method as the JVM names it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct MethodRef {
    /// A binary name, such as `pkg.Outer$Inner`.
    pub class: String,
    pub name: String,
    pub descriptor: String,
}
