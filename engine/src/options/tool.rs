//! Tools under test, as users name them.

use std::fmt;

use itertools::Itertools;

use crate::{Error, Result};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Tool {
    pub name: &'static str,
    pub version: String,
}

impl Tool {
    /// Reads a list of names, each with any `:version`. `known` has the default versions, and `command` is the option
    /// through which any other tool joins.
    pub fn list(text: &str, known: &[(&'static str, &str)], command: &str) -> Result<Vec<Tool>> {
        let parse = |text: &str| {
            let (name, version) = text.split_once(':').map_or((text, None), |(name, version)| (name, Some(version)));
            let &(name, usual) = known.iter().find(|it| it.0.eq_ignore_ascii_case(name)).ok_or_else(|| {
                let names = known.iter().map(|it| it.0).join(", ");
                Error::Input(format!("gin does not know `{text}`. Choose among {names}, or give `{command}`."))
            })?;
            Ok(Tool { name, version: version.unwrap_or(usual).into() })
        };
        names(text).map(parse).process_results(|tools| tools.unique().collect())
    }
}

impl fmt::Display for Tool {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.name, self.version)
    }
}

/// The items of a list that commas or semicolons part.
pub fn names(text: &str) -> impl Iterator<Item = &str> {
    text.split([',', ';']).map(str::trim).filter(|it| !it.is_empty())
}
