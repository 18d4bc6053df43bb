//! The `analyse` job: someone else's patch gets the verdict that ours get.

mod read;

use crate::evaluate::{Baseline, Scope};
use crate::judge::{Changes, Judge, Policy, Proposal, Speed};
use crate::propose::proof_of;
use crate::report::judgement::Analysis;
use crate::run::{Finished, Run};
use crate::{Error, Result};

pub fn run(run: &Run) -> Result<Finished> {
    let path = run.options.patch.as_deref().ok_or_else(|| {
        Error::Input(
            "analyse needs a patch. Set `patch` to a file that holds a unified diff or Gin's patch text.".into(),
        )
    })?;
    let bytes = read::bytes(path)?;
    let session = &run.session()?;
    session.workspace.require_tests()?;
    let variant = read::variant(&session.workspace, path, &bytes)?;
    let proof = proof_of(&session.workspace, &variant)?;

    let baseline = match Changes::of(&session.workspace, &variant, true)? {
        Ok(changes) => session.baseline(Scope { reaching: changes.methods, ..Scope::default() })?,
        // No test is needed to refuse it.
        Err(_) => Baseline::default(),
    };
    let mut judge = Judge::new(session, baseline, None);
    let policy = Policy { whole_suite: true, same_behaviour: true, speed: Speed::NoLoss, ..Policy::LENIENT };
    let judgement = judge.judge(Proposal { changes: variant.into(), proof, mended: Vec::new() }, policy)?;
    Analysis::of(&judgement, judge.baseline.set_aside()).write(run)
}
