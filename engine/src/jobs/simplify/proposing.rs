//! The simplifications that rules propose.

use std::sync::Arc;

use itertools::Itertools;

use super::finding::{Shortening, Simplification};
use super::places::Place;
use super::reflection::is_named_elsewhere;
use crate::Result;
use crate::budget::Budget;
use crate::edit::rewrite::simplify;
use crate::evaluate;
use crate::isolate::Skipped;
use crate::propose::{Editable, Reading};
use crate::report::finding::Findings;
use crate::source::SourceFile;
use crate::units::counted;

/// Reading stops here, to leave time for checking.
const SHARE_FOR_READING: f64 = 0.5;
pub const UNREAD: &str = "the budget ended before it could be read";

/// Reads every file, before any test has run.
pub fn by_rules(editable: &Editable, budget: &Budget) -> Result<Findings<Shortening>> {
    let (paths, mut found) = (editable.paths(), Findings::new(editable.excluded.clone()));
    let readings = editable.read(
        &paths,
        || budget.fraction_spent() > SHARE_FOR_READING,
        |module, file| read(editable, module, file),
    )?;
    if let unread @ 1.. = readings.iter().filter(|reading| reading.is_none()).count() {
        editable.run.host.warn(&format!("A larger `budget` would read {} more.", counted(unread, "file")));
    }
    for ((_, path), reading) in paths.iter().zip(readings) {
        let reading =
            reading.unwrap_or_else(|| Reading { found: Vec::new(), skipped: vec![Skipped::new(path, UNREAD)] });
        found.findings.extend(reading.found);
        found.skipped.extend(reading.skipped);
    }
    Ok(found)
}

fn read(editable: &Editable, module: usize, file: &Arc<SourceFile>) -> Result<Reading<Vec<Simplification>>> {
    let (workspace, mut reading) = (editable.workspace, Reading::<Vec<_>>::default());
    if !simplify::is_understood(file) {
        reading.skipped.push(editable.unreadable(file.path(), "its syntax is not understood, or nests too deeply"));
        return Ok(reading);
    }
    let mut rewrites = simplify::find(file, &evaluate::facts(workspace, module, file)?);
    rewrites.retain(|rewrite| {
        let place = Place::of(file, rewrite);
        let is_harder = |alone: Simplification| alone.after.risen_since(alone.before).is_some();
        if !place.is_named(editable, file)
            || is_harder(Simplification::at(file, rewrite.kind, vec![place.clone()]))
            || simplify::removed_member(file, rewrite).is_some_and(|name| is_named_elsewhere(workspace, file, name))
        {
            return false;
        }
        let skipped = |reason| Skipped::new(format!("{}:{}", file.path(), place.line), reason);
        place.objection(editable, file, rewrite.kind).map(|reason| reading.skipped.push(skipped(reason))).is_none()
    });
    let groups = simplify::independent(rewrites).into_iter().into_group_map_by(|it| (it.kind, !it.proved, it.why));
    for ((kind, ..), rewrites) in groups.into_iter().sorted_by_key(|(key, _)| *key) {
        let places = rewrites.iter().map(|it| Place::of(file, it)).sorted_by_key(|it| it.line).collect();
        let finding = Simplification::at(file, kind, places);
        // A new import can cost more than the places save.
        if finding.after.is_shorter_than(finding.before) {
            reading.found.extend(finding.screened(workspace)?);
        }
    }
    Ok(reading)
}
