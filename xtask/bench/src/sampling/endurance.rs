//! Rate, memory, threads and handles of all of a long run's processes.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::process::{Child, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use itertools::Itertools;
use tempfile::TempDir;

use super::Bench;
use crate::Targets;
use crate::usage::Usage;

const PAUSE: Duration = Duration::from_millis(500);
const PERIODS: usize = 5;
/// A period must hold a few bursts of rows.
const LEAST_READINGS: usize = 20;
const MOST_MEBIBYTES: usize = 2048;

struct Reading {
    seconds: f64,
    patches: usize,
    mebibytes: usize,
    threads: usize,
    handles: usize,
}

/// Medians over a part of the run.
struct Period {
    rate: f64,
    mebibytes: usize,
    threads: usize,
    handles: usize,
}

pub fn measure(bench: &Bench, targets: &mut Targets) -> Result<()> {
    let output = TempDir::new()?;
    let sample = bench.sample().with("--patch-count", bench.arguments.patches * 10);
    let mut child = sample.command(output.path())?.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    let (started, mut readings) = (Instant::now(), Vec::new());
    while child.try_wait()?.is_none() {
        let patches = last_patch(&output.path().join("sample.csv")).unwrap_or(0);
        readings.push(read(&child, started, patches));
        thread::sleep(PAUSE);
    }
    ensure!(child.wait()?.success(), "gin sample failed");
    // Once the last row is written the workers end, which would hide any growth.
    readings.retain(|reading| reading.patches < bench.arguments.patches * 10);
    ensure!(readings.len() >= PERIODS * LEAST_READINGS, "the run was too short to judge: raise --patches");

    let periods = readings.chunks(readings.len().div_ceil(PERIODS)).map(Period::of).collect_vec();
    for (number, Period { rate, mebibytes, threads, handles }) in (1..).zip(&periods) {
        println!(
            "  period {number}: {rate:.0} variants a second, {mebibytes} MiB, {threads} threads, {handles} handles"
        );
    }
    println!("  {} variants in {:.0} s", bench.arguments.patches * 10, started.elapsed().as_secs_f64());
    // The first period holds the start-up.
    let (early, late) = (&periods[1], &periods[periods.len() - 1]);
    let peak = readings.iter().map(|reading| reading.mebibytes).max().unwrap_or_default();
    targets.check(peak < MOST_MEBIBYTES, format!("{peak} MiB at the peak"), "under 2 GiB");
    let rate = late.rate / early.rate;
    targets.check(rate >= 0.8, format!("the last period has {rate:.2} times the second's rate"), "at least 0.8");
    for (what, early, late) in [
        ("memory", early.mebibytes, late.mebibytes),
        ("threads", early.threads, late.threads),
        ("handles", early.handles, late.handles),
    ] {
        let growth = late as f64 / early as f64;
        targets.check(growth <= 1.2, format!("and {growth:.2} times its {what}"), "at most 1.2");
    }
    Ok(())
}

fn read(child: &Child, started: Instant, patches: usize) -> Reading {
    let Usage { mebibytes, threads, handles } = Usage::of(child);
    Reading { seconds: started.elapsed().as_secs_f64(), patches, mebibytes, threads, handles }
}

/// The `PatchIndex` of the last row.
fn last_patch(rows: &Path) -> Option<usize> {
    let (mut file, mut tail) = (File::open(rows).ok()?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(1 << 16))).ok()?;
    file.read_to_end(&mut tail).ok()?;
    String::from_utf8_lossy(&tail)
        .lines()
        .rev()
        .find_map(|line| line.strip_prefix('"')?.split_once("\",")?.0.parse().ok())
}

impl Period {
    fn of(readings: &[Reading]) -> Period {
        let median = |of: fn(&Reading) -> usize| readings.iter().map(of).sorted().nth(readings.len() / 2).unwrap_or(0);
        // Rows come in bursts, so the rate runs from the first burst to the last.
        let bursts = readings.iter().dedup_by(|one, other| one.patches == other.patches).skip(1).collect_vec();
        let ends = bursts.first().zip(bursts.last());
        Period {
            rate: ends
                .map_or(0.0, |(first, last)| (last.patches - first.patches) as f64 / (last.seconds - first.seconds)),
            mebibytes: median(|reading| reading.mebibytes),
            threads: median(|reading| reading.threads),
            handles: median(|reading| reading.handles),
        }
    }
}
