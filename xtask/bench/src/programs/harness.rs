//! Compiles, times and profiles a library's jobs, with nothing but the JDK.

use std::env::{self, consts::EXE_SUFFIX};
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use gin::measure::Interval;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use statrs::statistics::{Data, OrderStatistics};
use tempfile::TempDir;

use super::libraries::{Library, SHARED_SOURCES};
use crate::build::java;
use crate::jmh::QUICKEST_PERCENT;

/// Batches take a tenth of a second each.
const WARM_UP_BATCHES: &str = "50";
const TIMED_BATCHES: &str = "20";
const PROFILED_BATCHES: &str = "100";
/// A heap that grows would give each JVM another rate of collection.
const FIXED_HEAP: [&str; 2] = ["-Xms512m", "-Xmx512m"];
/// Without these, JFR charges inlined code to the nearest safepoint.
const EXACT_FRAMES: [&str; 2] = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints"];
const RISK: f64 = 0.05;

pub struct Harness<'a> {
    library: &'a Library,
    original: &'a [PathBuf],
    classes: TempDir,
}

#[derive(Serialize, Deserialize)]
pub struct Timing {
    pub job: String,
    /// The time of one run in each pair of JVMs, the original's first.
    pub nanos: Vec<[f64; 2]>,
    pub differs: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Hot {
    pub method: String,
    pub share: f64,
}

impl<'a> Harness<'a> {
    pub fn compile(library: &'a Library, original: &'a [PathBuf]) -> Result<Harness<'a>> {
        let classes = TempDir::new()?;
        let mut javac = Command::new(java().with_file_name(format!("javac{EXE_SUFFIX}")));
        javac.args(["-proc:none", "-encoding", "UTF-8", "-cp"]).arg(env::join_paths(original)?);
        for source in SHARED_SOURCES.iter().chain(library.jobs) {
            let file = classes.path().join(format!("{}.java", source.class));
            fs::write(&file, source.text)?;
            javac.arg(file);
        }
        xtask::run(javac.arg("-d").arg(classes.path()))?;
        Ok(Harness { library, original, classes })
    }

    pub fn time(&self, job: &str, patched: &[PathBuf], pairs: u16) -> Result<Timing> {
        let (mut nanos, mut digests) = (Vec::new(), Vec::new());
        for pair in 0..pairs {
            let mut times = [0.0; 2];
            // The sides take turns to go first, so that a drift in the machine's speed favours neither.
            for side in if pair % 2 == 0 { [0, 1] } else { [1, 0] } {
                let said =
                    self.run([self.original, patched][side], &["bench.Driver", job, WARM_UP_BATCHES, TIMED_BATCHES])?;
                let (digest, batches) = said.split_once('\n').context("the driver printed no times")?;
                let batches: Vec<f64> = batches.lines().map(str::parse).try_collect()?;
                times[side] = Data::new(batches).percentile(QUICKEST_PERCENT);
                digests.push(digest.to_owned());
            }
            nanos.push(times);
        }
        Ok(Timing { job: job.to_owned(), nanos, differs: !digests.iter().all_equal() })
    }

    /// The original's methods, the hottest first.
    pub fn profile(&self) -> Result<Vec<Hot>> {
        let mut words = EXACT_FRAMES.to_vec();
        words.extend(["bench.Hottest", self.library.package, WARM_UP_BATCHES, PROFILED_BATCHES]);
        words.extend(self.library.jobs.iter().map(|job| job.class));
        let hot = |line: &str| {
            let (share, method) = line.split_once(' ').context("a line of the profile has no method")?;
            Ok(Hot { method: method.to_owned(), share: share.parse()? })
        };
        self.run(self.original, &words)?.lines().map(hot).collect()
    }

    fn run(&self, version: &[PathBuf], words: &[&str]) -> Result<String> {
        let classpath = env::join_paths(version.iter().map(PathBuf::as_path).chain([self.classes.path()]))?;
        let mut java = Command::new(java());
        let output = java.args(FIXED_HEAP).arg("-cp").arg(classpath).args(words).stderr(Stdio::inherit()).output()?;
        ensure!(output.status.success(), "`java {}` failed", words.join(" "));
        Ok(String::from_utf8(output.stdout)?)
    }
}

/// The speed-up of one run of each job. Without timings there was no patch, and so no change.
pub fn speed_up(timings: &[Timing]) -> Interval {
    let Some(first) = timings.first() else { return Interval { estimate: 1.0, low: 1.0, high: 1.0 } };
    let total = |pair: usize, side: usize| timings.iter().map(|timing| timing.nanos[pair][side]).sum::<f64>();
    Interval::of_ratio(&(0..first.nanos.len()).map(|pair| total(pair, 0) / total(pair, 1)).collect_vec(), RISK)
}
