//! How often confirmation accepts a gain that is not there, and how often one that is.

mod workloads;

use std::io::{self, Read};
use std::process::{Child, Command, Stdio};
use std::time::Instant;
use std::{env, fs, hint, thread};

use anyhow::{Result, anyhow, ensure};
use gin::edit::{FileChange, Splice, Variant};
use gin::evaluate::{Test, Workspace};
use gin::jvm::Classes;
use gin::measure::{self, Confirmation, Recording};
use itertools::Itertools;
use tempfile::TempDir;

use self::workloads::{DISGUISES, FOLKLORE, WORKLOADS};
use crate::build::{Build, SOURCES};
use crate::{Targets, jmh};

const LEAST_GAIN: f64 = 1.05;

#[derive(clap::Args)]
pub struct Arguments {
    /// Pairs of equally fast methods; every other one is timed while another process loads every core
    #[arg(long, default_value_t = 40)]
    equal: usize,
    /// Pairs with a planted speed-up of 1.15
    #[arg(long, default_value_t = 10)]
    planted: usize,
    /// How many candidates each confirmation allows for; 1 gives the narrowest intervals
    #[arg(long, default_value_t = 1)]
    candidates: usize,
    /// Also time each planted pair with JMH, on the benchmark that gin writes for it
    #[arg(long)]
    jmh: bool,
}

pub fn run(arguments: &Arguments, targets: &mut Targets) -> Result<()> {
    let (build, scratch) = (write_project()?, TempDir::new()?);
    let workspace = build.open(scratch.path())?;
    let recordings = record(&workspace)?;
    let confirm = |label: &str, recording: &Recording, source: String| -> Result<Confirmation> {
        let classes = compile(&workspace, recording, source)?;
        ensure!(classes != compile(&workspace, recording, recording.target.file.text().into())?, "same bytecode");
        let start = Instant::now();
        let confirmation = measure::confirm(&workspace, &[(recording, &classes)], arguments.candidates)?.remove(0);
        ensure!(confirmation.figures.is_some(), "{}: {confirmation}", recording.target);
        let (class, verdict, time) = (&recording.target.method.class, confirmation.verdict, start.elapsed());
        println!("{label:7} {class:14} {verdict:?} in {time:.1?}: {confirmation}");
        Ok(confirmation)
    };

    let mut false_claims = 0;
    for pair in 0..arguments.equal {
        let (round, index) = (pair / WORKLOADS.len(), pair % WORKLOADS.len());
        let (text, disguise) = DISGUISES[(round + index / 2) % DISGUISES.len()];
        let load = ((round + index) % 2 == 1).then(Load::start).transpose()?;
        let label = if load.is_some() { "loaded" } else { "equal" };
        let source = WORKLOADS[index].source().replace(text, disguise);
        false_claims += usize::from(confirm(label, &recordings[index], source)?.is_accepted());
    }

    let mut found = 0;
    for (workload, recording) in WORKLOADS.iter().zip(&recordings).cycle().take(arguments.planted) {
        let confirmation = confirm("planted", recording, workload.faster_source())?;
        found += usize::from(confirmation.is_accepted());
        if let Some(figures) = confirmation.figures.filter(|_| arguments.jmh) {
            let jmh = ask_jmh(&workspace, recording, workload.faster_source())?;
            jmh::check_agreement(jmh, figures.speed_up, targets);
        }
    }

    for ((workload, text, advice), recording) in FOLKLORE.iter().zip(&recordings[WORKLOADS.len()..]) {
        let source = workload.source().replace(text, advice);
        if confirm("advice", recording, source.clone())?.is_accepted() {
            let jmh = ask_jmh(&workspace, recording, source)?;
            targets.check(jmh > LEAST_GAIN, format!("JMH gives {jmh:.2}x for {}", workload.class), "a gain there too");
        }
    }

    let Arguments { equal, planted, .. } = *arguments;
    let claims = format!("{false_claims} of {equal} equally fast pairs accepted");
    targets.check(false_claims <= equal / 40, claims, "at most 1 in 40");
    targets.check(10 * found >= 9 * planted, format!("{found} of {planted} planted gains accepted"), "9 in 10");
    Ok(())
}

fn ask_jmh(workspace: &Workspace, recording: &Recording, changed: String) -> Result<f64> {
    let benchmark = measure::benchmark(workspace, recording)?.map_err(|reason| anyhow!(reason))?;
    let side = |source: String| vec![(recording.target.file.path().to_owned(), source.into_bytes())];
    let sides = [side(recording.target.file.text().to_owned()), side(changed)];
    jmh::speed_up(&[], &sides, (&benchmark.name, &benchmark.source), &jmh::Effort::BRIEF)
}

fn write_project() -> Result<Build> {
    let folder = TempDir::new()?;
    let (sources, tests) = (folder.path().join(SOURCES).join("bench"), folder.path().join("src/test/java/bench"));
    fs::create_dir_all(&sources)?;
    fs::create_dir_all(&tests)?;
    for workload in workloads::all() {
        fs::write(sources.join(format!("{}.java", workload.class)), workload.source())?;
    }
    fs::write(tests.join("CallsTest.java"), workloads::test_source())?;
    fs::write(folder.path().join("pom.xml"), jmh::pom_with("junit", "junit", "4.13.2"))?;
    Build::in_folder(folder)
}

fn record(workspace: &Workspace) -> Result<Vec<Recording>> {
    let patterns: Vec<_> = workloads::all().map(|it| format!("bench.{}.run", it.class).parse()).try_collect()?;
    let class = "bench.CallsTest";
    let tests = [Test { module: 0, class: class.into(), method: "calls".into(), id: format!("{class}.calls#1") }];
    let targets = workspace.targets(&patterns)?;
    Ok(measure::record_all(workspace, &targets.iter().map(|target| (target, &tests[..])).collect_vec())?)
}

fn compile(workspace: &Workspace, recording: &Recording, text: String) -> Result<Classes> {
    let file = recording.target.file.clone();
    let splices = vec![Splice { range: 0..file.text().len(), text }];
    let compiled = workspace.compile(&Variant { changes: vec![FileChange { file, splices }] })?;
    compiled.map_err(|problems| anyhow!(problems.iter().join("\n")))
}

/// Another process that keeps every core busy, for as long as this value lives.
pub struct Load(Child);

impl Load {
    pub fn start() -> io::Result<Load> {
        Command::new(env::current_exe()?).arg("spin").stdin(Stdio::piped()).spawn().map(Load)
    }
}

impl Drop for Load {
    fn drop(&mut self) {
        // Waiting closes its input first.
        let _ = self.0.wait();
    }
}

/// The other process. It ends with its input, and so also when its parent is killed.
pub fn spin() -> Result<()> {
    for _ in 0..thread::available_parallelism()?.get() {
        thread::spawn(|| {
            let mut memory = vec![0u8; 16 << 20];
            loop {
                hint::black_box(&mut memory).reverse();
            }
        });
    }
    io::stdin().read_to_end(&mut Vec::new())?;
    Ok(())
}
