//! The sampler's results, for the log, `result.json` and the report.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Display;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use itertools::{Itertools, chain};
use serde::Serialize;

use super::TestedPatch;
use crate::edit::Edit;
use crate::evaluate::{Outcome, SetAside, Stages, Status};
use crate::propose::subjects::Subject;
use crate::report::rates::{Rate, Rates};
use crate::report::{Cell, Report, Span, Tone};
use crate::{Host, units};

/// What `result.json` holds. It is kept up to date patch by patch, apart from the times.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Summary {
    /// This is false if the run stopped early.
    pub complete: bool,
    #[serde(flatten)]
    pub all: Rates,
    distinct_variants: usize,
    seconds: f64,
    pub start_up_seconds: f64,
    variants_per_second: f64,
    distinct_variants_per_second: f64,
    operators: BTreeMap<&'static str, Rates>,
    /// The wall time of each stage, in seconds.
    stages: BTreeMap<&'static str, f64>,
    methods: Vec<SampledMethod>,
    /// The stamp of each file, since Gin's text for a line edit has no room for one.
    sources: BTreeMap<String, String>,
    pub set_aside: Vec<SetAside>,
    /// A hash of each patched text, with the position of its method.
    #[serde(skip)]
    seen: HashSet<(usize, u64)>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SampledMethod {
    index: usize,
    method: String,
    tests: usize,
    distinct_variants: usize,
}

impl Summary {
    pub fn new(subjects: &[Subject], set_aside: Vec<SetAside>, start_up: Duration) -> Summary {
        let mut summary = Summary { set_aside, start_up_seconds: start_up.as_secs_f64(), ..Summary::default() };
        for Subject { index, target, tests, .. } in subjects {
            summary.methods.push(SampledMethod {
                index: *index,
                method: target.to_string(),
                tests: tests.len(),
                distinct_variants: 0,
            });
            summary.sources.insert(target.file.path().into(), target.file.stamp().into());
        }
        summary.set_times(start_up, Stages::default());
        summary
    }

    /// A patch counts once for each operator that it uses.
    pub fn add(&mut self, tested: &TestedPatch) {
        let passed = tested.outcome.is_some_and(Outcome::passed);
        let timed_out = tested.outcome.iter().flat_map(|it| &it.runs).flatten().any(|it| it.status == Status::TimedOut);
        let outcomes = [tested.compiled(), passed, timed_out, tested.is_no_op()];
        self.all.add(outcomes);
        for operator in tested.patch.edits.iter().map(Edit::operator).unique() {
            self.operators.entry(operator).or_default().add(outcomes);
        }
        let mut hasher = DefaultHasher::new();
        for change in tested.applied.variant.changes.iter().filter(|change| !change.is_unchanged()) {
            change.body_of(&tested.subject.target.method).unwrap_or_else(|| change.text()).hash(&mut hasher);
        }
        if self.seen.insert((tested.position, hasher.finish())) {
            self.methods[tested.position].distinct_variants += 1;
            self.distinct_variants += 1;
        }
    }

    pub fn set_times(&mut self, elapsed: Duration, stages: Stages) {
        self.seconds = elapsed.as_secs_f64();
        self.variants_per_second = self.all.patches as f64 / self.seconds;
        self.distinct_variants_per_second = self.distinct_variants as f64 / self.seconds;
        let stages = [("preparing", stages.preparing), ("compiling", stages.compiling), ("testing", stages.testing)];
        self.stages = stages.map(|(stage, time)| (stage, time.as_secs_f64())).into();
    }

    fn by_operator(&self) -> impl Iterator<Item = (&&'static str, &Rates)> {
        self.operators.iter().chain([(&"all", &self.all)])
    }

    pub fn log(&self, host: &dyn Host) {
        let line = |[operator, patches, compiled, passed, no_op]: [&dyn Display; 5]| {
            host.info(&format!("{operator:<25} {patches:>8} {compiled:>20} {passed:>20} {no_op:>20}"));
        };
        line([&"Operator", &"Patches", &"Compile (95%)", &"Pass (95%)", &"No-op (95%)"]);
        for (name, rates) in self.by_operator() {
            line([name, &rates.patches, &rates.compiled, &rates.passed, &rates.no_op]);
        }
        host.info(&format!(
            "{} variants, {} distinct, in {:.1} s with start-up: {:.1} variants a second, {:.1} distinct.",
            self.all.patches,
            self.distinct_variants,
            self.seconds,
            self.variants_per_second,
            self.distinct_variants_per_second
        ));
    }

    pub fn page(&self) -> String {
        let answer = format!(
            "Of {} patches, {} compile and {} pass.{}",
            units::count(self.all.patches as f64),
            units::share(self.all.compiled.rate),
            units::share(self.all.passed.rate),
            if self.complete { "" } else { " The run stopped early." }
        );
        let spans = |tone, rate: fn(&Rates) -> Rate| {
            let spans = self.by_operator().map(|(name, rates)| {
                let Rate { rate: estimate, low, high, .. } = rate(rates);
                Span { label: name.to_string(), estimate, interval: Some((low, high)), samples: Vec::new(), tone }
            });
            spans.collect_vec()
        };
        let operators = self.by_operator().map(|(name, rates)| {
            chain([Cell::code(name), Cell::count(rates.patches as u64)], rates.each().map(|it| Cell::share(it.rate)))
                .collect()
        });
        let method = |it: &SampledMethod| {
            vec![Cell::code(&it.method), Cell::count(it.tests as u64), Cell::count(it.distinct_variants as u64)]
        };
        Report::new("Sample", &answer)
            .facts([
                ("Distinct variants", units::count(self.distinct_variants as f64)),
                ("Time", units::nanos(self.seconds * 1e9)),
                ("Variants a second", format!("{:.1}", self.variants_per_second)),
            ])
            .heading("Rates by operator")
            .spans("Patches that compile, with 95% intervals.", &spans(Tone::Plain, |it| it.compiled), units::share)
            .spans("Patches that pass, with 95% intervals.", &spans(Tone::Good, |it| it.passed), units::share)
            .table(&["Operator", "Patches", "Compile", "Pass", "Time out", "No-op"], operators)
            .heading("Methods")
            .table(&["Method", "Tests", "Distinct variants"], self.methods.iter().map(method))
            .set_aside(&self.set_aside)
            .html()
    }
}
