//! From candidates to plausible fixes, and from the best of those to `all.patch`.

use std::time::Instant;

use itertools::Itertools;

use super::findings::{Fault, Fix};
use super::searching::{Candidate, Search};
use crate::Result;
use crate::edit::Variant;
use crate::evaluate::{Test, Tested};
use crate::jobs::retest::retest_mending;
use crate::repair::Tests;
use crate::units::counted;

const FIXES_PER_FAULT: usize = 3;
/// Among thousands of variants, some would pass a flaky test once or twice.
const REPEATS: usize = 3;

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
                        (fix.tests_passed, fix.tested) = (tested.passed, tested);
                        fixes.push(fix);
                    }
                    Err(reason) => self.found.reject(&fix, reason),
                }
            }
            if let Some(best) = fixes.first() {
                self.run.host.info(&format!(
                    "A plausible fix in {} mends {}.",
                    best.method,
                    counted(best.mended.len(), "test")
                ));
                self.open = &self.open - &tests;
                let (variants, test_evaluations) = (self.found.variants, self.lab.test_evaluations);
                self.found.add(Fault { fixes, variants, test_evaluations, left_out: None });
                self.found.write(self.run)?;
            }
        }
        self.budget.refund(started.elapsed());
        Ok(())
    }

    /// Joins the best fix of each fault, for as long as they pass together.
    pub fn deliver(&mut self) -> Result<()> {
        let mut kept: Vec<Fix> = Vec::new();
        for position in 0..self.found.faults.len() {
            let fixes = &mut self.found.faults[position].fixes;
            fixes.iter_mut().for_each(|fix| fix.stale = self.workspace.is_stale(&fix.file));
            let Some(best) = fixes.first().filter(|fix| !fix.stale).cloned() else {
                self.found.faults[position].left_out = Some("its file was edited during the run".into());
                continue;
            };
            let all = kept.iter().chain([&best]).collect_vec();
            let mended = all.iter().flat_map(|fix| fix.mended.clone()).unique().collect_vec();
            let together = match Variant::together(all.iter().map(|fix| (&fix.target.file, &fix.patch))) {
                Some(variant) if kept.is_empty() => Ok((variant, best.tested.clone())),
                Some(variant) => self.retest(&variant, &mended)?.map(|tested| (variant, tested)),
                None => Err("it overlaps another".into()),
            };
            match together {
                Ok(passed) => {
                    (self.found.all, self.found.tested) = passed;
                    kept.push(best);
                }
                Err(why) => {
                    self.found.faults[position].left_out = Some(format!("together with the other fixes, {why}"))
                }
            }
        }
        Ok(())
    }

    fn confirm(&mut self, candidate: &Candidate, fix: &Fix) -> Result<Result<Tested, String>> {
        self.show("confirming", candidate.suspect);
        if !self.lab.passes_steadily(candidate.suspect, &candidate.patch, &candidate.mended, REPEATS)? {
            return Ok(Err("the failing tests pass with it only now and then".into()));
        }
        self.retest(&fix.variant, &fix.mended)
    }

    /// What a compile with the project's own options passes, or why that fails.
    fn retest(&mut self, variant: &Variant, mended: &[Test]) -> Result<Result<Tested, String>> {
        match self.workspace.compile_strictly(variant)? {
            Ok(classes) => {
                let (baseline, evaluator) = (&mut self.baseline, &mut self.lab.evaluator);
                let tested =
                    retest_mending(self.workspace, baseline, evaluator, (variant, &classes), mended, self.run.host)?;
                Ok(tested.map_err(|refusal| refusal.to_string()))
            }
            Err(problems) => Ok(Err(format!("it does not compile with the build's options: {}", problems[0]))),
        }
    }
}
