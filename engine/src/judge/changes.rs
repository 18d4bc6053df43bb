//! What a patch changes, going by the bytecode: an import or an overload can alter a method whose text is untouched.

use std::collections::HashSet;
use std::path::PathBuf;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tree_sitter::Node;

use super::Rejection;
use crate::Result;
use crate::edit::{FileChange, Variant};
use crate::evaluate::{Target, Workspace, top_level};
use crate::jvm::{Classes, MethodRef, Request};
use crate::source::kinds::*;
use crate::source::syntax::{self, descendants};

#[derive(Clone, Default)]
pub struct Changes {
    /// The classes of the changed files, both from the same compiler.
    pub before: Classes,
    pub after: Classes,
    /// Those in both versions whose code differs.
    pub methods: Vec<Target>,
    /// Changed declarations that other code can notice, each as a clause.
    pub declarations: Vec<String>,
    /// All that no comparison of calls can vouch for, each as a clause.
    pub unchecked: Vec<String>,
    /// Code that has no method in the source differs, such as a static initialiser.
    pub alters_initialisers: bool,
    /// These are the simple names in `declarations`.
    names: Vec<String>,
}

impl Changes {
    pub fn of(workspace: &Workspace, variant: &Variant, is_proved: bool) -> Result<Result<Changes, Rejection>> {
        Changes::between(workspace, &variant.undone(), variant, variant, is_proved)
    }

    /// Adds the classes of other files that compile to something else, as those that copy a constant do.
    pub(super) fn with_dependents(&self, workspace: &Workspace, variant: &Variant) -> Result<Changes> {
        let mut all = self.clone();
        let mut wider = workspace.with_dependents(&variant.clone().into())?.variant;
        wider.changes.retain(|FileChange { file, .. }| {
            variant.paths().contains(&file.path()) || self.names.iter().any(|name| file.text().contains(name))
        });
        if wider.changes.len() > variant.changes.len()
            && let Ok(after) = workspace.compile(&wider)?
        {
            let before = workspace.originals(&wider)?;
            let differing = before.keys().chain(after.keys()).filter(|&it| before.get(it) != after.get(it));
            let files: HashSet<_> = differing.map(|class| top_level(class)).collect();
            let is_new = |class: &str| files.contains(top_level(class)) && !self.before.contains_key(top_level(class));
            for (own, other) in [(&mut all.before, &before), (&mut all.after, &after)] {
                own.extend(
                    other.iter().filter(|(it, _)| is_new(it)).map(|(name, bytes)| (name.clone(), bytes.clone())),
                );
            }
        }
        Ok(all)
    }

    /// `edits` are those that `after` has and `before` lacks.
    pub(super) fn between(
        workspace: &Workspace,
        before: &Variant,
        after: &Variant,
        edits: &Variant,
        is_proved: bool,
    ) -> Result<Result<Changes, Rejection>> {
        let before =
            if before.is_unchanged() { Ok(workspace.originals(before)?) } else { workspace.compile(before)? };
        let (before, after) = match (before, workspace.compile_strictly(after)?) {
            (Ok(before), Ok(after)) => (before, after),
            (Err(problems), _) | (_, Err(problems)) => {
                return Ok(Err(Rejection::DoesNotCompile(problems[0].to_string())));
            }
        };
        let Differences { methods, declarations, overrides, signatures, names } =
            Differences::of(workspace, &before, &after)?;

        let unchecked = [declarations.clone(), overrides, if is_proved { Vec::new() } else { signatures }].concat();
        let mut changes = Changes { before, after, unchecked, declarations, names, ..Changes::default() };
        let mut unplaced: HashSet<&MethodRef> = methods.iter().collect();
        for change in &edits.changes {
            let Some(module) = workspace.module_of(change.file.path()) else { continue };
            let is_named = |name: &str| methods.iter().any(|method| method.name == name);
            let targets = workspace.targets_in(module, &change.file, |method| is_named(&method.name))?;
            changes.methods.extend(targets.into_iter().filter(|target| unplaced.remove(&target.reference)));
            if !is_proved && !keeps_initialisers(change.file.text(), &change.text()) {
                changes.unchecked.push(format!("it changes how {} sets up its fields", change.file.path()));
            }
            changes.alters_initialisers |=
                !is_proved && initialisers(change.file.text()) != initialisers(&change.text());
        }
        changes.alters_initialisers |= !unplaced.is_empty();
        let unplaced = unplaced.into_iter().filter(|method| method.name != "<clinit>").sorted();
        let clause = |it: &MethodRef| format!("it changes {}.{}, which has no body in the source", it.class, it.name);
        changes.unchecked.extend(unplaced.map(clause));
        Ok(Ok(changes))
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Compare<'a> {
    original: &'a Classes,
    variant: &'a Classes,
    main_folders: Vec<PathBuf>,
    test_folders: Vec<PathBuf>,
}

#[derive(Default, Deserialize)]
pub struct Differences {
    pub methods: Vec<MethodRef>,
    pub declarations: Vec<String>,
    overrides: Vec<String>,
    signatures: Vec<String>,
    pub names: Vec<String>,
}

impl Differences {
    pub fn of(workspace: &Workspace, original: &Classes, variant: &Classes) -> Result<Differences> {
        let modules = || 0..workspace.project.modules.len();
        let main_folders = modules().flat_map(|module| workspace.main_outputs(module)).collect();
        let test_folders = modules().flat_map(|module| workspace.test_outputs(module)).collect();
        workspace.compiler(0).call(&Compare { original, variant, main_folders, test_folders })
    }
}

impl Request for Compare<'_> {
    const OPERATION: &'static str = "compile.Compare";
    type Reply = Differences;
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
        let cases: [(&str, &str, &[&str], &str); 10] = [
            ("public int first", "private class Own { public void run() {} } public int first", &[], "A$Own.run"),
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
            ("of(long x)", "of(int x)", &["second", "third"], "the signature of the method p.A.of(J)I"),
            ("{1, 2}", "{1, 3}", &[], "sets up its fields"),
            ("synchronized ", "", &[], "declaration of the method p.A.third"),
            ("public int first", "public String toString() { return \"\"; } public int first", &[], "adds the method"),
        ];
        for (old, new, methods, unchecked) in cases {
            let start = SOURCE.find(old).unwrap();
            let variant = Variant::of(&file, vec![Splice { range: start..start + old.len(), text: new.into() }]);
            let changes = Changes::of(&fixture.workspace, &variant, false).unwrap().unwrap();
            assert_eq!(changes.methods.iter().map(|target| &target.method.name).collect_vec(), methods, "{new}");
            assert!(!changes.declarations.concat().contains("Own"), "no other file can know a private class");
            let found = changes.unchecked.join("; ");
            assert!(found.contains(unchecked) && found.is_empty() == unchecked.is_empty(), "{new}: {found}");
        }
    }
}
