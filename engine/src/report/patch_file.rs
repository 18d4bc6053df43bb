//! Patches as files: a diff below a comment that holds its evidence.

use crate::edit::{FileChange, Variant};
use crate::run::Run;
use crate::source::Method;

const COMMENT_WIDTH: usize = 100;
pub const ALL: &str = "all.patch";

pub fn content(evidence: &[String], variant: &Variant) -> Vec<u8> {
    [(comment(evidence) + "\n").into_bytes(), variant.unified_diff()].concat()
}

/// Lines that `git apply` and `patch` pass over, whatever users' text they hold.
pub fn comment(lines: &[String]) -> String {
    let options =
        textwrap::Options::new(COMMENT_WIDTH).initial_indent("# ").subsequent_indent("#   ").break_words(false);
    let options = options.word_splitter(textwrap::WordSplitter::NoHyphenation);
    lines.iter().map(|line| textwrap::fill(&one_line(line), &options) + "\n").collect()
}

/// A patch file is in its sources' own encodings, and a page is not.
pub fn diff_text(variant: &Variant) -> String {
    let of_file = |change: &FileChange| {
        let path = change.file.path();
        let diff = similar::TextDiff::from_lines(change.file.text().to_owned(), change.text());
        diff.unified_diff().header(&format!("a/{path}"), &format!("b/{path}")).to_string()
    };
    variant.changes.iter().map(of_file).collect()
}

pub fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// `Class.method`, for the name of a file.
pub fn short_name(method: &Method) -> String {
    let class = method.class.rsplit('.').next().unwrap_or_default().replace('$', ".");
    format!("{:.100}", format!("{class}.{}", if method.name == "<init>" { "new" } else { &method.name }))
}

impl Run<'_> {
    /// Where a result is, from the build's root if it lies there.
    pub(crate) fn shown(&self, name: &str) -> String {
        let path = self.output.path(name);
        path.strip_prefix(&self.project.root).unwrap_or(&path).display().to_string()
    }

    pub(crate) fn say_how_to_apply(&self) {
        self.host.info(&format!("To apply the patches, from {}:", self.project.root.display()));
        self.host.info(&format!("  git apply {}", shlex::try_quote(&self.shown(ALL)).unwrap_or_default()));
    }
}
