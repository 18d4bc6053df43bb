//! The patches that a job finds, from their judgement to their files.

use std::collections::{HashMap, HashSet};
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use itertools::Itertools;
use serde::Serialize;

use super::patch_file::{self, ALL, comment, one_line};
use super::{Report, Tone};
use crate::Result;
use crate::edit::{Edit, Patch, Variant};
use crate::evaluate::{SetAside, Tested};
use crate::isolate::Skipped;
use crate::judge::{Judge, Judgement, Part, Policy, Proposal, Rejection};
use crate::measure::{Effect, Interval};
use crate::rules::Refusals;
use crate::run::{PAGE, Run};
use crate::source::SourceFile;
use crate::units::counted;

/// More diffs than these are not read. The page of a run that goes on has a tenth, since it is written again and again.
const MOST_DIFFS: usize = 200;

/// A patch to one file, and what became of it. It dereferences to what its job knows besides.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding<T> {
    pub file: String,
    #[serde(rename = "verdict")]
    pub decision: Decision,
    /// Why, where the decision does not say it all.
    pub note: String,
    /// In the folder of results.
    pub patch_file: Option<String>,
    #[serde(flatten)]
    pub details: T,
    #[serde(skip)]
    pub source: Arc<SourceFile>,
    #[serde(skip)]
    pub patch: Patch,
    /// Once the patch is judged, this has the formatting of `vetCommand`.
    #[serde(skip)]
    pub variant: Variant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Decision {
    Accepted,
    /// It makes failing tests pass, which is all that can be known of a repair.
    Plausible,
    /// It would be accepted, but its file was edited during the run.
    Stale,
    /// Nothing speaks against it, but it was not shown to behave the same.
    Unchecked,
    /// It passes the tests and behaves differently.
    TestGap,
    Rejected,
    /// The budget ended first, or it cannot be timed.
    Unmeasured,
    NotSearched,
    NothingFound,
    /// The run has not come to it yet.
    Pending,
}

/// How a job words its findings.
pub trait Described {
    /// The method or file that it concerns.
    fn subject(&self) -> String;

    /// For the name of its patch file.
    fn short_name(&self) -> String;

    fn gain(&self) -> String;

    /// The lines of evidence below its headline.
    fn evidence(&self) -> Vec<String>;

    /// The lines with which the project's list of refusals would refuse it.
    fn refusals(&self) -> Vec<String>;

    /// Accepted patches of one source file that have the same bundle share a patch file.
    fn bundle(&self) -> Option<&'static str> {
        None
    }

    /// Adds charts or listings to its part of the page.
    fn illustrate(&self, _: &mut Report) {}
}

/// What a run has learnt, as `result.json` tells it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Findings<T> {
    /// False while the run goes on, and after it was interrupted.
    pub complete: bool,
    pub findings: Vec<Finding<T>>,
    pub passing_tests: usize,
    /// What `all.patch` passed.
    pub tested: Tested,
    /// What `all.patch` does to the workload.
    #[serde(skip)]
    pub effect: Option<Effect>,
    pub set_aside: Vec<SetAside>,
    pub skipped: Vec<Skipped>,
}

impl<T> Finding<T> {
    pub fn new(source: &Arc<SourceFile>, patch: Patch, details: T) -> Finding<T> {
        let (file, variant) = (source.path().to_owned(), patch.apply(source).variant);
        let (decision, note) = (Decision::Pending, String::new());
        Finding { file, decision, note, patch_file: None, details, source: source.clone(), patch, variant }
    }

    pub fn proposal(&self) -> Proposal {
        Proposal::of(&self.patch, self.variant.clone())
    }

    pub fn part(&self) -> Part<'_> {
        Part { file: &self.source, patch: &self.patch, mended: &[] }
    }

    pub fn decide(&mut self, decision: Decision, note: impl ToString) {
        (self.decision, self.note) = (decision, note.to_string());
    }

    pub fn decided(mut self, decision: Decision, note: impl ToString) -> Finding<T> {
        self.decide(decision, note);
        self
    }

    pub fn reject(&mut self, rejection: &Rejection) {
        let decision = match rejection {
            Rejection::Unchecked(_) | Rejection::OutOfTime => Decision::Unchecked,
            Rejection::Stale => Decision::Stale,
            _ => Decision::Rejected,
        };
        self.decide(decision, rejection);
    }

    /// Takes over the judge's word, and the text that was judged.
    pub fn adopt(&mut self, judgement: &Judgement) {
        self.variant = judgement.variant.clone();
        self.decide(Decision::Accepted, "");
        judgement.rejection().into_iter().for_each(|rejection| self.reject(rejection));
    }
}

impl<T> Finding<T>
where
    Finding<T>: Described,
{
    /// The headline, an empty line and the evidence.
    fn account(&self) -> Vec<String> {
        let (subject, gain, note) = (self.subject(), self.gain(), &self.note);
        let headline = match self.decision {
            Decision::Accepted => format!("{subject}: {gain}"),
            Decision::TestGap => format!("Do not apply. This change to {subject} passes its tests, and should not."),
            Decision::Stale => format!("Stale: {subject}: {gain}, but {note}."),
            _ => format!("Unchecked: {subject}: {gain}, but {note}."),
        };
        let by_operator = self.patch.edits.iter().into_group_map_by(|edit| edit.operator());
        let changes = by_operator.into_iter().sorted_by_key(|(operator, _)| *operator).map(|(operator, edits)| {
            let why = match edits[0] {
                Edit::Rewrite(rewrite) => rewrite.why,
                _ if operator == Refusals::MODEL => "A language model suggested it, and nothing proves it.",
                _ => "Found by search.",
            };
            format!("Change: {operator}, at {}. {why}", counted(edits.len(), "place"))
        });
        [headline, String::new()].into_iter().chain(changes).chain(self.evidence()).collect()
    }

    /// The entries that refuse it are never wrapped, so that they can be copied.
    fn header(&self, refused: &str) -> String {
        let entries = self.refusals().iter().map(|entry| format!("#   {}\n", one_line(entry))).join("");
        let mut header = comment(&self.account());
        if !entries.is_empty() && self.decision != Decision::TestGap {
            header += &comment(&[format!("To refuse this change, add what follows, without its `#`, to {refused}:")]);
            header += &entries;
        }
        header + "\n"
    }

    /// Text that `vetCommand` has formatted cannot be joined with another patch's.
    fn bundle_key(&self) -> Option<(String, &'static str)> {
        let is_plain = || self.patch.apply(&self.source).variant.unified_diff() == self.variant.unified_diff();
        let bundle = self.bundle().filter(|_| self.decision == Decision::Accepted && is_plain());
        bundle.map(|bundle| (self.file.clone(), bundle))
    }
}

impl<T> Deref for Finding<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.details
    }
}

impl<T> DerefMut for Finding<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.details
    }
}

impl Decision {
    /// The folder for its patches, and their heading on the page.
    fn place(self) -> Option<(&'static str, &'static str)> {
        match self {
            Decision::Accepted | Decision::Plausible => Some(("patches", "Accepted patches")),
            Decision::Stale => Some(("stale", "Patches for files that were edited during the run")),
            Decision::Unchecked => Some(("unchecked", "Not shown to behave the same")),
            Decision::TestGap => Some(("test-gaps", "Test gaps")),
            _ => None,
        }
    }
}

impl<T> Findings<T>
where
    Finding<T>: Described,
{
    pub fn new(skipped: Vec<Skipped>) -> Findings<T> {
        let (complete, findings, passing_tests, tested, effect, set_aside) = Default::default();
        Findings { complete, findings, passing_tests, tested, effect, set_aside, skipped }
    }

    pub fn with(&self, decision: Decision) -> impl Iterator<Item = &Finding<T>> {
        self.findings.iter().filter(move |finding| finding.decision == decision)
    }

    /// Has the accepted patches judged together, and writes those that hold as `all.patch`.
    pub fn deliver(&mut self, run: &Run, judge: &mut Judge, policy: Policy) -> Result<()> {
        let mut accepted = self.findings.iter_mut().filter(|it| it.decision == Decision::Accepted).collect_vec();
        let delivered = judge.deliver(&accepted.iter().map(|finding| finding.part()).collect_vec(), policy)?;
        for (position, rejection) in delivered.refused {
            accepted[position].reject(&rejection);
        }
        self.set_aside = judge.baseline.set_aside().to_vec();
        let Some(tested) = delivered.judgement.tested else { return Ok(()) };
        let mut lines =
            vec![format!("Every accepted patch, each with its own file of evidence. Together they pass {tested}.")];
        self.effect = delivered.judgement.effect;
        lines.extend(self.headline());
        lines.extend(self.with(Decision::Accepted).map(|it| format!("{}: {}", it.short_name(), it.gain())));
        self.tested = tested;
        run.output.write(ALL, patch_file::content(&lines, &delivered.judgement.variant))
    }

    fn headline(&self) -> Option<String> {
        self.effect.as_ref().map(|effect| format!("With {ALL}, {effect}."))
    }

    /// Gives each patch a file in the folder for its decision, and withdraws those from other folders.
    pub fn place_patches(&mut self, run: &Run) -> Result<()> {
        let number_of =
            |name: &String| Some(name[..name.find('/')? + name.split_once('/')?.1.find('-')? + 1].to_owned());
        let mut taken: HashSet<String> =
            self.findings.iter().flat_map(|it| &it.patch_file).filter_map(number_of).collect();
        let mut bundles = HashMap::new();
        for finding in &mut self.findings {
            let folder = finding.decision.place().map(|(folder, _)| folder);
            if let Some(old) = finding.patch_file.take_if(|old| old.split('/').next() != folder) {
                run.output.remove(&old)?;
            }
            let bundle = finding.bundle_key();
            let shared = bundle.as_ref().and_then(|key| bundles.get(key)).cloned();
            finding.patch_file = finding.patch_file.take().or(shared).or_else(|| {
                let folder = folder?;
                let mut numbers = (run.output.first_number()..).map(|number| format!("{folder}/{number:02}"));
                Some(format!("{}-{}.patch", numbers.find(|it| taken.insert(it.clone()))?, finding.short_name()))
            });
            bundles.extend(bundle.zip(finding.patch_file.clone()));
        }
        Ok(())
    }

    /// Brings the patch files up to date. `refused` names the project's list of refusals.
    pub fn write_patches(&mut self, run: &Run, refused: &str) -> Result<()> {
        self.place_patches(run)?;
        let by_name = self.findings.iter().filter_map(|it| Some((it.patch_file.as_ref()?, it))).into_group_map();
        for (name, findings) in by_name {
            let together = (findings.len() > 1).then(|| findings.iter().map(|it| (&it.source, &it.patch)));
            let together = together.and_then(Variant::together);
            let header = findings.iter().map(|finding| finding.header(refused)).join("");
            let diff = together.as_ref().unwrap_or(&findings[0].variant).unified_diff();
            run.output.write(name, [header.into_bytes(), diff].concat())?;
        }
        Ok(())
    }

    /// The start of the page, with the patches. `no_patch` is the answer of a run that accepted none.
    pub fn page(&self, job: &str, no_patch: &str, counts: &[(&str, usize)]) -> Report {
        let answer = match self.with(Decision::Accepted).count() {
            _ if !self.complete => "This run had not finished, so its patches were not yet tested together.".to_owned(),
            0 => no_patch.to_owned(),
            count => {
                let apply = format!("Apply {ALL}, beside this page, from the build's root.");
                self.headline().into_iter().chain([format!("{} accepted.", counted(count, "patch")), apply]).join(" ")
            }
        };
        let mut report = Report::new(job, &answer);
        let counts = counts.iter().copied().chain([("Passing tests", self.passing_tests)]);
        report.facts(counts.map(|(label, count)| (label, crate::units::count(count as f64))));
        let patches = self.findings.iter().filter(|it| it.patch_file.is_some()).sorted_by_key(|it| it.decision);
        let shown = patches.take(if self.complete { MOST_DIFFS } else { MOST_DIFFS / 10 });
        for (place, findings) in &shown.chunk_by(|finding| finding.decision.place()) {
            report.heading(place.unwrap_or_default().1);
            for finding in findings {
                let (badge, tone) = match finding.decision {
                    Decision::Accepted => (finding.gain(), Tone::Good),
                    Decision::TestGap => ("do not apply".to_owned(), Tone::Bad),
                    decision => (decision.to_string(), Tone::Plain),
                };
                report.finding(&finding.subject(), &badge, tone).diff(patch_file::diff_text(&finding.variant));
                // An accepted patch's headline is its heading here.
                let lines = finding.account().into_iter().skip(usize::from(finding.decision == Decision::Accepted));
                let file = finding.patch_file.iter().map(|file| format!("File: {file}"));
                report.list(lines.filter(|line| !line.is_empty()).chain(file));
                finding.illustrate(&mut report);
            }
        }
        report
    }

    /// Ends the page with what was left out, and writes it.
    pub fn write_page(&self, run: &Run, mut report: Report) -> Result<()> {
        report.reasons("Skipped", self.skipped.iter().map(|skipped| (&*skipped.what, &*skipped.reason)));
        report.set_aside(&self.set_aside);
        run.output.write(PAGE, report.html())
    }

    /// Lists the patches on the console. `no_patch` is the last word of a run that accepted none.
    pub fn conclude(&self, run: &Run, no_patch: &str) {
        let lists = [
            (Decision::Unchecked, format!("not shown to behave the same, so left out ({})", run.shown("unchecked"))),
            (Decision::Stale, "for files edited during the run, so left out".to_owned()),
            (Decision::Accepted, "accepted".to_owned()),
        ];
        for (decision, title) in lists {
            let edits = |finding: &Finding<T>| finding.patch.edits.iter().map(Edit::operator).unique().join(", ");
            let rows = self.with(decision).map(|it| [it.short_name(), it.gain(), edits(it)]).collect_vec();
            let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
            if !rows.is_empty() {
                run.host.info(&format!("{} {title}:", counted(rows.len(), "patch")));
            }
            for [name, gain, edits] in rows.iter().take(MOST_DIFFS / 5) {
                run.host.info(&format!("  {name:0$}  {gain:1$}  {edits}", width(0), width(1)));
            }
        }
        if let Some((headline, effect)) = self.headline().zip(self.effect.as_ref()) {
            run.host.info(&headline);
            for (name, Interval { estimate, low, high }) in effect.by_part.iter().filter(|(_, it)| it.low > 1.0) {
                run.host.info(&format!("  {name}: {estimate:.2}x ({low:.2} to {high:.2})"));
            }
        }
        run.host.info(&format!("The report is {}", run.shown(PAGE)));
        match self.with(Decision::Accepted).next() {
            Some(_) => run.say_how_to_apply(),
            None => run.host.info(no_patch),
        }
    }
}
