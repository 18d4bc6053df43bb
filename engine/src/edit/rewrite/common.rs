//! What simplifications and equivalent forms both ask about code, and their way to write a rewrite of one change.

use std::ops::Range;

use super::code::Code;
use super::draft::Draft;
use super::{Rewrite, Rule, template};
use crate::source::kinds::*;
use crate::source::{SourceFile, syntax};

/// Whether the grammar knows all of a file, as rules that count a name's uses need.
pub fn is_understood(file: &SourceFile) -> bool {
    syntax::is_readable(file.root()) && !file.text().contains(template::MARK)
}

impl Rule {
    /// The rewrite that replaces the code that matched.
    pub(super) fn replace(&self, site: Code, template: impl AsRef<str>) -> Option<Rewrite> {
        self.replace_range(site, site.range(), template)
    }

    /// The rewrite that replaces one range in or near the code that matched.
    pub(super) fn replace_range(&self, site: Code, range: Range<usize>, template: impl AsRef<str>) -> Option<Rewrite> {
        let mut draft = Draft::new(self, site);
        draft.replace_range(range, template);
        draft.finish()
    }
}

impl<'a> Code<'a> {
    pub fn is_any(self, kinds: &[&str]) -> bool {
        kinds.contains(&self.kind())
    }

    /// Whether this code or any within it is of one of some kinds.
    pub fn holds(self, kinds: &[&str]) -> bool {
        self.descendants().any(|it| it.is_any(kinds))
    }

    pub fn has(self, field: &str) -> bool {
        self.field(field).is_some()
    }

    /// The name that a declaration introduces, or that a call names.
    pub fn name(self) -> Option<&'a str> {
        self.field("name").map(Code::text)
    }

    /// The test of an `if` or a loop, without its parentheses.
    pub fn condition(self) -> Option<Code<'a>> {
        self.field("condition").map(Code::bare)
    }

    /// The declarator of a declaration that has only one.
    pub fn only_declarator(self) -> Option<Code<'a>> {
        let [declarator] = self.fields("declarator")[..] else { return None };
        Some(declarator)
    }

    /// Whether it holds a pattern that declares a variable, whose scope depends on the code round it.
    pub fn binds_pattern(self) -> bool {
        self.descendants().any(|it| it.is(INSTANCEOF_EXPRESSION) && (it.has("name") || it.has("pattern")))
    }

    /// Whether it is an `int` or a `long`. Narrower types widen in arithmetic, and floating point has a negative zero.
    pub fn is_int_or_long(self) -> bool {
        self.has_type("int") || self.has_type("long")
    }

    /// The range of what stands between the braces of a block, without the white space at either end.
    pub fn inside_braces(self) -> Range<usize> {
        let inside = &self.text()[1..self.text().len() - 1];
        let start = self.end() - 1 - inside.trim_start().len();
        start..start + inside.trim().len()
    }
}
