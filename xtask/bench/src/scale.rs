//! `mvn gin:improve` on a generated build, in which each module depends on the one before.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use crate::{Targets, usage};

const CLASSES: usize = 125;
const METHODS: usize = 18;
const TESTS: usize = 6;
/// One class in this many has a method that a rewrite matches.
const WASTEFUL: usize = 10;
const MOST_SECONDS: f64 = 60.0;
const MOST_MEBIBYTES: usize = 1024;

#[derive(clap::Args)]
pub struct Arguments {
    /// Each has 25,000 lines of main code and 750 tests
    #[arg(long, default_value_t = 40)]
    modules: usize,
    /// Where the build is generated. One that is there already is used again
    #[arg(long, default_value = "target/bench/scale")]
    folder: PathBuf,
    #[arg(long, default_value = "30s")]
    budget: String,
    /// More flags for Maven
    #[arg(last = true)]
    flags: Vec<String>,
}

pub fn run(arguments: &Arguments, targets: &mut Targets) -> Result<()> {
    let root = std::path::absolute(arguments.folder.join(arguments.modules.to_string()))?;
    let maven = || -> Command {
        let mut maven = xtask::maven();
        maven.current_dir(&root).args(&arguments.flags);
        maven
    };
    if !root.join("pom.xml").exists() {
        println!("{} lines of main code", generate(&root, arguments.modules)?);
    }
    // Apart, so that what javac leaves in Maven's heap hides none of the engine's growth.
    xtask::run(maven().args(["--quiet", "test-compile"]))?;
    let _ = fs::remove_dir_all(root.join("target/gin"));

    let mut goal = maven();
    goal.arg(format!("dev.ginrs:gin-maven-plugin:{}:improve", xtask::VERSION));
    let watched = watch(goal.arg(format!("-Dgin.budget={}", arguments.budget)))?;
    let preview = watched.preview.context("there was no preview")?;
    targets.check(preview <= MOST_SECONDS, format!("the preview came after {preview:.0} s"), "a minute");
    targets.check(watched.baseline.contains(" passing, 0 set aside"), &watched.baseline, "none set aside");
    let grown = watched.peak.saturating_sub(watched.before);
    let figure = format!("Maven's process grew by {grown} MiB, to {} MiB", watched.peak);
    targets.check(grown < MOST_MEBIBYTES, figure, "by less than 1 GiB");
    Ok(())
}

#[derive(Default)]
struct Watched {
    /// Seconds from the goal's start in the last module.
    preview: Option<f64>,
    baseline: String,
    /// MiB of the process that holds the engine, at that start and at most.
    before: usize,
    peak: usize,
}

fn watch(goal: &mut Command) -> Result<Watched> {
    let mut child = goal.stdout(Stdio::piped()).spawn()?;
    let (output, (sender, lines)) = (child.stdout.take().expect("it was piped"), mpsc::channel());
    thread::spawn(move || BufReader::new(output).lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    let (mut watched, mut started) = (Watched::default(), Instant::now());
    loop {
        let line = lines.recv_timeout(Duration::from_millis(200));
        let held = usage::own_mebibytes(child.id());
        watched.peak = watched.peak.max(held);
        match line {
            Err(RecvTimeoutError::Disconnected) => break,
            Err(RecvTimeoutError::Timeout) => {}
            Ok(line) if line.contains("--- gin") => (started, watched.before) = (Instant::now(), held),
            Ok(line) => {
                let seconds = started.elapsed().as_secs_f64();
                watched.preview = watched.preview.or(line.contains("Preview, ").then_some(seconds));
                if let Some((_, baseline)) = line.split_once("Baseline: ") {
                    baseline.clone_into(&mut watched.baseline);
                }
                if watched.preview.is_some() || line.starts_with("[ERROR]") {
                    println!("{seconds:4.0} s {held:4} MiB {line}");
                }
            }
        }
    }
    ensure!(child.wait()?.success(), "the goal failed; it needs `cargo xtask install` first");
    Ok(watched)
}

/// Returns the number of lines of main code.
fn generate(root: &Path, modules: usize) -> Result<usize> {
    let write = |path: String, text: &str| {
        let file = root.join(path);
        fs::create_dir_all(file.parent().expect("it lies below the root")).and_then(|()| fs::write(file, text))
    };
    let mut lines = 0;
    for module in 0..modules {
        write(format!("m{module}/pom.xml"), &module_pom(module))?;
        for class in 0..CLASSES {
            let source = main_class(module, class);
            lines += source.lines().count();
            write(format!("m{module}/src/main/java/big/m{module}/Part{class}.java"), &source)?;
            write(format!("m{module}/src/test/java/big/m{module}/Part{class}Test.java"), &test_class(module, class))?;
        }
    }
    let listed = (0..modules).map(|module| format!("<module>m{module}</module>")).join("");
    write("pom.xml".into(), &include_str!("scale.xml.in").replace("MODULES", &listed))?;
    Ok(lines)
}

fn module_pom(module: usize) -> String {
    let named = |name: &str| format!("<groupId>big</groupId><artifactId>{name}</artifactId><version>1</version>");
    let previous = module.checked_sub(1).map(|it| format!("<dependency>{}</dependency>", named(&format!("m{it}"))));
    format!(
        "<project><modelVersion>4.0.0</modelVersion><parent>{}</parent><artifactId>m{module}</artifactId>\
         <dependencies>{}</dependencies></project>",
        named("big"),
        previous.unwrap_or_default()
    )
}

fn main_class(module: usize, class: usize) -> String {
    let method = |number: usize| {
        let factor = module + class + number + 2;
        format!(
            "
    public static int count{number}(String text) {{
        int sum = 0;
        for (int i = 0; i < text.length(); i++) {{
            if (Character.isLetter(text.charAt(i))) {{
                sum += {factor};
            }}
        }}
        return sum / {factor};
    }}
"
        )
    };
    let letters = match class % WASTEFUL {
        0 => r#"text.replaceAll("[^a-z]", "")"#,
        _ => r#"text.replace(" ", "")"#,
    };
    let counted = module.checked_sub(1).map_or("count0".to_owned(), |it| format!("big.m{it}.Part{class}.count0"));
    format!(
        "package big.m{module};

/** Counts letters. */
public final class Part{class} {{
    private Part{class}() {{
    }}

    /**
     * The letters of a text in lower case.
     */
    public static String letters(String text) {{
        return {letters};
    }}

    /** The same as any other count. */
    public static int total(String text) {{
        String letters = letters(text);
        return {counted}(letters);
    }}
{}}}
",
        (0..METHODS).map(method).join("")
    )
}

fn test_class(module: usize, class: usize) -> String {
    let test = |number: usize| {
        let methods = (number..METHODS).step_by(TESTS).map(|method| format!("count{method}")).chain(["total".into()]);
        let checks = methods.map(|method| format!("assertEquals(6, Part{class}.{method}(\"one two\"));")).join(" ");
        format!("    @Test void counts{number}() {{ {checks} }}\n")
    };
    format!(
        "package big.m{module};\n\nimport static org.junit.jupiter.api.Assertions.assertEquals;\n\n\
         import org.junit.jupiter.api.Test;\n\nclass Part{class}Test {{\n{}}}\n",
        (0..TESTS).map(test).join("")
    )
}
