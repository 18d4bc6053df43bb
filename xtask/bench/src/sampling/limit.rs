//! The limit: one warm run of its method's tests for each distinct variant, shared among the cores.

use std::time::Duration;

use anyhow::{Context, Result};
use gin::evaluate::{Baseline, Scope, Settings, Test, Tuning};
use gin::jvm::Request;
use gin::propose::method_file;
use itertools::Itertools;
use serde::Serialize;
use tempfile::TempDir;

use super::Bench;
use crate::Targets;
use crate::build::Quiet;

/// For each method: time for the JIT, then as long again for the runs that count.
const WARM_UP: Duration = Duration::from_secs(2);

#[derive(Serialize)]
struct WarmRuns<'a> {
    tests: &'a [Test],
    millis: u128,
}

impl Request for WarmRuns<'_> {
    const OPERATION: &'static str = "testing.WarmRuns";
    /// The median run, in nanoseconds.
    type Reply = f64;
}

pub fn measure(bench: &Bench, targets: &mut Targets) -> Result<()> {
    let run = bench.main_run()?;
    println!("  start-up and baseline: {:.1} s", run.report.start_up_seconds);
    for (stage, seconds) in &run.report.stages {
        println!("  {stage}: {seconds:.1} s");
    }

    let rows = method_file::read(&bench.method_file)?;
    let scratch = TempDir::new()?;
    let workspace = bench.build.open(scratch.path())?;
    let named = Some(rows.iter().flat_map(|row| row.tests.clone()).collect());
    let settings = Settings::default();
    let baseline = Baseline::take(&workspace, &Scope { named, ..Scope::default() }, &settings, &Quiet)?;
    let mut jvm = workspace.start(&workspace.launch(0, 0, Tuning::Plain)?, 0)?;
    let mut seconds = 0.0;
    for method in &run.report.methods {
        let row = rows.iter().find(|row| row.index == method.index).context("a method has no row")?;
        let target = workspace.targets(&[method.method.parse()?])?.remove(0);
        let is_named = |test: &Test| row.tests.contains(&(test.declaring_class(), test.method.clone()));
        let tests = baseline.covering(&target).into_iter().filter(is_named).collect_vec();
        let request = WarmRuns { tests: &tests, millis: WARM_UP.as_millis() };
        let millis = jvm.call(&request, WARM_UP * 100)?.reply()? / 1e6;
        println!("  {} distinct x {millis:.2} ms for {} tests of {target}", method.distinct_variants, tests.len());
        seconds += method.distinct_variants as f64 * millis / 1e3;
    }
    let cores = std::thread::available_parallelism()?.get();
    let limit = seconds / cores as f64;
    let times = run.seconds / limit;
    targets.check(times <= 5.0, format!("{times:.1} times the limit of {limit:.1} s on {cores} cores"), "at most 5");
    Ok(())
}
