//! Finds the statements that a deletion leaves with no purpose. It goes by names alone, and the judge decides.

use itertools::Itertools;
use tree_sitter::Node;

use super::statement::{Slot, Statement};
use super::{Edit, Patch, Position};
use crate::source::kinds::*;
use crate::source::syntax::{Syntax, children, descendants};
use crate::source::{Method, SourceFile};

/// Their static methods work on their first argument.
const UTILITIES: [&str; 2] = ["Arrays", "Collections"];

impl Patch {
    /// Also deletes the locals that only deleted statements read, what fills those locals, and loops and branches that
    /// are left empty.
    pub(crate) fn without_dead_code(&self, file: &SourceFile, method: &Method) -> Patch {
        let (deletions, others): (Vec<_>, Vec<_>) = self.edits.iter().cloned().partition_map(|edit| match edit {
            Edit::DeleteStatement(at) => itertools::Either::Left(at),
            other => itertools::Either::Right(other),
        });
        let mut deleted = deletions.iter().filter_map(|at| at.statement(file)).map(|it| it.node).collect_vec();
        let statements = Statement::all_in(file.body_of(method));
        loop {
            let found = statements.iter().flat_map(|statement| dead_with(file, *statement, &deleted));
            let found = found.filter(|&node| !is_within(node, &deleted)).unique().collect_vec();
            if found.is_empty() {
                break;
            }
            deleted.extend(found);
        }
        let outermost = deleted.iter().filter(|node| !node.ancestors().any(|outer| deleted.contains(&outer)));
        let deletions = outermost.map(|&node| Position::of(file, node)).sorted().map(Edit::DeleteStatement);
        Patch { edits: others.into_iter().chain(deletions).collect() }
    }
}

/// The statements that go if this one has lost its purpose.
fn dead_with<'t>(
    file: &SourceFile,
    Statement { node, parent, slot }: Statement<'t>,
    gone: &[Node<'t>],
) -> Vec<Node<'t>> {
    if node.is(LOCAL_VARIABLE_DECLARATION) {
        let Ok(declarator) = node.children_of(VARIABLE_DECLARATOR).exactly_one() else { return Vec::new() };
        let name = declarator.field("name").map_or("", |name| file.text_of(name));
        let later = descendants(parent).filter(|it| it.start_byte() >= node.end_byte());
        let uses = later.filter(|it| it.is(IDENTIFIER) && file.text_of(*it) == name);
        let (lost, left): (Vec<_>, Vec<_>) = uses.partition(|&it| is_within(it, gone));
        let writers: Option<Vec<_>> = left.into_iter().map(|it| writer(file, it, name)).collect();
        let writers = writers.filter(|_| !lost.is_empty() || gone.contains(&node));
        return writers.map_or(Vec::new(), |writers| [writers, vec![node]].concat());
    }
    let body = if node.is(IF_STATEMENT) && node.field("alternative").is_none() {
        node.field("consequence")
    } else {
        node.field("body").filter(|_| node.is_any(&[FOR_STATEMENT, ENHANCED_FOR_STATEMENT]))
    };
    let inner = body.map_or(Vec::new(), |body| if body.is(BLOCK) { children(body) } else { vec![body] });
    let is_emptied = !inner.is_empty() && inner.iter().all(|&it| is_within(it, gone));
    Vec::from_iter((is_emptied && slot != Slot::Block).then_some(node))
}

/// The statement round a use of a variable, if all that it does is to set or change that variable.
fn writer<'t>(file: &SourceFile, usage: Node<'t>, name: &str) -> Option<Node<'t>> {
    let statement = usage.ancestors().find(|it| is_plain_statement(it.kind()) || it.is_any(BLOCKS))?;
    let mut names = descendants(statement).filter(|it| it.is(IDENTIFIER)).map(|it| file.text_of(it));
    let subject = names.next().and_then(|first| if UTILITIES.contains(&first) { names.nth(1) } else { Some(first) });
    (statement.is(EXPRESSION_STATEMENT) && subject == Some(name)).then_some(statement)
}

fn is_within(node: Node, statements: &[Node]) -> bool {
    statements.iter().any(|it| it.start_byte() <= node.start_byte() && node.end_byte() <= it.end_byte())
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    /// Deletes the statement that starts with `start`, and gives what is left of the body.
    fn after_deleting(start: &str, body: &str) -> String {
        let text = format!("class A {{ int f(int[] all) {{ {body} }} }}");
        let file = Arc::new(SourceFile::decode("A.java".into(), text.as_bytes(), None).unwrap());
        let patch = Patch::from(Edit::DeleteStatement(Position::at(&file, text.find(start).unwrap())));
        let changed = patch.without_dead_code(&file, &file.methods()[0]).apply(&file).variant.changes[0].text();
        changed["class A { int f(int[] all) {".len()..changed.len() - 4].split_whitespace().join(" ")
    }

    #[test]
    fn what_only_fed_a_deleted_statement_goes_with_it() {
        let body = "int[] copy = all.clone(); Arrays.sort(copy); int least = copy[0]; log(least); return 1;";
        assert_eq!(after_deleting("log(", body), "return 1;");
        let body = "int sum = 0; for (int n : all) { if (n > 0) sum += n; } return 1;";
        assert_eq!(after_deleting("int sum", body), "return 1;");
    }

    #[test]
    fn what_is_still_read_stays() {
        let body = "int sum = 0; int idle = 0; for (int n : all) { sum += n; log(sum); } return sum;";
        assert_eq!(after_deleting("log(", body), body.replace(" log(sum);", ""));
    }
}
