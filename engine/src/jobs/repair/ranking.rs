//! Puts the fixes of one fault in order.

use std::collections::HashSet;

use itertools::Itertools;
use tree_sitter::Node;

use super::candidate::Candidate;
use super::findings::{Fix, Mending};
use super::searching::Search;
use super::support::Support;
use crate::Result;
use crate::edit::{FileChange, Patch};
use crate::evaluate::{Sighting, Test};
use crate::repair::{LineMap, RunMode, Tests, size, tokens};
use crate::source::SourceFile;
use crate::source::kinds::*;
use crate::source::syntax::{Syntax, children};

/// Only the likeliest fixes are run on further inputs.
const MOST_MEASURED: usize = 12;
const INPUTS: usize = 200;
/// The costs below are in steps of an edit's unlikelihood. This is that of each changed token.
const TOKEN: f64 = 0.15;
/// What it costs a fix to change the outcome of every input, and on top of that to throw or hang on each.
const CHANGING_ALL: f64 = 4.0;
const BREAKING_ALL: f64 = 40.0;
/// What a fix gains by being written wholly as other code of its file is, and by agreeing with a comment.
const FAMILIAR: f64 = 1.0;
const DOCUMENTED: f64 = 2.0;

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
        let mut fixes = fixes.into_iter().unique_by(texts).collect_vec();
        let count = fixes.len().min(MOST_MEASURED);
        let measured = &mut fixes[..count];
        for (candidate, fix) in &mut *measured {
            fix.deletes = fix.deletes || self.leaves_code_unrun(candidate)?;
        }
        self.measure_drift(measured)?;
        measured.sort_by(|(_, one), (_, other)| one.demerit().partial_cmp(&other.demerit()).expect("no figure is NaN"));
        Ok(fixes)
    }

    pub fn describe(&self, candidate: &Candidate) -> Fix {
        let (target, variant) = (self.target(candidate.suspect), candidate.variant(self.case));
        let (mut patches, own) = (candidate.patches(self.case), variant.changes.first());
        let (file, patch) = patches.remove(0);
        let first_splice =
            own.and_then(|it| it.splices.iter().find_or_first(|it| target.method.span.contains(&it.range.start)));
        let mending = Mending {
            method: target.to_string(),
            line: first_splice.map_or(0, |splice| file.line_of(splice.range.start)),
            other_methods: candidate.suspects()[1..].iter().map(|&it| self.target(it).to_string()).collect(),
            standing: Default::default(),
            edits: candidate.edits.iter().map(|(_, edit)| edit.operator()).collect(),
            size: size(&variant),
            unlikelihood: candidate.edits.iter().map(|(_, edit)| edit.unlikelihood()).sum(),
            deletes: candidate.deletes(),
            is_slip: candidate.edits.iter().all(|(_, edit)| edit.undoes_slip()),
            suspicion: self.case.suspicion(&candidate.impact(self.case), &candidate.mended).ochiai,
            support: own.map(|change| Support::of(change, &target.method)).unwrap_or_default(),
            drift: None,
            has_passing_tests: !self.case.passing_in(candidate.suspect).is_empty(),
            mended: self.tests(&candidate.mended),
            tests_passed: 0,
            tested: Default::default(),
            stale: false,
            target: target.clone(),
            other_files: patches,
        };
        Fix { variant, ..Fix::new(&file, patch, mending) }
    }

    pub fn tests(&self, tests: &Tests) -> Vec<Test> {
        tests.iter().map(|&test| self.case.tests[test].test.clone()).collect()
    }

    /// Drops edits for as long as the same tests pass.
    fn minimise(&mut self, candidate: Candidate) -> Result<Candidate> {
        let (edits, tests) = (&candidate.edits, &candidate.mended | &candidate.passing(self.case));
        for edits in edits.iter().cloned().combinations(edits.len().max(2) - 1).filter(|it| it.len() < edits.len()) {
            let shorter = Candidate { mended: candidate.mended.clone(), ..Candidate::of(edits) };
            if self.passes(&shorter, RunMode::Patient, &tests)? {
                return self.minimise(shorter);
            }
        }
        Ok(candidate)
    }

    /// Whether it deletes in effect, as a condition that never holds does: no test runs some line that one did.
    fn leaves_code_unrun(&mut self, candidate: &Candidate) -> Result<bool> {
        let (target, variant) = (self.target(candidate.suspect), candidate.variant(self.case));
        let tests = &candidate.mended | &self.case.passing_in(candidate.suspect);
        let original = Candidate::new(candidate.suspect, Patch::default());
        let runs = self.test(RunMode::Lines, &[(&original, &tests), (candidate, &tests)])?;
        let [before, after] = [0, 1].map(|side| -> HashSet<usize> {
            let seen = runs[side].0.iter().flat_map(|outcome| &outcome.seen);
            seen.filter_map(|text| Some(Sighting::parse(text)?.line)).collect()
        });
        let lines = LineMap::of(&variant);
        let after: HashSet<usize> = after.into_iter().filter_map(|line| lines.original(line)).collect();
        let mut lost = before.difference(&after).filter(|line| target.method.lines.contains(line));
        Ok(lost.any(|&line| lines.keeps(line) && !handles_failure(&target.file, line)))
    }

    /// The calls of failing tests serve only where there are no others, since near them a fix is meant to differ.
    fn measure_drift(&mut self, fixes: &mut [(Candidate, Fix)]) -> Result<()> {
        let (baseline, hanging) = (&self.judge.baseline, self.judge.baseline.hanging());
        let tests = |fix: &Fix| match baseline.covering_within(&fix.target, super::COVERING_TIME) {
            passing if !passing.is_empty() => passing,
            _ => fix.mended.iter().filter(|test| !hanging.contains(test)).cloned().collect(),
        };
        let wanted = fixes.iter().map(|(_, fix)| (&fix.target, tests(fix))).filter(|(_, tests)| !tests.is_empty());
        self.judge.record_in(wanted.collect())?;
        for (candidate, fix) in fixes {
            self.show("ranking", candidate.suspect);
            fix.drift = self.judge.drift(&fix.target, &fix.variant, INPUTS)?;
        }
        Ok(())
    }
}

/// That such a line is no longer reached is what a fix is for.
fn handles_failure(file: &SourceFile, line: usize) -> bool {
    let Some(range) = file.line(line) else { return false };
    let text = &file.text()[range.clone()];
    let start = range.end - text.trim_start().len();
    let ends_in_throw = |block: Node| children(block).last().is_some_and(|it| it.is(THROW_STATEMENT));
    let around = file.node_at(&(start..start + 1)).into_iter().flat_map(|node| node.outwards()).collect_vec();
    text.contains("throw ")
        || tokens(text).contains(&"catch")
        || around.iter().any(|node| node.is_any(&[THROW_STATEMENT, CATCH_CLAUSE]))
        || around.into_iter().find(|node| node.is(BLOCK)).is_some_and(ends_in_throw)
}

impl Fix {
    fn demerit(&self) -> (bool, usize, f64, f64) {
        let drift = self.drift.as_ref().map_or(0.0, |drift| {
            (CHANGING_ALL * drift.changed as f64 + BREAKING_ALL * drift.broken as f64) / drift.compared as f64
        });
        let support = FAMILIAR * self.support.familiar + DOCUMENTED * f64::from(self.support.documented);
        (
            self.deletes,
            self.edits.len(),
            self.unlikelihood as f64 + TOKEN * self.size as f64 + drift - support,
            -self.suspicion,
        )
    }
}
