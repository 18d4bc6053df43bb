//! CSV files: read as spreadsheets and people save them, and written so that a spreadsheet shows text as text.

use std::borrow::Cow;
use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use csv::{QuoteStyle, Reader, ReaderBuilder, StringRecord, Trim, WriterBuilder};

use crate::{Error, IoContext, Result};

const MOST_MEBIBYTES: u64 = 256;
/// How many rows, such as a title, may stand above the header.
const MOST_ROWS_ABOVE: usize = 50;

/// The text of a file that the user names.
pub fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let limit = MOST_MEBIBYTES << 20;
    File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes)).cannot("read", path)?;
    if bytes.len() as u64 > limit {
        return Err(Error::Input(format!("{} is larger than {MOST_MEBIBYTES} MiB. Split it.", path.display())));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// The rows below a header.
pub struct Table<'t> {
    reader: Reader<&'t [u8]>,
    header: StringRecord,
}

pub struct Row<'t> {
    header: &'t StringRecord,
    cells: StringRecord,
}

impl<'t> Table<'t> {
    /// Finds the header that has all of `columns`, whether commas, semicolons or tabs separate them.
    pub fn with_columns(text: &'t str, columns: &[&str]) -> Option<Table<'t>> {
        [b',', b';', b'\t'].into_iter().find_map(|delimiter| {
            let mut builder = ReaderBuilder::new();
            builder.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
            let mut reader = builder.from_reader(text.as_bytes());
            let is_header = |row: &StringRecord| columns.iter().all(|column| position(row, column).is_some());
            let header = reader.records().take(MOST_ROWS_ABOVE + 1).flatten().find(is_header)?;
            Some(Table { reader, header })
        })
    }

    /// Leaves out empty rows, Markdown's fences, and the repeated header of files that were joined.
    pub fn rows(&mut self) -> impl Iterator<Item = Row<'_>> {
        let header = &self.header;
        // Reading text from memory, with rows of any length, cannot fail.
        let rows = self.reader.records().flatten();
        rows.filter(move |cells| cells != header && !is_filler(cells.as_slice()))
            .map(move |cells| Row { header, cells })
    }
}

impl Row<'_> {
    /// The cell in a column, which is empty if the table or this row lacks that column.
    pub fn cell(&self, column: &str) -> &str {
        position(self.header, column).and_then(|index| self.cells.get(index)).map_or("", unquoted)
    }

    /// Whether the row has more cells than the header, as happens when a cell's separators were not quoted.
    pub fn overflows(&self) -> bool {
        self.cells.iter().skip(self.header.len()).any(|cell| !cell.is_empty())
    }

    pub fn line(&self) -> u64 {
        self.cells.position().map_or(0, csv::Position::line)
    }
}

/// Whether a line is empty, or a fence round pasted text.
pub fn is_filler(line: &str) -> bool {
    line.trim().is_empty() || line.trim_start().starts_with("```")
}

fn position(header: &StringRecord, column: &str) -> Option<usize> {
    let letters = |name: &'_ str| name.replace(|c: char| !c.is_alphanumeric(), "").to_lowercase();
    header.iter().position(|name| letters(name) == letters(column))
}

/// Strips the quotes that the reader leaves in a cell when a space follows the separator.
fn unquoted(cell: &str) -> &str {
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)
}

/// Reads a whole number, also as spreadsheets write it: `7.0` or `7E+00`. `7.000` may mean seven thousand, and is
/// refused.
pub fn whole_number(text: &str) -> Option<u64> {
    let may_be_thousands = text.split_once('.').is_some_and(|(_, fraction)| fraction == "000");
    text.parse::<f64>().ok().filter(|_| !may_be_thousands)?.to_string().parse().ok()
}

/// Turns values of different types into the cells of one row.
pub fn cells<const N: usize>(values: [&dyn Display; N]) -> [String; N] {
    values.map(ToString::to_string)
}

/// Writes a whole table, and quotes only the cells that need it.
pub fn render(
    columns: impl IntoIterator<Item: AsRef<str>>,
    rows: impl IntoIterator<Item: IntoIterator<Item: AsRef<str>>>,
) -> Vec<u8> {
    [written([columns], QuoteStyle::Necessary), written(rows, QuoteStyle::Necessary)].concat()
}

pub fn written(rows: impl IntoIterator<Item: IntoIterator<Item: AsRef<str>>>, quotes: QuoteStyle) -> Vec<u8> {
    let mut writer = WriterBuilder::new().quote_style(quotes).flexible(true).from_writer(Vec::new());
    for row in rows {
        let cells = row.into_iter().map(|cell| inert(cell.as_ref()).into_owned());
        writer.write_record(cells).expect("writing to memory cannot fail");
    }
    writer.into_inner().expect("writing to memory cannot fail")
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula. Numbers stay as they are.
pub fn inert(cell: &str) -> Cow<'_, str> {
    let starts_formula = cell.starts_with(['\t', '\r']) || cell.trim_start().starts_with(['=', '+', '-', '@']);
    if starts_formula && !cell.parse().is_ok_and(f64::is_finite) { format!("'{cell}").into() } else { cell.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_become_text_and_numbers_stay() {
        for formula in ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =A1", "\t1", "-inf"] {
            assert_eq!(inert(formula), format!("'{formula}"));
        }
        for plain in ["-1", "+2.5", "-1.0E-5", "a=b", "", "| DeleteLine |"] {
            assert_eq!(inert(plain), plain);
        }
    }

    #[test]
    fn whole_numbers_are_read_unless_they_are_ambiguous() {
        assert_eq!(["7", "7.0", "7.00", "7E+00"].map(whole_number), [Some(7); 4]);
        assert_eq!(["7.000", "7,000", "7.5", "-7", "NaN", "inf", ""].map(whole_number), [None; 7]);
    }

    #[cfg(unix)]
    #[test]
    fn an_endless_file_is_refused() {
        assert!(read_text(Path::new("/dev/zero")).unwrap_err().to_string().contains("larger than 256 MiB"));
    }
}
