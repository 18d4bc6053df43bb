//! How many sampled patches compile and pass, in one run or over all its shards.

use std::fmt;

use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value as Json, json};

/// Half of a 95% interval is this many standard deviations wide.
const Z: f64 = 1.959_964;

/// The shares of some patches that had each outcome.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Rates {
    pub patches: usize,
    pub compiled: Rate,
    pub passed: Rate,
    pub timed_out: Rate,
    pub no_op: Rate,
}

/// A share of the patches, with Wilson's interval.
#[derive(Clone, Copy, Serialize)]
pub struct Rate {
    count: usize,
    pub rate: f64,
    pub low: f64,
    pub high: f64,
}

impl Default for Rates {
    fn default() -> Rates {
        Rates::new(0, [0; 4])
    }
}

impl Rates {
    fn new(patches: usize, counts: [usize; 4]) -> Rates {
        let [compiled, passed, timed_out, no_op] = counts.map(|count| Rate::new(count, patches));
        Rates { patches, compiled, passed, timed_out, no_op }
    }

    pub fn each(&self) -> [Rate; 4] {
        [self.compiled, self.passed, self.timed_out, self.no_op]
    }

    /// Counts one more patch, given whether it compiled, passed, timed out and changed nothing.
    pub fn add(&mut self, outcomes: [bool; 4]) {
        *self = Rates::new(self.patches + 1, std::array::from_fn(|at| self.each()[at].count + outcomes[at] as usize));
    }
}

impl Rate {
    fn new(count: usize, total: usize) -> Rate {
        let (k, n) = (count as f64, total.max(1) as f64);
        let (centre, spread) = (k + Z * Z / 2.0, Z * (k * (n - k) / n + Z * Z / 4.0).sqrt());
        let (rate, scale) = (k / n, n + Z * Z);
        Rate {
            count,
            rate,
            low: ((centre - spread) / scale).clamp(0.0, rate),
            high: ((centre + spread) / scale).clamp(rate, 1.0),
        }
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&format!("{:.1}% ({:.1}-{:.1})", self.rate * 100.0, self.low * 100.0, self.high * 100.0))
    }
}

/// Adds to `merged` the rates over the shards' results. Times are left out, since each belongs to one machine.
pub fn join_shards(results: &[&Json], merged: &mut Json) {
    let rates = |parts: &[&Json]| {
        let sum = |at: &str| parts.iter().filter_map(|part| part.pointer(at)?.as_u64()).sum::<u64>() as usize;
        json!(Rates::new(
            sum("/patches"),
            ["/compiled/count", "/passed/count", "/timedOut/count", "/noOp/count"].map(sum)
        ))
    };
    rates(results).as_object().into_iter().flatten().for_each(|(name, rate)| merged[name] = rate.clone());
    let operators = results.iter().flat_map(|result| result["operators"].as_object()).flatten().into_group_map();
    merged["operators"] = operators.into_iter().map(|(name, parts)| (name, rates(&parts))).collect();
    let method = |it: &Json| json!({ "index": it["index"], "method": it["method"], "tests": it["tests"] });
    merged["methods"] = results[0]["methods"].as_array().into_iter().flatten().map(method).collect();
    merged["sources"] = results[0]["sources"].clone();
}

#[test]
fn intervals_are_wilsons() {
    let shown = [(0, 10), (5, 10), (81, 263), (10, 10)].map(|(count, total)| Rate::new(count, total).to_string());
    assert_eq!(shown, ["0.0% (0.0-27.8)", "50.0% (23.7-76.3)", "30.8% (25.5-36.6)", "100.0% (72.2-100.0)"]);
}

#[test]
fn joined_shards_have_the_rates_of_one_run() {
    let result = |patches: &[[bool; 4]]| {
        let mut rates = Rates::default();
        patches.iter().for_each(|&outcomes| rates.add(outcomes));
        let mut result = json!(rates);
        result["operators"] = json!({ "DeleteLine": rates });
        (result["methods"], result["sources"]) = (json!([]), json!({}));
        result
    };
    let patches = [[true, true, false, true], [true, false, true, false], [false; 4]];
    let mut merged = json!({});
    join_shards(&[&result(&patches[..1]), &result(&patches[1..])], &mut merged);
    assert_eq!(merged, result(&patches));
    assert_eq!((&merged["patches"], &merged["compiled"]["count"]), (&json!(3), &json!(2)));
}
