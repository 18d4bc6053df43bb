//! Gin's flags: one dash, and either a short name or that of a field.

use std::collections::HashMap;
use std::path::PathBuf;

use itertools::Itertools;

use crate::cli::files;
use crate::{Error, Host, IoContext, Result};

pub struct Flag {
    short: &'static str,
    long: &'static str,
    is_switch: bool,
    default: Option<&'static str>,
    is_ignored: bool,
    /// What the flag means, or why it has no effect.
    help: &'static str,
}

pub const fn value(short: &'static str, long: &'static str, help: &'static str) -> Flag {
    Flag { short, long, is_switch: false, default: None, is_ignored: false, help }
}

pub const fn switch(short: &'static str, long: &'static str, help: &'static str) -> Flag {
    Flag { is_switch: true, ..value(short, long, help) }
}

impl Flag {
    pub const fn or(self, default: &'static str) -> Flag {
        Flag { default: Some(default), ..self }
    }

    pub const fn ignored(self) -> Flag {
        Flag { is_ignored: true, ..self }
    }
}

/// The flags of one call, each of which can be looked up by either of its names.
pub struct Flags {
    pub tool: &'static str,
    known: Vec<&'static Flag>,
    given: HashMap<&'static str, String>,
}

impl Flags {
    pub fn parse(tool: &'static str, known: &[&'static [Flag]], words: &[String], host: &dyn Host) -> Result<Flags> {
        let mut flags = Flags { tool, known: known.iter().copied().flatten().collect(), given: HashMap::new() };
        let mut words = words.iter().peekable();
        while let Some(word) = words.next() {
            let flag = word.starts_with('-').then(|| flags.named(word.trim_start_matches('-'))).flatten();
            let flag = flag
                .ok_or_else(|| Error::Input(format!("{tool} has no flag `{word:.100}`. It takes:\n{}", help(known))))?;
            let value = match flag.is_switch {
                true => words.next_if(|it| it.parse::<bool>().is_ok()).map_or("true", String::as_str),
                false => words.next().ok_or_else(|| Error::Input(format!("`{word}` needs a value. {}.", flag.help)))?,
            };
            if flag.is_ignored {
                host.warn(&format!("`{word}` has no effect here: {}.", flag.help));
            }
            flags.given.insert(flag.short, value.to_owned());
        }
        Ok(flags)
    }

    fn named(&self, name: &str) -> Option<&'static Flag> {
        self.known.iter().copied().find(|flag| flag.short == name || flag.long == name)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        let flag = self.named(name)?;
        self.given.get(flag.short).map(String::as_str).or(flag.default).filter(|text| !text.is_empty())
    }

    pub fn required(&self, name: &str) -> Result<String> {
        let help = self.named(name).map_or("", |flag| flag.help);
        self.text(name).map(String::from).ok_or_else(|| Error::Input(format!("{} needs `-{name}`. {help}.", self.tool)))
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.text(name) == Some("true")
    }

    pub fn number(&self, name: &str) -> Result<i64> {
        let text = self.required(name)?;
        text.trim()
            .parse()
            .map_err(|_| Error::Input(format!("`-{name}` cannot be `{text:.100}`: give a whole number.")))
    }

    pub fn count(&self, name: &str) -> Result<i64> {
        match self.number(name)? {
            count @ 1.. => Ok(count),
            _ => Err(Error::Input(format!("`-{name}` must be 1 or more."))),
        }
    }

    /// Reads a limit, where zero or less means that there is none.
    pub fn limit(&self, name: &str) -> Result<Option<usize>> {
        Ok(self.number(name)?.try_into().ok().filter(|&limit| limit > 0))
    }

    /// Mixes two of Gin's seeds into our single one, so that Gin's defaults give our default.
    pub fn seed(&self, first: &str, second: &str) -> Result<u64> {
        Ok((self.number(first)? ^ (self.number(second)? ^ 123) << 32).cast_unsigned())
    }

    /// Reads a path, which starts at the folder that the command runs in.
    pub fn path(&self, name: &str) -> Result<PathBuf> {
        let path = PathBuf::from(self.required(name)?);
        std::path::absolute(&path).cannot("find", &path)
    }

    pub fn existing(&self, name: &str) -> Result<PathBuf> {
        files::existing(self.required(name)?)
    }
}

pub fn help(known: &[&[Flag]]) -> String {
    let line = |flag: &Flag| {
        let names = [flag.short, flag.long].iter().dedup().map(|name| format!("-{name}")).join(", ");
        let default = flag.default.map(|text| format!(" [default: {text}]")).unwrap_or_default();
        format!("  {names:<36} {}{}{default}", if flag.is_ignored { "No effect: " } else { "" }, flag.help)
    };
    known.iter().copied().flatten().map(line).join("\n")
}
