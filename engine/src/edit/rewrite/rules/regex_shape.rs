//! The structure of a regular expression, for the syntax that means the same to Java and to `regex-syntax`.

use regex_syntax::ast::{
    self, AssertionKind, Ast, ClassPerlKind, ClassSet, ClassSetItem, ClassUnicodeKind, HexLiteralKind, LiteralKind,
    RepetitionKind, RepetitionRange, SpecialLiteralKind,
};

use crate::edit::rewrite::Characters;

pub const CASE_INSENSITIVE: i64 = 0x02;
const DOTALL: i64 = 0x20;

// These are for `Characters::spanning`.
pub const DIGITS: &str = "09";
pub const LETTERS: &str = "AZaz";
pub const LINE_ENDS: &str = "\n\n\r\r\u{85}\u{85}\u{2028}\u{2029}";
pub const WHITESPACE: &str = "\t\r  ";
pub const WORD: &str = "09AZ__az";

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Class(Characters),
    Sequence(Vec<Shape>),
    Choice(Vec<Shape>),
    Repeat {
        inner: Box<Shape>,
        min: u32,
        max: Option<u32>,
    },
    Start,
    /// `$`, which also matches before a line end that closes the text.
    End,
    /// A class or a boundary of which nothing is known.
    Other,
}

impl Shape {
    /// `regex` must be one that Java compiles.
    pub fn parse(regex: &str, flags: i64) -> Option<Shape> {
        let (regex, flags) = match (regex.strip_prefix("(?i)"), regex.strip_prefix("(?s)")) {
            (Some(rest), _) => (rest, flags | CASE_INSENSITIVE),
            (_, Some(rest)) => (rest, flags | DOTALL),
            _ => (regex, flags),
        };
        // In a class these are operators, or ranges, to only one of the two.
        let is_ambiguous = ["&&", "[--", "[^--"].iter().any(|it| regex.contains(it));
        if is_ambiguous || flags & !(CASE_INSENSITIVE | DOTALL) != 0 {
            return None;
        }
        Reader { flags }.shape(&ast::parse::Parser::new().parse(regex).ok()?)
    }

    pub fn sequence(parts: impl IntoIterator<Item = Shape>) -> Shape {
        let items: Vec<_> = parts.into_iter().flat_map(Shape::items).collect();
        <[Shape; 1]>::try_from(items).map_or_else(Shape::Sequence, |[only]| only)
    }

    pub fn repeated(self, min: u32, max: Option<u32>) -> Shape {
        if (min, max) == (1, Some(1)) { self } else { Shape::Repeat { inner: Box::new(self), min, max } }
    }

    /// What it matches one after another.
    pub fn items(self) -> Vec<Shape> {
        if let Shape::Sequence(items) = self { items } else { vec![self] }
    }

    pub fn may_be_empty(&self) -> bool {
        match self {
            Shape::Class(_) => false,
            Shape::Sequence(items) => items.iter().all(Shape::may_be_empty),
            Shape::Choice(branches) => branches.iter().any(Shape::may_be_empty),
            Shape::Repeat { inner, min, .. } => *min == 0 || inner.may_be_empty(),
            Shape::Start | Shape::End | Shape::Other => true,
        }
    }

    /// The characters that a match can start with, if it is [deterministic](Self::is_deterministic).
    pub fn first(&self) -> Characters {
        let none = Characters::default();
        match self {
            Shape::Class(class) => class.clone(),
            Shape::Sequence(items) => items.iter().rfold(none, |next, item| item.first_before(&next)),
            Shape::Choice(branches) => branches.iter().fold(none, |all, branch| all.or(&branch.first())),
            Shape::Repeat { inner, .. } => inner.first(),
            Shape::Start | Shape::End | Shape::Other => none,
        }
    }

    fn first_before(&self, next: &Characters) -> Characters {
        if self.may_be_empty() { self.first().or(next) } else { self.first() }
    }

    /// Whether one character always tells which way to go, so that backtracking never finds a match. `next` is what
    /// can follow it.
    pub fn is_deterministic(&self, next: &Characters) -> bool {
        match self {
            Shape::Class(class) => class.has_surrogates().is_some() && !class.is_empty(),
            Shape::Sequence(items) => {
                let before = |next: Characters, it: &Shape| it.is_deterministic(&next).then(|| it.first_before(&next));
                items.iter().try_rfold(next.clone(), before).is_some()
            }
            Shape::Choice(branches) => branches.iter().enumerate().all(|(index, branch)| {
                let is_distinct = branches[..index].iter().all(|it| !it.first().meets(&branch.first()));
                is_distinct && !branch.may_be_empty() && branch.is_deterministic(next)
            }),
            Shape::Repeat { inner, min, max } => {
                let after = if *max == Some(1) { next.clone() } else { next.or(&inner.first()) };
                let is_clear_when_to_stop = *max == Some(*min) || !inner.first().meets(next);
                *max != Some(0) && !inner.may_be_empty() && is_clear_when_to_stop && inner.is_deterministic(&after)
            }
            Shape::Start | Shape::End | Shape::Other => false,
        }
    }

    /// Whether one of its classes holds `c`.
    pub fn mentions(&self, c: char) -> bool {
        match self {
            Shape::Class(class) => class.has(c.into()),
            Shape::Sequence(parts) | Shape::Choice(parts) => parts.iter().any(|it| it.mentions(c)),
            Shape::Repeat { inner, .. } => inner.mentions(c),
            Shape::Start | Shape::End | Shape::Other => false,
        }
    }
}

struct Reader {
    flags: i64,
}

impl Reader {
    /// The parser limits how deep this recurses.
    fn shape(&self, ast: &Ast) -> Option<Shape> {
        let all = |parts: &[Ast]| parts.iter().map(|it| self.shape(it)).collect::<Option<Vec<_>>>();
        let class = |found: Option<Characters>| found.map_or(Shape::Other, Shape::Class);
        Some(match ast {
            Ast::Empty(_) => Shape::Sequence(Vec::new()),
            Ast::Literal(literal) => Shape::Class(self.between(character(literal)?, literal.c)),
            Ast::Dot(_) if self.flags & DOTALL != 0 => Shape::Class(Characters::default().others()),
            Ast::Dot(_) => Shape::Class(Characters::spanning(LINE_ENDS).others()),
            Ast::ClassPerl(escape) => Shape::Class(escaped(escape)),
            Ast::ClassUnicode(property) => class(self.property(property)),
            Ast::ClassBracketed(brackets) => {
                let ClassSet::Item(item) = &brackets.kind else { return None };
                let items =
                    if let ClassSetItem::Union(union) = item { &union.items } else { std::slice::from_ref(item) };
                class(self.union(items)?.map(|it| if brackets.negated { it.others() } else { it }))
            }
            Ast::Assertion(assertion) => match assertion.kind {
                AssertionKind::StartLine | AssertionKind::StartText => Shape::Start,
                AssertionKind::EndLine => Shape::End,
                AssertionKind::EndText | AssertionKind::WordBoundary | AssertionKind::NotWordBoundary => Shape::Other,
                _ => return None,
            },
            // To Java, a second quantifier makes the first one possessive.
            Ast::Repetition(repetition) if !matches!(*repetition.ast, Ast::Repetition(_)) => {
                let (min, max) = match repetition.op.kind {
                    RepetitionKind::ZeroOrOne => (0, Some(1)),
                    RepetitionKind::ZeroOrMore => (0, None),
                    RepetitionKind::OneOrMore => (1, None),
                    RepetitionKind::Range(RepetitionRange::Exactly(count)) => (count, Some(count)),
                    RepetitionKind::Range(RepetitionRange::AtLeast(min)) => (min, None),
                    RepetitionKind::Range(RepetitionRange::Bounded(min, max)) => (min, Some(max)),
                };
                self.shape(&repetition.ast)?.repeated(min, max)
            }
            Ast::Group(group) if group.flags().is_none_or(|it| it.items.is_empty()) => self.shape(&group.ast)?,
            Ast::Alternation(alternation) => Shape::Choice(all(&alternation.asts)?),
            Ast::Concat(concat) => Shape::sequence(all(&concat.asts)?),
            Ast::Flags(_) | Ast::Group(_) | Ast::Repetition(_) => return None,
        })
    }

    /// The outer `None` is for syntax that Java may read otherwise, and the inner for a property that is not known.
    fn union(&self, items: &[ClassSetItem]) -> Option<Option<Characters>> {
        let member =
            |it: &ast::Literal| character(it).filter(|c| it.kind != LiteralKind::Verbatim || !"[]".contains(*c));
        let mut all = Some(Characters::default());
        for item in items {
            let part = match item {
                ClassSetItem::Literal(literal) => Some(self.between(member(literal)?, literal.c)),
                ClassSetItem::Range(range) => Some(self.between(member(&range.start)?, member(&range.end)?)),
                ClassSetItem::Perl(escape) => Some(escaped(escape)),
                ClassSetItem::Unicode(property) => self.property(property),
                _ => return None,
            };
            all = all.zip(part).map(|(all, part)| all.or(&part));
        }
        Some(all)
    }

    /// Without `UNICODE_CASE`, only ASCII letters have a second case.
    fn between(&self, first: char, last: char) -> Characters {
        let range = Characters::between(first, last);
        let letters = Characters::spanning(LETTERS);
        let cased = letters.points().filter(|&it| self.flags & CASE_INSENSITIVE != 0 && range.has(it ^ 0x20));
        cased.fold(range.clone(), |all, it| all.or(&Characters::range(it..it + 1)))
    }

    fn property(&self, property: &ast::ClassUnicode) -> Option<Characters> {
        let ClassUnicodeKind::Named(name) = &property.kind else { return None };
        let class = Characters::spanning(match name.as_str() {
            "Alnum" => "09AZaz",
            "Alpha" => LETTERS,
            "ASCII" => "\0\x7f",
            "Blank" => "\t\t  ",
            "Cntrl" => "\0\x1f\x7f\x7f",
            "Digit" => DIGITS,
            "Punct" => "!/:@[`{~",
            "Space" => WHITESPACE,
            "XDigit" => "09AFaf",
            // JDKs differ on whether these ignore case.
            "Lower" if self.flags & CASE_INSENSITIVE == 0 => "az",
            "Upper" if self.flags & CASE_INSENSITIVE == 0 => "AZ",
            _ => return None,
        });
        Some(if property.negated { class.others() } else { class })
    }
}

fn character(literal: &ast::Literal) -> Option<char> {
    let is_shared = match &literal.kind {
        LiteralKind::Verbatim | LiteralKind::Meta | LiteralKind::Superfluous => true,
        LiteralKind::HexFixed(kind) => *kind != HexLiteralKind::UnicodeLong,
        LiteralKind::Special(kind) => *kind != SpecialLiteralKind::VerticalTab,
        LiteralKind::Octal | LiteralKind::HexBrace(_) => false,
    };
    Some(literal.c).filter(|c| is_shared && c.len_utf16() == 1)
}

fn escaped(escape: &ast::ClassPerl) -> Characters {
    let class = Characters::spanning(match escape.kind {
        ClassPerlKind::Digit => DIGITS,
        ClassPerlKind::Space => WHITESPACE,
        ClassPerlKind::Word => WORD,
    });
    if escape.negated { class.others() } else { class }
}
