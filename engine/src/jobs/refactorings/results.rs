//! What a run has tried and found so far.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::mem;
use std::sync::Arc;

use serde::Serialize;

use super::engines::Engine;
use super::examiner::{Bench, Effect, Outcome};
use super::program::Case;
use super::report;
use super::symptoms::{Cause, Fault, on_one_line};
use crate::Result;
use crate::behaviour::Behaviour;
use crate::budget::Budget;
use crate::edit::FileChange;
use crate::edit::rewrite::refactoring::REFACTORINGS;
use crate::run::Run;

pub struct Results {
    pub budget: Budget,
    pub groups: BTreeMap<Cause, Group>,
    /// By engine and refactoring.
    pub tallies: BTreeMap<(usize, String), Tally>,
    /// By engine and recipe, what it does to the project's own code.
    pub recipes: BTreeMap<(usize, String), Use>,
    /// The number of the base that is being searched.
    pub base: usize,
    pub project_files: usize,
    /// The files of results that a later report takes the place of.
    pub written: BTreeSet<String>,
}

/// The faults of one cause.
#[derive(Clone)]
pub struct Group {
    /// The one with the smallest program.
    pub example: Fault,
    pub base: usize,
    pub cases: usize,
    pub is_rechecked: bool,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Tally {
    pub applied: usize,
    pub refused: usize,
    pub faults: usize,
}

#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Use {
    pub files_tried: usize,
    /// Each run of changed lines is one place.
    pub places: usize,
    pub safe_places: usize,
    pub breaks: bool,
    /// Why it breaks the code, or else why the first doubtful place is not known to be safe.
    pub note: String,
}

impl Results {
    pub fn new(budget: Budget, project_files: usize) -> Results {
        let (groups, tallies, recipes, written) = Default::default();
        Results { budget, groups, tallies, recipes, base: 0, project_files, written }
    }

    pub fn tried(&self) -> usize {
        self.tallies.values().map(|it| it.applied + it.refused).sum()
    }

    /// A new cause is written at once, so that a run that is stopped keeps it.
    pub fn note(&mut self, bench: &Bench, case: &Case, outcomes: &[Outcome], faults: Vec<Fault>) -> Result<()> {
        let name = &case.selection.refactoring;
        for outcome in outcomes {
            let key = (outcome.engine, name.clone());
            if bench.base.is_project() && !REFACTORINGS.contains(&name.as_str()) {
                self.recipes.entry(key.clone()).or_default().note(case, outcome)?;
            }
            match outcome.effect {
                Effect::Unchanged | Effect::Unjudged => {}
                Effect::Refused(_) => self.tallies.entry(key).or_default().refused += 1,
                _ => self.tallies.entry(key).or_default().applied += 1,
            }
        }
        let known = self.groups.len();
        for fault in faults {
            self.tallies.entry((fault.cause.engine, name.clone())).or_default().faults += 1;
            let new = Group { example: fault, base: self.base, cases: 0, is_rechecked: false };
            let group = self.groups.entry(new.example.cause.clone()).or_insert_with(|| new.clone());
            let cases = group.cases + 1;
            *group = Group { cases, ..if new.size() < group.size() { new } else { group.clone() } };
        }
        if self.groups.len() > known { self.write(bench.run, bench.engines) } else { Ok(()) }
    }

    /// Recipes share helpers, so several may break one line in the same way.
    pub fn merge_alike(&mut self) {
        let mut firsts = HashMap::new();
        for (cause, group) in mem::take(&mut self.groups) {
            let Fault { case, account, .. } = &group.example;
            let is_recipe = !REFACTORINGS.contains(&&*case.selection.refactoring);
            let key =
                (cause.engine, case.program.origin.clone(), case.program.characteristics.clone(), account.clone());
            let first = if is_recipe { firsts.entry(key).or_insert(cause).clone() } else { cause };
            self.groups.entry(first).and_modify(|it| it.cases += group.cases).or_insert(group);
        }
    }

    pub fn write(&mut self, run: &Run, engines: &[Engine]) -> Result<()> {
        let files = report::files(self, engines, &run.options);
        self.written.iter().filter(|it| !files.contains_key(*it)).try_for_each(|it| run.output.remove(it))?;
        files.iter().try_for_each(|(name, bytes)| run.output.write(name, bytes))?;
        self.written = files.into_keys().collect();
        run.output.write_result(&report::summary(self, engines))
    }
}

impl Group {
    /// A program that was not varied is the more telling, above all if it is the project's own.
    fn size(&self) -> (usize, usize) {
        let program = &self.example.case.program;
        (program.characteristics.len(), program.text().len())
    }
}

impl Use {
    pub fn note(&mut self, Case { program, .. }: &Case, Outcome { after, effect, .. }: &Outcome) -> Result<()> {
        let source = Arc::new(program.source()?);
        let own = after.get(&program.file).map_or(0, |text| FileChange::to(&source, text).splices.len());
        let (is_safe, breaks, note) = match effect {
            Effect::Behaves(Behaviour::Same { .. }) => (true, false, None),
            // A change of several files was judged with the first of them.
            Effect::Unchanged => (after.len() > 1 && self.places == self.safe_places, false, None),
            Effect::Behaves(Behaviour::Unchecked { why }) | Effect::Refused(why) => (false, false, Some(why.clone())),
            Effect::Unjudged => (false, false, Some("gin cannot compile the original files".into())),
            Effect::Behaves(Behaviour::Differs(difference)) => (false, true, Some(difference.to_string())),
            Effect::DoesNotCompile(error) => (false, true, Some(on_one_line(error))),
            Effect::Crashed(how) => (false, true, Some(how.clone())),
        };
        if let Some(note) = note.filter(|_| self.note.is_empty() || breaks && !self.breaks) {
            self.note = format!("{}: {}", program.origin, note.lines().next().unwrap_or_default());
        }
        self.files_tried += 1;
        self.places += own;
        self.safe_places += if is_safe { own } else { 0 };
        self.breaks |= breaks;
        Ok(())
    }

    pub fn verdict(&self) -> &'static str {
        match self {
            Use { breaks: true, .. } => "breaks",
            Use { note, .. } if !note.is_empty() => "unchecked",
            Use { places: 0, .. } => "unused",
            Use { places, safe_places, .. } if places == safe_places => "safe",
            _ => "unchecked",
        }
    }
}
