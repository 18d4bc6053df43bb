//! The accepted patches together: their behaviour where they could meet, and the tests.

use itertools::Itertools;

use super::finding::{Finding, Findings, Verdict};
use super::halving::sift;
use super::judge::Judge;
use crate::edit::{FileChange, Variant};
use crate::evaluate::Tested;
use crate::jobs::differences::{Differences, differences};
use crate::jobs::retest::{originals, retest};
use crate::jvm::Classes;
use crate::{Progress, Result};

/// Gives all that stays accepted as one variant: the very text that was tested.
pub fn deliver(judge: &mut Judge, found: &mut Findings) -> Result<Variant> {
    loop {
        let accepted = found.findings.iter().positions(|it| it.verdict == Verdict::Accepted).collect_vec();
        let sifted = sift(&accepted, |positions| {
            let tried = try_together(judge, found, positions)?;
            if let Err(why) = &tried {
                judge.run.host.info(&format!("{} patches fail together: {why}", positions.len()));
            }
            Ok(tried)
        })?;
        for (position, why) in sifted.refused {
            let finding = &mut found.findings[position];
            (finding.verdict, finding.note) = (Verdict::Rejected, format!("when delivered, {why}"));
        }
        // Last of all, since the tests take long. What remains was tested in larger company, so it is tested again.
        let stale =
            sifted.kept.into_iter().filter(|&it| judge.workspace.is_stale(&found.findings[it].file)).collect_vec();
        if stale.is_empty() {
            let (variant, tested) = sifted.proof.unwrap_or_default();
            (found.passing_tests, found.tested) = (tested.passed, tested);
            return Ok(variant);
        }
        for position in stale {
            found.findings[position].verdict = Verdict::Stale;
            found.findings[position].note =
                "its file was edited during the run. Run again to check the new text".into();
        }
    }
}

/// Their final text and what it passed, or why they cannot be delivered.
fn try_together(judge: &mut Judge, found: &Findings, positions: &[usize]) -> Result<Result<(Variant, Tested), String>> {
    judge.run.host.progress(&Progress { phase: "testing the patches together", ..Progress::default() });
    let patches = positions.iter().map(|&it| (&found.findings[it].source, found.findings[it].patch())).collect_vec();
    let Some(mut variant) = Variant::together(patches.iter().map(|(file, patch)| (*file, patch))) else {
        return Ok(Err("it overlaps another patch".into()));
    };
    if let Some(vetter) = judge.vetter {
        match vetter.vet(&variant)? {
            Ok(vetted) if vetted.is_same_program => variant = vetted.variant,
            Ok(_) => return Ok(Err("`vetCommand` changes more than its layout".into())),
            Err(why) => return Ok(Err(why)),
        }
    }
    let classes = match judge.workspace.compile_strictly(&variant)? {
        Ok(classes) => classes,
        Err(problems) => return Ok(Err(format!("it does not compile: {}", problems[0]))),
    };
    let findings = positions.iter().map(|&position| &found.findings[position]).collect_vec();
    for change in &variant.changes {
        if let Some(why) = compare_again(judge, found, &findings, change, &classes)? {
            return Ok(Err(why));
        }
    }
    judge.checker.rest();
    let tested = retest(judge.workspace, judge.baseline, judge.evaluator, (&variant, &classes), judge.run.host)?;
    Ok(tested.map(|tested| (variant, tested)))
}

/// Why a file's patches do not behave the same in company. Each was compared alone, but the preconditions of one may
/// rest on code that another changes, and an unproved one may rest on any code.
fn compare_again(
    judge: &mut Judge,
    found: &Findings,
    company: &[&Finding],
    change: &FileChange,
    classes: &Classes,
) -> Result<Option<String>> {
    let own = company.iter().filter(|finding| finding.file == change.file.path()).collect_vec();
    if company.len() == 1 || matches!(own[..], [alone] if alone.is_proved()) {
        return Ok(None);
    }
    let (workspace, variant) = (judge.workspace, Variant { changes: vec![change.clone()] });
    let Ok(compiled) = workspace.compile(&variant)? else {
        return Ok(Some("it needs the patches of another file".into()));
    };
    let Differences { methods, declarations } = differences(workspace, &originals(workspace, &variant)?, &compiled)?;
    if let Some(declaration) = declarations.first() {
        return Ok(Some(format!("with the other patches, {declaration}")));
    }
    for method in &methods {
        let changes_it = |finding: &Finding| finding.built.targets.iter().find(|it| it.reference == *method).cloned();
        let Some(target) = own.iter().find_map(|finding| changes_it(finding)) else {
            return Ok(Some(format!(
                "with the other patches it changes {}.{}, and alone not",
                method.class, method.name
            )));
        };
        let is_proved = own.iter().all(|finding| finding.is_proved() || changes_it(finding).is_none());
        let behaviour = judge.behaviour(found, &target, (&variant, classes), is_proved)?;
        if !behaviour.is_same() {
            return Ok(Some(format!("with the other patches, {target} is {behaviour}")));
        }
    }
    Ok(None)
}
