//! Gin's `RandomSampler` on the same work. Every variant of Gin's counts as distinct.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use tempfile::TempDir;

use super::Bench;
use super::ours::Sample;
use crate::Targets;
use crate::build::{self, SOURCES};

const PATCH_INDEX: usize = 0;
const TEST_PASSED: usize = 9;
const PATCHES_IN_SUBPROCESS: usize = 200;
/// Gin logs every patch, so a log that stands still this long means that it hangs.
const LONGEST_SILENCE: Duration = Duration::from_secs(120);

pub fn in_subprocess(bench: &Bench, targets: &mut Targets) -> Result<()> {
    let patches = bench.arguments.gin_patches.unwrap_or(PATCHES_IN_SUBPROCESS);
    let theirs = variants_per_second(bench, &bench.method_file, patches, &["-j"])?;
    let times = bench.main_run()?.distinct_per_second() / theirs;
    targets.check(times >= 100.0, format!("{times:.0} times Gin's variants a second with -j"), "at least 100");
    Ok(())
}

pub fn in_process(bench: &Bench, targets: &mut Targets) -> Result<()> {
    let rows = gin::propose::method_file::read(&bench.method_file)?;
    let name = bench.arguments.loop_free.as_deref().unwrap_or_default();
    let row = rows.iter().find(|row| row.pattern.to_string().contains(name));
    let row = row.with_context(|| format!("the method file has no {name}"))?;
    let file = tempfile::NamedTempFile::new()?;
    let tests = row.tests.iter().map(|(class, method)| format!("{class}.{method} []")).join(",");
    fs::write(&file, format!("\"Method\",\"Tests\"\n\"{}\",\"{tests}\"\n", row.pattern))?;

    let patches = bench.arguments.patches;
    let theirs = variants_per_second(bench, file.path(), bench.arguments.gin_patches.unwrap_or(patches), &[])?;
    let sample = Sample::of(&bench.build, &bench.arguments.flags).with("--method-file", file.path().display());
    let ours = sample.with("--patch-count", patches).run()?;
    println!("gin: {ours}");
    let times = ours.distinct_per_second() / theirs;
    targets.check(times >= 10.0, format!("{times:.1} times Gin in its own process, on {}", row.pattern), "at least 10");
    Ok(())
}

fn variants_per_second(bench: &Bench, method_file: &Path, patches: usize, flags: &[&str]) -> Result<f64> {
    let drawing = ["-et", "STATEMENT", "-ps", "1", "-pn", &patches.to_string(), "-x", "1000"];
    let ran = run(bench, "RandomSampler", method_file, &[&drawing, flags].concat())?;
    let records = csv::Reader::from_path(ran.rows()).into_iter().flat_map(csv::Reader::into_byte_records).flatten();
    let records = records.collect_vec();
    let tested = records.iter().map(|row| &row[PATCH_INDEX]).dedup().count();
    let any_passed = records.iter().any(|row| &row[TEST_PASSED] == b"true");
    let log = String::from_utf8_lossy(&fs::read(ran.log())?).lines().tail(10).join("\n");
    ensure!(tested == patches && any_passed, "Gin tested {tested} of {patches} patches, or no test passed:\n{log}");
    let rate = patches as f64 / ran.seconds;
    println!("Gin: {patches} variants in {:.1} s: {rate:.2} a second", ran.seconds);
    Ok(rate)
}

/// What one of Gin's samplers left.
pub struct Ran {
    folder: TempDir,
    seconds: f64,
}

impl Ran {
    pub fn rows(&self) -> PathBuf {
        self.folder.path().join("rows.csv")
    }

    fn log(&self) -> PathBuf {
        self.folder.path().join("log")
    }
}

/// Runs one of Gin's samplers with fail-fast.
pub fn run(bench: &Bench, tool: &str, method_file: &Path, flags: &[&str]) -> Result<Ran> {
    let classpath = bench.arguments.gin_classpath.as_ref().context("this part needs --gin-classpath")?;
    let classpath: Vec<_> = env::split_paths(classpath).map(std::path::absolute).try_collect()?;
    let ran = Ran { folder: TempDir::new()?, seconds: 0.0 };
    let log = File::create(ran.log())?;
    let mut command = Command::new(build::java());
    command.current_dir(bench.build.root()).stdout(log.try_clone()?).stderr(log.try_clone()?);
    command.arg("-cp").arg(env::join_paths(classpath)?).args([&format!("gin.util.{tool}"), "-d", SOURCES]);
    command.arg("-c").arg(env::join_paths(bench.build.classpath())?).arg("-m").arg(method_file);
    command.arg("-o").arg(ran.rows()).arg("-ff").args(flags);

    let started = Instant::now();
    let mut child = command.spawn().context("java did not start")?;
    while child.try_wait()?.is_none() {
        if log.metadata()?.modified()?.elapsed().unwrap_or_default() > LONGEST_SILENCE {
            child.kill()?;
            bail!("Gin hangs. For its own process, choose a method without loops with --loop-free");
        }
        thread::sleep(Duration::from_millis(20));
    }
    Ok(Ran { seconds: started.elapsed().as_secs_f64(), ..ran })
}
