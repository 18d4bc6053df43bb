//! Replacement text with holes for kept source and for names that are settled only when rewrites are combined.
//!
//! Rules write templates with `format!`. A hole travels through the string as its description between two marks.

use std::fmt;
use std::ops::Range;

use super::code::Code;
use crate::source::kinds::*;

pub const MARK: char = '\0';

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Piece {
    Text(String),
    /// Source of the original.
    Kept(Range<usize>),
    /// An index into the rewrite's members.
    Member(usize),
    /// An index into the rewrite's locals.
    Local(usize),
}

/// Puts `pieces` in the place of `range`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Change {
    pub range: Range<usize>,
    pub pieces: Vec<Piece>,
    /// The new expression binds less tightly than the old, so it is right only in the place that it was written for.
    pub is_loose: bool,
}

impl Change {
    pub fn conflicts(&self, other: &Change) -> bool {
        let overlap = self.range.start < other.range.end && other.range.start < self.range.end;
        overlap && !self.carries(other) && !other.carries(self)
    }

    fn carries(&self, inner: &Change) -> bool {
        covers(&self.range, &inner.range)
            && self.kept().any(|kept| covers(kept, &inner.range) && !(inner.is_loose && *kept == inner.range))
    }

    pub fn kept(&self) -> impl Iterator<Item = &Range<usize>> {
        self.pieces.iter().filter_map(|piece| if let Piece::Kept(range) = piece { Some(range) } else { None })
    }

    pub fn keeps(&self, range: &Range<usize>) -> bool {
        self.kept().any(|kept| covers(kept, range))
    }

    pub fn drops(&self, range: &Range<usize>) -> bool {
        covers(&self.range, range) && !self.keeps(range)
    }
}

pub fn covers(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

pub fn parse(template: &str) -> Vec<Piece> {
    let piece = |(index, part): (usize, &str)| {
        if index % 2 == 0 {
            return (!part.is_empty()).then(|| Piece::Text(part.to_owned()));
        }
        let mut words = part.split(' ');
        let kind = words.next()?;
        let mut number = || words.next()?.parse().ok();
        match kind {
            "kept" => Some(Piece::Kept(number()?..number()?)),
            "member" => Some(Piece::Member(number()?)),
            _ => Some(Piece::Local(number()?)),
        }
    };
    template.split(MARK).enumerate().filter_map(piece).collect()
}

impl fmt::Display for Piece {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Piece::Text(text) => f.write_str(text),
            Piece::Kept(range) if range.is_empty() => Ok(()),
            Piece::Kept(range) => write!(f, "{MARK}kept {} {}{MARK}", range.start, range.end),
            Piece::Member(index) => write!(f, "{MARK}member {index}{MARK}"),
            Piece::Local(index) => write!(f, "{MARK}local {index}{MARK}"),
        }
    }
}

impl fmt::Display for Code<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let kept = Piece::Kept(self.range());
        if self.binds_loosely() { write!(f, "({kept})") } else { kept.fmt(f) }
    }
}

impl Code<'_> {
    /// For a template: this expression, in parentheses if an operator or a dot beside it would need them.
    pub fn operand(self) -> String {
        if self.is_primary() || self.padded_text().is_some() { self.to_string() } else { format!("({self})") }
    }

    /// Whether its range ends in an operation that the rules do not see, as in `n + 0`.
    fn binds_loosely(self) -> bool {
        self.padded_text().is_some_and(|text| text.ends_with(char::is_alphanumeric)) && !self.is(VARIABLE_DECLARATOR)
    }
}

/// A Java string literal, in ASCII.
pub fn string_literal(text: &str) -> String {
    format!("\"{}\"", text.encode_utf16().map(|unit| escaped(unit, '"')).collect::<String>())
}

/// A Java character literal, if `text` is one UTF-16 unit.
pub fn char_literal(text: &str) -> Option<String> {
    let [unit] = text.encode_utf16().collect::<Vec<_>>()[..] else { return None };
    Some(unit_literal(unit))
}

/// A Java character literal, in ASCII.
pub fn unit_literal(unit: u16) -> String {
    format!("'{}'", escaped(unit, '\''))
}

fn escaped(unit: u16, quote: char) -> String {
    match u8::try_from(unit).map(char::from) {
        Ok('\n') => "\\n".to_owned(),
        Ok('\r') => "\\r".to_owned(),
        Ok('\t') => "\\t".to_owned(),
        Ok(c) if c == quote || c == '\\' => format!("\\{c}"),
        Ok(c @ ' '..='~') => c.to_string(),
        _ => format!("\\u{unit:04x}"),
    }
}
