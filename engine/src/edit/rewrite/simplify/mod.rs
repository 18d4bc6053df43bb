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
pub(super) mod writing;

use std::ops::Range;

use super::code::{Code, Context};
use super::draft::Draft;
use super::output::style;
use super::rules::locals::has_comment;
use super::template::Piece;
use super::{Rewrite, Rule, names};
use crate::source::kinds::*;
use crate::source::ranges::overlap;
use crate::source::syntax::Syntax;
use crate::source::{Facts, SourceFile};

pub use super::common::is_understood;

/// Where two simplifications change the same code, the one that comes earlier here is made.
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

/// Leaves out each that overlaps an earlier one, since each was proved for the original text alone.
pub fn independent(found: impl IntoIterator<Item = Rewrite>) -> Vec<Rewrite> {
    let mut kept: Vec<Rewrite> = Vec::new();
    for rewrite in found {
        let meets = |theirs| rewrite.ranges().any(|ours| overlap(ours, theirs));
        if !kept.iter().flat_map(Rewrite::ranges).any(meets) {
            kept.push(rewrite);
        }
    }
    kept
}

/// The name of the private member that a simplification removes. Reflection elsewhere may still need it.
pub fn removed_member<'f>(file: &'f SourceFile, rewrite: &Rewrite) -> Option<&'f str> {
    let node = file.node_at(&rewrite.at)?;
    let is_member = rewrite.kind == unused_code::RULE.name && !node.is(LOCAL_VARIABLE_DECLARATION);
    let name = node.field("declarator").unwrap_or(node).field("name")?;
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
        let nodes = nodes.iter().copied();
        // These two find many in one class.
        match rule.name {
            name if name == extract_method::RULE.name => nodes.flat_map(extract_method::all).collect(),
            name if name == reuse_method::RULE.name => nodes.flat_map(reuse_method::all).collect(),
            _ => nodes.filter_map(rule.find).collect(),
        }
    };
    rules.iter().filter(|rule| rule.is_cued_by(file.text())).flat_map(of_rule).collect()
}
