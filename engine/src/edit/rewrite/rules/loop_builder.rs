//! `s += x` in a loop appends to a `StringBuilder`.

use super::strings;
use crate::edit::rewrite::{BUILDER, Code, Draft, Loop, Piece, Rewrite, Rule, STRING, Variable};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "loop-builder",
    why: "Appends to a builder, so that the loop no longer copies the whole string on every turn. The string is local \
          and not null, and nothing sees it half built.",
    cues: &["for", "while"],
    find,
};

/// Matches at the first concatenation in the loop.
fn find(code: Code) -> Option<Rewrite> {
    let text = code.of(ASSIGNMENT_EXPRESSION)?.field("left")?.local().filter(|it| it.ty().is(STRING))?;

    let loops: Vec<_> = Loop::around(code).filter(|it| !text.is_declared_in(it.code)).collect();
    let is_first_in = |region: Code| text.writes().into_iter().find(|&it| region.contains(it)) == Some(code);
    let is_repeated = |write: &Code| Loop::around(*write).any(|it| !text.is_declared_in(it.code));
    if loops.is_empty() || operands(code, text).is_none() && prefix(code, text).is_none() {
        return None;
    }
    if let Some(rewrite) = retyped(code, text) {
        return (text.writes().into_iter().find(is_repeated) == Some(code)).then_some(rewrite);
    }
    let (around, rewrite) = loops.into_iter().rev().find_map(|it| Some((it, beside(code, text, it)?)))?;
    is_first_in(around.code).then_some(rewrite)
}

/// The variable itself becomes the builder, if nothing but appends ever changes it.
fn retyped(site: Code, text: Variable) -> Option<Rewrite> {
    let (declaration, start) = (text.own_statement()?, text.initialiser()?);
    let mut draft = Draft::new(&RULE, site);
    let builder = draft.import(BUILDER);
    let modifier = if declaration.children()[0].is(MODIFIERS) { return None } else { draft.final_() };
    let argument =
        if start.known_string() == Some("") && start.is(STRING_LITERAL) { String::new() } else { start.to_string() };
    draft.replace(declaration.field("type")?, format!("{modifier}{builder}"));
    draft.replace(start, format!("new {builder}({argument})"));
    draft.needs(start.has_type(STRING).then(|| start.is_non_null())?);
    for read in redirect(&mut draft, text, &text.uses(), text.name())? {
        let is_compared = read.wrapped().parent()?.operator().is_some_and(|it| it == "==" || it == "!=");
        let is_repeated = Loop::around(read).any(|it| !it.code.contains(declaration));
        if is_compared || is_repeated && !is_leaving(read) {
            return None;
        }
        draft.replace(read, format!("{}.toString()", text.name()));
    }
    draft.claim(text);
    draft.finish()
}

/// A builder stands in for the variable during one loop.
fn beside<'a>(site: Code<'a>, text: Variable<'a>, around: Loop<'a>) -> Option<Rewrite> {
    let is_watched = |outer: Code| outer.is_try() && !text.is_declared_in(outer);
    let starts_null = text.initialiser().is_some_and(|it| it.is(NULL_LITERAL));
    if starts_null || around.jumps_past_end() || around.code.ancestors_in_routine().any(is_watched) {
        return None;
    }
    let mut draft = Draft::new(&RULE, site);
    let (builder, ty) = (draft.local(&[&format!("{}Builder", text.name())]), draft.import(BUILDER));
    for read in redirect(&mut draft, text, &text.uses_in(around.code), &builder)? {
        draft.replace(Some(read).filter(|&it| is_leaving(it))?, format!("{builder}.toString()"));
    }
    draft.insert_before(around.code, format!("{}{ty} {builder} = new {ty}({});", draft.final_(), text.name()))?;
    draft.insert_after(around.code, format!("{} = {builder}.toString();", text.name()))?;
    draft.needs(text.is_non_null_at(around.code));
    draft.claim(text);
    draft.finish()
}

/// Turns concatenations and tests of the length into calls on `builder`, and gives back the other reads.
fn redirect<'a>(draft: &mut Draft, text: Variable<'a>, uses: &[Code<'a>], builder: &str) -> Option<Vec<Code<'a>>> {
    let (mut reads, mut done) = (Vec::new(), 0);
    for &name in uses {
        if name.start() < done {
            continue;
        } else if let Some((write, prefix)) = name.written_by().and_then(|it| Some((it, prefix(it, text)?))) {
            draft.replace(write, format!("{builder}.insert(0, {})", prefix.bare()));
            done = write.end();
        } else if let Some(write) = name.written_by() {
            let operands = operands(write, text)?;
            let is_atomic = !write.is_in_try() || operands[1..].iter().all(|it| it.is_inert() && it.has_value_type());
            let appends = if is_atomic && strings::converts_in_any_order(&operands) {
                strings::appends(&operands)?
            } else {
                let whole = Piece::Kept(operands[0].start()..operands.last()?.end());
                operands[0].has_type(STRING).then(|| format!(".append({whole})"))?
            };
            draft.replace(write, format!("{builder}{appends}"));
            done = write.end();
        } else if let Some((test, is_empty)) = strings::emptiness_test(name) {
            draft.replace_with_comparison(test, format!("{builder}.length() {} 0", if is_empty { "==" } else { ">" }));
        } else if name.receiver_of().is_some_and(|call| call.name() == "length") {
            draft.replace(name, builder);
        } else {
            reads.push(name);
        }
    }
    Some(reads)
}

/// What `text += a + b;` or `text = text + a + b;` appends.
fn operands<'a>(write: Code<'a>, text: Variable<'a>) -> Option<Vec<Code<'a>>> {
    let (_, operator, value) = write.assignment_statement()?;
    let mut operands = value.concatenated();
    if operator == "=" && (operands.len() < 2 || operands.remove(0).local() != Some(text)) {
        return None;
    }
    operands.iter().all(|it| text.uses_in(*it).is_empty()).then_some(operands)
}

/// The `a` of `text = a + text;`.
fn prefix<'a>(write: Code<'a>, text: Variable<'a>) -> Option<Code<'a>> {
    let (_, "=", value) = write.assignment_statement()? else { return None };
    let (prefix, "+", rest) = value.sides()? else { return None };
    (rest.local()? == text && prefix.has_value_type() && text.uses_in(prefix).is_empty()).then_some(prefix)
}

fn is_leaving(read: Code) -> bool {
    read.ancestors_in_routine().any(Code::is_exit)
}

#[cfg(test)]
mod tests {
    use crate::edit::rewrite::examples::{Example::*, check};

    #[test]
    fn examples() {
        check(
            &super::RULE,
            &[
                Proved(
                    r#"static String f(List<String> all) {
                       String s = "";
                       for (String x : all) { if (!s.isEmpty()) { s += ", "; } s = s + 1 + 2 + x; s += 1 + 2; }
                       s += '.';
                       return s;
                   }"#,
                    r#"static String f(List<String> all) {
                       StringBuilder s = new StringBuilder();
                       for (String x : all) {
                           if (s.length() > 0) { s.append(", "); } s.append(1).append(2).append(x); s.append(1 + 2);
                       }
                       s.append('.');
                       return s.toString();
                   }"#,
                ),
                Proved(
                    r#"static String f(String s, int n) {
                           s = s.trim(); while (s.length() < n) { s += "0"; } return s;
                       }"#,
                    r#"static String f(String s, int n) {
                       s = s.trim();
                       StringBuilder sBuilder = new StringBuilder(s);
                       while (sBuilder.length() < n) { sBuilder.append("0"); }
                       s = sBuilder.toString();
                       return s;
                   }"#,
                ),
                Proved(
                    r#"static String f(int n) { String s = ""; while (n-- > 0) { s = n + s; } return s; }"#,
                    r#"static String f(int n) {
                           StringBuilder s = new StringBuilder(); while (n-- > 0) { s.insert(0, n); }
                           return s.toString();
                       }"#,
                ),
                // A handler must not see half of one concatenation.
                Proved(
                    r#"static String f(int[] all) {
                       String s = "<";
                       for (int x : all) { try { s += "/" + 6 / x; } catch (ArithmeticException e) { return s; } }
                       return s;
                   }"#,
                    r#"static String f(int[] all) {
                       StringBuilder s = new StringBuilder("<");
                       for (int x : all) { try { s.append("/" + 6 / x); }
                       catch (ArithmeticException e) { return s.toString(); } }
                       return s.toString();
                   }"#,
                ),
                Unproved(
                    r#"String f(String s, int n) { while (n-- > 0) { s += n; } return s; }"#,
                    r#"String f(String s, int n) {
                       StringBuilder sBuilder = new StringBuilder(s);
                       while (n-- > 0) { sBuilder.append(n); }
                       s = sBuilder.toString();
                       return s;
                   }"#,
                ),
                Trap(r#"String f(int n) { String s = null; while (n-- > 0) { s += n; } return s; }"#),
                Trap(r#"String f(char[] c, int n) { String s = ""; while (n-- > 0) { s += c; } return s; }"#),
                Trap(r#"String f(int n) { String s = ""; while (n-- > 0) { s = n + s + n; } return s; }"#),
                Trap(r#"String f(int n) { String s = ""; while (!s.contains("0")) { s += n--; } return s; }"#),
                Trap(r#"void f(int n) { while (n-- > 0) { String s = ""; s += n; System.out.print(s); } }"#),
                Trap(r#"String s = ""; void f(int n) { while (n-- > 0) { s += n; } }"#),
                Trap(
                    r#"String f(String s, int n) {
                           try { while (n-- > -5) { s += 1 / n; } } catch (Exception e) { } return s;
                       }"#,
                ),
                Trap(
                    r#"String f(String s, int n) {
                           out: { while (n-- > 0) { s += n; if (n == 2) break out; } } return s;
                       }"#,
                ),
            ],
        );
    }
}
