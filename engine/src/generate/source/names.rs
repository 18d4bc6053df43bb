//! Names for tests and their variables.

use std::collections::BTreeSet;

use heck::{ToLowerCamelCase, ToUpperCamelCase};

use crate::generate::api::{Api, Kind};
use crate::generate::oracle::Asserted;
use crate::generate::sequence::Value;

const KEYWORDS: &str = "abstract assert boolean break byte case catch char class const continue default do double else \
                        enum extends false final finally float for goto if implements import instanceof int interface \
                        long native new null package private protected public return short static strictfp super \
                        switch synchronized this throw throws transient true try void volatile while \
                        java javax org com thrown expected";

/// Names a test after its last call, as in `parseEmptyThrowsParseException` or `sizeAfterAddReturns1`.
pub fn of_test(api: &Api, asserted: &Asserted) -> String {
    let (last, seen) = (&asserted.test[asserted.calls - 1], &asserted.seen[asserted.calls - 1]);
    let member = &api.members[last.member];
    let action = match member.kind {
        Kind::Constructor | Kind::Stub => format!("new{}", simple(&member.owner)),
        Kind::Field => member.name.to_lower_camel_case(),
        _ => member.name.clone(),
    };
    let arguments = || last.arguments.iter().skip(usize::from(member.kind == Kind::Instance));
    let earlier = asserted.test[..asserted.calls - 1].iter().rfind(|it| {
        let other = &api.members[it.member];
        member.kind == Kind::Instance && other.kind == Kind::Instance && it.arguments[0] == last.arguments[0]
    });
    let given = arguments().filter_map(oddity).next().map(|it| format!("With{it}"));
    let given =
        given.or(earlier.map(|it| format!("After{}", capitalised(&api.members[it.member].name)))).unwrap_or_default();
    let outcome = match (&seen.thrown, &seen.result) {
        (Some(class), _) => format!("Throws{}", simple(class)),
        (_, Some(value)) if member.result.is_some() && member.kind != Kind::Constructor => result(value),
        _ => String::new(),
    };
    let name = format!("{action}{given}{outcome}");
    // A test must not override or hide a method of Object or of the assertions.
    if name == action {
        format!("{name}{}", if member.result.is_some() { "Succeeds" } else { "Completes" })
    } else {
        name
    }
}

fn oddity(value: &Value) -> Option<&'static str> {
    match value {
        Value::Null => Some("Null"),
        Value::Text { text } if text.is_empty() => Some("Empty"),
        Value::Group { items, .. } if items.is_empty() => Some("Empty"),
        Value::Whole { number: ..0, .. } => Some("Negative"),
        _ => None,
    }
}

fn result(value: &Value) -> String {
    let what = match value {
        Value::Whole { ty, number } if &**ty == "boolean" => capitalised(&(*number != 0).to_string()),
        Value::Whole { ty, number: number @ 0..1000 } if &**ty != "char" => number.to_string(),
        Value::Constant { text, .. } => text.to_upper_camel_case(),
        Value::Variable { .. } => "Same".to_owned(),
        _ if oddity(value).is_some() => oddity(value).unwrap_or_default().to_owned(),
        Value::Text { text } if text.len() < 16 && text.chars().all(|c| c.is_ascii_alphabetic()) => {
            text.to_upper_camel_case()
        }
        Value::Text { .. } => "Text".to_owned(),
        Value::Group { .. } => "Items".to_owned(),
        _ => "Value".to_owned(),
    };
    format!("Returns{what}")
}

/// Gives a variable's name, after its type.
pub fn of_variable(ty: &str, taken: &mut BTreeSet<String>) -> String {
    let name = simple(ty).trim_end_matches("[]").to_lower_camel_case();
    let name = match ty.ends_with("[]") {
        true => format!("{name}s"),
        false if name.is_empty() || KEYWORDS.split(' ').any(|word| word == name) => format!("{name}Value"),
        false => name,
    };
    free(&name, taken)
}

/// `name`, or that with the lowest number that makes it free.
pub fn free(name: &str, taken: &mut BTreeSet<String>) -> String {
    let joint = if name.ends_with(|c: char| c.is_ascii_digit()) { "Case" } else { "" };
    let numbered = (2..).map(|number| format!("{name}{joint}{number}"));
    [name.to_owned()].into_iter().chain(numbered).find(|name| taken.insert(name.clone())).unwrap_or_default()
}

pub fn capitalised(name: &str) -> String {
    name.chars().take(1).flat_map(char::to_uppercase).chain(name.chars().skip(1)).collect()
}

fn simple(class: &str) -> &str {
    class.rsplit(['.', '$']).next().unwrap_or(class)
}
