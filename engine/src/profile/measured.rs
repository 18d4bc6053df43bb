//! From what a worker counted to stacks that are named as in the source.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use serde::Deserialize;

use super::inventory::Frames;
use super::{ClassCost, Cost, Ending, Failure, Frame, Node, Stacks, TestCost, overhead};
use crate::evaluate::{Observation, Status, TestClass, TestResult};
use crate::jvm::{Bytes, MethodRef};
use crate::{Error, Result};

/// Frameworks and executors wrap these errors in their own, and JUnit 5's `assertTimeout` fails as an assertion.
static EXHAUSTION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"java\.lang\.(OutOfMemory|StackOverflow)Error").expect("it is valid"));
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
struct Cut {
    /// Absent for what ran between tests.
    test: Option<String>,
    stacks: Bytes,
    initialisation: Bytes,
}

/// A stretch of the run.
#[derive(Default)]
struct Part {
    stacks: Vec<Node>,
    initialisation: Vec<Node>,
}

pub(super) fn class_cost(
    class: &TestClass,
    observation: Observation,
    frames: &Frames,
    allow_external: bool,
) -> Result<ClassCost> {
    let mut parts = HashMap::<Option<String>, Part>::new();
    let (mut was_cold, mut uncounted) = (false, BTreeSet::new());
    for attempt in observation.costs {
        let Measure { cuts, methods, cold, uncounted: left } =
            serde_json::from_value(attempt).map_err(|cause| Error::Fault(format!("a worker's profile: {cause}")))?;
        was_cold |= cold;
        let name = |it: &MethodRef| if it.name.is_empty() { (*it.class).into() } else { frame_of(it, frames).method };
        uncounted.extend(left.iter().map(name));
        let frames = methods.into_iter().map(|(id, method)| (id, frame_of(&method, frames))).collect();
        for cut in cuts {
            let part = parts.entry(cut.test).or_default();
            part.stacks.extend(unpack(&cut.stacks, &frames));
            part.initialisation.extend(unpack(&cut.initialisation, &frames));
        }
    }
    let set_up = parts.remove(&None).unwrap_or_default();
    let (mut tests, mut set_aside, mut endings) = (Vec::new(), Vec::new(), BTreeMap::new());
    for (result, _) in observation.tests {
        let part = parts.entry(Some(result.test.id.clone())).or_default();
        let (stacks, wall_nanos) = (Stacks::new(std::mem::take(&mut part.stacks)), result.wall_nanos.unsigned_abs());
        if let Some((failure, reason)) = objection(&result, allow_external) {
            endings.insert(result.test.clone(), Ending { failure, stacks, wall_nanos });
            set_aside.push((result.test, reason));
        } else if result.passed() && !result.test.method.is_empty() {
            tests.push(TestCost {
                stacks,
                initialised: part.initialisation.iter().map(|node| node.frame.method.clone()).collect(),
                wall_nanos,
                test: result.test,
            });
        }
    }
    let initialisation = parts.into_values().flat_map(|part| part.initialisation).chain(set_up.initialisation);
    Ok(ClassCost {
        module: class.module,
        name: class.name.clone(),
        tests,
        set_aside,
        endings,
        uncounted,
        set_up: Stacks::new(set_up.stacks),
        initialisation: Stacks::new(initialisation),
        wall_nanos: observation.nanos,
        was_cold,
    })
}

/// With words that read on from the test's name.
fn objection(result: &TestResult, allow_external: bool) -> Option<(Failure, String)> {
    let cause = result.cause();
    let failure = match &result.external {
        Some(effect) if !allow_external => {
            return Some((Failure::Refused, format!("{effect}; `allowExternal` would let it")));
        }
        _ if !result.failed() => return None,
        _ if result.status == Status::TimedOut => Failure::Stalled,
        _ if result.status == Status::Crashed || EXHAUSTION.is_match(&cause) => Failure::Exhausted,
        _ if result.never_ended() || TIME_OUT.is_match(&cause) => Failure::TimedOut,
        _ => Failure::Wrong,
    };
    Some((failure, format!("fails ({cause})")))
}

/// The inventory lacks only a local class that no method uses by name.
fn frame_of(method: &MethodRef, frames: &Frames) -> Frame {
    let as_compiled = || format!("{}.{}{}", method.class, method.name, method.descriptor).into();
    frames.get(method).cloned().unwrap_or_else(|| Frame { method: as_compiled(), inner: None })
}

fn unpack(packed: &Bytes, frames: &HashMap<u64, Frame>) -> Vec<Node> {
    let numbers = packed.0.split_inclusive(|byte| byte & 0x80 == 0);
    let numbers = numbers.map(|bytes| bytes.iter().rfold(0, |high, byte| high << 7 | u64::from(byte & 0x7F)));
    let nodes = numbers.tuples().map(|(depth, method, calls, blocks, work, bytes, nanos, variance)| Node {
        depth: depth as usize,
        frame: frames[&method].clone(),
        own: Cost { calls, blocks, work, bytes, nanos, variance },
    });
    overhead::deduct(nodes.collect())
}
