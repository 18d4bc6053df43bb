use crate::edit::{Edit, Patch};

/// What already speaks for a change behaving the same, the weakest first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Proof {
    #[default]
    None,
    /// Every edit is a rewrite, so the members that it adds are a rule's own. A precondition is left to the checks.
    UnprovedRewrites,
    /// The preconditions of rewrites prove every edit.
    Rewrites,
    /// Each of its parts has been compared in the company of the others.
    Compared,
}

impl Proof {
    pub fn of(patch: &Patch) -> Proof {
        match patch.edits.iter().all(|edit| matches!(edit, Edit::Rewrite(_))) {
            _ if patch.is_proved() => Proof::Rewrites,
            true => Proof::UnprovedRewrites,
            false => Proof::None,
        }
    }
}
