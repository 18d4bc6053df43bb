//! A test that closes a gap: it passes on the original, and fails on a variant that the project's tests let through.

use std::slice;
use std::time::Duration;

use super::source::{Style, Suite};
use super::writer::{free_name, limits, task};
use super::{Generated, NoTests, Task, classes, generate, scenario, skip, vet};
use crate::Result;
use crate::behaviour::{Behaviour, Boundary};
use crate::evaluate::{Baseline, Evaluator, PATIENCE, Target, Workspace, top_level};
use crate::judge::{Judge, Judgement};
use crate::jvm::Classes;
use crate::run::Run;

const TIME: Duration = Duration::from_secs(4);

/// Gives the simple name of a class and its source, once it has been seen to pass and to fail. `input` tells the two
/// apart.
pub fn test_for_gap(
    run: &Run,
    (workspace, baseline, evaluator): (&Workspace, &Baseline, &mut Evaluator),
    target: &Target,
    (variant, input): (&Classes, &str),
) -> Result<Option<(String, String)>> {
    let Some(class) = classes::holding(workspace, slice::from_ref(target)).pop() else { return Ok(None) };
    evaluator.rest();
    let task = Task {
        variant: Some((variant.clone(), input.to_owned())),
        ..task(workspace, &class, scenario::of_tests(baseline, &class))
    };
    let name = free_name(run, workspace, &class, "GapTest");
    let suite = generate(workspace, 0, &task, limits(run, TIME, usize::MAX, 1)).map(|it: Generated| it.suite);
    catching((workspace, evaluator), class.module, &name, suite, variant)
}

/// Like [`test_for_gap`], for the calls with which the judge has told two versions apart at their boundary.
pub fn test_for_difference(judge: &mut Judge, judgement: &Judgement) -> Result<Option<(String, String)>> {
    let Some((Boundary { behaviour: Behaviour::Differs(difference), module, .. }, changes)) = &judgement.boundary
    else {
        return Ok(None);
    };
    let (Some(body), Some(class)) = (&difference.test, changes.before.keys().next()) else { return Ok(None) };
    let names = (1..).map(|number| format!("{}Change{number}Test", top_level(class)));
    let name =
        names.into_iter().find(|it| !judge.workspace.has_test_class(*module, it)).expect("numbers do not run out");
    let suite = Suite::of_body(Style::of(judge.workspace, *module), "testBehavesAsBefore", body);
    catching((judge.workspace, &mut judge.evaluator), *module, &name, Ok(suite), &changes.after)
}

fn catching(
    (workspace, evaluator): (&Workspace, &mut Evaluator),
    module: usize,
    name: &str,
    suite: Result<Suite, NoTests>,
    variant: &Classes,
) -> Result<Option<(String, String)>> {
    let vetted = suite.and_then(|suite| {
        if suite.tests.is_empty() {
            return skip("no test tells the versions apart");
        }
        vet(workspace, (module, 0), name, suite.source(name))
    });
    let vetted = match vetted {
        Ok(vetted) => vetted,
        Err(NoTests::Skipped(_)) => return Ok(None),
        Err(NoTests::Failed(error)) => return Err(error),
    };
    let is_caught = evaluator.run_plainly(variant, &vetted.tests, PATIENCE)?.iter().any(|result| result.failed());
    Ok(is_caught.then(|| (name.rsplit('.').next().unwrap_or(name).to_owned(), vetted.text)))
}
