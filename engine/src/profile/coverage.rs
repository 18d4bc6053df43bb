//! A profile as a whole: what the suite costs, and which tests reach each method.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use itertools::Itertools;

use super::{Profile, Stacks};
use crate::evaluate::Test;

impl Profile {
    /// Adds up what the passing tests cost. A static initialiser counts once, as it runs once under the build.
    pub fn stacks(&self) -> Stacks {
        let classes = || self.classes.iter().filter(|class| !class.tests.is_empty());
        let tests = classes().flat_map(|class| class.tests.iter().map(|test| &test.stacks).chain([&class.set_up]));
        let initialisers = classes().flat_map(|class| {
            let trees = class.initialisation.nodes().chunk_by(|_, next| next.depth > 0);
            trees.map(move |tree| (class, tree))
        });
        let initialisers = initialisers.unique_by(|(class, tree)| {
            // What the initialiser of a test class calls is that class's own.
            let frame = &tree[0].frame;
            (class.module, frame, (!frame.method.ends_with(".<clinit>()")).then_some(&class.name))
        });
        Stacks::new(tests.flat_map(Stacks::nodes).chain(initialisers.flat_map(|(_, tree)| tree)).cloned())
    }

    /// Lists the passing tests that reach each method. A method that a class's set-up reaches counts as reached by all
    /// of that class's tests.
    pub fn covering_tests(&self) -> BTreeMap<&Arc<str>, Vec<&Test>> {
        let mut covering = BTreeMap::<_, Vec<_>>::new();
        for class in &self.classes {
            let in_tests: HashSet<_> = class.tests.iter().flat_map(|test| &test.initialised).collect();
            let early = class.initialisation.methods().filter(|method| !in_tests.contains(method));
            let set_up: HashSet<_> = class.set_up.methods().chain(early).collect();
            for test in &class.tests {
                for method in test.stacks.methods().chain(&test.initialised).chain(set_up.iter().copied()).unique() {
                    covering.entry(method).or_default().push(&test.test);
                }
            }
        }
        covering
    }
}
