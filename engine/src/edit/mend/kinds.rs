//! What the kind of an edit says about a fix that has it.

use super::{cases, expressions, guards};
use crate::edit::Edit;

/// The edits that change what is there, and add no logic.
const SLIPS: &str = "OtherException Operator OffByOne Constant OtherVariable OtherMethod SwapOperands SwapArguments \
                     SwapBranches SwapStatements Negate Equals Widen Keyword DropElse DropTerm DropOperator";

/// From the likeliest to be right, given that it passes the tests, to the least. A kind is likely where real fixes
/// often have it, and where it has few forms at one place, since each form is a chance to pass by luck.
const BY_LIKELIHOOD: [&str; 4] = [
    "Equals ExpectedText OtherException MissedField NullGuard Widen",
    "Operator SwapArguments SwapOperands Keyword BoundsGuard CastGuard CatchThrown Clamp FlipSwitch",
    "Constant OtherVariable OtherMethod SwapBranches SwapStatements Negate DropElse DropTerm DropOperator WrapInCall \
     AddArgument DropArgument AddCase AddThrow ExpectedConstant OffByOne",
    "AddCondition AddStatement AddTerm MoveStatement",
];

impl Edit {
    pub fn undoes_slip(&self) -> bool {
        self.is_among(SLIPS)
    }

    /// It is 0 for the likeliest kinds of edit, and 4 for those that replace or invent whole expressions.
    pub fn unlikelihood(&self) -> usize {
        BY_LIKELIHOOD.iter().take_while(|kinds| !self.is_among(kinds)).count()
    }

    /// Whether it is small enough to be one of several edits of a fix.
    pub fn is_repeatable(&self) -> bool {
        self.undoes_slip() || guards::GUARDS.contains(&self.operator())
    }

    /// Whether it takes away a statement, a call, a condition or a case.
    pub fn deletes(&self) -> bool {
        matches!(
            self,
            Edit::DeleteStatement(_) | Edit::DeleteLine(_) | Edit::ReplaceStatement { .. } | Edit::ReplaceLine { .. }
        ) || [expressions::DROP_CALL, expressions::DROP_CONDITION, cases::DROP_CASE].contains(&self.operator())
    }

    fn is_among(&self, kinds: &str) -> bool {
        kinds.split(' ').any(|kind| kind == self.operator())
    }
}
