//! The methods that a file declares.

use std::fmt;
use std::ops::{Range, RangeInclusive};

use tree_sitter::Node;

use super::SourceFile;
use super::syntax::{MAX_DEPTH, children, descendants, with_depths};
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
    /// With its braces.
    pub body: Range<usize>,
    pub lines: RangeInclusive<usize>,
    /// False for syntax that the grammar does not know, or nested deeper than [`MAX_DEPTH`].
    pub parses: bool,
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}({})", self.class, self.name, self.parameters.join(","))
    }
}

pub(super) fn declared_in(file: &SourceFile) -> Vec<Method> {
    let root = file.tree().root_node();
    let package = children(root)
        .into_iter()
        .find(|node| node.kind() == PACKAGE_DECLARATION)
        .and_then(|declaration| children(declaration).pop())
        .map_or(String::new(), |name| tokens(file, name) + ".");
    let mut methods = Vec::new();
    let mut pending = vec![(root, None::<String>, root)];
    while let Some((members, class, declaration)) = pending.pop() {
        for member in children(members) {
            match member.kind() {
                ENUM_BODY_DECLARATIONS | ERROR => pending.push((member, class.clone(), declaration)),
                CLASS_DECLARATION
                | INTERFACE_DECLARATION
                | ENUM_DECLARATION
                | RECORD_DECLARATION
                | ANNOTATION_TYPE_DECLARATION => {
                    let Some((name, body)) = member.child_by_field_name("name").zip(member.child_by_field_name("body"))
                    else {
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
        METHOD_DECLARATION => (file.text_of(node.child_by_field_name("name")?), node),
        CONSTRUCTOR_DECLARATION => ("<init>", node),
        COMPACT_CONSTRUCTOR_DECLARATION => ("<init>", class_declaration),
        _ => return None,
    };
    let parameters = children(parameters_owner.child_by_field_name("parameters")?);
    Some(Method {
        class: class.to_owned(),
        name: name.to_owned(),
        parameters: parameters.into_iter().filter_map(|parameter| parameter_type(file, parameter)).collect(),
        span: node.byte_range(),
        body: node.child_by_field_name("body")?.byte_range(),
        lines: file.line_of(node.start_byte())..=file.line_of(node.end_byte() - 1),
        parses: !node.has_error() && with_depths(node).all(|(_, depth)| depth <= MAX_DEPTH),
    })
}

fn parameter_type(file: &SourceFile, parameter: Node) -> Option<String> {
    let suffix = match parameter.kind() {
        SPREAD_PARAMETER => "...".to_owned(),
        _ => parameter.child_by_field_name("dimensions").map_or(String::new(), |brackets| tokens(file, brackets)),
    };
    Some(tokens(file, parameter.child_by_field_name("type")?) + &suffix)
}

/// The text of a name or type without white space, comments or annotations.
fn tokens(file: &SourceFile, node: Node) -> String {
    let mut text = String::new();
    let mut skip_until = 0;
    for part in descendants(node) {
        if part.is_extra() || part.kind().ends_with("annotation") {
            skip_until = skip_until.max(part.end_byte());
        } else if part.child_count() == 0 && part.start_byte() >= skip_until {
            text.push_str(file.text_of(part));
        }
    }
    text
}
