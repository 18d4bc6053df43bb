use std::fmt;

use serde::{Deserialize, Serialize};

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
}

impl Behaviour {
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
            Behaviour::Differs(difference) => write!(f, "differs: {difference}"),
            Behaviour::Unchecked { why } => write!(f, "unchecked: {why}"),
        }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "on {}, the original {}, and the variant {}", self.input, self.original, self.variant)?;
        if self.made_up { write!(f, " (its callers may never pass this input)") } else { Ok(()) }
    }
}
