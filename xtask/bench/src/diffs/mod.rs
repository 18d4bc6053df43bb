//! Has `gin mcp` judge diffs that models wrote, and gives those that pass to the project's own build.

mod client;

use std::fs::{self, File};
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use statrs::statistics::{Data, Median};

use crate::Targets;
use crate::commits::PASSING_VERDICTS;
use crate::steps::{Gin, read_json, remembered, time};
use client::Client;

const LEAST_DIFFS: usize = 50;
const LEAST_PERCENT_SETTLED: usize = 70;

#[derive(clap::Args)]
pub struct Arguments {
    /// A git checkout of the revision that the diffs are for
    checkout: PathBuf,
    /// Unified diffs, each under a name of its own
    #[arg(required = true)]
    diffs: Vec<PathBuf>,
    /// The project's own build, as a command with spaces between its words. It runs in a clone, on each diff that passes
    #[arg(long)]
    build: Option<String>,
    /// Verdicts go to a folder in here, and the figures are for all that it holds. A diff is judged only once
    #[arg(long, default_value = "target/bench/diffs")]
    output: PathBuf,
    #[command(flatten)]
    gin: Gin,
    /// More flags for `mcp`, such as `--tests`
    #[arg(last = true)]
    flags: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Judgement {
    verdict: String,
    text: String,
    seconds: f64,
}

pub fn run(arguments: &Arguments, targets: &mut Targets) -> Result<()> {
    let checkout = &path::absolute(&arguments.checkout)?;
    let folder = &path::absolute(arguments.output.join(checkout.file_name().context("the checkout has no name")?))?;
    fs::create_dir_all(folder)?;
    let file_for = |diff: &Path, extension| folder.join(diff.file_name().unwrap_or_default()).with_extension(extension);

    let mut server = arguments.gin.command_in(checkout)?;
    server.arg("mcp").args(&arguments.flags).stderr(File::create(folder.join("server.log"))?);
    let (mut client, mut passing) = (Client::start(&mut server)?, Vec::new());
    for diff in &arguments.diffs {
        let Judgement { verdict, seconds, .. } = remembered(&file_for(diff, "verdict"), || judge(&mut client, diff))?;
        println!("{verdict:16} {seconds:4.0} s  {}", diff.display());
        passing.extend(PASSING_VERDICTS.contains(&&*verdict).then_some(diff));
    }
    drop(client);
    for (diff, build) in passing.into_iter().cartesian_product(&arguments.build) {
        let log = &file_for(diff, "log");
        remembered(&file_for(diff, "built"), || builds(checkout, &folder.join("clone"), diff, build, log))?;
    }
    check(&arguments.output, targets)
}

fn judge(client: &mut Client, diff: &Path) -> Result<Judgement> {
    let started = Instant::now();
    let answer = client.judge(&fs::read_to_string(diff)?)?;
    let text = answer["content"][0]["text"].as_str().unwrap_or_default().to_owned();
    let verdict = answer["structuredContent"]["verdict"].as_str().with_context(|| format!("no verdict: {text}"))?;
    Ok(Judgement { verdict: verdict.to_owned(), text, seconds: started.elapsed().as_secs_f64() })
}

fn builds(checkout: &Path, clone: &Path, diff: &Path, build: &str, log: &Path) -> Result<bool> {
    if !clone.exists() {
        xtask::run(
            Command::new("git")
                .args(["-c", "advice.detachedHead=false", "clone", "--quiet", "--shared"])
                .arg(checkout)
                .arg(clone),
        )?;
    }
    xtask::run(Command::new("git").current_dir(clone).args(["reset", "--quiet", "--hard"]))?;
    xtask::run(Command::new("git").current_dir(clone).args(["apply", "--index"]).arg(path::absolute(diff)?))?;
    let mut words = build.split_whitespace();
    let program = words.next().context("--build is empty")?;
    Ok(time(Command::new(program).args(words).current_dir(clone), log, &[0]).is_ok())
}

fn check(output: &Path, targets: &mut Targets) -> Result<()> {
    let files: Vec<_> =
        walkdir::WalkDir::new(output).max_depth(2).into_iter().map_ok(|it| it.into_path()).try_collect()?;
    let with =
        |extension: &'static str| files.iter().filter(move |it| it.extension().is_some_and(|it| it == extension));
    let judged: Vec<Judgement> = with("verdict").map(|file| read_json(file)).try_collect()?;
    for (verdict, alike) in judged.iter().into_group_map_by(|it| &it.verdict).into_iter().sorted_by_key(|it| it.0) {
        let median = Data::new(alike.iter().map(|it| it.seconds).collect_vec()).median();
        println!("{verdict}: {}, in a median of {median:.1} s", alike.len());
    }
    targets.check(judged.len() >= LEAST_DIFFS, format!("{} diffs have a verdict", judged.len()), "50");
    let compiling = judged.iter().filter(|it| it.verdict != "does-not-compile").collect_vec();
    let settled = compiling.iter().filter(|it| !["unchecked", "unmeasured"].contains(&&*it.verdict)).count();
    let figure = format!("{settled} of the {} that compile are neither unchecked nor unmeasured", compiling.len());
    targets.check(100 * settled >= LEAST_PERCENT_SETTLED * compiling.len(), figure, "70%");

    let built: Vec<bool> = with("built").map(|file| read_json(file)).try_collect()?;
    let (good, passing) =
        (built.iter().filter(|&&it| it), judged.iter().filter(|it| PASSING_VERDICTS.contains(&&*it.verdict)));
    let (good, passing) = (good.count(), passing.count());
    targets.check(good == passing, format!("{good} of the {passing} that pass have passed the project's build"), "all");
    Ok(())
}
