//! A verdict for everything that changed, and for whatever else got dearer through it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;
use std::ops::RangeInclusive;

use itertools::Itertools;
use serde::Serialize;

use super::accepted::Accepted;
use super::case::{Case, Standing, assess};
use super::changes::{Changes, Name, class_of, is_initialiser};
use super::growth::Count;
use super::measuring::Bench;
use crate::profile::Failure;

const NAMED_CAUSES: usize = 3;

/// The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Verdict {
    Regressed,
    Unmeasured,
    Accepted,
    Passed,
    New,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    Method,
    Class,
    Library,
    Resource,
    /// One that a change broke or slowed, where it is not known which.
    Test,
}

/// The cost of one call on each side.
#[derive(Clone, Copy, Debug, Serialize)]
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

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    /// Or what else `kind` says.
    pub method: Name,
    pub kind: Kind,
    pub verdict: Verdict,
    /// Whole sentences.
    pub note: String,
    /// From the build's root.
    pub path: Option<String>,
    pub lines: Option<RangeInclusive<usize>>,
    /// How many were compared.
    pub tests: usize,
    pub work: Option<Figure>,
    pub allocation: Option<Figure>,
    /// In nanoseconds.
    pub time: Option<Figure>,
    /// Where the cost shows outside the change: the changes that ran with this method, or the method that this slows.
    pub related: Vec<Name>,
    /// The file of a patch that undoes the regression.
    pub patch: Option<String>,
    /// It allocates more, and its work falls by a greater factor.
    pub trades_memory: bool,
    /// How many times as long a whole test now takes through it.
    #[serde(skip)]
    pub setback: Option<f64>,
}

impl Finding {
    pub fn new(method: Name, kind: Kind) -> Finding {
        let (note, path, lines, tests, related, patch, trades_memory, setback) = Default::default();
        let (verdict, [work, allocation, time]) = (Verdict::Passed, [None; 3]);
        Finding {
            method,
            kind,
            verdict,
            note,
            path,
            lines,
            tests,
            work,
            allocation,
            time,
            related,
            patch,
            trades_memory,
            setback,
        }
    }

    /// Adds a sentence to the note.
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
            if self.verdict == Verdict::Passed {
                self.note = format!("It allocates {allocation} as much, for {gain:.2}x less work.");
            }
        }
    }

    /// Each with its name and unit.
    pub fn figures(&self) -> impl Iterator<Item = (&'static str, &'static str, Figure)> {
        let all =
            [("work", "operations", self.work), ("allocation", "bytes", self.allocation), ("time", "ns", self.time)];
        all.into_iter().filter_map(|(name, unit, figure)| Some((name, unit, figure?)))
    }

    /// The counts that are over their thresholds.
    pub fn exceeded(&self) -> Vec<Count> {
        let counts = Count::ALL.into_iter().zip([self.work, self.allocation]);
        counts.filter_map(|(count, figure)| (figure?.standing == Standing::Exceeds).then_some(count)).collect()
    }

    /// The greatest of the ratios that are over their thresholds.
    pub fn excess(&self) -> Option<f64> {
        let figures = self.figures().map(|(.., figure)| figure).filter(|it| it.standing == Standing::Exceeds);
        figures.map(|figure| figure.ratio()).chain(self.setback).max_by(f64::total_cmp)
    }

    /// Sets the verdict by the worst figure, unless all are within their thresholds.
    pub fn judge(&mut self) {
        let worst = self.figures().map(|(.., figure)| figure.standing).max().unwrap_or(Standing::Within);
        let figures = self.figures().filter(|(.., figure)| figure.standing == worst);
        let figures =
            figures.map(|(name, unit, it)| format!("{name} {it} ({:.0} to {:.0} {unit})", it.before, it.after));
        let figures = figures.collect_vec().join(", ");
        (self.verdict, self.note) = match worst {
            Standing::Within => return,
            Standing::Unsteady => (Verdict::Unmeasured, format!("Its runs differ too much to be sure of {figures}.")),
            Standing::Suspected => (Verdict::Unmeasured, format!("It could not be measured again, after {figures}.")),
            Standing::Exceeds => (Verdict::Regressed, format!("A call costs more: {figures}.")),
        };
    }
}

pub fn find(bench: &Bench) -> Vec<Finding> {
    let Bench { changes, evidence, .. } = bench;
    let places: HashMap<_, _> =
        bench.head.inventory().methods().map(|(name, method, class)| (name, (&class.path, &method.lines))).collect();
    let caused = evidence.cases.iter().flat_map(|(test, case)| case.causes.iter().map(move |cause| (cause, test)));
    let caused = caused.into_group_map();
    let blank = |name: &Name, kind| {
        let (path, lines) = places.get(name).map_or((None, None), |&(path, lines)| (path.clone(), lines.clone()));
        let tests = caused.get(name).map_or(0, |tests| tests.iter().filter(|test| !test.method.is_empty()).count());
        Finding { path, lines, tests, ..Finding::new(name.clone(), kind) }
    };

    let mut findings = BTreeMap::new();
    let methods = changes.edited.iter().chain(&changes.added).map(|name| (name, Kind::Method));
    let others = (changes.declarations.iter().map(|name| (name, Kind::Class)))
        .chain(changes.libraries.keys().map(|name| (name, Kind::Library)))
        .chain(changes.resources.keys().map(|name| (name, Kind::Resource)));
    for (name, kind) in methods.chain(others) {
        let mut finding = blank(name, kind);
        (finding.verdict, finding.note) = coverage(bench, &finding, caused.contains_key(name));
        // What javac adds to a new class is of no interest.
        if finding.lines.is_some() || !changes.added.contains(name) {
            findings.insert(name.clone(), finding);
        }
    }

    let mut dearer = Vec::new();
    for (method, cases) in evidence.by_method() {
        let cases = cases.into_iter().map(|(_, case)| case).collect_vec();
        let mut finding = findings.get(method).cloned().unwrap_or_else(|| blank(method, Kind::Method));
        [finding.work, finding.allocation] = Count::ALL.map(|count| {
            let (standing, growth) = assess(&cases, method, count, bench.thresholds.of(count));
            let [before, after] =
                [0.0, growth.increase].map(|more| (growth.before + more).max(0.0) / growth.calls.max(1.0));
            Some(Figure { before, after, standing })
        });
        finding.weigh_allocation(&cases);
        finding.judge();
        let is_dearer = finding.figures().any(|(.., figure)| figure.standing >= Standing::Suspected);
        if !changes.touches(method) && (is_dearer || finding.trades_memory) {
            (finding.related, finding.tests) = (likeliest_causes(method, &cases), cases.len());
            dearer.push(finding);
        } else if changes.touches(method) {
            if let Some(helper) = dearest_helper(&finding, &cases, changes) {
                finding.note += &format!(" Much of its cost lies in the new {helper}.");
            }
            findings.insert(method.clone(), finding);
        }
    }
    for finding in findings.values_mut().filter(|it| it.verdict == Verdict::Passed && it.work.is_none()) {
        if finding.kind == Kind::Method && !is_initialiser(&finding.method) {
            (finding.verdict, finding.note) = (Verdict::Unmeasured, "No test runs it alike on both sides.".into());
        }
    }
    for mut finding in dearer {
        if let [cause] = &finding.related[..]
            && let Some(culprit) = findings.get_mut(cause).filter(|it| it.verdict > finding.verdict)
            && finding.verdict != Verdict::Passed
        {
            culprit.verdict = finding.verdict;
            let verb = if finding.verdict == Verdict::Regressed { "makes" } else { "may make" };
            culprit.note = format!("It {verb} {} dearer. {}", finding.method, finding.note);
            (culprit.work, culprit.allocation) = (finding.work, finding.allocation);
            culprit.related = vec![finding.method.clone()];
        }
        finding.name_related("Its own code is the same. What changed around it");
        findings.insert(finding.method.clone(), finding);
    }
    findings.into_values().collect()
}

/// Gives the lines of the entries that were needed.
pub fn accept(findings: &mut [Finding], accepted: &Accepted) -> BTreeSet<usize> {
    let mut used = BTreeSet::new();
    for finding in findings.iter_mut().filter(|finding| finding.verdict == Verdict::Regressed) {
        let names = finding.related.iter().chain([&finding.method]).map(|name| &**name).collect_vec();
        let Some(entry) = accepted.entry(&names) else { continue };
        used.insert(entry.line);
        let place = format!("{}, line {}", accepted.file, entry.line);
        if finding.excess().is_some_and(|ratio| ratio > entry.limit) {
            finding.note += &format!(" That is over the {}x of {place}.", entry.limit);
        } else {
            finding.verdict = Verdict::Accepted;
            finding.note += &format!(" Accepted by {place}.");
        }
    }
    used
}

/// The verdict if no figure is over its threshold.
fn coverage(bench: &Bench, finding: &Finding, is_compared: bool) -> (Verdict, String) {
    let Bench { changes, evidence, left_out, .. } = bench;
    let name = &finding.method;
    let unmeasured = |why: String| (Verdict::Unmeasured, why);
    let is_new = changes.added.contains(name);
    if let Some((test, _)) = evidence.lost.iter().find(|(_, lost)| lost.causes.contains(name)) {
        return unmeasured(format!("{test} passed before the change, and now {}.", evidence.set_aside[test].why));
    }
    if evidence.uncounted.contains(name) || evidence.uncounted.contains(owner(finding)) {
        return unmeasured("Its work cannot be counted: it is too large, or of an unknown form.".into());
    }
    if is_compared {
        if let Some(why) = blind_spot(bench, finding).filter(|_| !is_new) {
            return unmeasured(format!("It is within the thresholds in the tests that were compared, but {why}."));
        }
        let note = match () {
            () if is_new => "Its cost counts for the methods that call it.",
            () if is_initialiser(name) => "It runs once, so only its effect on other methods counts.",
            () => "",
        };
        return (if is_new { Verdict::New } else { Verdict::Passed }, note.to_owned());
    }
    match evidence.uncompared.values().find(|it| it.causes.contains(name)) {
        // Otherwise it may be an old method under a new signature.
        Some(_) if is_new && changes.removed.iter().all(|old| class_of(old) != class_of(name)) => {
            (Verdict::New, "The reference has nothing to compare it with.".to_owned())
        }
        Some(_) if !bench.is_stored() => unmeasured("The tests that run it do not pass on the base's code.".into()),
        Some(it) => unmeasured(format!("The tests that run it {}. `base` can compare such tests.", it.why)),
        None if !left_out.is_empty() => unmeasured("The budget ended before a test ran it.".into()),
        None => match evidence.set_aside.iter().next() {
            Some((test, it)) => unmeasured(format!("No passing test runs it. One that might, {test}, {}.", it.why)),
            None => unmeasured("No test runs it.".into()),
        },
    }
}

/// What could have shown a regression and was not compared, as a clause.
fn blind_spot(bench: &Bench, finding: &Finding) -> Option<String> {
    let Bench { evidence, left_out, uses, .. } = bench;
    let name = &finding.method;
    if let [first, rest @ ..] = &left_out[..] {
        let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
        return Some(format!("the budget ended before {}{more}", first.name));
    }
    let changed = evidence.uncompared.iter().find(|(_, it)| it.was_there && it.causes.contains(name));
    let changed = changed.map(|(test, _)| format!("{test}, which runs it too, has changed and cannot be compared"));
    changed.or_else(|| {
        let mut cut_short = evidence.set_aside.iter().filter(|(test, aside)| {
            // The reference shows what a lost test runs.
            aside.failure != Failure::Wrong && !evidence.lost.contains_key(test)
        });
        let (test, aside) = cut_short.find(|(test, aside)| {
            let distance = || uses.distance(&test.class, owner(finding));
            aside
                .causes
                .as_ref()
                .map_or_else(|| distance().is_some(), |ran| ran.contains(name) || distance() == Some(0))
        })?;
        Some(format!("{test}, which may run it too, {}", aside.why))
    })
}

fn owner(finding: &Finding) -> &str {
    if finding.kind == Kind::Method { class_of(&finding.method) } else { &finding.method }
}

/// The new method below a regressed one that costs most, if that is half of the increase or more.
fn dearest_helper<'c>(finding: &Finding, cases: &[&'c Case], changes: &Changes) -> Option<&'c Name> {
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

/// The changes that ran in every test where a method grew, and of those the ones in its class.
fn likeliest_causes(method: &str, cases: &[&Case]) -> Vec<Name> {
    let has_grown = |case: &&&Case| Count::ALL.iter().any(|&count| case.mean(method, count).increase > 0.0);
    let counts = cases.iter().filter(has_grown).flat_map(|case| &case.causes).counts();
    let likeliest = counts.into_iter().max_set_by_key(|&(cause, count)| (count, class_of(cause) == class_of(method)));
    likeliest.into_iter().map(|(cause, _)| cause.clone()).sorted().collect()
}
