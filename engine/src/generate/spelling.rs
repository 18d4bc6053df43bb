//! Types and values as Java source, with the imports that they need.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::api::{Api, STRING, Ty, boxed};
use super::sequence::Value;
use crate::edit::rewrite::{char_literal, string_literal};

pub struct Spelling<'a> {
    api: &'a Api,
    package: &'a str,
    /// This says what each simple name means in the file.
    meanings: BTreeMap<String, String>,
}

impl<'a> Spelling<'a> {
    /// The classes that the file declares or needs come first to their simple names.
    pub fn new(api: &'a Api, package: &'a str, reserved: &[&str]) -> Spelling<'a> {
        let mut spelling = Spelling { api, package, meanings: BTreeMap::new() };
        let own = api.types.values().map(|it| &*it.source).filter(|it| top_level(it).0 == package);
        for source in reserved.iter().copied().chain(own) {
            spelling.class(source);
        }
        spelling
    }

    /// Gives a class as source names it with its package, shortened where that is safe.
    pub fn class(&mut self, source: &str) -> String {
        let (package, rest) = top_level(source);
        let simple = rest.split(['.', '[']).next().unwrap_or(rest);
        let meaning = self.meanings.entry(simple.to_owned()).or_insert_with(|| package.to_owned());
        (if meaning == package { rest } else { source }).to_owned()
    }

    pub fn ty(&mut self, name: &str) -> String {
        match self.api.types.get(name) {
            Some(description) => self.class(&description.source),
            None => self.class(&name.replace('$', ".")),
        }
    }

    /// Lists the classes that were given a simple name, and need an import for it.
    pub fn imports(&self) -> Vec<String> {
        let needed =
            self.meanings.iter().filter(|(_, package)| !["", "java.lang", self.package].contains(&package.as_str()));
        needed.map(|(simple, package)| format!("{package}.{simple}")).sorted().collect()
    }

    /// Writes any value but a map. `variable` names an earlier result, and `wanted` may give a collection its type
    /// arguments.
    pub fn value(&mut self, value: &Value, wanted: &Ty, variable: &impl Fn(usize) -> String) -> String {
        match value {
            Value::Null | Value::Opaque => "null".to_owned(),
            Value::Whole { ty, number } => whole(ty, *number),
            Value::Real { ty, text } => real(ty, text),
            Value::Text { text } => string_literal(text),
            Value::Class { ty } => format!("{}.class", self.ty(ty)),
            Value::Constant { ty, text } => format!("{}.{text}", self.ty(ty)),
            Value::Variable { number } => variable(*number),
            Value::Group { ty, items } if ty.ends_with("[]") => {
                let (item, name) = (Ty::named(ty).item(0), self.ty(ty));
                if let Some(text) = as_text(ty, items) {
                    return format!("{}.toCharArray()", string_literal(&text));
                }
                let items = items.iter().map(|it| self.value(it, &item, variable)).collect_vec();
                let narrowed = items.iter().map(|it| {
                    if item.is_primitive() { it.trim_start_matches(&format!("({}) ", item.name)) } else { it }
                });
                format!("new {name} {{{}}}", { narrowed }.join(", "))
            }
            Value::Group { ty, items } => {
                let (class, item) = (self.ty(ty), wanted.item(0));
                let argument = self.arguments(wanted, items);
                let listed = items.iter().map(|it| self.value(it, &item, variable)).join(", ");
                let arrays = self.class("java.util.Arrays");
                match (&items[..], &argument) {
                    ([], _) => format!("new {class}{}()", argument.unwrap_or_default()),
                    (_, Some(argument)) => format!("new {class}{argument}({arrays}.asList({listed}))"),
                    ([_], None) => format!("new {class}({arrays}.asList(new Object[] {{{listed}}}))"),
                    (_, None) => format!("new {class}({arrays}.<Object>asList({listed}))"),
                }
            }
        }
    }

    /// `<String>`, if the type says so exactly and the items are literals of that type. Otherwise the type is raw.
    pub fn arguments(&mut self, wanted: &Ty, items: &[Value]) -> Option<String> {
        let is_exact =
            |(at, item): (usize, &Value)| type_of(item).is_some_and(|it| boxed(it) == &*wanted.item(at).name);
        let is_plain = |ty: &Ty| !ty.open && ty.arguments.is_empty() && !self.api.types[&ty.name].generic;
        let is_known = !wanted.arguments.is_empty()
            && wanted.arguments.iter().all(is_plain)
            && items.iter().enumerate().all(is_exact);
        is_known.then(|| format!("<{}>", wanted.arguments.iter().map(|it| self.ty(&it.name)).join(", ")))
    }
}

/// Gives the type of a literal or a constant.
pub fn type_of(value: &Value) -> Option<&str> {
    match value {
        Value::Whole { ty, .. } | Value::Real { ty, .. } | Value::Constant { ty, .. } => Some(ty),
        Value::Text { .. } => Some(STRING),
        _ => None,
    }
}

/// Gives the package, and the rest from the top-level class on. Packages begin in lower case.
fn top_level(source: &str) -> (&str, &str) {
    let class =
        source.match_indices('.').map(|(at, _)| at).find(|&at| source[at + 1..].starts_with(char::is_uppercase));
    let dot = class.or(source.rfind('.')).filter(|_| !source.starts_with(char::is_uppercase));
    dot.map_or(("", source), |dot| (&source[..dot], &source[dot + 1..]))
}

fn as_text(ty: &str, items: &[Value]) -> Option<String> {
    let units = items
        .iter()
        .map(|item| if let Value::Whole { number, .. } = item { u16::try_from(*number).ok() } else { None });
    String::from_utf16(&units.collect::<Option<Vec<_>>>().filter(|units| ty == "char[]" && units.len() > 1)?).ok()
}

fn whole(ty: &str, number: i64) -> String {
    match (ty, number) {
        ("boolean", _) => (number != 0).to_string(),
        ("char", _) => String::from_utf16(&[number as u16])
            .ok()
            .and_then(|it| char_literal(&it))
            .unwrap_or(format!("'\\u{number:04x}'")),
        ("int", 0x7fff_ffff) => "Integer.MAX_VALUE".to_owned(),
        ("int", -0x8000_0000) => "Integer.MIN_VALUE".to_owned(),
        ("long", i64::MAX) => "Long.MAX_VALUE".to_owned(),
        ("long", i64::MIN) => "Long.MIN_VALUE".to_owned(),
        ("int", _) => number.to_string(),
        ("long", _) => format!("{number}L"),
        _ => format!("({ty}) {number}"),
    }
}

fn real(ty: &str, text: &str) -> String {
    let class = if ty == "float" { "Float" } else { "Double" };
    match text {
        "NaN" => format!("{class}.NaN"),
        "Infinity" => format!("{class}.POSITIVE_INFINITY"),
        "-Infinity" => format!("{class}.NEGATIVE_INFINITY"),
        _ => format!("{text}{}", if ty == "float" { "f" } else { "" }),
    }
}
