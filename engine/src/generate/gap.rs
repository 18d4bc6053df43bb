//! A test that closes a gap: it passes on the original, and fails on a variant that the project's tests let through.

use std::slice;
use std::time::Duration;

use super::writer::{free_name, limits, task};
use super::{classes, scenario};
use crate::Result;
use crate::evaluate::{Baseline, Evaluator, Target, Workspace};
use crate::generate::{self, Task, vet};
use crate::jvm::Classes;
use crate::run::Run;

const TIME: Duration = Duration::from_secs(4);

/// The simple name of a class and its source, once it has been seen to pass and to fail. `input` tells the two apart.
pub fn test_for_gap(
    run: &Run,
    (workspace, baseline, evaluator): (&Workspace, &Baseline, &mut Evaluator),
    target: &Target,
    (variant, input): (&Classes, &str),
) -> Result<Option<(String, String)>> {
    let Some(class) = classes::holding(workspace, slice::from_ref(target)).pop() else { return Ok(None) };
    evaluator.rest();
    let rival = Some((variant.clone(), input.to_owned()));
    let task = Task { rival, ..task(workspace, &class, scenario::of_tests(baseline, &class)) };
    let Ok(generated) = generate::generate(workspace, 0, &task, limits(run, TIME, usize::MAX, 1))? else {
        return Ok(None);
    };
    if generated.suite.tests.is_empty() {
        return Ok(None);
    }
    let name = free_name(run, workspace, &class, "GapTest");
    let Ok(vetted) = vet(workspace, (class.module, 0), &name, generated.suite.source(&name))? else { return Ok(None) };
    let is_caught = evaluator.run_plainly(variant, &vetted.tests)?.iter().any(|result| result.failed());
    Ok(is_caught.then(|| (name.rsplit('.').next().unwrap_or(&name).to_owned(), vetted.text)))
}
