//! The files that follow from the engine's jobs and options. `cargo xtask generate` rewrites them.

use std::{env, fs};

use gin::jobs::Job;
use gin::options::{Definition, Options};
use heck::ToUpperCamelCase;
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
fn the_reference_lists_every_option() {
    let page = fs::read_to_string(xtask::root().join("docs/options.md")).unwrap();
    let marker = format!("<!-- {NOTICE} -->\n");
    let (introduction, _) = page.split_once(&marker).expect("the marker is in docs/options.md");
    let head = "| Option | Flag | Default | Jobs | Meaning |\n|---|---|---|---|---|";
    let rows = Options::DEFINITIONS.iter().map(row).join("\n");
    assert_current("docs/options.md", &format!("{introduction}{marker}\n{head}\n{rows}\n"));
}

#[test]
fn every_pom_has_the_workspaces_version() {
    for pom in ["pom.xml", "jni-bridge/pom.xml", "maven-plugin/pom.xml", "examples/blog/pom.xml"] {
        let text = fs::read_to_string(xtask::root().join(pom)).unwrap();
        let (_, ours) = text.split_once("<groupId>dev.ginrs</groupId>").unwrap();
        assert_eq!(ours.split("version>").nth(1), Some(format!("{}</", gin::VERSION).as_str()), "{pom}");
    }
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
    let default = option.default.map(|text| format!(" The default is `{text}`.")).unwrap_or_default();
    let (name, comment) = (option.name(), javadoc(&format!("{}{default}", option.help()), "    "));
    format!("{comment}\n    @Parameter(property = \"gin.{name}\")\n    private String {name};\n")
}

fn javadoc(text: &str, indent: &str) -> String {
    let escaped = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace("*/", "*&#47;");
    let lines = textwrap::indent(&textwrap::fill(&escaped, 110), &format!("{indent} * "));
    format!("{indent}/**\n{lines}\n{indent} */")
}
