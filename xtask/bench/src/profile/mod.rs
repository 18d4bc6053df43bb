//! What profiling costs, and whether its figures are true.

mod coverage;
mod shares;

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use crate::Targets;
use crate::build::Build;

const MOST_TIMES_THE_SUITE: f64 = 1.5;

#[derive(clap::Args)]
pub struct Arguments {
    /// A single-module Maven project with JUnit 4 tests. The benchmark works on a copy
    project: Option<PathBuf>,
    /// Which parts to run
    #[arg(long, value_delimiter = ',', default_value = "shares,time,coverage")]
    parts: Vec<Part>,
    /// Where `time` leaves the project's profile, and `coverage` finds it
    #[arg(long, default_value = "target/bench/profile")]
    output: PathBuf,
    /// More flags for Maven
    #[arg(last = true)]
    flags: Vec<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    /// The shares of time on a fixture, against those of a plain run
    Shares,
    /// The installed `mvn gin:profile` against `mvn test`
    Time,
    /// The covering tests against JaCoCo's
    Coverage,
}

pub fn run(arguments: &Arguments, targets: &mut Targets) -> Result<()> {
    let build = arguments.project.as_deref().map(Build::copy_of).transpose()?;
    let build = || build.as_ref().context("this part needs a project");
    arguments.parts.iter().try_for_each(|part| match part {
        Part::Shares => shares::run(targets),
        Part::Time => time(build()?, arguments, targets),
        Part::Coverage => coverage::run(build()?, &arguments.output, targets),
    })
}

fn time(build: &Build, arguments: &Arguments, targets: &mut Targets) -> Result<()> {
    let seconds = |words: &[&str]| -> Result<f64> {
        let started = Instant::now();
        output_of(xtask::maven().current_dir(build.root()).args(&arguments.flags).args(words))?;
        Ok(started.elapsed().as_secs_f64())
    };
    let goal = format!("dev.ginrs:gin-maven-plugin:{}:profile", xtask::VERSION);
    let output = format!("-Dgin.output={}", std::path::absolute(&arguments.output)?.display());
    let profile = seconds(&[&goal, &output]).context("the goal needs `cargo xtask install` first")?;
    let suite = seconds(&["test", "-Dmaven.test.failure.ignore"])?;
    let figure = format!("profiling takes {profile:.0} s, {:.2} times the {suite:.0} s of mvn test", profile / suite);
    targets.check(profile <= MOST_TIMES_THE_SUITE * suite, figure, "at most 1.5");
    Ok(())
}

fn output_of(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output().with_context(|| format!("{command:?} did not start"))?;
    let text = String::from_utf8_lossy(&output.stdout).into_owned();
    ensure!(output.status.success(), "{command:?} failed:\n{text}");
    Ok(text)
}
