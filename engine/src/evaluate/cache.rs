//! What later runs and other jobs can use again, for as long as nothing in the project changes.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;
use walkdir::WalkDir;

use super::Workspace;
use crate::source::short_digest;
use crate::{Result, VERSION};

/// It only saves time, so a cache that cannot be read or written is done without.
pub struct Cache {
    folder: PathBuf,
}

impl Cache {
    /// Removes what was kept of any other state of the project.
    pub fn open(workspace: &Workspace) -> Cache {
        let home = workspace.project.build_directory.join("gin/cache");
        let folder = home.join(content_of(workspace));
        for other in fs::read_dir(home).into_iter().flatten().flatten().filter(|it| it.path() != folder) {
            let _ = fs::remove_dir_all(other.path());
        }
        Cache { folder }
    }

    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_slice(&fs::read(self.path(key)).ok()?).ok()
    }

    pub fn put(&self, key: &str, value: &impl Serialize) -> Option<()> {
        fs::create_dir_all(&self.folder).ok()?;
        let mut file = NamedTempFile::new_in(&self.folder).ok()?;
        file.write_all(&serde_json::to_vec(value).ok()?).ok()?;
        file.persist(self.path(key)).ok().map(drop)
    }

    pub fn remember<T: Serialize + DeserializeOwned>(&self, key: &str, make: impl FnOnce() -> Result<T>) -> Result<T> {
        self.get(key).map_or_else(|| make().inspect(|value| _ = self.put(key, value)), Ok)
    }

    fn path(&self, key: &str) -> PathBuf {
        self.folder.join(short_digest(Sha256::new_with_prefix(key)) + ".json")
    }
}

fn content_of(workspace: &Workspace) -> String {
    let mut digest = Sha256::new_with_prefix(VERSION);
    // Another worker may observe other things.
    digest.update(fs::read(workspace.worker_jar()).unwrap_or_default());
    let folder = &workspace.snapshot.folder;
    for entry in
        WalkDir::new(folder).sort_by_file_name().into_iter().flatten().filter(|entry| entry.file_type().is_file())
    {
        digest.update(entry.path().strip_prefix(folder).expect("it lies below").as_os_str().as_encoded_bytes());
        digest.update(fs::read(entry.path()).unwrap_or_default());
    }
    for (index, module) in workspace.project.modules.iter().enumerate() {
        let run = &module.test_run;
        // Maven hands tests every property of its command line, also the options of a job and our temporary files.
        let is_ours = |name: &str| name.starts_with("gin.") || name.starts_with("ginrs.");
        let properties = run.properties.iter().filter(|(name, _)| !is_ours(name)).collect::<Vec<_>>();
        // Maven and the shell put the command line and the last folder here.
        let varies = |name: &str| ["_", "OLDPWD", "MAVEN_CMD_LINE_ARGS", "SHLVL"].contains(&name);
        let environment = run.environment.iter().filter(|(name, _)| !varies(name)).collect::<Vec<_>>();
        let choice =
            (&run.groups, &run.excluded_groups, &run.framework, &run.suites, &run.engines, &run.excluded_engines);
        let setting = (&run.jvm_arguments, choice, &run.working_directory, run.jvm_per_class, run.module_path);
        digest.update(format!("{:?}", (workspace.jdk(index), setting, &run.excluded_tests, properties, environment)));
        for library in &module.test.classpath {
            let jar = fs::metadata(library).ok().filter(|metadata| metadata.is_file());
            digest.update(format!("{library:?} {:?}", jar.map(|jar| (jar.len(), jar.modified().ok()))));
        }
    }
    short_digest(digest)
}

#[test]
fn only_the_projects_own_properties_outdate_the_cache() {
    let mut fixture = crate::testing::Fixture::new(&[("src/main/java/p/A.java", "package p; class A { }")]);
    Cache::open(&fixture.workspace).put("key", &7);
    for (property, kept) in [("gin.budget", Some(7)), ("ginrs.description", Some(7)), ("rounding", None)] {
        fixture.workspace.project.modules[0].test_run.properties.insert(property.into(), "other".into());
        assert_eq!(Cache::open(&fixture.workspace).get("key"), kept, "{property}");
    }
}
