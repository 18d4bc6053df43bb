use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use crate::project::Project;
use crate::{Error, Result};

/// What the engine needs from whoever runs it: a build plugin or the command. Any thread may call it.
pub trait Host: Sync {
    fn log(&self, level: Level, message: &str);

    /// Called often; the host decides how much of it to show.
    fn progress(&self, progress: &Progress);

    /// Finds or downloads one jar, without its dependencies.
    fn resolve(&self, artifact: &Artifact) -> Result<PathBuf>;

    /// The class path of a tool: its jars, and all that they need to run.
    fn resolve_with_dependencies(&self, artifacts: &[Artifact]) -> Result<Vec<PathBuf>> {
        let names: Vec<_> = artifacts.iter().map(Artifact::to_string).collect();
        Err(Error::Input(format!("this host cannot fetch {}. Give a command in its place.", names.join(", "))))
    }

    /// Builds another checkout of the project with this build's settings, and describes it. `root` is its counterpart
    /// of [`Project::root`], in a scratch folder that may be written to.
    fn describe(&self, root: &Path) -> Result<Project> {
        Err(Error::Input(format!("this host cannot build {}. Use `baseline` instead of `base`.", root.display())))
    }

    /// A line that a CI service reads, so nothing may stand before it.
    fn print(&self, line: &str) {
        self.info(line);
    }

    fn info(&self, message: &str) {
        self.log(Level::Info, message);
    }

    fn warn(&self, message: &str) {
        self.log(Level::Warn, message);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Debug,
    Info,
    Warn,
}

#[derive(Clone, Debug, Default)]
pub struct Progress {
    pub phase: &'static str,
    /// The method or test class being worked on.
    pub subject: Option<String>,
    /// How much of the phase is done, from 0 to 1.
    pub fraction: f64,
    pub variants_per_second: Option<f64>,
    pub time_left: Option<Duration>,
}

/// A jar's Maven coordinates.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Artifact {
    pub group: String,
    pub name: String,
    pub version: String,
}

impl fmt::Display for Artifact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.group, self.name, self.version)
    }
}

impl FromStr for Artifact {
    type Err = Error;

    fn from_str(text: &str) -> Result<Artifact> {
        let is_plain =
            |part: &&str| !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || "._-+".contains(c));
        match text.split(':').collect::<Vec<_>>()[..] {
            [group, name, version] if [group, name, version].iter().all(is_plain) => {
                Ok(Artifact { group: group.into(), name: name.into(), version: version.into() })
            }
            _ => Err(Error::Input(format!("`{text}` does not name a jar. Give a plain version, such as 7.9.0."))),
        }
    }
}
