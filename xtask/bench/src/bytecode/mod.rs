//! Puts every class of some libraries through each of the worker's bytecode passes, and then through the verifier.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use gin::jvm::WorkerFiles;
use itertools::Itertools;
use tempfile::TempDir;
use zip::ZipArchive;

use crate::Targets;
use crate::build::java;

const SHOWN_FAILURES: usize = 40;

#[derive(clap::Args)]
pub struct Arguments {
    /// Jars, which see each other. A class that needs any other library is left out
    #[arg(required = true)]
    jars: Vec<PathBuf>,
}

struct Verified {
    classes: usize,
    left_out: usize,
    passes: usize,
    failures: Vec<String>,
}

pub fn run(arguments: &Arguments, targets: &mut Targets) -> Result<()> {
    let folder = TempDir::new()?;
    for jar in &arguments.jars {
        ZipArchive::new(File::open(jar).with_context(|| format!("cannot read {}", jar.display()))?)?
            .extract(&folder)?;
    }
    // A multi-release jar has second versions of its classes there.
    let _ = fs::remove_dir_all(folder.path().join("META-INF"));
    let Verified { classes, left_out, passes, failures } = verify(folder.path())?;
    failures.iter().take(SHOWN_FAILURES).for_each(|failure| println!("{failure:.400}"));
    let figure = format!("{} failures of {passes} passes on {classes} classes, {left_out} left out", failures.len());
    targets.check(classes > 0 && failures.is_empty(), figure, "none");
    Ok(())
}

fn verify(classes: &Path) -> Result<Verified> {
    let folder = TempDir::new()?;
    let (worker, program) = (WorkerFiles::unpack(folder.path())?, folder.path().join("Passes.java"));
    fs::write(&program, include_str!("Passes.java"))?;
    let mut java = Command::new(java());
    let output = java.arg("-cp").arg(worker.jar()).arg(program).arg(classes).stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "the passes did not run to their end");
    let text = String::from_utf8_lossy(&output.stdout);
    let said = |word: &'static str| text.lines().filter_map(move |line| line.strip_prefix(word));
    let counts = said("classes ").flat_map(|counts| counts.split(' ')).flat_map(str::parse::<usize>).collect_tuple();
    let (classes, all) = counts.context("the classes were not counted")?;
    let failures = said("failed ").map(str::to_owned).collect();
    Ok(Verified { classes, left_out: all - classes, passes: said("ran ").count(), failures })
}

#[test]
fn awkward_code_comes_through_every_pass() {
    // This method is just under the JVM's limit, so that any probe would take it past that.
    let full = (0..16378).map(|key| format!("case {key}:")).join("");
    let source = include_str!("Awkward.java").replace("// FULL", &full);
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("Awkward.java"), source).unwrap();
    let mut javac = Command::new(java().with_file_name("javac"));
    xtask::run(javac.current_dir(&folder).args(["-g", "-parameters", "Awkward.java"])).unwrap();

    let verified = verify(folder.path()).unwrap();
    assert_eq!(verified.failures, [""; 0]);
    assert_eq!((verified.classes, verified.left_out, verified.passes), (8, 0, 14));
}
