//! Adds imports in their sorted places, and removes those that rewrites leave unused.

use std::collections::{BTreeSet, HashSet};

use itertools::Itertools;
use tree_sitter::Node;

use super::style;
use crate::edit::Splice;
use crate::edit::rewrite::code::Code;
use crate::edit::rewrite::names::words;
use crate::source::SourceFile;
use crate::source::facts::SymbolKind;
use crate::source::kinds::*;
use crate::source::syntax::{self, Syntax};

struct Import<'f> {
    node: Node<'f>,
    is_static: bool,
    /// The name ends in `*` for an import on demand.
    name: String,
}

fn imports(file: &SourceFile) -> Vec<Import<'_>> {
    let import = |node| Import {
        node,
        is_static: words(file.text_of(node)).nth(1) == Some("static"),
        name: syntax::children(node).into_iter().map(|part| file.text_of(part)).join("."),
    };
    file.root().children_of(IMPORT_DECLARATION).map(import).collect()
}

fn simple(qualified: &str) -> &str {
    qualified.rsplit('.').next().unwrap_or(qualified)
}

/// How to write a top-level class at `site`, and whether that needs a new import.
pub fn spelling<'n>(site: Code, qualified: &'n str) -> (&'n str, bool) {
    let (facts, imports) = (site.facts(), imports(site.context.file));
    let (package, name) = qualified.rsplit_once('.').unwrap_or(("", qualified));
    let mut namesakes = facts.symbols().filter(|(_, it)| it.name == name && it.kind != SymbolKind::Method);
    let mut classes = site.ancestors().filter_map(|outer| facts.class_at(outer.end() - 1));
    let is_imported = imports.iter().any(|it| it.name == qualified);
    let is_hidden = namesakes.any(|(_, it)| {
        !(it.kind == SymbolKind::Type && facts[it.ty].is(qualified)) && (!is_imported || it.site.is_some())
    }) || classes.any(|class| class.inherited.iter().any(|it| it == name))
        || imports.iter().any(|it| it.name != qualified && simple(&it.name) == name);
    if is_hidden {
        return (qualified, false);
    }
    let own_package = facts.class_at(site.start()).and_then(|it| it.name.rsplit_once('.')).map_or("", |it| it.0);
    let is_visible = is_imported
        || ["java.lang", own_package].contains(&package)
        || imports.iter().any(|it| it.name.strip_suffix(".*") == Some(package));
    (name, !is_visible)
}

/// The changes to the imports that go with the sorted `splices`.
pub fn changes<'a>(file: &SourceFile, wanted: impl Iterator<Item = &'a String>, splices: &[Splice]) -> Vec<Splice> {
    let imports = imports(file);
    let start = imports.last().map_or(0, |it| it.node.end_byte());
    let below = splices.iter().filter(|splice| splice.range.start >= start);
    let after = Splice::apply(file.text(), start..file.text().len(), below);
    let after: HashSet<_> = words(&after).collect();
    let is_orphan = |name: &str| !after.contains(name) && words(&file.text()[start..]).contains(&name);

    let wanted: BTreeSet<_> = wanted.filter(|name| after.contains(simple(name))).collect();
    let mut changes = additions(file, &imports, wanted);
    for addition in &mut changes {
        let at = addition.range.start;
        let removal = splices.iter().find(|splice| splice.range.start < at && at < splice.range.end);
        addition.range = removal.map_or(at..at, |removal| removal.range.start..removal.range.start);
    }
    let orphans = imports.iter().filter(|it| is_orphan(simple(&it.name)));
    changes
        .extend(orphans.map(|it| Splice { range: style::lines_of(file, it.node.byte_range()), text: String::new() }));
    changes
}

/// The splices that import some classes.
pub fn additions_of(file: &SourceFile, wanted: &[String]) -> Vec<Splice> {
    let added = additions(file, &imports(file), wanted.iter().collect());
    added.into_iter().sorted_by_key(|splice| splice.range.start).collect()
}

fn additions(file: &SourceFile, imports: &[Import], wanted: BTreeSet<&String>) -> Vec<Splice> {
    let line_end = file.line_end_at(0);
    let insert = |at: usize, text: String| Splice { range: at..at, text: text.replace('\n', line_end) };
    let line_after = |node: Node| style::lines_of(file, node.start_byte()..style::end_with_comment(file, node)).end;
    let line_before = |node: Node| style::lines_of(file, node.byte_range()).start;
    let plain = || imports.iter().filter(|it| !it.is_static);
    let (mut changes, mut ungrouped) = (Vec::new(), String::new());
    for name in wanted {
        let line = format!("import {name};\n");
        let group: Vec<_> = plain().filter(|it| it.name.split('.').next() == name.split('.').next()).collect();
        match (group.iter().rfind(|it| it.name < *name), group.first()) {
            (Some(previous), _) => changes.push(insert(line_after(previous.node), line)),
            (None, Some(next)) => changes.push(insert(line_before(next.node), line)),
            (None, None) => ungrouped += &line,
        }
    }
    if ungrouped.is_empty() {
        return changes;
    }
    // A new top-level package joins a list that is sorted across packages, and otherwise opens a group of its own.
    let is_one_list =
        plain().tuple_windows().all(|(a, b)| line_after(a.node) == line_before(b.node) && a.name < b.name)
            && plain().map(|it| it.name.split('.').next()).unique().count() > 1;
    let previous = plain().rfind(|it| is_one_list && it.name[..] < ungrouped["import ".len()..]);
    let package = file.root().children_of(PACKAGE_DECLARATION).next();
    changes.push(match (previous, plain().next(), imports.last().map(|it| it.node).or(package)) {
        (Some(previous), ..) => insert(line_after(previous.node), ungrouped),
        (None, Some(first), _) => insert(line_before(first.node), ungrouped + if is_one_list { "" } else { "\n" }),
        (None, None, Some(last)) => insert(line_after(last), format!("\n{ungrouped}")),
        (None, None, None) => {
            let first = syntax::children(file.root())
                .first()
                .map(|&it| it.prev_sibling().filter(|c| file.text_of(*c).starts_with("/**")).unwrap_or(it));
            insert(first.map_or(0, |it| it.start_byte()), ungrouped + "\n")
        }
    });
    changes
}
