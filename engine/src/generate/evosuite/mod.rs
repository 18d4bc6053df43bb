//! Runs EvoSuite on a copy of the project, and makes plain tests of what it writes.

mod jdk;
mod libraries;

use std::env;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use itertools::Itertools;
use regex::Regex;

use super::source::{QUIET, test_classes};
use super::{NoTests, skip};
use crate::evaluate::{Dialect, Tuning, Workspace};
use crate::jvm::{link, set_environment, tool_options};
use crate::{Artifact, Error, Host, IoContext, Result};
use jdk::Jdk;

pub const SUFFIX: &str = "_ESTest";
const OWN_GENERATOR: &str = "`generate-tests` works on every JDK";
/// This is so long that only the count of statements ends a search, and so a seed repeats.
const LONGEST_SEARCH: Duration = Duration::from_secs(900);
/// These are the phases after the search, which it otherwise cuts short by the clock.
const LATER_PHASES: [&str; 4] = ["minimization", "assertion", "junit_check", "write_junit"];
const TIME_TO_FINISH: Duration = Duration::from_secs(600);
const VERSION_OF_RELEASE_ZERO: u32 = 44;
/// These are the header with its timestamp, and the imports of a runtime that the project does not have.
static UNWANTED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s:\A\s*/\*.*?\*/\s*)|import (static )?org\.evosuite\..*\n").expect("the pattern is valid")
});

pub struct EvoSuite {
    jar: PathBuf,
    jdk: Jdk,
}

#[derive(Clone, Copy)]
pub enum Effort {
    Statements(usize),
    Time(Duration),
}

impl EvoSuite {
    /// Refuses classes that are too new for it before anything is fetched. Takes each class with its module.
    pub fn find(
        workspace: &Workspace,
        classes: &[(usize, &str)],
        (jar, home): (Option<&Path>, Option<&Path>),
        host: &dyn Host,
    ) -> Result<EvoSuite> {
        let mut newest = (0, "");
        for &(module, class) in classes {
            newest = newest
                .max((release_of(&workspace.main_classes(module).join(class.replace('.', "/") + ".class"))?, class));
        }
        let too_new = |limit: u32| {
            let (release, class) = newest;
            Error::Input(format!(
                "{class} is compiled for Java {release}, and EvoSuite here reads only up to Java {limit}. {OWN_GENERATOR}."
            ))
        };
        if jar.is_none() && newest.0 > 8 {
            return Err(too_new(8));
        }
        let module = &workspace.project.modules[classes.first().map_or(0, |(module, _)| *module)];
        let fitting = Jdk::installed(&module.java, &module.test_run.environment).into_iter();
        let mut fitting = fitting.filter(|it| it.release == 8 || jar.is_some()).sorted_by_key(|it| it.release);
        let jdk = match home {
            Some(home) => Jdk::at(home).ok_or_else(|| Error::Input(format!("{} is not a JDK. Give `evosuiteJdk` the folder that holds bin/javac.", home.display())))?,
            None => fitting.find(|it| it.release >= newest.0).ok_or_else(|| {
                Error::Input(format!("EvoSuite needs JDK 8, and none was found. Install one, and name its folder with `evosuiteJdk`. {OWN_GENERATOR}."))
            })?,
        };
        if jar.is_none() && jdk.release != 8 {
            return Err(Error::Input(format!(
                "EvoSuite 1.0.6 runs only on JDK 8, and `evosuiteJdk` is JDK {}. {OWN_GENERATOR}.",
                jdk.release
            )));
        } else if newest.0 > jdk.release {
            return Err(too_new(jdk.release));
        }
        let jar = match jar {
            Some(jar) => dunce::canonicalize(jar).cannot("find", jar)?,
            None => host.resolve(&Artifact {
                group: "org.evosuite".into(),
                name: "evosuite-master".into(),
                version: "1.0.6".into(),
            })?,
        };
        host.info(&format!("EvoSuite runs on the JDK in {}.", jdk.home.display()));
        Ok(EvoSuite { jar, jdk })
    }

    /// Gives the source of a class named with [`SUFFIX`], or why there is none.
    pub fn generate(
        &self,
        workspace: &Workspace,
        (module, slot): (usize, usize),
        class: &str,
        effort: Effort,
        seed: u64,
    ) -> Result<String, NoTests> {
        let launch = workspace.launch(module, slot, Tuning::Plain)?;
        let libraries =
            workspace.project.modules[module].main.classpath.iter().map(|entry| workspace.snapshot_of(entry));
        let classpath = workspace.main_outputs(module).into_iter().chain(libraries).filter(|entry| entry.exists());
        let classpath = classpath.enumerate().map(|(index, entry)| match self.jdk.release {
            8 => libraries::for_java_8(entry, &launch.folder.join(format!("tmp/libraries/{index}"))),
            _ => Ok(entry),
        });
        let written = launch.folder.join("tmp/evosuite");
        let links = tempfile::tempdir().cannot("write to", &env::temp_dir())?;
        let classpath =
            classpath.enumerate().map(|(index, entry)| readable(entry?, &links.path().join(index.to_string())));
        let classpath = env::join_paths(classpath.collect::<Result<Vec<_>>>()?)
            .map_err(|cause| Error::Input(format!("EvoSuite cannot take the class path: {cause}.")))?;

        // Only a variable reaches the JVM that it starts for the search.
        let confined = [format!("-Djava.io.tmpdir={}", launch.folder.join("tmp").display()), "-XX:-UsePerfData".into()];
        let search = |condition: &str, budget: u64, longest: Duration| {
            let mut command = Command::new(self.jdk.java());
            set_environment(&mut command, &launch.environment);
            command.env("JAVA_HOME", &self.jdk.home).current_dir(&launch.working_directory);
            command.env("JAVA_TOOL_OPTIONS", tool_options(&confined));
            command.arg("-jar").arg(&self.jar).args(["-class", class, "-seed", &seed.cast_signed().to_string()]);
            command.arg("-projectCP").arg(&classpath).arg(format!("-Dtest_dir={}", written.display()));
            command.args([
                format!("-Dstopping_condition={condition}"),
                format!("-Dsearch_budget={budget}"),
                format!("-Dglobal_timeout={}", longest.as_secs()),
            ]);
            command.args(["-Dno_runtime_dependency=true", "-Dshow_progress=false", "-Dnew_statistics=false"]);
            command
        };
        let steady = |mut command: Command| {
            let flags = [&confined[..], &launch.worker.steady_flags()].concat();
            command.env("JAVA_TOOL_OPTIONS", tool_options(&flags));
            command.args(LATER_PHASES.map(|phase| format!("-D{phase}_timeout={}", LONGEST_SEARCH.as_secs())));
            // Past these shares of its time limit, it draws more random numbers.
            command.args(["-Dfunctional_mocking_percent=1", "-Dreflection_start_percent=1"]);
            command
        };

        let (command, longest) = match effort {
            Effort::Time(time) => {
                let longest = time + Duration::from_secs(1);
                (search("MaxTime", time.as_secs().max(1), longest), longest)
            }
            Effort::Statements(count) => {
                // A search that can make no call would never spend its statements.
                let mut trial = steady(search("MaxGenerations", 1, LONGEST_SEARCH));
                trial.args(["-Dpopulation=5", "-Dminimize=false", "-Dassertions=false", "-Djunit_tests=false"]);
                if launch.run_tool(trial, TIME_TO_FINISH)?.output.contains(" generations, 0 statements") {
                    return skip("EvoSuite wrote nothing; it finds no way to call the class");
                }
                let phases = 1 + LATER_PHASES.len() as u32;
                (steady(search("MaxStatements", count as u64, LONGEST_SEARCH)), LONGEST_SEARCH * phases)
            }
        };
        let ended = launch.run_tool(command, longest + TIME_TO_FINISH)?;

        // It exits with 0 whether or not it wrote anything.
        let Ok(bytes) = fs::read(written.join(class.replace('.', "/") + SUFFIX + ".java")) else {
            let why = ended.failure().or(complaint(&ended.output).map(|line| format!("says: {:.300}", line.trim())));
            return skip(format!("EvoSuite wrote nothing{}", why.map_or(String::new(), |why| format!("; it {why}"))));
        };
        let text = String::from_utf8_lossy(&bytes);
        if text.contains("void notGeneratedAnyTest()") {
            return skip("EvoSuite wrote nothing but an empty test");
        }
        Ok(in_dialect(&text, workspace.dialect(module)))
    }
}

/// EvoSuite puts its class path in a manifest without escaping it, so an entry with such signs goes by a link.
fn readable(entry: PathBuf, place: &Path) -> Result<PathBuf> {
    if entry.to_str().is_some_and(|path| path.is_ascii() && !path.contains(['%', '#', '?', '"', '='])) {
        return Ok(entry);
    }
    let place = place.with_extension(entry.extension().unwrap_or_default());
    link(&entry, &place).cannot("write", &place).map(|()| place)
}

/// Gives the deepest cause of its last exception, or else its last error.
fn complaint(output: &str) -> Option<&str> {
    let is_exception = |line: &&str| {
        let class = line.trim_start_matches("Caused by: ").split(':').next().unwrap_or_default();
        class.contains('.') && !class.contains(' ') && (class.ends_with("Exception") || class.ends_with("Error"))
    };
    output.lines().rfind(is_exception).or(output.lines().rfind(|line| line.contains("ERROR") || line.contains("Error")))
}

/// EvoSuite writes JUnit 4. Its assertions have no messages, so their arguments keep their order.
fn in_dialect(text: &str, dialect: Dialect) -> String {
    let text = format!(
        "// Generated by EvoSuite. These tests record what the code does today, right or wrong.\n{}",
        UNWANTED.replace_all(text, "").replacen("\npublic class ", &format!("\n{QUIET}\npublic class "), 1)
    );
    let (Dialect::Jupiter | Dialect::TestNg, (test, Some(assertions))) = (dialect, test_classes(dialect)) else {
        return text;
    };
    text.replace("import org.junit.Test;", &format!("import {test};"))
        .replace("import static org.junit.Assert.", &format!("import static {assertions}."))
        .replace("import org.junit.runner.RunWith;\n", "")
        .replace("@Test(timeout = 4000)", "@Test")
}

fn release_of(class_file: &Path) -> Result<u32> {
    let mut header = [0; 8];
    File::open(class_file).and_then(|mut file| file.read_exact(&mut header)).cannot("read", class_file)?;
    Ok(u32::from(u16::from_be_bytes([header[6], header[7]])).saturating_sub(VERSION_OF_RELEASE_ZERO))
}

#[test]
fn a_complaint_names_the_cause() {
    let error = "[MASTER] ERROR EvoSuite - Fatal crash. Full stack:\n";
    let stack =
        "java.lang.RuntimeException: no\n\tat a.B.c(B.java:1)\nCaused by: java.lang.VerifyError: bad\n\t... 3 more";
    assert_eq!(complaint(&format!("{error}{stack}")), Some("Caused by: java.lang.VerifyError: bad"));
    assert_eq!(complaint(&format!("{error}* Done")), Some(error.trim()));
}
