//! Keeps the JVM in which the worker compares two versions of a method.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::time::Duration;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::rivals::GroupRivals;
use super::{Behaviour, Boundary, BoundaryFacts, Conclusion, Drift, Goal, Proof, Rivalry};
use crate::edit::Variant;
use crate::evaluate::{Selection, Test, TestClass, Tuning, Workspace};
use crate::jvm::{Answer, Bytes, Classes, Jvm, Launch, MethodRef, Request};
use crate::measure::{Recording, Scripts};
use crate::{Cancel, Error, Result};

/// The worker keeps to far less, and watches its own calls. This ends one that has lost control.
const TIMEOUT: Duration = Duration::from_secs(180);
const HANGS: &str = "the method hangs or ends its JVM when it is called outside its tests";

pub struct Checker<'a> {
    workspace: &'a Workspace,
    slot: usize,
    cancel: Cancel,
    /// With its module.
    jvm: Option<(usize, Jvm)>,
    /// For the methods whose check once cost a JVM, the index in `REACHES` to start from.
    narrowed: HashMap<MethodRef, usize>,
}

/// Which inputs are tried.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "UPPERCASE")]
enum Reach {
    Any,
    /// No large numbers and no long strings.
    Modest,
    Recorded,
}

const REACHES: [Reach; 3] = [Reach::Any, Reach::Modest, Reach::Recorded];

impl<'a> Checker<'a> {
    /// Nothing starts before the first check. The slot must be this checker's alone.
    pub fn new(workspace: &'a Workspace, slot: usize) -> Checker<'a> {
        Checker { workspace, slot, cancel: workspace.cancel.clone(), jvm: None, narrowed: HashMap::new() }
    }

    pub fn stopped_by(self, cancel: &Cancel) -> Checker<'a> {
        Checker { cancel: cancel.clone(), ..self }
    }

    /// Judges one changed method. A variant is safe only if this says `Same` for every method that it changes.
    pub fn check(&mut self, change: &Change, recording: &Recording, seed: u64) -> Result<Conclusion> {
        let target = &recording.target;
        let calls = recording.calls.as_ref().map(|calls| calls.file.as_path());
        let first = self.narrowed.get(&target.reference).copied().unwrap_or(0);
        for (index, &reach) in REACHES.iter().enumerate().skip(first) {
            let request = Check { change, target: &target.reference, calls, seed: seed.cast_signed(), reach };
            let Some(reply) = self.call(recording.module, &request)? else { continue };
            if reply.needs_restart {
                self.jvm = None;
            }
            match reply.behaviour {
                Some(behaviour) => return Ok(Conclusion { behaviour, is_final: reply.is_final, goals: reply.goals }),
                None => self.narrowed.insert(target.reference.clone(), (index + 1).min(REACHES.len() - 1)),
            };
        }
        Ok(Conclusion { behaviour: Behaviour::Unchecked { why: HANGS.into() }, is_final: false, goals: Vec::new() })
    }

    /// Judges a whole change by the calls that code outside can make, starting from those that some tests make.
    pub fn check_boundary(
        &mut self,
        module: usize,
        change: &Change,
        (tests, more_scripts): (&[Test], &[Bytes]),
        goals: &[Goal],
        seed: u64,
    ) -> Result<Boundary> {
        for reach in REACHES {
            // Tests run in this JVM, so it serves nothing else.
            self.rest();
            let (seed, effort, program) = (seed.cast_signed(), 1.0, None);
            let request = CheckBoundary { change, tests, more_scripts, goals, seed, reach, effort, program };
            let reply = self.call(module, &request)?;
            self.rest();
            if let Some(BoundaryChecked { behaviour: Some(behaviour), facts, workloads, lacks_evidence }) = reply {
                return Ok(Boundary { behaviour, module, facts, workloads, lacks_evidence });
            }
        }
        let behaviour = Behaviour::Unchecked { why: HANGS.into() };
        Ok(Boundary {
            behaviour,
            module,
            facts: BoundaryFacts::default(),
            workloads: Vec::new(),
            lacks_evidence: false,
        })
    }

    /// Like [`Self::check_boundary`], with a share of its `effort`, in a JVM that stays warm. `program` is the folder
    /// of the original's classes, if they are no part of the project.
    pub fn check_briefly(
        &mut self,
        (module, program): (usize, Option<&Path>),
        change: &Change,
        more_scripts: &[Bytes],
        effort: f64,
        seed: u64,
    ) -> Result<Behaviour> {
        let (seed, reach) = (seed.cast_signed(), Reach::Modest);
        let request = CheckBoundary { change, tests: &[], more_scripts, goals: &[], seed, reach, effort, program };
        if let Some(BoundaryChecked { behaviour: Some(behaviour), .. }) = self.call(module, &request)? {
            return Ok(behaviour);
        }
        self.rest();
        Ok(Behaviour::Unchecked { why: HANGS.into() })
    }

    /// Relates each version after the first to those before it, by calls from outside that start from those of some
    /// tests. Two versions are compared for at most `time`.
    pub fn group(&mut self, versions: &[Variant], tests: &[Test], time: Duration, seed: u64) -> Result<Vec<Rivalry>> {
        let changes = || versions.iter().flat_map(|version| &version.changes);
        let whole = |version: &Variant| changes().fold(version.clone(), |all, change| all.including(&change.file));
        let compiled: Vec<_> = versions.iter().map(|version| self.workspace.compile(&whole(version))).try_collect()?;
        let compiled = compiled.into_iter().map_while(Result::ok).collect_vec();
        let mut found = Vec::new();
        if let (Some(&Test { module, .. }), [_, _, ..]) = (tests.first(), &compiled[..]) {
            let tests = tests.iter().filter(|test| test.module == module).cloned().collect_vec();
            let (seed, pair_millis) = (seed.cast_signed(), time.as_millis());
            let rivals = self.call(module, &GroupRivals { versions: &compiled, tests: &tests, seed, pair_millis })?;
            found.extend(rivals.into_iter().flatten().map(Rivalry::from));
            self.rest();
        }
        found.resize(versions.len().saturating_sub(1), Rivalry::Unknown);
        Ok(found)
    }

    /// The calls that some classes of tests make at the boundary, for [`Self::check_boundary`] in another JVM.
    pub fn record_scripts(&mut self, module: usize, change: &Change, classes: &[TestClass]) -> Result<Option<Bytes>> {
        let own = classes.iter().filter(|class| class.module == module);
        let tests: Vec<_> = own.map(|class| Selection::of(&class.name, &class.methods)).collect();
        let recorded = if tests.is_empty() { None } else { self.call(module, &RecordScripts { change, tests })? };
        Ok(recorded.map(|recorded| recorded.scripts))
    }

    /// Compares the versions on up to so many inputs near the recorded calls, and counts the differences.
    pub fn drift(&mut self, change: &Change, recording: &Recording, inputs: usize, seed: u64) -> Result<Option<Drift>> {
        let (Some(calls), target) = (&recording.calls, &recording.target.reference) else { return Ok(None) };
        let request = CountDrift { change, target, calls: &calls.file, seed: seed.cast_signed(), inputs };
        let Some(Drifted { drift, needs_restart }) = self.call(recording.module, &request)? else { return Ok(None) };
        if needs_restart {
            self.jvm = None;
        }
        Ok(Some(drift).filter(|drift| drift.compared > 0))
    }

    /// Why `check` could never say `Same`, from the bytecode alone. It takes milliseconds.
    pub fn forbidden(&mut self, module: usize, change: &Change) -> Result<Option<String>> {
        let reason = self.call(module, &Forbid { change })?;
        reason.ok_or_else(|| Error::Fault("a worker ended while it read a variant".into()))
    }

    /// Ends its JVM, and with it the memory of inputs that exposed earlier variants. The next check starts another.
    pub fn rest(&mut self) {
        self.jvm = None;
    }

    /// `None` if the request cost the JVM.
    fn call<R: Request>(&mut self, module: usize, request: &R) -> Result<Option<R::Reply>> {
        let mut jvm = match self.jvm.take().filter(|(started_for, _)| *started_for == module) {
            Some((_, jvm)) => jvm,
            None => {
                let launch = self.workspace.launch(module, self.slot, Tuning::Brief)?;
                self.workspace.start(&Launch { cancel: self.cancel.clone(), ..launch }, module)?
            }
        };
        match jvm.call(request, TIMEOUT)? {
            Answer::Reply(reply) => {
                self.jvm = Some((module, jvm));
                Ok(Some(reply))
            }
            Answer::Died(death) if death.killed => Err(death.into()),
            Answer::Died(_) | Answer::TimedOut => Ok(None),
        }
    }
}

/// Two versions of some files' classes, from the same compiler.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    pub before: Classes,
    pub after: Classes,
    /// The methods whose source is edited.
    edited: BTreeSet<String>,
    /// The preconditions of rewrites prove every edit.
    pub proved: bool,
    /// Every edit is a rewrite, proved or not.
    pub by_rules: bool,
    /// Proved edits merge copies of code, so their effects are compared as they run, and not counted beforehand.
    merges_copies: bool,
}

impl Change {
    pub fn new(edits: &Variant, before: &Classes, after: &Classes, proof: Proof, merges_copies: bool) -> Change {
        let edited = edits.changes.iter().flat_map(|change| change.edited_methods());
        let edited = edited.map(|method| format!("{}.{}", method.class, method.name)).collect();
        let (proved, by_rules) = (proof >= Proof::Rewrites, proof >= Proof::UnprovedRewrites);
        let merges_copies = proved && merges_copies;
        Change { before: before.clone(), after: after.clone(), edited, proved, by_rules, merges_copies }
    }

    /// From the original to a variant, if that compiles.
    pub fn of(workspace: &Workspace, variant: &Variant, proof: Proof) -> Result<Option<Change>> {
        let before = workspace.originals(variant)?;
        Ok(workspace.compile(variant)?.ok().map(|after| Change::new(variant, &before, &after, proof, false)))
    }
}

#[derive(Serialize)]
struct Check<'a> {
    change: &'a Change,
    target: &'a MethodRef,
    calls: Option<&'a Path>,
    seed: i64,
    reach: Reach,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Checked {
    /// `None` where the original hung.
    behaviour: Option<Behaviour>,
    /// The JVM cannot be used again.
    needs_restart: bool,
    is_final: bool,
    goals: Vec<Goal>,
}

impl Request for Check<'_> {
    const OPERATION: &'static str = "behaviour.Check";
    type Reply = Checked;
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct CheckBoundary<'a> {
    change: &'a Change,
    tests: &'a [Test],
    more_scripts: &'a [Bytes],
    goals: &'a [Goal],
    seed: i64,
    reach: Reach,
    effort: f64,
    program: Option<&'a Path>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct BoundaryChecked {
    /// `None` where the original hung.
    behaviour: Option<Behaviour>,
    facts: BoundaryFacts,
    workloads: Vec<Scripts>,
    lacks_evidence: bool,
}

impl Request for CheckBoundary<'_> {
    const OPERATION: &'static str = "boundary.CheckBoundary";
    type Reply = BoundaryChecked;
}

#[derive(Serialize)]
struct RecordScripts<'a> {
    change: &'a Change,
    tests: Vec<Selection<'a>>,
}

impl Request for RecordScripts<'_> {
    const OPERATION: &'static str = "boundary.RecordScripts";
    type Reply = Scripts;
}

#[derive(Serialize)]
struct CountDrift<'a> {
    change: &'a Change,
    target: &'a MethodRef,
    calls: &'a Path,
    seed: i64,
    inputs: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Drifted {
    #[serde(flatten)]
    drift: Drift,
    needs_restart: bool,
}

impl Request for CountDrift<'_> {
    const OPERATION: &'static str = "behaviour.Drift";
    type Reply = Drifted;
}

#[derive(Serialize)]
struct Forbid<'a> {
    change: &'a Change,
}

impl Request for Forbid<'_> {
    const OPERATION: &'static str = "behaviour.Forbid";
    type Reply = Option<String>;
}
