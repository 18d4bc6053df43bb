//! Simplifications: rewrites that give shorter code. `docs/simplify.md` lists their preconditions.

mod algebra;
mod boolean;
mod conditional;
mod diamond;
mod extract_method;
mod for_each;
mod fragment;
mod idiom;
mod inline_variable;
mod instanceof_pattern;
mod jdk_method;
mod lambda;
mod merge_catches;
mod merge_conditions;
mod method_reference;
mod redundant_code;
mod redundant_else;
mod reuse_method;
mod surroundings;
#[cfg(test)]
mod tests;
mod try_with_resources;
mod unused_code;
mod unused_import;
mod writing;

use std::ops::Range;

use super::code::Context;
use super::{Rewrite, Rule, template};
use crate::source::kinds::*;
use crate::source::{Facts, SourceFile, syntax};

/// Where two want the same code, the earlier has it.
const ALL: &[&Rule] = &[
    &reuse_method::RULE,
    &unused_code::RULE,
    &try_with_resources::RULE,
    &extract_method::RULE,
    &jdk_method::RULE,
    &boolean::RULE,
    &lambda::RULE,
    &for_each::RULE,
    &merge_catches::RULE,
    &merge_conditions::RULE,
    &instanceof_pattern::RULE,
    &conditional::RULE,
    &inline_variable::RULE,
    &method_reference::RULE,
    &algebra::RULE,
    &redundant_else::RULE,
    &redundant_code::RULE,
    &diamond::RULE,
    &unused_import::RULE,
];

/// The simplifications that match anywhere in a file, the preferred first. They may overlap.
pub fn find(file: &SourceFile, facts: &Facts) -> Vec<Rewrite> {
    matches(file, facts, ALL)
}

pub fn kinds() -> impl Iterator<Item = &'static str> {
    ALL.iter().map(|rule| rule.name)
}

/// Whether the grammar knows all of a file, as rules that count a name's uses need.
pub fn is_understood(file: &SourceFile) -> bool {
    let root = file.tree().root_node();
    !root.has_error()
        && !file.text().contains(template::MARK)
        && syntax::with_depths(root).all(|(_, depth)| depth <= syntax::MAX_DEPTH)
}

/// Leaves out each that overlaps an earlier one, since each was proved for the original text alone.
pub fn independent(found: impl IntoIterator<Item = Rewrite>) -> Vec<Rewrite> {
    let mut kept: Vec<Rewrite> = Vec::new();
    for rewrite in found {
        let meets = |theirs: &Range<usize>| rewrite.ranges().any(|it| it.start < theirs.end && theirs.start < it.end);
        if !kept.iter().flat_map(Rewrite::ranges).any(meets) {
            kept.push(rewrite);
        }
    }
    kept
}

/// The name of the private member that a simplification removes. Reflection elsewhere may still need it.
pub fn removed_member<'f>(file: &'f SourceFile, rewrite: &Rewrite) -> Option<&'f str> {
    let node = file.tree().root_node().named_descendant_for_byte_range(rewrite.at.start, rewrite.at.end)?;
    let is_member = rewrite.kind == unused_code::RULE.name && node.kind() != LOCAL_VARIABLE_DECLARATION;
    let name = node.child_by_field_name("declarator").unwrap_or(node).child_by_field_name("name")?;
    is_member.then(|| file.text_of(name))
}

impl Rewrite {
    /// The parts of the original that it replaces.
    pub fn ranges(&self) -> impl Iterator<Item = &Range<usize>> {
        self.changes.iter().map(|change| &change.range)
    }
}

fn matches(file: &SourceFile, facts: &Facts, rules: &[&Rule]) -> Vec<Rewrite> {
    if !is_understood(file) {
        return Vec::new();
    }
    let context = Context::new(file, facts);
    let nodes: Vec<_> = context.root().descendants().filter(|code| !code.node.is_extra()).collect();
    let of_rule = |rule: &&Rule| -> Vec<Rewrite> {
        // These two find many in one class.
        match rule.name {
            name if name == extract_method::RULE.name => nodes.iter().copied().flat_map(extract_method::all).collect(),
            name if name == reuse_method::RULE.name => nodes.iter().copied().flat_map(reuse_method::all).collect(),
            _ => nodes.iter().copied().filter_map(rule.find).collect(),
        }
    };
    rules.iter().filter(|rule| rule.is_cued_by(file.text())).flat_map(of_rule).collect()
}
