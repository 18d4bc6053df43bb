//! Rewrites: known speed-ups whose preconditions prove that behaviour stays the same.
//!
//! A [`Rule`] looks at each piece of [`code::Code`] in a method, asks `analysis` what it does and `preconditions` what
//! a change could break, and writes its result through a [`draft::Draft`]. `output` turns any number of rewrites into
//! splices.

mod analysis;
mod code;
mod common;
mod draft;
pub mod equivalent;
#[cfg(test)]
mod examples;
mod home;
mod names;
mod output;
mod plain;
mod preconditions;
pub mod refactoring;
mod rules;
#[cfg(test)]
mod shapes;
pub mod simplify;
mod template;

use std::ops::Range;

use super::Site;
use crate::source::facts::SymbolId;
use crate::source::kinds::*;
use crate::source::{Method, SourceFile};
// These are what a rule needs, so that it takes them from this one place.
use analysis::{
    ARRAY_LIST, BUILDER, Bounds, COLLECTION, Characters, Failure, HASH_SET, LIST, Loop, MAP, SET, Variable, is_among,
    is_immutable, is_sound_key, is_value_type,
};
use code::{Call, Code, Context, OBJECTS, STRING};
use draft::Draft;
use home::{Home, Member};
pub use output::splices;
use preconditions::{MANY_SEARCHES, hashing};
use template::{Change, Piece};
pub use template::{char_literal, string_literal};

/// One rule applied at one place.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rewrite {
    /// The rule's name, such as `precompile-regex`.
    pub kind: &'static str,
    /// What changes and why that is safe, in a sentence or two for a reviewer.
    pub why: &'static str,
    /// False when a precondition could not be proved, so that only the behaviour check can accept the rewrite.
    pub proved: bool,
    /// The code that matched. With `kind`, it tells the rewrites of a file apart.
    pub at: Range<usize>,
    method_start: usize,
    changes: Vec<Change>,
    members: Vec<Member>,
    locals: Vec<String>,
    imports: Vec<String>,
    claims: Vec<SymbolId>,
    leftovers: Vec<Leftover>,
}

/// A declaration that goes when the rewrites together drop every use.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Leftover {
    lines: Range<usize>,
    uses: Vec<Range<usize>>,
}

struct Rule {
    name: &'static str,
    why: &'static str,
    /// A method can match only if its text holds one of these.
    cues: &'static [&'static str],
    /// Called for every named node of a method's body.
    find: fn(Code) -> Option<Rewrite>,
}

impl Rule {
    fn is_cued_by(&self, text: &str) -> bool {
        self.cues.iter().any(|cue| text.contains(cue))
    }
}

impl Rewrite {
    /// Whether the two cannot both be applied: they change the same variable, or their changes overlap other than by
    /// one lying within code that the other keeps.
    pub fn conflicts(&self, other: &Rewrite) -> bool {
        self.claims.iter().any(|variable| other.claims.contains(variable))
            || self.changes.iter().any(|ours| other.changes.iter().any(|theirs| ours.conflicts(theirs)))
    }
}

/// The rewrites that match a method, in source order. Without facts there are none.
pub fn find(site: &Site) -> Vec<Rewrite> {
    matches(site, rules::ALL)
}

/// A cheap test, on the text alone, that is true of every method in which [`find`] finds something.
pub fn may_match(file: &SourceFile, method: &Method) -> bool {
    method.parses && rules::ALL.iter().any(|rule| rule.is_cued_by(&file.text()[method.body.clone()]))
}

/// The names of all rules.
pub fn kinds() -> impl Iterator<Item = &'static str> {
    rules::ALL.iter().map(|rule| rule.name)
}

fn matches(site: &Site, rules: &[&Rule]) -> Vec<Rewrite> {
    let Site { file, method, facts: Some(facts) } = site else { return Vec::new() };
    if !method.parses || file.text().contains(template::MARK) {
        return Vec::new();
    }
    let written = Context::new(file, facts);
    let context = written.seen_plainly(file.body_of(method));
    let body = context.code(file.body_of(method));
    let rules: Vec<_> = rules.iter().filter(|rule| rule.is_cued_by(body.text())).collect();
    let find = |rule: &Rule, code: Code| {
        (rule.find)(code).filter(|_| !(rules::REMAKING.contains(&rule.name) && code.may_be_compared_by_identity()))
    };
    let found = body.descendants().flat_map(|code| rules.iter().filter_map(move |rule| find(rule, code)));
    // What runs only on the way to an exception, or only in tests, is not worth a patch.
    let cold: Vec<_> = body.descendants().filter(|it| it.is(THROW_STATEMENT) || it.is(ASSERT_STATEMENT)).collect();
    found
        .filter(|rewrite| !cold.iter().any(|it| it.start() < rewrite.at.start && rewrite.at.start < it.end()))
        .collect()
}
