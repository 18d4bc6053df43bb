//! A file cut down to what the bodies of one method can see, so that compiling them costs the same in any file.

use std::collections::HashSet;
use std::ops::Range;

use tree_sitter::Node;

use super::Target;
use crate::source::SourceFile;
use crate::source::kinds::*;
use crate::source::syntax::children;

/// Called by `try` and `for` without being named.
const IMPLICIT_CALLS: [&str; 2] = ["close", "iterator"];
const NEVER_CONSTANT: [&str; 3] = [ARRAY_INITIALIZER, ARRAY_CREATION_EXPRESSION, OBJECT_CREATION_EXPRESSION];

/// Which instance methods stay although no body names them, for a class that must implement them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    MarkedOverrides,
    InstanceMethods,
}

pub struct Skeleton {
    pieces: Vec<Piece>,
    /// The copies go before this piece.
    gap: usize,
    /// The method's header on either side of its name.
    pub head: String,
    pub tail: String,
}

struct Piece {
    text: String,
    /// A method that is there only when a body has this word.
    only_for: Option<String>,
}

struct Cut {
    range: Range<usize>,
    piece: Piece,
}

impl Skeleton {
    /// `None` for a constructor, whose copies could not assign final fields.
    pub fn of(target: &Target, keep: Keep) -> Option<Skeleton> {
        let file = &*target.file;
        let method = file.body_of(&target.method).parent().filter(|node| node.kind() == METHOD_DECLARATION)?;
        let name = method.child_by_field_name("name")?;
        let modifier = match (has_modifier(file, method, "static"), method.parent()?.kind()) {
            (true, _) => "static ",
            (false, INTERFACE_BODY) => "default ",
            _ => "",
        };
        let mut skeleton = Skeleton {
            pieces: Vec::new(),
            gap: 0,
            head: format!("{modifier}{}", &file.text()[modifiers(method).end..name.start_byte()]),
            tail: file.text()[name.end_byte()..target.method.body.start].to_owned(),
        };
        let mut copied = 0;
        for Cut { range, piece } in cuts(file, keep) {
            skeleton.pieces.extend([always(&file.text()[copied..range.start]), piece]);
            copied = range.end;
            if range == method.byte_range() {
                skeleton.gap = skeleton.pieces.len();
            }
        }
        skeleton.pieces.push(always(&file.text()[copied..]));
        skeleton.keep_what_is_named();
        (skeleton.gap > 0).then_some(skeleton)
    }

    /// The text before and after the copies.
    pub fn around(&self, bodies: &[&str]) -> (String, String) {
        let named: HashSet<&str> = bodies.iter().flat_map(|body| words(body)).collect();
        let join = |pieces: &[Piece]| {
            let is_needed = |piece: &&Piece| piece.only_for.as_deref().is_none_or(|name| named.contains(name));
            pieces.iter().filter(is_needed).map(|piece| &*piece.text).collect::<String>()
        };
        (join(&self.pieces[..self.gap]), join(&self.pieces[self.gap..]))
    }

    /// Constructors and initialisers are left whole, and so need the methods that they call.
    fn keep_what_is_named(&mut self) {
        let fixed = self.pieces.iter().filter(|piece| piece.only_for.is_none());
        let named: HashSet<String> =
            fixed.flat_map(|piece| words(&piece.text)).chain(IMPLICIT_CALLS).map(str::to_owned).collect();
        for piece in &mut self.pieces {
            piece.only_for.take_if(|name| named.contains(name));
        }
    }
}

fn cuts(file: &SourceFile, keep: Keep) -> Vec<Cut> {
    let mut cuts = Vec::new();
    let mut pending = vec![(file.tree().root_node(), false)];
    while let Some((members, is_abstract)) = pending.pop() {
        for member in members.named_children(&mut members.walk()) {
            match (member.kind(), member.child_by_field_name("body")) {
                (LINE_COMMENT | BLOCK_COMMENT, _) => cuts.push(Cut { range: member.byte_range(), piece: always(" ") }),
                (ENUM_BODY_DECLARATIONS, _) => pending.push((member, true)),
                (CLASS_DECLARATION | RECORD_DECLARATION, Some(body)) => {
                    pending.push((body, has_modifier(file, member, "abstract")));
                }
                (INTERFACE_DECLARATION | ENUM_DECLARATION, Some(body)) => pending.push((body, true)),
                (METHOD_DECLARATION, Some(body)) => {
                    let may_implement = !has_modifier(file, member, "static") && !has_modifier(file, member, "private");
                    let stays = may_implement
                        && (is_abstract || keep == Keep::InstanceMethods || has_modifier(file, member, "Override"));
                    let name = member.child_by_field_name("name").map(|name| file.text_of(name).to_owned());
                    let text = format!("{}{{ throw null; }}\n", &file.text()[member.start_byte()..body.start_byte()]);
                    let piece = Piece { text, only_for: name.filter(|_| !stays) };
                    cuts.push(Cut { range: member.byte_range(), piece });
                }
                (FIELD_DECLARATION | CONSTANT_DECLARATION, _) => {
                    let values = children(member).into_iter().filter_map(|part| part.child_by_field_name("value"));
                    let tables = values.filter(|value| NEVER_CONSTANT.contains(&value.kind()));
                    cuts.extend(tables.map(|value| Cut { range: value.byte_range(), piece: always("null") }));
                }
                _ => {}
            }
        }
    }
    cuts.sort_by_key(|cut| cut.range.start);
    cuts
}

fn always(text: &str) -> Piece {
    Piece { text: text.to_owned(), only_for: None }
}

fn modifiers(declaration: Node) -> Range<usize> {
    let first =
        [TYPE_PARAMETERS, "type", "name"].into_iter().filter_map(|field| declaration.child_by_field_name(field));
    declaration.start_byte()..first.map(|node| node.start_byte()).min().unwrap_or(declaration.start_byte())
}

fn has_modifier(file: &SourceFile, declaration: Node, modifier: &str) -> bool {
    words(&file.text()[modifiers(declaration)]).any(|word| word == modifier)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && c != '_' && c != '$')
        .filter(|word| !word.is_empty())
}
