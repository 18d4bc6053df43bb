//! EvoSuite reads every class of every jar, and stops at those that a library holds for Java 9 and later.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use zip::result::ZipResult;
use zip::{ZipArchive, ZipWriter};

use crate::{IoContext, Result};

/// Gives the entry of a class path, or its copy in `folder` without what Java 8 ignores.
pub fn for_java_8(entry: PathBuf, folder: &Path) -> Result<PathBuf> {
    let archive = File::open(&entry).ok().and_then(|file| ZipArchive::new(file).ok());
    let (Some(archive), Some(name)) = (archive, entry.file_name()) else { return Ok(entry) };
    let copy = folder.join(name);
    fs::create_dir_all(folder).cannot("create", folder)?;
    copy_older_entries(archive, &copy).map_err(std::io::Error::from).cannot("write", &copy)?;
    Ok(copy)
}

fn copy_older_entries(mut archive: ZipArchive<File>, copy: &Path) -> ZipResult<()> {
    let mut writer = ZipWriter::new(File::create(copy)?);
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index)?;
        if !entry.name_raw().starts_with(b"META-INF/versions/") && entry.name_raw() != b"module-info.class" {
            writer.raw_copy_file(entry)?;
        }
    }
    writer.finish().map(drop)
}

#[test]
fn a_jar_loses_only_its_entries_for_later_releases() {
    let folder = tempfile::tempdir().unwrap();
    let jar = folder.path().join("library.jar");
    let mut writer = ZipWriter::new(File::create(&jar).unwrap());
    for name in ["module-info.class", "p/A.class", "META-INF/versions/9/p/A.class"] {
        writer.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
    }
    writer.finish().unwrap();
    let copies = folder.path().join("copies");
    let mut copy = ZipArchive::new(File::open(for_java_8(jar, &copies).unwrap()).unwrap()).unwrap();
    assert_eq!(copy.len(), 1);
    assert!(copy.by_name("p/A.class").is_ok());
    assert_eq!(for_java_8(folder.path().into(), &copies).unwrap(), folder.path());
}
