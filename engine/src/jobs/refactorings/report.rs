//! Writes the findings of `refactorings`: tables, a folder for each finding, and a page.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use serde::Serialize;
use similar::TextDiff;

use super::engines::Engine;
use super::results::{Group, Results, Tally, Use};
use super::seeds::MARKS;
use super::symptoms::{Fault, Symptom};
use crate::edit::rewrite::refactoring::REFACTORINGS;
use crate::options::Options;
use crate::report::markdown::{block, code, text};
use crate::report::{Cell, Report, Tone};
use crate::run::{PAGE, Run};
use crate::table;
use crate::units::counted;

const COLUMNS: [&str; 9] =
    ["Finding", "Engine", "Refactoring", "Symptom", "File", "Cause", "Characteristics", "Cases", "Rechecked"];
const RECIPE_COLUMNS: [&str; 7] = ["Engine", "Recipe", "Verdict", "Places", "SafePlaces", "FilesTried", "Note"];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary<'a> {
    project_files: usize,
    tried: Vec<Row<'a, Tally>>,
    recipes: Vec<Row<'a, Recipe<'a>>>,
    findings: Vec<Finding<'a>>,
}

#[derive(Serialize)]
struct Row<'a, T> {
    engine: &'a str,
    refactoring: &'a str,
    #[serde(flatten)]
    figures: T,
}

#[derive(Serialize)]
struct Recipe<'a> {
    verdict: &'static str,
    #[serde(flatten)]
    used: &'a Use,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Finding<'a> {
    folder: String,
    engine: &'a str,
    refactoring: &'a str,
    symptom: Symptom,
    file: &'a str,
    cause: &'a str,
    characteristics: &'a [&'static str],
    cases: usize,
    is_rechecked: bool,
}

pub fn summary<'a>(results: &'a Results, engines: &'a [Engine]) -> Summary<'a> {
    fn row<'a, T>(engines: &'a [Engine], (engine, refactoring): &'a (usize, String), figures: T) -> Row<'a, T> {
        Row { engine: &engines[*engine].name, refactoring, figures }
    }
    let finding = |(number, Group { example, cases, is_rechecked, .. }): (usize, &'a Group)| Finding {
        folder: format!("findings/{number:02}"),
        engine: &engines[example.cause.engine].name,
        refactoring: &example.case.selection.refactoring,
        symptom: example.cause.symptom,
        file: &example.case.program.origin,
        cause: example.account.lines().next().unwrap_or_default(),
        characteristics: &example.case.program.characteristics,
        cases: *cases,
        is_rechecked: *is_rechecked,
    };
    let recipes = results.recipes.iter().map(|(key, used)| row(engines, key, Recipe { verdict: used.verdict(), used }));
    Summary {
        project_files: results.project_files,
        tried: results.tallies.iter().map(|(key, tally)| row(engines, key, *tally)).collect(),
        recipes: recipes.sorted_by_key(|it| it.figures.verdict).collect(),
        findings: (1..).zip(results.groups.values()).map(finding).collect(),
    }
}

/// Every file of results but `result.json`, by its name.
pub fn files(results: &Results, engines: &[Engine], options: &Options) -> BTreeMap<String, Vec<u8>> {
    let summary = summary(results, engines);
    let rows = summary.findings.iter().map(|it| {
        let Finding { folder, engine, refactoring, symptom, file, cause, cases, is_rechecked, .. } = it;
        table::cells([
            folder,
            engine,
            refactoring,
            symptom,
            file,
            cause,
            &it.characteristics.join(", "),
            cases,
            is_rechecked,
        ])
    });
    let mut files = BTreeMap::from([("findings.csv".into(), table::render(COLUMNS, rows))]);
    if !summary.recipes.is_empty() {
        let rows = summary.recipes.iter().map(|Row { engine, refactoring, figures: Recipe { verdict, used } }| {
            table::cells([engine, refactoring, verdict, &used.places, &used.safe_places, &used.files_tried, &used.note])
        });
        files.insert("recipes.csv".into(), table::render(RECIPE_COLUMNS, rows));
    }
    for (finding, Group { example, .. }) in summary.findings.iter().zip(results.groups.values()) {
        let mut add = |name: String, text: &str| files.insert(format!("{}/{name}", finding.folder), text.into());
        example.before.iter().for_each(|(file, text)| drop(add(format!("before/{file}"), text)));
        example.after.iter().for_each(|(file, text)| drop(add(format!("after/{file}"), text)));
        add(format!("before/{}", example.case.program.file), &marked(example));
        add("report.md".into(), &bug_report(finding, example, engines, options));
    }
    files.insert(PAGE.into(), page(&summary, results).into());
    files
}

pub fn log(run: &Run, summary: &Summary) {
    for it in &summary.findings {
        run.host.info(&format!("{} {}: {:.240} ({}).", it.folder, it.title(), it.cause, counted(it.cases, "case")));
    }
    summary.on_recipes().inspect(|it| run.host.info(it));
    run.host.info(&format!("{} The report is {}.", summary.answer(), run.shown(PAGE)));
}

impl Summary<'_> {
    fn answer(&self) -> String {
        let applied = self.tried.iter().map(|it| it.figures.applied).sum();
        let refused: usize = self.tried.iter().map(|it| it.figures.refused).sum();
        let (findings, applied) = (counted(self.findings.len(), "finding"), counted(applied, "refactoring"));
        format!("{findings}, from {applied}. {refused} more were refused.")
    }

    fn on_recipes(&self) -> Option<String> {
        let tried = self.recipes.iter().map(|it| it.figures.used.files_tried).max()?;
        let [safe, unchecked, breaks] = ["safe", "unchecked", "breaks"]
            .map(|word| self.recipes.iter().filter(|it| it.figures.verdict == word).count());
        let rest = if tried < self.project_files { " The others need a larger `budget`." } else { "" };
        Some(format!(
            "Recipes were run on {tried} of the project's {}.{rest} Safe there: {safe}. Unchecked: {unchecked}. Breaking: {breaks}.",
            counted(self.project_files, "file")
        ))
    }
}

impl Finding<'_> {
    fn title(&self) -> String {
        format!("{} {} {}", self.engine, short(self.refactoring), self.symptom)
    }
}

fn short(refactoring: &str) -> &str {
    refactoring.rsplit('.').next().unwrap_or_default()
}

fn marked(Fault { case, .. }: &Fault) -> String {
    let (text, range) = (case.program.text(), &case.selection.range);
    let [open, close] = if range.is_empty() { ["", ""] } else { MARKS };
    [&text[..range.start], open, &text[range.clone()], close, &text[range.end..]].concat()
}

fn diff(Fault { before, after, .. }: &Fault) -> String {
    let of = |(file, new): (&String, &Arc<str>)| {
        let old = before.get(file).map_or("", |it| it);
        TextDiff::from_lines(old, &**new)
            .unified_diff()
            .header(&format!("before/{file}"), &format!("after/{file}"))
            .to_string()
    };
    after.iter().map(of).collect()
}

fn bug_report(finding: &Finding, fault: &Fault, engines: &[Engine], options: &Options) -> String {
    let (selection, name) = (&fault.case.selection, code(finding.refactoring));
    let is_recipe = !REFACTORINGS.contains(&finding.refactoring);
    let step = match &*selection.choice {
        _ if is_recipe => format!("Run {name} on this program."),
        "" => format!("Select the code between `{}` and `{}`, and apply {name} with its defaults.", MARKS[0], MARKS[1]),
        choice => {
            let choice = code(choice);
            format!("Select the code between `{}` and `{}`, apply {name}, and choose {choice}.", MARKS[0], MARKS[1])
        }
    };
    let outcome = match finding.symptom {
        Symptom::Differs => "The engine gives no warning, and the program's behaviour changes:",
        Symptom::DoesNotCompile => "The engine gives no warning, and javac refuses the result:",
        Symptom::Crash => "The engine fails:",
        Symptom::Disagreement => "The program still works, but:",
    };
    let mut parts = vec![format!("# {}", text(&finding.title())), step, block("java", &marked(fault))];
    parts.extend([outcome.into(), block("", &fault.account)]);
    parts.extend(Some(diff(fault)).filter(|it| !it.is_empty()).map(|it| block("diff", &it)));
    let (named, commands): (Vec<_>, Vec<_>) =
        fault.engines.iter().map(|&it| &engines[it]).partition(|it| it.command().is_none());
    let mut words = vec!["gin", "refactorings", "--seeds", "before", "--evaluations", "10"];
    let names = named.iter().map(|it| &it.name).join(",");
    words.extend((!named.is_empty()).then_some(["--engines", &names]).into_iter().flatten());
    words.extend(commands.iter().filter_map(|it| it.command()).flat_map(|line| ["--engine-command", line]));
    words.extend([if is_recipe && !named.is_empty() { "--recipes" } else { "--refactorings" }, finding.refactoring]);
    let timeout = options.timeout.map(|it| format!("--timeout={}ms", it.as_millis()));
    words.extend(timeout.as_deref());
    words.extend(
        options
            .is_given("recipeLibraries")
            .then_some(["--recipe-libraries", &options.recipe_libraries])
            .into_iter()
            .flatten(),
    );
    parts.push("If the program needs only the JDK, this repeats it, in the folder of this file:".into());
    parts.push(block("sh", &shlex::try_join(words).unwrap_or_default()));
    let (origin, cases) = (code(finding.file), counted(finding.cases, "case"));
    let varied = if finding.characteristics.is_empty() {
        "".into()
    } else {
        format!(", varied by {}", finding.characteristics.join(" and "))
    };
    parts.push(format!("It was cut down from {origin}{varied}. The run met {cases} with this cause."));
    parts.join("\n\n") + "\n"
}

fn page(summary: &Summary, results: &Results) -> String {
    let mut report = Report::new("Refactorings", &summary.answer());
    let count = |count: usize| Cell::count(count as u64);
    if let Some(sentence) = summary.on_recipes() {
        let used = summary.recipes.iter().filter(|it| it.figures.verdict != "unused");
        let rows = used.map(|Row { refactoring, figures: Recipe { verdict, used }, .. }| {
            let [name, verdict, note] = [short(refactoring), verdict, &used.note].map(Cell::text);
            vec![name, verdict, count(used.places), count(used.safe_places), note]
        });
        report.heading("Recipes on this project").text(&sentence);
        report.table(&["Recipe", "Verdict", "Places", "Safe places", "Note"], rows);
    }
    for (finding, Group { example, .. }) in summary.findings.iter().zip(results.groups.values()) {
        let subject = format!("{} {}", finding.engine, short(finding.refactoring));
        report.finding(&subject, &finding.symptom.to_string(), Tone::Bad).text(&example.account);
        report.text(&format!(
            "It has {}. This one, from {}, is in {}.",
            counted(finding.cases, "case"),
            finding.file,
            finding.folder
        ));
        report.listing("The program", &marked(example), &Default::default());
        if example.before != example.after {
            report.diff(diff(example));
        }
    }
    let rows = summary.tried.iter().map(|Row { engine, refactoring, figures: it }| {
        vec![
            Cell::text(*engine),
            Cell::text(short(refactoring)),
            count(it.applied),
            count(it.refused),
            count(it.faults),
        ]
    });
    report.heading("What was tried").table(&["Engine", "Refactoring", "Applied", "Refused", "Faults"], rows);
    report.html()
}
