//! From variants to code that a worker can load: many bodies in one compile where that is sound, else whole files.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::skeleton::{Keep, Skeleton};
use super::{Diagnostic, Javac, Target, Workspace, parallel};
use crate::edit::Variant;
use crate::jvm::{Bytes, Classes, MethodRef, Request};
use crate::{Error, Result};

/// Bounds javac's memory and a class file's constants; larger batches gain little.
const MAX_BATCH: usize = 128;
const MAX_BATCH_BYTES: usize = 1 << 20;

/// A variant that compiled.
#[derive(Clone, Debug)]
pub enum Program {
    /// A class file with one method's new code, to be grafted onto the original class.
    Method(Bytes),
    Whole {
        classes: Classes,
        digest: Bytes,
    },
}

pub type Built = Result<Program, Diagnostic>;

impl Program {
    /// For classes that are only run, and never compared with others.
    pub fn of(classes: Classes) -> Program {
        Program::Whole { classes, digest: Bytes([].into()) }
    }

    /// It is equal for equal bytecode.
    pub fn identity(&self) -> &Bytes {
        match self {
            Program::Method(bytes) | Program::Whole { digest: bytes, .. } => bytes,
        }
    }
}

/// Compiles the variants of one method.
pub struct MethodCompiler {
    target: Target,
    javac: Javac,
    skeleton: Option<Skeleton>,
    /// The classes of the unchanged file. A variant is never mixed with the build's, which another compiler may have
    /// numbered differently.
    pub original: Classes,
    original_identities: Vec<Bytes>,
}

impl MethodCompiler {
    pub fn plain(workspace: &Workspace, target: &Target) -> Result<MethodCompiler> {
        let javac = workspace.javac(target.module);
        let (original, digest) = whole(workspace, target, &javac, &Variant::default())?.map_err(|problem| {
            let path = target.file.path();
            Error::Input(format!("{path} does not compile with the build's options and class path: {problem}"))
        })?;
        Ok(MethodCompiler {
            target: target.clone(),
            javac,
            skeleton: None,
            original,
            original_identities: vec![digest],
        })
    }

    /// Uses the smallest skeleton in which the original body compiles, unless annotation processors change the file.
    pub fn fast(workspace: &Workspace, target: &Target) -> Result<MethodCompiler> {
        let mut compiler = MethodCompiler::plain(workspace, target)?;
        if !compiler.javac.arguments.iter().any(|argument| argument == "-proc:none") {
            let mut bare = compiler.javac.clone();
            bare.arguments.push("-proc:none".into());
            let unprocessed = whole(workspace, target, &bare, &Variant::default())?;
            if !unprocessed.is_ok_and(|(_, digest)| compiler.original_identities == [digest]) {
                return Ok(compiler);
            }
        }
        compiler.javac.arguments.retain(|argument| !argument.starts_with("-g") && !argument.starts_with("-proc:"));
        let body = &target.file.text()[target.method.body.clone()];
        for keep in [Keep::MarkedOverrides, Keep::InstanceMethods] {
            compiler.skeleton = Skeleton::of(target, keep);
            // The second body shows that the skeleton is sound even when the original cannot be grafted.
            if let [original, Some(Ok(_))] = &compiler.batch(workspace, &[body, "{ throw null; }"])?[..]
                && !matches!(original, Some(Err(_)))
            {
                compiler
                    .original_identities
                    .extend(original.iter().flatten().map(|program| program.identity().clone()));
                return Ok(compiler);
            }
        }
        compiler.skeleton = None;
        Ok(compiler)
    }

    pub fn without_batches(&self) -> MethodCompiler {
        let (original, original_identities) = (self.original.clone(), self.original_identities.clone());
        MethodCompiler {
            target: self.target.clone(),
            javac: self.javac.clone(),
            skeleton: None,
            original,
            original_identities,
        }
    }

    pub fn is_original(&self, program: &Program) -> bool {
        self.original_identities.contains(program.identity())
    }

    /// The variant's body, if it can go in a batch.
    pub fn body_of(&self, variant: &Variant) -> Option<String> {
        let Target { file, method, .. } = &self.target;
        self.skeleton.as_ref().and_then(|_| match &variant.changes[..] {
            [] => Some(file.text()[method.body.clone()].to_owned()),
            [change] if change.file.path() == file.path() => change.body_of(method),
            _ => None,
        })
    }

    /// `None` for each body that needs [`Self::whole`].
    pub fn batch(&self, workspace: &Workspace, bodies: &[&str]) -> Result<Vec<Option<Built>>> {
        let Some(skeleton) = &self.skeleton else { return Ok(vec![None; bodies.len()]) };
        let (before, after) = skeleton.around(bodies);
        let (javac, target, path) = (&self.javac, &self.target.reference, self.target.file.path());
        let request = Batch { javac, target, path, before, after, head: &skeleton.head, tail: &skeleton.tail, bodies };
        let items = workspace.compiler(self.target.module).call(&request)?;
        // Positions in a batch mean nothing to a reader.
        let unplaced = |problem: Diagnostic| Err(Diagnostic { path: None, line: 0, ..problem });
        let built = |item: Item| item.problem.map(unplaced).or(item.method_class.map(Program::Method).map(Ok));
        Ok(items.into_iter().map(built).collect())
    }

    pub fn whole(&self, workspace: &Workspace, variant: &Variant) -> Result<Built> {
        let compiled = whole(workspace, &self.target, &workspace.javac(self.target.module), variant)?;
        Ok(compiled.map(|(classes, digest)| Program::Whole { classes, digest }))
    }
}

/// Also gives how many needed their whole file compiled. The variants of each method should lie together.
pub fn compile_all(
    workspace: &Workspace,
    threads: usize,
    variants: &[(&MethodCompiler, &Variant)],
) -> Result<(Vec<Built>, usize)> {
    let (threads, share) = (&mut vec![(); threads], variants.len().div_ceil(threads).max(1));
    let bodies = variants.iter().map(|(compiler, variant)| (*compiler, compiler.body_of(variant))).collect_vec();
    let mut batches = Vec::new();
    for of_method in bodies.chunk_by(|one, other| std::ptr::eq(one.0, other.0)) {
        let (compiler, bodies) = (of_method[0].0, of_method.iter().filter_map(|it| it.1.as_deref()).collect_vec());
        let most = (MAX_BATCH_BYTES / compiler.target.method.body.len()).clamp(1, MAX_BATCH).min(share);
        let size = bodies.len().div_ceil(bodies.len().div_ceil(most).max(1)).max(1);
        batches.extend(bodies.chunks(size).map(|batch| (compiler, batch.to_vec())));
    }
    let batched = parallel::map(threads, &batches, |_, (compiler, batch)| compiler.batch(workspace, batch))?;

    let mut batched = batched.into_iter().flatten();
    let fast = variants.iter().zip(&bodies).map(|(it, (_, body))| (it, body.as_ref().and_then(|_| batched.next()?)));
    let fast = fast.collect_vec();
    let built = parallel::map(threads, &fast, |_, ((compiler, variant), built)| {
        built.clone().map_or_else(|| compiler.whole(workspace, variant), Ok)
    })?;
    Ok((built, fast.iter().filter(|(_, built)| built.is_none()).count()))
}

/// Gives the classes and their digest, or the first error.
fn whole(
    workspace: &Workspace,
    target: &Target,
    javac: &Javac,
    variant: &Variant,
) -> Result<Result<(Classes, Bytes), Diagnostic>> {
    let mut sources = BTreeMap::from([(target.file.path().to_owned(), target.file.text().to_owned())]);
    sources.extend(variant.changes.iter().map(|change| (change.file.path().to_owned(), change.text())));
    let mut reply = workspace.compiler(target.module).compile(javac, sources)?;
    Ok(reply.classes.zip(reply.digest).ok_or_else(|| reply.problems.swap_remove(0)))
}

#[derive(Serialize)]
struct Batch<'a> {
    javac: &'a Javac,
    target: &'a MethodRef,
    path: &'a str,
    before: String,
    after: String,
    head: &'a str,
    tail: &'a str,
    bodies: &'a [&'a str],
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Item {
    problem: Option<Diagnostic>,
    method_class: Option<Bytes>,
}

impl Request for Batch<'_> {
    const OPERATION: &'static str = "compile.Batch";
    type Reply = Vec<Item>;
}
