//! The methods that a file declares.

use std::fmt;
use std::ops::{Range, RangeInclusive};

use tree_sitter::Node;

use super::SourceFile;
use super::syntax::{Syntax, children, descendants, is_readable};
use crate::source::kinds::*;

/// A method or constructor with a body. Lambdas, local and anonymous classes belong to the method that holds them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Method {
    /// The binary name, such as `pkg.Outer$Inner`.
    pub class: String,
    /// `<init>` for a constructor.
    pub name: String,
    /// The types as written, without white space or annotations, as Gin prints them.
    pub parameters: Vec<String>,
    pub span: Range<usize>,
    /// The body includes its braces.
    pub body: Range<usize>,
    pub lines: RangeInclusive<usize>,
    /// False for syntax that the grammar does not know, or nested deeper than [`super::syntax::MAX_DEPTH`].
    pub parses: bool,
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}({})", self.class, self.name, self.parameters.join(","))
    }
}

pub fn declared_in(file: &SourceFile) -> Vec<Method> {
    let root = file.root();
    let package = root.children_of(PACKAGE_DECLARATION).next().and_then(|declaration| children(declaration).pop());
    let package = package.map_or(String::new(), |name| tokens(file, name) + ".");
    let mut methods = Vec::new();
    let mut pending = vec![(root, None::<String>, root)];
    while let Some((members, class, declaration)) = pending.pop() {
        for member in children(members) {
            match member.kind() {
                ENUM_BODY_DECLARATIONS | ERROR => pending.push((member, class.clone(), declaration)),
                _ if member.is_any(CLASS_DECLARATIONS) => {
                    let Some((name, body)) = member.field("name").zip(member.field("body")) else {
                        continue;
                    };
                    let outer = class.as_ref().map_or(package.clone(), |outer| format!("{outer}$"));
                    // A class file holds no longer name, which also bounds the work on absurd nesting.
                    if outer.len() <= usize::from(u16::MAX) {
                        pending.push((body, Some(outer + file.text_of(name)), member));
                    }
                }
                _ => methods.extend(class.as_ref().and_then(|class| method(file, member, class, declaration))),
            }
        }
    }
    methods.sort_by_key(|method| method.span.start);
    methods
}

fn method(file: &SourceFile, node: Node, class: &str, class_declaration: Node) -> Option<Method> {
    let (name, parameters_owner) = match node.kind() {
        METHOD_DECLARATION => (file.text_of(node.field("name")?), node),
        CONSTRUCTOR_DECLARATION => ("<init>", node),
        COMPACT_CONSTRUCTOR_DECLARATION => ("<init>", class_declaration),
        _ => return None,
    };
    let parameters = children(parameters_owner.field("parameters")?);
    Some(Method {
        class: class.to_owned(),
        name: name.to_owned(),
        parameters: parameters.into_iter().filter_map(|parameter| parameter_type(file, parameter)).collect(),
        span: node.byte_range(),
        body: node.field("body")?.byte_range(),
        lines: file.line_of(node.start_byte())..=file.line_of(node.end_byte() - 1),
        parses: is_readable(node),
    })
}

fn parameter_type(file: &SourceFile, parameter: Node) -> Option<String> {
    let suffix = match parameter.kind() {
        SPREAD_PARAMETER => "...".to_owned(),
        _ => parameter.field("dimensions").map_or(String::new(), |brackets| tokens(file, brackets)),
    };
    Some(tokens(file, parameter.field("type")?) + &suffix)
}

/// The text of a name or type without white space, comments or annotations.
fn tokens(file: &SourceFile, node: Node) -> String {
    let mut text = String::new();
    let mut skip_until = 0;
    for part in descendants(node) {
        if part.is_extra() || part.is_any(ANNOTATIONS) {
            skip_until = skip_until.max(part.end_byte());
        } else if part.child_count() == 0 && part.start_byte() >= skip_until {
            text.push_str(file.text_of(part));
        }
    }
    text
}
