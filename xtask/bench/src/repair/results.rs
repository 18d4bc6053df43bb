//! What the benchmarks of repair read in its results, and the targets for what it says of its fixes.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Targets;

const LEAST_PERCENT_RIGHT: usize = 90;

/// A top fix that mends every failing test.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct TopFix {
    pub stands_alone: bool,
    /// It was seen to behave as the known fix does.
    pub is_right: bool,
}

pub fn mends_all(result: &Value) -> bool {
    let mended = delivered(result).flat_map(|fix| list(&fix["mended"])).collect_vec();
    !mended.is_empty() && list(&result["failing"]).all(|failure| mended.contains(&&failure["test"]))
}

pub fn stands_alone(result: &Value) -> bool {
    delivered(result).all(|fix| fix["standing"] == "stands-alone")
}

pub fn check_standing(fixes: &[TopFix], targets: &mut Targets) {
    let count = |holds: fn(&&TopFix) -> bool| fixes.iter().filter(holds).count();
    let (alone, right) = (count(|it| it.stands_alone), count(|it| it.is_right));
    let both = count(|it| it.stands_alone && it.is_right);
    let figure = format!("{both} of the {alone} fixes that stand alone are right");
    targets.check(100 * both >= LEAST_PERCENT_RIGHT * alone, figure, &format!("{LEAST_PERCENT_RIGHT}%"));
    targets.check(2 * both >= right, format!("{both} of the {right} right fixes stand alone"), "half");
}

fn delivered(result: &Value) -> impl Iterator<Item = &Value> {
    list(&result["faults"]).filter(|fault| fault["leftOut"].is_null()).map(|fault| &fault["fixes"][0])
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
