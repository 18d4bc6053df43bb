//! The files that simplify writes, and its last words.

use itertools::Itertools;

use super::finding::{Shortening, Simplification};
use super::proposing::UNREAD;
use crate::judge::Rejection;
use crate::propose::Editable;
use crate::report::finding::{Decision, Described, Findings};
use crate::report::{Cell, Tone};
use crate::run::Run;
use crate::source::measures::Measures;
use crate::units::counted;
use crate::{Result, table};

const TABLE: &str = "simplify.csv";

impl Described for Simplification {
    fn subject(&self) -> String {
        self.file.clone()
    }

    fn short_name(&self) -> String {
        format!("{:.100}.{}", self.stem(), self.kind)
    }

    fn gain(&self) -> String {
        let lines = (self.lines_saved() > 0).then(|| counted(self.lines_saved(), "line"));
        lines.into_iter().chain([counted(self.tokens_saved(), "token")]).join(" and ") + " fewer"
    }

    fn evidence(&self) -> Vec<String> {
        let names = ["lines", "tokens", "cyclomatic complexity", "cognitive complexity", "reading load"];
        let measures = itertools::izip!(names, self.before.values(), self.after.values());
        let measures = measures.map(|(name, then, now)| format!("{name} {then} to {now}")).join(", ");
        let behaviour = self.behaviours().into_iter().map(|line| format!("Behaviour: {line}"));
        [format!("The file: {measures}.")].into_iter().chain(behaviour).collect()
    }

    fn refusals(&self) -> Vec<String> {
        let outside = self.places.iter().filter(|place| place.methods.is_empty());
        let classes = outside.filter_map(|place| Some(place.neighbours(&self.source).first()?.class.clone()));
        let names = classes.chain(self.methods().map(ToString::to_string)).unique();
        names.map(|name| format!("{name} {}", self.kind)).collect()
    }
}

impl Simplification {
    fn stem(&self) -> &str {
        self.file.rsplit('/').next().unwrap_or_default().trim_end_matches(".java")
    }

    fn lines_saved(&self) -> usize {
        self.before.lines.saturating_sub(self.after.lines)
    }

    fn tokens_saved(&self) -> usize {
        self.before.tokens.saturating_sub(self.after.tokens)
    }

    fn behaviours(&self) -> Vec<String> {
        match &self.behaviour[..] {
            [] if self.decision <= Decision::Stale => {
                vec!["the same: all code that remains has the bytecode it had".into()]
            }
            compared => compared.iter().map(|it| format!("{}: {}", it.method, it.behaviour.iter().join(""))).collect(),
        }
    }

    fn row(&self) -> impl Iterator<Item = String> {
        let (places, methods) = (self.places.iter().map(|place| place.line).join(" "), self.methods().join(" "));
        let first = [self.file.clone(), self.kind.to_owned(), self.decision.to_string(), places, methods];
        let measures = self.before.values().into_iter().interleave(self.after.values()).map(|value| value.to_string());
        let last = [self.behaviours().join("; "), self.note.clone(), self.patch_file.clone().unwrap_or_default()];
        first.into_iter().chain(measures).chain(last)
    }

    fn cells(&self) -> Vec<Cell> {
        let tone = if self.decision == Decision::Accepted { Tone::Good } else { Tone::Plain };
        vec![
            Cell::code(self.stem()),
            Cell::text(self.kind),
            Cell::verdict(self.decision.to_string(), tone),
            Cell::count(self.places.len() as u64),
            Cell::count(self.tokens_saved() as u64),
            Cell::text(&self.note),
        ]
    }
}

/// Brings the folder up to date with the findings, so that an interrupted run loses none.
pub fn write(Editable { run, refusals, .. }: &Editable, found: &mut Findings<Shortening>) -> Result<()> {
    found.write_patches(run, &refusals.file)?;
    let sorted = found.findings.iter().sorted_by_key(|it| (it.decision, &it.file));
    let measures = Measures::NAMES.into_iter().flat_map(|name| [format!("{name}Before"), format!("{name}After")]);
    let columns = ["File", "Kind", "Verdict", "Places", "Methods"].map(String::from).into_iter().chain(measures);
    let columns = columns.chain(["Behaviour", "Note", "PatchFile"].map(String::from));
    run.output.write(TABLE, table::render(columns, sorted.clone().map(Simplification::row)))?;

    let sum = |of: fn(&Simplification) -> usize| found.with(Decision::Accepted).map(of).sum();
    let counts = [
        ("Places", sum(|it| it.places.len())),
        ("Lines saved", sum(Simplification::lines_saved)),
        ("Tokens saved", sum(Simplification::tokens_saved)),
    ];
    let mut page = found.page("Simplify", no_patch(found), &counts);
    if !found.findings.is_empty() {
        let columns = ["File", "Kind", "Verdict", "Places", "Tokens saved", "Note"];
        page.heading("What was tried").table(&columns, sorted.map(Simplification::cells));
    }
    found.write_page(run, page)?;
    run.output.write_result(found)
}

pub fn conclude(run: &Run, found: &Findings<Shortening>) {
    if found.findings.iter().any(|finding| finding.note == Rejection::OutOfTime.to_string()) {
        run.host.info("A larger `budget` would check more.");
    }
    found.conclude(run, &format!("{} {} says what was tried.", no_patch(found), run.shown(TABLE)));
}

/// "Nothing found" is kept for a run that read and checked everything.
fn no_patch(found: &Findings<Shortening>) -> &'static str {
    let is_unread = found.skipped.iter().any(|skipped| skipped.is_fault() || skipped.reason == UNREAD);
    match is_unread || found.with(Decision::Unchecked).next().is_some() {
        true => "No patch: some code could not be read or checked.",
        false => "Nothing found: no simplification was shown to be safe.",
    }
}
