//! Judges a diff or the working tree, on a base that stays warm.

use std::fs;

use itertools::Itertools;
use serde::Serialize;

use super::revisions::{Warm, last_commit};
use super::{Answer, Assistant};
use crate::change::{Change, Delta, Head, Kind};
use crate::edit::Files;
use crate::judge::{Judgement, Policy, Rejection, Verdict};
use crate::measure::{Effect, Interval};
use crate::report::judgement::{Analysis, evidence};
use crate::report::patch_file::one_line;
use crate::{Error, Result};

const LONGEST_LINE: usize = 2000;

/// What outlasts a new build of the project.
#[derive(Default)]
pub struct History {
    pub(super) tries: Vec<Try>,
    pub(super) builds: usize,
}

/// A change that was judged.
pub(super) struct Try {
    methods: Vec<String>,
    verdict: Verdict,
    note: String,
    was_timed: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Judged<'a> {
    #[serde(flatten)]
    analysis: Analysis<'a>,
    workload: &'a Option<Effect>,
    changed_methods: &'a [String],
    /// The changed files were edited again while they were judged.
    is_stale: bool,
}

impl Try {
    pub(super) fn account_for(&self, method: &str) -> Option<String> {
        self.methods.iter().any(|it| it == method).then(|| format!("a change was {}: {}", self.verdict, self.note))
    }
}

impl Assistant<'_> {
    pub(super) fn judge(&mut self, diff: Option<&str>) -> Result<Answer> {
        let (root, mut tree) = (&self.run.project.root, self.revisions.built().working_changes());
        let mut delta = match diff {
            Some(diff) => Delta::of_diff(&self.run.project, root, format!("\u{feff}{diff}").as_bytes())?,
            None => self.uncommitted(&tree)?,
        };
        let read = |files: &Files| files.keys().map(|it| (it.clone(), fs::read(root.join(it)).ok())).collect::<Files>();
        let (own, other) = (read(&delta.files), delta.files);
        let (mut before, after) = if delta.is_applied { (other, own.clone()) } else { (own.clone(), other) };
        // A document is no reason to run the tests on a new base.
        before.retain(|path, bytes| Kind::of(self.revisions.built(), path, bytes.as_deref()) != Kind::Document);
        tree.extend(before);
        (delta.files, delta.is_applied) = (after, false);

        let base = self.revisions.with(tree)?.map_err(|problem| {
            Error::Input(format!("the code before the change does not compile, so nothing can be compared: {problem}"))
        })?;
        let change = Change::of(&base.session.workspace, delta);
        // The risks of all tries add up to that of one, however many there will be.
        let number = 1 + self.history.tries.iter().filter(|it| it.was_timed).count();
        let policy =
            Policy { is_impatient: true, candidates: number * (number + 1), workload: true, ..Policy::LENIENT };
        let (mut judgement, methods) = judge_on(base, &change, policy, self.workload.as_deref())?;
        judgement.rejections.extend(change.obstacles());

        let analysis = change.analysis(&judgement, &[]);
        let was_timed = judgement.methods.iter().any(|method| method.confirmation.is_some());
        self.history.tries.push(Try {
            methods: methods.clone(),
            verdict: analysis.verdict,
            note: analysis.note.clone(),
            was_timed,
        });
        let judged =
            Judged { analysis, workload: &judgement.effect, changed_methods: &methods, is_stale: read(&own) != own };
        Ok(Answer::of(text(&judged, &judgement), &judged))
    }

    /// Without git, the working tree is compared with what it was when the build compiled it.
    fn uncommitted(&self, edits: &Files) -> Result<Delta> {
        match last_commit(self.run) {
            Ok((repository, commit)) => Delta::since(&repository, commit, self.run),
            Err(_) if !edits.is_empty() && self.history.builds == 1 => {
                let files = edits.keys().map(|path| (path.clone(), self.revisions.built().read(path))).collect();
                Ok(Delta { files, is_applied: true, ..Delta::default() })
            }
            Err(why) => Err(Error::Input(format!(
                "there is no commit to compare with, and no edit since the first build. Give `diff`. ({why})"
            ))),
        }
    }
}

/// Also names the changed methods.
fn judge_on(
    base: &mut Warm,
    change: &Change,
    policy: Policy,
    workload: Option<&str>,
) -> Result<(Judgement, Vec<String>)> {
    let refused = |why| (Judgement { rejections: vec![why], ..Judgement::default() }, Vec::new());
    if !change.is_runnable() {
        return Ok(Default::default());
    }
    let head = match Head::on(&base.session, change)? {
        Ok(head) => head,
        Err(why) => return Ok(refused(why)),
    };
    let lacks = |path: &String| !change.kinds.contains_key(path) && !head.revision.head.has_compiled_test(path);
    if let Some(problem) = base.session.workspace.broken_tests.iter().find(|it| it.path.as_ref().is_none_or(lacks)) {
        return Ok(refused(Rejection::DoesNotCompile(problem.to_string())));
    }
    let mut judgement = match change.alters_program() {
        true => head.judged_by(&mut *base.judge_using(workload)?, change, policy)?,
        false => head.test_alone(&base.session)?,
    };
    let remedy = "Commit, and restart the server, or run `gin analyse`";
    let doubt = base.doubt.iter().map(|doubt| format!("gin had to compile the base, and {doubt}. {remedy}"));
    judgement.rejections.extend(doubt.map(Rejection::Unchecked));
    Ok((judgement, head.methods.iter().map(ToString::to_string).collect()))
}

/// Whatever the project has written stays on the line that introduces it.
fn text(Judged { analysis, workload, changed_methods, is_stale }: &Judged, judgement: &Judgement) -> String {
    let mut lines = vec![format!("Verdict: {}. {}", analysis.verdict, advice(analysis.verdict))];
    if let Some(effect) = workload {
        lines.push(format!("Workload: {effect}"));
        for (name, Interval { estimate, low, high }) in &effect.by_part {
            lines.push(format!("  {name}: {estimate:.2}x ({low:.2} to {high:.2})"));
        }
    }
    if analysis.verdict < Verdict::Slower || judgement.methods.is_empty() {
        let others = analysis.unchecked.iter().filter(|why| **why != analysis.note);
        lines.extend([&&*analysis.note].into_iter().chain(others).map(|why| format!("Why: {why}")));
    } else {
        for method in &judgement.methods {
            lines.push(format!("Evidence for {}:", method.method));
            lines.extend(evidence(method).into_iter().map(|line| format!("  {line}")));
        }
    }
    lines.extend((changed_methods.len() > 1).then(|| format!("Changed methods: {}", changed_methods.join(", "))));
    lines.extend(judgement.tested.iter().map(|tested| format!("Tests: it passes {tested}")));
    if *is_stale {
        lines.push("Its files were edited meanwhile, and this is the verdict on their earlier text.".into());
    }
    lines.iter().map(|line| format!("{:.LONGEST_LINE$}", one_line(line))).join("\n")
}

fn advice(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::DoesNotCompile | Verdict::FailsTests | Verdict::Differs => "Mend the change, or take it back.",
        Verdict::Unchecked => "It was not shown to behave the same. Settle that, or judge its parts one by one.",
        Verdict::Slower => "It behaves the same, but some of the calls below are slower. Mend that, or take it back.",
        Verdict::Faster | Verdict::Leaner => "It behaves the same, and the gain is confirmed.",
        Verdict::NoGain | Verdict::Unmeasured => "It behaves the same, but no gain was confirmed.",
        Verdict::SameBytecode => "There is nothing to measure.",
    }
}
