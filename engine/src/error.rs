use std::any::Any;
use std::io::{self, ErrorKind};
use std::path::Path;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job could not run to its end. What a variant does is an outcome, never an error.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// Bad input, or a build or machine that cannot be used. The text names the cause and the remedy.
    #[error("{0}")]
    Input(String),
    /// A fault of ours.
    #[error("internal error: {0}")]
    Fault(String),
    #[error("the run was cancelled; finished results are on disk")]
    Cancelled,
}

impl Error {
    pub fn from_panic(panic: &(dyn Any + Send)) -> Error {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Error::Fault(message.unwrap_or("a thread panicked").to_owned())
    }

    pub fn exit_code(&self) -> u8 {
        match self {
            Error::Input(_) | Error::Cancelled => 2,
            Error::Fault(_) => 3,
        }
    }
}

/// Turns a failed file operation into a message with the path, the cause and the remedy.
pub trait IoContext<T> {
    /// `action` is a verb, such as "read" or "write".
    fn cannot(self, action: &str, path: &Path) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn cannot(self, action: &str, path: &Path) -> Result<T> {
        self.map_err(|cause| {
            let remedy = match cause.kind() {
                ErrorKind::StorageFull | ErrorKind::QuotaExceeded => {
                    "The disk is full: free some space, or set `output` to a folder on another disk."
                }
                ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
                    "Check its permissions, or name another place."
                }
                _ => "Check the path.",
            };
            Error::Input(format!("cannot {action} {}: {cause}. {remedy}", path.display()))
        })
    }
}
