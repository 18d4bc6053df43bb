//! Code that may throw or never end cannot run where it did not, nor ahead of other such code.
//!
//! `effects` counts a loop that may not end as one that may throw, and does not follow recursion.

use crate::edit::rewrite::{Code, Failure, Loop};
use crate::source::facts::Trait;
use crate::source::kinds::*;

impl Loop<'_> {
    /// Whether it ends by itself. Any other may depend on its guard, or wait for another thread.
    pub fn is_bounded(self) -> bool {
        self.each().is_some() || self.counted().is_some()
    }

    /// Whether it takes no more turns than some data has elements. A mere number may be huge.
    fn is_short(self) -> bool {
        let is_small = |limit: Code| {
            let limit = limit.resolved();
            limit.constant().is_some()
                || limit.measured().is_some()
                || limit.call().is_some_and(|it| it.is_named("length size"))
        };
        self.each().is_some() || self.counted().is_some_and(|it| it.from.constant().is_some() && is_small(it.until))
    }
}

impl<'a> Code<'a> {
    /// Whether this expression can run at the earlier `place`, ahead of the tests that guard it now, and even where
    /// it would not have run at all.
    pub fn can_run_at(self, place: Code<'a>) -> bool {
        let needs_guard = |it: Code| {
            // A regular expression may backtrack without end, or overflow the stack.
            let splits_plainly =
                || it.call().and_then(|it| it.arguments.first()?.known_string()).is_some_and(|it| it.len() < 3);
            it.is(ARRAY_ACCESS)
                || it
                    .call()
                    .is_some_and(|call| call.has(Trait::NeedsGuard) || call.name() == "split" && !splits_plainly())
        };
        let is_present = |it: Code<'a>| {
            let local = it.of(IDENTIFIER).and_then(Code::local).filter(|it| !it.is_declared_in(self));
            local.is_none_or(|it| it.ty().is_primitive() || it.is_non_null_at(place))
        };
        self.risk() == Some(Failure::Never) && self.descendants().all(|it| is_present(it) && !needs_guard(it))
    }

    /// Whether this expression can run before the rest of its `statement`, and if so whether that is proved. Where
    /// both can fail, they must fail alike.
    pub fn can_open(self, statement: Code<'a>) -> Option<bool> {
        let ours = self.risk()?;
        self.earlier_in(statement).into_iter().try_fold(true, |proved, earlier| {
            let theirs = earlier.risk()?;
            let is_alike = ours.min(theirs) == Failure::Never || ours.max(theirs) == Failure::OnNull;
            is_alike.then_some(proved && earlier.query()?.proved)
        })
    }

    /// How a query can fail, where taking very long counts.
    fn risk(self) -> Option<Failure> {
        let failure = self.query()?.failure;
        let mut loops = self.reachable().filter_map(Loop::of);
        Some(if loops.all(Loop::is_short) { failure } else { Failure::Possible })
    }
}
