//! A Maven build as the plugin describes it, and jars from Maven's repositories.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::{env, fs};

use super::build_tool::{excerpt, failure_of, read_answer};
use super::files::{installed, temporary_folder};
use crate::jvm::MAVEN;
use crate::project::{Build, Project};
use crate::{Artifact, Error, Host, IoContext, Result, VERSION};
use itertools::Itertools;
use tempfile::TempDir;

const DEPENDENCY_PLUGIN: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1";

#[derive(Default)]
pub struct Repository {
    /// Jars are copied to these folders for the length of the run, since settings may put Maven's own repository
    /// anywhere.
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
        let remedy = format!("the tests need {artifact}: add its jar to `--classpath`. To fetch it,");
        run_goal("copy", folder.path(), properties, &remedy)?;
        let jar = folder.path().join(file);
        self.downloads.lock().expect("no holder panics").push(folder);
        Ok(jar)
    }
}

/// Only the plugin can keep Maven from the repositories that a tool's own POMs name.
pub fn resolve_tool(artifacts: &[Artifact], home: Option<&Path>, host: &dyn Host) -> Result<Vec<PathBuf>> {
    let folder = temporary_folder()?;
    let (pom, answer) = (folder.path().join("pom.xml"), folder.path().join("classpath"));
    fs::write(&pom, temporary_project("<packaging>pom</packaging>")).cannot("write", &pom)?;
    let names = artifacts.iter().join(",");
    let arguments = [format!("-Dginrs.tool={names}"), format!("-Dginrs.classpath={}", answer.display())];
    match ask_plugin(folder.path(), home, &arguments, host)? {
        Some(Ok(())) => Ok(fs::read_to_string(&answer).cannot("read", &answer)?.lines().map(PathBuf::from).collect()),
        Some(Err(log)) => Err(Error::Input(format!("cannot fetch {names}. Check the name and the version:\n{log}"))),
        None => resolve_with_dependencies(artifacts),
    }
}

fn temporary_project(elements: &str) -> String {
    format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>dev.ginrs</groupId><artifactId>tool</artifactId>\
         <version>1</version>{elements}</project>"
    )
}

/// Has Maven resolve the artifacts, as the only dependencies of a temporary project.
pub fn resolve_with_dependencies(artifacts: &[Artifact]) -> Result<Vec<PathBuf>> {
    let mut dependencies = artifacts.iter().map(|Artifact { group, name, version }| {
        format!("<dependency><groupId>{group}</groupId><artifactId>{name}</artifactId><version>{version}</version></dependency>")
    });
    let folder = temporary_folder()?;
    let pom = folder.path().join("pom.xml");
    let project = temporary_project(&format!("<dependencies>{}</dependencies>", dependencies.join("")));
    fs::write(&pom, project).cannot("write", &pom)?;
    let names = artifacts.iter().join(", ");
    classpath(folder.path(), &format!("cannot fetch {names}. Check the name and the version:"))
}

/// Builds the project and its modules. If Maven cannot find the plugin, this warns and gives `None`.
pub fn describe(root: &Path, home: Option<&Path>, arguments: &[String], host: &dyn Host) -> Result<Option<Project>> {
    host.info("Asking Maven to build and describe the project.");
    let folder = temporary_folder()?;
    let answer = folder.path().join("description.json");
    let arguments = [arguments, &[format!("-Dginrs.description={}", answer.display())]].concat();
    let unusable =
        |log| Error::Input(format!("the project does not compile, or Maven cannot read it. Fix the build:\n{log}"));
    let asked = ask_plugin(root, home, &arguments, host)?;
    asked.map(|asked| asked.map_err(unusable).and_then(|()| read_answer(&answer))).transpose()
}

/// A build that fails gives the start of its log. If Maven cannot find the plugin, this warns and gives `None`.
fn ask_plugin(
    root: &Path,
    home: Option<&Path>,
    arguments: &[String],
    host: &dyn Host,
) -> Result<Option<Result<(), String>>> {
    let plugin = format!("dev.ginrs:gin-maven-plugin:{VERSION}");
    // A release's plugin is in no local repository, so the second try uses the settings that lead to the release's own.
    for settings in [None, installed("settings.xml")].into_iter().dedup() {
        let mut command = Command::new(program(home));
        command.args(["--batch-mode", "--quiet", &format!("{plugin}:profile")]).args(arguments);
        if let Some(settings) = &settings {
            command.arg("--global-settings").arg(settings).env("GIN_HOME", settings.with_file_name(""));
        }
        command.current_dir(root);
        let Some(log) = failure_of(command, "Maven")? else { return Ok(Some(Ok(()))) };
        if !log.contains(&format!("Plugin {plugin} or one of its dependencies could not be resolved")) {
            return Ok(Some(Err(excerpt(&log))));
        }
    }
    host.warn(&format!("Maven cannot find {plugin}. Install it, so that gin sees the build as it is."));
    Ok(None)
}

/// The command that runs the tests of a Maven project which the plugin has not described. It is needed unless flags
/// describe the project, since only the build then knows its settings.
pub fn build(root: &Path, home: Option<&Path>, arguments: &[String], is_needed: bool) -> Option<Build> {
    root.join("pom.xml").is_file().then(|| Build {
        program: program(home).display().to_string(),
        arguments: [&["--batch-mode", "--quiet", "test"].map(String::from), arguments].concat(),
        lenient: vec!["-Dmaven.test.failure.ignore".into()],
        needed_because: Vec::from_iter(is_needed.then(|| "gin has not read the settings in pom.xml".into())),
        ..Build::default()
    })
}

/// The dependencies of the Maven project in `root`, in every scope.
pub fn dependencies(root: &Path) -> Result<Vec<PathBuf>> {
    let mut entries = classpath(root, "name the project's libraries with `--classpath`. To list those of pom.xml,")?;
    entries.retain(|entry| entry.exists());
    Ok(entries)
}

fn program(home: Option<&Path>) -> PathBuf {
    home.map_or(MAVEN.into(), |home| home.join("bin").join(MAVEN))
}

fn classpath(root: &Path, remedy: &str) -> Result<Vec<PathBuf>> {
    let folder = temporary_folder()?;
    let file = folder.path().join("classpath");
    run_goal(
        "build-classpath",
        root,
        [format!("mdep.outputFile={}", file.display()), "outputEncoding=UTF-8".into()],
        remedy,
    )?;
    Ok(env::split_paths(&fs::read_to_string(&file).cannot("read", &file)?).collect())
}

/// Runs a goal of the dependency plugin. The message of a failure opens with `remedy`.
fn run_goal(goal: &str, folder: &Path, properties: [String; 2], remedy: &str) -> Result<()> {
    let mut command = Command::new(MAVEN);
    command.args(["--batch-mode", "--quiet", "--non-recursive", &format!("{DEPENDENCY_PLUGIN}:{goal}")]);
    command.args(properties.map(|property| format!("-D{property}"))).current_dir(folder);
    let why = match failure_of(command, "Maven") {
        Ok(None) => return Ok(()),
        Ok(Some(log)) => format!("gin ran Maven, which failed:\n{}", log.lines().take(5).join("\n")),
        Err(error) => format!("gin needs Maven, and {error}"),
    };
    Err(Error::Input(format!("{remedy} {why}")))
}
