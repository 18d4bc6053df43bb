//! Patches: lists of edits that name lines and statements of the original file.

use std::ops::Range;
use std::sync::Arc;

use strum::Display;

use super::rewrite::{self, Rewrite};
use super::splicer::Splicer;
use super::{Operator, Place, Position, Variant};
use crate::source::SourceFile;

/// One change to a file. Lines count from 1. A copied or moved line goes after line `to`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Edit {
    DeleteLine(usize),
    CopyLine {
        from: usize,
        to: usize,
    },
    ReplaceLine {
        from: usize,
        to: usize,
    },
    SwapLine(usize, usize),
    MoveLine {
        from: usize,
        to: usize,
    },
    DeleteStatement(Position),
    CopyStatement {
        from: Position,
        to: Place,
    },
    ReplaceStatement {
        from: Position,
        to: Position,
        matched: bool,
    },
    SwapStatement {
        one: Position,
        other: Position,
        matched: bool,
    },
    MoveStatement {
        from: Position,
        to: Place,
    },
    ReplaceBinary {
        at: Position,
        with: &'static str,
    },
    /// `with` is written round an `x`, as in `x++`.
    ReplaceUnary {
        at: Position,
        with: &'static str,
    },
    ReorderLogical(Position),
    Insert {
        jump: Jump,
        condition: Option<Condition>,
        at: Place,
    },
    /// A rewrite, which may also add members and imports.
    Rewrite(Rewrite),
    /// A whole body, as stored patches have a model's suggestion.
    ReplaceBody {
        body: Range<usize>,
        text: String,
    },
    /// New text for the code from `start` up to `end`, as repair's edits and extensions' operators give it.
    Replace {
        operator: &'static str,
        start: Position,
        end: Position,
        text: String,
    },
}

#[derive(Clone, Copy, Debug, Display, PartialEq, Eq, Hash)]
#[strum(serialize_all = "lowercase")]
pub enum Jump {
    Break,
    Continue,
    Return,
}

/// A test of one primitive variable.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Condition {
    pub variable: String,
    /// Written round an `x`, as in `x < 0`.
    pub form: &'static str,
}

impl Condition {
    pub(super) const ON_BOOLEANS: &[&str] = &["x", "!x"];
    pub(super) const ON_NUMBERS: &[&str] = &["x < 0", "x <= 0", "x == 0", "x >= 0", "x > 0"];
}

impl Jump {
    /// The operator that inserts the jump alone, and the one that inserts it under an `if`.
    pub(super) fn operators(self) -> [Operator; 2] {
        match self {
            Jump::Break => [Operator::InsertBreak, Operator::InsertBreakWithIf],
            Jump::Continue => [Operator::InsertContinue, Operator::InsertContinueWithIf],
            Jump::Return => [Operator::InsertReturn, Operator::InsertReturnWithIf],
        }
    }

    pub(super) fn statement(self, condition: Option<&Condition>) -> String {
        match condition {
            Some(Condition { variable, form }) => format!("if ({}) {{ {self}; }}", form.replace('x', variable)),
            None => format!("{self};"),
        }
    }
}

impl Edit {
    /// Puts `text` in the place of some bytes of the file.
    pub fn replace(operator: &'static str, file: &SourceFile, range: Range<usize>, text: impl Into<String>) -> Edit {
        let (start, end) = (Position::at(file, range.start), Position::at(file, range.end));
        Edit::Replace { operator, start, end, text: text.into() }
    }

    /// The lines that it changes, but not those that it copies.
    pub fn lines(&self, file: &SourceFile) -> Vec<usize> {
        match self {
            Edit::ReplaceBody { body, .. } => vec![file.line_of(body.start)],
            Edit::DeleteLine(to) | Edit::CopyLine { to, .. } | Edit::ReplaceLine { to, .. } => vec![*to],
            Edit::SwapLine(one, other) | Edit::MoveLine { from: one, to: other } => vec![*one, *other],
            Edit::DeleteStatement(at)
            | Edit::Replace { start: at, .. }
            | Edit::ReplaceStatement { to: at, .. }
            | Edit::ReplaceBinary { at, .. }
            | Edit::ReplaceUnary { at, .. }
            | Edit::ReorderLogical(at) => vec![at.line],
            Edit::CopyStatement { to, .. } | Edit::Insert { at: to, .. } => vec![to.anchor().line],
            Edit::SwapStatement { one, other, .. } => vec![one.line, other.line],
            Edit::MoveStatement { from, to } => vec![from.line, to.anchor().line],
            Edit::Rewrite(rewrite) => vec![file.line_of(rewrite.at.start)],
        }
    }

    /// The name that reports group this edit under.
    pub fn operator(&self) -> &'static str {
        let operator = match self {
            Edit::Rewrite(rewrite) => return rewrite.kind,
            Edit::ReplaceBody { .. } => return "ReplaceBody",
            Edit::Replace { operator, .. } => return operator,
            Edit::DeleteLine(_) => Operator::DeleteLine,
            Edit::CopyLine { .. } => Operator::CopyLine,
            Edit::ReplaceLine { .. } => Operator::ReplaceLine,
            Edit::SwapLine(..) => Operator::SwapLine,
            Edit::MoveLine { .. } => Operator::MoveLine,
            Edit::DeleteStatement(_) => Operator::DeleteStatement,
            Edit::CopyStatement { .. } => Operator::CopyStatement,
            Edit::ReplaceStatement { matched: false, .. } => Operator::ReplaceStatement,
            Edit::ReplaceStatement { matched: true, .. } => Operator::MatchedReplaceStatement,
            Edit::SwapStatement { matched: false, .. } => Operator::SwapStatement,
            Edit::SwapStatement { matched: true, .. } => Operator::MatchedSwapStatement,
            Edit::MoveStatement { .. } => Operator::MoveStatement,
            Edit::ReplaceBinary { .. } => Operator::BinaryOperatorReplacement,
            Edit::ReplaceUnary { .. } => Operator::UnaryOperatorReplacement,
            Edit::ReorderLogical(_) => Operator::ReorderLogicalExpression,
            Edit::Insert { jump, condition, .. } => jump.operators()[usize::from(condition.is_some())],
        };
        operator.into()
    }
}

/// Edits to one file, applied in order, but rewrites before all others: they are proved on the original.
/// The default is the empty patch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Patch {
    /// An extension may drop, reorder and join these. What each is made of is not part of the stable API.
    pub edits: Vec<Edit>,
}

#[derive(Clone, Debug)]
pub struct Applied {
    pub variant: Variant,
    /// For each edit, false if it did nothing: its target was gone, was its own source, or must be a block.
    pub effective: Vec<bool>,
}

#[doc(hidden)]
impl Patch {
    /// Whether the preconditions of rewrites prove every edit.
    pub fn is_proved(&self) -> bool {
        self.edits.iter().all(|edit| matches!(edit, Edit::Rewrite(rewrite) if rewrite.proved))
    }

    pub fn apply(&self, file: &Arc<SourceFile>) -> Applied {
        let mut rewrites: Vec<&Rewrite> = Vec::new();
        let mut effective = vec![false; self.edits.len()];
        for (edit, is_effective) in self.edits.iter().zip(&mut effective) {
            if let Edit::Rewrite(rewrite) = edit
                && rewrites.iter().all(|&earlier| earlier != rewrite && !earlier.conflicts(rewrite))
            {
                rewrites.push(rewrite);
                *is_effective = true;
            }
        }
        let splices = if rewrites.is_empty() { Vec::new() } else { rewrite::splices(file, &rewrites) };
        let mut splicer = Splicer { file, splices };
        for (edit, is_effective) in self.edits.iter().zip(&mut effective) {
            *is_effective |= splicer.apply(edit);
        }
        Applied { variant: Variant::of(file, splicer.finish()), effective }
    }
}

impl From<Edit> for Patch {
    fn from(edit: Edit) -> Patch {
        Patch { edits: vec![edit] }
    }
}
