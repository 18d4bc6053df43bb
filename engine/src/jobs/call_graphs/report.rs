//! Writes the findings of `call-graphs`: a table, a folder for each, and a page.

use std::fs;

use itertools::{Either, Itertools};
use serde::Serialize;

use super::checks::{Cause, Check, Warning, is_driver};
use super::frameworks::{Framework, Tool};
use super::graph::Algorithm;
use super::groups::{Group, SmallProgram};
use crate::profile::named_files;
use crate::report::markdown::{block, code, text};
use crate::report::{Cell, Report, Tone};
use crate::run::{PAGE, Run};
use crate::units::{counted, share};
use crate::{IoContext, Result, table};

const COLUMNS: [&str; 9] =
    ["Finding", "Framework", "Check", "Algorithms", "Cause", "Caller", "Callee", "Warnings", "SmallProgram"];
const WARNING_COLUMNS: [&str; 6] = ["Check", "Algorithm", "Cause", "Caller", "Callee", "Real"];

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub methods: usize,
    pub real_calls: usize,
    pub graphs: Vec<GraphSummary>,
    /// Each is a whole sentence.
    pub remarks: Vec<String>,
    pub findings: Vec<Finding>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GraphSummary {
    pub framework: String,
    pub algorithm: Algorithm,
    pub methods: usize,
    pub edges: usize,
    /// The share of the real calls that it has.
    pub recall: Option<f64>,
    /// The real calls that it lacks and is not blamed for.
    pub set_apart: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    folder: String,
    framework: String,
    check: Check,
    algorithms: String,
    cause: String,
    caller: String,
    callee: String,
    warnings: usize,
    has_small_program: bool,
}

pub fn write(run: &Run, summary: &mut Summary, groups: &[Group], frameworks: &[Framework]) -> Result<()> {
    let findings = (1..).zip(groups).map(|(number, it)| Finding::of(number, it, &frameworks[it.first().framework]));
    summary.findings = findings.collect();
    let rows = summary.findings.iter().map(|it| {
        let Finding { folder, framework, check, algorithms, cause, caller, callee, warnings, .. } = it;
        table::cells([folder, framework, check, algorithms, cause, caller, callee, warnings, &it.has_small_program])
    });
    run.output.write("findings.csv", table::render(COLUMNS, rows))?;
    for (finding, group) in summary.findings.iter().zip(groups) {
        write_folder(run, finding, group, frameworks)?;
    }
    run.output.write(PAGE, page(summary, groups))?;
    run.output.write_result(summary)
}

pub fn log(run: &Run, summary: &Summary) {
    for GraphSummary { framework, algorithm, edges, recall, .. } in &summary.graphs {
        let recall = recall.map(|it| format!(", with {} of the real calls", share(it))).unwrap_or_default();
        run.host.info(&format!("{framework} {algorithm}: {}{recall}.", counted(*edges, "edge")));
    }
    summary.remarks.iter().for_each(|remark| run.host.warn(remark));
    for it in &summary.findings {
        run.host.info(&format!("{} {}: {} ({}).", it.folder, it.check, it.title(), counted(it.warnings, "warning")));
    }
    run.host.info(&format!("{} The report is {}.", answer(summary), run.shown(PAGE)));
}

impl Finding {
    fn of(number: usize, group: &Group, framework: &Framework) -> Finding {
        let Warning { check, cause, caller, callee, .. } = group.first();
        Finding {
            folder: format!("findings/{number:02}"),
            framework: framework.name.clone(),
            check: *check,
            algorithms: group.algorithms().iter().join(" "),
            cause: cause.to_string(),
            caller: caller.clone(),
            callee: callee.clone(),
            warnings: group.warnings.len(),
            has_small_program: group.shown_by.is_some(),
        }
    }

    fn title(&self) -> String {
        let algorithms =
            if self.algorithms.is_empty() { "".into() } else { format!(" ({})", self.algorithms.replace(' ', ", ")) };
        format!("{}{algorithms} {}", self.framework, self.cause)
    }
}

fn answer(summary: &Summary) -> String {
    let warnings = summary.findings.iter().map(|it| it.warnings).sum();
    format!("{}, from {}.", counted(summary.findings.len(), "finding"), counted(warnings, "warning"))
}

fn write_folder(run: &Run, finding: &Finding, group: &Group, frameworks: &[Framework]) -> Result<()> {
    let write = |name: &str, bytes: &[u8]| run.output.write(&format!("{}/{name}", finding.folder), bytes);
    let rows = group.warnings.iter().map(|it| {
        table::cells([&it.check, &it.algorithm.iter().join(""), &it.cause, &it.caller, &it.callee, &it.is_real])
    });
    write("warnings.csv", &table::render(WARNING_COLUMNS, rows))?;
    if let Some(SmallProgram { subject, source, .. }) = &group.shown_by {
        for (name, path) in named_files(&subject.classes(), &[]) {
            write(&format!("classes/{name}"), &fs::read(&path).cannot("read", &path)?)?;
        }
        source.iter().try_for_each(|source| write("Example.java", source.as_bytes()))?;
    }
    if let Tool::Known(known, _) = &frameworks[group.first().framework].tool {
        write(known.adapter.0, known.adapter.1.as_bytes())?;
    }
    write("report.md", bug_report(finding, group, frameworks).as_bytes())
}

/// The flags that run these frameworks.
fn flags(frameworks: &[Framework]) -> String {
    let (known, commands): (Vec<_>, Vec<_>) = frameworks.iter().partition_map(|it| match &it.tool {
        Tool::Known(..) => Either::Left(&*it.name),
        Tool::Command(line) => Either::Right(shlex::try_quote(line).unwrap_or_default()),
    });
    let known = (!known.is_empty()).then(|| format!("--frameworks {}", known.join(",")));
    known.into_iter().chain(commands.iter().map(|line| format!("--framework-command {line}"))).join(" ")
}

fn bug_report(finding: &Finding, group: &Group, frameworks: &[Framework]) -> String {
    let (mut parts, own) = (vec![format!("# {}", text(&finding.title()))], group.first().framework);
    let framework = &frameworks[own];
    // An edge too many shows only beside a graph that lacks it.
    let choice = flags(if group.first().cause == Cause::Invents { frameworks } else { &frameworks[own..=own] });
    match &group.shown_by {
        Some(SmallProgram { source, warning, .. }) => {
            parts.push("The program is in `classes/`. Its entry point is `gin.Driver.main`.".into());
            parts.extend(source.iter().map(|source| block("java", source)));
            parts.push(sentence(warning));
            parts.push("This repeats it, in the folder of this file:".into());
            parts.push(block("sh", &format!("gin call-graphs --library classes {choice}")));
        }
        None => parts
            .push(format!("No smaller program was found to show it. Run `call-graphs` again with {}.", code(&choice))),
    }
    if let Tool::Known(known, _) = &framework.tool {
        let adapter = known.adapter.0;
        parts.push(format!(
            "`{adapter}` has the framework's set-up, and needs nothing of gin. With the framework on the class path, \
             `java {adapter} classes \"\" graph.tsv` writes its graphs."
        ));
    }
    parts.push("## Where it was found".into());
    parts.push(format!("{} `warnings.csv` lists {}.", sentence(group.first()), counted(finding.warnings, "warning")));
    parts.extend(drawing(group).map(|it| block("diff", &it)));
    parts.join("\n\n") + "\n"
}

fn sentence(Warning { cause, algorithm, caller, callee, is_real, .. }: &Warning) -> String {
    let (caller, callee, algorithm) = (code(caller), code(callee), algorithm.iter().join(""));
    let verb = if *is_real { "runs" } else { "can run" };
    match cause {
        Cause::Lacks(construct) if construct.0.has_no_caller() => {
            format!("The {algorithm} graph has {caller}, which {verb} {callee}, but lacks that method.")
        }
        Cause::Lacks(_) => format!("The {algorithm} graph has {caller}, which {verb} {callee}, but lacks that edge."),
        Cause::Invents => format!("The {algorithm} graph has an edge from {caller} to {callee}."),
        Cause::Other(_) => format!("It shows in {caller}, as {callee}."),
    }
}

/// Draws the way to an edge in the form of a diff, in which a missing edge is a removed line.
fn drawing(group: &Group) -> Option<String> {
    let sign = match group.first().cause {
        Cause::Lacks(_) => '-',
        Cause::Invents => '+',
        Cause::Other(_) => return None,
    };
    let steps =
        group.path.iter().filter(|it| !is_driver(it)).map(|it| (' ', it)).chain([(sign, &group.first().callee)]);
    let lines = steps.enumerate().map(|(depth, (sign, method))| format!("{sign} {}└─ {method}", "   ".repeat(depth)));
    Some(["  the entry points".to_owned()].into_iter().chain(lines).join("\n"))
}

fn page(summary: &Summary, groups: &[Group]) -> String {
    let mut report = Report::new("Call graphs", &answer(summary));
    let rows = summary.graphs.iter().map(|it| {
        let [methods, edges, set_apart] = [it.methods, it.edges, it.set_apart].map(|count| Cell::count(count as u64));
        let recall = it.recall.map_or_else(|| Cell::text(""), Cell::share);
        vec![Cell::text(&it.framework), Cell::text(it.algorithm.to_string()), methods, edges, recall, set_apart]
    });
    report.facts([("Methods", summary.methods.to_string()), ("Real calls", summary.real_calls.to_string())]);
    report.heading("Graphs").table(&["Framework", "Algorithm", "Methods", "Edges", "Recall", "Set apart"], rows);
    report.text(
        "Real calls are set apart if they lie behind a missed one, or if their caller or receiver comes by reflection \
         or through code of the JDK or a library, which is not analysed.",
    );
    report.list(summary.remarks.clone());
    for (finding, group) in summary.findings.iter().zip(groups) {
        report.finding(&finding.title(), &finding.check.to_string(), Tone::Bad);
        report.text(&format!("It has {}, in {}.", counted(finding.warnings, "warning"), finding.folder));
        match drawing(group) {
            Some(drawing) => report.diff(drawing),
            None => report.text(&format!("{}: {}", finding.caller, finding.callee)),
        };
        if let Some(source) = group.shown_by.as_ref().and_then(|it| it.source.as_ref()) {
            report.listing("A small program that shows it", source, &Default::default());
        }
    }
    report.html()
}
