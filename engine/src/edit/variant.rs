//! Changed files, held as splices into the originals.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use similar::{Algorithm, DiffTag};

use super::Patch;
use crate::source::{Method, SourceFile};

/// Puts `text` in the place of `range` of the original.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Splice {
    pub range: Range<usize>,
    pub text: String,
}

impl Splice {
    /// `range` of `original`, with sorted and disjoint splices inside that range applied.
    pub fn apply<'s>(original: &str, range: Range<usize>, splices: impl IntoIterator<Item = &'s Splice>) -> String {
        let mut text = String::with_capacity(range.len());
        let mut copied = range.start;
        for splice in splices {
            text.push_str(&original[copied..splice.range.start]);
            text.push_str(&splice.text);
            copied = splice.range.end;
        }
        text + &original[copied..range.end]
    }
}

/// The new content of some files, by their paths from the build's root. One that is deleted has none.
pub type Files = BTreeMap<String, Option<Vec<u8>>>;

/// A source that is added was empty before, and one that is deleted is empty after.
#[derive(Clone, Debug)]
pub struct FileChange {
    pub file: Arc<SourceFile>,
    /// Sorted and disjoint.
    pub splices: Vec<Splice>,
}

impl FileChange {
    pub fn unchanged(file: &Arc<SourceFile>) -> FileChange {
        FileChange { file: file.clone(), splices: Vec::new() }
    }

    /// The change of whole lines that gives a file a new text.
    pub fn to(file: &Arc<SourceFile>, text: &str) -> FileChange {
        let [old, new] = [file.text(), text].map(|text| text.split_inclusive('\n').collect_vec());
        let offset = |lines_before: usize| file.line(lines_before + 1).map_or(file.text().len(), |line| line.start);
        let operations = similar::capture_diff_slices(Algorithm::Myers, &old, &new);
        let changed = operations.iter().map(|it| it.as_tag_tuple()).filter(|(tag, ..)| *tag != DiffTag::Equal);
        let splices =
            changed.map(|(_, from, to)| Splice { range: offset(from.start)..offset(from.end), text: new[to].concat() });
        FileChange { file: file.clone(), splices: splices.collect() }
    }

    /// The file as it would be saved, unless it is deleted.
    pub fn bytes(&self) -> Option<Vec<u8>> {
        Some(self.text()).filter(|text| !text.is_empty()).map(|text| self.file.encode(&text))
    }

    pub fn edited_methods(&self) -> impl Iterator<Item = &Method> {
        self.file.methods().iter().filter(|Method { span, .. }| {
            self.splices.iter().any(|splice| splice.range.start < span.end && span.start < splice.range.end)
        })
    }

    pub fn text(&self) -> String {
        self.spliced(0..self.file.text().len())
    }

    /// The new body of `method`, with its braces, if nothing outside it changed.
    pub fn body_of(&self, method: &Method) -> Option<String> {
        let body = &method.body;
        let is_inside = |Splice { range, .. }: &Splice| {
            body.start <= range.start && range.end <= body.end && range.start < body.end && body.start < range.end
        };
        self.splices.iter().all(is_inside).then(|| self.spliced(body.clone()))
    }

    pub fn is_unchanged(&self) -> bool {
        let Some((first, last)) = self.splices.first().zip(self.splices.last()) else { return true };
        let touched = first.range.start..last.range.end;
        self.spliced(touched.clone()) == self.file.text()[touched]
    }

    /// The new text of a range that holds every splice.
    pub fn spliced(&self, range: Range<usize>) -> String {
        Splice::apply(self.file.text(), range, &self.splices)
    }
}

/// A version of the project. The default is the original.
#[derive(Clone, Debug, Default)]
pub struct Variant {
    /// At most one for each file.
    pub changes: Vec<FileChange>,
}

impl Variant {
    /// The variant that changes one file.
    pub fn of(file: &Arc<SourceFile>, splices: Vec<Splice>) -> Variant {
        let changes = if splices.is_empty() { vec![] } else { vec![FileChange { file: file.clone(), splices }] };
        Variant { changes }
    }

    /// Several patches at once. `None` if an edit that took effect alone does not in company.
    pub fn together<'p>(patches: impl IntoIterator<Item = (&'p Arc<SourceFile>, &'p Patch)>) -> Option<Variant> {
        let by_path = patches.into_iter().into_group_map_by(|(file, _)| file.path());
        let mut changes = Vec::new();
        for (_, patches) in by_path.into_iter().sorted_by_key(|(path, _)| *path) {
            let file = patches[0].0;
            let applied = Patch { edits: patches.iter().flat_map(|(_, it)| it.edits.clone()).collect() }.apply(file);
            if !patches.iter().flat_map(|(_, patch)| patch.apply(file).effective).eq(applied.effective) {
                return None;
            }
            changes.extend(applied.variant.changes);
        }
        Some(Variant { changes })
    }

    /// The same files, as they were.
    pub fn undone(&self) -> Variant {
        Variant { changes: self.changes.iter().map(|change| FileChange::unchanged(&change.file)).collect() }
    }

    /// The same version, whose compile also gives the classes of `file`.
    pub fn including(mut self, file: &Arc<SourceFile>) -> Variant {
        self.changes.extend((!self.paths().contains(&file.path())).then(|| FileChange::unchanged(file)));
        self
    }

    pub fn paths(&self) -> Vec<&str> {
        self.changes.iter().map(|change| change.file.path()).collect()
    }

    pub fn is_unchanged(&self) -> bool {
        self.changes.iter().all(FileChange::is_unchanged)
    }
}
