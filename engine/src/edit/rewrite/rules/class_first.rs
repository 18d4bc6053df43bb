//! In a chain of `instanceof` tests, those for final classes go ahead of those for interfaces.

use std::iter::successors;
use std::ops::Range;

use itertools::Itertools;

use crate::edit::rewrite::{Code, Draft, Piece, Rewrite, Rule, Variable, is_value_type};
use crate::source::facts::{Type, TypeKind};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "class-first",
    why: "Tests for a final class, which takes one comparison, before the interfaces, each of which takes a search. No \
          instance of that class passes a test that it overtakes, so every value takes the same branch.",
    cues: &["instanceof"],
    find,
};

/// An `if` that only asks for the class of a local.
struct Branch<'a> {
    subject: Variable<'a>,
    types: Vec<&'a Type>,
    /// This is the test and what it guards, without any `else`.
    range: Range<usize>,
}

fn find(code: Code) -> Option<Rewrite> {
    let first = Branch::of(code).filter(Branch::tests_interface)?;
    let of_chain = |it| Branch::of(it).filter(|it| it.subject == first.subject);
    // One rewrite serves a whole chain, from its first interface on.
    if successors(previous(code), |&it| previous(it)).map_while(of_chain).any(|it| it.tests_interface()) {
        return None;
    }
    let chain = successors(Some(code), |&it| next(it)).map_while(of_chain).collect_vec();
    let overtakes = |at: usize| {
        chain[at].types.iter().all(|it| is_dependable(it, code))
            && chain[..at].iter().all(|earlier| chain[at].excludes(earlier))
    };
    let chain = &chain[..=(1..chain.len()).rfind(|&at| overtakes(at))?];

    let (text, mut template) = (code.context.file.text(), String::new());
    for (place, at) in (0..chain.len()).sorted_by_key(|&at| at == 0 || !overtakes(at)).enumerate() {
        let gap = chain[place].range.end..chain.get(place + 1).map_or(chain[place].range.end, |it| it.range.start);
        // A comment or a declaration would stay behind, beside another branch.
        matches!(text[gap.clone()].trim(), "" | "else").then_some(())?;
        template += &format!("{}{}", Piece::Kept(chain[at].range.clone()), Piece::Kept(gap));
    }
    let (mut draft, whole) = (Draft::new(&RULE, code), first.range.start..chain.last()?.range.end);
    // Another rule may move a local's declaration in between the branches.
    let mentioned = code.context.at(&whole)?.locals();
    mentioned.filter(|it| it.declarator().is_some_and(|it| it.start() < whole.start)).for_each(|it| draft.claim(it));
    draft.replace_range(whole, template);
    draft.finish()
}

/// A test loads its class, which may belong to an optional library. Other classes of the JDK have gained supertypes.
fn is_dependable(class: &Type, site: Code) -> bool {
    let package = |name: &str| name.rsplit_once('.').map(|(package, _)| package.to_owned());
    is_value_type(class) || site.class().is_some_and(|it| package(&it.name) == package(&class.erased))
}

/// The `if` that runs exactly when this one's test fails.
fn next(branch: Code<'_>) -> Option<Code<'_>> {
    let is_left = branch.field("consequence")?.always_jumps();
    branch.field("alternative").or_else(|| branch.next_statement().filter(|it| is_left && is_lone_exit(*it)))
}

fn previous(branch: Code<'_>) -> Option<Code<'_>> {
    let parent = branch.parent()?;
    parent.statements().into_iter().find(|&it| it.is(IF_STATEMENT) && next(it) == Some(branch))
}

fn is_lone_exit(statement: Code) -> bool {
    !statement.has("alternative") && statement.field("consequence").is_some_and(Code::always_jumps)
}

impl<'a> Branch<'a> {
    fn of(code: Code<'a>) -> Option<Branch<'a>> {
        let code = code.of(IF_STATEMENT).filter(|it| it.range() == it.node.byte_range())?;
        // Any other statement might take an `else` that is not its own.
        let body = code.field("consequence").filter(|it| it.is(BLOCK) || it.is_jump())?;
        let (mut pending, mut subjects, mut types) = (vec![code.condition()?], Vec::new(), Vec::new());
        while let Some(test) = pending.pop() {
            if let Some((left, "||", right)) = test.sides() {
                pending.extend([left.bare(), right.bare()]);
            } else {
                subjects.push(test.of(INSTANCEOF_EXPRESSION)?.field("left")?.local()?);
                types.push(test.field("right")?.ty().filter(|it| it.kind == TypeKind::Class)?);
            }
        }
        let subject = subjects.into_iter().all_equal_value().ok()?;
        Some(Branch { subject, types, range: code.start()..body.end() })
    }

    fn tests_interface(&self) -> bool {
        self.types.iter().any(|it| it.is_interface)
    }

    fn excludes(&self, other: &Branch) -> bool {
        self.types.iter().all(|own| own.is_final && !other.types.iter().any(|it| own.is_a(&it.erased)))
    }
}

#[cfg(test)]
mod tests {
    use crate::edit::rewrite::examples::{Example::*, check};

    #[test]
    fn examples() {
        check(
            &super::RULE,
            &[
                Proved(
                    "static int f(Object v) {
                         if (v == null) { return 0; }
                         else if (v instanceof Map || v instanceof List) { return 1; }
                         else if (v instanceof Number) { return 2; }
                         else if (v instanceof String || v instanceof Boolean) { return 3; }
                         else if (v instanceof Long) { return 4; }
                         else { return 5; }
                     }",
                    "static int f(Object v) {
                         if (v == null) { return 0; }
                         else if (v instanceof String || v instanceof Boolean) { return 3; }
                         else if (v instanceof Map || v instanceof List) { return 1; }
                         else if (v instanceof Number) { return 2; }
                         else if (v instanceof Long) { return 4; }
                         else { return 5; }
                     }",
                ),
                Proved(
                    "int f(Object v) {
                         if (v instanceof List) return 1; if (v instanceof Set) return 2;
                         if (v instanceof Long) return 3; if (v instanceof String) return 4; return 5;
                     }",
                    "int f(Object v) {
                         if (v instanceof Long) return 3; if (v instanceof String) return 4;
                         if (v instanceof List) return 1; if (v instanceof Set) return 2; return 5;
                     }",
                ),
                Trap(
                    "int f(Object v) {
                         if (v instanceof Comparable) return 1; if (v instanceof Long) return 2; return 0;
                     }",
                ),
                Trap(
                    "int f(Object v) {
                         if (v instanceof List) return 1; if (v instanceof StringBuilder) return 2; return 0;
                     }",
                ),
                Trap(
                    "int f(Object v) { if (v instanceof List) return 1; if (v instanceof Number) return 2; return 0; }",
                ),
                Trap(
                    "int f(Object v, Object w) {
                         if (v instanceof List) return 1; if (w instanceof Long) return 2; return 0;
                     }",
                ),
                Trap(
                    "int f(Object v) { if (v instanceof List) { v = 1L; } if (v instanceof Long) return 2; return 0; }",
                ),
                Trap(
                    "int f(Object v) {
                         if (v instanceof List) return 1; if (v instanceof Long) { v = List.of(); } return 0;
                     }",
                ),
                Trap(
                    "int f(Object v) {
                         { if (v instanceof List) return 1; } if (v instanceof Long) return 2; return 0;
                     }",
                ),
                Trap(
                    "Object v; int f() { if (v instanceof List) return 1; if (v instanceof Long) return 2; return 0; }",
                ),
            ],
        );
    }
}
