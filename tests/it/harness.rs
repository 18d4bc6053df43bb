//! Runs the real command and real Maven on a private copy of a project.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value as Json;
use tempfile::{NamedTempFile, TempDir};
use walkdir::WalkDir;
use xtask::{BRIEF_BUILD, Profile};

use crate::turns::Turn;

/// Only against hangs: no test asserts a speed.
const PATIENCE: Duration = Duration::from_secs(300);

pub static COMMAND: LazyLock<PathBuf> = LazyLock::new(|| Profile::Test.build_engine().unwrap());

/// The folder with the command, the plugins' repository and Gradle's init script.
pub static INSTALLED: LazyLock<PathBuf> = LazyLock::new(|| {
    LazyLock::force(&COMMAND);
    Profile::Test.install().unwrap();
    Profile::Test.home()
});

/// The example's libraries. The command would otherwise start Maven for them in every test.
static LIBRARIES: LazyLock<String> = LazyLock::new(|| {
    let listing = NamedTempFile::new().unwrap();
    let mut maven = xtask::maven();
    maven.current_dir(xtask::root().join("examples/blog")).env("MAVEN_OPTS", BRIEF_BUILD).arg("--quiet");
    maven.arg("org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath");
    xtask::run(maven.arg(format!("-Dmdep.outputFile={}", listing.path().display()))).unwrap();
    fs::read_to_string(listing).unwrap()
});

pub struct Project {
    _folder: TempDir,
    /// Has a space in its name.
    pub root: PathBuf,
    /// Added for every program that is run.
    pub environment: Vec<(&'static str, &'static str)>,
}

impl Project {
    /// A copy of `tests/fixtures/<name>`.
    pub fn fixture(name: &str) -> Project {
        Project::copy_of(&format!("tests/fixtures/{name}"))
    }

    /// A copy of a folder of the workspace, without build output.
    pub fn copy_of(folder: &str) -> Project {
        let (original, project) = (xtask::root().join(folder), Project::empty());
        for entry in WalkDir::new(&original).into_iter().filter_entry(|entry| entry.file_name() != "target") {
            let path = entry.unwrap().into_path();
            if path.is_file() {
                project.write(path.strip_prefix(&original).unwrap(), fs::read(&path).unwrap());
            }
        }
        project
    }

    pub fn empty() -> Project {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap().join("my project");
        fs::create_dir(&root).unwrap();
        Project { _folder: folder, root, environment: Vec::new() }
    }

    pub fn write(&self, file: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.root.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.root.join(file)).unwrap_or_else(|cause| panic!("{file}: {cause}"))
    }

    pub fn json(&self, file: &str) -> Json {
        serde_json::from_str(&self.read(file)).unwrap()
    }

    /// Replaces text that must be there.
    pub fn edit(&self, file: &str, old: &str, new: &str) {
        let text = self.read(file);
        assert!(text.contains(old), "{file} has no {old}");
        self.write(file, text.replace(old, new));
    }

    /// Runs `gin` in the project. `--release=11` brings the example's libraries with it, and Maven is then not asked.
    pub fn gin(&self, arguments: &[&str]) -> Ended {
        self.start_gin(arguments).wait()
    }

    pub fn start_gin(&self, arguments: &[&str]) -> Started {
        let libraries = arguments.contains(&"--release=11").then(|| format!("--classpath={}", *LIBRARIES));
        self.start(Command::new(&*COMMAND).args(arguments).args(libraries), None)
    }

    /// Like [`Self::gin`], where the command's own run of Maven finds the plugin.
    pub fn gin_with_plugin(&self, arguments: &[&str]) -> Ended {
        let repository = format!("-Dmaven.repo.local={}", xtask::test_repository().display());
        self.write(".mvn/maven.config", repository);
        self.start(Command::new(&*COMMAND).args(arguments), Some(repository_turn())).wait()
    }

    /// Runs one of the plugin's goals, by its full name and without a version.
    pub fn goal(&self, goal: &str, arguments: &[&str]) -> Ended {
        self.start_goal(goal, arguments).wait()
    }

    pub fn start_goal(&self, goal: &str, arguments: &[&str]) -> Started {
        self.start_maven(&[&[format!("dev.ginrs:gin-maven-plugin:{goal}").as_str()], arguments].concat())
    }

    /// Runs `mvn`, with the plugin installed.
    pub fn maven(&self, arguments: &[&str]) -> Ended {
        self.start_maven(arguments).wait()
    }

    fn start_maven(&self, arguments: &[&str]) -> Started {
        self.start(Profile::Test.maven().args(arguments), Some(repository_turn()))
    }

    /// Runs any other program in the project, such as `git`.
    pub fn run(&self, program: &str, arguments: &[&str]) -> Ended {
        self.start(Command::new(program).args(arguments), None).wait()
    }

    pub fn start(&self, command: &mut Command, turn: Option<Turn>) -> Started {
        let turn = turn.or_else(Turn::at_core);
        let log = NamedTempFile::new().unwrap();
        let sink = || File::options().append(true).open(log.path()).unwrap();
        command
            .envs([("MAVEN_OPTS", BRIEF_BUILD), ("GRADLE_OPTS", BRIEF_BUILD)])
            .envs(self.environment.iter().copied());
        let child = command.current_dir(&self.root).stdin(Stdio::null()).stdout(sink()).stderr(sink()).spawn().unwrap();
        Started { child, log, _turn: turn }
    }
}

fn repository_turn() -> Turn {
    let turn = Turn::at_repository();
    LazyLock::force(&INSTALLED);
    turn
}

/// A running program, killed when dropped.
pub struct Started {
    pub child: Child,
    log: NamedTempFile,
    _turn: Option<Turn>,
}

impl Started {
    /// Stdout and stderr so far.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.log.path()).unwrap()).into_owned()
    }

    /// Waits for something that must happen while the program runs.
    pub fn wait_until(&mut self, mut happened: impl FnMut(&Started) -> bool) {
        let in_time = eventually(|| {
            assert!(self.child.try_wait().unwrap().is_none(), "ended too soon:\n{}", self.log());
            happened(self)
        });
        assert!(in_time, "waited in vain:\n{}", self.log());
    }

    pub fn wait(mut self) -> Ended {
        assert!(eventually(|| self.child.try_wait().unwrap().is_some()), "never ended:\n{}", self.log());
        Ended { code: self.child.wait().unwrap().code(), log: self.log() }
    }
}

impl Drop for Started {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub struct Ended {
    pub code: Option<i32>,
    /// Stdout and stderr.
    pub log: String,
}

impl Ended {
    #[track_caller]
    pub fn succeeds(&self) -> &Ended {
        self.exits_with(0)
    }

    #[track_caller]
    pub fn exits_with(&self, code: i32) -> &Ended {
        assert_eq!(self.code, Some(code), "{}", self.log);
        self
    }

    #[track_caller]
    pub fn says(&self, text: &str) -> &Ended {
        assert!(self.log.contains(text), "no `{text}` in:\n{}", self.log);
        self
    }
}

pub fn eventually(mut happened: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !happened() {
        if start.elapsed() > PATIENCE {
            return false;
        }
        thread::sleep(Duration::from_millis(50));
    }
    true
}
