//! Reads what a failing test says, in its failure and in its source.

use itertools::Itertools;
use tree_sitter::Node;

use crate::edit::Hint;
use crate::evaluate::{Test, TestResult, Workspace, top_level};
use crate::source::SourceFile;
use crate::source::kinds::*;
use crate::source::syntax::{Syntax, descendants};

const MOST_TEXTS: usize = 6;

pub fn of(workspace: &Workspace, result: &TestResult) -> Hint {
    let values = result.expected.clone().zip(result.actual.clone());
    let hint = Hint { message: result.cause(), values, ..Hint::default() };
    source_of(workspace, &result.test).map_or(hint.clone(), |file| with_source(hint, &file, &result.test.method))
}

fn source_of(workspace: &Workspace, test: &Test) -> Option<SourceFile> {
    let ending = format!("/{}.java", top_level(&test.declaring_class()).replace('.', "/"));
    let path = workspace.test_paths(test.module).into_iter().find(|path| path.ends_with(&ending))?;
    let encoding = workspace.project.modules[test.module].test.encoding.as_deref();
    SourceFile::decode(path.clone(), &workspace.read(&path)?, encoding).ok()
}

fn with_source(hint: Hint, file: &SourceFile, method: &str) -> Hint {
    let methods = file.methods().iter().filter(|it| it.name == method);
    let code = methods.filter_map(|it| file.body_of(it).parent()).flat_map(descendants).collect_vec();
    let is_expected = |it: &&Node| it.parent_is(CLASS_LITERAL) || it.parent_is(CATCH_TYPE);
    let types = code.iter().filter(is_expected).map(|&it| file.text_of(it));
    let imports = file.root().children_of(IMPORT_DECLARATION).filter_map(|it| it.named_child(0));
    let imports = imports.map(|it| file.text_of(it)).collect_vec();
    let qualified =
        |name: &str| imports.iter().find(|it| it.ends_with(&format!(".{name}"))).unwrap_or(&name).to_string();
    let exceptions = types.filter(|name| name.ends_with("Exception") && *name != "Exception").map(qualified);
    // What a test expects mostly comes last.
    let texts = code.iter().rev().filter(|it| it.is(STRING_LITERAL)).map(|&it| file.text_of(it).to_owned());
    let texts = texts.filter(|it| !it.contains('\n')).unique().take(MOST_TEXTS).collect();
    Hint { exceptions: exceptions.unique().collect(), texts, ..hint }
}

#[test]
fn a_test_names_the_exceptions_that_it_expects_and_its_last_strings() {
    let source = r#"import q.Refused; import q.BadInputException; class T {
        @Test(expected = BadInputException.class) void one() {
            try { parse("a", 7, Refused.class); } catch (IllegalStateException e) { check("too short", e); }
        }
        void other() { check("else", 9); }
    }"#;
    let file = SourceFile::decode("T.java".into(), source.as_bytes(), None).unwrap();
    let Hint { exceptions, texts, .. } = with_source(Hint::default(), &file, "one");
    assert_eq!(exceptions, ["q.BadInputException", "IllegalStateException"]);
    assert_eq!(texts, [r#""too short""#, r#""a""#]);
}
