//! Both sides of a change. The build has compiled the working tree, and the other side is made of that.

use std::collections::HashSet;

use super::change::Change;
use super::kind::Kind;
use crate::edit::{FileChange, Files, Variant};
use crate::evaluate::{ChangeSet, Diagnostic, Revision, Scope, Target, Workspace, test_classes, top_level};
use crate::judge::{Changes, Judgement, Rejection};
use crate::session::Session;
use crate::{Error, Progress, Result};

pub struct Sides<'a> {
    pub base: Session<'a>,
    pub revision: Revision,
    /// From the base to the head. It includes the unedited sources that compile to other classes there.
    pub variant: Variant,
    pub methods: Vec<Target>,
}

impl<'a> Sides<'a> {
    /// Where a side does not compile, the result is the judgement that follows from that.
    pub fn of(tree: Session<'a>, change: &Change) -> Result<Result<Sides<'a>, Box<Judgement>>> {
        tree.host.progress(&Progress { phase: "compiling both sides", ..Progress::default() });
        let mut changes = tree.workspace.change_set(change.files.clone())?;
        changes.others = tree.workspace.with_dependent_tests(changes.others);
        let edited = if change.is_applied { Variant::default() } else { changes.variant.clone() };
        let refuse = |rejection| {
            Ok(Err(Box::new(Judgement {
                variant: edited.clone(),
                rejections: vec![rejection],
                ..Judgement::default()
            })))
        };

        let mut paths = changes.variant.paths().into_iter().map(String::from).collect::<Vec<_>>();
        let (mut has_all_dependents, mut has_fresh_dependents) = (false, true);
        let (other, variant, methods) = loop {
            let other = match tree.beside(&changes)? {
                Ok(other) => other,
                Err(problem) => return refuse(blame(change, &problem)?),
            };
            if has_all_dependents {
                paths.extend(tree.workspace.altered_in(&other.workspace, &changes.variant)?);
                has_fresh_dependents = tree.workspace.is_all_in(&changes.variant)?;
            }
            let (base, head) = if change.is_applied { (&other, &tree) } else { (&tree, &other) };
            let variant = between(&base.workspace, &head.workspace, &paths)?;
            match Changes::of(&base.workspace, &variant, true)? {
                // Other classes hold copies of constants, and calls that were resolved for one side.
                Ok(found) if !found.declarations.is_empty() && !has_all_dependents => {
                    (changes, has_all_dependents) = (tree.workspace.with_dependents(&changes)?, true);
                }
                Ok(found) => break (other, variant, found.methods),
                Err(rejection) => return refuse(rejection),
            }
        };

        let (mut base, head) = if change.is_applied { (other, tree) } else { (tree, other) };
        if let Some(problem) = head.workspace.broken_tests.first() {
            return refuse(blame(change, problem)?);
        }
        for problem in &base.workspace.broken_tests {
            base.host.warn(&format!("A test of the base is left out, as it does not compile there: {problem}"));
        }
        if change.is_applied {
            // The build's reports tell of the head.
            base.workspace.project.modules.iter_mut().for_each(|module| module.test_run.reports = None);
        }
        let revision = Revision { has_fresh_dependents, ..revision(&base.workspace, head, change)? };
        Ok(Ok(Sides { base, revision, variant, methods }))
    }
}

/// What follows from an error on the side that gin compiled. The change is at fault only for its own code.
fn blame(change: &Change, problem: &Diagnostic) -> Result<Rejection> {
    let needs_build = [Kind::Setting, Kind::MinorSetting, Kind::Unknown].into_iter().any(|kind| change.has(kind));
    match (change.is_applied, needs_build) {
        (false, false) => Ok(Rejection::DoesNotCompile(problem.to_string())),
        (false, true) => Ok(Rejection::Unchecked(format!(
            "it does not compile with the build as it stands ({problem}). Apply the patch, so that the build sees all \
             of it, and run again"
        ))),
        (true, true) => Ok(Rejection::Unchecked(format!(
            "the base does not compile with the working tree's build ({problem}). Name a base that does"
        ))),
        (true, false) => Err(Error::Input(format!(
            "the code before the change does not compile, so there is nothing to compare with. Name a base that does. \
             The first error there: {problem}"
        ))),
    }
}

fn between(base: &Workspace, head: &Workspace, paths: &[String]) -> Result<Variant> {
    let mut variant = Variant::default();
    for path in paths {
        if let Some(module) = base.module_of(path).filter(|_| !variant.paths().contains(&path.as_str())) {
            variant.changes.push(FileChange::to(&base.source(module, path)?, head.source(module, path)?.text()));
        }
    }
    Ok(variant)
}

fn revision(base: &Workspace, Session { workspace: head, tests, .. }: Session, change: &Change) -> Result<Revision> {
    let for_tests = change.kinds.iter().filter(|(_, kind)| matches!(kind, Kind::Test | Kind::TestData));
    let mut old: Files = for_tests.map(|(path, _)| (path.clone(), base.read(path))).collect();
    let affected = head.with_dependent_tests(old.clone());
    let mut rewritten: HashSet<String> = affected.keys().filter_map(|path| head.test_class(path)).collect();

    // Sources that no module compiles, such as benchmarks, are not what tests read.
    let has_new_data = change.kinds.iter().any(|(path, &kind)| kind == Kind::TestData && !path.ends_with(".java"));
    let mut new_tests = test_classes(&head, &Scope { tests, ..Scope::default() })?;
    new_tests.retain(|class| has_new_data || rewritten.contains(top_level(&class.name)));
    rewritten.extend(new_tests.iter().map(|class| top_level(&class.name).to_owned()));

    // An added source is in no test's way.
    old.retain(|path, bytes| bytes.is_some() || head.test_class(path).is_none());
    let with_old_tests = match !old.is_empty() && (change.has(Kind::Source) || change.has(Kind::Resource)) {
        true => head.revised(&ChangeSet { others: head.with_dependent_tests(old), ..ChangeSet::default() })?.ok(),
        false => None,
    };
    Ok(Revision { head, with_old_tests, new_tests, rewritten, is_built: change.is_applied, has_fresh_dependents: true })
}
