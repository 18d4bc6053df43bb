//! Asks javac about a file.

use std::path::PathBuf;

use itertools::Itertools;
use serde::Serialize;

use super::{Javac, Workspace};
use crate::Result;
use crate::jvm::Request;
use crate::source::{Facts, SourceFile};

/// What javac knows about a main source of `module`, or about another text in its place.
pub fn facts(workspace: &Workspace, module: usize, file: &SourceFile) -> Result<Facts> {
    let javac = workspace.javac(module);
    let outputs = (0..workspace.project.modules.len()).flat_map(|it| workspace.main_outputs(it)).collect();
    let request = Describe { javac: &javac, path: file.path(), text: file.text(), outputs };
    let mut facts = workspace.compiler(module).call(&request)?;
    facts.release = release(&javac.arguments).unwrap_or(facts.jdk);
    Ok(facts)
}

/// The lowest release that the arguments name.
pub(super) fn release(arguments: &[String]) -> Option<u32> {
    let words = arguments.iter().flat_map(|argument| argument.splitn(2, '=')).tuple_windows();
    let levels =
        words.filter(|(option, _)| matches!(*option, "--release" | "-source" | "--source" | "-target" | "--target"));
    levels.filter_map(|(_, level)| level.strip_prefix("1.").unwrap_or(level).parse().ok()).min()
}

#[derive(Serialize)]
struct Describe<'a> {
    javac: &'a Javac,
    path: &'a str,
    text: &'a str,
    outputs: Vec<PathBuf>,
}

impl Request for Describe<'_> {
    const OPERATION: &'static str = "facts.Describe";
    type Reply = Facts;
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::facts::{Constant, SymbolKind};
    use crate::testing::Fixture;

    const SOURCE: &str = r#"package p;
        import java.util.*;
        /** Ünïcode, € and 😀 shift javac's offsets. */
        class A<T extends Number & Comparable<T>> extends AbstractList<T> {
            static final int SIZE = (1 << 4) - 'a' % 2, OTHER = 3;
            public T get(int index) { throw new IllegalStateException("😀" + SIZE + '!'); }
            public int size() { return get(0).intValue() + new A<T>() {}.SIZE; }
            void run(java.io.Reader in, Optional<String>[] all) throws Exception {
                try { in.read(); } catch (java.io.IOException | Error e) { throw e; }
                all[0].orElseThrow(java.io.EOFException::new);
                Comparator<String> order = (a, b) -> a.matches("(") ? 1 : b.split("x+").length;
            }
        }"#;

    #[test]
    fn describes_names_types_constants_and_calls() {
        let level = |module: &mut crate::project::Module| module.main.compiler_arguments = vec!["--release=8".into()];
        let fixture = Fixture::with(&[("src/main/java/p/A.java", SOURCE)], &[], level);
        let file = fixture.target("p.A.size").file;
        let facts = facts(&fixture.workspace, 0, &file).unwrap();
        let node = |text: &str| {
            let start = SOURCE.rfind(text).unwrap();
            file.tree().root_node().named_descendant_for_byte_range(start, start + text.len()).unwrap()
        };

        assert_eq!(facts.release, 8);
        assert_eq!(facts.constant(node("(1 << 4) - 'a' % 2")), Some(&Constant::Integer(15)));
        assert_eq!(facts.constant(node(r#""😀" + SIZE + '!'"#)), Some(&Constant::String("😀15!".into())));
        assert_eq!(facts.constant(node("new A<T>() {}.SIZE")), None);
        assert!(facts.is_valid_pattern("x+") && !facts.is_valid_pattern("("));

        let size = facts.declared("SIZE", SOURCE.find("SIZE").unwrap()).unwrap();
        assert_eq!(facts.symbol_id(node("new A<T>() {}.SIZE")), Some(size));
        assert!(facts[size].is_static() && facts[size].kind == SymbolKind::Field && facts[size].owner == "p.A");

        let bounded = facts.type_of(node("get(0)")).unwrap();
        assert!(bounded.is("java.lang.Number") && bounded.is_a("java.lang.Comparable"));
        assert_eq!(facts.symbol(node(r#"b.split("x+")"#)).unwrap().parameters, ["java.lang.String"]);
        assert_eq!(
            facts.symbol(node(r#"(a, b) -> a.matches("(") ? 1 : b.split("x+").length"#)).unwrap().name,
            "compare"
        );

        let thrown = facts.thrown(node("all[0].orElseThrow(java.io.EOFException::new)")).exactly_one().ok().unwrap();
        assert!(thrown.is("java.io.EOFException") && thrown.is_checked_exception());
        assert!(facts.class_at(SOURCE.len() - 1).unwrap().inherited.contains(&"modCount".to_owned()));
    }

    #[test]
    fn the_release_is_the_lowest_named() {
        let of = |arguments: &str| release(&arguments.split(' ').map(String::from).collect_vec());
        assert_eq!(of("-g -source 1.7 -target 8"), Some(7));
        assert_eq!(of("--release 17"), Some(17));
        assert_eq!(of("-parameters"), None);
    }
}
