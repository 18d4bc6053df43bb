//! Edits that throw what a failing test expects, and catch what it does not.

use itertools::{Itertools, iproduct};

use super::place::Editor;
use crate::edit::rewrite::string_literal;
use crate::source::kinds::*;
use crate::source::syntax::{Syntax, descendants};

const MOST_EXCEPTIONS: usize = 2;
const MOST_MESSAGES: usize = 2;

impl Editor<'_, '_> {
    pub fn change_exceptions(&mut self) {
        let made = self.values.iter().filter(|it| it.ty.is_a("java.lang.Throwable"));
        let types = made.filter(|it| it.is(OBJECT_CREATION_EXPRESSION)).filter_map(|it| it.field("type"));
        for (old, new) in iproduct!(types.collect_vec(), self.expected_exceptions()) {
            self.splice("OtherException", old.byte_range(), new);
        }
    }

    /// Lets a `catch` of the statement take the exception that ended a test.
    pub fn catch_thrown(&mut self) {
        let thrown = self.typed_edits.hints.iter().flat_map(|hint| &hint.thrown).filter(|it| it.ends_with("Exception"));
        let thrown = thrown.unique().take(MOST_EXCEPTIONS).map(|it| self.spell(it)).collect_vec();
        let clauses = self.statement.children_of(CATCH_CLAUSE);
        let caught = clauses.filter_map(|clause| descendants(clause).find(|it| it.is(CATCH_TYPE)));
        for (old, new) in iproduct!(caught.collect_vec(), &thrown) {
            self.splice("CatchThrown", old.end_byte()..old.end_byte(), format!(" | {new}"));
        }
    }

    /// Refuses an input before the statement. The message is one of the test's sentences, or else the condition.
    pub fn add_throws(&mut self) {
        let exceptions = self.expected_exceptions();
        if exceptions.is_empty() {
            return;
        }
        let sentences = self.hinted(|hint| &hint.texts).into_iter().filter(|text| text.contains(' '));
        let sentences = sentences.take(MOST_MESSAGES).map(str::to_owned).collect_vec();
        for test in self.nearby_tests() {
            let messages = std::iter::once(string_literal(&test)).chain(sentences.iter().cloned());
            for (message, exception) in iproduct!(messages, &exceptions) {
                self.insert_guarded("AddThrow", &test, &format!("throw new {exception}({message});"));
            }
        }
    }

    fn expected_exceptions(&self) -> Vec<String> {
        self.hinted(|hint| &hint.exceptions).into_iter().take(MOST_EXCEPTIONS).map(|it| self.spell(it)).collect()
    }
}
