//! Moves a method into a nested class, an anonymous class or an enum. A method with the old signature calls it, so the
//! class keeps its name and its members.

use itertools::Itertools;

use super::form;
use super::places::{fresh, holds};
use crate::edit::rewrite::code::Code;
use crate::edit::rewrite::draft::Draft;
use crate::edit::rewrite::names::words;
use crate::edit::rewrite::template::Piece;
use crate::edit::rewrite::{Rewrite, Rule};
use crate::source::facts::SymbolKind;
use crate::source::kinds::*;

pub const NESTED: Rule = form("nested-class", "The method does its work in a nested class.", nested);
pub const ANONYMOUS: Rule = form("anonymous-class", "The method does its work in an anonymous class.", anonymous);
pub const ENUM: Rule = form("enum", "The method does its work in an enum.", in_enum);

/// A wrapper has methods of these names, which would take over a plain call.
const INHERITED: &[&str] =
    &["clone", "equals", "finalize", "getClass", "hashCode", "notify", "notifyAll", "toString", "wait"];
const INHERITED_BY_ENUMS: &[&str] =
    &["compareTo", "describeConstable", "getDeclaringClass", "name", "ordinal", "valueOf", "values"];
/// These mean something only in their own class.
const CONTRACTS: &[&str] =
    &["compareTo", "main", "readObject", "readObjectNoData", "readResolve", "writeObject", "writeReplace"];
/// Code that can tell which class it runs in.
const SELF_AWARE: &[&str] =
    &["MethodHandles", "StackWalker", "getEnclosingClass", "getEnclosingMethod", "getStackTrace"];

fn nested(method: Code) -> Option<Rewrite> {
    let moved = Moved::of(method, &[])?;
    let class = fresh(method, "Wrapper");
    let (modifiers, receiver) =
        if moved.is_static { ("private static", class.clone()) } else { ("private", format!("new {class}()")) };
    moved.behind(&NESTED, &receiver, &format!("\n\n{modifiers} final class {class} {{\n\t{method}\n}}"))
}

fn anonymous(method: Code) -> Option<Rewrite> {
    let moved = Moved::of(method, &[])?;
    let modifiers = method.children().into_iter().filter(|it| it.is(MODIFIERS)).flat_map(Code::children);
    let declaration = match modifiers.into_iter().find(|it| it.text() == "static") {
        Some(word) => {
            let after = &method.context.file.text()[word.end()..];
            let rest = word.end() + after.len() - after.trim_start().len();
            format!("{}{}", Piece::Kept(method.start()..word.start()), Piece::Kept(rest..method.end()))
        }
        None => method.to_string(),
    };
    moved.behind(&ANONYMOUS, &format!("new Object() {{\n\t\t{declaration}\n\t}}"), "")
}

fn in_enum(method: Code) -> Option<Rewrite> {
    let moved = Moved::of(method, INHERITED_BY_ENUMS).filter(|_| !needs_instance(method))?;
    let (class, constant) = (fresh(method, "Wrapper"), fresh(method, "ONLY"));
    let receiver = if moved.is_static { class.clone() } else { format!("{class}.{constant}") };
    moved.behind(&ENUM, &receiver, &format!("\n\nprivate enum {class} {{\n\t{constant};\n\n\t{method}\n}}"))
}

fn needs_instance(method: Code) -> bool {
    let unqualified = method.descendants().filter(|it| it.field("object").is_none());
    let mut members = unqualified.filter(|it| it.is(IDENTIFIER) || it.is(METHOD_INVOCATION)).filter_map(Code::symbol);
    members.any(|it| matches!(it.kind, SymbolKind::Field | SymbolKind::Method) && !it.is_static())
}

struct Moved<'a> {
    method: Code<'a>,
    is_static: bool,
}

impl<'a> Moved<'a> {
    fn of(method: Code<'a>, also_inherited: &[&str]) -> Option<Moved<'a>> {
        let name = method.of(METHOD_DECLARATION)?.field("name")?.text();
        method.parent()?.parent()?.of(CLASS_DECLARATION)?;
        let is_taken = |word: &str| INHERITED.contains(&word) || also_inherited.contains(&word);
        let plain_calls = method.descendants().filter(|it| it.is(METHOD_INVOCATION) && it.field("object").is_none());
        let mut called = plain_calls.filter_map(|call| call.field("name")).map(Code::text);
        let mut header = method.children().into_iter().filter(|it| !it.is(BLOCK));
        let stays = is_taken(name)
            || CONTRACTS.contains(&name)
            || method.has_modifier("synchronized")
            || header.any(|it| holds(it, &[ANNOTATION, MARKER_ANNOTATION, LINE_COMMENT]))
            || holds(method, &[THIS, SUPER])
            || called.any(|called| called == name || is_taken(called))
            || words(method.text()).any(|word| SELF_AWARE.contains(&word));
        (!stays).then(|| Moved { method, is_static: method.has_modifier("static") })
    }

    /// Leaves a method that passes the call on to `receiver`, and then `wrapper`.
    fn behind(&self, rule: &Rule, receiver: &str, wrapper: &str) -> Option<Rewrite> {
        let method = self.method;
        let signature = method.text()[..method.field("body")?.start() - method.start()].split_whitespace().join(" ");
        let name_of = |it: &Code<'a>| it.field("name").or_else(|| it.children().last()?.field("name"));
        let parameters: Option<Vec<_>> = method.field("parameters")?.children().iter().map(name_of).collect();
        let arguments = parameters?.into_iter().map(Code::text).join(", ");
        let result = if method.field("type")?.is(VOID_TYPE) { "" } else { "return " };
        let name = method.field("name")?.text();
        let mut draft = Draft::new(rule, method);
        draft.replace(method, format!("{signature} {{\n\t{result}{receiver}.{name}({arguments});\n}}{wrapper}"));
        draft.finish()
    }
}
