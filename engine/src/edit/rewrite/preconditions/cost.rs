//! Rewrites that pay on the tests' inputs must not lose badly on others.

use crate::edit::rewrite::{Call, Code, Loop, Variable};
use crate::source::kinds::*;

/// Hashing a list costs about as much as scanning it this often.
pub const MANY_SEARCHES: usize = 32;

impl Loop<'_> {
    /// Whether it may stop long before its source ends, so that work for all of the source would be wasted.
    pub fn may_leave_early(self) -> bool {
        let leaves = |jump: Code| {
            let mut targets = jump.ancestors().filter(|&it| Loop::of(it).is_some() || it.is(SWITCH_EXPRESSION));
            jump.is(BREAK_STATEMENT) && targets.next() == Some(self.code)
        };
        !self.far_exits().is_empty() || self.body.descendants().any(leaves)
    }
}

impl Variable<'_> {
    /// Whether this list starts empty, and grows only by one element at a time: outside any loop, or in one that also
    /// searches it. Hashing each element then costs no more than the searches did.
    pub fn grows_with_its_searches(self) -> bool {
        let calls = self.calls();
        let is_searched_in = |region: Code| calls.iter().any(|it| it.name() == "contains" && region.contains(it.code));
        let is_modest = |call: &Call| match call.name() {
            "add" => Loop::around(call.code).next().is_none_or(|it| is_searched_in(it.code)),
            name => name != "addAll",
        };
        self.starts_empty() && calls.iter().all(is_modest)
    }
}
