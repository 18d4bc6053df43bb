//! Small projects for the engine's own tests.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::{env, fs};

use itertools::Itertools;
use tempfile::TempDir;

use crate::evaluate::{Target, Workspace};
use crate::project::{Module, Project, SourceSet, TestRun};
use crate::{Artifact, Cancel, Host, Level, Progress, Result};

pub const JUNIT_4: &[&str] = &["junit:junit:4.13.2", "org.hamcrest:hamcrest-core:1.3"];
pub const JUNIT_5: &[&str] = &[
    "org.junit.jupiter:junit-jupiter-api:5.10.2",
    "org.junit.jupiter:junit-jupiter-params:5.10.2",
    "org.junit.platform:junit-platform-commons:1.10.2",
    "org.opentest4j:opentest4j:1.3.0",
    "org.apiguardian:apiguardian-api:1.1.2",
];

/// A project in a temporary folder, laid out as for Maven and compiled by the engine.
pub struct Fixture {
    pub workspace: Workspace,
    pub folder: TempDir,
}

impl Fixture {
    /// Takes paths and texts. JUnit 4 is on the class path.
    pub fn new(files: &[(&str, &str)]) -> Fixture {
        Fixture::with(files, JUNIT_4, |_| ())
    }

    pub fn with(files: &[(&str, &str)], libraries: &[&str], adjust: impl FnOnce(&mut Module)) -> Fixture {
        let folder = TempDir::new().unwrap();
        let mut project = write_project(folder.path(), files, libraries);
        adjust(&mut project.modules[0]);
        let scratch = project.build_directory.join("scratch");
        let workspace = Workspace::open(&project, &scratch, &TestHost::default(), &Cancel::default()).unwrap();
        Fixture { workspace, folder }
    }

    pub fn target(&self, pattern: &str) -> Target {
        self.workspace.targets(&[pattern.parse().unwrap()]).unwrap().remove(0)
    }
}

pub fn write_project(root: &Path, files: &[(&str, &str)], libraries: &[&str]) -> Project {
    for (path, text) in files {
        fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        fs::write(root.join(path), text).unwrap();
    }
    // These JVMs live too briefly to repay the optimising compiler.
    let jvm_arguments = vec!["-ea".into(), "-XX:TieredStopAtLevel=1".into()];
    let module = Module {
        name: "fixture".into(),
        build_directory: root.join("target"),
        java: env::var_os("JAVA_HOME").map_or("java".into(), |home| Path::new(&home).join("bin/java")),
        compiler_java: None,
        main: SourceSet { roots: vec![root.join("src/main/java")], ..SourceSet::default() },
        test: SourceSet { roots: vec![root.join("src/test/java")], classpath: jars(libraries), ..SourceSet::default() },
        test_run: TestRun { jvm_arguments, working_directory: root.into(), ..TestRun::default() },
    };
    Project { root: root.into(), build_directory: root.join("target"), modules: vec![module] }
}

/// Fetches `group:name:version` through Maven, once for all test runs.
pub fn jar(coordinates: &str) -> PathBuf {
    jars(&[coordinates]).remove(0)
}

/// Like [`jar`], in one run of Maven.
pub fn jars(coordinates: &[&str]) -> Vec<PathBuf> {
    static FETCHING: Mutex<()> = Mutex::new(());
    let _alone = FETCHING.lock();
    let folder = env::temp_dir().join("gin-test-jars");
    let file = |coordinates: &str| folder.join(coordinates.split_once(':').unwrap().1.replace(':', "-") + ".jar");
    let item = |coordinates: &&str| {
        let parts = ["groupId", "artifactId", "version"].into_iter().zip(coordinates.split(':'));
        format!("<artifactItem>{}</artifactItem>", parts.map(|(tag, part)| format!("<{tag}>{part}</{tag}>")).join(""))
    };
    let missing = coordinates.iter().unique().filter(|coordinates| !file(coordinates).exists()).map(item).join("");
    if !missing.is_empty() {
        let project = TempDir::new().unwrap();
        let pom = format!(
            "<project><modelVersion>4.0.0</modelVersion><groupId>g</groupId><artifactId>a</artifactId>
             <version>1</version><build><plugins><plugin><artifactId>maven-dependency-plugin</artifactId>
             <configuration><artifactItems>{missing}</artifactItems></configuration></plugin></plugins></build></project>"
        );
        fs::write(project.path().join("pom.xml"), pom).unwrap();
        let output = Command::new("mvn")
            .args(["-B", "-q", "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy"])
            .arg(format!("-DoutputDirectory={}", folder.display()))
            .current_dir(&project)
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    }
    coordinates.iter().map(|coordinates| file(coordinates)).collect()
}

/// Keeps what is logged.
#[derive(Default)]
pub struct TestHost(Mutex<String>);

impl TestHost {
    pub fn logged(&self) -> String {
        self.0.lock().unwrap().clone()
    }
}

impl Host for TestHost {
    fn log(&self, _: Level, message: &str) {
        *self.0.lock().unwrap() += &format!("{message}\n");
    }

    fn progress(&self, _: &Progress) {}

    fn resolve(&self, artifact: &Artifact) -> Result<PathBuf> {
        Ok(jar(&artifact.to_string()))
    }
}
