//! Fetches the engines, and keeps each warm in processes of its own.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{env, fs};

use itertools::{Itertools, chain};
use tempfile::TempDir;

use super::program::{Base, Case, Texts};
use crate::jvm::{Dialogue, set_environment, shell};
use crate::options::{Tool, names};
use crate::profile::named_files;
use crate::run::Run;
use crate::{Artifact, Error, IoContext, Progress, Result};

const START_LIMIT: Duration = Duration::from_secs(300);
const TIME_LIMIT: Duration = Duration::from_secs(60);
const JVM_FLAGS: [&str; 5] = ["-Xmx1g", "-Xss16m", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-XX:TieredStopAtLevel=1"];
const KNOWN: [(&str, &str); 2] = [("eclipse", "1.21.100"), ("openrewrite", "8.41.1")];
/// Eclipse's own bundles need these, and do not say so to Maven.
const SERVICES: [&str; 4] = [
    "org.apache.felix:org.apache.felix.scr:2.2.12",
    "org.osgi:org.osgi.service.component:1.5.1",
    "org.osgi:org.osgi.util.promise:1.3.0",
    "org.osgi:org.osgi.util.function:1.2.0",
];
const ECLIPSE: Adapter = ("EclipseEngine.java", include_str!("adapters/EclipseEngine.java"));
const OPENREWRITE: Adapter = ("OpenRewriteEngine.java", include_str!("adapters/OpenRewriteEngine.java"));

/// The name and the source of the program that drives an engine. It is compiled against the version that is asked for.
type Adapter = (&'static str, &'static str);

pub struct Engine {
    /// Such as `eclipse:1.21.100`, or `command`.
    pub name: String,
    /// The refactorings and the recipes that it has, and that the options let through.
    pub offers: Vec<String>,
    start: Start,
    idle: Mutex<Vec<Instance>>,
}

enum Start {
    Java { adapter: Adapter, jars: Vec<PathBuf>, arguments: Vec<String> },
    Command(String),
}

pub enum Reply {
    /// The files that it has changed.
    Done(Texts),
    Refused(String),
    Crashed(String),
}

struct Instance {
    dialogue: Dialogue,
    folder: TempDir,
    /// What its folder of sources holds.
    written: HashMap<String, Arc<str>>,
}

impl Engine {
    /// Those that the options name. With no word of any, all that gin knows.
    pub fn all(run: &Run, jdk: u32) -> Result<Vec<Engine>> {
        let options = &run.options;
        let is_wanted = |name: &str| match (&options.refactorings, &options.recipes) {
            _ if options.engine_command.is_some() => false,
            (Some(_), None) => name == "eclipse",
            (None, Some(_)) => name == "openrewrite",
            _ => true,
        };
        let defaults = KNOWN.iter().map(|it| it.0).filter(|name| is_wanted(name)).join(",");
        let named = Tool::list(options.engines.as_ref().unwrap_or(&defaults), &KNOWN, "engineCommand")?;
        let known = named.iter().map(|tool| Ok(Engine::new(tool.to_string(), fetch(run, tool, jdk)?)));
        let command =
            options.engine_command.clone().map(|line| Ok(Engine::new("command".into(), Start::Command(line))));
        known.chain(command).collect()
    }

    fn new(name: String, start: Start) -> Engine {
        Engine { name, offers: Vec::new(), start, idle: Mutex::default() }
    }

    /// Starts it, and asks what it can do.
    pub fn list(&self, run: &Run) -> Result<Vec<String>> {
        let (instance, offers) = self.start(run)?;
        self.idle.lock().expect("no holder panics").push(instance);
        Ok(offers)
    }

    pub fn command(&self) -> Option<&str> {
        if let Start::Command(line) = &self.start { Some(line) } else { None }
    }

    /// The next request goes to a new process.
    pub fn stop(&self) {
        self.idle.lock().expect("no holder panics").clear();
    }

    pub fn refactor(&self, run: &Run, base: &Base, Case { program, selection }: &Case) -> Result<Reply> {
        let warm = {
            let mut idle = self.idle.lock().expect("no holder panics");
            let knows = |it: &Instance| it.written.get(&program.file) == Some(program.text());
            idle.iter().map(knows).position_max().map(|position| idle.swap_remove(position))
        };
        let mut instance = warm.map_or_else(|| self.start(run).map(|it| it.0), Ok)?;
        instance.write(&base.texts_of(program)).cannot("write to", instance.folder.path())?;
        let [start, end] = [selection.range.start, selection.range.end]
            .map(|offset| program.text()[..offset].encode_utf16().count().to_string());
        let (name, release) = (&selection.refactoring, &base.release.to_string());
        let request =
            [name, &program.file, &start, &end, &selection.choice, release, &base.classpath].iter().join("\t");
        let results = instance.folder.path().join("results");
        let reply =
            match instance.dialogue.ask(&request, parse, run.options.timeout.unwrap_or(TIME_LIMIT), run.cancel)? {
                Err(how) => return Ok(Reply::Crashed(format!("It {how}"))),
                Ok(("done", _)) => Reply::Done(read_texts(&results)?),
                Ok(("refused", why)) => Reply::Refused(why),
                Ok((_, trace)) => Reply::Crashed(trace.replace('\t', "\n    at ")),
            };
        fs::remove_dir_all(&results).and_then(|()| fs::create_dir(&results)).cannot("write to", &results)?;
        self.idle.lock().expect("no holder panics").push(instance);
        Ok(reply)
    }

    fn start(&self, run: &Run) -> Result<(Instance, Vec<String>)> {
        let scratch = run.output.scratch();
        let folder = TempDir::with_prefix_in("engine-", scratch).cannot("write to", scratch)?;
        let [sources, results] = ["sources", "results"].map(|name| folder.path().join(name));
        [&sources, &results].into_iter().try_for_each(fs::create_dir).cannot("write to", folder.path())?;
        let module = run.project.modules.first().cloned().unwrap_or_default();
        let mut command = match &self.start {
            Start::Java { .. } => Command::new(module.compiler_java.unwrap_or(module.java)),
            Start::Command(line) => shell(line),
        };
        set_environment(&mut command, &module.test_run.environment);
        command.current_dir(&run.project.root).env("GIN_SOURCES", sources).env("GIN_RESULTS", results);
        if let Start::Java { adapter: (name, source), jars, arguments } = &self.start {
            fs::write(folder.path().join(name), source).cannot("write to", folder.path())?;
            let classpath = env::join_paths(jars).map_err(|cause| Error::Input(format!("{cause}.")))?;
            let homes = ["user.home", "java.io.tmpdir"].map(|it| format!("-D{it}={}", folder.path().display()));
            command
                .current_dir(&folder)
                .env("CLASSPATH", classpath)
                .args(JVM_FLAGS)
                .args(homes)
                .arg(name)
                .args(arguments);
        }
        let mut dialogue = Dialogue::start(command)?;
        match dialogue.ask("list", parse, START_LIMIT, run.cancel)? {
            Ok(("done", offers)) => {
                let offers = offers.split_whitespace().map(String::from).collect();
                Ok((Instance { dialogue, folder, written: HashMap::new() }, offers))
            }
            Ok((_, why)) => Err(Error::Input(format!("the engine {} cannot be used: {why}", self.name))),
            Err(how) => Err(Error::Input(format!(
                "the engine {} does not start. It may need a later JDK, or have another API than the versions that gin \
                 knows. Name another version, or see `engineCommand` in the manual. It {how}",
                self.name
            ))),
        }
    }
}

impl Instance {
    fn write(&mut self, texts: &HashMap<&String, &Arc<str>>) -> std::io::Result<()> {
        let sources = self.folder.path().join("sources");
        for (path, _) in self.written.extract_if(|path, _| !texts.contains_key(path)) {
            fs::remove_file(sources.join(path))?;
        }
        for (&path, &text) in texts {
            if self.written.insert(path.clone(), text.clone()).as_ref() != Some(text) {
                fs::create_dir_all(sources.join(path).with_file_name(""))?;
                fs::write(sources.join(path), text.as_bytes())?;
            }
        }
        Ok(())
    }
}

fn fetch(run: &Run, Tool { name, version }: &Tool, jdk: u32) -> Result<Start> {
    run.host.progress(&Progress { phase: "fetching", subject: Some((*name).into()), ..Progress::default() });
    let listed = |text: &str| names(text).map(String::from).collect_vec();
    let (adapter, artifacts, arguments) = if *name == "eclipse" {
        let own = format!("org.eclipse.jdt:org.eclipse.jdt.core.manipulation:{version}");
        (ECLIPSE, chain([own], SERVICES.map(String::from)).collect_vec(), Vec::new())
    } else {
        let parser = [21, 17].into_iter().find(|&it| it <= jdk).unwrap_or(11);
        let own = ["core".into(), "java".into(), format!("java-{parser}")];
        let own = own.map(|part| format!("org.openrewrite:rewrite-{part}:{version}"));
        let recipes = listed(run.options.recipes.as_deref().unwrap_or_default());
        (OPENREWRITE, chain(own, listed(&run.options.recipe_libraries)).collect(), recipes)
    };
    let artifacts: Vec<Artifact> = artifacts.iter().map(|it| it.parse()).try_collect()?;
    Ok(Start::Java { adapter, jars: run.host.resolve_with_dependencies(&artifacts)?, arguments })
}

fn parse(line: &str) -> Option<(&'static str, String)> {
    let (word, rest) = line.split_once(['\t', ' ']).unwrap_or((line, ""));
    ["done", "refused", "crashed"].into_iter().find(|it| *it == word).map(|word| (word, rest.to_owned()))
}

fn read_texts(folder: &Path) -> Result<Texts> {
    let read = |(name, path): (String, PathBuf)| {
        Ok((name, String::from_utf8_lossy(&fs::read(&path).cannot("read", &path)?).into()))
    };
    named_files(folder, &[]).filter(|(name, _)| name.ends_with(".java")).map(read).collect()
}
