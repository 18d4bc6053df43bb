//! Puts the fixes of one fault in order.

use std::collections::HashSet;

use itertools::Itertools;

use super::findings::{Fix, Mending};
use super::searching::{Candidate, Search};
use crate::Result;
use crate::edit::{Edit, FileChange, Patch};
use crate::evaluate::{Sighting, Test};
use crate::repair::{LineMap, RunMode, Tester, Tests, size};

/// Only the smallest fixes are compared.
const MOST_RANKED: usize = 10;
const INPUTS: usize = 200;
/// In tokens, what it costs a fix to change the outcome of every input, and on top of that to throw or hang on each.
const CHANGING_ALL: f64 = 4.0;
const BREAKING_ALL: f64 = 40.0;

impl Search<'_> {
    /// The best first.
    pub fn rank(&mut self, candidates: Vec<Candidate>) -> Result<Vec<(Candidate, Fix)>> {
        let mut fixes = Vec::new();
        for candidate in candidates {
            let minimal = self.minimise(candidate)?;
            let fix = self.describe(&minimal);
            fixes.push((minimal, fix));
        }
        fixes.sort_by(|(_, one), (_, other)| one.demerit().partial_cmp(&other.demerit()).expect("no figure is NaN"));
        let texts = |(_, fix): &(Candidate, Fix)| fix.variant.changes.iter().map(FileChange::text).collect_vec();
        let mut fixes = fixes.into_iter().unique_by(texts).take(MOST_RANKED).collect_vec();
        for (candidate, fix) in &mut fixes {
            fix.deletes = fix.deletes || self.leaves_code_unrun(candidate)?;
        }
        if fixes.len() > 1 {
            self.measure_drift(&mut fixes)?;
        }
        fixes.sort_by(|(_, one), (_, other)| one.demerit().partial_cmp(&other.demerit()).expect("no figure is NaN"));
        Ok(fixes)
    }

    pub fn describe(&self, candidate: &Candidate) -> Fix {
        let (suspect, variant) = (&self.case.suspects[candidate.suspect], self.variant(candidate));
        let (target, patch) = (&suspect.target, &candidate.patch);
        let first_change = variant.changes.iter().flat_map(|change| &change.splices).next();
        let mending = Mending {
            method: target.to_string(),
            line: first_change.map_or(0, |splice| target.file.line_of(splice.range.start)),
            edits: patch.edits.iter().map(Edit::operator).collect(),
            size: size(&variant),
            deletes: candidate.deletes(),
            suspicion: self.case.suspicion(&suspect.impact(patch), &candidate.mended).ochiai,
            drift: None,
            mended: self.tests(&candidate.mended),
            tests_passed: 0,
            tested: Default::default(),
            stale: false,
            target: target.clone(),
        };
        Fix::new(&target.file, patch.clone(), mending)
    }

    pub fn tests(&self, tests: &Tests) -> Vec<Test> {
        tests.iter().map(|&test| self.case.tests[test].test.clone()).collect()
    }

    /// Drops edits for as long as the same tests pass.
    fn minimise(&mut self, candidate: Candidate) -> Result<Candidate> {
        let (edits, tests) = (&candidate.patch.edits, &candidate.mended | &self.case.passing_in(candidate.suspect));
        let shorter = edits.iter().cloned().combinations(edits.len().max(2) - 1).map(|edits| Patch { edits });
        let shorter = shorter.filter(|patch| patch.edits.len() < edits.len()).collect_vec();
        let verdicts =
            self.runner.run_each(candidate.suspect, RunMode::Patient, &shorter.iter().collect_vec(), &tests)?;
        match verdicts.iter().position(|verdicts| verdicts.as_ref().is_some_and(|it| it.pass(&tests))) {
            Some(position) => self.minimise(Candidate { patch: shorter[position].clone(), ..candidate }),
            None => Ok(candidate),
        }
    }

    /// Whether it deletes in effect, as a condition that never holds does: no test runs some line that one did. A
    /// `throw` that is no longer reached is what a fix is for.
    fn leaves_code_unrun(&mut self, candidate: &Candidate) -> Result<bool> {
        let (target, variant) = (self.target(candidate.suspect), self.variant(candidate));
        let tests = &candidate.mended | &self.case.passing_in(candidate.suspect);
        let runs =
            self.runner.run_each(candidate.suspect, RunMode::Lines, &[&Patch::default(), &candidate.patch], &tests)?;
        let [before, after] = [0, 1].map(|side| -> HashSet<usize> {
            let seen = runs[side].iter().flat_map(|verdicts| &verdicts.0).flat_map(|verdict| &verdict.seen);
            seen.filter_map(|text| Some(Sighting::parse(text)?.line)).collect()
        });
        let lines = LineMap::of(&variant);
        let after: HashSet<usize> = after.into_iter().filter_map(|line| lines.original(line)).collect();
        let throws = |line: usize| target.file.line(line).is_some_and(|it| target.file.text()[it].contains("throw "));
        let mut lost = before.difference(&after).filter(|line| target.method.lines.contains(line));
        Ok(lost.any(|&line| lines.keeps(line) && !throws(line)))
    }

    fn measure_drift(&mut self, fixes: &mut [(Candidate, Fix)]) -> Result<()> {
        let reached = fixes.iter().filter(|(candidate, _)| !self.case.passing_in(candidate.suspect).is_empty());
        self.judge.record(reached.map(|(_, fix)| &fix.target), super::COVERING_TIME)?;
        for (candidate, fix) in fixes {
            self.show("ranking", candidate.suspect);
            fix.drift = self.judge.drift(&fix.target, &fix.variant, INPUTS)?;
        }
        Ok(())
    }
}

impl Fix {
    fn demerit(&self) -> (bool, usize, f64, f64) {
        let drift = self.drift.as_ref().map_or(0.0, |drift| {
            (CHANGING_ALL * drift.changed as f64 + BREAKING_ALL * drift.broken as f64) / drift.compared as f64
        });
        (self.deletes, self.edits.len(), self.size as f64 + drift, -self.suspicion)
    }
}
