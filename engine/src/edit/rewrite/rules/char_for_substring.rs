//! One-character substrings that are only compared become `char` values.

use itertools::Itertools;

use super::strings::{self, Substring};
use crate::edit::rewrite::{Code, Draft, Rewrite, Rule, STRING, Variable, char_literal};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "char-for-substring",
    why: "Compares characters instead of strings of one character. `charAt` fails on the same indices as `substring`.",
    cues: &["substring"],
    find,
};

/// Matches at the first of the comparisons that share variables.
fn find(code: Code) -> Option<Rewrite> {
    let mut draft = Draft::new(&RULE, code);
    let (mut tests, mut variables) = (vec![code], Vec::new());
    let mut next = 0;
    while let Some(call) = tests.get(next).map(|it| it.call_of(STRING, "equals")) {
        let call = call.filter(|it| it.code.start() >= code.start())?;
        let sides = [call.receiver?, call.arguments[0]];
        for variable in sides.into_iter().filter_map(Code::local) {
            if !variables.contains(&variable) {
                variables.push(variable);
                let others: Vec<_> =
                    retype(&mut draft, variable)?.into_iter().filter(|it| !tests.contains(it)).collect();
                tests.extend(others.into_iter().dedup());
            }
        }
        let [left, right] = Some(sides).filter(|it| !it.iter().all(|it| it.is(STRING_LITERAL)))?.map(as_char);
        let (test, operator) = strings::negation_of(call.code).map_or((call.code, "=="), |negation| (negation, "!="));
        draft.replace_with_comparison(test, format!("{} {operator} {}", left?, right?));
        next += 1;
    }
    draft.finish()
}

fn as_char(code: Code) -> Option<String> {
    match code.kind() {
        STRING_LITERAL => char_literal(code.known_string()?),
        IDENTIFIER => code.local().map(|_| code.to_string()),
        _ => Substring::of(code)?.as_char(),
    }
}

/// Makes a variable a `char`, and gives the comparisons that read it.
fn retype<'a>(draft: &mut Draft, variable: Variable<'a>) -> Option<Vec<Code<'a>>> {
    let (declaration, writes) = (variable.own_statement().filter(|_| variable.ty().is(STRING))?, variable.writes());
    let reads = variable.reads();
    for write in &writes {
        let (_, "=", value) = write.assignment_statement()? else { return None };
        draft.replace(value, Substring::of(value)?.as_char()?);
    }
    if let Some(value) = variable.initialiser() {
        let is_overwritten = |read: &Code| writes.iter().any(|write| write.always_precedes(*read));
        match Substring::of(value) {
            Some(part) => draft.replace(value, part.as_char()?),
            None if value.is_inert() && reads.iter().all(is_overwritten) => {
                draft.replace(variable.declarator()?, variable.name());
            }
            None => return None,
        }
    }
    draft.replace(declaration.field("type")?, "char");
    draft.claim(variable);
    let comparison = |read: Code<'a>| read.receiver_of().or_else(|| Some(read.argument_of()?.0)).map(|it| it.code);
    reads.into_iter().map(comparison).collect()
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
                    r#"static boolean f(String s, int i) {
                           return !s.substring(i, i + 1).equals("a") && "'".equals(s.substring(i - 1, i));
                       }"#,
                    r#"static boolean f(String s, int i) { return s.charAt(i) != 'a' && '\'' == s.charAt(i - 1); }"#,
                ),
                Proved(
                    r#"static int f(String s, String t) {
                       String a = "";
                       for (int i = 0; i < 3; i++) {
                           a = s.substring(i, i + 1);
                           final String b = t.substring(i, i + 1);
                           if (a.equals(b) || b.equals(" ")) { return i; }
                       }
                       return -1;
                   }"#,
                    r#"static int f(String s, String t) {
                       char a;
                       for (int i = 0; i < 3; i++) {
                           a = s.charAt(i);
                           final char b = t.charAt(i);
                           if (a == b || b == ' ') { return i; }
                       }
                       return -1;
                   }"#,
                ),
                Trap(
                    r#"boolean f(String s, String t) {
                           return s.substring(0, 1).equals(t) || s.substring(0, 1).equals("ab");
                       }"#,
                ),
                Trap(r#"boolean f(String s, int i) { return s.substring(i++, i++ + 1).equals("a"); }"#),
                Trap(
                    r#"boolean f(String s) {
                           String a = ""; if (!s.isEmpty()) { a = s.substring(0, 1); } return a.equals("a");
                       }"#,
                ),
                Trap(r#"String f(String s) { String a = s.substring(0, 1); return a.equals("a") ? a : s; }"#),
            ],
        );
    }
}
