//! Draws and lists the edits of chosen families.

use itertools::Itertools;
use rand::Rng;
use rand::seq::IndexedRandom;

use super::space::Space;
use super::{Edit, Family, Operator, Site};

/// The edits of one method. Make one for each method and keep it: `new` reads the whole file, and `draw` does not.
pub struct Drawer {
    space: Space,
    /// The operators that have something to edit here.
    operators: Vec<Operator>,
}

impl Drawer {
    pub fn new(site: &Site, families: &[Family]) -> Drawer {
        let space = Space::new(site);
        let operators = families.iter().flat_map(|family| family.operators).copied();
        let operators =
            operators.filter(|&operator| site.method.parses && space.all(operator).next().is_some()).collect();
        Drawer { space, operators }
    }

    /// Each operator is as likely as any other. `None` if the method offers no edit.
    pub fn draw(&self, rng: &mut impl Rng) -> Option<Edit> {
        self.space.draw(*self.operators.choose(rng)?, rng)
    }

    /// Every edit that `draw` can give, a swap in one order only. With the family `DeleteStatement` or `DeleteLine`,
    /// these are the single deletions in source order.
    pub fn all(&self) -> impl Iterator<Item = Edit> {
        self.operators.iter().unique().flat_map(|&operator| self.space.all(operator))
    }
}
