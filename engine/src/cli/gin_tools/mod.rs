//! Gin's tools under their own names and flags, each a translation to one of our jobs. See `docs/gin.md`.

mod flags;
mod generator;
mod plain;
mod profilers;
mod samplers;
mod searches;
mod single_file;
mod tables;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::{Arg, Command};
use csv::QuoteStyle;

use super::console::Console;
use super::layout::Layout;
use crate::extend::Extensions;
use crate::jobs::{self, Job, Request};
use crate::project::Project;
use crate::run::Finished;
use crate::{Cancel, Error, Host, IoContext, Result, table};
use flags::{Flag, Flags};
use plain::PlainProject;

struct Tool {
    name: &'static str,
    about: &'static str,
    flags: &'static [&'static [Flag]],
    run: fn(&mut Call) -> Result<()>,
}

const TOOLS: &[&[Tool]] =
    &[single_file::TOOLS, samplers::TOOLS, searches::TOOLS, profilers::TOOLS, tables::TOOLS, generator::TOOLS];

/// One run of one of Gin's tools, with its flags.
struct Call<'a> {
    flags: Flags,
    console: Console,
    extensions: &'a Extensions,
    /// The options into which the flags have been translated so far.
    options: BTreeMap<String, String>,
}

/// Runs the tool of Gin's that the words name, if they name one. As in Gin's jar, flags alone mean `LocalSearch`.
pub fn run(words: &[String], extensions: &Extensions) -> Option<Result<()>> {
    let words = &words[words.iter().take_while(|word| word.starts_with("-Dtinylog")).count()..];
    let (first, rest) = words.split_first()?;
    let is_bare = first.starts_with('-') && words.iter().any(|word| word == "-f" || word == "-filename");
    let (name, rest) = if is_bare { ("LocalSearch", words) } else { (first.rsplit('.').next()?, rest) };
    let tool = TOOLS.iter().copied().flatten().find(|tool| tool.name.eq_ignore_ascii_case(name))?;
    if rest.iter().any(|word| word == "--help" || word == "-help") {
        println!("{}\n\n{}", tool.about, flags::help(tool.flags));
        return Some(Ok(()));
    }
    let console = Console::new(false, Layout::default());
    Some(
        Flags::parse(tool.name, tool.flags, rest, &console)
            .and_then(|flags| (tool.run)(&mut Call { flags, console, extensions, options: BTreeMap::new() })),
    )
}

/// Lists the tools for help and completions. clap never parses their flags, since it cannot read ones such as `-pn`.
pub fn commands() -> impl Iterator<Item = Command> {
    TOOLS.iter().copied().flatten().map(|tool| {
        let words = Arg::new("flags").num_args(0..).allow_hyphen_values(true).help(flags::help(tool.flags));
        Command::new(tool.name).about(format!("As in Gin. {}", tool.about)).arg(words)
    })
}

impl Call<'_> {
    fn set(&mut self, option: &str, value: impl ToString) {
        self.options.insert(option.to_owned(), value.to_string());
    }

    fn say(&self, line: impl AsRef<str>) {
        self.console.info(line.as_ref());
    }

    fn announce(&self, output: &Path) {
        self.say(format!("Results saved to: {}", output.display()));
    }

    /// Writes the milliseconds since `started` to the file `-to`.
    fn write_timing(&self, started: Instant) -> Result<()> {
        write(&self.flags.path("to")?, started.elapsed().as_millis().to_string())
    }

    /// Asks the build in the folder `-d` to describe its project.
    fn build(&self) -> Result<Project> {
        let mut layout = Layout::default();
        layout.root = self.flags.existing("d")?;
        layout.maven_home = self.flags.text("h").map(PathBuf::from).filter(|home| home.join("bin/mvn").is_file());
        layout.build_arg.extend(self.flags.text("mavenProfile").map(|profile| format!("-P{profile}")));
        let properties = self.flags.text("prop").into_iter().flat_map(|list| list.split(','));
        layout.build_arg.extend(properties.map(|property| format!("-D{property}")));
        layout.describe(&self.console)
    }

    /// Runs a job in a folder of its own for each `label`, so that several tools can run side by side.
    fn run(&mut self, job: Job, project: Project, label: &Path) -> Result<(PathBuf, Finished)> {
        let label = label.file_stem().unwrap_or_default().to_string_lossy();
        let folder = project.build_directory.join("gin").join(format!("{}-{label}", self.flags.tool));
        self.set("output", folder.display());
        let request = Request { job, project, options: self.options.clone() };
        let finished = jobs::run_with(request, self.extensions, &self.console, &Cancel::default(), jobs::run_job)?;
        Ok((folder, finished))
    }
}

/// Writes a file that a flag names, as Gin does: over what is there, unless that is a source or a build file.
fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    refuse_source(path)?;
    fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(path, bytes)).cannot("write", path)
}

fn refuse_source(path: &Path) -> Result<()> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    if let Some("java" | "xml" | "gradle" | "kts") = extension.to_str() {
        return Err(Error::Input(format!(
            "gin never writes a source or build file such as {}. Name another.",
            path.display()
        )));
    }
    Ok(())
}

fn write_table(
    path: &Path,
    columns: &[&str],
    rows: impl IntoIterator<Item: IntoIterator<Item = String>>,
) -> Result<()> {
    write(path, [table::written([columns], QuoteStyle::Always), table::written(rows, QuoteStyle::Always)].concat())
}

/// Reads the named columns of each row of a CSV file.
fn read_table<const N: usize>(path: &Path, columns: [&str; N]) -> Result<Vec<[String; N]>> {
    let text = table::read_text(path)?;
    let mut table = table::Table::with_columns(&text, &columns).ok_or_else(|| {
        Error::Input(format!(
            "{} has no header with the columns {}. Name another file.",
            path.display(),
            columns.join(", ")
        ))
    })?;
    Ok(table.rows().map(|row| columns.map(|column| row.cell(column).to_owned())).collect())
}

fn read_result(folder: &Path) -> Result<serde_json::Value> {
    serde_json::from_str(&table::read_text(&folder.join("result.json"))?)
        .map_err(|cause| Error::Fault(cause.to_string()))
}
