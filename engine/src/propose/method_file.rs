//! Gin's method files and profiles: methods, each with its tests.

use std::collections::HashSet;
use std::path::Path;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use crate::source::MethodPattern;
use crate::table::{self, Table};
use crate::{Error, Result};

/// What may follow a test's name: the number of an invocation, and the module.
static BRACKETS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\[[^\]]*\]|\(\)").expect("the pattern is valid"));
/// Gin leaves the end of a return type such as `Map<K, V>` before the name: `pkg.Class.V>name()`.
static RETURN_TYPE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^([\w$.]+\.)[^(]*[>\]]([\w$]+\()").expect("the pattern is valid"));

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    /// The `MethodIndex`, or without one the row's place, from 1.
    pub index: usize,
    pub pattern: MethodPattern,
    /// Classes and methods. Empty where the row names none.
    pub tests: Vec<(String, String)>,
    /// A profile's number of samples.
    pub count: Option<u64>,
}

/// Reads a file with the columns `Method` and `Tests`, and at least one row.
pub fn read(path: &Path) -> Result<Vec<Row>> {
    parse(&table::read_text(path)?).map_err(|why| Error::Input(format!("the method file {} {why}", path.display())))
}

fn parse(text: &str) -> Result<Vec<Row>, String> {
    let mut table = Table::with_columns(text, &["Method", "Tests"])
        .ok_or("has no header with the columns `Method` and `Tests`. Add one, and save the file as CSV.")?;
    let mut rows = Vec::new();
    let mut indices = HashSet::new();
    // Our profiles leave `Line` empty where no source declares the method, as for a static initialiser.
    let lacks_source = |cells: &table::Row| !cells.cell("Blocks").is_empty() && cells.cell("Line").is_empty();
    for cells in table.rows().filter(|cells| !lacks_source(cells)) {
        let unusable = |why: String| format!("cannot be used at line {}: {why}", cells.line());
        let row = parse_row(&cells, rows.len() + 1).map_err(unusable)?;
        if !indices.insert(row.index) {
            return Err(unusable(format!("the MethodIndex {} is used twice. Give each row its own.", row.index)));
        }
        rows.push(row);
    }
    if rows.is_empty() { Err("names no method. Add a row below its header.".into()) } else { Ok(rows) }
}

fn parse_row(cells: &table::Row, place: usize) -> Result<Row, String> {
    if cells.overflows() {
        return Err("the row has more cells than the header. Put a cell that holds commas in double quotes.".into());
    }
    let index = method_index(cells)?.unwrap_or(place);
    let method = RETURN_TYPE.replace(cells.cell("Method"), "$1$2");
    let pattern = method.parse().map_err(|error: Error| error.to_string())?;
    let names = BRACKETS.replace_all(cells.cell("Tests"), " ");
    let tests = names.split([',', ';']).flat_map(str::split_whitespace).unique().map(parse_test).try_collect()?;
    Ok(Row { index, pattern, tests, count: table::whole_number(cells.cell("Count")) })
}

/// Absent if the cell is empty.
pub fn method_index(cells: &table::Row) -> Result<Option<usize>, String> {
    let text = cells.cell("MethodIndex");
    let index = table::whole_number(text).map(|index| index as usize);
    if index.is_none() && !text.is_empty() {
        return Err(format!("the MethodIndex `{text:.50}` is not a whole number."));
    }
    Ok(index)
}

fn parse_test(name: &str) -> Result<(String, String), String> {
    match name.rsplit_once(['.', '#']) {
        Some((class, method)) if !class.is_empty() && !method.is_empty() && !name.contains(['"', '[', ']']) => {
            Ok((class.to_owned(), method.to_owned()))
        }
        _ => Err(format!("`{name:.200}` does not name a test. Write `pkg.Class.test []`.")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAIN: &str = "Method,Tests\n\"p.A.f(int,int)\",\"p.ATest.one [],p.ATest.two [core]\"\np.A.g(),\n";

    #[test]
    fn a_profile_gives_indices_and_counts() {
        let rows =
            parse("Project,MethodIndex,Method,Count,Tests\nx,7.0,p.A.V>[]f(),12,\"p.T.a[2] [],p.T.a[3] []\"").unwrap();
        let tests = vec![("p.T".to_owned(), "a".to_owned())];
        assert_eq!(rows, [Row { index: 7, pattern: "p.A.f()".parse().unwrap(), tests, count: Some(12) }]);
    }

    #[test]
    fn files_as_users_save_them_read_the_same() {
        let expected = parse(PLAIN).unwrap();
        assert_eq!(expected.iter().map(|row| (row.index, row.tests.len())).collect_vec(), [(1, 2), (2, 0)]);
        let saved = [
            PLAIN.replace('\n', "\r\n"),
            format!("```csv\n{PLAIN}```\n"),
            format!("Hot methods\n\n{PLAIN},\n\nMethod,Tests\n"),
            "sep=;\nTESTS; method \np.ATest.one [],p.ATest.two [];p.A.f(int,int)\n;p.A.g()".to_owned(),
            "Method\tTests\np.A.f(int,int)\t\"p.ATest#one\np.ATest#two()\"\np.A.g()".to_owned(),
        ];
        for text in saved {
            assert_eq!(parse(&text).as_ref(), Ok(&expected), "{text}");
        }
        let file = tempfile::NamedTempFile::new().unwrap();
        let utf16 = format!("\u{feff}{PLAIN}").encode_utf16().flat_map(u16::to_le_bytes).collect_vec();
        std::fs::write(&file, utf16).unwrap();
        assert_eq!(read(file.path()).unwrap(), expected);
    }

    #[test]
    fn bad_files_are_refused_with_the_line_and_cause() {
        let refusals = [
            ("", "no header"),
            ("Method\np.A.f()", "no header"),
            ("Method,Tests\n", "names no method"),
            ("Method,Tests\np.A.f(),p.T.a [],p.T.b []", "line 2: the row has more cells"),
            ("Method,Tests\np.A.f(),p.T.a\n,p.T.a", "line 3: `` does not name a method"),
            ("Method,Tests\np.A.f(),one []", "`one` does not name a test"),
            ("MethodIndex,Method,Tests\n1,p.A.f(),\n1,p.A.g(),", "line 3: the MethodIndex 1 is used twice"),
        ];
        for (text, cause) in refusals {
            let refusal = parse(text).unwrap_err();
            assert!(refusal.contains(cause), "{refusal}");
        }
    }
}
