//! Fixes of several edits, none of which need make a test pass alone.

use itertools::Itertools;

use super::candidate::Candidate;
use super::searching::Search;
use crate::Result;
use crate::edit::{Edit, Splice};
use crate::repair::{RunMode, Tests};
use crate::source::syntax::Syntax;

/// An edit that fits more places than these is repeated only where the code around it is the same too.
const MOST_LOOSE_PLACES: usize = 3;
const MOST_PLACES: usize = 6;
const MOST_REPEATS: usize = 600;
/// So many of the edits that got a test further are run on the passing tests, and so many of those are built on.
const MOST_ADVANCES: usize = 48;
const MOST_BUILT_ON: usize = 4;
const MOST_SECOND_EDITS: usize = 400;

/// A small edit that compiled, with the failing tests that it was tried on.
#[derive(Clone)]
pub struct Attempt {
    pub edit: (usize, Edit),
    pub probes: Tests,
    /// One of them got further, and then failed in another way.
    pub advances: bool,
}

impl Search<'_> {
    /// A slip that was copied needs the same edit in each copy.
    pub fn repeat_edits(&mut self, share: f64) -> Result<()> {
        let attempts = self.open_attempts();
        let described = attempts.iter().filter_map(|it| Some((self.shape(&it.edit)?, it))).collect_vec();
        let alike = described.iter().into_group_map_by(|((change, _), _)| change);
        let mut trials = Vec::new();
        for (change, around) in described.iter().map(|(shape, _)| shape).unique() {
            let is_loose = alike[change].len() <= MOST_LOOSE_PLACES;
            let group = alike[change].iter().filter(|((_, theirs), _)| is_loose || theirs == around).collect_vec();
            if (2..=MOST_PLACES).contains(&group.len()) {
                let edits = group.iter().map(|(_, it)| it.edit.clone()).collect();
                trials.push((Candidate::of(edits), &group[0].1.probes));
            }
        }
        let trials = trials.into_iter().unique_by(|(it, _)| it.edits.clone()).take(MOST_REPEATS).collect_vec();
        self.probe(&trials, share)
    }

    /// Where a test shows two faults, the edit that mends the first lets it get as far as the second.
    pub fn pair_edits(&mut self, share: f64) -> Result<()> {
        let attempts = self.open_attempts();
        let mut built_on = 0;
        for first in attempts.iter().filter(|it| it.advances).take(MOST_ADVANCES) {
            if built_on == MOST_BUILT_ON || self.spent() >= share || self.lead().is_some() {
                break;
            }
            let alone = Candidate::of(vec![first.edit.clone()]);
            if !self.passes(&alone, RunMode::FailFast, &alone.passing(self.case))? {
                continue;
            }
            built_on += 1;
            let seconds = attempts.iter().filter(|it| it.edit != first.edit && !it.probes.is_disjoint(&first.probes));
            let seconds = seconds.sorted_by_key(|it| it.edit.0 != first.edit.0).take(MOST_SECOND_EDITS);
            let pair = |second: &Attempt| (Candidate::of(vec![first.edit.clone(), second.edit.clone()]), &first.probes);
            self.probe(&seconds.map(pair).collect_vec(), share)?;
        }
        Ok(())
    }

    /// Tries as one patch the candidates that mend different tests of one method.
    pub fn merge_partials(&mut self) -> Result<()> {
        for suspect in self.candidates.iter().map(|it| it.suspect).unique().collect_vec() {
            let chosen = self.cover(|_, next| next.suspect == suspect);
            if chosen.len() > 1 {
                let edits = chosen.iter().flat_map(|it| it.edits.clone()).collect();
                self.examine(&[&Candidate::of(edits)], RunMode::Whole)?;
            }
        }
        Ok(())
    }

    fn open_attempts(&self) -> Vec<Attempt> {
        let open = self.attempts.iter().filter(|it| !it.probes.is_disjoint(&self.open));
        open.unique_by(|it| &it.edit).cloned().collect()
    }

    /// The text that an edit removes and adds, and that of the expression or statement around it.
    fn shape(&self, edit: &(usize, Edit)) -> Option<([String; 2], String)> {
        let change = Candidate::of(vec![edit.clone()]).variant(self.case).changes.pop()?;
        let (Splice { range, text }, file) = (change.splices.first()?, &change.file);
        let node = file.root().descendant_for_byte_range(range.start, range.end)?;
        let around = node.outwards().find(|it| it.byte_range() != *range).filter(|_| !range.is_empty());
        let plain = |text: &str| text.split_whitespace().join(" ");
        Some(([plain(&file.text()[range.clone()]), plain(text)], plain(around.map_or("", |it| file.text_of(it)))))
    }
}
