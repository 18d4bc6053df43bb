//! Converts between the forms of loop.

use itertools::Itertools;

use super::places::{contents, is_free_statement, would_capture};
use super::{Code, Draft, Piece, Rewrite, Rule, form};
use crate::source::kinds::*;

pub const FOR_TO_WHILE: Rule = form("for-to-while", "The `for` is written as a `while`.", for_to_while);
pub const WHILE_TO_FOR: Rule = form("while-to-for", "The `while` is written as a `for`.", while_to_for);
pub const DO_TO_WHILE: Rule = form("do-to-while", "The `do` is written as a loop that ends in its test.", do_to_while);
pub const EACH_TO_FOR: Rule = form("each-to-for", "The for-each is written with an index or an iterator.", each_to_for);

fn for_to_while(code: Code) -> Option<Rewrite> {
    let body = code.of(FOR_STATEMENT).filter(|&it| is_free_statement(it))?.field("body")?;
    let (inits, updates, condition) = (code.fields("init"), code.fields("update"), code.field("condition"));
    if condition.is_some_and(Code::binds_pattern) || !updates.iter().all(|&update| may_follow(body, update)) {
        return None;
    }
    let as_statement = |it: &Code| if it.is(LOCAL_VARIABLE_DECLARATION) { it.to_string() } else { format!("{it};") };
    let mut lines = inits.iter().map(as_statement).collect_vec();
    lines.push(format!("while ({}) {{", condition.map_or("true".to_owned(), |it| it.to_string())));
    lines.push(format!("\t{}", contents(body)));
    lines.extend(updates.iter().map(|update| format!("\t{update};")));
    lines.push("}".to_owned());

    let scope = code.ancestors().find(|it| !it.is(SWITCH_BLOCK_STATEMENT_GROUP))?;
    let later = &code.context.file.text()[code.end()..scope.end()];
    let needs_block = inits.iter().any(|&init| would_capture(init, later));
    FOR_TO_WHILE.replace(code, if needs_block { format!("{{\n\t{}\n}}", lines.join("\n\t")) } else { lines.join("\n") })
}

fn while_to_for(code: Code) -> Option<Rewrite> {
    let condition = code.of(WHILE_STATEMENT)?.field("condition")?;
    WHILE_TO_FOR.replace_range(code, code.start()..condition.end(), format!("for (; {};)", condition.only_child()?))
}

fn do_to_while(code: Code) -> Option<Rewrite> {
    let (body, condition) = (code.of(DO_STATEMENT)?.field("body")?, code.field("condition")?);
    if condition.binds_pattern() || condition.constant().is_some() || !may_follow(body, condition) {
        return None;
    }
    DO_TO_WHILE
        .replace(code, format!("while (true) {{\n\t{}\n\tif (!{condition}) {{\n\t\tbreak;\n\t}}\n}}", contents(body)))
}

/// Whether code from a loop's header may stand at the end of its body, and still runs after each turn.
fn may_follow(body: Code, code: Code) -> bool {
    !body.holds(&[CONTINUE_STATEMENT]) && !body.always_jumps() && !would_capture(body, code.text())
}

fn each_to_for(code: Code) -> Option<Rewrite> {
    let source = code.of(ENHANCED_FOR_STATEMENT)?.field("value")?;
    let (name, ty, body) = (code.field("name")?, code.field("type")?, code.field("body")?);
    let first = code.children().into_iter().next()?;
    let variable = Piece::Kept(first.start()..code.field("dimensions").unwrap_or(name).end());
    if name.text() == source.text() {
        return None;
    }
    let mut draft = Draft::new(&EACH_TO_FOR, code);
    let (header, element) = if source.ty()?.element.is_some() {
        source.of(IDENTIFIER)?.local().filter(|it| !it.is_written_in(code))?;
        let index = draft.local(&["index", "position"]);
        (format!("int {index} = 0; {index} < {source}.length; {index}++"), format!("{}[{index}]", source.text()))
    } else {
        let [element] = source.ty()?.arguments[..] else { return None };
        let is_exact = ty.ty().is_some_and(|ty| ty.text == source.facts()[element].text);
        let (class, iterator) = (draft.import("java.util.Iterator"), draft.local(&["iterator", "cursor"]));
        let declared = format!("{class}<{}> {iterator}", Some(ty.text()).filter(|&it| is_exact && it != "var")?);
        (format!("{declared} = {}.iterator(); {iterator}.hasNext();", source.operand()), format!("{iterator}.next()"))
    };
    draft.replace(code, format!("for ({header}) {{\n\t{variable} = {element};\n\t{}\n}}", contents(body)));
    draft.finish()
}
