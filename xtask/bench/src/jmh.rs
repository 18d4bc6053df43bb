//! A second opinion on a patch's speed-up, from JMH. Of gin it uses only the benchmark's source.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result};
use gin::measure::Interval;
use statrs::statistics::{Data, OrderStatistics};
use tempfile::TempDir;

use crate::Targets;
use crate::build::java;

const JMH_VERSION: &str = "1.37";
const TOLERANCE: f64 = 0.15;
const ITERATIONS_A_SECOND: usize = 5;
/// A shared machine slows down by half for seconds at a time, and never speeds up, so the quickest iterations count.
pub const QUICKEST_PERCENT: usize = 10;

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder from which the patch applies; it is not changed
    #[arg(long)]
    project: PathBuf,
    /// The project's classes and libraries
    #[arg(long)]
    classpath: OsString,
    #[arg(long)]
    patch: PathBuf,
    /// The benchmark's source file
    #[arg(long)]
    benchmark: PathBuf,
    /// The reported speed-up and the ends of its interval, to check JMH's figure against
    #[arg(long, num_args = 3, value_names = ["ESTIMATE", "LOW", "HIGH"])]
    reported: Option<Vec<f64>>,
    #[command(flatten)]
    effort: Effort,
}

#[derive(clap::Args)]
pub struct Effort {
    /// JVMs for each side; the sides take turns
    #[arg(long, default_value_t = Effort::BRIEF.forks)]
    forks: usize,
    #[arg(long, default_value_t = Effort::BRIEF.warm_up_seconds)]
    warm_up_seconds: usize,
    #[arg(long, default_value_t = Effort::BRIEF.seconds)]
    seconds: usize,
    /// Of the patched sources
    #[arg(long)]
    encoding: Option<String>,
}

impl Effort {
    pub const BRIEF: Effort = Effort { forks: 3, warm_up_seconds: 2, seconds: 2, encoding: None };
}

/// Source files, by name.
pub type Sources = Vec<(String, Vec<u8>)>;

pub fn run(arguments: &Arguments, targets: &mut Targets) -> Result<()> {
    let classpath: Vec<PathBuf> = env::split_paths(&arguments.classpath).collect();
    let name = arguments.benchmark.file_stem().context("the benchmark must be a file")?.to_string_lossy();
    let source = fs::read_to_string(&arguments.benchmark).context("cannot read the benchmark")?;
    let sides = before_and_after(&arguments.project, &arguments.patch)?;
    let jmh = speed_up(&classpath, &sides, (&name, &source), &arguments.effort)?;
    if let Some(&[estimate, low, high]) = arguments.reported.as_deref() {
        check_agreement(jmh, Interval { estimate, low, high }, targets);
    }
    Ok(())
}

pub fn check_agreement(jmh: f64, reported: Interval, targets: &mut Targets) {
    targets.check(
        agrees(jmh, reported),
        format!("JMH {jmh:.2}x, gin {:.2}x", reported.estimate),
        "within the interval or 15%",
    );
}

pub fn agrees(jmh: f64, reported: Interval) -> bool {
    (reported.low..=reported.high).contains(&jmh) || (reported.estimate / jmh - 1.0).abs() <= TOLERANCE
}

/// The first side's time over the second's. Both are compiled here, in the same way, and shadow the class path.
pub fn speed_up(classpath: &[PathBuf], sides: &[Sources; 2], benchmark: (&str, &str), effort: &Effort) -> Result<f64> {
    let folder = TempDir::new()?;
    let libraries = [classpath, &fetch_jmh(folder.path())?].concat();
    let benchmark = (format!("{}.java", benchmark.0), benchmark.1.as_bytes().to_vec());
    let classpaths = [("original", &sides[0]), ("patched", &sides[1])].map(|(name, sources)| {
        compile(&folder.path().join(name), sources.iter().chain([&benchmark]), &libraries, effort)
    });
    let [original, patched] = classpaths;
    let (original, patched) = (original?, patched?);
    let mut iterations = [Vec::new(), Vec::new()];
    for _ in 0..effort.forks {
        iterations[0].extend(nanos(&original, folder.path(), effort)?);
        iterations[1].extend(nanos(&patched, folder.path(), effort)?);
    }
    let [(before, usually_before), (after, usually_after)] =
        iterations.map(Data::new).map(|mut nanos| (nanos.percentile(QUICKEST_PERCENT), nanos.percentile(50)));
    println!(
        "JMH: {before:.1} ns before and {after:.1} after; the medians are {usually_before:.1} and {usually_after:.1}"
    );
    Ok(before / after)
}

/// The POM of a project with one dependency.
pub fn pom_with(group: &str, name: &str, version: &str) -> String {
    format!(include_str!("pom.xml.in"), group = group, name = name, version = version)
}

fn fetch_jmh(folder: &Path) -> Result<Vec<PathBuf>> {
    fs::write(folder.join("pom.xml"), pom_with("org.openjdk.jmh", "jmh-generator-annprocess", JMH_VERSION))?;
    let goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath";
    xtask::run(xtask::maven().current_dir(folder).args(["--quiet", goal, "-Dmdep.outputFile=classpath"]))?;
    Ok(env::split_paths(&fs::read_to_string(folder.join("classpath"))?).collect())
}

pub fn before_and_after(project: &Path, patch: &Path) -> Result<[Sources; 2]> {
    let (copy, patch) = (TempDir::new()?, dunce::canonicalize(patch).context("cannot find the patch")?);
    let git = || {
        let mut git = Command::new("git");
        git.current_dir(copy.path()).arg("apply").arg(&patch);
        git
    };
    let listing = String::from_utf8(git().args(["--numstat", "-z"]).stderr(Stdio::inherit()).output()?.stdout)?;
    let paths: Vec<&str> = listing.split('\0').filter_map(|line| line.splitn(3, '\t').nth(2)).collect();
    for path in &paths {
        fs::create_dir_all(copy.path().join(path).parent().expect("it lies in the copy"))?;
        fs::copy(project.join(path), copy.path().join(path)).with_context(|| format!("cannot read {path}"))?;
    }
    xtask::run(&mut git())?;
    let read = |root: &Path| -> Result<Sources> {
        paths.iter().map(|&path| Ok((path.to_owned(), fs::read(root.join(path))?))).collect()
    };
    Ok([read(project)?, read(copy.path())?])
}

/// Gives the class path on which the result runs.
fn compile<'a>(
    folder: &Path,
    sources: impl Iterator<Item = &'a (String, Vec<u8>)>,
    libraries: &[PathBuf],
    effort: &Effort,
) -> Result<OsString> {
    let classes = folder.join("classes");
    fs::create_dir_all(&classes)?;
    let mut javac = Command::new(java().with_file_name("javac"));
    javac.args(["-nowarn", "-processor", "org.openjdk.jmh.generators.BenchmarkProcessor"]);
    javac.args(["-encoding", effort.encoding.as_deref().unwrap_or("UTF-8")]);
    javac.arg("-cp").arg(env::join_paths(libraries)?).arg("-d").arg(&classes);
    for (name, bytes) in sources {
        let file = folder.join(name);
        fs::create_dir_all(file.parent().expect("it lies in the folder"))?;
        fs::write(&file, bytes)?;
        javac.arg(file);
    }
    xtask::run(&mut javac)?;
    Ok(env::join_paths([&classes].into_iter().chain(libraries))?)
}

/// The score of each iteration in one new JVM.
fn nanos(classpath: &OsString, folder: &Path, effort: &Effort) -> Result<Vec<f64>> {
    let results = folder.join("results.json");
    let (length, count) = (format!("{}ms", 1000 / ITERATIONS_A_SECOND), |seconds: usize| seconds * ITERATIONS_A_SECOND);
    let mut jmh = Command::new(java());
    jmh.arg("-cp").arg(classpath).args(["org.openjdk.jmh.Main", "-foe", "true", "-v", "SILENT", "-f", "1"]);
    jmh.args(["-wi", &count(effort.warm_up_seconds).to_string(), "-w", &length]);
    jmh.args(["-i", &count(effort.seconds).to_string(), "-r", &length]);
    xtask::run(jmh.args(["-bm", "avgt", "-tu", "ns", "-rf", "json", "-rff"]).arg(&results))?;
    let results: serde_json::Value = serde_json::from_slice(&fs::read(results)?)?;
    serde_json::from_value(results[0]["primaryMetric"]["rawData"][0].clone()).context("JMH gave no scores")
}
