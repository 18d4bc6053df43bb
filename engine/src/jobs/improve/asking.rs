//! Has a language model write faster versions of the hot methods.

use super::finding::Improvement;
use super::improver::Improver;
use super::rewriting::PROMISING;
use super::subjects::Subject;
use crate::Result;
use crate::diagnose::Diagnosis;
use crate::edit::Patch;
use crate::judge::{Policy, Speed};
use crate::propose::{Feedback, Model, Suggestion, Task, Time};
use crate::report::finding::Decision;
use crate::rules::Refusals;
use crate::search::Scored;

const MOST_ASKED: usize = 8;
const GOAL: &str = "Make this method faster, by a better algorithm or by less work where the time goes. Callers must \
                    see exactly the same for every input, exceptions and their messages included.";

impl Improver<'_> {
    /// Has the best version of each method confirmed.
    pub fn ask(&mut self, model: &Model, subjects: &[&Subject]) -> Result<()> {
        for subject in subjects.iter().filter(|subject| subject.is_searched).take(MOST_ASKED) {
            let time = Time::within(&self.judge.budget);
            if !model.may_ask(&subject.target, time) {
                break;
            }
            self.attempt(&subject.target, |it| it.ask_about(subject, model, time).map(Some))?;
        }
        model.account();
        self.judge_pending()
    }

    fn ask_about(&mut self, subject: &Subject, model: &Model, time: Time) -> Result<()> {
        let target = &subject.target;
        let own = self.found.findings.iter().filter(|finding| finding.target.reference == target.reference);
        let tried = own.map(|it| format!("{}: {} {}", it.edits.join(", "), it.decision, it.note)).collect();
        let diagnosis = Diagnosis::of(&mut self.judge, target, self.facts.usage.of_method(target), tried)?.to_string();
        let (task, mut unchecked) = (Task { target, goal: GOAL, diagnosis, is_refined: true, time }, None);
        let best = model.converse(&task, |suggestion| self.feedback(subject, suggestion, &mut unchecked))?;
        match best.map(|(suggestion, cost)| Scored::new(suggestion.patch(), cost)).or(unchecked) {
            Some(scored) => self.propose(subject, scored),
            None => {
                let note = "no suggestion of the model compiled, passed the tests, behaved the same and seemed faster";
                self.note(subject, Patch::default(), Decision::Rejected, note);
                Ok(())
            }
        }
    }

    /// A rough timing comes before the checks, which take far longer. `unchecked` gets the first version against which
    /// nothing speaks but that it could not be compared.
    fn feedback(
        &mut self,
        subject: &Subject,
        version: &Suggestion,
        unchecked: &mut Option<Scored>,
    ) -> Result<Feedback> {
        let (target, patch) = (&subject.target, version.patch());
        let objection = |method| self.editable.objection(&target.file, method, Refusals::SEARCH);
        if let Some(why) = version.0.edited_methods().find_map(objection) {
            return Ok(Feedback::Fails(format!("it changes a method that must stay, since {why}")));
        }
        self.facts.count(1, 0);
        let mut cost = None;
        if let Some(change) = self.compile(target, &patch)? {
            // Recorded objects do not fit a class whose fields have changed.
            cost = self
                .cost(target, &change)?
                .map_or_else(|| self.judge.rough_cost_in_use(target, &change), |it| Ok(Some(it)))?;
        }
        let to_beat = self.accepted.get(&target.reference).map_or(1.0, Scored::cost);
        if let Some(cost) = cost.filter(|&cost| cost >= PROMISING * to_beat) {
            return Ok(Feedback::Fails(format!("it is about {:.2} times as fast as the best so far", to_beat / cost)));
        }

        let mut finding = Improvement::of(subject, patch.clone());
        let policy = Policy { speed: Speed::Ignored, benchmarks: false, ..self.policy() };
        finding.take_evidence(self.judge.judge(finding.proposal(), policy)?);
        let why = finding.note.clone();
        match (finding.decision, cost) {
            (Decision::Accepted, Some(cost)) => {
                return Ok(Feedback::Holds { cost, words: format!("it is about {:.2} times as fast", cost.recip()) });
            }
            (Decision::Accepted, None) => {
                return Ok(Feedback::Fails("it cannot be timed on the recorded calls".into()));
            }
            (Decision::Unchecked, _) => *unchecked = unchecked.take().or(cost.map(|cost| Scored::new(patch, cost))),
            _ => self.found.findings.push(finding),
        }
        Ok(Feedback::Fails(why))
    }
}
