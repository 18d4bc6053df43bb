//! The `all.patch` of an `improve` that ran in shards.

use std::collections::BTreeMap;
use std::fs;

use itertools::Itertools;

use super::shards::Part;
use crate::behaviour::Checker;
use crate::edit::{Patch, Variant};
use crate::evaluate::{Baseline, Evaluator, Scope, Settings, Target, TestFilter, Tested, Workspace};
use crate::jobs::improve;
use crate::jobs::retest::retest;
use crate::options::Job;
use crate::options::Options;
use crate::project::Project;
use crate::propose::patch_text::{self, Sources};
use crate::report::patch_file::{self, ALL};
use crate::run::Output;
use crate::{Cancel, Error, Host, IoContext, Result, measure};

/// Each shard tested only its own patches together, so they are tested again in full company.
pub fn write_all(
    parts: &[Part],
    project: impl FnOnce() -> Result<Project>,
    output: &Output,
    host: &dyn Host,
) -> Result<()> {
    let files = parts.iter().map(|part| part.folder.join(ALL)).filter(|file| file.is_file()).collect_vec();
    match &files[..] {
        [] => return Ok(()),
        [only] => return output.write(ALL, fs::read(only).cannot("read", only)?),
        _ => {}
    }
    let project = project()?;
    let workspace = &Workspace::open(&project, output.scratch(), host, &Cancel::default())?;
    if workspace.source_digest() != parts[0].origin.source {
        return Err(Error::Input("the shards are from other source than this project. Merge them in theirs.".into()));
    }
    let given = ["tests", "timeout", "allowExternal", "seed"].map(|name| (name, &parts[0].result["options"][name]));
    let given = given.into_iter().filter(|(_, value)| !value.is_null());
    let given = given.map(|(name, value)| (name.to_owned(), value.as_str().map_or(value.to_string(), str::to_owned)));
    let options = Options::parse(Job::Improve, &given.collect::<BTreeMap<_, _>>(), &project.root)?;

    let findings = parts.iter().flat_map(|part| part.result["findings"].as_array()).flatten();
    let texts = findings.filter(|it| it["verdict"] == "accepted").filter_map(|it| it["patchText"].as_str());
    let (mut sources, mut patches) = (Sources::of(workspace), Vec::new());
    for text in texts {
        let (patch, Some(file)) = sources.read(text)? else { continue };
        let (module, method) = (workspace.module_of(file.path()).unwrap_or(0), patch_text::method_of(&patch, &file)?);
        patches.extend(workspace.targets_in(module, &file, |it| it == method)?.pop().map(|target| (target, patch)));
    }
    match together(workspace, &options, &patches, host)? {
        Ok((variant, tested)) => {
            if !parts[0].result["options"]["vetCommand"].is_null() {
                host.warn("The merged all.patch has not been through `vetCommand`. Run it after you apply the patch.");
            }
            let mut lines = vec![format!("Every accepted patch of all shards. Together they pass {tested}.")];
            lines.extend(patches.iter().map(|(target, _)| target.to_string()));
            output.write(ALL, patch_file::content(&lines, &variant))
        }
        Err(why) => {
            host.warn(&format!("There is no all.patch: {why}. Each shard's own all.patch holds alone."));
            Ok(())
        }
    }
}

fn together(
    workspace: &Workspace,
    options: &Options,
    patches: &[(Target, Patch)],
    host: &dyn Host,
) -> Result<Result<(Variant, Tested), String>> {
    let Some(variant) = Variant::together(patches.iter().map(|(target, patch)| (&target.file, patch))) else {
        return Ok(Err("two patches overlap".into()));
    };
    let classes = match workspace.compile_strictly(&variant)? {
        Ok(classes) => classes,
        Err(problems) => return Ok(Err(format!("together the patches do not compile ({})", problems[0]))),
    };
    let settings = Settings::of(options);
    let (tests, reaching) =
        (options.tests.as_deref().map(TestFilter::parse).transpose()?, patches.iter().map(|it| it.0.clone()));
    let scope = Scope { tests, reaching: reaching.collect(), ..Scope::default() };
    let mut baseline = Baseline::take(workspace, &scope, &settings, host)?;
    // Two edits may each be harmless only because the other's code is still there.
    for (target, patch) in patches.iter().filter(|(_, patch)| !improve::is_proved(patch)) {
        let recording = measure::record(workspace, target, &baseline.covering(target))?;
        let (own, mut checker) = (patch.apply(&target.file).variant, Checker::new(workspace, settings.workers));
        let behaviour = checker.check(target, &recording, &own, &classes, false, options.seed)?;
        if !behaviour.is_same() {
            return Ok(Err(format!("with the other patches, the behaviour of {target} is {behaviour}")));
        }
    }
    let passed =
        retest(workspace, &mut baseline, &mut Evaluator::new(workspace, settings), (&variant, &classes), host)?;
    Ok(passed.and_then(|it| if it.passed > 0 { Ok((variant, it)) } else { Err("no test ran the patches".into()) }))
}
