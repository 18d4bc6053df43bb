//! A `StringReader` or `StringWriter` that serves the project's own code becomes a nested class without a lock.

use super::locals;
use super::unlock_buffer::{self, STRING_WRITER};
use crate::edit::rewrite::{BUILDER, Code, Draft, Home, Rewrite, Rule, STRING};
use crate::source::facts::{Symbol, SymbolKind};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "unlock-stream",
    why: "Reads or writes a string through a private class that takes no lock for each character. Its methods do what \
          those of the JDK's class do, as long as one thread uses it at a time.",
    cues: &["StringReader", "StringWriter"],
    find,
};

struct Twin {
    original: &'static str,
    /// What other code may know the object as.
    supertypes: &'static [&'static str],
    /// The methods that it can be asked for without being handed on.
    methods: &'static str,
    name: &'static str,
    comment: &'static str,
    /// What follows the name, in which `SELF` is the class.
    source: &'static str,
}

const READER: Twin = Twin {
    original: "java.io.StringReader",
    supertypes: &["java.io.Reader"],
    methods: "close mark markSupported read ready reset skip",
    name: "UnsynchronizedStringReader",
    comment: "Reads a string, and takes no lock to do so.",
    source: include_str!("reader.txt"),
};

const WRITER: Twin = Twin {
    original: STRING_WRITER,
    supertypes: &["java.io.Writer", "java.lang.Appendable"],
    methods: "append close flush toString write",
    name: "UnsynchronizedStringWriter",
    comment: "Gathers text, and takes no lock to do so.",
    source: include_str!("writer.txt"),
};

/// The classes that the sources name.
const NAMED: [&str; 10] = [
    STRING,
    STRING_WRITER,
    BUILDER,
    "java.io.IOException",
    "java.io.Reader",
    "java.io.Writer",
    "java.lang.CharSequence",
    "java.lang.IllegalArgumentException",
    "java.lang.IndexOutOfBoundsException",
    "java.lang.Math",
];

fn find(code: Code) -> Option<Rewrite> {
    let class = code.of(OBJECT_CREATION_EXPRESSION)?.created_class()?;
    let twin = [READER, WRITER].into_iter().find(|it| it.original == class)?;
    if class == STRING_WRITER && (!code.call()?.arguments.is_empty() || unlock_buffer::find(code).is_some()) {
        return None;
    }
    let local = locals::initialised_by(code);
    let mentions = locals::mentions(code);
    let is_called = |mention: Code| {
        // JDKs differ in what they throw for a null array with a bad range.
        let call = mention.receiver_of().filter(|call| call.is_named(twin.methods) && call.arguments.len() < 3);
        call.is_some_and(|call| call.name() != "append" || call.code.is_statement())
    };
    let is_handed_on = |mention: Code| {
        // The JDK's own classes read and write in bulk, and may hand the object to other threads.
        let taker = taken_by(mention).filter(|(method, _)| !method.owner.starts_with("java"));
        // A constructor may keep a writer where a subclass or a caller can ask for its buffer.
        let taker = taker.filter(|(method, _)| class != STRING_WRITER || method.kind != SymbolKind::Constructor);
        taker.is_some_and(|(_, parameter)| twin.supertypes.contains(&parameter))
    };
    if !mentions.iter().all(|&it| is_called(it) || is_handed_on(it))
        || local.is_some_and(|(it, _)| it.is_captured())
        || tests_for(code, class)
    {
        return None;
    }

    let mut draft = Draft::new(&RULE, code);
    let source = draft.spell(twin.source, &NAMED);
    let name = draft.add(Home::of(code, SymbolKind::Type)?.nested_class(twin.name, twin.comment, &source));
    draft.replace(code.field("type")?, &name);
    if let Some((local, declaration)) = local {
        let ty = declaration.field("type")?;
        if local.ty().is(class) && ty.text() != "var" {
            draft.replace(ty, &name);
        }
        draft.claim(local);
    }
    draft.needs(mentions.into_iter().all(is_called));
    draft.finish()
}

/// The method or constructor that gets this argument, and the type of its parameter.
fn taken_by(argument: Code<'_>) -> Option<(&Symbol, &str)> {
    let list = argument.wrapped().parent_of(ARGUMENT_LIST)?;
    // To javac, a call of `this` or `super` ends before its semicolon.
    let call = argument.facts().expression(list.node.parent()?.start_byte()..list.node.end_byte())?;
    let method = &argument.facts()[call.symbol?];
    let position = list.children().iter().position(|&it| it == argument.wrapped())?;
    Some((method, method.parameters.get(position)?))
}

/// Whether the file asks an object if it is of `class`, or casts it to that.
fn tests_for(site: Code, class: &str) -> bool {
    let types = site.facts().symbols().filter(|(_, it)| it.kind == SymbolKind::Type && site.facts()[it.ty].is(class));
    let mut mentions = types.flat_map(|(id, _)| site.context.uses(id)).filter_map(Code::parent);
    mentions.any(|it| it.is_any(&[INSTANCEOF_EXPRESSION, CAST_EXPRESSION, CLASS_LITERAL, TYPE_PATTERN]))
}

#[cfg(test)]
mod tests;
