//! Moves a method into a nested class, an anonymous class or an enum. A method with the old signature calls it, so the
//! class keeps its name and its members.

use itertools::Itertools;

use super::places::fresh;
use super::{Code, Piece, Rewrite, Rule, form};
use crate::edit::rewrite::names::words;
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
    let class = fresh(movable(method, &[])?, "Wrapper");
    let (modifiers, receiver) = if method.has_modifier("static") {
        ("private static", class.clone())
    } else {
        ("private", format!("new {class}()"))
    };
    delegate(&NESTED, method, &receiver, &format!("\n\n{modifiers} final class {class} {{\n\t{method}\n}}"))
}

fn anonymous(method: Code) -> Option<Rewrite> {
    let modifiers = movable(method, &[])?.child_of_kind(MODIFIERS);
    let declaration = match modifiers.into_iter().flat_map(Code::children).find(|it| it.text() == "static") {
        Some(word) => {
            let after = &method.context.file.text()[word.end()..];
            let rest = word.end() + after.len() - after.trim_start().len();
            format!("{}{}", Piece::Kept(method.start()..word.start()), Piece::Kept(rest..method.end()))
        }
        None => method.to_string(),
    };
    delegate(&ANONYMOUS, method, &format!("new Object() {{\n\t\t{declaration}\n\t}}"), "")
}

fn in_enum(method: Code) -> Option<Rewrite> {
    movable(method, INHERITED_BY_ENUMS).filter(|_| !needs_instance(method))?;
    let (class, constant) = (fresh(method, "Wrapper"), fresh(method, "ONLY"));
    let receiver = if method.has_modifier("static") { class.clone() } else { format!("{class}.{constant}") };
    delegate(&ENUM, method, &receiver, &format!("\n\nprivate enum {class} {{\n\t{constant};\n\n\t{method}\n}}"))
}

fn needs_instance(method: Code) -> bool {
    let unqualified = method.descendants().filter(|it| !it.has("object"));
    let mut members = unqualified.filter(|it| it.is_any(&[IDENTIFIER, METHOD_INVOCATION])).filter_map(Code::symbol);
    members.any(|it| matches!(it.kind, SymbolKind::Field | SymbolKind::Method) && !it.is_static())
}

/// The method, if it means the same in a wrapper that also inherits these names.
fn movable<'a>(method: Code<'a>, also_inherited: &[&str]) -> Option<Code<'a>> {
    let name = method.of(METHOD_DECLARATION)?.name()?;
    method.parent()?.parent()?.of(CLASS_DECLARATION)?;
    let is_taken = |word: &str| INHERITED.contains(&word) || also_inherited.contains(&word);
    let plain_calls = method.descendants().filter(|it| it.is(METHOD_INVOCATION) && !it.has("object"));
    let mut called = plain_calls.filter_map(Code::name);
    let mut header = method.children().into_iter().filter(|it| !it.is(BLOCK));
    let stays = is_taken(name)
        || CONTRACTS.contains(&name)
        || method.has_modifier("synchronized")
        || header.any(|it| it.holds(&[ANNOTATION, MARKER_ANNOTATION, LINE_COMMENT]))
        || method.holds(&[THIS, SUPER])
        || called.any(|called| called == name || is_taken(called))
        || words(method.text()).any(|word| SELF_AWARE.contains(&word));
    (!stays).then_some(method)
}

/// Leaves a method that passes the call on to `receiver`, and then `wrapper`.
fn delegate(rule: &Rule, method: Code, receiver: &str, wrapper: &str) -> Option<Rewrite> {
    let signature = method.text()[..method.field("body")?.start() - method.start()].split_whitespace().join(" ");
    let parameters = method.field("parameters")?.children().into_iter();
    let names: Option<Vec<_>> = parameters.map(|it| it.name().or_else(|| it.children().last()?.name())).collect();
    let arguments = names?.join(", ");
    let result = if method.field("type")?.is(VOID_TYPE) { "" } else { "return " };
    let name = method.name()?;
    rule.replace(method, format!("{signature} {{\n\t{result}{receiver}.{name}({arguments});\n}}{wrapper}"))
}
