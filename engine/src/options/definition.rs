//! What is known about an option, and the macro that turns a list of them into `Options`.

use std::collections::BTreeMap;
use std::path::Path;

use heck::{ToKebabCase, ToLowerCamelCase};

use super::{Job, Options, Value};
use crate::{Error, Result};

#[derive(Debug)]
pub struct Definition {
    pub(super) field: &'static str,
    pub(super) comment: &'static str,
    /// What a value looks like, such as `PATH`.
    pub placeholder: &'static str,
    pub default: Option<&'static str>,
    pub jobs: &'static [Job],
}

impl Definition {
    /// Finds the option with this name, or names the nearest.
    pub fn named(name: &str) -> Result<&'static Definition> {
        let nearest = Options::DEFINITIONS.iter().min_by_key(|it| strsim::damerau_levenshtein(&it.name(), name));
        match nearest.expect("there are options") {
            option if option.name() == name => Ok(option),
            other => Err(Error::Input(format!("there is no option `{name}`. Did you mean `{}`?", other.name()))),
        }
    }

    /// The spelling in builds and in `result.json`: `methodFile`.
    pub fn name(&self) -> String {
        self.field.to_lower_camel_case()
    }

    /// The spelling for the command, without its dashes: `method-file`.
    pub fn flag(&self) -> String {
        self.field.to_kebab_case()
    }

    pub fn help(&self) -> &'static str {
        self.comment.trim()
    }

    /// Whether naming the option without a value turns it on.
    pub fn is_switch(&self) -> bool {
        self.placeholder == bool::PLACEHOLDER
    }
}

impl Options {
    /// Whether the user set this option, by its name in builds.
    pub fn is_given(&self, name: &str) -> bool {
        self.given.contains(name)
    }

    /// The value of each option that the job takes.
    pub fn effective(&self) -> &BTreeMap<String, serde_json::Value> {
        &self.effective
    }

    /// Adds to `edits` the operators of extensions.
    pub(crate) fn add_operators(&mut self, names: Vec<&'static str>) {
        if let Some(edits) = self.effective.get_mut("edits").and_then(|edits| edits.as_array_mut()) {
            edits.extend(names.iter().map(|&name| name.into()));
            self.given.extend(names.first().map(|_| "edits".to_owned()));
            self.operators = names;
        }
    }
}

/// Parses options one by one, and remembers the values in effect.
pub(super) struct Reader<'a> {
    pub job: Job,
    pub given: &'a BTreeMap<String, String>,
    pub root: &'a Path,
    pub effective: BTreeMap<String, serde_json::Value>,
}

impl Reader<'_> {
    pub fn read<T: Value>(&mut self, field: &str) -> Result<T> {
        let name = field.to_lower_camel_case();
        let option = Definition::named(&name)?;
        let applies = option.jobs.contains(&self.job);
        let given = self.given.get(&name).filter(|_| applies).map(|text| text.trim());
        let value = match given.or(option.default) {
            Some("") if !option.is_switch() => {
                return Err(Error::Input(format!("the option `{name}` is empty. Give it a value, or leave it out.")));
            }
            Some(text) => T::parse(text, self.root)
                .map_err(|why| Error::Input(format!("the option `{name}` cannot be `{text}`: {why}")))?,
            None => T::absent().ok_or_else(|| Error::Fault(format!("the option `{name}` has no default")))?,
        };
        if applies {
            self.effective.insert(name, value.describe());
        }
        Ok(value)
    }
}

macro_rules! options {
    ($($(#[doc = $help:literal])+ $field:ident: $type:ty $(= $default:literal)?, for $jobs:expr;)+) => {
        /// The checked options of one run. Those that its job does not take have their defaults.
        #[derive(Clone, Debug)]
        pub struct Options {
            $($(#[doc = $help])+ pub $field: $type,)+
            /// The operators of extensions that `edits` names.
            pub(crate) operators: Vec<&'static str>,
            given: BTreeSet<String>,
            effective: BTreeMap<String, serde_json::Value>,
        }

        impl Options {
            pub const DEFINITIONS: &[Definition] = &[$(Definition {
                field: stringify!($field),
                comment: concat!($($help),+),
                placeholder: <$type as Value>::PLACEHOLDER,
                default: options!(@default $($default)?),
                jobs: $jobs,
            }),+];

            /// `given` maps names such as `methodFile` to text. Relative paths start at `root`.
            pub fn parse(
                job: Job,
                given: &BTreeMap<String, String>,
                root: &Path,
            ) -> crate::Result<Options> {
                for name in given.keys() {
                    Definition::named(name)?;
                }
                let mut reader = definition::Reader { job, given, root, effective: Default::default() };
                Ok(Options {
                    $($field: reader.read(stringify!($field))?,)+
                    operators: Vec::new(),
                    given: given.keys().filter(|name| reader.effective.contains_key(*name)).cloned().collect(),
                    effective: reader.effective,
                })
            }

        }
    };
    (@default) => { None };
    (@default $default:literal) => { Some($default) };
}

pub(super) use options;
