//! Runs each changed method's tests and its behaviour check.

use std::collections::HashMap;
use std::time::Duration;

use itertools::Itertools;
use sha2::{Digest, Sha256};

use super::finding::{Compared, Finding, Findings, Place, Verdict};
use super::report;
use super::scope::Scope;
use super::screen::{self, Screen};
use crate::behaviour::{Behaviour, Checker};
use crate::budget::Budget;
use crate::edit::Variant;
use crate::evaluate::{Baseline, Evaluator, Journal, Target, Workspace};
use crate::isolate::isolate;
use crate::jvm::{Classes, MethodRef};
use crate::measure::{self, Recording};
use crate::rules::Vetter;
use crate::run::Run;
use crate::source::measures::Measures;
use crate::source::short_digest;
use crate::{Progress, Result};

/// A method runs no more than this of its tests here. Delivery runs them all.
const QUICK_TESTS: Duration = Duration::from_millis(150);
/// One run of the tests records this many methods.
const RECORDED_TOGETHER: usize = 40;
pub const NO_TIME: &str = "the budget ended before it could be checked";
const UNCOMPARED: &str = "it changes an initialiser, which cannot be run beside its original";

pub struct Judge<'a, 'w> {
    pub run: &'a Run<'a>,
    pub workspace: &'w Workspace,
    pub journal: &'a Journal,
    pub vetter: Option<&'a Vetter<'a>>,
    pub baseline: &'a mut Baseline,
    pub evaluator: &'a mut Evaluator<'w>,
    pub checker: Checker<'w>,
    pub recordings: HashMap<MethodRef, Recording>,
}

/// What lasts from one finding to the next.
struct Instruments<'w> {
    screen: Screen<'w>,
    budget: Budget,
}

impl Judge<'_, '_> {
    /// Gives every pending finding its verdict, and writes each as it comes.
    pub fn judge_all(&mut self, found: &mut Findings, scope: &Scope, budget: Budget) -> Result<()> {
        let instruments = &mut Instruments { screen: Screen::new(self.workspace), budget };
        // An unproved change is checked against the original method, so it must have that method to itself.
        found.findings.sort_by_key(|it| (it.is_proved(), !it.built.targets.is_empty()));
        let total = found.with(Verdict::Pending).count();
        while let Some(position) = found.findings.iter().position(|it| it.verdict == Verdict::Pending) {
            self.run.cancel.check()?;
            self.run.host.progress(&Progress {
                phase: "checking",
                subject: Some(found.findings[position].file.clone()),
                fraction: 1.0 - found.with(Verdict::Pending).count() as f64 / total as f64,
                time_left: instruments.budget.time_left(),
                ..Progress::default()
            });
            let finding = &found.findings[position];
            let judged = isolate(self.run.host, &finding.file, || self.judge(found, position, instruments))?
                .unwrap_or_else(|failed| vec![finding.clone().judged(Verdict::Unchecked, failed.reason)]);
            let has_run = judged.iter().any(|it| !it.behaviour.is_empty());
            found.findings.splice(position..=position, judged);
            if has_run {
                report::write(self.run, found, scope)?;
            }
        }
        report::write(self.run, found, scope)
    }

    /// Splits off the places in each method that does not hold up, and accepts the rest.
    fn judge(&mut self, found: &Findings, position: usize, instruments: &mut Instruments) -> Result<Vec<Finding>> {
        let finding = &found.findings[position];
        let (mut places, mut judged, mut compared) = (finding.places.clone(), Vec::new(), Vec::new());
        let mut split = |places: &mut Vec<Place>, is_hit: &dyn Fn(&Place) -> bool, verdict, note: String| {
            let hit = places.extract_if(.., |place| is_hit(place)).collect_vec();
            judged.extend((!hit.is_empty()).then(|| finding.at(hit).judged(verdict, note)));
        };
        let owned = found.with(Verdict::Accepted).filter(|it| !it.is_proved()).flat_map(Finding::methods).collect_vec();
        let is_owned = |place: &Place| place.methods.iter().any(|method| owned.contains(&method));
        split(&mut places, &is_owned, Verdict::Rejected, "another patch rewrites its method".into());

        for target in &finding.built.targets {
            let is_edited = finding.methods().contains(&target.method);
            // A field's initialiser is a part of every constructor. For any other effect from afar, all are to blame.
            let is_hit = |place: &Place| {
                place.methods.contains(&target.method)
                    || !is_edited
                    || place.methods.is_empty() && target.method.name == "<init>"
            };
            if !places.iter().any(is_hit) {
                continue;
            }
            match self.compare(found, finding, target, instruments)? {
                Ok(behaviour) => compared.push((target, behaviour)),
                Err((verdict, note)) => split(&mut places, &is_hit, verdict, note),
            }
        }
        if !finding.built.initialisers.is_empty() {
            split(&mut places, &|place| place.methods.is_empty(), Verdict::Unchecked, UNCOMPARED.into());
        }

        let is_whole = places.len() == finding.places.len();
        let rest = if is_whole { vec![finding.clone()] } else { instruments.screen.screen(finding.at(places))? };
        for mut part in rest {
            if part.verdict == Verdict::Pending && !part.built.initialisers.is_empty() {
                part = part.judged(Verdict::Unchecked, UNCOMPARED);
            } else if part.verdict == Verdict::Pending {
                let own = compared
                    .iter()
                    .filter(|(target, _)| part.built.targets.iter().any(|it| it.method == target.method));
                part.behaviour = own
                    .map(|(target, same)| Compared { method: target.to_string(), behaviour: same.clone() })
                    .collect();
                part = instruments.budget.aside(|| self.vet(part))?;
            }
            judged.push(part);
        }
        Ok(judged)
    }

    /// How a method is known to behave the same, or its verdict and why.
    fn compare(
        &mut self,
        found: &Findings,
        finding: &Finding,
        target: &Target,
        instruments: &mut Instruments,
    ) -> Result<Result<Behaviour, (Verdict, String)>> {
        let unchecked = |why: &str| Ok(Err((Verdict::Unchecked, why.to_owned())));
        let tests = self.baseline.covering_within(target, QUICK_TESTS);
        if tests.is_empty() {
            return unchecked(&format!("no passing test reaches {target}"));
        } else if instruments.budget.left().is_zero() {
            return unchecked(NO_TIME);
        }
        let (variant, classes) = (finding.variant(), &finding.built.classes);
        let workload = self.evaluator.workload(target, &tests)?;
        for aside in workload.set_aside().iter().filter(|aside| self.baseline.withdraw(aside)) {
            self.run.host.warn(&format!("Set aside: {} {}.", aside.test, aside.reason));
        }
        if let Some(why) = workload.unusable() {
            return unchecked(why);
        }
        let outcome = self.evaluator.evaluate(&workload, std::slice::from_ref(&variant))?.remove(0);
        if !outcome.passed() {
            let failure = outcome.runs.iter().flatten().find(|result| !result.passed());
            let why = failure.map(|it| format!("{} fails with it ({})", it.test, it.cause()));
            return Ok(Err((Verdict::Rejected, why.unwrap_or_else(|| "its tests cannot run on it".into()))));
        }
        let behaviour = self.behaviour(found, target, (&variant, classes), finding.is_proved())?;
        Ok(match behaviour {
            Behaviour::Same { .. } => Ok(behaviour),
            Behaviour::Differs(_) => Err((Verdict::Rejected, format!("it passes its tests, but {behaviour}"))),
            Behaviour::Unchecked { why } => Err((Verdict::Unchecked, why)),
        })
    }

    /// The classes may hold other patches than the variant's.
    pub fn behaviour(
        &mut self,
        found: &Findings,
        target: &Target,
        (variant, classes): (&Variant, &Classes),
        is_proved: bool,
    ) -> Result<Behaviour> {
        let code =
            classes.values().fold(Sha256::new_with_prefix(target.to_string()), |sum, it| sum.chain_update(&it.0));
        self.journal.remember(&["behaviour", &short_digest(code), &is_proved.to_string()], || {
            self.record(found, target)?;
            let recording = &self.recordings[&target.reference];
            self.checker.check(target, recording, variant, classes, is_proved, self.run.options.seed)
        })
    }

    /// Records a method unless that is done, together with those whose turn comes next.
    fn record(&mut self, found: &Findings, target: &Target) -> Result<()> {
        let recordings = &mut self.recordings;
        if recordings.contains_key(&target.reference) {
            return Ok(());
        }
        let next = found.with(Verdict::Pending).flat_map(|finding| &finding.built.targets);
        let wanted = [target].into_iter().chain(next).filter(|it| !recordings.contains_key(&it.reference));
        let covered =
            wanted.unique_by(|it| &it.reference).map(|it| (it, self.baseline.covering_within(it, QUICK_TESTS)));
        let batch = covered
            .filter(|(it, tests)| !tests.is_empty() || it.reference == target.reference)
            .take(RECORDED_TOGETHER)
            .collect_vec();
        let batch = batch.iter().map(|(target, tests)| (*target, &tests[..])).collect_vec();
        let recorded = measure::record_all(self.workspace, &batch)?;
        recordings.extend(recorded.into_iter().map(|it| (it.target.reference.clone(), it)));
        Ok(())
    }

    /// Accepts a finding, if the user's command does.
    fn vet(&self, mut finding: Finding) -> Result<Finding> {
        if let Some(vetter) = self.vetter {
            match vetter.vet(&finding.variant())? {
                Ok(vetted) if vetted.is_same_program => finding.vetted = Some(vetted.variant),
                Ok(_) => return Ok(finding.judged(Verdict::Rejected, "`vetCommand` changes more than its layout")),
                Err(why) => return Ok(finding.judged(Verdict::Rejected, why)),
            }
            finding.after = Measures::of(&finding.text());
        }
        Ok(match screen::objection(&finding) {
            Some(why) => finding.judged(Verdict::Rejected, format!("after `vetCommand`, {why}")),
            None => finding.judged(Verdict::Accepted, ""),
        })
    }
}
