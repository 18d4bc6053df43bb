//! Gin's profilers, on the `profile` job.

use std::cmp::Reverse;
use std::time::Instant;

use itertools::Itertools;

use super::flags::{Flag, switch, value};
use super::{Call, Tool, read_table, refuse_source, write_table};
use crate::jobs::Job;
use crate::measure::NO_WORKLOAD;
use crate::{Result, table};

const OWN_PROFILER: &str = "gin has a profiler of its own";
const ONE_RUN: &str = "one run of the whole suite shows every test's methods";
const COMMON: &[Flag] = &[
    value("p", "projectName", "The name for the Project column"),
    value("d", "projectDir", "The folder of a Maven or Gradle project"),
    value("o", "outputFile", "The CSV file to write").or("profile_results.csv"),
    value("h", "mavenHome", "Maven's folder"),
    value("m", "mavenProfile", "A profile of the Maven build"),
    value("prop", "additionalProperties", "Properties for the build, as `a=1,b=2`"),
    value("r", "reps", ONE_RUN).ignored(),
    value("n", "profileFirstNTests", ONE_RUN).ignored(),
    switch("s", "skipInitialRun", ONE_RUN).ignored(),
    switch("x", "excludeProfiler", ONE_RUN).ignored(),
    switch("excludeMemoryProfiler", "excludeMemoryProfiler", ONE_RUN).ignored(),
    value("t", "mavenTaskName", "gin runs the tests itself").ignored(),
    value("v", "gradleVersion", "the build's wrapper decides").ignored(),
    value("hi", "hprofInterval", OWN_PROFILER).ignored(),
    value("prof", "profilerChoice", OWN_PROFILER).ignored(),
    switch("save", "saveChoice", "the stacks are always kept, in the folder of results").ignored(),
];
const SELECTION: &[Flag] = &[
    value("to", "timingOutputFile", "The file for the run's milliseconds").or("profile_timing.csv"),
    value("rts", "rts", "each method gets exactly the tests that reach it").ignored(),
    value("threads", "threads", "every core is used").ignored(),
    value("pn", "profFileName", OWN_PROFILER).ignored(),
];

pub(super) const TOOLS: &[Tool] = &[
    Tool {
        name: "Profiler",
        about: "Lists the hot methods and their tests.",
        flags: &[COMMON],
        run: |call| profile(call, "Count", 1),
    },
    Tool {
        name: "MemoryProfiler",
        about: "Lists the methods that allocate most, and their tests.",
        flags: &[COMMON],
        run: |call| profile(call, "OwnBytes", 1000),
    },
    Tool {
        name: "RTSProfiler",
        about: "Lists the hot methods and their tests.",
        flags: &[COMMON, SELECTION],
        run: |call| {
            let started = Instant::now();
            profile(call, "Count", 1)?;
            call.write_timing(started)
        },
    },
];

/// Profiles the project, and writes `column` of our profile, divided by `unit`, as Gin's `Count`.
fn profile(call: &mut Call, column: &str, unit: u64) -> Result<()> {
    let (name, output) = (call.flags.required("p")?, call.flags.path("o")?);
    refuse_source(&output)?;
    call.set("workload", NO_WORKLOAD);
    let (folder, _) = call.run(Job::Profile, call.build()?, &output)?;
    let rows = read_table(&folder.join("profile.csv"), ["Method", column, "Tests"])?.into_iter();
    let rows = rows.map(|[method, count, tests]| (method, count.parse().unwrap_or(0_u64), tests));
    let rows = (1..)
        .zip(rows.sorted_by_key(|(_, count, _)| Reverse(*count)))
        .map(|(index, (method, count, tests))| table::cells([&name, &index, &method, &count.div_ceil(unit), &tests]));
    write_table(&output, &["Project", "MethodIndex", "Method", "Count", "Tests"], rows)?;
    call.announce(&output);
    Ok(())
}
