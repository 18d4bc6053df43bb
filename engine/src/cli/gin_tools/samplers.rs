//! Gin's samplers, on the `sample` job, and what all tools with a method file share.

use std::path::PathBuf;
use std::time::Instant;

use itertools::Itertools;

use super::flags::{Flag, switch, value};
use super::{Call, PlainProject, Tool, refuse_source};
use crate::Result;
use crate::cli::files;
use crate::jobs::{self, Job};
use crate::propose::method_file;

pub const COMMON: &[Flag] = &[
    value("d", "projectDirectory", "The project's folder, or that of its sources"),
    value("m", "methodFile", "A CSV file of methods and their tests"),
    value("p", "projectName", "Any name, for a Maven or Gradle project"),
    value("c", "classPath", "The class path, for a project without a build"),
    value("h", "mavenHome", "Maven's folder"),
    value("o", "outputFile", "The CSV file to write").or("sampler_results.csv"),
    value("to", "timingOutputFile", "The file for the run's milliseconds").or("sampler_timing.csv"),
    value("x", "timeoutMS", "How many milliseconds a test may run").or("10000"),
    value("nm", "numberOfMethodsToSample", "How many of the methods to take; 0 for all").or("0"),
    switch("j", "inSubprocess", "tests always run in other JVMs, which are replaced when needed").ignored(),
];

const SAMPLING: &[Flag] = &[
    value("r", "reps", "How many times to run each test").or("1"),
    switch("jj", "eachRepetitionInNewSubprocess", "A new JVM for each repetition"),
    switch("J", "eachTestInNewSubprocess", "A new JVM for each test"),
    switch("ff", "failFast", "Stop at a patch's first failing test"),
];

pub(super) const TOOLS: &[Tool] = &[
    Tool {
        name: "RandomSampler",
        about: "Tests random patches.",
        flags: &[
            COMMON,
            SAMPLING,
            &[
                value("et", "editType", "Families or classes of edits").or("LINE"),
                value("ps", "patchSize", "How many edits a patch has").or("1"),
                value("pn", "patchNumber", "How many patches to test").or("10"),
                value("rp", "patchSeed", "A seed").or("123"),
                value("rm", "methodSeed", "Another, which is mixed with the first").or("123"),
            ],
        ],
        run: |call| {
            call.set("edits", call.flags.required("et")?);
            call.set("patchSize", call.flags.number("ps")?);
            call.set("patchCount", call.flags.count("pn")?);
            call.set("seed", call.flags.seed("rp", "rm")?);
            sample(call, "random")
        },
    },
    Tool {
        name: "DeleteEnumerator",
        about: "Tests every deletion of lines and of statements.",
        flags: &[
            COMMON,
            SAMPLING,
            &[
                value("ps", "patchSize", "How many deletions a patch has").or("1"),
                value("rs", "randomSeed", "methods are taken in the order of their file").ignored(),
            ],
        ],
        run: |call| {
            call.set("patchSize", call.flags.count("ps")?);
            sample(call, "deletions")
        },
    },
    Tool {
        name: "EmptyPatchTester",
        about: "Runs each method's tests on the original.",
        flags: &[COMMON, SAMPLING],
        run: |call| sample(call, "empty"),
    },
];

fn sample(call: &mut Call, sampler: &str) -> Result<()> {
    call.set("sampler", sampler);
    call.set("repetitions", call.flags.count("r")?);
    call.set("failFast", call.flags.is_on("ff"));
    // `EmptyPatchTester` is there to show which tests fail, so it keeps the failing ones.
    call.set("failingTests", sampler == "empty");
    let new_jvm = [("J", "test"), ("jj", "repetition")].into_iter().find(|(flag, _)| call.flags.is_on(flag));
    call.set("newJvm", new_jvm.map_or("never", |(_, when)| when));
    let (rows, output) = (on_methods(call, Job::Sample)?.join("sample.csv"), call.flags.path("o")?);
    files::copy(&rows, &output)?;
    call.announce(&output);
    Ok(())
}

/// Runs a job on the method file, and gives the folder of its results.
pub(super) fn on_methods(call: &mut Call, job: Job) -> Result<PathBuf> {
    let (started, file, output) = (Instant::now(), call.flags.existing("m")?, call.flags.path("o")?);
    refuse_source(&output)?;
    let rows = method_file::read(&file)?;
    if let Some(count) = call.flags.limit("nm")? {
        call.set("methods", rows.iter().take(count).map(|row| &row.pattern).join(","));
    }
    call.set("methodFile", file.display());
    call.set("timeout", format!("{}ms", call.flags.count("x")?));
    let folder = call.flags.existing("d")?;
    jobs::parse_options(job, &call.options, &folder, call.extensions)?;
    let plain =
        call.flags.text("c").map(|classpath| PlainProject::new(&folder, classpath, &call.console)).transpose()?;
    let project = plain.as_ref().map_or_else(|| call.build(), |plain| Ok(plain.project.clone()))?;
    let (results, _) = call.run(job, project, &output)?;
    call.write_timing(started)?;
    Ok(results)
}
