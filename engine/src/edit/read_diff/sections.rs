//! Splits a diff into what it says of each file.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::hunk::{self, Hunk};
use super::{BOM, in_diff_of, regex, without_carriage_returns};

const NO_FILE: &str = "/dev/null";

static ESCAPE: LazyLock<Regex> = LazyLock::new(|| regex(r"\\([0-3][0-7]{2}|.)"));
/// How `git format-patch`, `git show` and `git log` open a commit, whose message follows.
static COMMIT: LazyLock<Regex> = LazyLock::new(|| regex(r"^(From|commit) [0-9a-f]{7,64}\b"));
/// What git writes between `diff --git` and the content.
static GIT_HEADER: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"^(index|(?:old|new|new file|deleted file) mode|(?:dis)?similarity index|(?:rename|copy) (?:from|to)|Binary files|GIT binary) (.*)",
    )
});
static BINARY: LazyLock<Regex> = LazyLock::new(|| regex(r"^Binary files (\S.*) and (\S.*) differ$"));

/// One diff of one file.
#[derive(Clone, Default)]
pub struct Section {
    /// The names are as the diff has them. An added file has no old one, and a deleted file no new one.
    pub old: Option<String>,
    pub new: Option<String>,
    pub relation: Relation,
    /// It is of a binary file or a submodule, whose content is not read.
    pub is_opaque: bool,
    pub hunks: Vec<Hunk>,
    /// How many commits have been opened before it.
    pub commit: usize,
}

/// What two names that differ stand for.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Relation {
    #[default]
    SameFile,
    Renamed,
    Copied,
}

impl Section {
    pub fn name(&self) -> &str {
        self.new.as_deref().or(self.old.as_deref()).unwrap_or(NO_FILE)
    }

    pub fn reversed(mut self) -> Section {
        self.hunks.iter_mut().for_each(Hunk::reverse);
        // Undoing a copy leaves its source as it is.
        Section { old: self.new, new: self.old.filter(|_| self.relation != Relation::Copied), ..self }
    }

    /// `names` follow `diff --git`. They are alike, unless the headers name the files.
    fn of_git<'d>(names: &[u8], headers: impl Iterator<Item = &'d [u8]>) -> Section {
        let name = file_name(&names[names.len() / 2..]);
        let mut section = Section { old: name.clone(), new: name, ..Section::default() };
        for header in headers.filter_map(|line| GIT_HEADER.captures(line)) {
            let name = || file_name(&header[2]).map(|name| format!("b/{name}"));
            match &header[1] {
                b"new file mode" => section.old = None,
                b"deleted file mode" => section.new = None,
                b"rename from" => (section.old, section.relation) = (name(), Relation::Renamed),
                b"copy from" => (section.old, section.relation) = (name(), Relation::Copied),
                b"rename to" | b"copy to" => section.new = name(),
                _ => {}
            }
            let is_submodule = header[0].ends_with(b" 160000");
            section.is_opaque |= is_submodule || matches!(&header[1], b"Binary files" | b"GIT binary");
        }
        section
    }
}

/// A line is syntax only where git or diff would write it, since a commit's message may hold any text.
pub fn read(diff: &[u8]) -> Result<Vec<Section>, String> {
    let mut lines = diff.split(|&byte| byte == b'\n').peekable();
    let mut sections: Vec<Section> = Vec::new();
    let (mut commit, mut is_in_file, mut follows_diff, mut follows_git_header) = (0, false, false, false);
    let mut git_diffs_left = lines.clone().filter(|line| bare(line).starts_with(b"diff --git ")).count();
    while let Some(line) = lines.next().map(bare) {
        let (is_adjacent, has_git_header) =
            (std::mem::take(&mut follows_diff), std::mem::take(&mut follows_git_header));
        let mut ahead = lines.clone().map(bare);
        if COMMIT.is_match(line) {
            (commit, is_in_file) = (commit + 1, false);
            while git_diffs_left > 0 && lines.next_if(|line| !bare(line).starts_with(b"diff --")).is_some() {}
        } else if let Some(names) = line.strip_prefix(b"diff --git ") {
            let headers = std::iter::from_fn(|| lines.next_if(|line| GIT_HEADER.is_match(bare(line))).map(bare));
            sections.push(Section { commit, ..Section::of_git(names, headers) });
            (is_in_file, follows_git_header, git_diffs_left) = (false, true, git_diffs_left.saturating_sub(1));
        } else if let Some(names) = BINARY.captures(line) {
            let (old, new) = (file_name(&names[1]), file_name(&names[2]));
            sections.push(Section { old, new, is_opaque: true, commit, ..Section::default() });
            is_in_file = false;
        } else if let Some(old) = line.strip_prefix(b"--- ")
            && let Some(new) = ahead.next().and_then(|next| next.strip_prefix(b"+++ "))
            && let has_hunk = ahead.find(|next| !next.is_empty()).is_some_and(|next| next.starts_with(b"@@"))
            && (has_hunk || has_git_header)
        {
            if !has_hunk {
                return Err(in_diff_of(&String::from_utf8_lossy(new), "no `@@` line follows the names"));
            }
            lines.next();
            let mut section = sections.pop_if(|_| has_git_header).unwrap_or(Section { commit, ..Section::default() });
            if section.relation == Relation::SameFile {
                (section.old, section.new) = (file_name(old), file_name(new));
            }
            sections.push(section);
            (is_in_file, follows_diff) = (true, true);
        } else if hunk::HEADER.is_match(line) || is_adjacent && line.starts_with(b"@@") {
            let Some(section) = sections.last_mut().filter(|_| is_in_file) else {
                let header = String::from_utf8_lossy(line);
                return Err(format!("the patch is not a unified diff: `{header:.60}` has no `---` and `+++` lines"));
            };
            let hunk = Hunk::read(line, &mut lines).map_err(|cause| in_diff_of(section.name(), &cause))?;
            section.hunks.push(hunk);
            follows_diff = true;
        } else {
            follows_diff = is_adjacent && line.is_empty();
        }
    }
    let is_idle = |hunks: &[Hunk]| !hunks.is_empty() && hunks.iter().flat_map(|it| &it.lines).all(|it| it.sign == b' ');
    if sections.is_empty() || sections.iter().any(|section| is_idle(&section.hunks)) {
        return Err("the patch is not a unified diff: each file needs `---`, `+++` and `@@` lines, and a change".into());
    }
    Ok(sections)
}

/// Files that were joined may each bring a byte order mark.
fn bare(line: &[u8]) -> &[u8] {
    without_carriage_returns(line.strip_prefix(BOM).unwrap_or(line))
}

/// The name in a header, which git quotes as C does.
fn file_name(header: &[u8]) -> Option<String> {
    let name = header.split(|&byte| byte == b'\t').next().unwrap_or_default().trim_ascii();
    let name = match name {
        [b'"', quoted @ .., b'"'] => ESCAPE.replace_all(quoted, |escape: &regex::bytes::Captures| match escape[1] {
            [high, middle, low] => vec![(high & 7) << 6 | (middle & 7) << 3 | low & 7],
            [b't'] => vec![b'\t'],
            [b'n'] => vec![b'\n'],
            [b'r'] => vec![b'\r'],
            _ => escape[1].to_vec(),
        }),
        _ => Cow::Owned(name.iter().map(|&byte| if byte == b'\\' { b'/' } else { byte }).collect()),
    };
    Some(String::from_utf8_lossy(&name).into_owned()).filter(|name| name != NO_FILE)
}
