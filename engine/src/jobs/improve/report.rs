//! The files that improve writes, and its last words.

use std::collections::HashSet;

use itertools::Itertools;

use super::finding::{Finding, Findings, Verdict};
use super::lab::Lab;
use crate::Result;
use crate::edit::{Edit, Variant};
use crate::evaluate::Test;
use crate::measure::{self, Figures};
use crate::report::patch_file::{self, comment, one_line};
use crate::rules::Refusals;
use crate::run::PAGE;
use crate::run::{Output, Run};
use crate::table;
use crate::units::counted;

const COLUMNS: [&str; 15] = [
    "Method",
    "Verdict",
    "Edits",
    "SpeedUp",
    "SpeedUpLow",
    "SpeedUpHigh",
    "OriginalTime(ns)",
    "PatchedTime(ns)",
    "OriginalBytes",
    "PatchedBytes",
    "SuiteShare",
    "Behaviour",
    "Note",
    "PatchFile",
    "Patch",
];
const SHOWN_GAPS: usize = 5;
const SHOWN_NAMES: usize = 8;

/// Brings the folder up to date with the findings, so that an interrupted run loses none.
pub fn write(lab: &mut Lab) -> Result<()> {
    let (output, found) = (&lab.run.output, &mut lab.found);
    found.passing_tests = lab.baseline.passing().count();
    found.set_aside = lab.baseline.set_aside().to_vec();
    let mut taken: HashSet<String> = found.findings.iter().filter_map(|finding| finding.patch_file.clone()).collect();
    for finding in &mut found.findings {
        let folder = folder_for(finding.verdict);
        if let Some(old) = finding.patch_file.take_if(|old| old.split('/').next() != folder) {
            output.remove(&old)?;
        }
        if let Some(old) = finding.benchmark_file.take_if(|_| finding.verdict != Verdict::Accepted) {
            output.remove(&old)?;
        }
        let Some(folder) = folder else { continue };
        let is_added = |test: &Test| lab.workspace.is_added(test.module, &test.class);
        finding.only_generated_tests = lab.baseline.covering(&finding.target).iter().all(is_added);
        let name = finding.patch_file.clone().unwrap_or_else(|| free_name(output, folder, finding, &taken));
        write_benchmark(output, finding, &name)?;
        let header = comment(&evidence(finding)) + &how_to_refuse(finding, &lab.rules.refusals) + "\n";
        output.write(&name, [header.into_bytes(), finding.variant().unified_diff()].concat())?;
        taken.insert(name.clone());
        finding.patch_file = Some(name);
    }
    output.write("improve.csv", table(found))?;
    found.note_progress();
    output.write(PAGE, super::page::of(found))?;
    output.write_result(found)
}

/// Each has a folder named after its patch, since overloads' benchmarks share a class name.
fn write_benchmark(output: &Output, finding: &mut Finding, patch_file: &str) -> Result<()> {
    let Some(benchmark) = finding.benchmark.take().filter(|_| finding.verdict == Verdict::Accepted) else {
        return Ok(());
    };
    let patch = patch_file.trim_start_matches("patches/").trim_end_matches(".patch");
    let name = finding.benchmark_file.insert(format!("benchmarks/{patch}/{}.java", benchmark.name));
    output.write(name, benchmark.source)
}

/// The entry is never wrapped, so that it can be copied.
fn how_to_refuse(finding: &Finding, refusals: &Refusals) -> String {
    if finding.verdict == Verdict::TestGap {
        return String::new();
    }
    let entry = Refusals::entry_for(&finding.target.method, &finding.patch);
    let advice =
        comment(&[format!("To refuse this change, add the next line, without its `#`, to {}:", refusals.file)]);
    format!("{advice}#   {}\n", one_line(&entry))
}

pub fn write_all(run: &Run, found: &Findings, variant: &Variant) -> Result<()> {
    if variant.is_unchanged() {
        return Ok(());
    }
    let mut lines = vec!["Every accepted patch, tested together. Each one's own file has its evidence.".to_owned()];
    lines.extend(with(found, Verdict::Accepted).map(|finding| format!("{}: {}", finding.method, gain(finding))));
    lines.extend(with(found, Verdict::Accepted).take(1).map(|finding| format!("Tests: passes {}.", finding.tested)));
    run.output.write("all.patch", patch_file::content(&lines, variant))
}

pub fn conclude(run: &Run, found: &Findings) {
    let say = |line: String| run.host.info(&line);
    let shown = |name: &str| run.shown(name);
    let list = |verdict: Verdict, title: &str| {
        let rows = with(found, verdict).map(|finding| [short_name(finding), gain(finding), finding.edits.join(", ")]);
        let rows = rows.collect_vec();
        let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        if !rows.is_empty() {
            say(format!("{} {title}:", counted(rows.len(), "patch")));
        }
        for [method, gain, edits] in &rows {
            say(format!("  {method:0$}  {gain:1$}  {edits}", width(0), width(1)));
        }
    };
    let gaps = with(found, Verdict::TestGap).collect_vec();
    if !gaps.is_empty() {
        say(format!(
            "{}, where a change of behaviour passed the tests ({}):",
            counted(gaps.len(), "test gap"),
            shown("test-gaps")
        ));
        gaps.iter()
            .take(SHOWN_GAPS)
            .for_each(|gap| say(format!("  {}: {:.200}", short_name(gap), one_line(&gap.note))));
    }
    list(Verdict::Unchecked, &format!("faster but not shown to behave the same, so left out ({})", shown("unchecked")));
    list(Verdict::Stale, "for files edited during the run, so left out");
    list(Verdict::Accepted, "accepted");

    let untried = [(Verdict::NotSearched, "Not searched"), (Verdict::Unmeasured, "Not measured")];
    for (verdict, title) in untried {
        let by_cause = with(found, verdict).into_group_map_by(|finding| &finding.note);
        for (cause, findings) in by_cause.into_iter().sorted_by_key(|&(cause, _)| cause) {
            let names = findings.into_iter().map(short_name).unique().collect_vec();
            let more = names.get(SHOWN_NAMES).map(|_| format!(" and {} more", names.len() - SHOWN_NAMES));
            let names = names.iter().take(SHOWN_NAMES).join(", ") + &more.unwrap_or_default();
            say(format!("{title}: {names} ({}).", one_line(cause)));
        }
    }
    let unmeasured = with(found, Verdict::Unmeasured).filter(|finding| finding.note.starts_with("the budget")).count();
    if unmeasured > 0 {
        say(format!("A larger `budget` would measure {} more.", counted(unmeasured, "candidate")));
    }
    say(format!("The report is {}", shown(PAGE)));
    if with(found, Verdict::Accepted).next().is_none() {
        say(format!("{} {} has a row for each method.", no_patch(found), shown("improve.csv")));
    } else {
        say(format!("Tried {}; see {}.", tried(found), shown("improve.csv")));
        run.say_how_to_apply();
    }
}

/// "Nothing found" is kept for a run that tried every target.
pub fn no_patch(found: &Findings) -> String {
    let is_open = |finding: &&Finding| matches!(finding.verdict, Verdict::NotSearched | Verdict::Unmeasured);
    let failed = found.skipped.iter().filter(|skipped| skipped.is_fault()).map(|skipped| &skipped.what);
    match found.findings.iter().filter(is_open).map(|finding| &finding.method).chain(failed).unique().count() {
        0 if found.variants == 0 => "No patch: there was no variant to try.".to_owned(),
        0 => format!("Nothing found: {} gave no confirmed, safe gain.", tried(found)),
        open => format!("No patch, after {}, with {} left untried.", tried(found), counted(open, "target")),
    }
}

fn tried(found: &Findings) -> String {
    let searched = found.findings.iter().filter(|finding| finding.verdict != Verdict::NotSearched);
    let methods = searched.unique_by(|finding| &finding.method).count();
    format!("{} in {}", counted(found.variants, "variant"), counted(methods, "method"))
}

fn with(found: &Findings, verdict: Verdict) -> impl Iterator<Item = &Finding> {
    found.findings.iter().filter(move |finding| finding.verdict == verdict)
}

fn folder_for(verdict: Verdict) -> Option<&'static str> {
    match verdict {
        Verdict::Accepted => Some("patches"),
        Verdict::Stale => Some("stale"),
        Verdict::Unchecked => Some("unchecked"),
        Verdict::TestGap => Some("test-gaps"),
        Verdict::Rejected | Verdict::Unmeasured | Verdict::NotSearched | Verdict::NothingFound => None,
    }
}

fn free_name(output: &Output, folder: &str, finding: &Finding, taken: &HashSet<String>) -> String {
    let prefixes = (output.first_number()..).map(|number| format!("{folder}/{number:02}-"));
    let prefix = prefixes.into_iter().find(|prefix| !taken.iter().any(|name| name.starts_with(prefix)));
    format!("{}{:.100}.patch", prefix.expect("numbers do not run out"), short_name(finding))
}

pub fn short_name(finding: &Finding) -> String {
    patch_file::short_name(&finding.target.method)
}

fn figures(finding: &Finding) -> Option<&Figures> {
    finding.confirmation.as_ref()?.figures.as_ref()
}

pub fn gain(finding: &Finding) -> String {
    let Some(Figures { speed_up, allocation_saved, .. }) = figures(finding) else { return String::new() };
    if finding.confirmation.as_ref().is_some_and(|confirmation| confirmation.verdict == measure::Verdict::Leaner) {
        return format!("{:.0}% less allocation, no slower", 100.0 * allocation_saved.estimate);
    }
    format!("{:.2}x as fast ({:.2} to {:.2})", speed_up.estimate, speed_up.low, speed_up.high)
}

pub fn evidence(finding: &Finding) -> Vec<String> {
    let mut lines = vec![match finding.verdict {
        Verdict::Accepted => format!("{}: {}", finding.method, gain(finding)),
        Verdict::TestGap => {
            format!("Do not apply. This change to {} passes its tests, and should not.", finding.method)
        }
        Verdict::Stale => format!("Stale: {}: {}, but {}.", finding.method, gain(finding), finding.note),
        _ => format!("Unchecked: {}: {}, but it may behave differently.", finding.method, gain(finding)),
    }];
    lines.push(String::new());
    for (operator, edits) in finding
        .patch
        .edits
        .iter()
        .into_group_map_by(|edit| edit.operator())
        .into_iter()
        .sorted_by_key(|(name, _)| *name)
    {
        let why = if let Edit::Rewrite(rewrite) = edits[0] { rewrite.why } else { "Found by search." };
        lines.push(format!("Change: {operator}, at {}. {why}", counted(edits.len(), "place")));
    }
    if let Some((confirmation, figures)) = finding.confirmation.as_ref().zip(figures(finding)) {
        lines.push(format!("Speed: {confirmation}. The interval has {:.1}% confidence.", 100.0 * figures.confidence));
        lines.push(format!("JDK: {}", confirmation.jdk));
    }
    lines.extend(finding.benchmark_file.iter().map(|file| format!("Benchmark: {file} repeats this under JMH.")));
    lines.extend(finding.no_benchmark.iter().map(|why| format!("Benchmark: none, because {why}.")));
    lines.extend(finding.project_benchmarks.iter().map(|score| format!("Project's benchmark: {score}.")));
    lines.extend(finding.behaviour.iter().map(|behaviour| format!("Behaviour: {behaviour}")));
    lines.push(format!("Tests: passes {}.", finding.tested));
    if finding.only_generated_tests {
        lines.push("Calls: only generated tests reach the method, so its calls may not be like real ones.".to_owned());
    }
    lines.extend(
        finding.test_file.iter().map(|file| format!("Test to add: {file} passes now, and fails with this change.")),
    );
    let share = 100.0 * finding.suite_share;
    let share = if share < 0.1 { "under 0.1".to_owned() } else { format!("{share:.1}") };
    lines.push(format!("Share: the method takes {share}% of the time of the tests that ran."));
    let recorded = |share: f64| format!("Production: the method has {:.1}% of the recording's samples.", 100.0 * share);
    lines.extend(finding.recording_share.map(recorded));
    lines
}

fn table(found: &Findings) -> Vec<u8> {
    let row = |finding: &Finding| {
        let measured = figures(finding).map_or(Default::default(), |figures| {
            let Figures { speed_up, original_nanos, variant_nanos, original_bytes, variant_bytes, .. } = *figures;
            [
                speed_up.estimate,
                speed_up.low,
                speed_up.high,
                original_nanos,
                variant_nanos,
                original_bytes,
                variant_bytes,
            ]
            .map(|figure| format!("{figure:.3}"))
        });
        let named = [finding.method.clone(), finding.verdict.to_string(), finding.edits.join(" ")];
        let rest = [
            format!("{:.4}", finding.suite_share),
            finding.behaviour.as_ref().map(ToString::to_string).unwrap_or_default(),
            finding.note.clone(),
            finding.patch_file.clone().unwrap_or_default(),
            finding.patch_text.clone(),
        ];
        named.into_iter().chain(measured).chain(rest)
    };
    table::render(COLUMNS, found.findings.iter().sorted_by_key(|finding| finding.verdict).map(row))
}
