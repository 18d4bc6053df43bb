//! What a method's recorded calls are like.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Recording;
use super::paired::{self, Purpose};
use crate::Result;
use crate::evaluate::Workspace;
use crate::jvm::{MethodRef, Request};

const PATIENCE: Duration = Duration::from_secs(20);

/// Each text is one line.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Inputs {
    /// The classes, sizes and ranges of each argument, and the sizes of fields.
    pub values: Vec<String>,
    /// None of these calls is one that a confirmation times.
    pub examples: Vec<String>,
    pub exceptions: Vec<String>,
    pub changes_inputs: bool,
    pub growth: Option<Growth>,
}

/// Inputs that are `factor` times as long take `time` times as long.
#[derive(Serialize, Deserialize)]
pub struct Growth {
    pub factor: u32,
    pub time: f64,
}

impl Inputs {
    /// They are empty where no call could be recorded.
    pub fn of(workspace: &Workspace, recording: &Recording) -> Result<Inputs> {
        let Some(calls) = &recording.calls else { return Ok(Inputs::default()) };
        let (method, all_calls) = (&recording.target.reference, &*calls.file);
        let request = DescribeCalls { method, calls: calls.search_file(), all_calls, shows_calls: !calls.shared };
        let mut jvm = paired::start(workspace, recording.module, Purpose::Replay)?;
        Ok(paired::survive(jvm.call(&request, PATIENCE)?)?.unwrap_or_default())
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct DescribeCalls<'a> {
    method: &'a MethodRef,
    calls: PathBuf,
    all_calls: &'a Path,
    shows_calls: bool,
}

impl Request for DescribeCalls<'_> {
    const OPERATION: &'static str = "timing.DescribeCalls";
    type Reply = Inputs;
}
