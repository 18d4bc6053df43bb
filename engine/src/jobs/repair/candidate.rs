//! Edits that are tried together, in one method or in several.

use std::sync::Arc;

use itertools::Itertools;

use crate::edit::{Edit, Patch, Variant};
use crate::repair::{Case, Tests};
use crate::source::SourceFile;

#[derive(Clone)]
pub struct Candidate {
    /// The method that it is named for.
    pub suspect: usize,
    /// Each has the method that it belongs to.
    pub edits: Vec<(usize, Edit)>,
    /// The failing tests that pass with it, once it has been examined.
    pub mended: Tests,
}

impl Candidate {
    pub fn new(suspect: usize, patch: Patch) -> Candidate {
        let edits = patch.edits.into_iter().map(|edit| (suspect, edit)).collect();
        Candidate { suspect, edits, mended: Tests::new() }
    }

    /// Takes at least one edit.
    pub fn of(edits: Vec<(usize, Edit)>) -> Candidate {
        Candidate { suspect: edits[0].0, edits, mended: Tests::new() }
    }

    pub fn deletes(&self) -> bool {
        self.edits.iter().any(|(_, edit)| edit.deletes())
    }

    /// Its own comes first.
    pub fn suspects(&self) -> Vec<usize> {
        std::iter::once(self.suspect).chain(self.edits.iter().map(|(suspect, _)| *suspect)).unique().collect()
    }

    /// The passing tests that reach an edited method.
    pub fn passing(&self, case: &Case) -> Tests {
        self.suspects().into_iter().flat_map(|suspect| case.passing_in(suspect)).collect()
    }

    /// The tests that come to an edit.
    pub fn impact(&self, case: &Case) -> Tests {
        self.edits.iter().flat_map(|(suspect, edit)| case.suspects[*suspect].impact(&edit.clone().into())).collect()
    }

    /// One for each file, and that of its own method first.
    pub fn patches(&self, case: &Case) -> Vec<(Arc<SourceFile>, Patch)> {
        let file_of = |suspect: usize| &case.suspects[suspect].target.file;
        let patch_to = |file: &Arc<SourceFile>| {
            let own = self.edits.iter().filter(|(suspect, _)| file_of(*suspect).path() == file.path());
            (file.clone(), Patch { edits: own.map(|(_, edit)| edit.clone()).collect() })
        };
        self.suspects().into_iter().map(file_of).unique_by(|file| file.path()).map(patch_to).collect()
    }

    pub fn variant(&self, case: &Case) -> Variant {
        let changes = self.patches(case).into_iter().flat_map(|(file, patch)| patch.apply(&file).variant.changes);
        Variant { changes: changes.collect() }
    }
}
