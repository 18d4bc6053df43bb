//! A project as a file, so that shards need neither the build nor a network.

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs};

use serde::{Deserialize, Serialize};

use super::files;
use crate::evaluate::Framework;
use crate::jvm::KEY_VARIABLE;
use crate::project::Project;
use crate::{Error, Host, IoContext, Result, VERSION, table};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Description {
    format: u32,
    version: String,
    project: Project,
}

pub fn write(mut project: Project, path: Option<&Path>, host: &dyn Host) -> Result<()> {
    let path = project.root.join(path.map_or(project.build_directory.join("gin/project.json"), Path::to_owned));
    if path.exists() && read_file(&path).is_err() {
        return Err(Error::Input(format!("{} is in the way. Move it, or set `--output`.", path.display())));
    }
    let (libraries, ours) = (path.with_extension("lib"), environment());
    fs::create_dir_all(path.with_file_name("")).cannot("write", &path)?;
    project.build.iter_mut().for_each(|build| build.environment.clear());
    for module in &mut project.modules {
        // Only what the build itself sets is kept: the rest may hold secrets, and belongs to this machine.
        module.test_run.environment.retain(|name, value| name != KEY_VARIABLE && ours.get(name) != Some(value));
        for jar in Framework::of(module, host)?.into_iter().flat_map(|framework| framework.supplied) {
            let copy = libraries.join(jar.file_name().unwrap_or_default());
            files::copy(&jar, &copy)?;
            module.test.classpath.push(copy);
        }
    }
    let json = serde_json::to_vec_pretty(&Description { format: FORMAT, version: VERSION.into(), project });
    fs::write(&path, json.map_err(|cause| Error::Fault(cause.to_string()))?).cannot("write", &path)?;
    host.info(&format!("The project is described in {}", path.display()));
    Ok(())
}

pub fn read(path: &Path) -> Result<Project> {
    let mut project = read_file(path)?;
    for module in &mut project.modules {
        let jars = module.test.classpath.iter().filter(|entry| entry.extension().is_some_and(|it| it == "jar"));
        if let Some(missing) = [&project.root, &module.java].into_iter().chain(jars).find(|path| !path.exists()) {
            return Err(Error::Input(format!(
                "{} names {}, which this machine lacks. Share it under the same path, or run `gin describe` here.",
                path.display(),
                missing.display()
            )));
        }
        let run = &mut module.test_run;
        run.environment = environment().into_iter().chain(std::mem::take(&mut run.environment)).collect();
    }
    Ok(project)
}

fn read_file(path: &Path) -> Result<Project> {
    let refusal = |why: String| {
        Error::Input(format!(
            "{} is no description of a project ({why}). Write one with `gin describe`.",
            path.display()
        ))
    };
    match serde_json::from_str(&table::read_text(path)?).map_err(|cause| refusal(cause.to_string()))? {
        Description { format: FORMAT, project, .. } if !project.modules.is_empty() => Ok(project),
        Description { format, .. } => Err(refusal(format!("it has format {format}, or no module"))),
    }
}

pub fn environment() -> BTreeMap<String, String> {
    env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?))).collect()
}
