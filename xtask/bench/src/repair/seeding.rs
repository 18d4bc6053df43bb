//! Seeds faults into a healthy project, by statement edits that others can undo.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

use anyhow::{Context, Result};
use gin::edit::{Drawer, Family, Patch, Site, statements_in};
use gin::evaluate::{self, Baseline, Evaluator, Outcome, Target, Test, TestResult, TestSet, Workspace};
use gin::source::SourceFile;
use itertools::Itertools;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

const UNDOABLE: &str = "AWARE_CopyStatement,AWARE_SwapStatement,AWARE_MoveStatement";
const STATEMENTS: RangeInclusive<usize> = 8..=30;
const TESTS: RangeInclusive<usize> = 4..=60;
const MOST_STEPS: i64 = 200_000;
const DRAWS: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Size {
    OneEdit,
    /// Undoing either alone passes none of the failing tests.
    TwoEdits,
}

pub struct Fault {
    /// In the faulty text.
    pub target: Target,
    pub healthy: Arc<SourceFile>,
    pub size: Size,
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

/// A fault under which some tests fail, some pass and none hangs.
pub fn seed(
    (workspace, baseline): (&Workspace, &Baseline),
    evaluator: &mut Evaluator,
    host: &Target,
    size: Size,
    rng: &mut ChaCha8Rng,
) -> Result<Option<Fault>> {
    let test_set = evaluator.test_set(host, &baseline.covering(host))?;
    if test_set.unusable().is_some() {
        return Ok(None);
    }
    let drawer = drawer(workspace, host, UNDOABLE)?;
    let singles = (0..DRAWS).filter_map(|_| drawer.draw(rng)).unique().map(Patch::from).collect_vec();
    let singles = breaking(evaluator, &test_set, singles)?;
    let chosen = match size {
        Size::OneEdit => singles.first().cloned(),
        Size::TwoEdits => {
            let pairs = singles.iter().array_combinations().filter(|[one, other]| !one.1.is_disjoint(&other.1));
            let joined =
                pairs.take(DRAWS).map(|[one, other]| Patch { edits: [&*one.0.edits, &other.0.edits].concat() });
            breaking(evaluator, &test_set, joined.collect())?.into_iter().find(|(patch, failing)| {
                let mut halves = singles.iter().filter(|(half, _)| patch.edits.contains(&half.edits[0]));
                halves.all(|(_, theirs)| theirs.is_superset(failing))
            })
        }
    };
    let Some((patch, failing)) = chosen else { return Ok(None) };
    let text = patch.apply(&host.file).variant.changes[0].text();
    let file = SourceFile::decode(host.file.path().to_owned(), text.as_bytes(), None)?;
    let method = file.methods().iter().find(|it| it.to_string() == host.to_string()).context("no method")?;
    let target = Target { method: method.clone(), file: Arc::new(file), ..host.clone() };
    Ok(Some(Fault { target, healthy: host.file.clone(), size, tests: test_set.tests().to_vec(), failing }))
}

/// Those patches that make a fault, each with the tests that fail.
fn breaking(evaluator: &mut Evaluator, test_set: &TestSet, patches: Vec<Patch>) -> Result<Vec<(Patch, HashSet<Test>)>> {
    let applied = patches.into_iter().map(|patch| (patch.apply(&test_set.target.file), patch));
    let effective = applied.filter(|(applied, _)| !applied.effective.contains(&false));
    let (variants, patches): (Vec<_>, Vec<_>) = effective.map(|(applied, patch)| (applied.variant, patch)).unzip();
    let fault = |(patch, outcome): (Patch, Arc<Outcome>)| {
        let results = outcome.runs.concat();
        let failing: HashSet<Test> = results.iter().filter(|it| it.failed()).map(|it| it.test.clone()).collect();
        let is_mixed = !failing.is_empty() && results.iter().any(TestResult::passed);
        (is_mixed && !results.iter().any(TestResult::never_ended)).then_some((patch, failing))
    };
    Ok(patches.into_iter().zip(evaluator.evaluate(test_set, &variants)?).filter_map(fault).collect())
}

pub fn drawer(
    workspace: &Workspace,
    Target { module, file, method, .. }: &Target,
    families: &str,
) -> gin::Result<Drawer> {
    let facts = Some(Arc::new(evaluate::facts(workspace, *module, file)?));
    Ok(Drawer::new(&Site { file: file.clone(), method: method.clone(), facts }, &Family::parse_list(families)?))
}
