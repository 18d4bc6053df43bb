//! Patches that are given as text: one a line, or in the `Patch` column of an earlier run's rows.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;

use super::subjects::Subject;
use crate::edit::rewrite::{self, Rewrite};
use crate::edit::{Edit, Patch, Place, Site};
use crate::evaluate::{self, Workspace};
use crate::jobs::table::{self, Table};
use crate::source::{Method, MethodPattern, SourceFile};
use crate::{Error, Result};

pub(super) struct Replay {
    path: PathBuf,
    entries: Vec<Entry>,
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
        let mut entries = match Table::with_columns(&text, &["Patch"]) {
            Some(mut table) => {
                let is_same = |one: &table::Row, other: &table::Row| {
                    !one.cell("PatchIndex").is_empty()
                        && ["PatchIndex", "Patch"].iter().all(|column| one.cell(column) == other.cell(column))
                };
                let entry = |row: table::Row| Entry {
                    line: row.line(),
                    text: row.cell("Patch").to_owned(),
                    method_index: row.cell("MethodIndex").parse().ok(),
                };
                table.rows().dedup_by(is_same).map(entry).collect_vec()
            }
            None => {
                (1..).zip(text.lines()).map(|(line, it)| Entry { line, text: it.into(), method_index: None }).collect()
            }
        };
        entries.retain(|entry| !entry.text.trim().is_empty());
        if entries.is_empty() {
            return Err(Error::Input(format!("{} holds no patch. Write one on each line.", path.display())));
        }
        Ok(Replay { path: path.to_owned(), entries })
    }

    /// The methods that the patches edit.
    pub fn methods(&self, workspace: &Workspace) -> Result<Vec<MethodPattern>> {
        let edited = self.locate(workspace)?.into_iter().filter_map(|(_, edited)| edited);
        edited.map(|(_, method)| method.to_string()).unique().map(|name| name.parse()).collect()
    }

    /// Each with the position of its subject.
    pub fn patches(&self, workspace: &Workspace, subjects: &[Subject]) -> Result<Vec<(usize, Patch)>> {
        let place = |(entry, (patch, edited)): (&Entry, Located)| {
            let fitting = subjects.iter().positions(|Subject { target, .. }| {
                edited
                    .as_ref()
                    .is_none_or(|(file, method)| file.path() == target.file.path() && *method == target.method)
            });
            let subject = fitting.min_by_key(|&subject| Some(subjects[subject].index) != entry.method_index);
            let subject = subject.ok_or_else(|| {
                let method = edited.map(|(_, method)| method.to_string()).unwrap_or_default();
                self.refusal(entry, &format!("{method} is not among the methods to sample. Add it, with a test."))
            })?;
            Ok((subject, patch))
        };
        self.entries.iter().zip(self.locate(workspace)?).map(place).collect()
    }

    fn locate(&self, workspace: &Workspace) -> Result<Vec<Located>> {
        let (files, rewrites) = Default::default();
        let mut sources = Sources { workspace, paths: workspace.source_paths(), files, rewrites };
        let located = self.entries.iter().map(|entry| match sources.locate(&entry.text) {
            Err(Error::Input(why)) => Err(self.refusal(entry, &why)),
            other => other,
        });
        located.collect()
    }

    fn refusal(&self, entry: &Entry, why: &str) -> Error {
        Error::Input(format!("{} cannot be replayed at line {}: {why}", self.path.display(), entry.line))
    }
}

/// The main sources, by the names that patches give them.
struct Sources<'w> {
    workspace: &'w Workspace,
    paths: Vec<(usize, String)>,
    files: HashMap<String, (usize, Arc<SourceFile>)>,
    rewrites: HashMap<String, Vec<Rewrite>>,
}

impl Sources<'_> {
    fn locate(&mut self, text: &str) -> Result<Located> {
        let (patch, Some(name)) = Patch::parse_with_rewrites(text, |name| self.rewrites(name))? else {
            return Ok((Patch::default(), None));
        };
        let (_, file) = self.file(&name)?;
        let changes = patch.apply(&file).variant.changes;
        let starts = changes.iter().flat_map(|change| &change.splices).map(|it| it.range.start).collect_vec();
        let lines = patch.edits.iter().flat_map(|edit| edited_lines(edit, &file)).collect_vec();
        let holders = file.methods().iter().filter(|method| lines.iter().all(|line| method.lines.contains(line)));
        // Methods may share a line.
        let method = holders.min_by_key(|it| starts.iter().filter(|start| !it.span.contains(start)).count());
        let why = "the patch does not stay inside one method. Check that the source is as it was, or split the patch.";
        let method = method.ok_or_else(|| Error::Input(why.into()))?.clone();
        Ok((patch, Some((file, method))))
    }

    /// Gin writes a path as it was given: absolute, or from a source folder.
    fn file(&mut self, name: &str) -> Result<(usize, Arc<SourceFile>)> {
        if !self.files.contains_key(name) {
            let given = PathBuf::from(name.replace('\\', "/").trim_start_matches("./"));
            let longest = self.paths.iter().filter(|(_, it)| given.ends_with(it)).max_by_key(|(_, it)| it.len());
            let only = || self.paths.iter().filter(|(_, it)| Path::new(it).ends_with(&given)).exactly_one().ok();
            let (module, path) = longest.or_else(only).ok_or_else(|| {
                Error::Input(format!("`{name:.300}` is not a main source. Give its path from the build's root."))
            })?;
            self.files.insert(name.to_owned(), (*module, self.workspace.source(*module, path)?));
        }
        Ok(self.files[name].clone())
    }

    fn rewrites(&mut self, name: &str) -> Result<Vec<Rewrite>> {
        if !self.rewrites.contains_key(name) {
            let (module, file) = self.file(name)?;
            let facts = Some(Arc::new(evaluate::facts(self.workspace, module, &file)?));
            let site = |method: &Method| Site { file: file.clone(), method: method.clone(), facts: facts.clone() };
            let found = file.methods().iter().flat_map(|method| rewrite::find(&site(method)));
            self.rewrites.insert(name.to_owned(), found.collect());
        }
        Ok(self.rewrites[name].clone())
    }
}

/// The lines that an edit changes, but not those that it copies.
fn edited_lines(edit: &Edit, file: &SourceFile) -> Vec<usize> {
    let line = |(Place::StartOf(at) | Place::After(at)): &Place| at.line;
    match edit {
        Edit::ReplaceBody { body, .. } => vec![file.line_of(body.start)],
        Edit::DeleteLine(to) | Edit::CopyLine { to, .. } | Edit::ReplaceLine { to, .. } => vec![*to],
        Edit::SwapLine(one, other) | Edit::MoveLine { from: one, to: other } => vec![*one, *other],
        Edit::DeleteStatement(at)
        | Edit::ReplaceStatement { to: at, .. }
        | Edit::ReplaceBinary { at, .. }
        | Edit::ReplaceUnary { at, .. }
        | Edit::ReorderLogical(at) => vec![at.line],
        Edit::CopyStatement { to, .. } | Edit::Insert { at: to, .. } => vec![line(to)],
        Edit::SwapStatement { one, other, .. } => vec![one.line, other.line],
        Edit::MoveStatement { from, to } => vec![from.line, line(to)],
        Edit::Rewrite(rewrite) => vec![file.line_of(rewrite.at.start)],
    }
}
