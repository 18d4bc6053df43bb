//! Digests that tell whether two runs worked on the same thing.

use std::fs;

use itertools::Itertools;
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use super::Workspace;
use super::workspace::{files_below, slashed};
use crate::source::short_digest;

impl Workspace {
    /// Gives a digest of the main and test sources. It is the same for every checkout of them.
    pub fn source_digest(&self) -> String {
        let sets = self.project.modules.iter().flat_map(|module| [&module.main, &module.test]);
        let mut digest = Sha256::new();
        for root in sets.flat_map(|set| &set.roots).map(|root| self.snapshot_of(root)) {
            for file in files_below(&root, "java") {
                digest.update(slashed(file.strip_prefix(&root).expect("it lies below")));
                digest.update(fs::read(&file).unwrap_or_default().into_iter().filter(|&it| it != b'\r').collect_vec());
            }
        }
        short_digest(digest)
    }

    /// Gives a digest of what else an outcome depends on: classes, resources, libraries, the JDK and its arguments.
    pub fn build_digest(&self) -> String {
        let mut digest = Sha256::new();
        for (index, module) in self.project.modules.iter().enumerate() {
            let folders = [self.main_outputs(index), self.test_outputs(index)].concat();
            let files = folders.iter().flat_map(|folder| WalkDir::new(folder).sort_by_file_name()).flatten();
            files.for_each(|file| digest.update(fs::read(file.path()).unwrap_or_default()));
            let libraries = module.test.classpath.iter().map(|it| it.file_name()).collect_vec();
            digest.update(format!("{:?}", (libraries, self.jdk(index), &module.test_run.jvm_arguments)));
        }
        short_digest(digest)
    }
}
