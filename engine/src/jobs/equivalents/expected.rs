//! Recognises the differences that a transformation rightly causes. In doubt, the analyzer is taken to be right.

use std::collections::HashSet;
use std::ops::Range;

use heck::ToKebabCase;
use itertools::Itertools;

use super::differences::{Kind, Transformed, way};
use super::program::Warning;
use crate::edit::rewrite::equivalent::Transformation;
use crate::source::kinds::*;
use crate::source::syntax;

/// Any edit changes layout, sizes, counts and what needs a comment. These are words of rules' names, where a hyphen
/// joins words that follow each other.
const ANY_EDIT: &str = "indentation indent whitespace space spaces separator wrap curly pad line tab regexp format \
    length size long complexity ncss npath count too-many excessive max depth deeply nested-if god-class data-class \
    coupling fan-out javadoc comment doc header order distance duplicate-code cpd import imports \
    suppression unnecessary-warning";

pub fn is_expected(edit: &Transformed, kind: Kind, warning: &Warning) -> bool {
    let is_on_changed_text = match kind {
        Kind::Lost => warning.place.as_ref().is_some_and(|place| edit.trace.forward(place.start).is_none()),
        _ => is_on_new_text(edit, warning),
    };
    let (transformation, form) = way(edit.step);
    let marked = edit.step.filter(|_| kind == Kind::Lost && form == "on-declaration");
    is_on_changed_text
        || marked.is_some_and(|step| is_on_marked_declaration(edit.before, &step.at, warning))
        || [ANY_EDIT, topics(transformation), topics_of_form(form)].iter().any(|it| is_about(&warning.rule, it))
}

pub fn changes_with_any_edit(rule: &str) -> bool {
    is_about(rule, ANY_EDIT)
}

fn is_about(rule: &str, topics: &str) -> bool {
    let rule = format!("-{}-", rule.to_kebab_case());
    topics.split_whitespace().any(|topic| rule.contains(&format!("-{topic}-")))
}

/// Whether a warning is about a declaration that got an annotation, or about a member of one. An analyzer cannot know
/// that no framework reads the annotation, so it may rightly stop calling the declaration needless.
fn is_on_marked_declaration(text: &str, at: &Range<usize>, warning: &Warning) -> bool {
    let tree = syntax::parse(text);
    let marked = syntax::descendants(tree.root_node()).filter(|node| node.byte_range() == *at).last();
    let members = marked.and_then(|it| it.child_by_field_name("body")).filter(|body| body.kind() == CLASS_BODY);
    let mut declarations = marked.into_iter().chain(members.into_iter().flat_map(syntax::children));
    declarations.any(|it| {
        let name = it.child_by_field_name("declarator").unwrap_or(it).child_by_field_name("name");
        name.is_some_and(|name| {
            // Class files have no line for a field, so an analyzer of them can only name it.
            let is_named = || words(&warning.message).contains(&&text[name.byte_range()]);
            warning.place.as_ref().is_some_and(|place| (it.start_byte()..name.end_byte()).contains(&place.start))
                || it.kind() == FIELD_DECLARATION && is_named()
        })
    })
}

/// Whether a warning begins or ends in what the edit wrote, or speaks of a name that the edit made.
fn is_on_new_text(edit: &Transformed, warning: &Warning) -> bool {
    let is_written = warning.place.as_ref().is_some_and(|place| match warning.is_rough {
        true => edit.trace.wrote(place),
        false => [place.start, place.end - 1].iter().any(|&at| edit.trace.wrote(&(at..at + 1))),
    });
    let old: HashSet<&str> = words(edit.before).collect();
    // A filter that names the class does not reach into its wrapper.
    let names_wrapper = way(edit.step).0.is_wrapper() && warning.message.contains('$');
    is_written
        || names_wrapper
        || words(edit.after).any(|word| !old.contains(word) && words(&warning.message).contains(&word))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| word.starts_with(char::is_alphabetic))
}

/// What the transformation changes, in the words of the rules that are about just that.
fn topics(transformation: Transformation) -> &'static str {
    match transformation {
        Transformation::ExtractLocal => "magic literal literals demeter parentheses local premature unary inversion",
        Transformation::MoveAssignment => "initializer initialization initialized premature var",
        Transformation::Boolean => "boolean parentheses unary inversion inlined",
        Transformation::Arithmetic => "magic parentheses inlined unary",
        Transformation::Parentheses => "parentheses parens paren",
        Transformation::Loop => "for foreach while do braces",
        Transformation::Wrap => "block blocks braces",
        Transformation::DeadCode => "unconditional inlined",
        Transformation::EncapsulateField => "accessor singular",
        Transformation::NestedClass | Transformation::AnonymousClass | Transformation::Enum => "accessor last",
        Transformation::AddAnnotation => "annotation",
        Transformation::SwapAnnotation => "qualified",
        Transformation::Delombok => "modifier",
    }
}

fn topics_of_form(form: &str) -> &'static str {
    match form {
        "do-once" => "loop loops final",
        "if-true" => "if",
        "negate" => "confusing",
        "mirror" => "yoda",
        _ => "",
    }
}

#[test]
fn an_annotation_excuses_only_warnings_about_its_declaration() {
    let text = "class Shop { int sold; void sell() { int left = 1; } }";
    let range = |part: &str| text.find(part).map(|start| start..start + part.len());
    let is_excused = |marked: &str, place: Option<Range<usize>>, message: &str| {
        let warning = Warning { rule: "any".into(), message: message.into(), place, is_rough: false };
        is_on_marked_declaration(text, &range(marked).unwrap(), &warning)
    };
    assert!(is_excused(text, range("sell"), "") && is_excused("int left = 1;", range("left"), ""));
    assert!(is_excused("int sold;", None, "Unused field (Shop.sold)"));
    assert!(!is_excused(text, range("left"), "") && !is_excused("int sold;", range("sell"), ""));
    assert!(!is_excused("void sell() { int left = 1; }", range("left"), "Dead store in Shop.sell()"));
}
