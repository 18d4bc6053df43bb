//! The project's list of regressions that it has decided to live with.

use std::path::Path;

use itertools::Itertools;

use super::findings::{CostFinding, CostVerdict};
use crate::Result;
use crate::profile::split_name;
use crate::rules::method_list;
use crate::source::{Method, MethodPattern, split_outside_brackets};

/// A suggested limit lies this far above the measured ratio, so that it still holds when a test is added.
const MARGIN: f64 = 1.1;

#[derive(Default)]
pub struct Accepted {
    /// The file's name as messages show it.
    pub file: String,
    entries: Vec<Entry>,
}

struct Entry {
    line: usize,
    /// A method, class or package as in `methods`, or the name of a library or resource.
    subject: String,
    /// How many times the reference's cost is accepted.
    limit: f64,
    pattern: Option<MethodPattern>,
}

impl Accepted {
    pub fn read(root: &Path, given: Option<&Path>) -> Result<Accepted> {
        let (file, text) = method_list::read(root, given, ".gin/accepted.txt")?;
        Accepted::parse(file, &text)
    }

    fn parse(file: String, text: &str) -> Result<Accepted> {
        let entries = method_list::entries(&file, text, "a method and a limit such as `1.5x`", Entry::parse)?;
        Ok(Accepted { file, entries })
    }

    /// Accepts the regressions that are within an entry's limit, and returns the lines that no regression matched.
    pub fn apply(&self, findings: &mut [CostFinding]) -> Vec<usize> {
        let mut unused = self.entries.iter().map(|entry| entry.line).collect_vec();
        for finding in findings.iter_mut().filter(|finding| finding.verdict == CostVerdict::Regressed) {
            let names = finding.related.iter().chain([&finding.method]).map(|name| &**name).collect_vec();
            let Some(&Entry { line, limit, .. }) = self.entry(&names) else { continue };
            unused.retain(|&it| it != line);
            if finding.excess().is_some_and(|ratio| ratio > limit) {
                finding.note += &format!(" That is over the {limit}x of {}, line {line}.", self.file);
            } else {
                finding.verdict = CostVerdict::Accepted;
                finding.note += &format!(" Accepted by {}, line {line}.", self.file);
            }
        }
        unused
    }

    /// Finds the most generous entry that matches any of the names.
    fn entry(&self, names: &[&str]) -> Option<&Entry> {
        let matching = self.entries.iter().filter(|entry| names.iter().any(|name| entry.matches(name)));
        matching.max_by(|one, other| one.limit.total_cmp(&other.limit))
    }

    /// Writes the entry that would accept a ratio.
    pub fn line_for(method: &str, ratio: f64) -> String {
        if ratio.is_finite() {
            format!("{method} {:.1}x", (ratio * MARGIN * 10.0).ceil() / 10.0)
        } else {
            method.into()
        }
    }
}

impl Entry {
    fn parse(line: usize, subject: &str, limit: &str) -> Result<Entry, String> {
        let pattern = subject.parse().ok();
        if pattern.is_none() && (subject.contains(['(', ')']) || !subject.contains(['.', '/'])) {
            return Err(format!("`{subject:.200}` does not name a method."));
        }
        let limit = match limit {
            "" => f64::INFINITY,
            limit => (limit.trim_end_matches(['x', 'X', '×']).trim().replace(',', ".").parse().ok())
                .filter(|&limit| limit >= 1.0)
                .ok_or_else(|| format!("`{limit:.60}` is no limit."))?,
        };
        Ok(Entry { line, subject: subject.to_owned(), limit, pattern })
    }

    fn matches(&self, name: &str) -> bool {
        self.subject == name || self.pattern.as_ref().zip(method(name)).is_some_and(|(it, method)| it.matches(&method))
    }
}

/// Parses a method's full name into the parts that patterns look at.
fn method(name: &str) -> Option<Method> {
    let list = name.split_once('(')?.1.split(')').next()?;
    let parameters = split_outside_brackets(list).map(String::from).collect();
    let (class, name) = split_name(name);
    Some(Method {
        class: class.into(),
        name: name.into(),
        parameters,
        span: 0..0,
        body: 0..0,
        lines: 0..=0,
        parses: true,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const METHOD: &str = "p.A$B.sum(Map<String,int[]>,int)";

    fn limit(text: &str) -> Option<f64> {
        Accepted::parse("list".into(), text).unwrap().entry(&[METHOD, "guava-33.0.jar"]).map(|entry| entry.limit)
    }

    #[test]
    fn entries_are_read_however_they_were_saved() {
        let spellings = ["p.A.B.sum 2.5x", "# why\r\n\r\n p.A.B#sum(Map, int)\t2,5 X # it validates", "\"p.A\";2.5×"];
        for text in spellings.into_iter().chain(["p.A 1.2x\rp 2.5", "guava-33.0.jar 2.5x"]) {
            assert_eq!(limit(text), Some(2.5), "{text}");
        }
        assert_eq!(limit("p.A.B.sum(int) 2x\np.A.B.summary"), None);
        assert_eq!(limit(&Accepted::line_for(METHOD, 2.01)), Some(2.3));
        assert_eq!(limit(&Accepted::line_for(METHOD, f64::INFINITY)), Some(f64::INFINITY));
    }

    #[test]
    fn a_bad_line_is_named() {
        for text in ["\np.A.sum( 2x", "\np.A twice", "\np.A 0.5x", "\np.A 30%", "\np.A NaN"] {
            let message = Accepted::parse("list".into(), text).err().unwrap().to_string();
            assert!(message.starts_with("list, line 2: "), "{message}");
        }
    }
}
