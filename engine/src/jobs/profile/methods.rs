//! The profile method by method, and as CSV.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;
use serde::{Serialize, Serializer};

use super::Summary;
use crate::evaluate::Test;
use crate::profile::{Cost, MethodCost, Profile, Stacks};
use crate::table::inert;

/// The first five are Gin's.
const COLUMNS: [&str; 16] = [
    "Project",
    "MethodIndex",
    "Method",
    "Count",
    "Tests",
    "OwnShare",
    "TotalShare",
    "OwnTime(ns)",
    "TotalTime(ns)",
    "OwnBytes",
    "TotalBytes",
    "Calls",
    "Blocks",
    "Work",
    "File",
    "Line",
];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Method<'p> {
    pub method: Arc<str>,
    pub file: Option<&'p str>,
    /// Absent for what is no target of other jobs: a static initialiser, say, or a method of an anonymous class.
    pub line: Option<usize>,
    pub own: Cost,
    pub total: Cost,
    /// Named in the CSV files, and counted in `result.json`.
    #[serde(serialize_with = "length")]
    pub covering_tests: Vec<&'p Test>,
}

fn length<S: Serializer>(tests: &[&Test], serializer: S) -> Result<S::Ok, S::Error> {
    tests.len().serialize(serializer)
}

/// Those that a passing test reaches, the most own time first. Work orders those too quick to be sampled.
pub fn of<'p>(profile: &'p Profile, stacks: &Stacks) -> Vec<Method<'p>> {
    let places: HashMap<_, _> = profile.inventory.methods().map(|(name, code, class)| (name, (code, class))).collect();
    let costs = stacks.by_method();
    let methods = profile.covering_tests().into_iter().map(|(method, covering_tests)| {
        let MethodCost { own, total } = costs.get(method).copied().unwrap_or_default();
        let place = places.get(method);
        Method {
            method: method.clone(),
            file: place.and_then(|(_, class)| class.path.as_deref()),
            line: place.filter(|(_, class)| !class.is_local).and_then(|(code, _)| Some(*code.lines.as_ref()?.start())),
            own,
            total,
            covering_tests,
        }
    });
    methods.sorted_by_key(|method| Reverse((method.own.nanos, method.own.work))).collect()
}

impl Method<'_> {
    /// Gin refuses a whole file for one constructor, or one method of a class that no source file is named after.
    pub fn is_known_to_gin(&self) -> bool {
        let name = self.method.split('(').next().unwrap_or_default();
        let (class, method) = name.rsplit_once('.').unwrap_or_default();
        let file = format!("/{}.java", class.replace('.', "/"));
        self.line.is_some()
            && method != "<init>"
            && self.file.is_some_and(|path| format!("/{path}").ends_with(&file))
            && self.test_names().next().is_some()
    }

    /// As Gin writes them. Its format has no room for a name with a space or a comma, which Kotlin allows.
    fn test_names(&self) -> impl Iterator<Item = String> {
        let names = self.covering_tests.iter().map(|test| format!("{}.{}", test.declaring_class(), test.method));
        let is_plain = |name: &String| name.chars().all(|c| c.is_alphanumeric() || "._$".contains(c));
        names.filter(is_plain).unique().map(|name| name + " []")
    }
}

/// A method has the same index in every table.
pub fn table<'p>(project: &str, summary: &Summary<'p>, is_wanted: fn(&Method<'p>) -> bool) -> csv::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(COLUMNS)?;
    for (index, row) in (1..).zip(&summary.methods).filter(|(_, method)| is_wanted(method)) {
        let Method { method, file, line, own, total, .. } = row;
        let milliseconds = (own.nanos as f64 / 1e6).round();
        let gins = [project.into(), index.to_string(), method.to_string(), milliseconds.to_string()];
        let shares = [own, total].map(|cost| format!("{:.4}", summary.share_of_time(cost)));
        let counts = [own.nanos, total.nanos, own.bytes, total.bytes, own.calls, own.blocks, own.work];
        let place = [file.unwrap_or_default().to_owned(), line.map(|line| line.to_string()).unwrap_or_default()];
        let cells = gins.into_iter().chain([row.test_names().join(",")]).chain(shares);
        let cells = cells.chain(counts.map(|count| count.to_string())).chain(place);
        writer.write_record(cells.map(|cell| inert(&cell).into_owned()))?;
    }
    writer.into_inner().map_err(|cause| cause.into_error().into())
}
