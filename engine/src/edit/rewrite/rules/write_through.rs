//! `out.write(quote(s))` becomes `quote(s, out)`, where the first `quote` only runs the second on a buffer of its own.

use itertools::Itertools;

use super::locals;
use super::unlock_buffer::STRING_WRITER;
use crate::edit::rewrite::{BUILDER, Call, Code, Draft, Rewrite, Rule, STRING, Variable};
use crate::source::kinds::*;
use crate::source::syntax;

pub const RULE: Rule = Rule {
    name: "write-through",
    why: "Writes straight to the destination, instead of to a buffer that is then copied there. The method that is now \
          called is the one that filled the buffer, and all that it does with it is to add text.",
    cues: &["write", "append"],
    find,
};

const APPENDABLE: &str = "java.lang.Appendable";
const IO_EXCEPTION: &str = "java.io.IOException";
/// These give back just the text that they were given.
const BUFFERS: [&str; 4] = [BUILDER, "java.lang.StringBuffer", STRING_WRITER, "java.io.CharArrayWriter"];
/// How many methods deep the buffer is followed.
const CALL_DEPTH: usize = 3;

fn find(code: Code) -> Option<Rewrite> {
    let write = code.call().filter(|it| adds_text(it) && code.is_statement())?;
    let [text] = write.arguments[..] else { return None };
    let output = write.target()?;
    // The filling method, or another thread, could use a field or an argument while the text is half written.
    let destination = output.of(IDENTIFIER)?.local().filter(|it| it.uses_in(text).is_empty())?;
    let wrapper = text.bare().call().filter(|it| text.has_type(STRING) && it.receiver.is_none())?;
    let (fill, position) = filling(&wrapper)?;
    let may_throw_more = !fill.method.thrown.is_empty() && write.method.thrown.is_empty();
    // A buffer with a lock would take it several times, and let other threads in between.
    let is_locked = output.has_type("java.lang.StringBuffer");
    let mut arguments = wrapper.arguments;
    arguments.insert(position, output);
    let fits = output.is_a(&fill.method.parameters[position]) && !may_choose_overload(code, &fill, &arguments);
    if may_throw_more || is_locked || !fits {
        return None;
    }

    let mut draft = Draft::new(&RULE, code);
    draft.replace(code, format!("{}({})", fill.name(), arguments.iter().join(", ")));
    draft.claim(destination);
    // A failure half way now leaves some text behind.
    draft.needs(false);
    draft.finish()
}

/// Whether arguments of narrower types than `fill` declares could select another method of its name.
fn may_choose_overload(site: Code, fill: &Call, arguments: &[Code]) -> bool {
    let classes = site.ancestors().filter_map(Code::class).collect_vec();
    let namesakes = site.facts().symbols().map(|(_, it)| it).filter(|it| it.name == fill.name());
    let mut rivals = namesakes.filter(|it| it.parameters.len() == arguments.len() && !std::ptr::eq(*it, fill.method));
    let has_rival = rivals.any(|it| classes.iter().any(|class| class.name == it.owner))
        || classes.iter().flat_map(|it| &it.inherited_methods).any(|it| it == fill.name());
    has_rival && !arguments.iter().zip(&fill.method.parameters).all(|(it, ty)| it.has_type(ty))
}

fn adds_text(call: &Call) -> bool {
    call.is(APPENDABLE, "append") || call.is("java.io.Writer", "write")
}

/// The call by which a method fills the buffer whose text it returns, and the buffer's place among the arguments. The
/// others are the method's own parameters, in order.
fn filling<'a>(wrapper: &Call<'a>) -> Option<(Call<'a>, usize)> {
    let is_plain = |call: &Call| !call.method.varargs && !call.method.has("synchronized") && call.receiver.is_none();
    let statements = wrapper.declaration().filter(|_| is_plain(wrapper))?.field("body")?.statements();
    let (shortcuts, rest) = statements.split_at(statements.iter().position(|it| !it.is(IF_STATEMENT))?);
    let creation = rest[0].only_declarator()?.field("value")?.of(OBJECT_CREATION_EXPRESSION)?;
    let is_buffer = creation.created_class().is_some_and(|it| BUFFERS.contains(&it))
        || creation.ty()?.is_plain_buffer && creation.child_of_kind(CLASS_BODY).is_none();
    let (buffer, _) = locals::initialised_by(creation).filter(|_| is_buffer)?;
    let starts_empty = creation.call()?.arguments.iter().all(|it| it.has_type("int") && it.is_pure());

    let (fill, position) = buffer.uses().first()?.argument_of().filter(|(call, _)| is_plain(call))?;
    let returned = |statement: Code<'a>| {
        statement.of(RETURN_STATEMENT)?.only_child()?.call().filter(|it| it.name() == "toString")?.target()
    };
    let gives_text = match rest[1..].iter().flat_map(|&it| unguarded(it)).collect_vec()[..] {
        [only] => returned(only) == Some(fill.code) && returns(&fill, position),
        [first, last] => first.expression() == Some(fill.code) && returned(last)?.local() == Some(buffer),
        _ => false,
    };
    let passed = fill.arguments.iter().map(|it| it.local()).filter(|&it| it != Some(buffer));
    let passes_parameters = passed.eq((0..wrapper.arguments.len()).map(|at| wrapper.parameter(at)));
    let keeps_types = fill.method.parameters.iter().enumerate().filter(|&(at, _)| at != position).map(|(_, it)| it);
    let own = fill.declaration()?.field("body")?.statements();
    let has_shortcuts = shortcuts.len() <= own.len()
        && shortcuts.iter().zip(own).all(|(&ours, theirs)| is_same_shortcut(ours, theirs, &fill, position).is_some());
    (starts_empty
        && !(rest.iter().any(|it| it.is_try()) && has_other_io(fill.declaration()?))
        && gives_text
        && passes_parameters
        && keeps_types.eq(&wrapper.method.parameters)
        && has_shortcuts
        && is_only_added_to(fill.parameter(position)?, CALL_DEPTH))
    .then_some((fill, position))
}

/// The statements of a `try` that only handles what a buffer in memory never throws, or else the statement itself.
fn unguarded(statement: Code<'_>) -> Vec<Code<'_>> {
    let is_idle = |handler: Code| {
        let exception = handler.child_of_kind(CATCH_FORMAL_PARAMETER).and_then(Code::declared_local);
        exception.is_some_and(|it| it.ty().is(IO_EXCEPTION))
    };
    match statement.children()[..] {
        [body, handler] if statement.is(TRY_STATEMENT) && is_idle(handler) => body.statements(),
        _ => vec![statement],
    }
}

/// Whether a method can throw an `IOException` other than by adding text, so that a handler round it is not idle.
fn has_other_io(method: Code) -> bool {
    method.reachable().any(|part| match part.call() {
        Some(call) if adds_text(&call) || call.declaration().is_some() => false,
        Some(_) => part.facts().thrown(part.node).any(|it| it.is_checked_exception()),
        None => part.is(THROW_STATEMENT) && part.only_child().is_some_and(|it| it.is_a(IO_EXCEPTION)),
    })
}

/// Whether the method always returns its parameter.
fn returns(call: &Call, position: usize) -> bool {
    let mut exits = call.declaration().into_iter().flat_map(Code::descendants).filter(|it| it.is(RETURN_STATEMENT));
    exits.all(|it| it.only_child().and_then(Code::local) == call.parameter(position))
}

/// `if (s == null) return "x";` has its like in `if (s == null) { out.write("x"); return; }`.
fn is_same_shortcut<'a>(ours: Code<'a>, theirs: Code<'a>, fill: &Call<'a>, position: usize) -> Option<()> {
    let ([exit], [write, leave]) = (
        &ours.field("consequence")?.statements()[..],
        &theirs.of(IF_STATEMENT)?.field("consequence")?.statements()[..],
    ) else {
        return None;
    };
    let write = write.expression()?.call().filter(|it| adds_text(it) && it.arguments.len() == 1)?;
    let text = exit.of(RETURN_STATEMENT)?.only_child()?.known_string()?;
    // A parameter of the filling method stands for the argument that it is given.
    let given = |name: Code<'a>| {
        let at = (0..fill.arguments.len()).find(|&at| name.local().is_some() && fill.parameter(at) == name.local());
        at.map_or(name, |at| fill.arguments[at])
    };
    let tokens = |test: Code<'a>| {
        let leaves = syntax::descendants(test.node).filter(|it| it.child_count() == 0 && !it.is_extra());
        leaves.map(move |node| given(Code { node, ..test })).map(|it| (it.text(), it.facts().symbol_id(it.node)))
    };
    (tokens(ours.condition()?).eq(tokens(theirs.condition()?))
        && ours.condition()?.is_pure()
        && !ours.has("alternative")
        && leave.is(RETURN_STATEMENT)
        && write.target()?.local() == fill.parameter(position)
        && write.arguments[0].known_string() == Some(text))
    .then_some(())
}

/// Whether a method could not tell if its parameter holds text already, and leaves it open.
fn is_only_added_to(parameter: Variable, depth: usize) -> bool {
    parameter.uses().into_iter().all(|mention| {
        let end = mention.chain_end();
        let is_handed_on = |(call, at): (Call, usize)| {
            let next = call.parameter(at).filter(|_| depth > 0 && call.code.is_statement());
            next.is_some_and(|it| it == parameter || is_only_added_to(it, depth - 1))
        };
        // A handler would now catch the failures of the real destination.
        (mention.has_type(BUILDER) || !mention.is_in_try())
            && mention.later_calls().all(|it| adds_text(&it))
            && (end.is_statement() || end.has_parent(RETURN_STATEMENT) || end.argument_of().is_some_and(is_handed_on))
    }) && !parameter.is_captured()
}

#[cfg(test)]
mod tests {
    use crate::edit::rewrite::examples::{Example::*, check};

    macro_rules! with_tag {
        ($members:literal) => {
            concat!(
                $members,
                r#"private static String tag(String s) {
                     StringBuilder b = new StringBuilder(); tag(b, s); return b.toString();
                 }"#
            )
        };
    }

    macro_rules! with_quote {
        ($members:literal, $empty:literal) => {
            concat!(
                $members,
                r#"static String quote(String s) {
                       if (s == null) { return "nil"; }
                       java.io.Writer w = new java.io.StringWriter(s.length() + 2);
                       try { return quote(s, w).toString(); } catch (java.io.IOException e) { return ""; }
                   }
                   static java.io.Writer quote(String text, java.io.Writer w) throws java.io.IOException {
                       if (text == null) { w.write("#,
                $empty,
                r#"); return w; }
                       w.append('"').append(text).write('"'); return w;
                   }"#
            )
        };
    }

    macro_rules! with_writer {
        ($statement:literal, $character:literal) => {
            concat!(
                "static final class Text extends java.io.Writer {
                     final StringBuilder all = new StringBuilder();
                     public void write(char[] a, int from, int n) { all.append(a, from, n); }
                     public void write(int c) { all.append((char) ",
                $character,
                "); }
                     public void flush() { } public void close() { }
                     public String toString() { return all.toString(); }
                 }
                 static String tag(String s) throws java.io.IOException {
                     Text w = new Text(); tag(s, w); return w.toString();
                 }
                 static void tag(String s, java.io.Writer w) throws java.io.IOException { w.write('<'); w.write(s); }
                 void f(java.io.Writer out, String s) throws java.io.IOException { ",
                $statement,
                " }"
            )
        };
    }

    #[test]
    fn examples() {
        check(
            &super::RULE,
            &[
                Unproved(
                    with_tag!(
                        "static void f(String s, StringBuilder out) { out.append(tag(s.trim())); }
                         static void tag(StringBuilder b, String s) { b.append('<').append(s); }"
                    ),
                    with_tag!(
                        "static void f(String s, StringBuilder out) { tag(out, s.trim()); }
                         static void tag(StringBuilder b, String s) { b.append('<').append(s); }"
                    ),
                ),
                Unproved(
                    with_quote!("void f(java.io.Writer out) throws Exception { out.write(quote(null)); }", r#""nil""#),
                    with_quote!("void f(java.io.Writer out) throws Exception { quote(null, out); }", r#""nil""#),
                ),
                Unproved(with_writer!("out.write(tag(s));", "c"), with_writer!("tag(s, out);", "c")),
                Trap(with_writer!("out.write(tag(s));", "(c + 1)")),
                Trap(with_quote!("void f(java.io.Writer out) throws Exception { out.write(quote(null)); }", r#""""#)),
                Trap(with_quote!("void f(java.io.PrintWriter out) { out.write(quote(null)); }", r#""nil""#)),
                Trap(with_tag!(
                    "void f(String s, StringBuilder out) { out.append(tag(s)); }
                     static void tag(StringBuilder b, String s) { b.append(s).append(b.length()); }"
                )),
                Trap(with_tag!(
                    "void f(String s, StringBuilder out) { out.append(tag(s)); }
                     static void tag(StringBuilder b, String s) { b.append(s).reverse(); }"
                )),
                Trap(with_tag!(
                    "void f(String s, StringBuilder out) { out.append(tag(s)); }
                     static void tag(StringBuilder b, String s) { b.append(s).append(b); }"
                )),
                Trap(with_tag!(
                    "final StringBuilder out = new StringBuilder(); void f(String s) { out.append(tag(s)); }
                     static void tag(StringBuilder b, String s) { b.append(s); }"
                )),
                Trap(
                    "void f(StringBuilder out) { out.append(tag(out)); }
                     static String tag(Object o) {
                         StringBuilder b = new StringBuilder(); tag(b, o); return b.toString();
                     }
                     static void tag(StringBuilder b, Object o) { b.append('<').append(o); }",
                ),
                Trap(
                    "void f(String s, StringBuilder out) { out.append(tag(s)); }
                     static String tag(Object o) {
                         StringBuilder b = new StringBuilder(); tag(b, o); return b.toString();
                     }
                     static void tag(StringBuilder b, Object o) { b.append(o); }
                     static void tag(StringBuilder b, String s) { b.append('<').append(s); }",
                ),
                Trap(
                    r#"void f(java.io.Reader in, java.io.Writer out) throws Exception { out.write(first(in)); }
                       static String first(java.io.Reader in) {
                           java.io.Writer w = new java.io.StringWriter();
                           try { first(in, w); return w.toString(); } catch (java.io.IOException e) { return ""; }
                       }
                       static void first(java.io.Reader in, java.io.Writer w) throws java.io.IOException {
                           w.write(in.read());
                       }"#,
                ),
                Trap(with_tag!(
                    "void f(String s, java.io.Writer out) throws Exception { out.write(tag(s)); }
                     static void tag(Appendable b, String s) { try { b.append(s); } catch (java.io.IOException e) { } }"
                )),
                Trap(
                    "static class Loud extends java.io.StringWriter {
                         public String toString() { return super.toString().toUpperCase(); }
                     }
                     void f(String s, java.io.StringWriter out) { out.write(tag(s)); }
                     static String tag(String s) { Loud w = new Loud(); tag(w, s); return w.toString(); }
                     static void tag(java.io.StringWriter w, String s) { w.write(s); }",
                ),
                Trap(
                    r#"void f(String s, StringBuilder out) { out.append(tag(s)); }
                       static String tag(String s) {
                           StringBuilder b = new StringBuilder("<"); tag(b, s); return b.toString();
                       }
                       static void tag(StringBuilder b, String s) { b.append(s); }"#,
                ),
                Trap(
                    "void f(String s, StringBuilder out) { out.append(tag(s)); }
                     static String tag(String s) {
                         StringBuilder b = new StringBuilder(); tag(b, s); return b.toString().trim();
                     }
                     static void tag(StringBuilder b, String s) { b.append(s); }",
                ),
            ],
        );
    }
}
