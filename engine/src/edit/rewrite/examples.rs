//! Tests rules on tables of examples, each the members of one class.

use std::process::Command;
use std::sync::Arc;

use itertools::Itertools;

use super::shapes::{self, Shaped};
use super::{Rewrite, Rule, matches, may_match, splices};
use crate::edit::{FileChange, Site, Variant};
use crate::evaluate::{self, Workspace, write_classes};
use crate::source::kinds::*;
use crate::source::{SourceFile, syntax};
use crate::testing::Fixture;

/// The file that [`assert_same_behaviour`] needs in its fixture.
pub const COMPARE: (&str, &str) = ("src/test/java/Compare.java", include_str!("Compare.java"));
const PATH: &str = "src/main/java/Examples.java";
const IMPORTS: &str = "import java.lang.reflect.*;\nimport java.math.*;\nimport java.util.*;\n\
     import java.util.function.*;\nimport java.util.regex.*;\n";

/// Members before and after are compared token by token, without the comments of added members.
#[derive(Clone, Copy)]
pub enum Example {
    /// Static methods named `f` must also behave the same before and after, on the arguments of `Compare.java`.
    Proved(&'static str, &'static str),
    /// Offered for the behaviour check to decide.
    Unproved(&'static str, &'static str),
    /// Must not match.
    Trap(&'static str),
}

pub fn check(rule: &Rule, examples: &[Example]) {
    check_together(&[rule], examples);
}

pub fn check_together(rules: &[&Rule], examples: &[Example]) {
    check_found(examples, |workspace, file| rewrites_of(workspace, file, rules));
}

/// Also tries the examples in each of the [`shapes`].
pub fn check_found(examples: &[Example], find: impl Fn(&Workspace, &Arc<SourceFile>) -> Vec<Rewrite>) {
    let classes = examples.iter().enumerate().map(|(index, example)| {
        let (Example::Proved(before, _) | Example::Unproved(before, _) | Example::Trap(before)) = example;
        format!("class E{index} {{\n    {before}\n}}\n")
    });
    let source = format!("{IMPORTS}{}", classes.format(""));
    let shaped = Shaped::of(examples);
    let files = [(PATH, &*source), (shapes::PATH, &format!("{IMPORTS}{}", shaped.source())), COMPARE];
    let fixture = Fixture::with(&files, &[], |_| ());
    let file = fixture.workspace.source(0, PATH).unwrap();
    let found = find(&fixture.workspace, &file);
    let change = applied(&file, &found);

    let after = change.text();
    let trees = [file.tree().clone(), syntax::parse(&after)];
    let [before_classes, after_classes] = trees.each_ref().map(|tree| {
        syntax::children(tree.root_node()).into_iter().filter(|it| it.kind() == CLASS_DECLARATION).collect_vec()
    });
    assert_eq!(after_classes.len(), examples.len(), "{after}");
    let (mut failures, mut proved) = (Vec::new(), Vec::new());
    for (index, example) in examples.iter().enumerate() {
        let own = found.iter().filter(|it| before_classes[index].byte_range().contains(&it.at.start)).collect_vec();
        let actual = &after[after_classes[index].byte_range()];
        let (expected, is_right_kind) = match example {
            Example::Proved(_, after) => (after, !own.is_empty() && own.iter().all(|it| it.proved)),
            Example::Unproved(_, after) => (after, own.iter().any(|it| !it.proved)),
            Example::Trap(before) => (before, own.is_empty()),
        };
        if tokens(actual) != tokens(&format!("class E{index} {{ {expected}\n}}")) || !is_right_kind {
            let proofs = own.iter().map(|it| it.proved).collect_vec();
            failures.push(format!("expected: {expected}\nactual, proved {proofs:?}: {actual}"));
        }
        proved.extend(matches!(example, Example::Proved(..)).then(|| format!("E{index}")));
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n\n"));

    let shaped_file = fixture.workspace.source(0, shapes::PATH).unwrap();
    let in_shapes = find(&fixture.workspace, &shaped_file);
    let (reshaped, comparable) = shaped.changed(&shaped_file, in_shapes, &found);
    assert_same_behaviour(&fixture, vec![change, reshaped], &[proved, comparable].concat());
}

/// What `rules` find in every method of a file.
pub fn rewrites_of(workspace: &Workspace, file: &Arc<SourceFile>, rules: &[&Rule]) -> Vec<Rewrite> {
    let facts = Some(Arc::new(evaluate::facts(workspace, 0, file).unwrap()));
    let in_method = |method: &crate::source::Method| {
        let found = matches(&Site { file: file.clone(), method: method.clone(), facts: facts.clone() }, rules);
        assert!(found.is_empty() || may_match(file, method), "the rule is missing from `rules::ALL`");
        found
    };
    file.methods().iter().flat_map(in_method).collect()
}

pub fn applied(file: &Arc<SourceFile>, rewrites: &[Rewrite]) -> FileChange {
    FileChange { file: file.clone(), splices: splices(file, &rewrites.iter().collect_vec()) }
}

/// Compiles the changes, and compares the static methods `f` of `classes` with the originals.
pub fn assert_same_behaviour(fixture: &Fixture, changes: Vec<FileChange>, classes: &[String]) {
    let texts = changes.iter().map(FileChange::text).join("\n");
    let compiled = fixture.workspace.compile(&Variant { changes }).unwrap();
    let compiled = compiled.unwrap_or_else(|problems| panic!("{}\n{texts}", problems.iter().join("\n")));
    let after = fixture.folder.path().join("after");
    write_classes(&compiled, &after).unwrap();
    let output = Command::new(&fixture.workspace.project.modules[0].java)
        .args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp"])
        .args([fixture.workspace.test_classes(0), "Compare".into(), fixture.workspace.main_classes(0), after])
        .args(classes)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}\n{texts}", String::from_utf8_lossy(&output.stderr));
}

fn tokens(text: &str) -> Vec<String> {
    let tree = syntax::parse(text);
    let leaves = syntax::descendants(tree.root_node()).filter(|it| it.child_count() == 0);
    leaves.map(|it| text[it.byte_range()].to_owned()).filter(|token| !token.starts_with("/**")).collect()
}
