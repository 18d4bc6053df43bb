//! Reads a unified diff, as tools write it and as people and assistants pass it on.

mod hunk;
mod sections;

use std::cmp::Reverse;
use std::fs;
use std::path::{Component, Path};
use std::sync::LazyLock;

use encoding_rs::Encoding;
use itertools::Itertools;
use regex::bytes::Regex;

use super::Files;
use crate::source::{MAX_FILE_BYTES, SourceFile};
use crate::{Error, Result};
use hunk::Fit;
use sections::{Relation, Section};

const BOM: &[u8] = b"\xef\xbb\xbf";
const REMEDY: &str = "Make the diff again from the current sources, with `git diff` or `diff -u`.";

static COLOUR: LazyLock<Regex> = LazyLock::new(|| regex(r"\x1b\[[0-9;]*m"));
static ENCODED_MAIL: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?im)^Content-Transfer-Encoding: *(quoted-printable|base64)\r?$"));

/// The files that a diff is for.
pub struct Tree<'a> {
    pub root: &'a Path,
    /// The path from the top of the repository to the root, which is empty or ends in a slash.
    pub prefix: &'a str,
    /// Gives the Java name of a file's charset, unless it is UTF-8.
    pub charset: &'a dyn Fn(&str) -> Option<&'a str>,
}

/// What a diff makes of a tree. Paths start at the tree's root.
#[derive(Debug, Default)]
pub struct Diff {
    pub files: Files,
    /// The tree has the change already, so `files` are as they were before it.
    pub is_applied: bool,
    /// The binary files and submodules that it changes.
    pub opaque: Vec<String>,
    /// The files of the repository that lie outside the tree, by their paths from its top.
    pub outside: Vec<String>,
}

impl Diff {
    /// Text round and between diffs is skipped, a hunk may have moved, and line ends need not match. Diffs of one file
    /// apply one after another. Lines are in the encoding of the file that they change, unless the diff opens with a
    /// byte order mark.
    pub fn read(diff: &[u8], tree: &Tree) -> Result<Diff> {
        if diff.len() > MAX_FILE_BYTES {
            return Err(Error::Input(format!("the diff is larger than {} MiB. Split it.", MAX_FILE_BYTES >> 20)));
        }
        let unicode = Encoding::for_bom(diff).map(|(encoding, _)| encoding.decode(diff).0);
        let diff = unicode.as_deref().map_or(diff, str::as_bytes);
        let diff = if diff.starts_with(b"\x1b[") { COLOUR.replace_all(diff, &b""[..]) } else { diff.into() };
        if ENCODED_MAIL.is_match(&diff) {
            return Err(Error::Input(
                "the patch is a mail that was encoded for sending. Decode it with `git mailinfo message patch < mail`."
                    .into(),
            ));
        }
        let refuse = |cause: String| Error::Input(format!("{cause}. {REMEDY}"));
        let mut sections = sections::read(&diff).map_err(refuse)?;
        let is_inside = |section: &Section| without_side(section.name()).starts_with(tree.prefix);
        let starts_at_top = sections.iter().any(is_inside);
        let outside = sections.extract_if(.., |it| starts_at_top && !is_inside(it));
        let outside = outside.map(|section| without_side(section.name()).to_owned()).collect();
        let opaque = sections.extract_if(.., |it| it.is_opaque).flat_map(|it| [it.old, it.new]).flatten();
        let opaque = opaque.map(|name| tree.place_for(&name)).try_collect().map_err(refuse)?;
        if unicode.is_some() {
            sections.iter_mut().try_for_each(|section| tree.encode(section))?;
        }

        // A hunk that only adds or removes lines at the end of a file can match both ways.
        let rank = |fit: &Fit| (fit.distance, Reverse(fit.matched_lines));
        let undone = tree.apply(sections.iter().rev().cloned().map(Section::reversed).collect());
        let (files, is_applied) = match (tree.apply(sections), undone.ok().filter(|(_, fit)| !fit.is_blind)) {
            (Ok((_, fit)), Some((files, better))) if rank(&better) < rank(&fit) => (files, true),
            (Ok((files, _)), _) => (files, false),
            (Err(_), Some((files, _))) => (files, true),
            (Err(cause), None) => return Err(refuse(cause)),
        };
        Ok(Diff { files, is_applied, opaque, outside })
    }
}

/// Applies a diff of one file to its text, whatever name the diff gives it.
pub fn patched(text: &str, diff: &str) -> Result<String, String> {
    let sections = sections::read(diff.as_bytes())?;
    let only = sections.iter().exactly_one().map_err(|_| "the diff changes more than one file")?;
    Ok(String::from_utf8_lossy(&hunk::apply(&only.hunks, text.as_bytes(), &mut Fit::default())?).into_owned())
}

impl Tree<'_> {
    /// `git log` has the newest commit first, so both orders are tried.
    fn apply(&self, mut sections: Vec<Section>) -> Result<(Files, Fit), String> {
        self.apply_in_order(&sections).or_else(|cause| {
            sections.reverse();
            self.apply_in_order(&sections).map_err(|_| cause)
        })
    }

    fn apply_in_order(&self, sections: &[Section]) -> Result<(Files, Fit), String> {
        let (mut files, mut fit) = (Files::new(), Fit::default());
        for commit in sections.chunk_by(|one, other| one.commit == other.commit) {
            let before = files.clone();
            for section in commit {
                // A copy is of the file as the commit found it.
                let source =
                    self.source_of(section, if section.relation == Relation::Copied { &before } else { &files });
                let applied = source.and_then(|source| self.apply_one(section, source, &mut files, &mut fit));
                applied.map_err(|cause| in_diff_of(section.name(), &cause))?;
            }
        }
        Ok((files, fit))
    }

    fn apply_one(
        &self,
        section: &Section,
        source: Option<(String, Vec<u8>)>,
        files: &mut Files,
        fit: &mut Fit,
    ) -> Result<(), String> {
        let text = hunk::apply(&section.hunks, source.as_ref().map_or(&[], |(_, text)| text), fit)?;
        match (source, &section.new, section.relation) {
            (Some((path, _)), Some(_), Relation::SameFile) => drop(files.insert(path, Some(text))),
            (Some(_), None, Relation::SameFile) if !text.is_empty() => {
                return Err("the deleted file has more lines than the diff".into());
            }
            (source, new, relation) => {
                let is_kept = relation == Relation::Copied && new.is_some();
                files.extend(source.filter(|_| !is_kept).map(|(path, _)| (path, None)));
                if let Some(path) = new.as_ref().map(|name| self.place_for(name)).transpose()? {
                    if self.read(&path, files).is_some() {
                        return Err("the new file exists already".into());
                    }
                    files.insert(path, Some(text));
                }
            }
        }
        Ok(())
    }

    /// The path and content that a section starts from, unless it adds a file.
    fn source_of(&self, section: &Section, files: &Files) -> Result<Option<(String, Vec<u8>)>, String> {
        let Some(old) = &section.old else { return Ok(None) };
        let mut names = section.new.iter().filter(|_| section.relation == Relation::SameFile).chain([old]);
        match (names.find_map(|name| self.find(name, files)), &section.hunks[..]) {
            (Some(found), _) => Ok(Some(found)),
            // `diff -N` gives a new file an old name too.
            (None, [hunk]) if hunk.starts_from_nothing() => Ok(None),
            (None, _) => Err("the file does not exist".into()),
        }
    }

    /// Leaves out leading folders, as `patch -p` does, until a file is found.
    fn find(&self, name: &str, files: &Files) -> Option<(String, Vec<u8>)> {
        let likeliest = self.place_for(name).ok();
        let tails = [name].into_iter().chain(name.match_indices('/').map(|(slash, _)| &name[slash + 1..]));
        let mut paths = likeliest.as_deref().into_iter().chain(tails.filter(|tail| is_plain(tail)));
        paths.find_map(|path| Some((path.to_owned(), self.read(path, files)?)))
    }

    /// The path for a name whose file need not exist.
    fn place_for(&self, name: &str) -> Result<String, String> {
        let path = match name.split_once('/') {
            _ if !self.prefix.is_empty() && name.starts_with(self.prefix) => name,
            Some((first, rest)) if without_side(name) == rest || !self.root.join(first).is_dir() => rest,
            _ => name,
        };
        let path = path.strip_prefix(self.prefix).unwrap_or(path);
        if is_plain(path) && !name.starts_with('/') {
            Ok(path.to_owned())
        } else {
            Err(format!("`{name:.300}` is no path inside the project"))
        }
    }

    fn read(&self, path: &str, files: &Files) -> Option<Vec<u8>> {
        files.get(path).cloned().unwrap_or_else(|| fs::read(self.root.join(path)).ok())
    }

    /// Turns a section's lines from UTF-8 into the encoding of its file.
    fn encode(&self, section: &mut Section) -> Result<()> {
        let found = self.find(section.name(), &Files::new()).map(|(path, _)| path);
        let path = found.or_else(|| self.place_for(section.name()).ok()).unwrap_or_default();
        let Some(charset) = (self.charset)(&path) else { return Ok(()) };
        let file = SourceFile::decode(path, b"", Some(charset))?;
        for line in section.hunks.iter_mut().flat_map(|hunk| &mut hunk.lines) {
            line.text = file.encode(&String::from_utf8_lossy(&line.text));
        }
        Ok(())
    }
}

fn regex(pattern: &str) -> Regex {
    Regex::new(&format!("(?-u){pattern}")).expect("it is valid")
}

/// git puts a letter for the side before each name.
fn without_side(name: &str) -> &str {
    ["a/", "b/", "./"].iter().find_map(|side| name.strip_prefix(side)).unwrap_or(name)
}

fn is_plain(path: &str) -> bool {
    path.split('/').all(|part| !matches!(part, "" | "."))
        && Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
}

fn in_diff_of(name: &str, cause: &str) -> String {
    format!("in the diff of {:.300}, {cause}", without_side(name))
}

fn without_carriage_returns(line: &[u8]) -> &[u8] {
    &line[..line.iter().rposition(|&byte| byte != b'\r').map_or(0, |last| last + 1)]
}
