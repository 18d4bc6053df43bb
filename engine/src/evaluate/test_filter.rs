//! Surefire's patterns for choosing tests.

use fancy_regex::Regex;
use itertools::Itertools;

use crate::{Error, Result};

#[derive(Clone, Debug, Default)]
pub struct TestFilter {
    includes: Vec<Pattern>,
    excludes: Vec<Pattern>,
}

#[derive(Clone, Debug)]
struct Pattern {
    /// Matches the class file's path, such as `pkg/FooTest.class`.
    class: Regex,
    /// A regular expression, for the worker.
    methods: Option<String>,
}

/// The methods of one class that a filter lets through, as regular expressions.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MethodFilter {
    /// A name must match each.
    pub required: Vec<String>,
    pub excluded: Vec<String>,
}

impl TestFilter {
    /// Reads the syntax of `-Dtest`: `FooTest, pkg.*Test#add*+remove, !Slow*, %regex[.*IT.class]`.
    pub fn parse(text: &str) -> Result<TestFilter> {
        TestFilter::of(&[text.to_owned()], &[])
    }

    pub fn of(includes: &[String], excludes: &[String]) -> Result<TestFilter> {
        let mut filter = TestFilter::default();
        for (texts, is_exclusion) in [(includes, false), (excludes, true)] {
            for text in texts.iter().flat_map(|text| text.split(',')).map(str::trim).filter(|text| !text.is_empty()) {
                let list =
                    if is_exclusion || text.starts_with('!') { &mut filter.excludes } else { &mut filter.includes };
                list.push(Pattern::parse(text.trim_start_matches('!').trim())?);
            }
        }
        Ok(filter)
    }

    /// Narrows what other filters let through of a class, given by its binary name. `None` when nothing is left.
    pub fn narrow(&self, class: &str, mut methods: MethodFilter) -> Option<MethodFilter> {
        let path = class.replace('.', "/") + ".class";
        let matching = |patterns: &[Pattern]| {
            let matching = patterns.iter().filter(|pattern| pattern.class.is_match(&path).unwrap_or(false));
            matching.map(|pattern| pattern.methods.clone()).collect::<Option<Vec<_>>>()
        };
        match matching(&self.includes) {
            Some(named) if !named.is_empty() => methods.required.push(named.join("|")),
            Some(_) if !self.includes.is_empty() => return None,
            _ => {}
        }
        methods.excluded.extend(matching(&self.excludes)?);
        Some(methods)
    }
}

impl Pattern {
    fn parse(text: &str) -> Result<Pattern> {
        let regex = text.strip_prefix("%regex[").and_then(|rest| rest.strip_suffix(']'));
        let plain = text.strip_prefix("%ant[").and_then(|rest| rest.strip_suffix(']')).unwrap_or(text);
        let (class, methods) = regex.unwrap_or(plain).split_once('#').unwrap_or((regex.unwrap_or(plain), ""));
        let (class, methods) = match regex {
            Some(_) => (if class.is_empty() { ".*" } else { class }.to_owned(), methods.to_owned()),
            None => {
                let names = methods.split('+').filter_map(|name| name.split(['[', '(']).next());
                (class_regex(class.trim()), names.map(|name| glob_regex(name.trim())).join("|"))
            }
        };
        let compile = |regex: &str| {
            Regex::new(&format!("^(?:{})$", from_java(regex))).map_err(|cause| {
                Error::Input(format!("the test pattern `{text}` is not understood. Simplify it: {cause}"))
            })
        };
        compile(&methods)?;
        Ok(Pattern { class: compile(&class)?, methods: Some(methods).filter(|methods| !methods.is_empty()) })
    }
}

/// Surefire's expressions are Java's, which has its own ways to quote text and to name classes of characters.
fn from_java(regex: &str) -> String {
    let mut parts = regex.split("\\Q");
    let start = parts.next().unwrap_or_default().to_owned();
    let unquoted = parts.map(|part| part.split_once("\\E").unwrap_or((part, "")));
    let regex = unquoted.fold(start, |all, (quoted, rest)| all + &regex::escape(quoted) + rest);
    ["Lower", "Upper", "Alpha", "Digit", "Alnum", "Punct", "XDigit"].iter().fold(regex, |regex, name| {
        let posix = name.to_lowercase();
        (regex.replace(&format!("\\p{{{name}}}"), &format!("[[:{posix}:]]")))
            .replace(&format!("\\P{{{name}}}"), &format!("[[:^{posix}:]]"))
    })
}

fn class_regex(pattern: &str) -> String {
    let bare = [".java", ".class", ".*"].iter().find_map(|suffix| pattern.strip_suffix(suffix)).unwrap_or(pattern);
    let path = if bare.is_empty() { "*".to_owned() } else { bare.replace(['.', '\\'], "/") };
    let path = if path.ends_with('/') { path + "**" } else { path };
    let segments = path.split("**/").map(|part| part.split("**").map(glob_regex).join(".*")).join("(?:.*/)?");
    // `pkg.*` names the classes of a package as well as a class with any extension.
    let members = if pattern.ends_with(".*") { "(?:/[^/]*)?" } else { "" };
    format!("(?:.*/)?{segments}{members}\\.class")
}

fn glob_regex(glob: &str) -> String {
    regex::escape(glob).replace("\\*", "[^/]*").replace("\\?", "[^/]")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn narrowed(filter: &str, class: &str) -> Option<MethodFilter> {
        TestFilter::parse(filter).unwrap().narrow(class, MethodFilter::default())
    }

    #[test]
    fn classes_match_as_in_surefire() {
        let matching = ["FooTest", "a.b.FooTest", "b/FooTest.java", "**/*Test.java", "Fo?Test", "a/**", "!Bar*", ""];
        for filter in matching.into_iter().chain(["%regex[.*Foo.*\\.class]", "Bar, Foo*", "a.b.*", "FooTest.*"]) {
            assert_eq!(narrowed(filter, "a.b.FooTest"), Some(MethodFilter::default()), "{filter}");
        }
        for filter in ["ooTest", "a.FooTest", "!FooTest", "*Test, !**/b/*", "Foo", "%regex[FooTest.class]"] {
            assert_eq!(narrowed(filter, "a.b.FooTest"), None, "{filter}");
        }
    }

    #[test]
    fn methods_are_required_or_excluded() {
        let methods = narrowed("FooTest#add*+remove[1], !#addAll, BarTest#x", "FooTest").unwrap();
        assert_eq!(methods, MethodFilter { required: vec!["add[^/]*|remove".into()], excluded: vec!["addAll".into()] });
        assert_eq!(narrowed("FooTest#add, FooTest", "FooTest"), Some(MethodFilter::default()));
    }

    #[test]
    fn expressions_are_javas() {
        let patterns =
            [r"(?!.*Slow).*Test.class", r".*(?<!Slow)Test.class", r"\Qa/\E\p{Upper}\p{Lower}{2}+Test\Q.class"];
        for filter in patterns.map(|pattern| format!("%regex[{pattern}]")) {
            assert!(narrowed(&filter, "a.FooTest").is_some() && narrowed(&filter, "a.SlowTest").is_none(), "{filter}");
        }
        assert_eq!(narrowed("%regex[#(?!slow).*]", "FooTest").unwrap().required, ["(?!slow).*"]);
    }

    #[test]
    fn a_broken_expression_is_named() {
        assert!(TestFilter::parse("%regex[(]").unwrap_err().to_string().contains("`%regex[(]`"));
    }
}
