//! Builds the command lines of workers and of other Java programs.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::{env, fs};

use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use tempfile::{NamedTempFile, TempDir, TempPath};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::{can_confine, set_environment};
use crate::{Cancel, IoContext, Result};

const TOOL_OPTIONS: &str = "JAVA_TOOL_OPTIONS";
const WORKER_JAR: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/worker.jar"));
/// The classes and packages that the JDK's own code must be able to see.
const BOOT_CLASSES: &[&str] = &[
    "dev/ginrs/worker/runtime/Effects.class",
    "dev/ginrs/worker/runtime/Guests.class",
    "dev/ginrs/worker/runtime/Loaders.class",
    "dev/ginrs/worker/runtime/Servers.class",
    "dev/ginrs/worker/runtime/Writes.class",
    "dev/ginrs/worker/runtime/ByName.class",
    "dev/ginrs/worker/profile/taps/",
];
/// A JVM does not start if it cannot write the file that one of these names.
const LOGGING_FLAGS: [&str; 3] = ["-Xlog:", "-Xloggc:", "-XX:StartFlightRecording"];
const ESCAPED_IN_URLS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b':');

/// The embedded worker, written out for JVMs to load.
#[derive(Clone, Debug)]
pub struct WorkerFiles {
    folder: PathBuf,
    _elsewhere: Option<Arc<TempDir>>,
}

impl WorkerFiles {
    /// A JVM ends an agent's path at the first `=`, and may misread letters beyond ASCII in it. A temporary folder then
    /// takes the place of `folder`.
    pub fn unpack(folder: &Path) -> Result<WorkerFiles> {
        let is_misread = folder.to_str().is_none_or(|path| path.contains('=') || !path.is_ascii());
        let elsewhere = is_misread.then(|| TempDir::with_prefix("gin-worker-")).transpose();
        let elsewhere = elsewhere.cannot("write to", &env::temp_dir())?.map(Arc::new);
        let folder = elsewhere.as_deref().map_or(folder, TempDir::path);
        let files = WorkerFiles { folder: folder.to_owned(), _elsewhere: elsewhere.clone() };
        let unpack = || -> io::Result<()> {
            let mut jar = ZipArchive::new(Cursor::new(WORKER_JAR))?;
            for index in 0..jar.len() {
                let mut entry = jar.by_index(index)?;
                let Some(name) = entry.enclosed_name().filter(|_| entry.is_file()) else { continue };
                if BOOT_CLASSES.iter().any(|start| name.starts_with(start)) {
                    let file = files.boot_folder().join(name);
                    fs::create_dir_all(file.parent().expect("it is in a package"))?;
                    io::copy(&mut entry, &mut fs::File::create(file)?)?;
                }
            }
            fs::write(files.jar(), WORKER_JAR)
        };
        unpack().cannot("write to", folder)?;
        Ok(files)
    }

    pub fn jar(&self) -> PathBuf {
        self.folder.join("worker.jar")
    }

    /// Flags under which identity hashes, stack traces, shuffles, and the order of reflection and of class loading
    /// are the same in every run.
    pub fn steady_flags(&self) -> Vec<String> {
        let unlocks = ["-XX:+UnlockExperimentalVMOptions", "-XX:+UnlockDiagnosticVMOptions"];
        // The verifier loads classes in the JVM's own order of methods.
        let flags = ["-XX:hashCode=2", "-XX:-OmitStackTraceInFastThrow", "-XX:-BytecodeVerificationRemote"];
        unlocks.into_iter().chain(flags).map(String::from).chain(self.agent_flags("=order")).collect()
    }

    /// Confines the JVMs of a build to a folder, on top of the options that its `environment` gives them.
    pub fn confine(&self, command: &mut Command, environment: &BTreeMap<String, String>, what: Confined, to: &Path) {
        let given = environment.get(TOOL_OPTIONS).cloned().or_else(|| env::var(TOOL_OPTIONS).ok());
        let scope = match what {
            Confined::Tests => "build",
            Confined::Writes => "writes",
        };
        let temporary = format!("-Djava.io.tmpdir={}", to.join("tmp").display());
        let flags = [&self.agent_flags(&format!("={scope}:{}", to.display()))[..], &[temporary]].concat();
        command.env(TOOL_OPTIONS, given.into_iter().chain([tool_options(&flags)]).join(" "));
    }

    fn agent_flags(&self, options: &str) -> [String; 2] {
        let (boot, jar) = (self.boot_folder(), self.jar());
        [format!("-Xbootclasspath/a:{}", boot.display()), format!("-javaagent:{}{options}", jar.display())]
    }

    fn boot_folder(&self) -> PathBuf {
        self.folder.join("boot")
    }
}

/// What is confined in a build.
pub enum Confined {
    /// They are held to what a worker's tests may do.
    Tests,
    /// No JVM writes outside, not even the build's own.
    Writes,
}

/// How to start a worker.
#[derive(Clone, Debug)]
pub struct Launch {
    pub worker: WorkerFiles,
    pub java: PathBuf,
    pub arguments: Vec<String>,
    /// Attaches the agent, which stops exits, sockets, processes and writes outside the worker's folder.
    pub agent: bool,
    /// Has the kernel refuse those writes too, for as long as the JVM lives.
    pub confined: bool,
    pub classpath: Vec<PathBuf>,
    /// The worker's own folder, which holds its copy of the project and its temporary files.
    pub folder: PathBuf,
    pub working_directory: PathBuf,
    /// Empty to inherit the engine's.
    pub environment: BTreeMap<String, String>,
    pub cancel: Cancel,
}

impl Launch {
    /// The JVM with its flags, for a program that is no worker. If it is confined, the agent stops writes alone.
    pub fn for_tool(&self) -> Command {
        let mut command = self.java();
        if self.confined {
            command.args(self.worker.agent_flags(&format!("=writes:{}", self.folder.display())));
        }
        command
    }

    /// The class path travels in a jar's manifest, where no limit on a command's length applies.
    pub(super) fn command(&self) -> Result<(Command, TempPath)> {
        let classpath = self.write_classpath_jar().cannot("write to", &self.worker.folder)?;
        let mut command = self.java();
        if self.agent {
            let options = if can_confine() { "=landlock" } else { "" };
            command.args(self.worker.agent_flags(options));
        }
        command.arg("-cp").arg(&classpath).arg("dev.ginrs.worker.Main");
        Ok((command, classpath))
    }

    pub(super) fn confined_to(&self) -> Option<&Path> {
        self.confined.then_some(&self.folder)
    }

    fn java(&self) -> Command {
        let is_refused = |flag: &&String| self.confined && LOGGING_FLAGS.iter().any(|start| flag.starts_with(start));
        let mut command = Command::new(&self.java);
        command.args(self.arguments.iter().filter(|flag| !is_refused(flag))).arg("-XX:-UsePerfData");
        set_environment(command.current_dir(&self.working_directory), &self.environment);
        command
    }

    fn write_classpath_jar(&self) -> io::Result<TempPath> {
        let jar = self.worker.jar();
        let header = format!("Class-Path: {}", self.classpath.iter().chain([&jar]).map(|path| url(path)).join(" "));
        let lines: Vec<&[u8]> = header.as_bytes().chunks(70).collect();
        let mut archive = ZipWriter::new(NamedTempFile::with_suffix_in(".jar", &self.worker.folder)?);
        archive.start_file("META-INF/MANIFEST.MF", SimpleFileOptions::default())?;
        archive.write_all(&[b"Manifest-Version: 1.0\n", &lines.join(&b"\n "[..])[..], b"\n"].concat())?;
        Ok(archive.finish()?.into_temp_path())
    }
}

/// The value of `JAVA_TOOL_OPTIONS` that holds some flags. It knows both kinds of quotes, and no escapes.
pub fn tool_options(flags: &[String]) -> String {
    flags.iter().map(|flag| format!("'{}'", flag.replace('\'', r#"'"'"'"#))).join(" ")
}

fn url(path: &Path) -> String {
    let slashed = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let encoded = percent_encode(slashed.trim_start_matches('/').as_bytes(), ESCAPED_IN_URLS);
    format!("file:/{encoded}{}", if path.is_dir() { "/" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printed_under_steady_options(members: &str, main: &str, flags: &[&str]) -> String {
        let folder = tempfile::tempdir().unwrap();
        let source =
            format!("import java.util.*; class Main {{ {members} public static void main(String[] a) {{ {main} }} }}");
        fs::write(folder.path().join("Main.java"), source).unwrap();
        let mut java = Command::new("java");
        let steady = WorkerFiles::unpack(folder.path()).unwrap().steady_flags();
        java.env(TOOL_OPTIONS, tool_options(&steady));
        let printed = java.args(flags).arg("Main.java").current_dir(&folder).output().unwrap().stdout;
        String::from_utf8_lossy(&printed).into_owned()
    }

    #[test]
    fn reflection_loads_classes_by_name() {
        let member = |name| format!("interface Kind{name} {{}} void take(Kind{name} it) {{}}");
        let members = "DAFCHBGE".chars().map(member).join("");
        let printed = printed_under_steady_options(&members, "Main.class.getDeclaredMethods();", &["-verbose:class"]);
        assert_eq!(printed.split("Main$Kind").skip(1).map(|rest| &rest[..1]).join(""), "ABCDEFGH");
    }

    #[test]
    fn shuffles_are_seeded() {
        let main = "Integer[] one = {1, 2, 3, 4, 5, 6, 7, 8, 9}, other = one.clone();
            Collections.shuffle(Arrays.asList(one));
            Collections.shuffle(Arrays.asList(other), new Random(0));
            System.out.print(Arrays.equals(one, other));";
        assert_eq!(printed_under_steady_options("", main, &[]), "true");
    }
}
