//! Rates by operator, for the log and `result.json`.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Instant;

use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::Tested;
use crate::edit::Edit;
use crate::evaluate::{SetAside, Stages, Status};
use crate::propose::subjects::Subject;
use crate::report::{self, Cell, Span, Tone};
use crate::units;

/// Half of a 95% interval, in standard deviations.
const Z: f64 = 1.959_964;

pub(super) struct Summary {
    started: Instant,
    first_patch: Instant,
    all: Counts,
    by_operator: BTreeMap<&'static str, Counts>,
    /// For each subject, hashes of its patched texts.
    distinct: Vec<HashSet<u64>>,
}

#[derive(Default)]
struct Counts {
    patches: usize,
    compiled: usize,
    passed: usize,
    timed_out: usize,
    no_op: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Report {
    /// False if the run stopped early.
    complete: bool,
    #[serde(flatten)]
    all: Rates,
    distinct_variants: usize,
    seconds: f64,
    start_up_seconds: f64,
    variants_per_second: f64,
    distinct_variants_per_second: f64,
    operators: BTreeMap<&'static str, Rates>,
    /// Wall time in seconds.
    stages: BTreeMap<&'static str, f64>,
    methods: Vec<Sampled>,
    /// The stamp of each file, since Gin's text for a line edit has no room for one.
    sources: BTreeMap<String, String>,
    set_aside: Vec<SetAside>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Rates {
    patches: usize,
    compiled: Rate,
    passed: Rate,
    timed_out: Rate,
    no_op: Rate,
}

/// A share of the patches, with Wilson's interval.
#[derive(Debug, Serialize)]
struct Rate {
    count: usize,
    rate: f64,
    low: f64,
    high: f64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Sampled {
    index: usize,
    method: String,
    tests: usize,
    distinct_variants: usize,
}

impl Summary {
    pub fn new(started: Instant, subjects: usize) -> Summary {
        let (all, by_operator, distinct) = (Counts::default(), BTreeMap::new(), vec![HashSet::new(); subjects]);
        Summary { started, first_patch: Instant::now(), all, by_operator, distinct }
    }

    pub fn patches(&self) -> usize {
        self.all.patches
    }

    /// Since start-up ended.
    pub fn variants_per_second(&self) -> f64 {
        self.all.patches as f64 / self.first_patch.elapsed().as_secs_f64()
    }

    /// A patch counts once for each operator that it uses.
    pub fn add(&mut self, tested: &Tested) {
        self.all.add(tested);
        for operator in tested.patch.edits.iter().map(Edit::operator).unique() {
            self.by_operator.entry(operator).or_default().add(tested);
        }
        let target = &tested.subject.target;
        let mut hasher = DefaultHasher::new();
        for change in tested.applied.variant.changes.iter().filter(|change| !change.is_unchanged()) {
            change.body_of(&target.method).unwrap_or_else(|| change.text()).hash(&mut hasher);
        }
        self.distinct[tested.position].insert(hasher.finish());
    }

    pub fn report(&self, subjects: &[Subject], set_aside: Vec<SetAside>, stages: Stages, complete: bool) -> Report {
        let seconds = self.started.elapsed().as_secs_f64();
        let sampled = |(subject, distinct): (&Subject, &HashSet<u64>)| Sampled {
            index: subject.index,
            method: subject.target.to_string(),
            tests: subject.tests.len(),
            distinct_variants: distinct.len(),
        };
        let distinct_variants = self.distinct.iter().map(HashSet::len).sum();
        let stages = [("preparing", stages.preparing), ("compiling", stages.compiling), ("testing", stages.testing)];
        Report {
            complete,
            all: self.all.rates(),
            distinct_variants,
            seconds,
            start_up_seconds: self.first_patch.duration_since(self.started).as_secs_f64(),
            variants_per_second: self.all.patches as f64 / seconds,
            distinct_variants_per_second: distinct_variants as f64 / seconds,
            operators: self.by_operator.iter().map(|(&operator, counts)| (operator, counts.rates())).collect(),
            stages: stages.into_iter().map(|(stage, time)| (stage, time.as_secs_f64())).collect(),
            methods: subjects.iter().zip(&self.distinct).map(sampled).collect(),
            sources: subjects.iter().map(|it| (it.target.file.path().into(), it.target.file.stamp().into())).collect(),
            set_aside,
        }
    }
}

/// Adds to `merged` the rates over the results of shards. Times stay with their shards.
pub fn add_merged(results: &[&Json], merged: &mut Json) {
    let rates = |parts: &[&Json]| {
        let sum = |at: &str| parts.iter().filter_map(|part| part.pointer(at)?.as_u64()).sum::<u64>() as usize;
        let [compiled, passed, timed_out, no_op] =
            ["compiled", "passed", "timedOut", "noOp"].map(|it| sum(&format!("/{it}/count")));
        json!(Counts { patches: sum("/patches"), compiled, passed, timed_out, no_op }.rates())
    };
    rates(results).as_object().into_iter().flatten().for_each(|(name, rate)| merged[name] = rate.clone());
    let operators = results.iter().flat_map(|result| result["operators"].as_object()).flatten().into_group_map();
    merged["operators"] = operators.into_iter().map(|(name, parts)| (name, rates(&parts))).collect();
    let method = |it: &Json| json!({ "index": it["index"], "method": it["method"], "tests": it["tests"] });
    merged["methods"] = results[0]["methods"].as_array().into_iter().flatten().map(method).collect();
    merged["sources"] = results[0]["sources"].clone();
}

impl Counts {
    fn add(&mut self, tested: &Tested) {
        let mut results = tested.outcome.iter().flat_map(|outcome| &outcome.runs).flatten();
        self.patches += 1;
        self.compiled += usize::from(tested.compiled());
        self.passed += usize::from(tested.outcome.is_some_and(|outcome| outcome.passed()));
        self.timed_out += usize::from(results.any(|result| result.status == Status::TimedOut));
        self.no_op += usize::from(tested.is_no_op());
    }

    fn rates(&self) -> Rates {
        let [compiled, passed, timed_out, no_op] =
            [self.compiled, self.passed, self.timed_out, self.no_op].map(|count| Rate::new(count, self.patches));
        Rates { patches: self.patches, compiled, passed, timed_out, no_op }
    }
}

impl Rate {
    fn new(count: usize, total: usize) -> Rate {
        let (k, n) = (count as f64, total.max(1) as f64);
        let (centre, spread) = (k + Z * Z / 2.0, Z * (k * (n - k) / n + Z * Z / 4.0).sqrt());
        let [low, high] = [centre - spread, centre + spread].map(|bound| (bound / (n + Z * Z)).clamp(0.0, 1.0));
        Rate { count, rate: k / n, low: low.min(k / n), high: high.max(k / n) }
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&format!("{:.1}% ({:.1}-{:.1})", self.rate * 100.0, self.low * 100.0, self.high * 100.0))
    }
}

impl Report {
    pub fn lines(&self) -> Vec<String> {
        let line = |cells: [&dyn fmt::Display; 5]| {
            let [operator, patches, compiled, passed, no_op] = cells;
            format!("{operator:<25} {patches:>8} {compiled:>20} {passed:>20} {no_op:>20}")
        };
        let rows = self.operators.iter().chain([(&"all", &self.all)]);
        let mut lines = vec![line([&"Operator", &"Patches", &"Compile (95%)", &"Pass (95%)", &"No-op (95%)"])];
        lines.extend(rows.map(|(name, it)| line([name, &it.patches, &it.compiled, &it.passed, &it.no_op])));
        lines.push(format!(
            "{} variants, {} distinct, in {:.1} s with start-up: {:.1} variants a second, {:.1} distinct.",
            self.all.patches,
            self.distinct_variants,
            self.seconds,
            self.variants_per_second,
            self.distinct_variants_per_second
        ));
        lines
    }

    pub fn page(&self) -> String {
        let Rates { patches, compiled, passed, .. } = &self.all;
        let [compiled, passed] = [compiled, passed].map(|share| units::share(share.rate));
        let ending = if self.complete { "" } else { " The run stopped early." };
        let answer =
            format!("Of {} patches, {compiled} compile and {passed} pass.{ending}", units::count(*patches as f64));
        let operators = || self.operators.iter().chain([(&"all", &self.all)]);
        let spans = |tone, rate: fn(&Rates) -> &Rate| {
            let span = |(name, rates): (&&str, &Rates)| {
                let Rate { rate: estimate, low, high, .. } = *rate(rates);
                Span { label: name.to_string(), estimate, interval: Some((low, high)), samples: Vec::new(), tone }
            };
            operators().map(span).collect_vec()
        };
        let operator = |(name, it): (&&str, &Rates)| {
            let shares = [&it.compiled, &it.passed, &it.timed_out, &it.no_op].map(|share| Cell::share(share.rate));
            [Cell::code(name), Cell::count(it.patches as u64)].into_iter().chain(shares).collect()
        };
        let method = |it: &Sampled| {
            vec![Cell::code(&it.method), Cell::count(it.tests as u64), Cell::count(it.distinct_variants as u64)]
        };
        report::Report::new("Sample", &answer)
            .facts([
                ("Distinct variants", units::count(self.distinct_variants as f64)),
                ("Time", units::nanos(self.seconds * 1e9)),
                ("Variants a second", format!("{:.1}", self.variants_per_second)),
            ])
            .heading("Rates by operator")
            .spans("Patches that compile, with 95% intervals.", &spans(Tone::Plain, |it| &it.compiled), units::share)
            .spans("Patches that pass, with 95% intervals.", &spans(Tone::Good, |it| &it.passed), units::share)
            .table(&["Operator", "Patches", "Compile", "Pass", "Time out", "No-op"], operators().map(operator))
            .heading("Methods")
            .table(&["Method", "Tests", "Distinct variants"], self.methods.iter().map(method))
            .reasons("Tests set aside", self.set_aside.iter().map(|aside| (&*aside.test, &*aside.reason)))
            .html()
    }
}

#[test]
fn intervals_are_wilsons() {
    let shown = [(0, 10), (5, 10), (81, 263), (10, 10)].map(|(count, total)| Rate::new(count, total).to_string());
    assert_eq!(shown, ["0.0% (0.0-27.8)", "50.0% (23.7-76.3)", "30.8% (25.5-36.6)", "100.0% (72.2-100.0)"]);
}
