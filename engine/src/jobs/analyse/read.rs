//! The patch to analyse: a unified diff, or patch text.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;

use crate::edit::rewrite::{self, Rewrite};
use crate::edit::{Patch, Site, Variant};
use crate::evaluate::{self, Workspace};
use crate::jobs::table;
use crate::source::{MAX_FILE_BYTES, SourceFile};
use crate::{Error, IoContext, Result};

pub fn bytes(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    // One byte more than the limit is enough to be refused.
    let read = File::open(path).and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.cannot("read", path)?;
    Ok(bytes)
}

pub fn variant(workspace: &Workspace, path: &Path, bytes: &[u8]) -> Result<Variant> {
    let paths = workspace.source_paths();
    let source = |name: &str| {
        let found = paths.iter().find(|(_, path)| path == name);
        found.map(|(module, path)| workspace.source(*module, path)).transpose()
    };
    let text = table::read_text(path).ok().filter(|text| text.trim_start().starts_with('|') && !text.contains("\n@@"));
    let Some(text) = text else { return Variant::from_unified_diff(bytes, source) };

    // Gin names a file as its user did, from any folder.
    let named = |name: &str| {
        let name = name.replace('\\', "/");
        let matching =
            paths.iter().filter(|(_, path)| Path::new(path).ends_with(&name) || Path::new(&name).ends_with(path));
        let (module, path) = matching.exactly_one().map_err(|_| {
            Error::Input(format!("the patch edits {name}, which is not exactly one of the main sources. Give its path from the build's root."))
        })?;
        workspace.source(*module, path)
    };
    let (patch, name) = Patch::parse_with_rewrites(&text, |name| rewrites_in(workspace, &named(name)?))?;
    let Some(name) = name else { return Ok(Variant::default()) };
    let applied = patch.apply(&named(&name)?);
    match applied.effective.iter().position(|effective| !effective) {
        Some(position) => Err(Error::Input(format!(
            "edit {} of the patch finds nothing to change in {name}. Check that the source is as it was.",
            position + 1
        ))),
        None => Ok(applied.variant),
    }
}

pub fn rewrites_in(workspace: &Workspace, file: &Arc<SourceFile>) -> Result<Vec<Rewrite>> {
    let Some(module) = workspace.module_of(file.path()) else { return Ok(Vec::new()) };
    let facts = Some(Arc::new(evaluate::facts(workspace, module, file)?));
    let sites =
        file.methods().iter().map(|method| Site { file: file.clone(), method: method.clone(), facts: facts.clone() });
    Ok(sites.flat_map(|site| rewrite::find(&site)).collect())
}
