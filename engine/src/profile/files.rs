//! Takes digests of the libraries and resources on the class path of a module's tests.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use sha2::{Digest, Sha256};
use walkdir::{DirEntry, WalkDir};
use zip::ZipArchive;

use crate::evaluate::Workspace;
use crate::project::Module;
use crate::source::short_digest;
use crate::{IoContext, Result};

/// Gives the digest of each library by its file name. The files in the project's own folders go to `resources`.
pub fn libraries(
    workspace: &Workspace,
    module: &Module,
    resources: &mut BTreeMap<String, String>,
) -> Result<BTreeMap<String, String>> {
    let sets = || workspace.project.modules.iter().flat_map(|module| [&module.main, &module.test]);
    let mut libraries = BTreeMap::new();
    let outputs = module.main.other_outputs.iter().chain(&module.test.other_outputs);
    for entry in outputs.clone().chain(&module.test.classpath).unique() {
        let (copy, is_own) = (workspace.snapshot_of(entry), outputs.clone().contains(entry));
        if !is_own && sets().any(|set| set.classes.iter().chain(&set.other_outputs).contains(entry)) {
            continue;
        }
        let place = entry.strip_prefix(&workspace.project.root);
        if !copy.is_file() && (is_own || place.is_ok()) {
            let names_tests = || place.is_ok_and(|place| place.to_string_lossy().to_lowercase().contains("test"));
            let is_for_tests = module.test.other_outputs.contains(entry) || !is_own && names_tests();
            for (name, file) in named_files(&copy, &[]) {
                resources.insert(format!("{}/{name}", if is_for_tests { "test" } else { "main" }), file_digest(&file)?);
            }
        } else {
            let name = entry.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let content = library_digest(&copy)?;
            let both = |namesake: &mut String| *namesake = digest(format!("{namesake}{content}"));
            libraries.entry(name).and_modify(both).or_insert_with(|| content.clone());
        }
    }
    Ok(libraries)
}

/// Takes a digest of the names and contents of a library's files, so that a jar that is built again stays the same.
fn library_digest(path: &Path) -> Result<String> {
    let mut contents = BTreeMap::new();
    if let Some(mut jar) = File::open(path).ok().and_then(|file| ZipArchive::new(BufReader::new(file)).ok()) {
        for index in 0..jar.len() {
            let entry = jar.by_index_raw(index).map_err(io::Error::from).cannot("read", path)?;
            contents.insert(String::from_utf8_lossy(entry.name_raw()).into_owned(), entry.crc32().to_string());
        }
    } else {
        for (name, file) in named_files(path, &[]) {
            contents.insert(name, file_digest(&file)?);
        }
    }
    Ok(digest(contents.iter().map(|(name, content)| format!("{name}\0{content}\0")).join("")))
}

/// Lists the files below a folder, outside the `skipped` ones, each with its path from there in forward slashes.
pub fn named_files(folder: &Path, skipped: &[PathBuf]) -> impl Iterator<Item = (String, PathBuf)> {
    let walk = WalkDir::new(folder).sort_by_file_name().into_iter();
    let entries = walk.filter_entry(|entry| !skipped.iter().any(|it| it == entry.path()));
    entries.flatten().map(DirEntry::into_path).filter(|path| path.is_file()).map(move |path| {
        let parts = path.strip_prefix(folder).expect("it lies below").iter();
        (parts.map(|part| part.to_string_lossy()).join("/"), path)
    })
}

pub fn file_digest(path: &Path) -> Result<String> {
    fs::read(path).map(digest).cannot("read", path)
}

fn digest(content: impl AsRef<[u8]>) -> String {
    short_digest(Sha256::new_with_prefix(content))
}
