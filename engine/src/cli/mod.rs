//! Turns the command line into a request, and hosts its run.

mod console;
mod gradle;
mod layout;
mod maven;

use clap::{Arg, Args, Command, FromArgMatches};
use console::Console;
use gin::jobs::{self, Finished, Job, Request};
use gin::options::{Definition, Options};
use gin::{Cancel, Result};
use layout::Layout;

pub fn run() -> Result<Finished> {
    let matches = command().get_matches();
    let (name, matches) = matches.subcommand().expect("a subcommand is required");
    let job = *Job::ALL.iter().find(|job| job.name() == name).expect("every subcommand is a job");
    let given = |option: &Definition| Some((option.name(), matches.get_one::<String>(&option.flag())?.clone()));
    let options = job.options().filter_map(given).collect();

    let layout = Layout::from_arg_matches(matches).unwrap_or_else(|error| error.exit());
    let console = Console::new(matches.get_flag("verbose"), layout.clone());
    // Describing the project may take a run of Maven, which a mistyped value should not wait for.
    Options::parse(job, &options, &layout.root)?;
    jobs::run(Request { job, project: layout.describe(&console)?, options }, &console, &Cancel::default())
}

fn command() -> Command {
    let verbose = Arg::new("verbose").long("verbose").short('v').global(true).action(clap::ArgAction::SetTrue);
    Command::new("gin")
        .version(gin::VERSION)
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .subcommand_required(true)
        .arg_required_else_help(true)
        .arg(verbose.help("Also show details that help to diagnose a run"))
        .subcommands(Job::ALL.iter().map(|job| {
            let command = Command::new(job.name()).args(job.options().map(flag));
            Layout::augment_args(command.next_help_heading("Project")).about(job.summary())
        }))
}

fn flag(option: &Definition) -> Arg {
    let flag = Arg::new(option.flag()).long(option.flag()).value_name(option.placeholder);
    let default = option.default.map(|text| format!(" [default: {text}]")).unwrap_or_default();
    let flag = flag.help(format!("{}{default}", option.help())).allow_negative_numbers(true);
    if option.is_switch() { flag.num_args(0..=1).default_missing_value("true") } else { flag }
}

#[test]
fn no_flags_clash() {
    command().debug_assert();
}
