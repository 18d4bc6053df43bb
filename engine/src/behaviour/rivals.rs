//! What tells versions apart that all pass the same tests.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Behaviour, Difference, TestBody};
use crate::evaluate::Test;
use crate::jvm::{Classes, Request};

/// How a version relates to those before it.
#[derive(Clone, Debug)]
pub enum Rivalry {
    /// No call told it from the version at this position.
    Agrees { with: usize, inputs: usize },
    /// It agrees with none, and this tells it from the first.
    Differs(Question),
    /// It was neither seen to agree with one, nor told from the first.
    Unknown,
}

/// Calls with two outcomes, of which only a person can say which is right.
#[derive(Clone, Debug, Serialize)]
pub struct Question {
    /// Java statements.
    pub input: String,
    /// That of the first version, and that of its rival.
    pub answers: [Answer; 2],
}

#[derive(Clone, Debug, Serialize)]
pub struct Answer {
    /// A clause such as `returns 3`.
    pub outcome: String,
    #[serde(skip)]
    pub test: Option<TestBody>,
}

impl Answer {
    /// No program is meant to do this.
    pub fn runs_away(&self) -> bool {
        ["does not end", "throws StackOverflowError"].iter().any(|it| self.outcome.starts_with(it))
    }
}

impl fmt::Display for Question {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [first, rival] = &self.answers;
        write!(f, "for `{}`, one fix {} and another {}", self.input.trim_end_matches(';'), first.outcome, rival.outcome)
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct GroupRivals<'a> {
    pub versions: &'a [Classes],
    pub tests: &'a [Test],
    pub seed: i64,
    pub pair_millis: u128,
}

impl Request for GroupRivals<'_> {
    const OPERATION: &'static str = "boundary.GroupRivals";
    type Reply = Vec<Rival>;
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Rival {
    leader: usize,
    behaviour: Behaviour,
    variant_test: Option<TestBody>,
    is_reversed: bool,
}

impl From<Rival> for Rivalry {
    fn from(Rival { leader, behaviour, variant_test, is_reversed }: Rival) -> Rivalry {
        match behaviour {
            Behaviour::Same { inputs, .. } => Rivalry::Agrees { with: leader, inputs },
            Behaviour::Unchecked { .. } => Rivalry::Unknown,
            Behaviour::Differs(Difference { input, original, variant, test, .. }) => {
                let mut answers = [Answer { outcome: original, test }, Answer { outcome: variant, test: variant_test }];
                answers.rotate_left(usize::from(is_reversed));
                Rivalry::Differs(Question { input, answers })
            }
        }
    }
}
