//! A Gradle build, as the plugin describes it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::jvm::{GRADLE, GRADLE_WRAPPER, output_of};
use crate::project::Project;
use crate::{Cancel, Error, Host, IoContext, Result};
use itertools::Itertools;

const SCRIPTS: [&str; 4] = ["settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"];
const SHOWN_LINES: usize = 30;

pub struct Gradle {
    folder: PathBuf,
}

impl Gradle {
    pub fn at(folder: &Path) -> Option<Gradle> {
        SCRIPTS.iter().any(|script| folder.join(script).is_file()).then(|| Gradle { folder: folder.to_owned() })
    }

    /// Builds the classes of the project in the folder, and of those below it.
    pub fn describe(&self, arguments: &[String], host: &dyn Host) -> Result<Project> {
        host.info("Asking Gradle to build and describe the project.");
        let scratch = tempfile::tempdir().cannot("write to", &env::temp_dir())?;
        let answer = scratch.path().join("description.json");
        let (program, script) = (self.program(), installed("gin.init.gradle"));
        let mut command = Command::new(&program);
        command.args(["--quiet", "--no-configuration-cache", "ginDescribe"]).args(arguments);
        command.arg(format!("-Pginrs.answer={}", answer.display()));
        command.args(script.iter().flat_map(|script| [Path::new("--init-script"), script]));
        command.current_dir(&self.folder);
        let output = output_of(command, &Cancel::default()).map_err(|cause| {
            let program = program.display();
            Error::Input(format!("`{program}` did not start ({cause}). Install Gradle, or give `--classpath`."))
        })?;
        if !output.status.success() {
            let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
            let log = log.lines().filter(|line| !line.is_empty()).take(SHOWN_LINES).join("\n");
            let hint = match script {
                Some(_) => "",
                None => {
                    " No gin.init.gradle lies beside this command's `bin`, so the build must apply `dev.ginrs.gin`."
                }
            };
            return Err(Error::Input(format!("gin ran Gradle, which failed.{hint}\n{log}")));
        }
        serde_json::from_slice(&fs::read(&answer).cannot("read", &answer)?)
            .map_err(|cause| Error::Fault(format!("bad description from the build: {cause}")))
    }

    /// The wrapper knows which version the build needs.
    fn program(&self) -> PathBuf {
        let has_settings = |folder: &&Path| SCRIPTS[..2].iter().any(|script| folder.join(script).is_file());
        let root = self.folder.ancestors().find(has_settings).unwrap_or(&self.folder);
        Some(root.join(GRADLE_WRAPPER)).filter(|wrapper| wrapper.is_file()).unwrap_or(GRADLE.into())
    }
}

/// A file that lies beside the command's `bin` folder.
pub fn installed(name: &str) -> Option<PathBuf> {
    let command = dunce::canonicalize(env::current_exe().ok()?).ok()?;
    Some(command.parent()?.parent()?.join(name)).filter(|script| script.is_file())
}
