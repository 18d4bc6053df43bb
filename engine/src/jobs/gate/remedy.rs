//! A patch for a regression, where proved rewrites are measured to undo it.

use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;

use super::findings::CostFinding;
use super::growth::Count;
use super::measuring::Comparison;
use crate::edit::{Edit, Patch, Site, Variant, rewrite};
use crate::evaluate::{self, ChangeSet, Scope, Settings, Target, Test, Workspace};
use crate::judge::{Judge, Policy, Proof, Proposal};
use crate::profile::{ClassCost, Profiler};
use crate::rules::Refusals;
use crate::session::Session;
use crate::source::Method;
use crate::{Error, Result};

/// Of the increase, this much must go.
const UNDONE: f64 = 0.75;

pub struct Remedy {
    pub diff: Vec<u8>,
    /// Each rewrite's name, and why it is safe.
    pub reasons: Vec<(&'static str, &'static str)>,
}

/// The rewrites may lie in the method, or in new methods of its file.
pub fn find(
    comparison: &mut Comparison,
    workspace: &Workspace,
    finding: &CostFinding,
    target: &Target,
) -> Result<Option<Remedy>> {
    let file = &target.file;
    let is_suspect =
        |method: &&Method| **method == target.method || comparison.changes.added.contains(&*method.to_string());
    let methods = file.methods().iter().filter(is_suspect).filter(|it| rewrite::may_match(file, it)).collect_vec();
    if methods.is_empty() || workspace.is_stale(file.path()) || comparison.is_late() {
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
    let undoes = !reasons.is_empty() && undoes(comparison, workspace, finding, &applied.variant)?;
    Ok(undoes.then(|| Remedy { diff: applied.variant.unified_diff(), reasons }))
}

/// Runs the class of tests that shows the increase best, with and without the patch. All that passed must still pass.
fn undoes(comparison: &mut Comparison, workspace: &Workspace, finding: &CostFinding, patch: &Variant) -> Result<bool> {
    let counts = finding.exceeded();
    let Some(&first) = counts.first() else { return Ok(false) };
    let cases = &comparison.evidence.cases;
    let increase = |tests: &[&Test], count| -> f64 {
        tests.iter().map(|&test| cases[test].mean(&finding.method, count).increase).sum()
    };
    let confirming = cases.keys().filter(|test| !comparison.evidence.reaches_outside(test)).filter(|&test| {
        !test.method.is_empty() && cases[test].confirms(&finding.method, first) && increase(&[test], first) > 0.0
    });
    let by_class = confirming.into_group_map_by(|test| (test.module, &test.class)).into_values();
    let Some(tests) = by_class.max_by(|one, other| increase(one, first).total_cmp(&increase(other, first))) else {
        return Ok(false);
    };
    let class = [comparison.class_for(&tests)];
    let warm = |profiler: &mut Profiler| -> Result<Option<ClassCost>> {
        profiler.measure(&class, None, comparison.run.host)?;
        Ok(profiler.measure(&class, None, comparison.run.host)?.pop())
    };
    let Some(unpatched) = warm(&mut comparison.head)? else { return Ok(false) };
    comparison.head.restart();
    let Ok(session) = workspace.revised(&ChangeSet::default())? else { return Ok(false) };
    let session = &Session::new(session, &comparison.run.options, comparison.run.host)?;
    let named = tests.iter().map(|test| (test.class.clone(), test.method.clone())).collect();
    let baseline = match session.baseline(Scope { named: Some(named), ..Scope::default() }) {
        // The gate may run tests that no patch may.
        Err(Error::Input(_)) => return Ok(false),
        baseline => baseline?,
    };
    let proposal = Proposal { changes: patch.clone().into(), proof: Proof::Rewrites, ..Proposal::default() };
    let policy = Policy { quick_tests: Some(Duration::MAX), same_behaviour: true, ..Policy::LENIENT };
    let is_sound = Judge::new(session, baseline, None).judge(proposal.clone(), policy)?.rejection().is_none();
    let Some(mended) = session.beside(&proposal.changes)?.ok().filter(|_| is_sound) else { return Ok(false) };
    let patched = warm(&mut Profiler::new(
        &mended.workspace,
        &Settings { workers: 1, allow_external: false, allow_database: false, ..super::settings(comparison.run) },
    )?)?;
    let Some(patched) = patched.filter(|it| it.tests.len() == unpatched.tests.len()) else { return Ok(false) };
    let cost = |class: &ClassCost, count: Count| -> f64 {
        class.tests.iter().filter(|it| tests.contains(&&it.test)).map(|it| count.of(&it.stacks.total())).sum()
    };
    Ok(counts.iter().all(|&count| cost(&unpatched, count) - cost(&patched, count) >= UNDONE * increase(&tests, count)))
}
