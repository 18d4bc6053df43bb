//! The shards of one run, found and checked.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde_json::Value as Json;
use walkdir::WalkDir;

use crate::options::Job;
use crate::options::Shard;
use crate::run::Origin;
use crate::run::RESULT;
use crate::{Error, IoContext, Result};

const DEEPEST: usize = 4;
const MOST_NAMED: usize = 30;

pub struct ShardResult {
    pub folder: PathBuf,
    pub job: Job,
    pub shard: Shard,
    pub origin: Origin,
    pub result: Json,
}

/// Every shard of one run, in order; or all that is wrong with them.
pub fn read(folders: &[PathBuf]) -> Result<Vec<ShardResult>> {
    let (mut parts, mut problems) = (Vec::new(), Vec::new());
    for folder in folders {
        let folder = dunce::canonicalize(folder).cannot("find", folder)?;
        let entries = WalkDir::new(&folder).max_depth(DEEPEST).sort_by_file_name().into_iter();
        let entries = entries.filter_entry(|entry| entry.file_name() != ".gin").flatten();
        for result in entries.filter(|entry| entry.file_name() == RESULT) {
            match part(result.path()) {
                Ok(part) => parts.extend(part),
                Err(error) => problems.push(error.to_string()),
            }
        }
    }
    let parts = parts.into_iter().unique_by(|part| part.folder.clone()).sorted_by_key(|part| part.shard).collect_vec();
    problems.extend(faults(&parts));
    if problems.is_empty() {
        return Ok(parts);
    }
    let more = (problems.len() > MOST_NAMED).then(|| format!("and {} more", problems.len() - MOST_NAMED));
    let listed = problems.into_iter().take(MOST_NAMED).chain(more).join("\n  ");
    Err(Error::Input(format!("the shards cannot be merged, and nothing was written:\n  {listed}")))
}

/// `None` for the result of a whole run, or of an earlier merge.
fn part(path: &Path) -> Result<Option<ShardResult>> {
    let damaged = |cause| Error::Input(format!("{} is damaged ({cause}). Run its shard again.", path.display()));
    let result: Json = serde_json::from_slice(&fs::read(path).cannot("read", path)?).map_err(damaged)?;
    let Some(shard) = result["options"]["shard"].as_str().and_then(|text| text.parse().ok()) else { return Ok(None) };
    let job = serde_json::from_value(result["job"].clone()).map_err(damaged)?;
    let origin = serde_json::from_value(result["origin"].clone()).map_err(damaged)?;
    Ok(Some(ShardResult { folder: path.with_file_name("").components().collect(), job, shard, origin, result }))
}

fn faults(parts: &[ShardResult]) -> Vec<String> {
    let kind = |part: &ShardResult| (part.shard.count, part.origin.source.clone(), part.origin.inputs.clone());
    let counts = parts.iter().counts_by(kind);
    let Some(usual) = parts.iter().rev().max_by_key(|part| counts[&kind(part)]) else {
        return vec!["there is no shard. Name the folders of runs with `--shard`, or one that holds them.".into()];
    };
    let mut faults = Vec::new();
    for part in parts {
        let other = usual.shard;
        let fault = if part.origin.source != usual.origin.source {
            format!("is from other source than shard {other}. Run it on the same revision")
        } else if part.shard.count != other.count {
            format!("is from another split than shard {other}. Leave it out")
        } else if part.origin.inputs != usual.origin.inputs || part.result["version"] != usual.result["version"] {
            format!("had other options, input files or another gin than shard {other}. Run it as that one ran")
        } else if part.result["complete"] != true {
            "is unfinished. Run it again, and it resumes".to_owned()
        } else {
            continue;
        };
        faults.push(format!("shard {} in {} {fault}.", part.shard, part.folder.display()));
    }
    let folders = parts.iter().map(|part| (part.shard, part.folder.display())).into_group_map();
    for shard in (1..=usual.shard.count).map(|number| Shard { number, ..usual.shard }) {
        match folders.get(&shard).map(Vec::as_slice) {
            None => faults.push(format!("shard {shard} is missing. Run it, or name its folder.")),
            Some([_]) => {}
            Some(all) => {
                faults.push(format!("shard {shard} is duplicated, in {}. Name one.", all.iter().join(" and ")))
            }
        }
    }
    faults
}
