//! The outside tools that judge generated tests.

use std::collections::BTreeMap;
use std::env::{self, consts::EXE_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use itertools::Itertools;
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::build::{self, Build, SOURCES, java};

const TOOLS: [&str; 4] = [
    "org.jacoco:org.jacoco.agent:0.8.12:runtime",
    "org.jacoco:org.jacoco.cli:0.8.12:nodeps",
    "org.pitest:pitest-command-line:1.17.0:",
    "org.pitest:pitest-junit5-plugin:1.2.1:",
];
const DEPENDENCY_PLUGIN: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1";

pub struct Judges {
    folder: PathBuf,
}

/// The tests of one class, compiled.
pub struct Suite {
    subject: String,
    /// The name of their class, and their file.
    tests: Option<(String, PathBuf)>,
    classes: TempDir,
}

impl Suite {
    pub fn compile(build: &Build, subject: &str, sources: &Path) -> Result<Suite> {
        let (classes, files) = (TempDir::new()?, WalkDir::new(sources).into_iter().flatten());
        let file = files.map(walkdir::DirEntry::into_path).find(|path| path.is_file());
        if let Some(file) = &file {
            xtask::run(javac(classes.path()).arg("-cp").arg(env::join_paths(build.classpath())?).arg(file))?;
        }
        let name = |file: &Path| {
            Some(file.strip_prefix(sources).ok()?.with_extension("").iter().map(|it| it.display()).join("."))
        };
        Ok(Suite { subject: subject.to_owned(), tests: file.and_then(|file| Some((name(&file)?, file))), classes })
    }
}

impl Judges {
    pub fn fetch(folder: &Path) -> Result<Judges> {
        let folder = std::path::absolute(folder)?;
        if !folder.join("Shuffled.class").exists() {
            let dependency = |coordinates: &str| {
                let tags = ["groupId", "artifactId", "version", "classifier"].into_iter().zip(coordinates.split(':'));
                format!("<dependency>{}</dependency>", tags.map(|(tag, it)| format!("<{tag}>{it}</{tag}>")).join(""))
            };
            let pom = format!(
                "<project><modelVersion>4.0.0</modelVersion><groupId>g</groupId><artifactId>a</artifactId>\
                 <version>1</version><dependencies>{}</dependencies></project>",
                TOOLS.map(dependency).join("")
            );
            fs::create_dir_all(&folder)?;
            fs::write(folder.join("pom.xml"), pom)?;
            fs::write(folder.join("Shuffled.java"), include_str!("Shuffled.java"))?;
            let copy =
                [&format!("{DEPENDENCY_PLUGIN}:copy-dependencies"), "-DoutputDirectory=.", "-Dmdep.stripVersion"];
            xtask::run(xtask::maven().current_dir(&folder).arg("--quiet").args(copy))?;
            xtask::run(javac(&folder).arg(folder.join("Shuffled.java")))?;
        }
        Ok(Judges { folder })
    }

    /// By top-level class: the branches that a suite covers, and all of them.
    pub fn branches(&self, build: &Build, suite: Option<&Suite>) -> Result<BTreeMap<String, (usize, usize)>> {
        let scratch = TempDir::new()?;
        let (data, table) = (scratch.path().join("exec"), scratch.path().join("csv"));
        if let Some(suite) = suite {
            let jar = self.folder.join("org.jacoco.agent-runtime.jar");
            let agent = format!("-javaagent:{}=destfile={},includes={}*", jar.display(), data.display(), suite.subject);
            self.shuffled(build, std::slice::from_ref(suite), &[agent], 0)?;
        }
        let mut report = quick_java();
        report.arg("-jar").arg(self.folder.join("org.jacoco.cli-nodeps.jar")).args(["report", "--quiet"]);
        report.args(suite.map(|_| &data)).arg("--classfiles").arg(&build.classpath()[0]);
        xtask::run(report.arg("--csv").arg(&table))?;
        let mut classes = BTreeMap::<String, (usize, usize)>::new();
        for row in csv::Reader::from_path(table)?.into_deserialize() {
            let row: BTreeMap<String, String> = row?;
            let (covered, missed): (usize, usize) = (row["BRANCH_COVERED"].parse()?, row["BRANCH_MISSED"].parse()?);
            let name = format!("{}.{}", row["PACKAGE"], row["CLASS"].split('.').next().unwrap_or_default());
            let sums = classes.entry(name).or_default();
            *sums = (sums.0 + covered, sums.1 + covered + missed);
        }
        Ok(classes)
    }

    /// For each suite's class, the percentage of PIT's default mutants that the suites detect. PIT's table
    /// goes to `kept`.
    pub fn mutation_scores(&self, build: &Build, suites: &[Suite], kept: &Path) -> Result<Vec<f64>> {
        let (report, mut classpath) = (TempDir::new()?, self.classpath(build, suites));
        let jars = self.folder.read_dir()?.flatten().map(|entry| entry.path());
        let is_named =
            |jar: &PathBuf, part: &str| jar.file_name().is_some_and(|it| it.to_string_lossy().contains(part));
        let platform = classpath.iter().find(|jar| is_named(jar, "junit-platform-commons")).cloned();
        let is_needed = |jar: &PathBuf| {
            is_named(jar, ".jar") && !is_named(jar, "jacoco") && (platform.is_some() || !is_named(jar, "junit5"))
        };
        let tools = jars.filter(is_needed).collect_vec();
        if let Some(version) = platform.as_ref().and_then(|jar| jar.parent()?.file_name()) {
            let launcher = format!("-Dartifact=org.junit.platform:junit-platform-launcher:{}", version.display());
            let mut copy = xtask::maven();
            copy.current_dir(&self.folder).args([
                "--quiet",
                &format!("{DEPENDENCY_PLUGIN}:copy"),
                &launcher,
                "-Dmdep.stripVersion",
            ]);
            xtask::run(copy.arg(format!("-DoutputDirectory={}", report.path().display())))?;
            classpath.push(report.path().join("junit-platform-launcher.jar"));
        }
        let mut pit = quick_java();
        pit.current_dir(build.root()).arg("-cp").arg(env::join_paths(classpath.iter().chain(&tools))?);
        pit.args(["org.pitest.mutationtest.commandline.MutationCoverageReport", "--sourceDirs", SOURCES]);
        pit.args(["--targetClasses", &suites.iter().map(|it| format!("{0},{0}$*", it.subject)).join(",")]);
        pit.args(["--targetTests", &names(suites).join(","), "--outputFormats", "CSV", "--timeoutConst", "1000"]);
        pit.args(["--jvmArgs", "-Xmx256m,-XX:TieredStopAtLevel=1,-XX:+UseSerialGC", "--mutableCodePaths"])
            .arg(&build.classpath()[0]);
        let ended = pit.arg("--reportDir").arg(report.path()).output()?;
        ensure!(ended.status.success(), "PIT failed:\n{}", String::from_utf8_lossy(&ended.stderr));
        let table = fs::read_to_string(report.path().join("mutations.csv"))?;
        fs::write(kept, &table)?;
        let score = |suite: &Suite| {
            let rows = table.lines().map(|row| row.split(',').collect_vec());
            let mutants =
                rows.filter(|row| row.get(1).and_then(|it| it.split('$').next()) == Some(&suite.subject)).collect_vec();
            let detected = mutants.iter().filter(|row| !["SURVIVED", "NO_COVERAGE"].contains(&row[5])).count();
            println!("{}: {detected} of {} mutants", suite.subject, mutants.len());
            100.0 * detected as f64 / mutants.len() as f64
        };
        Ok(suites.iter().map(score).collect())
    }

    /// Surefire shuffles only classes, so each of its runs is followed by one that shuffles all methods.
    pub fn failing_orders(&self, build: &Build, suites: &[Suite], orders: usize, flags: &[String]) -> Result<usize> {
        let copy = build::copy(build.root())?;
        for (name, file) in suites.iter().flat_map(|suite| &suite.tests) {
            let source = copy.path().join(format!("src/test/java/{}.java", name.replace('.', "/")));
            fs::create_dir_all(source.with_file_name(""))?;
            fs::copy(file, source)?;
        }
        let mut failures = 0;
        for order in 0..orders {
            let mut maven = xtask::maven();
            maven.current_dir(&copy).args(["--quiet", if order == 0 { "test" } else { "surefire:test" }]).args(flags);
            maven.arg("-Dsurefire.runOrder=random").arg(format!("-Dtest={}", names(suites).join(",")));
            failures +=
                usize::from(!maven.status()?.success()) + usize::from(!self.shuffled(build, suites, &[], order)?);
        }
        Ok(failures)
    }

    fn shuffled(&self, build: &Build, suites: &[Suite], flags: &[String], seed: usize) -> Result<bool> {
        let mut command = quick_java();
        command
            .current_dir(build.root())
            .args(flags)
            .args(["-ea", "-cp"])
            .arg(env::join_paths(self.classpath(build, suites))?);
        Ok(command.arg("Shuffled").arg(seed.to_string()).args(names(suites)).stdout(Stdio::null()).status()?.success())
    }

    fn classpath(&self, build: &Build, suites: &[Suite]) -> Vec<PathBuf> {
        suites
            .iter()
            .map(|it| it.classes.path().to_owned())
            .chain(build.classpath())
            .chain([self.folder.clone()])
            .collect()
    }
}

fn names(suites: &[Suite]) -> Vec<&str> {
    suites.iter().flat_map(|suite| &suite.tests).map(|(name, _)| &**name).collect()
}

fn quick_java() -> Command {
    let mut command = Command::new(java());
    command.args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]);
    command
}

fn javac(output: &Path) -> Command {
    let mut javac = Command::new(java().with_file_name(format!("javac{EXE_SUFFIX}")));
    javac.args(["-J-XX:TieredStopAtLevel=1", "-nowarn", "-encoding", "UTF-8", "-d"]).arg(output);
    javac
}
