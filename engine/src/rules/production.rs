//! Where production spends its time, from a Flight Recorder file.

use std::fs::File;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::evaluate::Workspace;
use crate::jvm::Request;
use crate::measure::{Hotspot, Problem, Samples};
use crate::session::Session;
use crate::units::counted;
use crate::{Error, IoContext, Result};

/// Fewer samples than this share are not worth a warning.
const NOTABLE_SHARE: f64 = 0.05;

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Production {
    pub samples: u64,
    /// Those charged to a method of the main sources.
    pub project_samples: u64,
    /// These lost their outer frames, and have none of the project among the rest.
    pub truncated_samples: u64,
    /// These are not among `samples`, since a thread in native code may only be waiting.
    pub native_samples: u64,
    /// The hottest first.
    pub hot_methods: Vec<Hotspot>,
}

impl Production {
    /// That of the option `recording`.
    pub fn of(Session { workspace, options, host, .. }: &Session) -> Result<Option<Production>> {
        let production = options.recording.as_deref().map(|path| Production::read(workspace, path)).transpose()?;
        Ok(production.inspect(|it| {
            let (samples, hot) = (it.samples, counted(it.hot_methods.len(), "hot method"));
            host.info(&format!("Recording: {} of {samples} samples are in the project, in {hot}.", it.project_samples));
            let is_notable = |count: u64| count as f64 > NOTABLE_SHARE * samples as f64;
            if is_notable(it.truncated_samples) {
                host.warn(&format!(
                    "{} samples were cut off before any frame of the project. Record with \
                     `-XX:FlightRecorderOptions=stackdepth=256`.",
                    it.truncated_samples
                ));
            }
            if is_notable(it.native_samples) {
                host.info(&format!("{} more samples are in native code, and are left out.", it.native_samples));
            }
        }))
    }

    pub fn read(workspace: &Workspace, path: &Path) -> Result<Production> {
        File::open(path).cannot("read", path)?;
        let folders = (0..workspace.project.modules.len()).map(|module| workspace.main_classes(module)).collect();
        let read = workspace.compiler(0).call(&ReadRecording { path, folders })?;
        let Samples { samples, truncated: truncated_samples, in_native_code: native_samples, .. } = read;
        let unusable = |why: &str| Err(Error::Input(format!("the recording {} {why}", path.display())));
        match &read.problem {
            Some(Problem::NoReader) => {
                return unusable("cannot be read by the tests' JDK. Use JDK 11 or later, or OpenJDK 8u272 or later.");
            }
            Some(Problem::Unreadable(cause)) => {
                return unusable(&format!(
                    "is not a whole JFR file ({cause}). Unpack it if it is compressed, or write one with \
                     `jcmd <pid> JFR.dump filename=app.jfr`."
                ));
            }
            None if samples == 0 => {
                return unusable("has no execution samples. Record under load, with `settings=profile`.");
            }
            None => {}
        }
        let (project_samples, mut hot_methods) = read.hotspots(workspace)?;
        if project_samples == 0 {
            return unusable(&format!(
                "has {samples} samples, but none in a method of the main sources. Check that it comes from this \
                 project, and that its classes were not renamed by shading or obfuscation."
            ));
        }
        hot_methods.retain(|hotspot| hotspot.is_hot);
        Ok(Production { samples, project_samples, truncated_samples, native_samples, hot_methods })
    }
}

#[derive(Serialize)]
struct ReadRecording<'a> {
    path: &'a Path,
    folders: Vec<PathBuf>,
}

impl Request for ReadRecording<'_> {
    const OPERATION: &'static str = "jfr.ReadRecording";
    type Reply = Samples;
}
