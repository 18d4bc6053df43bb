//! The files that simplify writes, and its last words.

use std::collections::HashSet;

use itertools::Itertools;

use super::finding::{Finding, Findings, Verdict};
use super::judge::NO_TIME;
use super::scope::{Scope, neighbours};
use super::survey;
use crate::Result;
use crate::edit::Variant;
use crate::isolate::Skipped;
use crate::report::patch_file::{self, comment, one_line};
use crate::run::PAGE;
use crate::run::Run;
use crate::source::measures::Measures;
use crate::table;
use crate::units::counted;

pub const TABLE: &str = "simplify.csv";

/// Brings the folder up to date with the findings, so that an interrupted run loses none.
pub fn write(run: &Run, found: &mut Findings, scope: &Scope) -> Result<()> {
    let mut taken: HashSet<String> =
        found.findings.iter().filter_map(|it| it.patch_file.as_deref().map(number)).collect();
    for finding in &mut found.findings {
        let folder = folder_for(finding.verdict);
        if let Some(old) = finding.patch_file.take_if(|old| old.split('/').next() != folder) {
            run.output.remove(&old)?;
        }
        let Some(folder) = folder.filter(|_| finding.patch_file.is_none()) else { continue };
        let free =
            (run.output.first_number()..).map(|number| format!("{folder}/{number:02}")).find(|it| !taken.contains(it));
        let name = format!("{}-{:.100}.{}.patch", free.expect("numbers do not run out"), stem(finding), finding.kind);
        let header = comment(&evidence(finding)) + &how_to_refuse(finding, scope) + "\n";
        run.output.write(&name, [header.into_bytes(), finding.variant().unified_diff()].concat())?;
        taken.insert(number(&name));
        finding.patch_file = Some(name);
    }
    run.output.write(TABLE, table(found))?;
    run.output.write(PAGE, super::page::of(found))?;
    run.output.write_result(found)
}

pub fn write_all(run: &Run, found: &Findings, variant: &Variant) -> Result<()> {
    if variant.is_unchanged() {
        return Ok(());
    }
    let mut lines = vec![format!("Every accepted patch. Together they pass {}.", found.tested)];
    lines.extend(found.with(Verdict::Accepted).map(|it| format!("{}: {}, {}", stem(it), it.kind, gain(it))));
    run.output.write(patch_file::ALL, patch_file::content(&lines, variant))
}

pub fn conclude(run: &Run, found: &Findings) {
    let say = |line: String| run.host.info(&line);
    let count = |verdict| found.with(verdict).count();
    let left_out = [
        (Verdict::Unchecked, format!("not shown to behave the same, so left out ({})", run.shown("unchecked"))),
        (Verdict::Stale, "for files edited during the run, so left out".to_owned()),
    ];
    for (verdict, why) in left_out.into_iter().filter(|(verdict, _)| count(*verdict) > 0) {
        say(format!("{} {why}.", counted(count(verdict), "patch")));
    }
    if found.findings.iter().any(|finding| finding.note == NO_TIME) {
        say("A larger `budget` would check more.".to_owned());
    }
    if count(Verdict::Accepted) == 0 {
        say(format!("{} {} says what was tried.", no_patch(found), run.shown(TABLE)));
        return;
    }
    say(format!("{} accepted:", counted(count(Verdict::Accepted), "patch")));
    for (kind, findings) in
        found.with(Verdict::Accepted).into_group_map_by(|it| it.kind).into_iter().sorted_by_key(|it| it.0)
    {
        let places = counted(findings.iter().map(|it| it.places.len()).sum(), "place");
        say(format!("  {kind:18}  {places} in {}", counted(findings.iter().unique_by(|it| &it.file).count(), "file")));
    }
    say(format!("The report is {}", run.shown(PAGE)));
    run.say_how_to_apply();
}

/// "Nothing found" is kept for a run that read and checked everything.
pub fn no_patch(found: &Findings) -> &'static str {
    let is_unread = |skipped: &Skipped| skipped.is_fault() || skipped.reason == survey::NO_TIME;
    match found.skipped.iter().any(is_unread) || found.with(Verdict::Unchecked).next().is_some() {
        true => "No patch: some code could not be read or checked.",
        false => "Nothing found: no simplification was shown to be safe.",
    }
}

pub fn stem(finding: &Finding) -> &str {
    finding.file.rsplit('/').next().unwrap_or_default().trim_end_matches(".java")
}

pub fn gain(Finding { before, after, .. }: &Finding) -> String {
    let fewer = |then: usize, now: usize, noun| counted(then.saturating_sub(now), noun);
    match before.lines > after.lines {
        true => format!(
            "{} and {} fewer",
            fewer(before.lines, after.lines, "line"),
            fewer(before.tokens, after.tokens, "token")
        ),
        false => format!("{} fewer", fewer(before.tokens, after.tokens, "token")),
    }
}

pub fn evidence(finding: &Finding) -> Vec<String> {
    let Finding { file, kind, why, note, before, after, .. } = finding;
    let mut lines = vec![match finding.verdict {
        Verdict::Accepted => format!("{file}: {}", gain(finding)),
        Verdict::Stale => format!("Stale: {file}: {}, but {note}.", gain(finding)),
        _ => format!("Unchecked: {file}: {}, but {note}.", gain(finding)),
    }];
    lines.push(String::new());
    lines.push(format!("Change: {kind}, at {}. {why}", counted(finding.places.len(), "place")));
    let names = ["lines", "tokens", "cyclomatic complexity", "cognitive complexity", "reading load"];
    let measures = itertools::izip!(names, before.values(), after.values());
    lines
        .push(format!("The file: {}.", measures.map(|(name, then, now)| format!("{name} {then} to {now}")).join(", ")));
    if finding.verdict != Verdict::Unchecked {
        lines.extend(behaviour(finding).into_iter().map(|line| format!("Behaviour: {line}")));
    }
    lines
}

fn behaviour(finding: &Finding) -> Vec<String> {
    match &finding.behaviour[..] {
        [] if finding.verdict <= Verdict::Stale => {
            vec!["the same: all code that remains has the bytecode it had".into()]
        }
        compared => compared.iter().map(|it| format!("{}: {}", it.method, it.behaviour)).collect(),
    }
}

/// The entries are never wrapped, so that they can be copied.
fn how_to_refuse(finding: &Finding, scope: &Scope) -> String {
    let outside = finding.places.iter().filter(|place| place.methods.is_empty());
    let classes = outside.filter_map(|place| Some(neighbours(&finding.source, place).first()?.class.clone()));
    let entries = classes.chain(finding.methods().map(ToString::to_string)).unique();
    let entries: String = entries.map(|it| format!("#   {} {}\n", one_line(&it), finding.kind)).collect();
    let advice = format!("To refuse this change, add what follows, without its `#`, to {}:", scope.refusals.file);
    if entries.is_empty() { entries } else { comment(&[advice]) + &entries }
}

fn folder_for(verdict: Verdict) -> Option<&'static str> {
    match verdict {
        Verdict::Accepted => Some("patches"),
        Verdict::Stale => Some("stale"),
        Verdict::Unchecked => Some("unchecked"),
        Verdict::Rejected | Verdict::Pending => None,
    }
}

/// The folder and number that open a patch's name.
fn number(name: &str) -> String {
    name.split('-').next().unwrap_or(name).to_owned()
}

fn table(found: &Findings) -> Vec<u8> {
    let measures = Measures::NAMES.into_iter().flat_map(|name| [format!("{name}Before"), format!("{name}After")]);
    let columns = ["File", "Kind", "Verdict", "Places", "Methods"].map(String::from).into_iter().chain(measures);
    let row = |it: &Finding| {
        let (places, methods) = (it.places.iter().map(|place| place.line).join(" "), it.methods().join(" "));
        let measures = it.before.values().into_iter().interleave(it.after.values()).map(|value| value.to_string());
        let rest = [behaviour(it).join("; "), it.note.clone(), it.patch_file.clone().unwrap_or_default()];
        [it.file.clone(), it.kind.to_owned(), it.verdict.to_string(), places, methods]
            .into_iter()
            .chain(measures)
            .chain(rest)
    };
    let rows = found.findings.iter().sorted_by_key(|it| (it.verdict, &it.file)).map(row);
    table::render(columns.chain(["Behaviour", "Note", "PatchFile"].map(String::from)), rows)
}
