//! Patch text, read against the main sources.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;

use crate::edit::rewrite::{self, Rewrite};
use crate::edit::{Patch, Site};
use crate::evaluate::{self, Workspace};
use crate::source::{Method, SourceFile};
use crate::{Error, Result};

/// The main sources, by the names that patches give them.
pub struct Sources<'w> {
    workspace: &'w Workspace,
    paths: Vec<(usize, String)>,
    files: HashMap<String, Arc<SourceFile>>,
    rewrites: HashMap<String, Vec<Rewrite>>,
}

impl<'w> Sources<'w> {
    pub fn of(workspace: &'w Workspace) -> Sources<'w> {
        Sources { workspace, paths: workspace.source_paths(), files: HashMap::new(), rewrites: HashMap::new() }
    }

    /// The patch, with the file that it edits. The empty patch has none.
    pub fn read(&mut self, text: &str) -> Result<(Patch, Option<Arc<SourceFile>>)> {
        let (patch, name) = Patch::parse_with_rewrites(text, |name| {
            let file = self.file(name)?;
            Patch::check_stamps(text, &file)?;
            if !self.rewrites.contains_key(name) {
                self.rewrites.insert(name.to_owned(), rewrites_in(self.workspace, &file)?);
            }
            Ok(self.rewrites[name].clone())
        })?;
        let file = name.map(|name| self.file(&name)).transpose()?;
        file.iter().try_for_each(|file| Patch::check_stamps(text, file))?;
        Ok((patch, file))
    }

    /// Gin writes a path as it was given: absolute, or from any folder.
    fn file(&mut self, name: &str) -> Result<Arc<SourceFile>> {
        if !self.files.contains_key(name) {
            let given = PathBuf::from(name.replace('\\', "/").trim_start_matches("./"));
            let longest = self.paths.iter().filter(|(_, it)| given.ends_with(it)).max_by_key(|(_, it)| it.len());
            let only = || self.paths.iter().filter(|(_, it)| Path::new(it).ends_with(&given)).exactly_one().ok();
            let (module, path) = longest.or_else(only).ok_or_else(|| {
                Error::Input(format!("`{name:.300}` is not a main source. Give its path from the build's root."))
            })?;
            self.files.insert(name.to_owned(), self.workspace.source(*module, path)?);
        }
        Ok(self.files[name].clone())
    }
}

/// The one method that a patch edits.
pub fn method_of<'f>(patch: &Patch, file: &'f Arc<SourceFile>) -> Result<&'f Method> {
    let changes = patch.apply(file).variant.changes;
    let starts = changes.iter().flat_map(|change| &change.splices).map(|it| it.range.start).collect_vec();
    let lines = patch.edits.iter().flat_map(|edit| edit.lines(file)).collect_vec();
    let holders = file.methods().iter().filter(|method| lines.iter().all(|line| method.lines.contains(line)));
    // Methods may share a line.
    let method = holders.min_by_key(|it| starts.iter().filter(|start| !it.span.contains(start)).count());
    let why = "the patch does not stay inside one method. Check that the source is as it was, or split the patch.";
    method.ok_or_else(|| Error::Input(why.into()))
}

pub fn rewrites_in(workspace: &Workspace, file: &Arc<SourceFile>) -> Result<Vec<Rewrite>> {
    let Some(module) = workspace.module_of(file.path()) else { return Ok(Vec::new()) };
    let facts = Some(Arc::new(evaluate::facts(workspace, module, file)?));
    let site = |method: &Method| Site { file: file.clone(), method: method.clone(), facts: facts.clone() };
    Ok(file.methods().iter().flat_map(|method| rewrite::find(&site(method))).collect())
}
