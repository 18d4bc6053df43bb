//! What the rules for regular expressions share.

use std::ops::Range;

use heck::{ToLowerCamelCase, ToUpperCamelCase};
use itertools::Itertools;

use super::regex_name;
use crate::edit::rewrite::{Call, Code, Draft, STRING, names};
use crate::source::facts::SymbolKind;
use crate::source::kinds::*;

pub const PATTERN: &str = "java.util.regex.Pattern";
const SPECIAL: &str = "\\.^$|?*+()[]{}";
/// What marks a name as that of a pattern.
const PREFIXES: [&str; 3] = ["PATTERN_", "REGEX_", "RE_"];
const SUFFIXES: [&str; 6] = ["_PATTERN", "_REGEX", "_REGEXP", "_REG_EX", "_RE", "_PAT"];

/// A call that compiles its argument `regex` and applies it to `subject`.
pub struct RegexCall<'a> {
    pub call: Call<'a>,
    pub subject: Code<'a>,
    pub regex: Code<'a>,
    /// The replacement, or the limit of a split.
    pub extra: Option<Code<'a>>,
}

impl<'a> RegexCall<'a> {
    pub fn of(code: Code<'a>) -> Option<RegexCall<'a>> {
        let call = code.call()?;
        let (subject, regex, extra) = match (call.method.owner.as_str(), call.name(), &call.arguments[..]) {
            (STRING, "matches" | "replaceAll" | "replaceFirst" | "split", [regex, extra @ ..]) => {
                (call.receiver?, *regex, extra.first().copied())
            }
            (PATTERN, "matches", &[regex, subject]) if call.is_plainly_static() => (subject, regex, None),
            _ => return None,
        };
        Some(RegexCall { call, subject, regex, extra })
    }

    /// A template of the same call on a compiled pattern.
    pub fn through(&self, pattern: &str, subject: &str) -> String {
        match (self.call.name(), self.extra) {
            ("split", Some(limit)) => format!("{pattern}.split({subject}, {limit})"),
            ("split", None) => format!("{pattern}.split({subject})"),
            (name, Some(replacement)) => format!("{pattern}.matcher({subject}).{name}({replacement})"),
            (name, None) => format!("{pattern}.matcher({subject}).{name}()"),
        }
    }

    /// A null subject now fails before the replacement is evaluated, and no longer after.
    pub fn keeps_order(&self) -> bool {
        self.call.name() == "split" || self.extra.is_none_or(Code::is_inert) || self.subject.is_non_null()
    }

    /// From the end of the subject to the end of the call.
    pub fn link(&self) -> Range<usize> {
        self.subject.end()..self.call.code.end()
    }
}

/// The text that a regular expression matches, if it matches nothing else.
pub fn literal(regex: &str) -> Option<String> {
    let escaped = |c: char| match c {
        'n' => Some('\n'),
        'r' => Some('\r'),
        't' => Some('\t'),
        _ => Some(c).filter(|c| c.is_ascii_punctuation() || *c == ' '),
    };
    let (mut text, mut chars) = (String::new(), regex.chars());
    while let Some(c) = chars.next() {
        text.push(match c {
            '\\' => escaped(chars.next()?)?,
            '[' => {
                let only = match chars.next()? {
                    '\\' => escaped(chars.next()?)?,
                    '^' | '[' | ']' => return None,
                    c => c,
                };
                Some(only).filter(|_| chars.next() == Some(']'))?
            }
            _ => Some(c).filter(|&c| !SPECIAL.contains(c) || "]}".contains(c))?,
        });
    }
    Some(text).filter(|text| !text.is_empty())
}

/// `String.split` compiles nothing for these.
pub fn splits_without_compiling(regex: &str) -> bool {
    match regex.chars().collect::<Vec<_>>()[..] {
        [c] => !".$|()[{^?*+\\".contains(c) && c.len_utf16() == 1,
        ['\\', c] => !c.is_ascii_alphanumeric() && c.len_utf16() == 1,
        _ => false,
    }
}

/// A `Pattern` constant for a valid constant `regex`. `hint` is the variable that it is assigned or applied to.
pub fn constant(draft: &mut Draft, regex: Code, flags: Option<Code>, hint: Option<Code>) -> Option<String> {
    let text = regex.known_string().filter(|text| regex.facts().is_valid_pattern(text))?;
    let home = draft.home()?;
    let is_equal = |value: Code| {
        value.call_of(PATTERN, "compile").is_some_and(|call| {
            call.arguments[0].known_string() == Some(text)
                && call.arguments.get(1).map(|it| it.known_integer()) == flags.map(Code::known_integer)
        })
    };
    if let Some(existing) = home.existing(regex, is_equal) {
        return Some(draft.add(existing));
    }
    let ty = draft.import(PATTERN);
    let arguments: Option<Vec<_>> = [regex].into_iter().chain(flags).map(|it| home.relocated(it)).collect();
    let value = format!("{ty}.compile({})", arguments?.join(", "));
    let described = regex_name::describe(text);
    let comment = match &described {
        Some(name) => format!("Pattern for {}.", name.to_lowercase().replace('_', " ")),
        None => format!("Pattern for {}, compiled once.", names::method_name(regex)),
    };
    let topic = topic(regex, text, hint);
    let is_described = described.as_ref() == Some(&topic);
    // Where several patterns share a topic, what each of them matches tells them apart.
    let detail = described.or_else(|| regex_name::feature(text)).filter(|it| !topic.contains(it));
    let spare = detail.map_or(topic.clone(), |it| format!("{topic}_{it}"));
    let constant = home.constant(&in_style(regex, &topic, is_described), &comment, &ty, &value);
    Some(draft.add(constant.or_named(&in_style(regex, &spare, false))))
}

/// What a pattern stands for, in constant case. `hint` is the variable that it is assigned or applied to.
pub fn topic(regex: Code, text: &str, hint: Option<Code>) -> String {
    let named = |code: Code| code.variable().map(|it| it.name().to_owned()).filter(|name| names::is_telling(name));
    let from_variable = |code: Code| Some(without_affixes(&names::constant_case(&named(code)?)).to_owned());
    let is_declared = |hint: &Code| hint.has_parent(VARIABLE_DECLARATOR);
    let is_only_subject = |_: &Code| regex.context.file.text().matches(regex.text()).count() == 1;
    let given = hint.filter(is_declared).and_then(from_variable).or_else(|| from_variable(regex));
    let found = given.or_else(|| regex_name::describe(text));
    found.or_else(|| hint.filter(is_only_subject).and_then(from_variable)).unwrap_or_else(|| names::topic(regex))
}

/// A constant's name, formed as those of the file's other patterns are. With none to follow, a name that `is_described`
/// by what it matches needs no suffix.
fn in_style(site: Code, topic: &str, is_described: bool) -> String {
    let facts = site.facts();
    let fields = facts.symbols().map(|(_, it)| it).filter(|it| it.kind == SymbolKind::Field && it.site.is_some());
    let neighbours = fields.filter(|it| it.is_static() && facts[it.ty].is(PATTERN)).map(|it| &it.name).collect_vec();
    let words = neighbours.iter().map(|it| names::constant_case(it)).collect_vec();
    let suffix = SUFFIXES.into_iter().find(|suffix| words.iter().any(|it| it.ends_with(suffix)));
    let prefix = PREFIXES.into_iter().find(|prefix| words.iter().any(|it| it.starts_with(prefix)));
    let name = match (prefix, suffix) {
        (_, Some(suffix)) => format!("{topic}{suffix}"),
        (Some(prefix), None) => format!("{prefix}{topic}"),
        (None, None) if is_described => topic.to_owned(),
        (None, None) => format!("{topic}_PATTERN"),
    };
    match neighbours.first().filter(|_| neighbours.iter().all(|it| it.contains(char::is_lowercase))) {
        Some(first) if first.starts_with(char::is_lowercase) => name.to_lower_camel_case(),
        Some(_) => name.to_upper_camel_case(),
        None => name,
    }
}

fn without_affixes(name: &str) -> &str {
    let name = PREFIXES.iter().fold(name, |name, prefix| name.strip_prefix(prefix).unwrap_or(name));
    let suffixes = SUFFIXES.iter().chain(&["_MATCHER", "_STRING", "_STR"]);
    suffixes.fold(name, |name, suffix| name.strip_suffix(suffix).unwrap_or(name))
}
