//! Whether equivalents are sound, what they find in analyzers, and how many of improve's gains survive them.

mod examples;

use std::env::{self, consts::EXE_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use itertools::Itertools;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde_json::Value as Json;

use crate::Targets;
use crate::build::Build;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    part: Part,
    /// The results go to a folder in here
    #[arg(long, default_value = "target/bench", global = true)]
    output: PathBuf,
    /// More flags for `gin equivalents`
    #[arg(last = true, global = true)]
    flags: Vec<String>,
}

#[derive(clap::Subcommand)]
enum Part {
    /// Compiles and tests equivalents of single-module Maven projects
    Soundness {
        #[arg(required = true)]
        projects: Vec<PathBuf>,
    },
    /// Tests an analyzer on its documented examples, of which those that compile alone are used
    Examples {
        analyzer: String,
        /// PMD's `pmd-java` jar, a zip of that module's `src/test/resources`, or folders of Java files
        #[arg(required = true)]
        examples: Vec<PathBuf>,
        /// Deals the examples into shares of `--share-size`, and takes only the one with this number, from 0
        #[arg(long)]
        share: Option<usize>,
        #[arg(long, default_value_t = 400)]
        share_size: usize,
    },
    /// Counts the proved rewrites that still match in equivalents of the rewrites' own examples and `examples/blog`
    Improve,
}

pub fn run(arguments: &Arguments, targets: &mut Targets) -> Result<()> {
    let count = |result: &Json, name: &str| result[name].as_u64().unwrap_or_default();
    match &arguments.part {
        Part::Soundness { projects } => {
            let (mut passed, mut failed) = (0, 0);
            for project in projects {
                let (build, mut gin) = (Build::copy_of(project)?, gin()?);
                build.describe_to(gin.args(["--encoding", build.encoding()]))?;
                let name = dunce::canonicalize(project)?.file_name().context("a project has a name")?.to_owned();
                let result = result_of(gin, Path::new(&name), arguments)?;
                println!("{} were dropped as they did not compile.", count(&result, "uncompilable"));
                passed += count(&result, "passedTests");
                failed += result["failingTests"].as_array().map_or(0, Vec::len);
            }
            targets.check(passed > 2000, format!("{passed} equivalents compile and pass their tests"), "over 2,000");
            targets.check(failed == 0, format!("{failed} fail a test"), "none");
        }
        Part::Examples { analyzer, examples, share, share_size } => {
            let read = |path: &PathBuf| if path.is_dir() { examples::in_folder(path) } else { examples::in_pmd(path) };
            let mut sources = examples.iter().map(read).collect::<Result<Vec<_>>>()?.concat();
            if let Some(share) = share {
                sources = sources.into_iter().unique().collect();
                sources.shuffle(&mut ChaCha8Rng::seed_from_u64(1));
                sources = sources.chunks(*share_size).nth(*share).context("there are too few examples")?.to_vec();
            }
            let result = on_examples(sources, analyzer, arguments)?;
            let findings = result["findings"].as_array().map_or(0, Vec::len);
            targets.check(findings > 0, format!("{findings} findings to read"), "at least one that is true");
        }
        Part::Improve => {
            let result = on_examples(examples::of_improve()?, "improve", arguments)?;
            let (kept, all) = (count(&result, "warningsKept"), count(&result, "warningsAtStake"));
            let share = 100.0 * kept as f64 / all as f64;
            targets.check(share >= 90.0, format!("{kept} of {all} rewrites near a change stay, {share:.1}%"), "90%");
        }
    }
    Ok(())
}

fn on_examples(sources: Vec<String>, analyzer: &str, arguments: &Arguments) -> Result<Json> {
    let (project, mut gin) = (examples::project_of(&sources)?, gin()?);
    fs::write(project.path().join("checkstyle.xml"), examples::checkstyle_rules(&sources)?)?;
    gin.arg("--root").arg(project.path()).args(["--analyzer", analyzer]);
    result_of(gin, Path::new(&analyzer.replace(|c: char| !c.is_alphanumeric(), "-")), arguments)
}

fn gin() -> Result<Command> {
    let mut gin = Command::new(env::current_exe()?.with_file_name(format!("gin{EXE_SUFFIX}")));
    gin.arg("equivalents");
    Ok(gin)
}

fn result_of(mut gin: Command, name: &Path, arguments: &Arguments) -> Result<Json> {
    let output = std::path::absolute(arguments.output.join("equivalents").join(name))?;
    xtask::run(gin.arg("--output").arg(&output).args(&arguments.flags))?;
    Ok(serde_json::from_slice(&fs::read(output.join("result.json"))?)?)
}
