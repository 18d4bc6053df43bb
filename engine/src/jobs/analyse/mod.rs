//! The `analyse` job: someone else's change gets the verdict that ours get.

mod request;
mod summary;
#[cfg(test)]
mod tests;

use crate::Result;
use crate::change::{Change, Head};
use crate::evaluate::{Baseline, Scope};
use crate::generate::test_for_difference;
use crate::judge::{Judge, Judgement, Policy};
use crate::run::{Finished, Run};
use crate::session::Session;
use request::Request;

pub fn run(run: &Run) -> Result<Finished> {
    let request = Request::of(run)?;
    let session = run.session()?;
    let change = Change::of(&session.workspace, request.read(&session.workspace, run)?);
    let (mut judgement, baseline) = judge(run, session, &change)?;
    judgement.rejections.extend(change.obstacles());

    let analysis = change.analysis(&judgement, baseline.set_aside());
    summary::write(&analysis, &judgement, run)?;
    analysis.write(run)
}

fn judge(run: &Run, session: Session, change: &Change) -> Result<(Judgement, Baseline)> {
    if !change.is_runnable() {
        return Ok(Default::default());
    }
    session.workspace.require_tests()?;
    // A patch that does not compile is still shown.
    let unapplied = change.files.clone().into_iter().filter(|_| !change.is_applied);
    let variant = session.workspace.change_set(unapplied.collect())?.variant;
    let (base, head) = match Head::beside(session, change)? {
        Ok(sides) => sides,
        Err(why) => {
            return Ok((Judgement { variant, rejections: vec![why], ..Judgement::default() }, Baseline::default()));
        }
    };
    if !change.alters_program() {
        return Ok((head.test_alone(&base)?, Baseline::default()));
    }
    let mut judge =
        Judge::new(&base, base.baseline(Scope { reaching: head.methods.clone(), ..Scope::default() })?, None);
    let mut judgement = head.judged_by(&mut judge, change, Policy::LENIENT)?;
    if let Some((class, source)) = test_for_difference(&mut judge, &judgement)? {
        let file = format!("{class}.java");
        run.output.write(&file, source)?;
        judgement.methods[0].test_file = Some(file);
    }
    Ok((judgement, judge.baseline))
}
