//! Reads a unified diff, as tools write it and as people and assistants pass it on.

use std::borrow::Cow;
use std::iter::Peekable;
use std::sync::{Arc, LazyLock};

use encoding_rs::Encoding;
use itertools::Itertools;
use regex::bytes::Regex;

use super::{FileChange, Splice, Variant};
use crate::source::{MAX_FILE_BYTES, SourceFile};
use crate::{Error, Result};

const BOM: char = '\u{feff}';
const REMEDY: &str = "Make the diff again from the current sources, with `git diff` or `diff -u`.";

static HUNK_HEADER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^@@ -(\d{1,9})(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@").expect("it is valid"));
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\\([0-3][0-7]{2}|.)").expect("it is valid"));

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
    /// Text round the diff is skipped, a hunk may have moved, and line ends need not match. Lines are in the encoding
    /// of the file that they change, unless the diff opens with a byte order mark.
    pub fn from_unified_diff(
        diff: &[u8],
        mut find: impl FnMut(&str) -> Result<Option<Arc<SourceFile>>>,
    ) -> Result<Variant> {
        if diff.len() > MAX_FILE_BYTES {
            return Err(Error::Input(format!("the diff is larger than {} MiB. Split it.", MAX_FILE_BYTES >> 20)));
        }
        let unicode = Encoding::for_bom(diff).map(|(encoding, _)| encoding.decode(diff).0);
        let diff = unicode.as_deref().map_or(diff, str::as_bytes);
        let mut lines = diff.split(|&byte| byte == b'\n').map(without_carriage_returns).peekable();
        let mut changes: Vec<FileChange> = Vec::new();
        let mut current = None;
        while let Some(line) = lines.next() {
            if line.starts_with(b"--- ")
                && let Some(new_name) = lines.next_if(|next| next.starts_with(b"+++ "))
            {
                let file = source(&path(line), &path(new_name), &mut find)?;
                current = changes.iter().position(|change| change.file.path() == file.path()).or_else(|| {
                    changes.push(FileChange { file, splices: Vec::new() });
                    Some(changes.len() - 1)
                });
            } else if let Some(index) = current.filter(|_| line.starts_with(b"@@")) {
                let file = changes[index].file.clone();
                let decode = |bytes: &[u8]| match unicode {
                    Some(_) => Some(String::from_utf8_lossy(bytes).into_owned()),
                    None => file.decode_part(bytes),
                };
                Hunk::read(line, &mut lines, decode)
                    .and_then(|hunk| hunk.add_to(&mut changes[index]))
                    .map_err(|cause| Error::Input(format!("in the diff of {}, {cause}. {REMEDY}", file.path())))?;
            } else if [&b"rename from "[..], b"Binary files ", b"GIT binary patch"]
                .iter()
                .any(|it| line.starts_with(it))
            {
                return Err(only_changes(&String::from_utf8_lossy(line)));
            }
        }
        if changes.is_empty() || changes.iter().any(|change| change.splices.is_empty()) {
            let cause = "the patch is not a unified diff: each file needs `---`, `+++` and `@@` lines, and a change";
            return Err(Error::Input(format!("{cause}. {REMEDY}")));
        }
        Ok(Variant { changes })
    }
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

impl Hunk {
    fn read<'d>(
        header: &[u8],
        lines: &mut Peekable<impl Iterator<Item = &'d [u8]> + Clone>,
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
            let line = lines.next_if(|line| matches!(line.first(), None | Some(b' ' | b'+' | b'-')));
            // Editors strip the space from a blank line of context, and such lines from the end.
            missing += usize::from(line.is_none());
            let (&sign, text) = line.and_then(<[u8]>::split_first).unwrap_or((&b' ', &[]));
            let left = old.checked_sub((sign != b'+').into()).zip(new.checked_sub((sign != b'-').into()));
            (old, new) = left.filter(|_| missing <= 3).ok_or(&miscounted)?;
            let text = decode(text).ok_or_else(|| format!("{} is not in the file's encoding", hunk.header))?;
            let has_line_end = lines.next_if(|next| next.starts_with(b"\\")).is_none();
            hunk.lines.push(Line { sign, text: text.trim_start_matches(BOM).to_owned(), has_line_end });
        }
        // `--- ` opens the next file, and `-- ` the signature of a mail.
        let surplus = lines.clone().find(|line| !line.starts_with(b" "));
        if surplus.is_some_and(|line| matches!(line, [b'+' | b'-', ..]) && !line.starts_with(b"--")) {
            return Err(miscounted);
        }
        Ok(hunk)
    }

    fn add_to(&self, change: &mut FileChange) -> Result<(), String> {
        let file = &change.file;
        let mut line = self.place_in(file).ok_or_else(|| format!("{} does not match the file", self.header))?;
        let offset = |lines_before: usize| file.line(lines_before + 1).map_or(file.text().len(), |line| line.start);
        for run in self.lines.chunk_by(|one, other| (one.sign == b' ') == (other.sign == b' ')) {
            let start = offset(line);
            line += run.iter().filter(|it| it.sign != b'+').count();
            if run[0].sign != b' ' {
                let added = run.iter().filter(|it| it.sign == b'+');
                let text =
                    added.flat_map(|it| [it.text.as_str(), if it.has_line_end { file.line_end_at(start) } else { "" }]);
                change.splices.push(Splice { range: start..offset(line), text: text.collect() });
            }
        }
        change.splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
        if change.splices.windows(2).any(|pair| pair[0].range.end > pair[1].range.start) {
            return Err(format!("{} changes lines that another hunk changes", self.header));
        }
        Ok(())
    }

    /// How many lines precede the match that is nearest to where the header puts it.
    fn place_in(&self, file: &SourceFile) -> Option<usize> {
        let wanted = self.lines.iter().filter(|line| line.sign != b'+').map(|line| line.text.trim_end()).collect_vec();
        let lines = file.text().lines().map(str::trim_end).collect_vec();
        if wanted.is_empty() {
            return Some(self.lines_before).filter(|&before| before <= lines.len());
        }
        let matches = lines.windows(wanted.len()).positions(|window| window == wanted);
        matches.min_by_key(|before| before.abs_diff(self.lines_before))
    }
}
