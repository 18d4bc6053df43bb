//! Wraps a statement, or puts dead code before it.

use super::places::is_free_statement;
use super::{Code, Draft, Rewrite, Rule, form};
use crate::source::kinds::*;

pub const BLOCK: Rule = form("block", "The statement stands in a block of its own.", |it| wrap(&BLOCK, it, "{", "}"));
pub const IF_TRUE: Rule = form("if-true", "The statement stands in an `if` that is always taken.", if_true);
pub const DO_ONCE: Rule = form("do-once", "The statement stands in a loop that runs once.", do_once);
pub const IF_FALSE: Rule = form("if-false", "A branch that is never taken comes first.", if_false);
pub const UNUSED_LOCAL: Rule = form("unused-local", "A local that nothing reads comes first.", unused_local);

/// javac takes the end of an `if` to be reachable, even where its branch never gets there.
fn if_true(statement: Code) -> Option<Rewrite> {
    let is_last = statement.node.next_named_sibling().is_none();
    if statement.is_jump() || is_last && statement.holds(&[RETURN_STATEMENT, THROW_STATEMENT, YIELD_STATEMENT]) {
        return None;
    }
    wrap(&IF_TRUE, statement, "if (true) {", "}")
}

fn do_once(statement: Code) -> Option<Rewrite> {
    if !is_free_statement(statement) || statement.holds(&[BREAK_STATEMENT, CONTINUE_STATEMENT]) {
        return None;
    }
    wrap(&DO_ONCE, statement, "do {", "} while (false);")
}

fn wrap(rule: &Rule, statement: Code, opening: &str, closing: &str) -> Option<Rewrite> {
    if !is_free_statement(statement) || statement.is(LOCAL_VARIABLE_DECLARATION) || statement.binds_pattern() {
        return None;
    }
    rule.replace(statement, format!("{opening}\n\t{statement}\n{closing}"))
}

fn if_false(statement: Code) -> Option<Rewrite> {
    declare_before(&IF_FALSE, statement, "if (false) {\n\t", "\n}")
}

fn unused_local(statement: Code) -> Option<Rewrite> {
    declare_before(&UNUSED_LOCAL, statement, "", "")
}

/// Declares a local that nothing reads before a statement, between `opening` and `closing`.
fn declare_before(rule: &Rule, statement: Code, opening: &str, closing: &str) -> Option<Rewrite> {
    let mut draft = is_free_statement(statement).then(|| Draft::new(rule, statement))?;
    let name = draft.local(&["unused"]);
    draft.replace_range(statement.start()..statement.start(), format!("{opening}int {name} = 0;{closing}\n"));
    draft.finish()
}
