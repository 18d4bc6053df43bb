//! What jobs show to people: one self-contained HTML page, Markdown, and annotations in CI.
//!
//! All text on the page passes through the template's escaping, and none is put in its script or style sheet.

mod chart;
pub mod ci;
pub mod finding;
mod flame;
pub mod judgement;
pub mod markdown;
pub mod patch_file;
pub mod rates;
mod table;
#[cfg(test)]
mod tests;
pub mod timings;

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
pub use chart::{Line, Relative, Span};
pub use flame::{Flame, Measure};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sha2::{Digest, Sha256};
pub use table::{Cell, Tone};

use crate::VERSION;
use crate::evaluate::SetAside;

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");
const MOST_DIFF_LINES: usize = 2000;

/// Parts appear in the order in which they are added.
pub struct Report {
    job: String,
    answer: String,
    parts: Vec<Markup>,
}

impl Report {
    /// Takes the job's name, and its answer in one line.
    pub fn new(job: &str, answer: &str) -> Report {
        Report { job: job.to_owned(), answer: answer.to_owned(), parts: Vec::new() }
    }

    /// Shows labelled figures side by side.
    pub fn facts<'a>(&mut self, facts: impl IntoIterator<Item = (&'a str, String)>) -> &mut Report {
        self.add(html! { dl.facts { @for (label, value) in facts { div { dt { (label) } dd { (value) } } } } })
    }

    pub fn heading(&mut self, text: &str) -> &mut Report {
        self.add(html! { h2 { (text) } })
    }

    /// Adds the heading of one finding, such as a method and its verdict.
    pub fn finding(&mut self, subject: &str, verdict: &str, tone: Tone) -> &mut Report {
        self.add(html! { h3 { (table::code(subject)) " " (table::badge(verdict, tone)) } })
    }

    pub fn text(&mut self, text: &str) -> &mut Report {
        self.add(html! { p { (text) } })
    }

    pub fn list(&mut self, items: impl IntoIterator<Item = String>) -> &mut Report {
        self.add(html! { ul { @for item in items { li { (item) } } } })
    }

    /// Adds a heading and a table of names and reasons, unless there are no rows.
    pub fn reasons<'a>(&mut self, heading: &str, rows: impl IntoIterator<Item = (&'a str, &'a str)>) -> &mut Report {
        let rows: Vec<_> = rows.into_iter().map(|(name, why)| vec![Cell::code(name), Cell::text(why)]).collect();
        if rows.is_empty() { self } else { self.heading(heading).table(&["Name", "Reason"], rows) }
    }

    /// Lists the tests that were set aside, if there are any.
    pub fn set_aside(&mut self, tests: &[SetAside]) -> &mut Report {
        self.reasons("Tests set aside", tests.iter().map(|aside| (&*aside.test, &*aside.reason)))
    }

    /// Shows source that the reader can unfold. `scores` tells for a line how many of its parts, such as branches, are
    /// good and how many there are.
    pub fn listing(&mut self, caption: &str, source: &str, scores: &BTreeMap<usize, (usize, usize)>) -> &mut Report {
        let kind = |number| match scores.get(&number) {
            None => "kept",
            Some((0, _)) => "removed",
            Some((good, all)) if good == all => "added",
            Some(_) => "partial",
        };
        let score = |number| scores.get(&number).map_or(String::new(), |(good, all)| format!("{good}/{all}"));
        let margin =
            |number| if scores.is_empty() { String::new() } else { format!("{number:4} {:>5}  ", score(number)) };
        self.add(html! { details {
            summary { (caption) }
            pre.diff tabindex="0" { code { @for (number, line) in (1..).zip(source.lines()) {
                span.(kind(number)) { (margin(number)) (line) "\n" }
            } } }
        } })
    }

    /// Shows a unified diff in colour.
    pub fn diff(&mut self, unified: impl AsRef<str>) -> &mut Report {
        let lines: Vec<&str> = unified.as_ref().lines().collect();
        let kind = |line: &str| match line.bytes().next() {
            _ if ["--- a/", "+++ b/", "diff ", "@@"].iter().any(|start| line.starts_with(start)) => "place",
            Some(b'+') => "added",
            Some(b'-') => "removed",
            _ => "kept",
        };
        self.add(html! {
            pre.diff tabindex="0" { code { @for line in lines.iter().take(MOST_DIFF_LINES) { span.(kind(line)) { (line) "\n" } } } }
            @if lines.len() > MOST_DIFF_LINES { p.note { "The first " (MOST_DIFF_LINES) " of " (lines.len()) " lines." } }
        })
    }

    pub fn html(&self) -> String {
        let script_hash = STANDARD.encode(Sha256::digest(SCRIPT));
        let policy =
            format!("default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{script_hash}'");
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta http-equiv="Content-Security-Policy" content=(policy);
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    link rel="icon" href="data:,";
                    title { "gin: " (self.job) }
                    style { (PreEscaped(STYLE)) }
                }
                body {
                    header { h1 { (self.job) } p.answer { (self.answer) } }
                    main { @for part in &self.parts { (part) "\n" } }
                    footer { "gin " (VERSION) }
                    script { (PreEscaped(SCRIPT)) }
                }
            }
        };
        page.into_string()
    }

    fn add(&mut self, part: Markup) -> &mut Report {
        self.parts.push(part);
        self
    }
}
