//! The files that improve writes, and its last words.

use std::time::Instant;

use itertools::Itertools;
use serde::Serialize;

use super::finding::{Improvement, Speedup};
use super::improver::Improver;
use super::subjects::Subject;
use crate::diagnose::{Entry, Usage};
use crate::evaluate::Test;
use crate::measure::{Effect, Figures, Hotspot};
use crate::report::finding::{Decision, Described, Findings};
use crate::report::patch_file::one_line;
use crate::report::{Cell, Line, Report, Tone};
use crate::rules::Production;
use crate::units::counted;
use crate::{Result, table};

const TABLE: &str = "improve.csv";
const COLUMNS: &str = "Method,Verdict,Edits,SpeedUp,SpeedUpLow,SpeedUpHigh,OriginalTime(ns),PatchedTime(ns),\
                       OriginalBytes,PatchedBytes,SuiteShare,Behaviour,Note,PatchFile,Patch";
const SHOWN_GAPS: usize = 5;
const SHOWN_NAMES: usize = 8;
const MOST_POINTS: usize = 400;

/// What `result.json` tells besides the findings.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Facts {
    pub recording: Option<Production>,
    /// Hot in the recording, and reached by no passing test.
    pub hot_but_untested: Vec<Hotspot>,
    #[serde(skip)]
    pub usage: Usage,
    /// The most at stake first.
    pub targets: Vec<Aim>,
    pub seconds: Seconds,
    pub variants: usize,
    variants_passing: usize,
    /// The two counts as they grew.
    #[serde(skip)]
    history: Vec<(Instant, [usize; 2])>,
}

#[derive(Default, Serialize)]
pub struct Seconds {
    /// This is the search's time for compiling and running its variants, without the checks of what it finds.
    pub trying: f64,
    confirming: f64,
}

#[derive(Serialize)]
pub struct Aim {
    method: String,
    stake: f64,
    minor: bool,
}

impl From<&Subject> for Aim {
    fn from(subject: &Subject) -> Aim {
        Aim { method: subject.target.to_string(), stake: subject.stake, minor: subject.is_minor }
    }
}

impl Facts {
    pub fn count(&mut self, tried: usize, passing: usize) {
        (self.variants, self.variants_passing) = (self.variants + tried, self.variants_passing + passing);
        self.history.push((Instant::now(), [self.variants, self.variants_passing]));
    }
}

impl Improver<'_> {
    /// Brings the folder up to date with the findings, so that an interrupted run loses none.
    pub fn write(&mut self) -> Result<()> {
        #[derive(Serialize)]
        struct Document<'a> {
            #[serde(flatten)]
            found: &'a Findings<Speedup>,
            #[serde(flatten)]
            facts: &'a Facts,
            workload: Workload<'a>,
        }
        #[derive(Serialize)]
        struct Workload<'a> {
            #[serde(flatten)]
            usage: &'a Usage,
            #[serde(flatten)]
            effect: &'a Option<Effect>,
        }
        let (run, found, baseline) = (self.run, &mut self.found, &self.judge.baseline);
        (found.passing_tests, found.set_aside) = (baseline.passing().count(), baseline.set_aside().to_vec());
        found.place_patches(run)?;
        for finding in &mut found.findings {
            let is_added = |test: &Test| self.judge.workspace.is_added(test.module, &test.class);
            finding.only_generated_tests =
                finding.patch_file.is_some() && baseline.covering(&finding.target).iter().all(is_added);
            if finding.decision != Decision::Accepted {
                finding.benchmark_file.take().into_iter().try_for_each(|old| run.output.remove(&old))?;
            } else if let Some((benchmark, patch)) = finding.benchmark.take().zip(finding.patch_file.clone()) {
                // Each has a folder named after its patch, since overloads' benchmarks share a class name.
                let folder = patch.trim_start_matches("patches/").trim_end_matches(".patch");
                let name = finding.benchmark_file.insert(format!("benchmarks/{folder}/{}.java", benchmark.name));
                run.output.write(name, benchmark.source)?;
            }
        }
        found.write_patches(run, &self.editable.refusals.file)?;
        let rows = found.findings.iter().sorted_by_key(|finding| finding.decision).map(row);
        run.output.write(TABLE, table::render(COLUMNS.split(','), rows))?;
        self.facts.count(0, 0);
        self.facts.seconds.confirming = self.judge.confirming.as_secs_f64();
        self.found.write_page(run, self.page())?;
        let workload = Workload { usage: &self.facts.usage, effect: &self.found.effect };
        run.output.write_result(&Document { found: &self.found, facts: &self.facts, workload })
    }

    pub fn conclude(&self) {
        let (run, found) = (self.run, &self.found);
        let say = |line: String| run.host.info(&line);
        if let gaps @ 1.. = found.with(Decision::TestGap).count() {
            let (gaps, folder) = (counted(gaps, "test gap"), run.shown("test-gaps"));
            say(format!("{gaps}, where a change of behaviour passed the tests ({folder}):"));
        }
        for gap in found.with(Decision::TestGap).take(SHOWN_GAPS) {
            say(format!("  {}: {:.200}", gap.short_name(), one_line(&gap.note)));
        }
        for (decision, title) in [(Decision::NotSearched, "Not searched"), (Decision::Unmeasured, "Not measured")] {
            let by_cause = found.with(decision).into_group_map_by(|finding| &finding.note);
            for (cause, findings) in by_cause.into_iter().sorted_by_key(|&(cause, _)| cause) {
                let names = findings.into_iter().map(Described::short_name).unique().collect_vec();
                let more = names.get(SHOWN_NAMES).map(|_| format!(" and {} more", names.len() - SHOWN_NAMES));
                let names = names.iter().take(SHOWN_NAMES).join(", ") + &more.unwrap_or_default();
                say(format!("{title}: {names} ({}).", one_line(cause)));
            }
        }
        if let late @ 1.. = found.with(Decision::Unmeasured).filter(|it| it.note.starts_with("the budget")).count() {
            say(format!("A larger `budget` would measure {} more.", counted(late, "candidate")));
        }
        say(format!("Tried {}; {} has a row for each method.", self.tried(), run.shown(TABLE)));
        if self.judge.workload.is_some() && found.effect.is_none() && found.with(Decision::Accepted).count() > 0 {
            say("No patch could be timed on the workload, so the program may be no faster.".into());
        }
        found.conclude(run, &self.no_patch());
    }

    /// "Nothing found" is kept for a run that tried every target.
    fn no_patch(&self) -> String {
        let open = self.found.with(Decision::NotSearched).chain(self.found.with(Decision::Unmeasured));
        let failed = self.found.skipped.iter().filter(|skipped| skipped.is_fault()).map(|skipped| &skipped.what);
        match open.map(|finding| &finding.method).chain(failed).unique().count() {
            0 if self.facts.variants == 0 => "No patch: there was no variant to try.".to_owned(),
            0 => format!("Nothing found: {} gave no confirmed, safe gain.", self.tried()),
            open => format!("No patch, after {}, with {} left untried.", self.tried(), counted(open, "target")),
        }
    }

    fn tried(&self) -> String {
        let searched = self.found.findings.iter().filter(|finding| finding.decision != Decision::NotSearched);
        let methods = searched.unique_by(|finding| &finding.method).count();
        format!("{} in {}", counted(self.facts.variants, "variant"), counted(methods, "method"))
    }

    fn show_workload(&self, report: &mut Report) {
        let Usage { calls, hot_methods, .. } = &self.facts.usage;
        let timed = self.found.effect.iter().flat_map(|effect| &effect.by_part).collect_vec();
        let call = |Entry { method, share }: &Entry| {
            let gain = timed.iter().find(|(name, _)| name == method);
            let gain = gain.map(|(_, it)| format!("{:.2}x ({:.2} to {:.2})", it.estimate, it.low, it.high));
            vec![Cell::code(method), Cell::share(*share), Cell::text(gain.unwrap_or_default())]
        };
        let hot = |it: &Hotspot| vec![Cell::code(&it.method), Cell::share(it.share), Cell::share(it.inclusive_share)];
        if !calls.is_empty() {
            report.heading("The workload").table(&["Calls of", "Share", "With all.patch"], calls.iter().map(call));
        }
        if !hot_methods.is_empty() {
            let rows = hot_methods.iter().filter(|it| it.is_hot).map(hot);
            report.table(&["Hot method", "Own share", "With its callees"], rows);
        }
    }

    fn page(&self) -> Report {
        let (found, Facts { variants, variants_passing, history, .. }) = (&self.found, &self.facts);
        let methods = found.findings.iter().unique_by(|finding| &finding.method).count();
        let counts = [("Methods", methods), ("Variants tried", *variants), ("Variants passing", *variants_passing)];
        let mut report = found.page("Improve", &self.no_patch(), &counts);
        self.show_workload(&mut report);
        // The chart has counts alone, since a search's own timings are too rough to report.
        if let [(start, _), .., last] = &history[..] {
            let seconds = |at: Instant| at.duration_since(*start).as_secs_f64();
            let lines = [("tried", Tone::Plain, 0), ("passing", Tone::Good, 1)].map(|(label, tone, which)| {
                let moments = history.iter().step_by(history.len().div_ceil(MOST_POINTS)).chain([last]);
                Line { label, tone, points: moments.map(|(at, counts)| (seconds(*at), counts[which] as f64)).collect() }
            });
            let accepted = found.with(Decision::Accepted).sorted_by_key(|finding| finding.found_at);
            let marks = accepted.map(|it| (seconds(it.found_at), format!("{}: {}", it.short_name(), it.gain())));
            report.heading("The search").lines("Variants over time:", &lines, &marks.collect_vec());
        }
        let rest = found.findings.iter().filter(|it| it.patch_file.is_none()).sorted_by_key(|it| it.decision);
        if rest.len() > 0 {
            let columns = ["Method", "Verdict", "Suite share", "Edits", "Note"];
            report.heading("What else was tried").table(&columns, rest.map(cells));
        }
        report
    }
}

fn cells(finding: &Improvement) -> Vec<Cell> {
    let decision = Cell::verdict(finding.decision.to_string(), Tone::Plain);
    let (edits, note) = (Cell::text(finding.edits.join(", ")), Cell::text(&finding.note));
    vec![Cell::code(&finding.method), decision, Cell::share(finding.suite_share), edits, note]
}

fn row(finding: &Improvement) -> impl Iterator<Item = String> {
    let measured = finding.figures().map(|it: &Figures| {
        let times = [it.speed_up.estimate, it.speed_up.low, it.speed_up.high, it.original_nanos, it.variant_nanos];
        [&times[..], &[it.original_bytes, it.variant_bytes]].concat()
    });
    let measured = (0..7).map(move |at| measured.iter().map(|figures| format!("{:.3}", figures[at])).join(""));
    let first = [finding.method.clone(), finding.decision.to_string(), finding.edits.join(" ")];
    let last = [
        format!("{:.4}", finding.suite_share),
        finding.behaviour.iter().join(""),
        finding.note.clone(),
        finding.patch_file.clone().unwrap_or_default(),
        finding.patch_text.clone(),
    ];
    first.into_iter().chain(measured).chain(last)
}
