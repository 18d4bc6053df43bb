//! The first message about a method.

use std::ops::Range;

use itertools::Itertools;

use crate::edit::Splice;
use crate::source::kinds::COMMENTS;
use crate::source::ranges::overlap;
use crate::source::syntax::{Syntax, descendants};
use crate::source::{Method, SourceFile};

/// About 10,000 tokens, which leaves room for replies in the context of a local model.
const MOST_FILE_BYTES: usize = 32_000;
const FORM: &str = "You may change and add private methods, fields and imports anywhere in this file, and nothing in \
    other files. Use only what the file's Java version has. Reply with one Java code block that holds, in full, each \
    method and field that you change or add, and any new imports. The whole file, or a unified diff of it, will also do.";

/// `task` is a sentence or more that says what is wanted.
pub fn prompt(task: &str, diagnosis: &str, file: &SourceFile, method: &Method) -> String {
    let (path, outline) = (file.path(), || outline(file, method));
    let context = match file.text() {
        text if text.len() <= MOST_FILE_BYTES => format!("This is {path}:\n\n```java\n{text}\n```\n\n"),
        _ if outline().len() > MOST_FILE_BYTES => String::new(),
        _ => format!("This is {path}, without its comments and most bodies:\n\n```java\n{}\n```\n\n", outline()),
    };
    let source = &file.text()[method.span.clone()];
    format!(
        "{context}This is the method:\n\n```java\n{source}\n```\n\nThis is known of it:\n\n{diagnosis}\n\n{task} {FORM}"
    )
}

/// Keeps the bodies of the method and of those that it names.
fn outline(file: &SourceFile, method: &Method) -> String {
    let own = &file.text()[method.span.clone()];
    let unrelated =
        file.methods().iter().filter(|other| *other != method && !own.contains(&format!("{}(", other.name)));
    let bodies = unrelated.map(|other| Splice { range: other.body.clone(), text: "{ ... }".into() }).collect_vec();
    let is_kept = |range: &Range<usize>| !bodies.iter().any(|body| overlap(&body.range, range));
    let comments = descendants(file.root()).filter(|node| node.is_any(COMMENTS)).map(|node| node.byte_range());
    let comments = comments.filter(|range| is_kept(range) && !overlap(range, &method.span));
    let cuts = comments.map(|range| Splice { range, text: String::new() }).chain(bodies.clone());
    let text = Splice::apply(file.text(), 0..file.text().len(), &cuts.sorted_by_key(|it| it.range.start).collect_vec());
    text.lines().filter(|line| !line.trim().is_empty()).join("\n")
}

#[test]
fn a_long_file_is_shown_in_outline() {
    let source = format!(
        "class A {{\n    int size;\n    /* {} */\n    int f() {{ return g(); }}\n    int g() {{ return 1; }}\n    int h() {{ return 2; }}\n}}",
        "x".repeat(MOST_FILE_BYTES)
    );
    let file = SourceFile::decode("A.java".into(), source.as_bytes(), None).unwrap();
    let prompt = prompt("Make it faster.", "It is slow.", &file, &file.methods()[0]);
    assert!(prompt.contains("int size;\n    int f() { return g(); }\n    int g() { return 1; }\n    int h() { ... }"));
}
