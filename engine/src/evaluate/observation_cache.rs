//! Observations that later runs and other jobs can use, for as long as nothing in the project changes.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;
use walkdir::WalkDir;

use super::Workspace;
use super::observe::{Observation, TestClass};
use crate::VERSION;

/// Only a saving of time: a cache that cannot be read or written is done without.
pub struct ObservationCache {
    path: PathBuf,
    stored: Stored,
}

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    content: [u8; 32],
    observations: BTreeMap<String, Observation>,
}

impl ObservationCache {
    pub fn open(workspace: &Workspace) -> ObservationCache {
        let path = workspace.project.build_directory.join("gin/baseline.json");
        let content = content_of(workspace);
        let stored = fs::read(&path).ok().and_then(|bytes| serde_json::from_slice::<Stored>(&bytes).ok());
        let stored =
            stored.filter(|stored| stored.content == content).unwrap_or(Stored { content, ..Stored::default() });
        ObservationCache { path, stored }
    }

    pub fn get(&self, class: &TestClass) -> Option<Observation> {
        self.stored.observations.get(&key(class)).cloned()
    }

    /// A failure or an assumption may hang on something outside the project, so only clean runs are kept.
    pub fn put(&mut self, class: &TestClass, observation: &Observation) {
        let is_clean = observation
            .results()
            .all(|result| !result.failed() && result.exception.is_none() && result.external.is_none());
        if is_clean {
            self.stored.observations.insert(key(class), observation.clone());
        }
    }

    pub fn save(&self) -> Option<()> {
        let mut file = NamedTempFile::new_in(self.path.parent()?).ok()?;
        file.write_all(&serde_json::to_vec(&self.stored).ok()?).ok()?;
        file.persist(&self.path).ok().map(drop)
    }
}

fn key(class: &TestClass) -> String {
    format!("{} {} {:?} {:?}", class.module, class.name, class.methods.required, class.methods.excluded)
}

fn content_of(workspace: &Workspace) -> [u8; 32] {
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
        let properties = run.properties.iter().filter(|(name, _)| !name.starts_with("gin.")).collect::<Vec<_>>();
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
    digest.finalize().into()
}
