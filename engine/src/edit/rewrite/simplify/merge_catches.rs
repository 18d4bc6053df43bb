//! Neighbouring `catch` clauses with one body become one clause.

use itertools::Itertools;

use super::fragment::have_same_code;
use super::{Code, Draft, Rewrite, Rule};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "merge-catches",
    why: "The clauses follow each other, and their bodies call the same methods.",
    cues: &["catch"],
    find,
};

fn find(first: Code) -> Option<Rewrite> {
    first.of(CATCH_CLAUSE).filter(|_| first.facts().release >= 7)?;
    let clauses = std::iter::successors(Some(first), |it| it.next_sibling());
    let clauses = clauses.take_while(|it| is_like(first, *it).unwrap_or(false)).collect_vec();
    let [_, .., last] = clauses[..] else { return None };
    let types: Vec<_> = clauses.iter().map(|it| caught(*it)).collect::<Option<_>>()?;
    let all: Vec<_> = types.iter().flat_map(|it| it.children()).map(Code::ty).collect::<Option<_>>()?;
    // Alternatives cannot be subclasses of one another.
    if all.iter().array_combinations().any(|[one, other]| one.is_a(&other.erased)) {
        return None;
    }
    let mut draft = Draft::new(&RULE, first);
    draft.replace(types[0], types.iter().join(" | "));
    draft.replace_range(first.end()..last.end(), "");
    draft.finish()
}

fn caught(clause: Code) -> Option<Code> {
    clause.child_of_kind(CATCH_FORMAL_PARAMETER)?.child_of_kind(CATCH_TYPE)
}

fn is_like(first: Code, other: Code) -> Option<bool> {
    let declaration = other.child_of_kind(CATCH_FORMAL_PARAMETER)?;
    let exception = declaration.field("name")?.local()?;
    let counterpart = first.child_of_kind(CATCH_FORMAL_PARAMETER)?.field("name")?.local()?;
    let is_plain_use = |name: Code| {
        let is_passed = name.argument_of().is_some_and(|(call, _)| !call.is_generic());
        let is_operand = name.parent().is_some_and(|it| it.is(THROW_STATEMENT) || it.operator() == Some("+"));
        is_passed
            || is_operand
            || name.receiver_of().is_some_and(|call| call.name() != "getClass" || call.code.receiver_of().is_some())
    };
    Some(
        !declaration.is_annotated(&[])
            && exception.uses().into_iter().all(is_plain_use)
            && have_same_code(first.field("body")?, other.field("body")?, Some((counterpart.id, exception.id))),
    )
}
