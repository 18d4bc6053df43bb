//! Which files in a folder of results are gin's, and what becomes of them when another run comes.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{create_parent, to_json};
use crate::source::short_digest;
use crate::{IoContext, Result};

/// The list's name in `.gin`, and in each folder of results that were set aside.
pub const LIST: &str = "written";

#[derive(Default, Serialize, Deserialize)]
pub struct Written {
    pub files: Vec<PathBuf>,
    /// Of a file's last two versions, since a run may be killed between the list and the file. A file that was still
    /// growing has none.
    #[serde(default)]
    digests: BTreeMap<PathBuf, Vec<String>>,
    pub finished: bool,
}

impl Written {
    /// Those listed files that are still in `folder`.
    pub fn read(list: &Path, folder: &Path) -> Written {
        let listed = fs::read(list).ok().and_then(|json| serde_json::from_slice(&json).ok());
        let mut written: Written = listed.unwrap_or_default();
        written.files.retain(|file| {
            let is_file = folder.join(file).symlink_metadata().is_ok_and(|it| it.is_file());
            is_file && file.components().all(|part| matches!(part, Component::Normal(_)))
        });
        written
    }

    pub fn has(&self, name: &Path) -> bool {
        self.files.iter().any(|file| file == name)
    }

    /// False if these are the bytes that were last noted.
    pub fn note(&mut self, name: &Path, bytes: &[u8]) -> bool {
        let (known, new) = (self.digests.entry(name.to_owned()).or_default(), digest(bytes));
        let is_new = known.last() != Some(&new);
        if is_new {
            *known = known.pop().into_iter().chain([new]).collect();
        }
        is_new
    }

    /// The files whose content was never noted.
    pub fn growing(&self) -> Vec<PathBuf> {
        self.files.iter().filter(|file| !self.digests.contains_key(*file)).cloned().collect()
    }

    pub fn forget(&mut self, name: &Path) {
        self.files.retain(|file| file != name);
        self.digests.remove(name);
    }

    /// `None` where that cannot be known.
    pub fn is_edited(&self, folder: &Path, name: &Path) -> Option<bool> {
        Some(!self.digests.get(name)?.contains(&digest(&fs::read(folder.join(name)).ok()?)))
    }

    /// Moves the files from `folder` into `state`. An unfinished run's never displace those of a finished one.
    pub fn set_aside(&self, folder: &Path, state: &Path) -> Result<()> {
        if self.files.is_empty() {
            return Ok(());
        }
        let aside = state.join(if self.finished { "previous" } else { "unfinished" });
        archive(&aside, &state.join("earlier"))?;
        let list = aside.join(LIST);
        create_parent(&list)?;
        fs::write(&list, to_json(self)?).cannot("write", &list)?;
        for file in &self.files {
            let (from, to) = (folder.join(file), aside.join(file));
            create_parent(&to)?;
            fs::rename(&from, &to).cannot("move", &from)?;
            remove_empty_parents(folder, file);
        }
        Ok(())
    }
}

/// Empties the place of results that were set aside. Only reports that nobody has touched are removed: patches, tests
/// and all else move to a numbered folder in `archive`.
fn archive(aside: &Path, archive: &Path) -> Result<()> {
    let written = Written::read(&aside.join(LIST), aside);
    let is_work = |file: &Path| [".patch", "Test.java"].iter().any(|end| file.to_string_lossy().ends_with(end));
    let reports = written.files.iter().filter(|file| !is_work(file) && written.is_edited(aside, file) == Some(false));
    for file in reports.map(PathBuf::as_path).chain([Path::new(LIST)]) {
        // Whatever stays is moved below.
        let _ = fs::remove_file(aside.join(file));
        remove_empty_parents(aside, file);
    }
    if fs::remove_dir(aside).is_ok() || !aside.exists() {
        return Ok(());
    }
    let numbers =
        archive.read_dir().into_iter().flatten().flatten().filter_map(|it| it.file_name().to_str()?.parse().ok());
    let place = archive.join((numbers.max().unwrap_or(0u64) + 1).to_string());
    create_parent(&place)?;
    fs::rename(aside, &place).cannot("move", aside)
}

fn remove_empty_parents(folder: &Path, file: &Path) {
    for parent in file.ancestors().skip(1).filter(|parent| !parent.as_os_str().is_empty()) {
        // Fails, as it should, unless the folder is now empty.
        let _ = fs::remove_dir(folder.join(parent));
    }
}

fn digest(bytes: &[u8]) -> String {
    short_digest(Sha256::new_with_prefix(bytes))
}
