//! Compares the statements and requests that each test causes on the two sides. A count of them needs no repeat.

use std::collections::{BTreeMap, BTreeSet};

use itertools::{Itertools, chain};

use super::case::Standing;
use super::changes::{Changes, Name};
use super::findings::{CostFinding, CostVerdict, Figure, Kind};
use super::measuring::Comparison;
use crate::evaluate::Test;
use crate::profile::{Cost, Place, Query, TestCost, class_of};
use crate::units::counted;

/// A statement that is less like one that has gone is a new one, and not that one reworded.
const LEAST_LIKENESS: f64 = 0.5;
/// Preparing a statement may take so much more work outside libraries, and reading a row so much.
const WORK_FOR_A_STATEMENT: u64 = 1000;
const WORK_FOR_A_ROW: u64 = 100;
/// Libraries allocate far less than this for each operation.
const BYTES_FOR_WORK: u64 = 64;

/// The project's statements in one test, on the reference and in the working tree.
pub struct Sent {
    sides: [Vec<Query>; 2],
    /// The changes that ran in the test.
    causes: BTreeSet<Name>,
    /// The test ran on a server, whose data the reference's run may have changed.
    is_on_server: bool,
    costs: [Shares; 2],
}

/// What a test costs on one side.
#[derive(Clone, Copy)]
struct Shares {
    own_work: u64,
    library_work: u64,
    bytes: u64,
}

/// A statement of the working tree that is sent more often than on the reference.
struct Rise<'s> {
    query: &'s Query,
    before: u64,
    standing: Standing,
}

impl Sent {
    /// There is nothing to compare if the reference's profile has no counts, or neither side sends anything.
    pub fn of(costs: [&TestCost; 2], causes: BTreeSet<Name>, is_on_server: bool) -> Option<Sent> {
        let own = |all: &Vec<Query>| Query::merged(all.iter().filter(|it| it.place().is_some()));
        let sides = [own(costs[0].queries.as_ref()?), own(costs[1].queries.as_ref()?)];
        let costs = costs.map(|&TestCost { ref stacks, library_work, .. }| {
            let Cost { work, bytes, .. } = stacks.nodes().iter().map(|node| node.own).sum();
            Shares { own_work: work.saturating_sub(library_work), library_work, bytes }
        });
        sides.iter().any(|side| !side.is_empty()).then_some(Sent { sides, causes, is_on_server, costs })
    }

    /// Whether all that the test costs more is spent in libraries, but for what handling its statements takes.
    fn grows_only_in_libraries(&self, threshold: f64) -> bool {
        let [before, after] = self.costs;
        let rows = |side: usize| self.sides[side].iter().map(|it| it.rows).sum::<u64>();
        let statements = self.total(1).saturating_sub(self.total(0)).max(1);
        let spare = WORK_FOR_A_STATEMENT * statements + WORK_FOR_A_ROW * rows(1).saturating_sub(rows(0));
        let more_in_libraries = after.library_work.saturating_sub(before.library_work);
        let fits = |old: u64, new: u64, spare: u64| new.saturating_sub(spare) as f64 <= old as f64 * (1.0 + threshold);
        fits(before.own_work, after.own_work, spare)
            && fits(before.bytes, after.bytes, BYTES_FOR_WORK * (more_in_libraries + spare))
    }

    pub fn total(&self, side: usize) -> u64 {
        self.sides[side].iter().map(|it| it.count).sum()
    }

    pub fn has_more(&self) -> bool {
        self.total(1) > self.total(0)
    }

    fn through(&self, side: usize, method: &str) -> impl Iterator<Item = &Query> {
        self.sides[side].iter().filter(move |it| it.passes_through(method))
    }

    /// Gives each statement of the working tree the one of the reference that it goes back to, though it may have moved
    /// to another method or have been reworded.
    fn pairs(&self) -> Vec<(Option<&Query>, &Query)> {
        let [old, new] = &self.sides;
        let likeness = |one: &Query, other: &Query| match one.statement == other.statement {
            true => 2.0 + f64::from(one.method() == other.method()),
            false if one.statement.split(' ').next() != other.statement.split(' ').next() => 0.0,
            // A mapper rewords every statement on a table when that gains a column.
            false => {
                strsim::sorensen_dice(&one.statement, &other.statement) + f64::from(one.count == other.count) / 4.0
            }
        };
        let mut pairs = new.iter().map(|query| (None, query)).collect_vec();
        let all = (0..old.len()).cartesian_product(0..new.len()).map(|(i, j)| (likeness(&old[i], &new[j]), i, j));
        let mut taken = BTreeSet::new();
        for (_, i, j) in all.filter(|it| it.0 >= LEAST_LIKENESS).sorted_by(|one, other| other.0.total_cmp(&one.0)) {
            if pairs[j].0.is_none() && taken.insert(i) {
                pairs[j].0 = Some(&old[i]);
            }
        }
        pairs
    }

    fn rises(&self, threshold: f64) -> Vec<Rise<'_>> {
        let pairs = if self.has_more() { self.pairs() } else { Vec::new() };
        let unchanged =
            pairs.iter().filter_map(|(old, new)| old.filter(|it| it.statement == new.statement).zip(Some(new)));
        let more_rows =
            unchanged.filter(|(old, new)| self.is_on_server && old.count == new.count && new.rows > old.rows);
        let data_growth = more_rows.map(|(old, new)| new.rows as f64 / old.rows as f64).fold(1.0, f64::max);
        let rises = pairs.iter().filter_map(|&(old, query)| {
            let (before, was_repeated) = old.map_or((0, false), |it| (it.count, it.most_in_a_call > 1));
            let ratio = query.count as f64 / before as f64;
            let is_over = query.most_in_a_call > 1 && !was_repeated || before > 0 && ratio >= 1.0 + threshold;
            let standing = match is_over && threshold.is_finite() {
                true if ratio <= data_growth && data_growth > 1.0 => Standing::Unsteady,
                true => Standing::Exceeds,
                false => Standing::Within,
            };
            (query.count > before).then_some(Rise { query, before, standing })
        });
        rises.collect()
    }
}

impl Rise<'_> {
    /// The innermost changed method on its stack, or else the method that it is charged to.
    fn culprit(&self, changes: &Changes) -> &Place {
        let edited = self.query.callers.iter().find(|place| changes.edited.contains(&place.method));
        edited.or(self.query.place()).expect("only the project's statements are compared")
    }

    fn describe(&self, test: &Test) -> String {
        let Rise { query, before, standing } = self;
        let (statement, place) = (Query::brief(&query.statement), query.place().iter().join(""));
        let mut note = format!("In {test}, `{statement}` is sent {}", counted(query.count as usize, "time"));
        note += &format!(", up from {before}, at {place}.");
        match &query.for_rows_of {
            Some(parent) => note += &format!(" It is repeated for the rows of `{}`.", Query::brief(parent)),
            None if *before == 0 && query.most_in_a_call == 1 => note += " It is new, and is sent once a call.",
            None => {}
        }
        if *standing == Standing::Unsteady {
            note += " The database held more rows than in the base's run, which may be the cause.";
        }
        note
    }
}

/// Whether a method costs more only because it sends other statements, whose work in a mapper or an embedded database
/// dwarfs its own. Their counts then judge it.
pub fn explain(comparison: &Comparison, method: &Name) -> bool {
    let differs = |sent: &Sent| {
        let counts = |side| sent.through(side, method).map(|it| (&it.statement, it.count)).into_grouping_map().sum();
        counts(0) != counts(1)
    };
    let threshold = comparison.run.options.work_threshold.share().min(1.0);
    let mut concerned = comparison.evidence.sent.values().filter(|sent| differs(sent)).peekable();
    concerned.peek().is_some() && concerned.all(|sent| sent.grows_only_in_libraries(threshold))
}

/// Gives the findings their counts, and blames a method for each statement that is sent more often.
pub fn judge(comparison: &Comparison, findings: &mut Vec<CostFinding>) {
    let Comparison { changes, evidence, run, .. } = comparison;
    for finding in findings.iter_mut() {
        let sent =
            |side| evidence.sent.values().flat_map(|it| it.through(side, &finding.method)).map(|it| it.count).sum();
        let [before, after] = [0, 1].map(sent).map(|count: u64| count as f64);
        finding.queries = (before + after > 0.0).then_some(Figure { before, after, standing: Standing::Within });
    }
    let mut worst = BTreeMap::new();
    let rises = evidence.sent.iter().flat_map(|(test, sent)| {
        sent.rises(run.options.query_threshold.share()).into_iter().map(move |rise| (test, sent, rise))
    });
    for (test, sent, rise) in rises.sorted_by_key(|(.., rise)| (rise.standing, rise.query.count - rise.before)) {
        worst.insert(rise.culprit(changes).method.clone(), (test, sent, rise));
    }
    for (method, (test, sent, rise)) in worst {
        let causes = if changes.edited.contains(&method) { Vec::new() } else { suspects(changes, sent, &rise) };
        if !findings.iter().any(|it| it.method == method) {
            findings.push(comparison.blank(&method, Kind::Method));
        }
        let shares_blame = |it: &CostFinding| causes.len() == 1 && it.method == causes[0];
        for finding in findings.iter_mut().filter(|it| it.method == method || shares_blame(it)) {
            finding.related = if finding.method == method { causes.clone() } else { vec![method.clone()] };
            blame(finding, &rise, rise.describe(test));
            if finding.method == method {
                finding.name_related("Its own code is the same. What changed around it");
            }
        }
    }
}

/// A mapping lies in annotations and resources, of which nothing is seen to run.
fn suspects(changes: &Changes, sent: &Sent, rise: &Rise) -> Vec<Name> {
    let unseen = chain(&changes.declarations, changes.resources.keys());
    let all = chain(&sent.causes, unseen).filter(|it| !changes.removed.contains(*it) && !changes.added.contains(*it));
    let is_near =
        |name: &&Name| rise.query.callers.iter().any(|it| [&**name, class_of(name)].contains(&class_of(&it.method)));
    all.unique().max_set_by_key(is_near).into_iter().cloned().collect()
}

fn blame(finding: &mut CostFinding, rise: &Rise, note: String) {
    let verdict = match rise.standing {
        Standing::Exceeds => CostVerdict::Regressed,
        Standing::Within => finding.verdict,
        _ => CostVerdict::Unmeasured,
    };
    if rise.standing > Standing::Within || finding.queries.is_none() {
        let (before, after) = (rise.before as f64, rise.query.count as f64);
        finding.queries = Some(Figure { before, after, standing: rise.standing });
    }
    let earlier = if finding.verdict <= verdict { &*finding.note } else { "" };
    finding.note = format!("{note} {earlier}").trim_end().to_owned();
    finding.verdict = finding.verdict.min(verdict);
    finding.sends_more = true;
}
