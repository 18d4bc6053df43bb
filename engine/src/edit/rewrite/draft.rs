//! Builds one rewrite.
//!
//! In a template a line break starts a line at the indentation of the code being replaced, and each tab right after it
//! indents one level more.

use std::ops::Range;

use super::home::{Home, Member};
use super::output::{imports, style};
use super::template::{self, Change};
use super::{Code, Leftover, Piece, Rewrite, Rule, Variable, names};
use crate::source::facts::{SymbolKind, Type, TypeKind};
use crate::source::kinds::*;

pub struct Draft<'a> {
    site: Code<'a>,
    rewrite: Rewrite,
}

impl<'a> Draft<'a> {
    pub fn new(rule: &Rule, site: Code<'a>) -> Draft<'a> {
        let methods = site.context.file.methods();
        let method = methods.iter().find(|method| method.span.contains(&site.start()));
        let rewrite = Rewrite {
            kind: rule.name,
            why: rule.why,
            proved: true,
            at: site.range(),
            method_start: method.map_or(0, |method| method.span.start),
            ..Rewrite::default()
        };
        Draft { site, rewrite }
    }

    /// Leaves the verdict to the behaviour check unless `proved`.
    pub fn needs(&mut self, proved: bool) {
        self.rewrite.proved &= proved;
    }

    /// Conflicts with every other rewrite that claims the variable, as one that changes its type or values must.
    pub fn claim(&mut self, variable: Variable) {
        self.rewrite.claims.push(variable.id);
    }

    /// Replaces a statement, or an expression by one that binds at least as tightly.
    pub fn replace(&mut self, code: Code, template: impl AsRef<str>) {
        self.replace_range(code.range(), template);
    }

    /// Replaces an expression by one with an operator, in parentheses where its place needs them.
    pub fn replace_with_operation(&mut self, code: Code, template: impl AsRef<str>) {
        let binds = code.parent().is_some_and(|parent| match parent.kind() {
            BINARY_EXPRESSION | UNARY_EXPRESSION | CAST_EXPRESSION | INSTANCEOF_EXPRESSION => true,
            METHOD_INVOCATION | FIELD_ACCESS | METHOD_REFERENCE => true,
            _ => parent.field("array") == Some(code),
        });
        if binds {
            self.replace(code, format!("({})", template.as_ref()));
        } else {
            self.change(code.range(), template.as_ref(), true);
        }
    }

    /// Replaces a test by a comparison, which needs no parentheses beside `&&` and `||`.
    pub fn replace_with_comparison(&mut self, test: Code, template: impl AsRef<str>) {
        match test.parent().and_then(Code::operator) {
            Some("&&" | "||") => self.change(test.range(), template.as_ref(), true),
            _ => self.replace_with_operation(test, template),
        }
    }

    pub fn replace_range(&mut self, range: Range<usize>, template: impl AsRef<str>) {
        self.change(range, template.as_ref(), false);
    }

    /// Puts some statements in a block after `head`, such as `if (c)`.
    pub fn enclose(&mut self, statements: Range<usize>, head: &str) {
        let file = self.site.context.file;
        let (mut template, mut start) = (format!("{head} {{\n\t"), statements.start);
        for line in file.text()[statements.clone()].split_inclusive('\n') {
            let is_indented = start > statements.start && !line.trim().is_empty();
            template += if is_indented { style::indent_unit(file) } else { "" };
            template += &Piece::Kept(start..start + line.len()).to_string();
            start += line.len();
        }
        self.replace_range(statements, template + "\n}");
    }

    /// Adds lines before a statement. Fails unless the statement, with its labels, stands directly in a block.
    pub fn insert_before(&mut self, statement: Code, template: impl AsRef<str>) -> Option<()> {
        let statement = labelled(statement)?;
        self.replace(statement, format!("{}\n{statement}", template.as_ref()));
        Some(())
    }

    /// Adds lines after a statement and the comment that ends its line. Fails as [`Self::insert_before`] does.
    pub fn insert_after(&mut self, statement: Code, template: impl AsRef<str>) -> Option<()> {
        let statement = labelled(statement)?;
        let range =
            statement.start()..style::end_with_comment(self.site.context.file, statement.node).max(statement.end());
        self.replace_range(range.clone(), format!("{}\n{}", Piece::Kept(range), template.as_ref()));
        Some(())
    }

    /// Removes a statement of a block, with its lines if it has them to itself.
    pub fn remove(&mut self, statement: Code) -> Option<()> {
        self.remove_from(statement, statement)
    }

    /// Removes a run of statements.
    pub fn remove_from(&mut self, first: Code, last: Code) -> Option<()> {
        first.block()?;
        self.replace_range(style::removal(self.site.context.file, first.start()..last.end()), "");
        Some(())
    }

    fn change(&mut self, range: Range<usize>, template: &str, is_loose: bool) {
        let file = self.site.context.file;
        let mut pieces = template::parse(&style::indented(file, template, range.start));
        // A second change of the same code wraps the first.
        if let Some(earlier) = self.rewrite.changes.iter().position(|change| change.range == range) {
            let earlier = self.rewrite.changes.remove(earlier).pieces;
            let expand = |piece| if piece == Piece::Kept(range.clone()) { earlier.clone() } else { vec![piece] };
            pieces = pieces.into_iter().flat_map(expand).collect();
        }
        self.rewrite.changes.push(Change { range, pieces, is_loose });
    }

    /// The name of a new local: the first of `names` that is free, or else the first with a number.
    pub fn local(&mut self, names: &[&str]) -> String {
        let is_taken = |name: &str| names::is_taken_near(self.site, name);
        let free = names.iter().find(|name| !is_taken(name)).map(|name| (*name).to_owned());
        self.rewrite.locals.push(free.unwrap_or_else(|| names::numbered(names[0], "", is_taken)));
        Piece::Local(self.rewrite.locals.len() - 1).to_string()
    }

    /// `final` and a space, if that is how the file declares locals that never change.
    pub fn final_(&self) -> &'static str {
        if style::declares_locals_final(self.site) { "final " } else { "" }
    }

    /// How to write the top-level class `qualified`. Imports it where that is needed and safe.
    pub fn import(&mut self, qualified: &str) -> String {
        let (name, needs_import) = imports::spelling(self.site, qualified);
        self.rewrite.imports.extend(needs_import.then(|| qualified.to_owned()));
        name.to_owned()
    }

    /// A template of what follows a nested class's name. In `source`, `SELF` is that class, and `classes` have their
    /// simple names.
    pub fn spell(&mut self, source: &str, classes: &[&str]) -> String {
        let mut word = |word: &str| match classes.iter().find(|it| it.rsplit('.').next() == Some(word)) {
            Some(class) => self.import(class),
            None if word == "SELF" => Piece::Member(0).to_string(),
            None => word.to_owned(),
        };
        let source = source.lines().collect::<Vec<_>>().join("\n").replace("    ", "\t");
        let pieces = source.split_inclusive(|c: char| !c.is_alphanumeric()).map(|piece| {
            let name = names::words(piece).next().unwrap_or("");
            word(name) + &piece[name.len()..]
        });
        format!(" {}", pieces.collect::<String>())
    }

    /// How to write a type in the method, if it can be written.
    pub fn type_name(&mut self, ty: &Type) -> Option<String> {
        let facts = self.site.facts();
        match ty.kind {
            TypeKind::Primitive => Some(ty.erased.clone()),
            TypeKind::Array => Some(self.type_name(&facts[ty.element?])? + "[]"),
            TypeKind::Variable if ty.text == "?" || !ty.text.contains([' ', '#', '?']) => Some(ty.text.clone()),
            TypeKind::Class if ty.text.starts_with(&ty.erased.replace('$', ".")) && !ty.text.contains('&') => {
                let (outer, nested) = ty.erased.split_at(ty.erased.find('$').unwrap_or(ty.erased.len()));
                let holder = ty.erased.rsplit_once('$').map_or("", |(holder, _)| holder);
                let own_class =
                    facts.class_at(self.site.start()).filter(|it| it.name == ty.erased || it.name == holder);
                let name = match own_class.and(nested.rsplit_once('$')) {
                    Some((_, simple)) => simple.to_owned(),
                    None => self.import(outer) + &nested.replace('$', "."),
                };
                let arguments: Option<Vec<_>> = ty.arguments.iter().map(|&it| self.type_name(&facts[it])).collect();
                Some(if ty.arguments.is_empty() { name } else { format!("{name}<{}>", arguments?.join(", ")) })
            }
            _ => None,
        }
    }

    /// Where a constant for this site goes.
    pub fn home(&self) -> Option<Home> {
        Home::of(self.site, SymbolKind::Field)
    }

    /// Where a helper method for this site goes.
    pub fn home_for_helper(&self) -> Option<Home> {
        Home::of(self.site, SymbolKind::Method)
    }

    /// Removes the `declaration` of a variable if the rewrites together drop every use.
    pub fn remove_if_unused(&mut self, variable: Variable, declaration: Code) {
        self.rewrite.leftovers.extend(Leftover::of(variable, declaration));
    }

    /// Adds a member, and gives the name by which the method reaches it.
    pub fn add(&mut self, member: Member) -> String {
        self.rewrite.members.push(member);
        Piece::Member(self.rewrite.members.len() - 1).to_string()
    }

    /// The rewrite, unless it would lose a comment.
    pub fn finish(mut self) -> Option<Rewrite> {
        let context = self.site.context;
        let changes = &self.rewrite.changes;
        for change in changes {
            let dropped = context.at(&change.range)?.descendants().filter(|code| change.drops(&code.range()));
            for code in
                dropped.filter(|code| !changes.iter().any(|other| other.range != change.range && moves(other, *code)))
            {
                if code.node.is_extra() {
                    return None;
                }
                self.rewrite.leftovers.extend(leftover(code));
            }
        }
        Some(self.rewrite)
    }
}

fn moves(change: &Change, code: Code) -> bool {
    change.keeps(&code.range()) && !template::covers(&change.range, &code.range())
}

fn labelled(statement: Code) -> Option<Code> {
    Some(statement.with_labels()).filter(|it| it.block().is_some())
}

/// The declaration of a local constant that `name` uses.
fn leftover(name: Code) -> Option<Leftover> {
    let variable = name.of(IDENTIFIER)?.local().filter(|it| it.symbol().kind == SymbolKind::Local)?;
    variable.fixed_value()?.constant()?;
    Leftover::of(variable, variable.own_statement()?)
}

impl Leftover {
    fn of(variable: Variable, declaration: Code) -> Option<Leftover> {
        (!declaration.descendants().any(|part| part.node.is_extra())).then(|| Leftover {
            lines: style::removal(declaration.context.file, declaration.range()),
            uses: variable.uses().into_iter().map(Code::range).collect(),
        })
    }
}
