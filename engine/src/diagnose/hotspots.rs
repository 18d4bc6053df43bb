//! The costliest methods, as a person or an assistant is told them.

use std::fmt;

use itertools::Itertools;
use serde::Serialize;

use super::{Entry, Usage};
use crate::measure::Hotspot;
use crate::report::patch_file::one_line;
use crate::units::share;

const MOST_METHODS: usize = 20;
const MOST_CALLS: usize = 8;
/// A method that allocates this much is listed, however little time it takes.
const LEAST_ALLOCATION_SHARE: f64 = 0.05;

#[derive(Serialize)]
pub struct Hotspots<'a> {
    /// The calls that were profiled. There are none where the tests' own time was taken instead.
    workload: &'a [Entry],
    /// The costliest first.
    methods: Vec<Row<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Row<'a> {
    #[serde(flatten)]
    hotspot: &'a Hotspot,
    allocation_share: f64,
    file: &'a str,
    line: usize,
}

impl<'a> Hotspots<'a> {
    pub fn of(usage: &'a Usage) -> Hotspots<'a> {
        let is_listed = |it: &&Hotspot| it.is_hot || it.breakdown.allocation_share >= LEAST_ALLOCATION_SHARE;
        let listed = usage.hot_methods.iter().filter(is_listed).take(MOST_METHODS);
        let row = |hotspot: &'a Hotspot| Row {
            hotspot,
            allocation_share: hotspot.breakdown.allocation_share,
            file: hotspot.target.file.path(),
            line: *hotspot.target.method.lines.start(),
        };
        let methods = listed.sorted_by(|one, other| other.share.total_cmp(&one.share)).map(row).collect();
        Hotspots { workload: &usage.calls, methods }
    }
}

impl fmt::Display for Hotspots<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut calls = self.workload.iter().take(MOST_CALLS).map(|it| format!("{} {}", it.method, share(it.share)));
        match self.workload {
            [] => writeln!(
                f,
                "No workload could be profiled, so these are shares of what the tests spend in the project."
            )?,
            _ => writeln!(f, "Workload: {}.", one_line(&calls.join(", ")))?,
        }
        if self.methods.is_empty() {
            return write!(
                f,
                "No method takes a measurable time. `workload` can name code that is more like real use."
            );
        }
        write!(f, "\nOwn time  With callees  Allocation  Method")?;
        self.methods.iter().try_for_each(|Row { hotspot, allocation_share, .. }| {
            let [own, inclusive, allocation] = [hotspot.share, hotspot.inclusive_share, *allocation_share].map(share);
            write!(f, "\n{own:>8}  {inclusive:>12}  {allocation:>10}  {}", hotspot.method)
        })?;
        write!(f, "\n\nOwn time and allocation include the JDK and the libraries that a method calls.")
    }
}
