//! Code that takes the same time on every input, so as not to give a secret away. It is known by its shape, since its
//! names may say nothing.

use crate::edit::rewrite::{Code, Loop, is_among};
use crate::source::kinds::*;

const HINTS: [&str; 6] = ["constanttime", "fixedtime", "sidechannel", "slowequals", "timingattack", "timingsafe"];

impl<'a> Code<'a> {
    /// Whether this code, with the methods of its file that it calls, may be meant to run in full every time.
    pub fn may_hide_a_secret(self) -> bool {
        self.with_callees().into_iter().any(|code| {
            code.speaks_of_timing() || code.descendants().filter_map(Loop::of).any(|it| it.code.compares_evenly())
        })
    }

    /// Whether the method round this code, or its comment, says so.
    fn speaks_of_timing(self) -> bool {
        [self].into_iter().chain(self.ancestors()).filter(|it| it.is(METHOD_DECLARATION)).any(|method| {
            let comments = std::iter::successors(Some(method.node), |it| it.prev_sibling().filter(|it| it.is_extra()));
            let text = comments.flat_map(|it| method.context.file.text_of(it).chars());
            let letters: String = text.filter(char::is_ascii_alphabetic).map(|it| it.to_ascii_lowercase()).collect();
            HINTS.iter().any(|hint| letters.contains(hint))
        })
    }

    /// Whether this loop compares bytes, walks two sequences, or gathers comparisons without a branch.
    fn compares_evenly(self) -> bool {
        let gathers = |it: Code| {
            it.operator().is_some_and(|it| is_among(it, "& &= | |=")) && it.descendants().any(Code::tests_for_equality)
        };
        let sequences: Vec<_> = self.descendants().filter_map(Code::sequence).collect();
        sequences.iter().any(|it| !it.is_same_as(sequences[0]))
            || self.descendants().any(gathers)
            || self.descendants().any(Code::tests_for_equality)
                && self.descendants().any(|it| it.has_type("byte") || it.has_type("byte[]"))
    }

    /// Tests for null and of a remainder compare no data.
    fn tests_for_equality(self) -> bool {
        match self.sides() {
            Some((left, "==" | "!=" | "^" | "^=", right)) => {
                [left, right].iter().all(|it| !it.is(NULL_LITERAL) && it.bare().operator() != Some("%"))
            }
            _ => self.call().is_some_and(|call| {
                call.name().to_lowercase().contains("equal")
                    || call.code.with_callees().len() > 1 && call.arguments.len() > 1
            }),
        }
    }

    /// The array, string or list of which this expression is one element.
    fn sequence(self) -> Option<Code<'a>> {
        let is_row = self.is_array();
        let read = self.call().filter(|it| it.is_named("charAt codePointAt get") && it.arguments.len() == 1);
        self.field("array").or_else(|| read?.target()).filter(|_| !is_row)
    }
}
