//! Repairs each Java program of QuixBugs, and compares the top fix with the reference program.

use std::env::{self, consts::EXE_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use gin::behaviour::{Change, Checker, Drift, Proof};
use gin::edit::{FileChange, Splice, Variant};
use gin::evaluate::{Baseline, Scope, Settings, Target, Workspace};
use gin::measure::{self, Recording};
use gin::project::{Module, Project, SourceSet, TestRun};
use gin::{Artifact, Cancel, Host};
use itertools::Itertools;
use tempfile::TempDir;

use super::results::{self, TopFix};
use crate::Targets;
use crate::build::{Quiet, java};

const MAIN: &str = "src/main/java/java_programs";
const TESTS: &str = "src/test/java/java_testcases/junit";
const SHARED: [&str; 2] = ["Node.java", "WeightedEdge.java"];
const ORACLE: &str = "QuixFixOracleHelper.java";
const RESULTS: &str = "target/gin/repair";
const INPUTS: usize = 1000;
const LEAST_INPUTS: usize = 50;

#[derive(clap::Args)]
pub struct Arguments {
    /// A clone of QuixBugs
    folder: PathBuf,
    /// For each program
    #[arg(long, default_value = "60s")]
    budget: String,
    /// Only these programs
    #[arg(long, value_delimiter = ',')]
    programs: Vec<String>,
    /// Keep each program's project and results here, and do not repeat a finished run
    #[arg(long)]
    keep: Option<PathBuf>,
    /// More flags for `gin repair`
    #[arg(last = true)]
    flags: Vec<String>,
}

pub fn run(arguments: &Arguments, targets: &mut Targets) -> Result<()> {
    let temporary = TempDir::new()?;
    let work = std::path::absolute(arguments.keep.as_deref().unwrap_or(temporary.path()))?;
    let listing =
        fs::read_dir(arguments.folder.join("java_testcases/junit")).context("that is no clone of QuixBugs")?;
    let names =
        listing.flatten().filter_map(|it| Some(it.file_name().to_str()?.strip_suffix("_TEST.java")?.to_owned()));
    let names =
        names.filter(|name| arguments.programs.is_empty() || arguments.programs.contains(name)).sorted().collect_vec();

    let mut fixed = Vec::new();
    for name in &names {
        let root = work.join(name);
        let result = finished(&root).map_or_else(|| repair(arguments, name, &root), Ok)?;
        let is_fixed = root.join(RESULTS).join("all.patch").exists() && results::mends_all(&result);
        println!(
            "{name}: {} after {} variants",
            if is_fixed { "a plausible fix" } else { "no fix" },
            result["variants"]
        );
        fixed.extend(is_fixed.then(|| name.clone()));
    }
    targets.check(fixed.len() >= 22, format!("{} of {} have a plausible fix", fixed.len(), names.len()), "22 of 40");
    let fixes = if fixed.is_empty() { Vec::new() } else { judge(&arguments.folder, &fixed, &work)? };
    let agreeing = fixes.iter().filter(|fix| fix.is_right).count();
    targets.check(agreeing >= 16, format!("{agreeing} top fixes agree with the reference"), "16");
    results::check_standing(&fixes, targets);
    Ok(())
}

fn repair(arguments: &Arguments, name: &str, root: &Path) -> Result<serde_json::Value> {
    lay_out(&arguments.folder, "java_programs", &[name.to_owned()], root)?;
    let mut gin = Command::new(env::current_exe()?.with_file_name(format!("gin{EXE_SUFFIX}")));
    gin.args(["repair", "--budget", &arguments.budget]).args(&arguments.flags).arg("--root").arg(root);
    let output = gin.arg("--classpath").arg(env::join_paths(junit()?)?).output()?;
    ensure!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stderr));
    finished(root).context("the run left no result")
}

fn finished(root: &Path) -> Option<serde_json::Value> {
    let result: serde_json::Value =
        serde_json::from_slice(&fs::read(root.join(RESULTS).join("result.json")).ok()?).ok()?;
    (result["complete"] == true).then_some(result)
}

/// A fix agrees if no input tells it from the reference, while some input tells the faulty program from it.
fn judge(quixbugs: &Path, names: &[String], work: &Path) -> Result<Vec<TopFix>> {
    let folder = TempDir::new()?;
    let root = dunce::canonicalize(folder.path())?;
    lay_out(quixbugs, "correct_java_programs", names, &root)?;
    let workspace = &open(&root)?;
    let baseline = Baseline::take(workspace, &Scope::default(), &Settings::default(), &Quiet)?;
    let entries: Vec<Target> = names.iter().map(|name| entry(workspace, &root, name)).try_collect()?;
    let tests = entries.iter().map(|target| baseline.covering(target)).collect_vec();
    let recordings =
        measure::record_all(workspace, &entries.iter().zip(tests.iter().map(Vec::as_slice)).collect_vec())?;

    let (mut checker, mut fixes) = (Checker::new(workspace, 0), Vec::new());
    for (name, recording) in names.iter().zip(&recordings) {
        let (faulty, patched) = (work.join(name), TempDir::new()?);
        lay_out(quixbugs, "java_programs", std::slice::from_ref(name), patched.path())?;
        xtask::run(Command::new("git").current_dir(&patched).arg("apply").arg(faulty.join(RESULTS).join("all.patch")))?;
        let mut compare = |root, inputs| drift(workspace, &mut checker, recording, root, inputs);
        let (before, after) = (compare(&faulty, INPUTS / 5)?, compare(patched.path(), INPUTS)?);
        let verdict = match &after.example {
            Some(call) => format!("differs on {} of {} inputs, such as {call:.150}", after.changed, after.compared),
            None if after.compared < LEAST_INPUTS => format!("is undecided: only {} inputs", after.compared),
            None if before.changed == 0 => "is undecided: the inputs do not show the fault".to_owned(),
            None => format!("agrees on {} inputs", after.compared),
        };
        let stands_alone = finished(&faulty).is_some_and(|result| results::stands_alone(&result));
        fixes.push(TopFix { stands_alone, is_right: verdict.starts_with("agrees") });
        println!("{name}: {} {verdict}", if stands_alone { "a fix that stands alone" } else { "a guess" });
    }
    Ok(fixes)
}

/// From the reference to the program in another project.
fn drift(
    workspace: &Workspace,
    checker: &mut Checker,
    recording: &Recording,
    root: &Path,
    inputs: usize,
) -> Result<Drift> {
    let mut changes = Vec::new();
    for (module, path) in workspace.source_paths().into_iter().filter(|(_, path)| root.join(path).exists()) {
        let (file, text) = (workspace.source(module, &path)?, fs::read_to_string(root.join(&path))?);
        if text != file.text() {
            changes.push(FileChange { splices: vec![Splice { range: 0..file.text().len(), text }], file });
        }
    }
    let change =
        Change::of(workspace, &Variant { changes }, Proof::None)?.ok_or(anyhow::anyhow!("the fix does not compile"))?;
    Ok(checker.drift(&change, recording, inputs, 1)?.unwrap_or_default())
}

/// The method that the tests call.
fn entry(workspace: &Workspace, root: &Path, name: &str) -> Result<Target> {
    let tests = fs::read_to_string(root.join(TESTS).join(format!("{name}_TEST.java")))?;
    let file = workspace.source(0, &format!("{MAIN}/{name}.java"))?;
    let called =
        workspace.targets_in(0, &file, |it| it.class.ends_with(name) && tests.contains(&format!(".{}(", it.name)))?;
    called.into_iter().next().with_context(|| format!("the tests call no method of {name}"))
}

/// Copies programs from one of QuixBugs' folders, with their tests, into a project.
fn lay_out(quixbugs: &Path, programs: &str, names: &[String], root: &Path) -> Result<()> {
    let sources = names.iter().map(|name| (programs, format!("{name}.java"), MAIN));
    let shared = SHARED.map(|file| ("java_programs", file.to_owned(), MAIN));
    let tests = names.iter().map(|name| format!("{name}_TEST.java")).chain([ORACLE.to_owned()]);
    for (from, file, to) in sources.chain(shared).chain(tests.map(|file| ("java_testcases/junit", file, TESTS))) {
        let text =
            fs::read_to_string(quixbugs.join(from).join(&file)).with_context(|| format!("cannot read {file}"))?;
        fs::create_dir_all(root.join(to))?;
        fs::write(root.join(to).join(file), text.replace("correct_java_programs", "java_programs"))?;
    }
    Ok(())
}

fn open(root: &Path) -> Result<Workspace> {
    let module = Module {
        build_directory: root.join("target"),
        java: java(),
        main: SourceSet { roots: vec![root.join("src/main/java")], ..SourceSet::default() },
        test: SourceSet { roots: vec![root.join("src/test/java")], classpath: junit()?, ..SourceSet::default() },
        test_run: TestRun { working_directory: root.to_owned(), ..TestRun::default() },
        ..Module::default()
    };
    let project =
        Project { build_directory: root.join("target"), root: root.to_owned(), modules: vec![module], build: None };
    Ok(Workspace::open(&project, &root.join("target/scratch"), &Quiet, &Cancel::default())?)
}

fn junit() -> gin::Result<Vec<PathBuf>> {
    let jars = [["junit", "junit", "4.13.2"], ["org.hamcrest", "hamcrest-core", "1.3"]].map(|it| it.map(String::from));
    jars.into_iter().map(|[group, name, version]| Quiet.resolve(&Artifact { group, name, version })).collect()
}
