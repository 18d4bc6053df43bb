//! The hunks of a diff. They work on bytes, since a diff may change any file.

use std::iter::Peekable;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::bytes::Regex;

use super::{BOM, regex, without_carriage_returns};

pub static HEADER: LazyLock<Regex> =
    LazyLock::new(|| regex(r"^@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@"));

#[derive(Clone)]
pub struct Hunk {
    name: String,
    /// The number of lines before it in the old file and in the new one.
    lines_before: [usize; 2],
    pub lines: Vec<Line>,
}

#[derive(Clone)]
pub struct Line {
    pub sign: u8,
    /// It includes its line end, if it has one.
    pub text: Vec<u8>,
}

/// How well some hunks match a file.
#[derive(Default)]
pub struct Fit {
    /// By how many lines they had moved.
    pub distance: usize,
    pub matched_lines: usize,
    /// One was placed by its number alone, as it has no line to match.
    pub is_blind: bool,
}

impl Hunk {
    pub fn read<'d>(
        header: &[u8],
        lines: &mut Peekable<impl Iterator<Item = &'d [u8]> + Clone>,
    ) -> Result<Hunk, String> {
        let name = format!("the hunk `{:.60}`", String::from_utf8_lossy(header));
        let numbers = HEADER.captures(header).ok_or_else(|| format!("{name} lacks its line numbers"))?;
        let number = |group| numbers.get(group).and_then(|it| str::from_utf8(it.as_bytes()).ok()?.parse().ok());
        let [old_start, mut old, new_start, mut new]: [usize; 4] = [1, 2, 3, 4].map(|group| number(group).unwrap_or(1));
        let lines_before = [old_start.saturating_sub(old.min(1)), new_start.saturating_sub(new.min(1))];
        let miscounted = format!("{name} does not have as many lines as it says");
        let (mut hunk, mut missing) = (Hunk { name, lines_before, lines: Vec::new() }, 0);
        while old + new > 0 {
            let line = lines.next_if(|line| matches!(line, [] | [b'\r'] | [b' ' | b'+' | b'-', ..]));
            // Editors strip the space from a blank line of context, and such lines from the end.
            missing += usize::from(line.is_none());
            let (&sign, text) = line.filter(|it| *it != b"\r").and_then(<[u8]>::split_first).unwrap_or((&b' ', &[]));
            let left = old.checked_sub((sign != b'+').into()).zip(new.checked_sub((sign != b'-').into()));
            (old, new) = left.filter(|_| missing <= 3).ok_or(&miscounted)?;
            let ends = lines.next_if(|next| next.starts_with(b"\\")).is_none();
            hunk.lines.push(Line { sign, text: [text, if ends { b"\n" } else { b"" }].concat() });
        }
        // `--- ` opens the next file, and `-- ` the signature of a mail.
        let surplus = lines.clone().find(|line| !line.starts_with(b" "));
        if surplus.is_some_and(|line| matches!(line, [b'+' | b'-', ..]) && !line.starts_with(b"--")) {
            return Err(miscounted);
        }
        Ok(hunk)
    }

    pub fn reverse(&mut self) {
        self.lines_before.reverse();
        for line in &mut self.lines {
            line.sign = match line.sign {
                b'+' => b'-',
                b'-' => b'+',
                context => context,
            };
        }
    }

    /// Whether it could be the whole of a new file.
    pub fn starts_from_nothing(&self) -> bool {
        self.lines_before[0] == 0 && self.lines.iter().all(|line| line.sign == b'+')
    }

    /// How many lines precede the match that is nearest to where the header puts it.
    fn place_in(&self, lines: &[&[u8]], fit: &mut Fit) -> Option<usize> {
        fn essence(line: &[u8]) -> &[u8] {
            line.strip_prefix(BOM).unwrap_or(line).trim_ascii_end()
        }
        let wanted = self.lines.iter().filter(|line| line.sign != b'+').map(|line| essence(&line.text)).collect_vec();
        let (lines, expected) = (lines.iter().map(|line| essence(line)).collect_vec(), self.lines_before[0]);
        if wanted.is_empty() {
            fit.is_blind |= !lines.is_empty();
            return Some(expected).filter(|&before| before <= lines.len());
        }
        let matches = lines.windows(wanted.len()).positions(|window| window == wanted);
        let place = matches.min_by_key(|before| before.abs_diff(expected))?;
        fit.distance += place.abs_diff(expected);
        fit.matched_lines += wanted.len();
        Some(place)
    }
}

/// Applies hunks that all refer to `text`.
pub fn apply(hunks: &[Hunk], text: &[u8], fit: &mut Fit) -> Result<Vec<u8>, String> {
    let lines = text.split_inclusive(|&byte| byte == b'\n').collect_vec();
    // Diff tools take a lone carriage return for part of a line. A new file has no line ends to follow.
    let keeps_ends = text.is_empty() || text.windows(2).any(|pair| pair[0] == b'\r' && pair[1] != b'\n');
    let mut replacements = Vec::new();
    for hunk in hunks {
        let mut line = hunk.place_in(&lines, fit).ok_or_else(|| format!("{} does not match the file", hunk.name))?;
        for run in hunk.lines.chunk_by(|one, other| (one.sign == b' ') == (other.sign == b' ')) {
            let near = lines.iter().take(line + 1).rfind(|line| line.ends_with(b"\n"));
            let line_end: &[u8] = if near.is_some_and(|line| line.ends_with(b"\r\n")) { b"\r\n" } else { b"\n" };
            let fitted = |Line { text, .. }: &Line| match text.strip_suffix(b"\n") {
                _ if keeps_ends => text.clone(),
                Some(text) => [without_carriage_returns(text), line_end].concat(),
                None => without_carriage_returns(text).to_vec(),
            };
            let start = line;
            line += run.iter().filter(|it| it.sign != b'+').count();
            if run[0].sign != b' ' {
                replacements
                    .push((start..line, run.iter().filter(|it| it.sign == b'+').flat_map(fitted).collect_vec()));
            }
        }
        replacements.sort_by_key(|(range, _)| (range.start, range.end));
        if replacements.windows(2).any(|pair| pair[0].0.end > pair[1].0.start) {
            return Err(format!("{} changes lines that another hunk changes", hunk.name));
        }
    }
    let (mut patched, mut done) = (Vec::new(), 0);
    for (range, new) in replacements {
        patched.extend([lines[done..range.start].concat(), new].concat());
        done = range.end;
    }
    Ok([patched, lines[done..].concat()].concat())
}
