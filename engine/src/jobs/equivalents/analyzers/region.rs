//! Turns the lines and columns of a report into ranges of bytes.

use std::ops::Range;

use serde::Deserialize;

use crate::jobs::equivalents::program::Warning;

/// As in SARIF: lines and columns count from 1, columns are UTF-16 units, and the end column is past the end.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Region {
    pub start_line: Option<usize>,
    pub start_column: Option<usize>,
    pub end_line: Option<usize>,
    pub end_column: Option<usize>,
    /// SARIF writes a negative offset for an absent one.
    pub char_offset: Option<i64>,
}

impl Region {
    /// A tab takes the column on to the next multiple of `tab_width`.
    pub fn warning(self, rule: String, message: String, text: &str, tab_width: usize) -> Warning {
        let is_rough = self.start_line.is_some() && self.start_column.is_none_or(|column| column == 0);
        Warning { rule, message, place: self.bytes(text, tab_width), is_rough }
    }

    fn bytes(self, text: &str, tab_width: usize) -> Option<Range<usize>> {
        let at = |line: &Range<usize>, column: usize| line.start + advance(&text[line.clone()], column - 1, tab_width);
        let one_character = |start: usize| Some(start..start + text[start..].chars().next()?.len_utf8());
        let Some(number) = self.start_line else {
            return one_character(advance(text, self.char_offset?.try_into().ok()?, 1));
        };
        let first = line(text, number)?;
        let last = self.end_line.and_then(|number| line(text, number)).unwrap_or(first.clone());
        let range = match self.start_column.filter(|&column| column > 0) {
            Some(column) => at(&first, column)..self.end_column.filter(|&it| it > 0).map_or(0, |it| at(&last, it)),
            None => first.end - text[first].trim_start().len()..last.end,
        };
        if range.is_empty() { one_character(range.start) } else { Some(range) }
    }
}

/// The range of a line, without its line end.
fn line(text: &str, number: usize) -> Option<Range<usize>> {
    let start = text.split_inclusive('\n').take(number.checked_sub(1)?).map(str::len).sum();
    text[start..].lines().next().map(|line| start..start + line.len())
}

fn advance(text: &str, columns: usize, tab_width: usize) -> usize {
    let mut passed = 0;
    for (offset, c) in text.char_indices() {
        if passed >= columns {
            return offset;
        }
        passed += if c == '\t' { tab_width - passed % tab_width } else { c.len_utf16() };
    }
    text.len()
}
