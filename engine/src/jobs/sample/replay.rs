//! Patches that are given as text: one a line, or in the `Patch` column of an earlier run's rows.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use serde_json::Value as Json;

use crate::edit::{self, Patch};
use crate::evaluate::Workspace;
use crate::propose::method_file;
use crate::propose::patch_text::{self, Sources};
use crate::propose::subjects::Subject;
use crate::run::RESULT;
use crate::source::{Method, MethodPattern, SourceFile};
use crate::table::{self, Table};
use crate::{Error, Result};

pub(super) struct Replay {
    path: PathBuf,
    entries: Vec<Entry>,
    /// The stamp of each source by its path, from the `result.json` beside a `sample.csv`.
    stamps: Json,
}

struct Entry {
    line: u64,
    text: String,
    method_index: Option<usize>,
}

/// A patch with the method that it edits. The empty patch has none.
type Located = (Patch, Option<(Arc<SourceFile>, Method)>);

impl Replay {
    pub fn read(path: &Path) -> Result<Replay> {
        let text = table::read_text(path)?;
        let mut entries = Vec::new();
        if let Some(mut table) = Table::with_columns(&text, &["Patch"]) {
            // A sampler writes a row for each test, so neighbouring rows repeat one patch.
            let rows = table.rows().dedup_by(|one, other| {
                !one.cell("PatchIndex").is_empty()
                    && ["PatchIndex", "Patch"].iter().all(|column| one.cell(column) == other.cell(column))
            });
            for row in rows {
                let method_index = method_file::method_index(&row).map_err(|why| refusal(path, row.line(), &why))?;
                entries.push(Entry { line: row.line(), text: row.cell("Patch").into(), method_index });
            }
        } else {
            entries.extend((1..).zip(text.lines()).map(|(line, it)| Entry {
                line,
                text: it.into(),
                method_index: None,
            }));
        }
        entries.retain(|entry| !table::is_filler(&entry.text));
        if entries.is_empty() {
            return Err(Error::Input(format!("{} holds no patch. Write one on each line.", path.display())));
        }
        let result = fs::read(path.with_file_name(RESULT)).ok().filter(|_| path.ends_with(super::rows::FILE));
        let result: Json = result.and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default();
        Ok(Replay { path: path.to_owned(), entries, stamps: result["sources"].clone() })
    }

    /// The methods that the patches edit.
    pub fn methods(&self, workspace: &Workspace) -> Result<Vec<MethodPattern>> {
        let edited = self.locate(workspace)?.into_iter().filter_map(|(_, edited)| edited);
        edited.map(|(_, method)| method.to_string()).unique().map(|name| name.parse()).collect()
    }

    /// The patches, each with the position of its method among the subjects.
    pub fn patches(&self, workspace: &Workspace, subjects: &[Subject]) -> Result<Vec<(usize, Patch)>> {
        let placed = self.entries.iter().zip(self.locate(workspace)?).map(|(entry, (patch, edited))| {
            let fitting = subjects.iter().positions(|Subject { target, .. }| {
                edited
                    .as_ref()
                    .is_none_or(|(file, method)| file.path() == target.file.path() && *method == target.method)
            });
            let subject = fitting.min_by_key(|&subject| Some(subjects[subject].index) != entry.method_index);
            let subject = subject.ok_or_else(|| {
                let method = edited.map(|(_, method)| method.to_string()).unwrap_or_default();
                refusal(
                    &self.path,
                    entry.line,
                    &format!("{method} is not among the methods to sample. Add it, with a test."),
                )
            })?;
            Ok((subject, patch))
        });
        placed.collect()
    }

    fn locate(&self, workspace: &Workspace) -> Result<Vec<Located>> {
        let mut sources = Sources::of(workspace);
        let mut locate = |text: &str| {
            let (patch, Some(file)) = sources.read(text)? else { return Ok((Patch::default(), None)) };
            if self.stamps[file.path()].as_str().is_some_and(|stamp| stamp != file.stamp()) {
                return Err(edit::changed(&file));
            }
            let method = patch_text::method_of(&patch, &file)?.clone();
            Ok((patch, Some((file, method))))
        };
        let located = self.entries.iter().map(|entry| match locate(&entry.text) {
            Err(Error::Input(why)) => Err(refusal(&self.path, entry.line, &why)),
            other => other,
        });
        located.collect()
    }
}

fn refusal(path: &Path, line: u64, why: &str) -> Error {
    Error::Input(format!("{} cannot be replayed at line {line}: {why}", path.display()))
}
