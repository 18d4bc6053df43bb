//! The `all.patch` of an `improve` that ran in shards.

use std::collections::BTreeMap;
use std::fs;

use itertools::Itertools;

use super::shards::ShardResult;
use crate::evaluate::{Scope, Workspace};
use crate::judge::{Judge, Part, Policy};
use crate::options::{Job, Options};
use crate::project::Project;
use crate::propose::patch_text::{self, Sources};
use crate::report::patch_file::{self, ALL};
use crate::run::Output;
use crate::session::Session;
use crate::{Cancel, Error, Host, IoContext, Result};

/// Each shard tested only its own patches together, so they are delivered again in full company.
pub fn write_all(
    shards: &[ShardResult],
    project: impl FnOnce() -> Result<Project>,
    output: &Output,
    host: &dyn Host,
) -> Result<()> {
    let files = shards.iter().map(|shard| shard.folder.join(ALL)).filter(|file| file.is_file()).collect_vec();
    match &files[..] {
        [] => return Ok(()),
        [only] => return output.write(ALL, fs::read(only).cannot("read", only)?),
        _ => {}
    }
    let (project, first) = (project()?, &shards[0]);
    let given = ["tests", "timeout", "allowExternal", "seed"].map(|name| (name, &first.result["options"][name]));
    let given = given.into_iter().filter(|(_, value)| !value.is_null());
    let given = given.map(|(name, value)| (name.to_owned(), value.as_str().map_or(value.to_string(), str::to_owned)));
    let options = Options::parse(Job::Improve, &given.collect::<BTreeMap<_, _>>(), &project.root)?;
    let session =
        &Session::new(Workspace::open(&project, output.scratch(), host, &Cancel::default())?, &options, host)?;
    let workspace = &session.workspace;
    if workspace.source_digest() != first.origin.source {
        return Err(Error::Input("the shards are from other source than this project. Merge them in theirs.".into()));
    }

    let findings = shards.iter().flat_map(|shard| shard.result["findings"].as_array()).flatten();
    let texts = findings.filter(|it| it["verdict"] == "accepted").filter_map(|it| it["patchText"].as_str());
    let (mut sources, mut patches) = (Sources::of(workspace), Vec::new());
    for text in texts {
        let (patch, Some(file)) = sources.read(text)? else { continue };
        let (module, method) = (workspace.module_of(file.path()).unwrap_or(0), patch_text::method_of(&patch, &file)?);
        patches.extend(workspace.targets_in(module, &file, |it| it == method)?.pop().map(|target| (target, patch)));
    }
    let baseline =
        session.baseline(Scope { reaching: patches.iter().map(|it| it.0.clone()).collect(), ..Scope::default() })?;
    let parts = patches.iter().map(|(target, patch)| Part { file: &target.file, patch, mended: &[] }).collect_vec();
    let delivered =
        Judge::new(session, baseline, None).deliver(&parts, Policy { same_behaviour: true, ..Policy::LENIENT })?;

    let refused: BTreeMap<_, _> = delivered.refused.into_iter().collect();
    refused
        .iter()
        .for_each(|(&at, why)| host.warn(&format!("The patch for {} is not in {ALL}: {why}.", patches[at].0)));
    let Some(tested) = delivered.judgement.tested else { return Ok(()) };
    if !first.result["options"]["vetCommand"].is_null() {
        host.warn("The merged all.patch has not been through `vetCommand`. Run it after you apply the patch.");
    }
    let mut lines = vec![format!("The accepted patches of all shards. Together they pass {tested}.")];
    lines.extend((0..patches.len()).filter(|at| !refused.contains_key(at)).map(|at| patches[at].0.to_string()));
    output.write(ALL, patch_file::content(&lines, &delivered.judgement.variant))
}
