//! Generated tests, judged by JaCoCo, PIT and the projects' own builds.

mod judges;

use std::env::{self, consts::EXE_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use itertools::Itertools;
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use statrs::statistics::Statistics;

use crate::Targets;
use crate::build::Build;
use judges::{Judges, Suite};

/// With fewer, one branch is more than ten points.
const LEAST_BRANCHES: usize = 10;
const ORDERS: usize = 10;

#[derive(clap::Args)]
pub struct Arguments {
    /// Single-module Maven projects. EvoSuite needs class files of Java 8 or older
    #[arg(required = true)]
    projects: Vec<PathBuf>,
    /// Keeps the tests that are written. Those that it already holds are not written again
    #[arg(long)]
    folder: PathBuf,
    #[arg(long, default_value_t = 20)]
    classes: usize,
    /// Classes that are not drawn, such as those on which the generator was tuned
    #[arg(long, value_delimiter = ',')]
    except: Vec<String>,
    /// For each class
    #[arg(long, default_value = "30s")]
    budget: String,
    /// Of the draw
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[arg(long, value_delimiter = ',', default_value = "gin,scenario,evosuite")]
    generators: Vec<Generator>,
    #[arg(long, value_delimiter = ',', default_value = "coverage,mutation,orders")]
    measures: Vec<Measure>,
    #[arg(long)]
    evosuite_jdk: Option<PathBuf>,
    /// More flags for Maven
    #[arg(last = true)]
    flags: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum Generator {
    /// With no scenario
    Gin,
    /// With the project's tests as the scenario
    Scenario,
    Evosuite,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Measure {
    Coverage,
    Mutation,
    Orders,
}

pub fn run(arguments: &Arguments, targets: &mut Targets) -> Result<()> {
    let judges = Judges::fetch(&arguments.folder.join("tools"))?;
    let builds: Vec<Build> = arguments.projects.iter().map(|project| Build::copy_of(project)).try_collect()?;
    let mut all = Vec::new();
    for (project, build) in builds.iter().enumerate() {
        let branches = judges.branches(build, None)?.into_iter();
        all.extend(branches.filter(|(_, (_, count))| *count >= LEAST_BRANCHES).map(|(class, _)| (project, class)));
    }
    all.retain(|(_, class)| !arguments.except.contains(class));
    let drawn = all.sample(&mut ChaCha8Rng::seed_from_u64(arguments.seed), arguments.classes).sorted().collect_vec();
    println!("Drew {} of {} classes: {}", drawn.len(), all.len(), drawn.iter().map(|(_, class)| class).join(" "));

    let (mut means, wants) = (Vec::new(), |measure| arguments.measures.contains(&measure));
    for &generator in &arguments.generators {
        let (mut coverage, mut scores, mut failures) = (Vec::new(), Vec::new(), 0);
        for (project, classes) in &drawn.iter().chunk_by(|(project, _)| *project) {
            let (build, mut suites) = (&builds[project], Vec::new());
            for (_, class) in classes {
                let folder = generate(arguments, build, class, generator)?;
                let suite = Suite::compile(build, class, &folder.join("java"))?;
                if wants(Measure::Coverage) {
                    let (covered, count) = judges.branches(build, Some(&suite))?[class];
                    println!("{generator:?} {class}: {covered} of {count} branches");
                    coverage.push(100.0 * covered as f64 / count as f64);
                }
                suites.push(suite);
            }
            if wants(Measure::Mutation) {
                let table = arguments.folder.join(format!("{generator:?}/mutants-{project}.csv"));
                scores.extend(judges.mutation_scores(build, &suites, &table)?);
            }
            if wants(Measure::Orders) && generator != Generator::Evosuite {
                failures += judges.failing_orders(build, &suites, ORDERS, &arguments.flags)?;
            }
        }
        if !coverage.is_empty() {
            println!("{generator:?}: mean branch coverage {:.1}%", coverage.iter().mean());
            means.push((generator, coverage.mean()));
        }
        if !scores.is_empty() {
            let score = scores.mean();
            println!("{generator:?}: mean mutation score {score:.1}%");
            if generator != Generator::Evosuite {
                targets.check(score >= 90.0, format!("the mean mutation score is {score:.1}%"), "at least 90%");
            }
        }
        if wants(Measure::Orders) && generator != Generator::Evosuite {
            targets.check(failures == 0, format!("{generator:?}: {failures} runs in random order failed"), "none");
        }
    }
    let mean = |wanted| means.iter().find(|(generator, _)| *generator == wanted).map(|(_, mean)| *mean);
    if let Some(ours) = mean(Generator::Gin) {
        targets.check(ours >= 75.0, format!("mean branch coverage is {ours:.1}%"), "at least 75%");
        if let Some(theirs) = mean(Generator::Evosuite) {
            targets.check(ours >= theirs, format!("EvoSuite's is {theirs:.1}%"), "no more than ours");
        }
    }
    Ok(())
}

/// Gives the folder of results. A class for which nothing is written covers nothing.
fn generate(arguments: &Arguments, build: &Build, class: &str, generator: Generator) -> Result<PathBuf> {
    let folder = std::path::absolute(arguments.folder.join(format!("{generator:?}/{class}")))?;
    if folder.join("log").exists() {
        return Ok(folder);
    }
    let mut gin = Command::new(env::current_exe()?.with_file_name(format!("gin{EXE_SUFFIX}")));
    match generator {
        Generator::Gin => gin.args(["generate-tests", "--scenario", "none"]),
        Generator::Scenario => gin.arg("generate-tests"),
        Generator::Evosuite => {
            gin.arg("evosuite").args(arguments.evosuite_jdk.iter().flat_map(|it| [Path::new("--evosuite-jdk"), it]))
        }
    };
    build.describe_to(&mut gin)?;
    gin.args(["--encoding", build.encoding(), "--methods", class, "--budget", &arguments.budget, "--workers", "1"]);
    let ended = gin.arg("--output").arg(&folder).output()?;
    fs::write(folder.join("log"), [ended.stdout, ended.stderr].concat())?;
    Ok(folder)
}
