//! Finds what differs between the reference's compiled code and the working tree's.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use itertools::Itertools;

use crate::evaluate::TestClass;
use crate::profile::{ClassCode, ClassCost, Inventory, ModuleCode, Stacks, class_of, split_name};

/// The name of a method as frames have it, or else of a changed class, library or resource.
pub type Name = Arc<str>;

#[derive(Default)]
pub struct Changes {
    /// For each module of the working tree, its position in the reference.
    pub modules: Vec<Option<usize>>,
    /// The modules whose main classes differ.
    pub in_modules: BTreeSet<usize>,
    pub edited: BTreeSet<Name>,
    pub added: BTreeSet<Name>,
    pub removed: BTreeSet<Name>,
    /// Maps the old name of a method to its new one, where the code is the same.
    pub renamed: HashMap<Name, Name>,
    /// Classes that changed only outside their methods' code.
    pub declarations: BTreeSet<Name>,
    /// The changed libraries and resources, each with the modules that have it.
    pub libraries: BTreeMap<Name, BTreeSet<usize>>,
    pub resources: BTreeMap<Name, BTreeSet<usize>>,
    /// The edited and added methods of test code.
    pub test_methods: BTreeSet<Name>,
    pub test_files: BTreeMap<String, Difference>,
}

#[derive(PartialEq)]
pub enum Difference {
    Edited,
    AddedOrRemoved,
}

impl Changes {
    pub fn between(old: &Inventory, new: &Inventory) -> Changes {
        let mut changes = Changes { modules: counterparts(old, new), ..Changes::default() };
        let olds = changes.modules.iter().flatten().map(|&module| &old.modules[module]).collect_vec();
        let news = new.modules.iter().collect_vec();

        let [before, after] = [&olds, &news].map(|modules| methods(modules, |module| &module.main));
        for (name, change) in differences(&before, &after) {
            match change {
                Difference::Edited => &mut changes.edited,
                _ if after.contains_key(name) => &mut changes.added,
                _ => &mut changes.removed,
            }
            .insert(name.clone());
        }
        changes.pair_renamed(&before, &after);

        let [before, after] = [&olds, &news].map(|modules| {
            let classes = modules.iter().flat_map(|module| &module.main);
            classes.map(|(name, class)| (name.as_str(), &class.digest)).collect::<BTreeMap<_, _>>()
        });
        let with_code: BTreeSet<&str> = changes.classes().collect();
        let edited = differences(&before, &after).filter(|(_, change)| *change == Difference::Edited);
        let shrunk = changes.removed.iter().map(|it| class_of(it)).filter(|it| after.contains_key(it));
        let classes = edited.map(|(&name, _)| name).chain(shrunk);
        changes.declarations = classes.filter(|class| !with_code.contains(class)).map(Name::from).collect();

        let [before, after] = [&olds, &news].map(|modules| methods(modules, |module| &module.tests));
        let test_methods = differences(&before, &after).map(|(name, _)| name).filter(|it| after.contains_key(*it));
        changes.test_methods = test_methods.cloned().collect();

        for (index, module) in new.modules.iter().enumerate() {
            if let Some(counterpart) = changes.modules[index] {
                changes.add_files(index, &old.modules[counterpart], module);
            }
            if changes.classes().any(|class| module.main.contains_key(class)) {
                changes.in_modules.insert(index);
            }
        }
        changes
    }

    /// Tells whether nothing but tests changed.
    pub fn is_empty(&self) -> bool {
        self.classes().next().is_none() && self.libraries.is_empty() && self.resources.is_empty()
    }

    /// Names the main classes that have an edited or added method, or a changed declaration. Names may repeat.
    pub fn classes(&self) -> impl Iterator<Item = &str> {
        let methods = self.edited.iter().chain(&self.added);
        methods.map(|method| class_of(method)).chain(self.declarations.iter().map(|class| &**class))
    }

    /// Finds the changed methods and classes that ran in some stacks.
    pub fn ran_in<'s>(&self, all: impl IntoIterator<Item = &'s Stacks>) -> BTreeSet<Name> {
        let cause = |method: &Name| {
            if self.touches(method) { Some(method) } else { self.declarations.get(class_of(method)) }.cloned()
        };
        all.into_iter().flat_map(Stacks::methods).unique().filter_map(cause).collect()
    }

    /// Finds the reference's run of one of the working tree's test classes.
    pub fn counterpart<'c>(&self, runs: &'c [ClassCost], class: &TestClass) -> Option<&'c ClassCost> {
        runs.iter().find(|run| Some(run.module) == self.modules[class.module] && run.name == class.name)
    }

    pub fn touches(&self, method: &str) -> bool {
        [&self.edited, &self.added, &self.removed].iter().any(|names| names.contains(method))
    }

    /// Gives the working tree's name for a method of the reference.
    pub fn current_name<'n>(&'n self, old: &'n Name) -> &'n Name {
        self.renamed.get(old).unwrap_or(old)
    }

    fn pair_renamed(&mut self, before: &Digests, after: &Digests) {
        let key = |name: &Name, digests: &Digests| (class_of(name).to_owned(), digests[name].join(" "));
        let mut added = self.added.iter().cloned().into_group_map_by(|name| key(name, after));
        for old in self.removed.clone() {
            if let Some(new) = added.get_mut(&key(&old, before)).and_then(Vec::pop) {
                self.removed.remove(&old);
                self.added.remove(&new);
                self.renamed.insert(old, new);
            }
        }
    }

    fn add_files(&mut self, module: usize, old: &ModuleCode, new: &ModuleCode) {
        let libraries = differences(&old.libraries, &new.libraries).map(|(name, _)| name);
        let (present, gone): (Vec<_>, Vec<_>) = libraries.partition(|name| new.libraries.contains_key(*name));
        // An upgrade removes one file and adds another.
        for name in if present.is_empty() { gone } else { present } {
            self.libraries.entry(name.as_str().into()).or_default().insert(module);
        }
        for (path, change) in differences(&old.resources, &new.resources) {
            match path.split_once('/') {
                Some(("main", path)) => drop(self.resources.entry(path.into()).or_default().insert(module)),
                Some((_, path)) => drop(self.test_files.insert(path.to_owned(), change)),
                None => {}
            }
        }
    }
}

pub fn is_initialiser(method: &str) -> bool {
    split_name(method).1 == "<clinit>"
}

/// Pairs modules by name. The command names its one module after a folder, so a lone module matches any lone one.
fn counterparts(old: &Inventory, new: &Inventory) -> Vec<Option<usize>> {
    let mut by_name =
        old.modules.iter().enumerate().rev().map(|(position, module)| (&module.name, position)).into_group_map();
    let is_lone = old.modules.len() == 1 && new.modules.len() == 1;
    let mut counterpart = |name| by_name.get_mut(name).and_then(Vec::pop).or(is_lone.then_some(0));
    new.modules.iter().map(|module| counterpart(&module.name)).collect()
}

/// A method has a list of digests, since several modules may have a class of the same name.
type Digests<'i> = BTreeMap<Name, Vec<&'i str>>;

fn methods<'i>(modules: &[&'i ModuleCode], set: fn(&ModuleCode) -> &BTreeMap<String, ClassCode>) -> Digests<'i> {
    let mut digests = Digests::new();
    for (name, method) in modules.iter().flat_map(|module| set(module).values()).flat_map(|class| &class.methods) {
        digests.entry(name.clone()).or_default().push(&method.digest);
    }
    digests
}

pub fn differences<'m, K: Ord, V: PartialEq>(
    old: &'m BTreeMap<K, V>,
    new: &'m BTreeMap<K, V>,
) -> impl Iterator<Item = (&'m K, Difference)> {
    old.keys().merge(new.keys()).dedup().filter_map(|key| match old.get(key).zip(new.get(key)) {
        Some((before, after)) => (before != after).then_some((key, Difference::Edited)),
        None => Some((key, Difference::AddedOrRemoved)),
    })
}
