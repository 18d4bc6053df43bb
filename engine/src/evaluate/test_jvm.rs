//! JVMs set up as the build sets up those of its tests, each in a copy of the project.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use serde::Serialize;
use walkdir::{DirEntry, WalkDir};

use super::{Workspace, mirror};
use crate::jvm::{Jvm, Launch, Request};
use crate::{IoContext, Result};

/// Gradle's default for tests. It bounds what a variant that fills the heap can cost.
const DEFAULT_HEAP: &str = "-Xmx512m";
const START_TIMEOUT: Duration = Duration::from_secs(60);

/// What a JVM's own flags are chosen for. The project's flags come after them, and win.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tuning {
    /// Many short runs of classes that are loaded once: no time goes to verifying or optimising them.
    Brief,
    /// Long runs beside other workers, with the whole JIT.
    Search,
    /// The JVM's defaults, for what is reported.
    Plain,
    /// Like `Search`, with the heap that the build gives: the original is trusted with it.
    Original,
    /// Like `Plain`, with the heap that the build gives.
    Build,
    /// Like `Original`, and what code allocates does not hang on how far the JIT has got.
    Profile,
    /// Like `Profile`, with a worker's heap.
    SmallProfile,
}

impl Tuning {
    pub fn is_for_profile(self) -> bool {
        matches!(self, Tuning::Profile | Tuning::SmallProfile)
    }
}

impl Workspace {
    /// Restores the copy of the project that belongs to `slot`. One JVM at a time may use a slot; the evaluator's are
    /// the numbers below `workers`.
    pub fn launch(&self, module: usize, slot: usize, tuning: Tuning) -> Result<Launch> {
        let folder = self.restore(slot)?;
        let description = &self.project.modules[module];
        let run = &description.test_run;
        let sets = |flag: fn(&str) -> bool| run.jvm_arguments.iter().any(|argument| flag(argument));

        let mut arguments = vec![
            format!("-Djava.io.tmpdir={}", folder.join("tmp").display()),
            // Mocking libraries would otherwise start a process to attach their agent.
            "-Djdk.attach.allowAttachSelf=true".to_owned(),
            // Keeps a failure's message the same in a warm JVM as in a new one.
            "-XX:-OmitStackTraceInFastThrow".to_owned(),
        ];
        let has_builds_heap = matches!(tuning, Tuning::Original | Tuning::Build | Tuning::Profile);
        if !has_builds_heap && !sets(|flag| flag.starts_with("-Xms") || flag.contains("RAMPercentage")) {
            arguments.push(DEFAULT_HEAP.into());
        }
        let has_builds_collector = matches!(tuning, Tuning::Plain | Tuning::Build);
        if !has_builds_collector && !sets(|flag| flag.starts_with("-XX:+Use") && flag.ends_with("GC")) {
            arguments.push("-XX:+UseSerialGC".into());
            // An array must fit in one generation, while the build's collector may give it the whole heap.
            arguments.extend(has_builds_heap.then(|| "-XX:NewRatio=9".into()));
        }
        if tuning == Tuning::Brief {
            let flags =
                ["-XX:TieredStopAtLevel=1", "-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"];
            arguments.extend(flags.map(String::from));
        }
        if tuning.is_for_profile() {
            let flags = ["-XX:-DoEscapeAnalysis", "-XX:-OptimizeStringConcat", "-XX:-EliminateAutoBox"];
            // Counters make methods and their frames larger.
            arguments.extend(flags.into_iter().chain(["-XX:-DontCompileHugeMethods", "-Xss4m"]).map(String::from));
        }
        arguments.extend(run.jvm_arguments.iter().map(|argument| self.snapshot.redirect(argument, &folder)));

        let outputs = self.snapshot.test_outputs(module).iter().chain(self.snapshot.main_outputs(module));
        let mut classpath: Vec<PathBuf> = outputs.map(|place| folder.join(place)).collect();
        classpath.extend(description.test.classpath.iter().map(|entry| self.snapshot.locate(entry, &folder)));
        classpath.extend(self.frameworks[module].iter().flat_map(|framework| framework.supplied.clone()));
        Ok(Launch {
            worker: self.worker.clone(),
            java: description.java.clone(),
            arguments,
            agent: true,
            confined: true,
            classpath,
            working_directory: self.snapshot.locate(&run.working_directory, &folder),
            environment: self.redirect_all(&run.environment, &folder),
            folder,
            cancel: self.cancel.clone(),
        })
    }

    /// Starts a JVM, ready to load the module's classes and run its tests.
    pub fn start(&self, launch: &Launch, module: usize) -> Result<Jvm> {
        let description = &self.project.modules[module];
        let classpath = &description.test.classpath;
        let other_mains = classpath.iter().filter_map(|entry| self.snapshot.main_output_at(entry));
        let mains = self.snapshot.main_outputs(module).iter().chain(other_mains);
        let other_tests = classpath.iter().filter_map(|entry| self.snapshot.test_output_at(entry));
        let tests = self.snapshot.test_outputs(module).iter().chain(other_tests);

        let mut properties = self.redirect_all(&description.test_run.properties, &launch.folder);
        if let Ok(joined) = env::join_paths(&launch.classpath) {
            properties.insert("java.class.path".into(), joined.to_string_lossy().into_owned());
        }
        let session = Session {
            main_folders: mains.map(|place| launch.folder.join(place)).collect(),
            test_folders: tests.map(|place| launch.folder.join(place)).collect(),
            own_folder: &launch.folder,
            properties,
        };
        let mut jvm = Jvm::start(launch)?;
        jvm.call(&session, START_TIMEOUT)?.reply()?;
        if let Some(set_up) = self.framework_set_up(module, &launch.folder)? {
            jvm.call(&set_up, START_TIMEOUT)?.reply()?;
        }
        Ok(jvm)
    }

    /// Whether a module's tests can see another's main classes.
    pub fn sees(&self, module: usize, other: usize) -> bool {
        let classpath = &self.project.modules[module].test.classpath;
        module == other || classpath.iter().any(|entry| self.snapshot.module_of(entry) == Some(other))
    }

    /// The project's root in a slot's folder, made fit for a program that writes sources: links among them that
    /// leave the folder are replaced by copies.
    pub fn editable_root(&self, folder: &Path) -> Result<PathBuf> {
        let root = self.snapshot.locate(&self.project.root, folder);
        let inside = fs::canonicalize(folder).cannot("find", folder)?;
        let sources = self.project.modules.iter().flat_map(|module| module.main.roots.iter().chain(&module.test.roots));
        let sources: Vec<PathBuf> = sources.filter_map(|path| Some(folder.join(self.snapshot.place(path)?))).collect();
        let holds_sources = |path: &Path| sources.iter().any(|it| it.starts_with(path) || path.starts_with(it));
        let entries = WalkDir::new(&root).into_iter().filter_entry(|entry| holds_sources(entry.path())).flatten();
        for link in entries.filter(|entry| entry.path_is_symlink()).map(DirEntry::into_path).collect::<Vec<_>>() {
            let Some(real) = fs::canonicalize(&link).ok().filter(|real| !real.starts_with(&inside)) else { continue };
            fs::remove_file(&link).cannot("remove", &link)?;
            if real.is_dir() {
                mirror::copy(&real, &link, |path| inside.starts_with(path))?;
            } else {
                fs::copy(&real, &link).cannot("write", &link)?;
            }
        }
        Ok(root)
    }

    /// Undoes whatever was written in a slot's folder.
    pub(super) fn restore(&self, slot: usize) -> Result<PathBuf> {
        let folder = self.scratch.join(format!("slot-{slot}"));
        mirror::restore(&self.snapshot.folder, &folder)?;
        fs::create_dir_all(folder.join("tmp")).cannot("create", &folder)?;
        Ok(folder)
    }

    fn redirect_all(&self, values: &BTreeMap<String, String>, folder: &Path) -> BTreeMap<String, String> {
        values.iter().map(|(name, value)| (name.clone(), self.snapshot.redirect(value, folder))).collect()
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Session<'a> {
    main_folders: Vec<PathBuf>,
    test_folders: Vec<PathBuf>,
    own_folder: &'a Path,
    properties: BTreeMap<String, String>,
}

impl Request for Session<'_> {
    const OPERATION: &'static str = "Session";
    type Reply = ();
}
