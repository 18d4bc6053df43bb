//! `gin merge`: the shards of a run, joined into the results of one.

mod patches;
mod shards;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use csv::StringRecord;
use itertools::Itertools;
use serde_json::{Value as Json, json};

use crate::options::Job;
use crate::project::Project;
use crate::report::rates;
use crate::run::{Growing, Output, SEARCH_FRONT, SEARCH_STEPS};
use crate::units::counted;
use crate::{Error, Host, IoContext, Result};
use shards::ShardResult;

/// The fields of `result.json` that name another of its folder's files.
const FILE_FIELDS: [&str; 3] = ["patchFile", "benchmarkFile", "testFile"];

/// `project` is asked for only if patches of several shards must be tested together.
pub fn merge(
    folders: &[PathBuf],
    output: Option<&Path>,
    project: impl FnOnce() -> Result<Project>,
    host: &dyn Host,
) -> Result<()> {
    let mut parts = shards::read(folders)?;
    let (job, first) = (parts[0].job, &parts[0]);
    let folder = output.map_or_else(|| first.folder.with_file_name("merged"), Path::to_owned);
    if let Some(part) = parts.iter().find(|part| dunce::canonicalize(&folder).is_ok_and(|it| it == part.folder)) {
        return Err(Error::Input(format!(
            "{} holds shard {}. Set `--output` to another folder.",
            folder.display(),
            part.shard
        )));
    }
    let fields = ["format", "version", "job", "seed", "options", "origin"];
    let mut header: Json = fields.into_iter().map(|name| (name, first.result[name].clone())).collect();
    (header["options"]["shard"], header["options"]["output"]) = (Json::Null, Json::Null);
    let hosts = parts.iter().map(|part| part.origin.host.clone()).unique().collect_vec();
    header["origin"]["host"] = json!(hosts.join("+"));
    let output = &Output::with_header(&folder, job, header)?;

    let lists: &[&str] = match job {
        Job::Sample => &[],
        Job::Search => &["methods"],
        _ => &["findings", "skipped"],
    };
    let renamed = gather_files(&mut parts, lists, output)?;
    let tables: &[&str] = match job {
        Job::Sample => &["sample.csv"],
        Job::Search => &[SEARCH_STEPS, SEARCH_FRONT],
        _ => &["improve.csv", "steps.csv"],
    };
    tables.iter().try_for_each(|name| join_table(&parts, name, &renamed, hosts.len() > 1, output))?;

    let joined =
        |name: &str| parts.iter().flat_map(|part| part.result[name].as_array()).flatten().unique().cloned().collect();
    let mut result: Json = lists.iter().chain(&["setAside"]).map(|&name| (name, Json::Array(joined(name)))).collect();
    let about =
        |it: &ShardResult| json!({ "shard": it.shard.to_string(), "host": it.origin.host, "folder": it.folder });
    result["shards"] = parts.iter().map(about).collect();
    match job {
        Job::Sample => rates::join_shards(&parts.iter().map(|part| &part.result).collect_vec(), &mut result),
        Job::Search => result["objectives"] = parts[0].result["objectives"].clone(),
        _ => patches::write_all(&parts, project, output, host)?,
    }
    result["complete"] = json!(true);
    output.write_result(&result)?;
    output.finish()?;
    if hosts.len() > 1 {
        host.info("The shards ran on several hosts. Compare times only among rows with the same `Host`.");
    }
    host.info(&format!("Merged {} into {}", counted(parts.len(), "shard"), folder.display()));
    Ok(())
}

/// Copies the patches and benchmarks under new numbers. Gives the new names, by shard and old name.
fn gather_files(
    parts: &mut [ShardResult],
    lists: &[&str],
    output: &Output,
) -> Result<HashMap<(usize, String), String>> {
    let (mut renamed, mut numbers) = (HashMap::new(), HashMap::new());
    for (ShardResult { folder, shard, origin, result, .. }, list) in
        parts.iter_mut().zip(lists.first().into_iter().cycle())
    {
        for entry in result[list].as_array_mut().into_iter().flatten().filter(|entry| entry.is_object()) {
            entry["host"] = json!(origin.host);
            let kind = entry[FILE_FIELDS[0]].as_str().and_then(|name| name.split('/').next()).map(str::to_owned);
            let number = *numbers.entry(kind).and_modify(|number| *number += 1).or_insert(1);
            for field in FILE_FIELDS {
                let Some(old) = entry[field].as_str().map(str::to_owned) else { continue };
                let is_inside = Path::new(&old).components().all(|it| matches!(it, std::path::Component::Normal(_)));
                let name = old.split_once('/').and_then(|(kind, rest)| Some((kind, rest.split_once('-')?.1)));
                let Some((kind, name)) = name.filter(|_| is_inside) else { continue };
                let (new, path) = (format!("{kind}/{number:02}-{name}"), folder.join(&old));
                output.write(&new, fs::read(&path).cannot("read", &path)?)?;
                entry[field] = json!(new);
                renamed.insert((shard.number, old), new);
            }
        }
    }
    Ok(renamed)
}

/// Rows that have a `PatchIndex` come in its order, and others shard by shard.
fn join_table(
    parts: &[ShardResult],
    name: &str,
    renamed: &HashMap<(usize, String), String>,
    names_hosts: bool,
    output: &Output,
) -> Result<()> {
    let mut header = StringRecord::new();
    let mut tables = Vec::new();
    for part in parts {
        let path = part.folder.join(name);
        let mut reader = csv::Reader::from_reader(File::open(&path).cannot("read", &path)?);
        let damaged =
            move |cause| Error::Input(format!("{} is damaged ({cause}). Run its shard again.", path.display()));
        header = reader.headers().map_err(&damaged)?.clone();
        tables.push(reader.into_records().map(move |row| row.map(|row| (part, row)).map_err(&damaged)));
    }
    let is_indexed = header.get(0) == Some("PatchIndex");
    let order = |row: &Result<(&ShardResult, StringRecord)>| {
        row.as_ref().ok().map(|(part, row)| (row[0].parse::<u64>().ok().filter(|_| is_indexed), part.shard))
    };
    let file_column = header.iter().position(|column| column == "PatchFile");
    let mut table = Growing::create(output, name, header.iter().chain(names_hosts.then_some("Host")))?;
    for rows in &tables.into_iter().kmerge_by(|one, other| order(one) < order(other)).chunks(1000) {
        let rows: Vec<_> = rows.try_collect()?;
        table.append(rows.iter().map(|(part, row)| {
            let cells = row.iter().enumerate().map(|(column, cell)| {
                let new =
                    file_column.filter(|&it| it == column).and_then(|_| renamed.get(&(part.shard.number, cell.into())));
                new.map_or(cell, String::as_str)
            });
            cells.chain(names_hosts.then_some(&*part.origin.host))
        }))?;
    }
    Ok(())
}
