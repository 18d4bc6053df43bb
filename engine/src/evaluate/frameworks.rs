//! Which test framework a class path holds, and the parts of it that a build tool would supply.

use std::fs::File;
use std::io::read_to_string;
use std::path::{Path, PathBuf};

use zip::ZipArchive;

use super::Javac;
use crate::{Artifact, Error, Host, Result};

const PLATFORM_COMMONS: &str = "org/junit/platform/commons/util/Preconditions.class";
const PLATFORM_ENGINE: &str = "org/junit/platform/engine/TestEngine.class";
const LAUNCHER: &str = "org/junit/platform/launcher/Launcher.class";
const JUPITER_API: &str = "org/junit/jupiter/api/Test.class";
const JUPITER_ENGINE: &str = "org/junit/jupiter/engine/JupiterTestEngine.class";
const ANY_ENGINE: &str = "META-INF/services/org.junit.platform.engine.TestEngine";
const JUNIT_4: &str = "org/junit/runner/Request.class";
const PROCESSOR: &str = "META-INF/services/javax.annotation.processing.Processor";
const MARKERS: [&str; 8] =
    [PROCESSOR, PLATFORM_COMMONS, PLATFORM_ENGINE, LAUNCHER, JUPITER_API, JUPITER_ENGINE, ANY_ENGINE, JUNIT_4];

#[derive(Clone, Debug)]
pub enum Framework {
    JUnit4,
    /// With the jars to add, at the project's own version.
    Platform(Vec<PathBuf>),
}

impl Framework {
    pub fn on(classpath: &[PathBuf], host: &dyn Host) -> Result<Option<Framework>> {
        let found: Vec<(&str, &Path)> = classpath.iter().flat_map(|entry| markers_in(entry)).collect();
        let holder = |marker: &str| found.iter().find(|(found, _)| *found == marker).map(|&(_, entry)| entry);
        let Some(commons) = holder(PLATFORM_COMMONS).filter(|_| holder(JUPITER_API).or(holder(ANY_ENGINE)).is_some())
        else {
            return Ok(holder(JUNIT_4).map(|_| Framework::JUnit4));
        };
        let platform = holder(PLATFORM_ENGINE).unwrap_or(commons);
        let mut missing = Vec::new();
        for (marker, group, name, same_version_as) in [
            (LAUNCHER, "org.junit.platform", "junit-platform-launcher", Some(platform)),
            (PLATFORM_ENGINE, "org.junit.platform", "junit-platform-engine", Some(platform)),
            (JUPITER_ENGINE, "org.junit.jupiter", "junit-jupiter-engine", holder(JUPITER_API)),
        ] {
            if let (None, Some(jar)) = (holder(marker), same_version_as) {
                let version = version_of(jar).ok_or_else(|| {
                    Error::Input(format!("{} names no JUnit version. Add {name} to the class path.", jar.display()))
                })?;
                missing.push(host.resolve(&Artifact { group: group.into(), name: name.into(), version })?);
            }
        }
        Ok(Some(Framework::Platform(missing)))
    }
}

/// Whether javac could find an annotation processor.
pub fn may_process(javac: &Javac) -> bool {
    javac.arguments.iter().any(|argument| argument.trim_start_matches('-').starts_with("processor"))
        || javac.classpath.iter().flat_map(|entry| markers_in(entry)).any(|(marker, _)| marker == PROCESSOR)
}

fn markers_in(entry: &Path) -> Vec<(&'static str, &Path)> {
    let jar = open(entry);
    let holds = |marker: &&str| match &jar {
        Some(jar) => jar.index_for_name(marker).is_some(),
        None => entry.join(marker).is_file(),
    };
    MARKERS.into_iter().filter(holds).map(|marker| (marker, entry)).collect()
}

fn version_of(jar: &Path) -> Option<String> {
    let manifest = read_to_string(open(jar)?.by_name("META-INF/MANIFEST.MF").ok()?).ok()?;
    manifest.lines().find_map(|line| line.strip_prefix("Implementation-Version: ")).map(str::to_owned)
}

fn open(jar: &Path) -> Option<ZipArchive<std::io::BufReader<File>>> {
    ZipArchive::new(std::io::BufReader::new(File::open(jar).ok()?)).ok()
}
