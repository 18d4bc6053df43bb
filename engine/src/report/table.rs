//! Tables that readers can sort and filter.

use maud::{Markup, html};

use super::Report;
use crate::units;

const MOST_ROWS: usize = 5000;
/// A longer table gets a filter, and scrolls.
const FEW_ROWS: usize = 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Tone {
    Good,
    Bad,
    Plain,
}

pub struct Cell {
    content: Markup,
    /// A cell that holds a figure is sorted by this value.
    value: Option<f64>,
}

impl Cell {
    pub fn text(text: impl AsRef<str>) -> Cell {
        Cell { content: html! { span.words { (text.as_ref()) } }, value: None }
    }

    /// Shows a name from the user's code.
    pub fn code(name: impl AsRef<str>) -> Cell {
        Cell { content: code(name.as_ref()), value: None }
    }

    pub fn verdict(word: impl AsRef<str>, tone: Tone) -> Cell {
        Cell { content: badge(word.as_ref(), tone), value: None }
    }

    pub fn count(count: u64) -> Cell {
        Cell::figure(count as f64, units::count)
    }

    pub fn bytes(bytes: u64) -> Cell {
        Cell::figure(bytes as f64, units::bytes)
    }

    pub fn nanos(nanos: u64) -> Cell {
        Cell::figure(nanos as f64, units::nanos)
    }

    pub fn ratio(ratio: f64) -> Cell {
        Cell::figure(ratio, units::ratio)
    }

    /// Shows a share from 0 to 1, with a bar.
    pub fn share(share: f64) -> Cell {
        let content = html! { span.share style=(format!("--share:{share:.3}")) { (units::share(share)) } };
        Cell { content, value: Some(share) }
    }

    pub fn figure(value: f64, unit: fn(f64) -> String) -> Cell {
        Cell { content: html! { (unit(value)) }, value: Some(value) }
    }
}

/// A method's package is set apart, so that the eye finds the method.
pub(super) fn code(name: &str) -> Markup {
    let short = if name.contains('(') { units::short_name(name) } else { name };
    let package = &name[..name.len() - short.len()];
    html! { code.name { @if !package.is_empty() { span.package { (package) } } (short) } }
}

pub(super) fn badge(word: &str, tone: Tone) -> Markup {
    html! { span.badge.(tone) { (word) } }
}

impl Report {
    /// Adds a table that readers can sort by any column.
    pub fn table(&mut self, columns: &[&str], rows: impl IntoIterator<Item = Vec<Cell>>) -> &mut Report {
        let rows = Vec::from_iter(rows);

        let holds_figures =
            |column: usize| rows.iter().any(|row| row.get(column).is_some_and(|cell| cell.value.is_some()));
        self.add(html! {
            div.table {
                @if rows.len() > FEW_ROWS { input type="search" placeholder="Filter rows" aria-label="Filter rows"; }
                div.scroll tabindex="0" {
                    table {
                        thead { tr { @for (column, title) in columns.iter().enumerate() {
                            th.figure[holds_figures(column)] scope="col" { button type="button" { (title) } }
                        } } }
                        tbody { @for row in rows.iter().take(MOST_ROWS) {
                            tr { @for cell in row { td data-value=[cell.value.map(sortable)] { (cell.content) } } }
                        } }
                    }
                }
                @if rows.len() > MOST_ROWS { p.note { "The first " (MOST_ROWS) " of " (rows.len()) " rows." } }
            }
        })
    }
}

/// Makes a value finite, since the page's script reads neither `inf` nor `NaN` as a number.
fn sortable(value: f64) -> f64 {
    if value.is_nan() { 0.0 } else { value.clamp(-1e30, 1e30) }
}
