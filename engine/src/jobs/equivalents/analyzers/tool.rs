//! PMD, SpotBugs and Checkstyle, in JVMs of their own.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{env, fmt, fs};

use itertools::Itertools;
use strum::{Display, EnumString};

use super::{Attempt, Batch, checkstyle, java, rules, sarif};
use crate::evaluate::{self, Workspace};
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
    /// Each module may name its own version and rules.
    installations: HashMap<usize, Installation>,
}

struct Installation {
    version: String,
    jars: Vec<PathBuf>,
    settings: AnalyzerSettings,
    release: u32,
}

impl fmt::Display for Tool {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.name, self.installations.values().map(|it| &it.version).sorted().dedup().join(" and "))
    }
}

impl Tool {
    /// Fetches the tool that `pmd` or `pmd:7.9.0` names. `None` if the text names none.
    pub fn named(run: &Run, workspace: &Workspace, text: &str) -> Result<Option<Tool>> {
        let (name, given) = text.split_once(':').map_or((text, None), |(name, version)| (name, Some(version)));
        let Ok(name) = name.parse::<Name>() else { return Ok(None) };
        let mut fetched = HashMap::new();
        let mut installations = HashMap::new();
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
            installations
                .insert(index, Installation { version, jars: fetched[&key].clone(), settings, release: facts.release });
        }
        Ok(Some(Tool { name, workers: run.options.workers.get(), installations }))
    }

    /// SpotBugs knows a class by its name, which all forms of a file share, so it takes them one by one in a single
    /// JVM.
    pub fn takes_one_at_a_time(&self) -> bool {
        self.name == Name::SpotBugs
    }

    pub fn run(&self, batch: &Batch) -> Result<Attempt> {
        let (installation, workspace) = (&self.installations[&batch.module()], batch.workspace);
        let module = &workspace.project.modules[batch.module()];
        let report = |number: usize| batch.path(&format!("report-{number}"));
        let (sources, classpath) = (batch.path("sources"), batch.classpath());
        let AnalyzerSettings { rules, exclusions, properties, .. } = &installation.settings;
        let runs = match self.name {
            Name::Pmd => {
                let is_old = installation.version.starts_with("6.");
                let start = match is_old {
                    true => "net.sourceforge.pmd.PMD -no-cache -auxclasspath",
                    false => "net.sourceforge.pmd.cli.PmdCli check --no-cache --no-progress --aux-classpath",
                };
                let mut line = words(start, [&classpath.display()]);
                line.extend(words(
                    "-f sarif -t",
                    [&self.workers, &"-e", &module.main.encoding.as_deref().unwrap_or("UTF-8")],
                ));
                if !is_old && installation.release <= LAST_RELEASE_NAMED_TO_PMD {
                    line.extend(words("--use-version", [&format!("java-{}", installation.release)]));
                }
                let rules = rules.iter().map(|rules| bundled_or_file(rules)).join(",");
                line.extend(words("-R", [&rules, &"-r", &report(0).display(), &"-d", &sources.display()]));
                vec![line]
            }
            Name::SpotBugs => {
                let lines = (0..batch.programs.len()).map(|number| {
                    // At the lowest threshold, a warning does not seem to vanish when only its confidence falls.
                    let start = "edu.umd.cs.findbugs.FindBugs2 -low -noClassOk -sarif -output";
                    let mut line = words(start, [&report(number).display(), &"-auxclasspath", &classpath.display()]);
                    line.extend(rules.iter().flat_map(|file| words("-include", [file])));
                    line.extend(exclusions.iter().flat_map(|file| words("-exclude", [file])));
                    line.push(batch.classes(number).display().to_string());
                    line
                });
                lines.collect()
            }
            Name::Checkstyle => {
                let start = "com.puppycrawl.tools.checkstyle.Main -f xml -o";
                vec![words(start, [&report(0).display(), &"-c", &rules[0], &sources.display()])]
            }
        };
        let listed = batch.path("runs.json");
        fs::write(&listed, serde_json::json!(runs).to_string()).cannot("write", &listed)?;

        let mut command = java(module);
        command.args(["-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xss16m", "-Duser.language=en"]);
        // Checkstyle's rules may refer to these properties. The build's own come last, and so win.
        let beside_rules = rules.first().and_then(|rules| Path::new(rules).parent()).unwrap_or(Path::new(""));
        command.arg(format!("-Dconfig_loc={}", beside_rules.display()));
        command.arg(format!("-Dbasedir={}", workspace.project.root.display()));
        command.arg(format!("-Dcheckstyle.cache.file={}", batch.path("cache").display()));
        command.args(properties.iter().map(|(name, value)| format!("-D{name}={value}")));
        let jars = env::join_paths(installation.jars.iter().chain([&workspace.worker_jar()]));
        command.env("CLASSPATH", jars.map_err(|cause| Error::Input(format!("cannot start {self}: {cause}.")))?);
        command.arg("dev.ginrs.worker.analyzers.Mains").arg(listed);
        // Rules name other files by relative paths, and may name a cache to write.
        command.current_dir(workspace.snapshot_of(&workspace.project.root));
        batch.run(command, || match self.name {
            Name::Pmd => sarif::read(&report(0), batch.programs),
            Name::SpotBugs => batch
                .programs
                .chunks(1)
                .enumerate()
                .map(|(at, alone)| sarif::read(&report(at), alone))
                .flatten_ok()
                .collect(),
            Name::Checkstyle => checkstyle::read(&report(0), batch.programs),
        })
    }
}

/// Maven writes the rules in PMD's jar with a leading slash.
fn bundled_or_file(rules: &str) -> &str {
    if Path::new(rules).exists() { rules } else { rules.trim_start_matches('/') }
}

/// Arguments for an analyzer: the words of `fixed`, and then values that may hold spaces.
fn words<const N: usize>(fixed: &str, values: [&dyn fmt::Display; N]) -> Vec<String> {
    fixed.split(' ').map(String::from).chain(values.map(ToString::to_string)).collect()
}
