//! The one delivery: patches that were accepted alone must also hold together, on every test that the build runs.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;

use super::{Changes, Judge, Judgement, MethodEvidence, Policy, Proof, Proposal, Rejection, Speed, sift};
use crate::Result;
use crate::edit::{Patch, Variant};
use crate::evaluate::Test;
use crate::source::SourceFile;
use crate::units::counted;

/// A patch that was accepted alone.
#[derive(Clone, Copy)]
pub struct Part<'p> {
    pub file: &'p Arc<SourceFile>,
    pub patch: &'p Patch,
    pub mended: &'p [Test],
}

#[derive(Default)]
pub struct Delivered {
    /// That of all the parts that are kept. Its variant is the very text that was tested.
    pub judgement: Judgement,
    /// The positions of the other parts, each with its reason.
    pub refused: Vec<(usize, Rejection)>,
}

impl Judge<'_> {
    /// Halves the parts until each fault has its cause. `policy` is the one under which each was accepted.
    pub fn deliver(&mut self, parts: &[Part], policy: Policy) -> Result<Delivered> {
        let (mut kept, mut refused, mut judgement) = ((0..parts.len()).collect_vec(), Vec::new(), None);
        loop {
            // The tests take long, so this is asked again after them. What remains then needs new tests.
            let stale = kept.extract_if(.., |it| self.workspace.is_stale(parts[*it].file.path())).collect_vec();
            if let Some(judgement) = judgement.filter(|_| stale.is_empty()) {
                return Ok(Delivered { judgement, refused });
            }
            refused.extend(stale.into_iter().map(|position| (position, Rejection::Stale)));
            let sifted = sift(&kept, |positions| {
                let together = self.judge_together(positions.iter().map(|&it| parts[it]).collect(), policy)?;
                let Some(rejection) = together.rejection() else { return Ok(Ok(together)) };
                self.session
                    .host
                    .info(&format!("Not delivered: {}, since {rejection}.", counted(positions.len(), "patch")));
                Ok(Err(rejection.clone()))
            })?;
            refused.extend(sifted.refused);
            (kept, judgement) = (sifted.kept, Some(sifted.proof.unwrap_or_default()));
        }
    }

    fn judge_together(&mut self, mut parts: Vec<Part>, policy: Policy) -> Result<Judgement> {
        self.show("testing the patches together", None);
        let Some(variant) = together(&parts) else { return Ok(Rejection::Overlaps.into()) };
        parts.sort_by_key(|part| Reverse(Proof::of(part.patch)));
        if policy.same_behaviour
            && let Some(rejection) = self.compare_in_steps(&parts, policy)?
        {
            return Ok(rejection.into());
        }
        let mended = parts.iter().flat_map(|part| part.mended).unique().cloned().collect();
        let Policy { same_behaviour, merges_copies, .. } = policy;
        let benchmarks = policy.benchmarks && parts.len() > 1;
        let policy =
            Policy { whole_suite: true, same_behaviour, merges_copies, benchmarks, workload: true, ..Policy::LENIENT };
        self.judge(Proposal { changes: variant.into(), proof: Proof::Compared, mended }, policy)
    }

    /// Two edits may each be harmless only because the other's code is still there. So each part is compared once more
    /// on top of those before it, and the chain of these steps leads from the original to all of them.
    fn compare_in_steps(&mut self, parts: &[Part], policy: Policy) -> Result<Option<Rejection>> {
        let end_of = |proof| parts.partition_point(|part| Proof::of(part.patch) >= proof);
        // Most unproved rewrites need a comparison at the boundary, and one can serve them all.
        let unproved = end_of(Proof::Rewrites)..end_of(Proof::UnprovedRewrites);
        let mut is_one_step = unproved.len() > 1;
        if is_one_step {
            match self.take_steps(parts, [unproved.clone()], policy)? {
                Some(Rejection::Unchecked(_)) => is_one_step = false,
                Some(rejection) => return Ok(Some(rejection)),
                None => {}
            }
        }
        let singles = (1..parts.len()).filter(|it| !is_one_step || !unproved.contains(it));
        self.take_steps(parts, singles.map(|position| position..position + 1), policy)
    }

    /// Each step adds a range of the parts to those before it.
    fn take_steps(
        &mut self,
        parts: &[Part],
        steps: impl IntoIterator<Item = Range<usize>>,
        policy: Policy,
    ) -> Result<Option<Rejection>> {
        let policy = Policy { is_budgeted: false, speed: Speed::Ignored, ..policy };
        let step = |added: Range<usize>| self.compare_in_company(&parts[added.clone()], &parts[..added.start], policy);
        let mut steps: Vec<_> = steps.into_iter().map(step).try_collect()?;
        self.compare_at_boundaries(steps.iter_mut().map(|(step, changes)| (step, &*changes)), policy)?;
        Ok(steps.iter().find_map(|(step, _)| step.rejection()).cloned())
    }

    /// The `added` parts all have the same proof.
    fn compare_in_company(&mut self, added: &[Part], earlier: &[Part], policy: Policy) -> Result<(Judgement, Changes)> {
        let proof = Proof::of(added[0].patch);
        let is_proved = proof == Proof::Rewrites;
        // The preconditions of a rewrite rest on the text of its own file, and on declarations that no part changes.
        let is_near = |part: &Part| !is_proved || part.file.path() == added[0].file.path();
        let company = earlier.iter().copied().filter(is_near).collect_vec();
        if company.len() + added.len() == 1 {
            return Ok(Default::default());
        }
        let (Some(before), Some(after), Some(own)) =
            (together(&company), together(&[&company, added].concat()), together(added))
        else {
            return Ok((Rejection::Overlaps.into(), Changes::default()));
        };
        let before = added.iter().fold(before, |all, part| all.including(part.file));
        let changes = match Changes::between(self.workspace, &before, &after, &own, is_proved)? {
            Ok(changes) => changes,
            Err(rejection) => return Ok((rejection.into(), Changes::default())),
        };
        let mut step = Judgement { variant: own, ..Judgement::default() };
        step.methods = changes.methods.iter().map(MethodEvidence::of).collect();
        self.compare(&mut step, &changes, proof, policy)?;
        Ok((step, changes))
    }
}

fn together(parts: &[Part]) -> Option<Variant> {
    Variant::together(parts.iter().map(|part| (part.file, part.patch)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::edit::Edit;
    use crate::evaluate::Scope;
    use crate::options::{Job, Options};
    use crate::session::Session;
    use crate::testing::{Fixture, TestHost};

    const FEES: &str = "package p;
public class Fees {
    public static int late(int days) {
        days = Math.max(days, 0);
        return twice(days);
    }
    private static int twice(int days) {
        days = Math.max(days, 0);
        return 2 * days;
    }
    public static int tax(int price) { return padded(price) & 0xFF; }
    private static int padded(int price) {
        price += 0x100;
        return price;
    }
}";

    #[test]
    fn of_two_patches_that_are_each_harmless_alone_only_one_is_delivered() {
        let test =
            "package p; public class FeesTest { @org.junit.Test public void fees() { Fees.tax(Fees.late(3)); } }";
        let fixture = Fixture::new(&[("src/main/java/p/Fees.java", FEES), ("src/test/java/p/FeesTest.java", test)]);
        let (file, host) = (&fixture.target("p.Fees.late(int)").file, TestHost::default());
        let options = Options::parse(Job::Improve, &Default::default(), fixture.folder.path()).unwrap();
        let session = Session::new(fixture.workspace, &options, &host).unwrap();
        let mut judge = Judge::new(&session, session.baseline(Scope::default()).unwrap(), None);

        // Only the boundary shows that the last is harmless, since a direct call of `padded` differs.
        let patches = [4, 8, 13].map(|line| Patch { edits: vec![Edit::DeleteLine(line)] });
        let parts = patches.each_ref().map(|patch| Part { file, patch, mended: &[] });
        let refused = judge.deliver(&parts, Policy { same_behaviour: true, ..Policy::LENIENT }).unwrap().refused;
        assert!(matches!(refused[..], [(1, Rejection::Differs(_))]), "{refused:?}");
    }
}
