//! Looks for a private member's name where reflection could take it from.

use std::fs;

use walkdir::WalkDir;

use crate::evaluate::{Workspace, top_level};
use crate::source::SourceFile;

/// Whether a resource, or a class from another file, holds `name`. Tests count, and so does every module.
pub fn is_named_elsewhere(workspace: &Workspace, file: &SourceFile, name: &str) -> bool {
    let stem = file.path().rsplit('/').next().unwrap_or_default().trim_end_matches(".java");
    let word = regex::bytes::Regex::new(&format!(r"(?-u:\b){0}(?-u:\b)|\x01\x00(?s-u:.){0}", regex::escape(name)));
    let word = word.expect("the name is escaped");
    let modules = 0..workspace.project.modules.len();
    let folders = modules.flat_map(|module| [workspace.main_outputs(module), workspace.test_outputs(module)]).flatten();
    folders.flat_map(WalkDir::new).flatten().any(|entry| {
        let owner = entry.file_name().to_str().and_then(|it| it.strip_suffix(".class")).map(top_level);
        owner != Some(stem) && fs::read(entry.path()).is_ok_and(|bytes| word.is_match(&bytes))
    })
}
