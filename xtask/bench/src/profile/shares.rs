//! A fixture whose parts take known shares of its time.

use std::env::{self, consts::EXE_SUFFIX};
use std::process::Command;

use anyhow::{Context, Result};
use gin::profile::Profile;
use itertools::Itertools;
use serde_json::Value;
use tempfile::TempDir;

use super::output_of;
use crate::Targets;
use crate::build::{self, Build};
use crate::steps::read_json;

const PARTS: [&str; 5] = ["countedLoop", "tinyCalls", "recursion", "intrinsic", "library"];
/// Each part has each of these in one of the runs.
const SHARES: [f64; 5] = [0.40, 0.28, 0.18, 0.10, 0.04];
const NANOS: f64 = 3e9;
const TRIAL_TURNS: f64 = 200.0;
const MOST_POINTS: f64 = 10.0;
/// In a heap that grows, the first touch of each page can make an allocation ten times as slow as in steady state.
const STEADY_HEAP: [&str; 3] = ["-Xms512m", "-Xmx512m", "-XX:+AlwaysPreTouch"];

pub fn run(targets: &mut Targets) -> Result<()> {
    let build = Build::of_class("Shares", include_str!("Shares.java"), include_str!("SharesTest.java"))?;
    let trial = plain_nanos(&build, &PARTS.map(|_| TRIAL_TURNS).iter().join(","))?;
    let (mut of_workload, mut of_counters) = (Score::default(), Score::default());
    for shift in 0..PARTS.len() {
        let planned = SHARES.iter().cycle().skip(shift);
        let turns =
            trial.iter().zip(planned).map(|(nanos, share)| (TRIAL_TURNS * NANOS * share / nanos).ceil()).join(",");
        let (plain, (sampled, counted)) = (plain_nanos(&build, &turns)?, profiled_times(&build, &turns)?);
        println!("workload: {}", of_workload.add(&plain, &sampled));
        println!("counters: {}", of_counters.add(&plain, &counted));
    }
    of_workload.check("the workload's profile", targets);
    of_counters.check("the tests' counters", targets);
    Ok(())
}

#[derive(Default)]
struct Score {
    worst: f64,
    in_order: usize,
}

impl Score {
    /// Takes the times of one mix, and gives a line with its shares.
    fn add(&mut self, plain: &[f64], profiled: &[f64]) -> String {
        let shares = |times: &[f64]| times.iter().map(|part| 100.0 * part / times.iter().sum::<f64>()).collect_vec();
        let pairs = shares(plain).into_iter().zip(shares(profiled)).collect_vec();
        self.worst = pairs.iter().map(|(known, seen)| (known - seen).abs()).fold(self.worst, f64::max);
        self.in_order += usize::from(order(plain) == order(profiled));
        PARTS.iter().zip(pairs).map(|(part, (known, seen))| format!("{part} {known:.1} as {seen:.1}")).join(", ")
    }

    fn check(&self, source: &str, targets: &mut Targets) {
        let (Score { worst, in_order }, mixes) = (self, PARTS.len());
        targets.check(*in_order == mixes, format!("by {source}, the order is right in {in_order} of {mixes}"), "all");
        let figure = format!("by {source}, the worst share is off by {worst:.1} points");
        targets.check(*worst <= MOST_POINTS, figure, "at most 10");
    }
}

fn plain_nanos(build: &Build, turns: &str) -> Result<Vec<f64>> {
    let mut java = Command::new(build::java());
    java.args(STEADY_HEAP).arg("-cp").arg(env::join_paths(build.classpath())?).args(["bench.SharesTest", turns]);
    Ok(output_of(&mut java)?.lines().map(str::parse).try_collect()?)
}

/// Gives each part's time by the workload's profile, and by the tests' counters.
fn profiled_times(build: &Build, turns: &str) -> Result<(Vec<f64>, Vec<f64>)> {
    let results = TempDir::new()?;
    let mut gin = Command::new(env::current_exe()?.with_file_name(format!("gin{EXE_SUFFIX}")));
    gin.args(["profile", "--workload=bench.SharesTest", "--output"]).arg(results.path());
    build.describe_to(gin.env("JAVA_TOOL_OPTIONS", format!("-Dturns={turns}")))?;
    output_of(&mut gin)?;
    let (methods, result) = (Profile::read(results.path())?.stacks().by_method(), results.path().join("result.json"));
    let result: Value = read_json(&result)?;
    let times = |part: &&str| {
        let name = format!("bench.Shares.{part}(int)");
        // Only hot methods are listed, and all the time of `recursion` lies in its callee.
        let hot = name.replace("recursion", "fibonacci");
        let sampled = result["workload"]["hotMethods"].as_array()?.iter().find(|it| it["method"] == hot);
        let share = sampled.map_or(Some(0.0), |it| it["inclusiveShare"].as_f64())?;
        Some((share, methods.get(&*name)?.total.nanos as f64))
    };
    PARTS.iter().map(times).collect::<Option<_>>().context("the profile lacks a part")
}

fn order(shares: &[f64]) -> Vec<usize> {
    (0..shares.len()).sorted_by(|&one, &other| shares[one].total_cmp(&shares[other])).collect()
}
