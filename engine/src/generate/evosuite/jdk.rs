//! The JDKs on this machine.

use std::collections::BTreeMap;
use std::env::{self, consts::EXE_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;

const SYSTEM_FOLDERS: [&str; 6] = [
    "/usr/lib/jvm",
    "/usr/java",
    "/opt/java",
    "/Library/Java/JavaVirtualMachines",
    r"C:\Program Files\Java",
    r"C:\Program Files\Eclipse Adoptium",
];
const HOME_FOLDERS: [&str; 4] =
    [".sdkman/candidates/java", ".jdks", ".gradle/jdks", "Library/Java/JavaVirtualMachines"];

pub struct Jdk {
    pub home: PathBuf,
    pub release: u32,
}

impl Jdk {
    /// Finds the JDK in a folder, which may also be a macOS bundle, a conda environment or the runtime within JDK 8.
    pub fn at(folder: &Path) -> Option<Jdk> {
        ["", "Contents/Home", "lib/jvm", ".."].iter().find_map(|inner| {
            let home = dunce::canonicalize(folder.join(inner)).ok()?;
            let described = fs::read_to_string(home.join("release")).unwrap_or_default();
            let version = described.lines().find_map(|line| line.strip_prefix("JAVA_VERSION=\""));
            let major = |version: &str| {
                version.strip_prefix("1.").unwrap_or(version).split(['.', '"', '-']).next()?.parse().ok()
            };
            // Some builds of JDK 8 have no `release` file.
            let release = version.and_then(major).or(home.join("lib/tools.jar").is_file().then_some(8))?;
            home.join(format!("bin/javac{EXE_SUFFIX}")).is_file().then_some(Jdk { home, release })
        })
    }

    /// Lists the project's own JDK, then those that variables or Maven's toolchains name, then those in the usual
    /// folders.
    pub fn installed(java: &Path, environment: &BTreeMap<String, String>) -> Vec<Jdk> {
        let user = env::home_dir().unwrap_or_default();
        let variables = environment.iter().filter(|(name, _)| name.starts_with("JAVA") || name.starts_with("JDK"));
        let toolchains = fs::read_to_string(user.join(".m2/toolchains.xml")).unwrap_or_default();
        let toolchains = toolchains.split("<jdkHome>").skip(1).filter_map(|rest| rest.split('<').next());
        let named = variables.map(|(_, value)| &**value).chain(toolchains).map(|home| PathBuf::from(home.trim()));
        let folders = SYSTEM_FOLDERS.map(PathBuf::from).into_iter().chain(HOME_FOLDERS.map(|it| user.join(it)));
        let listed =
            folders.flat_map(|folder| folder.read_dir().into_iter().flatten().flatten().map(|it| it.path()).sorted());
        let own = java.ancestors().nth(2).map(Path::to_owned);
        own.into_iter()
            .chain(named)
            .chain(listed)
            .filter(|home| home.is_absolute())
            .filter_map(|home| Jdk::at(&home))
            .collect()
    }

    pub fn java(&self) -> PathBuf {
        self.home.join(format!("bin/java{EXE_SUFFIX}"))
    }
}
