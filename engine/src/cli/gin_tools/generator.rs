//! Gin's `TestCaseGenerator`, on the `evosuite` job.

use std::fs;

use itertools::Itertools;

use super::flags::{Flag, switch, value};
use super::{Call, Tool, read_result};
use crate::cli::files;
use crate::jobs::Job;
use crate::{Error, Host, Result};

const FLAGS: &[Flag] = &[
    value("d", "projectDir", "The folder of a Maven or Gradle project"),
    value("p", "projectName", "A name for the folder of results").or("tests"),
    value("h", "mavenHome", "Maven's folder"),
    value("v", "gradleVersion", "the build's wrapper decides").ignored(),
    value("evosuiteCP", "evosuiteCP", "An EvoSuite jar. By default 1.0.6 is fetched"),
    value("classNames", "classNames", "The classes to write tests for, comma-separated. By default all"),
    value("projectTarget", "projectTarget", "the build says where the classes are").ignored(),
    value("outputDir", "outputDir", "A folder outside the sources to copy the tests to"),
    switch("removeTests", "removeTests", "gin never removes sources").ignored(),
    switch("genearateTests", "generateTests", "Write tests"),
    switch("test", "test", "each test is run before it is written, and the build is never edited").ignored(),
    value("classNumber", "classNumber", "Only this many of `-classNames`").or("0"),
    value("seed", "seed", "EvoSuite's seed").or("88"),
    value("maxStatements", "search_budget", "How many statements EvoSuite runs for each class").or("50000"),
];

pub(super) const TOOLS: &[Tool] =
    &[Tool { name: "TestCaseGenerator", about: "Writes tests with EvoSuite.", flags: &[FLAGS], run: generate }];

fn generate(call: &mut Call) -> Result<()> {
    if !call.flags.is_on("generateTests") {
        let remedy = "Add it to write tests. Your build runs the tests that you keep.";
        return Err(Error::Input(format!("TestCaseGenerator has nothing to do without `-generateTests`. {remedy}")));
    }
    let project = call.build()?;
    let copies = call.flags.text("outputDir").map(|_| call.flags.path("outputDir")).transpose()?;
    let mut sources = project.modules.iter().flat_map(|module| module.main.roots.iter().chain(&module.test.roots));
    let is_source = copies.as_ref().is_some_and(|folder| sources.any(|root| folder.starts_with(root)));
    if is_source {
        call.console.warn("`-outputDir` has no effect here: gin never writes among a project's sources.");
    }
    let most = call.flags.limit("classNumber")?.unwrap_or(usize::MAX);
    if let Some(names) = call.flags.text("classNames").map(|names| names.split(',').take(most).join(",")) {
        call.set("methods", names);
    }
    if call.flags.text("evosuiteCP").is_some() {
        call.set("evosuiteJar", call.flags.existing("evosuiteCP")?.display());
    }
    call.set("seed", call.flags.number("seed")?.cast_unsigned());
    call.set("statementBudget", call.flags.count("maxStatements")?);
    let (folder, _) = call.run(Job::EvoSuite, project, call.flags.required("p")?.as_ref())?;

    let Some(copies) = copies.filter(|_| !is_source) else { return Ok(()) };
    for file in
        read_result(&folder)?["classes"].as_array().into_iter().flatten().filter_map(|class| class["file"].as_str())
    {
        let copy = copies.join(file.trim_start_matches("java/"));
        let written = folder.join(file);
        if copy.exists() && fs::read(&copy).ok() != fs::read(&written).ok() {
            call.console.warn(&format!(
                "{} is left as it is. The new tests are in {}.",
                copy.display(),
                written.display()
            ));
        } else {
            files::copy(&written, &copy)?;
        }
    }
    call.say(format!("The tests are copied to {}.", copies.display()));
    Ok(())
}
