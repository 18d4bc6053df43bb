//! A loop over an index or an iterator becomes an enhanced `for`.

use std::ops::Range;

use heck::ToLowerCamelCase;

use super::{Code, Draft, Piece, Rewrite, Rule, has_comment};
use crate::edit::rewrite::analysis::{LIST, Loop, is_among, is_value_type};
use crate::edit::rewrite::rules::locals::initialised_by;
use crate::source::kinds::*;
use crate::source::syntax::Syntax;

pub const RULE: Rule = Rule {
    name: "for-each",
    why: "Visits the same elements in the same order. The index or iterator has no other use, and nothing can change \
          an element before it is read.",
    cues: &["for", "while"],
    find: |code| Loop::of(code).and_then(|it| over_index(it).or_else(|| over_iterator(it))),
};

const KEYWORDS: &str = "assert boolean break byte case catch char class const continue default double else enum final \
    float for if import int interface long native new null package private public return short static super switch \
    this throw try void while";

fn over_index(around: Loop) -> Option<Rewrite> {
    let counted = around.counted().filter(|it| it.from.known_integer() == Some(0))?;
    let until = counted.until.bare();
    let source = until.field("object").filter(|it| it.is_plain_variable() && it.is_inert())?;
    let variable = source.variable().filter(|it| !it.is_written_in(around.code))?;
    let is_array = variable.ty().element.is_some() && until.field("field").is_some_and(|it| it.text() == "length");
    let read_at = |index| read_of(index, source).filter(|it| it.written_by().is_none());
    let reads: Vec<_> = counted.index.uses_in(around.body).into_iter().map(read_at).collect::<Option<_>>()?;
    let first = *around.body.statements().first()?;
    let is_fixed = variable.symbol().is_local() || variable.symbol().has("final");
    let is_read_at_once = is_array && is_fixed && matches!(reads[..], [only] if only.runs_first_in(first));
    // An iterator fails, or goes on with a copy, where another thread adds to a list that an index would follow.
    let is_list = until.call_of(LIST, "size").is_some() && source.is_ordinary_collection();
    if reads.is_empty() || !is_read_at_once && !((is_array || is_list) && changes_no_container(around.body)) {
        return None;
    }
    let mut draft = Draft::new(&RULE, around.code);
    let element = name_element(&mut draft, around, source, &reads)?;
    draft.replace_range(header(around)?, format!("{element} : {source}"));
    draft.finish()
}

fn read_of<'a>(index: Code<'a>, source: Code<'a>) -> Option<Code<'a>> {
    let access = index.parent().filter(|it| it.field("array").is_some_and(|array| array.is_same_as(source)));
    let get = index.argument_of().map(|(call, _)| call).filter(|it| it.is(LIST, "get"));
    access.or(get.filter(|it| it.receiver.is_some_and(|list| list.is_same_as(source))).map(|it| it.code))
}

fn over_iterator(around: Loop) -> Option<Rewrite> {
    let test = around.code.condition()?.call_of("java.util.Iterator", "hasNext")?;
    let iterator = test.receiver?.local()?;
    let start =
        iterator.fixed_value()?.call_of("java.lang.Iterable", "iterator").filter(|it| it.arguments.is_empty())?;
    let source =
        start.target().filter(|it| !it.is(SUPER) && it.ty().is_some_and(|ty| ty.is_a("java.lang.Iterable")))?;
    let [_, name] = iterator.uses()[..] else { return None };
    let next = name.receiver_of().filter(|it| it.name() == "next")?.code;
    let declaration = iterator.declarator()?.parent().filter(|it| it.fields("declarator").len() == 1)?;
    if !next.runs_first_in(*around.body.statements().first()?)
        || !start.code.is_exactly(Some(iterator.ty()))
        || !iterator.ty().is("java.util.Iterator")
        || source.takes_type_from_context()
        || declaration.is_annotated(&[])
    {
        return None;
    }
    let mut draft = Draft::new(&RULE, around.code);
    let element = name_element(&mut draft, around, source, &[next])?;
    if around.code.fields("init") == [declaration] && !around.code.has("update") {
        draft.replace_range(header(around)?, format!("{element} : {source}"));
    } else if around.code.is(WHILE_STATEMENT) && declaration.next_sibling() == Some(around.code) {
        let range = declaration.start()..around.code.field("condition")?.end();
        draft.replace_range(range, format!("for ({element} : {source})"));
    } else {
        return None;
    }
    draft.finish()
}

/// What stands between the parentheses of a `for`.
fn header(around: Loop) -> Option<Range<usize>> {
    let node = around.code.node;
    let closing = node.children(&mut node.walk()).find(|it| it.is(")"))?;
    Some(around.code.field("init")?.start()..around.code.context.file.text()[..closing.start_byte()].trim_end().len())
}

/// The declaration of the loop's variable, which takes the place of `reads`.
fn name_element(draft: &mut Draft, around: Loop, source: Code, reads: &[Code]) -> Option<String> {
    if let [read] = *reads
        && let Some((local, statement)) = initialised_by(read)
        && around.body.statements().first() == Some(&statement)
    {
        let name = local.declarator().filter(|it| !it.has("dimensions"))?.field("name")?;
        draft.remove(Some(statement).filter(|it| !has_comment(*it))?)?;
        return Some(Piece::Kept(statement.start()..name.end()).to_string());
    }
    let ty = reads[0].ty().filter(|_| reads.iter().all(|it| !it.is_statement()))?;
    let fallback = match ty.erased.as_str() {
        "char" => "c",
        "byte" => "b",
        _ if ty.is_primitive() => "value",
        _ => "element",
    };
    let singular = source.variable().and_then(|it| singular(it.name()));
    let name = draft.local(&singular.as_deref().into_iter().chain([fallback]).collect::<Vec<_>>());
    reads.iter().for_each(|read| draft.replace(*read, &name));
    Some(format!("{}{} {name}", draft.final_(), draft.type_name(ty)?))
}

fn singular(plural: &str) -> Option<String> {
    let plural = if plural.contains(char::is_lowercase) { plural.to_owned() } else { plural.to_lower_camel_case() };
    let endings =
        [("ies", "y"), ("sses", "ss"), ("xes", "x"), ("ches", "ch"), ("shes", "sh"), ("ices", "ice"), ("s", "")];
    let (stem, ending) = endings.iter().find_map(|(many, one)| Some((plural.strip_suffix(many)?, one)))?;
    let name = format!("{stem}{ending}");
    let is_plural = !["ss", "us", "is", "indices"].iter().any(|it| plural.ends_with(it));
    (is_plural && name.len() > 1 && !is_among(&name, KEYWORDS)).then_some(name)
}

/// Whether no array or list can change, and no field be given another.
fn changes_no_container(body: Code) -> bool {
    let is_value = |code: &Code| code.ty().is_some_and(is_value_type);
    body.descendants().all(|part| match part.kind() {
        ASSIGNMENT_EXPRESSION | UPDATE_EXPRESSION => {
            let target = part.children()[0].bare();
            target.local().is_some() || target.is_plain_variable() && is_value(&target)
        }
        METHOD_INVOCATION | OBJECT_CREATION_EXPRESSION => part.call().is_some_and(|call| {
            let is_harmless = call.is("java.lang.StringBuilder", "append")
                || call.is(LIST, "get") && call.receiver.is_some_and(Code::is_ordinary_collection)
                || call.method.owner.starts_with("java.lang.") && call.method.owner.ends_with("Exception")
                || call.method.owner == "java.lang.String" && !matches!(call.name(), "getChars" | "getBytes");
            part.is_pure() || is_harmless && call.arguments.iter().all(is_value)
        }),
        BINARY_EXPRESSION => part.concatenated().len() == 1 || part.concatenated().iter().all(is_value),
        LAMBDA_EXPRESSION | SYNCHRONIZED_STATEMENT | TRY_WITH_RESOURCES_STATEMENT | ENHANCED_FOR_STATEMENT => false,
        _ => !part.symbol().is_some_and(|it| it.has("volatile")) && !part.may_initialise_class(),
    })
}
