//! How two ranges of a text lie to each other.

use std::ops::Range;

/// Whether the two share a byte. An empty range overlaps only a range that has text on both sides of it.
pub fn overlap(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start < other.end && other.start < one.end
}

/// Whether the two overlap or are next to each other.
pub fn touch(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start <= other.end && other.start <= one.end
}
