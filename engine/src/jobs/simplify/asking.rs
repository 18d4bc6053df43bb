//! The simplifications that a language model proposes.

use std::cmp::Reverse;

use itertools::Itertools;

use super::POLICY;
use super::finding::Simplification;
use super::places::Place;
use crate::Result;
use crate::diagnose::Diagnosis;
use crate::evaluate::Target;
use crate::judge::Judge;
use crate::propose::{Editable, Feedback, Model, Suggestion, Task, Time};
use crate::report::finding::Decision;
use crate::rules::Refusals;
use crate::source::measures::Measures;

const MOST_ASKED: usize = 8;
const GOAL: &str = "Make this method shorter and easier to read, with every comment kept. Callers must see exactly the \
                    same for every input, exceptions and their messages included.";

/// Asks about the named methods that tests reach, or else the most complex. The shortest version of each is pending,
/// and those that failed are decided.
pub fn by_model(editable: &Editable, judge: &mut Judge, model: &Model) -> Result<Vec<Simplification>> {
    let is_wanted = |method: &_| editable.refusals.of_kind(method, Refusals::MODEL).is_none();
    let targets = editable.paths().into_iter().map(|(module, path)| editable.targets(module, &path, is_wanted));
    let mut targets: Vec<Target> =
        targets.flatten_ok().filter_ok(|it| judge.baseline.calls(&it.reference) > 0).try_collect()?;
    targets.sort_by_cached_key(|Target { file, method, .. }| {
        let measures = Measures::of(&format!("class A {{ {} }}", &file.text()[method.span.clone()]));
        Reverse((measures.cognitive, measures.tokens))
    });
    let mut findings = Vec::new();
    for target in targets.iter().take(if editable.named.is_empty() { MOST_ASKED } else { usize::MAX }) {
        let time = Time::within(&judge.budget);
        if !model.may_ask(target, time) {
            break;
        }
        let diagnosis = Diagnosis::of(judge, target, None, Vec::new())?.to_string();
        let task = Task { target, goal: GOAL, diagnosis, is_refined: true, time };
        let best = model.converse(&task, |version| {
            let finding = judged(editable, judge, finding_for(target, version))?;
            let saved = finding.before.tokens.saturating_sub(finding.after.tokens);
            if finding.decision == Decision::Accepted {
                return Ok(Feedback::Holds {
                    cost: finding.after.tokens as f64,
                    words: format!("it saves {saved} tokens"),
                });
            }
            findings.push(finding.clone());
            Ok(Feedback::Fails(finding.note))
        })?;
        findings.extend(best.map_or(Ok(Vec::new()), |(it, _)| finding_for(target, &it).screened(editable.workspace))?);
    }
    model.account();
    Ok(findings)
}

fn finding_for(target: &Target, version: &Suggestion) -> Simplification {
    let (line, methods) = (*target.method.lines.start(), version.0.edited_methods().cloned().collect());
    Simplification::at(&target.file, Refusals::MODEL, vec![Place { line, methods, edit: version.edit() }])
}

fn judged(editable: &Editable, judge: &mut Judge, finding: Simplification) -> Result<Simplification> {
    if let Some(why) = finding.places[0].objection(editable, &finding.source, Refusals::MODEL) {
        return Ok(finding.decided(Decision::Rejected, why));
    }
    let mut finding = finding.screened(editable.workspace)?.remove(0);
    if finding.decision == Decision::Pending {
        finding.adopt(&judge.judge(finding.proposal(), POLICY)?);
    }
    Ok(finding)
}
