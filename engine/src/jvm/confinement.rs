//! Has the kernel refuse a child's writes outside one folder, where it can.

pub use system::{can_confine, spawn};

#[cfg(target_os = "linux")]
mod system {
    use std::path::Path;
    use std::process::{Child, Command};
    use std::{io, thread};

    use landlock::{
        ABI, AccessFs, CompatLevel, Compatible, PathBeneath, PathFd, Ruleset, RulesetAttr, RulesetCreated,
        RulesetCreatedAttr, RulesetError, path_beneath_rules,
    };

    const DEVICES: [&str; 6] = ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"];
    /// The release that added truncation. Later ones add nothing that changes a file.
    const WRITES: ABI = ABI::V3;

    pub fn can_confine() -> bool {
        ruleset().is_ok()
    }

    pub fn spawn(command: &mut Command, folder: &Path) -> io::Result<Child> {
        let Ok(ruleset) = ruleset() else { return command.spawn() };
        let own = PathBeneath::new(PathFd::new(folder).map_err(io::Error::other)?, AccessFs::from_write(WRITES));
        let devices = path_beneath_rules(DEVICES, AccessFs::WriteFile | AccessFs::Truncate);
        let ruleset = ruleset.add_rule(own).and_then(|it| it.add_rules(devices)).map_err(io::Error::other)?;
        // Landlock binds one thread and its children for good, and the engine may live in the build's JVM.
        thread::scope(|scope| {
            let spawn = || ruleset.restrict_self().map_err(io::Error::other).and_then(|_| command.spawn());
            scope.spawn(spawn).join().expect("it does not panic")
        })
    }

    /// Before Linux 5.19, Landlock would refuse every move between two folders, and so break honest tests.
    fn ruleset() -> Result<RulesetCreated, RulesetError> {
        let needed = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
        let needed = needed.handle_access(AccessFs::from_write(ABI::V2))?;
        needed.set_compatibility(CompatLevel::BestEffort).handle_access(AccessFs::from_write(WRITES))?.create()
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use std::io;
    use std::path::Path;
    use std::process::{Child, Command};

    pub fn can_confine() -> bool {
        false
    }

    pub fn spawn(command: &mut Command, _: &Path) -> io::Result<Child> {
        command.spawn()
    }
}
