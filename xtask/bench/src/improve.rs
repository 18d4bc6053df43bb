//! Runs the Maven goal on copies of projects, and checks what it claims.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use gin::measure::Interval;
use itertools::Itertools;
use serde_json::Value as Json;

use crate::build::Build;
use crate::usage::Usage;
use crate::{Targets, jmh};

const WORTHWHILE: f64 = 1.2;
const DEFAULT_BUDGET_SECONDS: f64 = 300.0;
const MOST_MEBIBYTES: usize = 3072;

#[derive(clap::Args)]
pub struct Arguments {
    /// Single-module Maven projects. The benchmark works on copies
    #[arg(required = true)]
    projects: Vec<PathBuf>,
    /// The results of each project go to a folder of its name in here
    #[arg(long, default_value = "target/bench")]
    output: PathBuf,
    /// Judge the results that are in `output`, without running the goal again
    #[arg(long)]
    again: bool,
    /// A goal that the patched project must pass besides its tests, such as `checkstyle:check`
    #[arg(long, value_name = "GOAL")]
    style: Vec<String>,
    #[command(flatten)]
    effort: jmh::Effort,
    /// More flags for Maven
    #[arg(last = true)]
    flags: Vec<String>,
}

/// An accepted patch.
struct Claim {
    kinds: Vec<String>,
    reported: Interval,
    /// `None` where its calls cannot be written as source.
    jmh: Option<f64>,
}

pub fn run(arguments: &Arguments, targets: &mut Targets) -> Result<()> {
    let mut claims = Vec::new();
    for project in &arguments.projects {
        println!("\n== {}", project.display());
        let name = dunce::canonicalize(project)?.file_name().context("a project has a name")?.to_owned();
        let output = std::path::absolute(arguments.output.join(name))?;
        let build = Build::copy_of(project)?;
        let cost = (!arguments.again).then(|| improve(&build, &output, arguments)).transpose()?;
        claims.extend(read_claims(&build, &output, &arguments.effort)?);
        let suite = check_patched(&build, &output, arguments, targets)?;
        if let Some((seconds, mebibytes)) = cost {
            let allowed = DEFAULT_BUDGET_SECONDS + 3.0 * suite;
            targets.check(
                seconds <= allowed,
                format!("{seconds:.0} s"),
                &format!("{allowed:.0} s, the budget and three suites"),
            );
            targets.check(mebibytes < MOST_MEBIBYTES, format!("{mebibytes} MiB at the peak"), "under 3 GiB");
        }
    }
    println!("\n== In all");
    let worthwhile = claims.iter().filter(|claim| claim.reported.estimate >= WORTHWHILE).collect_vec();
    let kinds: BTreeSet<&String> = worthwhile.iter().flat_map(|claim| &claim.kinds).collect();
    let found = format!(
        "{} patches of {WORTHWHILE} times or better, of the kinds {}",
        worthwhile.len(),
        kinds.iter().join(", ")
    );
    targets.check(worthwhile.len() >= 12 && kinds.len() >= 5, found, "12 in five kinds, over four libraries");
    let repeated = claims.iter().filter_map(|claim| Some((claim.jmh?, claim.reported))).collect_vec();
    let agreeing = repeated.iter().filter(|&&(jmh, reported)| jmh::agrees(jmh, reported)).count();
    let figure = format!(
        "JMH agrees on {agreeing} of {} patches, and cannot repeat {}",
        repeated.len(),
        claims.len() - repeated.len()
    );
    targets.check(!repeated.is_empty() && 10 * agreeing >= 9 * repeated.len(), figure, "9 of 10");
    let slower = repeated.iter().filter(|(jmh, _)| *jmh < 1.0).count();
    targets.check(slower == 0, format!("JMH finds {slower} slower"), "none");
    Ok(())
}

/// The seconds that the goal took, and its peak memory with Maven's.
fn improve(build: &Build, output: &Path, arguments: &Arguments) -> Result<(f64, usize)> {
    let mut goal = maven(build, arguments);
    goal.arg(format!("dev.ginrs:gin-maven-plugin:{}:improve", xtask::VERSION));
    let (started, mut peak) = (Instant::now(), 0);
    let mut child = goal.arg(format!("-Dgin.output={}", output.display())).spawn()?;
    while child.try_wait()?.is_none() {
        peak = peak.max(Usage::of(&child).mebibytes);
        thread::sleep(Duration::from_secs(1));
    }
    ensure!(child.wait()?.success(), "the goal failed; it needs `cargo xtask install` first");
    Ok((started.elapsed().as_secs_f64(), peak))
}

fn read_claims(build: &Build, output: &Path, effort: &jmh::Effort) -> Result<Vec<Claim>> {
    let result: Json = serde_json::from_slice(&fs::read(output.join("result.json"))?)?;
    let findings = result["findings"].as_array().context("the result has no findings")?;
    let claim = |finding: &Json| -> Result<Claim> {
        let speed_up = &finding["confirmation"]["figures"]["speedUp"];
        let figure = |name: &str| speed_up[name].as_f64().context("an accepted patch has no figures");
        let reported = Interval { estimate: figure("estimate")?, low: figure("low")?, high: figure("high")? };
        let repeat = |file: &str| {
            let (file, patch) = (output.join(file), finding["patchFile"].as_str().context("it has no file")?);
            let sides = jmh::before_and_after(build.root(), &output.join(patch))?;
            let name = file.file_stem().context("a benchmark has a name")?.to_string_lossy();
            jmh::speed_up(&build.classpath(), &sides, (&name, &fs::read_to_string(&file)?), effort)
        };
        let jmh = finding["benchmarkFile"].as_str().map(repeat).transpose()?;
        let Interval { estimate, low, high } = reported;
        let second = jmh.map_or("no benchmark".to_owned(), |jmh| format!("JMH {jmh:.2}"));
        println!("{} {}: {estimate:.2} ({low:.2} to {high:.2}), {second}", finding["method"], finding["edits"]);
        Ok(Claim { kinds: serde_json::from_value(finding["edits"].clone())?, reported, jmh })
    };
    findings.iter().filter(|finding| finding["verdict"] == "accepted").map(claim).collect()
}

/// Applies `all.patch`, if there is one, and gives the seconds that the tests then take.
fn check_patched(build: &Build, output: &Path, arguments: &Arguments, targets: &mut Targets) -> Result<f64> {
    let patch = output.join("all.patch");
    if patch.exists() {
        xtask::run(Command::new("git").current_dir(build.root()).arg("apply").arg(patch))?;
    }
    let mut check = |goal: &str| -> Result<()> {
        let passes = maven(build, arguments).arg(goal).output()?.status.success();
        targets.check(passes, format!("mvn {goal} {} once patched", if passes { "passes" } else { "fails" }), "passes");
        Ok(())
    };
    let started = Instant::now();
    check("test")?;
    let seconds = started.elapsed().as_secs_f64();
    arguments.style.iter().try_for_each(|goal| check(goal))?;
    Ok(seconds)
}

fn maven(build: &Build, arguments: &Arguments) -> Command {
    let mut maven = xtask::maven();
    maven.current_dir(build.root()).args(&arguments.flags);
    maven
}
