//! Whether two versions of a build file make the same program. Only what is known not to matter may differ.

use std::sync::LazyLock;

use itertools::Itertools;
use quick_xml::Reader;
use quick_xml::events::Event;
use regex::Regex;

/// The parts of a POM that only describe the project.
const DESCRIPTIONS: [&str; 14] = [
    "name",
    "description",
    "url",
    "inceptionYear",
    "organization",
    "licenses",
    "developers",
    "contributors",
    "mailingLists",
    "scm",
    "issueManagement",
    "ciManagement",
    "distributionManagement",
    "reporting",
];
/// In Maven, any other library of the tests may displace the version that the main code gets.
const TEST_GROUPS: [&str; 7] =
    ["junit", "org.junit", "org.testng", "org.assertj", "org.hamcrest", "org.mockito", "org.openjdk.jmh"];

static MINOR_GRADLE_LINE: LazyLock<Regex> = LazyLock::new(|| {
    let library = r#"test(Implementation|CompileOnly|RuntimeOnly|AnnotationProcessor)[ (]+["'][\w.:-]+["']\)?"#;
    Regex::new(&format!("^(|//.*|{library})$")).expect("it is valid")
});

pub fn is_alike(path: &str, one: &[u8], other: &[u8]) -> bool {
    let essence = if path.ends_with("pom.xml") {
        of_pom
    } else if path.ends_with(".gradle") || path.ends_with(".gradle.kts") {
        of_gradle
    } else {
        return false;
    };
    essence(one).is_some_and(|one| Some(one) == essence(other))
}

/// The POM without comments, layout, descriptions and the libraries of tests.
fn of_pom(bytes: &[u8]) -> Option<String> {
    let mut reader = Reader::from_str(str::from_utf8(bytes).ok()?);
    reader.config_mut().expand_empty_elements = true;
    // Each open element has its name, and the length of the text before it.
    let (mut kept, mut open) = (String::new(), Vec::new());
    loop {
        let start = reader.buffer_position() as usize;
        let event = reader.read_event().ok()?;
        let text = String::from_utf8_lossy(bytes.get(start..reader.buffer_position() as usize)?);
        match event {
            Event::Eof => return Some(kept),
            Event::Comment(_) => {}
            Event::Text(_) if text.trim().is_empty() => {}
            Event::Start(_) => {
                let name = text.split(['<', '>', '/', ' ', '\t', '\r', '\n']).nth(1)?.to_owned();
                open.push((name, kept.len()));
                kept += &text;
            }
            Event::End(_) => {
                let (name, start) = open.pop()?;
                let is_minor = match open.iter().map(|(name, _)| name.as_str()).collect_vec()[..] {
                    ["project"] if name == "dependencies" => &kept[start..] == "<dependencies>",
                    ["project"] => DESCRIPTIONS.contains(&name.as_str()),
                    ["project", "dependencies"] => is_test_library(&kept[start..]),
                    _ => false,
                };
                if is_minor { kept.truncate(start) } else { kept += "</>" }
            }
            _ => kept += &text,
        }
    }
}

fn is_test_library(dependency: &str) -> bool {
    let group = dependency.split("<groupId>").nth(1).unwrap_or_default();
    dependency.contains("<scope>test<") && TEST_GROUPS.iter().any(|known| group.starts_with(known))
}

/// The script without blank lines, comment lines and the libraries of tests.
fn of_gradle(bytes: &[u8]) -> Option<String> {
    let text = str::from_utf8(bytes).ok()?;
    // In a string of several lines, or at the end of a block comment, such a line is not what it seems.
    let has_long_string = text.contains(r#"""""#) || text.contains("'''");
    let is_minor = |line: &str| !has_long_string && !line.contains("*/") && MINOR_GRADLE_LINE.is_match(line.trim());
    Some(text.lines().filter(|line| !is_minor(line)).join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_cannot_alter_the_program_may_differ() {
        let library = |group, scope| {
            format!(
                "<dependencies><dependency><groupId>{group}</groupId><scope>{scope}</scope></dependency></dependencies>"
            )
        };
        let pom = |part: &str| format!("<project xmlns='x'><version>1</version>{part}</project>");
        for (part, is_same) in [
            ("\n  <!-- more --><developers><developer/></developers>", true),
            (&library("org.openjdk.jmh", "test"), true),
            (&library("org.openjdk.jmh", "compile"), false),
            (&library("com.google.guava", "test"), false),
            ("<properties><name>a</name></properties>", false),
            ("<unclosed>", false),
        ] {
            assert_eq!(is_alike("pom.xml", pom("").as_bytes(), pom(part).as_bytes()), is_same, "{part}");
        }
        for (line, is_same) in [("// more", true), ("testImplementation 'a:b:1'", true), ("api 'a:b:1'", false)] {
            assert_eq!(is_alike("build.gradle", b"a\n", format!("a\n  {line}\n").as_bytes()), is_same, "{line}");
        }
    }
}
