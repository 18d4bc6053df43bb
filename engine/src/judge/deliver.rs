//! The one delivery: patches that were accepted alone must also hold together, on every test that the build runs.

use std::cmp::Reverse;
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
        let rejected = |rejection| Judgement { rejections: vec![rejection], ..Judgement::default() };
        let Some(variant) = together(&parts) else { return Ok(rejected(Rejection::Overlaps)) };
        parts.sort_by_key(|part| Reverse(Proof::of(part.patch)));
        if policy.same_behaviour
            && let Some(rejection) = self.compare_in_steps(&parts, policy)?
        {
            return Ok(rejected(rejection));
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
            match self.compare_in_company(&parts[unproved.clone()], &parts[..unproved.start], policy)? {
                Some(Rejection::Unchecked(_)) => is_one_step = false,
                Some(rejection) => return Ok(Some(rejection)),
                None => {}
            }
        }
        for position in (1..parts.len()).filter(|it| !is_one_step || !unproved.contains(it)) {
            if let Some(rejection) = self.compare_in_company(&parts[position..=position], &parts[..position], policy)? {
                return Ok(Some(rejection));
            }
        }
        Ok(None)
    }

    /// The `added` parts all have the same proof.
    fn compare_in_company(&mut self, added: &[Part], earlier: &[Part], policy: Policy) -> Result<Option<Rejection>> {
        let proof = Proof::of(added[0].patch);
        let is_proved = proof == Proof::Rewrites;
        // The preconditions of a rewrite rest on the text of its own file, and on declarations that no part changes.
        let is_near = |part: &Part| !is_proved || part.file.path() == added[0].file.path();
        let company = earlier.iter().copied().filter(is_near).collect_vec();
        if company.len() + added.len() == 1 {
            return Ok(None);
        }
        let (Some(before), Some(after), Some(own)) =
            (together(&company), together(&[&company, added].concat()), together(added))
        else {
            return Ok(Some(Rejection::Overlaps));
        };
        let before = added.iter().fold(before, |all, part| all.including(part.file));
        let changes = match Changes::between(self.workspace, &before, &after, &own, is_proved)? {
            Ok(changes) => changes,
            Err(rejection) => return Ok(Some(rejection)),
        };
        let mut step = Judgement { variant: own, ..Judgement::default() };
        step.methods = changes.methods.iter().map(MethodEvidence::of).collect();
        self.compare(&mut step, &changes, proof, Policy { is_budgeted: false, speed: Speed::Ignored, ..policy })?;
        Ok(step.rejection().cloned())
    }
}

fn together(parts: &[Part]) -> Option<Variant> {
    Variant::together(parts.iter().map(|part| (part.file, part.patch)))
}
