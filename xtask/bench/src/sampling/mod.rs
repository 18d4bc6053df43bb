//! The speed and the verdicts of `gin sample`, on blind single statement edits with fail-fast.

mod agreement;
mod aware;
mod deletions;
mod endurance;
mod large_file;
mod limit;
mod ours;
mod rival;

use std::cell::OnceCell;
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ValueEnum;

use crate::Targets;
use crate::build::Build;
use ours::{Sample, Sampled};

#[derive(clap::Args)]
pub struct Arguments {
    /// A single-module Maven project. The benchmark works on a copy
    project: PathBuf,
    /// Methods of that project and their tests, in Gin's format
    method_file: PathBuf,
    /// Which parts to run, comma-separated [default: all, but those against Gin only with --gin-classpath]
    #[arg(long, value_delimiter = ',')]
    parts: Vec<Part>,
    /// The class path of a built Gin
    #[arg(long, value_name = "PATHS")]
    gin_classpath: Option<OsString>,
    /// What Gin's DeleteEnumerator wrote for these methods, which saves running it; may be repeated
    #[arg(long, value_name = "FILE")]
    gin_deletions: Vec<PathBuf>,
    /// How many patches to draw. The endurance part draws ten times as many
    #[arg(long, default_value_t = 5000)]
    patches: usize,
    /// How many patches Gin draws [default: 200 with -j, and as many as gin in its own process]
    #[arg(long)]
    gin_patches: Option<usize>,
    /// The method that Gin tests in its own process, where it cannot end a loop [default: the file's first]
    #[arg(long, value_name = "METHOD")]
    loop_free: Option<String>,
    /// More flags for every run of `gin sample`
    #[arg(last = true)]
    flags: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Part {
    /// Our time by stage, against one warm run of the tests for each distinct variant
    Limit,
    /// Against Gin with -j
    GinSubprocess,
    /// Against Gin in its own process, on one method
    GinInProcess,
    /// The verdict on every single deletion, against Gin's
    Deletions,
    /// The fast path's verdicts against those of the reference mode
    Agreement,
    /// How many aware edits compile, and that they lack no blind edit that does
    Aware,
    /// A method in a file of 9,000 lines against the same in a small file
    LargeFile,
    /// Two pinned cores against one. Needs `taskset`
    Cores,
    /// Rate, memory, threads and handles over a long run
    Endurance,
}

/// What the parts share.
struct Bench<'a> {
    arguments: &'a Arguments,
    build: Build,
    method_file: PathBuf,
    main_run: OnceCell<Sampled>,
}

pub fn run(arguments: &Arguments, targets: &mut Targets) -> Result<()> {
    let method_file = dunce::canonicalize(&arguments.method_file).context("cannot find the method file")?;
    gin::propose::method_file::read(&method_file)?;
    let bench = Bench { arguments, build: Build::copy_of(&arguments.project)?, method_file, main_run: OnceCell::new() };
    let can_run = |part: &Part| match part {
        Part::Deletions if !arguments.gin_deletions.is_empty() => true,
        Part::GinSubprocess | Part::GinInProcess | Part::Deletions => arguments.gin_classpath.is_some(),
        _ => true,
    };
    let all = Part::value_variants().iter().copied().filter(can_run).collect();
    for part in if arguments.parts.is_empty() { &all } else { &arguments.parts } {
        println!("\n== {part:?}");
        let measure = match part {
            Part::Limit => limit::measure,
            Part::GinSubprocess => rival::in_subprocess,
            Part::GinInProcess => rival::in_process,
            Part::Deletions => deletions::measure,
            Part::Agreement => agreement::measure,
            Part::Aware => aware::measure,
            Part::LargeFile => large_file::measure,
            Part::Cores => cores,
            Part::Endurance => endurance::measure,
        };
        measure(&bench, targets)?;
    }
    Ok(())
}

impl Bench<'_> {
    /// `gin sample` on the method file.
    fn sample(&self) -> Sample<'_> {
        Sample::of(&self.build, &self.arguments.flags).with("--method-file", self.method_file.display())
    }

    fn random(&self) -> Sample<'_> {
        self.sample().with("--patch-count", self.arguments.patches)
    }

    /// The run that several parts look at, made once.
    fn main_run(&self) -> Result<&Sampled> {
        if let Some(run) = self.main_run.get() {
            return Ok(run);
        }
        let run = self.random().run()?;
        println!("gin: {run}");
        Ok(self.main_run.get_or_init(|| run))
    }
}

fn cores(bench: &Bench, targets: &mut Targets) -> Result<()> {
    let [one, two] = [bench.random().pinned_to(1).run()?, bench.random().pinned_to(2).run()?];
    println!("one core:  {one}\ntwo cores: {two}");
    let gain = one.seconds / two.seconds;
    targets.check(gain >= 1.6, format!("two cores give {gain:.2} times one"), "at least 1.6");
    Ok(())
}
