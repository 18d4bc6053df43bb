//! Recognises the differences that a transformation rightly causes. In doubt, the analyzer is taken to be right.

use std::collections::HashSet;

use heck::ToKebabCase;
use itertools::Itertools;

use super::differences::{Kind, Transformed, way};
use super::program::Warning;
use crate::edit::rewrite::equivalent::Transformation;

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
    is_on_changed_text
        || [ANY_EDIT, topics(transformation), topics_of_form(form)].iter().any(|it| is_about(&warning.rule, it))
}

pub fn changes_with_any_edit(rule: &str) -> bool {
    is_about(rule, ANY_EDIT)
}

fn is_about(rule: &str, topics: &str) -> bool {
    let rule = format!("-{}-", rule.to_kebab_case());
    topics.split_whitespace().any(|topic| rule.contains(&format!("-{topic}-")))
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
        Transformation::Arithmetic => "magic parentheses inlined",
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
