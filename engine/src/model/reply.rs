//! Turns a model's reply into a new text of the file.

use itertools::Itertools;

use super::members::merged;
use crate::edit::patched;
use crate::source::kinds::PACKAGE_DECLARATION;
use crate::source::syntax::{Syntax, is_readable};
use crate::source::{Method, SourceFile};

/// A class with fewer of the file's methods is an excerpt.
const SHARE_IN_WHOLE_FILE: f64 = 0.8;

/// A reply may hold a diff, the whole file, or members of the method's class. The error is a clause.
pub fn text_from(reply: &str, file: &SourceFile, method: &Method) -> Result<String, String> {
    let blocks = code_blocks(reply);
    match blocks.iter().rfind(|block| block.lines().any(|line| line.starts_with("@@"))) {
        Some(diff) => patched(file.text(), diff),
        None => (blocks.iter().rev().find_map(|block| whole_file(block, file)))
            .or_else(|| merged(&blocks, file, method))
            .ok_or("the reply holds no such method".into()),
    }
}

/// Models drop the licence above the package, and end lines as they like.
fn whole_file(code: &str, file: &SourceFile) -> Option<String> {
    let reply = SourceFile::decode(String::new(), code.as_bytes(), None).ok().filter(|it| is_readable(it.root()))?;
    let [own, new] = [file, &reply].map(|it| it.root().children_of(PACKAGE_DECLARATION).next());
    let is_kept = |old: &&Method| reply.methods().iter().any(|it| it.class == old.class && it.name == old.name);
    let kept = file.methods().iter().filter(is_kept).count();
    let (head, tail) = (&file.text()[..own?.start_byte()], &file.text()[file.text().trim_end().len()..]);
    let rest = reply.text()[new?.start_byte()..].trim_end().lines().join(file.line_end_at(head.len()));
    (kept as f64 >= SHARE_IN_WHOLE_FILE * file.methods().len() as f64).then(|| format!("{head}{rest}{tail}"))
}

/// A reply without fences is one block.
pub fn code_blocks(reply: &str) -> Vec<&str> {
    let fenced = reply.split("```").skip(1).step_by(2).map(|it| it.split_once('\n').map_or(it, |(_, code)| code));
    fenced.pad_using(1, |_| reply).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str =
        "// Licence\r\npackage p;\r\n\r\nclass B {\r\n\tpublic int f(int x) {\r\n\t\treturn x + x;\r\n\t}\r\n}\r\n";
    const METHOD: &str = "int f(int x) {\n  if (x > 0) {\n    x++;\n  }\n\n  return x;\n}";

    fn read(reply: &str) -> Result<String, String> {
        let file = SourceFile::decode("B.java".into(), SOURCE.as_bytes(), None).unwrap();
        text_from(reply, &file, &file.methods()[0])
    }

    #[test]
    fn the_method_is_found_and_written_in_the_files_style() {
        let expected = SOURCE.replace("return x + x;", "if (x > 0) {\r\n\t\t\tx++;\r\n\t\t}\r\n\r\n\t\treturn x;");
        for reply in [
            METHOD.to_owned(),
            format!("Before:\n```java\nint f(int x) {{ return 0; }}\n```\nAfter:\n```java\n{METHOD}\n```\nDone."),
            format!("```\nimport a.Unused;\nclass Solution {{\n{METHOD}\n}}"),
            format!("```java\n{METHOD}\n```\nUse it so:\n```java\nint result = f(3);\n```"),
        ] {
            assert_eq!(read(&reply).as_ref(), Ok(&expected), "{reply}");
        }
    }

    #[test]
    fn new_members_and_imports_are_added() {
        let reply = "```java\nimport java.util.BitSet;\nprivate static final BitSet ODD = new BitSet();\n\
                     int f(int x) {\n    return g(x);\n}\nprivate int g(int x) {\n    return ODD.size();\n}\n```";
        let expected = "// Licence\npackage p;\n\nimport java.util.BitSet;\n\nclass B {\n\
                        \tprivate static final BitSet ODD = new BitSet();\n\tpublic int f(int x) {\n\t\treturn g(x);\n\t}\n\n\
                        \tprivate int g(int x) {\n\t\treturn ODD.size();\n\t}\n}\n";
        assert_eq!(read(reply).unwrap(), expected.replace('\n', "\r\n"));
    }

    #[test]
    fn a_whole_file_or_a_diff_is_taken_as_it_is() {
        let whole = SOURCE.replace("// Licence\r\n", "").replace("x + x", "2 * x").replace('\r', "");
        let diff = "--- B.java\n+++ B.java\n@@ -1 +1 @@\n-\t\treturn x + x;\n+\t\treturn 2 * x;\n";
        for reply in [format!("```java\n{whole}```"), format!("```diff\n{diff}```")] {
            assert_eq!(read(&reply), Ok(SOURCE.replace("x + x", "2 * x")), "{reply}");
        }
        assert!(read(&diff.replace("x + x", "y")).unwrap_err().contains("does not match"));
    }

    #[test]
    fn nonsense_gives_no_text() {
        for reply in
            ["", "I cannot help.", "```java\nint g(int x) { return 1; }\n```", "```java\nint f(int x) { if (\n```"]
        {
            assert!(read(reply).is_err(), "{reply}");
        }
    }
}
