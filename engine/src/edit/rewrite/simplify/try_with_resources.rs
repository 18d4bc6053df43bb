//! A `finally` that only closes a resource becomes try-with-resources.

use super::{Code, Draft, Piece, Rewrite, Rule, has_comment};
use crate::edit::rewrite::analysis::is_among;
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "try-with-resources",
    why: "Closes the resource at the same points. The forms differ only where the body and `close` both throw: \
          `finally` loses the first exception, and this keeps it.",
    cues: &["finally"],
    find,
};

const IN_MEMORY: &str =
    "ByteArrayInputStream ByteArrayOutputStream CharArrayReader CharArrayWriter StringReader StringWriter";
const WRAPPERS: &str = "BufferedInputStream BufferedReader DataInputStream InputStreamReader LineNumberReader \
    PushbackInputStream PushbackReader PrintWriter Scanner";

fn find(code: Code) -> Option<Rewrite> {
    // A `catch` would run after the resource is closed, and no longer before.
    let [body, finally] = code.of(TRY_STATEMENT)?.children()[..] else { return None };
    let mut closing = finally.of(FINALLY_CLAUSE)?.only_child()?.only_child()?;
    let guard = closing.of(IF_STATEMENT).filter(|it| !it.has("alternative"));
    if let Some(guard) = guard {
        let [statement] = guard.field("consequence")?.statements()[..] else { return None };
        closing = statement;
    }
    let close = closing.of(EXPRESSION_STATEMENT)?.only_child()?.call_of("java.lang.AutoCloseable", "close")?;
    let resource = close.receiver?.local().filter(|_| close.arguments.is_empty())?;
    let declaration = resource.own_statement().filter(|it| it.next_sibling() == Some(code))?;
    let tests_null = |guard: Code| {
        let sides = guard.condition().and_then(Code::sides);
        sides.is_some_and(|(left, operator, right)| {
            left.local() == Some(resource) && operator == "!=" && right.is(NULL_LITERAL)
        })
    };
    let is_used_later = resource.uses().iter().any(|it| !code.contains(*it));
    if code.facts().release < 7 || is_used_later || !guard.is_none_or(tests_null) {
        return None;
    }

    let mut draft = Draft::new(&RULE, code);
    let value = match (resource.initialiser()?, &resource.writes()[..]) {
        (value, []) => value,
        (nothing, [write]) if nothing.is(NULL_LITERAL) && guard.is_some() => {
            let statement = write.parent().filter(|it| body.statements().first() == Some(it) && !has_comment(*it))?;
            draft.remove(statement)?;
            write.field("right").filter(|it| resource.uses_in(*it).is_empty())?
        }
        _ => return None,
    };
    if guard.is_none() && !value.is_non_null() || value.text().contains('\n') {
        return None;
    }
    let declared = Piece::Kept(declaration.field("type")?.start()..resource.declarator()?.field("name")?.end());
    let gap = Piece::Kept(code.start() + "try".len()..body.start());
    draft.replace_range(declaration.start()..body.start(), format!("try ({declared} = {value}){gap}"));
    draft.replace_range(body.end()..code.end(), "");
    draft.needs(closes_quietly(value));
    draft.finish().filter(|_| !declaration.is_annotated(&[]))
}

fn closes_quietly(value: Code) -> bool {
    let name = value.created_class().and_then(|it| it.rsplit('.').next()).unwrap_or_default();
    let wrapped = value.bare().call().and_then(|call| call.arguments.first().copied());
    let wrapped = wrapped.map(|it| it.local().and_then(|local| local.fixed_value()).unwrap_or(it));
    is_among(name, IN_MEMORY)
        || is_among(name, WRAPPERS)
            && wrapped.is_some_and(|it| closes_quietly(it) || name == "Scanner" && it.has_type("java.lang.String"))
}
