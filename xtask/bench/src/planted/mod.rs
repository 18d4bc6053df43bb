//! What one default run of `improve` delivers of twenty planted gains, and how fast it searches and confirms.

use anyhow::{Context, Result};
use itertools::Itertools;

use crate::Targets;
use crate::build::Build;

const STORE: &str = include_str!("Store.java");
const LEAST_DELIVERED: usize = 18;
const LEAST_VARIANTS_A_SECOND: f64 = 100.0;
const MOST_SECONDS_A_CONFIRMATION: f64 = 3.0;

pub fn run(targets: &mut Targets) -> Result<()> {
    let result = Build::of_class("Store", STORE, include_str!("StoreTest.java"))?.improve(&[])?;
    let findings = result["findings"].as_array().context("the result has no findings")?;
    let accepted = findings.iter().filter(|it| it["verdict"] == "accepted").filter_map(|it| it["method"].as_str());
    let accepted = accepted.collect_vec();
    let headers = STORE.lines().filter(|line| line.contains("public static"));
    let planted = headers.filter_map(|line| line.split('(').next()?.rsplit(' ').next()).collect_vec();
    let is_delivered = |name: &&str| accepted.iter().any(|method| method.contains(&format!(".{name}(")));
    let (delivered, missed): (Vec<&str>, Vec<&str>) = planted.iter().copied().partition(is_delivered);
    let figure = format!("{} of {} gains delivered; missed: {missed:?}", delivered.len(), planted.len());
    targets.check(delivered.len() >= LEAST_DELIVERED, figure, &LEAST_DELIVERED.to_string());

    let seconds = |step: &str| result["seconds"][step].as_f64().with_context(|| format!("there is no time for {step}"));
    let rate = result["variants"].as_f64().context("the result has no count of variants")? / seconds("trying")?;
    targets.check(rate >= LEAST_VARIANTS_A_SECOND, format!("{rate:.0} variants a second"), "100");
    let each = seconds("confirming")? / findings.iter().filter(|it| it["confirmation"].is_object()).count() as f64;
    targets.check(each <= MOST_SECONDS_A_CONFIRMATION, format!("{each:.1} s a confirmation"), "3 s");
    Ok(())
}
