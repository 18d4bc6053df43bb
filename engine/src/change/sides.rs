//! Both sides of a change. The build has compiled the working tree, and the other side is made of that.

use std::collections::HashSet;

use itertools::Itertools;

use super::{Change, Kind};
use crate::edit::{FileChange, Files, Variant};
use crate::evaluate::{
    Baseline, ChangeSet, Delivery, Diagnostic, Refusal, Revision, Scope, Target, Workspace, test_classes, top_level,
};
use crate::judge::{Changes, Judge, Judgement, Policy, Proposal, Rejection, Speed};
use crate::propose::proof_of;
use crate::session::Session;
use crate::{Error, Progress, Result};

/// The project after a change.
pub struct Head {
    pub revision: Revision,
    /// From the base to the head. It includes the unedited sources that compile to other classes there.
    pub variant: Variant,
    pub methods: Vec<Target>,
}

/// The side that the working tree is not, and what lies between the two.
struct Other<'a> {
    session: Session<'a>,
    variant: Variant,
    found: Changes,
    /// Every class that may depend on the change was compiled again.
    has_fresh_dependents: bool,
}

impl Head {
    /// Gives the base too, which is the working tree unless that has the change.
    pub fn beside<'a>(tree: Session<'a>, change: &Change) -> Result<Result<(Session<'a>, Head), Rejection>> {
        if !change.is_applied {
            return Ok(Head::on(&tree, change)?.map(|head| (tree, head)));
        }
        let tree = with_current_tests(tree, change)?;
        let Other { session, variant, found, has_fresh_dependents } = match Other::of(&tree, change)? {
            Ok(other) => other,
            Err(rejection) => return Ok(Err(rejection)),
        };
        let base = session.without_reports();
        let head = Head::new(&base, Other { session: tree, variant, found, has_fresh_dependents }, change)?;
        Ok(head.map(|head| (base, head)))
    }

    /// For a change that `base` does not have.
    pub fn on(base: &Session, change: &Change) -> Result<Result<Head, Rejection>> {
        Other::of(base, change)?.map_or_else(|rejection| Ok(Err(rejection)), |head| Head::new(base, head, change))
    }

    fn new(base: &Session, head: Other, change: &Change) -> Result<Result<Head, Rejection>> {
        if let Some(problem) = head.session.workspace.broken_tests.first() {
            return blame(change, problem).map(Err);
        }
        for problem in &base.workspace.broken_tests {
            base.host.warn(&format!("A test of the base is left out, as it does not compile there: {problem}"));
        }
        let revision = revision(&base.workspace, head.session, change, head.has_fresh_dependents)?;
        Ok(Ok(Head { revision, variant: head.variant, methods: head.found.methods }))
    }

    /// Holds the change to the whole suite, and to the same behaviour at no lower speed. `judge` is the base's.
    pub fn judged_by<'a>(&'a self, judge: &mut Judge<'a>, change: &Change, mut policy: Policy) -> Result<Judgement> {
        judge.revision = Some(&self.revision);
        policy.whole_suite = true;
        // A comparison gives both sides the base's resources, without which the new code may rightly differ.
        if !change.has(Kind::Resource) {
            (policy.same_behaviour, policy.speed) = (true, Speed::NoLoss);
        }
        let proof = proof_of(judge.workspace, &self.variant)?;
        judge.judge(Proposal { changes: self.variant.clone().into(), proof, mended: Vec::new() }, policy)
    }

    /// Where the code stays as it was, only the changed tests have anything to tell.
    pub fn test_alone(&self, base: &Session) -> Result<Judgement> {
        let mut judgement = Judgement::default();
        if self.revision.new_tests.is_empty() {
            return Ok(judgement);
        }
        let (variant, classes, revision) = (&Variant::default(), &Default::default(), Some(&self.revision));
        let delivery = Delivery {
            variant,
            classes,
            originals: classes,
            mended: &[],
            doubts: Vec::new(),
            revision,
            is_refused: false,
        };
        match delivery.check(&base.workspace, &mut Baseline::default(), &base.settings, base.host)? {
            Ok(tested) => judgement.tested = Some(tested),
            Err(Refusal::Fails(why)) => judgement.rejections.push(Rejection::FailsTests(why)),
            Err(Refusal::Unchecked(why)) => judgement.rejections.push(Rejection::Unchecked(why)),
        }
        Ok(judgement)
    }
}

impl<'a> Other<'a> {
    fn of(tree: &Session<'a>, change: &Change) -> Result<Result<Other<'a>, Rejection>> {
        tree.host.progress(&Progress { phase: "compiling both sides", ..Progress::default() });
        let mut changes = tree.workspace.change_set(change.files.clone())?;
        changes.others = tree.workspace.with_dependent_tests(changes.others);
        let other = Other::with(tree, change, &changes)?;
        // Other classes hold copies of constants, and calls that were resolved for one side.
        if other.as_ref().is_ok_and(|other| !other.found.declarations.is_empty()) {
            let changes = tree.workspace.with_dependents(&changes)?;
            let has_fresh_dependents = tree.workspace.is_all_in(&changes.variant)?;
            return Ok(Other::with(tree, change, &changes)?.map(|other| Other { has_fresh_dependents, ..other }));
        }
        Ok(other)
    }

    fn with(tree: &Session<'a>, change: &Change, changes: &ChangeSet) -> Result<Result<Other<'a>, Rejection>> {
        let session = match tree.beside(changes)? {
            Ok(session) => session,
            Err(problem) => return blame(change, &problem).map(Err),
        };
        let altered = tree.workspace.altered_in(&session.workspace, &changes.variant)?;
        let paths = change.paths(&[Kind::Source]).chain(&altered).unique();
        let (base, head) = if change.is_applied { (&session, tree) } else { (tree, &session) };
        let mut variant = Variant::default();
        for (module, path) in paths.filter_map(|path| Some((base.workspace.module_of(path)?, path))) {
            let [old, new] = [base, head].map(|side| side.workspace.source(module, path));
            variant.changes.push(FileChange::to(&old?, new?.text()));
        }
        Ok(Changes::of(&base.workspace, &variant, true)?.map(|found| Other {
            session,
            variant,
            found,
            has_fresh_dependents: true,
        }))
    }
}

/// Classes that flags or a stored description name may be older than the change, whose tests would then not run.
fn with_current_tests<'a>(tree: Session<'a>, change: &Change) -> Result<Session<'a>> {
    let workspace = &tree.workspace;
    let paths = || change.paths(&[Kind::Test, Kind::TestData]);
    if !paths().any(|path| workspace.is_newer_than_output(path)) {
        return Ok(tree);
    }
    let others = workspace.with_dependent_tests(paths().map(|path| (path.clone(), workspace.read(path))).collect());
    let current = tree.beside(&ChangeSet { others, ..ChangeSet::default() })?;
    current.and_then(|it| it.workspace.broken_tests.first().cloned().map_or(Ok(it), Err)).map_err(|problem| {
        Error::Input(format!("the classes are older than the changed tests. Compile the project again. {problem}"))
    })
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

fn revision(
    base: &Workspace,
    Session { workspace: head, tests, .. }: Session,
    change: &Change,
    has_fresh_dependents: bool,
) -> Result<Revision> {
    let mut old: Files =
        change.paths(&[Kind::Test, Kind::TestData]).map(|path| (path.clone(), base.read(path))).collect();
    let affected = head.with_dependent_tests(old.clone());
    // A test that was written ahead of the change compiles only with it.
    let paths = affected.keys().chain(base.broken_tests.iter().flat_map(|problem| &problem.path));
    let mut rewritten: HashSet<String> = paths.filter_map(|path| head.test_class(path)).collect();

    // Sources that no module compiles, such as benchmarks, are not what tests read.
    let has_new_data = change.paths(&[Kind::TestData]).any(|path| !path.ends_with(".java"));
    let mut new_tests = test_classes(&head, &Scope { tests, ..Scope::default() })?;
    new_tests.retain(|class| has_new_data || rewritten.contains(top_level(&class.name)));
    rewritten.extend(new_tests.iter().map(|class| top_level(&class.name).to_owned()));

    // An added source is in no test's way.
    old.retain(|path, bytes| bytes.is_some() || head.test_class(path).is_none());
    let with_old_tests = match !old.is_empty() && change.alters_program() {
        true => head.revised(&ChangeSet { others: head.with_dependent_tests(old), ..ChangeSet::default() })?.ok(),
        false => None,
    };
    Ok(Revision { head, with_old_tests, new_tests, rewritten, is_built: change.is_applied, has_fresh_dependents })
}
