//! Names for variables, and the spelling that they share with the names of tests.

use std::collections::BTreeSet;

use heck::ToLowerCamelCase;

const KEYWORDS: &str = "abstract assert boolean break byte case catch char class const continue default do double else \
                        enum extends false final finally float for goto if implements import instanceof int interface \
                        long native new null package private protected public return short static strictfp super \
                        switch synchronized this throw throws transient true try void volatile while \
                        java javax org com thrown expected";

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

pub fn simple(class: &str) -> &str {
    class.rsplit(['.', '$']).next().unwrap_or(class)
}
