//! Every option, defined once. The command's flags, the plugin's parameters and `docs/options.md` come from here.

mod definition;
mod job;
mod machine;
mod shard;
mod tool;
mod value;

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use definition::Definition;
use definition::options;
pub use shard::Shard;
use strum::{Display, EnumString, VariantNames};
pub use value::Value;

use crate::edit::Family;
use crate::edit::rewrite::equivalent::Transformation;
use crate::source::{Exclusion, MethodPattern};
pub use job::Job;
use job::Job::{
    Analyse, CallGraphs, Equivalents, EvoSuite, Gate, GenerateTests, Improve, Profile, Refactorings, Repair, Sample,
    Search, Simplify,
};
pub use tool::{Tool, names};

// To add an option, add an entry and run `cargo xtask generate`. Its type parses and checks it: see `Value`.
// A `= "text"` is its default; without one, the type says what absence means.
options! {
    /// The folder for results. By default `gin/<job>` in the build directory.
    output: Option<PathBuf>, for Job::ALL;

    /// The methods to work on, comma-separated: `pkg.Class`, `pkg.Class.name` or `pkg.Class.name(int,String)`.
    methods: Vec<MethodPattern>, for &[Improve, Sample, Search, GenerateTests, EvoSuite, Repair, Simplify, Equivalents];

    /// A CSV file of methods and their tests, from a profile of ours or of Gin's.
    method_file: Option<PathBuf>, for &[Improve, Sample, Search, Simplify];

    /// Which tests to run, in Surefire's `-Dtest` syntax. The build's own filter applies too.
    tests: Option<String>, for Job::ALL;

    /// Wall time for searching and confirming, with the suite's own runs on top; for the gate, for all measuring.
    budget: Duration = "5m", for &[Improve, Gate, Search, GenerateTests, EvoSuite, Repair, Simplify, Equivalents, CallGraphs, Refactorings];

    /// Stop searching after this many variants, or candidate tests.
    evaluations: Option<NonZeroUsize>, for &[Improve, Search, GenerateTests, Repair, Equivalents, Refactorings];

    /// Seeds every random choice.
    seed: u64 = "123", for Job::ALL;

    /// How many variants to test at once. By default, what the limits on CPU and memory allow.
    workers: Workers, for Job::ALL;

    /// Edit families, comma-separated, such as `LINE` or `STATEMENT`. By default the job chooses.
    edits: Vec<Family>, for &[Improve, Sample, Search, Repair];

    /// How to choose patches: `local`, `gp`, `nsga2` or `random`.
    search: String = "local", for &[Improve, Search];

    /// What to minimise, comma-separated: `time`, `allocation`, `blocks`, `size` or `tests`.
    objectives: String = "time", for &[Search];

    /// How many patches make a generation, or a round of local search.
    population: Population = "32", for &[Improve, Search, Repair];

    /// Stop searching a method after this many generations.
    generations: Option<NonZeroUsize>, for &[Search];

    /// Do only one part of the work, written `I/N` with I from 1. `gin merge` joins the parts.
    shard: Option<Shard>, for &[Improve, Sample, Search];

    /// Take over the finished evaluations of a killed run with the same options and sources.
    resume: bool = "true", for &[Improve, Sample, Search, Repair, Simplify];

    /// Code never to edit, comma-separated: globs over source paths, or classes and methods as in `methods`.
    exclude: Vec<Exclusion>, for &[Improve, Repair, Simplify, Equivalents];

    /// The list of changes that the project has refused. By default `.gin/refused.txt`, if it exists.
    refused: Option<PathBuf>, for &[Improve, Simplify];

    /// A shell command, such as a formatter or style check, that must succeed in a patched copy of the project.
    vet_command: Option<String>, for &[Improve, Simplify];

    /// What the program is used for: tests, JMH benchmarks or a `main` class, named as in `tests`, or `none`. By default it is inferred.
    workload: Option<String>, for &[Improve, Profile];

    /// A JFR file from production, which ranks the targets.
    recording: Option<PathBuf>, for &[Improve];

    /// A regular expression that names JMH benchmarks of the project. A patch that slows one down is rejected.
    benchmarks: Option<String>, for &[Improve];

    /// How long each of `benchmarks` runs in each JVM, half of it warming up.
    benchmark_time: Duration = "3s", for &[Improve];

    /// Which patches to test: `random` ones, all `deletions`, or the `empty` patch of each method.
    sampler: Sampler = "random", for &[Sample];

    /// Test the patches in this file instead: one on each line, or those of an earlier `sample.csv`.
    patch_file: Option<PathBuf>, for &[Sample];

    /// How many random patches to draw.
    patch_count: NonZeroUsize = "100", for &[Sample];

    /// How many edits each patch has.
    patch_size: usize = "1", for &[Sample];

    /// Stop testing a variant at its first failing test.
    fail_fast: bool = "false", for &[Sample];

    /// Also run, on variants, the tests that fail on the original.
    failing_tests: bool = "false", for &[Sample];

    /// How many times to run the tests on each variant.
    repetitions: NonZeroUsize = "1", for &[Sample];

    /// Start a new JVM `never`, or for each `patch`, `repetition` or `test`.
    new_jvm: NewJvm = "never", for &[Sample];

    /// Give each variant a plain compile and a new JVM without guards, to check the fast path against.
    reference: bool = "false", for &[Sample];

    /// Let variants with the same text or bytecode share one outcome. By default they do, unless runs are repeated.
    reuse: Option<bool>, for &[Sample];

    /// How long one test may run. By default two minutes on the original, and on a variant it follows from that time. A framework gets ten, and a refactoring one.
    timeout: Option<Duration>,
        for &[Improve, Profile, Sample, Analyse, Gate, Search, Repair, Simplify, Equivalents, CallGraphs, Refactorings];

    /// Also run, on variants and in the gate, the tests that open sockets or start processes.
    allow_external: bool = "false", for &[Improve, Sample, Analyse, Gate, Search, Repair, Simplify, Equivalents];

    /// Try small typed edits at the suspicious lines, before genetic programming.
    typed_edits: bool = "true", for &[Repair];

    /// The tests that score a variant in genetic programming: `covering`, `impact`, `random`, `time-aware` or `full`.
    test_sampling: TestSampling = "covering", for &[Repair];

    /// Score variants by how their branches, results and variables differ from the original's, in place of `testSampling`.
    predicates: bool = "false", for &[Repair];

    /// A file that holds a unified diff, or Gin's patch text. With neither this nor `base`, the uncommitted changes are judged.
    patch: Option<PathBuf>, for &[Analyse];

    /// A git revision, such as `origin/main`. Its merge base with HEAD is compared with the working tree.
    base: Option<String>, for &[Analyse, Gate];

    /// The `result.json` of an earlier profile, to compare with instead of `base`.
    baseline: Option<PathBuf>, for &[Gate];

    /// How many more operations a method may do, such as `15%` or `1.15x`, or `off`.
    work_threshold: Threshold = "15%", for &[Gate];

    /// How much more a method may allocate.
    allocation_threshold: Threshold = "20%", for &[Gate];

    /// How much longer a method may take. Time counts only against `base`.
    time_threshold: Threshold = "30%", for &[Gate];

    /// How much more often a statement or a request may be sent in a test. At this much the gate fails.
    query_threshold: Threshold = "2x", for &[Gate];

    /// The list of regressions that the project has accepted. By default `.gin/accepted.txt`, if it exists.
    accepted: Option<PathBuf>, for &[Gate];

    /// Also fail if something changed and could not be measured.
    fail_on_unmeasured: bool = "false", for &[Gate];

    /// Write tests for the targets first, with `gin` or `evosuite`, and let them judge the patches too.
    generated_tests: Option<Generator>, for &[Improve];

    /// The most tests to write for a class.
    test_count: NonZeroUsize = "200", for &[GenerateTests];

    /// The most calls in a generated test, apart from those in its last assertions.
    statements: NonZeroUsize = "20", for &[GenerateTests];

    /// The example code to learn types and values from: `tests`, `none`, or `pkg.Class.method`.
    scenario: String = "tests", for &[Improve, GenerateTests];

    /// How many statements EvoSuite runs for each class, unless `budget` is given.
    statement_budget: NonZeroUsize = "50000", for &[EvoSuite];

    /// An EvoSuite jar to use instead of release 1.0.6.
    evosuite_jar: Option<PathBuf>, for &[Improve, EvoSuite];

    /// The folder of the JDK that runs EvoSuite. By default an installed JDK 8.
    evosuite_jdk: Option<PathBuf>, for &[Improve, EvoSuite];

    /// The tool to test: `pmd`, `spotbugs` or `checkstyle`, with any `:version`; `improve`; or a SARIF command.
    analyzer: Option<String>, for &[Equivalents];

    /// The analyzer's rule files, comma-separated. By default those of the build, or those in the usual places.
    analyzer_rules: Option<String>, for &[Equivalents];

    /// The transformations to apply, comma-separated, such as `loop` or `add-annotation`. By default all.
    transformations: Vec<Transformation>, for &[Equivalents];

    /// How many transformations to apply in sequence.
    depth: NonZeroUsize = "2", for &[Equivalents];

    /// How to try fewer variants: only near `warnings`, only in a new `context`, `both`, or `off`.
    heuristics: Heuristics = "both", for &[Equivalents];

    /// Run the tests that reach each variant's change, and drop a variant that fails one.
    test_variants: bool = "true", for &[Equivalents];

    /// The frameworks to test, comma-separated: `soot`, `sootup` or `wala`, each with any `:version`. By default all.
    frameworks: Option<String>, for &[CallGraphs];

    /// A shell command that writes another framework's call graphs. Alone, it takes the place of the default frameworks.
    framework_command: Option<String>, for &[CallGraphs];

    /// What to analyse instead of the project: `group:name:version`, a jar or a folder of classes.
    library: Option<String>, for &[CallGraphs];

    /// The engines to test, comma-separated: `eclipse` or `openrewrite`, each with any `:version`. By default both.
    engines: Option<String>, for &[Refactorings];

    /// A shell command that starts another engine. Alone, it takes the place of the default engines.
    engine_command: Option<String>, for &[Refactorings];

    /// The refactorings to try, comma-separated, such as `extract-method,pull-up`. By default all.
    refactorings: Option<String>, for &[Refactorings];

    /// The recipes for OpenRewrite to run, comma-separated. By default those of `rewrite-static-analysis`.
    recipes: Option<String>, for &[Refactorings];

    /// The jars that hold the recipes, as comma-separated `group:name:version`.
    recipe_libraries: String = "org.openrewrite.recipe:rewrite-static-analysis:1.21.1", for &[Refactorings];

    /// A folder of small programs to refactor and to vary, besides the project's code.
    seeds: Option<PathBuf>, for &[Refactorings];

    /// The base of an OpenAI-compatible API, which is sent methods with their files and diagnoses, for suggestions.
    model_url: Option<String>, for &[Improve, Repair, Simplify, Refactorings];

    /// The name of the model at `modelUrl`. Its key is read from the environment variable `GIN_MODEL_KEY`.
    model: Option<String>, for &[Improve, Repair, Simplify, Refactorings];

    /// How many versions of a method to ask the model for at once.
    suggestions: NonZeroUsize = "3", for &[Improve, Repair, Simplify];

    /// The most rounds of asking about one method. Later rounds mend the versions that failed, and refine the best.
    model_rounds: NonZeroUsize = "3", for &[Improve, Repair, Simplify];

    /// The most tokens that a run may send to the model and get from it, together. By default there is no limit.
    model_tokens: Option<NonZeroUsize>, for &[Improve, Repair, Simplify, Refactorings];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Sampler {
    Random,
    Deletions,
    Empty,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum NewJvm {
    Never,
    Patch,
    Repetition,
    Test,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Generator {
    Gin,
    EvoSuite,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum TestSampling {
    Covering,
    Impact,
    Random,
    TimeAware,
    Full,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Heuristics {
    Both,
    Warnings,
    Context,
    Off,
}

/// How much a cost may grow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Threshold(f64);

impl Threshold {
    /// 0.15 for `15%`, and infinite for `off`.
    pub fn share(self) -> f64 {
        self.0
    }
}

/// A number of patches, at least one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Population(usize);

impl Population {
    pub fn get(self) -> usize {
        self.0
    }
}

/// A number of worker JVMs, at least one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Workers(usize);

impl Workers {
    pub fn get(self) -> usize {
        self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Error, Result};

    fn parse(job: Job, given: &[(&str, &str)]) -> Result<Options> {
        let given: BTreeMap<_, _> = given.iter().map(|(name, text)| (name.to_string(), text.to_string())).collect();
        Options::parse(job, &given, Path::new("/build"))
    }

    fn refusal(name: &str, text: &str) -> String {
        match parse(Improve, &[(name, text)]) {
            Err(Error::Input(message)) => message,
            other => panic!("{name}={text} gave {other:?}"),
        }
    }

    #[test]
    fn every_default_is_valid() {
        for &job in Job::ALL {
            let options = parse(job, &[]).unwrap();
            assert_eq!(options.budget, Duration::from_secs(300));
            assert!(!options.is_given("budget"));
        }
    }

    #[test]
    fn values_are_typed_and_paths_start_at_the_root() {
        let options = parse(Sample, &[("methodFile", "m.csv"), ("failFast", "TRUE"), ("workers", " 3 ")]).unwrap();
        assert_eq!(options.method_file.as_deref(), Some(Path::new("/build/m.csv")));
        assert!(options.fail_fast);
        assert_eq!(options.effective()["workers"], 3);
        assert!(!options.effective().contains_key("budget"));
    }

    #[test]
    fn a_misspelt_option_names_the_nearest() {
        assert!(refusal("budgte", "1s").contains("`budget`"));
        assert!(refusal("method-file", "x").contains("`methodFile`"));
    }

    #[test]
    fn bad_values_are_refused_by_name() {
        let bad = [("budget", "90"), ("budget", "0s"), ("budget", "9999999999y"), ("workers", "0"), ("seed", "x")];
        for (name, text) in bad.into_iter().chain([("workers", "100000"), ("allowExternal", "2"), ("output", " ")]) {
            assert!(refusal(name, text).contains(&format!("`{name}`")), "{name}={text}");
        }
    }

    #[test]
    fn a_threshold_needs_its_unit() {
        let share = |text| parse(Gate, &[("workThreshold", text)]).ok().map(|options| options.work_threshold.share());
        assert_eq!(["50 %", "1.5X", "Off"].map(share), [Some(0.5), Some(0.5), Some(f64::INFINITY)]);
        assert_eq!(["1.5", "0.5x", "-1%", "NaN%"].map(share), [None; 4]);
    }

    #[test]
    fn another_jobs_option_has_no_effect() {
        assert!(!parse(Improve, &[("failFast", "true")]).unwrap().fail_fast);
    }
}
