//! Whether a variant behaves as the original does.

use std::fmt;

use serde::Serialize;

use crate::Result;
use crate::edit::Variant;
use crate::evaluate::{Target, Workspace};
use crate::jvm::Classes;
use crate::measure::Recording;

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "verdict", rename_all = "kebab-case")]
pub enum Behaviour {
    Same { how: String },
    Differs { how: String },
    Unchecked { why: String },
}

/// One sentence for a report.
impl fmt::Display for Behaviour {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (Behaviour::Same { how: text } | Behaviour::Differs { how: text } | Behaviour::Unchecked { why: text }) =
            self;
        f.write_str(text)
    }
}

/// Knows only what rewrites prove.
pub struct Checker<'a> {
    _workspace: &'a Workspace,
}

impl<'a> Checker<'a> {
    pub fn new(workspace: &'a Workspace, _slot: usize) -> Checker<'a> {
        Checker { _workspace: workspace }
    }

    /// Ends its JVM, so that a measurement has the machine to itself.
    pub fn rest(&mut self) {}

    pub fn check(
        &mut self,
        _: &Target,
        _: &Recording,
        _: &Variant,
        _: &Classes,
        proved: bool,
        _seed: u64,
    ) -> Result<Behaviour> {
        Ok(match proved {
            true => Behaviour::Same { how: "the same, by the rewrites' preconditions".into() },
            false => Behaviour::Unchecked { why: "no rewrite proves it".into() },
        })
    }
}
