//! How users name methods.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;

use super::Method;
use super::syntax::is_name;
use crate::{Error, Result};

const MAX_PATTERN_BYTES: usize = 4096;

/// The characters that open brackets, and those that close them.
type Brackets = (&'static str, &'static str);

const JAVA_BRACKETS: Brackets = ("(<", ")>");

/// `pkg` (with its subpackages), `pkg.Class` (with its member types), `pkg.Class.name` or `pkg.Class.name(int,String)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MethodPattern {
    text: String,
    /// The class, and perhaps the method, joined by dots alone.
    name: String,
    parameters: Option<Vec<String>>,
}

impl MethodPattern {
    /// Reads patterns separated by commas, semicolons or line ends.
    pub fn parse_list(text: &str) -> Result<Vec<MethodPattern>> {
        split_outside_brackets(text).map(str::parse).collect()
    }

    pub fn matches(&self, method: &Method) -> bool {
        let class = dotted(&method.class);
        if self.parameters.is_none() && is_within(&class, &self.name) {
            return true;
        }
        let Some(name) = self.name.strip_prefix(&class).and_then(|rest| rest.strip_prefix('.')) else { return false };
        let takes = |wanted: &Vec<String>| {
            wanted.len() == method.parameters.len()
                && wanted.iter().zip(&method.parameters).all(|(wanted, found)| same_type(wanted, &erased(found)))
        };
        let names_constructor = method.name == "<init>" && class.rsplit('.').next() == Some(name);
        (name == dotted(&method.name) || names_constructor) && self.parameters.as_ref().is_none_or(takes)
    }

    /// The name of a class or method among `methods` that is most like this pattern.
    pub fn nearest<'m>(&self, methods: impl IntoIterator<Item = &'m Method>) -> Option<String> {
        let wanted = self.text.to_lowercase();
        let spellings = |method: &Method| match self.parameters {
            Some(_) => vec![method.to_string()],
            None => vec![method.class.clone(), format!("{}.{}", method.class, method.name)],
        };
        methods.into_iter().flat_map(spellings).unique().min_by_key(|spelling| {
            let spelling = spelling.to_lowercase();
            let lacks_only_package = spelling.ends_with(&format!(".{wanted}"));
            (!lacks_only_package, strsim::levenshtein(&wanted, &spelling))
        })
    }

    /// The error for a pattern that matches none of `methods`.
    pub fn not_found<'m>(&self, methods: impl IntoIterator<Item = &'m Method>) -> Error {
        let remedy = match self.nearest(methods) {
            Some(nearest) => format!("The nearest is `{nearest}`."),
            None => "Name a method with a body in the main sources.".to_owned(),
        };
        Error::Input(format!("no method matches `{self}`. {remedy}"))
    }
}

impl FromStr for MethodPattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<MethodPattern> {
        let text = text.trim();
        let malformed = || {
            Error::Input(format!(
                "`{text:.200}` does not name a method. Write pkg.Class, pkg.Class.name or pkg.Class.name(int,String)."
            ))
        };
        let (name, parameters) = match text.split_once('(') {
            Some((name, rest)) => (name, Some(rest.strip_suffix(')').ok_or_else(malformed)?)),
            None => (text, None),
        };
        let name = name.trim().replace("::", ".").replace('#', ".");
        let is_word = |word: &str| word == "<init>" || is_name(word);
        if text.len() > MAX_PATTERN_BYTES || !name.split('.').all(is_word) {
            return Err(malformed());
        }
        let parameters = parameters.map(|list| split_outside_brackets(list).map(erased).collect());
        Ok(MethodPattern { text: text.to_owned(), name: dotted(&name), parameters })
    }
}

impl fmt::Display for MethodPattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

fn dotted(name: &str) -> String {
    name.replace('$', ".")
}

fn is_within(name: &str, outer: &str) -> bool {
    name.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Either side may leave out the package or the outer class.
fn same_type(one: &str, other: &str) -> bool {
    one.rsplit('.').zip(other.rsplit('.')).all(|(one, other)| one == other)
}

fn erased(parameter: &str) -> String {
    let outside_arguments =
        nesting(parameter, JAVA_BRACKETS).filter(|&(_, c, depth)| depth == 0 && c != '>' && !c.is_whitespace());
    dotted(&outside_arguments.map(|(_, c, _)| c).collect::<String>().replace("...", "[]"))
}

/// The parts of a list of methods or types, whose own commas stand in round or angle brackets.
pub fn split_outside_brackets(text: &str) -> impl Iterator<Item = &str> {
    split_outside(text, JAVA_BRACKETS)
}

/// The parts of a list, which commas, semicolons and line ends separate unless they stand in brackets.
pub fn split_outside(text: &str, brackets: Brackets) -> impl Iterator<Item = &str> {
    let separators =
        nesting(text, brackets).filter(|&(_, c, depth)| depth == 0 && ",;\n".contains(c)).map(|(at, ..)| at);
    let mut start = 0;
    separators
        .chain([text.len()])
        .map(move |end| text[std::mem::replace(&mut start, end + 1)..end].trim())
        .filter(|part| !part.is_empty())
}

/// Each character with its offset, and the number of brackets that are open after it.
fn nesting(text: &str, (opening, closing): Brackets) -> impl Iterator<Item = (usize, char, usize)> {
    text.char_indices().scan(0_usize, move |depth, (at, c)| {
        *depth = (*depth + usize::from(opening.contains(c))).saturating_sub(closing.contains(c).into());
        Some((at, c, *depth))
    })
}
