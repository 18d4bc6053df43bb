//! The files and the last words of a repair.

use itertools::Itertools;

use super::findings::{Asked, Fault, Findings, Fix, Line, Relation, Rival};
use super::standing::Standing;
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
                       InputsBroken,TestsMended,TestsPassed,Variants,TestEvaluations,InAllPatch,Patch,Standing,Doubts,Question";
const LINE_COLUMNS: [&str; 8] = ["File", "Line", "Method", "Ochiai", "Weight", "Failing", "Passing", "Code"];
const CAUTION: &str = "Plausible means only that the tests pass. Read the change before you apply it.";
const NAMED: usize = 5;
const LINES_ON_PAGE: usize = 200;

impl Findings {
    pub fn write(&mut self, run: &Run) -> Result<()> {
        for superseded in std::mem::take(&mut self.superseded) {
            run.output.remove(&superseded)?;
        }
        for (fault, (fix, rank)) in
            self.faults.iter().flat_map(|it| std::iter::repeat(it).zip(it.fixes.iter().zip(1..)))
        {
            let content = patch_file::content(&evidence(fault, fix, rank), &fix.variant);
            fix.patch_file.iter().try_for_each(|name| run.output.write(name, &content))?;
        }
        if let Some(partial) = &self.partial {
            run.output.write(PARTIAL, patch_file::content(&self.partial_evidence(partial), &partial.variant))?;
        }
        if !self.all.is_unchanged() {
            let delivered = self.faults.iter().filter(|fault| fault.left_out.is_none());
            let lines = delivered
                .flat_map(|fault| [headline(&fault.fixes[0]), fault.standing()])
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
            say(format!("    {}", fault.standing()));
            for line in fault.settling(|file| run.shown(file)) {
                say(format!("    {line}"));
            }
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
                let question = fault.question.iter().filter(|it| rank == 1 || rank == it.rank).map(|it| &it.question);
                let doubts = if rank == 1 { fault.doubts.join("; ") } else { String::new() };
                let row = row([number.to_string(), rank.to_string(), fix.decision.to_string()], fix, last);
                [row, vec![fix.standing.to_string(), doubts, question.format("").to_string()]].concat()
            };
            fault.fixes.iter().zip(1..).map(of_fix).collect_vec()
        };
        let partial = self.partial.iter().map(|fix| {
            let last = [self.variants.to_string(), self.test_evaluations.to_string(), false.to_string()];
            [row([String::new(), String::new(), "partial".into()], fix, last), vec![String::new(); 3]].concat()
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
            report.text(&fault.standing());
            for line in fault.settling(str::to_owned) {
                report.text(&line);
            }
            if let Some(why) = &fault.left_out {
                report.text(&format!("Its best fix is not in {ALL}: {why}."));
            }
            for (fix, rank) in fault.fixes.iter().zip(1..) {
                let tone = if fix.standing == Standing::StandsAlone && fault.left_out.is_none() {
                    Tone::Good
                } else {
                    Tone::Plain
                };
                report
                    .finding(&fix.method, &format!("{}, rank {rank}", fix.standing.to_string().replace('-', " ")), tone)
                    .diff(patch_file::diff_text(&fix.variant));
                report.list(
                    evidence(fault, fix, rank)
                        .into_iter()
                        .skip(2)
                        .chain(fix.patch_file.iter().map(|it| format!("File: {it}"))),
                );
            }
            if !fault.rivals.is_empty() {
                let columns = ["Rival in", "Line", "Change", "Beside the best fix"];
                report.table(&columns, fault.rivals.iter().take(LINES_ON_PAGE).map(rival_cells));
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

impl Fault {
    fn standing(&self) -> String {
        let count = |is: fn(&Rival) -> bool| self.rivals.iter().filter(|it| is(it)).count();
        match (count(|it| it.relation == Relation::Agrees), count(|it| it.relation != Relation::Agrees)) {
            _ if !self.doubts.is_empty() => format!("It is a guess: {}.", self.doubts.join("; ")),
            (0, 0) => "It stands alone: no other edit that was tried passes the tests.".into(),
            (agreeing, others) => format!(
                "It stands alone: of the other plausible fixes, {agreeing} agreed with it, and {others} had evidence \
                 against them."
            ),
        }
    }

    /// The question, and what to take for each answer. `shown` gives the path of a result.
    fn settling(&self, shown: impl Fn(&str) -> String) -> Vec<String> {
        let Some(Asked { question, rank, test_files }) = &self.question else { return Vec::new() };
        let choices = itertools::izip!(["first", "second"], [1, *rank], test_files).map(|(answer, rank, test)| {
            let patch = shown(self.fixes[rank - 1].patch_file.as_deref().unwrap_or(TABLE));
            let test = test.as_ref().map_or(String::new(), |file| format!(", and the test {}", shown(file)));
            format!("If the {answer} is right, take {patch}{test}")
        });
        std::iter::once(format!("To settle it: {question}.")).chain(choices).collect()
    }
}

fn headline(fix: &Fix) -> String {
    format!("{}, line {}: a plausible fix for {}.", fix.method, fix.line, counted(fix.mended.len(), "failing test"))
}

fn evidence(fault: &Fault, fix: &Fix, rank: usize) -> Vec<String> {
    let mut lines = vec![
        headline(fix),
        if rank == 1 { fault.standing() } else { "It is a guess: another fix ranks higher.".into() },
        format!("Mends: {}.", names(fix)),
        format!("Edit: {}, of {}.", fix.edits.join(" and "), counted(fix.size, "token")),
        format!("Tests: passes the mended ones among {}.", fix.tested),
    ];
    lines.extend(fix.other_methods.iter().map(|method| format!("It also edits {method}.")));
    lines.extend((fix.support.familiar == 1.0).then(|| "Other code in its file is written the same way.".into()));
    lines.extend(fix.support.documented.then(|| "The method's comment names a value or bound that it adds.".into()));
    if let Some(drift) = &fix.drift {
        let example = drift.example.as_ref().map_or(String::new(), |call| format!(", such as {call:.200}"));
        lines.push(format!("Near the calls of the tests, it {drift}{example}."));
    }
    lines.extend(fix.deletes.then(|| "It deletes or bypasses code.".into()));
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

fn rival_cells(Rival { method, line, change, relation, rank, outweighed, .. }: &Rival) -> Vec<Cell> {
    let behaviour = match (relation, rank) {
        (Relation::Agrees, _) => "agrees".to_owned(),
        (Relation::Differs, Some(rank)) => format!("differs, as rank {rank} does"),
        (Relation::Differs, None) => "differs".to_owned(),
        (Relation::Unknown, _) => "was not compared".to_owned(),
    };
    let verdict = outweighed.map_or(behaviour.clone(), |why| format!("{behaviour}; {why}"));
    vec![
        Cell::code(method),
        Cell::figure(*line as f64, |line| line.to_string()),
        Cell::code(change),
        Cell::text(&verdict),
    ]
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
