//! Gin's searches over a method file, on the `search` job.

use std::path::Path;

use itertools::chain;

use super::flags::{Flag, switch, value};
use super::samplers::{COMMON, on_methods};
use super::{Call, Tool, read_table, write_table};
use crate::jobs::Job;
use crate::{Result, table};

const FLAGS: &[&[Flag]] = &[
    COMMON,
    &[
        value("et", "editType", "Families or classes of edits").or("STATEMENT"),
        value("gn", "genNumber", "How many generations").or("1"),
        value("in", "indNumber", "How many individuals a generation has").or("10"),
        value("ms", "mutationSeed", "A seed").or("123"),
        value("is", "individualSeed", "Another, which is mixed with the first").or("123"),
        value("r", "reps", "time is measured inside the method, over many calls").ignored(),
        switch("jj", "eachRepetitionInNewSubprocess", "a search shares its JVMs").ignored(),
        switch("J", "eachTestInNewSubprocess", "a search shares its JVMs").ignored(),
        switch("ff", "failFast", "a patch stops at its first failing test, unless passing tests are the fitness")
            .ignored(),
        switch("rec", "record", "no patch is ever evaluated twice").ignored(),
    ],
];
const COLUMNS: [&str; 5] = ["MethodName", "Patch", "Compiled", "AllTestsPassed", "TotalExecutionTime(ms)"];
/// Java's `Double.MAX_VALUE`, which Gin gives a patch that fails.
const WORST: &str = "1.7976931348623157E308";
const WEIGHT_OF_FAILING: f64 = 2.0;

pub(super) const TOOLS: &[Tool] = &[
    Tool {
        name: "GPRuntime",
        about: "Genetic programming for less time.",
        flags: FLAGS,
        run: |call| run(call, "gp", "time"),
    },
    Tool {
        name: "GPMemory",
        about: "Genetic programming for less allocation.",
        flags: FLAGS,
        run: |call| run(call, "gp", "allocation"),
    },
    Tool {
        name: "GPFix",
        about: "Genetic programming for more passing tests.",
        flags: FLAGS,
        run: |call| run(call, "gp", "tests"),
    },
    Tool {
        name: "LocalSearchRuntime",
        about: "Local search for less time.",
        flags: FLAGS,
        run: |call| run(call, "local", "time"),
    },
    Tool {
        name: "NSGAII",
        about: "NSGA-II for less time and allocation.",
        flags: FLAGS,
        run: |call| run(call, "nsga2", "time,allocation"),
    },
];

/// A row of `search.csv`.
pub struct Step {
    pub method: String,
    pub patch: String,
    pub compiled: bool,
    pub passed: bool,
    pub nanos: f64,
    /// The time and the allocation are multiples of the original's.
    pub time: Option<f64>,
    allocation: Option<f64>,
    bytes: f64,
    tests_passed: f64,
    tests_fixed: f64,
}

/// Reads the steps of a search. Each method's first step is its original.
pub fn steps(folder: &Path) -> Result<Vec<Step>> {
    let text = table::read_text(&folder.join("search.csv"))?;
    let step = |row: table::Row| {
        let number = |column| row.cell(column).parse().ok();
        let amount = |column| number(column).unwrap_or(0.0);
        Step {
            method: row.cell("Method").to_owned(),
            patch: row.cell("Patch").to_owned(),
            compiled: row.cell("Compiled") == "true",
            passed: row.cell("Passed") == "true",
            nanos: amount("TestTime(ns)"),
            time: number("Time"),
            allocation: number("Allocation"),
            bytes: amount("TestBytes"),
            tests_passed: amount("TestsPassed"),
            tests_fixed: amount("TestsFixed"),
        }
    };
    Ok(table::Table::with_columns(&text, &["Method"]).map_or(Vec::new(), |mut table| table.rows().map(step).collect()))
}

fn run(call: &mut Call, search: &str, objectives: &str) -> Result<()> {
    call.set("search", search);
    call.set("objectives", objectives);
    call.set("edits", call.flags.required("et")?);
    call.set("generations", call.flags.count("gn")?);
    call.set("population", call.flags.count("in")?);
    call.set("seed", call.flags.seed("ms", "is")?);
    let folder = on_methods(call, Job::Search)?;
    let (steps, output) = (steps(&folder)?, call.flags.path("o")?);
    let counts = read_table(&call.flags.existing("m")?, ["Tests"])?;
    let most_tests = counts.iter().map(|[tests]| tests.split(',').count()).max().unwrap_or(1) as f64;
    let rows = steps.chunk_by(|one, other| one.method == other.method).flat_map(|steps| {
        let failing = steps.iter().map(|it| it.tests_fixed).fold(most_tests - steps[0].tests_passed, f64::max).max(1.0);
        steps.iter().map(move |step| {
            let cells = table::cells([&step.method, &step.patch, &step.compiled, &step.passed, &(step.nanos / 1e6)]);
            chain(cells, objectives.split(',').flat_map(move |objective| fitness(objective, step, &steps[0], failing)))
        })
    });
    let last: &[&str] = match search {
        "nsga2" => {
            &["ExecutionTimeFitness", "ExecutionTimeFitnessImprovement", "MemoryFitness", "MemoryFitnessImprovement"]
        }
        _ => &["Fitness", "FitnessImprovement"],
    };
    write_table(&output, &[&COLUMNS, last].concat(), rows)?;
    call.announce(&output);
    Ok(())
}

/// A step's fitness in Gin's units, and its improvement on the original's.
fn fitness(objective: &str, step: &Step, original: &Step, failing: f64) -> [String; 2] {
    let (before, ratio) = match objective {
        "time" => (original.nanos / 1e6, step.time),
        "allocation" => (original.bytes, step.allocation),
        _ => {
            let weight = WEIGHT_OF_FAILING * original.tests_passed.max(1.0) / failing;
            let fitness = step.tests_passed + (weight - 1.0) * step.tests_fixed;
            return [fitness, fitness - original.tests_passed].map(|it| it.to_string());
        }
    };
    ratio.map_or([WORST.into(), format!("-{WORST}")], |ratio| {
        [before * ratio, before * (1.0 - ratio)].map(|it| it.to_string())
    })
}
