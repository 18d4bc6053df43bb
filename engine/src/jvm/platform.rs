//! All that differs between operating systems.

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

#[cfg(unix)]
mod unix {
    use std::io;
    use std::os::unix::process::{CommandExt, ExitStatusExt};
    use std::path::Path;
    use std::process::{Child, Command, ExitStatus};

    pub const MAVEN: &str = "mvn";
    pub const GRADLE: &str = "gradle";
    pub const GRADLE_WRAPPER: &str = "gradlew";

    pub fn own_group(command: &mut Command) {
        command.process_group(0);
    }

    pub fn shell(line: &str) -> Command {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", line]);
        command
    }

    /// Paths as the value of one variable, which the shell splits into arguments.
    pub fn shell_list<'p>(paths: impl Iterator<Item = &'p str>) -> String {
        paths.collect::<Vec<_>>().join("\n")
    }

    pub fn kill_group(child: &mut Child) {
        // SAFETY: a plain system call. A group's id is not reused while any of its members exists.
        unsafe { libc::killpg(child.id() as libc::pid_t, libc::SIGKILL) };
    }

    pub fn was_killed(status: ExitStatus) -> bool {
        status.signal() == Some(libc::SIGKILL) || status.code() == Some(128 + libc::SIGTERM)
    }

    pub fn link(original: &Path, link: &Path) -> io::Result<()> {
        std::os::unix::fs::symlink(original, link)
    }
}

#[cfg(windows)]
mod windows {
    use std::io;
    use std::os::windows::fs::{symlink_dir, symlink_file};
    use std::os::windows::process::CommandExt;
    use std::path::Path;
    use std::process::{Child, Command, ExitStatus};

    pub const MAVEN: &str = "mvn.cmd";
    pub const GRADLE: &str = "gradle.bat";
    pub const GRADLE_WRAPPER: &str = "gradlew.bat";
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

    pub fn own_group(command: &mut Command) {
        command.creation_flags(CREATE_NEW_PROCESS_GROUP);
    }

    pub fn shell(line: &str) -> Command {
        let mut command = Command::new("cmd");
        command.args(["/d", "/s", "/c"]).raw_arg(format!("\"{line}\""));
        command
    }

    pub fn shell_list<'p>(paths: impl Iterator<Item = &'p str>) -> String {
        paths.map(|path| format!("\"{path}\"")).collect::<Vec<_>>().join(" ")
    }

    pub fn kill_group(child: &mut Child) {
        // `kill` alone would leave the JVM that a script started.
        if matches!(child.try_wait(), Ok(None)) {
            let _ = Command::new("taskkill").args(["/f", "/t", "/pid", &child.id().to_string()]).output();
        }
        let _ = child.kill();
    }

    pub fn was_killed(_: ExitStatus) -> bool {
        false
    }

    pub fn link(original: &Path, link: &Path) -> io::Result<()> {
        if original.is_dir() { symlink_dir(original, link) } else { symlink_file(original, link) }
    }
}
