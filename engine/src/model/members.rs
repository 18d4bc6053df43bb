//! Merges the members that a model has written into a class, in the style of its file.

use std::ops::Range;

use itertools::Itertools;
use tree_sitter::Node;

use crate::edit::Splice;
use crate::source::kinds::*;
use crate::source::syntax::{Syntax, children, is_name_character, is_readable, leaves};
use crate::source::{Method, SourceFile};

/// A field, method, class or initialiser.
#[derive(Clone, Copy)]
struct Member<'f> {
    file: &'f SourceFile,
    node: Node<'f>,
}

/// A later block overrides an earlier one. There is no text unless some member of the class is replaced.
pub fn merged(blocks: &[&str], file: &SourceFile, method: &Method) -> Option<String> {
    let target = Member { file, node: file.node_at(&method.span)? };
    let class = target.node.parent()?;
    let existing = children(class).into_iter().map(|node| Member { file, node }).collect_vec();
    let replies = blocks.iter().filter_map(|block| wrapped(block)).collect_vec();
    let mut offered = replies.iter().flat_map(members_of).rev().unique_by(Member::key).collect_vec();
    offered.reverse();

    let (mut splices, mut added) = (Vec::new(), Vec::new());
    for new in offered {
        match existing.iter().find(|old| old.key() == new.key()) {
            Some(old) => splices.push(new.in_place_of(*old, target)),
            None => added.push(new),
        }
    }
    splices.first()?;
    // An example of use may look like a field, but nothing refers to it.
    let texts = splices.iter().map(|it| it.text.as_str()).chain(added.iter().map(|it| it.file.text_of(it.node)));
    let words = texts.flat_map(|text| text.split(|c| !is_name_character(c))).map(str::to_owned).counts();
    let (end, indentation) = (file.line_end_at(method.span.start), file.indentation_at(method.span.start));
    let last_field = existing.iter().rfind(|it| it.node.is(FIELD_DECLARATION)).map(|it| it.node.end_byte());
    for new in added.iter().filter(|it| it.name().is_none_or(|name| words.get(name) > Some(&1))) {
        let (at, gap) = match new.node.is_any(&[FIELD_DECLARATION, STATIC_INITIALIZER]) {
            true => (last_field.unwrap_or(class.start_byte() + 1), ""),
            false => (method.span.end, end),
        };
        let text = format!("{gap}{end}{indentation}{}", new.restyled(new.node.byte_range(), target));
        splices.push(Splice { range: at..at, text });
    }
    splices.extend(imports(blocks, file, |name| name == "*" || words.contains_key(name)));
    splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
    Some(Splice::apply(file.text(), 0..file.text().len(), &splices))
}

/// The code as the body of a class, where anything that a model writes can be parsed.
fn wrapped(code: &str) -> Option<SourceFile> {
    let mut members = code.lines().filter(|line| !line.starts_with("import ") && !line.starts_with("package "));
    SourceFile::decode(String::new(), format!("class A {{\n{}\n}}", members.join("\n")).as_bytes(), None).ok()
}

/// Looks inside the classes that hold nothing else.
fn members_of(file: &SourceFile) -> Vec<Member<'_>> {
    let mut nodes = children(file.root());
    while let [only] = nodes[..]
        && let Some(body) = only.field("body").filter(|_| only.is_any(CLASS_DECLARATIONS))
    {
        nodes = children(body);
    }
    nodes.into_iter().filter(|&node| is_readable(node)).map(|node| Member { file, node }).collect()
}

fn imports(blocks: &[&str], file: &SourceFile, is_used: impl Fn(&str) -> bool) -> Option<Splice> {
    let lines = blocks.iter().flat_map(|block| block.lines()).filter(|line| line.starts_with("import ")).map(str::trim);
    let is_needed = |line: &&str| line.trim_end_matches(';').rsplit('.').next().is_some_and(&is_used);
    let (new, end) = (lines.filter(is_needed).filter(|it| !file.text().contains(it)).unique(), file.line_end_at(0));
    let text = Some(new.collect_vec().join(end)).filter(|text| !text.is_empty())?;
    let last = children(file.root()).into_iter().rfind(|it| it.is_any(&[PACKAGE_DECLARATION, IMPORT_DECLARATION]));
    let (at, text) = match last {
        Some(last) if last.is(IMPORT_DECLARATION) => (last.end_byte(), format!("{end}{text}")),
        Some(package) => (package.end_byte(), format!("{end}{end}{text}")),
        None => (0, format!("{text}{end}{end}")),
    };
    Some(Splice { range: at..at, text })
}

impl<'f> Member<'f> {
    fn name(&self) -> Option<&'f str> {
        Some(self.file.text_of(self.node.field("declarator").unwrap_or(self.node).field("name")?))
    }

    fn method(&self) -> Option<&'f Method> {
        self.file.methods().iter().find(|method| method.span == self.node.byte_range())
    }

    /// Two versions of one member have the same.
    fn key(&self) -> (u16, String, Option<&'f [String]>) {
        let tokens = || leaves(self.node).map(|token| self.file.text_of(token)).join(" ");
        (self.node.kind_id(), self.name().map_or_else(tokens, str::to_owned), self.method().map(|it| &*it.parameters))
    }

    /// A method keeps its modifiers and annotations, which models leave out.
    fn in_place_of(&self, old: Member, target: Member) -> Splice {
        let [range, new] = [old, *self].map(|Member { node, .. }| {
            let modifiers = node.children_of(MODIFIERS).next().filter(|_| self.method().is_some());
            let first = modifiers.and_then(|it| it.next_named_sibling()).unwrap_or(node);
            first.start_byte()..node.end_byte()
        });
        Splice { range, text: self.restyled(new, target) }
    }

    /// Gives a part of it the indentation and line ends of a method in another file.
    fn restyled(&self, part: Range<usize>, like: Member) -> String {
        let [old, new] = [*self, like].map(|it| it.file.indentation_at(it.node.start_byte()));
        let (old_step, new_step, end) = (self.step(), like.step(), like.file.line_end_at(like.node.start_byte()));
        let mut lines = self.file.text()[part].lines();
        let first = lines.next().unwrap_or_default().to_owned();
        lines.fold(first, |text, line| {
            let line = line.strip_prefix(old).unwrap_or(line).trim_end();
            let code = line.trim_start_matches(old_step);
            let depth = (line.len() - code.len()) / old_step.len();
            let indentation = if code.is_empty() { String::new() } else { format!("{new}{}", new_step.repeat(depth)) };
            text + end + &indentation + code
        })
    }

    /// One level of indentation.
    fn step(&self) -> &'f str {
        let first = self.node.field("body").and_then(|body| body.named_child(0));
        let inner = first.map_or("", |statement| self.file.indentation_at(statement.start_byte()));
        let step = inner.strip_prefix(self.file.indentation_at(self.node.start_byte()));
        step.filter(|step| !step.is_empty()).unwrap_or("    ")
    }
}
