//! Reads what a failing test says, in its failure and in its source.

use std::collections::{HashMap, HashSet};

use heck::ToSnakeCase;
use itertools::Itertools;
use tree_sitter::Node;

use crate::edit::Hint;
use crate::evaluate::{Baseline, Target, Test, TestResult, Workspace, top_level};
use crate::repair::Statement;
use crate::source::SourceFile;
use crate::source::kinds::*;
use crate::source::syntax::{Syntax, descendants};

const MOST_TESTS: usize = 50;
const MOST_TEXTS: usize = 6;
/// Suspicion counts so many times in a method that an exception came through, and that again at its very statement.
const ON_THE_STACK: f64 = 2.0;

/// What the failing tests say.
#[derive(Default)]
pub struct Hints {
    pub by_test: HashMap<Test, Hint>,
    /// Those of the tests' names, and of the names in their code.
    words: HashSet<String>,
    /// By `pkg.Class.method`, the lines that exceptions came through.
    frames: HashMap<String, Vec<usize>>,
}

impl Hints {
    pub fn of(workspace: &Workspace, baseline: &Baseline) -> Hints {
        let mut hints = Hints::default();
        baseline.failing().take(MOST_TESTS).for_each(|result| hints.add(result, source_of(workspace, &result.test)));
        hints
    }

    /// By how much a method's suspicion is multiplied. Coverage cannot tell apart the code that the same tests run,
    /// but a test mostly names what it is about.
    pub fn relevance(&self, Target { reference, .. }: &Target) -> f64 {
        self.relevance_of(&reference.class, &reference.name)
    }

    /// The same for a statement of that method.
    pub fn relevance_at(&self, target: &Target, statement: &Statement) -> f64 {
        let mut lines =
            self.frames.get(&format!("{}.{}", target.reference.class, target.reference.name)).into_iter().flatten();
        self.relevance(target) * if lines.any(|line| statement.lines.contains(line)) { ON_THE_STACK } else { 1.0 }
    }

    fn relevance_of(&self, class: &str, method: &str) -> f64 {
        let named = |name: &str| {
            let own = words(name);
            own.iter().filter(|&word| self.words.contains(word)).count() as f64 / own.len().max(1) as f64
        };
        let stack = if self.frames.contains_key(&format!("{class}.{method}")) { ON_THE_STACK } else { 1.0 };
        stack * (1.0 + (named(without_package(class)) + named(method)) / 2.0)
    }

    fn add(&mut self, result: &TestResult, source: Option<SourceFile>) {
        let Test { class, method, .. } = &result.test;
        let values = result.expected.clone().zip(result.actual.clone());
        let mut hint = Hint { message: result.cause(), values, thrown: result.exception.clone(), ..Hint::default() };
        for (method, line) in result.frames.iter().filter_map(|frame| frame.rsplit_once(':')) {
            self.frames.entry(method.to_owned()).or_default().extend(line.parse::<usize>());
        }
        self.words.extend([without_package(class), method].into_iter().flat_map(words));
        if let Some(file) = &source {
            let methods = file.methods().iter().filter(|it| it.name == *method);
            let code = methods.filter_map(|it| file.body_of(it).parent()).flat_map(descendants).collect_vec();
            let names = code.iter().filter(|it| it.is_any(&[IDENTIFIER, TYPE_IDENTIFIER]));
            self.words.extend(names.flat_map(|&name| words(file.text_of(name))));
            hint = with_source(hint, file, &code);
        }
        self.by_test.insert(result.test.clone(), hint);
    }
}

fn without_package(class: &str) -> &str {
    class.rsplit('.').next().unwrap_or(class)
}

/// Each is in lower case, and in the singular.
fn words(name: &str) -> Vec<String> {
    let snake = name.to_snake_case();
    snake.split('_').map(|word| word.trim_end_matches('s').to_owned()).filter(|word| word.len() > 2).collect()
}

fn source_of(workspace: &Workspace, test: &Test) -> Option<SourceFile> {
    let ending = format!("/{}.java", top_level(&test.declaring_class()).replace('.', "/"));
    let path = workspace.test_paths(test.module).into_iter().find(|path| path.ends_with(&ending))?;
    let encoding = workspace.project.modules[test.module].test.encoding.as_deref();
    SourceFile::decode(path.clone(), &workspace.read(&path)?, encoding).ok()
}

fn with_source(hint: Hint, file: &SourceFile, code: &[Node]) -> Hint {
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
fn a_test_names_the_exceptions_that_it_expects_its_last_strings_and_its_methods() {
    let source = r#"import q.Refused; import q.BadInputException; class T {
        @Test(expected = BadInputException.class) void one() {
            try { parse("a", 7, Refused.class); } catch (IllegalStateException e) { check("too short", e); }
        }
        void other() { check("else", 9); }
    }"#;
    let file = SourceFile::decode("T.java".into(), source.as_bytes(), None).unwrap();
    let test = Test { class: "p.DatesTest".into(), method: "one".into(), ..Test::default() };
    let mut hints = Hints::default();
    hints.add(
        &TestResult { test: test.clone(), frames: vec!["p.Io.read:7".into()], ..TestResult::default() },
        Some(file),
    );
    let methods = [("p.Io", "write"), ("p.Io", "parseYear"), ("p.Date", "write"), ("p.Io", "read")];
    assert_eq!(methods.map(|(class, method)| hints.relevance_of(class, method)), [1.0, 1.25, 1.5, 2.0]);
    let Hint { exceptions, texts, .. } = hints.by_test[&test].clone();
    assert_eq!(exceptions, ["q.BadInputException", "IllegalStateException"]);
    assert_eq!(texts, [r#""too short""#, r#""a""#]);
}
