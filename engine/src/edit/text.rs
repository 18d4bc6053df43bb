//! Patches as text: `| edit | edit |`. Line edits are written as Gin writes them.

use std::ops::Range;
use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use itertools::Itertools;
use regex::Regex;

use super::operator::{binary_operator, unary_form};
use super::rewrite::Rewrite;
use super::{Condition, Edit, Operator, Patch, Place, Position};
use crate::source::SourceFile;
use crate::source::syntax::is_name;
use crate::{Error, Result};

const LINE_PACKAGE: &str = "gin.edit.line.";
const MAX_EDITS: usize = 10_000;

/// A quoted path with its numbers, an inserted statement, a replacement operator, or any other word.
static WORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""(?:[^"]|"")*"[:\d]*|\[[^\]]*\]|'[^']*'|\||[^\s|]+"#).expect("the pattern is valid")
});

/// Gin's README writes a path without quotes.
static BARE_PATH: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"^([^"'\[].*\.java)((?::\d+)+)$"#).expect("the pattern is valid"));

#[doc(hidden)]
impl Patch {
    /// Like [`Self::text`], where each edit that Gin does not have ends in the stamp of the file.
    pub fn stamped(&self, source: &SourceFile) -> String {
        joined(self.edits.iter().map(|edit| match edit_text(edit, source.path()) {
            text if text.starts_with(LINE_PACKAGE) => text,
            text => format!("{text} @{}", source.stamp()),
        }))
    }

    /// Refuses text that was stamped with another version of the file.
    pub fn check_stamps(text: &str, source: &SourceFile) -> Result<()> {
        let mut stamps = WORD.find_iter(text).filter_map(|word| word.as_str().strip_prefix('@'));
        if stamps.all(|stamp| stamp.eq_ignore_ascii_case(source.stamp())) { Ok(()) } else { Err(changed(source)) }
    }

    /// `path` is the edited file's.
    pub fn text(&self, path: &str) -> String {
        joined(self.edits.iter().map(|edit| edit_text(edit, path)))
    }

    /// The patch, and the path of the file that it edits. The empty patch names none.
    pub fn parse(text: &str) -> Result<(Patch, Option<String>)> {
        Patch::parse_with_rewrites(text, |_| Ok(Vec::new()))
    }

    /// Text only names a rewrite, so `find` gives those of the file at a path. It is called only if the patch has one.
    pub fn parse_with_rewrites(
        text: &str,
        find: impl FnOnce(&str) -> Result<Vec<Rewrite>>,
    ) -> Result<(Patch, Option<String>)> {
        let words = WORD.find_iter(text.trim_start_matches('\u{feff}')).map(|word| word.as_str());
        let words = words.filter(|word| !word.starts_with('@')).map(|word| BARE_PATH.replace(word, "\"$1\"$2"));
        let words = words.collect_vec();
        let words: Vec<&str> = words.iter().map(AsRef::as_ref).collect();
        let edits = words.split(|&word| word == "|").filter(|edit| !matches!(edit, [] | ["gin.edit.NoEdit"]));
        let edits = edits.collect_vec();
        if edits.len() > MAX_EDITS {
            return Err(Error::Input(format!("the patch has more than {MAX_EDITS} edits. Split it.")));
        }
        let paths = words.iter().filter_map(|word| Some(word.strip_prefix('"')?.rsplit_once('"')?.0)).unique();
        let path = paths.at_most_one().map_err(|mut paths| {
            Error::Input(format!("the patch edits several files ({:.300}). Give one for each file.", paths.join(", ")))
        })?;
        let path = path.map(|path| path.replace("\"\"", "\""));
        let rewrites = path.as_deref().filter(|_| words.contains(&"Rewrite")).map_or(Ok(Vec::new()), find)?;
        let edits = edits.into_iter().map(|words| parse_edit(words, &rewrites).ok_or_else(|| unreadable(words)));
        Ok((Patch { edits: edits.try_collect()? }, path))
    }
}

/// Why a patch is refused when its file is no longer as it was.
pub fn changed(source: &SourceFile) -> Error {
    Error::Input(format!(
        "{} has changed since the patch was written, so its edits would land elsewhere. Check out the source as it \
         was, or give the patch as a unified diff.",
        source.path()
    ))
}

fn joined(edits: impl Iterator<Item = String>) -> String {
    edits.fold("|".to_owned(), |text, edit| format!("{text} {edit} |"))
}

fn edit_text(edit: &Edit, path: &str) -> String {
    let (name, file) = (edit.operator(), format!("\"{}\"", path.replace('"', "\"\"")));
    let place = |place: &Place| match place {
        Place::StartOf(block) => format!("into {file}:{block}"),
        Place::After(statement) => format!("after {file}:{statement}"),
    };
    match edit {
        Edit::Rewrite(Rewrite { at, .. }) => format!("Rewrite {name} {file}:{}:{}", at.start, at.end),
        Edit::ReplaceBody { body, text } => {
            format!("{name} {file}:{}:{} {}", body.start, body.end, STANDARD.encode(text))
        }
        Edit::Replace { start, end, text, .. } => format!("Replace {file}:{start}:{end} '{}'", STANDARD.encode(text)),
        Edit::DeleteLine(line) => format!("{LINE_PACKAGE}{name} {file}:{line}"),
        Edit::CopyLine { from, to } | Edit::ReplaceLine { from, to } | Edit::MoveLine { from, to } => {
            format!("{LINE_PACKAGE}{name} {file}:{from} -> {file}:{to}")
        }
        Edit::SwapLine(one, other) => format!("{LINE_PACKAGE}{name} {file}:{one} <-> {file}:{other}"),
        Edit::DeleteStatement(at) | Edit::ReorderLogical(at) => format!("{name} {file}:{at}"),
        Edit::CopyStatement { from, to } | Edit::MoveStatement { from, to } => {
            format!("{name} {file}:{from} {}", place(to))
        }
        Edit::ReplaceStatement { from, to, .. } => format!("{name} {file}:{from} -> {file}:{to}"),
        Edit::SwapStatement { one, other, .. } => format!("{name} {file}:{one} <-> {file}:{other}"),
        Edit::ReplaceBinary { at, with } | Edit::ReplaceUnary { at, with } => format!("{name} {file}:{at} -> '{with}'"),
        Edit::Insert { condition: None, at, .. } => format!("{name} {}", place(at)),
        Edit::Insert { condition: Some(Condition { variable, form }), at, .. } => {
            format!("{name} {} [{}]", place(at), form.replace('x', variable))
        }
    }
}

fn parse_edit(words: &[&str], rewrites: &[Rewrite]) -> Option<Edit> {
    use Operator::*;
    if let ["ReplaceBody", at, text] = words {
        return Some(Edit::ReplaceBody { body: range(at)?, text: decoded(text)? });
    }
    if let ["Replace", at, text] = words {
        let positions = numbers(at)?.into_iter().tuples().map(|(line, column)| Position { line, column });
        let (start, end) = positions.collect_tuple()?;
        return Some(Edit::Replace { operator: "Replace", start, end, text: decoded(text.trim_matches('\''))? });
    }
    let (name, arguments) = words.split_first()?;
    let operator: Operator = name.strip_prefix(LINE_PACKAGE).unwrap_or(name).parse().ok()?;
    let matched = matches!(operator, MatchedReplaceStatement | MatchedSwapStatement);

    let edit = match (operator, arguments) {
        (Operator::Rewrite, [kind, at]) => {
            return rewrites
                .iter()
                .find(|it| it.kind == *kind && range(at) == Some(it.at.clone()))
                .cloned()
                .map(Edit::Rewrite);
        }
        (DeleteLine, [at]) => Edit::DeleteLine(line(at)?),
        (CopyLine, [from, "->", to]) => Edit::CopyLine { from: line(from)?, to: line(to)? },
        (ReplaceLine, [from, "->", to]) => Edit::ReplaceLine { from: line(from)?, to: line(to)? },
        (MoveLine, [from, "->", to]) => Edit::MoveLine { from: line(from)?, to: line(to)? },
        (SwapLine, [one, "<->", other]) => Edit::SwapLine(line(one)?, line(other)?),
        (DeleteStatement, [at]) => Edit::DeleteStatement(position(at)?),
        (CopyStatement, [from, how, to]) => Edit::CopyStatement { from: position(from)?, to: place(how, to)? },
        (MoveStatement, [from, how, to]) => Edit::MoveStatement { from: position(from)?, to: place(how, to)? },
        (ReplaceStatement | MatchedReplaceStatement, [from, "->", to]) => {
            Edit::ReplaceStatement { from: position(from)?, to: position(to)?, matched }
        }
        (SwapStatement | MatchedSwapStatement, [one, "<->", other]) => {
            Edit::SwapStatement { one: position(one)?, other: position(other)?, matched }
        }
        (BinaryOperatorReplacement, [at, "->", with]) => {
            Edit::ReplaceBinary { at: position(at)?, with: binary_operator(with.trim_matches('\''))? }
        }
        (UnaryOperatorReplacement, [at, "->", with]) => {
            Edit::ReplaceUnary { at: position(at)?, with: unary_form(with.trim_matches('\''))? }
        }
        (ReorderLogicalExpression, [at]) => Edit::ReorderLogical(position(at)?),
        (_, [how, at]) => Edit::Insert { jump: operator.jump()?, condition: None, at: place(how, at)? },
        (_, [how, at, test]) => {
            Edit::Insert { jump: operator.jump()?, condition: Some(condition(test)?), at: place(how, at)? }
        }
        _ => return None,
    };
    (edit.operator() == <&str>::from(operator)).then_some(edit)
}

fn numbers(word: &str) -> Option<Vec<usize>> {
    let numbers = word.strip_prefix('"')?.rsplit_once("\":")?.1.split(':');
    numbers.map(|number| number.parse::<u32>().ok().map(|number| number as usize)).collect()
}

fn line(word: &str) -> Option<usize> {
    numbers(word)?.into_iter().exactly_one().ok()
}

fn range(word: &str) -> Option<Range<usize>> {
    numbers(word)?.into_iter().collect_tuple().map(|(start, end)| start..end)
}

fn position(word: &str) -> Option<Position> {
    range(word).map(|numbers| Position { line: numbers.start, column: numbers.end })
}

fn decoded(base64: &str) -> Option<String> {
    String::from_utf8(STANDARD.decode(base64).ok()?).ok()
}

fn place(how: &str, word: &str) -> Option<Place> {
    match how {
        "into" => position(word).map(Place::StartOf),
        "after" => position(word).map(Place::After),
        _ => None,
    }
}

fn condition(word: &str) -> Option<Condition> {
    let text = word.strip_prefix('[')?.strip_suffix(']')?;
    let variable = text.trim_start_matches('!').split(' ').next()?;

    let mut forms = Condition::ON_BOOLEANS.iter().chain(Condition::ON_NUMBERS);
    let form = forms.find(|form| is_name(variable) && form.replace('x', variable) == text)?;
    Some(Condition { variable: variable.to_owned(), form })
}

fn unreadable(words: &[&str]) -> Error {
    let edit = words.join(" ");
    Error::Input(if edit.starts_with("gin.edit.") && !edit.starts_with(LINE_PACKAGE) {
        format!(
            "`{edit:.300}` names nodes by JavaParser's ids, which differ between Gin's own versions and cannot be \
             replayed. Have Gin's PatchAnalyser write the patched source, and give a unified diff of it."
        )
    } else if edit.starts_with("Rewrite ") {
        format!("`{edit:.300}` matches no rewrite of the file as it is now. Give the patch as a unified diff.")
    } else {
        format!("`{edit:.300}` is not an edit. Write a patch like `| {LINE_PACKAGE}DeleteLine \"src/A.java\":10 |`.")
    })
}
