//! What a run worked on and where, so that only its like is resumed from it or merged with it.

use std::fs;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Run;
use crate::evaluate::{Journal, Workspace};
use crate::source::short_digest;
use crate::{Result, VERSION};

/// These may differ between the shards of a run, and between a killed run and its resumption.
const INCIDENTAL: [&str; 5] = ["output", "workers", "budget", "resume", "shard"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Origin {
    /// A digest of the main and test sources.
    pub source: String,
    /// A digest of the job, the options and the files that they name.
    pub inputs: String,
    /// Several, joined by `+`, if the run was resumed elsewhere.
    pub host: String,
}

impl Run<'_> {
    /// Opens the run's journal, with whatever a killed run of the same work left in it.
    pub(crate) fn journal(&self, workspace: &Workspace) -> Result<Journal> {
        let (source, inputs) = (workspace.source_digest(), self.inputs());
        let work = format!("{:?}", (VERSION, &source, &inputs, workspace.build_digest(), self.options.shard));
        let (path, is_dropping) =
            self.output.journal(&short_digest(Sha256::new_with_prefix(work)), self.options.resume)?;
        if is_dropping && self.options.resume {
            self.host.warn("An unfinished run had other options, sources or classes, so this one starts afresh.");
        }
        let journal = Journal::open(&path)?;
        let (mut hosts, mut is_earlier) = (Vec::new(), true);
        while is_earlier {
            hosts.push(journal.remember(&["host"], || {
                is_earlier = false;
                Ok(sysinfo::System::host_name().unwrap_or_default())
            })?);
        }
        let finished = journal.resumed().saturating_sub(hosts.len() - 1);
        if finished > 0 {
            self.host.info(&format!("Resuming: the journal holds {finished} finished evaluations."));
        }
        self.output.set_origin(Origin { source, inputs, host: hosts.iter().unique().join("+") });
        Ok(journal)
    }

    fn inputs(&self) -> String {
        let mut digest = Sha256::new_with_prefix(self.job.name());
        for option in self.job.options().filter(|option| !INCIDENTAL.contains(&&*option.name())) {
            let value = &self.options.effective()[&option.name()];
            match value.as_str().filter(|_| option.placeholder == "PATH").and_then(|path| fs::read(path).ok()) {
                Some(content) => digest.update(content),
                None => digest.update(value.to_string()),
            }
        }
        short_digest(digest)
    }
}
