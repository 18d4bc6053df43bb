//! Gives a verdict on everything that changed, and on whatever else costs more because of it.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;

use itertools::{Itertools, chain};
use serde::Serialize;

use super::case::{Case, Standing, assess};
use super::changes::{Changes, Name, is_initialiser};
use super::growth::Count;
use super::measuring::Comparison;
use super::queries;
use crate::profile::{Failure, class_of};

const NAMED_CAUSES: usize = 3;

/// What the gate says of one finding. The worst verdict comes first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum CostVerdict {
    Regressed,
    Unmeasured,
    Accepted,
    #[default]
    Passed,
    New,
}

/// What a finding is about.
#[derive(Clone, Copy, Default, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    #[default]
    Method,
    Class,
    Library,
    Resource,
    /// A test that was broken or slowed, where it is not known which of several changes did it.
    Test,
}

/// The cost of one call on each side.
#[derive(Clone, Copy, Serialize)]
pub struct Figure {
    pub before: f64,
    pub after: f64,
    #[serde(skip)]
    pub standing: Standing,
}

impl Figure {
    pub fn ratio(&self) -> f64 {
        if self.before == self.after { 1.0 } else { self.after / self.before }
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.ratio().is_finite() { write!(f, "{:.2}x", self.ratio()) } else { f.write_str("up from none") }
    }
}

/// What the gate found out about one change, or about one method or test that a change affects.
#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CostFinding {
    /// The name of the method, or of whatever else `kind` says.
    pub method: Name,
    pub kind: Kind,
    pub verdict: CostVerdict,
    /// The explanation, in whole sentences.
    pub note: String,
    /// The path of the source file from the build's root.
    pub path: Option<String>,
    pub lines: Option<RangeInclusive<usize>>,
    /// The number of tests that were compared.
    pub tests: usize,
    pub work: Option<Figure>,
    pub allocation: Option<Figure>,
    /// The time of one call, in nanoseconds.
    pub time: Option<Figure>,
    /// The statements and requests in all its tests. If one is sent too often, this is for that one in its worst test.
    pub queries: Option<Figure>,
    /// The note names a statement that it sends more often.
    #[serde(skip)]
    pub sends_more: bool,
    /// Where a cost shows outside the change that causes it, the two name each other here.
    pub related: Vec<Name>,
    /// The file of a patch that undoes the regression.
    pub patch: Option<String>,
    /// It allocates more, and its work falls by a greater factor.
    pub trades_memory: bool,
    /// How many times as long a whole test now takes through it.
    #[serde(skip)]
    pub setback: Option<f64>,
}

impl CostFinding {
    /// Says that the cost could not be judged, and why.
    pub fn doubt(&mut self, note: impl Into<String>) {
        (self.verdict, self.note) = (CostVerdict::Unmeasured, note.into());
    }

    /// Adds a sentence that names the related changes to the note.
    pub fn name_related(&mut self, opening: &str) {
        if !self.related.is_empty() {
            let more = if self.related.len() > NAMED_CAUSES { ", and more" } else { "" };
            self.note += &format!(" {opening}: {}{more}.", self.related.iter().take(NAMED_CAUSES).join(", "));
        }
    }

    /// Lets more allocation pass where the work of the method, or of its tests, falls by a greater factor.
    fn weigh_allocation(&mut self, cases: &[&Case]) {
        let (Some(work), Some(allocation)) = (self.work, &mut self.allocation) else { return };
        let [before, after] =
            [0, 1].map(|side| cases.iter().map(|it| it.stacks[side].total().work as f64).sum::<f64>());
        let gain = work.ratio().recip().max(before / after);
        if allocation.standing > Standing::Within && work.standing == Standing::Within && gain > allocation.ratio() {
            (allocation.standing, self.trades_memory) = (Standing::Within, true);
            if self.verdict == CostVerdict::Passed {
                self.note = format!("It allocates {allocation} as much, for {gain:.2}x less work.");
            }
        }
    }

    /// Lists the figures that were measured, each with its name and unit.
    pub fn figures(&self) -> impl Iterator<Item = (&'static str, &'static str, Figure)> {
        let all =
            [("work", "operations", self.work), ("allocation", "bytes", self.allocation), ("time", "ns", self.time)];
        all.into_iter().filter_map(|(name, unit, figure)| Some((name, unit, figure?)))
    }

    /// Lists the counts that are over their thresholds.
    pub fn exceeded(&self) -> Vec<Count> {
        let counts = Count::ALL.into_iter().zip([self.work, self.allocation]);
        counts.filter_map(|(count, figure)| (figure?.standing == Standing::Exceeds).then_some(count)).collect()
    }

    /// Gives the greatest of the ratios that are over their thresholds.
    pub fn excess(&self) -> Option<f64> {
        let figures = chain!(self.work, self.allocation, self.time, self.queries);
        let figures = figures.filter(|it| it.standing == Standing::Exceeds);
        figures.map(|figure| figure.ratio()).chain(self.setback).reduce(f64::max)
    }

    /// Gives the standing of the worst figure.
    fn standing(&self) -> Standing {
        chain!(self.work, self.allocation, self.time).map(|figure| figure.standing).fold(Standing::Within, Ord::max)
    }

    /// Sets the verdict by the worst figure, unless all are within their thresholds.
    pub fn judge(&mut self) {
        let worst = self.standing();
        let figures = self
            .figures()
            .filter(|(.., figure)| figure.standing == worst)
            .map(|(name, unit, it)| format!("{name} {it} ({:.0} to {:.0} {unit})", it.before, it.after))
            .join(", ");
        match worst {
            Standing::Within => {}
            Standing::Unsteady => self.doubt(format!("Its runs differ too much to be sure of {figures}.")),
            Standing::Suspected => self.doubt(format!("It could not be measured again, after {figures}.")),
            Standing::Exceeds => {
                (self.verdict, self.note) = (CostVerdict::Regressed, format!("A call costs more: {figures}."))
            }
        }
    }
}

/// Turns the counts into findings, in the order of their names.
pub fn find(comparison: &Comparison) -> Vec<CostFinding> {
    let Comparison { changes, evidence, .. } = comparison;
    let blank = |name: &Name, kind| comparison.blank(name, kind);

    let mut findings = BTreeMap::new();
    let changed = chain!(
        changes.edited.iter().chain(&changes.added).map(|name| blank(name, Kind::Method)),
        changes.declarations.iter().map(|name| blank(name, Kind::Class)),
        changes.libraries.keys().map(|name| blank(name, Kind::Library)),
        changes.resources.keys().map(|name| blank(name, Kind::Resource)),
    );
    // A new method without lines was added by javac, and is of no interest.
    for mut finding in changed.filter(|it| it.lines.is_some() || !changes.added.contains(&it.method)) {
        let name = finding.method.clone();
        if let Some(why) = why_unmeasured(comparison, &finding) {
            finding.doubt(why);
        } else if changes.added.contains(&name) {
            finding.verdict = CostVerdict::New;
            let is_compared = evidence.compares(&name);
            finding.note += if is_compared {
                "Its cost counts for the methods that call it."
            } else {
                "The reference has nothing to compare it with."
            };
        } else if is_initialiser(&name) {
            finding.note += "It runs once, so only its effect on other methods counts.";
        }
        findings.insert(name, finding);
    }

    // These methods cost more although their own code is the same.
    let mut affected = Vec::new();
    for (method, cases) in evidence.by_method() {
        let cases = cases.into_iter().map(|(_, case)| case).collect_vec();
        let mut finding = findings.get(method).cloned().unwrap_or_else(|| blank(method, Kind::Method));
        [finding.work, finding.allocation] = Count::ALL.map(|count| {
            let (standing, growth) = assess(&cases, method, count, count.threshold(&comparison.run.options));
            let [before, after] =
                [0.0, growth.increase].map(|more| (growth.before + more).max(0.0) / growth.calls.max(1.0));
            Some(Figure { before, after, standing })
        });
        if finding.standing() > Standing::Within && queries::explain(comparison, method) {
            chain(&mut finding.work, &mut finding.allocation).for_each(|figure| figure.standing = Standing::Within);
            finding.note += " Its work changes with its statements, so it is judged by their counts.";
            finding.note = finding.note.trim_start().to_owned();
        }
        finding.weigh_allocation(&cases);
        finding.judge();
        if changes.touches(method) {
            if let Some(helper) = costliest_helper(&finding, &cases, changes) {
                finding.note += &format!(" Much of its cost lies in the new {helper}.");
            }
            findings.insert(method.clone(), finding);
        } else if finding.standing() >= Standing::Suspected || finding.trades_memory {
            (finding.related, finding.tests) = (likeliest_causes(method, &cases), cases.len());
            affected.push(finding);
        }
    }
    for finding in findings.values_mut().filter(|it| it.verdict == CostVerdict::Passed && it.work.is_none()) {
        if finding.kind == Kind::Method && !is_initialiser(&finding.method) {
            finding.doubt("No test runs it alike on both sides.");
        }
    }
    for mut finding in affected {
        // Where only one change can be the cause, it shares the verdict.
        if let [cause] = &finding.related[..]
            && let Some(culprit) = findings.get_mut(cause).filter(|it| it.verdict > finding.verdict)
            && finding.verdict != CostVerdict::Passed
        {
            culprit.verdict = finding.verdict;
            let verb = if finding.verdict == CostVerdict::Regressed { "makes" } else { "may make" };
            culprit.note = format!("It {verb} {} cost more. {}", finding.method, finding.note);
            (culprit.work, culprit.allocation) = (finding.work, finding.allocation);
            culprit.related = vec![finding.method.clone()];
        }
        finding.name_related("Its own code is the same. What changed around it");
        findings.insert(finding.method.clone(), finding);
    }
    findings.into_values().collect()
}

/// Says why a change cannot pass even if none of its figures is over a threshold.
fn why_unmeasured(comparison: &Comparison, finding: &CostFinding) -> Option<String> {
    let Comparison { changes, evidence, left_out, .. } = comparison;
    let name = &finding.method;
    let owner = if finding.kind == Kind::Method { class_of(name) } else { name };
    let is_new = changes.added.contains(name);
    if let Some((test, _)) = evidence.lost.iter().find(|(_, lost)| lost.causes.contains(name)) {
        return Some(evidence.describe_loss(test));
    }
    if evidence.uncounted.contains(name) || evidence.uncounted.contains(owner) {
        return Some("Its work cannot be counted: it is too large, or of an unknown form.".into());
    }
    if evidence.compares(name) {
        let why = blind_spot(comparison, name, owner).filter(|_| !is_new)?;
        return Some(format!("It is within the thresholds in the tests that were compared, but {why}."));
    }
    Some(match evidence.uncompared.values().find(|it| it.causes.contains(name)) {
        // A new method needs no comparison, unless its class lost one: then it may be that one with a new signature.
        Some(_) if is_new && changes.removed.iter().all(|old| class_of(old) != owner) => return None,
        Some(_) if !comparison.is_stored() => "The tests that run it do not pass on the base's code.".into(),
        Some(it) => format!("The tests that run it {}. `base` can compare such tests.", it.why),
        None if !left_out.is_empty() => "The budget ended before a test ran it.".into(),
        None => match evidence.set_aside.first_key_value() {
            Some((test, it)) => format!("No passing test runs it. One that might, {test}, {}.", it.why),
            None => "No test runs it.".into(),
        },
    })
}

/// Names, in a clause, a test that could have shown a regression of a change and was not compared. `owner` is the class
/// of the change, or the library or resource itself.
fn blind_spot(comparison: &Comparison, name: &Name, owner: &str) -> Option<String> {
    let Comparison { evidence, left_out, uses, .. } = comparison;
    if let Some(first) = left_out.front() {
        return Some(format!("the budget ended before {} (classes of tests left out: {})", first.name, left_out.len()));
    }
    if let Some((test, _)) = evidence.uncompared.iter().find(|(_, it)| it.was_there && it.causes.contains(name)) {
        return Some(format!("{test}, which runs it too, has changed and cannot be compared"));
    }
    let (test, failed) = evidence.set_aside.iter().find(|(test, failed)| {
        // A lost test is no blind spot, since its run on the reference shows which changes it reaches.
        let was_cut_short = failed.failure != Failure::Wrong && !evidence.lost.contains_key(test);
        was_cut_short
            && match &failed.causes {
                Some(ran) => ran.contains(name) || uses.distance(&test.class, owner) == Some(0),
                None => uses.distance(&test.class, owner).is_some(),
            }
    })?;
    Some(format!("{test}, which may run it too, {}", failed.why))
}

/// Finds the costliest new method that a regressed one calls, if it makes up at least half of the increase.
fn costliest_helper<'c>(finding: &CostFinding, cases: &[&'c Case], changes: &Changes) -> Option<&'c Name> {
    let count = *finding.exceeded().first()?;
    let mut costs = BTreeMap::<&Name, f64>::new();
    for stacks in cases.iter().map(|case| &case.stacks[1]) {
        let mut entered = None;
        for (node, total) in stacks.nodes().iter().zip(stacks.totals()) {
            entered = entered.filter(|&depth| depth < node.depth);
            if entered.is_some() && changes.added.contains(&node.frame.method) {
                *costs.entry(&node.frame.method).or_default() += count.of(&total);
            }
            entered = entered.or((node.frame.method == finding.method).then_some(node.depth));
        }
    }
    let increase: f64 = cases.iter().map(|case| case.mean(&finding.method, count).increase).sum();
    let (helper, cost) = costs.into_iter().max_by(|one, other| one.1.total_cmp(&other.1))?;
    (2.0 * cost >= increase).then_some(helper)
}

/// Finds the changes that ran in most of the tests where a method grew. Among those, the ones in its class win.
fn likeliest_causes(method: &str, cases: &[&Case]) -> Vec<Name> {
    let has_grown = |case: &&&Case| Count::ALL.iter().any(|&count| case.mean(method, count).increase > 0.0);
    let counts = cases.iter().filter(has_grown).flat_map(|case| &case.causes).counts();
    let likeliest = counts.into_iter().max_set_by_key(|&(cause, count)| (count, class_of(cause) == class_of(method)));
    likeliest.into_iter().map(|(cause, _)| cause.clone()).sorted().collect()
}
