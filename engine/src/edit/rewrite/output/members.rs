//! Names and declares the constants and helpers that rewrites add.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use tree_sitter::Node;

use super::style;
use crate::edit::Splice;
use crate::edit::rewrite::home::{Definition, Home, Member};
use crate::edit::rewrite::{Piece, Rewrite, names, template};
use crate::source::SourceFile;
use crate::source::kinds::*;
use crate::source::syntax::{self, Syntax};

pub struct Members<'a> {
    groups: Vec<Group<'a>>,
}

/// The new members of one class, or of its holder.
struct Group<'a> {
    home: &'a Home,
    holder: Option<String>,
    members: Vec<(String, &'a Member)>,
}

impl<'a> Members<'a> {
    pub fn settle(file: &SourceFile, rewrites: &[&'a Rewrite]) -> Self {
        let wanted = rewrites.iter().flat_map(|rewrite| &rewrite.members).flat_map(with_callees);
        let mut groups: Vec<Group> = Vec::new();
        let mut scopes = HashMap::new();
        for member in wanted.filter(|member| member.definition != Definition::Existing) {
            let home = &member.home;
            let outermost = file.root().first_named_child_for_byte(home.class.start);
            let taken = scopes.entry(outermost.map(|it| it.id())).or_insert_with(|| names_in_scope(file, outermost));
            taken.extend(home.reserved.iter().cloned());
            let mut claim = |wanted: &str, spare: Option<&str>, separator: &str| {
                let spare = spare.filter(|&spare| taken.contains(wanted) && !taken.contains(spare));
                let name = names::numbered(spare.unwrap_or(wanted), separator, |name| taken.contains(name));
                taken.insert(name.clone());
                name
            };
            let index = groups.iter().position(|group| group.is_for(home)).unwrap_or_else(|| {
                let class_name = class_of(file, home).field("name").map_or("", |it| file.text_of(it));
                let mut all = rewrites.iter().flat_map(|rewrite| &rewrite.members);
                let has_constants = all.any(|it| it.home.class == home.class && !it.is_code());
                let contents = if has_constants { "Constants" } else { "Helpers" };
                let holder = home.needs_holder.then(|| claim(&format!("{class_name}{contents}"), None, ""));
                groups.push(Group { home, holder, members: Vec::new() });
                groups.len() - 1
            });
            if groups[index].name_of(member).is_none() {
                let separator = if member.is_code() { "" } else { "_" };
                groups[index].members.push((claim(&member.name, member.spare_name.as_deref(), separator), member));
            }
        }
        Members { groups }
    }

    /// How a method names `member`.
    pub fn reference(&self, member: &Member) -> String {
        let group = self.groups.iter().find(|group| group.is_for(&member.home));
        let name = group.and_then(|group| Some(group.holder.iter().chain([group.name_of(member)?]).join(".")));
        name.unwrap_or_else(|| member.name.clone())
    }

    pub fn declarations(&self, file: &SourceFile) -> Vec<Splice> {
        self.groups.iter().flat_map(|group| group.declarations(file)).collect()
    }
}

impl Group<'_> {
    fn is_for(&self, home: &Home) -> bool {
        self.home.class == home.class && self.home.needs_holder == home.needs_holder
    }

    fn name_of(&self, member: &Member) -> Option<&String> {
        self.members.iter().find(|(_, other)| other.definition == member.definition).map(|(name, _)| name)
    }

    fn declarations(&self, file: &SourceFile) -> Vec<Splice> {
        let class = class_of(file, self.home);
        let Some(body) = class.field("body") else { return Vec::new() };
        let children = syntax::children(body);
        let declarations = body.children_of(ENUM_BODY_DECLARATIONS).next();
        let members = declarations.map_or(children.clone(), syntax::children);
        let after = self.home.after.as_ref().and_then(|it| file.node_at(it));
        let neighbour = after.or_else(|| members.iter().copied().find(|it| it.is(FIELD_DECLARATION)));
        let comment = neighbour.and_then(|it| comment_before(file, it));

        let declare = |wanted: bool| {
            let members = self.members.iter().filter(move |(_, member)| member.is_code() == wanted);
            members.map(|(name, member)| self.declaration(name, member, comment)).collect_vec()
        };
        let is_spaced = comment.is_some() || after.is_some_and(|it| follows_field_and_blank_line(file, it));
        let gap = if is_spaced { "\n\n" } else { "\n" };
        let constants = declare(false).join(gap);
        let mut last = declare(true);

        let indentation = match members.first().or(children.first()) {
            Some(first) if first.start_position().row > body.start_position().row => {
                file.indentation_at(first.start_byte()).to_owned()
            }
            _ => file.indentation_at(class.start_byte()).to_owned() + style::indent_unit(file),
        };
        let insert =
            |at: usize, text: String| Splice { range: at..at, text: style::laid_out(file, &text, at, &indentation) };
        // An enum with nothing but constants may lack the semicolon that ends them.
        let lacks_semicolon = class.is(ENUM_DECLARATION) && declarations.is_none();
        let mut splices = Vec::new();
        if let Some(holder) = &self.holder {
            let has_constants = !constants.is_empty();
            let content = [constants].into_iter().filter(|it| !it.is_empty()).chain(last).join("\n\n");
            last = vec![holder_class(class, holder, &content, has_constants)];
        } else if let Some(after) = after.filter(|_| !constants.is_empty()) {
            splices.push(insert(style::end_with_comment(file, after), format!("{gap}{constants}")));
        } else if lacks_semicolon && !constants.is_empty() {
            last.insert(0, constants);
        } else if let Some(opening) = declarations.unwrap_or(body).child(0).filter(|_| !constants.is_empty()) {
            let at = style::end_with_comment(file, opening);
            let is_open = file.line(file.line_of(at) + 1).is_some_and(|line| file.text()[line].trim().is_empty());
            let text = if is_open { format!("\n\n{constants}") } else { format!("\n{constants}\n") };
            splices.push(insert(at, text));
        }
        if !last.is_empty() {
            let end = file.text()[..body.end_byte() - 1].trim_end().len();
            let code_end =
                body.children(&mut body.walk()).filter(|it| !it.is_extra()).map(|it| it.end_byte()).collect_vec();
            splices.extend(lacks_semicolon.then(|| insert(code_end[code_end.len() - 2], ";".to_owned())));
            splices.push(insert(end, format!("\n\n{}", last.join("\n\n"))));
        }
        splices
    }

    /// A member's text, with a comment in the form of its neighbour's, if that has one.
    fn declaration(&self, name: &str, member: &Member, neighbour: Option<&str>) -> String {
        let sentence = &member.comment;
        let spread = || format!("/**\n{}\n */\n", sentence.lines().map(|line| format!(" * {line}")).join("\n"));
        let comment = match neighbour {
            _ if sentence.is_empty() => String::new(),
            _ if sentence.contains('\n') => spread(),
            _ if member.is_code() => format!("/** {sentence} */\n"),
            Some(comment) if comment.starts_with("/**") && comment.contains('\n') => spread(),
            Some(comment) if comment.starts_with("/**") => format!("/** {sentence} */\n"),
            Some(_) => format!("// {sentence}\n"),
            None => String::new(),
        };
        let filled = |template: &str| {
            let text = |piece| match piece {
                Piece::Member(index) => {
                    member.callees().get(index).and_then(|it| self.name_of(it)).map_or(name, String::as_str).to_owned()
                }
                other => other.to_string(),
            };
            template::parse(template).into_iter().map(text).join("")
        };
        match &member.definition {
            Definition::Constant { ty, value, fill } => {
                let calls = fill.iter().map(|call| format!("\n\t{name}.{call};")).join("");
                let initialiser = if fill.is_empty() { String::new() } else { format!("\n\nstatic {{{calls}\n}}") };
                format!("{comment}private static final {ty} {name} = {value};{initialiser}")
            }
            Definition::Helper { ty, rest, .. } => format!("{comment}private static {ty} {name}{}", filled(rest)),
            Definition::Class { rest } => format!("{comment}private static final class {name}{}", filled(rest)),
            Definition::Existing => String::new(),
        }
    }
}

/// Every name that a top-level class mentions, so that a new member hides none of them.
fn names_in_scope(file: &SourceFile, class: Option<Node>) -> HashSet<String> {
    let identifiers =
        class.into_iter().flat_map(syntax::descendants).filter(|it| it.is_any(&[IDENTIFIER, TYPE_IDENTIFIER]));
    identifiers.map(|it| file.text_of(it).to_owned()).collect()
}

fn class_of<'f>(file: &'f SourceFile, home: &Home) -> Node<'f> {
    file.node_at(&home.class).unwrap_or(file.root())
}

fn with_callees(member: &Member) -> Vec<&Member> {
    [member].into_iter().chain(member.callees().iter().flat_map(with_callees)).collect()
}

fn holder_class(class: Node, name: &str, content: &str, has_constants: bool) -> String {
    let content = textwrap::indent(content, "\t");
    let (comment, modifiers) = match class.kind() {
        INTERFACE_DECLARATION => ("Holds what an interface cannot keep private.", "final"),
        _ if has_constants => ("Initialised on first use, apart from the enclosing class.", "private static final"),
        _ => ("Keeps helpers out of the enclosing class's own methods.", "private static final"),
    };
    format!("/** {comment} */\n{modifiers} class {name} {{\n{content}\n\n\tprivate {name}() {{\n\t}}\n}}")
}

fn comment_before<'f>(file: &'f SourceFile, member: Node) -> Option<&'f str> {
    let comment = member.prev_sibling().filter(Node::is_extra)?;
    let has_own_line = comment.prev_sibling().is_none_or(|it| it.end_position().row < comment.start_position().row);
    (has_own_line && comment.end_position().row + 1 >= member.start_position().row).then(|| file.text_of(comment))
}

fn follows_field_and_blank_line(file: &SourceFile, field: Node) -> bool {
    let previous = field.prev_named_sibling().filter(|it| it.is(FIELD_DECLARATION));
    previous.is_some_and(|it| file.line_of(it.end_byte()) + 1 < file.line_of(field.start_byte()))
}
