use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::io::{self, Cursor, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use tempfile::{NamedTempFile, TempPath};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::set_environment;
use crate::{Cancel, IoContext, Result};

const WORKER_JAR: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/worker.jar"));
/// The classes and packages that the JDK's own code must be able to see.
const BOOT_CLASSES: &[&str] = &[
    "dev/ginrs/worker/runtime/Effects.class",
    "dev/ginrs/worker/runtime/Guests.class",
    "dev/ginrs/worker/runtime/Servers.class",
    "dev/ginrs/worker/runtime/ByName.class",
    "dev/ginrs/worker/profile/taps/",
];
const ESCAPED_IN_URLS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b':');

/// The embedded worker, written out for JVMs to load.
#[derive(Clone, Debug)]
pub struct WorkerFiles {
    folder: PathBuf,
}

impl WorkerFiles {
    pub fn unpack(folder: &Path) -> Result<WorkerFiles> {
        let files = WorkerFiles { folder: folder.to_owned() };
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

    /// A `JAVA_TOOL_OPTIONS` under which identity hashes, stack traces, shuffles, and the order of reflection and
    /// of class loading are the same in every run.
    pub fn steady_options(&self) -> String {
        let (boot, jar) = (self.boot_folder(), self.jar());
        let agent = format!(r#""-Xbootclasspath/a:{}" "-javaagent:{}=order""#, boot.display(), jar.display());
        // The verifier loads classes in the JVM's own order of methods.
        let flags = "-XX:hashCode=2 -XX:-OmitStackTraceInFastThrow -XX:-BytecodeVerificationRemote";
        format!("-XX:+UnlockExperimentalVMOptions -XX:+UnlockDiagnosticVMOptions {flags} {agent}")
    }

    /// A `JAVA_TOOL_OPTIONS` under which the tests of a real build are confined to a folder, as a worker's are.
    pub fn confining_options(&self, folder: &Path) -> String {
        let (boot, jar, folder) = (self.boot_folder(), self.jar(), folder.display());
        let agent = format!(r#""-Xbootclasspath/a:{}" "-javaagent:{}=build:{folder}""#, boot.display(), jar.display());
        format!(r#"{agent} "-Djava.io.tmpdir={folder}/tmp""#)
    }

    fn boot_folder(&self) -> PathBuf {
        self.folder.join("boot")
    }
}

/// How to start a worker.
#[derive(Clone, Debug)]
pub struct Launch {
    pub worker: WorkerFiles,
    pub java: PathBuf,
    pub arguments: Vec<String>,
    /// Attaches the agent, which stops exits, sockets, processes and writes outside the worker's folder.
    pub agent: bool,
    pub classpath: Vec<PathBuf>,
    /// The worker's own folder, which holds its copy of the project and its temporary files.
    pub folder: PathBuf,
    pub working_directory: PathBuf,
    /// Empty to inherit the engine's.
    pub environment: BTreeMap<String, String>,
    pub cancel: Cancel,
}

impl Launch {
    /// The class path travels in a jar's manifest, where no limit on a command's length applies.
    pub(super) fn command(&self) -> Result<(Command, TempPath)> {
        let classpath = self.write_classpath_jar().cannot("write to", &self.worker.folder)?;
        let mut command = Command::new(&self.java);
        command.args(&self.arguments).arg("-XX:-UsePerfData");
        if self.agent {
            command.arg(flag("-Xbootclasspath/a:", &self.worker.boot_folder()));
            command.arg(flag("-javaagent:", &self.worker.jar()));
        }
        command.arg("-cp").arg(&classpath).arg("dev.ginrs.worker.Main").current_dir(&self.working_directory);
        set_environment(&mut command, &self.environment);
        Ok((command, classpath))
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

fn flag(name: &str, path: &Path) -> OsString {
    let mut flag = OsString::from(name);
    flag.push(path);
    flag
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
        java.env("JAVA_TOOL_OPTIONS", WorkerFiles::unpack(folder.path()).unwrap().steady_options());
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
