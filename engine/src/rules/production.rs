//! Where production spends its time, from a Flight Recorder file.

use std::collections::HashSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::evaluate::{Target, Workspace, top_level};
use crate::jvm::{MethodRef, Request};
use crate::session::Session;
use crate::units::counted;
use crate::{Error, IoContext, Result};

/// Of the samples that fall in the project.
const LEAST_HOT_SHARE: f64 = 0.005;

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Production {
    pub samples: u64,
    /// Those charged to a method of the main sources.
    pub project_samples: u64,
    /// The hottest first.
    pub hot_methods: Vec<Hotspot>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Hotspot {
    pub method: String,
    /// Of all samples, with the JDK and library code that it calls.
    pub share: f64,
    #[serde(skip)]
    pub target: Target,
}

impl Production {
    /// That of the option `recording`.
    pub fn of(Session { workspace, options, host, .. }: &Session) -> Result<Option<Production>> {
        let production = options.recording.as_deref().map(|path| Production::read(workspace, path)).transpose()?;
        Ok(production.inspect(|Production { samples, project_samples, hot_methods }| {
            let hot = counted(hot_methods.len(), "hot method");
            host.info(&format!("Recording: {project_samples} of {samples} samples are in the project, in {hot}."));
        }))
    }

    pub fn read(workspace: &Workspace, path: &Path) -> Result<Production> {
        File::open(path).cannot("read", path)?;
        let Profile { samples, frames, problem } = read_profile(workspace, path)?;
        let unusable = |why: &str| Err(Error::Input(format!("the recording {} {why}", path.display())));
        match problem {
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
        let targets = candidates(workspace, &frames)?;
        let owners = frames.iter().filter_map(|frame| Some((frame.owner(&targets)?, frame.samples)));
        let counts = owners.into_grouping_map().sum();
        let project_samples: u64 = counts.values().sum();
        if project_samples == 0 {
            return unusable(&format!(
                "has {samples} samples, but none in a method of the main sources. Check that it comes from this \
                 project, and that its classes were not renamed by shading or obfuscation."
            ));
        }
        let hot = counts.into_iter().filter(|&(_, count)| count as f64 >= LEAST_HOT_SHARE * project_samples as f64);
        let hot_methods =
            hot.sorted_by_key(|&(position, count)| (u64::MAX - count, position)).map(|(position, count)| {
                let target = targets[position].clone();
                Hotspot { method: target.to_string(), share: count as f64 / samples as f64, target }
            });
        Ok(Production { samples, project_samples, hot_methods: hot_methods.collect() })
    }
}

fn read_profile(workspace: &Workspace, path: &Path) -> Result<Profile> {
    let folders = (0..workspace.project.modules.len()).map(|module| workspace.main_classes(module)).collect();
    workspace.compiler(0).call(&ReadRecording { path, folders })
}

/// The methods of the classes that were sampled.
fn candidates(workspace: &Workspace, frames: &[Frame]) -> Result<Vec<Target>> {
    let classes: HashSet<&str> = frames.iter().map(|frame| top_level(&frame.method.class)).collect();
    // A file may hold other classes than its namesake, so the package's last name counts too.
    let names: HashSet<&str> = classes.iter().flat_map(|class| class.rsplit('.').take(2)).collect();
    let mut targets = Vec::new();
    for (module, path) in workspace.source_paths() {
        if path.trim_end_matches(".java").rsplit('/').take(2).any(|name| names.contains(name))
            && let Ok(file) = workspace.source(module, &path)
        {
            targets.extend(workspace.targets_in(module, &file, |method| classes.contains(top_level(&method.class)))?);
        }
    }
    Ok(targets)
}

#[derive(Serialize)]
struct ReadRecording<'a> {
    path: &'a Path,
    folders: Vec<PathBuf>,
}

impl Request for ReadRecording<'_> {
    const OPERATION: &'static str = "production.ReadRecording";
    type Reply = Profile;
}

#[derive(Deserialize)]
struct Profile {
    samples: u64,
    frames: Vec<Frame>,
    problem: Option<Problem>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Problem {
    NoReader,
    Unreadable(String),
}

/// The innermost place in the project's classes that some samples have.
#[derive(Deserialize)]
struct Frame {
    method: MethodRef,
    line: usize,
    samples: u64,
}

impl Frame {
    /// Names come before lines, since production may run an older text.
    fn owner(&self, targets: &[Target]) -> Option<usize> {
        let MethodRef { class, name, .. } = &self.method;
        let holds_line = |position: &usize| targets[*position].method.lines.contains(&self.line);
        if let Some((holder, _)) = name.strip_prefix("lambda$").and_then(|rest| rest.rsplit_once('$')) {
            let holder = if holder == "new" { "<init>" } else { holder };
            let named = targets.iter().positions(|it| it.method.class == *class && it.method.name == holder);
            if let Some(position) = named.rev().max_by_key(holds_line) {
                return Some(position);
            }
        }
        let is_local = class.split('$').skip(1).any(|part| part.starts_with(|c: char| c.is_ascii_digit()));
        if is_local || name.starts_with("lambda$") {
            return targets.iter().positions(|it| top_level(&it.method.class) == top_level(class)).find(holds_line);
        }
        targets.iter().position(|target| target.reference == self.method)
    }
}
