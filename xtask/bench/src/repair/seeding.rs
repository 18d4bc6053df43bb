//! Seeds faults into a healthy project, by statement edits that others can undo.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

use anyhow::{Context, Result};
use gin::edit::{Drawer, Family, Patch, Site, statements_in};
use gin::evaluate::{self, Baseline, Evaluator, Target, Test, TestResult, Workspace};
use gin::source::SourceFile;
use itertools::Itertools;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

const UNDOABLE: &str = "AWARE_CopyStatement,AWARE_SwapStatement,AWARE_MoveStatement";
const STATEMENTS: RangeInclusive<usize> = 8..=30;
const TESTS: RangeInclusive<usize> = 4..=60;
const MOST_STEPS: i64 = 200_000;
const DRAWS: usize = 12;

pub struct Fault {
    /// In the faulty text.
    pub target: Target,
    pub healthy: Arc<SourceFile>,
    pub tests: Vec<Test>,
    pub failing: HashSet<Test>,
}

/// Methods of middling size with quick tests, in a random order.
pub fn hosts(workspace: &Workspace, baseline: &Baseline, rng: &mut ChaCha8Rng) -> Result<Vec<Target>> {
    let mut hosts = Vec::new();
    let tested: HashSet<&str> = baseline.covered().map(|method| &*method.class).collect();
    for (module, path) in workspace.source_paths().into_iter().sorted() {
        let Ok(file) = workspace.source(module, &path) else { continue };
        hosts.extend(workspace.targets_in(module, &file, |it| {
            it.parses && tested.contains(&*it.class) && STATEMENTS.contains(&statements_in(file.body_of(it)).len())
        })?);
    }
    hosts.retain(|target| {
        let tests = baseline.covering(target);
        let steps = || baseline.passing().filter(|it| tests.contains(&it.test)).map(|it| it.steps).sum::<i64>();
        TESTS.contains(&tests.len()) && steps() <= MOST_STEPS
    });
    hosts.shuffle(rng);
    Ok(hosts)
}

/// The first patch of so many edits under which some tests fail, some pass and none hangs.
pub fn seed(
    (workspace, baseline): (&Workspace, &Baseline),
    evaluator: &mut Evaluator,
    host: &Target,
    edits: usize,
    rng: &mut ChaCha8Rng,
) -> Result<Option<Fault>> {
    let test_set = evaluator.test_set(host, &baseline.covering(host))?;
    if test_set.unusable().is_some() {
        return Ok(None);
    }
    let drawer = drawer(workspace, host, UNDOABLE)?;
    let mut draw = || Patch { edits: (0..edits).filter_map(|_| drawer.draw(rng)).collect() }.apply(&host.file);
    let applied = (0..DRAWS).map(|_| draw()).filter(|it| it.effective == vec![true; edits]);
    let variants = applied.map(|it| it.variant).collect_vec();
    for (variant, outcome) in variants.iter().zip(evaluator.evaluate(&test_set, &variants)?) {
        let results = outcome.runs.concat();
        let failing: HashSet<Test> = results.iter().filter(|it| it.failed()).map(|it| it.test.clone()).collect();
        if !failing.is_empty() && results.iter().any(TestResult::passed) && !results.iter().any(TestResult::never_ended)
        {
            let file = SourceFile::decode(host.file.path().to_owned(), variant.changes[0].text().as_bytes(), None)?;
            let method = file.methods().iter().find(|it| it.to_string() == host.to_string()).context("no method")?;
            let target = Target { method: method.clone(), file: Arc::new(file), ..host.clone() };
            return Ok(Some(Fault { target, healthy: host.file.clone(), tests: test_set.tests().to_vec(), failing }));
        }
    }
    Ok(None)
}

pub fn drawer(
    workspace: &Workspace,
    Target { module, file, method, .. }: &Target,
    families: &str,
) -> gin::Result<Drawer> {
    let facts = Some(Arc::new(evaluate::facts(workspace, *module, file)?));
    Ok(Drawer::new(&Site { file: file.clone(), method: method.clone(), facts }, &Family::parse_list(families)?))
}
