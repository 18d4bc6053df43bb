//! What each edit does to the text.

use std::ops::Range;

use tree_sitter::Node;

use super::splicer::Splicer;
use super::statement::{Slot, Statement, unary_parts};
use super::{Edit, Place, Position};
use crate::source::kinds::*;
use crate::source::syntax::{Syntax, is_name_character};

impl<'f> Splicer<'f> {
    /// Applies all of an edit, or none of it.
    pub fn apply(&mut self, edit: &Edit) -> bool {
        let before = self.splices.clone();
        let applied = self.try_apply(edit).is_some();
        if !applied {
            self.splices = before;
        }
        applied
    }

    fn try_apply(&mut self, edit: &Edit) -> Option<()> {
        match *edit {
            // The splices of the rewrites are there from the start.
            Edit::Rewrite(_) => None,
            Edit::ReplaceBody { ref body, ref text } => {
                self.file.methods().iter().find(|method| method.body == *body)?;
                self.replace(body.clone(), text.clone())
            }
            Edit::Replace { start, end, ref text, .. } => {
                let range = start.offset(self.file)?..end.offset(self.file)?;
                self.file.text().get(range.clone())?;
                self.replace(range, text.clone())
            }
            Edit::DeleteLine(line) => self.replace_line(line, String::new()),
            // A line that takes its own place stays as it is.
            Edit::ReplaceLine { from, to } | Edit::MoveLine { from, to } | Edit::SwapLine(from, to) if from == to => {
                None
            }
            Edit::CopyLine { from, to } => self.copy_line(from, to),
            Edit::MoveLine { from, to } => {
                self.copy_line(from, to)?;
                self.replace_line(from, String::new())
            }
            Edit::ReplaceLine { from, to } => self.replace_line(to, self.line_for(from, to)?),
            Edit::SwapLine(one, other) => {
                let (for_one, for_other) = (self.line_for(other, one)?, self.line_for(one, other)?);
                self.replace_line(one, for_one)?;
                self.replace_line(other, for_other)
            }
            Edit::DeleteStatement(at) => self.delete(self.statement(at)?),
            Edit::CopyStatement { from, to } => self.copy(self.statement(from)?, to),
            Edit::MoveStatement { from, to } => {
                let statement = self.statement(from).filter(|_| to != Place::After(from))?;
                self.copy(statement, to)?;
                self.delete(statement)
            }
            Edit::ReplaceStatement { from, to, .. } => {
                self.replace_statement(self.statement(from)?, self.statement(to)?)
            }
            Edit::SwapStatement { one, other, .. } => {
                self.swap(self.statement(one.min(other))?, self.statement(one.max(other))?)
            }
            Edit::ReplaceBinary { at, with } => {
                let operator = self.binary_operator(at).filter(|it| !it.is(with))?;
                self.replace_tokens(operator.byte_range(), with)
            }
            Edit::ReplaceUnary { at, with } => {
                let expression = at.token(self.file)?.parent()?;
                let operand = self.text(unary_parts(expression)?.1.byte_range())?;
                let space = if matches!(with, "+x" | "-x") && operand.starts_with(['+', '-']) { " " } else { "" };
                self.replace_tokens(expression.byte_range(), &with.replace('x', &format!("{space}{operand}")))
            }
            Edit::ReorderLogical(at) => {
                let expression = self.binary_operator(at).filter(|it| it.is_any(&["&&", "||"]))?.parent()?;
                let left = expression.field("left")?.byte_range();
                let right = expression.field("right")?.byte_range();
                let (left_text, right_text) = (self.text(left.clone())?, self.text(right.clone())?);

                self.replace(left.clone(), self.apart_from_keyword(left.start, &right_text))?;
                self.replace(right, left_text)
            }
            Edit::Insert { jump, ref condition, at } => {
                self.insert_statement(at, |_| jump.statement(condition.as_ref()))
            }
        }
    }

    fn replace_line(&mut self, line: usize, text: String) -> Option<()> {
        self.replace(self.file.line(line)?, text)
    }

    /// The text of line `from`, with the indentation and the line end of line `like`.
    fn line_for(&self, from: usize, like: usize) -> Option<String> {
        let start = self.file.line(like)?.start;
        let text = self.text(self.file.line(from)?)?;
        Some([self.file.indentation_at(start), text.trim_ascii(), self.file.line_end_at(start)].concat())
    }

    fn copy_line(&mut self, from: usize, to: usize) -> Option<()> {
        let indentation = |line| self.file.line(line).map(|line| self.file.indentation_at(line.start).len());
        let like = if indentation(to + 1) > Some(indentation(to)?) { to + 1 } else { to };
        let end = self.file.line(to)?.end;
        let missing_line_end = if self.file.text()[..end].ends_with('\n') { "" } else { self.file.line_end_at(end) };
        self.insert(end, missing_line_end.to_owned() + &self.line_for(from, like)?)
    }

    fn statement(&self, at: Position) -> Option<Statement<'f>> {
        at.statement(self.file).filter(|statement| self.is_there(&statement.node.byte_range()))
    }

    fn delete(&mut self, statement: Statement) -> Option<()> {
        let range = statement.node.byte_range();
        match statement.then_branch() {
            Some(then) if !statement.precedes_else() => self.replace(then.end_byte()..range.end, String::new()),
            _ if statement.slot == Slot::List => self.replace(range, String::new()),
            _ => self.replace(range, "{}".to_owned()),
        }
    }

    fn replace_statement(&mut self, from: Statement, to: Statement) -> Option<()> {
        self.replace(to.node.byte_range(), self.statement_for(from, to)?)
    }

    fn swap(&mut self, first: Statement, second: Statement) -> Option<()> {
        if second.node.start_byte() < first.node.end_byte() {
            return self.replace_statement(second, first);
        }
        let for_second = self.statement_for(first, second)?;
        self.replace_statement(second, first)?;
        self.replace(second.node.byte_range(), for_second)
    }

    /// The text of `from`, made to stand in the place of `to`.
    fn statement_for(&self, from: Statement, to: Statement) -> Option<String> {
        if from.node == to.node || to.slot == Slot::Block && !from.node.is_any(BLOCKS) {
            return None;
        }
        let start = to.node.start_byte();
        let text = self.text(from.node.byte_range())?;
        let text = reindent(&text, self.file.indentation_at(from.node.start_byte()), self.file.indentation_at(start));
        Some(if from.may_end_in_if() && to.precedes_else() {
            format!("{{ {text} }}")
        } else {
            self.apart_from_keyword(start, &text)
        })
    }

    /// Puts a space before new text that would run into a keyword, as `b` would in the place of `(a)` in `return(a)`.
    fn apart_from_keyword(&self, offset: usize, text: &str) -> String {
        let space = if self.file.text()[..offset].ends_with(char::is_alphabetic) { " " } else { "" };
        format!("{space}{text}")
    }

    fn copy(&mut self, statement: Statement, to: Place) -> Option<()> {
        let text = self.text(statement.node.byte_range())?;
        let old = self.file.indentation_at(statement.node.start_byte());
        self.insert_statement(to, |new| reindent(&text, old, new))
    }

    /// Inserts the statement that `text` writes for the indentation of the place.
    pub fn insert_statement(&mut self, place: Place, text: impl FnOnce(&str) -> String) -> Option<()> {
        let file = self.file;
        let anchor = self.statement(place.anchor())?;
        let (offset, model) = match place {
            Place::After(_) if anchor.slot == Slot::List => (anchor.node.end_byte(), anchor.node),
            Place::StartOf(_) if anchor.node.is_any(BLOCKS) => {
                (anchor.node.start_byte() + 1, anchor.node.named_child(0).unwrap_or(anchor.node))
            }
            _ => return None,
        };
        let indentation = file.indentation_at(model.start_byte());
        let rest_of_line = file.text()[offset..].split(['\r', '\n']).next()?;
        if rest_of_line.trim().is_empty() || rest_of_line.trim().starts_with("//") {
            self.insert(
                offset + rest_of_line.len(),
                [file.line_end_at(offset), indentation, &text(indentation)].concat(),
            )
        } else {
            self.insert(offset, format!(" {}", text(indentation)))
        }
    }

    fn binary_operator(&self, at: Position) -> Option<Node<'f>> {
        at.token(self.file).filter(|token| !token.is_named() && token.parent_is(BINARY_EXPRESSION))
    }

    /// Keeps the new text from running into its neighbours, as in `a--b` for `a+-b`, or `returnx++` for `return++x`.
    fn replace_tokens(&mut self, range: Range<usize>, text: &str) -> Option<()> {
        let gap = |left: &str, right: &str| {
            let joins = |class: fn(char) -> bool| left.ends_with(class) && right.starts_with(class);

            if joins(|c| "+-*/".contains(c)) || joins(is_name_character) { " " } else { "" }
        };
        let (before, after) = (&self.file.text()[..range.start], &self.file.text()[range.end..]);
        self.replace(range, [gap(before, text), text, gap(text, after)].concat())
    }
}

/// Moves every line but the first from one indentation to another. A text block's white space is part of its value.
fn reindent(text: &str, old: &str, new: &str) -> String {
    if text.contains(r#"""""#) {
        return text.to_owned();
    }
    let mut lines = text.split_inclusive('\n');
    let first = lines.next().unwrap_or_default().to_owned();
    lines.fold(first, |text, line| match line.strip_prefix(old) {
        Some(rest) if !rest.trim().is_empty() => text + new + rest,
        _ => text + line,
    })
}
