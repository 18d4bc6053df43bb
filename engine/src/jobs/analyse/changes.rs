//! What a patch changes, going by the bytecode: an import or an overload can alter a method whose text is untouched.

use std::collections::HashSet;

use itertools::Itertools;
use tree_sitter::Node;

use crate::Result;
use crate::behaviour::Checker;
use crate::edit::{Edit, FileChange, Patch, Variant};
use crate::evaluate::{Target, Workspace};
use crate::jobs::differences::{Differences, differences};
use crate::jobs::retest::originals;
use crate::jvm::{Classes, MethodRef};
use crate::propose::patch_text::rewrites_in;
use crate::source::kinds::*;
use crate::source::syntax::{self, descendants};

#[derive(Default)]
pub struct Changes {
    /// Each with whether rewrites prove its change.
    pub methods: Vec<(Target, bool)>,
    /// What no comparison of calls can vouch for, each as a clause.
    pub unchecked: Vec<String>,
}

impl Changes {
    pub fn of(workspace: &Workspace, variant: &Variant, classes: &Classes) -> Result<Changes> {
        let Differences { methods, declarations } = differences(workspace, &originals(workspace, variant)?, classes)?;
        let mut changes = Changes { methods: Vec::new(), unchecked: declarations };
        let mut unplaced: HashSet<&MethodRef> = methods.iter().filter(|method| method.name != "<clinit>").collect();
        let mut with_other_constants = None;
        for change in &variant.changes {
            let Some(module) = workspace.module_of(change.file.path()) else { continue };
            let proved = is_proved(workspace, change)?;
            let targets = workspace.targets_in(module, &change.file, |_| true)?.into_iter();
            changes
                .methods
                .extend(targets.filter(|target| unplaced.remove(&target.reference)).map(|target| (target, proved)));
            if !proved && !keeps_initialisers(change.file.text(), &change.text()) {
                changes.unchecked.push(format!("it changes how {} sets up its fields", change.file.path()));
            } else if initialisers(change.file.text()) != initialisers(&change.text()) {
                with_other_constants = Some(module);
            }
        }
        // The check of a method judges the constants that come or go with it. Without one, they are still run.
        if let Some(module) = with_other_constants.filter(|_| changes.methods.is_empty()) {
            changes.unchecked.extend(Checker::new(workspace, 0).forbidden(module, variant, classes, false)?);
        }
        let unplaced = unplaced.into_iter().sorted().map(|method| format!("{}.{}", method.class, method.name));
        changes.unchecked.extend(unplaced.map(|name| format!("it changes {name}, which has no body in the source")));
        Ok(changes)
    }
}

/// Whether the file's new text is exactly what proved rewrites give.
fn is_proved(workspace: &Workspace, change: &FileChange) -> Result<bool> {
    let text = change.text();
    let mut rewrites = rewrites_in(workspace, &change.file)?;
    rewrites.retain(|rewrite| {
        rewrite.proved
            && change
                .splices
                .iter()
                .any(|splice| splice.range.start < rewrite.at.end && rewrite.at.start < splice.range.end)
    });
    // One line may hold a rewrite that was applied and one of another kind that was not.
    let kinds = rewrites.iter().map(|rewrite| rewrite.kind).unique().collect_vec();
    Ok((1..=kinds.len()).rev().flat_map(|count| kinds.iter().combinations(count)).take(64).any(|kinds| {
        let chosen = rewrites.iter().filter(|rewrite| kinds.contains(&&rewrite.kind));
        let patch = Patch { edits: chosen.cloned().map(Edit::Rewrite).collect() };
        patch.apply(&change.file).variant.changes.first().is_some_and(|rewritten| rewritten.text() == text)
    }))
}

/// Whether fields and initialiser blocks are as they were, but for private constants that come or go.
fn keeps_initialisers(old: &str, new: &str) -> bool {
    let (old, new) = (initialisers(old), initialisers(new));
    let lasting = |ours: &[Vec<&str>], theirs: &[Vec<&str>]| {
        let comes_or_goes = |tokens: &[&str]| {
            let name = tokens.iter().take_while(|&&token| token != "=" && token != ";").last();
            ["private", "static", "final"].iter().all(|modifier| tokens.iter().take(4).contains(modifier))
                && name.is_some_and(|name| !theirs.iter().flatten().contains(name))
        };
        ours.iter().filter(|tokens| !comes_or_goes(tokens)).map(|tokens| tokens.join(" ")).collect_vec()
    };
    lasting(&old, &new) == lasting(&new, &old)
}

/// The tokens of each field, enum constant and initialiser block outside methods.
fn initialisers(text: &str) -> Vec<Vec<&str>> {
    let tree = syntax::parse(text);
    let mut found = Vec::new();
    let mut skip_until = 0;
    for node in descendants(tree.root_node()) {
        let tokens = |node: Node| {
            descendants(node)
                .filter(|part| part.child_count() == 0 && !part.is_extra())
                .map(|part| &text[part.byte_range()])
                .collect()
        };
        match node.kind() {
            _ if node.start_byte() < skip_until => continue,
            METHOD_DECLARATION | CONSTRUCTOR_DECLARATION | COMPACT_CONSTRUCTOR_DECLARATION => {}
            FIELD_DECLARATION | CONSTANT_DECLARATION | ENUM_CONSTANT | STATIC_INITIALIZER | BLOCK => {
                found.push(tokens(node))
            }
            _ => continue,
        }
        skip_until = node.end_byte();
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::edit::Splice;
    use crate::testing::Fixture;

    const SOURCE: &str = r#"package p;
        public class A {
            public static final int LIMIT = 1;
            private static final int[] TABLE = {1, 2};
            private static int of(long x) { return 1; }
            public int first() { return 0; }
            public Runnable second() { return () -> new Object() { int x = of(TABLE[0]); }.hashCode(); }
            public synchronized int third() { return of(2); }
        }"#;

    #[test]
    fn changes_are_found_where_they_take_effect() {
        let fixture = Fixture::new(&[("src/main/java/p/A.java", SOURCE)]);
        let file = fixture.target("p.A.first").file;
        let cases: [(&str, &str, &[&str], &str); 8] = [
            ("return 0;", "return /* none */ 0;", &[], ""),
            ("return 0;", "Runnable r = () -> new Object() { }.toString(); return 0;", &["first"], ""),
            ("of(TABLE[0])", "of(TABLE[1])", &["second"], ""),
            (
                "public int first",
                "private static int of(int x) { return 2; } public int first",
                &["second", "third"],
                "",
            ),
            ("public int first", "private static final Object NEW = new Object(); public int first", &[], ""),
            ("{1, 2}", "{1, 3}", &[], "sets up its fields"),
            ("synchronized ", "", &[], "declaration of the method p.A.third"),
            ("public int first", "public String toString() { return \"\"; } public int first", &[], "adds the method"),
        ];
        for (old, new, methods, unchecked) in cases {
            let start = SOURCE.find(old).unwrap();
            let variant = Variant::of(&file, vec![Splice { range: start..start + old.len(), text: new.into() }]);
            let classes = fixture.workspace.compile(&variant).unwrap().unwrap();
            let changes = Changes::of(&fixture.workspace, &variant, &classes).unwrap();
            assert_eq!(changes.methods.iter().map(|(target, _)| &target.method.name).collect_vec(), methods, "{new}");
            let found = changes.unchecked.join("; ");
            assert!(found.contains(unchecked) && found.is_empty() == unchecked.is_empty(), "{new}: {found}");
        }
    }
}
