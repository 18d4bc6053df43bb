//! Reads a unified diff, as tools write it and as people and assistants pass it on.

use std::borrow::Cow;
use std::iter::Peekable;
use std::sync::{Arc, LazyLock};

use encoding_rs::Encoding;
use itertools::Itertools;
use regex::bytes::Regex;

use super::{FileChange, Splice, Variant};
use crate::source::{MAX_FILE_BYTES, SourceFile, without_lone_returns};
use crate::{Error, Result};

const BOM: char = '\u{feff}';
const REMEDY: &str = "Make the diff again from the current sources, with `git diff` or `diff -u`.";

static HUNK_HEADER: LazyLock<Regex> = LazyLock::new(|| regex(r"^@@ -(\d{1,9})(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@"));
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| regex(r"\\([0-3][0-7]{2}|.)"));
static COLOUR: LazyLock<Regex> = LazyLock::new(|| regex(r"\x1b\[[0-9;]*m"));
/// How `git format-patch`, `git show` and `git log` open a commit, whose message follows.
static COMMIT: LazyLock<Regex> = LazyLock::new(|| regex(r"^(From|commit) [0-9a-f]{7,64}\b"));
/// What git writes between `diff --git` and the content.
static GIT_HEADER: LazyLock<Regex> =
    LazyLock::new(|| regex(r"^(index|(old|new|new file|deleted file) mode|(dis)?similarity index) "));
static NO_EDIT: LazyLock<Regex> = LazyLock::new(|| regex(r"^(rename from |copy from |Binary files |GIT binary patch)"));
static BINARY: LazyLock<Regex> = LazyLock::new(|| regex(r"^Binary files \S.* and \S.* differ$"));
static ENCODED_MAIL: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?im)^Content-Transfer-Encoding: *(quoted-printable|base64)\r?$"));

/// One diff of one file. Its hunks all refer to the same text.
struct Section {
    file: Arc<SourceFile>,
    hunks: Vec<Hunk>,
}

struct Hunk {
    header: String,
    /// The number of lines before it in the file that the diff was made from.
    lines_before: usize,
    lines: Vec<Line>,
}

struct Line {
    sign: u8,
    text: String,
    has_line_end: bool,
}

impl Variant {
    /// `find` gives the editable source at a path from the build's root, if there is one.
    ///
    /// Text round and between diffs is skipped, a hunk may have moved, and line ends need not match. Diffs of one file
    /// apply one after another. Lines are in the encoding of the file that they change, unless the diff opens with a
    /// byte order mark.
    pub fn from_unified_diff(
        diff: &[u8],
        find: impl FnMut(&str) -> Result<Option<Arc<SourceFile>>>,
    ) -> Result<Variant> {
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
        let sections = sections(&diff, unicode.is_some(), find)?;
        if sections.is_empty() || sections.iter().any(|section| !section.changes_anything()) {
            let cause = "the patch is not a unified diff: each file needs `---`, `+++` and `@@` lines, and a change";
            return Err(Error::Input(format!("{cause}. {REMEDY}")));
        }
        let files = sections.iter().map(|section| &section.file).unique_by(|file| file.path());
        let change = |file: &Arc<SourceFile>| {
            let own = sections.iter().filter(|section| section.file.path() == file.path());
            let apply = |text: String, section: &Section| section.apply(&text);
            let original = || file.text().to_owned();
            // `git log` has the newest commit first.
            let newest_first = |cause| own.clone().rev().try_fold(original(), apply).map_err(|_| cause);
            let text = own.clone().try_fold(original(), apply).or_else(newest_first);
            let text = text.map_err(|cause| in_diff_of(file, &cause))?;
            Ok(FileChange::to(file, &text))
        };
        Ok(Variant { changes: files.map(change).try_collect::<_, _, Error>()? })
    }
}

fn regex(pattern: &str) -> Regex {
    Regex::new(&format!("(?-u){pattern}")).expect("it is valid")
}

/// A line is syntax only where git or diff would write it, since a commit's message may hold any text.
fn sections(
    diff: &[u8],
    is_unicode: bool,
    mut find: impl FnMut(&str) -> Result<Option<Arc<SourceFile>>>,
) -> Result<Vec<Section>> {
    let mut lines = diff.split(|&byte| byte == b'\n').peekable();
    let mut sections: Vec<Section> = Vec::new();
    let (mut is_in_file, mut follows_diff) = (false, false);
    let opens_git_diff = |line: &&[u8]| bare(line).starts_with(b"diff --git ");
    let mut git_diffs_left = lines.clone().filter(opens_git_diff).count();
    while let Some(line) = lines.next().map(bare) {
        let is_adjacent = std::mem::replace(&mut follows_diff, false);
        let mut ahead = lines.clone().map(bare);
        if COMMIT.is_match(line) {
            is_in_file = false;
            while git_diffs_left > 0 && lines.next_if(|line| !bare(line).starts_with(b"diff --")).is_some() {}
        } else if opens_git_diff(&line) {
            (is_in_file, git_diffs_left) = (false, git_diffs_left.saturating_sub(1));
            if let Some(header) = ahead.find(|line| !GIT_HEADER.is_match(line)).filter(|it| NO_EDIT.is_match(it)) {
                return Err(only_changes(&String::from_utf8_lossy(header)));
            }
        } else if BINARY.is_match(line) {
            return Err(only_changes(&String::from_utf8_lossy(line)));
        } else if line.starts_with(b"--- ")
            && let Some(new_name) = ahead.next().filter(|next| next.starts_with(b"+++ "))
            && ahead.find(|next| !next.is_empty()).is_some_and(|next| next.starts_with(b"@@"))
        {
            lines.next();
            sections.push(Section { file: source(&path(line), &path(new_name), &mut find)?, hunks: Vec::new() });
            (is_in_file, follows_diff) = (true, true);
        } else if HUNK_HEADER.is_match(line) || is_adjacent && line.starts_with(b"@@") {
            let Some(Section { file, hunks }) = sections.last_mut().filter(|_| is_in_file) else {
                let header = String::from_utf8_lossy(line);
                let cause = format!("the patch is not a unified diff: `{header:.60}` has no `---` and `+++` lines");
                return Err(Error::Input(format!("{cause}. {REMEDY}")));
            };
            let decode = |bytes: &[u8]| match is_unicode {
                true => Some(without_lone_returns(&String::from_utf8_lossy(bytes)).into_owned()),
                false => file.decode_part(bytes),
            };
            let hunk = Hunk::read(line, &mut lines, file.has_lone_returns(), decode);
            hunks.push(hunk.map_err(|cause| in_diff_of(file, &cause))?);
            follows_diff = true;
        } else {
            follows_diff = is_adjacent && line.is_empty();
        }
    }
    Ok(sections)
}

/// Files that were joined may each bring a byte order mark.
fn bare(line: &[u8]) -> &[u8] {
    without_carriage_returns(line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(line))
}

fn in_diff_of(file: &SourceFile, cause: &str) -> Error {
    Error::Input(format!("in the diff of {}, {cause}. {REMEDY}", file.path()))
}

/// With the end of the last line.
fn line_starts(lines: &[&str]) -> Vec<usize> {
    let ends = lines.iter().scan(0, |end, line| {
        *end += line.len();
        Some(*end)
    });
    [0].into_iter().chain(ends).collect()
}

fn without_carriage_returns(line: &[u8]) -> &[u8] {
    &line[..line.iter().rposition(|&byte| byte != b'\r').map_or(0, |last| last + 1)]
}

fn only_changes(what: &str) -> Error {
    Error::Input(format!("a patch can only change main Java sources that exist. Take `{what:.300}` out of the diff."))
}

/// The name in a `---` or `+++` line, which git quotes as C does.
fn path(header: &[u8]) -> String {
    let name = header[4..].split(|&byte| byte == b'\t').next().unwrap_or_default().trim_ascii();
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
    String::from_utf8_lossy(&name).into_owned()
}

/// Leaves out leading folders, as `patch -p` does, until a source is found.
fn source(
    old: &str,
    new: &str,
    find: &mut impl FnMut(&str) -> Result<Option<Arc<SourceFile>>>,
) -> Result<Arc<SourceFile>> {
    let names = if old == "/dev/null" || new == "/dev/null" { vec![] } else { vec![new, old] };
    for name in names {
        let tails = [name].into_iter().chain(name.match_indices('/').map(|(slash, _)| &name[slash + 1..]));
        for tail in tails.filter(|tail| tail.split('/').all(|part| !matches!(part, "" | "." | ".."))) {
            if let Some(file) = find(tail)? {
                return Ok(file);
            }
        }
    }
    Err(only_changes(if new == "/dev/null" { old } else { new }))
}

impl Section {
    fn changes_anything(&self) -> bool {
        self.hunks.iter().flat_map(|hunk| &hunk.lines).any(|line| line.sign != b' ')
    }

    fn apply(&self, text: &str) -> Result<String, String> {
        let lines = text.split_inclusive('\n').collect_vec();
        let starts = line_starts(&lines);
        let mut splices: Vec<Splice> = Vec::new();
        for hunk in &self.hunks {
            let mut line = hunk.place_in(&lines).ok_or_else(|| format!("{} does not match the file", hunk.header))?;
            for run in hunk.lines.chunk_by(|one, other| (one.sign == b' ') == (other.sign == b' ')) {
                let near = lines.iter().take(line + 1).rfind(|line| line.ends_with('\n'));
                let line_end = if near.is_some_and(|line| line.ends_with("\r\n")) { "\r\n" } else { "\n" };
                let start = starts[line];
                line += run.iter().filter(|it| it.sign != b'+').count();
                if run[0].sign != b' ' {
                    let added = run.iter().filter(|it| it.sign == b'+');
                    let text = added.flat_map(|it| [it.text.as_str(), if it.has_line_end { line_end } else { "" }]);
                    splices.push(Splice { range: start..starts[line], text: text.collect() });
                }
            }
            splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
            if splices.windows(2).any(|pair| pair[0].range.end > pair[1].range.start) {
                return Err(format!("{} changes lines that another hunk changes", hunk.header));
            }
        }
        Ok(Splice::apply(text, 0..text.len(), &splices))
    }
}

impl Hunk {
    /// In a file with lone carriage returns, one line of a diff holds several of Java's.
    fn read<'d>(
        header: &[u8],
        lines: &mut Peekable<impl Iterator<Item = &'d [u8]> + Clone>,
        has_lone_returns: bool,
        decode: impl Fn(&[u8]) -> Option<String>,
    ) -> Result<Hunk, String> {
        let name = format!("the hunk `{:.60}`", String::from_utf8_lossy(header));
        let numbers = HUNK_HEADER.captures(header).ok_or_else(|| format!("{name} lacks its line numbers"))?;
        let number = |group| numbers.get(group).and_then(|it| str::from_utf8(it.as_bytes()).ok()?.parse().ok());
        let [start, mut old, mut new]: [usize; 3] = [1, 2, 3].map(|group| number(group).unwrap_or(1));
        let mut hunk = Hunk { lines_before: start.saturating_sub(old.min(1)), lines: Vec::new(), header: name };
        let miscounted = format!("{} does not have as many lines as it says", hunk.header);
        let mut missing = 0;
        while old + new > 0 {
            let line = lines.next_if(|line| matches!(line, [] | [b'\r'] | [b' ' | b'+' | b'-', ..]));
            // Editors strip the space from a blank line of context, and such lines from the end.
            missing += usize::from(line.is_none());
            let (&sign, text) = line.filter(|it| *it != b"\r").and_then(<[u8]>::split_first).unwrap_or((&b' ', &[]));
            let left = old.checked_sub((sign != b'+').into()).zip(new.checked_sub((sign != b'-').into()));
            (old, new) = left.filter(|_| missing <= 3).ok_or(&miscounted)?;
            let ends = lines.next_if(|next| next.starts_with(b"\\")).is_none();
            let text = if has_lone_returns { text } else { without_carriage_returns(text) };
            let text = decode(&[text, if ends { b"\n" } else { b"" }].concat());
            let text = text.ok_or_else(|| format!("{} is not in the file's encoding", hunk.header))?;
            hunk.lines.extend(text.trim_start_matches(BOM).split_inclusive('\n').map(|line| Line {
                sign,
                text: line.trim_end_matches(['\r', '\n']).to_owned(),
                has_line_end: line.ends_with('\n'),
            }));
        }
        // `--- ` opens the next file, and `-- ` the signature of a mail.
        let surplus = lines.clone().find(|line| !line.starts_with(b" "));
        if surplus.is_some_and(|line| matches!(line, [b'+' | b'-', ..]) && !line.starts_with(b"--")) {
            return Err(miscounted);
        }
        Ok(hunk)
    }

    /// How many lines precede the match that is nearest to where the header puts it.
    fn place_in(&self, lines: &[&str]) -> Option<usize> {
        let wanted = self.lines.iter().filter(|line| line.sign != b'+').map(|line| line.text.trim_end()).collect_vec();
        let lines = lines.iter().map(|line| line.trim_end()).collect_vec();
        if wanted.is_empty() {
            return Some(self.lines_before).filter(|&before| before <= lines.len());
        }
        let matches = lines.windows(wanted.len()).positions(|window| window == wanted);
        matches.min_by_key(|before| before.abs_diff(self.lines_before))
    }
}
