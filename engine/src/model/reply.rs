//! Turns a model's reply into an edit.

use itertools::{Itertools, chain};

use crate::edit::Edit;
use crate::source::{Method, SourceFile};

/// Takes the last version of the method in the reply, in or out of a code block and a class.
pub fn edit_from(reply: &str, file: &SourceFile, method: &Method) -> Option<Edit> {
    let fenced =
        reply.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').map_or(block, |(_, code)| code));
    let text = chain([reply], fenced).collect_vec().into_iter().rev().find_map(|code| {
        body_in(code, file, method).or_else(|| body_in(&format!("class A {{\n{code}\n}}"), file, method))
    })?;
    Some(Edit::ReplaceBody { body: method.body.clone(), text })
}

/// Finds a method of the same signature in `code`, and gives its body with the file's indentation and line ends.
fn body_in(code: &str, file: &SourceFile, method: &Method) -> Option<String> {
    let reply = SourceFile::decode(String::new(), code.as_bytes(), None).ok()?;
    let found =
        reply.methods().iter().rfind(|it| it.parses && it.name == method.name && it.parameters == method.parameters)?;
    let (old, new) = (reply.indentation_at(found.body.end - 1), file.indentation_at(method.span.start));
    let (old_step, new_step) = (step(&reply, found), step(file, method));
    let mut lines = reply.text()[found.body.clone()].lines();
    let first = lines.next()?.to_owned();
    Some(lines.fold(first, |text, line| {
        let line = line.strip_prefix(old).unwrap_or(line).trim_end();
        let code = line.trim_start_matches(old_step);
        let depth = (line.len() - code.len()) / old_step.len();
        let indentation = if code.is_empty() { String::new() } else { format!("{new}{}", new_step.repeat(depth)) };
        text + file.line_end_at(method.body.start) + &indentation + code
    }))
}

/// One level of indentation.
fn step<'f>(file: &'f SourceFile, method: &Method) -> &'f str {
    let first = file.body_of(method).named_child(0).map_or("", |statement| file.indentation_at(statement.start_byte()));
    first.strip_prefix(file.indentation_at(method.body.end - 1)).filter(|step| !step.is_empty()).unwrap_or("    ")
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::edit::Patch;

    const SOURCE: &str = "class B {\r\n\tint f(int x) {\r\n\t\treturn x + x;\r\n\t}\r\n}\r\n";
    const METHOD: &str = "int f(int x) {\n  if (x > 0) {\n    x++;\n  }\n\n  return x;\n}";

    fn patched(reply: &str) -> Option<String> {
        let file = Arc::new(SourceFile::decode("B.java".into(), SOURCE.as_bytes(), None).unwrap());
        let patch = Patch::from(edit_from(reply, &file, &file.methods()[0])?);
        assert_eq!(Patch::parse(&patch.text("B.java")).unwrap().0, patch);
        Some(patch.apply(&file).variant.changes[0].text())
    }

    #[test]
    fn the_method_is_found_and_written_in_the_files_style() {
        let expected = SOURCE.replace("return x + x;", "if (x > 0) {\r\n\t\t\tx++;\r\n\t\t}\r\n\r\n\t\treturn x;");
        for reply in [
            METHOD.to_owned(),
            format!("Before:\n```java\nint f(int x) {{ return 0; }}\n```\nAfter:\n```java\n{METHOD}\n```\nDone."),
            format!("```\nimport a.B;\nclass B {{\n{METHOD}\n}}"),
        ] {
            assert_eq!(patched(&reply).as_ref(), Some(&expected), "{reply}");
        }
    }

    #[test]
    fn nonsense_gives_no_edit() {
        for reply in
            ["", "I cannot help.", "```java\nint g(int x) { return 1; }\n```", "```java\nint f(int x) { if (\n```"]
        {
            assert_eq!(patched(reply), None, "{reply}");
        }
    }
}
