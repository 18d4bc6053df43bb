//! Cuts the program of a fault down to what it needs.

use std::cmp::Reverse;
use std::ops::Range;
use std::time::Instant;

use itertools::Itertools;

use super::examiner::Examiner;
use super::program::Case;
use super::symptoms::{Fault, faults};
use crate::Result;
use crate::edit::rewrite::equivalent::Cuts;
use crate::edit::rewrite::refactoring::Selection;

impl Examiner<'_> {
    /// The same fault in another case, if that shows it.
    pub fn repeat(&mut self, fault: &Fault, case: &Case) -> Result<Option<Fault>> {
        let (bench, outcomes) = (self.bench, self.examine(case, &fault.engines, |_, _| true)?);
        let found = faults(bench.base, case, &outcomes, |it| bench.engines[it].name.clone());
        Ok(found.into_iter().find(|it| it.cause == fault.cause))
    }

    /// Tries first without all that seems unrelated, and then without each member and statement, the largest first. A
    /// part can go once its last user has, so this goes on while anything does.
    pub fn reduce(&mut self, mut fault: Fault, end: Instant) -> Result<Fault> {
        for pass in 0.. {
            let whole = fault.case.clone();
            let (file, facts) = self.bench.base.describe(&whole.program)?;
            let cuts = Cuts::around(&file, &facts, &whole.selection.range, None);
            let singles = cuts.single().into_iter().sorted_by_key(|part| Reverse(part.len())).map(|part| vec![part]);
            let broad = (pass == 0).then(|| [cuts.beyond_slice(), cuts.unrelated_members()]).into_iter().flatten();
            let mut gone: Vec<Range<usize>> = Vec::new();
            for parts in broad.chain(singles).take_while(|_| Instant::now() < end) {
                if parts.iter().all(|part| gone.iter().any(|it| it.start <= part.start && part.end <= it.end)) {
                    continue;
                }
                let more = [&gone[..], &parts].concat();
                if let Some(case) = without(&whole, &more)
                    && self.bench.base.compile(&case.program.texts)?.is_ok()
                    && let Some(smaller) = self.repeat(&fault, &case)?
                {
                    (fault, gone) = (smaller, more);
                }
            }
            if gone.is_empty() {
                break;
            }
        }
        Ok(fault)
    }
}

fn without(Case { program, selection }: &Case, parts: &[Range<usize>]) -> Option<Case> {
    let (text, trace) = Cuts::apply(program.text(), parts);
    let Range { start, end } = selection.range;
    let range = if start == end { 0..0 } else { trace.forward(start)?..trace.forward(end - 1)? + 1 };
    Some(Case { program: program.with_text(&text), selection: Selection { range, ..selection.clone() } })
}
