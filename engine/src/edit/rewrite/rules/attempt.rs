//! A `try` whose `catch` serves as a branch, which a test can take without an exception.

use crate::edit::rewrite::simplify::writing;
use crate::edit::rewrite::{Call, Code, Draft, is_among};
use crate::source::kinds::*;

/// These catch every exception that is not checked.
pub const BROAD: &str = "RuntimeException Exception Throwable";

const LOADING_ERRORS: &str = "Throwable Error LinkageError NoClassDefFoundError ExceptionInInitializerError";

pub struct Attempt<'a> {
    code: Code<'a>,
    /// Nothing runs before it.
    pub call: Call<'a>,
}

impl<'a> Attempt<'a> {
    pub fn of(code: Code<'a>, is_wanted: fn(&Call) -> bool) -> Option<Attempt<'a>> {
        let body = code.of(TRY_STATEMENT).filter(|it| it.child_of_kind(FINALLY_CLAUSE).is_none())?.field("body")?;
        let first = *body.statements().first()?;
        let call = first.descendants().filter_map(Code::call).find(is_wanted)?;
        let mut skipped = first.descendants().filter(|it| it.start() < call.code.start());
        let is_first = call.code.runs_first_in(first) && !skipped.any(Code::may_be_first_use_of_class);
        is_first.then_some(Attempt { code, call })
    }

    /// The first `catch` that names one of some classes of `java.lang`.
    pub fn handler(&self, classes: &str) -> Option<Code<'a>> {
        let is_named = |ty: Code| {
            ty.ty().and_then(|it| it.erased.strip_prefix("java.lang.")).is_some_and(|it| is_among(it, classes))
        };
        self.code.children().into_iter().find(|handler| {
            let types = handler.child_of_kind(CATCH_FORMAL_PARAMETER).and_then(|it| it.child_of_kind(CATCH_TYPE));
            types.is_some_and(|it| it.children().into_iter().any(is_named))
        })
    }

    /// Such a `try` may be there for a class that is absent, which a guard must then not name.
    pub fn survives_missing_classes(&self) -> bool {
        self.handler(LOADING_ERRORS).is_some()
    }

    /// Does what the `handler` does at once, unless `test` holds.
    pub fn guard(&self, handler: Code, test: &str, draft: &mut Draft) -> Option<()> {
        let code = self.code.block().and(Some(self.code))?;
        handler.child_of_kind(CATCH_FORMAL_PARAMETER)?.declared_local().filter(|it| it.uses().is_empty())?;
        let guarded = || Some(format!("if ({test}) {{\n\t{}\n}}", writing::kept(code, 1)?));
        match handler.field("body")?.statements()[..] {
            [] => draft.replace(code, guarded()?),
            [only] if only.text().contains('\n') || only.binds_pattern() || makes_class(only) => return None,
            [only] if only.is(EXPRESSION_STATEMENT) => {
                draft.replace(code, format!("{} else {{\n\t{only}\n}}", guarded()?));
            }
            [only] if only.is_jump() && !only.is(THROW_STATEMENT) => {
                draft.insert_before(code, format!("if (!{test}) {{\n\t{only}\n}}"))?;
            }
            _ => return None,
        }
        // The guard names what the `try` does, so no rule may rename that.
        code.locals().filter(|it| !it.is_declared_in(code)).for_each(|it| draft.claim(it));
        Some(())
    }
}

/// A copy of such code would make objects of another class.
fn makes_class(code: Code) -> bool {
    code.descendants().any(|it| [CLASS_BODY, LAMBDA_EXPRESSION, METHOD_REFERENCE].iter().any(|kind| it.is(kind)))
}
