//! Tests and their results.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// One test, or one invocation of a parameterized test.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Test {
    #[serde(default)]
    pub module: usize,
    /// The class that is handed to the framework; the test may lie in a class nested in it.
    pub class: String,
    /// Empty where the result is that of the class's set-up.
    pub method: String,
    /// Unique within the class, and the same in every run.
    pub id: String,
}

impl Test {
    /// The class that declares the test, where that is not the one handed to the framework.
    pub fn declaring_class(&self) -> String {
        if let Some((owner, _)) = self.id.rsplit_once(&format!(".{}#", self.method)).filter(|_| !self.id.ends_with(']'))
        {
            return owner.to_owned();
        }
        let segments = self.id.split("/[").filter_map(|segment| segment.trim_end_matches(']').split_once(':'));
        segments.fold(self.class.clone(), |outer, (kind, name)| match kind {
            "class" | "class-template" => name.to_owned(),
            "nested-class" | "nested-class-template" => format!("{outer}${name}"),
            _ => outer,
        })
    }

    /// Which invocation of a parameterized or dynamic test this is, from 1. Outside JUnit 5 and later the first goes
    /// unnumbered, since it cannot be told from a plain test.
    pub fn invocation(&self) -> Option<&str> {
        let (_, rest) = self.id.rsplit_once('#')?;
        rest.split(']').next().filter(|_| rest != "1")
    }
}

impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.declaring_class())?;
        if !self.method.is_empty() {
            write!(f, ".{}", self.method)?;
        }
        self.invocation().map_or(Ok(()), |number| write!(f, "[{number}]"))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Status {
    Passed,
    Failed,
    /// Disabled, or an assumption did not hold.
    #[default]
    Skipped,
    /// It tripped the guard or ran out of time.
    TimedOut,
    /// It ended its JVM, or tried to.
    Crashed,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TestResult {
    pub test: Test,
    pub status: Status,
    pub exception: Option<String>,
    pub message: Option<String>,
    pub expected: Option<String>,
    pub actual: Option<String>,
    /// The innermost places from which its exception came, each as `pkg.Class.method:line`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub frames: Vec<String>,
    /// How it reached outside its worker, such as "opens a socket".
    pub external: Option<String>,
    /// It, or the set-up before it, started a server on a port of its own choice.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fixed_port: bool,
    pub wall_nanos: i64,
    pub cpu_nanos: i64,
    pub allocated_bytes: i64,
    /// Calls and loop turns in project and test code.
    pub steps: i64,
    /// Basic blocks of main code, where they are watched.
    #[serde(default)]
    pub blocks: i64,
    /// The lines or predicates that are watched; see [`super::Sighting`].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub seen: Vec<String>,
}

impl TestResult {
    /// The result of a test that could not report for itself.
    pub(super) fn lost(test: Test, status: Status, message: String) -> TestResult {
        TestResult { test, status, message: Some(message), ..TestResult::default() }
    }

    pub fn passed(&self) -> bool {
        self.status == Status::Passed
    }

    /// Neither passed nor skipped.
    pub fn failed(&self) -> bool {
        !matches!(self.status, Status::Passed | Status::Skipped)
    }

    /// Our limits stopped it, or its own time-out, or it filled the heap.
    pub fn never_ended(&self) -> bool {
        let is_own_time_out = |name: &str| name.ends_with("TimedOutException") || name.ends_with("TimeoutException");
        self.status == Status::TimedOut
            || self.ran_out_of_memory()
            || self.exception.as_deref().is_some_and(is_own_time_out)
    }

    pub(super) fn ran_out_of_memory(&self) -> bool {
        self.exception.as_deref() == Some("java.lang.OutOfMemoryError")
    }

    pub fn wall_time(&self) -> Duration {
        Duration::from_nanos(self.wall_nanos.unsigned_abs())
    }

    /// How far it is from passing: 0 if it does, and otherwise from 0.5 for a near miss up to 1.
    pub fn shortfall(&self) -> f64 {
        let distance = |(expected, actual): (&str, &str)| match (expected.parse::<f64>(), actual.parse::<f64>()) {
            (Ok(expected), Ok(actual)) => (1.0 - 1.0 / (1.0 + (expected - actual).abs().ln_1p())).min(1.0),
            _ => 1.0 - strsim::normalized_levenshtein(expected, actual),
        };
        let values = self.expected.as_deref().zip(self.actual.as_deref());
        if self.passed() { 0.0 } else { 0.5 + 0.5 * values.map_or(1.0, distance) }
    }

    /// Why it did not pass, in one line.
    pub fn cause(&self) -> String {
        let message = self.message.as_deref().and_then(|message| message.trim().lines().next());
        match (&self.exception, message) {
            (Some(exception), Some(message)) => format!("{exception}: {message}"),
            (Some(exception), None) => exception.clone(),
            (None, message) => message.unwrap_or("skipped").to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::seq::IndexedRandom;
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn every_kind_of_id_gives_the_name_of_its_test() {
        let rng = &mut ChaCha8Rng::seed_from_u64(1);
        for _ in 0..200 {
            let owner = ["A", "p.q.A", "p.A$B"].choose(rng).unwrap();
            let (method, n) = (["m", "A", "adds two"].choose(rng).unwrap(), rng.random_range(2..200));
            let suite = ["", "[engine:junit-platform-suite]/[suite:p.All]/"].choose(rng).unwrap();
            let in_jupiter = |path: String| format!("{suite}[engine:junit-jupiter]/{path}");
            let template = format!("[test-template:{method}(int)]/[test-template-invocation:#{n}]");
            let cases = [
                (format!("{owner}.{method}#1"), format!("{owner}.{method}")),
                (format!("{owner}.{method}#{n}"), format!("{owner}.{method}[{n}]")),
                (in_jupiter(format!("[class:{owner}]/[method:{method}()]")), format!("{owner}.{method}")),
                (
                    in_jupiter(format!("[class:{owner}]/[nested-class:N]/{template}")),
                    format!("{owner}$N.{method}[{n}]"),
                ),
                (
                    in_jupiter(format!(
                        "[class-template:{owner}]/[class-template-invocation:#{n}]/[method:{method}()]"
                    )),
                    format!("{owner}.{method}[{n}]"),
                ),
            ];
            for (id, name) in cases {
                assert_eq!(Test { module: 0, class: "p.All".into(), method: method.to_string(), id }.to_string(), name);
            }
        }
    }
}
