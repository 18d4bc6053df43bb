//! From candidates to plausible fixes, and from the best of those to `all.patch`.

use std::time::Instant;

use super::candidate::Candidate;
use super::findings::Fix;
use super::searching::Search;
use crate::Result;
use crate::evaluate::Tested;
use crate::judge::{Part, Policy, Proposal, Rejection};
use crate::repair::Tests;
use crate::report::finding::Decision;
use crate::units::counted;

/// Among thousands of variants, some would pass a flaky test once or twice.
const REPEATS: usize = 3;
const POLICY: Policy = Policy { whole_suite: true, ..Policy::LENIENT };

impl Search<'_> {
    /// Makes a fault of each set of tests that candidates fix, the largest first. The time is not the search's.
    pub fn settle(&mut self, excused: &Tests) -> Result<()> {
        let (started, is_in_time) = (Instant::now(), self.spent() < 1.0);
        loop {
            let fixing = self.candidates.iter().filter(|candidate| self.is_fix(candidate, excused));
            let Some(tests) = fixing.map(|it| &it.mended & &self.open).max_by_key(Tests::len) else { break };
            let is_rival = |it: &Candidate| self.is_fix(it, excused) && it.mended.is_superset(&tests);
            let (rivals, others) = self.candidates.iter().cloned().partition(is_rival);
            self.candidates = others;
            let ranked = self.rank(rivals)?;
            let is_searched = ranked.first().is_some_and(|(best, _)| is_in_time && self.has_searched_around(best));
            if let Some(fault) = self.contest(ranked, is_searched)? {
                let best = &fault.fixes[0];
                self.run.host.info(&format!(
                    "A plausible fix in {} mends {}.",
                    best.method,
                    counted(best.mended.len(), "test")
                ));
                self.open = &self.open - &tests;
                self.found.add(fault);
                self.found.write(self.run)?;
            }
        }
        self.judge.budget.refund(started.elapsed());
        Ok(())
    }

    /// Joins the best fix of each fault, as far as they pass together.
    pub fn deliver(&mut self) -> Result<()> {
        self.runner.evaluator.rest();
        let faults = self.found.faults.iter().enumerate();
        let parts = faults.flat_map(|(number, fault)| fault.fixes[0].parts().map(move |part| (number, part)));
        let (numbers, parts): (Vec<_>, Vec<_>) = parts.unzip();
        let delivered = self.judge.deliver(&parts, POLICY)?;
        for (position, rejection) in delivered.refused {
            self.found.faults[numbers[position]].left_out = Some(rejection.to_string());
        }
        for fix in self.found.faults.iter_mut().flat_map(|fault| &mut fault.fixes) {
            fix.stale = fix.variant.paths().iter().any(|path| self.judge.workspace.is_stale(path));
            fix.decision = if fix.stale { Decision::Stale } else { Decision::Plausible };
        }
        (self.found.all, self.found.tested) =
            (delivered.judgement.variant, delivered.judgement.tested.unwrap_or_default());
        Ok(())
    }

    /// Says whether a fix passes its last check, and notes the outcome.
    pub fn confirm(&mut self, (candidate, fix): &mut (Candidate, Fix)) -> Result<bool> {
        match self.check(candidate, fix)? {
            Ok(tested) => (fix.decision, fix.tests_passed, fix.tested) = (Decision::Plausible, tested.passed, tested),
            Err(reason) => self.found.reject(fix, &reason),
        }
        Ok(fix.decision == Decision::Plausible)
    }

    fn check(&mut self, candidate: &Candidate, fix: &Fix) -> Result<Result<Tested, Rejection>> {
        self.show("confirming", candidate.suspect);
        if !self.runner.passes_steadily(candidate.suspect, &fix.variant, &candidate.mended, REPEATS)? {
            return Ok(Err(Rejection::FailsTests("the failing tests pass with it only now and then".into())));
        }
        self.runner.evaluator.rest();
        let judgement = self.judge.judge(Proposal { mended: fix.mended.clone(), ..fix.proposal() }, POLICY)?;
        Ok(judgement.rejection().cloned().map_or(Ok(judgement.tested.unwrap_or_default()), Err))
    }
}

impl Fix {
    /// One for each file. None passes the mended tests alone, so they are delivered or refused together.
    fn parts(&self) -> impl Iterator<Item = Part<'_>> {
        let files =
            std::iter::once((&self.source, &self.patch)).chain(self.other_files.iter().map(|it| (&it.0, &it.1)));
        files.map(|(file, patch)| Part { file, patch, mended: &self.mended })
    }
}
