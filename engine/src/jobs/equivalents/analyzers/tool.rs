//! PMD, SpotBugs and Checkstyle, in JVMs of their own.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fmt, fs};

use itertools::Itertools;
use strum::{Display, EnumString};

use super::{Attempt, Batch, checkstyle, rules, sarif};
use crate::evaluate::{self, Workspace};
use crate::jvm::{run_tool, set_environment};
use crate::project::AnalyzerSettings;
use crate::run::Run;
use crate::source::SourceFile;
use crate::{Artifact, Error, IoContext, Result};

/// Every PMD 7 knows the releases up to this one. For a later one, its default is the latest that it knows.
const LAST_RELEASE_NAMED_TO_PMD: u32 = 21;

#[derive(Clone, Copy, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Name {
    Pmd,
    SpotBugs,
    Checkstyle,
}

impl Name {
    pub fn group(self) -> &'static str {
        match self {
            Name::Pmd => "net.sourceforge.pmd",
            Name::SpotBugs => "com.github.spotbugs",
            Name::Checkstyle => "com.puppycrawl.tools",
        }
    }

    fn default_version(self, jdk: u32) -> &'static str {
        match (self, jdk) {
            (Name::Pmd, _) => "7.17.0",
            (Name::SpotBugs, ..11) => "4.8.6",
            (Name::SpotBugs, _) => "4.9.8",
            (Name::Checkstyle, ..11) => "9.3",
            (Name::Checkstyle, _) => "10.26.1",
        }
    }

    fn artifacts(self, version: &str) -> &'static [&'static str] {
        match self {
            Name::Pmd if version.starts_with("6.") => &["pmd-java"],
            Name::Pmd => &["pmd-cli", "pmd-java"],
            Name::SpotBugs => &["spotbugs"],
            Name::Checkstyle => &["checkstyle"],
        }
    }
}

pub struct Tool {
    name: Name,
    workers: usize,
    /// By module.
    setups: HashMap<usize, Setup>,
}

struct Setup {
    version: String,
    jars: Vec<PathBuf>,
    settings: AnalyzerSettings,
    release: u32,
}

impl fmt::Display for Tool {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.name, self.setups.values().map(|it| &it.version).sorted().dedup().join(" and "))
    }
}

impl Tool {
    /// Fetches the tool that `pmd` or `pmd:7.9.0` names. `None` if the text names none.
    pub fn named(run: &Run, workspace: &Workspace, text: &str) -> Result<Option<Tool>> {
        let (name, given) = text.split_once(':').map_or((text, None), |(name, version)| (name, Some(version)));
        let Ok(name) = name.parse::<Name>() else { return Ok(None) };
        let mut fetched: HashMap<String, Vec<PathBuf>> = HashMap::new();
        let mut setups = HashMap::new();
        for (index, path) in workspace.source_paths().into_iter().unique_by(|(module, _)| *module) {
            let facts = evaluate::facts(workspace, index, &SourceFile::decode(path, b"", None)?)?;
            let settings = rules::settings(run, &workspace.project.modules[index], name)?;
            let version = given.or(settings.version.as_deref()).unwrap_or(name.default_version(facts.jdk)).to_owned();
            let own = name.artifacts(&version).iter().map(|it| format!("{}:{it}:{version}", name.group()));
            let others = settings.libraries.iter().filter(|it| !it.starts_with(name.group())).cloned();
            let artifacts: Vec<Artifact> = own.chain(others).map(|it| it.parse()).try_collect()?;
            let key = artifacts.iter().join(",");
            if !fetched.contains_key(&key) {
                let rules = if settings.rules.is_empty() { "all its rules".into() } else { settings.rules.join(", ") };
                run.host.info(&format!("Using {name} {version} with {rules}."));
                fetched.insert(key.clone(), run.host.resolve_with_dependencies(&artifacts)?);
            }
            setups.insert(index, Setup { version, jars: fetched[&key].clone(), settings, release: facts.release });
        }
        Ok(Some(Tool { name, workers: run.options.workers.get(), setups }))
    }

    /// SpotBugs knows a class by its name, which all forms of a file share. They still share one JVM.
    pub fn takes_one_at_a_time(&self) -> bool {
        self.name == Name::SpotBugs
    }

    pub fn run(&self, batch: &Batch) -> Result<Attempt> {
        let (setup, workspace) = (&self.setups[&batch.module()], batch.workspace);
        let module = &workspace.project.modules[batch.module()];
        let report = |number: usize| batch.path(format!("report-{number}"));
        let runs = match self.name {
            Name::Pmd => vec![self.pmd(setup, batch, &report(0))],
            Name::SpotBugs => (0..batch.programs.len()).map(|it| spotbugs(setup, batch, it, &report(it))).collect(),
            Name::Checkstyle => vec![checkstyle(setup, batch, &report(0))],
        };
        let listed = batch.path("runs.json");
        fs::write(&listed, serde_json::json!(runs).to_string()).cannot("write", &listed)?;

        let mut command = Command::new(module.compiler_java.as_ref().unwrap_or(&module.java));
        set_environment(&mut command, &module.test_run.environment);
        command.args([
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-XX:-UsePerfData",
            "-Xss16m",
            "-Duser.language=en",
        ]);
        command.args(properties(setup, workspace, batch).into_iter().map(|(name, value)| format!("-D{name}={value}")));
        let classpath = env::join_paths(setup.jars.iter().chain([&workspace.worker_jar()]));
        command.env("CLASSPATH", classpath.map_err(|cause| Error::Input(format!("cannot start {self}: {cause}.")))?);
        command.arg("dev.ginrs.worker.analyzers.Mains").arg(listed);
        // Rules name other files by relative paths, and may name a cache to write.
        command.current_dir(workspace.snapshot_of(&workspace.project.root));
        let ended = run_tool(command, batch.time_limit(), &workspace.cancel)?;

        let attempt = match self.name {
            Name::Pmd => sarif::read(&report(0), batch.programs),
            Name::SpotBugs => {
                let each = batch.programs.chunks(1).enumerate().map(|(it, alone)| sarif::read(&report(it), alone));
                each.flatten_ok().collect()
            }
            Name::Checkstyle => checkstyle::read(&report(0), batch.programs),
        };
        Ok(attempt.map_err(|why| ended.failure().unwrap_or(why)))
    }

    fn pmd(&self, setup: &Setup, batch: &Batch, report: &Path) -> Vec<String> {
        let is_old = setup.version.starts_with("6.");
        let mut line = match is_old {
            true => words("net.sourceforge.pmd.PMD -no-cache -auxclasspath"),
            false => words("net.sourceforge.pmd.cli.PmdCli check --no-cache --no-progress --aux-classpath"),
        };
        line.push(joined(batch.classpath()));
        let encoding = batch.workspace.project.modules[batch.module()].main.encoding.as_deref().unwrap_or("UTF-8");
        line.extend(words(&format!("-f sarif -t {} -e {encoding}", self.workers)));
        if !is_old && setup.release <= LAST_RELEASE_NAMED_TO_PMD {
            line.extend(words(&format!("--use-version java-{}", setup.release)));
        }
        let rules = setup.settings.rules.iter().map(|rules| bundled_or_file(rules)).join(",");
        line.extend(["-R".into(), rules, "-r".into(), shown(report), "-d".into(), shown(&batch.path("sources"))]);
        line
    }
}

/// At the lowest threshold, so that a warning does not seem to vanish when only its confidence falls.
fn spotbugs(setup: &Setup, batch: &Batch, number: usize, report: &Path) -> Vec<String> {
    let mut line = words("edu.umd.cs.findbugs.FindBugs2 -low -noClassOk -sarif -output");
    line.extend([shown(report), "-auxclasspath".into(), joined(batch.classpath())]);
    line.extend(setup.settings.rules.iter().flat_map(|file| ["-include".into(), file.clone()]));
    line.extend(setup.settings.exclusions.iter().flat_map(|file| ["-exclude".into(), file.clone()]));
    line.push(shown(&batch.classes(number)));
    line
}

fn checkstyle(setup: &Setup, batch: &Batch, report: &Path) -> Vec<String> {
    let mut line = words("com.puppycrawl.tools.checkstyle.Main -f xml -o");
    line.extend([shown(report), "-c".into(), setup.settings.rules[0].clone(), shown(&batch.path("sources"))]);
    line
}

/// What Checkstyle's rules may refer to. Later ones win.
fn properties(setup: &Setup, workspace: &Workspace, batch: &Batch) -> Vec<(String, String)> {
    let beside_rules = setup.settings.rules.first().and_then(|rules| Path::new(rules).parent()).map(shown);
    let usual = [
        ("config_loc", beside_rules.unwrap_or_default()),
        ("basedir", shown(&workspace.project.root)),
        ("checkstyle.cache.file", shown(&batch.path("cache"))),
    ];
    usual.map(|(name, value)| (name.to_owned(), value)).into_iter().chain(setup.settings.properties.clone()).collect()
}

/// Maven writes the rules in PMD's jar with a leading slash.
fn bundled_or_file(rules: &str) -> &str {
    if Path::new(rules).exists() { rules } else { rules.trim_start_matches('/') }
}

fn words(line: &str) -> Vec<String> {
    line.split(' ').map(str::to_owned).collect()
}

fn shown(path: &Path) -> String {
    path.display().to_string()
}

fn joined(classpath: Vec<PathBuf>) -> String {
    env::join_paths(classpath).unwrap_or_default().display().to_string()
}
