//! The types that options have, each with its checks.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value as Json, json};
use strum::VariantNames;

use super::{Generator, Heuristics, NewJvm, Population, Sampler, Shard, TestSampling, Threshold, Workers, machine};
use crate::edit::Family;
use crate::edit::rewrite::equivalent::Transformation;
use crate::source::{Exclusion, MethodPattern};

const MOST_WORKERS: usize = 1024;
const LARGEST_POPULATION: usize = 10_000;
const LONGEST_TIME: Duration = Duration::from_secs(365 * 24 * 60 * 60);

pub trait Value: Sized {
    /// Stands for a value in help texts.
    const PLACEHOLDER: &str;

    /// The error says what is expected. Relative paths start at `root`.
    fn parse(text: &str, root: &Path) -> Result<Self, String>;

    /// The value of an option that is not given and has no default text.
    fn absent() -> Option<Self> {
        None
    }

    /// The value as `result.json` shows it.
    fn describe(&self) -> Json;
}

impl<T: Value> Value for Option<T> {
    const PLACEHOLDER: &str = T::PLACEHOLDER;

    fn parse(text: &str, root: &Path) -> Result<Self, String> {
        T::parse(text, root).map(Some)
    }

    fn absent() -> Option<Self> {
        Some(None)
    }

    fn describe(&self) -> Json {
        self.as_ref().map_or(Json::Null, T::describe)
    }
}

/// Implements `Value` for types that parse themselves, given a placeholder and what a refusal says is expected.
macro_rules! from_str_values {
    ($($type:ty: $placeholder:literal, $expected:expr;)+) => {$(
        impl Value for $type {
            const PLACEHOLDER: &str = $placeholder;

            fn parse(text: &str, _: &Path) -> Result<Self, String> {
                text.parse().map_err(|_| format!("give {}.", $expected))
            }

            fn describe(&self) -> Json {
                json!(self)
            }
        }
    )+};
}

from_str_values! {
    String: "TEXT", "some text";
    u64: "NUMBER", "a whole number, 0 or more";
    usize: "NUMBER", "a whole number, 0 or more";
    NonZeroUsize: "NUMBER", "a whole number, 1 or more";
}

/// Implements `Value` for enums whose variants the user names.
macro_rules! choices {
    ($($type:ty),+) => {$(
        impl Value for $type {
            const PLACEHOLDER: &str = "CHOICE";

            fn parse(text: &str, _: &Path) -> Result<Self, String> {
                text.parse().map_err(|_| format!("give one of {}.", Self::VARIANTS.join(", ")))
            }

            fn describe(&self) -> Json {
                json!(self.to_string())
            }
        }
    )+};
}

choices!(Sampler, NewJvm, Generator, TestSampling, Heuristics);

impl Value for bool {
    const PLACEHOLDER: &str = "BOOLEAN";

    fn parse(text: &str, _: &Path) -> Result<Self, String> {
        match text.to_ascii_lowercase().as_str() {
            "true" | "" => Ok(true),
            "false" => Ok(false),
            _ => Err("give `true` or `false`.".to_owned()),
        }
    }

    fn describe(&self) -> Json {
        json!(self)
    }
}

impl Value for PathBuf {
    const PLACEHOLDER: &str = "PATH";

    fn parse(text: &str, root: &Path) -> Result<Self, String> {
        Ok(root.join(text))
    }

    fn describe(&self) -> Json {
        json!(self.to_string_lossy())
    }
}

impl Value for Duration {
    const PLACEHOLDER: &str = "TIME";

    fn parse(text: &str, _: &Path) -> Result<Self, String> {
        humantime::parse_duration(text)
            .ok()
            .filter(|time| !time.is_zero() && *time <= LONGEST_TIME)
            .ok_or_else(|| "give a time with its unit, above zero and up to a year, such as `90s` or `5m`.".to_owned())
    }

    fn describe(&self) -> Json {
        json!(humantime::format_duration(*self).to_string())
    }
}

/// Lists that are empty only when the option is not given.
macro_rules! list_values {
    ($($item:ty: $placeholder:literal;)+) => {$(
        impl Value for Vec<$item> {
            const PLACEHOLDER: &str = $placeholder;

            fn parse(text: &str, _: &Path) -> Result<Self, String> {
                let items = <$item>::parse_list(text).map_err(|error| error.to_string())?;
                if items.is_empty() { Err("name at least one.".to_owned()) } else { Ok(items) }
            }

            fn absent() -> Option<Self> {
                Some(Vec::new())
            }

            fn describe(&self) -> Json {
                self.iter().map(ToString::to_string).collect()
            }
        }
    )+};
}

list_values! {
    MethodPattern: "METHODS";
    Family: "FAMILIES";
    Exclusion: "GLOBS";
    Transformation: "NAMES";
}

impl Value for Threshold {
    const PLACEHOLDER: &str = "INCREASE";

    fn parse(text: &str, _: &Path) -> Result<Self, String> {
        let number = |unit: &[char]| text.strip_suffix(unit)?.trim().parse::<f64>().ok();
        let share = number(&['%']).map(|percent| percent / 100.0).or(number(&['x', 'X']).map(|ratio| ratio - 1.0));
        let share = share.filter(|&share| share >= 0.0).or(text.eq_ignore_ascii_case("off").then_some(f64::INFINITY));
        share.map(Threshold).ok_or_else(|| "give an increase with its unit, such as `20%` or `1.2x`, or `off`.".into())
    }

    fn describe(&self) -> Json {
        json!(if self.0.is_finite() { format!("{}%", (self.0 * 100.0) as f32) } else { "off".to_owned() })
    }
}

impl Value for Workers {
    const PLACEHOLDER: &str = "NUMBER";

    fn parse(text: &str, _: &Path) -> Result<Self, String> {
        count_up_to(MOST_WORKERS, text).map(Workers)
    }

    fn absent() -> Option<Self> {
        Some(Workers(machine::affordable_workers()))
    }

    fn describe(&self) -> Json {
        json!(self.0)
    }
}

impl Value for Population {
    const PLACEHOLDER: &str = "NUMBER";

    fn parse(text: &str, _: &Path) -> Result<Self, String> {
        count_up_to(LARGEST_POPULATION, text).map(Population)
    }

    fn describe(&self) -> Json {
        json!(self.0)
    }
}

impl Value for Shard {
    const PLACEHOLDER: &str = "I/N";

    fn parse(text: &str, _: &Path) -> Result<Self, String> {
        text.parse()
    }

    fn describe(&self) -> Json {
        json!(self.to_string())
    }
}

fn count_up_to(most: usize, text: &str) -> Result<usize, String> {
    text.parse().ok().filter(|count| (1..=most).contains(count)).ok_or(format!("give a whole number from 1 to {most}."))
}
