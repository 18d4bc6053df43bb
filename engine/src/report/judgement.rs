//! The files and the last words about one judged change.

use itertools::Itertools;
use serde::Serialize;

use super::patch_file::diff_text;
use super::{Report, Tone, timings};
use crate::behaviour::BoundaryFacts;
use crate::evaluate::{SetAside, Tested};
use crate::judge::{Judgement, MethodEvidence, Rejection, Verdict};
use crate::run::{Finished, PAGE, Run};
use crate::{Result, table, units};

const NOTABLE_BYTES: f64 = 1000.0;
const COLUMNS: [&str; 9] =
    ["Method", "Verdict", "Compiles", "Passes", "Behaviour", "SpeedUp", "SpeedUpLow", "SpeedUpHigh", "Note"];

/// A judgement as `result.json` tells it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Analysis<'a> {
    pub verdict: Verdict,
    pub note: String,
    /// The commit that the working tree was compared with.
    pub base: Option<&'a str>,
    pub files: Vec<&'a str>,
    compile_error: Option<&'a str>,
    test_failure: Option<&'a str>,
    passing_tests: usize,
    tested: &'a Option<Tested>,
    set_aside: &'a [SetAside],
    /// What could not be checked, beyond the behaviour of methods.
    pub unchecked: Vec<&'a str>,
    methods: &'a [MethodEvidence],
    #[serde(skip)]
    judgement: &'a Judgement,
}

impl<'a> Analysis<'a> {
    pub fn of(judgement: &'a Judgement, set_aside: &'a [SetAside]) -> Analysis<'a> {
        let Judgement { variant, tested, methods, rejections, .. } = judgement;
        let ((verdict, note), (mut compile_error, mut test_failure, mut unchecked)) =
            (judgement.verdict(), <(_, _, Vec<_>)>::default());
        for rejection in rejections {
            match rejection {
                Rejection::DoesNotCompile(why) => compile_error = Some(why.as_str()),
                Rejection::FailsTests(why) => test_failure = Some(why.as_str()),
                Rejection::Unchecked(why) => unchecked.push(why.as_str()),
                _ => {}
            }
        }
        let (files, passing_tests) = (variant.paths(), tested.as_ref().map_or(0, |tested| tested.passed));
        Analysis {
            verdict,
            note,
            base: None,
            files,
            compile_error,
            test_failure,
            passing_tests,
            tested,
            set_aside,
            unchecked,
            methods,
            judgement,
        }
    }

    /// A refused change fails the job.
    pub fn write(&self, run: &Run) -> Result<Finished> {
        for change in &self.judgement.variant.changes {
            change
                .bytes()
                .into_iter()
                .try_for_each(|it| run.output.write(&format!("sources/{}", change.file.path()), it))?;
        }
        let rows = [None].into_iter().chain(self.methods.iter().map(Some)).map(|method| self.row(method));
        run.output.write("analyse.csv", table::render(COLUMNS, rows))?;
        run.output.write(PAGE, self.page())?;
        run.output.write_result(self)?;

        self.tested.iter().for_each(|tested| run.host.info(&format!("It compiles, and passes {tested}.")));
        self.methods.iter().for_each(|it| run.host.info(&format!("{}\n  {}", it.method, evidence(it).join("\n  "))));
        self.unchecked.iter().for_each(|why| run.host.info(&format!("Could not be checked: {why}.")));
        let Analysis { verdict, note, .. } = self;
        if !verdict.is_refusal() {
            run.host.info(&format!("Verdict: {verdict}. {note}."));
        }
        Ok(Finished { failed: verdict.is_refusal().then(|| format!("the patch is refused ({verdict}): {note}")) })
    }

    fn page(&self) -> String {
        let mut report = Report::new("Analyse", &format!("Verdict: {}. {}.", self.verdict, self.note));
        let untested = if self.test_failure.is_some() { "one fails" } else { "none ran" };
        let tests = self.tested.as_ref().map_or(untested.to_owned(), |tested| format!("passes {tested}"));
        report.facts([
            ("Compiles", if self.compile_error.is_none() { "yes" } else { "no" }.to_owned()),
            ("Tests", tests),
        ]);
        report.heading("The patch").diff(diff_text(&self.judgement.variant));
        if !self.methods.is_empty() {
            report.heading("Changed methods");
        }
        for method in self.methods {
            let (verdict, _) = method.verdict();
            let tone = match verdict {
                Verdict::Faster | Verdict::Leaner => Tone::Good,
                _ if verdict.is_refusal() => Tone::Bad,
                _ => Tone::Plain,
            };
            report.finding(&method.method, &verdict.to_string(), tone);
            method.confirmation.iter().for_each(|confirmation| timings::plot(&mut report, confirmation));
            report.list(
                evidence(method).into_iter().chain(method.confirmation.iter().map(|it| format!("JDK: {}", it.jdk))),
            );
        }
        if !self.unchecked.is_empty() {
            report.heading("Could not be checked").list(self.unchecked.iter().map(ToString::to_string));
        }
        report.set_aside(self.set_aside).html()
    }

    /// Without a method, the row is the whole change's.
    fn row(&self, method: Option<&MethodEvidence>) -> [String; 9] {
        let (verdict, note) = method.map_or_else(|| self.judgement.verdict(), MethodEvidence::verdict);
        let passes = self.test_failure.map(|_| false).or(self.tested.as_ref().map(|_| true)).iter().join("");
        let speed_up = method.and_then(|method| Some(method.confirmation.as_ref()?.figures.as_ref()?.speed_up));
        let figures = speed_up.map(|it| [it.estimate, it.low, it.high].map(|figure| format!("{figure:.3}")));
        let [estimate, low, high] = figures.unwrap_or_default();
        let (name, behaviour) = method.map(|it| (it.method.clone(), it.behaviour.iter().join(""))).unwrap_or_default();
        [
            name,
            verdict.to_string(),
            self.compile_error.is_none().to_string(),
            passes,
            behaviour,
            estimate,
            low,
            high,
            note,
        ]
    }
}

pub fn evidence(method: &MethodEvidence) -> Vec<String> {
    let behaviour = method.behaviour.iter().map(|it| format!("Behaviour: {it}"));
    behaviour.chain(method.confirmation.iter().map(|it| format!("Speed: {it}"))).chain(remarks(method)).collect()
}

/// What was found besides behaviour and speed.
pub fn remarks(MethodEvidence { boundary, test_file, confirmation, .. }: &MethodEvidence) -> Vec<String> {
    let mut lines =
        test_file.iter().map(|file| format!("A test that fails only with the change: {file}")).collect_vec();
    let figures = confirmation.iter().flat_map(|it| &it.figures);
    for figures in figures.filter(|it| it.variant_bytes > 2.0 * it.original_bytes + NOTABLE_BYTES) {
        let [before, after] = [figures.original_bytes, figures.variant_bytes].map(|bytes| units::bytes(bytes.round()));
        lines.push(format!("Allocation: a call now takes {after}, where it took {before}"));
    }
    if let Some(BoundaryFacts { entries, api_changes, retained_bytes }) = boundary {
        if !entries.is_empty() {
            lines.push(format!("Nearest public methods: {}", entries.iter().unique().join(", ")));
        }
        lines.extend(api_changes.iter().map(|change| format!("Public API: it {change}")));
        if *retained_bytes > 0 {
            let bytes = units::bytes(*retained_bytes as f64);
            lines.push(format!("Memory: static fields held about {bytes} more after the comparison"));
        }
    }
    lines
}
