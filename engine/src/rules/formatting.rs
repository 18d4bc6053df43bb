//! Tells a formatter's work on a patch from its work on the rest of the file.

use std::ops::Range;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::edit::FileChange;
use crate::source::syntax::{self, children, descendants};

/// The patched text, with the lines that the patch wrote laid out as in `formatted`.
///
/// Only changes of white space are taken. Any other, such as a moved import, may have a counterpart in lines that are
/// left as they were.
pub fn layout_of_patch(change: &FileChange, formatted: &str) -> String {
    let patched = change.text();
    let (original, patched, formatted) = (lines(change.file.text()), lines(&patched), lines(formatted));
    let mut is_written = vec![true; patched.len()];
    for operation in capture_diff_slices(Algorithm::Myers, &original, &patched) {
        is_written[operation.new_range()].fill(operation.tag() != DiffTag::Equal);
    }
    let mut folded = patched.iter().map(|&line| line.to_owned()).collect_vec();
    for (old, new) in same_code(&patched, &formatted) {
        if is_written[old.clone()].contains(&true) {
            let end = if patched[old.start].ends_with("\r\n") { "\r\n" } else { "\n" };
            folded[old.clone()].fill(String::new());
            folded[old.start] = formatted[new].concat().replace("\r\n", "\n").replace('\n', end);
        }
    }
    folded.concat()
}

/// The shortest runs of lines in the two texts that differ in white space at most.
fn same_code(old: &[&str], new: &[&str]) -> Vec<(Range<usize>, Range<usize>)> {
    let (old, new) = (symbols(old), symbols(new));
    let keys = |symbols: &[Symbol]| symbols.iter().map(|symbol| symbol.text.clone()).collect_vec();
    let begins_line = |symbols: &[Symbol], at: usize| at == 0 || symbols[at - 1].line != symbols[at].line;
    let ends_line = |symbols: &[Symbol], at: usize| at + 1 == symbols.len() || begins_line(symbols, at + 1);
    let mut runs = Vec::new();
    let operations = capture_diff_slices(Algorithm::Myers, &keys(&old), &keys(&new));
    for agreement in operations.iter().filter(|operation| operation.tag() == DiffTag::Equal) {
        let mut start = None;
        for (in_old, in_new) in agreement.old_range().zip(agreement.new_range()) {
            let (old_line, new_line) = (old[in_old].line, new[in_new].line);
            if begins_line(&old, in_old) && begins_line(&new, in_new) {
                start = Some((old_line, new_line));
            }
            if ends_line(&old, in_old) && ends_line(&new, in_new) {
                runs.extend(
                    start.take().map(|(old_start, new_start)| (old_start..old_line + 1, new_start..new_line + 1)),
                );
            }
        }
    }
    runs
}

/// A word, or one mark of punctuation.
struct Symbol {
    text: String,
    line: usize,
}

fn symbols(lines: &[&str]) -> Vec<Symbol> {
    static SYMBOL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\w+|\S").expect("it is valid"));
    let found = lines.iter().enumerate().flat_map(|(line, text)| SYMBOL.find_iter(text).map(move |it| (line, it)));
    found.map(|(line, symbol)| Symbol { text: symbol.as_str().to_owned(), line }).collect()
}

/// Whether two sources differ only in layout, comments and the order of imports.
pub fn is_same_program(one: &str, other: &str) -> bool {
    one == other || tokens(one) == tokens(other)
}

fn tokens(text: &str) -> (Vec<Vec<&str>>, Vec<Vec<&str>>) {
    let tree = syntax::parse(text);
    let declarations = children(tree.root_node()).into_iter().map(|declaration| {
        let leaves =
            descendants(declaration).filter(|node| node.child_count() == 0 && !node.kind().ends_with("comment"));
        leaves.map(|leaf| &text[leaf.byte_range()]).collect_vec()
    });
    let (mut imports, rest): (Vec<_>, Vec<_>) = declarations.partition(|tokens| tokens.first() == Some(&"import"));
    imports.sort();
    (imports, rest)
}

fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}
