//! What can be cut from a program to leave a small example of one step and one warning.

use std::collections::HashSet;
use std::ops::Range;

use itertools::Itertools;

use super::{Code, Focus, Trace, style};
use crate::edit::rewrite::code::Context;
use crate::edit::rewrite::names::words;
use crate::source::kinds::*;
use crate::source::{Facts, SourceFile};

pub struct Cuts {
    text: String,
    /// A part comes before those inside it.
    parts: Vec<Part>,
}

struct Part {
    /// The range takes in whole lines where the part has them to itself.
    range: Range<usize>,
    role: Role,
    /// Other code that uses one of these needs it.
    names: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Role {
    /// It holds the step or the warning.
    Essential,
    /// A statement that they depend on, or without which the code may not compile.
    Supporting,
    Statement,
    /// A member, an import or a comment.
    Member,
}

impl Cuts {
    pub fn around(file: &SourceFile, facts: &Facts, step: &Range<usize>, warned: Option<usize>) -> Cuts {
        let places = [Some(step.start), warned].into_iter().flatten().collect_vec();
        let focuses = places.iter().map(|&at| Focus::on(file, facts, at..at + 1)).collect_vec();
        let context = Context::new(file, facts);
        let part = |code: Code| {
            let (parent, range) = (code.parent()?, code.range());
            let is_member = parent.is_any(CLASS_BODIES)
                || parent.is_any(&[ENUM_BODY_DECLARATIONS, MODULE_BODY, RECORD_PATTERN_BODY, PROGRAM]);
            let role = match code.kind() {
                PACKAGE_DECLARATION | SWITCH_LABEL | ENUM_CONSTANT | ENUM_BODY_DECLARATIONS => return None,
                _ if !is_member && !parent.is_block() && !code.node.is_extra() => return None,
                _ if places.iter().any(|at| range.contains(at)) => Role::Essential,
                _ if code.node.is_extra() => Role::Member,
                _ if focuses.iter().any(|it| it.overlaps(&range)) => Role::Supporting,
                _ if is_member => Role::Member,
                RETURN_STATEMENT | THROW_STATEMENT | EXPLICIT_CONSTRUCTOR_INVOCATION => Role::Supporting,
                _ => Role::Statement,
            };
            let names = match code.kind() {
                IMPORT_DECLARATION if code.text().contains('*') => vec!["import"],
                IMPORT_DECLARATION => words(code.text()).last().into_iter().collect(),
                _ => code.fields("declarator").into_iter().chain([code]).filter_map(Code::name).collect(),
            };
            Some(Part {
                range: style::lines_of(file, range),
                role,
                names: names.into_iter().map(str::to_owned).collect(),
            })
        };
        Cuts { text: file.text().to_owned(), parts: context.root().descendants().filter_map(part).collect() }
    }

    /// All that the step and the warning do not depend on.
    pub fn beyond_slice(&self) -> Vec<Range<usize>> {
        self.unused(Role::Statement)
    }

    pub fn unrelated_members(&self) -> Vec<Range<usize>> {
        self.unused(Role::Member)
    }

    /// Each part that the example might do without.
    pub fn single(&self) -> Vec<Range<usize>> {
        self.parts.iter().filter(|part| part.role != Role::Essential).map(|part| part.range.clone()).collect()
    }

    /// The parts of at least a role, less those whose names the rest uses.
    fn unused(&self, least: Role) -> Vec<Range<usize>> {
        let mut cut = self.parts.iter().filter(|part| part.role >= least).collect_vec();
        loop {
            let ranges = cut.iter().map(|part| part.range.clone()).collect_vec();
            let rest = Cuts::apply(&self.text, &ranges).0;
            let used: HashSet<&str> = words(&rest).chain(["import"]).collect();
            cut.retain(|part| !part.names.iter().any(|name| used.contains(&**name)));
            if cut.len() == ranges.len() {
                return ranges;
            }
        }
    }

    /// The text without some ranges, which may overlap, and without the blank lines that would pile up.
    pub fn apply(text: &str, cuts: &[Range<usize>]) -> (String, Trace) {
        let (mut rest, mut trace, mut copied) = (String::new(), Trace::default(), 0);
        for cut in cuts.iter().sorted_by_key(|cut| cut.start) {
            trace.keep(text, copied..cut.start.max(copied), &mut rest);
            copied = copied.max(cut.end);
            let follows_gap = rest.lines().next_back().is_none_or(|line| line.trim().is_empty() || line.ends_with('{'));
            if follows_gap && (rest.is_empty() || rest.ends_with('\n')) {
                let blank = text[copied..].split_inclusive('\n').take_while(|line| line.trim().is_empty());
                copied += blank.map(str::len).sum::<usize>();
            }
        }
        trace.keep(text, copied..text.len(), &mut rest);
        (rest, trace)
    }
}
