//! A test for each answer to the question that two rival versions raise.

use std::time::Duration;

use itertools::Itertools;

use super::source::{Style, Suite};
use crate::Result;
use crate::behaviour::Question;
use crate::edit::Variant;
use crate::evaluate::TestResult;
use crate::judge::Judge;

/// The calls are quick, and a version may differ by never ending.
const PATIENCE: Duration = Duration::from_secs(10);
const PURPOSE: &str = "This test holds one of two answers. Keep it only if that answer is the right one.";

/// Gives the source of each of two classes, once it has been seen to pass on its own version and to fail on the other.
pub fn tests_for_answers(
    judge: &mut Judge,
    module: usize,
    question: &Question,
    classes: [&str; 2],
    versions: [&Variant; 2],
) -> Result<[Option<String>; 2]> {
    let (workspace, mut written) = (judge.workspace, Vec::new());
    judge.rest();
    for (side, class) in classes.into_iter().enumerate() {
        let Some(body) = &question.answers[side].test else { continue };
        let source = Suite::of_body(Style::of(workspace, module), "testAnswer", body).source_for(class, PURPOSE);
        if let Ok(compiled) = workspace.compile_test(module, class, &source, false)? {
            let tests = workspace.add_test(module, 0, class, &compiled)?.into_iter().map(|it| it.test).collect_vec();
            written.push((side, source, tests));
        }
    }
    let mut sources = [None, None];
    let (Ok(one), Ok(other)) = (workspace.compile(versions[0])?, workspace.compile(versions[1])?) else {
        return Ok(sources);
    };
    for (side, source, tests) in written {
        let mut run = |side: usize| judge.evaluator.run_plainly([&one, &other][side], &tests, PATIENCE);
        if run(side)?.iter().all(TestResult::passed) && run(1 - side)?.iter().any(TestResult::failed) {
            sources[side] = Some(source);
        }
    }
    Ok(sources)
}
