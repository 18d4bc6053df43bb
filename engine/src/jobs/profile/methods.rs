//! Lists a profile's costs method by method, and writes them as CSV.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use itertools::{Itertools, chain};
use serde::{Serialize, Serializer};

use super::Summary;
use crate::evaluate::Test;
use crate::profile::{Cost, MethodCost, Profile, Stacks, split_name};
use crate::table;

/// The first five columns are those of Gin's profiler.
const COLUMNS: [&str; 19] = [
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
    "Queries",
    "Rows",
    "WorkloadShare",
];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Method<'p> {
    pub method: Arc<str>,
    pub file: Option<&'p str>,
    /// There is no line for what other jobs cannot target, such as a static initialiser or an anonymous class's method.
    pub line: Option<usize>,
    pub own: Cost,
    pub total: Cost,
    /// The CSV files name these tests, and `result.json` only counts them.
    #[serde(serialize_with = "length")]
    pub covering_tests: Vec<&'p Test>,
}

fn length<S: Serializer>(tests: &[&Test], serializer: S) -> Result<S::Ok, S::Error> {
    tests.len().serialize(serializer)
}

/// Lists the methods that a passing test reaches, the most own time first. Those too quick to be sampled go by work.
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
    /// Tells whether Gin can read the method's row. It refuses a whole file for one constructor, or for one method of a
    /// class that no source file is named after.
    pub fn is_known_to_gin(&self) -> bool {
        let (class, method) = split_name(&self.method);
        let file = format!("/{}.java", class.replace('.', "/"));
        self.line.is_some()
            && method != "<init>"
            && self.file.is_some_and(|path| format!("/{path}").ends_with(&file))
            && self.test_names().next().is_some()
    }

    /// Names the tests as Gin does. Its format has no room for a name with a space or a comma, which Kotlin allows.
    fn test_names(&self) -> impl Iterator<Item = String> {
        let names = self.covering_tests.iter().map(|test| format!("{}.{}", test.declaring_class(), test.method));
        let is_plain = |name: &String| name.chars().all(|c| c.is_alphanumeric() || "._$".contains(c));
        names.filter(is_plain).unique().map(|name| name + " []")
    }
}

/// Writes the wanted methods as CSV. They are numbered before they are chosen, so that every table agrees on an index.
pub fn csv<'p>(project: &str, summary: &Summary<'p>, is_wanted: fn(&Method<'p>) -> bool) -> Vec<u8> {
    let queries = summary.queries.iter().filter_map(|it| Some((it.method()?, it))).into_group_map();
    let hot: HashMap<_, _> = summary.workload.hot_methods.iter().map(|it| (&*it.method, it.share)).collect();
    let rows = (1..).zip(&summary.methods).filter(|(_, method)| is_wanted(method)).map(|(index, row)| {
        let Method { method, file, line, own, total, .. } = row;
        let milliseconds = (own.nanos as f64 / 1e6).round();
        let gins = [
            project.into(),
            index.to_string(),
            method.to_string(),
            milliseconds.to_string(),
            row.test_names().join(","),
        ];
        let shares = [own, total].map(|cost| format!("{:.4}", summary.share_of_time(cost)));
        let counts = [own.nanos, total.nanos, own.bytes, total.bytes, own.calls, own.blocks, own.work];
        let sent = || queries.get(method).into_iter().flatten();
        let sent = [sent().map(|it| it.count).sum::<u64>(), sent().map(|it| it.rows).sum()].map(|it| it.to_string());
        let in_use = (!hot.is_empty()).then(|| format!("{:.4}", hot.get(&**method).unwrap_or(&0.0)));
        let place = [file.iter().join(""), line.iter().join("")];
        chain!(gins, shares, counts.map(|count| count.to_string()), place, sent, [in_use.unwrap_or_default()])
    });
    table::render(COLUMNS, rows)
}
