//! All that differs between operating systems.

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

#[cfg(unix)]
mod unix {
    use std::env;
    use std::io::{self, Write};
    use std::os::unix::process::{CommandExt, ExitStatusExt};
    use std::path::Path;
    use std::process::{Child, Command, ExitStatus, Stdio};

    use crate::jvm::family::Daemons;
    use crate::jvm::output::wait_briefly;

    pub const MAVEN: &str = "mvn";
    pub const GRADLE: &str = "gradle";
    pub const GRADLE_WRAPPER: &str = "gradlew";
    /// Descendants inherit this variable, by which Linux can find those that have left their group.
    const MARK: &str = "GIN_FAMILY";
    /// Reads a group's id, and waits for the end of its input. `$1` is the mark, if there is one.
    const KEEPER: &str = r#"
        trap '' HUP INT TERM
        read -r group && { read -r _; kill -s KILL -- "-$group"; }
        [ -n "$1" ] && for round in 1 2 3 4 5; do
            marked=$(grep -lsF "$1" /proc/[0-9]*/environ)
            [ -n "$marked" ] || break
            for file in $marked; do file=${file%/environ}; kill -s KILL "${file#/proc/}"; done
        done"#;

    /// A shell that kills a family once its pipe from the engine closes, as it does however the engine ends.
    pub struct Keeper(Child);

    impl Keeper {
        pub fn new(command: &mut Command, daemons: Daemons) -> io::Result<Keeper> {
            let mut keeper = shell(KEEPER);
            keeper.arg("gin-keeper").env_clear().envs(env::var_os("PATH").map(|path| ("PATH", path)));
            if daemons == Daemons::Kill {
                let mark = format!("{:032x}", rand::random::<u128>());
                keeper.arg(format!("{MARK}={mark}"));
                command.env(MARK, mark);
            }
            command.process_group(0);
            // In the engine's own group, a signal to that group would end both.
            keeper.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
            keeper.spawn().map(Keeper)
        }

        pub fn keep(&mut self, head: &Child) -> io::Result<()> {
            self.0.stdin.as_mut().expect("it was piped").write_all(format!("{}\n", head.id()).as_bytes())
        }

        pub fn kill(self, head: &mut Child) {
            // SAFETY: a plain system call. A group's id is not reused while any of its members exists.
            unsafe { libc::killpg(head.id() as libc::pid_t, libc::SIGKILL) };
        }
    }

    impl Drop for Keeper {
        fn drop(&mut self) {
            self.0.stdin = None;
            wait_briefly(|| self.0.try_wait().transpose());
        }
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
    use std::os::windows::io::AsRawHandle;
    use std::os::windows::process::CommandExt;
    use std::path::Path;
    use std::process::{Child, Command, ExitStatus};

    use win32job::{ExtendedLimitInfo, Job};

    use crate::jvm::family::Daemons;

    pub const MAVEN: &str = "mvn.cmd";
    pub const GRADLE: &str = "gradle.bat";
    pub const GRADLE_WRAPPER: &str = "gradlew.bat";
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

    /// A job object, whose processes Windows kills when its handle closes. A daemon cannot leave one.
    pub struct Keeper(Option<Job>);

    impl Keeper {
        pub fn new(command: &mut Command, daemons: Daemons) -> io::Result<Keeper> {
            command.creation_flags(CREATE_NEW_PROCESS_GROUP);
            let job = || Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close());
            (daemons == Daemons::Kill).then(job).transpose().map(Keeper).map_err(io::Error::other)
        }

        pub fn keep(&mut self, head: &Child) -> io::Result<()> {
            let assign = |job: &Job| job.assign_process(head.as_raw_handle() as isize);
            self.0.as_ref().map_or(Ok(()), assign).map_err(io::Error::other)
        }

        pub fn kill(self, head: &mut Child) {
            let _ = head.kill();
        }
    }

    pub fn shell(line: &str) -> Command {
        let mut command = Command::new("cmd");
        command.args(["/d", "/s", "/c"]).raw_arg(format!("\"{line}\""));
        command
    }

    pub fn shell_list<'p>(paths: impl Iterator<Item = &'p str>) -> String {
        paths.map(|path| format!("\"{path}\"")).collect::<Vec<_>>().join(" ")
    }

    pub fn was_killed(_: ExitStatus) -> bool {
        false
    }

    pub fn link(original: &Path, link: &Path) -> io::Result<()> {
        if original.is_dir() { symlink_dir(original, link) } else { symlink_file(original, link) }
    }
}
