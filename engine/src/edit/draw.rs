//! Draws and lists the edits of chosen families.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};

use super::aware::Filter;
use super::space::Space;
use super::{Edit, Family, Operator, Site, rewrite};

/// After this many refused draws in a row, a method counts as having no aware edit.
const MAX_REFUSALS: usize = 20_000;

/// The edits of one method. Make one for each method and keep it: `new` reads the whole file, and `draw` does not.
pub struct Drawer {
    pub(super) site: Site,
    space: Space,
    /// The operators that have something to edit here, and whether each is aware.
    operators: Vec<(Operator, bool)>,
    /// The edits of each operator from outside.
    listed: Vec<Vec<Edit>>,
    /// By line, the chance that an edit there is kept. Without them, all are.
    weights: Option<BTreeMap<usize, f64>>,
    filter: OnceLock<Filter>,
}

impl Drawer {
    /// Finds what the families can edit in a method. Aware families need the site's facts. Without them they only pass over edits that change nothing or unbalance
    /// brackets.
    pub fn new(site: &Site, families: &[Family]) -> Drawer {
        let mut space = Space::new(site);
        if families.iter().any(|family| family.operators.contains(&Operator::Rewrite)) {
            space.rewrites = rewrite::find(site);
        }
        let operators = families.iter().flat_map(|family| family.operators.iter().map(|&it| (it, family.aware)));
        let operators = operators.filter(|&(it, _)| site.method.parses && space.all(it).next().is_some()).collect();
        Drawer { site: site.clone(), space, operators, listed: Vec::new(), weights: None, filter: OnceLock::new() }
    }

    /// Adds one more operator, by all its edits.
    pub fn with(mut self, edits: Vec<Edit>) -> Drawer {
        self.listed.extend((!edits.is_empty()).then_some(edits));
        self
    }

    /// Draws the edits of the families in proportion to the weights of their lines, and none at other lines.
    pub fn weighted(self, weights: BTreeMap<usize, f64>) -> Drawer {
        let most = weights.values().copied().fold(f64::MIN_POSITIVE, f64::max);
        Drawer { weights: Some(weights.into_iter().map(|(line, weight)| (line, weight / most)).collect()), ..self }
    }

    /// Each operator is as likely as any other, and a draw that an aware family refuses is made again. `None` if the
    /// method offers no edit.
    pub fn draw(&self, rng: &mut impl Rng) -> Option<Edit> {
        for _ in 0..MAX_REFUSALS {
            let (listed, all) = (self.listed.len() as u32, (self.listed.len() + self.operators.len()) as u32);
            if listed > 0 && rng.random_ratio(listed, all) {
                return self.listed.choose(rng)?.choose(rng).cloned();
            }
            let &(operator, is_aware) = self.operators.choose(rng)?;
            let edit = self.space.draw(operator, rng)?;
            if self.wins_by_weight(&edit, rng) && (!is_aware || self.admits(&edit)) {
                return Some(edit);
            }
        }
        None
    }

    fn wins_by_weight(&self, edit: &Edit, rng: &mut impl Rng) -> bool {
        self.weights.as_ref().is_none_or(|weights| {
            let lines = edit.lines(&self.site.file);
            rng.random_bool(lines.iter().filter_map(|line| weights.get(line).copied()).fold(0.0, f64::max))
        })
    }

    /// Every edit that `draw` can give, a swap in one order only. With the family `DeleteStatement` or `DeleteLine`,
    /// these are the single deletions in source order.
    pub fn all(&self) -> impl Iterator<Item = Edit> {
        self.all_where(|_| true, |_| true)
    }

    /// The filters are asked before an aware family's own check, which takes far longer.
    pub(super) fn all_where(
        &self,
        uses: impl Fn(Operator) -> bool,
        is_wanted: impl Fn(&Edit) -> bool + Clone,
    ) -> impl Iterator<Item = Edit> {
        let listed = self.listed.iter().flatten().filter(|edit| is_wanted(edit)).cloned().collect_vec();
        let own = self.operators.iter().unique().filter(move |it| uses(it.0)).flat_map(move |&(operator, is_aware)| {
            self.space.all(operator).filter(is_wanted.clone()).filter(move |edit| !is_aware || self.admits(edit))
        });
        own.chain(listed)
    }

    /// False only if the edit, applied alone, surely fails to compile or leaves the text as it is.
    pub fn admits(&self, edit: &Edit) -> bool {
        self.filter.get_or_init(|| Filter::new(&self.site)).admits(edit)
    }
}
