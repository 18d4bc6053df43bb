//! Tests as a class of the project's own framework.

mod method;
mod names;
mod titles;

use std::collections::BTreeSet;

use itertools::Itertools;

use super::api::Api;
use super::oracle::Asserted;
use super::spelling::Spelling;
use crate::behaviour::TestBody;
use crate::evaluate::{Dialect, Workspace};
use crate::source::kinds::*;
use crate::source::syntax;
use method::Method;

/// Error Prone and Eclipse heed `all`, and javac only the rest.
pub const QUIET: &str =
    r#"@SuppressWarnings({"all", "cast", "deprecation", "rawtypes", "removal", "serial", "static", "unchecked"})"#;
const ASSERTIONS: [&str; 9] = [
    "assertArrayEquals",
    "assertEquals",
    "assertFalse",
    "assertNotNull",
    "assertNull",
    "assertSame",
    "assertThrows",
    "assertTrue",
    "fail",
];

#[derive(Clone, Copy)]
pub struct Style {
    dialect: Dialect,
    /// This is the language level of the tests.
    release: u32,
}

pub struct Suite {
    pub tests: Vec<Written>,
    style: Style,
    imports: Vec<String>,
}

pub struct Written {
    pub name: String,
    /// The text includes its annotation, and is indented for its class.
    pub text: String,
    pub birth: usize,
    pub goals: BTreeSet<usize>,
}

impl Style {
    pub fn of(workspace: &Workspace, module: usize) -> Style {
        Style { dialect: workspace.dialect(module), release: workspace.test_release(module).unwrap_or(8) }
    }

    /// This comes before a test's return type.
    fn test_head(self, marker: &str) -> String {
        match self.dialect {
            Dialect::Junit3 => "    public ".to_owned(),
            Dialect::Jupiter => format!("    @{marker}\n    "),
            _ => format!("    @{marker}\n    public "),
        }
    }

    fn has_assert_throws(self) -> bool {
        self.release >= 8 && matches!(self.dialect, Dialect::Junit413 | Dialect::Jupiter)
    }
}

/// Gives the annotation or superclass of tests, and the class of the assertions.
pub fn test_classes(dialect: Dialect) -> (&'static str, Option<&'static str>) {
    match dialect {
        Dialect::Junit3 => ("junit.framework.TestCase", None),
        Dialect::Junit4 | Dialect::Junit413 => ("org.junit.Test", Some("org.junit.Assert")),
        Dialect::Jupiter => ("org.junit.jupiter.api.Test", Some("org.junit.jupiter.api.Assertions")),
        Dialect::TestNg => ("org.testng.annotations.Test", Some("org.testng.AssertJUnit")),
    }
}

impl Suite {
    pub(super) fn write(api: &Api, subject: &str, style: Style, tests: &[Asserted]) -> Suite {
        let package = subject.rsplit_once('.').map_or("", |(package, _)| package);
        let (marker, _) = test_classes(style.dialect);
        let spelling = &mut Spelling::new(api, package, &[subject, marker]);
        let (marker, mut taken) = (spelling.class(marker), BTreeSet::new());
        let named = titles::of_tests(api, tests).into_iter().zip(tests);
        let by_member = named.sorted_by_key(|(name, _)| (!name.starts_with("new"), name.clone()));
        let written = by_member.map(|(mut name, asserted)| {
            if style.dialect == Dialect::Junit3 {
                name = format!("test{}", names::capitalised(&name));
            }
            let name = names::free(&name, &mut taken);
            let body = Method::new(api, spelling, style, asserted)
                .lines()
                .iter()
                .map(|line| format!("        {line}\n"))
                .join("");
            let members = asserted.test.iter().map(|statement| &api.members[statement.member]);
            let throws = members
                .filter_map(|member| member.checked.as_ref())
                .max()
                .map_or(String::new(), |it| format!(" throws {it}"));
            let head = style.test_head(&marker);
            Written {
                text: format!("{head}void {name}(){throws} {{\n{body}    }}\n"),
                name,
                birth: asserted.birth,
                goals: asserted.goals.clone(),
            }
        });
        let tests = written.collect_vec();
        Suite { tests, style, imports: spelling.imports() }
    }

    /// Makes a suite of the one test that shows a difference.
    pub(super) fn of_body(style: Style, name: &str, TestBody { imports, lines }: &TestBody) -> Suite {
        let (marker, _) = test_classes(style.dialect);
        let head = style.test_head(marker.rsplit('.').next().unwrap_or(marker));
        let body = lines.iter().map(|line| format!("        {line}\n")).join("");
        let helper = if body.contains("filled(") { include_str!("filled.java.in") } else { "" };
        let text = format!("{head}void {name}() throws Throwable {{\n{body}    }}\n{helper}");
        let imports = imports.iter().cloned().chain([marker.to_owned()]).sorted().dedup().collect();
        Suite { tests: vec![Written { name: name.into(), text, birth: 0, goals: BTreeSet::new() }], style, imports }
    }

    /// Writes the suite as a class of this name, which includes its package.
    pub fn source(&self, class: &str) -> String {
        self.source_for(class, "These tests record what the code does today, right or wrong.")
    }

    /// `purpose` is a sentence for the comment of the class.
    pub(super) fn source_for(&self, class: &str, purpose: &str) -> String {
        let (package, name) =
            class.rsplit_once('.').map_or((String::new(), class), |(it, name)| (format!("package {it};\n\n"), name));
        let code = self.tests.iter().map(|test| &test.text).join("\n");
        let (marker, assertions) = test_classes(self.style.dialect);
        let names = unqualified_names(&code);
        let used = ASSERTIONS.iter().filter(|assertion| names.contains(**assertion));
        let statics =
            used.filter_map(|assertion| Some(format!("import static {}.{assertion};\n", assertions?))).join("");
        let is_used =
            |import: &&String| *import == marker || import.rsplit('.').next().is_some_and(|it| names.contains(it));
        let imports = self.imports.iter().filter(is_used).map(|import| format!("import {import};\n")).join("");
        let imports =
            [statics, imports].iter().filter(|group| !group.is_empty()).map(|group| format!("{group}\n")).join("");
        let head = match self.style.dialect {
            Dialect::Junit3 => format!("public class {name} extends {marker}"),
            Dialect::Jupiter => format!("class {name}"),
            _ => format!("public class {name}"),
        };
        format!(
            "{package}{imports}/** Generated by gin. {purpose} */\n\
             {QUIET}\n\
             {} {{\n{code}}}\n",
            head.replace("junit.framework.", "")
        )
    }
}

/// Gives the names in some methods that an import could explain. Some builds fail on one that is unused.
fn unqualified_names(methods: &str) -> BTreeSet<String> {
    let text = format!("class C {{ {methods} }}");
    let tree = syntax::parse(&text);
    let names = syntax::descendants(tree.root_node()).filter(|it| matches!(it.kind(), IDENTIFIER | TYPE_IDENTIFIER));
    names.filter(|it| !text[..it.start_byte()].ends_with('.')).map(|it| text[it.byte_range()].to_owned()).collect()
}

#[test]
fn strings_members_and_qualified_names_need_no_import() {
    let names =
        unqualified_names(r#"@Test void t() { Map.Entry e = r.nextList("Set", new java.util.Date()); r.fail(); }"#);
    assert_eq!(names.iter().join(" "), "C Map Test e java r t");
}
