//! The kinds of edit, and the families that users choose them by.

use std::fmt;
use std::str::FromStr;

use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use super::Jump;
use crate::{Error, Result};

/// A kind of edit, under the name of Gin's class for it.
#[derive(Clone, Copy, Debug, Display, EnumString, IntoStaticStr, VariantArray, PartialEq, Eq, Hash)]
pub enum Operator {
    DeleteLine,
    CopyLine,
    ReplaceLine,
    SwapLine,
    MoveLine,
    DeleteStatement,
    CopyStatement,
    ReplaceStatement,
    SwapStatement,
    MoveStatement,
    MatchedReplaceStatement,
    MatchedSwapStatement,
    BinaryOperatorReplacement,
    UnaryOperatorReplacement,
    ReorderLogicalExpression,
    InsertBreak,
    InsertBreakWithIf,
    InsertContinue,
    InsertContinueWithIf,
    InsertReturn,
    InsertReturnWithIf,
    /// Any of our own rewrites.
    Rewrite,
}

use Operator::*;

impl Operator {
    /// What the operator inserts.
    pub(super) fn jump(self) -> Option<Jump> {
        [Jump::Break, Jump::Continue, Jump::Return].into_iter().find(|jump| jump.operators().contains(&self))
    }
}

const AWARE_PREFIX: &str = "AWARE_";

const FAMILIES: &[(&str, &[Operator])] = &[
    ("LINE", &[DeleteLine, CopyLine, ReplaceLine, SwapLine]),
    ("STATEMENT", &[DeleteStatement, CopyStatement, ReplaceStatement, SwapStatement]),
    ("MATCHED_STATEMENT", &[DeleteStatement, CopyStatement, MatchedReplaceStatement, MatchedSwapStatement]),
    ("MODIFY_STATEMENT", &[BinaryOperatorReplacement, UnaryOperatorReplacement]),
    (
        "INSERT_STATEMENT",
        &[InsertBreak, InsertBreakWithIf, InsertContinue, InsertContinueWithIf, InsertReturn, InsertReturnWithIf],
    ),
    // Gin has these two as classes of their own, which draw what the plain ones draw.
    ("MatchedDeleteStatement", &[DeleteStatement]),
    ("MatchedCopyStatement", &[CopyStatement]),
];

/// A set of operators, drawn blind, or with `AWARE_` before its name, only where the edit may compile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Family {
    name: &'static str,
    pub operators: &'static [Operator],
    pub aware: bool,
}

impl Family {
    /// What searches draw from unless told otherwise, as a value of the `edits` option.
    pub const SEARCH_DEFAULT: &str = "AWARE_STATEMENT,AWARE_MoveStatement,AWARE_MODIFY_STATEMENT,AWARE_ReorderLogicalExpression,AWARE_INSERT_STATEMENT";

    /// Reads names separated by commas, semicolons or white space.
    pub fn parse_list(text: &str) -> Result<Vec<Family>> {
        text.split([',', ';']).flat_map(str::split_whitespace).map(str::parse).collect()
    }

    fn all() -> impl Iterator<Item = Family> {
        let single = Operator::VARIANTS.iter().map(|operator| (operator.into(), std::slice::from_ref(operator)));
        let named = FAMILIES.iter().copied().chain(single);
        named.flat_map(|(name, operators)| [false, true].map(|aware| Family { name, operators, aware }))
    }
}

impl FromStr for Family {
    type Err = Error;

    fn from_str(text: &str) -> Result<Family> {
        let squeezed = |name: &str| name.replace(['_', '-'], "").to_lowercase();
        let text = text.trim();
        let class = text.strip_prefix("gin.edit.").and_then(|rest| rest.rsplit('.').next());
        let wanted = squeezed(&format!("{:.100}", class.unwrap_or(text)));
        let distance = |family: &Family| strsim::levenshtein(&wanted, &squeezed(&family.to_string()));
        let nearest = Family::all().min_by_key(distance).expect("there are families");
        if distance(&nearest) > 0 {
            return Err(Error::Input(format!(
                "`{text:.100}` is not a family of edits. The nearest is `{nearest}`. Choose from LINE, STATEMENT, \
                 MATCHED_STATEMENT, MODIFY_STATEMENT, INSERT_STATEMENT, REWRITE or one operator, with or without {AWARE_PREFIX}."
            )));
        }
        Ok(nearest)
    }
}

impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", if self.aware { AWARE_PREFIX } else { "" }, self.name)
    }
}

const LOGICAL: [&str; 7] = ["&&", "||", "&", "|", "^", "==", "!="];
const ARITHMETIC: [&str; 8] = ["+", "-", "*", "/", "%", "<<", ">>", ">>>"];
const SIGNS: [&str; 4] = ["+x", "-x", "~x", "!x"];
const INCREMENTS: [&str; 4] = ["++x", "--x", "x++", "x--"];

/// What Gin puts in the place of a binary operator. As there, `/` may stay, and `==` never becomes `>`.
pub fn binary_replacements(operator: &str) -> Vec<&'static str> {
    let group = match operator {
        "<" | "<=" | ">" | ">=" => vec!["<", "<=", ">", ">=", "=="],
        "==" | "!=" => [&LOGICAL[..], &["<", "<=", ">="]].concat(),
        _ if LOGICAL.contains(&operator) => LOGICAL.to_vec(),
        _ => ARITHMETIC.to_vec(),
    };
    group.into_iter().filter(|&other| other != operator || other == "/").collect()
}

/// Unary operators are written round an `x`, which tells `++x` from `x++`.
pub fn unary_replacements(form: &str) -> Vec<&'static str> {
    let group = if SIGNS.contains(&form) { SIGNS } else { INCREMENTS };
    group.into_iter().filter(|&other| other != form).collect()
}

pub fn binary_operator(text: &str) -> Option<&'static str> {
    LOGICAL.into_iter().chain(ARITHMETIC).chain(["<", "<=", ">", ">="]).find(|&known| known == text)
}

pub fn unary_form(text: &str) -> Option<&'static str> {
    SIGNS.into_iter().chain(INCREMENTS).find(|&known| known == text)
}
