//! The code that the user's options and the project's rules leave open to edits.

use std::sync::Arc;

use itertools::Itertools;

use super::method_file::{self, Row};
use crate::evaluate::{Target, Workspace, parallel};
use crate::isolate::{Skipped, isolate};
use crate::rules::{Exclusions, Refusals};
use crate::run::Run;
use crate::source::{Method, SourceFile};
use crate::{Error, Progress, Result};

const NAMED_IN_LOG: usize = 15;

pub struct Editable<'a> {
    pub run: &'a Run<'a>,
    pub workspace: &'a Workspace,
    /// Empty where any method may change.
    pub named: Vec<Target>,
    /// The named methods that are excluded.
    pub excluded: Vec<Skipped>,
    /// Those of `methodFile`.
    pub rows: Vec<Row>,
    pub exclusions: Exclusions<'a>,
    pub refusals: Refusals,
}

/// What was found in one file, and what in it was left out.
#[derive(Default)]
pub struct Reading<T> {
    pub found: T,
    pub skipped: Vec<Skipped>,
}

impl<'a> Editable<'a> {
    pub fn of(run: &'a Run, workspace: &'a Workspace) -> Result<Editable<'a>> {
        let Run { options, host, .. } = run;
        let rows = options.method_file.as_deref().map(method_file::read).transpose()?.unwrap_or_default();
        let patterns = options.methods.iter().chain(rows.iter().map(|row| &row.pattern)).cloned().collect_vec();
        let mut named = if patterns.is_empty() { Vec::new() } else { workspace.targets(&patterns)? };
        let refusals = Refusals::read(&run.project.root, options.refused.as_deref())?;
        refusals.warn_of_unknown_methods(workspace, *host);
        let (exclusions, mut excluded) = (Exclusions::new(workspace, &options.exclude, *host), Vec::new());
        named.retain(|it| exclusions.of_target(it).map(|reason| excluded.push(Skipped::new(it, reason))).is_none());
        if let Some(Skipped { what, reason }) = excluded.first().filter(|_| named.is_empty()) {
            return Err(Error::Input(format!(
                "every named method is excluded, such as {what}: {reason}. Name another, or lift the exclusion."
            )));
        }
        for Skipped { what, reason } in excluded.iter().take(NAMED_IN_LOG) {
            host.warn(&format!("Skipped {what}, although it is named: {reason}."));
        }
        Ok(Editable { run, workspace, named, excluded, rows, exclusions, refusals })
    }

    /// The files that may hold a method to edit, each with its module.
    pub fn paths(&self) -> Vec<(usize, String)> {
        match &self.named[..] {
            [] => self.workspace.source_paths().into_iter().filter(|(_, path)| !path.ends_with("-info.java")).collect(),
            named => named.iter().map(|target| (target.module, target.file.path().to_owned())).unique().collect(),
        }
    }

    /// Whether a method is wanted, and belongs to this shard.
    pub fn names(&self, method: &Method) -> bool {
        let position = self.named.iter().position(|target| target.method == *method);
        match self.named[..] {
            [] => self.run.shard().holds_name(&method.to_string()),
            _ => position.is_some_and(|position| self.run.shard().holds(position)),
        }
    }

    /// The methods of a file that may be edited and are wanted.
    pub fn targets(&self, module: usize, path: &str, is_wanted: impl Fn(&Method) -> bool) -> Result<Vec<Target>> {
        let file = self.workspace.source(module, path).ok().filter(|file| self.exclusions.of_file(file).is_none());
        let Some(file) = file else { return Ok(Vec::new()) };
        self.workspace.targets_in(module, &file, |method| {
            is_wanted(method)
                && method.parses
                && self.names(method)
                && self.exclusions.of_method(&file, method).is_none()
        })
    }

    /// Why the project does not want a kind of change to a method, as a clause.
    pub fn objection(&self, file: &SourceFile, method: &Method, kind: &str) -> Option<String> {
        self.exclusions.of_method(file, method).or_else(|| self.refusals.of_kind(method, kind))
    }

    /// Examines the files side by side. One that is excluded or unreadable, or that meets a fault of ours, is skipped.
    /// Those that are not begun before it is too late give nothing.
    pub fn read<T: Default + Send>(
        &self,
        paths: &[(usize, String)],
        is_late: impl Fn() -> bool + Sync,
        examine: impl Fn(usize, &Arc<SourceFile>) -> Result<Reading<T>> + Sync,
    ) -> Result<Vec<Option<Reading<T>>>> {
        let (Run { host, cancel, options, .. }, numbered) = (self.run, paths.iter().enumerate().collect_vec());
        let skipping = |skipped| Reading { skipped: vec![skipped], ..Reading::default() };
        parallel::map(&mut vec![(); options.workers.get()], &numbered, |(), &(position, (module, path))| {
            cancel.check()?;
            if position > 0 && is_late() {
                return Ok(None);
            }
            let fraction = position as f64 / paths.len() as f64;
            host.progress(&Progress { phase: "reading", fraction, ..Progress::default() });
            let file = self.workspace.source(*module, path);
            let exclusion =
                file.as_ref().map_or_else(|_| self.exclusions.of_path(path), |it| self.exclusions.of_file(it));
            Ok(Some(match (exclusion, file) {
                (Some(reason), _) => skipping(Skipped::new(path, reason)),
                (None, Err(Error::Input(reason))) => skipping(self.unreadable(path, reason)),
                (None, file) => isolate(*host, path, || examine(*module, &file?))?.unwrap_or_else(skipping),
            }))
        })
    }

    /// Warns of code that the user may expect to be read.
    pub fn unreadable(&self, what: impl ToString, reason: impl ToString) -> Skipped {
        let skipped = Skipped::new(what, reason);
        self.run.host.warn(&format!("Skipped {}: {}", skipped.what, skipped.reason));
        skipped
    }
}
