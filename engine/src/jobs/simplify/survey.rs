//! Finds the simplifications of every file, before any test has run.

use itertools::Itertools;

use super::finding::{Finding, Findings, Place};
use super::reflection::is_named_elsewhere;
use super::scope::Scope;
use super::screen::Screen;
use crate::budget::Budget;
use crate::edit::rewrite::{Rewrite, simplify};
use crate::edit::{Edit, Patch};
use crate::evaluate::{self, Workspace, parallel};
use crate::isolate::{Skipped, isolate};
use crate::run::Run;
use crate::source::measures::Measures;
use crate::units::counted;
use crate::{Error, Progress, Result};

/// Reading stops here, to leave time for checking.
const SHARE_FOR_READING: f64 = 0.5;
pub const NO_TIME: &str = "the budget ended before it could be read";

pub fn survey(run: &Run, workspace: &Workspace, scope: &Scope, budget: &Budget) -> Result<Findings> {
    let paths = scope.paths(workspace).into_iter().enumerate().collect_vec();
    let readings =
        parallel::map(&mut vec![(); run.options.workers.get()], &paths, |(), (position, (module, path))| {
            run.cancel.check()?;
            let fraction = *position as f64 / paths.len() as f64;
            run.host.progress(&Progress { phase: "reading", fraction, ..Progress::default() });
            if *position > 0 && budget.fraction_spent() > SHARE_FOR_READING {
                return Ok(skipping(path, NO_TIME.to_owned()));
            }
            let reading = isolate(run.host, path, || read(run, workspace, scope, *module, path))?;
            Ok(reading.unwrap_or_else(|failed| skipping(path, failed.reason)))
        })?;
    let mut found = Findings::default();
    for reading in readings {
        found.findings.extend(reading.findings);
        found.skipped.extend(reading.skipped);
    }
    let unread = found.skipped.iter().filter(|skipped| skipped.reason == NO_TIME).count();
    if unread > 0 {
        run.host.warn(&format!("A larger `budget` would read {} more.", counted(unread, "file")));
    }
    Ok(found)
}

fn skipping(path: &str, reason: String) -> Findings {
    Findings { skipped: vec![Skipped { what: path.to_owned(), reason }], ..Findings::default() }
}

fn read(run: &Run, workspace: &Workspace, scope: &Scope, module: usize, path: &str) -> Result<Findings> {
    let unreadable = |reason: String| {
        run.host.warn(&format!("Skipped {path}: {reason}"));
        Ok(skipping(path, reason))
    };
    let file = workspace.source(module, path);
    let exclusion = file.as_ref().map_or_else(|_| scope.exclusions.of_path(path), |it| scope.exclusions.of_file(it));
    let file = match (exclusion, file) {
        (Some(reason), _) => return Ok(skipping(path, reason)),
        (None, Err(Error::Input(reason))) => return unreadable(reason),
        (None, file) => file?,
    };
    if !simplify::is_understood(&file) {
        return unreadable("its syntax is not understood, or nests too deeply".to_owned());
    }

    let mut reading = Findings::default();
    let before = Measures::of(file.text());
    let is_simpler = |rewrite: &Rewrite| {
        let variant = Patch::from(Edit::Rewrite(rewrite.clone())).apply(&file).variant;
        variant.changes.iter().all(|change| Measures::of(&change.text()).risen_since(before).is_none())
    };
    let mut found = simplify::find(&file, &evaluate::facts(workspace, module, &file)?);
    found.retain(|rewrite| {
        let place = Place::of(&file, rewrite.clone());
        let is_needed =
            || simplify::removed_member(&file, rewrite).is_some_and(|it| is_named_elsewhere(workspace, &file, it));
        if !scope.holds(&file, &place) || !is_simpler(rewrite) || is_needed() {
            return false;
        }
        let objection = scope.objection(&file, &place, rewrite.kind);
        objection
            .map(|reason| reading.skipped.push(Skipped { what: format!("{path}:{}", place.line), reason }))
            .is_none()
    });
    let mut screen = Screen::new(workspace);
    let groups = simplify::independent(found).into_iter().into_group_map_by(|it| (it.kind, !it.proved, it.why));
    for ((kind, _, why), rewrites) in groups.into_iter().sorted_by_key(|(key, _)| *key) {
        let places = rewrites.into_iter().map(|it| Place::of(&file, it)).sorted_by_key(|it| it.line).collect();
        let finding = Finding::new(module, &file, (kind, why), places);
        // A new import can cost more than the places save.
        if finding.after.is_shorter_than(before) {
            reading.findings.extend(screen.screen(finding)?);
        }
    }
    Ok(reading)
}
