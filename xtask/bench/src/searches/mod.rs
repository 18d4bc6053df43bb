//! The searches against each other: what `improve` confirms with each, given the same time and no rewrites.

use std::path::PathBuf;

use anyhow::{Context, Result};
use gin::edit::Family;
use gin::options::Options;
use serde_json::Value as Json;
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;

use crate::Targets;
use crate::build::Build;

/// The first wins a tie.
const SEARCHES: [&str; 4] = ["local", "gp", "nsga2", "random"];
const RISK: f64 = 0.05;

#[derive(clap::Args)]
pub struct Arguments {
    /// A single-module Maven project [default: a method with four planted gains]
    #[arg(requires = "methods")]
    project: Option<PathBuf>,
    /// The project's methods to improve
    #[arg(long, requires = "project")]
    methods: Option<String>,
    /// How many runs each search gets
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u64).range(2..))]
    seeds: u64,
    /// The budget of each run
    #[arg(long, default_value = "30s")]
    budget: String,
}

pub fn run(arguments: &Arguments, targets: &mut Targets) -> Result<()> {
    let planted = || Build::of_class("Readings", include_str!("Readings.java"), include_str!("ReadingsTest.java"));
    let build = arguments.project.as_deref().map_or_else(planted, Build::copy_of)?;
    let mut gains = SEARCHES.map(|_| Vec::new());
    // The searches take turns, so that a change in the machine's speed falls on all alike.
    for seed in 1..=arguments.seeds {
        for (search, gains) in SEARCHES.iter().zip(&mut gains) {
            let result = improve(&build, arguments, search, seed)?;
            let speed_up = confirmed_speed_up(&result);
            println!("{search}, seed {seed}: {speed_up:.2} times, from {} variants", result["variants"]);
            gains.push(speed_up.ln());
        }
    }
    for (search, gains) in SEARCHES.iter().zip(&gains) {
        println!("{search}: {:.2} times, as the geometric mean", gains.mean().exp());
    }
    let ahead = SEARCHES.iter().zip(&gains).filter(|(_, ours)| is_clearly_higher(ours, &gains[0]));
    let best = ahead.max_by(|one, other| one.1.mean().total_cmp(&other.1.mean())).map_or(SEARCHES[0], |it| it.0);
    let default = Options::DEFINITIONS.iter().find(|option| option.name() == "search").and_then(|it| it.default);
    let default = default.context("`search` has no default")?;
    targets.check(default == best, format!("improve's default is {default}"), &format!("{best}, the best or its tie"));
    Ok(())
}

fn improve(build: &Build, arguments: &Arguments, search: &str, seed: u64) -> Result<Json> {
    let methods = arguments.methods.as_deref().unwrap_or("bench.Readings.score");
    let choices = ["--search", search, "--seed", &seed.to_string(), "--budget", &arguments.budget];
    build.improve(&[&choices[..], &["--methods", methods, "--edits", Family::SEARCH_DEFAULT]].concat())
}

/// The product over the accepted patches, of which a method has one at most.
fn confirmed_speed_up(result: &Json) -> f64 {
    let accepted = result["findings"].as_array().into_iter().flatten().filter(|it| it["verdict"] == "accepted");
    accepted.filter_map(|it| it["confirmation"]["figures"]["speedUp"]["estimate"].as_f64()).product()
}

/// A one-sided t-test on samples of one size. The risk is shared among the rivals of the first search.
fn is_clearly_higher(ours: &[f64], theirs: &[f64]) -> bool {
    let count = ours.len() as f64;
    let student = StudentsT::new(0.0, 1.0, 2.0 * count - 2.0).expect("there are at least two seeds");
    let error = ((ours.variance() + theirs.variance()) / count).sqrt();
    ours.mean() - theirs.mean() > error * student.inverse_cdf(1.0 - RISK / (SEARCHES.len() - 1) as f64)
}

#[test]
fn a_lead_within_the_noise_is_a_tie() {
    let usual = [0.0, 0.2, 0.4, 0.6, 0.8];
    let is_ahead_by = |lead: f64| is_clearly_higher(&usual.map(|gain| gain + lead), &usual);
    assert_eq!([-1.0, 0.0, 0.3, 1.0].map(is_ahead_by), [false, false, false, true]);
    assert!(!is_clearly_higher(&[0.0; 5], &[0.0; 5]));
}
