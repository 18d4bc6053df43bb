//! Compares a framework's classes and method bodies with the class files.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::checks::{Cause, Check, Warning};
use super::graph::View;
use super::program::{Member, Program, Site, SiteKind};

type Names = BTreeSet<String>;

/// A framework that describes no class is not checked.
pub fn check(program: &Program, framework: usize, view: &View) -> Vec<Warning> {
    let mut warnings = Vec::new();
    let mut warn = |clause: String, subject: &str, wrong: &str| {
        warnings.push(Warning::new(framework, Check::Hierarchy, Cause::Other(clause), subject, wrong));
    };
    let mut compare = |(kind, noun): (&'static str, &str), subject: &str, (needed, allowed): (Names, Option<Names>)| {
        let theirs = view.facts.get(&(kind, subject.to_owned())).cloned().unwrap_or_default();
        needed
            .difference(&theirs)
            .for_each(|name| warn(format!("lacks {noun} that the class file has"), subject, name));
        for name in allowed.iter().flat_map(|allowed| theirs.difference(allowed)) {
            warn(format!("has {noun} that the class file lacks"), subject, name);
        }
    };
    let exactly = |names: Names| (names.clone(), Some(names));
    let (described, missing): (Vec<_>, Vec<_>) =
        program.classes.values().partition(|it| view.described.contains(&it.name));
    for &class in described.iter().filter(|it| it.is_complete) {
        let members = || class.methods.iter().map(|method| Member { class, method });
        compare(("supertype", "a supertype"), &class.name, exactly(class.supertypes.iter().cloned().collect()));
        compare(("field", "a field"), &class.name, exactly(class.fields.iter().cloned().collect()));
        compare(("method", "a method"), &class.name, exactly(members().map(|it| it.to_string()).collect()));
        for member in members().filter(|it| view.described.contains(&it.to_string())) {
            let (name, sites) = (member.to_string(), &member.method.sites);
            let is_field = |it: &Site| matches!(it.kind, SiteKind::Field | SiteKind::StaticField);
            compare(("calls", "a call in a body"), &name, names(sites, Site::is_call));
            compare(("accesses", "an access to a field"), &name, names(sites, is_field));
            compare(("catches", "a handler"), &name, (member.method.catches.iter().cloned().collect(), None));
        }
    }
    for class in missing.into_iter().filter(|it| !described.is_empty() && it.is_complete) {
        warn("lacks a class of the program".into(), &class.name, "");
    }
    warnings
}

/// What a body must name, and what it may. A handler that nothing can reach may be dropped, and a framework may spell
/// out a lambda, a concatenation, or the exception for a null that it is sure of.
fn names(sites: &[Site], is_wanted: impl Fn(&Site) -> bool) -> (Names, Option<Names>) {
    let wanted = sites.iter().filter(|it| is_wanted(it)).collect_vec();
    let needed = wanted.iter().filter(|it| !it.is_in_handler).map(|it| it.name.clone());
    let is_spelt_out = sites.iter().any(|it| matches!(it.kind, SiteKind::Function | SiteKind::Dynamic));
    (
        needed.collect(),
        (!is_spelt_out).then(|| wanted.iter().map(|it| it.name.clone()).chain(["<init>".into()]).collect()),
    )
}
