//! The code that a warning is about: its place, and that place's data and control dependencies.

use std::ops::Range;

use itertools::Itertools;

use super::Code;
use crate::edit::rewrite::code::Context;
use crate::edit::rewrite::template::covers;
use crate::source::kinds::*;
use crate::source::ranges::overlap;
use crate::source::{Facts, SourceFile};

/// How many assignments back a value is followed.
const DATA_DEPTH: usize = 2;

pub struct Focus {
    place: Range<usize>,
    parts: Vec<Range<usize>>,
}

impl Focus {
    pub fn on(file: &SourceFile, facts: &Facts, place: Range<usize>) -> Focus {
        let context = Context::new(file, facts);
        let Some(home) = context.at(&(place.start..place.start + 1)).and_then(unit) else {
            return Focus { place, parts: Vec::new() };
        };
        let mut parts = vec![home];
        // What is said of a variable depends on its uses.
        let declared = home.fields("declarator").into_iter().filter_map(|it| it.field("name")?.variable());
        parts.extend(declared.flat_map(|variable| variable.uses()).filter_map(unit));
        let mut latest = vec![home];
        for _ in 0..DATA_DEPTH {
            let read = latest.iter().flat_map(|part| part.descendants()).filter_map(Code::variable);
            let sources = read.unique_by(|it| it.id).flat_map(|it| it.declarator().into_iter().chain(it.writes()));
            latest = sources.filter_map(unit).filter(|it| !parts.contains(it)).collect();
            parts.extend(&latest);
        }
        parts.extend(home.conditions().into_iter().map(|(condition, _)| condition));
        parts.extend(home.ancestors().flat_map(|it| ["condition", "value"].map(|field| it.field(field))).flatten());
        Focus { place, parts: parts.into_iter().map(Code::range).collect() }
    }

    /// Whether some code is a part of it, or holds the warning's place.
    pub fn covers(&self, code: &Range<usize>) -> bool {
        code.contains(&self.place.start) || self.parts.iter().any(|it| covers(it, code))
    }

    pub fn overlaps(&self, code: &Range<usize>) -> bool {
        code.contains(&self.place.start) || self.parts.iter().any(|it| overlap(it, code))
    }
}

/// The statement, field or method that holds some code. A class's header is in none.
fn unit(code: Code<'_>) -> Option<Code<'_>> {
    let is_unit = |it: &Code| {
        it.parent().is_some_and(|outer| {
            outer.is_block() || outer.is_any(CLASS_BODIES) || outer.is_any(&[MODULE_BODY, RECORD_PATTERN_BODY])
        })
    };
    let is_class = |it: &Code| it.field("body").is_some_and(|body| body.is_any(CLASS_BODIES) || body.is(MODULE_BODY));
    [code].into_iter().chain(code.ancestors()).find(is_unit).filter(|it| !is_class(it))
}
