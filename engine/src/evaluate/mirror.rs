//! Copies of folders.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::Path;

use walkdir::WalkDir;

use crate::jvm::link;
use crate::{Error, IoContext, Result};

/// Larger files are linked rather than copied. Workers cannot write through a link that leaves their folder.
const MAX_COPIED_BYTES: u64 = 16 << 20;
const LINKED_FOLDER: &str = "node_modules";

/// Copies what `to` lacks of `from`, and what differs in size or time.
pub fn copy(from: &Path, to: &Path, skip: impl Fn(&Path) -> bool) -> Result<()> {
    let mut entries = WalkDir::new(from).into_iter().filter_entry(|entry| entry.depth() == 0 || !skip(entry.path()));
    while let Some(entry) = entries.next() {
        // What the user cannot read, the tests cannot either.
        let Ok(entry) = entry else { continue };
        let Ok(metadata) = fs::symlink_metadata(entry.path()) else { continue };
        let (original, copy) = (entry.path(), to.join(entry.path().strip_prefix(from).expect("it lies below")));
        let is_linked_folder = metadata.is_dir() && entry.file_name() == LINKED_FOLDER;
        if is_linked_folder {
            entries.skip_current_dir();
        }
        let existing = fs::symlink_metadata(&copy).ok();
        let written = if entry.depth() == 0 || metadata.is_dir() && !is_linked_folder {
            fs::create_dir_all(&copy)
        } else if existing.as_ref().is_some_and(|existing| existing.is_symlink() || same_file(existing, &metadata)) {
            Ok(())
        } else if metadata.is_symlink() {
            copy_link(original, from, &copy)
        } else if is_linked_folder || metadata.len() > MAX_COPIED_BYTES {
            link(original, &copy)
        } else if metadata.is_file() && File::open(original).is_ok() {
            copy_file(original, &metadata, &copy)
        } else {
            Ok(())
        };
        written.cannot("write", &copy)?;
    }
    Ok(())
}

/// Makes `to` the same as `from` again.
pub fn restore(from: &Path, to: &Path) -> Result<()> {
    for entry in WalkDir::new(to).min_depth(1).contents_first(true).into_iter().flatten() {
        let original = from.join(entry.path().strip_prefix(to).expect("it lies below"));
        let kind = |path: &Path| fs::symlink_metadata(path).map(|metadata| metadata.file_type()).ok();
        if kind(&original) != kind(entry.path()) {
            let remove = if entry.file_type().is_dir() { fs::remove_dir_all } else { fs::remove_file };
            remove(entry.path().to_owned()).cannot("remove", entry.path())?;
        }
    }
    copy(from, to, |_| false)
}

/// Writes or removes a file, but never through a link that leaves `folder`.
pub fn replace(folder: &Path, file: &Path, bytes: Option<&[u8]>) -> Result<()> {
    let parent = file.parent().expect("it lies in the folder");
    let existing = parent.ancestors().find_map(|it| fs::canonicalize(it).ok()).unwrap_or_default();
    if !existing.starts_with(fs::canonicalize(folder).cannot("find", folder)?) {
        let link = existing.display();
        return Err(Error::Input(format!(
            "a link leads to {link}, where no patch can be tried. Put a copy in its place."
        )));
    }
    let _ = fs::remove_file(file);
    bytes.map_or(Ok(()), |bytes| fs::create_dir_all(parent).and_then(|()| fs::write(file, bytes))).cannot("write", file)
}

fn same_file(one: &Metadata, other: &Metadata) -> bool {
    one.len() == other.len() && one.modified().ok() == other.modified().ok() && one.permissions() == other.permissions()
}

fn copy_file(original: &Path, metadata: &Metadata, copy: &Path) -> io::Result<()> {
    let _ = fs::remove_file(copy);
    let mut file = File::create(copy)?;
    io::copy(&mut File::open(original)?, &mut file)?;
    file.set_modified(metadata.modified()?)?;
    file.set_permissions(metadata.permissions())
}

/// A relative link that stays in the tree stays relative; any other keeps its destination.
fn copy_link(original: &Path, tree: &Path, copy: &Path) -> io::Result<()> {
    let destination = fs::read_link(original)?;
    match fs::canonicalize(original) {
        Ok(real) if !real.starts_with(fs::canonicalize(tree)?) => link(&real, copy),
        _ => link(&destination, copy),
    }
}
