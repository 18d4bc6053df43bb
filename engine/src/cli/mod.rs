//! Turns the command line into a request, and hosts its run.

mod build_tool;
mod console;
mod description;
mod files;
mod gin_tools;
mod gradle;
mod layout;
mod maven;
mod mcp;
mod passing;

use std::collections::BTreeMap;
use std::io::Write;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, io};

use clap::{Arg, ArgMatches, Args, Command, FromArgMatches, ValueHint, value_parser};
use clap_complete::Shell;

use crate::extend::Extensions;
use crate::jobs::assist::{self, Answer, Assistant, Question};
use crate::jobs::{self, Job, Request, merge, serve};
use crate::options::{Definition, Options};
use crate::run::Finished;
use crate::{Cancel, Error, Result};
use console::Console;
use layout::Layout;
#[cfg(test)]
pub(crate) use maven::resolve_with_dependencies;
use passing::PassingRun;

impl Extensions {
    /// Runs the `gin` command on this program's arguments.
    pub fn main(self) -> ExitCode {
        let_java_read_paths();
        let ran = panic::catch_unwind(AssertUnwindSafe(|| run(&self)));
        let (message, code) = match ran.unwrap_or_else(|panic| Err(Error::from_panic(&*panic))) {
            Ok(Finished { failed: None }) => return ExitCode::SUCCESS,
            Ok(Finished { failed: Some(why) }) => (why, 1),
            Err(error) => (error.to_string(), error.exit_code()),
        };
        eprintln!("error: {message}");
        ExitCode::from(code)
    }
}

/// In the C locale, which containers have by default, a JVM on Linux cannot name a file with letters beyond ASCII.
fn let_java_read_paths() {
    let set = |name: &'static str| Some((name, env::var_os(name).filter(|value| !value.is_empty())?));
    let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(set);
    let is_ascii = locale.as_ref().is_none_or(|(_, value)| value == "C" || value == "POSIX");
    let mut paths = env::args_os().skip(1).chain(env::current_dir().map(PathBuf::into_os_string));
    if cfg!(target_os = "linux") && is_ascii && paths.any(|path| !path.is_ascii()) {
        // SAFETY: the command has yet to start a thread.
        unsafe { env::set_var(locale.map_or("LANG", |(name, _)| name), "C.UTF-8") };
    }
}

fn run(extensions: &Extensions) -> Result<Finished> {
    let words: Vec<String> = env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    if let Some(ran) = gin_tools::run(&words, extensions) {
        return ran.map(|()| Finished::default());
    }
    let matches = command().get_matches();
    let (name, matches) = matches.subcommand().expect("a subcommand is required");
    if name == "completions" {
        let shell = *matches.get_one::<Shell>("shell").expect("it is required");
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut command(), "gin", &mut script);
        let _ = io::stdout().write_all(&script);
        return Ok(Finished::default());
    }
    let layout = Layout::from_arg_matches(matches).unwrap_or_else(|error| error.exit());
    let mut console = Console::new(matches.get_flag("verbose"), layout.clone());
    let output = || matches.get_one::<PathBuf>("output").map(PathBuf::as_path);
    match name {
        "describe" => description::write(layout.describe(&console)?, output(), &console)?,
        "merge" => {
            let folders: Vec<PathBuf> = matches.get_many("folders").into_iter().flatten().cloned().collect();
            merge::merge(&folders, output(), || layout.describe(&console), &console)?;
        }
        "serve" => {
            console.has_stdout = false;
            let run = PassingRun { job: Job::Sample, options: given(matches), layout, extensions };
            run.check()?;
            run.run(&console, &Cancel::default(), |run| serve::serve(run, io::stdin().lock(), io::stdout()))?;
        }
        "mcp" | "hotspots" | "diagnose" => {
            console.has_stdout = false;
            let run = PassingRun { job: Job::Improve, options: given(matches), layout, extensions };
            run.check()?;
            match name {
                "mcp" => mcp::serve(&run, &console, *matches.get_one("answer-within").expect("it has a default"))?,
                _ => ask(&run, &console, matches)?,
            }
        }
        _ => {
            let job = name.parse().expect("the other subcommands are jobs");
            let options = given(matches);
            // Describing the project may take a run of Maven, which a mistyped value should not wait for.
            jobs::parse_options(job, &options, &layout.root, extensions)?;
            let needs_none = options.contains_key("library") || job == Job::Refactorings && layout.is_empty();
            let project = if needs_none { layout.without_sources() } else { layout.describe(&console) };
            let request = Request { job, project: project?, options };
            return jobs::run_with(request, extensions, &console, &Cancel::default(), jobs::run_job);
        }
    }
    Ok(Finished::default())
}

/// Prints the answer to the one question of `hotspots` or `diagnose`.
fn ask(run: &PassingRun, console: &Console, matches: &ArgMatches) -> Result<()> {
    let method = ["method", "methods"].into_iter().find_map(|name| matches.try_get_one::<String>(name).ok()?);
    let question = method.cloned().map_or(Question::Hotspots(None), Question::Diagnose);
    run.run(console, &Cancel::default(), |run| {
        let Answer { text, data } = Assistant::open(run, &mut Default::default())?.answer(&question)?;
        let _ = writeln!(io::stdout(), "{}", if matches.get_flag("json") { format!("{data:#}") } else { text });
        Ok(())
    })
}

fn given(matches: &ArgMatches) -> BTreeMap<String, String> {
    let text = |flag: String| matches.try_get_one::<String>(&flag).ok()?.cloned();
    Options::DEFINITIONS.iter().filter_map(|option| Some((option.name(), text(option.flag())?))).collect()
}

fn command() -> Command {
    let verbose = Arg::new("verbose").long("verbose").short('v').global(true).action(clap::ArgAction::SetTrue);
    let on_project = |command: Command, about| Layout::augment_args(command.next_help_heading("Project")).about(about);
    let path = |name| Arg::new(name).value_name("PATH").value_parser(value_parser!(PathBuf));
    let output = |help| path("output").long("output").help(help);
    let folders = path("folders").num_args(1..).required(true).help("The shards' folders, or one that holds them");
    let served = Job::Sample.options().filter(|option| serve::OPTIONS.contains(&&*option.name()));
    let assisting = |name| {
        let options = Job::Improve.options().filter(|option| assist::OPTIONS.contains(&&*option.name()));
        Command::new(name).args(options.map(flag))
    };
    let json = Arg::new("json").long("json").action(clap::ArgAction::SetTrue).help("Print the answer as JSON");
    let method = Arg::new("method").value_name("METHOD").help("`pkg.Class.name` or `pkg.Class.name(int,String)`");
    let methods = Arg::new("methods").long("methods").alias("method").hide(true).conflicts_with("method");
    let patience = Arg::new("answer-within").long("answer-within").value_name("TIME").default_value("40s");
    let patience = patience.value_parser(humantime::parse_duration).help("A longer call returns a job to `wait` for");
    Command::new("gin")
        .version(crate::VERSION)
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .subcommand_required(true)
        .arg_required_else_help(true)
        .arg(verbose.help("Also show details that help to diagnose a run"))
        .subcommands(
            Job::ALL
                .iter()
                .map(|job| on_project(Command::new(job.name()).args(job.options().map(flag)), job.summary())),
        )
        .subcommand(on_project(
            assisting("hotspots").arg(json.clone()),
            "Shows where the workload's time and allocation go.",
        ))
        .subcommand(on_project(
            assisting("diagnose").args([method.required_unless_present("methods"), methods, json]),
            "Shows what one method spends its time on, what it is called with, and what a change must keep.",
        ))
        .subcommand(on_project(
            assisting("mcp").arg(patience),
            "Serves `hotspots`, `diagnose` and `judge` to a coding assistant, by the Model Context Protocol.",
        ))
        .subcommand(on_project(
            Command::new("serve").args(served.map(flag)),
            "Evaluates patches for another program, in lines of JSON on standard input and output.",
        ))
        .subcommand(on_project(
            Command::new("describe")
                .arg(output("The file to write [default: gin/project.json in the build directory]")),
            "Builds the project and describes it in a file, from which jobs run offline with `--project`.",
        ))
        .subcommand(on_project(
            Command::new("merge")
                .arg(folders)
                .arg(output("The folder for results [default: `merged`, beside the shards]")),
            "Joins the shards of a run.",
        ))
        .subcommand(
            Command::new("completions")
                .about("Prints a script that completes subcommands and flags.")
                .arg(Arg::new("shell").required(true).value_parser(value_parser!(Shell))),
        )
        .subcommands(gin_tools::commands())
}

fn flag(option: &Definition) -> Arg {
    let flag = Arg::new(option.flag()).long(option.flag()).value_name(option.placeholder);
    let default = option.default.map(|text| format!(" [default: {text}]")).unwrap_or_default();
    let flag = flag.help(format!("{}{default}", option.help())).allow_negative_numbers(true);
    let flag = flag.value_hint(if option.placeholder == "PATH" { ValueHint::AnyPath } else { ValueHint::Other });
    if option.is_switch() { flag.num_args(0..=1).default_missing_value("true") } else { flag }
}

#[test]
fn no_flags_clash() {
    command().debug_assert();
}
