//! Sets of characters, and the Java that tests for them.

use std::ops::Range;

use itertools::Itertools;

use crate::edit::rewrite::template::unit_literal;

const SURROGATES: Range<u32> = 0xD800..0xE000;
const SUPPLEMENTARY: Range<u32> = Characters::UNITS..0x11_0000;

/// A set of code points.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Characters {
    /// Where ranges start and end, in turn.
    edges: Vec<u32>,
}

impl Characters {
    /// How many values a `char` has.
    pub const UNITS: u32 = 0x1_0000;

    pub fn range(range: Range<u32>) -> Characters {
        Characters { edges: vec![range.start, range.end] }
    }

    pub fn between(first: char, last: char) -> Characters {
        Characters::range(first.into()..u32::from(last) + 1)
    }

    /// The ranges whose first and last characters `bounds` holds in turn, as in `09af`.
    pub fn spanning(bounds: &str) -> Characters {
        let ranges = bounds.chars().tuples().map(|(first, last)| Characters::between(first, last));
        ranges.fold(Characters::default(), |all, range| all.or(&range))
    }

    pub fn has(&self, point: u32) -> bool {
        self.edges.partition_point(|&edge| edge <= point) % 2 == 1
    }

    pub fn is_empty(&self) -> bool {
        self.edges.is_empty()
    }

    pub fn or(&self, other: &Characters) -> Characters {
        self.combined(other, |ours, theirs| ours || theirs)
    }

    pub fn without(&self, other: &Characters) -> Characters {
        self.combined(other, |ours, theirs| ours && !theirs)
    }

    pub fn others(&self) -> Characters {
        Characters::range(0..SUPPLEMENTARY.end).without(self)
    }

    pub fn meets(&self, other: &Characters) -> bool {
        self.without(other) != *self
    }

    pub fn covers(&self, other: &Characters) -> bool {
        other.without(self).is_empty()
    }

    fn combined(&self, other: &Characters, has: impl Fn(bool, bool) -> bool) -> Characters {
        let mut edges = Vec::new();
        for &edge in self.edges.iter().merge(&other.edges) {
            if has(self.has(edge), other.has(edge)) != (edges.len() % 2 == 1) {
                edges.push(edge);
            }
        }
        Characters { edges }
    }

    /// Each code point that belongs while the one before it does not, or the other way round.
    pub fn edges(&self) -> &[u32] {
        &self.edges
    }

    pub fn points(&self) -> impl Iterator<Item = u32> {
        self.edges.iter().tuples().flat_map(|(&start, &end)| start..end)
    }

    /// The one character that it holds.
    pub fn only(&self) -> Option<char> {
        char::from_u32(self.points().exactly_one().ok()?)
    }

    /// Whether it holds everything that starts with a surrogate, or else none of that. Only then does the first `char`
    /// of a code point tell whether it belongs.
    pub fn has_surrogates(&self) -> Option<bool> {
        let all = Characters::range(SURROGATES).or(&Characters::range(SUPPLEMENTARY));
        (self.covers(&all) || !self.meets(&all)).then(|| self.covers(&all))
    }

    /// How many comparisons [`Self::test`] makes.
    pub fn comparisons(&self) -> usize {
        self.listed().0.iter().map(|range| comparisons("c", range, true).len()).sum()
    }

    /// A Java condition for whether the `char` expression `c` is in the set, or for the opposite unless `holds`.
    pub fn test(&self, c: &str, holds: bool) -> String {
        let (ranges, are_members) = self.listed();
        let is_inside = holds == are_members;
        let (within, between) = if is_inside { (" && ", " || ") } else { (" || ", " && ") };
        let term = |range| match &comparisons(c, range, is_inside)[..] {
            both @ [_, _] if ranges.len() > 1 => format!("({})", both.join(within)),
            others => others.join(within),
        };
        if ranges.is_empty() { (!is_inside).to_string() } else { ranges.iter().map(term).join(between) }
    }

    /// The ranges that a test names, and whether they are the set's own. A set without an upper end names what it lacks.
    fn listed(&self) -> (Vec<Range<u32>>, bool) {
        let is_open = self.has(Characters::UNITS - 1);
        let named = if is_open { self.others() } else { self.clone() }.without(&Characters::range(SUPPLEMENTARY));
        let split = |(&start, &end): (&u32, &u32)| match end - start {
            2 => vec![start..start + 1, start + 1..end],
            _ => vec![Range { start, end }],
        };
        (named.edges.iter().tuples().flat_map(split).collect(), !is_open)
    }
}

fn comparisons(c: &str, range: &Range<u32>, is_inside: bool) -> Vec<String> {
    let compare = |inside: &str, outside: &str, point: u32| {
        format!("{c} {} {}", if is_inside { inside } else { outside }, unit_literal(point as u16))
    };
    match (range.start, range.end - 1) {
        (first, last) if first == last => vec![compare("==", "!=", first)],
        (0, last) if last + 1 == u32::from(' ') => vec![compare("<", ">=", last + 1)],
        (0, last) => vec![compare("<=", ">", last)],
        (first, last) => vec![compare(">=", "<", first), compare("<=", ">", last)],
    }
}
