use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use csv::QuoteStyle;

use super::Output;
use crate::table::written;
use crate::{IoContext, Result};

/// A result that grows as a run goes on. As in Gin's files, every cell is quoted.
pub struct Growing {
    file: File,
    path: PathBuf,
}

impl Growing {
    pub fn create(output: &Output, name: &str, columns: impl IntoIterator<Item: AsRef<str>>) -> Result<Growing> {
        let mut table = Growing { file: output.create(name)?, path: output.path(name) };
        table.append([columns]).map(|()| table)
    }

    /// One write for all the rows, so that a killed run leaves no part of them.
    pub fn append(&mut self, rows: impl IntoIterator<Item: IntoIterator<Item: AsRef<str>>>) -> Result<()> {
        self.file.write_all(&written(rows, QuoteStyle::Always)).cannot("write", &self.path)
    }
}
