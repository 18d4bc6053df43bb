//! Turns what a worker counted into stacks that are named as in the source.

use std::collections::HashMap;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use serde::Deserialize;

use super::inventory::Frames;
use super::{ClassCost, FailedRun, Failure, Frame, Node, Query, Stacks, TestCost, overhead};
use crate::evaluate::{Observation, Status, TestClass, TestResult};
use crate::jvm::{Bytes, MethodRef};
use crate::{Error, Result};

/// Frameworks and executors wrap these errors in their own, so they are looked for in the whole cause.
const EXHAUSTION: [&str; 2] = ["java.lang.OutOfMemoryError", "java.lang.StackOverflowError"];
/// JUnit 5's `assertTimeout` fails as an assertion, so only its message shows a time-out.
static TIME_OUT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"execution (timed out after|exceeded timeout of) \d").expect("it is valid"));

#[derive(Deserialize)]
struct Measure {
    cuts: Vec<Cut>,
    methods: HashMap<u64, MethodRef>,
    cold: bool,
    uncounted: Vec<MethodRef>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cut {
    /// There is no test for what ran between tests.
    test: Option<String>,
    stacks: Bytes,
    initialisation: Bytes,
    queries: Vec<Query<MethodRef>>,
    library_work: u64,
}

/// All that ran in one test, or between the tests.
#[derive(Default)]
struct Part {
    stacks: Vec<Node>,
    initialisation: Vec<Node>,
    queries: Vec<Query>,
    library_work: u64,
}

pub(super) fn class_cost(
    class: &TestClass,
    observation: Observation,
    frames: &Frames,
    allow_external: bool,
) -> Result<ClassCost> {
    let mut parts = HashMap::<Option<String>, Part>::new();
    let mut cost = ClassCost {
        module: class.module,
        name: class.name.clone(),
        wall_nanos: observation.nanos,
        libraries: observation.libraries.clone(),
        has_container: observation.container.is_some(),
        uses_database: observation.uses_database,
        reaches_outside: observation.uses_database || observation.results().any(|it| it.external.is_some()),
        ..ClassCost::default()
    };
    for attempt in observation.costs {
        let Measure { cuts, methods, cold, uncounted } =
            serde_json::from_value(attempt).map_err(|cause| Error::Fault(format!("a worker's profile: {cause}")))?;
        cost.was_cold |= cold;
        let name = |it: &MethodRef| if it.name.is_empty() { (*it.class).into() } else { frame_of(it, frames).method };
        cost.uncounted.extend(uncounted.iter().map(name));
        let probed = methods.into_iter().map(|(id, method)| (id, frame_of(&method, frames))).collect();
        for cut in cuts {
            let part = parts.entry(cut.test).or_default();
            part.stacks.extend(unpack(&cut.stacks, &probed));
            part.initialisation.extend(unpack(&cut.initialisation, &probed));
            part.queries.extend(cut.queries.into_iter().map(|query| query.named(name)));
            part.library_work += cut.library_work;
        }
    }
    let set_up = parts.remove(&None).unwrap_or_default();

    for (result, _) in observation.tests {
        let part = parts.entry(Some(result.test.id.clone())).or_default();
        let (stacks, wall_nanos) = (Stacks::new(std::mem::take(&mut part.stacks)), result.wall_nanos.unsigned_abs());
        if let Some((failure, reason)) = failure_of(&result, allow_external) {
            cost.failed_runs.insert(result.test.clone(), FailedRun { failure, stacks, wall_nanos });
            cost.set_aside.push((result.test, reason));
        } else if result.passed() && !result.test.method.is_empty() {
            cost.tests.push(TestCost {
                stacks,
                initialised: part.initialisation.iter().map(|node| node.frame.method.clone()).collect(),
                queries: Some(std::mem::take(&mut part.queries)),
                library_work: part.library_work,
                wall_nanos,
                test: result.test,
            });
        }
    }
    let initialisation = parts.into_values().flat_map(|part| part.initialisation).chain(set_up.initialisation);
    Ok(ClassCost { set_up: Stacks::new(set_up.stacks), initialisation: Stacks::new(initialisation), ..cost })
}

/// Tells why a test is set aside, with a clause that follows its name.
fn failure_of(result: &TestResult, allow_external: bool) -> Option<(Failure, String)> {
    let cause = result.cause();
    let failure = match &result.external {
        Some(effect) if !allow_external => {
            return Some((Failure::Refused, format!("{effect}; `allowExternal` would let it")));
        }
        _ if !result.failed() => return None,
        _ if result.status == Status::TimedOut => Failure::Stalled,
        _ if result.status == Status::Crashed || EXHAUSTION.iter().any(|error| cause.contains(error)) => {
            Failure::Exhausted
        }
        _ if result.never_ended() || TIME_OUT.is_match(&cause) => Failure::TimedOut,
        _ => Failure::Wrong,
    };
    Some((failure, format!("fails ({cause})")))
}

/// Names a method as the source does. A local class that no method uses is not in the inventory, and keeps its compiled
/// name.
fn frame_of(method: &MethodRef, frames: &Frames) -> Frame {
    let as_compiled = || format!("{}.{}{}", method.class, method.name, method.descriptor).into();
    frames.get(method).cloned().unwrap_or_else(|| Frame { method: as_compiled(), inner: None })
}

/// Reads rows of unsigned LEB128 numbers.
fn unpack(packed: &Bytes, frames: &HashMap<u64, Frame>) -> Vec<Node> {
    let numbers = packed.0.split_inclusive(|byte| byte & 0x80 == 0);
    let numbers = numbers.map(|bytes| bytes.iter().rfold(0, |high, byte| high << 7 | u64::from(byte & 0x7F)));
    let rows = numbers.batching(Itertools::next_array);
    overhead::deduct(rows.map(|row| Node::from_row(row, &frames[&row[1]])).collect())
}
