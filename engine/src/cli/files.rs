//! File operations whose errors name the path and the remedy.

use std::path::{Path, PathBuf};
use std::{env, fs};

use tempfile::TempDir;

use crate::{IoContext, Result};

/// The absolute path of something that must exist.
pub fn existing(path: impl AsRef<Path>) -> Result<PathBuf> {
    dunce::canonicalize(&path).cannot("find", path.as_ref())
}

/// Copies a file, and makes the folders that the copy needs.
pub fn copy(file: &Path, copy: &Path) -> Result<u64> {
    fs::create_dir_all(copy.with_file_name("")).and_then(|()| fs::copy(file, copy)).cannot("write", copy)
}

pub fn temporary_folder() -> Result<TempDir> {
    tempfile::tempdir().cannot("write to", &env::temp_dir())
}

/// Finds a file that a release keeps beside the command's `bin` folder.
pub fn installed(name: &str) -> Option<PathBuf> {
    let command = existing(env::current_exe().ok()?).ok()?;
    Some(command.parent()?.with_file_name(name)).filter(|file| file.is_file())
}
