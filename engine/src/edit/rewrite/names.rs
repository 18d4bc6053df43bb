//! Names for new constants and locals.

use heck::ToUpperCamelCase;

use super::Code;
use crate::source::facts::SymbolKind;
use crate::source::kinds::*;

/// `name`, or `name` with the lowest number from 2 that makes it free.
pub fn numbered(name: &str, separator: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut candidate = name.to_owned();
    for number in 2.. {
        if !is_taken(&candidate) {
            break;
        }
        candidate = format!("{name}{separator}{number}");
    }
    candidate
}

/// Every word of `text` that could be a name.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$').filter(|word| !word.is_empty())
}

/// Whether a new local at `site` would clash with a name, or hide one.
pub fn is_taken_near(site: Code, name: &str) -> bool {
    !namesakes(site, name).is_empty()
        || site.facts().symbols().any(|(_, it)| it.kind == SymbolKind::Field && it.site.is_some() && it.name == name)
}

/// Every use of `name` in the outermost method around `site`, other than as the name of a method that is called.
pub fn namesakes<'a>(site: Code<'a>, name: &str) -> Vec<Code<'a>> {
    let method = site.ancestors().filter(|it| it.is_routine() && !it.is(CLASS_BODY)).last().unwrap_or(site);
    let is_called = |name: Code| name.parent_of(METHOD_INVOCATION).is_some_and(|it| it.field("name") == Some(name));
    // This is asked at every statement of a method, and its text is far quicker to search than its tree.
    if !method.text().contains(name) {
        return Vec::new();
    }
    method.descendants().filter(|&it| it.is(IDENTIFIER) && it.text() == name && !is_called(it)).collect()
}

/// `charsToTrim` as `CHARS_TO_TRIM`.
pub fn constant_case(name: &str) -> String {
    let mut result = String::new();
    let mut previous = ' ';
    for c in name.chars() {
        if c.is_uppercase() && (previous.is_lowercase() || previous.is_numeric()) {
            result.push('_');
        }
        result.extend(c.to_uppercase());
        previous = c;
    }
    result
}

/// `is` and `HEX_DIGIT` as `isHexDigit`.
pub fn method(verb: &str, topic: &str) -> String {
    format!("{verb}{}", topic.to_upper_camel_case())
}

/// Whether a variable's name says something about its value.
pub fn is_telling(name: &str) -> bool {
    const VAGUE: &[&str] = &[
        "arg", "arr", "array", "data", "input", "item", "list", "pat", "pattern", "regex", "regexp", "res", "result",
        "ret", "source", "str", "string", "temp", "text", "tmp", "txt", "val", "value", "values",
    ];
    name.len() > 2 && !VAGUE.contains(&name.to_lowercase().trim_end_matches(|c: char| c.is_ascii_digit()))
}

/// What the method around `site` is about, in constant case: `EMAIL` for `isValidEmail`.
pub fn topic(site: Code) -> String {
    const VERBS: &[&str] = &["CHECK", "GET", "HAS", "IS", "MATCHES", "PARSE", "REMOVE", "STRIP", "VALID", "VALIDATE"];
    let named = site.ancestors().filter(|it| it.kind().ends_with("_declaration")).filter_map(|it| it.field("name"));
    let mut topics = named.map(|name| {
        let name = constant_case(name.text());
        name.split('_').skip_while(|word| VERBS.contains(word)).collect::<Vec<_>>().join("_")
    });
    topics.find(|topic| topic.starts_with(char::is_alphabetic)).unwrap_or_else(|| "VALUE".to_owned())
}

/// The name of the method or constructor around `site`.
pub fn method_name(site: Code<'_>) -> &str {
    let methods = site.ancestors().filter(|it| it.is_routine()).filter_map(|it| it.field("name"));
    methods.last().map_or("", Code::text)
}
