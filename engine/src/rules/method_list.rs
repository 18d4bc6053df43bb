//! The lists that a project keeps in `.gin`: on each line a method, and then what holds for it.

use std::path::Path;

use crate::table::read_text;
use crate::{Error, Result};

/// The file's name as messages show it, and its text. Only a file that was asked for has to exist.
pub fn read(root: &Path, given: Option<&Path>, usual: &str) -> Result<(String, String)> {
    let path = given.map_or(root.join(usual), Path::to_owned);
    let text = if given.is_some() || path.exists() { read_text(&path)? } else { String::new() };
    Ok((path.strip_prefix(root).unwrap_or(&path).display().to_string(), text))
}

/// `entry` takes a line's number, its method and the rest. `form` tells the user what a line holds.
pub fn entries<T>(
    file: &str,
    text: &str,
    form: &str,
    entry: impl Fn(usize, &str, &str) -> Result<T, String>,
) -> Result<Vec<T>> {
    let lines = text.lines().flat_map(|line| line.split('\r')).map(without_comment).zip(1..);
    let entries = lines.filter(|(text, _)| !text.is_empty()).map(|(text, line)| {
        let end = text.find(')').map(|close| close + 1).or(text.find(is_gap)).unwrap_or(text.len());
        entry(line, &text[..end], text[end..].trim_matches(is_gap)).map_err(|cause| {
            Error::Input(format!("{file}, line {line}: {cause} Write {form}, or start a comment with `#`."))
        })
    });
    entries.collect()
}

pub fn is_gap(character: char) -> bool {
    character.is_whitespace() || ",;\"".contains(character)
}

/// Between a class and a method, `#` is Javadoc's spelling.
fn without_comment(text: &str) -> &str {
    let comment = text.match_indices('#').find(|&(at, _)| !text[..at].ends_with(char::is_alphanumeric));
    text[..comment.map_or(text.len(), |(at, _)| at)].trim_matches(is_gap)
}
