//! What the rules that keep a value in a local, or move one, have in common.

use crate::edit::rewrite::{Code, Draft, Variable, is_among, is_immutable, names};
use crate::source::facts::Trait;
use crate::source::kinds::*;

/// The local that `value` initialises, if it is never assigned again and has its statement to itself.
pub fn initialised_by(value: Code<'_>) -> Option<(Variable<'_>, Code<'_>)> {
    let local = value.parent_of(VARIABLE_DECLARATOR)?.declared_local()?;
    Some((local, local.own_statement().filter(|_| local.writes().is_empty())?))
}

/// Where `value` is used: the mentions of the local that it initialises, or else its own place.
pub fn mentions(value: Code<'_>) -> Vec<Code<'_>> {
    initialised_by(value).map_or(vec![value], |(local, _)| local.uses())
}

/// As [`initialised_by`], if the declaration can move outwards.
pub fn movable_declaration(value: Code<'_>) -> Option<(Variable<'_>, Code<'_>)> {
    initialised_by(value).filter(|&(local, statement)| has_unique_name(local, statement) && !has_comment(statement))
}

/// Whether a local's declaration can move outwards without its name clashing with another or hiding one.
pub fn has_unique_name(local: Variable, declaration: Code) -> bool {
    names::namesakes(declaration, local.name()).iter().all(|it| it.local() == Some(local))
}

/// Whether a comment speaks of this statement, and would be stranded if the statement moved.
pub fn has_comment(statement: Code) -> bool {
    let node = statement.node;
    node.prev_sibling().is_some_and(|it| it.is_extra())
        || node.next_sibling().is_some_and(|it| it.is_extra() && it.start_position().row == node.end_position().row)
}

/// Whether one result can serve several evaluations of `value`: it cannot change, or is only read where it stands.
pub fn is_shareable(value: Code) -> bool {
    let is_read = |code: Code| match code.receiver_of() {
        Some(call) => call.is_from("java.util.") && (call.name() == "contains" || call.has(Trait::AsksSize)),
        None => code.is_read_in_place(),
    };
    let Some(ty) = value.ty() else { return false };
    let element = ty.element.map(|it| &value.facts()[it]).or_else(|| value.type_argument(0));

    is_immutable(ty) || element.is_some_and(is_immutable) && mentions(value).into_iter().all(is_read)
}

pub fn is_tested_for_null(value: Code) -> bool {
    let sides = value.wrapped().parent().and_then(Code::sides);
    sides.is_some_and(|(left, _, right)| left.is(NULL_LITERAL) || right.is(NULL_LITERAL))
}

/// A new local for the result of a call: `lowerName` for `name.toLowerCase()`, `total` for `computeTotal()`.
pub fn name_for(draft: &mut Draft, value: Code) -> String {
    let Some(call) = value.call() else { return draft.local(&["value"]) };
    let subject = [value.chain_start()].into_iter().chain(call.arguments.iter().copied()).find_map(Code::variable);
    let subject = subject.map(Variable::name).filter(|it| it.len() > 1 && it.starts_with(char::is_lowercase));
    let adjective = |word: &str| [subject.map_or(word.to_owned(), |it| joined(word, it)), word.to_owned()];
    let noun = |word: &str| [word.to_owned(), subject.map_or(word.to_owned(), |it| joined(it, word))];
    let [first, second] = match call.name() {
        "toLowerCase" => adjective("lower"),
        "toUpperCase" => adjective("upper"),
        "trim" | "strip" => adjective("trimmed"),
        "replace" | "replaceAll" | "replaceFirst" => adjective("replaced"),
        "join" => adjective("joined"),
        "format" => adjective("formatted"),
        "normalize" => adjective("normalized"),
        "split" => noun("parts"),
        "substring" => noun("part"),
        "compile" => noun(PATTERN),
        "contains" => noun("found"),
        "indexOf" | "lastIndexOf" => noun("index"),
        "toString" => noun("text"),
        "toCharArray" => noun("chars"),
        "<init>" if call.method.owner.ends_with("Format") => noun("format"),
        "<init>" | "get" | "orElse" | "collect" => noun("value"),
        name => noun(&without_verb(name)),
    };
    draft.local(&[&first, &second])
}

/// `name` and `set` as `nameSet`.
pub fn joined(first: &str, second: &str) -> String {
    let (initial, rest) = second.split_at(second.chars().next().map_or(0, char::len_utf8));
    format!("{first}{}{rest}", initial.to_uppercase())
}

/// `getKnownNames` as `knownNames`.
pub fn without_verb(method: &str) -> String {
    const RESERVED: &str = "boolean byte case char class default double final float int interface long native new null \
                            package private public return short static switch";
    let words = names::constant_case(method).to_lowercase();
    let words = words.split('_').skip_while(|it| is_among(it, "as calculate compute find get has is parse to"));
    let name = words.map(str::to_owned).reduce(|name, word| joined(&name, &word));
    name.filter(|it| it.starts_with(char::is_alphabetic) && !is_among(it, RESERVED)).unwrap_or("value".to_owned())
}

/// `new HashSet<>`, with `arguments` spelt out where the language has no diamond.
pub fn creation(draft: &mut Draft, site: Code, class: &str, arguments: &str) -> String {
    format!("new {}<{}>", draft.import(class), if site.facts().release < 7 { arguments } else { "" })
}

/// Changes the class in `List<T>` or `new ArrayList<>()`, and keeps the type arguments.
pub fn rename_class(draft: &mut Draft, typed: Code, class: &str) -> Option<()> {
    let ty = typed.field("type")?;
    if ty.text() != "var" {
        let name = draft.import(class);
        draft.replace(*ty.of(GENERIC_TYPE)?.children().first()?, name);
    }
    Some(())
}
