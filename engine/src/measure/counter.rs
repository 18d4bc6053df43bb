//! Counts the work of variants on recorded calls, which steers a search far more steadily than time does.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Recording, paired};
use crate::Result;
use crate::edit::Variant;
use crate::evaluate::{MethodCompiler, Program, Tuning, Workspace, compile_all};
use crate::jvm::{Bytes, Classes, Jvm, MethodRef, Request};

const SLOT: usize = 9002;
const PATIENCE: Duration = Duration::from_secs(40);
/// The copies of a method must fit in one class file.
const MOST_COPIES: usize = 256;

/// What became of a variant on the recorded calls.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Counted {
    DoesNotCompile,
    /// It ends a call differently, or hangs.
    Broken,
    Costs(Count),
}

/// Each figure is a multiple of the original's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Count {
    pub work: f64,
    pub allocation: f64,
}

/// A JVM in which the JDK counts its work too, and the compiler of the last method.
pub struct Counter<'a> {
    workspace: &'a Workspace,
    threads: usize,
    /// With its module.
    jvm: Option<(usize, Jvm)>,
    compiler: Option<(MethodRef, MethodCompiler)>,
}

impl<'a> Counter<'a> {
    /// The JVM starts with the first count.
    pub fn new(workspace: &'a Workspace, threads: usize) -> Counter<'a> {
        Counter { workspace, threads, jvm: None, compiler: None }
    }

    /// There are no results if the method has no calls that can be counted.
    pub fn count(&mut self, recording: &Recording, variants: &[Variant]) -> Result<Option<Vec<Counted>>> {
        let Some(calls) = recording.timed_calls() else { return Ok(None) };
        let method = &recording.target.reference;
        let compiler = match self.compiler.take().filter(|(known, _)| known == method) {
            Some((_, compiler)) => compiler,
            None => MethodCompiler::fast(self.workspace, &recording.target)?,
        };
        let sources = variants.iter().map(|variant| (&compiler, variant)).collect_vec();
        let (built, _) = compile_all(self.workspace, self.threads, &sources)?;
        let programs = built.iter().flatten().unique_by(|program| program.identity()).collect_vec();

        let (mut costs, mut left) = (HashMap::new(), &programs[..]);
        while !left.is_empty() {
            let variants = left.iter().take(MOST_COPIES).map(|&program| Sent::of(program)).collect();
            let (original, all_calls) = (&compiler.original, &calls.file);
            let request = CountWork { method, calls: calls.search_file(), all_calls, original, variants };
            let Some(found) = self.call(recording.module, &request)? else { return Ok(None) };
            let (counted, rest) = left.split_at(found.len());
            costs.extend(counted.iter().map(|program| program.identity()).zip(found));
            left = rest;
        }
        let counted = built.iter().map(|built| match built {
            Ok(program) => costs[program.identity()].map_or(Counted::Broken, Counted::Costs),
            Err(_) => Counted::DoesNotCompile,
        });
        let counted = counted.collect();
        self.compiler = Some((method.clone(), compiler));
        Ok(Some(counted))
    }

    /// Gives the costs of the first variants, and at least one, or nothing if the original cannot be counted.
    fn call(&mut self, module: usize, request: &CountWork) -> Result<Option<Vec<Option<Count>>>> {
        let mut jvm = match self.jvm.take().filter(|(started_for, _)| *started_for == module) {
            Some((_, jvm)) => jvm,
            None => self.workspace.start(&self.workspace.launch(module, SLOT, Tuning::Brief)?, module)?,
        };
        let Ok(Reply { mut costs, is_stuck }) = paired::survive(jvm.call(request, PATIENCE)?)? else {
            return Ok(Some(vec![None; request.variants.len()]));
        };
        if is_stuck {
            costs.push(None);
        } else {
            self.jvm = Some((module, jvm));
        }
        Ok((!costs.is_empty()).then_some(costs))
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct CountWork<'a> {
    method: &'a MethodRef,
    calls: PathBuf,
    all_calls: &'a Path,
    original: &'a Classes,
    variants: Vec<Sent<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Sent<'a> {
    method_class: Option<&'a Bytes>,
    classes: Option<&'a Classes>,
}

impl Sent<'_> {
    fn of(program: &Program) -> Sent<'_> {
        match program {
            Program::Method(bytes) => Sent { method_class: Some(bytes), classes: None },
            Program::Whole { classes, .. } => Sent { method_class: None, classes: Some(classes) },
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reply {
    costs: Vec<Option<Count>>,
    is_stuck: bool,
}

impl Request for CountWork<'_> {
    const OPERATION: &'static str = "timing.CountWork";
    type Reply = Reply;
}
