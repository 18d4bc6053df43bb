//! Runs every job briefly on projects, applies each `all.patch`, and runs the project's own full build on it.

mod checkout;
mod jobs;

use std::path::PathBuf;

use anyhow::Result;
use itertools::Itertools;

use crate::Targets;
use checkout::{Checkout, Outcome};

const LEAST_PROJECTS: usize = 15;

#[derive(clap::Args)]
pub struct Arguments {
    /// Maven or Gradle projects. The sweep works on copies, with the installed command and plugins
    #[arg(required = true)]
    projects: Vec<PathBuf>,
    /// Each project's copy, logs and results go to a folder of its name in here. Steps that went well are not run again
    #[arg(long, default_value = "target/bench/sweep")]
    output: PathBuf,
    /// The budget of each job that has one. Simplify gets five times as much
    #[arg(long, default_value = "15")]
    seconds: u32,
    /// More flags for each job, such as `--workers=1`
    #[arg(last = true)]
    flags: Vec<String>,
}

pub fn run(arguments: &Arguments, targets: &mut Targets) -> Result<()> {
    let mut outcomes = Vec::new();
    for project in &arguments.projects {
        println!("\n== {}", project.display());
        let mut checkout = Checkout::open(project, arguments)?;
        jobs::run_all(&mut checkout)?;
        outcomes.extend(checkout.outcomes);
    }
    println!("\n== In all");
    let counts = outcomes.into_iter().counts();
    let count = |outcome| counts.get(&outcome).copied().unwrap_or(0);
    let projects = arguments.projects.len();
    println!("{} steps went well, and gin declined {} with a message", count(Outcome::Done), count(Outcome::Declined));
    targets.check(projects >= LEAST_PROJECTS, format!("{projects} projects"), &LEAST_PROJECTS.to_string());
    let faults = [
        (Outcome::InternalError, "internal errors"),
        (Outcome::WrongVerdict, "wrong verdicts"),
        (Outcome::BrokenBuild, "builds that a patch breaks"),
        (Outcome::Unbuildable, "builds that fail without a patch too"),
    ];
    for (outcome, name) in faults {
        targets.check(count(outcome) == 0, format!("{} {name}", count(outcome)), "none");
    }
    Ok(())
}
