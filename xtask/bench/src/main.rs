//! `cargo xtask bench`: measures gin, and says whether each target holds.

mod build;
mod builds;
mod bytecode;
mod commits;
mod confirmation;
mod diffs;
mod equivalents;
mod gate;
mod generate;
mod history;
mod improve;
mod jmh;
mod planted;
mod profile;
mod programs;
mod repair;
mod sampling;
mod scale;
mod searches;
mod simplify;
mod steps;
mod sweep;
mod usage;

use std::fmt::Display;
use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask bench", about)]
enum Benchmark {
    /// What the installed `mvn gin:improve` finds in projects, checked with their tests and with JMH
    Improve(improve::Arguments),
    /// Whether `gin improve` makes the everyday jobs of ten libraries faster, timed without gin
    Programs(programs::Arguments),
    /// What `gin simplify` finds in projects, checked with their own builds
    Simplify(simplify::Arguments),
    /// What `gin profile` costs, and whether its shares and covering tests are true
    Profile(profile::Arguments),
    /// The speed and the verdicts of `gin sample`
    Sampling(sampling::Arguments),
    /// What `improve` confirms with each search, given the same time and no rewrites
    Searches(searches::Arguments),
    /// How many of twenty one-statement gains a default `improve` delivers, and how fast it searches and confirms
    Planted,
    /// How often confirmation accepts equally fast methods, and planted gains
    Confirmation(confirmation::Arguments),
    /// Whether the baseline has the same tests and results as projects' own builds, on any JDKs and Mavens
    Builds(builds::Arguments),
    /// Whether every job runs on projects without an internal error, and their own builds pass with each `all.patch`
    Sweep(sweep::Arguments),
    /// Whether every class of some libraries comes through each bytecode pass and the JVM's verifier
    Bytecode(bytecode::Arguments),
    /// The time to the preview, and the engine's memory, on a generated build of a million lines
    Scale(scale::Arguments),
    /// False alarms of the gate, and the planted regressions that it catches
    Gate(gate::Arguments),
    /// The verdicts of `gin analyse` on real speed-up commits, some of which changed behaviour
    Commits(commits::Arguments),
    /// The verdicts of `gin mcp` on diffs that models wrote, and whether those that pass also pass the project's build
    Diffs(diffs::Arguments),
    /// Whether equivalents pass their tests, what they find in analyzers, and whether improve's gains survive them
    Equivalents(equivalents::Arguments),
    /// A patch's speed-up according to JMH, on the benchmark that gin wrote for it
    Jmh(jmh::Arguments),
    /// The coverage, mutation score and steadiness of generated tests, beside EvoSuite's
    Generate(generate::Arguments),
    /// What `gin repair` fixes in QuixBugs, and whether its top fixes agree with the reference programs
    Quixbugs(repair::quixbugs::Arguments),
    /// Whether `gin repair` finds real fixes again, given the tests that came with them
    Fixes(repair::fixes::Arguments),
    /// What repair's test samplings and predicates cost and find on seeded faults; also refits the predicates' weights
    Faults(repair::faults::Arguments),
    /// Loads every core until its input ends
    #[command(hide = true)]
    Spin,
}

/// Prints figures, and remembers whether any missed its target.
#[derive(Default)]
struct Targets {
    missed: usize,
}

impl Targets {
    fn check(&mut self, holds: bool, figure: impl Display, target: &str) {
        println!("{} {figure} (target: {target})", if holds { "holds: " } else { "MISSED:" });
        self.missed += usize::from(!holds);
    }
}

fn main() -> ExitCode {
    let mut targets = Targets::default();
    let ran = match Benchmark::parse() {
        Benchmark::Improve(arguments) => improve::run(&arguments, &mut targets),
        Benchmark::Programs(arguments) => programs::run(&arguments, &mut targets),
        Benchmark::Simplify(arguments) => simplify::run(&arguments, &mut targets),
        Benchmark::Profile(arguments) => profile::run(&arguments, &mut targets),
        Benchmark::Sampling(arguments) => sampling::run(&arguments, &mut targets),
        Benchmark::Searches(arguments) => searches::run(&arguments, &mut targets),
        Benchmark::Planted => planted::run(&mut targets),
        Benchmark::Confirmation(arguments) => confirmation::run(&arguments, &mut targets),
        Benchmark::Builds(arguments) => builds::run(&arguments, &mut targets),
        Benchmark::Sweep(arguments) => sweep::run(&arguments, &mut targets),
        Benchmark::Bytecode(arguments) => bytecode::run(&arguments, &mut targets),
        Benchmark::Scale(arguments) => scale::run(&arguments, &mut targets),
        Benchmark::Gate(arguments) => gate::run(&arguments, &mut targets),
        Benchmark::Commits(arguments) => commits::run(&arguments, &mut targets),
        Benchmark::Diffs(arguments) => diffs::run(&arguments, &mut targets),
        Benchmark::Equivalents(arguments) => equivalents::run(&arguments, &mut targets),
        Benchmark::Jmh(arguments) => jmh::run(&arguments, &mut targets),
        Benchmark::Generate(arguments) => generate::run(&arguments, &mut targets),
        Benchmark::Quixbugs(arguments) => repair::quixbugs::run(&arguments, &mut targets),
        Benchmark::Fixes(arguments) => repair::fixes::run(&arguments, &mut targets),
        Benchmark::Faults(arguments) => repair::faults::run(&arguments, &mut targets),
        Benchmark::Spin => confirmation::spin(),
    };
    match ran {
        Ok(()) if targets.missed == 0 => ExitCode::SUCCESS,
        Ok(()) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}
