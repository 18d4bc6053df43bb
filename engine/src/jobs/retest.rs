//! A variant on every test that the build runs, before it is delivered or passed.

use super::differences::differences;
use crate::edit::{FileChange, Variant};
use crate::evaluate::{Baseline, Delivery, Evaluator, Refusal, Test, Tested, Workspace};
use crate::jvm::Classes;
use crate::{Host, Result};

/// What the variant passed, or why it is not passed.
pub fn retest(
    workspace: &Workspace,
    baseline: &mut Baseline,
    evaluator: &mut Evaluator,
    compiled: (&Variant, &Classes),
    host: &dyn Host,
) -> Result<Result<Tested, String>> {
    Ok(retest_mending(workspace, baseline, evaluator, compiled, &[], host)?.map_err(|refusal| refusal.to_string()))
}

/// Like [`retest`], where some tests that fail on the original must pass too.
pub fn retest_mending(
    workspace: &Workspace,
    baseline: &mut Baseline,
    evaluator: &mut Evaluator,
    (variant, classes): (&Variant, &Classes),
    mended: &[Test],
    host: &dyn Host,
) -> Result<Result<Tested, Refusal>> {
    evaluator.rest();
    let originals = &originals(workspace, variant)?;
    // Other classes were compiled against the old declarations, and hold copies of the old constants.
    let declarations = differences(workspace, originals, classes)?.declarations.into_iter();
    let doubts = declarations.map(|change| format!("{change}, against which other classes were compiled")).collect();
    Delivery { variant, classes, originals, mended, doubts }.check(workspace, baseline, evaluator.settings(), host)
}

/// The classes of a variant's files as they were, from the same compiler.
pub fn originals(workspace: &Workspace, variant: &Variant) -> Result<Classes> {
    let unchanged = variant.changes.iter().map(|change| FileChange { file: change.file.clone(), splices: Vec::new() });
    Ok(workspace.compile(&Variant { changes: unchanged.collect() })?.unwrap_or_default())
}
