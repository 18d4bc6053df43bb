//! Keeps the JVM in which the worker compares two versions of a method.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Behaviour, Drift};
use crate::edit::{FileChange, Variant};
use crate::evaluate::{Target, Tuning, Workspace, top_level};
use crate::jvm::{Answer, Classes, Jvm, MethodRef, Request};
use crate::measure::Recording;
use crate::source::Method;
use crate::{Error, Result};

/// The worker keeps to far less, and watches its own calls. This ends one that has lost control.
const TIMEOUT: Duration = Duration::from_secs(180);

pub struct Checker<'a> {
    workspace: &'a Workspace,
    slot: usize,
    /// With its module.
    jvm: Option<(usize, Jvm)>,
    /// Unchanged files by path, compiled as variants are: the build's own classes may come from another compiler.
    originals: HashMap<String, Classes>,
    /// For the methods whose check once cost a JVM, the index in `REACHES` to start from.
    narrowed: HashMap<MethodRef, usize>,
    merges_copies: bool,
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
        Checker {
            workspace,
            slot,
            jvm: None,
            originals: HashMap::new(),
            narrowed: HashMap::new(),
            merges_copies: false,
        }
    }

    /// For proved edits that merge copies of code. Their effects are compared as they run, and not counted beforehand.
    pub fn merging_copies(self) -> Checker<'a> {
        Checker { merges_copies: true, ..self }
    }

    /// Judges one changed method. A variant is safe only if this says `Same` for every method whose source it touches.
    ///
    /// `classes` is a plain compile of the variant. `proved` says that the preconditions of rewrites prove every edit.
    pub fn check(
        &mut self,
        target: &Target,
        recording: &Recording,
        variant: &Variant,
        classes: &Classes,
        proved: bool,
        seed: u64,
    ) -> Result<Behaviour> {
        let change = self.change(variant, classes, proved)?;
        let calls = recording.calls.as_ref().map(|calls| calls.file.as_path());
        let first = self.narrowed.get(&target.reference).copied().unwrap_or(0);
        for (index, &reach) in REACHES.iter().enumerate().skip(first) {
            let request = Check { change: &change, target: &target.reference, calls, seed: seed.cast_signed(), reach };
            let Some(reply) = self.call(recording.module, &request)? else { continue };
            if reply.spoilt {
                self.jvm = None;
            }
            match reply.behaviour {
                Some(behaviour) => return Ok(behaviour),
                None => self.narrowed.insert(target.reference.clone(), (index + 1).min(REACHES.len() - 1)),
            };
        }
        Ok(Behaviour::Unchecked { why: "the method hangs or ends its JVM when it is called outside its tests".into() })
    }

    /// Compares the versions on up to so many inputs near the recorded calls, and counts the differences.
    pub fn drift(
        &mut self,
        recording: &Recording,
        (variant, classes): (&Variant, &Classes),
        inputs: usize,
        seed: u64,
    ) -> Result<Option<Drift>> {
        let Some(calls) = &recording.calls else { return Ok(None) };
        let (change, target) = (&self.change(variant, classes, false)?, &recording.target.reference);
        let request = CountDrift { change, target, calls: &calls.file, seed: seed.cast_signed(), inputs };
        let Some(Drifted { drift, spoilt }) = self.call(recording.module, &request)? else { return Ok(None) };
        if spoilt {
            self.jvm = None;
        }
        Ok(Some(drift).filter(|drift| drift.compared > 0))
    }

    /// Why `check` could never say `Same`, from the bytecode alone. It takes milliseconds.
    pub fn forbidden(
        &mut self,
        module: usize,
        variant: &Variant,
        classes: &Classes,
        proved: bool,
    ) -> Result<Option<String>> {
        let change = self.change(variant, classes, proved)?;
        let reason = self.call(module, &Forbid { change: &change })?;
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
            None => self.workspace.start(&self.workspace.launch(module, self.slot, Tuning::Brief)?, module)?,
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

    fn change(&mut self, variant: &Variant, classes: &Classes, proved: bool) -> Result<Change> {
        let mut before = Classes::new();
        for change in &variant.changes {
            let path = change.file.path();
            if !self.originals.contains_key(path) {
                let unchanged = Variant { changes: vec![FileChange { file: change.file.clone(), splices: vec![] }] };
                let compiled = self
                    .workspace
                    .compile(&unchanged)?
                    .map_err(|problems| Error::Input(format!("{path} does not compile on its own: {}", problems[0])))?;
                self.originals.insert(path.to_owned(), compiled);
            }
            before.extend(self.originals[path].clone());
        }
        // Other files' patches are the company in which this one is judged, so both sides get them.
        let own: BTreeSet<String> = before.keys().map(|name| top_level(name).to_owned()).collect();
        let is_company = |name: &str| !own.contains(top_level(name)) && self.is_built(top_level(name));
        before.extend(classes.clone().into_iter().filter(|(name, _)| is_company(name)));
        let edited = variant.changes.iter().flat_map(edited_methods);
        let edited = edited.map(|method| format!("{}.{}", method.class, method.name)).collect();
        Ok(Change { before, after: classes.clone(), edited, proved, merges_copies: proved && self.merges_copies })
    }

    fn is_built(&self, class: &str) -> bool {
        let file = class.replace('.', "/") + ".class";
        (0..self.workspace.project.modules.len())
            .any(|module| self.workspace.main_classes(module).join(&file).is_file())
    }
}

fn edited_methods(change: &FileChange) -> impl Iterator<Item = &Method> {
    change.file.methods().iter().filter(|Method { span, .. }| {
        change.splices.iter().any(|splice| splice.range.start < span.end && span.start < splice.range.end)
    })
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Change {
    before: Classes,
    after: Classes,
    edited: BTreeSet<String>,
    proved: bool,
    merges_copies: bool,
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
struct Checked {
    /// `None` where the original hung.
    behaviour: Option<Behaviour>,
    /// The JVM cannot be used again.
    spoilt: bool,
}

impl Request for Check<'_> {
    const OPERATION: &'static str = "behaviour.Check";
    type Reply = Checked;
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
struct Drifted {
    #[serde(flatten)]
    drift: Drift,
    spoilt: bool,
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
