//! The `gin` command.

mod cli;

use std::panic;
use std::process::ExitCode;

use gin::Error;
use gin::jobs::Finished;

fn main() -> ExitCode {
    let (message, code) = match panic::catch_unwind(cli::run).unwrap_or_else(|panic| Err(Error::from_panic(&*panic))) {
        Ok(Finished { failed: None }) => return ExitCode::SUCCESS,
        Ok(Finished { failed: Some(why) }) => (why, 1),
        Err(error) => (error.to_string(), error.exit_code()),
    };
    eprintln!("error: {message}");
    ExitCode::from(code)
}
