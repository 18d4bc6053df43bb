//! A change that is more than a variant: its tests and other files differ too.

use std::collections::HashSet;

use crate::evaluate::{TestClass, Workspace, top_level};

/// The whole project after a change. The base's tests run on its code, and so do its own.
pub struct Revision {
    pub head: Workspace,
    /// The new code with the base's tests and their data, if the change edits or deletes any.
    pub with_old_tests: Option<Workspace>,
    /// The tests of the head for which the base's cannot stand.
    pub new_tests: Vec<TestClass>,
    /// The top-level classes whose tests may differ between the sides.
    pub rewritten: HashSet<String>,
    /// The build compiled the head, and gin made the base of it. Otherwise it is the other way round.
    pub is_built: bool,
    /// Each side has all of its classes compiled against its own declarations.
    pub has_fresh_dependents: bool,
}

impl Revision {
    pub fn rewrites(&self, class: &str) -> bool {
        self.rewritten.contains(top_level(class))
    }
}
