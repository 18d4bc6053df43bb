//! The `analyse` job: someone else's change gets the verdict that ours get.

mod build_file;
mod change;
mod kind;
mod sides;
mod summary;
#[cfg(test)]
mod tests;

use itertools::Itertools;

use crate::Result;
use crate::edit::Variant;
use crate::evaluate::{Baseline, Delivery, Refusal, Scope};
use crate::generate::test_for_difference;
use crate::judge::{Judge, Judgement, Policy, Proposal, Rejection, Speed, Verdict};
use crate::propose::proof_of;
use crate::report::judgement::Analysis;
use crate::run::{Finished, Run};
use crate::session::Session;
use change::{Change, Request};
use kind::Kind;
use sides::Sides;

pub fn run(run: &Run) -> Result<Finished> {
    let request = Request::of(run)?;
    let session = run.session()?;
    let change = request.read(&session.workspace, run)?;
    let (mut judgement, baseline) = judge(run, session, &change)?;
    judgement.rejections.extend(change.obstacles().map(Rejection::Unchecked));

    let mut analysis = Analysis::of(&judgement, baseline.set_aside());
    (analysis.base, analysis.files) = (change.base.as_deref(), change.kinds.keys().map(String::as_str).collect());
    if analysis.verdict == Verdict::SameBytecode && !change.has(Kind::Source) {
        analysis.note = without_code(&change);
    }
    summary::write(&analysis, &judgement, run)?;
    analysis.write(run)
}

fn judge(run: &Run, session: Session, change: &Change) -> Result<(Judgement, Baseline)> {
    if change.kinds.values().all(|&kind| kind == Kind::Document) || change.has(Kind::Unread) {
        return Ok(Default::default());
    }
    session.workspace.require_tests()?;
    // A patch that does not compile is still shown.
    let unapplied = change.files.clone().into_iter().filter(|_| !change.is_applied);
    let variant = session.workspace.change_set(unapplied.collect())?.variant;
    let sides = match Sides::of(session, change)? {
        Ok(sides) => sides,
        Err(why) => {
            return Ok((Judgement { variant, rejections: vec![why], ..Judgement::default() }, Baseline::default()));
        }
    };
    if !change.has(Kind::Source) && !change.has(Kind::Resource) {
        return Ok((test_alone(&sides)?, Baseline::default()));
    }
    let Sides { base, revision, variant, methods } = sides;
    let proof = proof_of(&base.workspace, &variant)?;
    let mut judge = Judge::new(&base, base.baseline(Scope { reaching: methods, ..Scope::default() })?, None);
    judge.revision = Some(&revision);
    let mut policy = Policy { whole_suite: true, ..Policy::LENIENT };
    // A comparison gives both sides the base's resources, without which the new code may rightly differ.
    if !change.has(Kind::Resource) {
        (policy.same_behaviour, policy.speed) = (true, Speed::NoLoss);
    }
    let mut judgement = judge.judge(Proposal { changes: variant.into(), proof, mended: Vec::new() }, policy)?;
    if let Some((class, source)) = test_for_difference(&mut judge, &judgement)? {
        let file = format!("{class}.java");
        run.output.write(&file, source)?;
        judgement.methods[0].test_file = Some(file);
    }
    Ok((judgement, judge.baseline))
}

/// Where the code stays as it was, only the changed tests have anything to tell.
fn test_alone(Sides { base, revision, .. }: &Sides) -> Result<Judgement> {
    let mut judgement = Judgement::default();
    if revision.new_tests.is_empty() {
        return Ok(judgement);
    }
    let (variant, classes, revision) = (&Variant::default(), &Default::default(), Some(revision));
    let delivery = Delivery { variant, classes, originals: classes, mended: &[], doubts: Vec::new(), revision };
    match delivery.check(&base.workspace, &mut Baseline::default(), &base.settings, base.host)? {
        Ok(tested) => judgement.tested = Some(tested),
        Err(Refusal::Fails(why)) => judgement.rejections.push(Rejection::FailsTests(why)),
        Err(Refusal::Unchecked(why)) => judgement.rejections.push(Rejection::Unchecked(why)),
    }
    Ok(judgement)
}

fn without_code(change: &Change) -> String {
    let name = |kind: &Kind| match kind {
        Kind::Document => "documents",
        Kind::MinorSetting => "settings that the code does not depend on",
        _ => "tests",
    };
    match change.kinds.values().map(name).unique().sorted().join(" and ") {
        names if names.is_empty() => "no file's content changes".into(),
        names => format!("it changes no code, only {names}"),
    }
}
