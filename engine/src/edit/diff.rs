//! Writes a variant as a unified diff.

use std::ops::Range;

use similar::{Algorithm, DiffTag};

use super::{FileChange, Variant};

const CONTEXT_LINES: usize = 3;

impl Variant {
    /// A diff in each file's own encoding and line ends, for `git apply` or `patch -p1` at the build's root.
    ///
    /// It has no `diff --git` lines: with them, git takes paths from the top of the repository, and silently skips
    /// the files of a build in a subfolder.
    pub fn unified_diff(&self) -> Vec<u8> {
        self.changes.iter().filter(|change| !change.is_unchanged()).flat_map(file_diff).collect()
    }
}

fn file_diff(change: &FileChange) -> Vec<u8> {
    let file = &change.file;
    let (old, new) = (file.encode(file.text()), file.encode(&change.text()));
    let [old, new] = [&old, &new].map(|bytes| bytes.split_inclusive(|&byte| byte == b'\n').collect::<Vec<_>>());
    let mut diff =
        format!("--- {}\n+++ {}\n", header_name("a", file.path()), header_name("b", file.path())).into_bytes();
    for hunk in similar::group_diff_ops(similar::capture_diff_slices(Algorithm::Myers, &old, &new), CONTEXT_LINES) {
        let (first, last) = (hunk[0], hunk[hunk.len() - 1]);
        let old_lines = hunk_range(first.old_range().start..last.old_range().end);
        let new_lines = hunk_range(first.new_range().start..last.new_range().end);
        diff.extend(format!("@@ -{old_lines} +{new_lines} @@\n").bytes());
        for operation in hunk {
            if operation.tag() == DiffTag::Equal {
                write_lines(&mut diff, b' ', &old[operation.old_range()]);
            } else {
                write_lines(&mut diff, b'-', &old[operation.old_range()]);
                write_lines(&mut diff, b'+', &new[operation.new_range()]);
            }
        }
    }
    diff
}

fn header_name(side: &str, path: &str) -> String {
    if path.contains(['"', '\\', '\t', '\n', '\r']) {
        format!("\"{side}/{}\"", path.replace('\\', r"\\").replace('"', "\\\""))
            .replace('\t', r"\t")
            .replace('\n', r"\n")
            .replace('\r', r"\r")
    } else if path.contains(' ') {
        // Without the tab, `patch` ends the name at the first space.
        format!("{side}/{path}\t")
    } else {
        format!("{side}/{path}")
    }
}

fn hunk_range(lines: Range<usize>) -> String {
    format!("{},{}", lines.start + usize::from(!lines.is_empty()), lines.len())
}

fn write_lines(diff: &mut Vec<u8>, sign: u8, lines: &[&[u8]]) {
    for line in lines {
        diff.push(sign);
        diff.extend_from_slice(line);
        if !line.ends_with(b"\n") {
            diff.extend_from_slice(b"\n\\ No newline at end of file\n");
        }
    }
}
