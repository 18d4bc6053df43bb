//! Lists the single edits of a method in the order in which a search for speed should try them.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use itertools::Itertools;

use super::statement::Statement;
use super::{Drawer, Edit, Operator, Patch, Place, Position, Site};
use crate::source::SourceFile;
use crate::source::kinds::*;
use crate::source::syntax::{Syntax, children};

/// They bring code from anywhere in the file, so they are by far the most numerous.
const FROM_ELSEWHERE: [Operator; 5] = [
    Operator::CopyStatement,
    Operator::ReplaceStatement,
    Operator::MatchedReplaceStatement,
    Operator::CopyLine,
    Operator::ReplaceLine,
];
/// With fewer samples than this, a method's profile cannot tell its lines apart.
const TELLING_SAMPLES: u64 = 40;
const LEAST_COSTLY_SHARE: f64 = 0.03;

impl Drawer {
    /// The few that most often pay: deletions, early exits, moves out of a loop, and conditions in another order.
    pub(crate) fn likely_singles(&self) -> Vec<Patch> {
        let Site { file, method, .. } = &self.site;
        let edits = self.all_where(|it| !FROM_ELSEWHERE.contains(&it), |edit| is_likely(file, edit));
        let patches = edits.sorted_by_key(|edit| !matches!(edit, Edit::DeleteStatement(_))).map(Patch::from);
        patches.flat_map(|patch| [patch.without_dead_code(file, method), patch]).unique().collect()
    }

    /// All the others that change a costly statement of the body, going by the `samples` of its lines.
    pub(crate) fn other_singles(&self, samples: &BTreeMap<usize, u64>) -> impl Iterator<Item = Patch> {
        let (file, costly) = (&self.site.file, costly_lines(&self.site, samples));
        let is_wanted = move |edit: &Edit| {
            !is_likely(file, edit) && edit.lines(file).iter().any(|line| costly.iter().any(|it| it.contains(line)))
        };
        let own = self.all_where(|it| !FROM_ELSEWHERE.contains(&it), is_wanted.clone());
        own.chain(self.all_where(|it| FROM_ELSEWHERE.contains(&it), is_wanted)).unique().map(Patch::from)
    }
}

fn is_likely(file: &SourceFile, edit: &Edit) -> bool {
    match edit {
        Edit::DeleteStatement(_) | Edit::DeleteLine(_) | Edit::ReorderLogical(_) | Edit::Rewrite(_) => true,
        Edit::Insert { condition, .. } => condition.as_ref().is_none_or(|it| !it.form.contains(' ')),
        Edit::MoveStatement { from, to } => places_round_loops(file, *from).contains(to),
        _ => false,
    }
}

/// The places just before and just after each loop that holds a statement.
fn places_round_loops(file: &SourceFile, at: Position) -> Vec<Place> {
    let loops = at.statement(file).into_iter().flat_map(|it| it.node.ancestors()).filter(|it| it.is_any(LOOPS));
    let places = loops.filter_map(|node| {
        let block = node.parent()?;
        let previous = Statement::directly_in(block).into_iter().take_while(|it| it.node != node).last();
        let start = Place::StartOf(Position::of(file, block));
        Some([
            previous.map_or(start, |it| Place::After(Position::of(file, it.node))),
            Place::After(Position::of(file, node)),
        ])
    });
    places.flatten().collect()
}

fn costly_lines(Site { file, method, .. }: &Site, samples: &BTreeMap<usize, u64>) -> Vec<RangeInclusive<usize>> {
    let total: u64 = samples.values().sum();
    if total < TELLING_SAMPLES {
        return vec![method.lines.clone()];
    }
    let statements = children(file.body_of(method)).into_iter();
    let lines = statements.map(|it| file.line_of(it.start_byte())..=file.line_of(it.end_byte() - 1));
    let share = |lines: &RangeInclusive<usize>| samples.range(lines.clone()).map(|it| it.1).sum::<u64>() as f64;
    lines.filter(|lines| share(lines) >= LEAST_COSTLY_SHARE * total as f64).collect()
}
