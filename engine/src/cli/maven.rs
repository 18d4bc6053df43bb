//! Jars from the local Maven repository, or through `mvn` where it is installed.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::{env, fs};

use gin::jvm::MAVEN;
use gin::{Artifact, Error, IoContext, Result};
use itertools::Itertools;
use tempfile::TempDir;

const DEPENDENCY_PLUGIN: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1";

#[derive(Default)]
pub struct Repository {
    /// Copies, since settings may put Maven's own repository anywhere. They last as long as the run.
    downloads: Mutex<Vec<TempDir>>,
}

impl Repository {
    pub fn resolve(&self, artifact: &Artifact) -> Result<PathBuf> {
        let Artifact { group, name, version } = artifact;
        let file = format!("{name}-{version}.jar");
        let in_repository = format!(".m2/repository/{}/{name}/{version}/{file}", group.replace('.', "/"));
        if let Some(jar) = env::home_dir().map(|home| home.join(in_repository)).filter(|jar| jar.is_file()) {
            return Ok(jar);
        }
        let folder = temporary_folder()?;
        let properties = [format!("artifact={artifact}"), format!("outputDirectory={}", folder.path().display())];
        run_goal("copy", folder.path(), &properties).map_err(|why| {
            Error::Input(format!("the tests need {artifact}: add its jar to `--classpath`. To fetch it, {why}"))
        })?;
        let jar = folder.path().join(file);
        self.downloads.lock().expect("no holder panics").push(folder);
        Ok(jar)
    }
}

/// The dependencies of the Maven project in `root`, in every scope.
pub fn dependencies(root: &Path) -> Result<Vec<PathBuf>> {
    let folder = temporary_folder()?;
    let file = folder.path().join("classpath");
    let properties = [format!("mdep.outputFile={}", file.display()), "outputEncoding=UTF-8".to_owned()];
    run_goal("build-classpath", root, &properties).map_err(|why| {
        Error::Input(format!("name the project's libraries with `--classpath`. To list those of pom.xml, {why}"))
    })?;
    let classpath = fs::read_to_string(&file).cannot("read", &file)?;
    Ok(env::split_paths(&classpath).filter(|entry| entry.exists()).collect())
}

fn temporary_folder() -> Result<TempDir> {
    tempfile::tempdir().cannot("write to", &env::temp_dir())
}

fn run_goal(goal: &str, folder: &Path, properties: &[String]) -> Result<(), String> {
    let output = Command::new(MAVEN)
        .args(["--batch-mode", "--quiet", "--non-recursive", &format!("{DEPENDENCY_PLUGIN}:{goal}")])
        .args(properties.iter().map(|property| format!("-D{property}")))
        .current_dir(folder)
        .output()
        .map_err(|cause| format!("gin needs Maven, and `mvn` did not start ({cause})."))?;
    if output.status.success() {
        return Ok(());
    }
    let log = [output.stdout, output.stderr].concat();
    Err(format!("gin ran Maven, which failed:\n{}", String::from_utf8_lossy(&log).lines().take(5).join("\n")))
}
