//! Whether the best fix of a fault stands alone, or is a guess. It is a guess unless every doubt is met.

use serde::Serialize;

use super::findings::{Fix, Relation, Rival};
use crate::units::counted;

/// Some generated inputs are invalid, so only crashes on more than this share of them count against a fix.
const CRASHING_MARGIN: f64 = 0.02;
/// New logic can be made to fit fewer failing tests than these, whatever they expect.
const LEAST_TESTS_FOR_NEW_LOGIC: usize = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Standing {
    StandsAlone,
    #[default]
    Guess,
}

impl Fix {
    /// Why a rival need not be taken seriously beside this fix, as a clause.
    pub fn outweighs(&self, rival: &Fix) -> Option<&'static str> {
        if rival.deletes && !self.deletes {
            Some("it deletes or bypasses code")
        } else {
            (rival.crashing() > self.crashing() + CRASHING_MARGIN)
                .then_some("it throws or hangs on more of the inputs for which the original returns")
        }
    }

    /// The reasons to call it a guess, each as a clause. `is_searched` says that no edit which could rival it was left
    /// untried.
    pub fn doubts(&self, rivals: &[Rival], is_searched: bool) -> Vec<String> {
        let serious = |relation| rivals.iter().filter(|it| it.relation == relation && it.outweighed.is_none()).count();
        let (differing, unknown) = (serious(Relation::Differs), serious(Relation::Unknown));
        let is_thin = self.mended.len() < LEAST_TESTS_FOR_NEW_LOGIC;
        let is_sweeping =
            self.has_passing_tests && self.drift.as_ref().is_some_and(|it| 10 * it.changed > 9 * it.compared);
        let doubts = [
            (differing > 0, format!("it behaves differently from {}", counted(differing, "other plausible fix"))),
            (unknown > 0, format!("it could not be compared with {}", counted(unknown, "other plausible fix"))),
            (!is_searched, "not every edit that could rival it was tried".into()),
            (self.crashing() > CRASHING_MARGIN, "it throws or hangs on inputs for which the original returns".into()),
            (self.deletes, "it deletes or bypasses code, which often hides a fault and does not mend it".into()),
            (
                is_sweeping && is_thin,
                "it changes the outcome of nearly all calls like those of the passing tests".into(),
            ),
            (
                !self.is_slip && is_thin,
                format!("it adds code that only {} can vouch for", counted(self.mended.len(), "failing test")),
            ),
        ];
        doubts.into_iter().filter_map(|(holds, doubt)| holds.then_some(doubt)).collect()
    }

    fn crashing(&self) -> f64 {
        self.drift.as_ref().map_or(0.0, |drift| drift.broken as f64 / drift.compared as f64)
    }
}
