//! The patch to analyse: a unified diff, or patch text.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use itertools::Itertools;

use crate::edit::Variant;
use crate::evaluate::Workspace;
use crate::propose::patch_text::Sources;
use crate::source::MAX_FILE_BYTES;
use crate::table;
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
    let text = table::read_text(path).ok().map(|text| text.lines().filter(|it| !table::is_filler(it)).join("\n"));
    let text = text.filter(|text| text.trim_start().starts_with('|') && !text.contains("\n@@"));
    let Some(text) = text else { return Variant::from_unified_diff(bytes, source) };

    let (patch, Some(file)) = Sources::of(workspace).read(&text)? else { return Ok(Variant::default()) };
    let (applied, name) = (patch.apply(&file), file.path());
    match applied.effective.iter().position(|effective| !effective) {
        Some(position) => Err(Error::Input(format!(
            "edit {} of the patch finds nothing to change in {name}. Check that the source is as it was.",
            position + 1
        ))),
        None => Ok(applied.variant),
    }
}
