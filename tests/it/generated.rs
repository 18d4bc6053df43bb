//! The files that follow from the engine's jobs and options. `cargo xtask generate` rewrites them.

use std::{env, fs};

use gin::jobs::Job;
use gin::options::{Definition, Options};
use heck::{ToShoutySnakeCase, ToUpperCamelCase};
use itertools::Itertools;

const NOTICE: &str = "Generated from the engine's jobs and options by `cargo xtask generate`.";

#[test]
fn each_job_has_a_goal_with_its_options() {
    for &job in Job::ALL {
        let class = format!("{}Mojo", job.name().to_upper_camel_case());
        assert_current(&format!("maven-plugin/src/main/java/dev/ginrs/maven/{class}.java"), &mojo(job, &class));
    }
}

#[test]
fn each_job_has_a_gradle_task_and_each_option_a_property() {
    let folder = "gradle-plugin/src/main/java/dev/ginrs/gradle";
    assert_current(&format!("{folder}/Job.java"), &gradle_jobs());
    assert_current(&format!("{folder}/GinExtension.java"), &gradle_extension());
}

#[test]
fn the_reference_lists_every_option() {
    let page = fs::read_to_string(xtask::root().join("docs/options.md")).unwrap();
    let marker = format!("<!-- {NOTICE} -->\n");
    let (introduction, _) = page.split_once(&marker).expect("the marker is in docs/options.md");
    let head = "| Option | Flag | Default | Jobs | Meaning |\n|---|---|---|---|---|";
    let rows = Options::DEFINITIONS.iter().map(row).join("\n");
    assert_current("docs/options.md", &format!("{introduction}{marker}\n{head}\n{rows}\n"));
}

#[test]
fn every_build_file_has_the_workspaces_version() {
    for folder in [".", "jni-bridge", "maven-plugin", "gradle-plugin", "gradle-plugin/marker", "examples/blog"] {
        let text = fs::read_to_string(xtask::root().join(folder).join("pom.xml")).unwrap();
        let (_, ours) = text.split_once("<groupId>dev.ginrs</groupId>").unwrap();
        assert_eq!(ours.split("version>").nth(1), Some(format!("{}</", gin::VERSION).as_str()), "{folder}");
    }
    let script = fs::read_to_string(xtask::root().join("gradle-plugin/gin.init.gradle")).unwrap();
    assert!(script.contains(&format!("version = '{}'", gin::VERSION)));
}

fn assert_current(file: &str, expected: &str) {
    let path = xtask::root().join(file);
    if env::var_os("GIN_GENERATE").is_some() {
        fs::write(&path, expected).unwrap();
    }
    let found = fs::read_to_string(&path).unwrap_or_default();
    assert!(found.lines().eq(expected.lines()), "{file} is out of date: run `cargo xtask generate`");
}

fn row(option: &Definition) -> String {
    let default = option.default.map(|text| format!("`{text}`")).unwrap_or_default();
    let jobs = option.jobs.iter().map(|job| job.name()).join(", ");
    let (name, flag, help) = (option.name(), option.flag(), option.help().replace('|', "\\|"));
    format!("| `{name}` | `--{flag} {}` | {default} | {jobs} | {help} |", option.placeholder)
}

fn mojo(job: Job, class: &str) -> String {
    let (goal, summary) = (job.name(), javadoc(job.summary(), ""));
    let fields = job.options().map(field).join("\n");
    let puts = job.options().map(|option| format!("        options.put(\"{0}\", {0});", option.name())).join("\n");
    format!(
        r#"// {NOTICE}
package dev.ginrs.maven;

import java.util.Map;
import org.apache.maven.plugins.annotations.Execute;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.plugins.annotations.ResolutionScope;

{summary}
@Mojo(name = "{goal}", requiresDependencyResolution = ResolutionScope.TEST, threadSafe = true)
@Execute(phase = LifecyclePhase.PROCESS_TEST_CLASSES)
public final class {class} extends JobMojo {{
{fields}
    @Override
    protected void addParameters(Map<String, String> options) {{
{puts}
    }}
}}
"#
    )
}

fn field(option: &Definition) -> String {
    let (name, comment) = (option.name(), comment(option));
    format!("{comment}\n    @Parameter(property = \"gin.{name}\")\n    private String {name};\n")
}

fn gradle_jobs() -> String {
    let constant = |job: &Job| {
        let task = format!("gin{}", job.name().to_upper_camel_case()).replace("Evosuite", "EvoSuite");
        let wrapped = |text: &str| textwrap::indent(&textwrap::fill(text, 100), "            ");
        let summary =
            textwrap::wrap(job.summary(), 100).iter().map(|line| format!("{line:?}")).join(" + \" \"\n            + ");
        let options = wrapped(&job.options().map(|option| format!("{:?}", option.name())).join(", "));
        format!(
            "    {}({:?}, {task:?},\n            {summary},\n{options})",
            job.name().to_shouty_snake_case(),
            job.name()
        )
    };
    let constants = Job::ALL.iter().map(constant).join(",\n");
    format!(
        r#"// {NOTICE}
package dev.ginrs.gradle;

import java.util.Arrays;
import java.util.List;

/** The engine's jobs. Public only so that Gradle can construct their tasks. */
public enum Job {{
{constants};

    final String id;
    final String task;
    final String summary;
    final List<String> options;

    Job(String id, String task, String summary, String... options) {{
        this.id = id;
        this.task = task;
        this.summary = summary;
        this.options = Arrays.asList(options);
    }}
}}
"#
    )
}

fn gradle_extension() -> String {
    let getter = |option: &Definition| format!("get{}()", option.name().to_upper_camel_case());
    let property = |option: &Definition| {
        // Kotlin cannot assign a provider to a `Property<Object>`, but files and lists have no narrower type.
        let is_plain = ["TEXT", "NUMBER", "BOOLEAN", "TIME", "CHOICE"].contains(&option.placeholder);
        let kind = if is_plain { "Serializable" } else { "Object" };
        format!("{}\n    public abstract Property<{kind}> {};\n", comment(option), getter(option))
    };
    let properties = Options::DEFINITIONS.iter().map(property).join("\n");
    let put = |option: &Definition| format!("        options.put({:?}, {});", option.name(), getter(option));
    let puts = Options::DEFINITIONS.iter().map(put).join("\n");
    format!(
        r#"// {NOTICE}
package dev.ginrs.gradle;

import java.io.Serializable;
import java.util.Map;
import java.util.TreeMap;
import org.gradle.api.provider.Property;

/** The `gin` block. A value is text, a number, a boolean, a file, a Duration, a list of these, or a provider. */
public abstract class GinExtension extends Options {{
{properties}
    @Override
    Map<String, Property<?>> byName() {{
        Map<String, Property<?>> options = new TreeMap<>();
{puts}
        return options;
    }}
}}
"#
    )
}

fn comment(option: &Definition) -> String {
    let default = option.default.map(|text| format!(" The default is `{text}`.")).unwrap_or_default();
    javadoc(&format!("{}{default}", option.help()), "    ")
}

fn javadoc(text: &str, indent: &str) -> String {
    let escaped = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace("*/", "*&#47;");
    let lines = textwrap::indent(&textwrap::fill(&escaped, 110), &format!("{indent} * "));
    format!("{indent}/**\n{lines}\n{indent} */")
}
