//! The time of several methods, through their tests.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::paired::{Purpose, start, survive};
use crate::Result;
use crate::evaluate::{Test, Workspace};
use crate::jvm::{MethodRef, Request};

/// This is one method in the pass over the tests where it was quickest, less the time of the other methods.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Timed {
    pub nanos: f64,
    /// This is zero if the tests cannot be repeated, or do not call it then.
    pub calls: f64,
    /// This is the time of all passes together, which tells how warm the method got.
    pub all_nanos: f64,
}

/// Repeats tests of one module in a new JVM for about `time`. `None` if that ends the JVM, or takes over `limit`.
pub fn time_methods(
    workspace: &Workspace,
    module: usize,
    (methods, tests): (&[MethodRef], &[Test]),
    time: Duration,
    limit: Duration,
) -> Result<Option<Vec<Timed>>> {
    let request = TimeMethods { methods, tests, millis: time.as_millis() as u64 };
    Ok(survive(start(workspace, module, Purpose::Tests)?.call(&request, limit)?)?.ok())
}

#[derive(Serialize)]
struct TimeMethods<'a> {
    methods: &'a [MethodRef],
    tests: &'a [Test],
    millis: u64,
}

impl Request for TimeMethods<'_> {
    const OPERATION: &'static str = "timing.TimeMethods";
    type Reply = Vec<Timed>;
}
