//! Wraps a statement, or puts dead code before it.

use super::form;
use super::places::{binds_pattern, holds, is_free_statement};
use crate::edit::rewrite::code::Code;
use crate::edit::rewrite::draft::Draft;
use crate::edit::rewrite::{Rewrite, Rule};
use crate::source::kinds::*;

pub const BLOCK: Rule = form("block", "The statement stands in a block of its own.", |it| wrap(&BLOCK, it, "{", "}"));
pub const IF_TRUE: Rule = form("if-true", "The statement stands in an `if` that is always taken.", if_true);
pub const DO_ONCE: Rule = form("do-once", "The statement stands in a loop that runs once.", do_once);
pub const IF_FALSE: Rule = form("if-false", "A branch that is never taken comes first.", if_false);
pub const UNUSED_LOCAL: Rule = form("unused-local", "A local that nothing reads comes first.", unused_local);

/// javac takes the end of an `if` to be reachable, even where its branch never gets there.
fn if_true(statement: Code) -> Option<Rewrite> {
    let is_last = statement.node.next_named_sibling().is_none();
    if statement.is_jump() || is_last && holds(statement, &[RETURN_STATEMENT, THROW_STATEMENT, YIELD_STATEMENT]) {
        return None;
    }
    wrap(&IF_TRUE, statement, "if (true) {", "}")
}

fn do_once(statement: Code) -> Option<Rewrite> {
    if !is_free_statement(statement) || holds(statement, &[BREAK_STATEMENT, CONTINUE_STATEMENT]) {
        return None;
    }
    wrap(&DO_ONCE, statement, "do {", "} while (false);")
}

fn wrap(rule: &Rule, statement: Code, opening: &str, closing: &str) -> Option<Rewrite> {
    if !is_free_statement(statement) || statement.is(LOCAL_VARIABLE_DECLARATION) || binds_pattern(statement) {
        return None;
    }
    let mut draft = Draft::new(rule, statement);
    draft.replace(statement, format!("{opening}\n\t{statement}\n{closing}"));
    draft.finish()
}

fn if_false(statement: Code) -> Option<Rewrite> {
    let mut draft = Draft::new(&IF_FALSE, Some(statement).filter(|&it| is_free_statement(it))?);
    let name = draft.local(&["unused"]);
    draft.replace_range(statement.start()..statement.start(), format!("if (false) {{\n\tint {name} = 0;\n}}\n"));
    draft.finish()
}

fn unused_local(statement: Code) -> Option<Rewrite> {
    let mut draft = Draft::new(&UNUSED_LOCAL, Some(statement).filter(|&it| is_free_statement(it))?);
    let name = draft.local(&["unused"]);
    draft.replace_range(statement.start()..statement.start(), format!("int {name} = 0;\n"));
    draft.finish()
}
