//! Runs the project's tests on a change: a few, the likeliest to fail, or all.

use std::time::Duration;

use itertools::Itertools;

use super::{Changes, Judge, MethodEvidence, Proposal, Rejection};
use crate::Result;
use crate::behaviour::Behaviour;
use crate::edit::Variant;
use crate::evaluate::{Delivery, Evaluator, Refusal, Target, TestResult, Tested};

/// The changed methods share this time for their quickest tests.
const LIKELIEST_TESTS: Duration = Duration::from_millis(500);
/// In a new JVM each test costs far more than it did in the baseline.
const MOST_LIKELIEST: usize = 80;
/// A quick test hangs once it has taken this long, and so many times what it took on the original.
const LEAST_PATIENCE: Duration = Duration::from_secs(5);
const PATIENCE_MULTIPLE: u32 = 10;

impl Judge<'_> {
    pub(super) fn test_quickly(
        &mut self,
        method: &mut MethodEvidence,
        target: &Target,
        variant: &Variant,
        time: Duration,
    ) -> Result<()> {
        let test_set = self.test_set(target, time)?;
        method.tested = self.describe(&test_set);
        if let Some(why) = test_set.unusable() {
            method.behaves(Behaviour::Unchecked { why: why.into() });
            return Ok(());
        }
        let outcome = self.evaluator.evaluate(&test_set, std::slice::from_ref(variant))?.remove(0);
        let failure = outcome.runs.iter().flatten().find(|result| !result.passed());
        let why = failure.map(fails_with_it);
        method.rejection =
            (!outcome.passed()).then(|| Rejection::FailsTests(why.unwrap_or("its tests cannot run on it".into())));
        Ok(())
    }

    /// It runs even where no code changes, since tests may read sources, line numbers or private members.
    pub(super) fn test_wholly(
        &mut self,
        proposal: &Proposal,
        changes: &Changes,
        is_refused: bool,
    ) -> Result<Result<Tested, Rejection>> {
        let (variant, diff) = (&proposal.changes.variant, proposal.changes.variant.unified_diff());
        if let Some(tested) = self.passed.get(&diff) {
            return Ok(Ok(tested.clone()));
        }
        self.show("testing", None);
        self.rest();
        // Other classes were compiled against the old declarations, and hold copies of the old constants.
        let doubts = changes.declarations.iter().map(|it| format!("{it}, against which other classes were compiled"));
        let (classes, originals, mended) = (&changes.after, &changes.before, &proposal.mended);
        let delivery = Delivery {
            variant,
            classes,
            originals,
            mended,
            doubts: doubts.collect(),
            revision: self.revision,
            is_refused,
        };
        Ok(match delivery.check(self.workspace, &mut self.baseline, &self.session.settings, self.session.host)? {
            Ok(tested) if tested.passed == 0 => Err(Rejection::Unchecked("no test ran on it".into())),
            Ok(tested) if is_refused => Ok(tested),
            Ok(tested) => Ok(self.passed.entry(diff).or_insert(tested).clone()),
            Err(Refusal::Fails(why)) => Err(Rejection::FailsTests(why)),
            Err(Refusal::Unchecked(why)) => Err(Rejection::Unchecked(why)),
        })
    }

    /// A failure counts only if the original passes that test in the same company.
    pub(super) fn test_likeliest(&mut self, changes: &Changes) -> Result<Option<Rejection>> {
        let time = LIKELIEST_TESTS / changes.methods.len().max(1) as u32;
        let each = MOST_LIKELIEST.div_ceil(changes.methods.len().max(1));
        let likeliest = |target| self.baseline.covering_within(target, time).into_iter().take(each);
        let tests = changes.methods.iter().flat_map(likeliest).unique();
        let tests = tests.filter(|test| self.revision.is_none_or(|it| !it.rewrites(&test.class))).collect_vec();
        let slowest = changes.methods.iter().map(|target| self.baseline.quickest_covering(target)).max();
        let patience = LEAST_PATIENCE + PATIENCE_MULTIPLE * slowest.unwrap_or_default().max(time);
        self.show("running the likeliest tests", None);

        let head = self.revision.map_or(self.workspace, |revision| &revision.head);
        let after =
            Evaluator::new(head, self.session.settings.clone()).run_plainly(&changes.after, &tests, patience)?;
        let Some(failure) = after.into_iter().find(TestResult::failed) else { return Ok(None) };
        let before = self.evaluator.run_plainly(&changes.before, &tests, patience)?;
        let is_new = before.iter().any(|result| result.test == failure.test && result.passed());
        Ok(is_new.then(|| Rejection::FailsTests(fails_with_it(&failure))))
    }
}

fn fails_with_it(failure: &TestResult) -> String {
    format!("{} fails with it ({})", failure.test, failure.cause())
}
