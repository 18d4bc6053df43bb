//! A Gradle build, as the plugin describes it.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::{build_tool, files};
use crate::jvm::{GRADLE, GRADLE_WRAPPER};
use crate::project::Project;
use crate::{Error, Host, Result};

/// Whether a folder has the script `build` or `settings`, in Groovy or Kotlin.
pub fn has_script(folder: &Path, name: &str) -> bool {
    ["gradle", "gradle.kts"].iter().any(|extension| folder.join(name).with_extension(extension).is_file())
}

/// Builds the classes of the project in the folder, and of those below it.
pub fn describe(folder: &Path, arguments: &[String], host: &dyn Host) -> Result<Project> {
    host.info("Asking Gradle to build and describe the project.");
    let scratch = files::temporary_folder()?;
    let answer = scratch.path().join("description.json");
    let mut command = Command::new(program(folder));
    command.args(["--quiet", "--no-configuration-cache", "ginDescribe"]).args(arguments);
    command.arg(format!("-Pginrs.answer={}", answer.display())).current_dir(folder);
    let hint = match files::installed("gin.init.gradle") {
        Some(script) => {
            command.arg("--init-script").arg(script);
            ""
        }
        None => " No gin.init.gradle lies beside this command's `bin`, so the build must apply `dev.ginrs.gin`.",
    };
    match build_tool::failure_of(command, "Gradle")? {
        Some(log) => Err(Error::Input(format!("gin ran Gradle, which failed.{hint}\n{}", build_tool::excerpt(&log)))),
        None => build_tool::read_answer(&answer),
    }
}

/// The wrapper comes first, since it knows which version the build needs.
fn program(folder: &Path) -> PathBuf {
    let root = folder.ancestors().find(|it| has_script(it, "settings")).unwrap_or(folder);
    Some(root.join(GRADLE_WRAPPER)).filter(|wrapper| wrapper.is_file()).unwrap_or(GRADLE.into())
}
