//! From what a worker counted to stacks that are named as in the source.

use std::collections::HashMap;

use itertools::Itertools;
use serde::Deserialize;

use super::inventory::Frames;
use super::{ClassCost, Cost, Frame, Node, Stacks, TestCost, overhead};
use crate::evaluate::{Observation, TestClass, TestResult};
use crate::jvm::{Bytes, MethodRef};
use crate::{Error, Result};

#[derive(Deserialize)]
struct Measure {
    cuts: Vec<Cut>,
    methods: HashMap<u64, MethodRef>,
    cold: bool,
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
    let mut was_cold = false;
    for attempt in observation.costs {
        let Measure { cuts, methods, cold } =
            serde_json::from_value(attempt).map_err(|cause| Error::Fault(format!("a worker's profile: {cause}")))?;
        was_cold |= cold;
        let frames = methods.into_iter().map(|(id, method)| (id, frame_of(&method, frames))).collect();
        for cut in cuts {
            let part = parts.entry(cut.test).or_default();
            part.stacks.extend(unpack(&cut.stacks, &frames));
            part.initialisation.extend(unpack(&cut.initialisation, &frames));
        }
    }
    let set_up = parts.remove(&None).unwrap_or_default();
    let (mut tests, mut set_aside) = (Vec::new(), Vec::new());
    for (result, _) in observation.tests {
        if let Some(reason) = objection(&result, allow_external) {
            set_aside.push((result.test, reason));
        } else if result.passed() && !result.test.method.is_empty() {
            let part = parts.entry(Some(result.test.id.clone())).or_default();
            tests.push(TestCost {
                stacks: Stacks::new(std::mem::take(&mut part.stacks)),
                initialised: part.initialisation.iter().map(|node| node.frame.method.clone()).collect(),
                wall_nanos: result.wall_nanos.unsigned_abs(),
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
        set_up: Stacks::new(set_up.stacks),
        initialisation: Stacks::new(initialisation),
        wall_nanos: observation.nanos,
        was_cold,
    })
}

/// Reads on from the test's name.
fn objection(result: &TestResult, allow_external: bool) -> Option<String> {
    match &result.external {
        Some(effect) if !allow_external => Some(format!("{effect}; `allowExternal` would let it")),
        _ => result.failed().then(|| format!("fails ({})", result.cause())),
    }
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
