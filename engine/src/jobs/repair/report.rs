//! The files and the last words of a repair.

use itertools::Itertools;

use super::findings::{Fault, Findings, Fix, Line};
use crate::Result;
use crate::report::patch_file::{self, ALL, one_line};
use crate::report::{Cell, Report, Tone};
use crate::run::PAGE;
use crate::run::Run;
use crate::table;
use crate::units::{self, counted};

const TABLE: &str = "repair.csv";
const SUSPICIOUS: &str = "suspicious.csv";
const PARTIAL: &str = "partial.patch";

const COLUMNS: &str = "Fault,Rank,Verdict,Method,File,Line,Edits,Size,Deletes,InputsCompared,InputsChanged,\
                       InputsBroken,TestsMended,TestsPassed,Variants,TestEvaluations,InAllPatch,Patch";
const LINE_COLUMNS: [&str; 8] = ["File", "Line", "Method", "Ochiai", "Weight", "Failing", "Passing", "Code"];
const CAUTION: &str = "Plausible means only that the tests pass. Read the change before you apply it.";
const NAMED: usize = 5;
const LINES_ON_PAGE: usize = 200;

impl Findings {
    pub fn write(&mut self, run: &Run) -> Result<()> {
        for superseded in std::mem::take(&mut self.superseded) {
            run.output.remove(&superseded)?;
        }
        for fix in self.faults.iter().flat_map(|fault| &fault.fixes) {
            let content = patch_file::content(&evidence(fix), &fix.variant);
            fix.patch_file.iter().try_for_each(|name| run.output.write(name, &content))?;
        }
        if let Some(partial) = &self.partial {
            run.output.write(PARTIAL, patch_file::content(&self.partial_evidence(partial), &partial.variant))?;
        }
        if !self.all.is_unchanged() {
            let delivered = self.faults.iter().filter(|fault| fault.left_out.is_none());
            let lines = delivered
                .map(|fault| headline(&fault.fixes[0]))
                .chain([format!("Tests: passes {}.", self.tested), CAUTION.to_owned()]);
            run.output.write(ALL, patch_file::content(&lines.collect_vec(), &self.all))?;
        }
        run.output.write(TABLE, table::render(COLUMNS.split(','), self.rows()))?;
        run.output.write(SUSPICIOUS, table::render(LINE_COLUMNS, self.suspicious.iter().map(line_row)))?;
        run.output.write(PAGE, self.page())?;
        run.output.write_result(self)
    }

    pub fn conclude(&self, run: &Run) {
        let say = |line: String| run.host.info(&one_line(&line));
        say(self.answer());
        for fault in &self.faults {
            let best = &fault.fixes[0];
            say(format!("  {} See {}", headline(best), run.shown(best.patch_file.as_deref().unwrap_or(TABLE))));
            fault.left_out.iter().for_each(|why| say(format!("    It is not in {ALL}: {why}.")));
        }
        let unmended = self.unmended();
        unmended.iter().take(NAMED).for_each(|it| say(format!("  No fix for {} ({:.200})", it.test, it.cause)));
        if !unmended.is_empty() && !self.suspicious.is_empty() {
            say(format!("The most suspicious lines, from {}:", run.shown(SUSPICIOUS)));
            for Line { file, line, code, suspicion, .. } in self.suspicious.iter().take(NAMED) {
                say(format!("  {:.2}  {file}:{line}  {code}", suspicion.ochiai));
            }
            say(self.partial.as_ref().map_or(
                "No patch mended any of them without breaking another test.".into(),
                |it| {
                    format!(
                        "The best partial result mends {}: {}",
                        counted(it.mended.len(), "test"),
                        run.shown(PARTIAL)
                    )
                },
            ));
        }
        say(format!("Report: {}", run.shown(PAGE)));
        if !self.all.is_unchanged() {
            say(CAUTION.into());
            run.say_how_to_apply();
        }
    }

    fn answer(&self) -> String {
        let (failing, unmended) = (counted(self.failing.len(), "failing test"), self.unmended().len());
        let effort = format!("after {}", counted(self.variants, "variant"));
        match (self.failing.len(), self.faults.len(), self.set_aside.len()) {
            _ if !self.complete => "This run had not finished, so its fixes were not yet tested together.".into(),
            (0, _, 0) => "No test fails, so there is nothing to repair.".into(),
            (0, _, aside) => format!(
                "Nothing to repair: no test fails in a way that can guide a search. Set aside, as flaky or for the \
                 reasons given: {}.",
                counted(aside, "test")
            ),
            (_, 0, _) if self.suspicious.is_empty() => {
                format!("No fix for {failing}: none runs a statement of a method that may be edited.")
            }
            (_, 0, _) => format!("No plausible fix for {failing}, {effort}."),
            (all, faults, _) => {
                format!(
                    "Plausible fixes for {} mend {} of {failing}, {effort}.",
                    counted(faults, "fault"),
                    all - unmended
                )
            }
        }
    }

    fn partial_evidence(&self, partial: &Fix) -> Vec<String> {
        let unmended = counted(self.unmended().len(), "test");
        vec![
            format!("Not a fix: a partial result in {}, with {unmended} left to mend.", partial.method),
            format!("Mends: {}.", names(partial)),
            "It broke none of the passing tests that the search ran, and had no further check.".into(),
        ]
    }

    fn rows(&self) -> Vec<Vec<String>> {
        let of_fault = |(fault, number): (&Fault, usize)| {
            let of_fix = |(fix, rank): (&Fix, usize)| {
                let in_all = self.complete && rank == 1 && fault.left_out.is_none();
                let last = [fault.variants.to_string(), fault.test_evaluations.to_string(), in_all.to_string()];
                row([number.to_string(), rank.to_string(), fix.decision.to_string()], fix, last)
            };
            fault.fixes.iter().zip(1..).map(of_fix).collect_vec()
        };
        let partial = self.partial.iter().map(|fix| {
            let last = [self.variants.to_string(), self.test_evaluations.to_string(), false.to_string()];
            row([String::new(), String::new(), "partial".into()], fix, last)
        });
        self.faults.iter().zip(1..).flat_map(of_fault).chain(partial).collect()
    }

    fn page(&self) -> String {
        let counts = [
            ("Failing tests", self.failing.len()),
            ("Passing tests", self.passing_tests),
            ("Variants tried", self.variants),
            ("Test evaluations", self.test_evaluations),
        ];
        let mut report = Report::new("Repair", &self.answer());
        report.facts(counts.map(|(label, count)| (label, units::count(count as f64))));
        for (fault, number) in self.faults.iter().zip(1..) {
            report.heading(&format!("Fault {number}"));
            if let Some(why) = &fault.left_out {
                report.text(&format!("Its best fix is not in {ALL}: {why}."));
            }
            for (fix, rank) in fault.fixes.iter().zip(1..) {
                let tone = if rank == 1 && fault.left_out.is_none() { Tone::Good } else { Tone::Plain };
                report
                    .finding(&fix.method, &format!("plausible, rank {rank}"), tone)
                    .diff(patch_file::diff_text(&fix.variant));
                report.list(
                    evidence(fix).into_iter().skip(1).chain(fix.patch_file.iter().map(|it| format!("File: {it}"))),
                );
            }
        }
        report.reasons("Tests without a fix", self.unmended().into_iter().map(|it| (&*it.test, &*it.cause)));
        if let Some(partial) = &self.partial {
            report.heading("The best partial result").finding(&partial.method, "not a fix", Tone::Bad);
            report
                .diff(patch_file::diff_text(&partial.variant))
                .list(self.partial_evidence(partial).into_iter().skip(1));
        }
        if !self.suspicious.is_empty() {
            let columns = ["Method", "Line", "Code", "Ochiai", "Weight", "Failing", "Passing"];
            report
                .heading("Suspicious lines")
                .table(&columns, self.suspicious.iter().take(LINES_ON_PAGE).map(line_cells));
        }
        report
            .reasons("Fixes that failed their last check", self.rejected.iter().map(|it| (&*it.what, &*it.reason)))
            .reasons("Methods not searched", self.skipped.iter().map(|it| (&*it.what, &*it.reason)))
            .set_aside(&self.set_aside)
            .html()
    }
}

fn headline(fix: &Fix) -> String {
    format!("{}, line {}: a plausible fix for {}.", fix.method, fix.line, counted(fix.mended.len(), "failing test"))
}

fn evidence(fix: &Fix) -> Vec<String> {
    let mut lines = vec![
        headline(fix),
        format!("Mends: {}.", names(fix)),
        format!("Edit: {}, of {}.", fix.edits.join(" and "), counted(fix.size, "token")),
        format!("Tests: passes the mended ones among {}.", fix.tested),
    ];
    if let Some(drift) = &fix.drift {
        let example = drift.example.as_ref().map_or(String::new(), |call| format!(", such as {call:.200}"));
        lines.push(format!("Near the calls of the passing tests, it {drift}{example}."));
    }
    lines.extend(
        fix.deletes.then(|| "It deletes or bypasses code, which often hides a fault and does not mend it.".into()),
    );
    lines.extend(fix.stale.then(|| "Stale: its file was edited during the run.".into()));
    lines.push(CAUTION.into());
    lines
}

fn names(fix: &Fix) -> String {
    let more = fix.mended.len().checked_sub(NAMED).filter(|&more| more > 0).map(|more| format!("and {more} more"));
    fix.mended.iter().take(NAMED).map(ToString::to_string).chain(more).join(", ")
}

fn row(first: [String; 3], fix: &Fix, last: [String; 3]) -> Vec<String> {
    let about = [fix.method.clone(), fix.file.clone(), fix.line.to_string(), fix.edits.join(" ")];
    let drift = fix.drift.as_ref().map(|it| [it.compared, it.changed, it.broken].map(|count| count.to_string()));
    let tests = [fix.mended.len(), fix.tests_passed].map(|count| count.to_string());
    let patch = [fix.patch_file.as_deref().unwrap_or(PARTIAL).to_owned()];
    [
        &first[..],
        &about,
        &[fix.size.to_string(), fix.deletes.to_string()],
        &drift.unwrap_or_default(),
        &tests,
        &last,
        &patch,
    ]
    .concat()
}

fn line_row(Line { file, line, method, code, suspicion }: &Line) -> Vec<String> {
    let place = [file.clone(), line.to_string(), method.clone()];
    let scores = [format!("{:.4}", suspicion.ochiai), suspicion.weight.to_string()];
    [&place[..], &scores, &[suspicion.failing.to_string(), suspicion.passing.to_string(), code.clone()]].concat()
}

fn line_cells(Line { line, method, code, suspicion, .. }: &Line) -> Vec<Cell> {
    let place = [Cell::code(method), Cell::figure(*line as f64, |line| line.to_string()), Cell::text(code)];
    let scores = [suspicion.ochiai, suspicion.weight].map(|score| Cell::figure(score, |it| format!("{it:.2}")));
    let counts = [suspicion.failing, suspicion.passing].map(|count| Cell::count(count as u64));
    place.into_iter().chain(scores).chain(counts).collect()
}
