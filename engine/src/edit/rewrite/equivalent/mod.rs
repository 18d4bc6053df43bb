//! Transformations that keep a program's meaning and change only its form. See `docs/equivalents.md`.
//!
//! Each form of a transformation is a [`Rule`]. Its preconditions rule out a change of meaning. They need not rule out
//! every compile error, since javac sees each result before anything else does.

mod annotations;
mod cuts;
mod expressions;
mod fields;
mod focus;
mod loops;
pub(super) mod places;
mod statements;
mod step;
#[cfg(test)]
mod tests;
mod trace;
mod variables;
mod wrappers;

use std::str::FromStr;

use itertools::Itertools;
use strum::{Display, EnumString, VariantArray};

use super::code::{Code, Context};
use super::common::is_understood;
use super::draft::Draft;
use super::output::style;
use super::template::Piece;
use super::{Rewrite, Rule};
use crate::source::kinds::*;
use crate::source::{Facts, SourceFile};
use crate::{Error, Result};
pub use annotations::library_annotations;
pub use cuts::Cuts;
pub use focus::Focus;
pub use step::Step;
pub use trace::Trace;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, EnumString, VariantArray)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Transformation {
    ExtractLocal,
    MoveAssignment,
    Boolean,
    Arithmetic,
    Parentheses,
    Loop,
    Wrap,
    DeadCode,
    EncapsulateField,
    NestedClass,
    AnonymousClass,
    Enum,
    AddAnnotation,
    SwapAnnotation,
    /// Lombok itself does this one, to a whole file.
    Delombok,
}

impl Transformation {
    pub fn parse_list(text: &str) -> Result<Vec<Transformation>> {
        let unknown = |name: &str| {
            let known = Transformation::VARIANTS.iter().join(", ");
            Error::Input(format!("`{name}` is not a transformation. Choose among {known}."))
        };
        let names = text.split(',').map(str::trim).filter(|name| !name.is_empty());
        names.map(|name| Transformation::from_str(name).map_err(|_| unknown(name))).collect()
    }

    /// Whether it moves a method into another class.
    pub fn is_wrapper(self) -> bool {
        matches!(self, Transformation::NestedClass | Transformation::AnonymousClass | Transformation::Enum)
    }

    fn forms(self) -> &'static [Rule] {
        match self {
            Transformation::ExtractLocal => &[variables::EXTRACT],
            Transformation::MoveAssignment => &[variables::SPLIT_LOCAL, variables::SPLIT_FIELD],
            Transformation::Boolean => {
                &[expressions::OR_FALSE, expressions::AND_TRUE, expressions::MIRROR, expressions::NEGATE]
            }
            Transformation::Arithmetic => &[expressions::ADD_ZERO, expressions::COMMUTE, expressions::SPELL_OUT],
            Transformation::Parentheses => &[expressions::PARENTHESES],
            Transformation::Loop => &[loops::FOR_TO_WHILE, loops::WHILE_TO_FOR, loops::DO_TO_WHILE, loops::EACH_TO_FOR],
            Transformation::Wrap => &[statements::BLOCK, statements::IF_TRUE, statements::DO_ONCE],
            Transformation::DeadCode => &[statements::IF_FALSE, statements::UNUSED_LOCAL],
            Transformation::EncapsulateField => &[fields::ENCAPSULATE],
            Transformation::NestedClass => &[wrappers::NESTED],
            Transformation::AnonymousClass => &[wrappers::ANONYMOUS],
            Transformation::Enum => &[wrappers::ENUM],
            Transformation::AddAnnotation => &[annotations::ON_DECLARATION, annotations::ON_TYPE],
            Transformation::SwapAnnotation => &[annotations::QUALIFY, annotations::NAME_VALUE],
            Transformation::Delombok => &[],
        }
    }
}

/// Every step that the wanted transformations can take in a file, in source order. `annotations` are those of
/// [`library_annotations`] that the file can use. The search ends early once `is_late` says so.
pub fn steps(
    file: &SourceFile,
    facts: &Facts,
    wanted: &[Transformation],
    annotations: &[&str],
    is_late: impl Fn() -> bool,
) -> Vec<Step> {
    // A Unicode escape can spell a name that the checks for free names would not see.
    let hides_names = |code: Code| code.is(IDENTIFIER) && code.text().contains('\\');
    let context = Context::new(file, facts);
    if !is_understood(file) || context.root().descendants().any(hides_names) {
        return Vec::new();
    }
    let mut steps = Vec::new();
    for code in context.root().descendants() {
        if !steps.is_empty() && is_late() {
            break;
        }
        for &transformation in wanted {
            let mut found = transformation.forms().iter().filter_map(|form| (form.find)(code)).collect_vec();
            if transformation == Transformation::SwapAnnotation {
                found.extend(annotations::swaps(code, annotations));
            }
            steps.extend(found.into_iter().map(|rewrite| Step::new(transformation, code, rewrite)));
        }
    }
    steps
}

const fn form(name: &'static str, why: &'static str, find: fn(Code) -> Option<Rewrite>) -> Rule {
    Rule { name, why, cues: &[], find }
}
