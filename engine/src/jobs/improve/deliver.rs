//! The accepted patches together, on every test that the build runs.

use itertools::Itertools;

use super::finding::{Finding, Verdict};
use super::lab::Lab;
use crate::Result;
use crate::behaviour::Behaviour;
use crate::edit::Variant;
use crate::jobs::retest::retest;
use crate::rules::Vetted;

/// Patches that hold up together.
#[derive(Default)]
struct Kept {
    /// Among the findings.
    positions: Vec<usize>,
    /// The very text that was tested.
    variant: Variant,
}

/// Gives all that stays accepted as one variant.
pub fn deliver(lab: &mut Lab) -> Result<Variant> {
    let positions = lab.found.findings.iter().positions(|finding| finding.verdict == Verdict::Accepted).collect_vec();
    let mut kept = Kept::default();
    admit(lab, &mut kept, &positions)?;
    // Last of all, since the tests take long. What remains was tested in larger company, so it is tested again.
    let (stale, fresh): (Vec<usize>, Vec<usize>) =
        kept.positions.iter().partition(|&&position| lab.workspace.is_stale(&lab.found.findings[position].file));
    if !stale.is_empty() {
        for position in stale {
            let finding = &mut lab.found.findings[position];
            finding.verdict = Verdict::Stale;
            finding.note = "its file was edited during the run. Run again to check the new text".into();
        }
        kept = Kept::default();
        admit(lab, &mut kept, &fresh)?;
    }
    Ok(kept.variant)
}

/// Adds to `kept` those of `more` that hold up with it, halving until each fault has its patch.
fn admit(lab: &mut Lab, kept: &mut Kept, more: &[usize]) -> Result<()> {
    if more.is_empty() {
        return Ok(());
    }
    let all = [&kept.positions, more].concat();
    match (try_together(lab, &at(lab, &all))?, more) {
        (Ok((variant, tested)), _) => {
            all.iter().for_each(|&position| lab.found.findings[position].tested.clone_from(&tested));
            *kept = Kept { positions: all, variant };
        }
        (Err(why), &[position]) => {
            let company = if kept.positions.is_empty() { "" } else { "together with the other patches, " };
            lab.found.findings[position].reject(format!("{company}{why}"));
        }
        (Err(_), _) => {
            let (first, second) = more.split_at(more.len() / 2);
            admit(lab, kept, first)?;
            admit(lab, kept, second)?;
        }
    }
    Ok(())
}

/// Their final text and what it passed, or why they cannot be delivered.
fn try_together(lab: &mut Lab, findings: &[Finding]) -> Result<Result<(Variant, String), String>> {
    lab.show("testing the patches together", None, None);
    let Vetted { variant, is_same_program } = match final_text(lab, findings)? {
        Ok(vetted) => vetted,
        Err(why) => return Ok(Err(why)),
    };
    let classes = match lab.workspace.compile_strictly(&variant)? {
        Ok(classes) => classes,
        Err(problems) => return Ok(Err(format!("it does not compile: {}", problems[0]))),
    };
    // Two edits may each be harmless only because the other's code is still there.
    for finding in findings.iter().filter(|finding| findings.len() > 1 && !(finding.is_proved && is_same_program)) {
        let behaviour = lab.final_behaviour(&Finding { is_proved: false, ..finding.clone() }, &classes)?;
        if !matches!(behaviour, Behaviour::Same { .. }) {
            return Ok(Err(behaviour.to_string()));
        }
    }
    lab.fall_quiet();
    let tested = match retest(lab.workspace, &mut lab.baseline, &mut lab.evaluator, (&variant, &classes), lab.run.host)?
    {
        Ok(tested) if tested.passed == 0 => return Ok(Err("no test passes outside the search's workers".into())),
        Ok(tested) => tested,
        Err(why) => return Ok(Err(why)),
    };
    if findings.len() > 1
        && let Err(why) = lab.benchmark(&variant, &classes)?
    {
        return Ok(Err(why));
    }
    let company = if findings.len() > 1 { "together with the other accepted patches " } else { "" };
    Ok(Ok((variant, format!("{company}{tested}"))))
}

/// A patch alone has been vetted already.
fn final_text(lab: &mut Lab, findings: &[Finding]) -> Result<Result<Vetted, String>> {
    match (findings, Variant::together(findings.iter().map(|it| (&it.target.file, &it.patch)))) {
        ([alone], _) => Ok(Ok(Vetted { variant: alone.variant(), is_same_program: true })),
        (_, Some(variant)) => lab.vet(variant),
        (_, None) => Ok(Err("it overlaps another edit".into())),
    }
}

fn at(lab: &Lab, positions: &[usize]) -> Vec<Finding> {
    positions.iter().map(|&position| lab.found.findings[position].clone()).collect()
}
