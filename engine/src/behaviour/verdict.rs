use std::cmp::Reverse;
use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::measure::Scripts;

/// What the check found for one method.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "verdict", rename_all = "camelCase")]
pub enum Behaviour {
    /// `inputs` counts the distinct ones on which both versions were seen to agree.
    Same {
        inputs: usize,
        known: Known,
    },
    Differs(Difference),
    /// No difference was seen, and that proves too little. `why` is a clause.
    Unchecked {
        why: String,
    },
}

/// Why agreement on the inputs is enough.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Known {
    /// The preconditions of rewrites prove every edit.
    Proved,
    /// The inputs made all changed code go every way that it can.
    Observed,
    /// Sequences of calls that code outside can make took the changed code its ways.
    Boundary,
}

/// The smallest input found on which the versions disagree. Its texts hold no line break, and are cut when long.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Difference {
    /// The call, much as Java would write it.
    pub input: String,
    /// What the original does, as a clause such as `returns 3`.
    pub original: String,
    pub variant: String,
    /// The method is private to its class or package, and its callers may never pass this input.
    pub made_up: bool,
    #[serde(default)]
    pub test: Option<TestBody>,
}

/// The statements of a test that should pass on the original and fail on the variant.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TestBody {
    pub imports: Vec<String>,
    pub lines: Vec<String>,
}

/// What the check of one method found, and how firmly.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Conclusion {
    pub behaviour: Behaviour,
    /// A comparison at the boundary could not overturn it.
    pub is_final: bool,
    #[serde(default)]
    pub goals: Vec<Goal>,
}

/// What direct calls did not make the code do, and calls from outside then must. Only the worker reads it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Goal(serde_json::Value);

/// What calls from outside showed of a whole change.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Boundary {
    pub behaviour: Behaviour,
    pub module: usize,
    pub facts: BoundaryFacts,
    pub workloads: Vec<Scripts>,
    /// Nothing speaks against the change, but the search saw too little of it.
    #[serde(default)]
    pub lacks_evidence: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BoundaryFacts {
    /// These are the nearest methods that code outside can call.
    pub entries: Vec<String>,
    /// Each is a clause such as "removes the class p.A".
    pub api_changes: Vec<String>,
    /// The variant's static fields held about so much more after the comparison.
    pub retained_bytes: u64,
}

impl Boundary {
    /// What any search holds against a change stands. A search that saw too little gives way to one that saw enough.
    pub fn most_telling(searches: impl Iterator<Item = Boundary>) -> Option<Boundary> {
        let is_mute = |it: &Boundary| it.lacks_evidence && matches!(it.behaviour, Behaviour::Unchecked { .. });
        let mut ranked = searches.sorted_by_key(|it| (is_mute(it), Reverse(it.behaviour.gravity())));
        let mut first = ranked.next()?;
        // A search that hung has nothing to time.
        if first.workloads.is_empty() {
            first.workloads = ranked.map(|it| it.workloads).find(|it| !it.is_empty()).unwrap_or_default();
        }
        Some(first)
    }
}

impl Behaviour {
    /// Of several methods' behaviours, the gravest speaks for all.
    pub fn gravity(&self) -> u8 {
        match self {
            Behaviour::Same { .. } => 0,
            Behaviour::Unchecked { .. } => 1,
            Behaviour::Differs(_) => 2,
        }
    }

    pub fn is_same(&self) -> bool {
        matches!(self, Behaviour::Same { .. })
    }
}

impl fmt::Display for Behaviour {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let count = |inputs: usize| if inputs == 1 { "1 input".to_owned() } else { format!("{inputs} inputs") };
        match self {
            Behaviour::Same { inputs, known: Known::Proved } => {
                write!(f, "the same by proof, and on {}", count(*inputs))
            }
            Behaviour::Same { inputs, known: Known::Observed } => {
                write!(f, "the same on {}, which took the changed code every way", count(*inputs))
            }
            Behaviour::Same { inputs: 0, known: Known::Boundary } => write!(f, "the same, since no code changes"),
            Behaviour::Same { inputs, known: Known::Boundary } => {
                write!(f, "the same on {inputs} sequences of calls from outside that reach the change")
            }
            Behaviour::Differs(difference) => write!(f, "differs: {difference}"),
            Behaviour::Unchecked { why } => write!(f, "unchecked: {why}"),
        }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let input = self.input.trim_end_matches(';');
        write!(f, "on {input}, the original {}, and the variant {}", self.original, self.variant)?;
        if self.made_up { write!(f, " (its callers may never pass this input)") } else { Ok(()) }
    }
}

#[test]
fn a_doubt_of_one_search_outweighs_the_agreement_of_another_and_a_lack_of_evidence_does_not() {
    let found = |behaviour: &Behaviour, lacks_evidence| Boundary {
        behaviour: behaviour.clone(),
        module: 0,
        facts: BoundaryFacts::default(),
        workloads: Vec::new(),
        lacks_evidence,
    };
    let (same, doubt) =
        (Behaviour::Same { inputs: 300, known: Known::Boundary }, Behaviour::Unchecked { why: "".into() });
    let (input, original, variant) = Default::default();
    let differs = Behaviour::Differs(Difference { input, original, variant, made_up: false, test: None });
    let rising = [found(&doubt, true), found(&same, false), found(&doubt, false), found(&differs, true)];
    for pair in rising.windows(2) {
        for order in [[0, 1], [1, 0]] {
            let chosen = Boundary::most_telling(order.iter().map(|&it| pair[it].clone())).unwrap();
            assert_eq!(chosen.behaviour, pair[1].behaviour);
        }
    }
}
