//! A patch for a regression, where proved rewrites are measured to undo it.

use std::fs;
use std::sync::Arc;

use itertools::Itertools;

use super::findings::Finding;
use super::growth::Count;
use super::measuring::Bench;
use crate::Result;
use crate::edit::{Edit, Patch, Site, Variant, rewrite};
use crate::evaluate::{self, Settings, Target, Test, Workspace, write_classes};
use crate::jvm::{Bytes, Classes};
use crate::profile::{ClassCost, Profiler};
use crate::rules::Refusals;
use crate::source::Method;

/// Of the increase, this much must go.
const UNDONE: f64 = 0.75;

pub struct Remedy {
    pub diff: Vec<u8>,
    /// Each rewrite's name, and why it is safe.
    pub reasons: Vec<(&'static str, &'static str)>,
}

/// The rewrites may lie in the method, or in new methods of its file.
pub fn find(bench: &mut Bench, workspace: &Workspace, finding: &Finding, target: &Target) -> Result<Option<Remedy>> {
    let file = &target.file;
    let is_suspect = |method: &&Method| **method == target.method || bench.changes.added.contains(&*method.to_string());
    let methods = file.methods().iter().filter(is_suspect).filter(|it| rewrite::may_match(file, it)).collect_vec();
    if methods.is_empty() || workspace.is_stale(file.path()) || bench.is_late() {
        return Ok(None);
    }
    let refusals = Refusals::read(&workspace.project.root, None)?;
    let facts = Some(Arc::new(evaluate::facts(workspace, target.module, file)?));
    let rewrites = methods.into_iter().flat_map(|method| {
        let found = rewrite::find(&Site { file: file.clone(), method: method.clone(), facts: facts.clone() });
        found.into_iter().filter(|it| it.proved && refusals.of_kind(method, it.kind).is_none()).collect_vec()
    });
    let rewrites = rewrites.collect_vec();
    let applied = Patch { edits: rewrites.iter().cloned().map(Edit::Rewrite).collect() }.apply(file);
    let effective = rewrites.iter().zip(&applied.effective).filter(|(_, is_effective)| **is_effective);
    let reasons = effective.map(|(rewrite, _)| (rewrite.kind, rewrite.why)).unique().collect_vec();
    let undoes = !reasons.is_empty() && undoes(bench, workspace, finding, target, &applied.variant)?;
    Ok(undoes.then(|| Remedy { diff: applied.variant.unified_diff(), reasons }))
}

/// Runs the class of tests that shows the increase best, with and without the patch. All that passed must still pass.
fn undoes(
    bench: &mut Bench,
    workspace: &Workspace,
    finding: &Finding,
    target: &Target,
    patch: &Variant,
) -> Result<bool> {
    let counts = finding.exceeded();
    let (Some(&first), Ok(classes)) = (counts.first(), workspace.compile_strictly(patch)?) else { return Ok(false) };
    let cases = &bench.evidence.cases;
    let increase = |tests: &[&Test], count| -> f64 {
        tests.iter().map(|&test| cases[test].mean(&finding.method, count).increase).sum()
    };
    let confirming = cases.keys().filter(|&test| {
        !test.method.is_empty() && cases[test].confirms(&finding.method, first) && increase(&[test], first) > 0.0
    });
    let by_class = confirming.into_group_map_by(|test| (test.module, &test.class)).into_values();
    let Some(tests) = by_class.max_by(|one, other| increase(one, first).total_cmp(&increase(other, first))) else {
        return Ok(false);
    };
    let class = [bench.class_for(&tests)];
    let warm = |profiler: &mut Profiler| -> Result<Option<ClassCost>> {
        profiler.measure(&class, None, bench.run.host)?;
        Ok(profiler.measure(&class, None, bench.run.host)?.pop())
    };
    let Some(unpatched) = warm(&mut bench.head)? else { return Ok(false) };
    bench.head.restart();
    let settings = Settings { workers: 1, ..super::settings(bench.run) };
    let patched = with_classes(workspace, target.module, &classes, || warm(&mut Profiler::new(workspace, &settings)?))?;
    let Some(patched) = patched.filter(|it| it.tests.len() == unpatched.tests.len()) else { return Ok(false) };
    let cost = |class: &ClassCost, count: Count| -> f64 {
        class.tests.iter().filter(|it| tests.contains(&&it.test)).map(|it| count.of(&it.stacks.total())).sum()
    };
    Ok(counts.iter().all(|&count| cost(&unpatched, count) - cost(&patched, count) >= UNDONE * increase(&tests, count)))
}

/// Puts classes in the run's snapshot for the time of `work`.
fn with_classes<T>(
    workspace: &Workspace,
    module: usize,
    classes: &Classes,
    work: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let folder = workspace.main_classes(module);
    let mut originals = Classes::new();
    for name in classes.keys() {
        let file = folder.join(name.replace('.', "/") + ".class");
        originals.extend(fs::read(&file).ok().map(|bytes| (name.clone(), Bytes(bytes.into()))));
        // It may be a link to the user's.
        let _ = fs::remove_file(file);
    }
    write_classes(classes, &folder)?;
    let result = work();
    write_classes(&originals, &folder)?;
    result
}
