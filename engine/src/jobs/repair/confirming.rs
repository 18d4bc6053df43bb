//! From candidates to plausible fixes, and from the best of those to `all.patch`.

use std::time::Instant;

use itertools::Itertools;

use super::findings::{Fault, Fix};
use super::searching::{Candidate, Search};
use crate::Result;
use crate::evaluate::Tested;
use crate::judge::{Part, Policy, Proposal, Rejection};
use crate::repair::Tests;
use crate::report::finding::Decision;
use crate::units::counted;

const FIXES_PER_FAULT: usize = 3;
/// Among thousands of variants, some would pass a flaky test once or twice.
const REPEATS: usize = 3;
const POLICY: Policy = Policy { whole_suite: true, ..Policy::LENIENT };

impl Search<'_> {
    /// Makes a fault of each set of tests that candidates fix, the largest first. The time is not the search's.
    pub fn settle(&mut self, excused: &Tests) -> Result<()> {
        let started = Instant::now();
        loop {
            let fixing = self.candidates.iter().filter(|candidate| self.is_fix(candidate, excused));
            let Some(tests) = fixing.map(|it| &it.mended & &self.open).max_by_key(Tests::len) else { break };
            let is_rival = |it: &Candidate| self.is_fix(it, excused) && it.mended.is_superset(&tests);
            let (rivals, others) = self.candidates.iter().cloned().partition(is_rival);
            self.candidates = others;
            let mut fixes = Vec::new();
            for (candidate, mut fix) in self.rank(rivals)? {
                if fixes.len() == FIXES_PER_FAULT {
                    break;
                }
                match self.confirm(&candidate, &fix)? {
                    Ok(tested) => {
                        (fix.decision, fix.tests_passed, fix.tested) = (Decision::Plausible, tested.passed, tested);
                        fixes.push(fix);
                    }
                    Err(reason) => self.found.reject(&fix, &reason),
                }
            }
            if let Some(best) = fixes.first() {
                self.run.host.info(&format!(
                    "A plausible fix in {} mends {}.",
                    best.method,
                    counted(best.mended.len(), "test")
                ));
                self.open = &self.open - &tests;
                let (variants, test_evaluations) = (self.found.variants, self.runner.test_evaluations);
                self.found.add(Fault { fixes, variants, test_evaluations, left_out: None });
                self.found.write(self.run)?;
            }
        }
        self.judge.budget.refund(started.elapsed());
        Ok(())
    }

    /// Joins the best fix of each fault, as far as they pass together.
    pub fn deliver(&mut self) -> Result<()> {
        self.runner.evaluator.rest();
        let best = self.found.faults.iter().map(|fault| &fault.fixes[0]);
        let parts = best.map(|fix| Part { mended: &fix.mended, ..fix.part() }).collect_vec();
        let delivered = self.judge.deliver(&parts, POLICY)?;
        for (position, rejection) in delivered.refused {
            self.found.faults[position].left_out = Some(rejection.to_string());
        }
        for fix in self.found.faults.iter_mut().flat_map(|fault| &mut fault.fixes) {
            fix.stale = self.judge.workspace.is_stale(&fix.file);
            fix.decision = if fix.stale { Decision::Stale } else { Decision::Plausible };
        }
        (self.found.all, self.found.tested) =
            (delivered.judgement.variant, delivered.judgement.tested.unwrap_or_default());
        Ok(())
    }

    fn confirm(&mut self, candidate: &Candidate, fix: &Fix) -> Result<Result<Tested, Rejection>> {
        self.show("confirming", candidate.suspect);
        if !self.runner.passes_steadily(candidate.suspect, &candidate.patch, &candidate.mended, REPEATS)? {
            return Ok(Err(Rejection::FailsTests("the failing tests pass with it only now and then".into())));
        }
        self.runner.evaluator.rest();
        let judgement = self.judge.judge(Proposal { mended: fix.mended.clone(), ..fix.proposal() }, POLICY)?;
        Ok(judgement.rejection().cloned().map_or(Ok(judgement.tested.unwrap_or_default()), Err))
    }
}
